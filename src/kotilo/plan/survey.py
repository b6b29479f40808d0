"""What planning knows of the data: its hash, and how it reads.

Reading it here refuses a faulty table before any job starts, and lets defaults and
resources follow its size. The answer is cached, so that later runs skip it.
"""

from dataclasses import dataclass
from pathlib import Path

from kotilo.data.fingerprint import fingerprint
from kotilo.data.meaning.specimens import Profile
from kotilo.data.photos.listing import list_photos
from kotilo.errors import UserError
from kotilo.plan.steps import Step, Steps
from kotilo.study.settings import Study

PHOTOS_PER_SECOND = 50


@dataclass(frozen=True)
class Survey:
    profile: Profile
    sha256: str
    """Of the table, or of the photos' names, sizes and times."""
    read: Step
    measure: Step | None
    cache: str


def survey(study: Study, steps: Steps, out: Path) -> Survey:
    data = Path(study.data.path)
    if not data.exists():
        raise UserError(_missing_data(study))
    files = [*filter(None, [study.data.metadata]), *study.corrections]
    hashes = {name: fingerprint(name) for name in [str(data), *files]}
    sha256 = hashes[str(data)]
    measure = None
    if data.is_dir():
        photos = list_photos(data)
        measure = steps.add(
            "measure",
            f"measuring {len(photos):,} photos",
            {},
            {"settings": study.photos, "listing": sha256},
            len(photos) / PHOTOS_PER_SECOND + sum(p.size for p in photos) / 5e6,
            unkeyed={"folder": str(data)},
        )
    paths = {"path": str(data), "metadata": study.data.metadata}
    read = steps.add(
        "read",
        f"reading {data.name}",
        {"measured": measure},
        {
            "settings": study.data.model_dump(exclude=set(paths)),
            "contents": [(Path(name).name, value) for name, value in hashes.items()],
        },
        sum(Path(name).stat().st_size for name in hashes) / 1e7,
        unkeyed={"paths": paths, "corrections": study.corrections, "hashes": hashes},
    )
    cache = f"cache/survey/{read.key}.json"
    if (out / cache).exists():
        profile = Profile.model_validate_json((out / cache).read_bytes())
    else:
        from kotilo.data import sources

        if measure:
            profile = sources.foresee_photos(study.data, study.corrections)
        else:
            profile = sources.read(study.data, study.corrections).profile
    return Survey(profile, sha256, read, measure, cache)


def _missing_data(study: Study) -> str:
    data = study.data
    lists = [entry.columns or [] for entry in study.variables.values()]
    needed = [data.label, data.group, *data.features, *data.include]
    needed += [name for columns in lists for name in columns]
    names = ", ".join(dict.fromkeys(filter(None, needed)))
    if "," not in names:
        return f"There is no file or folder {data.path}. Check its name and place."
    return (
        f"There is no file {data.path}. Put the table there, or correct data.path. "
        f"It needs a row per specimen, and these columns: {names}."
    )
