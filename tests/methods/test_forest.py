import numpy as np
import pytest
import vehicle
from method_cases import blobs, fitted, predicted
from numpy.testing import assert_allclose
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier

from kotilo.methods import forest


@pytest.mark.parametrize("kind", [RandomForestClassifier, ExtraTreesClassifier])
@pytest.mark.parametrize("min_leaf", [1, 4])
def test_the_arrays_predict_as_scikit_learn_even_at_the_cuts(kind, min_leaf):
    training = blobs([80, 60, 5], 3, apart=0.7)
    grown = kind(12, min_samples_leaf=min_leaf, random_state=0)
    grown.fit(training.X, training.y)
    cuts = np.concatenate([tree.tree_.threshold for tree in grown.estimators_])
    X = np.random.default_rng(0).choice(cuts, (5000, 3))
    arrays = forest.export(grown.estimators_, 3)
    assert_allclose(forest.predict(arrays, X), grown.predict_proba(X), atol=1e-7)


def test_500_trees_with_the_best_cuts_err_as_much_as_r():
    errors = [
        split.error(
            predicted(
                "forest", split.training, split.X_test, trees=500, cuts="best", seed=i
            )
        )
        for i, split in enumerate(vehicle.splits())
    ]
    assert np.mean(errors) == pytest.approx(0.255, abs=0.006)


def test_trees_differ_and_more_features_than_columns_means_all():
    training = blobs([30, 30], 2, apart=0.3)
    found = predicted("forest", training, training.X + 0.3, trees=20, features=50)
    assert len(np.unique(found[:, 0])) > 10


def test_a_tree_that_points_backwards_ends():
    training = blobs([30, 30], 2)
    arrays = dict(fitted("forest", training, trees=3).arrays)
    arrays["skip"] = np.full_like(arrays["skip"], -50)
    with pytest.raises(IndexError, match="out of bounds"):
        forest.predict(arrays, training.X)


@pytest.mark.parametrize("min_leaf", [1, 5])
def test_random_cuts_give_the_probabilities_of_scikit_learns_extra_trees(min_leaf):
    training, X = blobs([60, 40, 8], 9, apart=0.6), blobs([50] * 3, 9, seed=1).X
    training.X[:, :2], training.X[:, 2] = 1, training.X[:, 2].round()

    theirs = ExtraTreesClassifier(600, min_samples_leaf=min_leaf, random_state=0)
    theirs.fit(training.X, training.y)
    arrays = fitted("forest", training, trees=600, min_leaf=min_leaf).arrays

    # Two forests of 600 trees differ by at most this much by chance.
    assert np.abs(forest.predict(arrays, X) - theirs.predict_proba(X)).mean() < 0.025
    nodes = [tree.tree_.node_count for tree in theirs.estimators_]
    se = np.std(nodes) * np.sqrt(2 / 600)
    assert len(arrays["skip"]) / 600 == pytest.approx(np.mean(nodes), abs=3 * se)


@pytest.mark.parametrize("features", [1, 20, 50])
def test_the_one_column_that_varies_is_found_among_many(features):
    training = blobs([20, 20], 50)
    training.X[:] = 0
    training.X[:, 37] = training.y
    arrays = fitted("forest", training, trees=30, features=features).arrays
    assert arrays["feature"][arrays["roots"]].tolist() == [37] * 30
    assert_allclose(forest.predict(arrays, training.X), np.eye(2)[training.y])


def test_rows_that_no_cut_parts_share_their_leaf_however_the_trees_are_batched(
    monkeypatch,
):
    training = blobs([30, 10], 2)
    training.X[:] = np.arange(40)[:, None] % 2
    whole = fitted("forest", training, trees=7).arrays
    monkeypatch.setattr("kotilo.methods.kernels.trees.CELLS_AT_ONCE", 200)

    batched = fitted("forest", training, trees=7).arrays

    assert_allclose(forest.predict(batched, training.X), [[0.75, 0.25]] * 40)
    assert all(np.array_equal(batched[name], whole[name]) for name in whole)
