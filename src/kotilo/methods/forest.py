"""A forest of randomized trees, kept as plain arrays."""

import math
from collections.abc import Iterable, Iterator
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from kotilo.methods.contract import About, Arrays, Fit, MethodSettings, Size, Training


class Settings(MethodSettings):
    """Random forest."""

    trees: int = Field(150, ge=1, le=10_000)
    """How many trees vote."""
    features: Annotated[int, Field(ge=1, le=1_000_000)] | Literal["sqrt"] = "sqrt"
    """How many columns are tried at each split; `sqrt` is the root of their number."""
    min_leaf: int = Field(1, ge=1, le=1_000_000)
    """The fewest training rows in a leaf."""
    cuts: Literal["best", "random"] = "random"
    """`random` tries one random cut of each column, on all rows (extremely randomized
    trees). `best` is R's forest: each column's best cut, on a bootstrap sample."""


def _microseconds(size: Size, settings: Settings) -> float:
    per_level = 4 + 1.8 * size.features**0.5 + 0.27 * size.classes
    per_row = per_level * math.log2(size.training)
    if settings.cuts == "best":
        return (per_row + 80_000 / size.training) * settings.trees / 150
    return per_row * settings.trees / 1200


ABOUT = About(
    _microseconds, lambda size: size.rows * (1 / 150 + 16e-6 * size.classes), heavy=True
)


def fit(training: Training, settings: Settings, rng: np.random.Generator) -> Fit:
    from kotilo.methods.kernels import trees

    X, width = _single(training.X), training.X.shape[1]
    tried = math.isqrt(width) if settings.features == "sqrt" else settings.features
    tried = min(tried, width)
    if settings.cuts == "best":
        grown = _bootstrapped(X, training.y, settings, tried, rng)
        return Fit(export(grown, training.n_classes))
    seeds = rng.integers(2**64, size=settings.trees, dtype=np.uint64)
    return Fit(trees.grow(X, training.y, seeds, tried, settings.min_leaf))


def predict(arrays: Arrays, X: np.ndarray) -> np.ndarray:
    from kotilo.methods.kernels import trees

    votes = trees.vote(dict(arrays), _single(X))
    return votes / votes.sum(axis=1, keepdims=True)


def export(trees: Iterable[Any], n_classes: int) -> Arrays:
    """Return scikit-learn's trees as the arrays that kernels/trees.py describes."""
    features, thresholds, skips = [], [], []
    shares = [np.eye(n_classes, dtype=np.float32)]
    n_shares = n_classes
    for estimator in trees:
        tree = estimator.tree_
        right = tree.children_right
        leaves = np.flatnonzero(right < 0)
        values = tree.value[leaves, 0]
        share = values.argmax(axis=1)
        mixed = np.flatnonzero(np.count_nonzero(values, axis=1) > 1)
        share[mixed] = n_shares + np.arange(len(mixed))
        n_shares += len(mixed)
        shares.append(values[mixed].astype(np.float32))
        skip = right - np.arange(len(right))
        skip[leaves] = -1 - share
        skips.append(skip.astype(np.int32))
        features.append(np.maximum(tree.feature, 0).astype(np.int32))
        # Rounding down leaves every float32 value on the side that it was on.
        cut = tree.threshold.astype(np.float32)
        thresholds.append(
            np.nextafter(cut, -np.inf, out=cut, where=cut > tree.threshold)
        )
    arrays = {"roots": np.cumsum([0, *(len(skip) for skip in skips[:-1])])}
    named = {"feature": features, "threshold": thresholds, "skip": skips}
    for name, parts in (named | {"shares": shares}).items():
        arrays[name] = np.concatenate(parts)
        parts.clear()
    return arrays


def _bootstrapped(
    X: np.ndarray,
    y: np.ndarray,
    settings: Settings,
    tried: int,
    rng: np.random.Generator,
) -> Iterator[Any]:
    """Yield one tree at a time: a whole forest's class counts would fill the memory."""
    from sklearn import config_context
    from sklearn.tree import DecisionTreeClassifier

    X, n = np.asfortranarray(X), len(X)
    tree = DecisionTreeClassifier(
        max_features=tried,
        min_samples_leaf=settings.min_leaf,
        random_state=np.random.RandomState(rng.integers(2**32)),
    )
    with config_context(skip_parameter_validation=True, assume_finite=True):
        for _ in range(settings.trees):
            draws = np.bincount(rng.integers(n, size=n), minlength=n).astype(float)
            yield tree.fit(X, y, sample_weight=draws, check_input=False)


def _single(X: np.ndarray) -> np.ndarray:
    """Return X in float32, in which trees compare."""
    limit = float(np.finfo(np.float32).max)
    return np.clip(X, -limit, limit).astype(np.float32, order="C")
