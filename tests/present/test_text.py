import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kotilo.present.formats.cells import grid_of, plain
from kotilo.present.language import in_language
from kotilo.present.report.items import Bullets, Caution, Column, Table, plain_text
from kotilo.present.report.names import catalogue, file_stems
from kotilo.present.text import interval, number, text
from kotilo.study.report_settings import ReportSettings


def test_decimal_commas_are_listed_with_semicolons():
    words = text("{values:or}", values=[0.1, 1, 10])

    assert (words.plain("."), words.plain(",")) == ("0.1, 1 or 10", "0,1; 1 or 10")
    assert text("{values}", values=[1, 3, 5]).plain(",") == "1, 3 and 5"


def test_a_finnish_interval_has_one_per_cent_sign_and_no_dash_beside_a_minus():
    with in_language("fi"):
        said = [interval(number(n, ".1%"), number(0.25, ".1%")) for n in (0.1, -0.1)]

    assert [s.plain(",") for s in said] == ["10,0–25,0\xa0%", "−10,0\xa0%…25,0\xa0%"]


def test_only_numbers_follow_the_decimal_mark():
    words = text(
        "See 1.2: {version} {name:class} {error:strong .1%}.",
        version="v1.5 {x}",
        name="sp. 0.5",
        error=0.094,
    )

    assert words.plain(",") == "See 1.2: v1.5 {x} sp. 0.5 9,4%."


@pytest.mark.parametrize(
    ("value", "spec", "expected"),
    [
        (-0.0001, ".2f", "0.00"),
        (-0.5, "+.1f", "−0.5"),
        (0.00099, "p", "<0.001"),
        (0.04, "p", "0.040"),
        (np.nan, ".1%", "–"),
        (-np.inf, ".1f", "−∞"),
        (np.int64(1234567), "", "1234567"),
        (1000, ",", "1\xa0000"),
        ([1, 2, 3], "", "1, 2 and 3"),
    ],
)
def test_numbers_are_typeset(value, spec, expected):
    assert text("{value:" + spec + "}", value=value).plain() == expected


def test_prose_is_plain_on_the_terminal():
    blocks = [
        text("{error:strong .1f}", error=0.5),
        Bullets(["a", "b"]),
        Caution("Few rows."),
    ]

    assert plain_text(blocks, ",") == "0,5\n\n- a\n- b\n\nWarning: Few rows."


def test_cells_show_missing_values_booleans_and_large_numbers():
    frame = pd.DataFrame(
        {
            "count": pd.array([3, None], "Int64"),
            "flag": [True, False],
            "area": [52814.3, 0.123456],
            "name": ["a.b", None],
        }
    )

    grid = grid_of(Table("t", "", "", frame), ReportSettings(decimal_mark=","))

    assert [[plain(cell) for cell in row] for row in grid.rows] == [
        ["3", "yes", "52814", "a.b"],
        ["–", "no", "0,1235", "–"],
    ]


def test_columns_of_unequal_length_are_refused():
    columns = [Column("a", [1, 2]), Column("b", [1])]

    with pytest.raises(ValueError, match="one length"):
        grid_of(Table("t", "", "", pd.DataFrame(), columns), ReportSettings())


def test_file_names_change_no_more_than_they_must():
    names = [
        "logit_newton",
        "Järvisimpukka",
        "Mean.gray",
        "../a",
        "my knn",
        "NUL",
        "lda",
    ]

    stems = file_stems(("confusion", name) for name in [*names, "LDA"])

    assert [stems["confusion", name].split("/")[1] for name in names] == [
        *("logit_newton", "Järvisimpukka", "Mean.gray", "a", "my_knn", "NUL_", "lda")
    ]
    assert stems["confusion", "LDA"].startswith("confusion/LDA-")


@settings(derandomize=True, deadline=None)
@given(st.sets(st.text("aAä\u0308ß_. /\\:", max_size=3) | st.text(), max_size=30))
def test_file_names_are_safe_and_distinct_whatever_their_case(names):
    stems = list(file_stems(names).values())

    assert len({stem.casefold() for stem in stems}) == len(names)
    for stem in stems:
        assert 0 < len(stem.encode()) < 100
        assert not set(stem) & set('/\\:*?"<>|%# ')
        assert not stem.startswith(".")


def test_two_tables_cannot_share_a_name():
    with pytest.raises(ValueError, match="'errors' is taken"):
        catalogue([Table("errors", "", "", pd.DataFrame()) for _ in range(2)])
