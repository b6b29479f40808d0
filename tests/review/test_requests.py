"""Reviewing through the page's own requests, and who may make them."""

import io
import runpy
import socket
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from reviewing import cells, is_asked, turns
from simulated_pages import labelling, predict, reviewing, run_as_written
from simulated_photos import draw_photo
from sklearn.metrics import cohen_kappa_score

from kotilo.cli import main
from kotilo.names.record import Record


def truth_in(folder):
    return cells(folder / "new.csv").set_index("id")["species"].get


def photo(tab, id, **wishes):
    asked = {"key": tab.tiles()[id]["key"], **wishes}
    return tab.client.get("/s/photo", query_string=asked)


def test_the_pages_types_are_those_of_the_server():
    types = runpy.run_path(Path(__file__).with_name("page_types.py"))

    assert types["FILE"].read_text() == types["declarations"](), "Run page_types.py."


def test_only_this_computers_page_with_the_secret_is_answered(tables):
    tab = reviewing(tables)
    answer = {"key": tab.tiles()["Ga-0"]["key"], "was": "", "name": "Mysis"}
    body = {"who": "Aino", "answers": [answer]}

    def status(path="/s/api/name", **headers):
        return tab.client.post(path, json=body, headers=headers).status_code

    for path in ("/", "/api/name", "/ss/api/name", "/é/api/name"):
        assert status(path) == tab.client.get(path).status_code == 403
    for host in ("lab.example", "localhost.lab.example:80", "127.0.0.1:80@lab.example"):
        assert status(Host=host) == 403
    for origin in ("http://lab.example", "null", "http://localhost:1"):
        assert status(Origin=origin) == 403
    assert tab.client.post("/s/api/name", data="{}").status_code == 415
    assert status("/s/api/_work") == status("/s/api/photo") == 404
    for path in ("static/../server.py", "static/..%2fserver.py", "photo?key=a"):
        assert tab.client.get(f"/s/{path}").status_code == 404
    assert tab.names() == {}
    # As through `ssh -L` from another port.
    assert status(Host="localhost:9000", Origin="http://localhost:9000") == 200


def test_a_port_in_use_is_named(tables, capsys):
    files = [str(tables / name) for name in ("model.kotilo", "named.csv")]
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert main(["review", *files, "--port", str(taken.getsockname()[1])]) == 2
    assert "Give another with --port" in capsys.readouterr().err


def test_an_answer_is_in_the_record_when_it_is_acknowledged_or_is_refused_whole(tables):
    tab, record = reviewing(tables), Record.beside(tables / "named.csv")
    good = {"key": tab.tiles()["Ga-0"]["key"], "was": "", "name": " mysis "}

    for name in ("NA", "(none)", " ", "a\0", "a" * 201):
        refusal = tab.refusal("name", answers=[good, good | {"name": name}])
        assert "cannot be a class" in refusal
    assert "who is naming" in tab.refusal("name", answers=[good], who=" ")
    assert tab.send("name", answers=[{"key": 1}]).status_code == 400
    assert record.entries() == []
    tab.ask("name", answers=[good])
    assert [(e.name, e.who, e.specimen) for e in record.entries()] == [
        ("Mysis", "Aino", "Ga-0")
    ]


def test_a_tab_overwrites_no_name_that_it_has_not_shown(tables):
    tab = reviewing(tables)
    shown = tab.tiles()
    first = tab.beside("aino").name({"Ga-0": "Mysis"})

    done = tab.name({"Ga-0": "Asellus", "Ga-1": "Asellus"}, shown)

    assert "changed elsewhere" in done["refusals"][0]
    assert tab.names() == {"Ga-0": "Mysis", "Ga-1": "Asellus"}
    tab.name({"Ga-0": "Gammarus"})
    assert "not undone" in tab.ask("undo", entries=first["entries"])["refusals"][0]


def test_odd_groups_come_first_and_then_the_draw_blind_and_in_turn(tables):
    tab, rows, truth = reviewing(tables), cells(tables / "named.csv"), truth_in(tables)
    drawn = rows["id"][turns(rows)[turns(rows) > 0].sort_values().index].tolist()

    assert {own["kind"] for own in tab.sections()} == {"odd"}
    groups = [[truth(tile["id"]) for tile in own["tiles"]] for own in tab.sections()]
    assert any(set(group) == {"Idotea"} and len(group) >= 3 for group in groups)
    for tile in map(tab.tiles().get, drawn):
        assert tile["blind"]
        assert not any(map(tile.get, ("choices", "reason", "taken_for")))
    for name in ("Asellus", "Gammarus", "Mysis"):
        assert not set(drawn) & set(tab.tiles(name=name))

    tab.work(truth, until=["draw"])
    waiting, asked = [id for id in drawn if id not in tab.names()], []
    while tab.ask("status")["stage"] == "draw":
        block = tab.tiles("todo")
        assert len(block) <= 12
        keys = [tile["key"] for tile in block.values()]
        assert tab.ask("details", keys=keys)["similar"] == []
        tab.name({id: truth(id) for id in block})
        asked += block
    assert asked == waiting
    status = tab.work(truth)
    assert set(rows["id"][is_asked(rows)]) <= set(tab.names())
    right = (rows["predicted"] == rows["species"])[turns(rows) > 0].sum()
    assert (status["verdict"]["right"], status["left"]) == (right, 0)


