"""The fixed sample of rows on which a large table's columns are compared."""

import numpy as np
import pandas as pd

ROWS_COMPARED = 5000


def within_class_ranks(values: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Return a sample's ranks less their class's mean, scaled to length one."""
    ranks = pd.Series(sample(values)).rank()
    centred = (ranks - ranks.groupby(sample(y)).transform("mean")).fillna(0).to_numpy()
    return centred / (np.linalg.norm(centred) or 1)


def sample(values: np.ndarray) -> np.ndarray:
    """Return the same few thousand rows of any column of one table."""
    if len(values) <= ROWS_COMPARED:
        return values
    return values[np.random.default_rng(0).choice(len(values), ROWS_COMPARED, False)]
