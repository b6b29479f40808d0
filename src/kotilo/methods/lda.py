"""Linear discriminant analysis: Gaussian classes that share one covariance."""

import numpy as np
from pydantic import Field

from kotilo.methods.contract import Arrays, Fit, MethodSettings, Training
from kotilo.methods.gaussian import TOLERANCE, Moments
from kotilo.methods.rowwise import in_blocks, softmax


class Settings(MethodSettings):
    """Linear discriminant analysis."""

    shrinkage: float = Field(0.01, ge=0, le=1)
    """The share by which correlations are shrunk toward zero. 0 is R's `lda`."""


def fit(training: Training, settings: Settings, rng: np.random.Generator) -> Fit:
    moments = Moments.of(training.X, training.y, training.n_classes)
    variances, axes = moments.axes()
    variances = (1 - settings.shrinkage) * variances + settings.shrinkage
    kept = variances > TOLERANCE**2
    whiten = moments.weights[:, None] * axes[:, kept] / np.sqrt(variances[kept])
    centre = training.X.mean(axis=0)
    means = (moments.means - centre) @ whiten
    intercepts = moments.log_priors - (means**2).sum(axis=1) / 2
    return Fit({"centre": centre, "slopes": whiten @ means.T, "intercepts": intercepts})


def predict(arrays: Arrays, X: np.ndarray) -> np.ndarray:
    def posterior(rows: np.ndarray) -> np.ndarray:
        centred = rows - arrays["centre"]
        return softmax(centred @ arrays["slopes"] + arrays["intercepts"])

    return in_blocks(posterior, X, X.shape[1])
