"""What a person answers reaches their file, and nothing in it is lost."""

import errno
import os
import random
import shutil
import zipfile

import openpyxl
import pandas as pd
import pytest
import xlsxwriter
from reviewing import cells, totals, turns
from simulated_pages import labelling, reviewing, run_as_written
from viewers import open_in_libreoffice
from workflows import ROOT

from kotilo.core.errors import UserError
from kotilo.review import names_file

AWKWARD = ["=1+1", 'a,"b";c', "<b>&", "ok", "x", "Gammaruss", "007", "Ψ ä", "_x0041_"]
STORED = ROOT / "tests/stored"


def edit(path, change):
    change(cells(path)).to_csv(path, index=False)


def typed(column="corrected", **names):
    def change(rows):
        new = rows["id"].str.replace("-", "").map(names)
        return rows.assign(**{column: new.fillna(rows[column])})

    return change


def without_record(folder):
    for hidden in folder.glob(".*.kotilo"):
        shutil.rmtree(hidden)
    return folder


def counted(tab, column="raw"):
    command = tab.written().ask("status")["next_command"]
    run_as_written(command)
    found = totals(command.split()[-1], column)
    return {name.strip(): count for name, count in found.items()}


@pytest.mark.parametrize("name", ["named.csv", "named.xlsx", "named.parquet"])
def test_any_name_comes_back_from_the_file_and_is_counted(tables, name):
    tab = reviewing(tables, name)
    names = {f"Ga-{n}": name for n, name in enumerate([*AWKWARD, "Mysis"])}
    tab.name(names | {"Ga-20": "Asellus"})
    tab.written().name({"Ga-20": ""})

    assert counted(tab, "named_by_hand") == dict.fromkeys(names.values(), 1)
    again = reviewing(without_record(tables), name)
    assert again.names() == names
    assert {tile["who"] for tile in again.tiles("named").values()} == {"Aino"}


def test_a_csv_from_a_finnish_excel_changes_only_in_the_named_row(tables):
    path = tables / "named.csv"
    rows = pd.read_csv(path)
    rows.insert(1, "huomio", 'pää irti;\n"ehkä" täysi')
    form = {"sep": ";", "decimal": ",", "encoding": "cp1252", "lineterminator": "\r\n"}
    rows.to_csv(path, index=False, **form)
    before, tab = path.read_bytes(), reviewing(tables)

    tab.name({"Ga-5": "Äyriäinen"})
    tab.written()

    stamp = pd.read_csv(path, sep=";", encoding="cp1252")["named_by"][5]
    after = path.read_bytes().decode("cp1252")
    assert after.replace('"Äyriäinen"', "").replace(f'"{stamp}"', "") == before.decode(
        "cp1252"
    )
    tab.name({"Ga-6": "Ψ"})
    tab.written()
    names = reviewing(without_record(tables)).names()
    assert names == {"Ga-5": "Äyriäinen", "Ga-6": "Ψ"}


def test_a_workbook_keeps_its_sheets_chart_colours_and_formulas(tables):
    path, rows = (
        tables / "mine.xlsx",
        pd.read_csv(tables / "named.csv", na_filter=False),
    )
    column = 1 + list(rows).index("corrected")
    with xlsxwriter.Workbook(path) as book:
        notes, sheet = book.add_worksheet("Notes"), book.add_worksheet("Names")
        notes.write_row(0, 0, ["total", "=SUM(Names!D:D)"])
        chart = book.add_chart({"type": "line"})
        chart.add_series({"values": "=Names!$D$2:$D$9"})
        notes.insert_chart("A3", chart)
        for place, row in enumerate([list(rows), *rows.to_numpy().tolist()]):
            sheet.write_row(place, 1, row)
        sheet.write_blank(1, column, None, book.add_format({"bg_color": "#FFFF00"}))
        sheet.write_comment(1, 1, "look again")
    with zipfile.ZipFile(path) as old:
        parts = {name: old.read(name) for name in old.namelist()}
    tab = reviewing(tables, "mine.xlsx")

    tab.name({"Ga-0": "=A1"})
    tab.written()

    with zipfile.ZipFile(path) as new:
        changed = [name for name, content in parts.items() if new.read(name) != content]
    assert changed == ["xl/worksheets/sheet2.xml"]
    cell = openpyxl.load_workbook(path)["Names"].cell(2, column + 1)
    assert (cell.value, cell.data_type) == ("=A1", "s")
    assert cell.fill.fgColor.rgb == "FFFFFF00"

    open_in_libreoffice(path, "xlsx").replace(path)
    tab.name({"Ga-1": "Asellus"})
    tab.written()
    names = reviewing(without_record(tables), "mine.xlsx").names()
    assert names == {"Ga-0": "=A1", "Ga-1": "Asellus"}


