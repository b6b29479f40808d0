"""A study's batches and training labels on the page, and a colleague's names."""

import os
import shutil

import pandas as pd
import pytest
import yaml
from reviewing import cells
from served_page import served
from simulated_pages import (
    CENTRES,
    FALSE,
    TRAY,
    animals,
    pixel,
    predict,
    reviewing,
    write_tray,
)
from simulated_photos import write_photos
from workflows import kotilo

from kotilo.cli import main
from kotilo.names.names import Names
from kotilo.names.record import Record

KNOWN = list(CENTRES)[:3]
QUICK = {"methods": ["lda"], "variables": ["all"], "splits": {"repeats": 20}}
OPEN = "review", "study.yaml", "--cores", 1


def write_study(folder, **settings):
    (folder / "study.yaml").write_text(yaml.safe_dump(QUICK | settings))


def truth(id):
    return next(name for name in CENTRES if name.startswith(id[:2]))


def test_a_survey_is_reviewed_batch_by_batch_and_its_labels_checked(tmp_path):
    training = animals(KNOWN, 40, 1)
    training.loc[0, ["length", "width"]] = 24.5, 19.0
    training.to_csv(tmp_path / "named.csv", index=False)
    (tmp_path / "in").mkdir()
    for seed, month in enumerate(["july", "june"], 2):
        rows = animals(KNOWN, 50, seed).drop(columns="species")
        rows.to_csv(tmp_path / f"in/{month}.csv", index=False)
    data = {"path": "named.csv", "label": "species"}
    write_study(tmp_path, data=data, survey={"batches": "in/*", "budget": 25})
    before = (tmp_path / "named.csv").read_bytes()
    assert "kotilo review" in kotilo(tmp_path, "run", *OPEN[1:], "--repeats", 3)

    with served(*OPEN, folder=tmp_path) as server:
        page = server.person()
        first, second, labels = page.ask("status")["batches"]
        drawn = [
            e.batch for e in Record.of_study(tmp_path).entries() if e.kind == "draw"
        ]
        assert drawn == [first]
        page.work(truth)
        page.ask("draw")
        verdict = page.work(truth)["verdict"]
        assert verdict["named"] > 25

        doubted = server.person(batch=labels)
        tile = doubted.tiles("todo")["Ga-0"]
        assert (tile["choices"][0]["name"], tile["taken_for"]) == (
            "Gammarus",
            "Asellus",
        )
        doubted.name({"Ga-0": "Asellus"})
        page.ask("rename", old="Mysis", new="Neomysis")
        shown = page.ask("counts")["counts"]

        assert page.ask("refresh")["verdict"] == verdict
        assert "Ga-0" not in doubted.tiles("asked")
        later = server.person(batch=second).ask("status")
        assert sorted(later["classes"]) == ["Asellus", "Gammarus", "Neomysis"]
        predict(tmp_path, "in/june.csv", "ben.csv", model="results/model.kotilo")
        reviewing(tmp_path, "ben.csv", who="Ben", model="results/model.kotilo").name(
            {"As-50": "Mysis"}
        )
        assert main(["merge", *(str(tmp_path / f) for f in (OPEN[1], "ben.csv"))]) == 0
        assert server.person(batch=second).names() == {"As-50": "Mysis"}
        named = len(page.names()) + len(doubted.names()) + 1
        printed = server.stop()
        assert f"Next: kotilo run {tmp_path}/study.yaml" in printed
        assert f"Named by a person: {named} specimens" in printed
        assert "Counts: " in printed and "kotilo review" not in printed
        assert printed.count("The last run had other settings") == 1

    counts = pd.read_csv(tmp_path / "results/survey/counts.csv").query(
        "batch == @first"
    )
    columns = counts[["class", "corrected", "low", "high", "named_by_hand"]]
    assert sorted(list(own.values()) for own in shown) == sorted(
        columns.values.tolist()
    )
    assert (tmp_path / "named.csv").read_bytes() == before


def test_stopping_tells_of_a_batch_that_is_not_opened(tmp_path):
    for month in ("july", "june"):
        write_photos(tmp_path / "in" / month, 2, size=(160, 120), seed=ord(month[2]))
    write_study(tmp_path, survey={"batches": "in/*"}, photos={"learned": False})

    with served(*OPEN, folder=tmp_path) as server:
        assert "There is more to look at in in/june." in server.stop()


