import numpy as np
import pytest

from kotilo.methods import logit, network
from kotilo.methods.contract import Training
from kotilo.methods.shared import span


@pytest.mark.parametrize("size", [1e-8, 1, 1e150])
def test_layers_give_the_same_sums_on_either_axes(size):
    rng = np.random.default_rng(0)
    X = size * rng.normal(size=(9, 40))
    X[1] = X[2]
    inputs, start = span.Span(X), rng.normal(size=(41, 3))
    trained = rng.normal(size=(9, 3))

    assert inputs.X.shape == (9, 8)
    np.testing.assert_allclose(inputs.X @ inputs.narrow(start)[1:], X @ start[1:])
    for beyond in (None, start):
        wide = inputs.widen(trained, beyond)
        np.testing.assert_allclose(X @ wide[1:], inputs.X @ trained[1:])
        np.testing.assert_allclose(wide[0], trained[0])


@pytest.mark.parametrize(
    ("method", "given"),
    [
        (logit, {"tolerance": 1e-9}),
        (logit, {"tolerance": 1e-9, "reference": "first"}),
        (network, {"hidden": 1, "decay": 1, "tolerance": 1e-9, "start_range": 0.05}),
        (network, {"decay": 0, "max_iterations": 4, "optimizer": "bfgs"}),
    ],
)
def test_a_wide_table_is_fitted_as_on_all_its_columns(method, given, monkeypatch):
    rng = np.random.default_rng(0)
    y = np.arange(40) % 2
    X = rng.normal(size=(40, 90)) + 0.4 * rng.normal(size=(2, 90))[y]

    def probabilities():
        training, settings = Training.of(X[:20], y[:20]), method.Settings(**given)
        fit = method.fit(training, settings, np.random.default_rng(1))
        return method.predict(fit.arrays, X[20:])

    in_span = probabilities()
    monkeypatch.setattr(span, "WIDE", 100)

    assert np.ptp(in_span[:, 0]) > 0.2
    np.testing.assert_allclose(in_span, probabilities(), atol=0.01)
