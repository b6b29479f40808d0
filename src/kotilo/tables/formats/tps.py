"""Landmarks in a TPS file, as tpsDig and geomorph write it: a record per specimen."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import IO

import numpy as np
import pandas as pd

from kotilo.core import procrustes
from kotilo.core.errors import UserError
from kotilo.core.facts import Fact
from kotilo.tables import limits
from kotilo.tables.codes import (
    Source,
    Table,
    TableForm,
    TableNote,
)
from kotilo.tables.formats.block import SPACES, CellBlock
from kotilo.tables.formats.columnar import read_frame
from kotilo.tables.formats.text import read_lines

KEYWORD = re.compile(r"([A-Za-z]\w*)\s*=\s*(.*)")
DIMENSIONS = {"LM": 2, "LM3": 3}
TEXTS = ("ID", "IMAGE", "COMMENT")
SKIPPED = -1
"""What tpsDig writes for each coordinate of a landmark that was passed over."""
LINE_ENDS = ("\n", "\r")
NO_COORDINATE = ("NA", "NAN", "?")


@dataclass
class Record:
    place: int
    dimensions: int
    promised: int
    landmarks: list[list[float]] = field(default_factory=list)
    curves: list[list[list[float]]] = field(default_factory=list)
    fields: dict[str, str] = field(default_factory=dict)
    scale: float = math.nan
    curve_sizes: list[tuple[int, int]] = field(default_factory=list)
    """Each curve's line, and the number of points that it promises."""
    keywords: set[str] = field(default_factory=set)
    last_line: str = ""
    """With its line end, if it has one."""


def is_tps(lines: list[str]) -> bool:
    first = next((line for line in lines if line.strip(SPACES)), "")
    return re.fullmatch(r"(?i)LM3?\s*=\s*\d+", first.strip(SPACES)) is not None


def read(lines: list[str], stream: IO[str], source: Source) -> Iterator[CellBlock]:
    records = list(_records(lines, stream, source))
    shapes, notes = _shapes(records, source)
    shapes[_skipped(shapes)] = np.nan
    shapes = procrustes.without_undigitised(shapes)
    if _ends_early(records):
        notes.append(TableNote.TPS_CUT(source=source, row=records[-1].place))
    scales = np.array([record.scale for record in records])
    sizes = procrustes.centroid_sizes(shapes)
    if (has_scale := ~np.isnan(scales)).any():
        shapes[has_scale] *= scales[has_scale, None, None]
        if lacking := int((~has_scale & ~np.isnan(sizes)).sum()):
            notes.append(TableNote.SOME_SCALES(source=source, n=lacking))
        sizes *= scales
    else:
        notes.append(TableNote.NO_SCALE(source=source, column=procrustes.SIZE))

    texts = pd.DataFrame([record.fields for record in records], dtype="string")
    coordinates = coordinate_columns(shapes)
    size = pd.Series(sizes, name=procrustes.SIZE)
    block = read_frame(pd.concat([texts, coordinates, size], axis=1), TableForm.TPS())
    block.places = np.arange(1, len(records) + 1)  # A row is a specimen, not a line.
    block.notes, block.has_landmarks = notes, True
    yield block


def coordinate_columns(shapes: np.ndarray) -> pd.DataFrame:
    """Return specimens by points by axes as the columns x1, y1, x2 and so on."""
    names = [
        f"{axis}{number}"
        for number in range(1, shapes.shape[1] + 1)
        for axis in "xyz"[: shapes.shape[2]]
    ]
    return pd.DataFrame(shapes.reshape(len(shapes), -1), columns=names)


def _skipped(shapes: np.ndarray) -> np.ndarray:
    """A real point is at just -1 -1 only in whole numbers that lie around zero."""
    marked = (shapes == SKIPPED).all(axis=2)
    is_centred = ((shapes < 0).any(axis=2) & ~marked).any(axis=1).mean() > 0.5
    return marked & (not is_centred or (shapes % 1 > 0).any())


def _ends_early(records: list[Record]) -> bool:
    """The format has no end mark, so the last record is set against the others."""
    *others, last = records
    if len(others) < 2 or not (last.landmarks or last.curves):
        return False
    if set.intersection(*(record.keywords for record in others)) - last.keywords:
        return True
    shortest = min(len(record.last_line.strip(SPACES)) for record in others)
    return not last.last_line.endswith(LINE_ENDS) and len(last.last_line) < shortest


