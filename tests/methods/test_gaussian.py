import numpy as np
import pytest
import vehicle
from method_cases import blobs, error, leaves, predicted
from numpy.random import default_rng as rng_of
from numpy.testing import assert_allclose
from scipy.special import softmax
from scipy.stats import multivariate_normal
from sklearn.datasets import load_iris

from kotilo.core.errors import UserError
from kotilo.methods import qda
from kotilo.methods.contract import Training
from kotilo.methods.shared.gaussian import Moments, best_correlation_shrinkage

GAUSSIAN = ["lda", "qda", "naive_bayes"]


@pytest.mark.parametrize(("name", "rows"), [("lda", 0), ("qda", 0), ("naive_bayes", 2)])
def test_without_shrinkage_is_wrong_on_as_many_rows_as_r(name, rows):
    wrong = [
        split.wrong(predicted(name, split.training, split.X_test, shrinkage=0))
        for split in vehicle.splits()
    ]
    assert_allclose(wrong, vehicle.wrong_in_reference(name), rtol=0, atol=rows)


@pytest.mark.parametrize("name", GAUSSIAN)
def test_without_shrinkage_gives_the_probabilities_of_r(name):
    split = vehicle.splits()[0]
    found = predicted(name, split.training, split.X_test, shrinkage=0)
    assert_allclose(found, vehicle.probabilities_in_reference(name), rtol=0, atol=1e-6)


@pytest.mark.parametrize("name", ["lda", "qda"])
def test_gives_the_probabilities_of_r_on_iris(name):
    X, y = load_iris(return_X_y=True)
    expected = vehicle.reference("iris_probabilities").filter(like=name)
    found = predicted(name, Training.of(X, y), X, shrinkage=0)
    assert_allclose(found, expected, rtol=0, atol=1e-6)


@pytest.mark.parametrize("name", GAUSSIAN)
def test_units_and_constant_columns_do_not_matter(name):
    training, X = blobs([20, 30, 8], 4, apart=1), blobs([5, 5, 5], 4, seed=1).X

    def recode(X, constant):
        return np.column_stack([X * [1e-7, 1, 1e7, 3] + 0.1, np.full(len(X), constant)])

    other = Training.of(recode(training.X, 0.1), training.y)
    assert_allclose(
        predicted(name, other, recode(X, 7)), predicted(name, training, X), atol=1e-6
    )


@pytest.mark.parametrize("name", ["lda", "qda"])
def test_without_shrinkage_a_collinear_column_is_dropped(name):
    training = blobs([30, 30], 3, apart=0.5)
    wide = np.column_stack([training.X, training.X @ [1, 2, 3]])
    assert_allclose(
        predicted(name, Training.of(wide, training.y), wide, shrinkage=0),
        predicted(name, training, training.X, shrinkage=0),
        atol=1e-9,
    )


@pytest.mark.parametrize("name", GAUSSIAN)
def test_a_column_constant_within_classes_is_used(name):
    noise = blobs([15, 15], 3, apart=0)
    training = Training.of(np.column_stack([noise.X, noise.y]), noise.y)
    assert error(name, training, training) == 0


@pytest.mark.parametrize("name", ["lda", "qda"])
@pytest.mark.parametrize("columns", [26, 200])
def test_defaults_work_with_few_specimens_for_the_features(name, columns):
    training = blobs([10, 10, 10], columns, apart=0.8)
    assert error(name, training, blobs([100] * 3, columns, seed=1, apart=0.8)) < 0.05


def test_unshrunk_qda_names_the_remedy_for_a_small_class():
    with pytest.raises(UserError, match=r"class of 4 specimens with 5 features.*auto"):
        predicted("qda", blobs([30, 4], 5), np.zeros((1, 5)), shrinkage=0)


def test_default_qda_beats_lda_on_the_example_and_on_vehicles():
    assert error("qda", *leaves()) < error("lda", *leaves()) < 0.08
    errors = [
        split.error(predicted("qda", split.training, split.X_test))
        for split in vehicle.splits()
    ]
    assert np.mean(errors) < vehicle.reference("vehicle_errors")["qda"].mean() + 0.01


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("name", ["lda", "qda"])
def test_a_wide_table_gets_the_probabilities_of_the_full_covariances(name, seed):
    rng = np.random.default_rng(seed)
    y = np.arange(18) % 3
    X = rng.normal(size=(18, 40)) + 0.3 * rng.normal(size=(3, 40))[y]
    X[:, 0], X[1] = y == 2, X[4]  # Constant within classes, and a copied row.
    new = rng.normal(size=(30, 40)) * 0.2
    new[:, 0] = 0
    training = Training.of(X, y)

    moments = Moments(training)
    pooled = 0.4 if name == "lda" else best_correlation_shrinkage(training, rng_of(0))
    common = (1 - pooled) * moments.residuals.T @ moments.residuals / 15
    np.fill_diagonal(common, 1)
    logs = []
    for code, mean in enumerate(moments.means):
        own = common if name == "lda" else np.cov((X * moments.weights)[y == code].T)
        density = multivariate_normal(cov=0.6 * own + 0.4 * common)
        logs.append(density.logpdf((new - mean) * moments.weights))

    found = predicted(name, training, new, shrinkage=0.4)
    assert_allclose(found, softmax(np.transpose(logs), axis=1), rtol=0, atol=1e-6)


def test_qda_tries_its_shrinkages_by_the_probabilities_that_they_would_give():
    rng = np.random.default_rng(0)
    y = np.repeat(np.arange(4), [1, 2, 7, 40])
    training, X = Training.of(rng.normal(size=(50, 12)), y), rng.normal(size=(9, 12))
    pooled = best_correlation_shrinkage(training, np.random.default_rng(1))
    moments = Moments(training)

    tried = softmax(qda._Classes(moments).scores(moments.on_axes(X), pooled), axis=-1)

    for shrinkage, found in zip(qda._SHRINKAGES, tried, strict=True):
        settings = qda.Settings(shrinkage=shrinkage)
        fit = qda.fit(training, settings, np.random.default_rng(1))
        np.testing.assert_allclose(found, qda.predict(fit.arrays, X), atol=1e-8)
