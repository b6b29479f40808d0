"""Columns that look like traits, but may record where, how or as what it was measured.

A column's own values cannot show that: it takes the classes and the other columns.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

import numpy as np
import pandas as pd

from kotilo.core.text import fold
from kotilo.specimens.codes import Feature
from kotilo.specimens.column_names import Hint, points_named
from kotilo.specimens.evidence import NEARLY_ALL, Values
from kotilo.specimens.row_sample import is_whole

MOST_COMPARED = 300
"""With more measurements than this, as in a spectrum, none is judged by the rest."""
MOST_SAMPLINGS = 20
MOST_POSITIONS = 20
"""A centre and a box take several columns, but not dozens."""
SAMPLE_ROWS = 8
"""Fewer rows that share a value may be one animal, measured again."""
LARGEST_COUNT = 100
"""Up to this, a whole number that a class shares is likelier a count."""
FAR_BETTER = 10
LEAST_TELLING = 0.25
CLOSELY = 0.5
"""The share of wrong guesses that knowing the class saves, for a word tied to it."""
MOSTLY = 0.6
"""Likewise the share of a number's variance that lies between the classes."""
STEADY = 0.02
"""Sizes within a species vary by several per cent, and a setting by less than this."""

Columns = Mapping[str, np.ndarray]


def doubts(
    numbers: Columns,
    words: Columns,
    samplings: Sequence[np.ndarray],
    hints: Mapping[str, Hint],
    y: np.ndarray,
) -> dict[str, Feature]:
    """Return the features to ask about, and what else each may be.

    `words` and `samplings` are given as codes. The latter may name the rows' samples.
    """
    found = dict.fromkeys(_shared(numbers, words, samplings, y), Feature.TRAIT_OR_SITE)
    numbers = {name: x for name, x in numbers.items() if name not in found}
    if not 2 <= len(numbers) <= MOST_COMPARED:
        return found
    found |= dict.fromkeys(_scores(numbers, y), Feature.TRAIT_OR_CLASS)
    ranks = pd.DataFrame(numbers).drop(columns=list(found), errors="ignore").rank()
    unnamed = [name for name in ranks if hints[name] != Hint.TRAIT]
    points = points_named(unnamed)
    # Three or more are a shape's, and landmarks.py has had its say.
    paired = [name for point in points for name in point] if len(points) < 3 else []
    even = [name for name in unnamed if _lies_anywhere(numbers[name], y)]
    linked = _linked(ranks.drop(columns=paired), y)
    # Only where measurements vary together does it mean anything that one does not.
    core = [name for name in linked if linked[name].drop(even, errors="ignore").any()]
    if len(ranks.columns) >= len(paired) + 2:
        found |= dict.fromkeys(paired, Feature.TRAIT_OR_POSITION)
    if len(core) < 2:
        return found
    if 2 <= len(even := [n for n in even if n not in core]) <= MOST_POSITIONS:
        found |= dict.fromkeys(even, Feature.TRAIT_OR_POSITION)
    share = {
        name: max(_explained(numbers[name], y), _explained(ranks[name].to_numpy(), y))
        for name in ranks
    }
    best = max(share[name] for name in core)
    telling = {name: share[name] for name in unnamed if name not in core}
    telling |= {n: _explained_by(x, y) for n, x in words.items() if hints[n] >= 0}
    # Counts and words often part the classes cleanly. Of decimals that is suspect, so
    # they are compared by the ratio of the variance between classes to that within.
    for_decimals = FAR_BETTER * best / (1 + (FAR_BETTER - 1) * best)
    alone = []
    for name, own in telling.items():
        is_fine = name in numbers and not is_whole(numbers[name])
        if own > max(for_decimals if is_fine else FAR_BETTER * best, LEAST_TELLING):
            alone.append(name)
    return dict.fromkeys(alone, Feature.TRAIT_OR_SESSION) | found


