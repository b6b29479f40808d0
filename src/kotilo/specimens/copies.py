"""Which rows are copies, or repeated measurements of one specimen."""

from collections.abc import Iterable, Iterator
from itertools import combinations

import numpy as np
import pandas as pd

from kotilo.core.neighbours import nearest
from kotilo.specimens.codes import (
    Grouping,
)
from kotilo.specimens.row_sample import is_whole, quantiles, sample
from kotilo.specimens.specimens import Finding

FEWEST_CONTINUOUS = 3
LEAST_EQUAL = 0.75
"""Of the features that two copies both have."""
# Partial copies are looked for among the triples of this many features.
FINEST_FEATURES = 5
# A triple is used if chance would give at most this share of the rows a match.
BY_CHANCE = 0.002

Features = Iterable[np.ndarray | pd.Categorical]
MOST_FEATURES = 200
# A larger table is searched in parts of alike rows, and again parted another way.
ROWS_AT_ONCE, TRIAL_PARTS, MOST_PASSES = 2000, 6, 8
# A replicate is this much nearer than a row's tenth neighbour. In three dimensions
# chance gives 3% of the rows one, and in more dimensions fewer.
NEIGHBOURS, NEARER = 10, 0.15
LEAST_SHARE = 0.2
FEWEST_SETS = 4
"""Of repeats, in a class."""
# Directions with less than this share of one feature's variance are rounding.
LEAST_VARIANCE = 0.05
KEPT_BY_TURNING = (
    *("Area", "Major", "Minor", "Feret", "MinFeret", "AR", "Solidity"),
    *("Mean.gray", "StdDev.gray", "Skew.gray", "Mean.red", "Mean.blue"),
)
# A turned copy is this much nearer than other photos are. So, by chance, are one or
# two in a hundred of different specimens, so more than that must have one.
LOOKALIKES, TURNED_NEARER, LEAST_TURNED = 20, 0.08, 0.05
SAME_WITHIN = 0.01
"""The share by which turning and resaving change a usual photo's measurements."""


def equal_rows(columns: Features, rows: int) -> np.ndarray:
    """Return codes, from 0 in order of appearance, that equal rows share."""
    hashes = np.zeros(rows, dtype=np.uint64)
    for number, column in enumerate(columns, start=1):
        # Zero has two signs and NaN many bit patterns.
        values = (
            np.where(np.isnan(column), np.inf, column + 0.0)
            if isinstance(column, np.ndarray)
            else column.codes.astype(np.int64)
        )
        hashes = pd.util.hash_array(hashes) + pd.util.hash_array(values) * np.uint64(3)
        # Mostly, the first few columns already tell all rows apart.
        if number % 8 == 0 and _all_differ(hashes):
            break
    return np.arange(rows) if _all_differ(hashes) else pd.factorize(hashes)[0]


def _all_differ(hashes: np.ndarray) -> bool:
    """Sorting shows it several times sooner than `factorize`."""
    return bool(np.diff(np.sort(hashes)).all())


def continuous(features: Features) -> list[np.ndarray]:
    return [v for v in features if isinstance(v, np.ndarray) and _is_continuous(v)]


def copies(columns: list[np.ndarray], rows: int) -> np.ndarray:
    """Return codes shared by rows equal in most continuous columns, three at least."""
    known = np.zeros(rows, dtype=int)
    for values in columns:
        # Sparse counts share their zeros without being copies.
        known += np.nan_to_num(values) != 0
    codes = equal_rows(columns, rows)
    whole = np.where(known >= FEWEST_CONTINUOUS, codes, -1 - np.arange(rows))
    whole = pd.factorize(whole)[0]
    if len(columns) <= FEWEST_CONTINUOUS:
        return whole
    distinct = np.unique(whole, return_index=True)[1]
    return linked(whole, _partial_copies(columns, distinct))


