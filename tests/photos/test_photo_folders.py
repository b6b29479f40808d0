import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import numpy as np
import pytest
from joblib import Parallel
from pandas.testing import assert_frame_equal
from PIL import Image, ImageOps
from simulated_photos import draw_photo, write_photos

from kotilo.core.errors import UserError
from kotilo.photos.cache import KEPT_RECIPES
from kotilo.photos.codes import Doubt, PhotoCause, Problem
from kotilo.photos.decode import pixels
from kotilo.photos.listing import list_files, list_photos
from kotilo.photos.measure import folder as measure
from kotilo.photos.measure.folder import measure_folder
from kotilo.photos.settings import FEATURES, PhotoSettings
from kotilo.present.figures.contact_sheet import contact_sheets, thumbnail
from kotilo.store.measurements import read_measurements, write_measurements

DEFAULTS = PhotoSettings()
COLOUR = draw_photo("nymph", 0).image
GREY = COLOUR.convert("L")


@pytest.fixture
def photos(tmp_path):
    write_photos(tmp_path / "photos", 2)
    return tmp_path / "photos"


@pytest.fixture
def decoded(monkeypatch):
    """The names of the files decoded so far."""
    names, read = [], pixels.read

    def recording(path, *args, **options):
        names.append(path.name)
        return read(path, *args, **options)

    monkeypatch.setattr(pixels, "read", recording)
    return names


def features(folder, **settings):
    found = measure_folder(folder, PhotoSettings(**settings))
    assert found.problems.empty
    return found.table.set_index("file")[list(FEATURES)]


def test_only_photos_are_listed(tmp_path):
    wanted = ["a/deep/x.TIFF", "a/y.JpEg", "loose.bmp"]
    others = ["a/._y.jpg", "a/Thumbs.db", ".git/z.png", "__MACOSX/a/y.jpg", "a/n.txt"]
    for name in [*wanted, *others, "out/.kotilo", "out/figures/errors.png"]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "a" / "loop").symlink_to(tmp_path)

    listed = [(photo.file, photo.label) for photo in list_photos(tmp_path)]

    assert listed == list(zip(wanted, ["a", "a", ""], strict=True))
    assert list_files(tmp_path)[1] == ["a/n.txt"]


def test_no_photos_is_a_clear_error(tmp_path):
    with pytest.raises(UserError, match="holds no photos"):
        list_photos(tmp_path)
    with pytest.raises(UserError, match="is not a folder"):
        list_photos(tmp_path / "missing")


def test_every_way_of_saving_gives_the_same_figures(tmp_path):
    turned = Image.Exif()
    turned[0x0112] = 6
    GREY.save(tmp_path / "grey.png")
    GREY.save(tmp_path / "lzw.TIF", compression="tiff_lzw")
    GREY.convert("RGB").save(tmp_path / "rgb.BMP")
    GREY.convert("P").save(tmp_path / "palette.png")
    GREY.convert("LA").save(tmp_path / "alpha.png")
    for name in ("turned.png", "turned.tif"):
        GREY.rotate(90, expand=True).save(tmp_path / name, exif=turned)
    deep = np.asarray(GREY).astype(np.uint16) * 257
    Image.fromarray(deep).save(tmp_path / "deep.png")
    Image.fromarray(deep.astype(">u2")).save(tmp_path / "deep.tiff")

    table = features(tmp_path)

    assert (len(table), len(table.drop_duplicates())) == (9, 1)


