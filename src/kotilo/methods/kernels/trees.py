"""Growing extremely randomized trees, and sending rows down any trees.

Nodes lie end to end, depth first. A row above a node's `threshold` in its `feature`
moves `skip` nodes on, and any other moves to the next. At a leaf `skip` is -1 less its
row of `shares`, whose first rows serve all leaves that hold one class.
"""

from typing import Any

import numpy as np

from kotilo.methods.kernels.compile import kernel, part

Trees = dict[str, np.ndarray]
CELLS_AT_ONCE = 4_000_000
WALKERS = 8
"""Rows that descend a tree side by side, so that none waits for its own next node."""


def grow(
    X: np.ndarray, y: np.ndarray, seeds: np.ndarray, tried: int, min_leaf: int
) -> Trees:
    """Grow a tree for each seed, with a random cut of `tried` columns a node."""
    columns, classes = np.ascontiguousarray(X.T), int(y.max()) + 1
    together = max(CELLS_AT_ONCE // (len(y) * classes), 1)
    feature, skip = np.empty((2, 2 * together * len(y)), np.int32)
    threshold = np.empty(len(skip), np.float32)
    shares = np.empty((together * len(y), classes), np.float32)
    parts: dict[str, list[np.ndarray]] = {"shares": [np.eye(classes, dtype=np.float32)]}
    scratch = np.empty((5, len(y) + 1), np.uint32), np.empty(len(y), np.float32)
    tallies = np.empty((2, classes), np.int64), np.empty(len(columns), np.uint32)
    all_nodes, all_shares = 0, classes
    for start in range(0, len(seeds), together):
        some = seeds[start : start + together].copy()
        roots = np.empty(len(some), np.int64)
        trees = roots, feature, threshold, skip, shares
        settings = tried, min_leaf, all_shares
        nodes, mixed = _grow(
            columns, y.astype(np.uint32), some, settings, trees, *scratch, *tallies
        )
        grown: Trees = {"feature": feature, "threshold": threshold, "skip": skip}
        grown = {name: values[:nodes].copy() for name, values in grown.items()}
        grown |= {"roots": roots + all_nodes, "shares": shares[:mixed].copy()}
        for name, values in grown.items():
            parts.setdefault(name, []).append(values)
        all_nodes, all_shares = all_nodes + nodes, all_shares + mixed
    return {name: np.concatenate(values) for name, values in parts.items()}


def vote(trees: Trees, X: np.ndarray) -> np.ndarray:
    """Return the sum of the shares of each row's leaves."""
    kinds = {"roots": np.int64, "feature": np.int32, "threshold": np.float32}
    kinds |= {"skip": np.int32, "shares": np.float32}
    arrays = [np.ascontiguousarray(trees[name], kind) for name, kind in kinds.items()]
    roots, feature, threshold, skip, shares = arrays
    # The kernel checks no bounds, and a model's file may be damaged.
    nodes, inner = len(skip), np.flatnonzero(skip > 0)
    if not (
        len(feature) == len(threshold) == nodes
        and 0 <= roots.min() <= roots.max() < nodes
        and 0 <= feature.min() <= feature.max() < X.shape[1]
        and skip.all()
        and skip.min() >= -len(shares)
        and (inner + skip[inner] < nodes).all()
    ):
        raise IndexError("A tree points out of bounds.")
    votes = np.zeros((len(X), shares.shape[1]))
    # A few rows at a time, which stay in the cache while every tree passes by.
    for some in (slice(at, at + 2048) for at in range(0, len(X), 2048)):
        _vote(X[some], *arrays, np.empty(WALKERS, np.uint64), votes[some])
    return votes


@kernel(_nrt=False)
def _vote(
    X: np.ndarray,
    roots: np.ndarray,
    feature: np.ndarray,
    threshold: np.ndarray,
    skip: np.ndarray,
    shares: np.ndarray,
    at: np.ndarray,
    votes: np.ndarray,
) -> None:
    last = len(X) - 1
    for root in roots:
        for first in range(0, len(X), WALKERS):
            for walker in range(WALKERS):
                at[walker] = root
            moved = 1
            while moved:
                moved = 0
                for walker in range(WALKERS):
                    node = at[walker]
                    row = np.uint64(min(first + walker, last))
                    above = X[row, np.uint32(feature[node])] > threshold[node]
                    step = (skip[node] > 0) * (1 + above * (skip[node] - 1))
                    at[walker] = node + np.uint64(step)
                    moved |= step
            for walker in range(min(WALKERS, len(X) - first)):
                leaf = -1 - skip[at[walker]]
                if leaf < shares.shape[1]:
                    votes[first + walker, leaf] += 1
                else:
                    for code in range(shares.shape[1]):
                        votes[first + walker, code] += shares[leaf, code]


@kernel(_nrt=False)
def _grow(
    columns: np.ndarray,
    y: np.ndarray,
    seeds: np.ndarray,
    settings: tuple[int, int, int],
    trees: tuple[np.ndarray, ...],
    numbers: np.ndarray,
    values: np.ndarray,
    counts: np.ndarray,
    order: np.ndarray,
) -> tuple[int, int]:
    """Return how many nodes, and how many leaves of several classes, were written."""
    tried, min_leaf, first_share = settings
    roots, feature, threshold, skip, shares = trees
    rows, moved = numbers[0], numbers[1]
    starts, stops, parents = numbers[2], numbers[3], numbers[4]
    node = mixed = 0
    for tree in range(len(seeds)):
        # A node's rows stay sorted by class, so each class is one run of them.
        at = 0
        for code in range(counts.shape[1]):
            for row in range(len(y)):
                rows[at] = row
                at += y[row] == code
        for column in range(len(order)):
            order[column] = column
        roots[tree], starts[0], stops[0], parents[0], waiting = node, 0, len(y), 0, 1
        while waiting:
            waiting -= 1
            start, stop = np.int64(starts[waiting]), np.int64(stops[waiting])
            parent = np.int64(parents[waiting])
            if parent:
                skip[parent - 1] = node - parent + 1
            own, column, cut = rows[start:stop], -1, np.float32(0)
            pure, present = y[own[0]] == y[own[len(own) - 1]], 0
            if not pure:
                present = _runs(own, y, counts)
                if len(own) >= 2 * min_leaf:
                    column, cut = _best_cut(
                        columns, own, counts[1, :present], order, values,
                        seeds[tree:], tried, min_leaf,
                    )  # fmt: skip
            feature[node], threshold[node] = max(column, 0), cut
            if pure:
                skip[node] = -1 - np.int64(y[own[0]])
            elif column < 0:
                for code in range(shares.shape[1]):
                    shares[mixed, code] = 0
                for run in range(present):
                    shares[mixed, counts[0, run]] = counts[1, run] / len(own)
                skip[node] = -1 - first_share - mixed
                mixed += 1
            else:
                middle = start + np.int64(_part(columns[column], cut, own, moved))
                starts[waiting], parents[waiting] = middle, node + 1
                starts[waiting + 1], stops[waiting + 1] = start, middle
                parents[waiting + 1] = 0
                waiting += 2
            node += 1
    return node, mixed


@part(inline=True)
def _runs(rows: np.ndarray, y: np.ndarray, counts: np.ndarray) -> int:
    """Note each class that is present and its size, and return how many there are."""
    run, code, size = 0, y[rows[0]], 0
    for row in rows:
        if y[row] != code:
            counts[0, run], counts[1, run] = code, size
            run, code, size = run + 1, y[row], 0
        size += 1
    counts[0, run], counts[1, run] = code, size
    return run + 1


@part(inline=True)
def _best_cut(
    columns: np.ndarray,
    rows: np.ndarray,
    sizes: np.ndarray,
    order: np.ndarray,
    values: np.ndarray,
    state: np.ndarray,
    tried: int,
    min_leaf: int,
) -> tuple[Any, Any]:
    """Return the column and cut of least Gini impurity; the column is -1 if none."""
    best, best_cut, purest = np.int64(-1), np.float32(0), -1.0
    for place in range(len(order)):
        # As in scikit-learn, constant columns count, unless all so far have been so.
        if place >= tried and purest > -1:
            break
        other = place + np.int64(_uniform(state) * (len(order) - place))
        order[place], order[other] = order[other], order[place]
        column = columns[order[place]]
        low = high = column[rows[0]]
        for i in range(len(rows)):
            value = column[rows[i]]
            values[i], low, high = value, min(low, value), max(high, value)
        if low == high:
            continue
        cut = np.float32(low + _uniform(state) * (np.float64(high) - low))
        cut = cut if cut < high else low
        left = left_squares = right_squares = 0
        at = np.uint64(0)
        for size in sizes:
            below = 0
            for i in range(at, at + np.uint64(size)):
                below += values[i] <= cut
            at, left = at + np.uint64(size), left + below
            left_squares += below * below
            right_squares += (size - below) * (size - below)
        purest, right = max(purest, 0), len(rows) - left
        purity = left_squares / left + right_squares / right
        if purity > purest and min(left, right) >= min_leaf:
            best, best_cut, purest = np.int64(order[place]), cut, purity
    return best, best_cut


@part(inline=True)
def _part(column: np.ndarray, cut: float, rows: np.ndarray, spare: np.ndarray) -> int:
    """Put the rows at or below the cut first, in their order, and count them."""
    left = right = np.uint64(0)
    for i in range(len(rows)):
        row = rows[i]
        rows[left] = spare[right] = row
        below = np.uint64(column[row] <= cut)
        left, right = left + below, right + np.uint64(1) - below
    for i in range(right):
        rows[left + np.uint64(i)] = spare[i]
    return int(left)


@part(inline=True)
def _uniform(state: np.ndarray) -> float:
    """Return a number from 0 up to 1, from the high bits of Knuth's MMIX generator."""
    state[0] = state[0] * np.uint64(6364136223846793005) + np.uint64(
        1442695040888963407
    )
    return (state[0] >> np.uint64(11)) * 2.0**-53
