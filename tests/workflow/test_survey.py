"""A survey as a user runs it, on simulated tables and photos."""

import shutil
from collections import Counter
from contextlib import chdir

import numpy as np
import pandas as pd
import pytest
import yaml
from pandas.testing import assert_frame_equal
from simulated_photos import write_photos
from simulated_surveys import (
    drop,
    drop_photos,
    give,
    look_at,
    opened,
    season,
    truth_of,
    write_study,
)
from simulated_tables import blobs
from workflows import BIN, ROOT, kotilo, run

from kotilo.model import model_file
from kotilo.names.names import Names
from kotilo.names.outlines import mending
from kotilo.names.record import Entry, Record, now
from kotilo.plan.planner import make_plan
from kotilo.specimens.keys import photo_of
from kotilo.study.yaml_file import load_study, read_config

FIRST, BATCHES = season(["june", "july", "august"])
TRUTH = truth_of(*BATCHES.values())
DATA = {"path": "named.csv", "label": "species"}
OF_SEASON = "season", "survey_report", "darwin_core", "ecotaxa", "gather"
JUNE, JULY = "incoming/june.csv", "incoming/july.csv"


def run_study(folder, *options):
    return kotilo(folder, "run", "study.yaml", "--cores", "1", *options)


def snakemake(folder):
    files = "--snakefile", ROOT / "Snakefile", "--configfile", "study.yaml"
    return run(folder, BIN / "snakemake", *files, "--cores", "1")


def due(folder, **options):
    """Return how many steps of each rule a run would do."""
    with chdir(folder):
        study = load_study(read_config("study.yaml"), "study.yaml")
    plan, _ = make_plan(study, folder / "results", **options)
    return Counter(step.rule for step in plan.pending(folder / "results"))


def result(folder, name, batch=None):
    (file,) = (folder / "results/survey").glob(f"{name}.*")
    table = pd.read_csv(file) if file.suffix == ".csv" else pd.read_parquet(file)
    table = table.astype(dict.fromkeys(table.filter(regex="low$|high$"), float))
    return table[table["batch"] == batch].reset_index(drop=True) if batch else table


def trained_on(folder):
    return sum(model_file.load(folder / "results/model.kotilo").card.specimens)


def list_hauls(folder, *names):
    hauls = [f"{name}-{n}" for name in names for n in (0, 1)]
    table = pd.DataFrame({"haul": hauls, "volume": 2.0, "lake": "Päijänne"})
    table.to_csv(folder / "incoming/hauls.csv", index=False)


@pytest.fixture(scope="module")
def june(tmp_path_factory):
    """June counted, looked at, and counted again with the model retrained."""
    folder = tmp_path_factory.mktemp("survey")
    write_study(
        folder, data=DATA, survey={"samples": "incoming/hauls.csv", "budget": "40%"}
    )
    FIRST.to_csv(folder / "named.csv", index=False)
    drop(folder, "june", BATCHES["june"])
    list_hauls(folder, "june")
    (folder / "incoming/README.txt").write_text("Put each month's table here.\n")
    (folder / "incoming/~$june.xlsx").write_bytes(b"lock")
    (folder / "incoming/chart.png").write_bytes(b"chart")
    (folder / "incoming/later").mkdir()
    story = {"folder": folder, "first": run_study(folder)}
    story["unseen"] = result(folder, "specimens")
    story["given"] = look_at(folder, "june.csv", TRUTH)
    story["kept"] = run_study(folder, "--keep-model")
    story["before"] = {n: result(folder, n) for n in ("counts", "batches")}
    story["trained_on"] = trained_on(folder)
    story["record"] = (folder / "names.sqlite").read_bytes()
    story["last"] = snakemake(folder)
    return story


@pytest.fixture
def folder(june, tmp_path):
    return shutil.copytree(june["folder"], tmp_path / "moved")


