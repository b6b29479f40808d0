"""Steps of prediction that treat each row alone."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np

# 8 MB of float64: enough to hide Python's overhead, and near the processor's cache.
BLOCK_CELLS = 1 << 20


def blocks(X: np.ndarray, cells_per_row: int) -> Iterator[np.ndarray]:
    """Yield X in runs of rows that need bounded memory; an empty X yields itself."""
    rows = max(BLOCK_CELLS // max(cells_per_row, 1), 1)
    for start in range(0, max(len(X), 1), rows):
        yield X[start : start + rows]


def in_blocks(
    function: Callable[[np.ndarray], np.ndarray], X: np.ndarray, cells_per_row: int
) -> np.ndarray:
    """Return `function(X)` for a function that needs `cells_per_row` of scratch."""
    return np.concatenate([function(block) for block in blocks(X, cells_per_row)])


def log_softmax(scores: np.ndarray) -> np.ndarray:
    """Return the log probabilities of scores, whose last axis is the classes."""
    shifted = _below_highest(scores)
    shifted -= np.log(np.exp(shifted).sum(axis=0))
    return shifted.T.copy()


def softmax(scores: np.ndarray) -> np.ndarray:
    """Return the probabilities of scores, whose last axis is the classes."""
    odds = np.exp(_below_highest(scores))
    odds /= odds.sum(axis=0)
    return odds.T.copy()


def _below_highest(scores: np.ndarray) -> np.ndarray:
    """Put the classes first, since numpy is slow to reduce a short last axis."""
    by_class = np.ascontiguousarray(scores.T)
    return by_class - by_class.max(axis=0)


def mean_probabilities(members: Iterable[np.ndarray]) -> np.ndarray:
    """Return what an average of methods predicts, given each member's probabilities."""
    first, *others = members
    return sum(others, first) / (1 + len(others))


def decide(probabilities: np.ndarray, shares: np.ndarray | None = None) -> np.ndarray:
    """Return each row's most probable class.

    Given the classes' `shares` of the training rows, it is the class that would be
    most probable if they were equally common: the rule of least balanced error.
    """
    if shares is None:
        return probabilities.argmax(axis=1)
    # With a power just short of 1, a tie goes to the commoner class.
    return (probabilities / np.where(shares > 0, shares, np.inf) ** (1 - 1e-9)).argmax(
        1
    )
