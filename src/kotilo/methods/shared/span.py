"""Rows that are fewer than their columns, on axes of their own span.

A layer's slope is a mixture of the training rows, so only the part of its weights that
lies in their span is ever learnt. Training there costs by the rows, not the columns.
"""

import numpy as np

from kotilo.core.axes import axes_as_mixtures

WIDE = 2
"""Columns per row, past which the change of axes pays."""
_NO_SPREAD = 1e-12
"""An axis's share of the largest sum of squares, below which it is only rounding."""


def width(columns: float, rows: float) -> float:
    """Return how many inputs the first layer is trained on."""
    return rows if columns > WIDE * rows else columns


class Span:
    """Layers are (1 + inputs) by units. Rows that are not wide stay as they are."""

    def __init__(self, X: np.ndarray) -> None:
        self.X, self._rows, self._mixtures = X, X, None
        if X.shape[1] > WIDE * len(X) and 0 < (most := np.abs(X).max()) < np.inf:
            self._rows = X / most
            squares, self._mixtures = axes_as_mixtures(self._rows, _NO_SPREAD)
            self.X = self._mixtures * squares * most

    def narrow(self, layer: np.ndarray) -> np.ndarray:
        """Return the layer that gives the rows in `X` the same sums."""
        if self._mixtures is None:
            return layer
        return np.vstack([layer[:1], self._mixtures.T @ (self._rows @ layer[1:])])

    def widen(self, layer: np.ndarray, start: np.ndarray | None = None) -> np.ndarray:
        """Return a layer over all columns. Beyond the span it is `start`, or zero."""
        if self._mixtures is None:
            return layer
        if start is not None:
            return start + self.widen(layer - self.narrow(start))
        return np.vstack([layer[:1], self._rows.T @ (self._mixtures @ layer[1:])])
