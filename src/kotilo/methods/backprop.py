"""Online backpropagation with momentum: the model of Weka's MultilayerPerceptron."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from numbers import Integral
from typing import Any

import numpy as np
from pydantic import Field, field_validator

from kotilo.core.errors import UserError
from kotilo.methods.codes import MethodFault
from kotilo.methods.contract import About, Arrays, Fit, MethodSettings, Size, Training
from kotilo.methods.kernels import layers
from kotilo.methods.kernels.online_costs import SIDE_BY_SIDE, nanoseconds
from kotilo.methods.shared import span

START_RANGE = 0.05
MOST_UNITS = 2000
MOST_LAYERS = 10
MOST_AUTO_UNITS = 100
"""More learn no more, and a thousand saturate the outputs with the first steps."""
_ROWS_TO_JUDGE = 2000
_SATURATED = 1e-6
_MOST_CELLS = 500_000
"""Of a table of which 16 splits are held in memory at once."""


class Settings(MethodSettings):
    """Layers of logistic units, trained one specimen at a time. Defaults are Weka's."""

    hidden: int | str = "auto"
    """Hidden units: a number up to 2000, or up to 10 layers, as in "20,10". Weka's `a`
    is half the sum of variables and classes, and `auto` is that but at most 100."""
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
            raise UserError(
                MethodFault.HIDDEN_LAYERS(units=MOST_UNITS, layers=MOST_LAYERS)
            )
        return sizes[0] if len(sizes) == 1 else ",".join(map(str, sizes))

    def layer_sizes(self, variables: int, classes: int) -> list[int]:
        """Return the number of units in each hidden layer."""
        half = (variables + classes) // 2
        named = {"a": half, "auto": min(half, MOST_AUTO_UNITS)}
        return [named.get(size) or int(size) for size in str(self.hidden).split(",")]


def _size(part: Any) -> Any:
    """Return one layer's size as a number or a word, or None if it is neither."""
    text = str(part).strip().lower() if isinstance(part, str | Integral) else ""
    if text in ("auto", "a"):
        return text
    if re.fullmatch("[1-9][0-9]{0,3}", text) and int(text) <= MOST_UNITS:
        return int(text)
    return None


def _sizes(size: Size, settings: Settings) -> list[float]:
    hidden = settings.layer_sizes(size.features, size.classes)
    return [span.width(size.features, size.training), *hidden, size.classes]


def _company(size: Size, settings: Settings) -> int:
    sizes = _sizes(size, settings)
    pays = nanoseconds(sizes, True) < SIDE_BY_SIDE * nanoseconds(sizes, False)
    return SIDE_BY_SIDE if pays and size.rows * size.features < _MOST_CELLS else 1


def _microseconds(size: Size, settings: Settings) -> float:
    company = _company(size, settings)
    step = nanoseconds(_sizes(size, settings), company > 1) / company
    return settings.epochs * step / 1000


ABOUT = About(_microseconds, company=_company)


@dataclass(frozen=True)
class Start:
    """A network's first weights, and the order of the rows in every epoch."""

    layers: list[np.ndarray]
    order: np.ndarray

    @classmethod
    def draw(
        cls, training: Training, settings: Settings, rng: np.random.Generator
    ) -> "Start":
        variables, classes = training.X.shape[1], training.n_classes
        sizes = [variables, *settings.layer_sizes(variables, classes), classes]
        drawn = [
            rng.uniform(-START_RANGE, START_RANGE, (below + 1, above))
            for below, above in pairwise(sizes)
        ]
        return cls(drawn, rng.permutation(len(training.y)))


def fit(training: Training, settings: Settings, rng: np.random.Generator) -> Fit:
    return fit_together([training], settings, [rng])[0]


def fit_together(
    trainings: Sequence[Training],
    settings: Settings,
    rngs: Sequence[np.random.Generator],
) -> list[Fit]:
    pairs = zip(trainings, rngs, strict=True)
    starts = [Start.draw(training, settings, rng) for training, rng in pairs]
    return fit_from(trainings, settings, starts)


def fit_from(
    trainings: Sequence[Training],
    settings: Settings,
    starts: Sequence[Start],
    dtype: Any = np.float32,
) -> list[Fit]:
    from kotilo.methods.kernels.online_layout import Network, Schedule, train

    scalings = [_to_unit_range(training.X) for training in trainings]
    spans, networks = [], []
    for training, scaling, start in zip(trainings, scalings, starts, strict=True):
        spans.append(inputs := span.Span(layers.scaled(scaling, training.X)))
        first = [inputs.narrow(start.layers[0]), *start.layers[1:]]
        networks.append(Network(inputs.X[start.order], training.y[start.order], first))
    schedule = Schedule(settings.rate, settings.momentum, settings.epochs, dtype)
    fits = []
    for scaling, inputs, start, network, trained in zip(
        scalings, spans, starts, networks, train(networks, schedule), strict=True
    ):
        is_stuck = _is_stuck(_outputs(trained, network.X[:_ROWS_TO_JUDGE]))
        trained[0] = inputs.widen(trained[0], start.layers[0])
        weights = {f"weights_{i}": layer for i, layer in enumerate(trained)}
        fits.append(Fit(scaling | weights, converged=not is_stuck))
    return fits


def _is_stuck(outputs: np.ndarray) -> bool:
    """Whether a class's unit is 0 or 1 for every row, where it learns no more."""
    all_off = outputs.max(axis=0) < _SATURATED
    all_on = outputs.min(axis=0) > 1 - _SATURATED
    return bool((all_off | all_on).any())


def _to_unit_range(X: np.ndarray) -> dict[str, np.ndarray]:
    centre, half_range = layers.midrange(X)
    return {"input_centre": centre, "input_factor": layers.reciprocal(half_range)}


def predict(arrays: Arrays, X: np.ndarray) -> np.ndarray:
    count = sum(name.startswith("weights_") for name in arrays)
    weights = [arrays[f"weights_{i}"] for i in range(count)]
    units = _outputs(weights, layers.scaled(arrays, X))
    return units / units.sum(axis=1, keepdims=True)


def _outputs(weights: list[np.ndarray], units: np.ndarray) -> np.ndarray:
    for layer in weights:
        units = layers.logistic(layers.weigh(units, layer))
    return units
