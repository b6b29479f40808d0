"""Dealing rows into parts that are as stratified as their units allow."""

import numpy as np


def deal_folds(
    y: np.ndarray, units: np.ndarray, folds: int, rng: np.random.Generator
) -> np.ndarray:
    """Return each row's fold, from 0 up; there are fewer folds if units are few."""
    _, units = np.unique(units, return_inverse=True)
    folds = min(folds, units.max() + 1)
    if units.max() + 1 < len(y):
        return deal_units(y, units, np.full(folds, 1 / folds), rng)
    fold = np.empty(len(y), dtype=np.intp)
    fold[np.lexsort((rng.random(len(y)), y))] = np.arange(len(y)) % folds
    return fold


def deal_units(
    y: np.ndarray, units: np.ndarray, shares: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Return each row's part, giving parts about their `shares` of every class.

    `units` are codes from 0 up, at least as many as there are parts. No part is
    left empty.
    """
    sizes = np.bincount(units)
    class_sizes = np.maximum(np.bincount(y), 1)
    rows_by_unit = np.argsort(units, kind="stable")
    ends = np.cumsum(sizes)
    held = np.zeros((len(shares), len(class_sizes)))
    part_of_unit = np.full(len(sizes), -1)

    # Units that hold much of a class go first, so that the rest can even them out.
    # The noise is wide, or the largest would meet the same way in every split.
    weight = np.bincount(units, weights=1 / class_sizes[y])
    order = np.argsort(-weight * rng.lognormal(sigma=1.0, size=len(sizes)))
    joint = order[sizes[order] > 1]
    for unit in joint:
        rows = rows_by_unit[ends[unit] - sizes[unit] : ends[unit]]
        adds = np.bincount(y[rows], minlength=len(class_sizes)) / class_sizes
        # A draw by shares stands while it overfills nothing; else the least harm.
        after = (held + adds) / shares[:, None]
        overfill = np.maximum(after - 1, 0) @ adds
        candidates = np.flatnonzero(overfill <= overfill.min() + 1e-12)
        chances = np.cumsum(shares[candidates])
        part = candidates[np.searchsorted(chances, rng.random() * chances[-1])]
        part_of_unit[unit] = part
        held[part] += adds

    lone_rows = rng.permutation(np.flatnonzero(sizes[units] == 1))
    for code in np.unique(y[lone_rows]):
        rows = lone_rows[y[lone_rows] == code]
        room = np.cumsum(np.maximum(shares - held[:, code], 0))
        places = (np.arange(len(rows)) + rng.random()) / len(rows) * room[-1]
        part_of_unit[units[rows]] = np.searchsorted(room, places, side="right")

    for empty in np.setdiff1d(np.arange(len(shares)), part_of_unit):
        fullest = np.bincount(part_of_unit).argmax()
        part_of_unit[rng.choice(np.flatnonzero(part_of_unit == fullest))] = empty
    return part_of_unit[units]
