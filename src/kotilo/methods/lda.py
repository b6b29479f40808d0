"""Linear discriminant analysis: Gaussian classes that share one covariance."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from kotilo.methods.contract import About, Arrays, Fit, MethodSettings, Training
from kotilo.methods.shared.gaussian import Moments, best_correlation_shrinkage
from kotilo.methods.shared.rowwise import in_blocks, softmax


class Settings(MethodSettings):
    """Linear discriminant analysis."""

    shrinkage: Annotated[float, Field(ge=0, le=1)] | Literal["auto"] = "auto"
    """The share by which correlations are shrunk toward zero. `auto` chooses it by
    cross-validation."""


ABOUT = About(
    lambda size, settings: 2 + 7e-4 * size.features * min(size.features, size.training)
)


def fit(training: Training, settings: Settings, rng: np.random.Generator) -> Fit:
    shrinkage = settings.shrinkage
    if shrinkage == "auto":
        shrinkage = best_correlation_shrinkage(training, rng)
    moments = Moments(training)
    slopes, intercepts = moments.discriminants(shrinkage)
    return Fit({"centre": moments.centre, "slopes": slopes, "intercepts": intercepts})


def predict(arrays: Arrays, X: np.ndarray) -> np.ndarray:
    def posterior(rows: np.ndarray) -> np.ndarray:
        centred = rows - arrays["centre"]
        return softmax(centred @ arrays["slopes"] + arrays["intercepts"])

    return in_blocks(posterior, X, X.shape[1])
