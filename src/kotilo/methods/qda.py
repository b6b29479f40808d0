"""Quadratic discriminant analysis: Gaussian classes, each with its own covariance."""

import numpy as np
from pydantic import Field

from kotilo.errors import UserError
from kotilo.methods.contract import Arrays, Fit, MethodSettings, Training
from kotilo.methods.gaussian import Moments
from kotilo.methods.rowwise import in_blocks, softmax


class Settings(MethodSettings):
    """Quadratic discriminant analysis."""

    shrinkage: float = Field(0.5, ge=0, le=1)
    """The share by which covariances are shrunk to the pooled one. 0 is R's `qda`."""


def fit(training: Training, settings: Settings, rng: np.random.Generator) -> Fit:
    moments = Moments.of(training.X, training.y, training.n_classes)
    variances, axes = moments.axes()
    s = settings.shrinkage
    base = axes / np.sqrt(variances + 0.05 * s + 1e-12)
    whiteners, offsets = [], moments.log_priors
    for code, size in enumerate(moments.sizes):
        rows = moments.residuals[training.y == code] @ base
        own, turn = np.linalg.eigh(rows.T @ rows / max(size - 1, 1))
        own = (1 - s) * own + s
        if own.min() < 1e-10:
            raise UserError("A class's covariance is singular. Raise shrinkage.")
        whiteners.append(moments.weights[:, None] * base @ turn / np.sqrt(own))
        offsets[code] -= np.log(own).sum() / 2
    return Fit(
        {"means": moments.means, "whiten": np.stack(whiteners), "offsets": offsets}
    )


def predict(arrays: Arrays, X: np.ndarray) -> np.ndarray:
    def posterior(rows: np.ndarray) -> np.ndarray:
        squares = [
            np.square((rows - mean) @ whiten).sum(axis=1)
            for mean, whiten in zip(arrays["means"], arrays["whiten"], strict=True)
        ]
        return softmax(arrays["offsets"] - np.column_stack(squares) / 2)

    return in_blocks(posterior, X, 4 * X.shape[1])
