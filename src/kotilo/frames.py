"""`kotilo.measure`, `predict` and `count`: the commands' work, as data frames."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
import pandas as pd
from PIL.Image import Image

from kotilo.cli.predict import wanted_accuracy, wanted_budget
from kotilo.core.errors import UserError
from kotilo.core.settings import as_list
from kotilo.launch.cores import usable_cores
from kotilo.model import model_file
from kotilo.model.model import Model
from kotilo.notebook import StudyResults, reopen
from kotilo.photos.given import are_photos, as_folder
from kotilo.photos.settings import PhotoSettings
from kotilo.present.messages import say
from kotilo.present.terminal import count as counted_lines
from kotilo.present.terminal import predict as predicted_lines
from kotilo.specimens.taxa import Taxa
from kotilo.study.codes import Notebook
from kotilo.study.validation import validate
from kotilo.survey import loose, predictions
from kotilo.survey.counts import Counts
from kotilo.survey.new_data import Source
from kotilo.survey.samples import OF_PYTHON, Sampling
from kotilo.survey.summing import Summing
from kotilo.tables.formats.columnar import store_frame
from kotilo.tables.settings import FormatSettings
from kotilo.tables.table import CellTable, read_table

if TYPE_CHECKING:
    from kotilo.survey.classifier import SavedClassifier

AnyModel: TypeAlias = "SavedClassifier | StudyResults | str | Path"
Table: TypeAlias = pd.DataFrame | str | Path
Photos: TypeAlias = str | Path | Image | Sequence[str | Path | Image | np.ndarray]
Data: TypeAlias = Table | Photos


def measure(photos: Photos, settings: dict[str, Any]) -> pd.DataFrame:
    from kotilo.cli.measure import as_table, describe

    own = validate(PhotoSettings, settings, "photos")
    if not isinstance(photos, str | Path) and not are_photos(photos):
        raise UserError(Notebook.NO_SPECIMENS())
    with as_folder(photos) as (folder, names):
        measured = describe(folder, own, False, usable_cores())
    for file, problem in measured.problems[["file", "problem"]].to_numpy():
        _tell([f"{names.get(file, file)}: {say(problem)}"])
    measured.check_any(folder)
    return _as_given(as_table(measured, own), names)


def predict(
    model: AnyModel,
    data: Data,
    accuracy: float | None,
    budget: float | str | None,
    seed: int | None,
    metadata: Table | None,
    taxa: Table | None,
) -> pd.DataFrame:
    if (own := _model(model)) is None:
        raise UserError(Notebook.NO_MODEL())
    most = wanted_budget(None if budget is None else str(budget))
    asking = predictions.Asking(_accuracy(accuracy), most, None, seed)
    with _source(data, metadata, "data") as (source, names):
        parts, tally = predictions.predict(
            own, source.parts(own), asking, taxa=_taxa(taxa)
        )
        table = pd.concat(list(parts))
    _tell(predicted_lines.findings(tally))
    return _as_given(table, names)


def sampling(
    sample: str | Sequence[str],
    samples: Table | None,
    fraction: str | None,
    volume: str | None,
) -> Sampling:
    table = None if samples is None else _cells(samples, "samples")
    return Sampling(as_list(sample), fraction, volume, table, OF_PYTHON)


def count(
    given: Sequence[AnyModel | Data],
    sampling: Sampling,
    taxa: Table | None,
    rank: str | None,
    scale: str | None,
    sizes: bool,
    accuracy: float | None,
    metadata: Table | None,
) -> Counts:
    model = _model(given[0]) if given else None
    if not (data := given[1:] if model else given):
        raise UserError(Notebook.NO_SPECIMENS())
    summing = replace(Summing.of(_taxa(taxa), rank, scale), wants_sizes=sizes)
    with ExitStack() as stack:
        sources = [
            stack.enter_context(_source(own, metadata, f"data {number}"))[0]
            for number, own in enumerate(data, 1)
        ]
        counted = loose.count(model, sources, sampling, _accuracy(accuracy), summing)
    _tell(counted_lines.findings(counted))
    return counted


def _model(given: Any) -> Model | None:
    if isinstance(given, str | Path):
        path = Path(given).expanduser()
        if (path / "model.kotilo").is_file():
            given = reopen(path)
        elif path.suffix == ".kotilo":
            return model_file.load(path)
    if isinstance(given, StudyResults) and not (given := given.model):
        raise UserError(Notebook.NO_MODEL())
    # Told by what it holds, which spares importing scikit-learn.
    model = getattr(given, "model", None)
    return model if isinstance(model, Model) else None


def _taxa(given: Table | None) -> Taxa:
    return Taxa.read(None) if given is None else Taxa.of(_cells(given, "taxa"))


def _accuracy(given: float | None) -> float | None:
    return wanted_accuracy(None if given is None else str(given))


def _with_index(frame: pd.DataFrame) -> pd.DataFrame:
    """An index is kept if it says anything, and names the rows if nothing else does."""
    if any(frame.index.names):
        return frame.reset_index(allow_duplicates=True)
    if "id" in frame or pd.api.types.is_integer_dtype(frame.index):
        return frame
    return frame.reset_index(names="id")


def _cells(table: Table, name: str) -> CellTable:
    if isinstance(table, pd.DataFrame):
        return CellTable.of(_with_index(table), name)
    return read_table(table, FormatSettings())


@contextmanager
def _source(
    data: Any, metadata: Table | None, name: str
) -> Iterator[tuple[Source, dict[str, str]]]:
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(TemporaryDirectory()))

        def as_path(table: Any, file: str) -> Path:
            if isinstance(table, str | Path):
                return Path(table).expanduser()
            if not isinstance(table, pd.DataFrame):
                raise UserError(Notebook.NO_SPECIMENS())
            store_frame(_with_index(table), scratch / file)
            return scratch / file

        path, names = (
            stack.enter_context(as_folder(data))
            if are_photos(data)
            else (as_path(data, f"{name}.parquet"), {})
        )
        listed = (
            None if metadata is None else str(as_path(metadata, "metadata.parquet"))
        )
        shown = "" if isinstance(data, str | Path) else name
        yield Source(path, metadata=listed, cores=usable_cores(), name=shown), names


def _as_given(table: pd.DataFrame, names: dict[str, str]) -> pd.DataFrame:
    """Call the photos what the caller did."""

    def renamed(cell: str) -> str:
        file, mark, number = cell.partition(" #")
        return names.get(file, file) + mark + number

    columns = table.filter(["file", "id", "specimen"]) if names else ()
    return table.assign(**{name: table[name].map(renamed) for name in columns})


def _tell(lines: Iterable[object]) -> None:
    for line in lines:
        print(line, file=sys.stderr)