def test_a_jpeg_that_lost_bytes_is_damaged_and_a_padded_one_is_not(tmp_path):
    COLOUR.save(tmp_path / "whole.jpg", quality=95)
    whole = (tmp_path / "whole.jpg").read_bytes()
    start, end = whole[: len(whole) // 2], whole[len(whole) // 2 + 2000 :]
    (tmp_path / "gap.jpg").write_bytes(start + end)
    (tmp_path / "zeroed.jpg").write_bytes(start + bytes(2000) + end)
    table = whole.index(b"\xff\xdb")
    (tmp_path / "header.jpg").write_bytes(whole[:table] + bytes(300) + whole[table:])
    (tmp_path / "padded.jpg").write_bytes(whole[:-2] + b"\x07" * 600 + whole[-2:])

    found = measure_folder(tmp_path, DEFAULTS)

    assert found.table["file"].tolist() == ["header.jpg", "padded.jpg", "whole.jpg"]
    assert set(found.outlines["doubt_codes"]) == {""}
    assert set(found.problems["problem"]) == {
        Problem.DAMAGED(cause=PhotoCause.PART_LOST)
    }


@pytest.mark.parametrize("shade", [60, 220])
def test_transparency_is_background(tmp_path, shade):
    cut_out = np.zeros((60, 80, 4), np.uint8)
    cut_out[20:40, 20:50] = shade, shade, shade, 255
    Image.fromarray(cut_out).save(tmp_path / "a.png")

    found = measure_folder(tmp_path, DEFAULTS)

    assert found.table.loc[0, ["Area", "Mean.gray"]].tolist() == [600, shade]


def test_12_bit_photos_share_one_scale_even_if_the_voters_are_dim(
    tmp_path, monkeypatch
):
    monkeypatch.setattr(measure, "voters_among", lambda photos: photos[:1])
    for name, level in (("a", 800), ("b", 4000)):
        values = np.zeros((60, 80), np.uint16)
        values[20:40, 20:50] = level
        Image.fromarray(values).save(tmp_path / f"{name}.tif")

    found = measure_folder(tmp_path, DEFAULTS)

    assert found.settings.bit_depth == 12
    assert found.table["Mean.gray"].tolist() == [50, 250]
    clipped = measure_folder(tmp_path, PhotoSettings(bit_depth=10))
    assert clipped.outlines["doubt_codes"].tolist() == ["", Doubt.TOO_BRIGHT]


def test_bad_photos_are_named_and_the_rest_go_on(photos, tmp_path):
    whole = (photos / "larva" / "larva-000.jpg").read_bytes()
    (photos / "larva" / "cut.jpg").write_bytes(whole[: len(whole) // 2])
    (photos / "larva" / "zero.png").touch()
    (photos / "larva" / "link.png").symlink_to(tmp_path / "gone")
    Image.new("L", (50, 50), 200).save(photos / "larva" / "blank.png")
    Image.new("1", (2000, 1000)).save(photos / "huge.png")

    found = measure_folder(photos, PhotoSettings(max_megapixels=1))

    kinds = [fact.code for fact in found.problems["problem"]]
    assert dict(zip(found.problems["file"], kinds, strict=True)) == {
        "huge.png": Problem.TOO_LARGE,
        "larva/blank.png": Problem.EMPTY,
        "larva/cut.jpg": Problem.DAMAGED,
        "larva/link.png": Problem.UNREADABLE,
        "larva/zero.png": Problem.DAMAGED,
    }
    assert found.table["Class"].value_counts().tolist() == [2, 2, 2]


@pytest.mark.parametrize("min_area", [20, 10**6])
def test_results_go_to_parquet_even_when_empty(photos, tmp_path, min_area):
    found = measure_folder(photos, PhotoSettings(min_area=min_area))

    assert len(found.table) + len(found.problems) == 6
    write_measurements(tmp_path, found, {})
    back = read_measurements(tmp_path)
    for name in ("table", "outlines", "problems"):
        assert_frame_equal(getattr(back, name), getattr(found, name))


def test_stored_settings_measure_one_new_photo_as_in_the_set(photos, tmp_path):
    for path in photos.rglob("*.jpg"):
        ImageOps.invert(Image.open(path)).save(path)
    (tmp_path / "new").mkdir()
    shutil.copy(photos / "beetle" / "beetle-000.jpg", tmp_path / "new")

    found = measure_folder(photos, DEFAULTS)
    stored = PhotoSettings.model_validate_json(found.settings.model_dump_json())
    alone = measure_folder(tmp_path / "new", stored)

    assert (stored.polarity, stored.bit_depth) == ("either", 16)
    assert_frame_equal(alone.table[list(FEATURES)], found.table[list(FEATURES)][:1])


def test_a_margin_hides_the_edge_and_keeps_coordinates(tmp_path):
    values = np.full((100, 120), 230, np.uint8)
    values[30:50, 40:70] = values[70:, :50] = 50
    Image.fromarray(values).save(tmp_path / "a.png")

    table = features(tmp_path, margin=[5, 0, 30, 10])

    assert table.iloc[0][["Area", "BX", "BY"]].tolist() == [600, 40, 30]
    too_wide = measure_folder(tmp_path, PhotoSettings(margin=50))
    assert too_wide.problems["problem"][0] == Problem.ALL_MARGIN(width=120, height=100)


@pytest.mark.parametrize("backend", ["threading", "loky"])
def test_workers_do_not_change_the_result(photos, monkeypatch, backend):
    alone = measure_folder(photos, DEFAULTS)
    workers = Parallel(2, backend=backend, return_as="generator")
    monkeypatch.setattr(measure, "_workers", lambda *_: workers)

    assert_frame_equal(measure_folder(photos, DEFAULTS, threads=2).table, alone.table)


def test_only_added_photos_are_decoded(photos, tmp_path, decoded):
    before = write_photos(photos, 10)
    measure_folder(photos, DEFAULTS, cache=tmp_path / "cache")
    added = set(write_photos(photos, 13)) - set(before)
    decoded.clear()

    found = measure_folder(photos, DEFAULTS, cache=tmp_path / "cache")

    assert set(decoded) == {path.name for path in added}
    afresh = measure_folder(photos, DEFAULTS)
    assert_frame_equal(found.table, afresh.table, check_exact=True)
    assert_frame_equal(found.outlines, afresh.outlines)


@pytest.mark.parametrize("threshold", ["background", "imagej"])
def test_the_cache_gives_back_doubts_problems_and_votes(photos, decoded, threshold):
    COLOUR.crop((150, 0, 320, 200)).save(photos / "cut.png")
    (photos / "zero.png").touch()
    settings, cache = PhotoSettings(threshold=threshold), photos / ".cache"
    first = measure_folder(photos, settings, cache=cache)
    decoded.clear()

    again = measure_folder(photos, settings, cache=cache)

    assert not decoded
    assert Doubt.AT_EDGE in again.doubt_counts()
    assert list(again.problems["problem"]) == [
        Problem.DAMAGED(cause=PhotoCause.NO_PICTURE)
    ]
    assert again.settings == first.settings
    assert_frame_equal(again.outlines, first.outlines)


def test_a_change_with_the_old_size_and_time_is_seen(tmp_path):
    path, cache = tmp_path / "a.bmp", tmp_path / "cache"
    COLOUR.save(path)
    old, stat = measure_folder(tmp_path, DEFAULTS, cache=cache), path.stat()
    draw_photo("larva", 0).image.save(path)
    os.utime(path, ns=(stat.st_atime_ns, stat.st_mtime_ns))

    new = measure_folder(tmp_path, DEFAULTS, cache=cache)

    assert new.table.loc[0, "AR"] > 1.3 * old.table.loc[0, "AR"]


def test_cache_follows_settings_and_stays_bounded(photos, tmp_path):
    cache = tmp_path / "cache"
    area = features(photos)["Area"].to_numpy()
    for scale in range(1, 9):
        found = measure_folder(photos, PhotoSettings(pixels_per_mm=scale), cache=cache)
        np.testing.assert_allclose(found.table["Area"], area / scale**2)
    shutil.rmtree(photos / "larva")
    measure_folder(photos, DEFAULTS, cache=cache)

    with closing(sqlite3.connect(cache)) as database:
        counts = "SELECT count(DISTINCT recipe), count(DISTINCT photo) FROM results"
        assert database.execute(counts).fetchone() == (KEPT_RECIPES, 4)


KILLED_RUN = """
import sys, time
from pathlib import Path
from kotilo.photos.decode import pixels
from kotilo.photos.measure import folder as measure
read, seen = pixels.read, []
def slow(*args):
    seen.append(args)
    if len(seen) == 4:
        print("stuck", flush=True)
        time.sleep(60)
    time.sleep(1.1 * (len(seen) == 3))
    return read(*args)
pixels.read = slow
settings = measure.PhotoSettings(bit_depth=16)
measure.measure_folder(sys.argv[1], settings, cache=Path(sys.argv[2]))
"""


def test_a_killed_run_keeps_its_work(photos, tmp_path, decoded):
    command = [sys.executable, "-c", KILLED_RUN, photos, tmp_path / "cache"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as run:
        assert run.stdout.readline() == "stuck\n"
        run.kill()
    settings = PhotoSettings(bit_depth=16)

    found = measure_folder(photos, settings, cache=tmp_path / "cache")

    # Three were left to measure, and the signs of five settle the deciding.
    assert (len(decoded), len(found.table)) == (3 + 5, 6)


def test_a_damaged_cache_is_made_anew(photos, tmp_path, decoded):
    (tmp_path / "cache").write_text("not a database " * 20)
    first = measure_folder(photos, DEFAULTS, cache=tmp_path / "cache")
    decoded.clear()

    again = measure_folder(photos, DEFAULTS, cache=tmp_path / "cache")

    assert not decoded
    assert_frame_equal(again.table, first.table)


def magenta(image):
    red, green, _ = np.moveaxis(np.asarray(image).astype(int), 2, 0)
    return (red > 200) & (green < 110)


def test_a_thumbnail_draws_the_outline_on_the_specimens_edge(tmp_path):
    values = np.full((300, 400), 230, np.uint8)
    values[100:200, 250:350] = 50
    Image.fromarray(values).save(tmp_path / "a.png")
    found = measure_folder(tmp_path, PhotoSettings(margin=20))
    arguments = "a.png", found.outlines.loc[0, "outline"], found.settings, 130

    image = thumbnail(tmp_path, *arguments)

    rows, columns = np.nonzero(magenta(image))
    extent = [rows.min(), rows.max(), columns.min(), columns.max()]
    np.testing.assert_allclose(extent, [15, 115, 15, 115], atol=1)
    assert image.getpixel((17, 17)) == (50, 50, 50)
    assert not magenta(thumbnail(tmp_path / "moved", *arguments)).any()


def test_a_large_jpeg_is_shrunk_with_its_outline(tmp_path):
    values = np.full((2401, 3203), 230, np.uint8)
    values[800:1600, 2000:2800] = 50
    Image.fromarray(values).save(tmp_path / "a.jpg")
    outline = [2000, 800, 2800, 800, 2800, 1600, 2000, 1600]
    frame = [0, 0, 3203, 0, 3203, 2401, 0, 2401]

    image = thumbnail(tmp_path, "a.jpg", outline, PhotoSettings(), 130)

    rows, columns = np.nonzero(magenta(image))
    extent = [rows.min(), rows.max(), columns.min(), columns.max()]
    np.testing.assert_allclose(extent, [15, 115, 15, 115], atol=1)
    assert image.getpixel((19, 19)) == (50, 50, 50)
    assert magenta(thumbnail(tmp_path, "a.jpg", frame, PhotoSettings())).any()


def test_sheets_are_capped_and_show_the_doubtful_first(photos, decoded):
    write_photos(photos, 17)
    name = "Ærø $x$ Жук\n" + "long " * 30 + ".png"
    (photos / "zz").mkdir()
    COLOUR.crop((150, 0, 320, 200)).save(photos / "zz" / name)
    found = measure_folder(photos, DEFAULTS)
    decoded.clear()

    (draw,) = contact_sheets(photos, found.outlines, found.settings, max_pages=1)
    page = draw()

    assert name in decoded
    assert len(decoded) == 48
    assert page.getpixel((11, 45)) == (0xB0, 0x3A, 0)
    assert len(list(contact_sheets(photos, found.outlines, found.settings))) == 2
    assert not list(contact_sheets(photos, found.outlines[:0], found.settings))