def test_a_large_file_is_written_by_a_process_of_its_own(tables, monkeypatch):
    monkeypatch.setattr(names_file, "LARGE_BYTES", 0)
    path, tab = tables / "named.csv", reviewing(tables)
    tab.name({"Ga-0": "Mysis"})
    tab.written()
    assert cells(path)["corrected"][0] == "Mysis"

    edit(path, typed(Ga1="Gammaruss"))
    assert "Did you mean 'Gammarus'" in tab.trouble()


def test_edits_made_meanwhile_are_taken_in_even_in_a_sorted_file(tables):
    path, tab = tables / "named.csv", reviewing(tables)
    tab.name({"Ga-0": "Mysis", "Ga-1": "Mysis"})
    edit(path, typed(Ga1="Asellus", Ga2="Gammarus"))
    edit(path, lambda rows: rows.assign(note="mine").iloc[::-1])

    expected = {"Ga-0": "Mysis", "Ga-1": "Asellus", "Ga-2": "Gammarus"}
    assert tab.written().names() == expected
    assert reviewing(without_record(tables)).names() == expected
    assert set(cells(path)["note"]) == {"mine"}


def test_an_older_copy_saved_over_the_file_erases_no_name(tables):
    path, tab = tables / "named.csv", reviewing(tables)
    tab.name({"Ga-0": "Mysis", "Ga-1": "Mysis"})
    tab.written()
    old = path.read_bytes()
    tab.name({"Ga-0": "Asellus", "Ga-1": "", "Ga-2": "Mysis"})
    tab.written()

    path.write_bytes(old)

    assert tab.written().names() == {"Ga-0": "Asellus", "Ga-2": "Mysis"}
    assert cells(path)["corrected"][:3].tolist() == ["Asellus", "", "Mysis"]


def test_names_wait_for_a_spreadsheet_to_close_but_are_counted(tables):
    (marker := tables / "~$named.xlsx").touch()
    before, tab = (tables / "named.xlsx").read_bytes(), reviewing(tables, "named.xlsx")
    tab.name({"Ga-0": "Mysis"})

    assert "open in a spreadsheet" in tab.trouble()
    assert (tables / "named.xlsx").read_bytes() == before
    run_as_written(tab.ask("status")["next_command"])
    assert totals(tables / "named-counts.csv", "named_by_hand") == {"Mysis": 1}
    marker.unlink()
    assert counted(reviewing(tables, "named.xlsx"), "named_by_hand") == {"Mysis": 1}
    assert reviewing(without_record(tables), "named.xlsx").names() == {"Ga-0": "Mysis"}


def test_a_full_disk_leaves_the_file_whole_and_the_name_in_the_record(
    tables, monkeypatch
):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    before, tab = (tables / "named.csv").read_bytes(), reviewing(tables)
    tab.name({"Ga-0": "Mysis"})
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        assert "Free some space" in tab.trouble()

    assert (tables / "named.csv").read_bytes() == before
    assert reviewing(tables).names() == {"Ga-0": "Mysis"}