def test_a_study_with_no_names_is_taught_and_mended_until_it_has_a_model(tmp_path):
    write_photos(tmp_path / "in/june", 16, size=(160, 120))
    write_tray(tmp_path / "in/june/tray.jpg")
    photos = {"learned": False, **TRAY, "min_area": 150}
    write_study(tmp_path, survey={"batches": "in/*"}, photos=photos)

    def folder_of(id):
        return id.partition("/")[0] if "/" in id else "seed"

    with served(*OPEN, folder=tmp_path) as server:
        page = server.person()
        start = page.ask("status")
        assert (start["stage"], start["has_model"]) == ("groups", False)
        page.work(folder_of)
        page.ask("mend", file="tray.jpg", tool="remove", stroke=[pixel(FALSE)])
        named = page.names()

        status = page.ask("refresh")

        assert status["has_model"] and status["specimens"] == start["specimens"] - 1
        assert len(page.names()) >= len(named) - 1


@pytest.fixture
def study(tables):
    write_study(tables, survey={"batches": "new.csv"})
    return str(tables / "study.yaml")


def test_a_colleagues_record_and_file_are_merged_and_conflicts_listed(
    tables, study, capsys
):
    reviewing(tables, who="Aino").name({"Ga-0": "Mysis", "Ga-1": "Gammarus"})
    record = shutil.copy(Record.beside(tables / "named.csv").path, tables / "a.sqlite")
    rows = cells(tables / "named.csv")
    rows.loc[:2, "corrected"] = "Asellus", "Gammarus", "Gammarus"
    rows.to_csv(bens := tables / "ben.csv", index=False)

    assert main(["merge", study, str(bens)]) == 2
    assert "--as NAME" in capsys.readouterr().err
    for _ in range(2):
        assert main(["merge", study, str(record), str(bens), "--as", "Ben"]) == 0
        printed = capsys.readouterr().out

    assert printed.count(": 0 new entries") == 2
    assert "Ga-0: Mysis (Aino) or Asellus (Ben)" in printed
    names = Names(Record.of_study(tables).entries()).of(rows["specimen_key"][:3])
    assert names["name"].tolist() == ["", "Gammarus", "Gammarus"]


def test_merging_a_file_takes_the_names_that_only_its_record_has_yet(tables, study):
    reviewing(tables, "named.xlsx", who="Ben").name({"Ga-0": "Mysis"})

    assert main(["merge", study, str(tables / "named.xlsx")]) == 0

    (entry,) = Record.of_study(tables).entries()
    assert (entry.name, entry.who) == ("Mysis", "Ben")


def typed_copy(tables, name, hour, *names):
    """Save a copy with these names in its first rows, at that hour of a past day."""
    rows = cells(tables / "named.csv")
    rows.loc[: len(names) - 1, "corrected"] = names
    rows.to_csv(tables / name, index=False)
    os.utime(tables / name, (1.7e9 + 3600 * hour,) * 2)
    return str(tables / name)


def first_names(tables, column="name"):
    keys = cells(tables / "named.csv")["specimen_key"][:2]
    return Names(Record.of_study(tables).entries()).of(keys)[column].tolist()


@pytest.mark.parametrize("order", ["ab", "ba", "aba", "bab", "abc"])
def test_the_later_of_two_copies_wins_in_any_order(tables, study, order, capsys):
    copies = {
        "a": typed_copy(tables, "a.csv", 1, "Mysis", "Mysis"),
        "b": typed_copy(tables, "b.csv", 2, "Asellus", "Mysis"),
        "c": typed_copy(tables, "a copied later.csv", 3, "Mysis", "Mysis"),
    }
    for copy in order:
        capsys.readouterr()
        assert main(["merge", study, copies[copy], "--as", "Ben"]) == 0

    assert first_names(tables) == ["Asellus", "Mysis"]
    printed = capsys.readouterr().out
    assert ("has been changed since" in printed) == (order[-1] != "b")
    assert ("It changes 1 name" in printed) == (order == "ab")


