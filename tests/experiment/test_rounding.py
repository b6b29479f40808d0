import numpy as np
import pytest
from sklearn.metrics import log_loss, roc_auc_score

from kotilo.experiment import rounding
from kotilo.methods.shared.rowwise import decide, softmax


@pytest.mark.parametrize("sureness", [0.01, 1, 8, 300])
def test_rounding_keeps_six_decimals_the_logs_and_the_order(sureness):
    rng = np.random.default_rng(0)
    y = rng.integers(5, size=2000)
    exact = softmax(sureness * (rng.normal(size=(2000, 5)) + np.eye(5)[y]))

    rounded = rounding.to_score(exact, np.full(5, 0.2))

    np.testing.assert_allclose(rounded, exact, atol=1e-6, rtol=0)
    np.testing.assert_allclose(rounded, exact, atol=1e-320, rtol=1 / 30)
    np.testing.assert_allclose(rounded.sum(axis=1), 1, atol=1e-8, rtol=0)
    assert log_loss(y, rounded) == pytest.approx(log_loss(y, exact), rel=1e-4)
    areas = [roc_auc_score(y == 0, each[:, 0]) for each in (rounded, exact)]
    assert areas[0] == pytest.approx(areas[1], abs=1e-4)


def test_shares_of_votes_stay_as_they_are():
    votes = np.random.default_rng(0).multinomial(7, [0.5, 0.3, 0.2], 100) / 7

    assert (rounding.to_score(votes, None) == votes).all()


@pytest.mark.parametrize("rounded", [rounding.to_score, rounding.to_name])
def test_rounding_renames_nothing_even_at_ties(rounded):
    rng = np.random.default_rng(0)
    shares = np.array([7, 11, 13]) / 31
    near_ties = np.vstack([shares, np.full(3, 1 / 3)]).repeat(200, axis=0)
    exact = near_ties + 1e-9 * rng.random(near_ties.shape)

    for rule in (None, shares):
        assert (decide(rounded(exact, shares), rule) == decide(exact, rule)).all()
