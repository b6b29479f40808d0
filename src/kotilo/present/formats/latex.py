"""Tables for LaTeX, with booktabs rules."""

import re
from collections.abc import Iterable
from functools import cache
from unicodedata import normalize

from pylatexenc.latexencode import unicode_to_latex

from kotilo.present.figures.fonts import installed_for
from kotilo.present.formats.cells import Grid, Span, Spans
from kotilo.present.formats.paper import PADDING, Layout
from kotilo.present.text import text

PACKAGES = r"\usepackage{array,booktabs,graphicx,longtable}"

_PIECE = re.compile(r"[^ _]{1,24}_?|[ _]")
"""A line may break after each."""
_SIZES = {10: r"\fontsize{10}{12}", 9: r"\fontsize{9}{11}", 8: r"\fontsize{8}{10}"}
_OWN_SPELLING = {
    "−": r"\ensuremath{-}",
    '"': r"\textquotedbl{}",
    "'": r"\textquotesingle{}",
    "`": r"\textasciigrave{}",
    "|": r"\textbar{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    # At the start of a row these would be read as arguments of the line break.
    "[": "{[}",
    "]": "{]}",
    "*": "{*}",
}


def table(grid: Grid, layout: Layout, title: Spans, caption: Spans, stem: str) -> str:
    """Return a float or, for a table that needs more than a page, longtables."""
    words = " ".join(filter(None, [markup(caption), markup(grid.note)]))
    label = re.sub(r"[^A-Za-z0-9_/.+-]", lambda m: f"u{ord(m[0]):x}", stem)
    heading = rf"\caption[{{{markup(title)}}}]{{{markup(title)}. {words}}}"
    heading += rf"\label{{tab:{label}}}"
    size = rf"{_SIZES[layout.font]}\selectfont\setlength{{\tabcolsep}}{{{PADDING}pt}}"
    lines = ["% " + str(text("Needs {packages}", packages=PACKAGES))]
    if len(layout.panels) == 1 and layout.lines <= 25:
        (panel,) = layout.panels
        lines += [r"\begin{table}[htbp]", r"\centering", heading, r"\smallskip" + size]
        lines += [rf"\begin{{tabular}}{{{_columns(grid, layout, panel)}}}"]
        lines += [*_head(grid, layout, panel), *_body(grid, panel), r"\bottomrule"]
        return "\n".join([*lines, r"\end{tabular}", r"\end{table}", ""])
    lines += [r"\begingroup" + size, r"\setlength{\LTcapwidth}{\linewidth}"]
    again = text("{table}, continued", table=r"\tablename~\thetable")
    for part, panel in enumerate(layout.panels):
        head = _head(grid, layout, panel)
        continued = rf"\multicolumn{{{len(panel)}}}{{l}}{{\rlap{{{again}}}}}\\"
        if part:
            # Every longtable takes a number, and these are parts of one table.
            lines.append(r"\addtocounter{table}{-1}")
        lines += [rf"\begin{{longtable}}{{{_columns(grid, layout, panel)}}}"]
        lines += [continued if part else heading + r"\\", *head, r"\endfirsthead"]
        lines += [continued, *head, r"\endhead", r"\bottomrule", r"\endfoot"]
        lines += [*_body(grid, panel), r"\end{longtable}"]
    return "\n".join([*lines, r"\endgroup", ""])


def document(stems: Iterable[str], letters: str) -> str:
    """Return a document of all the tables, which also shows the preamble they need."""
    foreign = "".join(c for c in letters if c > "\u03ff" and c.isalpha())
    engines = ["xelatex"] if foreign else ["pdflatex", "xelatex"]
    name = markup((Span(str(text("Table"))),))
    in_language = [
        rf"\renewcommand{{\tablename}}{{{name}}}",
        # TeX would break the words by the rules of English.
        r"\hyphenpenalty=10000 \emergencystretch=4em",
    ]
    lines = [
        "% " + str(text("Compile with {engines:or}.", engines=engines)),
        r"\documentclass[a4paper]{article}",
        r"\usepackage[textwidth=150mm,textheight=245mm]{geometry}",
        r"\usepackage{iftex}",
        r"\ifPDFTeX\usepackage[T1]{fontenc}\usepackage{lmodern}\fi",
        *(_font_lines(foreign) if foreign else []),
        PACKAGES,
        *(in_language if name != "Table" else []),
        r"\begin{document}",
        *(rf"\input{{./\detokenize{{{stem}}}.tex}}\clearpage" for stem in stems),
        r"\end{document}",
    ]
    return "\n".join([*lines, ""])


