import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from python_calamine import CalamineWorkbook
from viewers import open_in_libreoffice

from kotilo.core.errors import UserError
from kotilo.tables import xlsx
from kotilo.tables.edit import Edits, workbook
from kotilo.tables.match import text_column
from kotilo.tables.settings import FormatSettings
from kotilo.tables.table import read_table
from kotilo.tables.write import WRITERS, write

FRAME = pd.DataFrame(
    {
        "name": ["=1+1", "007", "<r>a</r>"],
        "count": pd.array([1, None, 3], "Int64"),
        "x": [np.inf, np.nan, -2.5],
    }
)


@pytest.mark.parametrize("suffix", WRITERS)
def test_parts_come_back_as_one_table(tmp_path, suffix):
    write(path := tmp_path / f"t{suffix}", [FRAME[:2], FRAME[2:]])

    table = read_table(path, FormatSettings())

    assert text_column(table, "name").tolist() == FRAME["name"].tolist()
    np.testing.assert_array_equal(table.numbers("count").values, [1, np.nan, 3])
    np.testing.assert_array_equal(table.numbers("x").values, FRAME["x"])


@pytest.mark.parametrize("kind", ["Int64", "Float64", "boolean", "string", "category"])
def test_a_missing_value_is_an_empty_cell(tmp_path, kind):
    frame = pd.DataFrame({"a": pd.Series([None, 1]).astype(kind), "b": 2})
    write(tmp_path / "t.xlsx", [frame])

    assert openpyxl.load_workbook(tmp_path / "t.xlsx").active["A2"].value is None


def cells_of(path):
    book = CalamineWorkbook.from_path(path)
    return book.get_sheet_by_index(0, load_merged_cells=False).to_python()


@pytest.mark.parametrize("is_saved_again", [False, True])
def test_any_text_is_whole_in_a_workbook(tmp_path, is_saved_again):
    texts = ["=A1", "{=1}", "http://a.fi", " a ", "a\nb", "<b>&amp;", "_x0041_", "🐌"]
    texts += ["a\x07b", "1e5", "1.10", "-", "1" * 16, "TRUE", "#N/A"]
    texts += [] if is_saved_again else ["_x0041\x07"]  # LibreOffice saves it wrongly.
    write(path := tmp_path / "t.xlsx", [pd.DataFrame([texts], columns=texts)])

    if is_saved_again:
        path = open_in_libreoffice(path, "xlsx")

    assert cells_of(path) == [texts, texts]
    sheet = openpyxl.load_workbook(path).active
    assert {(c.data_type, c.hyperlink) for row in sheet for c in row} == {("s", None)}


def test_a_workbook_keeps_each_kind_of_value(tmp_path):
    columns = {
        "exact": [0.1 + 0.2, 1e-300, -1e22],
        "single": np.array([5.1, np.nan, -np.inf], np.float32),
        "truth": [True, False, None],
        "mixed": [1.5, "a", "-2"],
        "nothing": [None] * 3,
        "12": pd.Categorical(["b", "", "b"]),
    }
    write(path := tmp_path / "t.xlsx", [pd.DataFrame(columns)])

    sheet = openpyxl.load_workbook(path).active
    assert list(sheet.values) == [
        tuple(columns),
        (0.1 + 0.2, 5.1, True, 1.5, None, "b"),
        (1e-300, None, False, "a", None, None),
        (-1e22, "-inf", None, -2, None, "b"),
    ]
    assert [cell.data_type for cell in sheet[2]][:3] == ["n", "n", "b"]
    assert (sheet.freeze_panes, sheet.auto_filter.ref) == ("B2", "A1:F4")
    assert sheet["F1"].font.bold and not sheet["F4"].font.bold


def test_a_long_workbook_states_its_size_and_takes_names(tmp_path):
    ids = [f"a{n}" for n in range(25_000)]
    frame = pd.DataFrame({"id": ids, "name": ""})
    write(path := tmp_path / "t.xlsx", [frame[:0], frame[:12_000], frame[12_000:]])

    edits = Edits(2, {25_001: {"name": "a & b"}}, [])
    workbook.write(path, tmp_path / "named.xlsx", edits, "Sheet1")

    _, *rows = cells_of(tmp_path / "named.xlsx")
    assert [row[0] for row in rows] == ids and rows[-1][1] == "a & b"
    assert b'<dimension ref="A1:B25001"/>' in zipfile.ZipFile(path).read(xlsx.SHEET)


def test_a_workbook_without_rows_has_its_header(tmp_path):
    write(tmp_path / "t.xlsx", [FRAME[:0]])

    assert cells_of(tmp_path / "t.xlsx") == [list(FRAME)]


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ([pd.DataFrame({"a": np.zeros(2**20)})], "at most 1,048,575 rows"),
        ([FRAME, FRAME.assign(name=["", "a", "🐌" * 20_000])], "Row 7 .* 40,000 char"),
    ],
)
def test_what_excel_cannot_hold_is_refused(tmp_path, parts, message):
    with pytest.raises(UserError, match=message):
        write(tmp_path / "t.xlsx", parts)


@pytest.mark.parametrize("suffix", WRITERS)
def test_a_failure_leaves_the_old_file(tmp_path, suffix):
    def parts():
        yield FRAME
        raise OSError(28, "No space left on device")

    (path := tmp_path / f"t{suffix}").write_text("old")

    with pytest.raises(UserError, match="Free some space"):
        write(path, parts())
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_another_suffix_is_refused(tmp_path):
    with pytest.raises(UserError, match=r"\.csv, \.xlsx or \.parquet"):
        write(tmp_path / "t.ods", [FRAME])