def test_a_deleted_row_is_no_longer_to_do_and_an_added_one_is(tables):
    path, tab = tables / "named.csv", reviewing(tables)
    whole, (first, second, *_) = path.read_bytes(), tab.tiles("asked")
    tab.name({second: "Mysis"})
    edition = tab.ask("status")["edition"]
    added = pd.DataFrame({"id": ["extra"], "length": ["21.5"], "width": ["19.25"]})
    edit(path, lambda rows: pd.concat([rows[~rows["id"].isin([first, second])], added]))

    asked = tab.written().tiles("asked")
    assert "extra" in asked and first not in asked and not tab.names()
    assert tab.ask("status")["edition"] > edition
    tab.name({"extra": "Asellus"})
    assert counted(tab, "named_by_hand") == {"Asellus": 1}
    path.write_bytes(whole)
    assert tab.written().names() == {second: "Mysis"}


def test_a_name_typed_over_the_prediction_can_be_taken_back(tables):
    path = tables / "named.csv"
    predicted = cells(path)["predicted"][0]
    edit(path, typed("predicted", Ga0="Mysis", Ga1="Mysis"))
    tab = reviewing(tables)
    assert tab.names() == {"Ga-0": "Mysis", "Ga-1": "Mysis"}

    tab.name({"Ga-0": ""})

    assert tab.written().names() == {"Ga-1": "Mysis"}
    assert cells(path)["predicted"][0] == predicted
    assert reviewing(without_record(tables)).names() == {"Ga-1": "Mysis"}


def test_rows_with_one_id_keep_their_own_names_when_sorted(tables):
    path, tab = tables / "named.csv", reviewing(tables)
    length = cells(path)["length"][3]
    tab.name({"Ga-3": "Mysis"})
    edit(path, lambda rows: rows.assign(id="1").iloc[::-1])

    tab.written()

    assert cells(path).query("corrected != ''")["length"].tolist() == [length]


def test_no_order_of_answers_old_copies_and_crashes_loses_a_name(tables):
    rng, path, tab = random.Random(1), tables / "named.csv", reviewing(tables)
    expected, copies, undos = {}, [path.read_bytes()], []
    for _ in range(50):
        id, name = f"Ga-{rng.randrange(4)}", rng.choice(["", "Mysis", "Asellus", "new"])
        if undos and rng.random() < 0.25:
            entries, expected = undos.pop()
            tab.ask("undo", entries=entries)
        else:
            undos.append((tab.name({id: name})["entries"], expected))
            expected = expected | {id: name}
        if rng.random() < 0.3:
            tab.written()
            copies.append(path.read_bytes())
        if rng.random() < 0.2:
            path.write_bytes(rng.choice(copies))
        if rng.random() < 0.2:
            tab = reviewing(tables)
        assert tab.names() == {id: name for id, name in expected.items() if name}


def test_a_renamed_class_carries_over_to_the_verdict_and_the_counts(tables, capsys):
    tab, truth = reviewing(tables), cells(tables / "new.csv").set_index("id")["species"]
    verdict, before = tab.work(truth.get)["verdict"], counted(tab)

    tab.ask("rename", old="Mysis", new="Neomysis integer")
    renamed = tab.ask("rename", old="Asellus", new="asellus")
    tab.written()

    status = tab.ask("status")
    assert status["classes"] == ["asellus", "Gammarus", "Neomysis integer", "Idotea"]
    assert status["verdict"] == verdict
    guesses = {c["name"] for t in tab.tiles().values() for c in t["choices"]}
    assert guesses == {"asellus", "Gammarus", "Neomysis integer"}
    elsewhere = tables / "elsewhere"
    elsewhere.mkdir()
    for name in ("model.kotilo", "named.csv"):
        shutil.copy(tables / name, elsewhere)
    capsys.readouterr()
    run_as_written(f"kotilo count {elsewhere}/named.csv --out {elsewhere}/n.csv")
    assert totals(elsewhere / "n.csv")["Neomysis integer"] == before["Mysis"]
    assert f"had {verdict['right']} of" in capsys.readouterr().out
    assert reviewing(elsewhere).ask("status")["verdict"] == verdict

    tab.ask("undo", entries=renamed["entries"])
    merged = tab.ask("rename", old="Asellus", new="gammarus")
    assert counted(tab)["Gammarus"] == before["Gammarus"] + before["Asellus"]
    assert tab.ask("status")["verdict"]["right"] > verdict["right"]
    tab.ask("undo", entries=merged["entries"])
    # Stopped before the file was written, which still holds the merged names.
    assert counted(reviewing(tables))["Asellus"] == before["Asellus"]


