"""From folders of simulated photos to named specimens."""

import os
import sqlite3
from contextlib import closing

import pandas as pd
import pytest
import viewers
from simulated_photos import write_photos
from workflows import Lab, kotilo

from kotilo.data.photos.settings import POSITION_FEATURES
from kotilo.data.settings import DataSettings
from kotilo.data.sources import read
from kotilo.errors import UserError
from kotilo.results_folder import PHOTO_MEMORY

QUICK = ("--methods", "lda", "--repeats", 4, "--set", "model.repeats=1")


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bench")
    photos = write_photos(folder / "photos", 16)
    photos[0].with_name("broken.JPG").write_bytes(b"not a photo")
    (folder / "photos" / "notes.txt").write_text("ignored")
    sheet = pd.DataFrame({"photo": [p.name for p in photos]})
    sheet.assign(site=sheet.index % 4, depth=sheet.index**0.5).to_csv(
        folder / "sites.csv", index=False
    )
    options = (
        "--metadata",
        "sites.csv",
        "--group",
        "site",
        "--set",
        "photos.pixels_per_mm=10",
    )
    printed = kotilo(folder, "run", "photos", *QUICK, *options)
    return Lab(folder), " ".join(printed.split())


def test_a_folder_of_photos_runs_to_a_report(lab):
    lab, printed = lab
    roles = lab.table("columns").set_index("name")["role"]

    assert lab.table("errors")["mean_error"][0] < 0.2
    assert "1 photo could not be measured" in printed and "broken.JPG" in printed
    assert "whose site it has not seen" in printed
    assert set(roles[[*POSITION_FEATURES, "depth"]]) == {"unused"}
    assert roles["Area"] == "number"
    text = viewers.check_page(lab.results / "report.html")
    assert "A specimen of each class" in text and "Contact sheet 1" in text


def test_new_photos_are_measured_as_the_old_and_a_damaged_one_keeps_its_row(lab):
    lab, _ = lab
    photos = write_photos(lab.folder / "new", 3, seed=1)
    (lab.folder / "new" / "empty.png").touch()
    for phone in (lab.folder / "new" / "phone.HEIC", photos[0].with_suffix(".heic")):
        phone.write_bytes(b"ftypheic")

    kotilo(lab.folder, "predict", "results/model.kotilo", "new", "--out", "named.csv")
    kotilo(lab.folder, "measure", "new", "--out", "measured.csv", "--sheets", "sheets")

    named = pd.read_csv(lab.folder / "named.csv", index_col="id")
    assert "save it as JPEG" in named["reason"]["phone.HEIC"]
    broken, named = named.loc["empty.png"], named.drop(["empty.png", "phone.HEIC"])
    assert broken["review"] and pd.isna(broken["predicted"]) and broken["reason"]
    assert len(named) == len(photos)
    assert (named["predicted"] == named["Class"]).mean() > 0.75
    in_pixels = pd.read_csv(lab.folder / "measured.csv", index_col="file")
    assert in_pixels.shape == (len(photos), 65)
    assert named["Area"].tolist() == pytest.approx(in_pixels["Area"][named.index] / 100)
    assert (lab.folder / "sheets" / "sheet-01.png").exists()

    named.assign(corrected=named["Class"]).to_csv(lab.folder / "checked.csv")
    settings = DataSettings(path=str(lab.folder / "photos"))
    more = read(settings, [str(lab.folder / "checked.csv")], str(lab.step("measure")))
    assert set(more.profile.classes.values()) == {16 + 3}


def test_added_photos_are_measured_alone_and_a_replaced_one_is_not_stale(tmp_path):
    photos = write_photos(tmp_path / "photos", 5)
    lab = Lab(tmp_path, {"data": {"path": "photos"}, "methods": ["lda"]})

    def remembered():
        """Measuring a photo again would give its entry a new rowid."""
        with closing(sqlite3.connect(lab.results / PHOTO_MEMORY)) as memory:
            return set(memory.execute("SELECT rowid, photo FROM results"))

    def areas():
        lab.snakemake("--until", "measure")
        table = pd.read_parquet(lab.step("measure") / "table.parquet")
        return table.set_index("file")["Area"]

    first, second = (
        path.relative_to(tmp_path / "photos").as_posix() for path in photos[:2]
    )
    before = areas()
    assert lab.jobs("--until", "measure") == []
    earlier = remembered()
    old = photos[0].stat()
    photos[0].write_bytes(photos[1].read_bytes())
    os.utime(photos[0], ns=(old.st_atime_ns, old.st_mtime_ns))
    write_photos(tmp_path / "photos", 6)
    after = areas()

    assert after[first] == before[second] != before[first]
    assert len({photo for _, photo in earlier - remembered()}) == 1
    assert len(after) == len(before) * 6 / 5


@pytest.mark.parametrize(
    ("names", "message"),
    [
        (["other.jpg"], "No column of m.csv holds"),
        (["{0}", "{0}"], "has differing rows"),
    ],
)
def test_metadata_that_cannot_be_joined_is_refused(tmp_path, names, message):
    photo = write_photos(tmp_path / "photos", 4)[0]
    sheet = pd.DataFrame({"photo": [name.format(photo.stem.upper()) for name in names]})
    sheet.assign(site=[f"s{k}" for k in sheet.index]).to_csv(
        tmp_path / "m.csv", index=False
    )

    with pytest.raises(UserError, match=message):
        read(
            DataSettings(
                path=str(tmp_path / "photos"), metadata=str(tmp_path / "m.csv")
            ),
            [],
        )
