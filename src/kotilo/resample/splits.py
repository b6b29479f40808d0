"""The train/test splits that every method shares."""

from collections.abc import Iterator
from itertools import groupby

import numpy as np
import pandas as pd

from kotilo.resample.folds import deal_folds, deal_units
from kotilo.resample.sample import Sample
from kotilo.resample.settings import SplitSettings

FEW_GROUPS, DRAWS = 7, 200


def draw_test_rows(
    y: np.ndarray, units: np.ndarray, settings: SplitSettings, split: int
) -> np.ndarray:
    """Return which rows one split tests on; the others train."""
    # A generator per split, so any one split can be redrawn alone.
    rng = np.random.default_rng([settings.seed, split])
    # Numbered by first appearance, so that renaming a class changes no split.
    strata = pd.factorize(y)[0] if settings.stratify else np.zeros_like(y)
    share = settings.test_share
    if units.max() + 1 < len(y):
        return deal_units(strata, units, np.array([1 - share, share]), rng) == 1

    # Rounding a running total keeps both each class and the whole on their share.
    sizes = np.bincount(strata)
    order = rng.permutation(len(sizes))
    quota = np.empty_like(sizes)
    quota[order] = np.diff(
        (np.cumsum(sizes[order]) * share + rng.random()).astype(int), prepend=0
    )
    # A class's only judged row has hard ones to learn from, so it takes its chance.
    quota = np.where(sizes > 1, quota.clip(1, sizes - 1), quota)
    shuffled = np.lexsort((rng.random(len(y)), strata))
    place_in_class = np.arange(len(y)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    tested = np.empty(len(y), dtype=bool)
    tested[shuffled] = place_in_class < np.repeat(quota, sizes)
    return tested


def _few_ways(sample: Sample, settings: SplitSettings) -> list[np.ndarray]:
    """Return the different splits of a few groups, to be used in turn.

    Drawn at random, some of so few would come up several times as often as others.
    """
    if sample.units.max() >= FEW_GROUPS:
        return []
    first_rows = np.unique(sample.units, return_index=True)[1]
    draws = (draw_test_rows(sample.y, sample.units, settings, n) for n in range(DRAWS))
    return list({tested[first_rows].tobytes(): tested for tested in draws}.values())


def _folds(
    sample: Sample, settings: SplitSettings, splits: range
) -> Iterator[np.ndarray]:
    """Yield folds, round after round. With few units there are fewer folds."""
    units = int(sample.units.max()) + 1
    folds = min(settings.folds, units) if settings.protocol == "k_fold" else units
    strata = pd.factorize(sample.y)[0] if settings.stratify else np.zeros_like(sample.y)
    for number, own in groupby(splits, lambda split: split // folds):
        rng = np.random.default_rng([settings.seed, number])
        fold = (
            deal_folds(strata, sample.units, folds, rng)
            if folds < units
            else sample.units
        )
        yield from (fold == split % folds for split in own)


def in_turn(
    sample: Sample, settings: SplitSettings, splits: range
) -> Iterator[np.ndarray]:
    """Yield which rows each of the study's splits tests on."""
    for own in _in_turn(sample.fair, settings, splits):
        tested = np.zeros(len(sample.y), bool)
        tested[sample.judged] = own
        yield tested


def _in_turn(
    sample: Sample, settings: SplitSettings, splits: range
) -> Iterator[np.ndarray]:
    if settings.in_folds:
        yield from _folds(sample, settings, splits)
        return
    few = _few_ways(sample, settings)
    for split in splits:
        if few:
            yield few[split % len(few)]
        else:
            yield draw_test_rows(sample.y, sample.units, settings, split)


def draw(sample: Sample, settings: SplitSettings, splits: range) -> pd.DataFrame:
    """Return one (split, row) pair per row that does not train.

    All are test rows, unless the column `withheld` marks hard rows of their units.
    """
    idle = [~sample.training(tested) for tested in in_turn(sample, settings, splits)]
    split, row = np.nonzero(np.array(idle))
    drawn = pd.DataFrame({"split": np.array(splits)[split], "row": row}, dtype=np.int32)
    return drawn if sample.hard is None else drawn.assign(withheld=sample.hard[row])


def sides(splits: pd.DataFrame, n: int) -> Iterator[tuple[int, np.ndarray, np.ndarray]]:
    """Yield each split's number, training rows and test rows."""
    idle = splits["row"].to_numpy(np.intp)
    withheld = np.asarray(splits.get("withheld", np.zeros(len(idle), bool)))
    for split, own in splits.groupby("split").indices.items():
        rows = idle[own]
        trains = np.ones(n, dtype=bool)
        trains[rows] = False
        test = rows[~withheld[own]]
        yield int(split), np.flatnonzero(trains), np.sort(test)