def _font_lines(letters: str) -> list[str]:
    return [
        "% "
        + str(
            text(
                "The names need a font of their script. A letter that it lacks is an "
                "error."
            )
        ),
        r"\usepackage{fontspec}\tracinglostchars=3",
        rf"\setmainfont{{{installed_for(letters)}}}[Scale=0.9]",
    ]


def markup(cell: Spans, breakable: bool = False) -> str:
    parts = []
    for span in cell:
        content = normalize("NFC", span.content)
        words = _PIECE.findall(content) if breakable else [content]
        part = r"\allowbreak{}".join("".join(map(_escape, word)) for word in words)
        part = part.replace(r"\allowbreak{} ", " ").replace(r" \allowbreak{}", " ")
        # Two hyphens or commas would join into a dash or a quotation mark.
        part = re.sub(r"([-,])(?=\1)", r"\1\\kern0pt{}", part)
        for wanted, command in zip(span[1:], ("bf", "it", "tt"), strict=True):
            part = rf"\text{command}{{{part}}}" if wanted else part
        parts.append(part)
    return "".join(parts)


@cache
def _escape(character: str) -> str:
    if character in _OWN_SPELLING:
        return _OWN_SPELLING[character]
    spelled = unicode_to_latex(
        character, replacement_latex_protection="braces-all", unknown_char_warning=False
    )
    # Letters stay readable, except Greek ones, which pdflatex has only as symbols.
    return character if character.isalpha() and "ensuremath" not in spelled else spelled


def _columns(grid: Grid, layout: Layout, panel: list[int]) -> str:
    # With every width given, a longtable is right after one run of LaTeX.
    return "".join(
        f"W{{r}}{{{layout.widths[place]:.1f}pt}}"
        if grid.numeric[place]
        else rf">{{\raggedright\arraybackslash}}p{{{layout.widths[place]:.1f}pt}}"
        for place in panel
    )


def _head(grid: Grid, layout: Layout, panel: list[int]) -> list[str]:
    lines, cells, rules, start = [r"\toprule"], [], "", 1
    for group, count in grid.spanners(panel):
        under = panel[start - 1 : start - 1 + count]
        width = sum(layout.widths[p] + 2 * PADDING for p in under) - 2 * PADDING
        box = _box(group, width, r"\centering") if group else ""
        cells.append(rf"\multicolumn{{{count}}}{{c}}{{{box}}}")
        rules += rf"\cmidrule(lr){{{start}-{start + count - 1}}}" if group else ""
        start += count
    if cells:
        lines += [" & ".join(cells) + r" \\", rules]
    cells = []
    for place in panel:
        header, right = grid.headers[place], grid.numeric[place]
        if layout.turned[place]:
            box = _box(header, layout.header_height, r"\raggedright")
            box = rf"\rotatebox{{90}}{{{box}}}"
        else:
            side = r"\raggedleft" if right else r"\raggedright"
            box = _box(header, layout.widths[place], side)
        cells.append(box if right else rf"\multicolumn{{1}}{{l}}{{{box}}}")
    return [*lines, " & ".join(cells) + r" \\", r"\midrule"]


def _box(cell: Spans, width: float, side: str) -> str:
    return rf"\parbox[b]{{{width:.1f}pt}}{{{side}\strut {markup(cell, True)}\strut}}"


def _body(grid: Grid, panel: list[int]) -> list[str]:
    return [
        " & ".join(markup(row[p], not grid.numeric[p]) for p in panel) + r" \\"
        for row in grid.rows
    ]
