"""Specimens as points, among which near means alike."""

import math

import numpy as np
import pandas as pd
from scipy import special

AXES, ROWS_FOR_AXES = 128, 1000
MEASURED_SHARE = 0.25
"""The measurements' summed variance, over that of the learned features."""


def embed(
    measured: np.ndarray, categorical: np.ndarray, learned: np.ndarray | None
) -> np.ndarray:
    """Return a point per row, with a summed variance of 1. No name has a part in it."""
    parts = [_unit(_normal_scores(measured, categorical))]
    if learned is not None:
        parts = [parts[0] * math.sqrt(MEASURED_SHARE), _unit(learned)]
    points = np.hstack(parts)
    if points.shape[1] > AXES:
        some = points[:: math.ceil(len(points) / ROWS_FOR_AXES)]
        axes = some.T @ np.linalg.eigh(some @ some.T)[1][:, -AXES:]
        points = points @ (axes / np.linalg.norm(axes, axis=0).clip(1e-3))
    return _unit(points)


def squared_distances(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    squares = (first**2).sum(axis=1)[:, None] + (second**2).sum(axis=1)
    return np.maximum(squares - 2 * first @ second.T, 0)


def _normal_scores(X: np.ndarray, categorical: np.ndarray) -> np.ndarray:
    """Ranks free the measurements of their units, skew and wild values."""
    numbers = pd.DataFrame(X[:, ~categorical])
    scores = special.ndtri(((numbers.rank() - 0.5) / numbers.count()).to_numpy(float))
    kinds = [pd.get_dummies(column).to_numpy() for column in X[:, categorical].T]
    return np.hstack([scores, *kinds])


def _unit(values: np.ndarray) -> np.ndarray:
    """Centre the columns, with missing values in the middle, and scale them as one."""
    values = values.astype(np.float32)
    known = ~np.isnan(values)
    values[~known] = 0
    values -= values.sum(axis=0) / known.sum(axis=0).clip(1)
    values[~known] = 0
    return values / np.float32(math.sqrt(values.var(axis=0).sum()) or 1)