def _records(lines: list[str], stream: IO[str], source: Source) -> Iterator[Record]:
    record, section = Record(0, 0, 0), ""
    points: list[list[float]] | None = None
    for place, written in _numbered(lines, stream, source):
        line = written.strip(SPACES)
        numbers = partial(_numbers, written=written, source=source, row=place)
        if not (found := KEYWORD.fullmatch(line)):
            record.last_line = written
            if points is not None:
                points.append(numbers(line, record.dimensions))
            continue
        keyword, value = found[1].upper(), found[2]
        if keyword in DIMENSIONS:
            if record.place:
                yield record
            record = Record(
                place, DIMENSIONS[keyword], int(_positive(*numbers(value, 1)))
            )
            limits.check_size(source, 0, record.promised * record.dimensions)
            points, section = record.landmarks, "CURVES"
        elif keyword == "POINTS" and section == "CURVES":
            record.curves.append(points := [])
            record.curve_sizes.append((place, int(_positive(*numbers(value, 1)))))
        elif keyword == "SCALE":
            record.scale = (_positive(*numbers(value, 1)) if value else 0) or math.nan
        elif keyword in TEXTS:
            record.fields[keyword] = value
        else:
            points = None
            if keyword != "POINTS":
                section = keyword
        record.keywords.add(keyword)
        record.last_line = written
    yield record


def _numbered(
    lines: list[str], stream: IO[str], source: Source
) -> Iterator[tuple[int, str]]:
    first = 1
    while lines:
        if first + len(lines) > limits.TPS_LINES:
            raise UserError(Table.LONG_TPS(source=source, most=limits.TPS_LINES))
        for place, line in enumerate(lines, first):
            if line.strip(SPACES):
                yield place, line
        first += len(lines)
        lines = read_lines(stream, source)


def _numbers(
    line: str, wanted: int, written: str, source: Source, row: int
) -> list[float]:
    """Read a part of the line that is `written`, with its line end if it has one."""
    cells = [cell.rstrip(",") for cell in line.replace(";", " ").split()]
    if len(cells) == 1 < wanted:
        cells = line.split(",")
    try:
        values = [
            math.nan if cell.upper() in NO_COORDINATE else float(cell.replace(",", "."))
            for cell in cells
        ]
    except ValueError:
        values = []
    if len(values) != wanted or any(map(math.isinf, values)):
        if len(cells) <= wanted and not written.endswith(LINE_ENDS):
            start = written.strip(SPACES)
            raise UserError(Table.TPS_ENDS_IN_ROW(source=source, row=row, line=start))
        raise UserError(Table.TPS_NUMBERS(source=source, row=row, line=line, n=wanted))
    return values


def _positive(value: float) -> float:
    return value if value > 0 else 0


def _shapes(records: list[Record], source: Source) -> tuple[np.ndarray, list[Fact]]:
    """Return specimens by points by axes. A record not yet digitised is missing."""
    done = [record for record in records if record.landmarks or record.curves]
    for record in records:
        promises = [(record.place, record.promised), *record.curve_sizes]
        given = [record.landmarks, *record.curves]
        for (row, n), found in zip(promises, map(len, given), strict=True):
            if found != n:
                is_end = record is records[-1] and found < n and not record.fields
                code = Table.TPS_ENDS if is_end else Table.TPS_COUNT
                raise UserError(code(source=source, row=row, n=n, found=found))
    if not done:
        raise UserError(Table.TPS_EMPTY(source=source))
    first = done[0]
    for record in done:
        if (record.promised, record.dimensions) != (first.promised, first.dimensions):
            raise UserError(
                Table.TPS_UNLIKE(
                    source=source,
                    row=record.place,
                    n=record.promised,
                    dimensions=record.dimensions,
                    first_row=first.place,
                    first_count=first.promised,
                    first_dimensions=first.dimensions,
                )
            )
    notes = []
    if len({tuple(map(len, record.curves)) for record in done}) > 1:
        notes.append(TableNote.UNEVEN_CURVES(source=source))
        if not first.promised:
            raise UserError(notes[0])
    else:
        for record in done:
            record.landmarks += [point for curve in record.curves for point in curve]
    limits.check_size(source, len(records), len(first.landmarks) * first.dimensions)
    shapes = np.full((len(records), len(first.landmarks), first.dimensions), np.nan)
    for shape, record in zip(shapes, records, strict=True):
        if record.landmarks:
            shape[:] = record.landmarks
    return shapes, notes
