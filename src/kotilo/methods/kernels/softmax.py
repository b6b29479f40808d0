"""The objective of a softmax model with one hidden layer or none, and its gradient.

A layer's weights form a padded matrix with a row per unit, the bias after the last
input. Padding has zero weight and zero gradient. So has a reference class, which is
put last among the outputs.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from kotilo.methods.kernels.compile import part
from kotilo.methods.kernels.dense import (
    SPAN,
    TILE,
    combine,
    correlate,
    logistic,
    set_scaled,
)
from kotilo.methods.kernels.vector import (
    LANES,
    aligned,
    exp,
    fma,
    if_less,
    load,
    padded,
    store,
    total,
    widen,
    zeros,
)

CHUNK = 6 * SPAN
"""The most specimens taken at once, so that their activations stay in the cache."""
SATURATION = 15.0
"""Beyond this input a hidden unit gives 0 or 1, as in R's nnet."""


class Problem(NamedTuple):
    """Training rows in chunks, the model's form, and room to work."""

    inputs: np.ndarray
    targets: np.ndarray
    activations: np.ndarray
    hidden_deltas: np.ndarray
    scores: np.ndarray
    products: np.ndarray
    length: int
    hidden: int
    outputs: int
    squared: bool
    decay: float
    undecayed: np.ndarray
    """The places of the weights that decay spares."""


def arrange(
    X: np.ndarray,
    y: np.ndarray,
    n_classes: int,
    layers: list[np.ndarray],
    *,
    decay: float,
    decay_biases: bool = True,
    squared: bool = False,
    dtype: Any = np.float32,
) -> Problem:
    """Lay out the rows. With one output too few, class 0 is the reference."""
    rows, columns = X.shape
    hidden = layers[0].shape[1] if len(layers) > 1 else 0
    outputs = layers[-1].shape[1]
    chunks = math.ceil(rows / CHUNK)
    length = padded(math.ceil(rows / chunks), SPAN)
    # Rows a power of two apart would compete for the same few cache lines.
    stride = length + LANES
    inputs = aligned((chunks, padded(columns + 1, TILE), stride), dtype)
    for chunk in range(chunks):
        block = X[chunk * length : (chunk + 1) * length]
        inputs[chunk, :columns, : len(block)] = block.T
    inputs[:, columns] = 1
    targets = aligned((chunks, n_classes, stride), dtype)
    which, at = np.divmod(np.arange(rows), length)
    targets[which, (y.astype(np.intp) - (n_classes - outputs)) % n_classes, at] = 1
    units = padded(hidden + 1, TILE) if hidden else 0
    problem = Problem(
        inputs,
        targets,
        activations=aligned((units, stride), dtype),
        hidden_deltas=aligned((units, stride), dtype),
        scores=aligned((padded(n_classes, TILE), stride), dtype),
        products=np.empty(LANES),
        length=length,
        hidden=hidden,
        outputs=outputs,
        squared=bool(squared),
        decay=float(decay),
        undecayed=np.empty(0, np.intp),
    )
    if decay_biases:
        return problem
    marks = [np.zeros(layer.shape) for layer in layers]
    for layer in marks:
        layer[0] = 1
    return problem._replace(undecayed=np.flatnonzero(pack(problem, marks)))


def _matrices(problem: Problem, weights: np.ndarray) -> list[np.ndarray]:
    """Return each layer's part of the flat weights, inputs by units."""
    below, units = problem.inputs.shape[1], len(problem.activations)
    above = len(problem.scores)
    if not units:
        return [weights[: above * below].reshape(above, below).T]
    top = units * below
    return [
        weights[:top].reshape(units, below).T,
        weights[top : top + above * units].reshape(above, units).T,
    ]


def pack(problem: Problem, layers: list[np.ndarray]) -> np.ndarray:
    """Flatten layers of (1 + inputs) by units, whose first row is the bias."""
    below, units = problem.inputs.shape[1], len(problem.activations)
    size = units * below + len(problem.scores) * (units or below)
    weights = aligned((padded(size, SPAN),), problem.inputs.dtype)
    for matrix, layer in zip(_matrices(problem, weights), layers, strict=True):
        matrix[: len(layer) - 1, : layer.shape[1]] = layer[1:]
        matrix[len(layer) - 1, : layer.shape[1]] = layer[0]
    return weights


