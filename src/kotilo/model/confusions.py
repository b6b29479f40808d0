"""Which classes a model mistakes for which, as its counts need to know.

Calibrated probabilities are right about the named class, on average. A count also
depends on where the rest of the probability lies, and is taken in a sample with class
shares of its own. So each class's probability gets a factor in each cell: a cell holds
the rows that are most probably of one class, and are strange, unsure or sure.
"""

from dataclasses import dataclass

import numpy as np
import scipy

BANDS = 3
SURE = 0.8
# This much of a row's probability is spread as its cell's true classes were, since a
# factor cannot raise a probability that is next to nothing.
BLEND = 0.1
# Each factor is held to 1 by as much as this many specimens would.
PRIOR_SPECIMENS = 1.0
ROUNDS = 10
MOST_CELLS = 2_000_000


def cells_of(probabilities: np.ndarray, strange: np.ndarray) -> np.ndarray:
    band = np.where(strange, 0, 1 + (probabilities.max(axis=1) >= SURE))
    return band * probabilities.shape[1] + probabilities.argmax(axis=1)


@dataclass(frozen=True)
class Confusions:
    seen: np.ndarray
    """Cells by true classes: the held-out specimens, counting a group's as fewer."""
    factors: np.ndarray

    @classmethod
    def unknown(cls, classes: int) -> "Confusions":
        """Stand in for a model that has none, and leave its probabilities be."""
        shape = BANDS * classes, classes
        return cls(np.zeros(shape), np.ones(shape))

    def suits(self, classes: int) -> bool:
        return all(
            table.shape == (BANDS * classes, classes)
            and (np.isfinite(table) & (table >= 0)).all()
            for table in (self.seen, self.factors)
        )

    def adjusted(self, probabilities: np.ndarray, cells: np.ndarray) -> np.ndarray:
        """Return the probabilities that counts rest on; rows do not sum to 1."""
        if not self.seen.any():
            return probabilities
        return _blended(probabilities, cells, self.seen) * self.factors[cells]

    def true_shares(self, cells: np.ndarray) -> np.ndarray | None:
        """Return how the held-out specimens of each row's cell were shared out."""
        return _true_shares(self.seen)[cells] if self.seen.any() else None

    def redraw(self, cells: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Return how far each row's factors might be off, as a multiplier."""
        used, rows = np.unique(cells, return_inverse=True)
        evidence = self.seen[used] + PRIOR_SPECIMENS
        if not self.seen.any():
            # Its named classes are calibrated, and only the mistakes are unknown.
            evidence[np.arange(len(used)), used % evidence.shape[1]] = 100
        return (rng.gamma(evidence) / evidence)[rows]


def learn(
    probabilities: np.ndarray,
    strange: np.ndarray,
    y: np.ndarray,
    groups: np.ndarray | None,
    repeats: int,
) -> Confusions:
    """Fit to held-out, calibrated predictions, by iterative proportional fitting."""
    n, k = probabilities.shape
    weights, tilt = np.full(n, 1 / repeats), np.ones((1, k))
    # A row whose class the fit never met says nothing about its confusions.
    rows = np.flatnonzero(probabilities[np.arange(n), y] > 0)
    if len(rows) * k > MOST_CELLS:
        rows = np.random.default_rng(0).choice(rows, MOST_CELLS // k, replace=False)
        weights *= min(repeats, n / len(rows))
    if groups is not None:
        weights, tilt = _within_groups(y, groups, rows, weights, repeats)
    probabilities, y = probabilities[rows], y[rows]
    cells = cells_of(probabilities, strange[rows])
    to_cells = scipy.sparse.csr_array(
        (weights[rows], (cells, np.arange(len(rows)))), (BANDS * k, len(rows))
    )
    seen = to_cells @ np.eye(k)[y]
    start = _blended(probabilities, cells, seen) * tilt
    factors = np.ones_like(seen)

    def expected() -> np.ndarray:
        odds = start * factors[cells]
        return to_cells @ (odds / odds.sum(axis=1, keepdims=True))

    mistakes = 1 - np.tile(np.eye(k), (BANDS, 1))

    def mistakes_by_band(table: np.ndarray) -> np.ndarray:
        totals = (table * mistakes).reshape(BANDS, -1).sum(axis=1)
        return np.repeat(totals, k)[:, None] * mistakes

    def by_class(table: np.ndarray) -> np.ndarray:
        return table.sum(axis=0)

    def by_cell(table: np.ndarray) -> np.ndarray:
        return table

    # Broad factors come first, for a cell with few specimens to fall back on.
    for margins in ([by_class, mistakes_by_band], [by_cell]):
        own = [np.ones_like(margin(seen)) for margin in margins]
        for _ in range(ROUNDS):
            for margin, so_far in zip(margins, own, strict=True):
                step = (margin(seen) + PRIOR_SPECIMENS) / (
                    margin(expected()) + PRIOR_SPECIMENS * so_far
                )
                so_far *= step
                factors *= step
    return Confusions(seen, factors)


def _within_groups(
    y: np.ndarray,
    groups: np.ndarray,
    rows: np.ndarray,
    weights: np.ndarray,
    repeats: int,
) -> tuple[np.ndarray, np.ndarray]:
    """Return the weights, and how the others of its group tilt each of `rows`' odds.

    One class's specimens from one group err together, so they count as their root.
    """
    sizes = scipy.sparse.coo_array((np.full(len(y), 1 / repeats), (groups, y))).tocsr()
    others = sizes[groups[rows]].toarray()
    own = np.arange(len(rows)), y[rows]
    weights[rows] /= np.sqrt(others[own])
    others[own] -= 1
    groups_with_it = np.bincount(sizes.indices) / sizes.shape[0]
    shares = (others + groups_with_it / 2) / np.sqrt(np.maximum(others, 1))
    return weights, shares / np.bincount(y)


def _blended(
    probabilities: np.ndarray, cells: np.ndarray, seen: np.ndarray
) -> np.ndarray:
    return (1 - BLEND) * probabilities + BLEND * _true_shares(seen)[cells]


def _true_shares(seen: np.ndarray) -> np.ndarray:
    smoothed = seen + 1.5 / seen.shape[1]
    return smoothed / smoothed.sum(axis=1, keepdims=True)
