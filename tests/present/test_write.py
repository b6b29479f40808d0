import html
import re
import time
from dataclasses import replace
from functools import partial
from xml.etree import ElementTree

import docx
import numpy as np
import openpyxl
import pandas as pd
import pytest
from markdown_it import MarkdownIt
from pandas.testing import assert_frame_equal
from PIL import Image
from playwright.sync_api import sync_playwright
from pypdfium2 import PdfDocument
from report_samples import (
    AWKWARD,
    errors_table,
    large_tables,
    plots,
    small_report,
)
from viewers import check_page, compile_latex, open_in_libreoffice, pdf_text, require

from kotilo.present.report.items import Column, Figure, Picture, Report, Section, Table
from kotilo.present.report.write import write_report
from kotilo.study.report_settings import ReportSettings

FINNISH = ReportSettings(decimal_mark=",", italic_classes=True, svg=True, dpi=100)


def report_of(items):
    return Report("Simulated", ["The answer."], [Section("All", items)])


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    return write_report(small_report(), FINNISH, tmp_path_factory.mktemp("a b")).parent


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    folder = tmp_path_factory.mktemp("large")
    return write_report(report_of(large_tables()), FINNISH, folder).parent


def test_names_become_files_inside_their_folder(small):
    stems = ["b_x_b", "=1+1", "50_x", "a", "Järvisimpukka"]

    for folder, suffixes in [("tables", "csv tex md"), ("figures", "pdf png svg")]:
        assert {path.name for path in (small / folder / "confusion").iterdir()} == {
            f"{stem}.{suffix}" for stem in stems for suffix in suffixes.split()
        }


def test_csv_reads_back_exactly_whatever_the_decimal_mark(small):
    read = pd.read_csv(small / "tables/errors.csv", engine="pyarrow")

    assert "\t=1+1" in read["method"].tolist()
    read["method"] = read["method"].str.lstrip("\t")
    assert_frame_equal(read, errors_table().data, check_exact=True)


def test_markdown_renders_as_the_same_text(small):
    def cells(name):
        source = (small / "tables" / name).read_text(encoding="utf-8")
        rendered = MarkdownIt().enable("table").render(source)
        return re.findall(r"<td[^>]*>(.*?)</td>", rendered)

    errors = cells("errors.md")

    assert errors[::4] == [html.escape(name) for name in AWKWARD]
    assert errors[1] == "<strong>0,094 (0,017)</strong>"
    assert errors[5] == "0,300 (0,017)†"
    assert cells("confusion/a.md")[::7] == [
        f"<em>{html.escape(n)}</em>" for n in AWKWARD
    ]
    assert "\\input{x} ~#|" in cells("odd.md")


def test_word_has_the_text_with_its_bold_and_italics(small):
    errors, confusion, *_ = docx.Document(small / "tables/tables.docx").tables

    assert [row.cells[0].text for row in errors.rows[1:]] == AWKWARD
    shown = [cell.text for cell in errors.rows[1].cells[1:]]
    assert shown == ["0,094 (0,017)", "−0,6% to 19,4%", "<0,001"]
    bold = [errors.cell(row, 1).paragraphs[0].runs[0].bold for row in (1, 2)]
    assert bold == [True, None]
    assert confusion.cell(1, 1).paragraphs[0].runs[0].italic


def test_word_numbers_its_captions_by_fields_and_keeps_a_matrix_on_one_page(tmp_path):
    names = [f"Species name {n}" for n in range(28)]
    matrix = pd.DataFrame(np.full((28, 28), 123.4), columns=names)
    matrix.insert(0, "true", names)
    small = Table("small", "Small", "", matrix.iloc[:2, :2])
    large = Table("large", "Large", "", matrix, one_page=True)

    write_report(report_of([small, large, replace(small, name="b")]), FINNISH, tmp_path)

    body = docx.Document(tmp_path / "tables/tables.docx").element.body
    fields = body.xpath("//w:fldSimple/@w:instr")
    assert [field.split()[:2] for field in fields] == [["SEQ", "Table"]] * 3
    pages = pdf_text(open_in_libreoffice(tmp_path / "tables/tables.docx")).split("\f")
    assert [page.count("123,4") for page in pages[:3]] == [2, 28 * 28, 2]
    assert "Table 2. Large" in pages[1] and "Table 3. Small" in pages[2]


