"""All the tables, and the figures of the page, in one Word document."""

from collections.abc import Iterable, Iterator
from io import BytesIO
from typing import IO, Any
from xml.sax.saxutils import escape
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

import docx
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.shared import Mm, Pt, RGBColor

from kotilo.present.formats.cells import Grid, Span, Spans, plain
from kotilo.present.formats.paper import PADDING, Layout
from kotilo.present.language import N_, catalogue
from kotilo.present.text import text

_FIGURE_WIDTH, _FIGURE_HEIGHT = Mm(152), Mm(205)
_NEXT, _SAME = r"\* ARABIC", r"\c"
_TWIPS = 20
"""Word's unit of length, per point."""


def write(
    tables: Iterable[tuple[Spans, Spans, Grid, Layout]],
    figures: Iterable[tuple[Spans, Spans, bytes]],
    title: Spans,
    file: IO[bytes],
) -> None:
    """Write each (title, caption, grid, layout), then each (title, caption, PNG)."""
    document = _blank()
    document.core_properties.title = plain(title)[:255]
    heading = document.add_paragraph().add_run(plain(title))
    heading.bold, heading.font.size = True, Pt(16)
    preface = text(
        "The main tables come first, and the figures last. Their numbers are Word's "
        "own fields, so they follow any document that they are pasted into."
    )
    document.add_paragraph(str(preface))
    document.add_paragraph()
    for number, figure in enumerate(figures, start=1):
        _add_figure(document, number, *figure)
    document.save(saved := BytesIO())
    with ZipFile(saved) as source, ZipFile(file, "w") as target:
        for name in source.namelist():
            content = source.read(name)
            if name == "word/document.xml":
                # The tables go before the empty paragraph that precedes the figures.
                end = content.rindex(b"<w:p/>")
                content = (
                    content[:end] + "".join(_body(tables)).encode() + content[end:]
                )
            # A new ZipInfo drops the time of day, with which python-docx stamps it.
            packing = ZIP_STORED if name.endswith(".png") else ZIP_DEFLATED
            target.writestr(ZipInfo(name), content, packing)


def _body(tables: Iterable[tuple[Spans, Spans, Grid, Layout]]) -> Iterator[str]:
    landscape = False
    for number, (name, caption, grid, layout) in enumerate(tables, start=1):
        if layout.landscape != landscape:
            yield _section_end(landscape)
            landscape = layout.landscape
        for part, panel in enumerate(layout.panels):
            words = _captioned(name, caption)
            words += tuple(Span(f" {note.content}") for note in grid.note)
            label = _label(N_("Table {number}."), number, _NEXT)
            if part:
                label = _label(N_("Table {number}, continued."), number, _SAME)
            yield _paragraph(() if part else words, "Caption", before=label)
            yield _table(grid, layout, panel)
    if landscape:
        yield _section_end(landscape)


def _captioned(name: Spans, caption: Spans) -> Spans:
    named = (Span(" "), *name, Span(". "))
    return (*(span._replace(bold=True) for span in named), *caption)


def _add_figure(
    document: Any, number: int, name: Spans, caption: Spans, png: bytes
) -> None:
    holder = document.add_paragraph()
    holder.paragraph_format.keep_with_next = True
    holder.paragraph_format.space_before = Pt(22)
    holder.paragraph_format.page_break_before = number == 1
    picture = holder.add_run().add_picture(BytesIO(png))
    scale = min(1, _FIGURE_WIDTH / picture.width, _FIGURE_HEIGHT / picture.height)
    picture.width, picture.height = (
        round(scale * side) for side in (picture.width, picture.height)
    )
    label = _label(N_("Figure {number}."), number, _NEXT)
    under = document.add_paragraph(style="Caption")
    under.paragraph_format.keep_with_next = False
    under.paragraph_format.keep_together = True
    under.paragraph_format.space_before = Pt(2)
    runs = label + _runs(_captioned(name, caption))
    document.element.body.xpath("w:p")[-1].extend(
        parse_xml(f"<w:p {nsdecls('w')}>{runs}</w:p>")
    )


def _blank() -> Any:
    document: Any = docx.Document()
    document.core_properties.author = "kotilo"
    document.core_properties.comments = ""
    page = document.sections[0]
    page.page_width, page.page_height = Mm(210), Mm(297)
    page.left_margin = page.right_margin = Mm(29)
    styles = document.styles
    if language := catalogue().info().get("language"):
        for default in styles.element.xpath("//w:lang"):
            default.set(qn("w:val"), language)
    styles["Normal"].font.name = "Times New Roman"
    caption = styles["Caption"]
    caption.font.size, caption.font.bold = Pt(10), False
    caption.font.color.rgb = RGBColor(0, 0, 0)
    caption.paragraph_format.space_before = Pt(22)
    caption.paragraph_format.space_after = Pt(6)
    caption.paragraph_format.keep_with_next = True
    for size in range(6, 11):
        for side in ("left", "center", "right"):
            style = styles.add_style(f"Cell {side} {size}", WD_STYLE_TYPE.PARAGRAPH)
            style.base_style, style.font.size = styles["Normal"], Pt(size)
            form = style.paragraph_format
            form.alignment = getattr(WD_ALIGN_PARAGRAPH, side.upper())
            form.space_before = form.space_after = Pt(1.5)
            form.line_spacing = 1
    return document


