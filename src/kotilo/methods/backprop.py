"""Online backpropagation with momentum: the model of Weka's MultilayerPerceptron."""

import re
from functools import partial
from itertools import pairwise
from numbers import Integral
from typing import Any

import numpy as np
from pydantic import Field, field_validator

from kotilo.methods.contract import About, Arrays, Fit, MethodSettings, Size, Training
from kotilo.methods.kernels import layers

START_RANGE = 0.05
MOST_UNITS = 2000
MOST_LAYERS = 10
WIDE = 2
"""Variables per training row, past which training within the rows' span pays."""


class Settings(MethodSettings):
    """Layers of logistic units, trained one specimen at a time. Defaults are Weka's."""

    hidden: int | str = "auto"
    """Hidden units: a number up to 2000, `auto` for half the sum of variables and
    classes, or up to 10 layers with commas between them, as in "20,10"."""
    rate: float = Field(0.3, gt=0, le=1)
    """The learning rate: how far each specimen moves the weights."""
    momentum: float = Field(0.2, ge=0, lt=1)
    """The share of a weight's previous move that is added to the next."""
    epochs: int = Field(500, ge=1, le=1_000_000)
    """The number of passes through the training rows."""

    @field_validator("hidden", mode="before")
    @classmethod
    def _one_spelling(cls, value: Any) -> int | str:
        """Write layers as text, since JSON would turn a tuple into a list to tune."""
        if isinstance(value, str):
            parts = value.split(",")
        else:
            parts = list(value) if isinstance(value, tuple) else [value]
        sizes = [_size(part) for part in parts]
        if None in sizes or not 1 <= len(sizes) <= MOST_LAYERS:
            raise ValueError(
                f"give auto, a whole number from 1 to {MOST_UNITS}, or up to "
                f'{MOST_LAYERS} layers as text such as "20,10"'
            )
        return sizes[0] if len(sizes) == 1 else ",".join(map(str, sizes))

    def layer_sizes(self, variables: int, classes: int) -> list[int]:
        """Return the number of units in each hidden layer."""
        auto = (variables + classes) // 2
        return [auto if s == "auto" else int(s) for s in str(self.hidden).split(",")]


def _size(part: Any) -> Any:
    """Return one layer's size as a number or "auto", or None if it is neither."""
    text = str(part).strip().lower() if isinstance(part, str | Integral) else ""
    if text in ("auto", "a"):  # Weka writes "a".
        return "auto"
    if re.fullmatch("[1-9][0-9]{0,3}", text) and int(text) <= MOST_UNITS:
        return int(text)
    return None


def _microseconds(size: Size, settings: Settings) -> float:
    units = sum(settings.layer_sizes(size.features, size.classes))
    is_wide = size.features > WIDE * size.training
    inputs = size.training if is_wide else size.features
    return (36 + 0.045 * units * (inputs + size.classes)) * settings.epochs / 500


ABOUT = About(
    "a network trained by backpropagation for {epochs} epochs, at rate {rate} with "
    "momentum {momentum} (Rumelhart et al. 1986)",
    _microseconds,
    sources={
        "Rumelhart et al. 1986": "Rumelhart, Hinton and Williams (1986). Learning "
        "representations by back-propagating errors. Nature 323:533–536."
    },
)


def fit(training: Training, settings: Settings, rng: np.random.Generator) -> Fit:
    variables, classes = training.X.shape[1], training.n_classes
    sizes = [variables, *settings.layer_sizes(variables, classes), classes]
    start = [
        rng.uniform(-START_RANGE, START_RANGE, (below + 1, above))
        for below, above in pairwise(sizes)
    ]
    return fit_from(training, settings, start, rng.permutation(len(training.y)))


def fit_from(
    training: Training,
    settings: Settings,
    start: list[np.ndarray],
    order: np.ndarray,
    dtype: Any = np.float32,
) -> Fit:
    """Train from the given layers, taking the rows in this order in every epoch."""
    from kotilo.methods.kernels import online

    centre, half_range = layers.midrange(training.X)
    arrays = {"input_centre": centre, "input_factor": layers.reciprocal(half_range)}
    X = layers.scaled(arrays, training.X)
    train = partial(
        online.train,
        rate=settings.rate,
        momentum=settings.momentum,
        epochs=settings.epochs,
        dtype=dtype,
    )
    if X.shape[1] <= WIDE * len(X):
        trained = train(X, training.y, start, order)
    else:
        # Each step moves a unit's weights along a training row, so only their part in
        # the span of those rows ever changes.
        axes = np.linalg.qr(X.T)[0]
        biases, weights = start[0][:1], start[0][1:]
        in_span = axes.T @ weights
        smaller = [np.vstack([biases, in_span]), *start[1:]]
        first, *others = train(X @ axes, training.y, smaller, order)
        weights = weights + axes @ (first[1:] - in_span)
        trained = [np.vstack([first[:1], weights]).astype(first.dtype), *others]
    return Fit(arrays | {f"weights_{i}": layer for i, layer in enumerate(trained)})


def predict(arrays: Arrays, X: np.ndarray) -> np.ndarray:
    units = layers.scaled(arrays, X)
    for i in range(sum(name.startswith("weights_") for name in arrays)):
        units = layers.logistic(layers.weigh(units, arrays[f"weights_{i}"]))
    return units / units.sum(axis=1, keepdims=True)
