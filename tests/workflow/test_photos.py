"""From folders of simulated photos to named specimens."""

import os
import sqlite3
from contextlib import chdir, closing
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import viewers
from PIL import Image
from simulated_photos import write_photos
from simulated_trays import GROUNDS, write_tray
from workflows import Lab, kotilo

from kotilo.cli import main
from kotilo.core.errors import UserError
from kotilo.model import model_file
from kotilo.photos.codes import Photos
from kotilo.photos.measure.folder import measure_folder
from kotilo.photos.measure.photo_set import PhotoSet
from kotilo.photos.settings import FEATURES, POSITION_FEATURES, PhotoSettings
from kotilo.specimens.settings import DataSettings
from kotilo.store.measurements import read_measurements
from kotilo.study.sources import foresee_photos, read
from kotilo.survey.codes import Reason
from kotilo.survey.new_data import Source
from kotilo.survey.predictions import Tally, name_part
from kotilo.tables.settings import FormatSettings

QUICK = ("--methods", "lda", "--repeats", 4, "--set", "model.repeats=1")
QUICK += ("--set", "photos.learned=false")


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
    assert "specimens from a new site" in printed
    assert set(roles[[*POSITION_FEATURES, "depth"]]) == {"unused"}
    assert roles["Area"] == "number"
    text = viewers.check_page(lab.results / "report.html")
    assert "A specimen of each class" in text and "Contact sheet 1" in text
    assert "Files that were passed over" in text and "notes.txt" in text


def test_new_photos_are_measured_as_the_old_and_a_damaged_one_keeps_its_row(lab):
    lab, _ = lab
    photos = write_photos(lab.folder / "new", 3, seed=1)
    (lab.folder / "new" / "empty.png").touch()
    for phone in (lab.folder / "new" / "phone.HEIC", photos[0].with_suffix(".heic")):
        phone.write_bytes(b"ftypheic")

    kotilo(lab.folder, "predict", "results/model.kotilo", "new", "--out", "named.csv")
    kotilo(lab.folder, "measure", "new", "--out", "measured.csv", "--sheets", "sheets")

    named = pd.read_csv(lab.folder / "named.csv", index_col="id")
    assert "damaged" in named["reason"]["phone.HEIC"]
    broken, named = named.loc["empty.png"], named.drop(["empty.png", "phone.HEIC"])
    assert broken["review"] and pd.isna(broken["predicted"]) and broken["reason"]
    assert len(named) == len(photos)
    assert (named["predicted"] == named["Class"]).mean() > 0.75
    in_pixels = pd.read_csv(lab.folder / "measured.csv", index_col="file")
    assert in_pixels.shape == (len(photos), 66)
    assert named["Area"].tolist() == pytest.approx(in_pixels["Area"][named.index] / 100)
    assert (lab.folder / "sheets" / "sheet-01.png").exists()

    named.assign(corrected=named["Class"]).to_csv(lab.folder / "checked.csv")
    settings = DataSettings(path=str(lab.folder / "photos"))
    more = read(
        settings,
        [str(lab.folder / "checked.csv")],
        read_measurements(lab.step("measure")),
    )
    assert set(more.profile.classes.values()) == {16 + 3}
    assert foresee_photos(settings, [str(lab.folder / "checked.csv")]).specimens == 58