def test_a_batch_is_named_and_counted_and_stray_files_are_passed_over(june):
    unseen, printed = june["unseen"], june["first"]

    assert list(unseen)[:7] == [
        *("batch", "sample", "id", "name", "named_by", "predicted", "probability")
    ]
    assert unseen["id"].tolist() == BATCHES["june"]["id"].tolist()
    assert (unseen["name"] == unseen["id"].map(TRUTH)).mean() > 0.7
    assert "Counted 150 specimens" in printed
    assert "kotilo review study.yaml" in printed
    for name in ("README.txt", "~$june.xlsx", "chart.png", "later", "hauls.csv"):
        assert f"incoming/{name} is passed over" in printed
    report = (june["folder"] / "results/survey/report.html").read_text("utf-8")
    assert "later is passed over" in report and "$june" not in report


def test_a_sample_declared_empty_is_not_said_to_be_left_out(folder):
    hauls = pd.DataFrame({"haul": ["june-0", "june-1", "dry", "unseen"], "volume": 2})
    hauls["empty"] = ["", "", "yes", ""]
    hauls.to_csv(folder / "incoming/hauls.csv", index=False)

    printed = " ".join(kotilo(folder, "check", "study.yaml").split())

    assert "no specimen is from them: 'unseen'." in printed


def test_names_reach_the_counts_and_then_the_model(june):
    folder, given = june["folder"], june["given"]
    specimens, table = result(folder, "specimens"), result(folder, "counts")

    named = specimens[specimens["named_by"] == "Aino"]
    assert dict(zip(named["id"], named["name"], strict=True)) == given
    assert table["named_by_hand"].sum() == len(given) >= 30
    assert table["raw"].sum() == 150
    assert table["density_raw"].sum() == 75
    assert set(table["lake"]) == {"Päijänne"}
    assert (june["trained_on"], trained_on(folder)) == (90, 90 + len(given))
    assert "has not learnt the newest names" in june["kept"]
    assert "kotilo review" not in june["last"]
    assert (folder / "names.sqlite").read_bytes() == june["record"]
    assert not due(folder)


def test_retraining_leaves_an_opened_batch_as_it_was(june):
    folder = june["folder"]
    (row,) = result(folder, "batches").itertuples()

    for name, before in june["before"].items():
        assert_frame_equal(result(folder, name), before)
    error = (june["unseen"]["name"] != june["unseen"]["id"].map(TRUTH)).mean()
    assert row.error_low <= error <= row.error_high
    assert result(folder, "specimens")["predicted"].equals(june["unseen"]["predicted"])


def test_deleting_the_results_loses_nothing(june, folder):
    shutil.rmtree(folder / "results")

    run_study(folder)

    for name in ("specimens", "counts", "batches"):
        assert_frame_equal(result(folder, name), result(june["folder"], name))


def test_a_further_batch_refits_nothing_and_redoes_no_other(june, folder):
    drop(folder, "july", BATCHES["july"])
    list_hauls(folder, "june", "july", "august")

    once = dict.fromkeys(("read_batch", "name", "count", *OF_SEASON), 1)
    assert due(folder) == once
    printed = run_study(folder)

    assert_frame_equal(result(folder, "counts", JUNE), june["before"]["counts"])
    models = result(folder, "batches").set_index("batch")["model"]
    assert models[JUNE] != models[JULY]
    assert "150 specimens, in incoming/july.csv" in printed
    assert "august-0" in printed


def test_a_batch_that_is_renamed_sorted_and_copied_is_counted_once(june, folder):
    table = pd.read_csv(folder / JUNE).sort_values("v1")
    (folder / JUNE).unlink()
    table.to_excel(folder / "incoming/06.xlsx", index=False)
    table.to_csv(folder / "incoming/06 copy.csv", index=False)
    both = pd.concat([BATCHES["june"][:20], BATCHES["july"]])
    drop(folder, "july", both)
    list_hauls(folder, "june", "july")

    printed = run_study(folder, "--keep-model")

    def in_order(table):
        table = table.drop(columns="batch")
        return table.sort_values(["sample", "class"], ignore_index=True)

    moved = result(folder, "counts", "incoming/06.xlsx")
    assert_frame_equal(in_order(moved), in_order(june["before"]["counts"]))
    assert result(folder, "specimens")["key"].is_unique
    assert len(result(folder, "specimens")) == 300
    assert "06 copy.csv is passed over, as all its specimens are counted" in printed
    assert "20 rows or photos of incoming/july.csv are also in" in printed
    assert trained_on(folder) == trained_on(june["folder"])


