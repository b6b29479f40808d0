import cv2
import numpy as np
import pytest
from simulated_photos import CLASSES, draw_photo
from simulated_scenes import BENCHES, SPECIMENS, Scene, oval

from kotilo.photos.codes import Doubt, Problem
from kotilo.photos.decode.pixels import to_gray
from kotilo.photos.faults import PhotoError
from kotilo.photos.find.segment import find_specimens
from kotilo.photos.find.threshold import darkness
from kotilo.photos.settings import PhotoSettings


def scene(values, **settings):
    polarity = (
        "dark" if settings.get("threshold", "background") != "background" else "either"
    )
    settings = PhotoSettings(**{"polarity": polarity} | settings)
    return find_specimens(values, to_gray(values), settings)


def find(values, **settings):
    return scene(values, **settings).specimens


def overlap(found, truth):
    mask = np.zeros_like(truth)
    mask[found.region.box] = found.region.mask
    return (mask & truth).sum() / (mask | truth).sum()


def bench(centre=(300, 180), axes=(24, 14), shade=150):
    """Return a plain photo of a small animal, and where the animal is."""
    gray = np.full((400, 600), 220, np.uint8)
    cv2.ellipse(gray, centre, axes, 0, 0, 360, shade, -1)
    return gray, gray != 220


def through_camera(gray):
    noisy = cv2.GaussianBlur(gray, (0, 0), 0.6)
    noisy = noisy + np.random.default_rng(0).normal(0, 1.5, gray.shape)
    return cv2.imdecode(cv2.imencode(".jpg", noisy.clip(0, 255).astype("u1"))[1], 0)


@pytest.mark.parametrize(
    ("size", "seed"), [*(((800, 600), seed) for seed in range(12)), ((4000, 3000), 0)]
)
def test_the_animal_alone_is_found_on_a_flawed_bench(size, seed):
    photo = draw_photo(list(CLASSES)[seed % 3], seed, size)
    gray = to_gray(np.asarray(photo.image))

    (found,) = find(np.asarray(photo.image), specimens="every")

    assert darkness(gray) == 1
    assert overlap(found, photo.mask) > 0.93
    assert not found.doubts


def test_a_lamps_pool_of_light_is_no_close_up():
    for seed in range(30, 100):
        photo = draw_photo(list(CLASSES)[seed % 3], seed)

        assert overlap(find(np.asarray(photo.image))[0], photo.mask) > 0.8


@pytest.mark.parametrize("lamp", [(0.6, 0.6), (-0.7, -0.7), (0, 0.7), (0.7, 0)])
def test_a_spotlight_beside_a_large_specimen_is_no_part_of_it(lamp):
    photo = Scene(0)
    area = photo.specimen((60, 45, 30), 0j, length=52, slimness=0.6)
    y, x = np.mgrid[-1:1:360j, -1:1:480j]
    light = 0.7 + 0.3 * np.exp(-((x - lamp[0]) ** 2 + (y - lamp[1]) ** 2) / 0.6)
    photo.colours = (photo.colours * light[..., None]).astype(np.uint8)

    assert find(photo.photo())[0].region.area == pytest.approx(area, rel=0.06)


def test_a_shadow_is_kept_on_request():
    photo = draw_photo("larva", 1, (800, 600))

    (found,) = find(to_gray(np.asarray(photo.image)), remove_shadows=False)

    assert overlap(found, photo.mask) < 0.8


@pytest.mark.parametrize("polarity", ["bright", "either"])
def test_a_bright_animal_is_found_under_uneven_light(polarity):
    photo = draw_photo("nymph", 2, (800, 600), ("uneven light", "dust", "scale bar"))
    gray = 255 - to_gray(np.asarray(photo.image))

    (found,) = find(gray, polarity=polarity, specimens="every")

    assert darkness(gray) == -1
    assert overlap(found, photo.mask) > 0.93