def test_the_counts_on_the_page_are_those_of_its_command(tables):
    tab = reviewing(tables)
    assert tab.ask("counts")["margin"] is None
    command = tab.work(truth_in(tables))["next_command"]

    shown = tab.written().ask("counts", sample="south")
    run_as_written(command)

    written = pd.read_csv(tables / "named-counts.csv").query("sample == 'south'")
    columns = written[["class", "corrected", "low", "high", "named_by_hand"]]
    assert [list(own.values()) for own in shown["counts"]] == columns.values.tolist()
    assert 0 < shown["margin"] < 0.3
    run_as_written(tab.ask("status")["next_command"])


def test_samples_that_are_named_whole_do_not_make_the_others_exact(tables):
    new = cells(tables / "new.csv")
    new["station"] = (new.index // 9).astype(str)
    new.to_csv(tables / "new.csv", index=False)
    predict(tables, "new.csv", "many.csv")
    tab, truth = reviewing(tables, "many.csv"), truth_in(tables)
    tab.work(truth)
    rest = list(tab.tiles("unnamed"))

    tab.name({id: truth(id) for id in rest[1:]})
    assert tab.ask("counts")["margin"] > 0
    tab.name({rest[0]: truth(rest[0])})
    assert tab.ask("counts")["margin"] == 0


def test_more_is_offered_only_of_what_has_no_name_yet(tables):
    tab, truth = reviewing(tables), truth_in(tables)
    tab.work(truth)
    tab.name({id: truth(id) for id in list(tab.tiles("unnamed"))[5:]})

    status = tab.ask("status")

    found = status["verdict"]
    assert (status["further"], found["unchecked"], found["among"]) == (5, 5, 162)
    assert tab.ask("draw")["left"] == 5
    status = tab.work(truth)
    assert (status["further"], status["verdict"]["unchecked"]) == (0, 0)


def test_what_a_person_cannot_tell_is_not_asked_again_until_that_is_undone(tables):
    tab = reviewing(tables)
    id, tile = next(iter(tab.tiles("todo").items()))

    done = tab.ask("skip", keys=[tile["key"]])

    assert id not in reviewing(tables).tiles("asked")
    tab.ask("undo", entries=done["entries"])
    assert id in tab.tiles("asked")


def test_learning_finds_a_new_species_and_leaves_the_verdict_and_the_file(tables):
    tab, before = reviewing(tables), cells(tables / "named.csv")
    new = before["id"][before["species"] == "Idotea"].tolist()
    assert "nothing to learn from" in tab.refusal("learn")
    tab.name(dict.fromkeys(new[:3], "Idotea"))
    verdict = tab.ask("status")["verdict"]

    assert tab.ask("learn")["verdict"] == verdict

    work = tab.written().session.work()
    assert before["id"][work.guesses == "Idotea"].tolist() == new
    assert (work.guesses == before["species"]).mean() > 0.85
    assert set(new[3:]) <= set(tab.tiles("asked"))
    after, own = cells(tables / "named.csv"), ["corrected", "named_by"]
    assert (after["corrected"] != "").sum() == 3
    assert after.drop(columns=own).equals(before.drop(columns=own))


def test_a_row_of_a_table_is_set_among_its_likeliest_classes_and_its_like(tables):
    tab, rows = reviewing(tables), pd.read_csv(tables / "new.csv", index_col="id")
    tile = next(tile for tile in tab.tiles(name="Mysis").values())
    tab.name({"My-149": "Mysis", "As-60": "Asellus"})

    details = tab.ask("details", keys=[tile["key"]])

    assert {own["id"] for own in details["similar"]} == {"My-149", "As-60"}
    length = next(own for own in details["ranges"] if own["variable"] == "length")
    assert length["value"] == rows["length"][tile["id"]]
    assert length["classes"][0]["name"] == "Mysis"
    assert length["classes"][0]["quantiles"][2] == pytest.approx(20, abs=0.4)


def test_another_persons_name_is_a_conflict_until_it_is_settled(tables):
    aino = reviewing(tables)
    ben = aino.beside("Ben")
    aino.name({"Ga-0": "Mysis", "Ga-1": "Mysis"})
    aino.written()

    assert "given by Aino" in ben.name({"Ga-1": ""})["refusals"][0]
    ben.name({"Ga-0": "Asellus", "Ga-1": "Mysis"})

    (tile,) = aino.written().tiles("conflicts").values()
    assert [list(own.values()) for own in tile["opinions"]] == [
        ["Aino", "Mysis"],
        ["Ben", "Asellus"],
    ]
    assert reviewing(tables).names() == {"Ga-1": "Mysis"}
    aino.name({"Ga-0": "Gammarus"})
    assert aino.ask("status")["conflicts"] == 1
    settled = aino.name({"Ga-0": "Gammarus"}, settles=True)
    assert aino.written().names() == {"Ga-0": "Gammarus", "Ga-1": "Mysis"}
    aino.ask("undo", entries=settled["entries"])
    opinions = aino.written().tiles("conflicts")["Ga-0"]["opinions"]
    assert {own["name"] for own in opinions} == {"Gammarus", "Asellus"}


def test_a_second_person_names_a_sample_blind_for_their_kappa(tables):
    aino, truth = reviewing(tables), truth_in(tables)
    ben = aino.beside("Ben", second=True)
    aino.name({id: truth(id) for id in list(aino.tiles())[:80]})
    assert aino.tiles("second") == {}

    sample = ben.tiles("second")
    assert len(sample) == 50 and set(sample) <= set(aino.names())
    assert not any(tile["name"] or tile["choices"] for tile in sample.values())
    his = {id: "Mysis" if n % 4 == 0 else truth(id) for n, id in enumerate(sample)}
    ben.name(his, sample)
    assert list(ben.tiles("second")) == list(sample)
    aino.name({id: truth(id) for id in aino.tiles("conflicts")}, settles=True)
    # He may have seen her names by now. A tab that still lists them changes no kappa.
    settled = {id: truth(id) for id in his if his[id] != truth(id)}
    assert set(ben.tiles("second")) == set(sample) - set(settled)
    ben.name(settled, sample)

    (found,) = ben.ask("counts")["agreements"]
    hers = list(map(truth, his))
    assert (found["first"], found["second"], found["specimens"]) == ("Aino", "Ben", 50)
    assert found["agreed"] == sum(np.array(hers) == list(his.values())) < 50
    assert found["kappa"] == pytest.approx(cohen_kappa_score(hers, list(his.values())))


def test_only_the_batchs_own_photos_are_served(photos):
    rows = pd.read_excel(photos / "named.xlsx", engine="calamine")
    outside = photos / "outside.jpg"
    draw_photo("larva", 1).image.save(outside)
    rows.loc[:1, "file"] = ["../outside.jpg", str(outside)]
    rows.to_csv(photos / "named.csv", index=False)
    (photos / "new" / rows["file"][2]).write_bytes(b"damaged")
    tab = reviewing(photos, photos=photos / "new")

    statuses = [photo(tab, id).status_code for id in rows["id"][:4]]
    assert statuses == [404, 404, 404, 200]
    assert "cannot be mended" in tab.refusal("outlines", file="../outside.jpg")
    assert "lacks 2 photos" in tab.ask("status")["notes"][0]


def test_photos_may_be_named_by_the_ids_alone(photos):
    rows = pd.read_excel(photos / "named.xlsx", engine="calamine")
    rows.drop(columns="file").to_csv(photos / "named.csv", index=False)

    assert photo(reviewing(photos), rows["id"][3]).status_code == 200


@pytest.mark.parametrize("scale", [{}, {"pixels_per_mm": 9}, {"scale_bar_mm": 1}])
def test_a_tile_is_cut_around_its_specimen_and_outlines_it(tmp_path, scale):
    (tmp_path / "photos").mkdir()
    drawn = draw_photo("larva", 3, (2000, 1500), flaws=["scale bar"])
    drawn.image.save(tmp_path / "photos/a.jpg")
    tab = labelling(tmp_path, **scale)

    plain, outlined = (
        np.asarray(Image.open(io.BytesIO(photo(tab, "a.jpg", outline=has).data)), int)
        for has in (False, True)
    )

    body = np.argwhere(plain.mean(axis=2) < 170)
    line = np.argwhere(outlined[..., 0] - outlined[..., 1] > 100)
    assert np.ptp(body, axis=0).max() / len(plain) == pytest.approx(0.86, abs=0.03)
    for end in (np.min, np.max):
        assert end(line, axis=0) == pytest.approx(end(body, axis=0), abs=5)
