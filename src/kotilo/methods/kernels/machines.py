"""A support vector machine for each pair of classes, exact at any size.

A small pair is solved whole. A larger one is solved a working set at a time, until no
row breaks the conditions for the optimum, so memory does not grow with its square.
"""

import numpy as np

from kotilo.methods.kernels import radial, smo
from kotilo.methods.kernels.smo import FLOORS, MOVES, SLOPES, TOPS

TOLERANCE = 1e-3
MOST_STEPS = 10_000_000
"""For each pair."""
SMALLEST_SET, LARGEST_SET = 256, 2048
"""Rows of a working set. The largest one's kernel matrix takes 17 MB."""


def train(
    points: np.ndarray, y: np.ndarray, cost: float
) -> tuple[np.ndarray, np.ndarray, bool]:
    """Return each row's weight against each class, the biases, and if all converged.

    The `points` are sorted by their classes `y`. A bias is that of i against j > i.
    """
    sizes = np.bincount(y)
    ends = np.r_[0, sizes.cumsum()]
    weights, biases = np.zeros((len(y), len(sizes))), np.zeros((len(sizes),) * 2)
    pairs = np.argwhere(~np.tri(len(sizes), dtype=bool))
    lengths = sizes[pairs].sum(axis=1)
    room = smo.Room.of(points, min(lengths.max(), LARGEST_SET))
    # With many columns most rows are support vectors, and working sets save nothing.
    small = lengths <= min(2 * (SMALLEST_SET + points.shape[1]), LARGEST_SET)
    limits = cost, TOLERANCE, MOST_STEPS
    converged = smo.solve_pairs(
        points, ends, pairs[small], *limits, room, weights, biases
    )
    for a, b in pairs[~small]:
        rows = np.r_[ends[a] : ends[a + 1], ends[b] : ends[b + 1]]
        first = y[rows] == a
        state = np.empty((4, len(rows)))
        smo.begin(state, sizes[a], len(rows), cost)
        converged &= _solve_in_parts(points, rows, state, room)
        weights[rows, np.where(first, b, a)] = np.abs(state[MOVES])
        biases[a, b] = smo.bias(state, len(rows))
    return weights, biases, converged


def _solve_in_parts(
    points: np.ndarray, rows: np.ndarray, state: np.ndarray, room: smo.Room
) -> bool:
    moves, slopes = state[MOVES], state[SLOPES]
    change, steps = np.zeros(len(rows)), MOST_STEPS
    while steps:
        can_rise, can_fall = moves < state[TOPS], moves > state[FLOORS]
        rising = np.where(can_rise, slopes, -np.inf)
        falling = np.where(can_fall, -slopes, -np.inf)
        gap = rising.max() + falling.max()
        if gap < TOLERANCE:
            return True
        inside = _working_set(rising, falling, can_rise & can_fall, change)
        own, others = np.flatnonzero(inside), np.flatnonzero(~inside)
        room.rows[: len(own)], room.state[:, : len(own)] = rows[own], state[:, own]
        # While other rows are far from settled, more precision here would be undone.
        steps -= smo.solve(points, len(own), max(TOLERANCE, gap / 10), steps, room)
        before = moves.copy()
        state[:, own] = room.state[:, : len(own)]
        change = moves - before
        moved = np.flatnonzero(change)
        vectors, one_run = points[rows[moved]], np.array([len(moved)])
        pulls = radial.sums(points, rows[others], vectors, one_run, change[moved, None])
        slopes[others] -= pulls[0, 0]
    return False


def _working_set(
    rising: np.ndarray, falling: np.ndarray, free: np.ndarray, change: np.ndarray
) -> np.ndarray:
    """Mark the rows that gain most by rising or falling, and the free ones.

    A free weight, one within its bounds, shifts whenever any other does. Of too many,
    those that last changed most stay, without which the sets would undo each other.
    """
    count = int(free.sum())
    size = min(SMALLEST_SET + 2 * count, LARGEST_SET, len(free))
    inside, kept = np.zeros_like(free), min(count, 2 * size // 3)
    _mark_largest(inside, np.where(free, np.abs(change), -np.inf), kept)
    for gains in rising, falling:
        _mark_largest(inside, np.where(inside, -np.inf, gains), (size - kept) // 2)
    return inside


def _mark_largest(marks: np.ndarray, values: np.ndarray, count: int) -> None:
    """Settle ties by place, where `argpartition` would settle them by the processor."""
    if count:
        least = np.partition(values, -count)[-count]
        above, tied = np.flatnonzero(values > least), np.flatnonzero(values == least)
        marks[above] = marks[tied[: count - len(above)]] = True