def test_a_large_loose_shadow_is_not_the_specimen():
    gray, truth = bench((420, 200), (50, 30), 90)
    y, x = np.indices(gray.shape)
    gray = gray * (1 - 0.25 * np.exp(-((x - 170) ** 2 + (y - 200) ** 2) / 5000))

    (found,) = find(through_camera(gray))

    assert overlap(found, truth) > 0.9
    assert {Doubt.LARGER_LEFT_OUT, Doubt.MUCH_SHADOW} & set(found.doubts)


def test_a_faint_body_on_a_cleared_background_is_no_shadow():
    gray = np.full((200, 300), 255, np.uint8)
    cv2.ellipse(gray, (150, 100), (80, 40), 20, 0, 360, 245, -1)
    cv2.circle(gray, (120, 90), 10, 60, -1)

    assert overlap(find(gray)[0], gray < 255) == 1


@pytest.mark.parametrize("axes", [(290, 190), (310, 205)])
def test_a_tightly_cropped_animal_is_not_taken_for_background(axes):
    gray, truth = bench((300, 200), axes)

    assert overlap(find(through_camera(gray))[0], truth) > 0.97


def plain_bar(gray):
    gray[370:382, 30:330] = 0


def lettered_bar(gray):
    plain_bar(gray)
    cv2.putText(gray, "500 um", (90, 355), cv2.FONT_HERSHEY_SIMPLEX, 1.4, 0, 3)


def ticked_bar(gray):
    gray[374:382, 30:331] = 0
    for x in range(30, 331, 50):
        gray[362:382, x - 2 : x + 2] = 0


def tilted_bar(gray):
    corners = cv2.boxPoints(((200, 365), (300, 12), 2)).round().astype(np.int32)
    cv2.fillPoly(gray, [corners], 20)


def dusty_bar(gray):
    plain_bar(gray)
    for spot in (332, 376), (200, 366):
        cv2.circle(gray, spot, 4, 60, -1)


def chequered_bar(gray):
    cv2.rectangle(gray, (30, 368), (330, 382), 0, 1)
    for x in range(30, 330, 100):
        gray[368:382, x : x + 50] = 0


def boxed_bar(gray):
    gray[330:385, 30:230] = 255
    cv2.rectangle(gray, (30, 330), (230, 385), 0, 2)
    gray[370:376, 45:215] = 0
    cv2.putText(gray, "1 mm", (95, 360), cv2.FONT_HERSHEY_SIMPLEX, 0.8, 0, 2)


def ruler(gray):
    gray[350:] = 140
    gray[350:375, ::10] = 20


def white_ruler(gray):
    gray[330:370, 20:460] = 245
    gray[330:345, 24:460:8] = 10


@pytest.mark.parametrize("turns", range(4))
@pytest.mark.parametrize(
    "add",
    [
        plain_bar,
        lettered_bar,
        ticked_bar,
        tilted_bar,
        dusty_bar,
        chequered_bar,
        boxed_bar,
        ruler,
        white_ruler,
    ],
)
def test_a_scale_bar_larger_than_the_animal_is_not_measured(add, turns):
    gray, truth = bench()
    add(gray)
    gray, truth = (np.ascontiguousarray(np.rot90(a, turns)) for a in (gray, truth))

    (found,) = find(through_camera(gray), specimens="every")

    assert overlap(found, truth) > 0.8
    assert {Doubt.LARGER_LEFT_OUT, Doubt.REFERENCE_LEFT_OUT} & set(found.doubts)


@pytest.mark.parametrize("threshold", ["background", "imagej", 180])
def test_the_bar_is_skipped_with_any_threshold_unless_wanted(threshold):
    gray, truth = bench(shade=40)
    lettered_bar(gray)

    assert overlap(find(gray, threshold=threshold)[0], truth) == 1
    assert find(gray, threshold=threshold, skip_scale_bar=False)[0].region.area == 3600


@pytest.mark.parametrize("thickness", [3, 6, 15])
def test_a_slender_animal_along_the_edge_is_no_bar(thickness):
    gray, truth = bench((300, 370), (120, thickness), 40)

    assert overlap(find(gray)[0], truth) == 1


