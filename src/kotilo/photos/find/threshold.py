"""What separates specimens from background: ImageJ's level, or the lighting."""

from dataclasses import dataclass

import cv2
import numpy as np

GRID = 28
"""The lighting is fitted to this many pixels a side, whatever the photo's size."""
NOISE_FACTOR = 6
"""Median absolute deviations that noise may reach: four standard deviations."""

# The 15 terms x^i y^j of a quartic, lowest degree first, and their values on the grid.
X_POWER, Y_POWER = np.array([(i, d - i) for d in range(5) for i in range(d + 1)]).T
STEPS = np.linspace(0, 1, GRID)
_Y, _X = np.mgrid[-1 : 1 : GRID * 1j, -1 : 1 : GRID * 1j].reshape(2, -1, 1)
TERMS = _X**X_POWER * _Y**Y_POWER
ON_EDGE = (np.maximum(abs(_X), abs(_Y)) == 1).ravel()
EDGE_TERMS = TERMS[ON_EDGE, :6]
FINE_POWERS = np.vander(np.linspace(-1, 1, 128), 5, increasing=True)
RIDGE = np.diag([0.0] + [1e-3] * 5 + [0.1] * 9)
"""Keeps the surface flat where a large specimen hides it."""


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
    cleared: bool = False
    """Whether the instrument has already set it to pure white or black."""


def fit_background(gray: np.ndarray) -> Background:
    """Fit a smooth surface to the border, then to all that agrees with it."""
    border = _border(gray)
    middle = _median(border)
    deviations = np.abs(border - middle)
    noise = NOISE_FACTOR * _median(deviations)
    # An even border, or one of pure black with specks: a background already removed.
    if np.count_nonzero(deviations > 2) <= 0.1 * len(border) or middle == noise == 0:
        cleared = noise == 0 and middle in (0, 255)
        return Background(np.full(gray.shape, middle, np.uint8), noise, cleared)

    rows, columns = ((STEPS * (n - 1) + 0.5).astype(int) for n in gray.shape)
    sample = gray[rows[:, None], columns].ravel().astype(np.float64)
    # Flexibility comes last, so that a ruler or a specimen is an outlier by then.
    edge = sample[ON_EDGE]
    misfit = np.abs(edge - middle)
    for terms, rounds in ((EDGE_TERMS[:, :3], 2), (EDGE_TERMS, 3)):
        weights, misfit = _refit(terms, edge, misfit, rounds)
    reach = 3 * _median(misfit) + 3
    misfit = np.abs(sample - TERMS[:, :6] @ weights)
    weights, misfit = _refit(TERMS, sample, misfit, 3, reach)
    noise = NOISE_FACTOR * _median(misfit[(misfit <= reach) | ON_EDGE])

    by_power = np.zeros((5, 5))
    by_power[Y_POWER, X_POWER] = weights
    surface = np.maximum(FINE_POWERS @ by_power @ FINE_POWERS.T, 0)
    return Background(cv2.resize(cv2.convertScaleAbs(surface), gray.shape[::-1]), noise)


def grain(gray: np.ndarray) -> float:
    """Return the difference that noise can reach, by near pixels of the border."""
    border = _border(gray)
    return NOISE_FACTOR * _median(np.abs(border[2:] - border[:-2])) / 2**0.5


def darkness(gray: np.ndarray) -> int:
    """Return 1 if what stands out is mostly dark, -1 if bright, and 0 if nothing."""
    background = fit_background(gray)
    level = max(4, background.noise)
    darker, brighter = (
        cv2.sumElems(cv2.threshold(excess, level, 0, cv2.THRESH_TOZERO)[1])[0]
        for excess in (
            cv2.subtract(background.level, gray),
            cv2.subtract(gray, background.level),
        )
    )
    return (darker > brighter) - (darker < brighter)


def median(levels: np.ndarray) -> np.ndarray:
    """Return np.median along the first axis, several times sooner for 8-bit levels."""
    ordered, count = np.sort(levels, axis=0, kind="stable"), len(levels)
    return ordered[(count - 1) // 2] / 2 + ordered[count // 2] / 2


def _border(gray: np.ndarray) -> np.ndarray:
    return np.concatenate((gray[0], gray[-1], gray[:, 0], gray[:, -1]), dtype=np.int32)


def _refit(
    terms: np.ndarray,
    values: np.ndarray,
    misfit: np.ndarray,
    rounds: int,
    reach: float | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """Return weights and misfits, each round fitted to what agreed with the last."""
    count, before = terms.shape[1], None
    for _ in range(rounds):
        used = misfit <= (reach or 3 * _median(misfit) + 1)
        if used.tobytes() == before:
            break
        rows, before = terms.compress(used, axis=0), used.tobytes()
        normal = rows.T @ rows + RIDGE[:count, :count]
        weights = cv2.solve(normal, (values[used] @ rows)[:, None])[1].ravel()
        misfit = np.abs(values - terms @ weights)
    return weights, misfit


def _median(values: np.ndarray) -> float:
    """A tenth of np.median's cost, which would dominate on small photos."""
    ordered = values.copy()
    ordered.partition(len(values) // 2)
    return ordered.item(len(values) // 2)
