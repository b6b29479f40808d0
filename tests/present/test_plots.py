from functools import cache, partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from fontTools.ttLib import TTFont
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib import get_data_path
from matplotlib.collections import PolyCollection
from report_samples import AWKWARD, counts_of, photos, plots
from viewers import drawn_texts, missing, text_collisions

from kotilo.present.figures import (
    curves,
    distributions,
    fonts,
    heat_maps,
    latin,
    rows,
    scatter,
)
from kotilo.present.figures.canvas import lay_out, single
from kotilo.present.figures.labels import fit_all, widest
from kotilo.present.figures.style import Palette, styled
from kotilo.study.report_settings import ReportSettings

FINNISH = ReportSettings(decimal_mark=",", italic_classes=True, dpi=100)
cached_plots = cache(plots)

# A layout that collapses only warns.
pytestmark = pytest.mark.filterwarnings("error")


def labels_of(draw, look=FINNISH):
    with styled(look):
        return [text.get_text() for text in drawn_texts(draw())]


@pytest.mark.parametrize("kind", cached_plots(2))
@pytest.mark.parametrize("classes", [2, 4, 10, 30])
def test_no_text_overlaps_or_is_clipped_and_the_figure_fits_a_page(kind, classes):
    with styled(FINNISH):
        figure = cached_plots(classes)[kind]()

        assert text_collisions(figure) == []
    assert all(figure.get_size_inches() * 25.4 <= (160, 235))


ONE = Palette(["a"])
FLAT = pd.DataFrame({"x": [1.0, 1.0, np.nan], "y": [0.0, 0.0, 0.0]})
ALONE = {"name": "a", "method": "a", "error": [0.0], "low": np.nan, "high": np.nan}
THIN_RESULTS = {
    "one split": partial(distributions.distribution, [0.1]),
    "never wrong": partial(distributions.distribution, [0.0] * 9),
    "all constant": partial(distributions.overlaid, {"a": [0.0, 0.0]}, ONE),
    "no interval": partial(rows.ranking, pd.DataFrame(ALONE), ONE, baseline=0.5),
    "none chosen": partial(rows.selection_shares, pd.DataFrame({"set": [0.0]})),
    "one value": partial(curves.curve, [3], [0.1], [np.nan], [np.nan], x_label="k"),
    "mixed values": partial(
        curves.curve, [1, "all", (5, 3)], *[[0.1] * 3] * 3, x_label="k", best=1
    ),
    "one size": partial(curves.subset_errors, [1, 1], [0, 0], intercept=0, slope=0),
    "out of reach": partial(curves.acceptance, [0.5, 1], [0.6, 0.5], target=0.95),
    "absent class": partial(heat_maps.confusion, pd.DataFrame([[2, 0], [0, 0]])),
    "no correlation": partial(heat_maps.correlation, FLAT.corr()),
    "no spread": partial(scatter.scatter_panel, FLAT, ["a"] * 3, [("x", "y")], ONE),
}


@pytest.mark.parametrize("case", THIN_RESULTS)
def test_thin_results_still_make_a_clean_figure(case):
    with styled(FINNISH):
        assert text_collisions(THIN_RESULTS[case]()) == []


def test_the_check_finds_overlapping_and_clipped_text():
    with styled(FINNISH):
        figure, _ = single()
        for x, label in [(0.5, "first"), (0.51, "second"), (0.99, "outside")]:
            figure.text(x, 0.5, label)

        faults = text_collisions(figure)

    assert {"'first' overlaps 'second'", "'outside' is clipped"} <= set(faults)


def test_axes_follow_the_decimal_mark_and_names_do_not():
    labels = labels_of(cached_plots(4)["correlation"])

    assert {"−0,5", "1,00", "StdDev.red_0"} <= set(labels)
    assert "−0.5" in labels_of(cached_plots(4)["correlation"], ReportSettings())


def test_a_legend_has_every_class_in_italics():
    with styled(FINNISH):
        texts = drawn_texts(cached_plots(10)["scatter"]())

    italic = {text.get_text() for text in texts if text.get_fontstyle() == "italic"}
    assert len(italic) == 10
    assert {*AWKWARD, "_hidden"} <= italic


def test_confusion_cells_are_shares_of_the_true_class():
    with styled(FINNISH):
        counts = pd.DataFrame([[3, 1], [0, 8]], ["a", "b"], ["a", "b"])
        texts = heat_maps.confusion(counts).texts

    # A name stands first under its column, and then beside its row.
    a, b = ([t.get_position() for t in texts if t.get_text() == n] for n in "ab")
    cells = {t.get_text(): t.get_position() for t in texts if t.get_text().isdigit()}
    assert cells == {
        "75": (a[0][0], a[1][1]),
        "25": (b[0][0], a[1][1]),
        "100": (b[0][0], b[1][1]),
    }
    assert a[0][0] < b[0][0] and a[1][1] > b[1][1]


def test_a_confusion_matrix_says_when_it_names_only_some_classes():
    draw = partial(heat_maps.confusion, pd.DataFrame(np.eye(70)))

    assert "Predicted class (one in 2 is named)" in labels_of(draw)


