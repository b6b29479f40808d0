"""How unlike the training specimens a new one is, and columns in other units."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

NEIGHBOURS = 2
# Directions in which a class varies less than this, against the mean, are noise.
LEAST_VARIANCE = 0.2
REFERENCE_ROWS = 20_000
CELLS_AT_ONCE = 4_000_000
# A value is wild this many training ranges beyond the range, or this many times
# below the smallest of positive values.
WILD = 5.0
OTHER_UNITS = 2.0
ROWS_TO_JUDGE_UNITS = (8, 300)


@dataclass(frozen=True)
class Reference:
    """Training specimens to measure new ones against."""

    X: np.ndarray
    y: np.ndarray
    categorical: np.ndarray
    lowest: np.ndarray
    highest: np.ndarray

    @classmethod
    def of(cls, X: np.ndarray, y: np.ndarray, categorical: np.ndarray) -> "Reference":
        most = max(REFERENCE_ROWS // len(np.unique(y)), 100)
        by_class = (np.flatnonzero(y == code) for code in np.unique(y))
        kept = np.concatenate(
            [rows[:: math.ceil(len(rows) / most)] for rows in by_class]
        )
        ends = np.fmin.reduce(X, axis=0), np.fmax.reduce(X, axis=0)
        return cls(X[kept], y[kept], categorical, *ends)

    def strangeness(self, X: np.ndarray, predicted: np.ndarray) -> np.ndarray:
        """Return each row's distance to the class that it is taken for.

        The distance is between ranks, with correlated features counted as one. It is
        divided by that which is usual within the class, as some species vary more.
        """
        points = self._ranks(X) @ self._whitening
        result = np.empty(len(X))
        for code in np.unique(predicted):
            rows, own = predicted == code, self._own_points[self.y == code]
            distances = _nearest(points[rows], own, NEIGHBOURS)[1].mean(axis=1)
            result[rows] = distances / self._usual[code]
        return result

    def wild_values(self, X: np.ndarray) -> np.ndarray:
        """Return which cells lie far outside all training values, or are new kinds."""
        reach = WILD * (self.highest - self.lowest)
        floor = np.where(self.lowest > 0, self.lowest / WILD, -np.inf)
        wild = (self.highest + reach < X) | (np.maximum(self.lowest - reach, floor) > X)
        wild &= reach > 0
        for j in np.flatnonzero(self.categorical):
            wild[:, j] = ~np.isin(X[:, j], self.X[:, j]) & ~np.isnan(X[:, j])
        return wild

    def other_units(self, X: np.ndarray) -> dict[int, float]:
        """Return the columns that seem to be in other units, and by what factor.

        Such a column is wild in most rows, or in nearly every row it is a like
        multiple of its value in the most similar training specimens.
        """
        fewest, most = ROWS_TO_JUDGE_UNITS
        X = X[:: math.ceil(len(X) / most)]
        similar = self.X[_nearest(self._ranks(X), self._own_ranks, 1)[0][:, 0]]
        wild = self.wild_values(X)
        factors = {}
        for j in np.flatnonzero(~self.categorical):
            known = np.isfinite(X[:, j] * similar[:, j]) & (
                X[:, j] * similar[:, j] != 0
            )
            if not known.any():
                continue
            ratios = np.abs(X[known, j] / similar[known, j])
            factor = float(np.median(ratios))
            one_way = max(np.mean(ratios > 1.25), np.mean(ratios < 0.8))
            steady = known.sum() >= fewest and one_way >= 0.9 and self.lowest[j] >= 0
            large = not 1 / OTHER_UNITS < factor < OTHER_UNITS
            if large and (steady or wild[known, j].mean() > 0.5):
                factors[int(j)] = factor
        return factors

    @cached_property
    def _levels(self) -> list[tuple[np.ndarray, np.ndarray]]:
        """Per feature, its distinct values and their middle ranks from 0 to 1."""
        levels = []
        for column in self.X.T:
            values, counts = np.unique(column[~np.isnan(column)], return_counts=True)
            levels.append((values, (counts.cumsum() - counts / 2) / counts.sum()))
        return levels

    def _ranks(self, X: np.ndarray) -> np.ndarray:
        columns = [np.zeros((len(X), 1))]
        for j, (values, ranks) in enumerate(self._levels):
            if self.categorical[j]:
                columns.append((X[:, [j]] == values) / 2)
            elif len(values):
                ranked = np.interp(X[:, [j]], values, ranks)
                columns.append(np.nan_to_num(ranked, nan=0.5))
        return np.hstack(columns)

    @cached_property
    def _own_ranks(self) -> np.ndarray:
        return self._ranks(self.X)

    @cached_property
    def _whitening(self) -> np.ndarray:
        within = self._own_ranks.copy()
        for code in np.unique(self.y):
            within[self.y == code] -= within[self.y == code].mean(axis=0)
        variances, axes = np.linalg.eigh(within.T @ within / len(within))
        return axes / np.sqrt(variances + LEAST_VARIANCE * variances.mean() + 1e-9)

    @cached_property
    def _own_points(self) -> np.ndarray:
        return self._own_ranks @ self._whitening

    @cached_property
    def _usual(self) -> dict[int, float]:
        """Per class, the usual distance from a member to its neighbours."""
        usual = {}
        for code in np.unique(self.y):
            own = self._own_points[self.y == code]
            distances = _nearest(
                own[:: math.ceil(len(own) / 300)], own, NEIGHBOURS + 1
            )[1]
            usual[code] = np.median(distances.sum(axis=1)) / NEIGHBOURS
        # Halfway to the common value, since a small class gives a noisy figure.
        common = np.mean(list(usual.values())) + 1e-9
        return {code: (own + common) / 2 for code, own in usual.items()}


def _nearest(X: np.ndarray, among: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the places of each row's k nearest, in no order, and their distances."""
    k = min(k, len(among))
    squares = (among**2).sum(axis=1)
    places, distances = np.empty((len(X), k), dtype=np.intp), np.empty((len(X), k))
    step = max(CELLS_AT_ONCE // len(among), 1)
    for start in range(0, len(X), step):
        part = slice(start, start + step)
        partial = squares - 2 * X[part] @ among.T
        places[part] = np.argpartition(partial, k - 1, axis=1)[:, :k]
        nearest = np.take_along_axis(partial, places[part], axis=1)
        distances[part] = nearest + (X[part] ** 2).sum(axis=1, keepdims=True)
    return places, np.sqrt(distances.clip(0))
