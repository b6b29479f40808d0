"""Knowing a counter by its values."""

from collections.abc import Iterable

import numpy as np

from kotilo.data.meaning.row_sample import within_class_ranks

FEWEST_ROWS = 8


def is_whole(values: np.ndarray) -> bool:
    return not any(
        (np.abs(part - np.round(part)) > 0).any() for part in (values[:100], values)
    )


def counts_rows(values: np.ndarray) -> bool:
    """Whether whole numbers go in even steps, in the file's order or when sorted."""
    if len(values) < FEWEST_ROWS:
        return False
    steps = np.diff(values)
    step = np.median(steps)
    if step != 0 and (steps == step).mean() >= 0.8:
        return True
    distinct, repeats = np.unique(values, return_counts=True)
    # Chance neither fills a range without ties, nor ties every value equally often.
    return (
        len(distinct) >= 15
        and (np.diff(distinct) == 1).mean() >= 0.8
        and (repeats == np.median(repeats)).mean() >= 0.95
    )


def mostly_rises(values: np.ndarray) -> bool:
    """Whether the numbers run one way and seldom tie, as a counter with gaps does."""
    steps = np.diff(values)
    one_way = max((steps > 0).sum(), (steps < 0).sum())
    return len(values) >= 2 * FEWEST_ROWS and one_way >= 0.85 * len(steps)


def follows_others(
    values: np.ndarray, others: Iterable[np.ndarray], y: np.ndarray
) -> bool:
    """Whether a column tracks another within classes, as sizes do but no counter."""
    own = within_class_ranks(values, y)
    enough = max(0.4, 3.5 / np.sqrt(len(own)))
    return any(abs(own @ within_class_ranks(other, y)) > enough for other in others)
