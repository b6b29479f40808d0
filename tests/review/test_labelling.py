"""Naming photos from nothing, and mending their outlines, by the page's requests."""

import shutil

import cv2
import numpy as np
import pandas as pd
import pytest
from reviewing import cells
from simulated_pages import (
    BROKEN,
    FALSE,
    MISSED,
    PAIR,
    PLAIN,
    TRAY,
    labelling,
    pixel,
    reviewing,
    run_as_written,
    write_tray,
)
from simulated_photos import write_photos
from simulated_scenes import Scene, oval

from kotilo.cli import main
from kotilo.core.errors import UserError
from kotilo.photos.settings import PhotoSettings
from kotilo.review.label_file import Folder
from kotilo.review.mending import OpenPhoto, Tool


@pytest.fixture(scope="module")
def many(tmp_path_factory):
    folder = tmp_path_factory.mktemp("many")
    write_photos(folder / "photos", 70, size=(160, 120))
    return folder


@pytest.fixture
def fresh(many):
    (many / "names.csv").unlink(missing_ok=True)
    shutil.rmtree(many / ".names.csv.kotilo", ignore_errors=True)
    return many


def folder_of(id):
    return id.partition("/")[0]


def test_labelling_stops_when_a_draw_shows_the_rest_right(fresh, tmp_path):
    tab = labelling(fresh)

    status = tab.work(folder_of)
    tab.written()

    assert status["verdict"]["outcome"] == "reached"
    assert status["named"] < 0.5 * status["specimens"]
    rows = cells(fresh / "names.csv")
    assert (rows["final"] == rows["id"].map(folder_of)).mean() >= 0.95
    assert (rows["name"] != "").sum() == status["named"]
    run_as_written(f"kotilo count {fresh}/names.csv --out {tmp_path}/n.csv")
    counts = pd.read_csv(tmp_path / "n.csv")
    assert ((counts["low"] <= 70) & (counts["high"] >= 70)).all() and len(counts) == 3
    written = counts[["class", "corrected", "low", "high", "named_by_hand"]]
    shown = [list(own.values()) for own in tab.ask("counts")["counts"]]
    assert shown == written.values.tolist()

    for again in (tab.ask("learn"), labelling(fresh).written().ask("status")):
        assert (again["stage"], again["verdict"]) == ("done", status["verdict"])
    assert cells(fresh / "names.csv").equals(rows)
    assert tab.ask("draw")["in_stage"] == status["further"] > 0


def test_a_half_done_check_outlasts_learning_a_renaming_and_a_restart(fresh):
    tab = labelling(fresh)
    tab.work(folder_of, until=["draw"])
    tab.name({id: folder_of(id) for id in list(tab.tiles("todo"))[:5]})
    left, verdict = list(tab.tiles("asked")), tab.ask("status")["verdict"]

    tab.ask("learn")
    tab.ask("rename", old="larva", new="Larva sp.")
    tab.written()
    path = fresh / "names.csv"
    path.write_text(path.read_text().replace('"nymph"', '"Nymph"'))

    for own in (tab.written(), labelling(fresh).written()):
        assert list(own.tiles("asked")) == left
        assert own.ask("status")["verdict"] == verdict
    assert set(cells(path)["final"]) == {"beetle", "Larva sp.", "Nymph"}


def test_groups_stay_until_named_and_unnamed_species_get_no_suggestion(fresh):
    tab = labelling(fresh)
    groups = [[tile["id"] for tile in own["tiles"]] for own in tab.sections()]
    pure = {folder_of(g[0]): g for g in groups if len(set(map(folder_of, g))) == 1}
    tab.name({id: folder_of(id) for id in pure["beetle"] + pure["larva"]})

    tab.ask("learn")

    for own in (tab, labelling(fresh)):
        assert len(own.sections()) == len(groups) - 2
    suggested = [folder_of(id) for id, tile in tab.tiles().items() if tile["choices"]]
    assert suggested and suggested.count("nymph") <= 3


def test_classes_that_photos_do_not_show_are_never_left_to_the_model(fresh):
    tab, rng = labelling(fresh), np.random.default_rng(0)
    tab.work(lambda id: rng.choice(["a", "b"]), until=["learn"])

    tab.ask("draw")
    status = tab.work(lambda id: rng.choice(["a", "b"]), until=["teach", "done"])

    assert (status["stage"], status["verdict"]["outcome"]) == ("teach", "short")
    assert tab.written().ask("counts")["counts"] == []