@pytest.mark.parametrize("is_undone", [True, False])
def test_count_goes_by_the_record_where_the_file_lags_behind_a_renaming(
    tables, is_undone
):
    edit(tables / "named.csv", typed(As50="Asellus", As51="Asellus"))
    tab = reviewing(tables)
    tab.name({"As-52": "Asellus", "As-53": "Asellus", "Ga-0": "Gammarus"})
    expected = counted(tab), counted(tab, "named_by_hand")
    merged = tab.ask("rename", old="Asellus", new="Gammarus")
    if is_undone:
        tab.written().ask("undo", entries=merged["entries"])

    run_as_written(f"kotilo count {tables}/named.csv --out {tables}/n.csv")

    if not is_undone:
        expected = counted(tab), counted(tab, "named_by_hand")
    assert expected[1].get("Asellus") == (4 if is_undone else None)
    found = tuple(totals(tables / "n.csv", each) for each in ("raw", "named_by_hand"))
    assert found == expected
    assert counted(reviewing(tables), "named_by_hand") == expected[1]


def test_a_class_can_be_typed_in_after_a_merging_with_it_was_undone(tables):
    tab = reviewing(tables)
    tab.name({"As-50": "Asellus", "As-51": "Asellus"})
    merged = tab.ask("rename", old="Asellus", new="Gammarus")
    tab.ask("undo", entries=merged["entries"])
    tab.written()

    edit(tables / "named.csv", typed(As50="Gammarus"))

    assert tab.written().names() == {"As-50": "Gammarus", "As-51": "Asellus"}


def test_two_who_agree_are_both_credited_also_in_the_file_alone(tables):
    tab = reviewing(tables)
    tab.name({"Ga-0": "Mysis", "Ga-1": "Mysis"})
    tab.beside("Ben").name({"Ga-0": "Mysis", "Ga-1": "Mysis"})
    tab.written()

    again = reviewing(without_record(tables))
    edit(tables / "named.csv", typed(Ga1="Asellus"))

    tiles = again.written().tiles("named")
    assert {id: (tile["name"], tile["who"]) for id, tile in tiles.items()} == {
        "Ga-0": ("Mysis", "Aino | Ben"),
        "Ga-1": ("Asellus", ""),
    }
    again.name({"Ga-0": ""})
    assert again.tiles("named")["Ga-0"]["who"] == "Ben"


def test_an_ok_typed_after_a_renaming_gives_the_new_name(tables):
    tab = reviewing(tables)
    id = next(iter(tab.tiles(name="Mysis")))
    tab.ask("rename", old="Mysis", new="Neomysis")
    tab.written()
    edit(tables / "named.csv", typed(**{id.replace("-", ""): "ok"}))
    shutil.copy(tables / "named.csv", tables / "copy.csv")

    run_as_written(f"kotilo count {tables}/copy.csv --out {tables}/n.csv")

    assert totals(tables / "n.csv", "named_by_hand") == {"Neomysis": 1}
    assert tab.written().names() == {id: "Neomysis"}


def test_a_find_and_replace_in_the_file_is_taken_in(tables):
    path, tab = tables / "named.csv", reviewing(tables)
    tab.name({"My-100": "Mysis", "Id-0": "idotea", "Id-1": "idotea", "Ga-0": "Asellus"})
    tab.written()

    path.write_text(path.read_text().replace("Mysis", "Neomysis"))
    edit(path, typed(Id0="Idotea", Id1="Idotea", Ga0="Gammarus"))

    names = {"My-100": "Neomysis", "Id-0": "Idotea", "Id-1": "Idotea"}
    assert tab.written().names() == names | {"Ga-0": "Gammarus"}
    # Correcting a class's only named specimen renames no class.
    assert tab.ask("status")["classes"] == ["Asellus", "Gammarus", "Neomysis", "Idotea"]


