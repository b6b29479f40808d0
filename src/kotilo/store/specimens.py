"""Specimens, and blocks of their splits, in steps' folders."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from kotilo.data.meaning.specimens import Profile, Specimens
from kotilo.data.photos.learned.names import Inputs
from kotilo.experiment import design
from kotilo.resample.sample import Sample
from kotilo.store import cache

LEARNED_FILE = "learned.npy"
NUMBERS_FILE = "numbers.float64"
"""The features that are numbers, one column after another."""


def write_specimens(folder: Path, specimens: Specimens) -> None:
    _write_features(folder, specimens.features)
    cache.write(folder, {"rows": specimens.rows})
    if specimens.learned is not None:
        np.save(folder / LEARNED_FILE, specimens.learned)
    (folder / "profile.json").write_text(specimens.profile.model_dump_json(), "utf-8")


def read_specimens(folder: str | Path) -> Specimens:
    profile = Profile.model_validate_json((Path(folder) / "profile.json").read_bytes())
    # Mapped, since most jobs never look at them.
    learned = np.load(Path(folder, LEARNED_FILE), "r") if profile.learned else None
    rows = cache.read(folder, "rows")
    return Specimens(_read_features(Path(folder), len(rows)), rows, profile, learned)


def _write_features(folder: Path, features: pd.DataFrame) -> None:
    """Every job reads them, and plain numbers load ten times sooner than Parquet."""
    is_number = (features.dtypes == np.float64).to_numpy()
    with (folder / NUMBERS_FILE).open("wb") as file:
        for name in features.columns[is_number]:
            file.write(features[name].to_numpy("<f8").tobytes())
    columns = pd.DataFrame({"name": features.columns, "is_number": is_number})
    cache.write(folder, {"columns": columns})
    if not is_number.all():
        cache.write(folder, {"categories": features.loc[:, ~is_number]})


def _read_features(folder: Path, rows: int) -> pd.DataFrame:
    columns = cache.read(folder, "columns")
    names = columns["name"][columns["is_number"]].tolist()
    numbers = np.fromfile(folder / NUMBERS_FILE, "<f8").reshape(len(names), rows)
    features = pd.DataFrame(numbers.T, columns=names, copy=False)
    if columns["is_number"].all():
        return features
    return features.join(cache.read(folder, "categories"))[columns["name"].tolist()]


def read_sample(
    folder: str | Path, grouped: bool = True, inputs: Inputs = "measured"
) -> Sample:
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