@pytest.mark.parametrize("name", ["names.csv", "names.xlsx", "names.parquet"])
def test_names_follow_photos_that_swap_names_and_new_photos_join(tmp_path, name):
    first, *_, last = write_photos(photos := tmp_path / "photos", 2, size=(160, 120))
    a, b = (path.relative_to(photos).as_posix() for path in (first, last))
    tab = labelling(tmp_path, name)
    tab.name({a: "first", b: "last"})
    tab.written()
    first.rename(spare := tmp_path / "spare.jpg")
    last.rename(first)
    spare.rename(last)
    write_photos(photos, 3, size=(160, 120))

    tab = labelling(tmp_path, name).written()

    assert "3 new specimens" in tab.ask("status")["notes"][0]
    shutil.rmtree(tmp_path / f".{name}.kotilo")
    again = labelling(tmp_path, name)
    assert again.names() == {a: "last", b: "first"}
    assert len(again.session.subject.contents.rows) == 9


def test_labels_file_alone_is_not_learnt_from(tmp_path, capsys):
    names, rng = ["larva", "snail"] * 20, np.random.default_rng(0)
    rows = pd.DataFrame({"id": [f"{n}.jpg" for n in range(40)], "name": names})
    rows = rows.assign(suggested=names, probability=rng.random(40))
    rows.to_csv(path := tmp_path / "names.csv", index=False)

    for command in ["check"], ["run", "--out", str(tmp_path / "results")]:
        assert main([*command, str(path), "--label", "name"]) == 2
        assert "as --metadata" in capsys.readouterr().err
    rows.assign(length=rng.random(40)).to_csv(path, index=False)
    assert main(["check", str(path), "--label", "name"]) == 0


def test_label_leaves_another_kind_of_file_alone(fresh, capsys):
    (path := fresh / "names.csv").write_text("id,name\n1,mine\n2,too\n")
    command = ["label", str(fresh / "photos"), "--set", "photos.learned=false"]

    assert main([*command, "--out", str(path)]) == 2
    assert "Name another file" in capsys.readouterr().err
    path.write_text("id,name,suggested,probability\nb.jpg,mine,,\n")
    with pytest.raises(UserError, match="about other photos"):
        labelling(fresh)


@pytest.mark.parametrize("has_keys", [True, False])
def test_a_wrong_folder_is_refused_unmeasured(fresh, tmp_path, capsys, has_keys):
    labelling(fresh).written()
    path, other = fresh / "names.csv", tmp_path / "other"
    write_photos(other if has_keys else other / "deeper", 2, size=(160, 120), seed=9)
    if not has_keys:
        cells(path).drop(columns="specimen_key").to_csv(path, index=False)
    command = ["label", str(other), "--set", "photos.learned=false"]

    assert main([*command, "--out", str(path)]) == 2

    printed = capsys.readouterr()
    assert "about other photos" in printed.err and "Measuring" not in printed.out
    Folder(fresh / "photos", PhotoSettings()).check_file(path)


def mend(tab, tool, *places, **asked):
    return tab.ask("mend", tool=tool, stroke=list(map(pixel, places)), **asked)


def areas_in(tab):
    space = tab.session.work().space
    return sorted(space.measured[:, space.variables.index("Area")])


@pytest.mark.parametrize("name", ["names.csv", "names.xlsx", "names.parquet"])
def test_a_mended_tray_is_measured_and_counted_as_it_truly_is(tmp_path, name):
    areas = write_tray(tmp_path / "photos/tray.jpg")
    tab = labelling(tmp_path, name, **TRAY)
    tab.name(dict.fromkeys(tab.tiles(), "seed"))
    assert len(tab.written().ask("outlines")["outlines"]) == 8

    sizes = [
        len(mend(tab, *stroke)["outlines"])
        for stroke in [
            ("add", MISSED),
            ("remove", FALSE),
            ("split", PAIR),
            ("join", BROKEN - 6, BROKEN + 6),
        ]
    ]
    assert sizes == [9, 8, 9, 8]
    assert tab.ask("status")["unmeasured"] == 1
    tab.ask("refresh")

    assert areas_in(tab) == pytest.approx(sorted(areas), rel=0.08)
    assert len(tab.names()) >= len(PLAIN)
    tab.work(lambda id: "seed")
    tab.written()
    run_as_written(f"kotilo count {tmp_path / name} --out {tmp_path}/n.csv")
    assert pd.read_csv(tmp_path / "n.csv")["raw"].tolist() == [8]
    assert areas_in(labelling(tmp_path, name, **TRAY)) == areas_in(tab)


