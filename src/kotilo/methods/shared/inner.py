"""Held-out training rows, on which a method settles one number for itself."""

from collections.abc import Iterable, Iterator

import numpy as np

from kotilo.methods.contract import Training
from kotilo.methods.shared.rowwise import softmax
from kotilo.resample.folds import deal_folds


def held_out(
    training: Training, folds: int, enough: int, rng: np.random.Generator
) -> Iterator[tuple[Training, np.ndarray, np.ndarray]]:
    """Yield (the other rows, X, y) per fold, until `enough` rows were held out.

    Classes are numbered afresh in each fold, and held-out rows of a class that the
    others lack are left out. Tiny tables may yield nothing.
    """
    X, y = training.X, training.y
    fold = deal_folds(y, training.units, folds, rng)
    for number in range(fold.max() + 1):
        inside = fold != number
        classes, codes = np.unique(y[inside], return_inverse=True)
        rows = rng.permutation(np.flatnonzero(~inside & np.isin(y, classes)))[:enough]
        if len(classes) < 2 or len(rows) == 0:
            continue
        units = training.units[inside]
        others = Training(X[inside], codes, len(classes), units, training.categorical)
        yield others, X[rows], np.searchsorted(classes, y[rows])
        if (enough := enough - len(rows)) == 0:
            return


def least_brier(
    values: np.ndarray, scored: Iterable[tuple[np.ndarray, np.ndarray]]
) -> float:
    """Return the value with the least held-out Brier score, or the first if unknown.

    Each fold gives log scores, as values by rows by classes, and the rows' classes.
    Brier's score is steadier than the error rate and, unlike the likelihood, is not
    ruled by one outlier.
    """
    loss = np.zeros(len(values))
    for scores, y in scored:
        misses = softmax(scores)
        misses[:, np.arange(len(y)), y] -= 1
        loss += np.einsum("vij,vij->v", misses, misses)
    return float(values[loss.argmin()])