def _label(label: str, number: int, switch: str) -> str:
    """Return "Table 3" with the number as a field, as Word's Insert Caption does."""
    xml, whole = "", text(label, number=number)
    # Word names a series of captions by its label, in the document's language.
    code = f"SEQ {str(whole).split()[0]} {switch}"
    for run in whole.runs:
        words, is_number = _runs((Span(run.content, bold=True),)), run.kind == "number"
        xml += (
            f'<w:fldSimple w:instr=" {code} ">{words}</w:fldSimple>'
            if is_number
            else words
        )
    return xml


def _section_end(landscape: bool) -> str:
    """Return the paragraph that ends a run of A4 pages which lie one way."""
    size, ends, sides = 'w:w="11906" w:h="16838"', Pt(72).twips, Mm(29).twips
    if landscape:
        size = 'w:w="16838" w:h="11906" w:orient="landscape"'
        ends = sides = Pt(36).twips
    margins = (
        f'w:top="{ends}" w:right="{sides}" w:bottom="{ends}" '
        f'w:left="{sides}" w:header="0" w:footer="0" w:gutter="0"'
    )
    page = f"<w:pgSz {size}/><w:pgMar {margins}/>"
    return f"<w:p><w:pPr><w:sectPr>{page}</w:sectPr></w:pPr></w:p>"


def _table(grid: Grid, layout: Layout, panel: list[int]) -> str:
    """Return a table as XML: python-docx's own cells take a millisecond each."""
    widths = [round((layout.widths[p] + 2 * PADDING) * _TWIPS) for p in panel]
    styles = [
        f"Cell{'right' if grid.numeric[p] else 'left'}{layout.font}" for p in panel
    ]
    under = _rule("bottom", 4)
    repeated, rows = "<w:tblHeader/>", []

    cells = [
        _cell(
            _paragraph(group, f"Cellcenter{layout.font}", keep=True),
            f'<w:gridSpan w:val="{count}"/>' + (_borders(under) if group else ""),
        )
        for group, count in grid.spanners(panel)
    ]
    if cells:
        rows.append(_row(cells, repeated))
    cells, height = [], ""
    for place, style in zip(panel, styles, strict=True):
        setting = '<w:vAlign w:val="bottom"/>'
        if layout.turned[place]:
            style = f"Cellleft{layout.font}"
            setting = '<w:textDirection w:val="btLr"/>' + setting
            height = (
                f'<w:trHeight w:val="{round((layout.header_height + 8) * _TWIPS)}"/>'
            )
        header = _paragraph(grid.headers[place], style, keep=True)
        cells.append(_cell(header, _borders(under) + setting))
    rows.append(_row(cells, height + repeated))
    for number, row in enumerate(grid.rows, 1):
        last = number == len(grid.rows)
        keep = layout.lines * layout.font <= 400 and not last
        cells = [
            _cell(_paragraph(row[place], style, keep))
            for place, style in zip(panel, styles, strict=True)
        ]
        rows.append(_row(cells))

    margin = f'w:w="{PADDING * _TWIPS}" w:type="dxa"'
    columns = "".join(f'<w:gridCol w:w="{width}"/>' for width in widths)
    return (
        f'<w:tbl><w:tblPr><w:tblW w:w="{sum(widths)}" w:type="dxa"/>'
        f"<w:tblBorders>{_rule('top', 8)}{_rule('bottom', 8)}</w:tblBorders>"
        '<w:tblLayout w:type="fixed"/>'
        f"<w:tblCellMar><w:left {margin}/><w:right {margin}/></w:tblCellMar>"
        f"</w:tblPr><w:tblGrid>{columns}</w:tblGrid>{''.join(rows)}</w:tbl>"
    )


def _rule(side: str, eighths: int) -> str:
    return f'<w:{side} w:val="single" w:sz="{eighths}" w:color="000000"/>'


def _borders(rule: str) -> str:
    return f"<w:tcBorders>{rule}</w:tcBorders>"


def _row(cells: list[str], setting: str = "") -> str:
    return f"<w:tr><w:trPr><w:cantSplit/>{setting}</w:trPr>{''.join(cells)}</w:tr>"


def _cell(paragraph: str, setting: str = "") -> str:
    return f"<w:tc>{setting and f'<w:tcPr>{setting}</w:tcPr>'}{paragraph}</w:tc>"


def _paragraph(words: Spans, style: str, keep: bool = False, before: str = "") -> str:
    setting = f'<w:pStyle w:val="{style}"/>{"<w:keepNext/>" if keep else ""}'
    return f"<w:p><w:pPr>{setting}</w:pPr>{before}{_runs(words)}</w:p>"


def _runs(words: Spans) -> str:
    return "".join(
        f"<w:r><w:rPr>{'<w:b/>' if span.bold else ''}"
        f"{'<w:i/>' if span.italic else ''}</w:rPr>"
        f'<w:t xml:space="preserve">{escape(span.content)}</w:t></w:r>'
        for span in words
    )