def unpack(
    problem: Problem, weights: np.ndarray, like: list[np.ndarray]
) -> list[np.ndarray]:
    layers: list[np.ndarray] = [np.empty(layer.shape) for layer in like]
    for matrix, layer in zip(_matrices(problem, weights), layers, strict=True):
        layer[1:] = matrix[: len(layer) - 1, : layer.shape[1]]
        layer[0] = matrix[len(layer) - 1, : layer.shape[1]]
    return layers


@part
def objective(
    problem: Problem, weights: np.ndarray, gradient: np.ndarray, ceiling: float
) -> float:
    """Return the summed loss plus decay times the squared weights; fill `gradient`.

    Once the sum passes `ceiling`, return it as it stands, the gradient unfinished.
    """
    units, deltas = problem.activations, problem.hidden_deltas
    scores, length, hidden = problem.scores, problem.length, problem.hidden
    squares = zeros(problem.products, 1)
    for at in range(0, len(weights), LANES):
        w = widen(load(weights, at, 1))
        squares = fma(w, w, squares)
    value = problem.decay * total(squares)
    set_scaled(gradient, 2 * problem.decay, weights)
    for at in problem.undecayed:
        value -= problem.decay * weights[at] * weights[at]
        gradient[at] = 0
    # Given plain types, or numba would compile `combine` once per constant.
    zero, one, add = np.intp(0), np.intp(1), np.bool_(False)
    for chunk in range(len(problem.inputs)):
        inputs = problem.inputs[chunk]
        top = len(units) * len(inputs)
        below = units if hidden else inputs
        if hidden:
            combine(units, weights, zero, len(inputs), one, inputs, length, add)
            for j in range(hidden):
                for at in range(0, length, LANES):
                    store(units, (j, at), logistic(load(units, (j, at), 1), SATURATION))
            for at in range(0, length, LANES):
                store(units, (hidden, at), zeros(units, 1) + 1.0)
        combine(scores, weights, top, len(below), one, below, length, add)
        value += _loss(
            scores,
            problem.targets[chunk],
            problem.products,
            length,
            problem.outputs,
            problem.squared,
        )
        if value > ceiling:
            break
        correlate(gradient, top, scores, below, length)
        if hidden:
            combine(deltas, weights, top, one, len(units), scores, length, add)
            for j in range(len(units)):
                for at in range(0, length, LANES):
                    z = load(units, (j, at), 1)
                    store(deltas, (j, at), load(deltas, (j, at), 1) * z * (1.0 - z))
            correlate(gradient, zero, deltas, inputs, length)
    return value


@part
def _loss(
    scores: np.ndarray,
    targets: np.ndarray,
    products: np.ndarray,
    length: int,
    outputs: int,
    squared: bool,
) -> float:
    """Return a chunk's loss, and replace its scores by the loss's slopes in them."""
    classes = len(targets)
    nothing = zeros(scores, 1)
    loss = zeros(products, 1)
    # Multiplying the softmax denominators leaves one logarithm per lane to take.
    product = loss + 1.0
    for at in range(0, length, LANES):
        highest = load(scores, (0, at), 1)
        for k in range(1, classes):
            score = load(scores, (k, at), 1)
            highest = if_less(highest, score, score, highest)
        denominator = present = own = nothing
        for k in range(classes):
            score = load(scores, (k, at), 1) - highest
            target = load(targets, (k, at), 1)
            present += target
            own = fma(score, target, own)
            power = exp(if_less(score, -60.0, -60.0, score))
            denominator += power
            store(scores, (k, at), power)
        # Padding has no class, and so gets probabilities, loss and slopes of zero.
        share = present / denominator
        if squared:
            squares = mean = nothing
            for k in range(outputs):
                p = load(scores, (k, at), 1) * share
                miss = p - load(targets, (k, at), 1)
                squares = fma(miss, miss, squares)
                mean = fma(miss, p, mean)
            for k in range(outputs):
                p = load(scores, (k, at), 1) * share
                miss = p - load(targets, (k, at), 1)
                store(scores, (k, at), 2.0 * p * (miss - mean))
            loss += widen(squares)
        else:
            for k in range(outputs):
                p = load(scores, (k, at), 1) * share
                store(scores, (k, at), p - load(targets, (k, at), 1))
            loss -= widen(own)
            product *= widen(if_less(present, 0.5, 1.0, denominator))
        for k in range(outputs, classes):
            store(scores, (k, at), nothing)
    store(products, 0, product)
    value = total(loss)
    for lane in range(LANES):
        value += math.log(products[lane])
    return value
