"""Finding the rows nearest to a query by Euclidean distance, in bounded memory."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

CELLS_AT_ONCE = 1 << 20
# As in R, squared distances within 1e-4 of the k-th tie with it.
TIE = float(np.sqrt(1 + 1e-4))
_SAFE_IN_SINGLE = 1e30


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
    query, row = _places(_within(distances, TIE * _kth(distances, k)))
    return _sorted(query, row, distances[query, row], len(distances))


def search(rows: np.ndarray, X: np.ndarray, k: int) -> Iterator[Pairs]:
    """Screen by a matrix product, which is fast but rounds, then measure exactly."""
    centre = rows.mean(axis=0)
    centred = rows - centre
    norms = np.einsum("ij,ij->i", centred, centred)
    double = np.column_stack([-2 * centred, norms])
    single = double.astype(np.float32) if norms.max() < _SAFE_IN_SINGLE else None
    together = max(4 * CELLS_AT_ONCE // len(rows), 1)
    for block in np.split(X, range(together, len(X), together)):
        shifted = block - centre
        own = np.einsum("ij,ij->i", shifted, shifted)
        near = None
        if single is not None and (own < _SAFE_IN_SINGLE).all():
            near = _screen(shifted, own, single, k)
        # Single precision cannot rank rows that lie close together, far off centre.
        if near is None or np.count_nonzero(near) > len(block) * (4 * k + 20):
            near = _screen(shifted, own, double, k)
        query, row = _places(near)
        squares = np.empty(len(query))
        step = CELLS_AT_ONCE // (8 * rows.shape[1]) + 1
        for start in range(0, len(query), step):
            part = slice(start, start + step)
            gaps = block[query[part]] - rows[row[part]]
            squares[part] = np.einsum("ij,ij->i", gaps, gaps)
        yield _sorted(query, row, np.sqrt(squares), len(block))


def _screen(
    queries: np.ndarray, own: np.ndarray, terms: np.ndarray, k: int
) -> np.ndarray:
    """Mark all that may be among each query's k nearest, or tie with the last."""
    precision, ones = terms.dtype, np.ones(len(queries))
    less_own = np.column_stack([queries, ones]).astype(precision) @ terms.T
    # The k-th least of some lots' minima bounds that of all, for much less sorting.
    lots = min(len(terms), 16 * k)
    each = len(terms) // lots
    minima = less_own[:, : each * lots].reshape(len(queries), each, lots).min(axis=1)
    # A squared distance d is out by at most `share` of the two squared norms, and so
    # of 3 own + 2 d.
    share = (terms.shape[1] + 8) * float(np.finfo(precision).eps)
    rounding = 3 * share * own + float(np.finfo(precision).tiny)
    kth = (_kth(minima, k) + own + rounding) / (1 - 2 * share)
    reach = TIE**2 * kth * (1 + 2 * share) + rounding - own
    return _within(less_own, reach.astype(precision))


def _kth(distances: np.ndarray, k: int) -> np.ndarray:
    return np.partition(distances, k - 1, axis=1)[:, k - 1]


def _within(distances: np.ndarray, reach: np.ndarray) -> np.ndarray:
    if not np.isfinite(reach).all():
        raise ValueError("Distances are not finite.")
    return distances <= reach[:, None]


def _places(marks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return what `np.nonzero` does, several times sooner."""
    return np.divmod(np.flatnonzero(marks), marks.shape[1])


def _sorted(
    query: np.ndarray, row: np.ndarray, distance: np.ndarray, queries: int
) -> Pairs:
    # Complex numbers sort by their real part first, and here it is in order already.
    order = (query + 1j * distance).argsort(kind="stable")
    first = np.searchsorted(query, np.arange(queries))
    return Pairs(query, row[order], distance[order], first)
