"""The whole workflow on the splits that R and Weka were run on."""

import numpy as np
import pandas as pd
import pytest
from vehicle import reference
from workflows import Lab

from kotilo.store import cache

AS_R = {"max_iterations": 100, "tolerance": 1e-8, "optimizer": "bfgs"}
METHODS = {
    "nnet_decay0": {"method": "network", "hidden": 14, "decay": 0, **AS_R},
    "nnet_decay01": {"method": "network", "hidden": 14, "decay": 0.1, **AS_R},
    "weka_mlp": {"method": "backprop"},
    "multinom": {"method": "logit", "decay": 0, "reference": "first", **AS_R},
    "vglm": {"method": "logit_newton"},
    "logit_4features": {"method": "logit_newton", "variables": "four"},
    "lda": {"shrinkage": 0},
    "qda": {"shrinkage": 0},
    "knn": {},
}


@pytest.fixture(scope="module")
def errors(tmp_path_factory):
    """Return kotilo's error and the reference's, by split and method."""
    table = reference("vehicle")
    lab = Lab.of(
        tmp_path_factory.mktemp("vehicle"),
        table,
        data={"label": "Class"},
        splits={"repeats": 20},
        standardize={"yeo_johnson": False},
        methods={name: {"variables": "all"} | own for name, own in METHODS.items()},
        variables={"four": table.columns[[0, 2, 5, 7]].tolist()},
    )
    lab.snakemake("--until", "splits")
    training = reference("vehicle_splits").set_index("split")
    tested = [
        (split, row)
        for split, rows in training.iterrows()
        for row in np.setdiff1d(table.index, rows)
    ]
    splits = pd.DataFrame(tested, columns=["split", "row"])
    splits.to_parquet(lab.step("splits") / "splits.parquet")
    cache.list_contents(lab.step("splits"))
    lab.scored()
    found = pd.read_parquet(lab.step("aggregate") / "splits.parquet")
    found = found.pivot(index="split", columns="experiment", values="error")
    found.columns = found.columns.str.removesuffix(" (four)")
    return found, reference("vehicle_errors")


@pytest.mark.parametrize("method", ["lda", "qda", "logit_4features"])
def test_as_many_rows_are_wrong_on_every_split(errors, method):
    found, expected = errors

    assert (found[method] * 423).round().tolist() == (
        expected[method] * 423
    ).round().tolist()


@pytest.mark.parametrize(
    ("method", "mean", "band"),
    [
        ("nnet_decay0", 0.246, 0.015),
        ("nnet_decay01", 0.188, 0.012),
        ("weka_mlp", 0.203, 0.022),
        ("multinom", 0.225, 0.02),
        ("vglm", 0.225, 0.02),
    ],
)
def test_the_mean_error_is_within_the_tools_band(errors, method, mean, band):
    assert errors[0][method].mean() == pytest.approx(mean, abs=band)


def test_neighbours_err_between_winning_and_losing_every_tie(errors):
    found, expected = errors

    assert (
        found["knn"]
        .between(expected["knn5_min"] - 1e-7, expected["knn5_max"] + 1e-7)
        .all()
    )
