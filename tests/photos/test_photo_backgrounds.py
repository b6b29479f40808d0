"""Trays, cloth, shadows and leaves, and what is decided for a set of them."""

import itertools
import shutil
from base64 import b64encode
from pathlib import Path

import cv2
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal
from PIL import Image
from simulated_photos import write_photos
from simulated_scenes import SPECIMENS, Scene, oblong, oval
from simulated_trays import GROUNDS, write_tray

from kotilo.photos.codes import Doubt, Photos, Problem
from kotilo.photos.decode.pixels import to_gray
from kotilo.photos.faults import PhotoError
from kotilo.photos.find.segment import find_specimens
from kotilo.photos.find.ticks import tick_spacing
from kotilo.photos.learned.weights import UnavailableError
from kotilo.photos.measure import folder as measure
from kotilo.photos.measure.deciding import is_carried
from kotilo.photos.measure.folder import measure_folder
from kotilo.photos.settings import SIZE_FEATURES, PhotoSettings
from kotilo.present.figures.contact_sheet import contact_sheets
from kotilo.specimens.photo_findings import photo_findings
from kotilo.specimens.photo_specimens import measured_table
from kotilo.specimens.prepare import prepare
from kotilo.specimens.settings import DataSettings

CASES = Path(__file__).parents[1] / "cases" / "photos"
DEFAULTS = PhotoSettings()


@pytest.fixture
def no_network(monkeypatch):
    monkeypatch.setattr(measure, "local_extractor", lambda _: pytest.fail("asked"))


@pytest.fixture(scope="module")
def trays(tmp_path_factory, weights_file):
    folder = tmp_path_factory.mktemp("trays")
    areas = {
        f"{name}.jpg": write_tray(folder / f"{name}.jpg", name) for name in GROUNDS
    }
    return folder, areas, measure_folder(folder, DEFAULTS)


@pytest.fixture(scope="module")
def on_leaves(weights_file):
    return measure_folder(CASES / "on-a-leaf", DEFAULTS)


def said(measured):
    return {finding.fact.code for finding in photo_findings(measured)}


def over_true_areas(measured, case):
    truth = pd.read_csv(CASES / f"{case}.truth.csv", index_col="file")["true_area"]
    return measured.table.set_index("file")["Area"] / truth


def test_trays_are_noticed_counted_and_measured_in_millimetres(trays):
    _, areas, found = trays

    for file, true in areas.items():
        own = found.table["Area"][found.table["file"] == file]
        assert_allclose(sorted(own), sorted(true), rtol=0.1)
    assert {Photos.TRAYS, Photos.BY_NETWORK, Photos.SCALE_FROM_TICKS} <= said(found)


def test_a_new_tray_is_measured_as_the_set_was(trays, tmp_path):
    folder, _, found = trays
    shutil.copy(folder / "cloth.jpg", tmp_path)
    write_tray(tmp_path / "no-ruler.jpg", "cloth", seed=1, ruler=False)
    stored = PhotoSettings.of_model(found.settings.model_dump(mode="json"))

    new = measure_folder(tmp_path, stored)

    assert new.settings == found.settings
    assert_frame_equal(new.table[:30], found.table[:30], check_exact=True)
    assert new.table["Area"][30:].isna().tolist() == [True] * 30
    assert all(Doubt.NO_TICKS in codes for codes in new.outlines["doubt_codes"][30:])


def test_the_first_sheet_shows_whole_trays(trays):
    folder, _, found = trays

    pages = list(contact_sheets(folder, found.outlines, found.settings))
    red, green, blue = np.moveaxis(np.asarray(pages[0]()), 2, 0)

    assert len(pages) == 1 + 3
    outlined = ((red > 200) & (green < 110) & (blue > 100)).view(np.uint8)
    assert len(cv2.findContours(outlined, cv2.RETR_EXTERNAL, 2)[0]) >= 4 * 26


