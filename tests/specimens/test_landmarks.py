"""Landmarks in TPS files and in columns."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from simulated_shapes import as_table, shapes

from kotilo.core.errors import UserError
from kotilo.present.messages import say
from kotilo.specimens.arrange import arranged
from kotilo.specimens.codes import Arranging, ColumnReason, Feature, Label
from kotilo.specimens.prepare import prepare
from kotilo.specimens.settings import DataSettings
from kotilo.study.sources import read
from kotilo.tables.codes import TableNote
from kotilo.tables.settings import FormatSettings
from kotilo.tables.table import CellTable, read_table

TPS = "LM=3\n0 0\n3.0 0\n0 4.5\nIMAGE=a b.jpg\nID=7\nSCALE=0.5\n"
CASES = Path(__file__).parent / "cases"
SIZE = "Centroid size"


def tps(tmp_path, text):
    (tmp_path / "t.tps").write_text(text)
    return read_table(tmp_path / "t.tps", FormatSettings())


def specimens(frame, **settings):
    given = DataSettings(path="t", label="species", **settings)
    return prepare(*arranged(CellTable.of(frame, "t"), given))


@pytest.mark.parametrize(
    "text",
    [
        TPS,
        TPS.lower().replace("\n", " \r\n\r\n").replace("=", " = "),
        TPS.replace("3.0", "3,0").replace("4.5", "4,5").replace("0.5", "0,5"),
        TPS.replace("LM=3\n0 0\n", "LM=1\n0\t0\nCURVES=1\nPOINTS=2\n"),
        TPS.replace("IMAGE", "OUTLINES=1\nPOINTS=2\n5 5\n6 6\nIMAGE"),
        TPS + "VARIABLES=2\n1.5 2 7\n",
    ],
)
def test_tps_coordinates_are_scaled(tmp_path, text):
    cells = tps(tmp_path, text * 2).cells

    assert cells.iloc[1, :-1].tolist() == ["a b.jpg", "7", 0, 0, 1.5, 0, 0, 2.25]
    assert cells[SIZE][1] == pytest.approx((1.5 + 3.375) ** 0.5)


def test_what_a_tps_record_lacks_is_missing(tmp_path):
    unscaled = TPS.replace("SCALE=0.5\n", "")
    table = tps(tmp_path, TPS + TPS.replace("3.0 0", "-1 -1") + unscaled + "LM=0\nID=9")

    assert table.cells["x2"].isna().tolist() == [False, True, False, True]
    assert table.cells[SIZE].isna().tolist() == [False, True, True, True]
    assert "no SCALE for 1 specimen" in str(say(table.notes[0]))


@pytest.mark.parametrize(
    ("second", "message"),
    [
        (TPS.replace("3.0 0\n", ""), "line 8 promises 3 landmarks, but 2 follow"),
        (TPS.replace("LM=3\n0 0", "LM=2"), "line 8 begins a specimen with 2 landmarks"),
        (TPS.replace("3.0 0", "3.O 0"), "line 10 holds '3.O 0'"),
        (TPS.replace("0.5", "half"), "line 14 holds 'half'"),
    ],
)
def test_a_faulty_record_is_named(tmp_path, second, message):
    with pytest.raises(UserError, match=message):
        tps(tmp_path, TPS + second)


@pytest.mark.parametrize("axes", [2, 3])
@pytest.mark.parametrize(
    "name",
    ["{axis}{number}", "LM{number}_{AXIS}", "X{number}.{AXIS}", "tip{letter}_{axis}"],
)
def test_columns_are_found_in_any_order_and_spelling(name, axes):
    frame = as_table(shapes(axes=axes), name)

    read = specimens(frame[sorted(frame, key=lambda n: n[::-1])])

    assert np.shape(read.profile.arrangement.landmarks) == (6, axes)
    assert (
        sum(c.reason == ColumnReason.LANDMARK() for c in read.profile.columns)
        == 6 * axes
    )
    assert read.features.drop(columns=SIZE).std().max() < 0.03


def test_other_columns_named_x_and_y_are_not_aligned():
    rng = np.random.default_rng(0)
    unrelated = as_table(rng.normal(size=(60, 6, 2)))
    centre, half = rng.uniform(100, 900, (60, 1, 2)), rng.uniform(9, 12, (60, 1, 2))
    boxes = as_table(centre + half * [[-1], [0], [0.01], [1]], "Box_{letter}_{AXIS}")

    for frame in (unrelated, boxes.assign(area=rng.random(60))):
        assert specimens(frame).profile.arrangement.landmarks == ()
    assert specimens(unrelated).profile.findings[-1].fact.code == Arranging.NO_SHAPE
    assert specimens(unrelated, landmarks=True).profile.arrangement.landmarks


def test_settings_name_landmarks_leave_one_out_or_align_nothing():
    frame = as_table(shapes())
    plain = frame.set_axis([*(f"RawCoord{n}" for n in range(1, 13)), "species"], axis=1)

    named = specimens(plain, landmarks=["RawCoord1", "RawCoord12"])

    np.testing.assert_array_equal(named.features, specimens(frame).features)
    assert {"x2", "y2"}.isdisjoint(specimens(frame, exclude="x2").features)
    assert specimens(frame, landmarks=False).features["x1"].equals(frame["x1"])


def test_a_row_per_landmark_gives_the_same_shapes():
    frame = as_table(shapes())
    long = pd.wide_to_long(frame.reset_index(), ["x", "y"], "index", "landmark")

    read = specimens(long.reset_index().rename(columns={"index": "id"}))

    np.testing.assert_allclose(read.features, specimens(frame).features)


def test_added_rows_are_aligned_with_the_rest(tmp_path):
    frame = as_table(shapes())
    frame[:51].to_csv(tmp_path / "known.csv", index=False)
    added = frame[51:].rename(columns={"species": "corrected"})
    added.to_csv(tmp_path / "new.csv", index=False)

    settings = DataSettings(path=str(tmp_path / "known.csv"), label="species")
    joined = read(settings, [str(tmp_path / "new.csv")])

    np.testing.assert_allclose(joined.features, specimens(frame).features, atol=1e-8)
    assert len(joined.profile.arrangement.landmarks) == 6


def test_a_negative_coordinate_leaves_skipped_landmarks_missing(tmp_path):
    skipped, outside = TPS.replace("3.0 0", "-1 -1"), TPS.replace("0 4.5", "-2 4.5")
    grid = "LM=3\n-1 -1\n3 -2\n0 4\n"

    cells = tps(tmp_path, TPS + skipped + outside).cells

    assert cells["x2"].isna().tolist() == [False, True, False]
    assert cells["x3"].tolist() == [0, 0, -1]
    assert tps(tmp_path, grid * 3).cells["x1"].tolist() == [-1] * 3


def test_records_of_zeros_are_no_specimens():
    path = str(CASES / "not-digitised.tps")
    frame = as_table(shapes())
    frame.loc[:4, frame.columns != "species"] = 0.0

    profile = read(DataSettings(path=path, label="IMAGE", label_part="1"), []).profile

    assert profile.specimens == 54
    assert Label.UNMEASURED in [finding.fact.code for finding in profile.findings]
    assert specimens(frame).profile.specimens == len(frame) - 5


def test_a_coordinate_near_zero_has_lost_no_decimal_mark():
    rng = np.random.default_rng(0)
    points = np.array([[-9, 0], [9, 0], [0.4, 5], [-0.4, 5], [0.4, -5], [-0.4, -5]])
    points = points + rng.normal(0, 0.05, (60, 6, 2))
    points[7, 2:, 0] = 0.02

    findings = specimens(as_table(points)).profile.findings

    assert Feature.SLIP not in [finding.fact.code for finding in findings]


@pytest.mark.parametrize("lost", range(2, len(TPS) - 1))
def test_a_tps_file_cut_short_is_never_read_without_a_word(tmp_path, lost):
    try:
        notes = tps(tmp_path, (TPS * 3)[:-lost]).notes
    except UserError as error:
        assert error.fact["row"] >= 15 and "cut short" in str(error)
    else:
        assert TableNote.TPS_CUT in [note.code for note in notes]


def test_a_tps_file_may_lack_its_last_line_end_but_no_points_of_a_curve(tmp_path):
    curved = "LM=1\n0 0\nCURVES=1\nPOINTS=2\n3 0\n0 4\n"

    assert not tps(tmp_path, (TPS * 3).strip()).notes
    with pytest.raises(UserError, match="cut short: line 16 promises 2 points"):
        tps(tmp_path, (curved * 3)[:-4])


def test_a_row_of_a_tps_file_is_a_specimen(tmp_path):
    assert tps(tmp_path, TPS * 3).where(2, "ID")["row"] == 3
