"""Finding the rows nearest to a query by Euclidean distance, in bounded memory."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

CELLS_AT_ONCE = 1 << 20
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


def nearest(X: np.ndarray, among: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the places of each row's k nearest, nearest first, and their distances."""
    k, places, distances = min(k, len(among)), [], []
    for pairs in search(among, X, k):
        kept = pairs.first[:, None] + np.arange(k)
        places.append(pairs.row[kept])
        distances.append(pairs.distance[kept])
    return np.vstack(places), np.vstack(distances)


def pairs_in(distances: np.ndarray, k: int) -> Pairs:
    """Return the k nearest and their ties, given every distance of each query."""
    query, row = _within(distances, TIE * _kth(distances, k))
    return _sorted(query, row, distances[query, row], len(distances))


def search(rows: np.ndarray, X: np.ndarray, k: int) -> Iterator[Pairs]:
    """Screen by a matrix product, which is fast but rounds, then measure exactly."""
    centre = rows.mean(axis=0)
    centred = rows - centre
    norms = np.einsum("ij,ij->i", centred, centred)
    right = np.vstack([-2 * centred.T, norms])
    # The k-th nearest of a sample bounds that of all rows, for much less sorting.
    stride = max(min(len(rows) // (100 * k), 8), 1)
    together = max(4 * CELLS_AT_ONCE // len(rows), 1)
    for block in np.split(X, range(together, len(X), together)):
        shifted = block - centre
        own = np.einsum("ij,ij->i", shifted, shifted)
        less_own = np.column_stack([shifted, np.ones(len(block))]) @ right
        rounding = 1e-12 * (own + norms.max())
        reach = TIE**2 * (_kth(less_own[:, ::stride], k) + own + rounding) - own
        query, row = _within(less_own, reach + rounding)
        squares = np.empty(len(query))
        step = CELLS_AT_ONCE // (8 * rows.shape[1]) + 1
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
