"""The multinomial logit with Firth's penalty, whose estimates are always finite.

The penalty is half the log determinant of the information. Coefficients are
(classes - 1) by columns, flattened, and class 0 is the reference.
"""

from dataclasses import dataclass

import numpy as np
from scipy import linalg, optimize, special

from kotilo.analysis.intervals import Z, wald_interval
from kotilo.methods.shared import newton
from kotilo.methods.shared.multinomial import Multinomial
from kotilo.methods.shared.rowwise import BLOCK_CELLS, log_softmax

# Rows times the cube of the coefficients, up to which profiling takes a few seconds.
MOST_WORK_PROFILED = 1.5e8
FLAT = 1e-4
"""A gradient, in standard errors, at which a fit has converged."""
MOST_PEAKS = 12
_HIGHER = 1e-3
"""A gain in the penalized log likelihood that is more than a search's slack."""


@dataclass(frozen=True)
class Inference:
    """Per contrast, on the scale of log odds."""

    estimate: np.ndarray
    standard_error: np.ndarray
    low: np.ndarray
    high: np.ndarray
    p_value: np.ndarray
    profiled: bool
    """Whether intervals and tests are by the penalized likelihood ratio, or Wald's."""
    converged: bool


@dataclass(frozen=True)
class Penalized:
    design: np.ndarray
    targets: np.ndarray
    """Rows by classes, true at the row's class."""

    def root_of_covariance(self, params: np.ndarray) -> np.ndarray:
        """Return R, with R R' the inverse of the information."""
        information = -Multinomial(self.design, self.targets).hessian(params)
        lower = linalg.cholesky(information, lower=True, check_finite=False)
        return linalg.lapack.dtrtri(lower, lower=True)[0].T

    def value_and_gradient(self, params: np.ndarray) -> tuple[float, np.ndarray]:
        X, (rows, width) = self.design, self.design.shape
        logs = log_softmax(newton.scores(X, params.reshape(-1, width)))
        P, others = np.exp(logs[:, 1:]), logs.shape[1] - 1
        try:
            root = self.root_of_covariance(params)
        except linalg.LinAlgError:
            return -1e100, np.zeros_like(params)  # So far out that nothing is known.
        by_column = (root @ root.T).reshape(others, width, -1).swapaxes(0, 1)
        pulls = self.targets[:, 1:] - P
        step = max(BLOCK_CELLS // (others * len(params)), 64)
        for part in (slice(start, start + step) for start in range(0, rows, step)):
            x, p = X[part], P[part]
            # Each row's covariance of its log odds, and through it the penalty's slope.
            halfway = (x @ by_column.reshape(width, -1)).reshape(len(x), -1, width)
            V = (halfway @ x[:, :, None]).reshape(len(x), others, others)
            own = np.einsum("ikk->ik", V) - 2 * np.einsum("ikl,il->ik", V, p)
            pulls[part] += p * (own - (p * own).sum(axis=1, keepdims=True)) / 2
        value = logs[self.targets].sum() - np.log(root.diagonal()).sum()
        return float(value), (pulls.T @ X).ravel()

    def maximize(
        self, params: np.ndarray, fixed: np.ndarray | None = None
    ) -> tuple[np.ndarray, float, np.ndarray, bool]:
        """Return the best parameters with `fixed @ params` as it is at the start, the
        value and gradient there, and whether the search converged."""
        for _ in range(30):
            # In standard errors the surface is nearly round, and few steps will do.
            basis = self.root_of_covariance(params)
            if fixed is not None:
                along = fixed @ basis / np.linalg.norm(fixed @ basis)
                basis -= np.outer(basis @ along, along)
            found = optimize.minimize(
                self._loss,
                np.zeros(len(params)),
                (params, basis),
                "L-BFGS-B",
                jac=True,
                options={"maxiter": 20, "gtol": FLAT, "ftol": 0},
            )
            params = params + basis @ found.x
            if converged := bool(np.abs(found.jac).max() <= FLAT):
                break
        return params, *self.value_and_gradient(params), converged

    def _loss(
        self, moves: np.ndarray, start: np.ndarray, basis: np.ndarray
    ) -> tuple[float, np.ndarray]:
        value, gradient = self.value_and_gradient(start + basis @ moves)
        return -value, -gradient @ basis


def infer(design: np.ndarray, y: np.ndarray, contrasts: np.ndarray) -> Inference:
    """Estimate each row of `contrasts` times each class's coefficients, in turn."""
    model = Penalized(design, y[:, None] == np.arange(y.max() + 1))
    contrasts = np.kron(np.eye(y.max()), contrasts)
    start = np.zeros(contrasts.shape[1])
    for _ in range(MOST_PEAKS):
        best, top, _, converged = model.maximize(start)
        estimate = contrasts @ best
        se = np.linalg.norm(contrasts @ model.root_of_covariance(best), axis=1)
        (low, high), z = wald_interval(estimate, se), np.abs(estimate) / se
        if not (profiled := len(y) * len(best) ** 3 <= MOST_WORK_PROFILED):
            break
        try:
            for j, contrast in enumerate(contrasts):
                low[j], high[j], z[j] = _Profile(model, contrast, best, top).test(se[j])
            break
        except _HigherPeak as found:
            start, converged = found.params, False
    return Inference(estimate, se, low, high, 2 * special.ndtr(-z), profiled, converged)


class _HigherPeak(Exception):
    """With separated classes the penalized likelihood can have several peaks."""

    def __init__(self, params: np.ndarray) -> None:
        self.params = params


@dataclass(frozen=True)
class _Profile:
    """The penalized likelihood along one contrast, with all else at its best."""

    model: Penalized
    contrast: np.ndarray
    best: np.ndarray
    top: float

    def test(self, se: float) -> tuple[float, float, float]:
        """Return the interval's ends, and the root of the deviance at zero.

        Each search may follow another ridge. The higher counts for both, so that the
        interval holds zero whenever the test does not reject it.
        """
        inward = -np.copysign(se, self.contrast @ self.best)
        near, far = (self._limit(self.best, side) for side in (inward, -inward))
        at_zero, root = self._to_zero(self.best, se)
        if inward * (self.contrast @ near) > 0:
            root = root if root < Z else self._to_zero(near, se)[1]
        elif root < Z:
            near = self._limit(at_zero, inward, share=0.1)
        low, high = sorted(float(self.contrast @ end) for end in (near, far))
        return low, high, root

    def _limit(self, params: np.ndarray, se: float, share: float = 1) -> np.ndarray:
        """Return the interval's end on the side to which the standard error points."""
        move = share * Z * se
        for _ in range(30):
            params, root, slope = self._moved(params, move)
            if abs(root - Z) < 1e-4:
                break
            # Newton's step on the root of the deviance, which is nearly a line.
            reach = abs(self.contrast @ (params - self.best))
            outward = (Z - root) * root / max(-slope * np.sign(se), 1e-9)
            move = np.sign(se) * np.clip(outward, -reach / 2, reach)
        return params

    def _to_zero(self, params: np.ndarray, se: float) -> tuple[np.ndarray, float]:
        estimate = self.contrast @ params
        # In a few stages, as a long leap can land where the information vanishes.
        stages = int(np.clip(abs(estimate) / se, 1, 4))
        for _ in range(stages):
            params, root, _ = self._moved(params, -estimate / stages)
        return params, root

    def _moved(self, params: np.ndarray, by: float) -> tuple[np.ndarray, float, float]:
        """Return the parameters, the root of the deviance, and the profile's slope."""
        root = self.model.root_of_covariance(params)
        way = root @ (self.contrast @ root)
        way /= self.contrast @ way
        start = params + by * way
        if self.model.value_and_gradient(start)[0] < self.top - 1e6:
            return self._moved(self._moved(params, by / 2)[0], by / 2)
        params, value, gradient, _ = self.model.maximize(start, self.contrast)
        if value > self.top + _HIGHER:
            raise _HigherPeak(params)
        return params, float(np.sqrt(2 * max(self.top - value, 0))), gradient @ way
