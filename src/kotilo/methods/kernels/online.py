"""Backpropagation with momentum, one specimen at a time, through logistic layers.

A vector holds one value for each of 16 units. Storing weights is the bottleneck, so
one sweep over them both applies a specimen's update and feeds the next one forward.
"""

from itertools import pairwise
from typing import Any

import numpy as np

from kotilo.methods.kernels.compile import kernel, part
from kotilo.methods.kernels.dense import TILE, logistic
from kotilo.methods.kernels.vector import (
    GROUP,
    LANES,
    NO_DENORMALS,
    add_totals,
    aligned,
    fma,
    load,
    load_down,
    padded,
    store,
    swap_float_mode,
    zeros,
)

SATURATION = 45.0
"""Beyond this input a unit gives 0 or 1, as in Weka."""
PAIR = 2 * LANES
"""A row of the state: one input's weights into 16 units, then their last moves."""


def train(
    X: np.ndarray,
    y: np.ndarray,
    start: list[np.ndarray],
    order: np.ndarray,
    *,
    rate: float,
    momentum: float,
    epochs: int,
    dtype: Any = np.float32,
) -> list[np.ndarray]:
    """Return the trained layers, each (1 + inputs) by units with the bias first."""
    sizes = [X.shape[1], *(layer.shape[1] for layer in start)]
    # All layers' units lie in one row; each layer ends with a constant 1 and padding.
    offsets = np.cumsum([0, *(padded(size + 1, LANES) for size in sizes)])
    is_unit, is_bias = masks = aligned((2, offsets[-1]), dtype)
    for offset, size in zip(offsets, sizes, strict=False):
        is_unit[offset : offset + size] = is_bias[offset + size] = 1
    shapes = [
        (padded(above, LANES) // LANES, padded(below + 1, TILE))
        for below, above in pairwise(sizes)
    ]
    firsts = np.cumsum([0, *(blocks * depth for blocks, depth in shapes)])
    state = aligned((firsts[-1], PAIR), dtype)
    cells = []
    for layer, first, (_, depth) in zip(start, firsts, shapes, strict=False):
        block, lane = np.divmod(np.arange(layer.shape[1]), LANES)
        bias_last = (np.arange(len(layer))[:, None] - 1) % len(layer)
        cells.append((first + block * depth + bias_last, lane))
        state[cells[-1]] = layer
    inputs = aligned((len(order), offsets[1]), dtype)
    inputs[:, : sizes[0]] = X.astype(dtype)[order]
    inputs[:, sizes[0]] = 1
    targets = aligned((sizes[-1], padded(sizes[-1], LANES)), dtype)
    np.fill_diagonal(targets, 1)
    activations = aligned((2, offsets[-1]), dtype)
    activations[:] = is_bias
    _train(
        state,
        np.column_stack([shapes, firsts[:-1], offsets[:-2], offsets[1:-1]]),
        inputs,
        y[order].astype(np.intp),
        targets,
        masks,
        activations,
        aligned((offsets[-1],), dtype),
        dtype(rate),
        dtype(momentum),
        int(epochs),
    )
    return [state[cell].astype(np.float64) for cell in cells]


@kernel(_nrt=False)
def _train(
    state: np.ndarray,
    layers: np.ndarray,
    inputs: np.ndarray,
    classes: np.ndarray,
    targets: np.ndarray,
    masks: np.ndarray,
    activations: np.ndarray,
    deltas: np.ndarray,
    rate: float,
    momentum: float,
    epochs: int,
) -> None:
    mode = swap_float_mode(NO_DENORMALS)
    row = 0
    # The extra step applies the last specimen's update.
    for step in range(epochs * len(inputs) + 1):
        now, before = activations[step & 1], activations[1 - (step & 1)]
        for at in range(0, inputs.shape[1], LANES):
            store(now, at, load(inputs, (row, at), 1))
        _sweep(state, layers, masks, before, deltas, momentum, now)
        _propagate(state, layers, now, targets[classes[row]], rate, deltas)
        row = row + 1 if row + 1 < len(inputs) else 0
    swap_float_mode(mode)


@part(inline=True)
def _move(state: np.ndarray, row: int, delta: Any, x: float, momentum: float) -> Any:
    """Update one input's weights into 16 units, and return them."""
    move = fma(delta, x, load(state, (row, LANES), 1) * momentum)
    weights = load(state, (row, 0), 1) + move
    store(state, (row, LANES), move)
    store(state, (row, 0), weights)
    return weights


@part(inline=True)
def _sweep(
    state: np.ndarray,
    layers: np.ndarray,
    masks: np.ndarray,
    before: np.ndarray,
    deltas: np.ndarray,
    momentum: float,
    now: np.ndarray,
) -> None:
    """Apply the deltas of the specimen `before`, and fill the activations `now`."""
    for layer in range(len(layers)):
        blocks, depth, first = layers[layer, 0], layers[layer, 1], layers[layer, 2]
        below, above = layers[layer, 3], layers[layer, 4]
        old, new = before[below:], now[below:]
        for block in range(blocks):
            at = above + block * LANES
            delta = load(deltas, at, 1)
            a = b = c = d = zeros(state, 1)
            for tile in range(depth // TILE):
                i = tile * TILE
                row = first + block * depth + i
                a = fma(_move(state, row, delta, old[i], momentum), new[i], a)
                i += 1
                b = fma(_move(state, row + 1, delta, old[i], momentum), new[i], b)
                i += 1
                c = fma(_move(state, row + 2, delta, old[i], momentum), new[i], c)
                i += 1
                d = fma(_move(state, row + 3, delta, old[i], momentum), new[i], d)
            z = logistic((a + b) + (c + d), SATURATION)
            store(now, at, fma(z, load(masks, (0, at), 1), load(masks, (1, at), 1)))


@part(inline=True)
def _propagate(
    state: np.ndarray,
    layers: np.ndarray,
    now: np.ndarray,
    target: np.ndarray,
    rate: float,
    deltas: np.ndarray,
) -> None:
    """Set each unit's delta times the rate. Padding, being 0 or 1, gets none."""
    outputs = layers[len(layers) - 1, 4]
    for at in range(0, len(target), LANES):
        z = load(now, outputs + at, 1)
        store(deltas, outputs + at, (load(target, at, 1) - z) * rate * (z * (1.0 - z)))
    for layer in range(len(layers) - 1, 0, -1):
        blocks, depth, first = layers[layer, 0], layers[layer, 1], layers[layer, 2]
        below, above = layers[layer, 3], layers[layer, 4]
        for at in range(below, above, LANES):
            store(deltas, at, zeros(deltas, 1))
        by_block = deltas[above:]
        for i in range(0, depth, GROUP):
            sums = zeros(state, GROUP)
            for block in range(blocks):
                weights = load_down(state, (first + block * depth + i, 0), 1)
                sums = fma(weights, load_down(by_block, block * LANES, 0), sums)
            add_totals(deltas, below + i, sums)
        for at in range(below, above, LANES):
            z = load(now, at, 1)
            store(deltas, at, load(deltas, at, 1) * (z * (1.0 - z)))
