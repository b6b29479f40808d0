"""Values far outside the known ones, and columns in other units."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from kotilo.core.neighbours import nearest

REFERENCE_ROWS = 20_000
# A value is wild this many training ranges beyond the range, or this many times
# below the smallest of positive values.
WILD = 5.0
OTHER_UNITS = 2.0
ROWS_TO_JUDGE_UNITS = (8, 300)


@dataclass(frozen=True)
class Ranges:
    """Training specimens to measure new ones against."""

    X: np.ndarray
    y: np.ndarray
    categorical: np.ndarray
    lowest: np.ndarray
    highest: np.ndarray

    @classmethod
    def of(cls, X: np.ndarray, y: np.ndarray, categorical: np.ndarray) -> Self:
        most = max(REFERENCE_ROWS // len(np.unique(y)), 100)
        by_class = (np.flatnonzero(y == code) for code in np.unique(y))
        kept = np.concatenate(
            [rows[:: math.ceil(len(rows) / most)] for rows in by_class]
        )
        ends = np.fmin.reduce(X, axis=0), np.fmax.reduce(X, axis=0)
        return cls(X[kept], y[kept], categorical, *ends)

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
        similar = self.X[nearest(self._ranks(X), self._own_ranks, 1)[0][:, 0]]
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
        columns, X = [np.zeros((1, len(X)))], np.asfortranarray(X)
        for j, (values, ranks) in enumerate(self._levels):
            if self.categorical[j]:
                columns.append((X[:, j] == values[:, None]) / 2)
            elif len(values):
                # In order, each value is found next to the one before.
                order, own = X[:, j].argsort(), np.empty((1, len(X)))
                own[0, order] = np.interp(X[:, j][order], values, ranks)
                columns.append(own)
        stacked = np.ascontiguousarray(np.vstack(columns).T)
        stacked[np.isnan(stacked)] = 0.5
        return stacked

    @cached_property
    def _own_ranks(self) -> np.ndarray:
        return self._ranks(self.X)
