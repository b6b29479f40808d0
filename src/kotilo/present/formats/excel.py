"""All the tables in one Excel workbook, where numbers stay numbers."""

import math
import re
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from functools import cache
from itertools import accumulate, groupby
from typing import IO, Any, NamedTuple

from xlsxwriter import Workbook
from xlsxwriter.format import Format
from xlsxwriter.worksheet import Worksheet

from kotilo.present.formats.cells import (
    Values,
    columns_of,
    is_missing,
    is_number,
    plain,
    spans,
)
from kotilo.present.report.items import Table
from kotilo.present.report.names import Entry
from kotilo.present.text import Words, text
from kotilo.study.report_settings import ReportSettings

_MOST_ROWS, _MOST_COLUMNS = 100_000, 16_000
_HEADER_ROW = 3


class _Part(NamedTuple):
    """A column of the sheet. An SD or an interval's end gets one of its own."""

    header: Words
    source: Values
    values: list[Any]


def write(entries: Iterable[Entry], settings: ReportSettings, file: IO[bytes]) -> None:
    with Workbook(file, {"in_memory": True}) as book:
        book.set_properties({"author": "kotilo", "created": datetime(2000, 1, 1)})
        style = cache(lambda **look: book.add_format(look))
        contents = book.add_worksheet(str(text("Contents")))
        contents.set_column(0, 0, 12)
        contents.set_column(1, 1, 70)
        for row, entry in enumerate(entries):
            assert isinstance(entry.item, Table)
            stem = entry.stem.replace("/", " ")
            name = f"{entry.number} {stem}"[:31]
            title = plain(spans(entry.item.title, settings))
            contents.write_url(row, 0, f"internal:'{name}'!A1", string=entry.label)
            _write_text(contents, row, 1, title)
            sheet = book.add_worksheet(name)
            _write_text(sheet, 0, 0, f"{entry.label}. {title}", style(bold=True))
            _fill(sheet, entry.item, settings, style)
        for sheet in book.worksheets():
            sheet.set_landscape()
            sheet.fit_to_pages(1, 0)


def _fill(
    sheet: Worksheet,
    table: Table,
    settings: ReportSettings,
    style: Callable[..., Format],
) -> None:
    def put(row: int, column: int, words: Words, **look: object) -> int:
        cell = spans(words, settings)
        look["italic"] = bool(cell) and all(span.italic for span in cell)
        look["bold"] = look.get("bold") or (bool(cell) and all(s.bold for s in cell))
        _write_text(sheet, row, column, plain(cell), style(**look))
        return len(plain(cell))

    every = [part for column in columns_of(table) for part in _parts(column)]
    parts, length = every[:_MOST_COLUMNS], len(every[0].values)
    place, widths = 0, []
    for group, run in groupby(part.source.column.group for part in parts):
        if group:
            put(_HEADER_ROW - 1, place, group, bold=True)
        place += len(list(run))
    for place, (header, source, values) in enumerate(parts):
        side = {
            "align": "right" if source.numeric else "left",
            "indent": int(place > 0 and not source.numeric),
        }
        width = put(_HEADER_ROW, place, header, bold=True, bottom=1, **side)
        for row, value in enumerate(values[:_MOST_ROWS]):
            at, look = _HEADER_ROW + 1 + row, {"bold": source.is_bold(row)}
            suffix = source.suffix_at(row) if values is source.values else ""
            if source.numeric and is_number(value) and math.isfinite(value):
                code = _number_format(source.column.format)
                if suffix:
                    mark = "".join(f"\\{c}" for c in plain(spans(suffix, settings)))
                    code = ";".join(section + mark for section in code.split(";"))
                sheet.write_number(at, place, value, style(num_format=code, **look))
            elif not is_missing(value) or suffix:
                words = source.one(value) + suffix
                width = max(width, put(at, place, words, **side, **look))
        widths.append(min(60, max(10, 1.1 * width + 2)))
        sheet.set_column(place, place, widths[-1])
    caption = table.caption
    if length > _MOST_ROWS or len(parts) < len(every):
        caption = text("Cut short; the CSV file is whole. {caption}", caption=caption)
    # Wrapped, or the printed page would shrink to hold it on one line.
    ends = accumulate([*widths, *[10] * 10])
    last, room = next((place, end) for place, end in enumerate(ends) if end > 90)
    sheet.merge_range(1, 0, 1, last, "")
    letters = put(1, 0, caption, text_wrap=True, valign="top")
    sheet.set_row(1, 15 * math.ceil(1.05 * letters / room))
    sheet.freeze_panes(_HEADER_ROW + 1, table.labels)


def _write_text(
    sheet: Worksheet, row: int, column: int, words: str, style: Format | None = None
) -> None:
    """Write text as text, never as a formula or a link."""
    if words.startswith("<r>") and words.endswith("</r>"):
        # Whole, the library would take it for its own markup.
        pieces = ["<", "r", words[2:], *filter(None, [style])]
        sheet.write_rich_string(row, column, *pieces)
    else:
        sheet.write_string(row, column, words, style)


def _parts(source: Values) -> Iterator[_Part]:
    header, spread = source.column.header, source.column.spread or text("SD")
    yield _Part(
        text("{header}, from", header=header) if source.to else header,
        source,
        source.values,
    )
    if source.to:
        yield _Part(text("{header}, to", header=header), source, source.to)
    if source.sd:
        yield _Part(spread, source, source.sd)


@cache
def _number_format(spec: str) -> str:
    if spec == "p":
        return "[<0.001]0.0E+00;0.000"
    if not (match := re.fullmatch(r"(\+?),?\.(\d+)([f%])", spec)):
        return "0" if spec.endswith("d") else "General"
    sign, digits, kind = match.groups()
    code = f"0.{'0' * int(digits)}".rstrip(".") + kind.strip("f")
    return f"+{code};-{code};{code}" if sign else code
