"""All the tables in one Word document."""

from collections.abc import Iterable
from io import BytesIO
from pathlib import Path
from typing import Any
from xml.sax.saxutils import escape
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import docx
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Mm, Pt, RGBColor

from kotilo.report.formats.cells import Grid, Span, Spans, plain
from kotilo.report.formats.paper import PADDING, Layout

_TWIPS = 20
"""Word's unit of length, per point."""


def write(
    tables: Iterable[tuple[str, Spans, Spans, Grid, Layout]], title: Spans, path: Path
) -> None:
    """Write each (label, title, caption, grid, layout) under the report's title."""
    document = _blank()
    document.core_properties.title = plain(title)[:255]
    heading = document.add_paragraph().add_run(plain(title))
    heading.bold, heading.font.size = True, Pt(16)
    document.add_paragraph(
        "The main tables come first. Each has the number that it has in report.html."
    )
    end = document.element.body.sectPr
    for label, name, caption, grid, layout in tables:
        for part, panel in enumerate(layout.panels):
            if part:
                words: Spans = (Span(f"{label}, continued.", bold=True),)
            else:
                named = (Span(f"{label}. "), *name, Span(". "))
                words = tuple(span._replace(bold=True) for span in named)
                words += (*caption, Span(f" {grid.note}".rstrip()))
            end.addprevious(_element(_paragraph(words, "Caption")))
            end.addprevious(_element(_table(grid, layout, panel)))
    document.add_paragraph()
    saved = BytesIO()
    document.save(saved)
    # python-docx stamps each part of the archive with the time of day.
    with ZipFile(saved) as source, ZipFile(path, "w") as target:
        for part_name in source.namelist():
            target.writestr(ZipInfo(part_name), source.read(part_name), ZIP_DEFLATED)


def _blank() -> Any:
    document: Any = docx.Document()
    document.core_properties.author = "kotilo"
    document.core_properties.comments = ""
    page = document.sections[0]
    page.page_width, page.page_height = Mm(210), Mm(297)
    page.left_margin = page.right_margin = Mm(29)
    styles = document.styles
    styles["Normal"].font.name = "Times New Roman"
    caption = styles["Caption"]
    caption.font.size, caption.font.bold = Pt(10), False
    caption.font.color.rgb = RGBColor(0, 0, 0)
    caption.paragraph_format.space_before = Pt(22)
    caption.paragraph_format.space_after = Pt(6)
    caption.paragraph_format.keep_with_next = True
    for size in (8, 9, 10):
        for side in ("left", "center", "right"):
            style = styles.add_style(f"Cell {side} {size}", WD_STYLE_TYPE.PARAGRAPH)
            style.base_style, style.font.size = styles["Normal"], Pt(size)
            form = style.paragraph_format
            form.alignment = getattr(WD_ALIGN_PARAGRAPH, side.upper())
            form.space_before = form.space_after = Pt(1.5)
            form.line_spacing = 1
    return document


def _element(xml: str) -> Any:
    return parse_xml(xml.replace(">", f" {nsdecls('w')}>", 1))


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
        keep = layout.lines <= 40 and not last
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


def _paragraph(words: Spans, style: str, keep: bool = False) -> str:
    runs = "".join(
        f"<w:r><w:rPr>{'<w:b/>' if span.bold else ''}"
        f"{'<w:i/>' if span.italic else ''}</w:rPr>"
        f'<w:t xml:space="preserve">{escape(span.content)}</w:t></w:r>'
        for span in words
    )
    setting = f'<w:pStyle w:val="{style}"/>{"<w:keepNext/>" if keep else ""}'
    return f"<w:p><w:pPr>{setting}</w:pPr>{runs}</w:p>"
