"""Which rows must stay on one side of a split."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from kotilo.data import counters
from kotilo.data.row_sample import sample

FEWEST_CONTINUOUS = 3


def equal_rows(columns: Iterable[np.ndarray | pd.Categorical], rows: int) -> np.ndarray:
    """Return codes, from 0 in order of appearance, that equal rows share."""
    hashes = np.zeros(rows, dtype=np.uint64)
    for column in columns:
        # Zero has two signs and NaN many bit patterns.
        values = (
            np.where(np.isnan(column), np.inf, column + 0.0)
            if isinstance(column, np.ndarray)
            else column.codes.astype(np.int64)
        )
        hashes = pd.util.hash_array(hashes) + pd.util.hash_array(values) * np.uint64(3)
    return pd.factorize(hashes)[0]


def copies(features: Iterable[np.ndarray | pd.Categorical], rows: int) -> np.ndarray:
    """Return codes shared by rows equal in all continuous features, given three."""
    continuous = [
        v for v in features if isinstance(v, np.ndarray) and _is_continuous(v)
    ]
    known = np.zeros(rows, dtype=int)
    for values in continuous:
        known += ~np.isnan(values)
    codes = equal_rows(continuous, rows)
    return pd.factorize(
        np.where(known >= FEWEST_CONTINUOUS, codes, -1 - np.arange(rows))
    )[0]


def connect(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return codes that join rows which share a code in either, however indirectly."""
    if first.max() + 1 == len(first):
        return pd.factorize(second)[0]
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    offset = first.max() + 1
    size = offset + second.max() + 1
    links = coo_array((np.ones(len(first)), (first, second + offset)), (size, size))
    return pd.factorize(connected_components(links, directed=False)[1][first])[0]


def _is_continuous(values: np.ndarray) -> bool:
    """Whether it has more values than a score or a small count would."""
    values = sample(values)
    distinct = len(np.unique(values[~np.isnan(values)]))
    enough = 15 if counters.is_whole(values) else 7
    return distinct > min(enough, max(len(values) / 4, 5))
