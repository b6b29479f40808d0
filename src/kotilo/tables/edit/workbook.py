"""Changing cells of an xlsx workbook in its XML.

A library would write the whole workbook anew, without the charts, pictures and other
parts that it does not know.
"""

import posixpath
import re
import zipfile
from html import unescape
from itertools import compress
from pathlib import Path
from xml.etree import ElementTree
from xml.sax.saxutils import quoteattr

from python_calamine import CalamineWorkbook
from xlsxwriter.utility import xl_cell_to_rowcol, xl_col_to_name

from kotilo.core.errors import UserError
from kotilo.core.text import fold, tidy
from kotilo.tables.codes import TableOutput
from kotilo.tables.edit import Edits, LayoutError, Value, formulas
from kotilo.tables.edit.formulas import Area
from kotilo.tables.formats.block import ROWS_OF_HEAD
from kotilo.tables.formats.workbook import shown_sheets
from kotilo.tables.xlsx import escaped

ROW_START = re.compile(r'<(?:\w+:)?row\b[^>]*?\br="(\d+)"[^>]*>')
CELL = re.compile(r"<((?:\w+:)?c)\b([^>]*?)(?:/>|>.*?</\1>)", re.S)
END_OF_ROWS = re.compile(r"</((?:\w+:)?)sheetData>")
EXTENT = re.compile(
    r'(<(?:\w+:)?(?:table|autoFilter|dimension)\b[^>]*? ref=")'
    r'(\w+:[A-Z]+)(\d+)("[^>]*>)'
)
TABLE_COLUMNS = re.compile(
    r"<(?P<prefix>(?:\w+:)?)tableColumns\b[^>]*>(?P<columns>.*)</[\w:]*tableColumns>",
    re.S,
)
FILTER = re.compile(r'("_xlnm\._FilterDatabase"[^>]*>)([^<]*)(![$\w]+:\$)([A-Z]+)')
# The order in which Excel computes formulas. It rebuilds a missing one, but calls the
# workbook damaged if this lists a formula that has been written over.
CHAIN = "xl/calcChain.xml"
MENTION_OF_CHAIN = re.compile(rb"<[^<>]*calcChain\.xml[^<>]*/>")
INDEXES = ("[Content_Types].xml", "xl/_rels/workbook.xml.rels")
BOOK = "xl/workbook.xml"
Rows = dict[int, dict[int, Value]]
"""New values by row, from 1, and by column, from 0."""


def sheet_with(source: Path, columns: set[str]) -> str | None:
    """Return the sheet with these columns, of those that the reader chooses from."""
    wanted = set(map(fold, columns))
    with CalamineWorkbook.from_path(source) as book:
        names = shown_sheets(book)
        if len(names) > 1:
            heads = {name: _rows(book, name, ROWS_OF_HEAD) for name in names}
            names = [
                n
                for n in names
                if any(wanted <= set(map(fold, row)) for row in heads[n])
            ]
    if len(names) > 1:
        raise UserError(TableOutput.SEVERAL_SHEETS(source=source.name, names=names))
    return names[0] if names else None


