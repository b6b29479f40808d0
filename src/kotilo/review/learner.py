"""A classifier that is refitted while a person waits: kernel ridge regression.

It needs no tuning and only one specimen of a class, and its leave-one-out scores,
which turn its scores into probabilities, come with the fit.
"""

import numpy as np
from scipy import linalg, special

from kotilo.review.space import squared_distances

RIDGE = 0.03
MOST_ROWS = 3000
"""Time grows with the cube of the rows."""
ROWS_AT_ONCE = 2000
SHARPNESSES = np.geomspace(2, 16, 16)


def probabilities(
    known: np.ndarray, y: np.ndarray, classes: int, points: np.ndarray
) -> np.ndarray:
    """Learn from `known` points of classes `y`; a class without any gets 0."""
    kept = evenly(y, MOST_ROWS)
    known = known[kept]
    present, y = np.unique(y[kept], return_inverse=True)
    targets = np.eye(len(present))[y]
    gram = _kernel(known, known).astype(float) + RIDGE * np.eye(len(y))
    root, _ = linalg.lapack.dtrtri(linalg.cholesky(gram, lower=True), lower=True)
    weights = root.T @ (root @ targets)
    left_out = targets - weights / (root**2).sum(axis=0)[:, None]
    sharpness = _sharpness(left_out, y)
    result = np.zeros((len(points), classes))
    for start in range(0, len(points), ROWS_AT_ONCE):
        rows = slice(start, start + ROWS_AT_ONCE)
        scores = _kernel(points[rows], known) @ weights
        result[rows, present] = special.softmax(sharpness * scores, axis=1)
    return result


def evenly(y: np.ndarray, most: int) -> np.ndarray:
    """Return at most `most` rows, thinning the largest classes first."""
    shuffled = np.random.default_rng(0).permutation(len(y))
    turns = np.empty(len(y), int)
    for code in np.unique(y):
        own = shuffled[y[shuffled] == code]
        turns[own] = np.arange(len(own))
    return np.sort(np.argsort(turns, kind="stable")[:most])


def _kernel(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.exp(-squared_distances(first, second)) + 1  # The 1 is an intercept.


def _sharpness(left_out: np.ndarray, y: np.ndarray) -> float:
    """Return the factor with which left-out rows get the best probabilities."""
    # A class's only specimen cannot be named without itself.
    rows = np.flatnonzero(np.bincount(y)[y] > 1)
    fits = [
        special.log_softmax(factor * left_out, axis=1)[rows, y[rows]].sum()
        for factor in SHARPNESSES
    ]
    return float(SHARPNESSES[np.argmax(fits)])