def test_a_histogram_counts_every_split_without_a_comb():
    with styled(FINNISH):
        figure = distributions.distribution(np.arange(10, 70) / 302)

    marks = {text.get_text(): text.get_position() for text in figure.texts}
    (bars,) = figure.findobj(PolyCollection)
    boxes = [path.get_extents() for path in bars.get_paths()]
    assert [box.y1 for box in boxes] == pytest.approx([marks["4"][1]] * 15)
    assert [box.y0 for box in boxes] == pytest.approx([marks["0"][1]] * 15)
    scale = np.polyfit([marks["10%"][0], marks["20%"][0]], [0.1, 0.2], 1)
    ends = np.polyval(scale, [boxes[0].x0, boxes[-1].x1])
    assert ends == pytest.approx([9.5 / 302, 69.5 / 302])


@pytest.mark.parametrize("face", latin.FACES)
def test_a_cut_font_has_the_whole_one_s_letters(face):
    whole = TTFont(Path(get_data_path(), "fonts", "ttf", face))
    cut = TTFont(latin.FOLDER / face)

    def widths(font):
        glyphs = font.getBestCmap()
        return {c: font["hmtx"][glyphs[ord(c)]] for c in latin.LETTERS}

    assert widths(cut) == widths(whole)


@pytest.mark.parametrize(
    ("name", "family"), [("Järvi č", latin.FAMILY), ("Улитка α", fonts.USUAL)]
)
def test_one_unusual_name_gives_the_whole_figure_the_whole_font(name, family):
    with styled(FINNISH):
        texts = drawn_texts(
            scatter.scatter_panel(FLAT, [name] * 3, [("x", "y")], Palette([name]))
        )

    assert {tuple(text.get_fontfamily()) for text in texts} == {(family,)}


def test_thinning_keeps_a_rare_class_whole_and_says_so():
    labels = ["common"] * 50_000 + ["rare"] * 7
    values = pd.DataFrame({"x": range(len(labels)), "y": 1})
    draw = partial(scatter.scatter_panel, values, labels, [("x", "y")], Palette(labels))

    with styled(FINNISH):
        assert [len(line.get_xdata()) for line in draw().axes[0].lines] == [3993, 7]
    assert "4000 of 50007 shown" in labels_of(draw)


def test_a_class_keeps_its_look_when_others_are_absent():
    palette = Palette("abc")

    with styled(FINNISH):
        figure = scatter.scatter_panel(FLAT, ["c"] * 3, [("x", "y")], palette)

    (line,) = figure.axes[0].lines
    assert (line.get_color(), line.get_marker()) == (palette.colour("c"), "^")


def test_a_hundred_names_all_look_different():
    palette = Palette(range(100))

    assert len({tuple(palette.point(name).values()) for name in range(100)}) == 100


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.sets(st.text("aW _", max_size=6), max_size=12), st.integers(1, 2))
def test_shortened_names_fit_and_stay_distinct(middles, lines):
    names = [f"{'Radix ' * 5}{middle}{' balthica' * 5}" for middle in middles]

    labels = fit_all(names, 70, lines)

    assert len(set(labels)) == len(names)
    assert widest(labels) <= 70
    assert all(label.count("\n") < lines for label in labels)


def test_dollar_signs_are_drawn_as_they_are():
    with styled(FINNISH):
        texts = drawn_texts(heat_maps.confusion(counts_of(["$a$", "a"])))

    width = {text.get_text(): max(text.get_window_extent().size) for text in texts}
    assert width["$a$"] > 1.5 * width["a"]


def test_a_name_in_a_script_without_italics_stays_upright():
    with styled(FINNISH):
        texts = drawn_texts(heat_maps.confusion(counts_of(["حلزون", "Улитка"])))

    slants = {text.get_text(): text.get_fontstyle() for text in texts}
    assert (slants["حلزون"], slants["Улитка"]) == ("normal", "italic")


def test_photo_captions_in_another_script_are_not_boxes():
    if fonts.undrawable("田螺"):
        missing("no font has Chinese (Debian package fonts-wqy-microhei)")

    with styled(FINNISH):
        assert photos(["田"]).tobytes() != photos(["螺"]).tobytes()


def test_photo_captions_can_be_italic():
    with styled(FINNISH):
        italic = photos(AWKWARD)
    with styled(ReportSettings(dpi=100)):
        upright = photos(AWKWARD)

    assert italic.size == upright.size
    assert italic.tobytes() != upright.tobytes()


def test_a_marker_at_no_error_is_clear_of_its_name():
    frame = pd.DataFrame(ALONE).assign(error=0.0, low=0.0, high=0.1)
    with styled(ReportSettings()):
        figure = lay_out(rows.ranking(frame, ONE))
        axes = figure.axes[0]
        name = axes.get_yticklabels()[0].get_window_extent()
        marker = next(line for line in axes.lines if line.get_marker() != "None")

        assert marker.get_window_extent().x0 - name.x1 > 3 * figure.dpi / 72
