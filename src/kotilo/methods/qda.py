"""Quadratic discriminant analysis: Gaussian classes, each with its own covariance."""

from collections.abc import Iterator
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from kotilo.core.errors import UserError
from kotilo.methods.codes import FitFault
from kotilo.methods.contract import About, Arrays, Fit, MethodSettings, Size, Training
from kotilo.methods.shared import inner, span
from kotilo.methods.shared.gaussian import (
    Moments,
    best_correlation_shrinkage,
    principal_axes,
)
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
    pooled = best_correlation_shrinkage(training, rng) if shrinkage != 0 else 0.0
    if shrinkage == "auto":
        shrinkage = inner.choose(
            _SHRINKAGES, lambda rows, X: _scores(rows, X, pooled), training, rng
        )
    moments = Moments(training)
    shared = _Whitened(training, moments, pooled)
    turns, offsets = [], moments.log_priors.copy()
    for code, (variances, turn) in enumerate(shared.spectra()):
        variances = (1 - shrinkage) * variances + shrinkage
        too_few = shrinkage == 0 and moments.sizes[code] <= len(variances)
        if too_few or (variances < _SINGULAR).any():
            size, width = moments.sizes[code], training.X.shape[1]
            raise UserError(FitFault.SINGULAR(specimens=size, features=width))
        turns.append(turn / np.sqrt(variances))
        offsets[code] -= np.log(variances).sum() / 2
    axes, whiten = shared.axes(), np.stack(turns)
    if len(axes) <= span.WIDE * axes.shape[1]:
        return Fit(
            {"means": moments.means, "whiten": axes @ whiten, "offsets": offsets}
        )
    # The classes share the long way from the columns, which is then taken only once.
    frame = {"centre": moments.centre, "axes": axes, "offsets": offsets}
    return Fit(frame | {"means": shared.points(moments.means), "whiten": whiten})


def predict(arrays: Arrays, X: np.ndarray) -> np.ndarray:
    def posterior(rows: np.ndarray) -> np.ndarray:
        if "axes" in arrays:
            rows = (rows - arrays["centre"]) @ arrays["axes"]
        squares = [
            np.square((rows - mean) @ whiten).sum(axis=1)
            for mean, whiten in zip(arrays["means"], arrays["whiten"], strict=True)
        ]
        return softmax(arrays["offsets"] - np.column_stack(squares) / 2)

    return in_blocks(posterior, X, 4 * X.shape[1])


class _Whitened:
    """The axes on which the pooled covariance, shrunk by `pooled`, is the identity."""

    def __init__(self, training: Training, moments: Moments, pooled: float) -> None:
        self.y, self.moments = training.y, moments
        precisions = moments.precisions(pooled)
        self.kept = precisions > 0
        self.factors = np.sqrt(precisions[self.kept])

    def points(self, X: np.ndarray) -> np.ndarray:
        return self.moments.on_axes(X)[:, self.kept] * self.factors

    def axes(self) -> np.ndarray:
        return self.moments.on_columns(
            np.eye(len(self.kept))[:, self.kept] * self.factors
        )

    def spectra(self, thin: bool = False) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Yield each class's variances and axes.

        Every shrinkage shares the axes, and only moves the variances toward 1. If
        `thin`, axes along which a small class has no variance are left out.
        """
        every = self.moments.axes.of_rows(self.moments.residuals)
        for code, size in enumerate(self.moments.sizes):
            rows = every[self.y == code][:, self.kept] * self.factors
            if thin and 1 < size < rows.shape[1]:
                yield principal_axes(rows / np.sqrt(size - 1))
                continue
            own = rows.T @ rows / (size - 1) if size > 1 else np.eye(rows.shape[1])
            variances, turn = np.linalg.eigh(own)
            yield np.maximum(variances, 0), turn


def _scores(training: Training, X: np.ndarray, pooled: float) -> np.ndarray:
    moments = Moments(training)
    shares = _SHRINKAGES[:, None]
    scores = np.empty((len(shares), len(X), training.n_classes))
    shared = _Whitened(training, moments, pooled)
    points, means = shared.points(X), shared.points(moments.means)
    for code, (variances, turn) in enumerate(shared.spectra(thin=True)):
        variances, gaps = (1 - shares) * variances + shares, points - means[code]
        on_axes = np.square(gaps @ turn)
        # Along the axes that were left out, the variance is the shrinkage alone.
        beyond = np.square(gaps).sum(axis=1) - on_axes.sum(axis=1)
        squares = (1 / variances) @ on_axes.T + beyond / shares
        volumes = np.log(variances).sum(axis=1, keepdims=True)
        volumes += (len(turn) - turn.shape[1]) * np.log(shares)
        scores[..., code] = -(squares + volumes) / 2
    return scores + moments.log_priors
