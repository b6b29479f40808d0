"""What planning knows of the data: its hash, and how it reads.

Reading it here refuses a faulty table before any job starts, and lets defaults and
resources follow its size. The answer is cached, so that later runs skip it.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from pydantic import BaseModel

from kotilo.core.errors import UserError
from kotilo.core.facts import Fact
from kotilo.core.keys import code_digest, digest
from kotilo.photos.kind import holds_photos
from kotilo.plan import learned, measuring
from kotilo.plan.codes import Doing, PlanFault
from kotilo.plan.previews import Previews
from kotilo.plan.steps import Step, Steps, keys, script_of
from kotilo.plan.tasks.fitting import SpecimensTask
from kotilo.plan.tasks.reading import ReadTask
from kotilo.specimens.specimens import Profile
from kotilo.store.inputs import check_unchanged, fingerprint, names_beside
from kotilo.study.settings import Study
from kotilo.survey.batch_file import NamedBatches, Snapshot


class Found(BaseModel, frozen=True):
    profile: Profile
    content: str
    """The hash of the specimens, or of all that decides them."""


@dataclass(frozen=True)
class Data:
    """What a study learns from."""

    fingerprints: dict[str, str]
    weights: learned.Weights = field(default_factory=learned.Weights)
    measure: Sequence[Step] = ()
    """The step that measures the photos at `data.path`, if it has photos."""
    named: NamedBatches | None = None
    batches: Sequence[Step] = ()
    """The steps that measure those named batches."""
    classes: Sequence[str] = ()
    """The class of each of their named specimens."""


@dataclass(frozen=True)
class Preview:
    data: Data
    profile: Profile
    read: Step
    specimens: Step


def input_files(study: Study) -> list[str]:
    return [*filter(None, [study.data.path, study.data.metadata]), *study.corrections]


def fingerprints_of(study: Study) -> dict[str, str]:
    if not Path(study.data.path).exists():
        raise UserError(_missing_data(study))
    with_names = [*filter(None, [study.data.metadata]), *study.corrections]
    files = [*input_files(study), *names_beside(with_names)]
    return {name: fingerprint(name) for name in files}


def data_of(study: Study, steps: Steps, previews: Previews, may_download: bool) -> Data:
    """Return the data of a study that has no survey."""
    hashes = fingerprints_of(study)
    if not holds_photos(study.data.path):
        return Data(hashes)
    weights = learned.find_weights(study, may_download)
    folder = measuring.Folder.at(study.data.path)
    decided = measuring.decide(steps, previews, folder, study.photos, weights.file)
    mended, record = _mended_in_label(study, folder, previews)
    if record:
        decided = measuring.teach(steps, folder, decided, mended, record)
    measure = measuring.measure(
        steps, folder, decided, weights.file, mended=mended, record=record
    )
    return Data(hashes, weights, [measure])


def _mended_in_label(
    study: Study, folder: measuring.Folder, previews: Previews
) -> tuple[dict[str, str], Snapshot | None]:
    """Return the outlines that were mended while the metadata's names were given."""
    if not (study.data.metadata and names_beside([study.data.metadata])):
        return {}, None
    from kotilo.names.record import Record
    from kotilo.plan.batches import Recorded  # It needs pandas, which is slow.
    from kotilo.plan.index import hashes_of

    record = Record.beside(Path(study.data.metadata))
    recorded = Recorded(record, record.entries())
    if not recorded.of_kind("outline"):
        return {}, None
    return recorded.mended(hashes_of(folder, previews)), recorded.snapshot


def preview(study: Study, data: Data, steps: Steps, previews: Previews) -> Preview:
    task = ReadTask(
        settings=study.data,
        corrections=study.corrections,
        fingerprints=data.fingerprints,
        measured="".join(keys(data.measure)),
        named=data.named,
    )
    files = [*data.fingerprints]
    files += [batch.path for batch in data.named.batches] if data.named else []
    seconds = sum(Path(name).stat().st_size for name in files) / 1e7
    doing = Doing.READING(name=Path(study.data.path).name)
    doing = doing if study.data.path else Doing.READING_NAMED()
    read = steps.add(task, doing, [*data.measure, *data.batches], seconds)
    trays = study.photos.specimens != "largest"
    found = previews.get(
        Found,
        read.key,
        lambda: _foresee(task, data, trays) if read.needs else _read(task),
    )
    specimens = steps.add(
        SpecimensTask(content=found.content),
        Doing.STORING(),
        [read],
        keyed_by_needs=False,
    )
    return Preview(data, found.profile, read, specimens)


def _read(task: ReadTask) -> Found:
    from kotilo.store.batches import to_learn_from
    from kotilo.study import sources

    further = to_learn_from("", task.named, [])
    specimens = sources.read(task.settings, task.corrections, **further)
    check_unchanged(task.fingerprints)
    return Found(
        profile=specimens.profile, content=specimens.apart_from_file().digest()
    )


def _foresee(task: ReadTask, data: Data, may_be_trays: bool) -> Found:
    from kotilo.names.names import Names
    from kotilo.study import sources
    from kotilo.survey.batches import entries_of

    settings, named, *files = task.keyed()
    tables = files[len(data.measure) :]
    is_plain = not tables and not named
    code = code_digest(script_of(task.rule), skip=_reads_files if is_plain else None)
    profile = sources.foresee_photos(
        task.settings,
        task.corrections,
        taught=data.classes,
        names=Names(entries_of(task.named.record)) if task.named else None,
        may_be_trays=may_be_trays,
    )
    return Found(
        profile=profile.model_copy(update={"learned": data.weights.file is not None}),
        content=digest([keys(data.measure), settings, named, tables, code]),
    )


def _reads_files(module: str) -> bool:
    package, _, name = module.rpartition(".")
    return package.endswith("tables.formats") and name not in ("block", "columnar")


def _missing_data(study: Study) -> Fact:
    data = study.data
    lists = [entry.columns or [] for entry in study.variables.values()]
    needed = [data.label, data.group, *data.features, *data.include]
    needed += [name for columns in lists for name in columns]
    if len(names := dict.fromkeys(filter(None, needed))) < 2:
        return PlanFault.NO_DATA(path=data.path)
    return PlanFault.NO_TABLE(path=data.path, columns=names)
