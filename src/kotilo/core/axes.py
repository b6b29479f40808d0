"""Principal axes of rows that are fewer than their columns, by the rows' products."""

import numpy as np

NO_SPREAD = 1e-8
"""A sum of squares that is only rounding, among values of about 1."""


def axes_as_mixtures(
    rows: np.ndarray, least_share: float | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Return each axis's sum of squares, and how much of each row makes it.

    For values of any size, give the `least_share` of the largest sum that counts.
    """
    squares, mixtures = np.linalg.eigh(rows @ rows.T)
    kept = squares > (least_share * squares[-1] if least_share else NO_SPREAD)
    return squares[kept], mixtures[:, kept] / np.sqrt(squares[kept])


def principal_axes(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the sums of squares, and the axes as columns."""
    squares, mixtures = axes_as_mixtures(rows)
    return squares, rows.T @ mixtures
