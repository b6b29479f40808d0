"""What separates specimens from background: ImageJ's level, or the lighting."""

from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np

GRID = 40
"""The lighting is fitted to this many pixels a side, whatever the photo's size."""
NOISE_FACTOR = 6
"""Median absolute deviations that noise may reach: four standard deviations."""


def imagej_level(gray: np.ndarray) -> int:
    """Return ImageJ's Default threshold: dark objects are at or below it."""
    counts = cv2.calcHist([gray], [0], None, [256], [0, 256]).ravel().astype(np.int64)
    second, first = np.sort(counts)[-2:]
    if first > 2 * second > 0:
        counts[counts.argmax()] = int(1.5 * second)
    counts[[0, 255]] = 0
    occupied = np.flatnonzero(counts)
    if len(occupied) < 2:
        return 128
    k = np.arange(occupied[0], occupied[-1])
    below, weight = counts.cumsum(), (counts * np.arange(256)).cumsum()
    means = weight[k] / below[k] + (weight[-1] - weight[k]) / (below[-1] - below[k])
    stop = ((means / 2 < k + 2) | (k >= occupied[-1] - 2)).argmax()
    return int(means[stop] / 2 + 0.5)


@dataclass(frozen=True)
class Background:
    """The photo as it would look without specimens."""

    level: np.ndarray
    """uint8, of the photo's shape."""
    noise: float
    """The difference from `level` that noise alone can reach."""


def fit_background(gray: np.ndarray) -> Background:
    """Fit a smooth surface to the border, then to all that agrees with it."""
    border = np.concatenate((gray[0], gray[-1], gray[:, 0], gray[:, -1]))
    middle = _quantile(border, 0.5)
    deviations = np.abs(border - middle)
    if _quantile(deviations, 0.9) <= 2:
        flat = np.full(gray.shape, middle, np.uint8)
        return Background(flat, NOISE_FACTOR * _quantile(deviations, 0.5))

    rows, columns = (
        np.linspace(0, n - 1, GRID).round().astype(int) for n in gray.shape
    )
    sample = gray[np.ix_(rows, columns)].ravel().astype(np.float64)
    terms = _terms(GRID)
    edge = np.pad(np.zeros((GRID - 2, GRID - 2), bool), 1, constant_values=True).ravel()
    residual, reach = sample - middle, 0.0
    # Flexibility comes last, so that a ruler or a specimen is an outlier by then.
    for count, whole in [(3, False)] * 2 + [(6, False)] * 3 + [(15, True)] * 4:
        if not whole:
            reach = 3 * _quantile(np.abs(residual[edge]), 0.5) + 1
        agrees = (np.abs(residual) <= reach + 2 * whole) & (edge | whole)
        design = terms[agrees, :count]
        # The ridge keeps the surface flat where a large specimen hides it.
        ridge = np.diag([0.0] + [1e-3] * 5 + [0.3] * 9)[:count, :count]
        weights = np.linalg.solve(design.T @ design + ridge, design.T @ sample[agrees])
        residual = sample - terms[:, :count] @ weights
    noise = NOISE_FACTOR * _quantile(np.abs(residual[agrees | edge]), 0.5)
    fine = 4 * GRID
    surface = (_terms(fine) @ weights).reshape(fine, fine).round().clip(0, 255)
    return Background(cv2.resize(surface.astype(np.uint8), gray.shape[::-1]), noise)


def darkness(gray: np.ndarray) -> int:
    """Return 1 if what stands out is mostly dark, -1 if bright, and 0 if nothing."""
    background = fit_background(gray)
    difference = cv2.subtract(background.level, gray, dtype=cv2.CV_16S)
    return int(np.sign(difference[np.abs(difference) > max(4, background.noise)].sum()))


def _quantile(values: np.ndarray, share: float) -> float:
    """A tenth of np.quantile's cost, which would dominate on small photos."""
    rank = int(share * len(values))
    return float(np.partition(values, rank)[rank])


@lru_cache
def _terms(size: int) -> np.ndarray:
    """Return the 15 terms of a quartic on a square grid, lowest degree first."""
    y, x = np.mgrid[-1 : 1 : size * 1j, -1 : 1 : size * 1j].reshape(2, -1)
    return np.column_stack(
        [x**i * y ** (d - i) for d in range(5) for i in range(d + 1)]
    )
