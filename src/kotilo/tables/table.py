"""A file's cells, before any column is given a meaning."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from kotilo.core.errors import UserError
from kotilo.core.facts import Code, Fact
from kotilo.core.text import fold
from kotilo.tables.arrangement import Arrangement
from kotilo.tables.codes import (
    Source,
    Table,
    TableForm,
    TablePlace,
)
from kotilo.tables.formats import columnar
from kotilo.tables.formats.block import CellBlock
from kotilo.tables.formats.choose import read_path
from kotilo.tables.gather import gathered, notation_of, with_notation
from kotilo.tables.numbers import Notation, Numbers, parse
from kotilo.tables.settings import FormatSettings

TEXT = pd.StringDtype("pyarrow")


@dataclass(frozen=True)
class CellTable:
    """Rows under a header. `match` reads its columns as numbers or text."""

    cells: pd.DataFrame
    """Each column is float64, or text as the file has it with "" for empty."""
    places: np.ndarray
    """Each row's number in the file, as an editor or spreadsheet shows it."""
    source: str
    form: Fact
    notation: Notation = field(default_factory=Notation)
    categorical: tuple[str, ...] = ()
    """The columns that the file itself declares to be categories."""
    skipped: dict[Code, list[int]] = field(default_factory=dict)
    """The places of rows that are not specimens, by a code that takes `rows`."""
    short: list[int] = field(default_factory=list)
    """The places of rows that have fewer cells than the header."""
    notes: list[Fact] = field(default_factory=list)
    """What was assumed or changed in reading."""
    origin: tuple[str, ...] = ()
    """Of tables stacked into one, the added columns that name each row's folder (if
    there are several) and its file or sheet."""
    partial: tuple[str, ...] = ()
    """The columns that some of the stacked tables lack."""
    has_landmarks: bool = False
    """Whether the file itself declares its x, y columns to be landmarks."""
    arrangement: Arrangement = field(default_factory=Arrangement)

    @classmethod
    def of(
        cls, frame: pd.DataFrame, source: str, form: Fact | None = None
    ) -> "CellTable":
        """Return a frame as a table, leaving out its index."""
        block = columnar.read_frame(frame, form or TableForm.IN_MEMORY())
        return _table(block, source, notation_of(block, FormatSettings()))

    def __len__(self) -> int:
        return len(self.places)

    @property
    def names(self) -> list[str]:
        return self.cells.columns.tolist()

    @cached_property
    def names_by_fold(self) -> dict[str, list[str]]:
        """The columns by what is left of their names without case and spacing."""
        found: dict[str, list[str]] = {}
        for name in self.names:
            found.setdefault(fold(name), []).append(name)
        return found

    def column(self, name: str) -> pa.Array | np.ndarray:
        series = self.cells[name]
        if series.dtype == np.float64:
            return series.to_numpy()
        cells = pa.array(series.array)
        return cells.combine_chunks() if isinstance(cells, pa.ChunkedArray) else cells

    def numbers(self, name: str) -> Numbers:
        return parse(self.column(name), self.notation)

    def take(self, rows: np.ndarray) -> "CellTable":
        """Return the rows at these positions."""
        cells = self.cells.iloc[rows].reset_index(drop=True)
        return replace(self, cells=cells, places=self.places[rows])

    def where(self, row: int, name: str) -> Fact:
        source: Source = self.source
        if self.origin and (column := self.origin[-1]) in self.cells:
            part = self.cells[column].iloc[row]
            source = TablePlace.PART(source=source, column=column, part=part)
        code = TablePlace.TRAIT if self.arrangement.long else TablePlace.CELL
        return code(source=source, row=self.places[row], column=name)

    def with_columns(self, columns: Mapping[str, Any], *notes: Fact) -> "CellTable":
        """Return the table with these columns added or replaced."""
        cells = pd.DataFrame({**self.cells, **columns}, copy=False)
        return replace(self, cells=cells, notes=[*self.notes, *notes])


def read_table(path: str | Path, form: FormatSettings) -> CellTable:
    """Read a whole file. Given a study's settings, it picks a sheet by their label."""
    source = _name(path)
    whole = gathered(read_path(Path(path).expanduser(), form), form, source)
    if whole is None:
        raise UserError(Table.NO_ROWS(source=source))
    table = _table(whole[0], source, whole[1])
    pa.default_memory_pool().release_unused()
    return table


def read_chunks(path: str | Path, form: FormatSettings) -> Iterator[CellTable]:
    """Read text or Parquet of any length a few megabytes at a time; the rest whole."""
    block = None
    for block, notation in with_notation(
        read_path(Path(path).expanduser(), form), form
    ):
        yield _table(block, _name(path), notation)
    if block is None:
        raise UserError(Table.NO_ROWS(source=_name(path)))


def _name(path: str | Path) -> str:
    return Path(path).name or Path(path).resolve().name


def _table(block: CellBlock, source: str, notation: Notation) -> CellTable:
    columns = {
        name: cells if isinstance(cells, np.ndarray) else pd.array(cells, dtype=TEXT)
        for name, cells in zip(block.names, block.columns, strict=True)
    }
    form = block.form
    if "," in notation.marks:
        form = TableForm.DECIMAL_COMMAS(form=form)
    return CellTable(
        pd.DataFrame(columns, copy=False),
        block.places,
        source,
        form,
        notation,
        block.categorical,
        block.skipped,
        block.short,
        block.notes,
        block.origin,
        block.partial,
        block.has_landmarks,
    )
