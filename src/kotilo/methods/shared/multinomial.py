"""The multinomial logit's likelihood, with the score and Wald tests of its columns."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kotilo.methods.shared import newton
from kotilo.methods.shared.rowwise import BLOCK_CELLS, log_softmax, softmax


@dataclass(frozen=True)
class Multinomial:
    """A `newton.Likelihood` whose first column is the intercept.

    statsmodels' MNLogit has neither the penalty nor the speed for repeated fits.
    """

    exog: np.ndarray
    targets: np.ndarray
    """Rows by classes, true at the row's class."""
    ridge: float = 0.0
    """The precision of a normal prior on each slope, about the classes' mean slope,
    so that it does not matter which class is the reference."""

    def loglike(self, params: np.ndarray) -> float:
        logs = log_softmax(newton.scores(self.exog, self._shaped(params)))
        return float(logs[self.targets].sum() - params @ self._pull(params) / 2)

    def score(self, params: np.ndarray) -> np.ndarray:
        misses = self.targets[:, 1:] - self._probabilities(params)
        return (misses.T @ self.exog).ravel() - self._pull(params)

    def hessian(self, params: np.ndarray) -> np.ndarray:
        information = _information(self._probabilities(params), self.exog, self.exog)
        slopes = np.arange(1, self.exog.shape[1])
        information[:, slopes, :, slopes] += self._prior
        return -information.reshape(len(params), len(params))

    def score_tests(
        self, coefficients: np.ndarray, inverse: np.ndarray, candidates: np.ndarray
    ) -> np.ndarray:
        """Return each candidate column's chi-square for entering at this optimum."""
        P = self._probabilities(coefficients)
        others = P.shape[1]
        statistics = []
        together = max(4 * BLOCK_CELLS // (others * coefficients.size), 1)
        for start in range(0, candidates.shape[1], together):
            Z = candidates[:, start : start + together]
            cross = _information(P, self.exog, Z).reshape(coefficients.size, -1)
            shape = (coefficients.size, others, -1)
            explained = cross.reshape(shape).T @ (
                (inverse @ cross).reshape(shape).transpose(2, 0, 1)
            )
            own = _information(P, Z * Z, self.exog[:, :1])[..., 0].transpose(1, 0, 2)
            information = own + self._prior - explained
            gradients = Z.T @ (self.targets[:, 1:] - P)
            statistics.append(_quadratic_forms(gradients, information))
        return np.concatenate(statistics)

    def wald_tests(self, coefficients: np.ndarray, inverse: np.ndarray) -> np.ndarray:
        """Return the chi-square of each column after the intercept."""
        by_column = np.einsum("kjlj->jkl", inverse.reshape(coefficients.shape * 2))
        return _quadratic_forms(coefficients.T[1:], by_column[1:])

    def _shaped(self, params: np.ndarray) -> np.ndarray:
        return params.reshape(-1, self.exog.shape[1])

    def _probabilities(self, params: np.ndarray) -> np.ndarray:
        # The floor keeps products clear of subnormal numbers, which are slow.
        found = softmax(newton.scores(self.exog, self._shaped(params)))
        return np.maximum(found[:, 1:], 1e-100)

    @cached_property
    def _prior(self) -> np.ndarray:
        n_classes = self.targets.shape[1]
        return self.ridge * (np.eye(n_classes - 1) - 1 / n_classes)

    def _pull(self, params: np.ndarray) -> np.ndarray:
        pull = self._prior @ self._shaped(params)
        pull[:, 0] = 0
        return pull.ravel()


def _information(P: np.ndarray, A: np.ndarray, B: np.ndarray) -> np.ndarray:
    """Return the information between columns of A and B, as [class, a, class, b]."""
    others, a, b = P.shape[1], A.shape[1], B.shape[1]
    total, same = np.zeros((others, a, others, b)), np.arange(others)
    step = max(BLOCK_CELLS // (others * max(a, b)), 256)
    for start in range(0, len(P), step):
        rows = slice(start, start + step)
        left = (P[rows, :, None] * A[rows, None]).reshape(-1, others * a)
        right = left if B is A else P[rows, :, None] * B[rows, None]
        total -= (left.T @ right.reshape(-1, others * b)).reshape(total.shape)
        total[same, :, same] += (left.T @ B[rows]).reshape(others, a, b)
    return total


def _quadratic_forms(vectors: np.ndarray, matrices: np.ndarray) -> np.ndarray:
    """Return v' M⁻¹ v for each pair."""
    matrices = matrices + 1e-12 * np.eye(vectors.shape[1])
    return (vectors * np.linalg.solve(matrices, vectors[..., None])[..., 0]).sum(axis=1)
