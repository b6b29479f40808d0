"""The studies in config/, and the manual's commands."""

import os
import re
import shutil

import pandas as pd
import yaml
from legibility import collisions
from simulated_tables import SNAILS, snails
from workflows import BIN, ROOT, Lab, run


def config(name):
    return yaml.safe_load((ROOT / "config" / f"{name}.yaml").read_text("utf-8"))


def test_the_thesis_study_runs_on_simulated_snails(tmp_path):
    """With fewer splits; benchmarks/thesis.py runs it at full size."""
    study = config("thesis")
    sizes = (
        study["splits"]["repeats"],
        study["duel"]["repeats"],
        study["subsets"]["count"],
    )
    assert sizes == (100, 1000, 1000)
    study["data"]["path"] = "data.csv"
    study["splits"]["repeats"] = study["subsets"]["repeats"] = study["duel"][
        "repeats"
    ] = 3
    lab = Lab.of(tmp_path, snails(), **study | {"model": {"repeats": 1}})

    lab.snakemake(cores=2)

    errors = lab.table("errors").set_index("experiment")
    listed = errors["variables"].isin(["sas_7", "stepclass_11"])
    assert (errors["optimistic"] == listed).all() and errors["rank"][
        listed
    ].isna().all()
    assert (
        errors["mean_error"].drop("majority").max() < errors["mean_error"]["majority"]
    )
    assert (lab.table("columns")["role"] == "number").sum() == 65
    assert lab.table("classes")["specimens"].tolist() == list(SNAILS.values())
    assert (lab.table("correlations").iloc[:, 1:] > 0.98).sum(axis=None) > 3 * 65
    assert len(lab.table("subsets")) == 1000
    assert len(lab.table("sweep/hidden_11_variables")) == 62
    assert lab.table("duel")["optimistic"][0]
    assert collisions(lab) == {}


def test_the_iris_study_makes_the_slides_items(tmp_path):
    study = config("iris")
    study["data"]["path"] = str(ROOT / "resources" / "iris.csv")
    lab = Lab(tmp_path, study)

    lab.snakemake(cores=2)

    errors = lab.table("errors").set_index("experiment")["mean_error"]
    assert errors["knn (petals)"] < errors["knn"] < 0.08
    assert set(lab.table("confusion_one_split")["total"]) == {25}
    assert lab.table("neighbours")["scale"].value_counts().tolist() == [10, 10]
    assert lab.table("sweep/k")["value"].tolist() == list(range(1, 31))
    assert (lab.results / "figures" / "scatter_matrix.png").exists()


def test_the_tutorials_commands_work(tmp_path):
    page = (ROOT / "docs" / "tutorial.md").read_text("utf-8")
    shutil.copytree(ROOT / "resources" / "tutorial", tmp_path, dirs_exist_ok=True)
    path = {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"}

    # The page waits for a person, so tests/review/ drives it in a browser instead.
    for commands in re.findall(r"```sh\n(.*?)```", page, re.S):
        if not commands.startswith("kotilo review"):
            run(tmp_path, "sh", "-ec", commands, env=path)

    named = pd.read_excel(tmp_path / "named.xlsx", engine="calamine")
    truth = pd.read_csv(ROOT / "resources/leaves.csv")["species"][2::4].to_numpy()
    assert (named["predicted"] == truth)[~named["review"]].mean() > 0.93
    assert pd.read_csv(tmp_path / "counts.csv")["raw"].sum() == len(truth)


def test_the_notebook_pages_python_works(tmp_path, monkeypatch):
    page = (ROOT / "docs" / "notebooks.md").read_text("utf-8")
    shutil.copytree(ROOT / "resources/tutorial", tmp_path / "resources/tutorial")
    monkeypatch.chdir(tmp_path)
    names = {}

    for cell in re.findall(r"```python\n(.*?)```", page, re.S):
        exec(cell, names)

    assert names["named"]["review"].sum() == 50
    assert names["counts"]["raw"].sum() == len(names["new"])
    assert names["counts"]["low"].notna().all()