def test_several_plain_bars_are_not_dropped_in_silence():
    gray, _ = bench()
    gray[20:32, 30:130] = gray[370:382, 300:400] = 0

    found = scene(gray, specimens="every")

    assert found.bars == 2 and Doubt.SEVERAL_BARS in found.specimens[0].doubts


@pytest.mark.parametrize("colour", [(30, 30, 30), (120, 120, 120), (140, 90, 20)])
@pytest.mark.parametrize("speck", [0, 4, 9])
def test_a_rod_along_the_edge_is_a_specimen(colour, speck):
    values = np.full((400, 600, 3), 220, np.uint8)
    values[360:376, 150:400] = colour
    cv2.circle(values, (300, 180), speck, (90, 90, 90), -1)

    assert find(values)[0].region.area == 4000


def test_a_drawn_bar_alone_is_no_specimen():
    gray = np.full((400, 600), 220, np.uint8)
    plain_bar(gray)

    with pytest.raises(PhotoError, match="nothing but a scale bar") as raised:
        find(gray)
    assert raised.value.fact == Problem.ONLY_REFERENCE(kind="scale bar")


def test_rods_along_the_edges_are_measured_with_the_other_rods():
    gray = np.full((400, 600), 220, np.uint8)
    for top in (20, 190, 370):
        gray[top : top + 12, 200:330] = 120

    assert len(find(gray, specimens="every")) == 3