@pytest.mark.parametrize("name", ["named.csv", "named.xlsx", "named.parquet"])
def test_a_longer_draw_is_written_into_the_file(tables, name, capsys):
    tab, truth = reviewing(tables, name), cells(tables / "new.csv").set_index("id")
    before = tab.work(truth["species"].get)

    tab.ask("draw")
    assert reviewing(tables, name).ask("status")["stage"] == "draw"
    verdict = tab.work(truth["species"].get)["verdict"]

    assert tab.ask("status")["named"] == before["named"] + before["further"]
    counted(tab)
    assert f"had {verdict['right']} of {verdict['drawn']}" in capsys.readouterr().out
    assert reviewing(without_record(tables), name).ask("status")["verdict"] == verdict


@pytest.mark.parametrize("name", ["named.csv", "named.xlsx"])
def test_a_released_file_opens_with_its_journal_and_gains_keys(tmp_path, name):
    shutil.copytree(STORED / "reviewed_0_1", tmp_path, dirs_exist_ok=True)
    shutil.copy(STORED / "format_1/model.kotilo", tmp_path)
    given = {"c00": 2, "c01": 3, "c02": 1, "debris": 2}

    tab = reviewing(tmp_path, name)

    assert pd.Series(tab.names()).value_counts().to_dict() == given
    tab.ask("draw")
    assert counted(tab, "named_by_hand") == given
    assert not (tmp_path / f"{name}.unsaved").exists()
    again = reviewing(without_record(tmp_path), name)
    assert again.tiles() == tab.tiles()
    assert again.ask("status")["verdict"]["drawn"] > 4


def test_a_released_file_without_a_spot_check_can_be_given_a_draw(tmp_path):
    for name in ("model.kotilo", "named.csv"):
        shutil.copy(STORED / "format_1" / name, tmp_path)
    tab = reviewing(tmp_path)
    further = tab.ask("status")["further"]

    tab.ask("draw")
    tab.written()

    assert turns(cells(tmp_path / "named.csv")).max() == further > 0
    assert reviewing(tmp_path).ask("status")["verdict"]["drawn"] == further


def test_a_released_file_of_label_opens_with_all_its_names(tmp_path):
    shutil.copytree(STORED / "reviewed_0_1", tmp_path, dirs_exist_ok=True)
    shutil.copytree(STORED / "format_2/new", tmp_path / "photos")

    labelling(tmp_path).written()

    rows = cells(tmp_path / "names.csv")
    assert list(rows)[:4] == ["id", "name", "suggested", "probability"]
    assert sorted(filter(None, rows["name"])) == [
        "Järvisimpukka",
        "larva",
        *["weevil"] * 2,
    ]
    assert (
        rows["final"] == rows["name"].where(rows["name"] != "", rows["suggested"])
    ).all()
    assert rows["specimen_key"].str.startswith("p").all()
    assert not (tmp_path / "names.csv.unsaved").exists()


def test_a_file_from_an_earlier_model_keeps_its_own_names_and_accuracy(tables):
    verdict = reviewing(tables).ask("status")["verdict"]
    other = shutil.copytree(tables, tables.with_name("other"))
    shutil.copy(STORED / "format_1/model.kotilo", other)

    tab = reviewing(other)

    assert tab.ask("status")["verdict"] == verdict and verdict["wanted"] == 0.9
    assert reviewing(tables).tiles(name="Mysis").items() <= tab.tiles().items()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda rows: rows.drop(columns="predicted"), "lacks 'predicted'"),
        (lambda rows: rows.drop(columns="p_Mysis"), "lacks the model's probabilities"),
        (typed(Ga1="Gammaruss"), "Did you mean 'Gammarus'"),
    ],
)
def test_a_file_that_cannot_be_reviewed_is_refused(tables, change, message):
    edit(tables / "named.csv", change)

    with pytest.raises(UserError, match=message):
        reviewing(tables)