def test_names_of_a_batch_that_is_gone_are_mentioned(june, folder):
    (folder / JUNE).unlink()

    printed = kotilo(folder, "check", "study.yaml")

    assert f"{len(june['given'])} names are of specimens that are in no" in printed
    assert "No batch matches 'incoming/*' yet" in printed


def test_a_tables_names_conflicts_and_renamings_are_a_persons(june, folder):
    config = yaml.safe_load((folder / "study.yaml").read_text())
    config["survey"]["retrain"] = False
    (folder / "study.yaml").write_text(yaml.safe_dump(config))
    (disputed, name), *_ = june["given"].items()
    other = "c00" if name != "c00" else "c01"
    table = pd.read_csv(folder / JUNE)
    unnamed = table["id"][~table["id"].isin(june["given"])].iloc[0]
    table["corrected"] = table["id"].map({disputed: other, unnamed: "c02"})
    table.to_csv(folder / JUNE, index=False)
    Record.of_study(folder).add([Entry("rename", "c02", "Daphnia", "Aino", now())])

    assert set(due(folder)) == {"read_batch", "count", *OF_SEASON}
    printed = run_study(folder)

    specimens = result(folder, "specimens").set_index("id")
    assert specimens.loc[unnamed, ["name", "named_by"]].tolist() == [
        "Daphnia",
        "(table)",
    ]
    assert set(result(folder, "counts")["class"]) == {"c00", "c01", "Daphnia"}
    assert set(result(folder, "conflicts")["named_by"]) == {"Aino", "(table)"}
    assert specimens.index[specimens["conflict"]].tolist() == [disputed]
    assert "1 specimen different names" in printed

    give(folder, "june.csv", {disputed: other}, "Eero", settles=True)
    run_study(folder)

    assert result(folder, "conflicts").empty
    assert result(folder, "specimens").set_index("id").at[disputed, "name"] == other


def test_a_coarse_table_keeps_its_names_when_it_is_edited_and_renamed(tmp_path):
    write_study(tmp_path, data=DATA, survey={"budget": 40})
    FIRST.round(0).to_csv(tmp_path / "named.csv", index=False)
    drop(tmp_path, "june", BATCHES["june"].round(0))
    run_study(tmp_path)
    given = look_at(tmp_path, "june.csv", TRUTH)
    (tmp_path / JUNE).unlink()
    drop(tmp_path, "summer", pd.concat([BATCHES["june"], BATCHES["july"][:9]]).round(0))

    run_study(tmp_path, "--keep-model")

    draws = result(tmp_path, "batches")
    assert draws[["specimens", "named"]].to_numpy().tolist() == [
        [150, len(given)],
        [9, 0],
    ]


