"""Specimens, and blocks of their splits, in steps' folders."""

from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from kotilo.experiment import design
from kotilo.photos.learned.names import Inputs
from kotilo.resample.sample import Sample
from kotilo.specimens.specimens import Profile, Specimens
from kotilo.store import cache

LEARNED_FILE = "learned.npy"


def write_specimens(folder: Path, specimens: Specimens) -> None:
    # Every job reads the features, and unpacked numbers load several times sooner.
    specimens.features.to_parquet(
        folder / "features.parquet",
        index=False,
        compression=None,
        use_dictionary=list(specimens.features.select_dtypes(exclude="number")),
        write_statistics=False,
    )
    cache.write(folder, {"rows": specimens.rows})
    if specimens.learned is not None:
        np.save(folder / LEARNED_FILE, specimens.learned)
    (folder / "profile.json").write_text(specimens.profile.model_dump_json(), "utf-8")


def read_specimens(folder: str | Path) -> Specimens:
    profile = Profile.model_validate_json((Path(folder) / "profile.json").read_bytes())
    # Mapped, since most jobs never look at them.
    learned = np.load(Path(folder, LEARNED_FILE), "r") if profile.learned else None
    return Specimens(
        cache.read(folder, "features"), cache.read(folder, "rows"), profile, learned
    )


def read_sample(
    folder: str | Path, grouped: bool = True, inputs: Inputs = "measured"
) -> Sample:
    written = Path(folder, "profile.json").stat().st_mtime_ns
    return _sample(Path(folder).absolute(), grouped, inputs, written)


@lru_cache(maxsize=1)  # A worker's next job mostly wants the same.
def _sample(folder: Path, grouped: bool, inputs: Inputs, _written: int) -> Sample:
    return Sample.of(read_specimens(folder), grouped, inputs)


def read_block(
    sample: Sample, inputs: Any, columns: list[str] | None
) -> Iterator[design.Split]:
    """Read a job's inputs `splits`, `scalings` and, if it has any, `selected`."""
    chosen = {}
    for folder in inputs.get("selected", []):
        chosen = dict(cache.read(folder, "selected").set_index("split")["features"])
    drawn = cache.read(inputs.splits, "splits")
    scalings = cache.read(inputs.scalings, "scalings")
    return design.block(sample, drawn, scalings, chosen, columns)