def test_a_clump_is_noticed_and_parted(no_network):
    found = measure_folder(CASES / "clump", DEFAULTS)

    assert found.table["file"].value_counts().tolist() == [19] * 4
    assert found.doubt_counts().empty


def test_a_hard_shadow_is_left_out(no_network):
    found = measure_folder(CASES / "cast-shadow", DEFAULTS)

    assert_allclose(over_true_areas(found, "cast-shadow"), 1, rtol=0.1)


def test_grey_wings_are_no_shadow(tmp_path, no_network):
    scene = Scene(0)
    wings = sum(scene.paint(oval(20, 9), (140, 139, 137), x) for x in (-13, 13))
    body = scene.paint(oval(7, 30), (30, 30, 30))
    scene.save(tmp_path / "fly.png")

    area = measure_folder(tmp_path, DEFAULTS).table["Area"][0]

    assert area == pytest.approx(wings + body, rel=0.1)


def test_an_animal_on_a_leaf_is_found_and_not_the_leaf(on_leaves):
    assert_allclose(over_true_areas(on_leaves, "on-a-leaf"), 1, rtol=0.15)


def test_without_a_common_scale_sizes_are_no_features(on_leaves):
    settings = DataSettings(path=str(CASES / "on-a-leaf"))
    table, settings, _ = measured_table(on_leaves, settings)

    features = set(prepare(table, settings).features)

    assert Photos.NO_COMMON_SCALE in said(on_leaves)
    assert "AR" in features and features.isdisjoint(SIZE_FEATURES)


@pytest.mark.parametrize(
    ("scales", "common"), [([4] * 4, True), ([3, 4, 3.5, 4.4], False)]
)
def test_a_coin_of_varying_size_shows_there_is_no_common_scale(
    tmp_path, scales, common
):
    for number, scale in enumerate(scales):
        scene = Scene(number, pixels_per_mm=scale)
        scene.coin(-34 + 0j)
        scene.specimen()
        scene.save(tmp_path / f"{number}.jpg")

    assert measure_folder(tmp_path, DEFAULTS).settings.common_scale is common


def test_jpeg_noise_stays_out_of_the_outline(no_network):
    table = measure_folder(CASES / "jpeg-fringe", DEFAULTS).table

    assert table["Circ."].median() == pytest.approx(0.74, abs=0.02)


@pytest.mark.parametrize("least", [0.33, 0.51])
def test_a_vote_cut_short_ends_as_the_whole_vote_would(least):
    def vote(some):
        asked.extend(some)
        return [each for each in some if each is not None]

    for voters in itertools.product((True, None, False), repeat=6):
        asked, cast = [], [each for each in voters if each is not None]

        carried = is_carried(vote, voters, lambda share: share >= least)

        assert carried == (sum(cast) / max(1, len(cast)) >= least)
    assert len(asked) < 6  # The last set is all against.


def test_plain_photos_need_no_network(tmp_path, no_network):
    write_photos(tmp_path, 3)

    found = measure_folder(tmp_path, DEFAULTS)

    assert (found.settings.finding, found.settings.specimens) == ("plain", "largest")
    assert not said(found)


def test_offline_the_plain_way_is_used_unless_the_network_was_asked_for(monkeypatch):
    def offline(_):
        raise UnavailableError(Photos.FORM())

    monkeypatch.setattr(measure, "local_extractor", offline)

    found = measure_folder(CASES / "on-a-leaf", DEFAULTS)

    assert len(found.table) == 8 and Photos.NO_NETWORK in said(found)
    with pytest.raises(UnavailableError, match="photos"):
        measure_folder(CASES / "on-a-leaf", PhotoSettings(finding="network"))


