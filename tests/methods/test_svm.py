from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import vehicle
from method_cases import blobs, fitted, predicted
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.svm import SVC

from kotilo.methods import svm
from kotilo.methods.contract import Training


def votes(training, X, **settings):
    margins = svm.margins(fitted("svm", training, **settings).arrays, X)
    return (margins > 0).sum(axis=2)


@pytest.mark.parametrize("shared", [0, 3000])
@pytest.mark.parametrize("classes", [2, 3, 6])
def test_the_arrays_give_the_decision_values_of_scikit_learn(
    classes, shared, monkeypatch
):
    monkeypatch.setattr(svm, "_MOST_ROWS_SHARED", shared)
    training, X = blobs([25] * classes, 4, apart=1), blobs([9] * classes, 4, seed=1).X
    svc = SVC(C=3, gamma=0.2, decision_function_shape="ovo")
    if shared:  # Two solvers meet only at the optimum.
        monkeypatch.setattr("kotilo.methods.kernels.smo.TOLERANCE", 1e-9)
        svc.set_params(tol=1e-9)
    svc.fit(training.X, training.y)
    margins = svm.margins(fitted("svm", training, cost=3, gamma=0.2).arrays, X)
    first, second = np.triu_indices(classes, 1)
    expected = svc.decision_function(X).reshape(len(X), -1) * (
        -1 if classes == 2 else 1
    )
    assert_allclose(margins[:, first, second], expected, atol=1e-6)
    assert_array_equal((margins > 0).sum(axis=2).argmax(axis=1), svc.predict(X))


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