def linked(codes: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """Return codes that also join each of the pairs of rows, given as two rows."""
    if not pairs.size:
        return codes
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    size = codes.max() + 1
    links = coo_array((np.ones(pairs.shape[1]), tuple(codes[pairs])), (size, size))
    return pd.factorize(connected_components(links, directed=False)[1][codes])[0]


def connect(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return codes that join rows which share a code in either, however indirectly."""
    if first.max() + 1 == len(first):
        return pd.factorize(second)[0]
    return linked(pd.factorize(first)[0], _sharing(second))


def _sharing(codes: np.ndarray) -> np.ndarray:
    """Pair each row whose code has occurred before with the first that had it."""
    _, first, place = np.unique(codes, return_index=True, return_inverse=True)
    pairs = np.array([first[place], np.arange(len(codes))])
    return pairs[:, pairs[0] != pairs[1]]


def _partial_copies(columns: list[np.ndarray], rows: np.ndarray) -> np.ndarray:
    """Return the pairs of `rows` that differ only in a few cells, or in their gaps."""
    ties = np.array([_chance_of_a_tie(values[sample(rows)]) for values in columns])
    gaps = [np.isnan(sample(values)).mean() for values in columns]
    found = [np.empty((2, 0), dtype=np.intp)]
    for triple in combinations(np.lexsort((ties, gaps))[:FINEST_FEATURES], 3):
        if len(rows) * ties[list(triple)].prod() <= BY_CHANCE:
            values = [columns[j][rows] for j in triple]
            codes = equal_rows(values, len(rows))
            if codes.max() + 1 < len(rows):
                pairs = _sharing(codes)
                found.append(rows[pairs[:, ~np.isnan(sum(values))[pairs[0]]]])
    first, second = pairs = np.hstack(found)
    equal = sum(values[first] == values[second] for values in columns)
    known = sum(~np.isnan(values[first] + values[second]) for values in columns)
    likely = np.asarray(equal >= LEAST_EQUAL * known)
    # Coarse, correlated sizes agree in a few cells by chance, but not in many rows.
    if len(np.unique(pairs[:, likely])) < 0.1 * len(rows):
        likely &= (equal == known) | (equal >= 2 * FEWEST_CONTINUOUS)
    return pairs[:, likely]


def _chance_of_a_tie(values: np.ndarray) -> float:
    counts = np.unique(values[~np.isnan(values)], return_counts=True)[1]
    return float(((counts / counts.sum()) ** 2).sum()) if len(counts) else 1.0


def _is_continuous(values: np.ndarray) -> bool:
    """Whether it has more values than a score or a small count would."""
    values = sample(values)
    distinct = len(np.unique(values[~np.isnan(values)]))
    enough = 15 if is_whole(values) else 7
    return distinct > min(enough, max(len(values) / 4, 5))


def with_repeats(
    columns: list[np.ndarray], y: np.ndarray, copy_set: np.ndarray, places: np.ndarray
) -> tuple[np.ndarray, list[Finding]]:
    """Return `copy_set` with replicates joined, and what was found."""
    columns, rng = columns[:MOST_FEATURES], np.random.default_rng(0)
    rows = np.unique(copy_set, return_index=True)[1]
    is_large = len(rows) > ROWS_AT_ONCE
    trials = [
        (part, _near_pairs(columns, y, part))
        for _ in range(TRIAL_PARTS if is_large else 1)
        for part in [next(_parts(rows, columns, rng)) if columns else rows]
    ]
    shares = [len(np.unique(p)) / len(part) for part, p in trials if p is not None]
    if not shares:
        return copy_set, [Finding(fact=Grouping.REPEATS_UNKNOWN(rows=3 * NEIGHBOURS))]
    if max(shares) < LEAST_SHARE / 2:
        return copy_set, []

    joined, found = copy_set, []
    for _ in range(MOST_PASSES if is_large else 1):
        searched = (
            _near_pairs(columns, y, part) for part in _parts(rows, columns, rng)
        )
        found += [pairs for pairs in searched if pairs is not None]
        before, joined = joined.max(), linked(copy_set, np.hstack(found))
        if before - joined.max() <= len(rows) / 1000:
            break
    near = np.unique(np.hstack(found))
    # A few clusters in a class are its sexes or instars.
    fewest = max(FEWEST_SETS * len(np.unique(y[near])), 1.5 * NEIGHBOURS)
    if len(np.unique(joined[near])) < fewest or len(near) < LEAST_SHARE * len(rows):
        return copy_set, []
    first, second = places[joined == joined[near[0]]][:2]
    fact = Grouping.REPEATS(rows=len(near), first=first, second=second)
    return joined, [Finding(fact=fact, misleads=True)]


def with_turned(
    learned: np.ndarray, measured: pd.DataFrame, y: np.ndarray, copy_set: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return `copy_set` with turned and flipped copies of photos joined, and the pairs.

    Turning changes the learned features, but leaves a copy among the nearest. Of
    those, it is the one whose `measured` size, form and colour are nearly the same.
    """
    rows, none = np.unique(copy_set, return_index=True)[1], np.empty((2, 0), int)
    if len(rows) <= LOOKALIKES or measured.shape[1] < len(KEPT_BY_TURNING) / 2:
        return copy_set, none
    points = learned[rows].astype(np.float32)
    points /= np.maximum(points.std(axis=0), 1e-6)
    others, distances = (
        each[:, 1:] for each in nearest(points, points, LOOKALIKES + 1)
    )
    ranks = measured.iloc[rows].rank(pct=True).fillna(0.5).to_numpy()
    gaps = np.abs(ranks[:, None] - ranks[others]).mean(axis=2)
    is_kin = y[rows][others] == y[rows][:, None]
    sizes = measured.iloc[rows].to_numpy()[:, None]
    apart = np.abs(sizes - sizes[others, 0]) > SAME_WITHIN * np.abs(sizes)
    # In a small, uniform class all are near, if other classes set the usual distance.
    is_copy = _far_nearer(gaps, distances, is_kin) | (
        _far_nearer(gaps, distances, np.ones_like(is_kin)) & (apart.mean(axis=2) < 0.5)
    )
    own, place = np.nonzero(is_copy & is_kin)
    first, second = pairs = rows[np.array([own, others[own, place]])]
    pairs = pairs[:, first != second]
    if len(np.unique(pairs)) < max(LEAST_TURNED * len(rows), 2 * FEWEST_SETS):
        return copy_set, none
    return linked(copy_set, pairs), pairs


def _far_nearer(
    gaps: np.ndarray, distances: np.ndarray, among: np.ndarray
) -> np.ndarray:
    """Mark the lookalikes that are far nearer than is usual `among` a photo's own."""
    usual = np.ma.median(np.ma.masked_array(gaps, ~among), axis=1).filled(0)
    usual *= (distances * among).max(axis=1)
    return gaps * distances < TURNED_NEARER * usual[:, None]


def _parts(
    rows: np.ndarray, columns: list[np.ndarray], rng: np.random.Generator
) -> Iterator[np.ndarray]:
    """Cut rows at random features' values, which seldom parts two near copies."""
    if len(rows) <= ROWS_AT_ONCE:
        yield rows
        return
    cut = int(len(rows) * rng.uniform(0.35, 0.65))
    order = np.argpartition(columns[rng.integers(len(columns))][rows], cut)
    for side in rng.permutation(2):
        yield from _parts(rows[np.split(order, [cut])[side]], columns, rng)


def _near_pairs(
    columns: list[np.ndarray], y: np.ndarray, rows: np.ndarray
) -> np.ndarray | None:
    """Return the pairs that lie far closer than neighbours do; None if unknowable."""
    if len(rows) < 3 * NEIGHBOURS or not columns:
        return None
    scaled = np.transpose([_evened(values[rows], y[rows]) for values in columns])
    variances, axes = np.linalg.eigh(scaled.T @ scaled / len(rows))
    if (kept := variances > LEAST_VARIANCE).sum() < FEWEST_CONTINUOUS:
        return None
    points = scaled @ (axes[:, kept] / np.sqrt(variances[kept]))
    others, distances = nearest(points, points, NEIGHBOURS + 1)
    own, place = np.nonzero(distances < NEARER * distances[:, [-1]])
    first, second = pairs = rows[np.array([own, others[own, place]])]
    return pairs[:, (first != second) & (y[first] == y[second])]


def _evened(values: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Standardize within classes, without skew. Ranks would part near-equal values."""
    known, scaled = ~np.isnan(values), np.zeros(len(values))
    if known.any():
        values, y = values[known], y[known]
        values = values - np.bincount(y, values)[y] / np.bincount(y)[y]
        knots = np.unique(quantiles(values, np.linspace(0, 1, 9)))
        evened = np.interp(values, knots, np.arange(len(knots)))
        scaled[known] = (evened - evened.mean()) / (evened.std() or 1)
    return scaled