def test_a_later_file_may_go_back_to_a_former_name(tables, study):
    for hour, names in enumerate([["Mysis"], ["Asellus"], ["Mysis", "Mysis"]]):
        main(["merge", study, typed_copy(tables, "a.csv", hour, *names), "--as", "Ben"])

    assert first_names(tables) == ["Mysis", "Mysis"]


def test_a_copy_whose_time_and_contents_disagree_gives_a_conflict(tables, study):
    whole = typed_copy(tables, "a.csv", 1, "Asellus", "Mysis")
    begun = typed_copy(tables, "b.csv", 2, "Mysis")

    main(["merge", study, whole, begun, "--as", "Ben"])

    assert first_names(tables, "conflict") == [True, False]


def test_typed_names_that_an_older_copy_was_saved_over_are_merged(tables, study):
    for hour, names in enumerate([["Mysis"], ["Asellus", "Mysis"]]):
        file = typed_copy(tables, "a.csv", hour, *names)
        reviewing(tables, "a.csv")
    typed_copy(tables, "a.csv", 1e6, "Mysis")

    assert main(["merge", study, file, "--as", "Ben"]) == 0

    assert first_names(tables) == ["Asellus", "Mysis"]
    assert first_names(tables, "who") == ["Ben", "Ben"]


def test_a_files_draw_gives_the_survey_the_files_own_counts(tables, capsys):
    animals(KNOWN, 40, 5).to_csv(tables / "first.csv", index=False)
    data = {"path": "first.csv", "label": "species"}
    write_study(tables, data=data, survey={"batches": "new.csv"})
    study, file = str(tables / "study.yaml"), str(tables / "named.csv")
    tab = reviewing(tables, who="Ben")
    tab.work(truth)
    tab.beside("Aino").name(dict([agreed := next(iter(tab.names().items()))]))
    tab.ask("rename", old="Mysis", new="Neomysis")
    tab.written()
    shutil.rmtree(Record.beside(tables / "named.csv").path.parent)
    main(["count", file, "--out", str(tables / "own.csv")])

    assert main(["merge", study, file, file]) == 0
    assert capsys.readouterr().out.count("is taken in, and gives") == 2
    kotilo(tables, "run", study, "--cores", 1)

    columns = ["class", "raw", "corrected", "low", "high", "named_by_hand"]
    own, found = (
        pd.read_csv(tables / name)[columns].set_index("class").sort_index()
        for name in ("own.csv", "results/survey/counts.csv")
    )
    assert own["low"].notna().all() and "Neomysis" in own.index
    pd.testing.assert_frame_equal(found, own)
    specimens = pd.read_parquet(tables / "results/survey/specimens.parquet")
    assert specimens.set_index("id")["named_by"][agreed[0]] == "Ben | Aino"


def test_a_draw_that_is_cut_or_a_second_one_is_not_taken_in(tables, study, capsys):
    def said(name):
        assert main(["merge", study, str(tables / name), "--as", "Ben"]) == 0
        draws = Names(Record.of_study(tables).entries()).keys("draw")
        return capsys.readouterr().out, len(draws)

    predict(tables, "new.csv", "other.csv", "--seed", "7")
    for name in ("named.csv", "other.csv"):
        rows = cells(tables / name)
        rows.assign(corrected=rows["id"].map(truth)).to_csv(tables / name, index=False)
    cells(tables / "named.csv")[1:].to_csv(tables / "cut.csv", index=False)

    for name, words, draws in [
        ("cut.csv", "rows have been deleted", 0),
        ("named.csv", "is taken in, and", 1),
        ("other.csv", "already has one", 1),
    ]:
        printed, found = said(name)
        assert words in printed and found == draws


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("merge study.yaml new.csv", "holds no names"),
        ("merge study.yaml nowhere.csv", "nowhere.csv"),
        ("merge named.csv new.csv", "is no study"),
        ("review model.kotilo", "give the model and then the file"),
        ("review study.yaml --sample station", "are for a predictions file"),
    ],
)
def test_a_wrong_file_is_refused(tables, study, command, message, capsys, monkeypatch):
    monkeypatch.chdir(tables)

    assert main(command.split()) != 0

    assert message in capsys.readouterr().err
    assert not Record.of_study(tables).path.exists()