def test_a_stroke_draws_or_cuts_and_a_stray_click_changes_nothing(tmp_path):
    write_tray(tmp_path / "photos/tray.jpg")
    tab = labelling(tmp_path, **TRAY)
    found, empty = tab.ask("outlines")["outlines"], -42 + 30j

    for tool, places, message in [
        ("add", [empty], "No edge"),
        ("add", [PAIR], "has an outline"),
        ("remove", [empty], "no outline"),
        ("split", [PLAIN[0], PLAIN[0] + 1], "does not part"),
        ("join", [PAIR - 5, PAIR + 5], "same outline"),
    ]:
        assert message in tab.refusal(
            "mend", tool=tool, stroke=list(map(pixel, places))
        )
    drawn = mend(tab, "add", *(empty + by for by in (0, 5, 5 + 5j, 5j)))
    cut = mend(tab, "split", PLAIN[0] - 9j, PLAIN[0] + 9j)

    assert np.ptp(np.reshape(drawn["outlines"][-1], (-1, 2)), axis=0).tolist() == [
        20,
        20,
    ]
    assert len(cut["outlines"]) == len(found) + 2
    for done in (cut, drawn):
        tab.ask("undo", entries=done["entries"])
    assert tab.ask("outlines")["outlines"] == found


def test_a_click_on_a_shadow_adds_nothing_but_one_on_a_cut_off_seed_does():
    values = np.full((300, 300, 3), 200, np.uint8)
    values[200:, 200:] = 120
    values[40:60, 40:60] = values[100:120, :20] = 60
    photo = OpenPhoto("p", values)
    seed = np.array([[40, 40], [60, 40], [60, 60], [40, 60]])

    with pytest.raises(UserError, match="No edge"):
        photo.mended([seed], Tool.ADD, np.array([[220, 220]]))
    _, added = photo.mended([seed], Tool.ADD, np.array([[10, 110]]))
    assert np.ptp(added, axis=0).tolist() == pytest.approx([20, 20], abs=2)


@pytest.mark.parametrize("gap", [0, 3, 12])
@pytest.mark.parametrize("beside", [0, 4, -15, 25j + 20, 10j])
def test_a_click_near_where_two_were_joined_parts_them_there(gap, beside):
    photo = OpenPhoto("p", np.full((3000, 400, 3), 200, np.uint8))
    centres = np.array([[100, 100], [200 + gap, 100]])
    ring = 50 * np.exp(2j * np.pi * np.arange(90) / 90)
    seeds = [np.column_stack([ring.real, ring.imag]) + at for at in centres]
    joined = photo.mended(seeds, Tool.JOIN, centres)
    click = np.array([[150 + gap / 2 + beside.imag, 100 + beside.real]])

    parts = photo.mended(joined, Tool.SPLIT, click)

    areas = [cv2.contourArea(part.astype(np.float32)) for part in parts]
    assert areas == pytest.approx([np.pi * 50**2] * 2, rel=0.03)


def test_one_click_parts_a_ring_of_seeds(tmp_path):
    scene, places = Scene(1), 13 * np.exp(2j * np.pi * np.arange(6) / 6)
    areas = [scene.paint(oval(14, 14), (150, 90, 40), at) for at in places]
    scene.save(tmp_path / "photos/ring.jpg")
    tab = labelling(tmp_path)

    for outline in tab.ask("outlines")["outlines"]:
        tab.ask(
            "mend",
            tool="remove",
            stroke=[np.reshape(outline, (-1, 2)).mean(0).tolist()],
        )
    mend(tab, "add", *(21 * np.exp(2j * np.pi * np.arange(40) / 40)))

    mend(tab, "split", places[:2].mean())
    tab.ask("refresh")

    assert areas_in(tab) == pytest.approx(sorted(areas), rel=0.08)


def test_a_run_on_labels_file_learns_from_the_mended_outlines(tmp_path):
    write_photos(tmp_path / "photos", 6, size=(160, 120))
    tab, square = labelling(tmp_path), [[2, 2], [22, 2], [22, 22], [2, 22]]
    tab.ask("mend", file="larva/larva-001.jpg", tool="add", stroke=square)
    tab.ask("refresh")
    tab.name({id: folder_of(id) for id in tab.tiles()})
    quick = ["--methods", "lda", "--repeats", "2", "--out", str(tmp_path / "results")]
    quick += ["--set", "model=false", "--set", "photos.learned=false", "--cores", "1"]

    run_as_written(tab.written().ask("status")["next_command"], *quick)

    tested = pd.read_csv(tmp_path / "results/tables/classes.csv")
    assert tested["specimens"].tolist() == [6, 7, 6]


def test_mending_reaches_a_predictions_file_by_the_command_that_is_shown(photos):
    tab, id = reviewing(photos, "named.xlsx"), "larva/larva-001.jpg"
    tab.name({"nymph/nymph-001.jpg": "nymph"})
    square = [[2, 2], [22, 2], [22, 22], [2, 22]]
    tab.ask("mend", file=id, tool="add", stroke=square)

    run_as_written(tab.written().ask("status")["remeasuring"], "--cores", "1")

    rows = pd.read_excel(photos / "named.xlsx", engine="calamine", index_col="id")
    assert rows["Area"][f"{id} #2"] == 400
    assert rows["corrected"].dropna().to_dict() == {"nymph/nymph-001.jpg": "nymph"}
