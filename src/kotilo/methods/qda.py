"""Quadratic discriminant analysis: Gaussian classes, each with its own covariance."""

from contextlib import suppress
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from kotilo.core.axes import principal_axes
from kotilo.core.errors import UserError
from kotilo.methods.codes import FitFault
from kotilo.methods.contract import About, Arrays, Fit, MethodSettings, Size, Training
from kotilo.methods.shared import gaussian, inner, span
from kotilo.methods.shared.rowwise import in_blocks, softmax

_SHRINKAGES = np.array([1, 0.8, 0.6, 0.4, 0.25, 0.1, 0.03, 0.01, 0.001])
# A class's variance, relative to the pooled one, below which it has none.
_SINGULAR = 1e-10


class Settings(MethodSettings):
    """Quadratic discriminant analysis."""

    shrinkage: Annotated[float, Field(ge=0, le=1)] | Literal["auto"] = "auto"
    """The share by which each class's covariance is moved to that of `lda`. `auto`
    chooses it by cross-validation. 0 needs more specimens than features in every
    class."""


def _microseconds(size: Size, settings: Settings) -> float:
    axes = min(size.features, size.training)
    by_class = axes**2 * size.classes * (1e-4 + 0.4 / size.training)
    return by_class + 1.2e-3 * size.features * axes


ABOUT = About(_microseconds)


def fit(training: Training, settings: Settings, rng: np.random.Generator) -> Fit:
    shrinkage = settings.shrinkage
    pooled = gaussian.best_correlation_shrinkage(training, rng) if shrinkage else 0.0
    if shrinkage == "auto":
        # In new folds: those that chose `pooled` flatter LDA, and QDA then errs more.
        folds = gaussian.inner_folds(training, rng)
        scored = ((_Classes(own).scores(X, pooled), y) for own, X, y in folds)
        shrinkage = inner.least_brier(_SHRINKAGES, scored)
    moments = gaussian.Moments(training)
    classes = _Classes(moments)
    kept, factors = classes.whitening(pooled)
    turns = np.stack(
        [
            _turn(own[:, kept] * factors, shrinkage, len(moments.weights))
            for own in classes.rows
        ]
    )
    volumes = np.log(turns.diagonal(axis1=1, axis2=2)).sum(axis=1)
    offsets = moments.log_priors + volumes
    axes = moments.on_columns(np.eye(len(classes.variances))[:, kept] * factors)
    if len(axes) <= span.WIDE * len(factors):
        return Fit({"means": moments.means, "whiten": axes @ turns, "offsets": offsets})
    # The classes share the long way from the columns, which is then taken only once.
    frame = {"centre": moments.centre, "axes": axes, "offsets": offsets}
    return Fit(frame | {"means": classes.means[:, kept] * factors, "whiten": turns})


def predict(arrays: Arrays, X: np.ndarray) -> np.ndarray:
    def posterior(rows: np.ndarray) -> np.ndarray:
        if "axes" in arrays:
            rows = (rows - arrays["centre"]) @ arrays["axes"]
        gaps = (
            (rows - mean) @ whiten
            for mean, whiten in zip(arrays["means"], arrays["whiten"], strict=True)
        )
        return softmax(arrays["offsets"] - np.column_stack([*map(_squares, gaps)]) / 2)

    return in_blocks(posterior, X, 4 * X.shape[1])


class _Classes:
    """The classes' means and residual rows on the axes of the pooled correlations."""

    def __init__(self, moments: gaussian.Moments) -> None:
        self.variances, self.log_priors = moments.axes.variances, moments.log_priors
        self.means = moments.on_axes(moments.means)
        self.rows = moments.by_class(moments.axes.of_rows(moments.residuals))

    def whitening(self, pooled: float) -> tuple[slice | np.ndarray, np.ndarray]:
        """Return the axes with any shrunk variance, and the factors that make it 1."""
        precisions = gaussian.precisions(self.variances, pooled)
        kept = slice(None) if precisions.all() else precisions > 0
        return kept, np.sqrt(precisions[kept])

    def scores(self, points: np.ndarray, pooled: float) -> np.ndarray:
        """Return log scores, as `_SHRINKAGES` by points by classes.

        Every shrinkage shares a class's axes, and only moves its variances toward 1.
        """
        kept, factors = self.whitening(pooled)
        points, means = points[:, kept] * factors, self.means[:, kept] * factors
        shares = _SHRINKAGES[:, None]
        squares = np.empty((len(means), len(shares), len(points)))
        for code, own in enumerate(self.rows):
            variances, axes = _spectrum(own[:, kept] * factors)
            gaps = points - means[code]
            # Beyond the class's axes, the variance is the shrinkage alone.
            ratios = 1 + (1 / shares - 1) * variances
            squares[code] = (
                _squares(gaps) + (1 / ratios - 1) @ np.square(gaps @ axes).T
            ) / shares
            squares[code] += np.log(ratios).sum(axis=1, keepdims=True)
        # The volume that the shrinkage alone gives is the same for every class.
        return self.log_priors - squares.transpose(1, 2, 0) / 2


def _covariance(rows: np.ndarray) -> np.ndarray:
    """A lone specimen's class has the pooled one."""
    return rows.T @ rows / (len(rows) - 1) if len(rows) > 1 else np.eye(rows.shape[1])


def _spectrum(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return a class's variances and axes, less those that a small class lacks."""
    if 1 < len(rows) < rows.shape[1]:
        squares, axes = principal_axes(rows)
        return squares / (len(rows) - 1), axes
    variances, axes = np.linalg.eigh(_covariance(rows))
    return np.maximum(variances, 0), axes


def _turn(rows: np.ndarray, shrinkage: float, features: int) -> np.ndarray:
    """Return the triangular map that gives a class the identity as its covariance."""
    shrunk = (1 - shrinkage) * _covariance(rows) + shrinkage * np.eye(rows.shape[1])
    if shrinkage or len(rows) > rows.shape[1]:
        with suppress(np.linalg.LinAlgError):
            root = np.linalg.cholesky(shrunk)
            if (root.diagonal() ** 2 >= _SINGULAR).all():
                return np.linalg.inv(root.T)
    raise UserError(FitFault.SINGULAR(specimens=len(rows), features=features))


def _squares(gaps: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", gaps, gaps)