def test_the_story_on_photos(tmp_path):
    write_study(tmp_path, data={"path": "named"}, survey={"budget": 10})
    write_photos(tmp_path / "named", 8, size=(160, 120))
    truth = drop_photos(tmp_path, "june", 8, seed=1)
    snakemake(tmp_path)
    given = look_at(tmp_path, "june", truth.get)

    assert not {"decide", "measure_part", "measure"} & set(due(tmp_path))
    run_study(tmp_path)

    before = result(tmp_path, "specimens").set_index("id")
    assert before["name"][before["named_by"] != ""].to_dict() == given
    assert set(before["sample"]) == {"haul0", "haul1"}
    assert trained_on(tmp_path) == 24 + len(given) == 34
    assert not due(tmp_path)
    assert len(opened(tmp_path, "june")[0].training.part.rows) == 24

    (tmp_path / "incoming/june").rename(tmp_path / "incoming/06")
    assert "measure_part" not in due(tmp_path)
    truth = drop_photos(tmp_path, "06", 12, seed=1)
    moved = next(iter(given))
    (tmp_path / "incoming/06" / moved).rename(tmp_path / "incoming/06/haul0/x.jpg")
    run_study(tmp_path, "--keep-model")

    after = result(tmp_path, "specimens").set_index("id")
    assert after.at["haul0/x.jpg", "named_by"] == "Aino"
    old, new = result(tmp_path, "batches").sort_values("named")[::-1].itertuples()
    assert (old.specimens, old.named, new.specimens) == (24, 10, 12)
    assert new.verdict == "not opened" and pd.isna(new.waiting)
    assert new.model != old.model

    assert len(look_at(tmp_path, "06", truth.get)) == 10
    survey, _ = opened(tmp_path, "06")
    photo = photo_of(after.at["haul0/x.jpg", "key"])
    corner = np.array([[2, 2], [22, 2], [22, 22], [2, 22]])
    corners = [corner, corner + np.array([130, 0])]
    survey.record.add([mending(Names(), photo, corners, "Aino")])
    printed = run_study(tmp_path, "--keep-model")

    assert "1 named specimen is no longer found in its photo" in printed
    draws = result(tmp_path, "batches")
    assert (draws["specimens"].sum(), draws["named"].sum()) == (37, 19)
    assert (result(tmp_path, "specimens")["name"] != "").all()


def test_a_survey_can_begin_with_no_names(tmp_path):
    truth = drop_photos(tmp_path, "june", 12, seed=1)
    kotilo(
        tmp_path, "init", "--batches", "incoming/june", "--set", "photos.learned=false"
    )
    config = yaml.safe_load((tmp_path / "study.yaml").read_text())
    assert config["survey"]["batches"] == ["incoming/*"]  # As typed, before a shell.
    write_study(tmp_path, survey=config["survey"])

    printed = run_study(tmp_path)

    survey, batch = opened(tmp_path, "june")
    assert "kotilo review study.yaml" in printed
    assert (survey.model, survey.training, batch.fresh) == (None, None, None)
    assert set(batch.part.rows["id"]) == set(truth)

    give(tmp_path, "june", dict(list(truth.items())[:3]))
    assert "A model needs two classes" in kotilo(tmp_path, "check", "study.yaml")
    give(tmp_path, "june", truth)
    later = drop_photos(tmp_path, "july", 4, seed=2)
    assert due(tmp_path)["measure_part"] == 1
    run_study(tmp_path)

    july = result(tmp_path, "specimens", "incoming/july")
    known = model_file.load(tmp_path / "results/model.kotilo").card.data.photo_set
    assert len(known.sizes["Area"]) == len(truth)
    assert (july["name"] == july["id"].map(later)).mean() > 0.7
    kotilo(
        tmp_path, "predict", "results/model.kotilo", "incoming/july", "--out", "p.csv"
    )
    assert (
        pd.read_csv(tmp_path / "p.csv")["predicted"].tolist() == july["name"].tolist()
    )


def test_a_survey_of_tables_can_begin_with_no_names(tmp_path):
    write_study(tmp_path, survey={"sample": "haul"})
    assert "No batch matches" in run_study(tmp_path)
    for name in ("june", "july"):
        drop(tmp_path, name, BATCHES[name])
    snakemake(tmp_path)
    give(tmp_path, "june.csv", {id: TRUTH(id) for id in BATCHES["june"]["id"][:90]})

    run_study(tmp_path)

    july = result(tmp_path, "specimens", JULY)
    assert (july["name"] == july["id"].map(TRUTH)).mean() > 0.7


def test_a_survey_names_its_own_setting_for_the_samples(tmp_path):
    (tmp_path / "in").mkdir()
    blobs(30).drop(columns="species").to_csv(tmp_path / "in/june.csv", index=False)
    study = {"survey": {"batches": "in/*", "sample": "haul"}}
    (tmp_path / "study.yaml").write_text(yaml.safe_dump(study))

    printed = kotilo(tmp_path, "run", "study.yaml", "--cores", 1, status=2)

    assert "survey.sample" in printed and "--sample" not in printed
