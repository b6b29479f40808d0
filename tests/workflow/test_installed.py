"""kotilo from a wheel and from a git URL, away from the checkout."""

import os
import shutil
import sys

import pandas as pd
import pytest
from simulated_tables import blobs
from viewers import require
from workflows import ROOT, copy_checkout, run


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_kotilo_runs_from_any_folder(tmp_path, source):
    uv = os.environ.get("UV") or require("uv", "none: pip install uv")
    checkout = copy_checkout(tmp_path / "checkout")
    if source == "wheel":
        run(checkout, uv, "build", "--out-dir", tmp_path)
        (package,) = tmp_path.glob("*.whl")
    else:
        who = ("-c", "user.name=test", "-c", "user.email=test@example.org")
        for step in (["init"], ["add", "."], [*who, "commit", "-m", "test"]):
            run(checkout, "git", *step)
        package = f"git+{checkout.as_uri()}"
    environment, work = tmp_path / "my {tools}", tmp_path / "my {data} $HOME"
    run(tmp_path, uv, "venv", "--python", sys.executable, environment)
    run(tmp_path, uv, "pip", "install", "--python", environment, package)
    shutil.rmtree(checkout)
    work.mkdir()
    blobs().to_csv(work / "snails {1}.csv", index=False)
    command = environment / "bin" / "kotilo"

    run(
        work,
        *(command, "run", "snails {1}.csv", "--label", "species", "--out", "it's out"),
        *("--methods", "logit", "--repeats", 2, "--set", "model.repeats=1"),
        env={"PYTHONDONTWRITEBYTECODE": "", "PYTHONPATH": ""},
    )
    run(
        work,
        command,
        "predict",
        "it's out/model.kotilo",
        "snails {1}.csv",
        "--out",
        "a.csv",
    )

    errors = pd.read_csv(work / "it's out" / "tables" / "errors.csv")
    assert errors["method"].tolist() == ["logit", "majority"]
    named = pd.read_csv(work / "a.csv")
    assert (named["predicted"] == named["species"]).mean() > 0.8
    assert not (work / ".snakemake").exists()
    page = {file.name for file in environment.glob("**/kotilo/review/static/*")}
    assert page == {file.name for file in ROOT.glob("src/kotilo/review/static/*")}
