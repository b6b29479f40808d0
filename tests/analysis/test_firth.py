"""Firth's fit against closed forms, and against a plain search of its definition."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import optimize, stats
from statsmodels.discrete.discrete_model import MNLogit

from kotilo.analysis import firth
from kotilo.analysis.coefficients import fit_to_show
from kotilo.experiment.recipe import Learner, Recipe
from kotilo.methods.logit_newton import orthogonal_design
from kotilo.resample.sample import Sample
from kotilo.resample.settings import StandardizeSettings
from kotilo.specimens.prepare import prepare
from kotilo.specimens.settings import DataSettings
from kotilo.tables.table import CellTable


def test_in_a_table_of_counts_it_adds_a_half_to_each_cell():
    counts = np.array([[7, 0, 3], [2, 9, 0]])
    x, y = (
        np.repeat(each.ravel(), counts.ravel()) for each in np.indices(counts.shape)
    )

    fit = firth.infer(np.c_[np.ones(len(x)), x], y, np.eye(2))

    logs = np.log((counts[:, 1:] + 0.5) / (counts[:, :1] + 0.5))
    assert_allclose(fit.estimate, np.c_[logs[0], logs[1] - logs[0]].ravel(), atol=1e-3)
    assert fit.converged and fit.profiled


@pytest.mark.parametrize("classes", [2, 3])
def test_under_separation_it_profiles_statsmodels_likelihood(classes):
    rng = np.random.default_rng(classes)
    y = np.arange(30) % classes
    X = np.c_[np.ones(30), y + rng.uniform(-0.4, 0.4, 30), rng.normal(size=30)]
    model = MNLogit(y, X)

    def loss(params):
        return -model.loglike(params) - np.linalg.slogdet(-model.hessian(params))[1] / 2

    def deviance(j, value):
        start = np.delete(best.x, j)
        for at in np.linspace(best.x[j], value, 6)[1:]:
            own = optimize.minimize(lambda x, at=at: loss(np.insert(x, j, at)), start)
            start = own.x
        return 2 * (own.fun - best.fun)

    fit = firth.infer(X, y, np.eye(3))

    best = optimize.minimize(loss, np.zeros(3 * (classes - 1)))
    assert_allclose(fit.estimate, best.x, atol=5e-3)
    for j in (1, 2):
        ends = [deviance(j, fit.low[j]), deviance(j, fit.high[j])]
        assert_allclose(ends, stats.chi2.isf(0.05, 1), atol=0.01)
        assert_allclose(fit.p_value[j], stats.chi2.sf(deviance(j, 0), 1), rtol=0.01)
    assert fit.p_value[1] < 0.001 and fit.low[1] > 0


@pytest.mark.parametrize(
    ("scaling", "per"),
    [
        ({}, "transformed SD"),
        ({"yeo_johnson": False}, "SD"),
        ({"enabled": False}, "unit"),
    ],
)
def test_terms_say_what_a_step_is_and_name_reference_levels(scaling, per):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {"species": ["a", "b"] * 20, "lip": rng.choice(["no", "yes"], 40)}
    )
    frame["size"] = rng.lognormal(size=40) + 30 * (frame["species"] == "a")
    settings = DataSettings(path=".", label="species", categorical="lip")
    sample = Sample.of(prepare(CellTable.of(frame, "t"), settings))
    learners = [Learner(method="logit_newton")]

    recipe = Recipe(learners=learners, standardize=StandardizeSettings(**scaling))
    tables = fit_to_show(recipe, sample, 1)

    ratios = tables["odds_ratios"].set_index("term")
    assert ratios["per"].to_dict() == {"lip: no": "level", "size": per}
    assert ratios["reference_level"]["lip: no"] == "yes"
    assert 1 < ratios["low"]["size"] < ratios["odds_ratio"]["size"] < np.inf
    estimates = tables["coefficients"].set_index("term")
    assert set(estimates["estimator"]) == {"Firth"}
    assert_allclose(np.exp(estimates["estimate"][ratios.index]), ratios["odds_ratio"])


@pytest.mark.parametrize("seed", [3, 11])
def test_of_several_peaks_the_tests_are_made_against_the_highest(seed):
    leaves = pd.read_csv(Path(__file__).parents[2] / "resources/leaves.csv")
    four = np.random.default_rng(seed).choice(leaves["species"].unique(), 4, False)
    rows = leaves[leaves["species"].isin(four)].groupby("species").head(25)
    y, X = pd.factorize(rows.pop("species"))[0], rows.iloc[:, :7]
    design, to_columns, _ = orthogonal_design(((X - X.mean()) / X.std()).to_numpy())

    fit = firth.infer(design, (y + 1) % 4, to_columns)

    assert fit.converged and (fit.p_value < 1).all()
    assert ((fit.low * fit.high > 0) == (fit.p_value < 0.05)).all()