def write(source: Path, draft: Path, edits: Edits, sheet: str | None) -> None:
    if sheet is None:
        raise LayoutError
    rows, new = _located(source, sheet, edits)
    with zipfile.ZipFile(source) as old:
        parts = {name: old.read(name) for name in old.namelist() if name != CHAIN}
    book, links = ElementTree.fromstring(parts[BOOK]), _links(parts, BOOK)
    paths = {
        entry.attrib["name"]: links[link]
        for entry in book.iterfind(".//{*}sheet")
        for key, link in entry.items()
        if key.endswith("}id") and link in links
    }
    sheets = {name: parts[path].decode() for name, path in paths.items()}
    changed = {(row - 1, column) for row, cells in rows.items() for column in cells}
    sheets[sheet] = _edited(formulas.unshared(sheets[sheet], changed), rows)

    tables = {}
    for name, path in paths.items():
        for part in _links(parts, path, "/table").values():
            if name == sheet and edits.added:
                parts[part] = _lengthened(parts[part].decode(), edits, rows).encode()
            if name == sheet and new:
                parts[part] = _widened(parts[part].decode(), edits, new).encode()
            table = ElementTree.fromstring(parts[part])
            columns = [c.attrib["name"] for c in table.iterfind(".//{*}tableColumn")]
            tables[table.attrib["displayName"]] = (
                Area.of(name, table.attrib["ref"]),
                columns,
            )
    if edits.added:
        sheets[sheet] = _lengthened(sheets[sheet], edits, rows)
    if new:
        sheets[sheet] = _widened(sheets[sheet], edits, new)
        parts[BOOK] = _with_filter(parts[BOOK].decode(), sheet, max(new)).encode()

    defined = {
        e.attrib["name"]: e.text or "" for e in book.iterfind(".//{*}definedName")
    }
    names = formulas.Names(defined, tables)
    if stale := formulas.without_stale_values(sheets, sheet, changed, names):
        parts[BOOK] = _computing_on_load(parts[BOOK].decode()).encode()
    parts |= {paths[name]: xml.encode() for name, xml in (sheets | stale).items()}
    parts |= {name: MENTION_OF_CHAIN.sub(b"", parts[name]) for name in INDEXES}
    with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=3) as whole:
        for name, content in parts.items():
            whole.writestr(name, content)


def _located(source: Path, sheet: str, edits: Edits) -> tuple[Rows, dict[int, str]]:
    """Return the cells to write, and the new columns by their places.

    New rows go under the last with a value, whatever formats lie further down.
    """
    is_whole = edits.added or edits.new_columns
    with CalamineWorkbook.from_path(source) as book:
        found = _rows(book, sheet, None if is_whole else edits.first_row - 1)
    old = edits.columns - set(edits.new_columns) or {"id"}
    above = range(min(edits.first_row - 1, len(found)), 0, -1)
    if not (top := next((row for row in above if old <= set(found[row - 1])), 0)):
        raise LayoutError
    while not any(compress(found[-1], found[top - 1])):
        found.pop()
    new = dict(enumerate(edits.new_columns, len(found[top - 1])))
    header = [*found[top - 1], *new.values()]
    rows = edits.changed | dict(enumerate(edits.added, len(found) + 1))
    rows |= {top: {name: name for name in new.values()}}
    located: Rows = {
        place: {header.index(name): value for name, value in cells.items()}
        for place, cells in rows.items()
        if cells
    }
    for place in edits.removed:
        located[place] = dict.fromkeys(range(len(header)), "")
    return located, new


def _rows(book: CalamineWorkbook, sheet: str, most: int | None) -> list[list[str]]:
    found = book.get_sheet_by_name(sheet, load_merged_cells=False)
    cells = found.to_python(skip_empty_area=False, nrows=most)
    return [[tidy(c) if isinstance(c, str) else str(c) for c in row] for row in cells]


def _links(parts: dict[str, bytes], part: str, kind: str = "") -> dict[str, str]:
    """Return the paths of the parts that one refers to, by their ids."""
    folder, name = posixpath.split(part)
    links = ElementTree.fromstring(parts.get(f"{folder}/_rels/{name}.rels", b"<none/>"))
    return {
        link["Id"]: posixpath.normpath(posixpath.join("/", folder, link["Target"]))[1:]
        for link in (element.attrib for element in links)
        if link["Type"].endswith(kind)
    }


def _edited(xml: str, rows: Rows) -> str:
    if not (end_of_rows := END_OF_ROWS.search(xml)):
        raise LayoutError
    prefix, pieces, done = end_of_rows[1], [], 0
    starts = ROW_START.finditer(xml)
    start = next(starts, None)
    for place, cells in sorted(rows.items()):
        while start and int(start[1]) < place:
            start = next(starts, None)
        at = end = (start or end_of_rows).start()
        tag, old = f'<{prefix}row r="{place}">', ""
        if start and int(start[1]) == place:
            tag, end = re.sub(r' spans="[^"]*"|/(?=>)', "", start[0]), start.end()
            if not start[0].endswith("/>"):
                old = xml[end : xml.index(f"</{prefix}row>", end)]
                end += len(f"{old}</{prefix}row>")
        by_column = {_column(match[2]): match for match in CELL.finditer(old)}
        written = {column: match[0] for column, match in by_column.items()}
        for column, value in cells.items():
            attributes = f'r="{xl_col_to_name(column)}{place}"'
            if column in by_column:
                attributes += "".join(re.findall(r' s="\d+"', by_column[column][2]))
            written[column] = _cell(prefix, attributes, value)
        pieces += [xml[done:at], tag, *(written[c] for c in sorted(written))]
        pieces.append(f"</{prefix}row>")
        done = end
    return "".join([*pieces, xml[done:]])