@pytest.mark.parametrize("seed", range(16))
def test_a_specimen_is_found_whatever_its_colour_and_the_benchs(seed):
    photo = Scene(seed, BENCHES[seed % 4])
    area = photo.specimen(SPECIMENS[seed // 4], 0j, length=50)
    photo.paint(oval(8, 8), (15, 10, 10) if seed % 3 else (250, 250, 250), 2 + 0j)
    photo.dust()

    (found,) = find(photo.photo())

    assert found.region.area == pytest.approx(area, rel=0.04)
    assert not found.doubts


@pytest.mark.parametrize("seed", range(12))
def test_a_specimen_is_found_when_only_the_corners_show_the_background(seed):
    rng = np.random.default_rng(seed)
    mask = np.zeros((150, 180), np.uint8)
    cv2.ellipse(mask, (90, 75), (97, 81), 0, 0, 360, 1, -1)
    pattern = cv2.resize(rng.normal(0, 8, (20, 20)), (180, 150))[..., None]
    values = np.where(mask[..., None], SPECIMENS[seed % 3] + pattern, BENCHES[seed % 4])
    values = cv2.GaussianBlur(values + rng.normal(0, 4, values.shape), (0, 0), 1)

    (found,) = find(values.clip(0, 255).astype(np.uint8))

    assert overlap(found, mask > 0) > 0.96


@pytest.mark.parametrize("halo", [-60, 60])
@pytest.mark.parametrize("has_leg", [False, True])
def test_a_close_up_whose_halo_reaches_the_border_keeps_its_leg(halo, has_leg):
    mask = cv2.circle(np.zeros((200, 200), np.uint8), (100, 100), 96, 1, -1)
    if has_leg:
        cv2.line(mask, (100, 100), (188, 188), 1, 3)
    ground = 185 + halo * cv2.GaussianBlur(mask.astype(np.float32), (0, 0), 8)
    values = np.where(mask[..., None], (70, 40, 20), ground[..., None])

    (found,) = find(values.astype(np.uint8))

    assert overlap(found, mask > 0) > 0.96
    assert found.region.drawn(mask.shape)[185, 185] == has_leg


@pytest.mark.parametrize("slimness", [0.4, 0.7, 1])
@pytest.mark.parametrize("abreast", [False, True])
@pytest.mark.parametrize("number", [2, 3])
def test_specimens_that_touch_are_parted(slimness, abreast, number):
    photo = Scene(0)
    for x in range(-45, 46, 18):
        area = photo.specimen(at=x - 28j, length=14, slimness=slimness)
    for place in range(number):
        step = 13.6j * slimness if abreast else 13.4
        photo.paint(oval(14, 14 * slimness), SPECIMENS[0], place * step, 0.03 * place)

    found = find(photo.photo(), specimens="every")

    areas = [each.region.area for each in found]
    assert areas == pytest.approx([area] * (6 + number), rel=0.08)


def test_specimens_that_overlap_too_far_to_be_parted_are_doubted():
    photo = Scene(0)
    for x in range(-45, 46, 18):
        photo.specimen(at=x - 28j, length=14, slimness=0.3)
    for turn in (0, 1.4):
        photo.paint(oval(14, 4.2), SPECIMENS[0], 0j, turn)

    found = find(photo.photo(), specimens="every")

    assert [each.doubts for each in found] == [[]] * 6 + [[Doubt.TOUCHING]]


def test_animals_with_a_waist_are_not_cut_in_two():
    photo = Scene(0)
    for x in range(-45, 46, 18):
        for y in (-4.7j, 4.7j):
            photo.paint(oval(8, 10), SPECIMENS[1], x + y)

    found = find(photo.photo(), specimens="every")

    assert [each.doubts for each in found] == [[]] * 6


def test_a_black_animal_beside_the_bar_is_no_lettering():
    gray, truth = bench((150, 330), shade=0)
    plain_bar(gray)

    assert overlap(find(gray)[0], truth) == 1


def test_a_fixed_level_belongs_to_the_specimen():
    gray, truth = bench()

    assert overlap(find(gray, threshold=150)[0], truth) == 1
    assert overlap(find(255 - gray, threshold=105, polarity="bright")[0], truth) == 1
    with pytest.raises(PhotoError, match="empty"):
        find(gray, threshold=149)
    with pytest.raises(PhotoError, match="empty"):
        find(255 - gray, threshold=106, polarity="bright")


@pytest.mark.parametrize("flaws", [(), ("uneven light",)])
def test_a_photo_of_the_bench_alone_is_empty(flaws):
    gray = to_gray(np.asarray(draw_photo("beetle", 0, (1600, 1200), flaws).image))

    with pytest.raises(PhotoError, match="empty"):
        find(np.ascontiguousarray(gray[:, :300]))


@pytest.mark.parametrize(
    ("spoil", "doubt"),
    [
        (lambda g: cv2.circle(g, (100, 100), 17, 90, -1), Doubt.RIVAL),
        (lambda g: cv2.line(g, (300, 180), (300, 0), 90, 2), Doubt.AT_EDGE),
        (lambda g: cv2.circle(g, (300, 200), 150, 90, 3), Doubt.HOLLOW),
        (lambda g: cv2.circle(g, (300, 200), 199, 90, -1), Doubt.FILLS_PHOTO),
        (lambda g: cv2.GaussianBlur(g, (0, 0), 15), Doubt.NO_EDGE),
        (lambda g: bench(axes=(4, 4))[0], Doubt.TINY),
        (
            lambda g: cv2.ellipse(g, (90, 90), (70, 30), 0, 0, 360, 90, -1),
            Doubt.OFF_CENTRE,
        ),
    ],
)
def test_a_spoilt_photo_is_doubted(spoil, doubt):
    (found,) = find(spoil(bench()[0]))

    assert doubt in found.doubts


@pytest.mark.parametrize("threshold", ["background", "imagej", 0, 255])
@pytest.mark.parametrize("polarity", ["dark", "bright", "either"])
def test_any_pixels_give_specimens_or_a_reason(threshold, polarity):
    rng = np.random.default_rng(0)
    for shape in [(1, 1), (1, 700), (700, 1), (2, 2), (3, 900), (40, 50)] * 6:
        cells = (*rng.integers(1, 9, 2), rng.choice([1, 3]))
        coarse = rng.choice([0, 30, 128, 250, 255], cells).astype("u1")
        values = cv2.resize(coarse, shape[::-1], interpolation=rng.integers(2))
        settings = {"threshold": threshold, "polarity": polarity, "min_area": 1}
        try:
            found = find(values, specimens=rng.choice(["largest", "every"]), **settings)
        except PhotoError as error:
            assert error.fact.code in (Problem.EMPTY, Problem.ONLY_REFERENCE)
        else:
            for region in (each.region for each in found):
                assert values[region.box].shape[:2] == region.mask.shape
