"""A file's cells, before any column is given a meaning."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from kotilo.data.tables import limits
from kotilo.data.tables.formats import arff, columnar, delimited, text
from kotilo.data.tables.formats.block import CellBlock, is_unnamed
from kotilo.data.tables.numbers import (
    Notation,
    Numbers,
    cast_plain,
    marks_in,
    parse,
    to_text,
)
from kotilo.data.tables.settings import FormatSettings
from kotilo.errors import UserError, closest
from kotilo.wording import fold

TEXT = pd.StringDtype("pyarrow")
CELLS_KEPT_AS_TEXT = 2_000_000
"""In a larger table, columns of plain numbers are held as numbers to save memory."""
WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
NOT_TABLES = {
    b"\x89PNG": "a picture",
    b"\xff\xd8\xff": "a picture",
    b"II*\0": "a picture",
    b"MM\0*": "a picture",
    b"%PDF": "a PDF document",
    b"X\n\0\0": "an R data file",
    b"RDX": "an R data file",
    b"<?xml": "XML",
    b"<!DOCTYPE": "a web page",
    b"<html": "a web page",
    b'[{"': "JSON",
    b'{"': "JSON",
    b"BZh9": "packed with bzip2",
    b"\xfd7zXZ": "packed with xz",
}


@dataclass(frozen=True)
class CellTable:
    """Rows under a header. `match` reads its columns as numbers or text."""

    cells: pd.DataFrame
    """Each column is float64, or text as the file has it with "" for empty."""
    places: np.ndarray
    """Each row's number in the file, as an editor or spreadsheet shows it."""
    source: str
    form: str
    notation: Notation = field(default_factory=Notation)
    categorical: tuple[str, ...] = ()
    """The columns that the file itself declares to be categories."""
    skipped: dict[str, list[int]] = field(default_factory=dict)
    """The places of rows that are not specimens, by what they are."""
    short: list[int] = field(default_factory=list)
    """The places of rows that have fewer cells than the header."""

    @classmethod
    def of(
        cls, frame: pd.DataFrame, source: str, form: str | None = None
    ) -> "CellTable":
        """Return a frame as a table, leaving out its index."""
        block = columnar.read_frame(frame)
        block.form = form or block.form
        return _table(block, source, _notation(block, FormatSettings()))

    def __len__(self) -> int:
        return len(self.places)

    @property
    def names(self) -> list[str]:
        return list(self.cells.columns)

    def column(self, name: str) -> pa.Array | np.ndarray:
        series = self.cells[name]
        if series.dtype == np.float64:
            return series.to_numpy()
        cells = pa.array(series)
        return cells.combine_chunks() if isinstance(cells, pa.ChunkedArray) else cells

    def numbers(self, name: str) -> Numbers:
        return parse(self.column(name), self.notation)

    def take(self, rows: np.ndarray) -> "CellTable":
        """Return the rows at these positions."""
        cells = self.cells.iloc[rows].reset_index(drop=True)
        return replace(self, cells=cells, places=self.places[rows])

    def where(self, row: int, name: str) -> str:
        return f"{self.source}, row {self.places[row]}, column {name!r}"


def read_table(path: str | Path, form: FormatSettings) -> CellTable:
    """Read a whole file. Given a study's settings, it picks a sheet by their label."""
    spelt_out = set(map(fold, form.text_columns))
    blocks: list[CellBlock] = []
    rows = compacted = 0
    for block, notation in _blocks(Path(path), form):
        blocks.append(block)
        rows += len(block.places)
        limits.check_size(Path(path).name, rows, len(block.names))
        if rows * len(block.names) > CELLS_KEPT_AS_TEXT:
            for earlier in blocks[compacted:]:
                _compact(earlier, notation, spelt_out)
            compacted = len(blocks)
    table = _table(_joined(blocks, notation), Path(path).name, notation)
    pa.default_memory_pool().release_unused()
    for name in filter(is_unnamed, table.names):
        cells = table.cells[name]
        if (cells.isna() if cells.dtype == np.float64 else cells == "").all():
            del table.cells[name]
    return table


def read_chunks(path: str | Path, form: FormatSettings) -> Iterator[CellTable]:
    """Read a file of any length a few megabytes at a time; a workbook is held whole."""
    for block, notation in _blocks(Path(path), form):
        yield _table(block, Path(path).name, notation)