def test_a_doubtful_outline_stays_marked_by_every_route(lab, tmp_path, capsys):
    model = str(lab[0].results / "model.kotilo")
    photos = write_photos(tmp_path / "new", 2, seed=2)
    Image.open(photos[0]).crop((0, 0, 165, 215)).save(photos[0])
    (tmp_path / "sites.csv").write_text(f"photo,lake\n{photos[0].name},A\n")

    def run(line, status=0):
        with chdir(tmp_path):
            assert main(line.replace("MODEL", model).split()) == status
        return "".join(capsys.readouterr())

    run("measure new --out table.csv --set photos.pixels_per_mm=10")
    run("predict MODEL table.csv --out a.csv")
    run("predict MODEL new --out b.csv --sheets sheets")
    run("predict MODEL b.csv --out c.csv")

    a, b, c = (pd.read_csv(tmp_path / f"{name}.csv")["reason"] for name in "abc")
    assert a[0] == "doubtful outline: touches the edge"
    assert a.equals(b) and a.equals(c)
    asked = pd.read_csv(tmp_path / "b.csv")["review"]
    assert asked[0]
    assert f"reviewed: {asked.sum()} specimens" in run("count MODEL b.csv --out n.csv")
    assert (tmp_path / "sheets" / "sheet-01.png").exists()
    by_lake = "count MODEL new --metadata sites.csv --sample lake --out m.csv"
    assert "no sample for the specimen 'beetle/beetle-001.jpg'" in run(by_lake, 2)
    assert "Give the folder" in run(f"predict MODEL {photos[0]} --out d.csv", 2)


def test_folders_of_new_photos_are_samples_unless_named_as_classes(
    lab, tmp_path, capsys
):
    model = str(lab[0].results / "model.kotilo")
    folders = ["lake A/June", "lake A/July", "lake B"] * 2
    for photo, folder in zip(
        write_photos(tmp_path / "all", 2, seed=2), folders, strict=True
    ):
        (tmp_path / "new" / folder).mkdir(parents=True, exist_ok=True)
        photo.rename(tmp_path / "new" / folder / photo.name)

    with chdir(tmp_path):
        assert main(["predict", model, "new", "--out", "named.csv"]) == 0
        assert main(["count", model, "named.csv", "--out", "counts.csv"]) == 0

    named, counts = (pd.read_csv(tmp_path / n) for n in ("named.csv", "counts.csv"))
    assert "Class" not in named and "misnamed" not in capsys.readouterr().out
    assert sorted(named["folder"]) == sorted(folders)
    assert counts.groupby("sample")["raw"].sum().to_dict() == dict.fromkeys(folders, 2)


def test_photos_at_another_magnification_are_promised_nothing(lab, tmp_path, capsys):
    model = str(lab[0].results / "model.kotilo")
    write_photos(tmp_path / "new", 4, seed=3, size=(512, 384))
    without_frames = model_file.load(model)
    origin = without_frames.card.data.model_copy(update={"photo_set": None})
    card = without_frames.card.model_copy(update={"data": origin})
    model_file.save(replace(without_frames, card=card), tmp_path / "old.kotilo")

    for line in (
        ["predict", model, "new", "--out", "named.csv"],
        ["predict", "old.kotilo", "new", "--out", "by-sizes.csv"],
        ["count", model, "new", "--out", "counts.csv"],
        ["count", model, "named.csv", "--out", "from-names.csv"],
    ):
        with chdir(tmp_path):
            assert main(line) == 0
        printed = capsys.readouterr().out
        assert "at another magnification" in printed and "should be" not in printed

    assert pd.read_csv(tmp_path / "named.csv")["review"].all()


def test_a_doubt_that_was_usual_in_training_marks_nothing(lab, tmp_path):
    for photo in write_photos(tmp_path, 2, seed=2):
        Image.open(photo).crop((0, 0, 165, 215)).save(photo)
    model = model_file.load(lab[0].results / "model.kotilo")
    (part,) = Source(tmp_path, FormatSettings()).parts(model)
    learnt = PhotoSet.of(part.photos, part.photos.table["Class"])
    data = model.card.data.model_copy(update={"photo_set": learnt})
    used_to_it = replace(model, card=model.card.model_copy(update={"data": data}))

    marked, unmarked = (
        name_part(own, part, Tally(0.95))[0].having(Reason.OUTLINE)
        for own in (model, used_to_it)
    )

    assert model.card.data.photo_set.usual_doubts == []
    assert "at_edge" in learnt.usual_doubts
    assert marked.all() and not unmarked.any()


