"""Turn a table's columns into cells of text, once for every format."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from kotilo.present.language import N_
from kotilo.present.report.items import Column, Source, Table
from kotilo.present.text import (
    MISSING,
    Text,
    Words,
    as_text,
    class_name,
    interval,
    joined,
    number,
    text,
)
from kotilo.study.report_settings import ReportSettings

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\ufffe\uffff]")


class Span(NamedTuple):
    """Text as it is printed, with the settings applied."""

    content: str
    bold: bool = False
    italic: bool = False
    code: bool = False


Spans = tuple[Span, ...]


def spans(words: Words, settings: ReportSettings, bold: bool = False) -> Spans:
    result: list[Span] = []
    for run in as_text(words).runs:
        content = _CONTROL.sub(" ", run.shown(settings.decimal_mark))
        italic = settings.italic_classes and run.kind == "class"
        look = (bold or run.strong, italic, run.kind == "code")
        if result and result[-1][1:] == look:
            content = result.pop().content + content
        result.append(Span(content, *look))
    return tuple(result)


def plain(cell: Spans) -> str:
    return "".join(span.content for span in cell)


def is_number(value: object) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)


class Values:
    """A column's sources, looked up in the shown frame."""

    def __init__(self, column: Column, frame: pd.DataFrame) -> None:
        def look_up(source: Source | None) -> list[Any]:
            if source is None:
                return []
            return list(frame[source] if isinstance(source, str) else source)

        self.column = column
        self.values = look_up(column.values)
        extras = column.sd, column.to, column.suffix, column.bold
        self.sd, self.to, self.suffix, self.bold = found = [*map(look_up, extras)]
        if any(extra and len(extra) != len(self.values) for extra in found):
            raise ValueError(f"The parts of column {column.header!r} differ in length.")
        self.numeric = any(is_number(v) and v == v for v in self.values)
        self.numeric &= column.format != "class"

    def is_bold(self, row: int) -> bool:
        return bool(self.bold and not pd.isna(self.bold[row]) and self.bold[row])

    def suffix_at(self, row: int) -> Words:
        return self.suffix[row] if self.suffix and not pd.isna(self.suffix[row]) else ""

    def text(self, row: int) -> Text:
        result = self.one(self.values[row])
        if not is_missing(self.values[row]):
            if self.to:
                result = interval(result, self.one(self.to[row]))
            if self.sd and not is_missing(self.sd[row]):
                result += " (" + self.one(self.sd[row], signed=False) + ")"
        suffix = self.suffix_at(row)
        return result + suffix if suffix else result

    def one(self, value: Any, signed: bool = True) -> Text:
        spec = self.column.format if signed else self.column.format.lstrip("+")
        if isinstance(value, Text):
            return value
        if is_missing(value):
            return as_text(MISSING)
        if spec == "class":
            return class_name(value)
        if isinstance(value, bool | np.bool_):
            return text("yes") if value else text("no")
        if not is_number(value):
            return as_text(str(value))
        if spec == "d":
            # Counts become floats as soon as one of them is missing.
            spec = ".0f"
        elif not spec and not isinstance(value, Integral):
            spec = ".4g"
        digits = re.fullmatch(r"\.(\d+)g", spec)
        if digits and 10 ** int(digits[1]) <= abs(value) + 0.5 < 1e9:
            # An area of 52814 reads better than 5.281e+04.
            spec = ".0f"
        return number(value, spec)


def is_missing(value: object) -> bool:
    return pd.isna(value) is True or pd.isna(value) is np.True_


def columns_of(table: Table) -> list[Values]:
    frame = table.data if table.shown is None else table.shown
    columns = table.columns or [Column(str(name), part) for name, part in frame.items()]
    found = [Values(column, frame) for column in columns]
    if len({len(column.values) for column in found}) != 1:
        raise ValueError(f"Table {table.name!r} needs columns of one length.")
    return found


@dataclass(frozen=True)
class Grid:
    """A table's cells, or as many of them as a format can hold."""

    headers: list[Spans]
    groups: list[Spans]
    numeric: list[bool]
    rows: list[list[Spans]]
    labels: int
    full_size: tuple[int, int]

    @property
    def note(self) -> Spans:
        """Say what was cut, if anything was."""
        shown, (rows, columns) = (len(self.rows), len(self.headers)), self.full_size
        if shown == self.full_size:
            return ()
        if shown[1] == columns:
            cut = N_("Only the first {down} of {rows} rows are shown.")
        elif shown[0] == rows:
            cut = N_("Only the first {across} of {columns} columns are shown.")
        else:
            cut = N_(
                "Only the first {down} of {rows} rows and the first {across} of "
                "{columns} columns are shown."
            )
        words = text(cut, down=shown[0], across=shown[1], rows=rows, columns=columns)
        return (Span(str(joined([words, text("The CSV file has them all.")]))),)

    def cut(self, rows: int, columns: int) -> "Grid":
        return Grid(
            self.headers[:columns],
            self.groups[:columns],
            self.numeric[:columns],
            [row[:columns] for row in self.rows[:rows]],
            self.labels,
            self.full_size,
        )

    def spanners(self, columns: Sequence[int] = ()) -> Iterator[tuple[Spans, int]]:
        """Yield each group heading with the number of columns under it."""
        groups = [self.groups[place] for place in columns] or self.groups
        if any(groups):
            yield from ((group, len(list(run))) for group, run in groupby(groups))


def grid_of(table: Table, settings: ReportSettings) -> Grid:
    """Return up to 70 columns and 30,000 cells, which is some 50 printed pages."""
    every = columns_of(table)
    columns, length = every[:70], len(every[0].values)
    count = min(length, 2500, 30_000 // len(columns))
    if len(columns) < len(every):
        count = min(count, len(columns))
    return Grid(
        [spans(values.column.full_header, settings) for values in columns],
        [spans(values.column.group, settings) for values in columns],
        [values.numeric for values in columns],
        [
            [spans(part.text(row), settings, part.is_bold(row)) for part in columns]
            for row in range(count)
        ],
        min(table.labels, len(columns)),
        (length, len(every)),
    )
