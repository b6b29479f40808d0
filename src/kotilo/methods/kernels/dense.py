"""Products of small padded matrices, and the logistic function.

Specimens lie along a matrix's rows, so that a vector holds one value for each of 16.
A matrix has a multiple of TILE rows, and its used length is a multiple of SPAN.
"""

from typing import Any

import numpy as np

from kotilo.methods.kernels.compile import part
from kotilo.methods.kernels.vector import (
    GROUP,
    LANES,
    add_totals,
    exp,
    fma,
    if_less,
    item,
    load,
    load_down,
    store,
    total,
    zeros,
)

TILE = 4
_VECTORS = 4
SPAN = _VECTORS * LANES


@part(inline=True)
def logistic(x: Any, limit: float) -> Any:
    """1 / (1 + e^-x), but exactly 0 or 1 beyond ±limit."""
    # Lanes where exp is out of its range are among those replaced.
    inside = 1.0 / (1.0 + exp(0.0 - x))
    return if_less(x, -limit, 0.0, if_less(x * -1.0, -limit, 1.0, inside))


@part(inline=True)
def items_per_vector(row: np.ndarray) -> int:
    return LANES if row.ndim == 1 else 1


@part
def combine(
    out: np.ndarray,
    weights: np.ndarray,
    first: int,
    down: int,
    across: int,
    inputs: np.ndarray,
    length: int,
    add: bool,
) -> None:
    """Set or add to out W @ inputs, W[j, i] being weights[first + j*down + i*across].

    Given a last axis of LANES on each array, it makes that many products at once.
    """
    for at in range(0, length, GROUP * items_per_vector(weights)):
        for j in range(0, len(out), TILE):
            a = b = c = d = zeros(out, GROUP)
            if add:
                a, b = load(out, (j, at), GROUP), load(out, (j + 1, at), GROUP)
                c, d = load(out, (j + 2, at), GROUP), load(out, (j + 3, at), GROUP)
            for i in range(len(inputs)):
                x = load(inputs, (i, at), GROUP)
                w = first + j * down + i * across
                a = fma(x, item(weights, w), a)
                b = fma(x, item(weights, w + down), b)
                c = fma(x, item(weights, w + 2 * down), c)
                d = fma(x, item(weights, w + 3 * down), d)
            store(out, (j, at), a)
            store(out, (j + 1, at), b)
            store(out, (j + 2, at), c)
            store(out, (j + 3, at), d)


@part
def correlate(
    out: np.ndarray, first: int, deltas: np.ndarray, inputs: np.ndarray, length: int
) -> None:
    """Add deltas @ inputs.T to the matrix that starts at out[first]."""
    width = len(inputs)
    for i in range(0, width, GROUP):
        for j in range(0, len(deltas), TILE):
            a = b = c = d = zeros(out, GROUP)
            for at in range(0, length, LANES):
                x = load_down(inputs, (i, at), 1)
                a = fma(x, load_down(deltas, (j, at), 0), a)
                b = fma(x, load_down(deltas, (j + 1, at), 0), b)
                c = fma(x, load_down(deltas, (j + 2, at), 0), c)
                d = fma(x, load_down(deltas, (j + 3, at), 0), d)
            corner = first + j * width + i
            add_totals(out, corner, a)
            add_totals(out, corner + width, b)
            add_totals(out, corner + 2 * width, c)
            add_totals(out, corner + 3 * width, d)


@part
def dot(x: np.ndarray, y: np.ndarray) -> float:
    sums = zeros(x, _VECTORS)
    for at in range(0, len(x), SPAN):
        sums = fma(load(x, at, _VECTORS), load(y, at, _VECTORS), sums)
    return np.float64(total(sums))


@part(inline=True)
def add_then_dot(out: np.ndarray, factor: float, x: np.ndarray, y: np.ndarray) -> float:
    """Add factor * x to out, and return dot(out, y)."""
    sums = zeros(out, _VECTORS)
    for at in range(0, len(out), SPAN):
        moved = fma(load(x, at, _VECTORS), factor, load(out, at, _VECTORS))
        store(out, at, moved)
        sums = fma(moved, load(y, at, _VECTORS), sums)
    return np.float64(total(sums))


@part
def add_scaled(out: np.ndarray, x: np.ndarray, factor: float, y: np.ndarray) -> None:
    """Set out = x + factor * y."""
    for at in range(0, len(out), GROUP * LANES):
        store(out, at, fma(load(y, at, GROUP), factor, load(x, at, GROUP)))


@part
def set_scaled(out: np.ndarray, factor: float, x: np.ndarray) -> None:
    for at in range(0, len(out), GROUP * LANES):
        store(out, at, load(x, at, GROUP) * factor)