def test_a_model_that_stores_no_way_of_finding_measures_as_it_was_trained(no_network):
    stored = {"polarity": "either", "specimens": "largest", "bit_depth": 16}
    settings = PhotoSettings.of_model(stored | {"recurring": []})

    shadowed = measure_folder(CASES / "cast-shadow", settings)
    fringed = measure_folder(CASES / "jpeg-fringe", settings)

    assert over_true_areas(shadowed, "cast-shadow").min() > 1.5
    assert fringed.table["Circ."].median() == pytest.approx(0.39, abs=0.03)


def test_animals_with_legs_and_a_waist_are_parted_where_they_touch(tmp_path):
    scene = Scene(0)
    for at in (
        -42 - 25j,
        -14 - 25j,
        14 - 25j,
        42 - 25j,
        -30 + 15j,
        10 + 15j,
        23.5 + 15j,
    ):
        for y in (-4.7j, 4.7j):
            scene.paint(oval(7, 10), SPECIMENS[1], at + y)
        for y in (-6j, -3j, 5j):
            scene.paint(oblong(14, 0.7), SPECIMENS[1], at + y)
    scene.save(tmp_path / "ants.png")

    areas = measure_folder(tmp_path, DEFAULTS).table["Area"]

    assert_allclose(areas, [areas[0]] * 7, rtol=0.1)


@pytest.mark.parametrize("specimens", ["largest", "every"])
def test_any_pixels_and_any_map_give_specimens_or_a_reason(specimens):
    rng = np.random.default_rng(0)
    weights = b64encode(np.append(np.ones(384), 0).astype("<f4").tobytes()).decode()
    settings = PhotoSettings(
        finding="network", specimens=specimens, specimen_map=weights, min_area=1
    )

    def see(view):
        blots = rng.normal(rng.normal(0, 0.02), 0.02, rng.integers(1, 9, 2))
        tokens = cv2.resize(blots, (view.shape[1] // 14, view.shape[0] // 14))
        return np.repeat(tokens[..., None], 384, axis=2), tokens

    for shape in [(1, 1), (1, 700), (700, 1), (2, 2), (3, 900), (40, 50), (99, 99)] * 5:
        cells = (*rng.integers(1, 9, 2), rng.choice([1, 3]))
        coarse = rng.choice([0, 30, 128, 250, 255], cells).astype("u1")
        values = cv2.resize(coarse, shape[::-1], interpolation=rng.integers(2))
        try:
            scene = find_specimens(values, to_gray(values), settings, see=see)
        except PhotoError as error:
            assert error.fact.code == Problem.EMPTY
        else:
            for region in (each.region for each in scene.specimens):
                assert values[region.box].shape[:2] == region.mask.shape


def ruler(spacing, strong, turn, halves=False):
    """Return a photo of a ruler, with a longer tick at each `strong` multiple."""
    fine = np.full((1600, 2400), 215, np.uint8)
    for number in np.arange(0, min(2000 / 2 / spacing, 120), 0.5 if halves else 1):
        length = 30 * (number % 1 == 0) + 30 * sum(number % n == 0 for n in strong)
        x = round(200 + 2 * spacing * number)
        fine[700 : 740 + length, x : x + 2 + round(spacing / 4)] = 30
    turning = cv2.getRotationMatrix2D((1200, 800), turn, 1)
    turned = cv2.warpAffine(fine, turning, (2400, 1600), borderValue=215)
    return np.asarray(Image.fromarray(turned).reduce(2))


@pytest.mark.parametrize("turn", [0, 17, 90])
@pytest.mark.parametrize(
    ("spacing", "halves"), [(6.3, False), (13, True), (23.5, False)]
)
def test_a_rulers_ticks_give_the_scale(spacing, halves, turn):
    found = tick_spacing(ruler(spacing, (5, 10), turn, halves))

    assert found == pytest.approx(spacing, rel=0.01)


@pytest.mark.parametrize("strong", [(), (2, 4, 8, 16), (4, 8)])
def test_mesh_and_inches_give_no_scale(strong):
    assert tick_spacing(ruler(9, strong, 5)) is None
