"""The measures by which methods can be tuned and ranked.

They stand apart from the other measures, so that adding one of those refits nothing.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

RankBy = Literal["error", "balanced_error", "macro_f1", "log_loss"]
# As in scikit-learn: a true class given no chance costs 36, not infinity.
LEAST_PROBABILITY = float(np.finfo(float).eps)


@dataclass(frozen=True)
class Decisions:
    """What a classifier made of some rows that it was not trained on."""

    truth: np.ndarray
    predicted: np.ndarray
    of_truth: np.ndarray
    """The probability that it gave to each row's true class."""
    classes: int

    @cached_property
    def confusion(self) -> np.ndarray:
        """Counts: rows true, columns predicted."""
        k = self.classes
        cells = self.truth * k + self.predicted
        return np.bincount(cells, minlength=k * k).reshape(k, k)


@dataclass(frozen=True)
class Criterion:
    loss: Callable[[Decisions], float]
    """Lower is better."""
    row_losses: Callable[[Decisions], np.ndarray]
    """What each row adds to the loss, times the number of rows. Tests rest on it."""
    by_class: bool = False
    """Whether it weights the classes alike, so that their shares do not count."""
    aimed_at: bool = True
    """Whether the rule by which methods decide is the best one for it."""


def _missed(made: Decisions) -> np.ndarray:
    return (made.truth != made.predicted).astype(float)


def _missed_by_class(made: Decisions) -> np.ndarray:
    sizes = made.confusion.sum(axis=1)
    return _missed(made) * sizes.sum() / np.count_nonzero(sizes) / sizes[made.truth]


def _surprise(made: Decisions) -> np.ndarray:
    return -np.log(np.maximum(made.of_truth, LEAST_PROBABILITY))


def _f1(made: Decisions) -> tuple[np.ndarray, np.ndarray]:
    """Return each class's F1, and its denominator: its rows plus its name's uses."""
    uses = made.confusion.sum(axis=0) + made.confusion.sum(axis=1)
    return 2 * made.confusion.diagonal() / np.maximum(uses, 1), uses


def _f1_shortfall(made: Decisions) -> float:
    f1, uses = _f1(made)
    return float(1 - f1[uses > 0].mean())


def _f1_lost(made: Decisions) -> np.ndarray:
    """A miss costs its own class a hit, and the class that it names some precision."""
    f1, uses = _f1(made)
    true, named = made.truth, made.predicted
    lost = (2 - f1[true]) / uses[true] + f1[named] / uses[named]
    return _missed(made) * lost * len(true) / np.count_nonzero(uses)


def _mean_of(
    row_losses: Callable[[Decisions], np.ndarray], by_class: bool = False
) -> Criterion:
    def loss(made: Decisions) -> float:
        return float(row_losses(made).sum()) / len(made.truth)

    return Criterion(loss, row_losses, by_class)


CRITERIA: dict[RankBy, Criterion] = {
    "error": _mean_of(_missed),
    "balanced_error": _mean_of(_missed_by_class, by_class=True),
    "macro_f1": Criterion(_f1_shortfall, _f1_lost, by_class=True, aimed_at=False),
    "log_loss": _mean_of(_surprise),
}