def test_many_doubts_and_unread_photos_are_warned_of(tmp_path, capsys):
    for photo in write_photos(tmp_path / "photos", 4):
        Image.open(photo).crop((0, 0, 165, 215)).save(photo)
    photo.with_name("other.CR2").touch()
    settings = DataSettings(path=str(tmp_path / "photos"))

    main(["measure", settings.path, "--out", str(tmp_path / "t.csv")])
    measured = measure_folder(settings.path, PhotoSettings())
    findings = read(settings, [], measured).profile.findings

    printed = capsys.readouterr().out
    assert "Many outlines are doubtful: 12 of 12" in printed
    assert "1 file, 'nymph/other.CR2'" in printed
    codes = {getattr(f.fact, "code", "") for f in findings if f.misleads}
    assert codes >= {Photos.MANY_DOUBTS, Photos.MAY_BE_PHOTOS}


def test_objects_left_out_as_dust_are_counted(tmp_path, capsys):
    gray = np.full((300, 400), 220, np.uint8)
    gray[100:200, 100:200] = gray[100:150, 250:300] = gray[50:58, 50:58] = 60
    Image.fromarray(gray).save(tmp_path / "a.png")

    with chdir(tmp_path):
        main(["measure", ".", "--out", "t.csv", "--set", "photos.specimens=every"])

    assert "1 object, in 'a.png'" in capsys.readouterr().out
    assert list(pd.read_csv(tmp_path / "t.csv")["specimen"]) == ["a.png #1", "a.png #2"]


def test_folders_within_the_classes_are_guessed_to_be_groups(tmp_path):
    for number, photo in enumerate(write_photos(tmp_path, 8, size=(64, 48))):
        (site := photo.parent / f"site {number % 4}").mkdir(exist_ok=True)
        photo.rename(site / photo.name)

    profile = foresee_photos(DataSettings(path=str(tmp_path)), [])

    assert (profile.group, profile.groups, profile.group_guessed) == ("folder", 4, True)


def test_two_trays_of_each_class_are_enough(tmp_path):
    for seed in range(4):
        write_tray(tmp_path / f"trays/{'ab'[seed % 2]}/{seed}.jpg", GROUNDS[0], seed)
    quick = [
        "--methods",
        "lda",
        "--repeats",
        "2",
        "--set",
        "photos.learned=false",
        "--cores",
        "1",
    ]

    printed = kotilo(tmp_path, "run", "trays", *quick)

    assert "trays: 4 photos, in 2 classes" in printed
    model = model_file.load(tmp_path / "results/model.kotilo")
    assert list(model.card.specimens) == [60, 60]


def test_a_group_that_only_the_measurements_show_is_foreseen(tmp_path):
    folder, sheet = tmp_path / "photos", tmp_path / "m.csv"
    write_photos(folder, 16, size=(64, 48))
    measured = measure_folder(folder, PhotoSettings())
    jar = np.arange(len(measured.table)) % 4
    measured.table.loc[:, list(FEATURES)] *= 1.0 + jar[:, None]
    measured.table[["file"]].assign(q=[f"J{k}" for k in jar]).to_csv(sheet, index=False)
    settings = DataSettings(path=str(folder), metadata=str(sheet))

    assert read(settings, [], measured).profile.group == "q"
    assert foresee_photos(settings, []).group_guessed
    assert not foresee_photos(DataSettings(path=str(folder)), []).group


def test_added_photos_are_measured_alone_and_a_replaced_one_is_not_stale(tmp_path):
    photos = write_photos(tmp_path / "photos", 5)
    lab = Lab(
        tmp_path, {"data": {"path": "photos"}, "methods": ["lda"], "variables": ["all"]}
    )

    def remembered():
        """Measuring a photo again would give its entry a new rowid."""
        (file,) = lab.results.glob("cache/photos/*-part.sqlite")
        with closing(sqlite3.connect(file)) as memory:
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
        foresee_photos(
            DataSettings(
                path=str(tmp_path / "photos"), metadata=str(tmp_path / "m.csv")
            ),
            [],
        )
