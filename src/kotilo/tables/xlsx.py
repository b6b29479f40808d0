"""Writing an Excel sheet, in which every cell is whole and text stays text.

XlsxWriter makes the workbook around the cells. The cells' XML is made here, a column at
a time, since the library takes ten times as long over them one by one.
"""

import io
import re
import shutil
import zipfile
from collections.abc import Iterable, Iterator
from itertools import repeat
from pathlib import Path
from tempfile import TemporaryFile
from xml.sax.saxutils import escape

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from xlsxwriter import Workbook
from xlsxwriter.utility import xl_col_to_name

from kotilo.core.errors import UserError
from kotilo.tables.codes import TableOutput
from kotilo.tables.formats.columnar import BLOCK_CELLS, as_arrow

MOST_ROWS = 1_048_575
MOST_COLUMNS = 16_384
MOST_CHARACTERS = 32_767
# As a number these lose nothing, unlike the codes 007 and 1.10.
PLAIN_NUMBER, MOST_DIGITS = r"^-?(0|[1-9][0-9]*)(\.0|\.[0-9]*[1-9])?$", 15
NOT_IN_XML = "\0-\x08\x0b-\x1f\ufffe\uffff"
# Excel reads _x0041_ as A, unless its first sign is written so too.
TO_SPELL_OUT = re.compile(f"[{NOT_IN_XML}]|_(?=x[0-9A-Fa-f]{{4}}[_{NOT_IN_XML}])")
SHEET = "xl/worksheets/sheet1.xml"
BOLD = ' s="1"'


def write(path: Path, parts: Iterable[pd.DataFrame]) -> None:
    """Write `path`, using its folder for a scratch file."""
    # The rows wait, since the sheet begins by stating how many there are.
    with TemporaryFile(dir=path.parent) as waiting:
        rows, names = 0, list[str]()
        for part in parts:
            if rows + len(part) > MOST_ROWS or part.shape[1] > MOST_COLUMNS:
                raise UserError(
                    TableOutput.LARGE_SHEET(rows=MOST_ROWS, columns=MOST_COLUMNS)
                )
            if not names:
                names = list(map(str, part))
                waiting.write(_header(names))
            waiting.writelines(_rows(part, rows + 2))
            rows += len(part)
        files = _workbook(rows, len(names))
        before, after = re.split(
            rb"(?<=<sheetData>).*(?=</sheetData>)", files.pop(SHEET)
        )
        is_huge = waiting.tell() > 2e9  # Older programs cannot open such an archive.
        waiting.seek(0)
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as book:
            for name, content in files.items():
                book.writestr(name, content)
            with book.open(SHEET, "w", force_zip64=is_huge) as sheet:
                sheet.write(before)
                shutil.copyfileobj(waiting, sheet)
                sheet.write(after)


def escaped(text: str) -> str:
    return TO_SPELL_OUT.sub(lambda found: f"_x{ord(found[0]):04X}_", escape(text))


def _workbook(rows: int, columns: int) -> dict[str, bytes]:
    """Return the files of a workbook that lacks only its cells."""
    packed, last = io.BytesIO(), max(columns - 1, 0)
    with Workbook(packed, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 1)
        sheet.set_column(0, last, 14)
        sheet.autofilter(0, 0, rows, last)
        for corner in ((0, 0), (rows, last)):
            sheet.write_blank(*corner, None, book.add_format({"bold": True}))
    with zipfile.ZipFile(packed) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def _header(names: list[str]) -> bytes:
    cells = (
        f'<c r="{xl_col_to_name(place)}1"{BOLD}{_text(name, name, 1)}'
        for place, name in enumerate(names)
    )
    return f'<row r="1">{"".join(cells)}</row>'.encode()


def _rows(part: pd.DataFrame, first: int) -> Iterator[bytes]:
    """Yield the XML of rows that begin at the sheet's row `first`."""
    columns = [(str(name), as_arrow(column)) for name, column in part.items()]
    step = BLOCK_CELLS // max(len(columns), 100)
    for start in range(0, len(part), step):
        places = range(first + start, first + min(start + step, len(part)))
        numbers = pa.array(places).cast(pa.string())
        cells = []
        for place, (name, column) in enumerate(columns):
            contents = _contents(column.slice(start, step), name, places[0])
            cells.append(
                _joined(f'<c r="{xl_col_to_name(place)}', numbers, '"', contents)
            )
        rows = _joined('<row r="', numbers, '">', *cells, "</row>", missing="replace")
        yield b"".join(rows.cast(pa.binary()).to_pylist())


def _contents(cells: pa.Array, name: str, first: int) -> pa.Array:
    """Return each cell's XML after its address, or null if it is empty."""
    kind, text = cells.type, cells.cast(pa.string())
    if pa.types.is_boolean(kind):
        return pc.if_else(cells, ' t="b"><v>1</v></c>', ' t="b"><v>0</v></c>')
    if pa.types.is_integer(kind) or pa.types.is_floating(kind):
        is_number = pc.is_finite(cells)  # Excel has no infinity.
    else:
        is_short = pc.less_equal(pc.binary_length(text), MOST_DIGITS)
        is_number = pc.and_(is_short, pc.match_substring_regex(text, PLAIN_NUMBER))
    numbers = _joined("><v>", text, "</v></c>")
    if pc.all(is_number).as_py():
        return numbers
    words = pc.if_else(pc.or_(is_number, pc.equal(text, "")), None, text)
    distinct = pc.unique(words).drop_null()
    rows = pc.index_in(distinct, words).to_numpy(zero_copy_only=False) + first
    written = list(map(_text, distinct.to_pylist(), repeat(name), rows.tolist()))
    texts = pa.array(written, pa.string()).take(pc.index_in(words, distinct))
    return pc.if_else(is_number, numbers, texts)


def _text(text: str, column: str, row: int) -> str:
    length = len(text.encode("utf-16-le")) // 2  # Excel counts an emoji as two.
    if length > MOST_CHARACTERS:
        place = {"row": row, "column": column}
        raise UserError(
            TableOutput.LONG_CELL(**place, length=length, most=MOST_CHARACTERS)
        )
    return f' t="inlineStr"><is><t xml:space="preserve">{escaped(text)}</t></is></c>'


def _joined(*pieces: str | pa.Array, missing: str = "emit_null") -> pa.Array:
    # A bare str makes Arrow look for its type, which costs more than a short column.
    typed = (
        pa.scalar(p, pa.string()) if isinstance(p, str) else p for p in (*pieces, "")
    )
    return pc.binary_join_element_wise(*typed, null_handling=missing)
