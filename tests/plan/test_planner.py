import re

import pytest
from simulated_tables import blobs
from workflows import Lab, kotilo

from kotilo.launch import duration
from kotilo.plan.analyses.registry import ANALYSES
from kotilo.plan.planner import make_plan
from kotilo.study.settings import Study
from kotilo.study.yaml_file import load_study


def test_a_selection_among_columns_a_set_under_a_method_and_an_own_module(
    tmp_path,
):
    table = blobs(apart=1.5)
    among = list(table.select_dtypes("number"))[1:4]
    lab = Lab.of(
        tmp_path / "studies",
        table,
        variables={"stepwise_lda": {"columns": among}},
        methods={"lda": {"variables": ["all", "stepwise_lda"]}, "mine.Mine": {}},
    )
    (lab.folder / "helping.py").write_text("from sklearn.naive_bayes import GaussianNB")
    (lab.folder / "mine.py").write_text(
        "import helping\nclass Mine(helping.GaussianNB): pass"
    )
    lab.command()

    kotilo(tmp_path, "run", "studies/study.yaml", "--out", lab.results)

    chosen = lab.table("selection").query("share > 0")["variable"]
    assert set() < set(chosen) <= set(among)
    assert len(lab.table("method_by_variables")) == 3
    assert lab.table("errors")["failed"].sum() == 0
    (lab.folder / "helping.py").write_text("from sklearn.naive_bayes import *")
    assert lab.jobs("--dry-run").count("fit") == 1


@pytest.mark.parametrize("methods", [{}, {"methods": ["lda"]}, {"methods": ["knn"]}])
def test_full_says_what_is_too_heavy_and_sweeps_none_of_it(tmp_path, methods):
    blobs(200_001, 2).to_parquet(tmp_path / "huge.parquet")
    data = {"path": str(tmp_path / "huge.parquet"), "label": "species"}

    plan, _ = make_plan(load_study({"data": data, **methods}), tmp_path, full=True)

    named = methods == {"methods": ["knn"]}
    assert "forest are too heavy" in plan.notice
    assert ("knn" in plan.notice) != named
    assert any("sweeping k" in s.description for s in plan.steps.values()) == named


def test_full_gives_every_analysis_its_steps(tmp_path):
    blobs().to_csv(tmp_path / "a.csv", index=False)
    study = load_study({"data": {"path": str(tmp_path / "a.csv"), "label": "species"}})

    plan, _ = make_plan(study, tmp_path, full=True)

    planned = plan.by_key[plan.key].task["contents"]["analyses"]
    assert list(planned) == [analysis.name for analysis in ANALYSES]
    assert all(a.name in Study.model_fields and a.comment for a in ANALYSES if a.full)


def test_a_long_run_says_how_long_and_what_would_shorten_it(tmp_path):
    blobs().to_csv(tmp_path / "a.csv", index=False)
    config = {"data": {"path": str(tmp_path / "a.csv"), "label": "species"}}
    methods = {"lda": {}, "backprop": {"epochs": 500_000}}
    long = config | {"methods": methods, "splits": {"repeats": 20_000}}

    said = [
        duration.warning(make_plan(load_study(each), tmp_path)[0].pending(tmp_path), 2)
        for each in (config, long)
    ]

    assert said[0] == ""
    assert re.search(r"roughly \d+ min on 2 cores.*leave backprop out", said[1])
