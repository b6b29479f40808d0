import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from kotilo.experiment import rounding
from kotilo.methods.shared.rowwise import decide, softmax


@pytest.mark.parametrize("sureness", [1e-7, 1, 8, 300])
def test_rounding_keeps_seven_decimals_the_logs_and_the_order(sureness):
    rng = np.random.default_rng(0)
    y = rng.integers(5, size=2000)
    exact = softmax(sureness * (rng.normal(size=(2000, 5)) + np.eye(5)[y]))

    rounded = rounding.to_score(exact, np.full(5, 0.2))

    np.testing.assert_allclose(rounded, exact, atol=3e-8, rtol=0)
    np.testing.assert_allclose(rounded, exact, atol=1e-320, rtol=2e-3)
    np.testing.assert_allclose(1 - rounded, 1 - exact, rtol=2e-3)
    if sureness >= 1:
        areas = [roc_auc_score(y == 0, each[:, 0]) for each in (rounded, exact)]
        assert areas[0] == pytest.approx(areas[1], abs=1e-5)


@pytest.mark.parametrize("rounded", [rounding.to_score, rounding.to_name])
def test_rounding_renames_nothing_even_at_ties(rounded):
    rng = np.random.default_rng(0)
    shares = np.array([7, 11, 13]) / 31
    near_ties = np.vstack([shares, np.full(3, 1 / 3)]).repeat(200, axis=0)
    exact = near_ties + 1e-9 * rng.integers(2, size=near_ties.shape)

    for rule in (None, shares):
        assert (decide(rounded(exact, shares), rule) == decide(exact, rule)).all()
