"""Findings on the features and rows: what would mislead, and what to know."""

from collections import Counter
from collections.abc import Container, Iterator
from functools import reduce

import numpy as np
import pandas as pd

from kotilo.core.facts import Fact, some, some_rows
from kotilo.core.text import fold
from kotilo.specimens import copies
from kotilo.specimens.codes import (
    ColumnReason,
    Dataset,
    Entry,
    Feature,
    Grouping,
)
from kotilo.specimens.roles import Roles
from kotilo.specimens.row_sample import quantiles, sample
from kotilo.specimens.specimens import Finding
from kotilo.tables.censored import censored_notes
from kotilo.tables.table import CellTable

NEAR_IDENTICAL = 0.999
MOST_CORRELATED = 2000
"""Of more features than this, only the first are compared with each other."""
MISSING_CODES = (-9999, -999, -99, 999, 9999)


def file_findings(table: CellTable) -> list[Finding]:
    facts = [code(rows=some_rows(places)) for code, places in table.skipped.items()]
    facts += [*table.notes, *censored_notes(table)]
    if table.short:
        facts.append(Dataset.SHORT_ROWS(rows=some_rows(table.short)))
    folded = set(map(fold, table.names))
    seconds = [n.removesuffix(" (2)") for n in table.names if n.endswith(" (2)")]
    if repeated := [name for name in seconds if fold(name) in folded]:
        second = f"{repeated[0]} (2)"
        facts.append(Dataset.REPEATED_NAME(names=some(repeated), second=second))
    return [Finding(fact=fact) for fact in facts]


def feature_findings(roles: Roles, from_photos: Container[str]) -> Iterator[Finding]:
    """The columns `from_photos` are kotilo's own, so they hold no typing errors."""
    numbers = {n: v for n, v in roles.features.items() if isinstance(v, np.ndarray)}
    aligned = set(roles.table.arrangement.coordinates)
    typed = {
        n: v for n, v in numbers.items() if n not in from_photos and n not in aligned
    }
    y, features = roles.y, roles.features
    if codes := roles.unused(ColumnReason.CLASS_CODE):
        yield Finding(fact=Feature.CLASS_CODE(columns=some(codes)))
    if revealing := [name for name, values in features.items() if _decides(values, y)]:
        yield Finding(fact=Feature.GIVEAWAY(columns=some(revealing)), misleads=True)
    if tied := [n for n in roles.tied if n in features and n not in revealing]:
        yield Finding(fact=Feature.TAKEN_FOR_TRAIT(columns=some(tied)))
    yield from _conflicts(roles)
    yield from _missing(roles)
    if suspects := some(_missing_codes(typed)):
        yield Finding(fact=Feature.MISSING_CODE(values=suspects), misleads=True)
    if suspects := some(_slips(roles.table, typed)):
        yield Finding(fact=Feature.SLIP(values=suspects))
    if sets := some(_near_identical(numbers)):
        yield Finding(fact=Feature.NEAR_IDENTICAL(least=NEAR_IDENTICAL, sets=sets))
    if len(numbers) > MOST_CORRELATED:
        yield Finding(fact=Feature.NOT_COMPARED(most=MOST_CORRELATED))
    if len(y) < len(features):
        fact = Feature.OUTNUMBER(specimens=len(y), features=len(features))
        yield Finding(fact=fact, misleads=True)


def copy_findings(table: CellTable, codes: np.ndarray, together: bool) -> list[Finding]:
    extra = len(codes) - int(codes.max() + 1)
    if not extra:
        return []
    first = np.flatnonzero(np.bincount(codes)[codes] > 1)[0]
    rows = some_rows(table.places[codes == codes[first]])
    outcome = Grouping.TOGETHER if together else Grouping.APART
    fact = Grouping.COPIES(n=extra, rows=rows, outcome=outcome)
    return [Finding(fact=fact, misleads=not together and extra > 0.02 * len(codes))]


