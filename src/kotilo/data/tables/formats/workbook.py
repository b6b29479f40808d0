"""Excel and OpenDocument workbooks."""

import re
import zipfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    MergedCellsNotSupported,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from kotilo.data.tables import limits
from kotilo.data.tables.formats.block import (
    ROWS_OF_HEAD,
    SPACES,
    CellBlock,
    columns_of,
    unique_names,
)
from kotilo.data.tables.formats.layout import (
    find_header,
    number_columns,
    without_non_data_rows,
)
from kotilo.data.tables.numbers import marks_in
from kotilo.data.tables.settings import FormatSettings
from kotilo.errors import UserError, nearest
from kotilo.wording import fold, listing

BLOCK_ROWS = 10_000


def read(path: Path, form: FormatSettings, label: str | None) -> Iterator[CellBlock]:
    """Read the sheet that is named, or the only one with a table (and the label)."""
    try:
        _check_size(path)
        # From a stream, the kind is told by content: extensions are often wrong.
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            name = _choose_sheet(book, form.sheet, label, path.name)
            try:
                sheet = book.get_sheet_by_name(name, load_merged_cells=True)
                merged = sheet.merged_cell_ranges or []
            except MergedCellsNotSupported:  # In .ods.
                sheet = book.get_sheet_by_name(name, load_merged_cells=False)
                merged = []
            grid = sheet.to_python(skip_empty_area=False)
    except (CalamineError, zipfile.BadZipFile) as error:
        raise UserError(
            f"{path.name} cannot be opened as a workbook ({error}). If it is zipped, "
            "damaged or locked with a password, save the table again as xlsx or CSV."
        ) from None

    typed = form.decimal or _typed_marks(grid[:ROWS_OF_HEAD])
    mark = "," if typed == "," else "."
    head = [_texts(row, mark) for row in grid[: ROWS_OF_HEAD + (form.header_row or 0)]]
    places = range(1, len(head) + 1)
    where = f"Sheet {sheet.name!r} of {path.name}"
    header = find_header(head, places, form.header_row, where)
    for (top, left), (bottom, _) in merged:
        # A cell merged down a column, such as a species, belongs to all its rows.
        if top >= header.start and left < len(grid[0]):
            for row in grid[top + 1 : bottom + 1]:
                row[left] = grid[top][left]
    width = len(grid[0])
    given = header.names + [""] * (width - len(header.names))
    names = unique_names(given)
    words = f"a workbook, sheet {sheet.name!r}{header.words}"

    def blocks() -> Iterator[CellBlock]:
        for start in range(header.start, len(grid), BLOCK_ROWS):
            rows = [_texts(row, mark) for row in grid[start : start + BLOCK_ROWS]]
            places = np.arange(len(rows)) + start + 1
            columns = columns_of(rows, width)
            yield CellBlock(
                names, columns, places, words, mark, marks_are_ours=not typed
            )

    return without_non_data_rows(blocks(), given, where)


def _typed_marks(rows: list[list]) -> str:
    """Return the decimal marks of numbers held as text, for true numbers to share."""
    typed = [[cell if isinstance(cell, str) else "" for cell in row] for row in rows]
    return marks_in(columns_of(typed, len(typed[0]))) if typed else ""


def _texts(row: list, mark: str = ".") -> list[str]:
    return [_text(cell, mark) for cell in row]


def _text(cell: object, mark: str) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0").replace(".", mark)
    return str(cell).strip(SPACES)


def _choose_sheet(
    book: CalamineWorkbook, wanted: str | None, label: str | None, source: str
) -> str:
    sheets = [s for s in book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
    names = [sheet.name for sheet in sheets]
    if wanted is not None:
        same = [name for name in names if name == wanted]
        same += [name for name in names if fold(name) == fold(wanted)]
        same += [name for i, name in enumerate(names, 1) if str(i) == wanted]
        if not same:
            raise UserError(
                f"data.sheet is {wanted!r}, but {source} has no such sheet. "
                + nearest(wanted, names)
            )
        return same[0]

    merits = {
        sheet.name: _merit(
            book.get_sheet_by_name(sheet.name, load_merged_cells=False), label
        )
        for sheet in sheets
        if sheet.visible == SheetVisibleEnum.Visible
    }
    if not any(map(any, merits.values())):
        raise UserError(f"{source} is empty.")
    best = [name for name in merits if merits[name] == max(merits.values())]
    if len(best) > 1:
        raise UserError(
            f"{source} has tables on the sheets {listing(best, 12)}. Name the one to "
            "read in data.sheet (--sheet)."
        )
    return best[0]


def _merit(sheet: CalamineSheet, label: str | None) -> tuple[bool, ...]:
    rows = [_texts(row[:500]) for row in sheet.to_python(nrows=60)]
    is_table = sum(sum(map(bool, row)) > 1 for row in rows) > 1
    has_numbers = bool(number_columns(rows))
    has_label = label is not None and any(
        fold(cell) == fold(label) for row in rows for cell in row
    )
    return (
        is_table and has_numbers,
        has_label,
        is_table,
        has_numbers,
        any(map(any, rows)),
    )


def _check_size(path: Path) -> None:
    """Refuse before unpacking: a sheet is held as a full grid, up to its last cell."""
    if not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as archive:
        parts = archive.infolist()
        too_large = sum(part.file_size for part in parts) > limits.WORKBOOK_BYTES
        for part in parts:
            if part.filename.startswith("xl/worksheets/") and not part.flag_bits & 1:
                with archive.open(part) as sheet:
                    start = sheet.read(4096)
                if end := re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', start):
                    width = sum(26**i * (c - 64) for i, c in enumerate(end[1][::-1]))
                    too_large |= width * int(end[2]) > limits.WORKBOOK_CELLS
    if too_large:
        raise UserError(
            f"{path.name} is past the limit for workbooks: {limits.WORKBOOK_CELLS:,} "
            "cells up to a sheet's last one, and 1 GB unpacked. Save the table as CSV."
        )
