"""Naive Bayes: Gaussian classes whose features are independent."""

import numpy as np
from pydantic import Field

from kotilo.methods.contract import About, Arrays, Fit, MethodSettings, Training
from kotilo.methods.shared.gaussian import TOLERANCE, Moments
from kotilo.methods.shared.rowwise import in_blocks, softmax

# R's stand-in for a standard deviation of zero.
_ZERO_SD = 0.001


class Settings(MethodSettings):
    """Gaussian naive Bayes."""

    shrinkage: float = Field(0.1, ge=0, le=1)
    """The share by which each class's variances are moved to the pooled ones, so that a
    feature constant in a class cannot veto it."""


ABOUT = About(lambda size, settings: 0.003 * size.features * size.classes)


def fit(training: Training, settings: Settings, rng: np.random.Generator) -> Fit:
    moments = Moments(training)
    variances = np.ones_like(moments.means)
    for code, own in enumerate(moments.by_class(moments.residuals)):
        if len(own) > 1:
            variances[code] = own.var(axis=0, ddof=1)
    # The residuals are in pooled standard deviations, so the pooled variance is 1.
    sd = np.sqrt((1 - settings.shrinkage) * variances + settings.shrinkage)
    varies = moments.weights > 0
    sd = np.where(sd > TOLERANCE**2, sd, _ZERO_SD * moments.weights)[:, varies]
    weights = np.zeros_like(variances)
    weights[:, varies] = moments.weights[varies] / sd
    offsets = moments.log_priors - np.log(sd).sum(axis=1)
    return Fit({"means": moments.means, "weights": weights, "offsets": offsets})


def predict(arrays: Arrays, X: np.ndarray) -> np.ndarray:
    def posterior(rows: np.ndarray) -> np.ndarray:
        scaled = (rows[:, None, :] - arrays["means"]) * arrays["weights"]
        return softmax(arrays["offsets"] - np.einsum("ikp,ikp->ik", scaled, scaled) / 2)

    # So little is done to each cell that only blocks within the cache are quick.
    return in_blocks(posterior, X, 32 * arrays["means"].size)
