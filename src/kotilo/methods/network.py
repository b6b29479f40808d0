"""A network with one hidden layer and softmax outputs: the model of R's nnet."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from kotilo.methods.contract import About, Arrays, Fit, MethodSettings, Size, Training
from kotilo.methods.kernels import layers
from kotilo.methods.shared import rowwise, span

# A network that has learnt has large weights, and its last small gains change no name.
# One on a plateau has small weights, and must go on: a plain looser tolerance would
# leave it there.
_PENALTY_COUNTS = 10


class Settings(MethodSettings):
    """One hidden layer of logistic units, fitted by a quasi-Newton method."""

    hidden: int = Field(30, ge=1, le=2000)
    """The number of hidden units."""
    decay: float = Field(0.1, ge=0, le=1e6)
    """Weight decay: this times the sum of squared weights is added to the summed loss.
    With 0 it overfits."""
    decay_biases: bool = True
    """Whether the biases count among those weights."""
    loss: Literal["cross_entropy", "squared_error"] = "cross_entropy"
    """What is minimized: `cross_entropy` or `squared_error`."""
    max_iterations: int = Field(2000, ge=1, le=1_000_000)
    """A fit that uses this many iterations stops, and counts as unconverged."""
    tolerance: float = Field(1e-5, ge=0, le=0.1)
    """The fit ends when a step lowers the objective by less than this share. `lbfgs`
    adds ten times the weight decay to the objective here."""
    gradient_tolerance: float = Field(0, ge=0, le=0.1)
    """It also ends when every slope of the objective, over the number of rows, is below
    this."""
    start_range: Annotated[float, Field(gt=0, le=10)] | Literal["glorot"] = 0.7
    """Weights start at random between this and its negative. `glorot` is scikit-learn's
    range."""
    optimizer: Literal["lbfgs", "bfgs"] = "lbfgs"
    """`lbfgs` is limited-memory BFGS. `bfgs` takes the slower steps of R's nnet."""
    memory: int = Field(20, ge=2, le=1000)
    """How many steps `lbfgs` remembers."""
    rescale: bool = True
    """Whether to standardize the variables even if the study does not, since raw
    measurements saturate the units."""


def _microseconds(size: Size, settings: Settings) -> float:
    inputs = span.width(size.features, size.training)
    return 0.014 * settings.hidden * (inputs + size.classes)


ABOUT = About(_microseconds)


def fit(training: Training, settings: Settings, rng: np.random.Generator) -> Fit:
    from kotilo.methods.kernels import quasi_newton, softmax

    X, scaling = layers.prepare(training.X, settings.rescale)
    outputs = training.n_classes if training.n_classes > 2 else 1
    shapes = [(X.shape[1] + 1, settings.hidden), (settings.hidden + 1, outputs)]
    start = [_start(shape, settings, rng) for shape in shapes]
    inputs, drawn = span.Span(X), start[0]
    start[0] = inputs.narrow(drawn)
    problem = softmax.arrange(
        inputs.X,
        training.y,
        training.n_classes,
        start,
        decay=settings.decay,
        decay_biases=settings.decay_biases,
        squared=settings.loss == "squared_error",
    )
    limited = settings.optimizer == "lbfgs"
    counted = _PENALTY_COUNTS if limited else 0
    minimum = quasi_newton.minimize(
        problem,
        start,
        max_iterations=settings.max_iterations,
        tolerance=settings.tolerance,
        limited=limited,
        memory=settings.memory,
        per_square=counted * settings.decay * settings.tolerance,
        flat=settings.gradient_tolerance * len(X),
    )
    hidden, output = minimum.layers
    # Decay takes to zero the weights that no row bears on.
    hidden = inputs.widen(hidden, None if settings.decay else drawn)
    arrays = {"hidden_weights": hidden, "output_weights": output, **scaling}
    return Fit(arrays, minimum.converged)


def _start(
    shape: tuple[int, int], settings: Settings, rng: np.random.Generator
) -> np.ndarray:
    reach = settings.start_range
    if reach == "glorot":
        inputs, units = shape[0] - 1, shape[1]
        reach = (2 / (inputs + units)) ** 0.5
    return rng.uniform(-reach, reach, shape)


def predict(arrays: Arrays, X: np.ndarray) -> np.ndarray:
    sums = layers.weigh(layers.scaled(arrays, X), arrays["hidden_weights"])
    scores = layers.weigh(layers.logistic(sums), arrays["output_weights"])
    if scores.shape[1] == 1:
        scores = np.column_stack([np.zeros(len(X)), scores])
    return rowwise.softmax(scores)