def tied_to_class(
    numbers: Columns, words: Columns, hints: Mapping[str, Hint], y: np.ndarray
) -> dict[str, Feature]:
    """Return the features that go with the class, but not with the measurements.

    Those that show no further sign are TAKEN_FOR_TRAIT, and the others in doubt.
    """
    tied = [name for name, codes in words.items() if _lambda(codes, y) >= CLOSELY]
    # Several such words make a table of characters, as a key to species has.
    is_alone = len(tied) == 1 and len(numbers) >= 2
    found = dict.fromkeys(tied, Feature.TAKEN_FOR_TRAIT)
    found |= {n: Feature.TRAIT_OR_PERSON for n in tied if is_alone and hints[n] >= 0}
    if not 3 <= len(numbers) <= MOST_COMPARED:
        return found
    linked = _linked(pd.DataFrame(numbers).rank(), y)
    share = {name: _explained(x, y) for name, x in numbers.items()}
    apart = [
        name for name in numbers if share[name] > MOSTLY and not linked[name].any()
    ]
    if 2 * len(apart) < len(numbers):
        found |= dict.fromkeys(apart, Feature.TAKEN_FOR_TRAIT)
    variation = pd.Series({name: _variation(x, y) for name, x in numbers.items()})
    steady = variation.index[variation < min(variation.median() / 3, STEADY)]
    for name in steady:
        if share[name] > LEAST_TELLING and not linked[name].drop(steady).any():
            found[name] = Feature.TRAIT_OR_SETTING
    return found


def _lambda(codes: np.ndarray, y: np.ndarray) -> float:
    """Return Goodman and Kruskal's lambda, in the direction in which it is larger."""
    known = ~np.isnan(codes)
    counts = pd.crosstab(codes[known], y[known]).to_numpy()
    found = 0.0
    for table in (counts, counts.T):
        # Each row's commonest is right once merely for having been chosen.
        right, anyway = (table.max(axis=1) - 1).sum(), table.sum(axis=0).max() - 1
        found = max(found, (right - anyway) / max(table.sum() - anyway, 10))
    return found


def _variation(x: np.ndarray, y: np.ndarray) -> float:
    """Return the coefficient of variation within classes, where it means something."""
    known = x[~np.isnan(x)]
    if known.min() <= 0 or (is_whole(known) and known.max() <= LARGEST_COUNT):
        return np.nan
    # A share that is nearly 1 has no room to vary.
    mean = min(known.mean(), 1 - known.mean()) if known.max() <= 1 else known.mean()
    return float(known.std() * np.sqrt(max(1 - _explained(x, y), 0)) / max(mean, 1e-12))


def scores_by_name(numbers: Columns, classes: Sequence[str]) -> list[str]:
    """Return the columns of shares whose names differ only by a class's name."""
    sets: dict[str, list[str]] = {}
    words = sorted(filter(None, map(fold, classes)), key=len, reverse=True)
    for name, x in numbers.items():
        if np.nanmin(x) >= 0 and np.nanmax(x) <= 100:
            folded = fold(name)
            for word in islice((word for word in words if word in folded), 1):
                sets.setdefault(folded.replace(word, "", 1), []).append(name)
    found = []
    for rest, names in sets.items():
        shares = np.transpose([numbers[name] for name in names])
        # v1 and v2 are not named after the classes 1 and 2.
        are_words = all(len(fold(name)) > len(rest) + 2 for name in names)
        is_whole_share = _add_up(shares, 1) or _add_up(shares, 100)
        if len(names) > 1 and (
            is_whole_share or (are_words and np.nanmax(shares) <= 1)
        ):
            found += names
    return found


def _add_up(shares: np.ndarray, whole: float) -> bool:
    totals = shares.sum(axis=1)
    is_near = np.abs(totals[~np.isnan(totals)] / whole - 1) < 0.025
    return bool(is_near.size and is_near.mean() >= NEARLY_ALL)


def _scores(numbers: Columns, y: np.ndarray) -> Iterator[str]:
    """Yield neighbours that add up to 1, and are each the largest in one class."""
    shares = [n for n, x in numbers.items() if np.nanmin(x) >= 0 and np.nanmax(x) <= 1]
    classes = len(np.unique(y))
    for start in range(len(shares) - classes + 1):
        names = shares[start : start + classes]
        frame = pd.DataFrame({name: numbers[name] for name in names})
        if _add_up(frame.to_numpy(), 1):
            largest = frame.groupby(y).mean().fillna(0).idxmax(axis=1)
            yield from names if largest.nunique() > 0.75 * classes else ()


