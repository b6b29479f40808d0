"""A support vector machine for each pair of classes, from one kernel matrix.

Each step moves the two weights that second-order information picks, as in LIBSVM. For
a few hundred rows, scikit-learn spends longer checking its input than that takes.
"""

import numpy as np

from kotilo.methods.kernels.compile import kernel, part

TOLERANCE = 1e-3
MOST_STEPS = 10_000_000


def train(
    matrix: np.ndarray, rows: np.ndarray, y: np.ndarray, cost: float
) -> tuple[np.ndarray, np.ndarray]:
    """Return each row's weight against each class, and the biases of i against j > i.

    `rows` are places in the kernel `matrix`, sorted by their classes `y`.
    """
    ends = np.r_[0, np.bincount(y).cumsum()]
    weights = np.zeros((len(y), len(ends) - 1))
    biases = np.zeros((len(ends) - 1,) * 2)
    most = int(np.sort(np.diff(ends))[-2:].sum())
    scratch = (
        np.empty(most * most, np.float32),
        np.empty((3, most)),
        np.empty(most, np.uint64),
    )
    _train(
        matrix,
        rows.astype(np.uint64),
        ends,
        float(cost),
        TOLERANCE,
        weights,
        biases,
        *scratch,
    )
    return weights, biases


@kernel(_nrt=False)
def _train(
    matrix: np.ndarray,
    rows: np.ndarray,
    ends: np.ndarray,
    cost: float,
    tolerance: float,
    weights: np.ndarray,
    biases: np.ndarray,
    cells: np.ndarray,
    vectors: np.ndarray,
    both: np.ndarray,
) -> None:
    moves, slopes, signs = vectors[0], vectors[1], vectors[2]
    for a in range(len(biases)):
        for b in range(a + 1, len(biases)):
            first = ends[a + 1] - ends[a]
            n = first + ends[b + 1] - ends[b]
            for i in range(n):
                both[i] = rows[ends[a] + i if i < first else ends[b] + i - first]
                moves[i], signs[i] = 0.0, 1.0 if i < first else -1.0
                slopes[i] = signs[i]
            for i in range(n):
                source, target = matrix[both[i]], cells[i * n : (i + 1) * n]
                for j in range(n):
                    target[j] = source[both[j]]
            biases[a, b] = _solve(cells, signs[:n], cost, tolerance, moves, slopes)
            for i in range(first):
                weights[ends[a] + i, b] = moves[i]
            for i in range(first, n):
                weights[ends[b] + i - first, a] = -moves[i]


@part
def _solve(
    cells: np.ndarray,
    signs: np.ndarray,
    cost: float,
    tolerance: float,
    moves: np.ndarray,
    slopes: np.ndarray,
) -> float:
    """Fill `moves`, the weights with their classes' signs, and return the bias.

    `slopes` is what the dual gains as each rises. One can rise to `cost` or 0, and
    fall to 0 or -`cost`.
    """
    n = len(signs)
    highest = lowest = 0.0
    for _ in range(MOST_STEPS):
        i, highest = 0, -np.inf
        for t in range(n):
            if slopes[t] >= highest and moves[t] < max(signs[t], 0) * cost:
                i, highest = t, slopes[t]
        near_i = cells[i * n : (i + 1) * n]
        j, lowest, best = -1, np.inf, 0.0
        for t in range(n):
            if moves[t] > min(signs[t], 0) * cost:
                lowest, gap = min(lowest, slopes[t]), highest - slopes[t]
                if gap > 0:
                    gain = gap * gap / max(2 - 2 * np.float64(near_i[t]), 1e-12)
                    if gain >= best:
                        j, best = t, gain
        if highest - lowest < tolerance or j < 0:
            break
        top, bottom = max(signs[i], 0) * cost, min(signs[j], 0) * cost
        step = (highest - slopes[j]) / max(2 - 2 * np.float64(near_i[j]), 1e-12)
        step = min(step, top - moves[i], moves[j] - bottom)
        moves[i] = top if step == top - moves[i] else moves[i] + step
        moves[j] = bottom if step == moves[j] - bottom else moves[j] - step
        near_j = cells[j * n : (j + 1) * n]
        for t in range(n):
            slopes[t] -= step * (np.float64(near_i[t]) - near_j[t])
    total, free = 0.0, 0
    for t in range(n):
        if 0 < abs(moves[t]) < cost:
            total, free = total + slopes[t], free + 1
    return total / free if free else (highest + lowest) / 2
