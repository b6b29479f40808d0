"""Write a report's page, tables and figures."""

from collections.abc import Sequence
from pathlib import Path
from typing import get_args

from joblib import Parallel, delayed

from kotilo.data.tables import safe_csv
from kotilo.report.formats import excel, images, latex, markdown, page, paper, word
from kotilo.report.formats.cells import Grid, grid_of, spans
from kotilo.report.items import Place, Report, Table
from kotilo.report.names import Entry, catalogue
from kotilo.study.report_settings import ReportSettings

_FIGURES_PER_PROCESS = 20
"""Starting a process costs about as much as drawing this many."""


def write_report(
    report: Report, settings: ReportSettings, folder: Path, threads: int = 1
) -> Path:
    """Write report.html, tables/ and figures/ in `folder`, and return the page's path.

    The same report gives the same bytes. Files of an earlier report are not removed.
    """
    entries = catalogue(report.items())
    tables = [entry for entry in entries if isinstance(entry.item, Table)]
    # In the documents the main tables come first, and the long appendices last.
    tables.sort(key=lambda entry: get_args(Place).index(entry.item.place))
    figures = [entry for entry in entries if not isinstance(entry.item, Table)]
    for name in ("tables", "figures"):
        (folder / name).mkdir(parents=True, exist_ok=True)

    processes = max(1, min(threads, len(figures) // _FIGURES_PER_PROCESS))
    title = settings.title or report.title
    grids, *drawings = Parallel(processes, pre_dispatch="all")(
        [
            delayed(_write_tables)(tables, title, settings, folder),
            *(delayed(images.write)(entry, settings, folder) for entry in figures),
        ]
    )
    contents = dict(zip([*tables, *figures], [*grids, *drawings], strict=True))
    return _save(folder / "report.html", page.render(report, settings, contents))


def _write_tables(
    entries: Sequence[Entry], report_title: str, settings: ReportSettings, folder: Path
) -> list[Grid]:
    grids, for_word, letters = [], [], set[str]()
    for entry in entries:
        table = entry.item
        assert isinstance(table, Table)
        grids.append(grid := grid_of(table, settings))
        layout = paper.lay_out(grid)
        title, caption = spans(table.title, settings), spans(table.caption, settings)
        _save(folder / entry.path("csv"), safe_csv.text(table.data))
        _save(folder / entry.path("md"), markdown.table(grid, title, caption))
        tex = latex.table(grid, layout, title, caption, entry.stem)
        _save(folder / entry.path("tex"), tex)
        letters |= set(tex)
        in_word = paper.on_one_page(grid) if table.one_page else layout
        for_word.append((title, caption, grid, in_word))
    whole = latex.document((entry.stem for entry in entries), "".join(letters))
    _save(folder / "tables/tables.tex", whole)
    word.write(for_word, spans(report_title, settings), folder / "tables/tables.docx")
    excel.write(entries, settings, folder / "tables/tables.xlsx")
    return grids


def _save(path: Path, content: str) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content, encoding="utf-8", newline="")
    return path