def _shared(
    numbers: Columns, words: Columns, samplings: Sequence[np.ndarray], y: np.ndarray
) -> Iterator[str]:
    """Yield the columns that are constant within each class, sample or run of rows."""
    rows = np.arange(len(y))
    samples = [s for s in samplings if 3 <= s.max() <= len(y) / SAMPLE_ROWS]
    samples = samples[:MOST_SAMPLINGS]
    for name, x in {**numbers, **words}.items():
        known = ~np.isnan(x)
        level = pd.factorize(x[known])[0]
        if level.max() >= known.sum() / 4:
            continue
        is_small = name in words or (is_whole(x) and np.nanmax(x) <= LARGEST_COUNT)
        if _is_fixed(level, y[known], 0.9):
            # A trait may well be all but fixed in each class, and so in its samples.
            is_shared = not is_small
        else:
            is_shared = (
                any(_is_fixed(level, s[known], 0.99) for s in samples)
                or (name in numbers and _comes_in_runs(Values(x, y, rows)))
                or (not is_small and _is_copied(x[known]))
            )
        if is_shared:
            yield name


def _is_fixed(level: np.ndarray, sets: np.ndarray, least: float) -> bool:
    """Whether each set's own value is right where the commonest of all is wrong."""
    rows, levels = len(level), level.max() + 1
    counts = np.bincount(sets * levels + level, minlength=(sets.max() + 1) * levels)
    right = counts.reshape(-1, levels).max(axis=1).sum()
    anyway = np.bincount(level).max()
    return right >= least * rows and right - anyway > max(0.8 * (rows - anyway), 4)


def _comes_in_runs(column: Values) -> bool:
    """Whether long runs of one value follow each other, and not for being sorted."""
    steps = np.diff(column.x[np.argsort(column.rows)])
    own = np.diff(column.x)[np.diff(column.y) == 0]
    turns = min(min((each > 0).sum(), (each < 0).sum()) for each in (steps, own))
    runs = np.count_nonzero(steps) + 1
    is_long = len(column.x) >= SAMPLE_ROWS * runs and runs <= 1.5 * len(column.sizes)
    return bool(
        is_long and column.blocks > 0.9 and turns >= 2 and len(column.levels) >= 4
    )


def _is_copied(x: np.ndarray) -> bool:
    """Whether every value recurs, though they lie on no grid as rounded ones would."""
    values, times = np.unique(x, return_counts=True)
    if len(values) < 5 or np.quantile(times, 0.1) < SAMPLE_ROWS / 2:
        return False
    gaps = np.diff(values)
    is_common = np.median(times) >= SAMPLE_ROWS and times.max() < 4 * np.median(times)
    return bool(is_common and np.median(gaps) > 2.5 * gaps.min())


def _lies_anywhere(x: np.ndarray, y: np.ndarray) -> bool:
    """Whether values lie evenly from near zero up, and alike in all classes."""
    known = np.sort(x[~np.isnan(x)])
    if len(np.unique(known)) < 30 or known[0] > 0.2 * known[-1]:
        return False
    places = (known - known[0]) / np.ptp(known)
    gap = np.abs(places - np.linspace(0, 1, len(known))).max()
    is_even = gap < min(0.03 + 1.4 / np.sqrt(len(known)), 0.15)
    by_chance = 3 * y.max() / len(known)
    return bool(is_even and _explained(x, y) < 0.03 + by_chance)


def _linked(ranks: pd.DataFrame, y: np.ndarray) -> pd.DataFrame:
    """Return which pairs of different columns vary together within classes."""
    centred = (ranks - ranks.groupby(y).transform("mean")).fillna(0).to_numpy(float)
    centred = centred / np.maximum(np.linalg.norm(centred, axis=0), 1e-9)
    strength = np.abs(centred.T @ centred) - np.eye(ranks.shape[1])
    by_chance = np.sqrt(2 * np.log(max(strength.size / 2, 1))) + 1.3
    least = max(0.2, by_chance / np.sqrt(len(y)))
    return pd.DataFrame(strength > least, ranks.columns, ranks.columns)


def _explained(x: np.ndarray, y: np.ndarray) -> float:
    """Return the share of a column's variance that lies between the classes."""
    known = ~np.isnan(x)
    x, y = x[known] - x[known].mean(), y[known]
    between = np.bincount(y, x) ** 2 @ (1 / np.bincount(y).clip(1))
    return float(between / max(x @ x, 1e-12))


def _explained_by(codes: np.ndarray, y: np.ndarray) -> float:
    """The same for words, by the one that tells most."""
    marks = (np.where(np.isnan(codes), np.nan, codes == c) for c in np.unique(codes))
    return max(_explained(mark, y) for mark in marks)