def _lengthened(xml: str, edits: Edits, rows: Rows) -> str:
    """Take new rows into the Excel table, filter or stated size that has the old."""
    last = max(rows)

    def lengthened(found: re.Match[str]) -> str:
        area = Area.of("", found[2] + found[3])
        beside = not any(area.left <= column <= area.right for column in rows[last])
        if beside or not area.top < edits.first_row <= area.bottom + 1 < last:
            return found[0]
        if re.search(r'totalsRowCount="[1-9]', found[0]):
            raise LayoutError  # Making room would move the cells that formulas name.
        return f"{found[1]}{found[2]}{last}{found[4]}"

    return EXTENT.sub(lengthened, xml)


def _widened(xml: str, edits: Edits, new: dict[int, str]) -> str:
    """Take new columns into the Excel table or filter, so that they sort with it."""

    def widened(found: re.Match[str]) -> str:
        area = Area.of("", found[2] + found[3])
        if not area.top < edits.first_row <= area.bottom + 1:
            return found[0]
        if TABLE_COLUMNS.search(xml) and area.right + 1 != min(new):
            raise LayoutError
        corner = found[2].partition(":")[0]
        return f"{found[1]}{corner}:{xl_col_to_name(max(new))}{found[3]}{found[4]}"

    def listed(found: re.Match[str]) -> str:
        prefix, old = found["prefix"], found["columns"]
        ids = [int(each) for each in re.findall(r'\bid="(\d+)"', old)]
        added = "".join(
            f'<{prefix}tableColumn id="{number}" name={quoteattr(name)}/>'
            for number, name in enumerate(new.values(), max(ids) + 1)
        )
        tag = f"{prefix}tableColumns"
        return f'<{tag} count="{len(ids) + len(new)}">{old}{added}</{tag}>'

    wider = EXTENT.sub(widened, xml)
    return xml if wider == xml else TABLE_COLUMNS.sub(listed, wider)


def _with_filter(book: str, sheet: str, last: int) -> str:
    """The workbook states each sheet's filter a second time."""

    def widened(found: re.Match[str]) -> str:
        is_own = unescape(found[2]).strip("'").replace("''", "'") == sheet
        column = xl_col_to_name(last) if is_own else found[4]
        return f"{found[1]}{found[2]}{found[3]}{column}"

    return FILTER.sub(widened, book)


def _computing_on_load(book: str) -> str:
    book = re.sub(r' fullCalcOnLoad="\w+"', "", book)
    if not re.search(r"<(\w+:)?calcPr\b", book):
        before = r"(?s)^.*</(\w+:)?(sheets|externalReferences|definedNames)>"
        book = re.sub(before, r"\g<0><\1calcPr/>", book)
    return re.sub(r"<(\w+:)?calcPr\b", r'\g<0> fullCalcOnLoad="1"', book)


def _column(attributes: str) -> int:
    if not (address := re.search(r'\br="(\w+)"', attributes)):
        raise LayoutError
    return int(xl_cell_to_rowcol(address[1])[1])


def _cell(prefix: str, attributes: str, value: Value) -> str:
    def element(name: str, content: str, attributes: str = "") -> str:
        return f"<{prefix}{name}{attributes}>{content}</{prefix}{name}>"

    if value == "":
        return element("c", "", f" {attributes}")
    if isinstance(value, bool):
        return element("c", element("v", str(int(value))), f' {attributes} t="b"')
    if not isinstance(value, str):
        return element("c", element("v", str(value)), f" {attributes}")
    text = element("is", element("t", escaped(value)))
    return element("c", text, f' {attributes} t="inlineStr"')