def test_word_holds_the_pages_figures_each_over_its_caption(tmp_path):
    draw = partial(Image.new, "RGB", (4000, 300), "red")
    shown = Picture("a", "Shells & <bench>", "All red.", draw)
    blocks = [shown, replace(shown, name="b", place="linked")]

    write_report(report_of(blocks), FINNISH, tmp_path)

    document = docx.Document(tmp_path / "tables/tables.docx")
    (picture,) = document.inline_shapes
    assert picture.width.mm == pytest.approx(152)
    words = pdf_text(open_in_libreoffice(tmp_path / "tables/tables.docx"))
    assert "Figure 1. Shells & <bench>. All red." in words


def test_excel_has_names_as_text_and_numbers_as_numbers(small):
    sheet = openpyxl.load_workbook(small / "tables/tables.xlsx")["1 errors"]

    names = [(cell.value, cell.data_type) for cell in sheet["A"][4:]]
    assert names == [(name, "s") for name in AWKWARD]
    assert [cell.value for cell in sheet[4][:3]] == ["Method", "Error", "SD"]
    assert (sheet["B7"].value, sheet["B7"].number_format) == (1 / 3, "0.000")
    assert sheet["B5"].font.bold
    assert "†" in sheet["B6"].number_format


def test_excel_does_not_call_a_standard_error_an_sd(tmp_path):
    gains = pd.DataFrame({"gain": [0.1], "se": [0.02]})
    table = Table(
        "gains", "Gains", "", gains, [Column("Gain", "gain", spread="SE", sd="se")]
    )

    write_report(report_of([table]), FINNISH, tmp_path)

    sheet = openpyxl.load_workbook(tmp_path / "tables/tables.xlsx")["1 gains"]
    assert [cell.value for cell in sheet[4][:3]] == ["Gain", "SE", None]


def test_a_png_is_the_pdf_at_the_given_dpi(small):
    with Image.open(small / "figures/confusion/a.png") as png:
        png.verify()
    png = Image.open(small / "figures/confusion/a.png")
    with PdfDocument(small / "figures/confusion/a.pdf") as pdf:
        page = pdf[0].render(100 / 72).to_pil()

    assert np.round(png.info["dpi"]).tolist() == [100, 100]
    assert np.array_equal(png, page)


def test_figures_hold_the_names(small):
    ElementTree.parse(small / "figures/confusion/a.svg")
    words = pdf_text(small / "figures/confusion/a.pdf").split()

    assert set(AWKWARD) <= set(words)


@pytest.mark.parametrize("engine", ["pdflatex", "xelatex"])
def test_latex_prints_the_names(small, engine):
    printed = pdf_text(compile_latex(small, engine))

    for expected in [*AWKWARD, "0,094 (0,017)", "[a] b", "*c", "a--b,,c", "\\input{x}"]:
        assert expected in printed


@pytest.mark.parametrize("name", ["tables.docx", "tables.xlsx"])
def test_libreoffice_prints_the_names(small, name):
    printed = pdf_text(open_in_libreoffice(small / "tables" / name))

    assert set(AWKWARD) <= set(printed.split())


def test_the_page_works_and_shows_the_names(small):
    shown = check_page(small / "report.html")

    assert "It confuses <b>x</b>, =1+1, 50%_&$x^$, ../a and Järvisimpukka." in shown
    assert "Use v1.2. It names 9,4%" in shown
    assert "kotilo run <b>x</b>" in shown
    assert "Left out" not in shown


