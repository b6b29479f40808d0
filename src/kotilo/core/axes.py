"""Principal axes of rows that are fewer than their columns, by the rows' products."""

import numpy as np

NO_SPREAD = 1e-8
"""A sum of squares that is only rounding, among values of about 1."""


def axes_as_mixtures(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each axis's sum of squares, and how much of each row makes it."""
    squares, mixtures = np.linalg.eigh(rows @ rows.T)
    kept = squares > NO_SPREAD
    return squares[kept], mixtures[:, kept] / np.sqrt(squares[kept])


def principal_axes(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the sums of squares, and the axes as columns."""
    squares, mixtures = axes_as_mixtures(rows)
    return squares, rows.T @ mixtures