def _blocks(path: Path, form: FormatSettings) -> Iterator[tuple[CellBlock, Notation]]:
    notation = None
    try:
        for block in _read(path.expanduser(), form):
            if len(block.places):
                notation = notation or _notation(block, form)
                yield block, notation
    except FileNotFoundError:
        beside = [other.name for other in path.parent.glob("*") if other.is_file()]
        close = closest(path.name, beside)
        offer = f" Did you mean {close!r}?" if close else ""
        raise UserError(f"{path} does not exist.{offer}") from None
    except IsADirectoryError:
        raise UserError(f"{path} is a folder, but a table is needed here.") from None
    except UnicodeError:
        raise text.undecodable(path, form.encoding) from None
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise UserError(
            f"{path} cannot be read ({cause}). Check that it is whole and not locked."
        ) from None
    if notation is None:
        raise UserError(f"{path.name} has no rows under its header.")


def _read(path: Path, form: FormatSettings) -> Iterator[CellBlock]:
    """Choose the reader by content: ImageJ's .xls is text, and extensions lie."""
    with text.open_bytes(path) as file:
        start = file.read(16)
    for signature, kind in NOT_TABLES.items():
        if start.startswith(signature):
            remedy = "Give CSV, TSV, xlsx, xls, ods, Parquet or ARFF."
            if kind == "a picture":
                remedy = "Give the folder that holds the photos."
            raise UserError(f"{path.name} is {kind}, not a table. {remedy}")
    if start.startswith(b"PAR1\x15"):
        yield from columnar.read_parquet(path)
    elif start.startswith(WORKBOOK_STARTS):
        from kotilo.data.tables.formats import workbook

        yield from workbook.read(path, form, form.label_column)
    else:
        stream, encoded = text.open_text(path, form.encoding)
        with stream:
            lines = text.read_lines(stream, path.name)
            if form.encoding is None and stream.encoding == "Windows-1252":
                text.check_letters(lines, path.name)
            if arff.is_arff(lines):
                yield from arff.read(lines, stream, path.name)
            else:
                yield from delimited.read(lines, stream, path.name, form, encoded)


def _notation(block: CellBlock, form: FormatSettings) -> Notation:
    if form.decimal:
        return Notation(form.decimal, True, form.missing)
    shown = marks_in(c[:2000] for c in block.columns if isinstance(c, pa.Array))
    marks = "".join(sorted({*shown, *block.marks})) or block.usual_mark
    assumed = block.marks_are_ours or not (shown or block.marks)
    return Notation(marks, False, form.missing, assumed)


def _table(block: CellBlock, source: str, notation: Notation) -> CellTable:
    columns = {
        name: cells if isinstance(cells, np.ndarray) else pd.array(cells, dtype=TEXT)
        for name, cells in zip(block.names, block.columns, strict=True)
    }
    form = block.form + (", decimal commas" if "," in notation.marks else "")
    return CellTable(
        pd.DataFrame(columns, copy=False),
        block.places,
        source,
        form,
        notation,
        block.categorical,
        block.skipped,
        block.short,
    )


def _compact(block: CellBlock, notation: Notation, spelt_out: set[str]) -> None:
    for index, cells in enumerate(block.columns):
        if isinstance(cells, np.ndarray) or fold(block.names[index]) in spelt_out:
            continue
        values = cast_plain(cells, notation)
        if values is None:
            continue
        if not (np.abs(values - np.round(values)) > 0).any():
            # As numbers, codes such as 007, 1E5 and long ids would lose their form.
            codes = pc.match_substring_regex(cells, r"^0\d|^\d+[eE]|^\d{16}")
            if pc.any(codes).as_py():
                continue
        block.columns[index] = values


def _joined(blocks: list[CellBlock], notation: Notation) -> CellBlock:
    """Join the blocks, emptying them on the way so that no cell is held twice."""
    mark = "," if notation.marks == "," else "."
    columns = []
    for _ in blocks[0].names:
        columns.append(_end_to_end([block.columns.pop(0) for block in blocks], mark))
        pa.default_memory_pool().release_unused()
    skipped: dict[str, list[int]] = {}
    for block in blocks:
        for kind, places in block.skipped.items():
            skipped.setdefault(kind, []).extend(places)
    return replace(
        blocks[0],
        columns=columns,
        places=np.concatenate([block.places for block in blocks]),
        skipped=skipped,
        short=[place for block in blocks for place in block.short],
    )


def _end_to_end(parts: list[pa.Array | np.ndarray], mark: str) -> pa.Array | np.ndarray:
    """Join one column's parts: as numbers if all of them are, and else as text."""
    if all(isinstance(part, np.ndarray) for part in parts):
        return np.concatenate(parts)
    texts = (to_text(p, mark) if isinstance(p, np.ndarray) else p for p in parts)
    return pa.concat_arrays([cells.cast(pa.large_string()) for cells in texts])
