"""The unpenalized multinomial logit by Newton's method, with standard errors."""

from dataclasses import dataclass

import numpy as np
from pydantic import Field

from kotilo.core.errors import UserError
from kotilo.methods.codes import FitFault
from kotilo.methods.contract import About, Arrays, Fit, MethodSettings, Training
from kotilo.methods.shared import newton
from kotilo.methods.shared.multinomial import Multinomial
from kotilo.methods.shared.rowwise import in_blocks, softmax


class Settings(MethodSettings):
    """Multinomial logit by maximum likelihood, as R's `vglm`."""

    iterations: int = Field(30, ge=1, le=1000)
    """The most Newton steps."""


@dataclass(frozen=True)
class Coefficients:
    """Each class's log odds against the last, as in `vglm`, in the units of X."""

    estimates: np.ndarray
    """The intercept and then the columns, by the classes before the last.
    A column that is constant or collinear with earlier ones has NaN."""
    standard_errors: np.ndarray
    separated: bool
    """Whether the columns tell some classes apart without fail. The likelihood then
    has no maximum, and the estimates and their errors mean nothing."""
    converged: bool
    log_likelihood: float


ABOUT = About(
    lambda size, settings: 0.0008 * ((size.features + 1) * (size.classes - 1)) ** 2
)


def fit(training: Training, settings: Settings, rng: np.random.Generator) -> Fit:
    found = _Maximum(training, settings.iterations)
    weights = np.pad(np.nan_to_num(found.estimates), ((0, 0), (0, 1)))
    return Fit({"intercepts": weights[0], "slopes": weights[1:]}, found.converged)


def predict(arrays: Arrays, X: np.ndarray) -> np.ndarray:
    def probabilities(rows: np.ndarray) -> np.ndarray:
        return softmax(rows @ arrays["slopes"] + arrays["intercepts"])

    return in_blocks(probabilities, X, X.shape[1])


def coefficients(training: Training) -> Coefficients:
    """Return the maximum likelihood estimates with their standard errors."""
    found = _Maximum(training, iterations=100)
    optimum, to_columns = found.optimum, found.to_columns
    inverse = newton.covariance(_model(found.y, found.design), optimum.coefficients)
    reference, width = optimum.coefficients.shape
    errors = np.full(found.estimates.shape, np.nan)
    for code in range(reference):
        own = slice(code * width, (code + 1) * width)
        variances = (to_columns @ inverse[own, own] * to_columns).sum(axis=1)
        errors[found.kept, code] = np.sqrt(np.maximum(variances, 0))
    return Coefficients(
        found.estimates,
        errors,
        found.separated,
        found.converged,
        optimum.log_likelihood,
    )


class _Maximum:
    """Where Newton's steps end, on an orthogonal design and in the units of X."""

    def __init__(self, training: Training, iterations: int) -> None:
        self.design, self.to_columns, self.kept = orthogonal_design(training.X)
        start = np.zeros((training.n_classes - 1, self.design.shape[1]))
        if start.size > newton.MAX_COEFFICIENTS:
            most = newton.MAX_COEFFICIENTS
            raise UserError(FitFault.TOO_MANY_COEFFICIENTS(size=start.size, most=most))
        # The likelihood's reference is its first class, so the last is moved there.
        self.y = (training.y + 1) % training.n_classes
        targets = self.y[:, None] == np.arange(training.n_classes)
        model = Multinomial(self.design, targets)
        self.optimum = newton.maximize(model, start, iterations)
        found = self.optimum.coefficients
        self.separated = newton.is_separated(
            model, found, newton.covariance(model, found)
        )
        self.converged = self.optimum.converged and not self.separated
        self.estimates = np.full((training.X.shape[1] + 1, len(start)), np.nan)
        self.estimates[self.kept] = self.to_columns @ found.T


def _model(y: np.ndarray, design: np.ndarray) -> newton.Likelihood:
    from statsmodels.discrete.discrete_model import MNLogit

    class Logit(MNLogit):
        def cdf(self, X: np.ndarray) -> np.ndarray:
            """Give probabilities that do not overflow under separation."""
            return np.maximum(softmax(np.pad(X, ((0, 0), (1, 0)))), 1e-100)

    return Logit(y, design, hasconst=True, check_rank=False)


def orthogonal_design(X: np.ndarray) -> tuple[np.ndarray, np.ndarray, list[int]]:
    """Return an orthogonal design, the map from its coefficients, and their places.

    The places count the intercept as 0. Newton's steps are the same in any basis,
    but in this one correlations of 0.99 cost no accuracy.
    """
    n, centre = len(X), X.mean(axis=0)
    columns = np.vstack([np.ones(n), (X - centre).T * (np.ptp(X, axis=0) > 0)[:, None]])
    basis = np.empty((min(columns.shape), n))
    kept: list[int] = []
    for place, column in enumerate(columns):
        rest, earlier = column, basis[: len(kept)]
        # The second pass removes what rounding left of the earlier columns.
        for _ in range(2):
            rest = rest - (earlier @ rest) @ earlier
        if np.linalg.norm(rest) > newton.COLLINEAR * np.linalg.norm(column):
            basis[len(kept)] = rest / np.linalg.norm(rest)
            kept.append(place)
    basis = basis[: len(kept)]
    to_columns = np.linalg.inv(np.triu(basis @ columns[kept].T)) * np.sqrt(n)
    to_columns[0] -= np.r_[0, centre][kept] @ to_columns
    return np.ascontiguousarray(basis.T) * np.sqrt(n), to_columns, kept
