"""Finding the training rows nearest to a query."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np

from kotilo.methods.contract import Arrays, Training
from kotilo.methods.shared.rowwise import BLOCK_CELLS, blocks

Distance = Literal["euclidean", "manhattan", "hamming", "gower"]
# A saved model holds a position in this tuple, so new distances go last.
DISTANCES: tuple[Distance, ...] = get_args(Distance)
RAW_DISTANCES = ("hamming", "gower")
# As in R, squared distances within 1e-4 of the k-th tie with it.
TIE = float(np.sqrt(1 + 1e-4))


@dataclass(frozen=True)
class Pairs:
    """Queries with their near training rows, sorted by query and then distance."""

    query: np.ndarray
    row: np.ndarray
    distance: np.ndarray
    first: np.ndarray
    """For each query, the position of its first pair."""

    def nearest(self, k: int) -> "Pairs":
        """Return each query's k nearest, and all that tie with the last of them."""
        kept = self.distance <= TIE * self.distance[self.first + k - 1][self.query]
        query = self.query[kept]
        first = np.searchsorted(query, np.arange(len(self.first)))
        return Pairs(query, self.row[kept], self.distance[kept], first)


def remember(training: Training, distance: Distance) -> dict[str, np.ndarray]:
    """Return the arrays from which distances to the training rows are found."""
    X = training.X
    arrays = {"rows": X, "distance": np.array(DISTANCES.index(distance))}
    if distance == "gower":
        arrays["ranges"] = np.nan_to_num(np.fmax.reduce(X) - np.fmin.reduce(X))
        arrays["categorical"] = training.categorical
    return arrays


def between(arrays: Arrays, X: np.ndarray) -> np.ndarray:
    """Return the distance from every row of X to every training row."""
    rows, distance = arrays["rows"], DISTANCES[int(arrays["distance"])]
    if distance == "gower":
        return _mean_difference(X, rows, arrays["categorical"], arrays["ranges"])
    if distance == "hamming":
        every = np.ones(rows.shape[1], dtype=bool)
        return _mean_difference(X, rows, every, every) * rows.shape[1]
    from scipy.spatial.distance import cdist

    return cdist(X, rows, "cityblock" if distance == "manhattan" else "euclidean")


def search(arrays: Arrays, X: np.ndarray, k: int) -> Iterator[Pairs]:
    """Yield, for runs of rows of X, pairs that hold the k nearest and their ties."""
    rows = arrays["rows"]
    if not 1 <= k <= len(rows):
        raise ValueError(f"Cannot find {k} neighbours among {len(rows)} rows.")
    if DISTANCES[int(arrays["distance"])] == "euclidean":
        yield from _search_euclidean(rows, X, k)
        return
    for block in blocks(X, len(rows)):
        distances = between(arrays, block)
        query, row = _within(distances, TIE * _kth(distances, k))
        yield _sorted(query, row, distances[query, row], len(block))


def _search_euclidean(rows: np.ndarray, X: np.ndarray, k: int) -> Iterator[Pairs]:
    """Screen by a matrix product, which is fast but rounds, then measure exactly."""
    centre = rows.mean(axis=0)
    centred = rows - centre
    norms = np.einsum("ij,ij->i", centred, centred)
    right = np.vstack([-2 * centred.T, norms])
    # The k-th nearest of a sample bounds that of all rows, for much less sorting.
    stride = max(min(len(rows) // (100 * k), 8), 1)
    for block in blocks(X, len(rows) // 4):
        shifted = block - centre
        own = np.einsum("ij,ij->i", shifted, shifted)
        less_own = np.column_stack([shifted, np.ones(len(block))]) @ right
        rounding = 1e-12 * (own + norms.max())
        reach = TIE**2 * (_kth(less_own[:, ::stride], k) + own + rounding) - own
        query, row = _within(less_own, reach + rounding)
        squares = np.empty(len(query))
        step = BLOCK_CELLS // (8 * rows.shape[1]) + 1
        for start in range(0, len(query), step):
            part = slice(start, start + step)
            gaps = block[query[part]] - rows[row[part]]
            squares[part] = np.einsum("ij,ij->i", gaps, gaps)
        yield _sorted(query, row, np.sqrt(squares), len(block))


def _kth(distances: np.ndarray, k: int) -> np.ndarray:
    return np.partition(distances, k - 1, axis=1)[:, k - 1]


def _within(distances: np.ndarray, reach: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    if not np.isfinite(reach).all():
        raise ValueError("Distances are not finite.")
    return np.divmod(np.flatnonzero(distances <= reach[:, None]), distances.shape[1])


def _sorted(
    query: np.ndarray, row: np.ndarray, distance: np.ndarray, queries: int
) -> Pairs:
    order = np.lexsort((distance, query))
    first = np.searchsorted(query, np.arange(queries))
    return Pairs(query, row[order], distance[order], first)


def _mean_difference(
    X: np.ndarray, rows: np.ndarray, categorical: np.ndarray, ranges: np.ndarray
) -> np.ndarray:
    """Return Gower's distance; rows with no feature in common are 1 apart."""
    used = np.flatnonzero(categorical | (ranges > 0))
    total = np.zeros((len(X), len(rows)))
    gap = np.empty_like(total)
    for column in used:
        np.subtract(X[:, column, None], rows[:, column].copy(), out=gap)
        np.abs(gap, out=gap)
        if categorical[column]:
            total += gap > 0
        else:
            gap /= ranges[column]
            # `minimum` keeps a missing value, and `fmax` then makes it 0.
            total += np.fmax(np.minimum(gap, 1, out=gap), 0, out=gap)
    here, there = ~np.isnan(X[:, used]), ~np.isnan(rows[:, used])
    shared = here.astype(np.float32) @ there.astype(np.float32).T
    return np.divide(total, shared, out=np.ones_like(total), where=shared > 0)
