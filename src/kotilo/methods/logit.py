"""Multinomial logistic regression with a ridge penalty: the model of R's multinom."""

import math
from typing import Literal

import numpy as np
from pydantic import Field

from kotilo.methods.contract import About, Arrays, Fit, MethodSettings, Training
from kotilo.methods.kernels import layers
from kotilo.methods.shared import rowwise, span


class Settings(MethodSettings):
    """Multinomial logistic regression, fitted by a quasi-Newton method."""

    decay: float = Field(0.1, ge=0, le=1e6)
    """The ridge penalty: this times the sum of squared coefficients is added to the
    negative log-likelihood. With 0 it overfits."""
    reference: Literal["none", "first"] = "none"
    """`first` fixes the first class's coefficients at zero. With `none` the penalty
    treats all classes alike."""
    max_iterations: int = Field(5000, ge=1, le=1_000_000)
    """A fit that uses this many iterations stops, and counts as unconverged."""
    tolerance: float = Field(1e-6, ge=0, le=0.1)
    """The fit ends when a step lowers the objective by less than this share."""
    optimizer: Literal["lbfgs", "bfgs"] = "lbfgs"
    """`lbfgs` is limited-memory BFGS. `bfgs` takes the steps of R's multinom."""
    rescale: bool = True
    """Whether to standardize the variables even if the study does not, since the
    penalty depends on their units."""


ABOUT = About(
    lambda size, settings: (
        0.002 * span.width(size.features, size.training) * size.classes
    )
)


def fit(training: Training, settings: Settings, rng: np.random.Generator) -> Fit:
    from kotilo.methods.kernels import quasi_newton, softmax

    X, scaling = layers.prepare(training.X, settings.rescale)
    inputs = span.Span(X)
    coefficients = np.zeros((inputs.X.shape[1] + 1, training.n_classes))
    free = coefficients[:, 1:] if settings.reference == "first" else coefficients
    problem = softmax.arrange(
        inputs.X, training.y, training.n_classes, [free], decay=settings.decay
    )
    minimum = quasi_newton.minimize(
        problem,
        [free],
        max_iterations=settings.max_iterations,
        tolerance=settings.tolerance,
        limited=settings.optimizer == "lbfgs",
    )
    free[:] = minimum.layers[0]
    # Below log 2 every row is classed rightly, so larger coefficients always do better.
    separated = settings.decay == 0 and minimum.objective < math.log(2)
    arrays = {"coefficients": inputs.widen(coefficients), **scaling}
    return Fit(arrays, minimum.converged and not separated)


def predict(arrays: Arrays, X: np.ndarray) -> np.ndarray:
    scores = layers.weigh(layers.scaled(arrays, X), arrays["coefficients"])
    return rowwise.softmax(scores)
