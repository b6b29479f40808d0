import numpy as np
import pytest
import vehicle
from network_checks import blobs, finite_differences, kernel_objective, vehicle_errors

from kotilo.methods import logit
from kotilo.methods.contract import Training
from kotilo.methods.kernels import quasi_newton, softmax

MULTINOM = {"reference": "first", "tolerance": 1e-8}


def fit(training, **settings):
    return logit.fit(training, logit.Settings(**settings), np.random.default_rng(0))


def probabilities(free, X, classes):
    coefficients = np.pad(free, [(0, 0), (classes - free.shape[1], 0)])
    arrays = {"coefficients": coefficients, "input_centre": 0, "input_factor": 1}
    return logit.predict(arrays, X)


def in_double_precision(split, columns, decay, limited):
    X, start = split.training.X[:, columns], [np.zeros((len(columns) + 1, 3))]
    problem = softmax.arrange(
        X, split.training.y, 4, start, decay=decay, dtype=np.float64
    )
    minimum = quasi_newton.minimize(
        problem, start, max_iterations=10_000, tolerance=1e-15, limited=limited
    )
    return probabilities(minimum.layers[0], split.X_test[:, columns], 4)


@pytest.mark.parametrize("limited", [False, True])
@pytest.mark.parametrize(
    ("name", "columns", "decay"),
    [("multinom_decay01", range(18), 0.1), ("logit_4features", [0, 2, 5, 7], 0)],
)
def test_is_wrong_on_as_many_rows_as_multinom(name, columns, decay, limited):
    wrong = [
        split.wrong(in_double_precision(split, list(columns), decay, limited))
        for split in vehicle.splits()
    ]

    assert wrong == vehicle.wrong_in_reference(name)


@pytest.mark.parametrize("optimizer", ["lbfgs", "bfgs"])
def test_gives_the_probabilities_of_multinom(optimizer):
    split = vehicle.splits()[0]

    fitted = fit(split.training, **MULTINOM, decay=0.1, optimizer=optimizer)

    np.testing.assert_allclose(
        logit.predict(fitted.arrays, split.X_test),
        vehicle.probabilities_in_reference("multinom_decay01"),
        atol=1e-3,
    )


@pytest.mark.parametrize("optimizer", ["lbfgs", "bfgs"])
def test_without_a_penalty_errs_like_the_other_optimisers(optimizer):
    errors = vehicle_errors(
        logit, **MULTINOM, decay=0, max_iterations=100, optimizer=optimizer
    )

    assert 0.205 < np.mean(errors) < 0.245


@pytest.mark.parametrize("raw", [False, True])
def test_defaults_beat_multinom_in_any_units(raw):
    multinom = vehicle.reference("vehicle_errors")["multinom_decay01"].mean()

    assert np.mean(vehicle_errors(logit, raw)) < multinom


@pytest.mark.parametrize(("dtype", "within"), [(np.float64, 1e-6), (np.float32, 2e-4)])
@pytest.mark.parametrize(("classes", "free"), [(2, 1), (2, 2), (4, 3), (5, 4), (9, 9)])
def test_gradient_matches_finite_differences(classes, free, dtype, within):
    rng = np.random.default_rng(classes)
    X, y = rng.normal(size=(450, 6)), np.arange(450) % classes
    layers = [rng.normal(size=(7, free))]

    def loss(layers):
        own = probabilities(layers[0], X, classes)[np.arange(450), y]
        return -np.log(own).sum() + 0.3 * (layers[0] ** 2).sum()

    problem = softmax.arrange(X, y, classes, layers, decay=0.3, dtype=dtype)
    value, slopes = kernel_objective(problem, layers)

    assert value == pytest.approx(loss(layers), rel=1e-6)
    expected = finite_differences(loss, layers)
    np.testing.assert_allclose(slopes, expected, atol=within, rtol=0)


def test_by_default_the_order_of_classes_does_not_matter():
    split = vehicle.splits()[0]
    backwards = Training.of(split.training.X, 3 - split.training.y)

    first, second = (
        logit.predict(fit(training).arrays, split.X_test)
        for training in (split.training, backwards)
    )

    np.testing.assert_allclose(first, second[:, ::-1], atol=0.01)


@pytest.mark.parametrize("optimizer", ["lbfgs", "bfgs"])
def test_separated_classes_are_unconverged_without_a_penalty(optimizer):
    training = blobs(60, 4, 3)

    free = fit(training, decay=0, optimizer=optimizer)

    assert not free.converged
    assert (logit.predict(free.arrays, training.X).argmax(axis=1) == training.y).all()
    assert fit(training, optimizer=optimizer).converged


def test_rescaling_leaves_standardized_and_indicator_columns_alone():
    training = vehicle.splits()[0].training
    X = np.column_stack([training.X, np.arange(423) < 5])

    arrays = fit(Training.of(X, training.y)).arrays

    np.testing.assert_allclose(arrays["input_centre"], 0, atol=1e-12)
    np.testing.assert_allclose(arrays["input_factor"], 1, atol=1e-12)