def test_the_page_check_finds_faults(tmp_path):
    page = tmp_path / "bad.html"
    page.write_text(
        '<a href="gone.csv">a</a><img src="gone.png"><p style="width: 500px">b</p>'
        "<script>missing()</script>"
    )

    with pytest.raises(AssertionError) as raised:
        check_page(page)

    for fault in ["dead link", "request for", "wider than the phone", "script:"]:
        assert fault in str(raised.value)


def test_a_missing_program_fails_in_ci_and_skips_elsewhere(monkeypatch):
    for value, outcome in [("true", pytest.fail), ("", pytest.skip)]:
        monkeypatch.setenv("CI", value)
        with pytest.raises(outcome.Exception, match="Debian package none"):
            require("no-such-viewer", "none")


def test_large_tables_are_cut_on_the_page(large):
    shown = check_page(large / "report.html")

    assert "Only the first 70 of 780 rows are shown." in shown


def test_large_tables_are_whole_in_latex(large):
    printed = pdf_text(compile_latex(large))

    assert "Table 2, continued" in printed
    assert "StdDev.red_641" in printed
    assert "Table 4: Variables" in printed


def test_large_tables_are_whole_in_word(large):
    printed = pdf_text(open_in_libreoffice(large / "tables/tables.docx"))

    assert "Table 2, continued" in printed
    assert "StdDev.red_641" in printed


def test_a_table_too_wide_to_print_says_what_is_left_out(tmp_path):
    table = Table("wide", "Wide", "", pd.DataFrame(np.eye(100)))

    write_report(report_of([table]), FINNISH, tmp_path)

    assert pd.read_csv(tmp_path / "tables/wide.csv").shape == (100, 100)
    printed = " ".join(pdf_text(compile_latex(tmp_path)).split())
    assert "the first 70 of 100 columns" in printed


def test_a_page_with_too_many_pictures_stays_under_10_mb(tmp_path):
    noise = np.random.default_rng(0).integers(0, 256, (1400, 1400, 3), np.uint8)
    draw = partial(Image.fromarray, noise)
    items = [Picture(f"noise{place}", "Noise", "", draw) for place in range(7)]

    page = write_report(report_of(items), FINNISH, tmp_path)

    assert page.stat().st_size < 10e6
    assert "Left off this page" in page.read_text(encoding="utf-8")


def test_the_same_report_gives_the_same_bytes_with_any_number_of_processes(
    tmp_path, monkeypatch
):
    monkeypatch.setattr("kotilo.present.report.reuse._FILES_PER_PROCESS", 1)
    figures = [Figure(name, name, "", draw) for name, draw in plots(2).items()]
    figures.append(Figure("cloud", "Rasterized", "", plots(30)["scatter"]))
    report, written = report_of([errors_table(), *figures]), []

    for threads in (1, 2):
        folder = write_report(report, FINNISH, tmp_path / str(threads), threads).parent
        files = sorted(path for path in folder.rglob("*") if path.is_file())
        written.append({path.relative_to(folder): path.read_bytes() for path in files})
        # A zip archive's clock ticks every two seconds.
        time.sleep(2 if threads == 1 else 0)

    first, second = written
    assert first.keys() == second.keys()
    assert [name for name in first if first[name] != second[name]] == []


def test_a_table_that_is_a_little_too_wide_is_shown_whole(small):
    with sync_playwright() as playwright:
        chromium = require("chromium", "chromium")
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        page.goto((small / "report.html").as_uri())
        frame = page.locator(".scroll").first

        frame.evaluate("e => e.style.width = 0")
        frame.evaluate("e => e.style.width = `${0.9 * e.scrollWidth}px`")
        assert frame.evaluate("e => e.scrollWidth > e.clientWidth")
        page.evaluate("dispatchEvent(new Event('resize'))")

        assert frame.evaluate("e => e.scrollWidth <= e.clientWidth")
