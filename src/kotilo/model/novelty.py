"""How unlike the training specimens a new one is."""

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from kotilo.core.axes import principal_axes
from kotilo.core.neighbours import nearest
from kotilo.photos.learned.names import LEARNED, count_learned
from kotilo.specimens.ranges import Ranges

NEIGHBOURS = 2
# Directions in which a class varies less than this, against the mean, are noise.
LEAST_VARIANCE = 0.2
# More of the learned features' principal axes hide a new class rather than show it.
LEARNED_AXES, ROWS_FOR_AXES = 16, 500
MEASURED_SHARE = 0.25
"""Of the variance of points that have learned features too."""


class Reference(Ranges):
    """Training specimens by class, to measure new ones against."""

    def strangeness(self, X: np.ndarray, predicted: np.ndarray) -> np.ndarray:
        """Return each row's distance to the class that it is taken for.

        The distance is between ranks, with correlated features counted as one. It is
        divided by that which is usual within the class, as some species vary more.
        """
        points = self._whiten(self._ranks(X))
        result = np.empty(len(X))
        for code in np.unique(predicted):
            rows, own = predicted == code, self._own_points[self.y == code]
            distances = nearest(points[rows], own, NEIGHBOURS)[1].mean(axis=1)
            result[rows] = distances / self._usual[code]
        return result

    def points(self, X: np.ndarray) -> np.ndarray:
        """Return the rows in a space where the training rows have a variance of 1."""
        return _spread_like(self._whiten(self._ranks(X)), self._own_points)

    def _whiten(self, ranks: np.ndarray) -> np.ndarray:
        axes, variances, floor = self._spread
        factors = (variances + floor) ** -0.5
        if len(variances) == len(axes):
            return ranks @ (axes * factors)
        # Every direction beyond the span of the training rows has the floor.
        return ranks * floor**-0.5 + (ranks @ axes * (factors - floor**-0.5)) @ axes.T

    @cached_property
    def _spread(self) -> tuple[np.ndarray, np.ndarray, float]:
        """The axes within classes, their variances, and the least that one counts."""
        within = self._own_ranks.copy()
        for code in np.unique(self.y):
            within[self.y == code] -= within[self.y == code].mean(axis=0)
        rows, columns = within.shape
        floor = LEAST_VARIANCE * np.square(within).mean() + 1e-9
        if columns <= rows:
            variances, axes = np.linalg.eigh(within.T @ within / rows)
            return axes, variances, floor
        squares, axes = principal_axes(within)
        return axes, squares / rows, floor

    @cached_property
    def _own_points(self) -> np.ndarray:
        return self._whiten(self._own_ranks)

    @cached_property
    def _usual(self) -> dict[int, float]:
        """Per class, the usual distance from a member to its neighbours."""
        usual = {}
        for code in np.unique(self.y):
            own = self._own_points[self.y == code]
            distances = nearest(own[:: math.ceil(len(own) / 300)], own, NEIGHBOURS + 1)[
                1
            ]
            usual[code] = np.median(distances.sum(axis=1)) / NEIGHBOURS
        # Halfway to the common value, since a small class gives a noisy figure.
        common = np.mean(list(usual.values())) + 1e-9
        return {code: (own + common) / 2 for code, own in usual.items()}


class LearnedReference(Reference):
    """A reference whose last columns are learned features, which have no units."""

    def strangeness(self, X: np.ndarray, predicted: np.ndarray) -> np.ndarray:
        return self._condensed.strangeness(self._condense(X), predicted)

    def points(self, X: np.ndarray) -> np.ndarray:
        measured, learned = np.hsplit(X, [self._measured])
        scaled = np.nan_to_num((learned - self._moments[0]) / self._moments[1])
        own = self._of_measured
        ranks = _spread_like(own._ranks(measured), own._own_ranks)
        share = MEASURED_SHARE if self._measured else 0
        return np.hstack(
            [ranks * math.sqrt(share), scaled * math.sqrt((1 - share) / len(LEARNED))]
        )

    @cached_property
    def _moments(self) -> tuple[np.ndarray, np.ndarray]:
        learned = self.X[:, self._measured :]
        return learned.mean(axis=0), np.maximum(learned.std(axis=0), 1e-6)

    @cached_property
    def _of_measured(self) -> Reference:
        own = slice(self._measured)
        ends = self.lowest[own], self.highest[own]
        return Reference(self.X[:, own], self.y, self.categorical[own], *ends)

    def wild_values(self, X: np.ndarray) -> np.ndarray:
        wild = super().wild_values(X)
        wild[:, self._measured :] = False
        return wild

    def other_units(self, X: np.ndarray) -> dict[int, float]:
        factors = self._condensed.other_units(self._condense(X))
        return {j: factor for j, factor in factors.items() if j < self._measured}

    @property
    def _measured(self) -> int:
        return self.X.shape[1] - len(LEARNED)

    def _condense(self, X: np.ndarray) -> np.ndarray:
        measured, learned = np.hsplit(X, [self._measured])
        return np.hstack([measured, learned @ self._axes])

    @cached_property
    def _axes(self) -> np.ndarray:
        some = self.X[:: math.ceil(len(self.X) / ROWS_FOR_AXES), self._measured :]
        centred = some - some.mean(axis=0)
        # Of few specimens, the later axes are each one's own, and no new one's.
        count = min(LEARNED_AXES, math.ceil(len(some) / 5))
        return centred.T @ np.linalg.eigh(centred @ centred.T)[1][:, -count:]

    @cached_property
    def _condensed(self) -> Reference:
        X = self._condense(self.X)
        return Reference.of(X, self.y, self.categorical[: X.shape[1]])


def _spread_like(points: np.ndarray, known: np.ndarray) -> np.ndarray:
    return (points - known.mean(axis=0)) / math.sqrt(known.var(axis=0).sum() or 1)


def reference_for(features: Sequence[str]) -> type[Reference]:
    return LearnedReference if count_learned(features) else Reference
