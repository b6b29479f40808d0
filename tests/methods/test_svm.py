from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import vehicle
from method_cases import blobs, fitted, predicted
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist
from scipy.special import xlogy
from sklearn.svm import SVC

from kotilo.methods import svm
from kotilo.methods.contract import Training
from kotilo.methods.kernels import machines


def votes(training, X, **settings):
    margins = svm.margins(fitted("svm", training, **settings).arrays, X)
    return (margins > 0).sum(axis=2)


def decisions_of_both(training, X, tolerance=1e-3, **settings):
    """Return our decision values and scikit-learn's, a column for each pair."""
    svc = SVC(C=settings["cost"], gamma=settings["gamma"], tol=tolerance)
    svc.set_params(decision_function_shape="ovo").fit(training.X, training.y)
    fit = fitted("svm", training, **settings)
    assert fit.converged
    ours = svm.margins(fit.arrays, X)[:, *np.triu_indices(training.n_classes, 1)]
    sign = -1 if training.n_classes == 2 else 1
    return ours, sign * svc.decision_function(X).reshape(len(X), -1)


@pytest.mark.parametrize("largest_set", [12, 2048])
@pytest.mark.parametrize("classes", [2, 3, 6])
def test_the_optimum_is_that_of_scikit_learn(classes, largest_set, monkeypatch):
    monkeypatch.setattr(machines, "LARGEST_SET", largest_set)
    # Two solvers meet only at the optimum.
    monkeypatch.setattr(machines, "TOLERANCE", 1e-9)
    monkeypatch.setattr(svm, "_PRECISION", np.float64)
    training, X = blobs([25] * classes, 4, apart=1), blobs([9] * classes, 4, seed=1).X
    ours, theirs = decisions_of_both(training, X, 1e-9, cost=3, gamma=0.2)
    assert_allclose(ours, theirs, atol=1e-6)


@pytest.mark.parametrize(
    ("sizes", "cost", "gamma"),
    [([1500, 1200, 40], 10, 0.1), ([1300, 1300], 10, 2), ([900, 1], 0.01, 0.1)],
    ids=["overlapping", "more free weights than a set holds", "a class of one"],
)
def test_a_large_table_gets_the_same_machine_as_from_scikit_learn(sizes, cost, gamma):
    training, X = blobs(sizes, 8, apart=0.3), blobs([70] * 3, 8, seed=1, apart=0.3).X
    assert_allclose(*decisions_of_both(training, X, cost=cost, gamma=gamma), atol=5e-3)


@pytest.mark.parametrize("rows", [40, 400])
def test_a_fit_that_runs_out_of_steps_counts_as_unconverged(rows, monkeypatch):
    monkeypatch.setattr(machines, "MOST_STEPS", 10)
    assert not fitted("svm", blobs([rows, rows], 3, apart=0.3)).converged


@pytest.mark.parametrize("apart", [0, 0.5, 9])
@pytest.mark.parametrize("classes", [2, 7])
def test_the_slope_is_the_likeliest_for_the_held_out_rows(classes, apart):
    rows = blobs([40] * classes, 4, apart=apart)
    arrays = fitted("svm", Training.of(rows.X[::2], rows.y[::2])).arrays
    X, truth = rows.X[1::2], rows.y[1::2]
    doubt = 2 / (len(truth) + 2)
    targets = (1 - doubt) * np.eye(classes)[truth] + doubt / classes
    slopes = np.geomspace(0.05, 150, 400)
    tried = [svm.predict({**arrays, "slope": slope}, X) for slope in slopes]
    best = slopes[np.argmax([xlogy(targets, each).sum() for each in tried])]

    found = svm._calibrate([(svm.margins(arrays, X), truth)])

    assert found == pytest.approx(best, rel=0.03)


def test_support_vectors_saved_in_double_precision_are_used_in_it():
    training = blobs([30, 30], 5, apart=0.5)
    arrays = dict(fitted("svm", training).arrays)
    arrays["vectors"] = arrays["vectors"].astype(float) + 1e-9
    points = (training.X - arrays["centre"]) * arrays["scale"]
    kernel = np.exp(-cdist(points, arrays["vectors"], "sqeuclidean"))
    signed = arrays["weights"][:, 1] - arrays["weights"][:, 0]
    expected = kernel @ signed + arrays["biases"][0, 1]
    assert_allclose(svm.margins(arrays, training.X)[:, 0, 1], expected, atol=1e-11)


def test_votes_are_those_of_r_which_numbers_classes_as_they_appear():
    wrong, wrong_in_order = [], []
    for split in vehicle.splits():
        wrong.append(split.wrong(votes(split.training, split.X_test, cost=1)))
        y, classes = pd.factorize(split.training.y)
        tally = votes(Training.of(split.training.X, y), split.X_test, cost=1)
        wrong_in_order.append((classes[tally.argmax(axis=1)] != split.y_test).sum())
    assert_allclose(wrong, vehicle.wrong_in_reference("svm"), rtol=0, atol=2)
    assert wrong_in_order == vehicle.wrong_in_reference("svm")


@pytest.mark.parametrize("cost", [1, 10])
def test_probabilities_are_calibrated_and_err_no_more_than_r(cost):
    splits = vehicle.splits()
    found = np.vstack(
        [predicted("svm", s.training, s.X_test, cost=cost) for s in splits]
    )
    right = found.argmax(axis=1) == np.concatenate([s.y_test for s in splits])
    assert abs(found.max(axis=1).mean() - right.mean()) < 0.03
    assert 1 - right.mean() < vehicle.reference("vehicle_errors")["svm"].mean() + 0.005


def test_copies_of_a_row_do_not_make_it_confident_about_noise():
    X = blobs([50, 50], 10, seed=100, apart=0).X
    units = np.repeat(np.arange(60), 4)
    confidence = []
    for seed in range(10):
        noise = blobs([30, 30], 10, seed, apart=0)
        copied = Training.of(noise.X[units], noise.y[units])
        both = replace(copied, units=units), copied
        confidence.append([predicted("svm", t, X).max(axis=1).mean() for t in both])
    grouped, ungrouped = np.mean(confidence, axis=0)
    assert grouped < 0.6
    assert ungrouped > 0.7
