import numpy as np

from kotilo.model.novelty import LEAST_VARIANCE, Reference


def test_a_wide_table_is_whitened_as_by_its_whole_covariance():
    X, y = np.random.default_rng(0).normal(size=(20, 70)), np.arange(20) % 2
    reference = Reference.of(X, y, np.zeros(70, bool))
    ranks, y = reference._own_ranks, reference.y  # It keeps its own order.
    within = ranks - np.stack([ranks[y == k].mean(axis=0) for k in (0, 1)])[y]
    covariance = within.T @ within / 20
    floor = LEAST_VARIANCE * covariance.diagonal().mean() + 1e-9

    whitening = reference._whiten(np.eye(len(covariance)))

    expected = np.linalg.inv(covariance + floor * np.eye(len(covariance)))
    np.testing.assert_allclose(whitening @ whitening.T, expected, atol=1e-8)
