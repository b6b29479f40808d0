"""Newton's method for the multinomial logit, and telling when it has no optimum.

Coefficients are (classes - 1) by columns, and class 0 is the reference.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from kotilo.methods.shared.rowwise import softmax

# R's tolerance: a column of which less is left, given the others, is collinear.
COLLINEAR = 1e-7
# The information matrix has this many rows at most: 130 MB, and seconds a step.
MAX_COEFFICIENTS = 4000
_HALVINGS = 30
# Added to the information's diagonal, which separation drives to zero.
_JITTER = 1e-9


class Likelihood(Protocol):
    """The part of statsmodels' MNLogit that is used, on flattened coefficients."""

    @property
    def exog(self) -> np.ndarray:
        """The design, whose columns have about unit mean square."""

    def loglike(self, params: np.ndarray) -> float: ...
    def score(self, params: np.ndarray) -> np.ndarray: ...
    def hessian(self, params: np.ndarray) -> np.ndarray: ...


@dataclass(frozen=True)
class Optimum:
    """Where the steps ended."""

    coefficients: np.ndarray
    log_likelihood: float
    converged: bool


def maximize(model: Likelihood, start: np.ndarray, iterations: int) -> Optimum:
    """Take Newton steps, each halved while the likelihood falls."""
    from scipy.linalg import cho_solve

    params, value = start.ravel(), float(model.loglike(start.ravel()))
    tolerance = 1e-7 / np.sqrt(len(model.exog))
    for _ in range(iterations):
        step = cho_solve(
            _factor(model, params), model.score(params), check_finite=False
        )
        if (moved := damped(model.loglike, params, value, step)) is None:
            break
        gain, (params, value) = moved[1] - value, moved
        if gain <= tolerance * abs(value):
            return Optimum(params.reshape(start.shape), value, True)
        # Every row is all but certain: further steps would only scale the fit up.
        if value > -1e-3:
            break
    return Optimum(params.reshape(start.shape), value, False)


def damped(
    objective: Callable[[np.ndarray], float],
    params: np.ndarray,
    value: float,
    step: np.ndarray,
) -> tuple[np.ndarray, float] | None:
    """Take the step, halved until the objective does not fall below its `value`."""
    for halvings in range(_HALVINGS):
        moved = params + step / 2**halvings
        if (reached := float(objective(moved))) >= value - 1e-12 * abs(value):
            return moved, reached
    return None


def covariance(model: Likelihood, coefficients: np.ndarray) -> np.ndarray:
    """Return the inverse information of the flattened coefficients."""
    from scipy.linalg.lapack import dpotri

    lower = np.tril(dpotri(*_factor(model, coefficients.ravel()))[0])
    return lower + np.tril(lower, -1).T


def is_separated(
    model: Likelihood, coefficients: np.ndarray, inverse: np.ndarray
) -> bool:
    """Whether the likelihood rises without end, judged where `maximize` stopped.

    A finite optimum exists exactly when some positive probabilities solve the score
    equations. One more step, linearized, solves them: near an optimum it changes
    no probability, and under separation it must take one to zero or below.
    """
    # Probabilities that have already vanished leave a direction without information.
    if inverse.diagonal().max() > 0.01 / _JITTER:
        return True
    step = (inverse @ model.score(coefficients.ravel())).reshape(coefficients.shape)
    change = scores(model.exog, step)
    mean = (softmax(scores(model.exog, coefficients)) * change).sum(axis=1)
    return bool((change - mean[:, None]).min() < -0.5)


def scores(design: np.ndarray, coefficients: np.ndarray) -> np.ndarray:
    """Return every class's log odds against class 0."""
    result = np.zeros((len(design), len(coefficients) + 1))
    result[:, 1:] = design @ coefficients.T
    return result


def _factor(model: Likelihood, params: np.ndarray) -> tuple[np.ndarray, bool]:
    from scipy.linalg import cho_factor

    information = -model.hessian(params)
    information.flat[:: len(params) + 1] += _JITTER
    # It is symmetric, and LAPACK copies whatever is not stored by columns.
    return cho_factor(information.T, lower=True, overwrite_a=True, check_finite=False)
