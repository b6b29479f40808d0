"""A survey's steps in their folders: each batch read, named and counted, and all."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pydantic import BaseModel

from kotilo.core.facts import Fact
from kotilo.specimens.taxa import Taxa
from kotilo.store import cache
from kotilo.store.inputs import check_unchanged
from kotilo.survey.predicted import Predictions
from kotilo.survey.samples import OF_SURVEY, Effort, Sampling
from kotilo.survey.season import COLUMNS, How, Read, Tables
from kotilo.survey.season_codes import SUMMARY, Summary
from kotilo.survey.tallies import Tallies
from kotilo.tables.settings import FormatSettings
from kotilo.tables.table import read_table
from kotilo.tables.write import write

ABOUT, PREDICTIONS = "about.json", "predictions.parquet"
TALLIES, MEASUREMENTS = "tallies.npz", "measurements"
FOR_LATER = ("samples", "ranks", "sizes", "spectra", "diversity", "batches")
"""The tables that the report and the archives read. The report shows `diversity`."""


class About(BaseModel, frozen=True):
    efforts: dict[str, Effort]
    notes: list[Fact]
    how: How


def read_sampling(
    sample: list[str], fraction: str | None, volume: str | None, files: dict[str, str]
) -> Sampling:
    table = next((read_table(path, FormatSettings()) for path in files), None)
    check_unchanged(files)
    return Sampling(sample, fraction, volume, table, OF_SURVEY)


def read_taxa(files: dict[str, str]) -> Taxa:
    taxa = Taxa.read(next(iter(files), None))
    check_unchanged(files)
    return taxa


def write_read(folder: Path, read: Read) -> None:
    tables = {n: t for n, t in vars(read).items() if isinstance(t, pd.DataFrame)}
    cache.write(folder, tables)
    _write_about(folder, read.efforts, read.notes, read.how)


def read_read(folder: str | Path) -> Read:
    return Read(**cache.read_all(folder), **dict(_about(folder)))


def write_predictions(folder: Path, predictions: Predictions) -> None:
    (folder / PREDICTIONS).write_bytes(predictions.as_parquet())


def read_predictions(folder: str | Path) -> Predictions:
    return Predictions.from_parquet(Path(folder, PREDICTIONS).read_bytes())


def write_counted(folder: Path, counted: Tables) -> None:
    cache.write(folder, counted.tables)
    _write_about(folder, {}, counted.notes, counted.how)
    _write_tallies(folder, counted.tallies)


def read_counted(folder: str | Path) -> Tables:
    tables = {name: cache.read(folder, name) for name in COLUMNS}
    about, tallies = _about(folder), read_tallies(folder, tables["samples"][["sample"]])
    return Tables(tables, about.notes, tallies, about.how)


def read_tallies(folder: str | Path, samples: pd.DataFrame) -> Tallies:
    with np.load(Path(folder, TALLIES)) as stored:
        arrays = dict(stored)
    arrays["draws"] = arrays["draws"].astype(np.float32)
    return Tallies(samples, arrays.pop("classes").tolist(), **arrays)


def _write_tallies(folder: Path, tallies: Tallies) -> None:
    arrays: dict[str, Any] = {
        n: a for n, a in vars(tallies).items() if isinstance(a, np.ndarray)
    }
    arrays["draws"] = tallies.draws.astype(np.min_scalar_type(int(tallies.draws.max())))
    np.savez(folder / TALLIES, classes=np.array(tallies.classes, str), **arrays)


def write_season(
    folder: Path,
    tables: Mapping[str, pd.DataFrame],
    summary: Summary,
    tallies: Tallies | None,
) -> None:
    if tallies:
        (own := folder / cache.UNPUBLISHED).mkdir()
        cache.write(own, {name: tables[name] for name in FOR_LATER})
        _write_tallies(own, tallies)
    for name, table in tables.items():
        if name == "diversity" or (name in ("sizes", "spectra") and table.empty):
            continue
        suffix = "parquet" if name == "specimens" else "csv"
        write(folder / "survey" / f"{name}.{suffix}", [table])
    (folder / SUMMARY).write_text(summary.model_dump_json(), "utf-8")


def _write_about(
    folder: Path, efforts: Mapping[str, Effort], notes: list[Fact], how: How
) -> None:
    about = About(efforts=dict(efforts), notes=notes, how=how)
    (folder / ABOUT).write_text(about.model_dump_json(), "utf-8")


def _about(folder: str | Path) -> About:
    return About.model_validate_json(Path(folder, ABOUT).read_bytes())
