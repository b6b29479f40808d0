"""Finding repeated measurements of one specimen or photo, where no column says so."""

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from kotilo.data.meaning import copies, names
from kotilo.data.meaning.groups import cross_classes, rows_are_alike
from kotilo.data.meaning.reasons import Reason
from kotilo.data.meaning.roles import Roles
from kotilo.data.meaning.specimens import Finding
from kotilo.data.tables.match import coded_text
from kotilo.data.tables.table import CellTable
from kotilo.wording import count, quote

ENDINGS = (
    # ImageJ's label: the image, then the outline or slice.
    r"(?i)(\.(?:jpe?g|png|tiff?|bmp)):.*$",
    # A last number or letter, as in snail07_2.jpg and snail07b.
    r"(?i)(\d)(?:[ _.-]+(?:rep|r)?\d+|[ _.-]?[a-z]| ?\(\d+\))(?:\.[a-z]{3,4})?$",
)
MOST_ROWS, MOST_FEATURES, ROWS_AT_ONCE = 10_000, 200, 500
# A replicate is this much nearer than a row's tenth neighbour. In three dimensions
# chance gives 3% of the rows one, and in more dimensions fewer.
NEIGHBOURS, NEARER = 10, 0.15
LEAST_SHARE = 0.2
FEWEST_SETS = 4
"""Of repeats, in a class."""
# Directions with less than this share of one feature's variance are rounding.
LEAST_VARIANCE = 0.05
REMEDY = "If they are separate specimens after all, set data.guess_group to false."


def keep_together(
    table: CellTable, roles: Roles, y: np.ndarray, copy_set: np.ndarray
) -> tuple[np.ndarray, list[Finding]]:
    """Return `copy_set` with replicates joined, and what was found."""
    findings = []
    columns = copies.continuous(roles.features.values())[:MOST_FEATURES]
    if stems := _shared_stems(table, roles, y, columns):
        column, codes = stems
        copy_set = copies.connect(copy_set, codes)
        first = np.flatnonzero(codes == np.bincount(codes).argmax())[:2]
        like = " and ".join(quote(table.cells[column].iloc[row]) for row in first)
        text = (
            f"Rows that differ only in the end of {quote(column)}, like {like}, seem "
            f"to be of one specimen or photo. Each of the {codes.max() + 1:,} such "
            f"sets stays on one side of every split. {REMEDY}"
        )
        findings.append(Finding(kind="replicates", text=text))
    pairs = _near_copies(columns, y, copy_set)
    if pairs.size:
        copy_set = copies.linked(copy_set, pairs)
        first, second = table.places[pairs[:, 0]]
        text = (
            f"{count(len(np.unique(pairs)), 'row')} are nearly copies of another, as "
            f"rows {first} and {second} are, like repeated measurements of a specimen. "
            "They stay on one side of every split, but less alike repeats would be "
            "missed and flatter the errors. Name the specimen's column in data.group. "
            + REMEDY
        )
        findings.append(Finding(kind="near_copies", text=text, misleads=True))
    return copy_set, findings


def _shared_stems(
    table: CellTable, roles: Roles, y: np.ndarray, columns: list[np.ndarray]
) -> tuple[str, np.ndarray] | None:
    """Return a column of names whose beginnings tell small sets of alike rows."""
    for column in roles.unused(Reason.TEXT, Reason.ID, Reason.PHOTO):
        kind = names.grouping_of(column, False)
        if column in roles.numeric or kind == names.Grouping.UNNAMED:
            continue
        codes, texts = coded_text(table, column)
        for ending in ENDINGS:
            stems = pc.replace_substring_regex(texts, ending, r"\1").dictionary_encode()
            sets = stems.indices.to_numpy()[codes]
            if len(stems.dictionary) > 0.8 * len(texts):
                continue
            groups = cross_classes(column, stems.dictionary.to_pylist(), sets, y)
            if (
                groups.per_class.min() >= FEWEST_SETS
                and rows_are_alike(groups, roles, y)
                and _change_between(sets, columns, y)
            ):
                return column, sets
    return None


def _change_between(sets: np.ndarray, columns: list[np.ndarray], y: np.ndarray) -> bool:
    """Whether values jump from set to set, unlike in a table that is merely sorted."""
    order = np.lexsort((sets, y))
    steps = sum((np.diff(_evened(v[order], y[order])) ** 2 for v in columns), 0 * y[1:])
    same_class, same_set = np.diff(y[order]) == 0, np.diff(sets[order]) == 0
    return bool(steps[same_class & ~same_set].mean() > 1.5 * steps[same_set].mean())


def _near_copies(
    columns: list[np.ndarray], y: np.ndarray, copy_set: np.ndarray
) -> np.ndarray:
    """Return pairs of rows that lie far closer than neighbours do, if many do."""
    nothing = np.empty((2, 0), dtype=np.intp)
    rows = np.unique(copy_set, return_index=True)[1]
    if not (3 * NEIGHBOURS <= len(rows) <= MOST_ROWS and columns):
        return nothing
    scaled = np.transpose([_evened(values[rows], y[rows]) for values in columns])
    variances, axes = np.linalg.eigh(scaled.T @ scaled / len(rows))
    if (kept := variances > LEAST_VARIANCE).sum() < copies.FEWEST_CONTINUOUS:
        return nothing
    points = scaled @ (axes[:, kept] / np.sqrt(variances[kept]))
    squares, found = (points**2).sum(axis=1), [nothing]
    for start in range(0, len(rows), ROWS_AT_ONCE):
        part = slice(start, start + ROWS_AT_ONCE)
        squared = squares[part, None] + squares - 2 * points[part] @ points.T
        usual = np.partition(squared, NEIGHBOURS, axis=1)[:, [NEIGHBOURS]]
        own, other = np.nonzero(squared < NEARER**2 * usual)
        found.append(np.array([own + start, other])[:, own + start != other])
    pairs = rows[np.hstack(found)]
    pairs = pairs[:, y[pairs[0]] == y[pairs[1]]]
    linked = np.unique(pairs)
    # A few clusters in a class are its sexes or instars.
    sets = len(np.unique(copies.linked(copy_set, pairs)[linked]))
    many = sets >= max(FEWEST_SETS * len(np.unique(y[linked])), 1.5 * NEIGHBOURS)
    return pairs if many and len(linked) >= LEAST_SHARE * len(rows) else nothing


def _evened(values: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Standardize within classes, without skew. Ranks would part near-equal values."""
    values = values - pd.Series(values).groupby(y).transform("mean").to_numpy()
    knots = np.unique(np.nanquantile(values, np.linspace(0, 1, 9)))
    evened = np.interp(values, knots, np.arange(len(knots)))
    return np.nan_to_num((evened - np.nanmean(evened)) / (np.nanstd(evened) or 1))
