"""The measures of a classifier on one split. Each becomes a column of the tables."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Tested:
    """The test rows of a split."""

    truth: np.ndarray
    confusion: np.ndarray
    """Counts: rows true, columns predicted."""
    probabilities: np.ndarray
    """Rows by classes. It has no columns unless some measure needs them."""


@dataclass(frozen=True)
class Measure:
    title: str
    function: Callable[[Tested], float]
    higher_is_better: bool = False
    needs_probabilities: bool = False


def _error(tested: Tested) -> float:
    return (len(tested.truth) - tested.confusion.trace()) / len(tested.truth)


def _balanced_error(tested: Tested) -> float:
    counts = tested.confusion.sum(axis=1)
    return 1 - np.mean(tested.confusion.diagonal()[counts > 0] / counts[counts > 0])


MEASURES = {
    "error": Measure("Error", _error),
    "balanced_error": Measure("Balanced", _balanced_error),
}
