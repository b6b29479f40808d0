"""Simulated comparisons, with classifiers that meet all of their splits at once.

Each data set has two sets of variables that are equally informative. The same
classifier on either set is, by symmetry, exactly as good.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numba import njit

from kotilo.resample.folds import deal_folds
from kotilo.resample.settings import SplitSettings
from kotilo.resample.splits import draw_test_rows

# The distance between the two classes' means, in SDs: at best 50, 31 and 7% are wrong.
SIGNALS = {"none": 0.0, "weak": 1.0, "strong": 3.0}
SPLITS, ROUNDS, FOLDS = 100, 10, 10


@dataclass(frozen=True)
class Setting:
    signal: str
    rows: int
    variables: int = 5
    groups: int = 0
    nested: bool = False
    """Whether each group holds one class, as clones do. Otherwise they are sites."""
    protocol: str = "random"
    rare: float = 0.5
    """The share of the smaller class."""
    shared: int = 0
    """How many of the variables are in both sets."""
    outliers: bool = False
    """Whether variables have the long tails of Student's t with 3 degrees."""
    measure: str = "error"


def lda(X, y, tests):
    """Return the second class's probability, splits by rows."""
    training = (~tests).astype(float)
    sizes = np.maximum([training @ (y == k) for k in (0, 1)], 1e-9)
    means = [training[:, y == k] @ X[y == k] / sizes[k][:, None] for k in (0, 1)]
    products = (X[:, :, None] * X[:, None]).reshape(len(X), -1)
    scatter = (training @ products).reshape(len(tests), X.shape[1], -1)
    for size, mean in zip(sizes, means, strict=True):
        scatter -= size[:, None, None] * mean[:, :, None] * mean[:, None]
    covariance = scatter / (sizes.sum(axis=0) - 2)[:, None, None]
    covariance += 1e-6 * np.eye(X.shape[1])
    slopes = np.linalg.solve(covariance, (means[1] - means[0])[..., None])[..., 0]
    offsets = np.log(sizes[1] / sizes[0]) - (slopes * sum(means)).sum(axis=1) / 2
    return (1 + np.tanh((slopes @ X.T + offsets[:, None]) / 2)) / 2


def neighbours(X, y, tests):
    """Return the second class's share of the vote of 1, and of 5, neighbours."""
    squares = (X * X).sum(axis=1) - 2 * X @ X.T
    return _votes(np.argsort(squares, axis=1), y, tests)


@njit
def _votes(order, y, tests):
    votes = np.zeros((2, *tests.shape))
    for split in range(len(tests)):
        for row in np.flatnonzero(tests[split]):
            found = total = 0
            for other in order[row]:
                if not tests[split, other]:
                    found, total = found + 1, total + y[other]
                    if found == 1:
                        votes[0, split, row] = total
                    if found == 5:
                        break
            votes[1, split, row] = total / found
    return votes


def _design(setting: Setting, rng: np.random.Generator):
    """Return classes, units, and rounds of splits: rounds by folds by rows."""
    y = (np.arange(setting.rows) < setting.rare * setting.rows).astype(int)
    units = np.arange(setting.rows)
    if setting.groups:
        # Sizes differ about threefold either way, as real samples do.
        shares = rng.lognormal(sigma=0.6, size=setting.groups)
        units = rng.choice(setting.groups, setting.rows, p=shares / shares.sum())
        units[: setting.groups] = np.arange(setting.groups)
        y = units % 2 if setting.nested else rng.permutation(y)
    if setting.protocol == "leave_one_out":
        rounds = [units == np.unique(units)[:, None]]
    elif setting.protocol == "k_fold":
        dealt = (deal_folds(y, units, FOLDS, rng) for _ in range(2 * ROUNDS))
        rounds = [fold == np.unique(fold)[:, None] for fold in dealt]
    else:
        how = SplitSettings(seed=int(rng.integers(2**31)))
        rounds = [[draw_test_rows(y, units, how, n)] for n in range(2 * SPLITS)]
    return y, units, np.array(rounds)


def studies(setting: Setting, data_sets: int, seed: int) -> Iterator[tuple]:
    """Yield classes, units, test rows and each method's probabilities on both sets."""
    rng = np.random.default_rng(seed)
    step = SIGNALS[setting.signal] / np.sqrt(setting.variables)
    for number in range(data_sets):
        # Drawing splits is the slow part, so each design serves several data sets.
        if number % 40 == 0:
            y, units, pool = _design(setting, rng)
        rounds = pool[rng.permutation(len(pool))[: max(len(pool) // 2, 1)]]
        tests = rounds.reshape(-1, len(y))
        sets = rng.normal(size=(2, len(y), setting.variables))
        if setting.outliers:
            sets = rng.standard_t(3, sets.shape) / 3**0.5
        if setting.groups:
            # A third of the variance lies between groups, and differs by class.
            shifts = rng.normal(size=(2, 2 * setting.groups, setting.variables))
            sets = (sets * 2**0.5 + shifts[:, 2 * units + y]) / 3**0.5
        sets[1, :, : setting.shared] = sets[0, :, : setting.shared]
        sets += step * y[:, None]
        votes = np.array([neighbours(X, y, tests) for X in sets])
        found = {
            "lda": np.array([lda(X, y, tests) for X in sets]),
            "1-NN": votes[:, 0],
            "5-NN": votes[:, 1],
        }
        yield y, units, rounds, found