def _decides(column: np.ndarray | pd.Categorical, y: np.ndarray) -> bool:
    """Whether classes have their own ranges of values, or their own few values."""
    is_number = isinstance(column, np.ndarray)
    values = sample(column if isinstance(column, np.ndarray) else column.codes)
    known = ~np.isnan(values)
    values, y = values[known], sample(y)[known]
    sizes = np.bincount(y)
    if len(y) < max(20, known.size / 2) or np.count_nonzero(sizes) < 2:
        return False
    order = np.lexsort((y, values))
    changes = np.diff(y[order]) != 0
    ties = np.diff(values[order]) == 0
    if (changes & ties).any():
        return False
    by_range = is_number and changes.sum() == np.count_nonzero(sizes) - 1
    return bool(by_range or ties.mean() >= 0.8)


def _conflicts(roles: Roles) -> Iterator[Finding]:
    y = roles.y
    same = copies.equal_rows(roles.features.values(), len(y))
    first = np.unique(same, return_index=True)[1]
    if (clashing := np.isin(same, same[y != y[first][same]])).any():
        example = some_rows(roles.table.places[same == same[clashing.argmax()]])
        yield Finding(fact=Feature.CONFLICTS(rows=clashing.sum(), example=example))


def _missing(roles: Roles) -> Iterator[Finding]:
    gaps = Counter({n: roles.columns[n].missing for n in roles.features})
    gaps = +gaps  # Without the zeros.
    if gaps:
        counted = (Entry.COUNTED(name=name, n=n) for name, n in gaps.most_common())
        yield Finding(fact=Feature.MISSING(columns=some(counted)))
    y, sizes = roles.y, np.bincount(roles.y)
    revealing = [
        name
        for name in gaps
        if np.ptp(np.bincount(y, pd.isna(roles.values[name])) / sizes) > 0.9
    ]
    if revealing:
        fact = Feature.MISSING_BY_CLASS(columns=some(revealing))
        yield Finding(fact=fact, misleads=True)


def _missing_codes(numbers: dict[str, np.ndarray]) -> Iterator[Fact]:
    for name, values in numbers.items():
        for end in {np.fmin.reduce(values), np.fmax.reduce(values)} & {*MISSING_CODES}:
            rest = values[(values != end) & ~np.isnan(values)]
            if len(rest) and np.abs(rest - end).min() > 2 * np.ptp(rest):
                yield Entry.VALUE(value=end, column=name)


def _slips(table: CellTable, numbers: dict[str, np.ndarray]) -> Iterator[Fact]:
    """Name values far outside a narrow column, as a lost decimal mark leaves them."""
    for name, values in numbers.items():
        known = sample(values)
        if len(known := known[~np.isnan(known)]) < 20:
            continue
        low, high = quantiles(known, [0.05, 0.95])
        if 0 < low < high < 3 * low:
            for row in np.flatnonzero((values > 5 * high) | (values < low / 5))[:3]:
                place = table.places[row]
                yield Entry.VALUE_IN_ROW(value=values[row], column=name, row=place)


def _near_identical(numbers: dict[str, np.ndarray]) -> Iterator[Fact]:
    names = list(numbers)[:MOST_CORRELATED]
    if len(names) < 2 or len(numbers[names[0]]) < 10:
        return
    # Ranks, since a few giants would make any two sizes look identical.
    ranks = pd.DataFrame({name: sample(numbers[name]) for name in names}).rank()
    centred = np.nan_to_num(ranks.to_numpy() - ranks.mean().to_numpy())
    centred = centred / np.maximum(np.linalg.norm(centred, axis=0), 1e-12)
    correlations = centred.T @ centred
    close = np.triu(np.abs(correlations, out=correlations) >= NEAR_IDENTICAL, 1)
    seen: set[int] = set()
    for first, row in enumerate(close):
        if first not in seen and (others := set(np.flatnonzero(row).tolist()) - seen):
            seen |= others
            alike = [Entry.NAME(name=names[i]) for i in [first, *sorted(others)][:6]]
            yield reduce(lambda a, b: Entry.ALIKE(first=a, second=b), alike)
