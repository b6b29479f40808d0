import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.inspection import permutation_importance
from sklearn.metrics import roc_auc_score, roc_curve

from kotilo.analysis import roc
from kotilo.analysis.importance import importance
from kotilo.experiment.recipe import Learner, Recipe
from kotilo.resample.sample import Sample


def simulated(seed, rows, copies=0):
    """Return two classes that differ much in v0, a little in v1, and not in v2."""
    rng = np.random.default_rng(seed)
    y = np.arange(rows) % 2
    X = rng.normal(size=(rows, 3)) + np.outer(y, [2.5, 1.2, 0])
    X = np.c_[X, X[:, [0] * copies] + rng.normal(0, 0.1, (rows, copies))]
    names = [f"v{j}" for j in range(X.shape[1])]
    return Sample(X, y, np.arange(rows), np.arange(rows), ["a", "b"], names, {})


def table_of(sample, method="lda", rank_by="error"):
    recipe = Recipe(learners=[Learner(method=method)])
    return importance(recipe, sample, rank_by, 1).set_index("variable")


def test_it_is_scikit_learns_on_new_rows_and_its_intervals_cover_that():
    fitted, new = simulated(100, 320), simulated(101, 20_000)
    lda = LinearDiscriminantAnalysis().fit(fitted.X, fitted.y)
    theirs = permutation_importance(lda, new.X, new.y, random_state=0).importances_mean

    tables = [table_of(simulated(seed, 400)).sort_index() for seed in range(20)]

    assert_allclose(np.mean([t["importance"] for t in tables], 0), theirs, atol=0.02)
    assert np.mean([(t["low"] < theirs) & (theirs < t["high"]) for t in tables]) > 0.9


@pytest.mark.parametrize("rank_by", ["error", "balanced_error", "macro_f1", "log_loss"])
def test_near_copies_do_not_hide_each_other(rank_by):
    table = table_of(simulated(0, 200, copies=5), "knn", rank_by)

    assert set(table.index[:6]) == {"v0", "v3", "v4", "v5", "v6", "v7"}
    assert set(table["set"][:6]) == {"v0"} and table["low"]["v0"] > 0.15
    assert table["importance"].is_monotonic_decreasing


def test_a_method_that_memorizes_noise_leans_on_nothing():
    sample = simulated(0, 200)
    sample.X[:] = np.random.default_rng(1).normal(size=sample.X.shape)

    assert (table_of(sample, "knn_weighted")["low"] < 0).all()


def test_a_roc_curve_with_ties_is_scikit_learns():
    rng = np.random.default_rng(0)
    own = rng.random(200) < 0.3
    scores = (rng.normal(size=200) + own).round(1)

    false, true = roc.curve(scores, own)

    assert_allclose([false, true], roc_curve(own, scores, drop_intermediate=False)[:2])
    assert_allclose(np.trapezoid(true, false), roc_auc_score(own, scores))
