"""Finding the column whose rows belong together: a site, a sample, an animal."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from kotilo.data.meaning import counters, names
from kotilo.data.meaning.names import Grouping
from kotilo.data.meaning.reasons import Reason
from kotilo.data.meaning.roles import Roles
from kotilo.data.meaning.row_sample import sample, within_class_ranks
from kotilo.data.meaning.specimens import Finding
from kotilo.data.tables.match import NO_VALUE, caseless_key, coded_text
from kotilo.data.tables.table import CellTable
from kotilo.wording import count, join, listing, quote

NEVER_GROUPS = {Reason.EXCLUDED, Reason.CONSTANT, Reason.EMPTY, Reason.INSTRUMENT}
NEVER_GROUPS |= {Reason.DOUBT, Reason.METADATA, Reason.PHOTO}
NO_GROUP = "(none)"
FEWEST_GUESSED = 3
FEATURES_COMPARED = 50


@dataclass(frozen=True)
class Groups:
    """One column's groups, and how they cross the classes."""

    column: str
    names: list[str]
    codes: np.ndarray
    per_class: np.ndarray
    """In how many groups each class occurs."""
    purity: float
    """The share of rows that are of their group's commonest class."""
    blank: int
    """Rows without a value. They form one group, since they may well be one."""
    filled: int = 0
    """Rows without a value that were given the one above them."""

    def __len__(self) -> int:
        return len(self.names)

    @property
    def confines_classes(self) -> bool:
        return bool(2 * (self.per_class == 1).sum() > len(self.per_class))


def read_groups(table: CellTable, column: str, y: np.ndarray) -> Groups:
    codes, values = coded_text(table, column)
    texts = [NO_GROUP if t in ("", *NO_VALUE) else t for t in values.to_pylist()]
    # Joining two real groups costs a little precision; splitting one would leak.
    same, _ = pd.factorize(pd.Series([caseless_key(text) for text in texts]))
    order = np.lexsort((-np.bincount(codes), same))
    usual = order[np.unique(same[order], return_index=True)[1]]
    group_names = [texts[index] for index in usual]
    groups = cross_classes(column, group_names, same[codes], y)
    return _filled_down(groups, y) or groups


def cross_classes(
    column: str, group_names: list[str], codes: np.ndarray, y: np.ndarray
) -> Groups:
    n_classes = int(y.max()) + 1
    pairs, sizes = np.unique(codes * n_classes + y, return_counts=True)
    largest = np.zeros(len(group_names), dtype=int)
    np.maximum.at(largest, pairs // n_classes, sizes)
    blank = int(np.array([name == NO_GROUP for name in group_names])[codes].sum())
    per_class = np.bincount(pairs % n_classes)
    return Groups(column, group_names, codes, per_class, largest.sum() / len(y), blank)


def _filled_down(groups: Groups, y: np.ndarray) -> Groups | None:
    """Return the groups of a column that names each only on its block's first row."""
    if 2 * groups.blank < len(y):
        return None
    named = groups.codes != groups.names.index(NO_GROUP)
    # Values in neighbouring rows are notes on single specimens, not blocks' headings.
    if not named[0] or (named[1:] & named[:-1]).sum() > 0.2 * named.sum():
        return None
    codes, kept = pd.factorize(groups.codes[named][named.cumsum() - 1])
    filled = cross_classes(groups.column, [groups.names[k] for k in kept], codes, y)
    return replace(filled, filled=groups.blank)


def survey(
    table: CellTable, roles: Roles, y: np.ndarray, classes: list[str]
) -> tuple[list[Groups], list[Finding]]:
    """Return the likely groupings, best first, and findings on the near misses."""
    likely: list[tuple[Grouping, Groups]] = []
    findings = []
    for name in _candidates(table, roles):
        groups = read_groups(table, name, y)
        if len(groups) < 2 or 2 * groups.blank > len(y):
            continue
        if groups.filled and not rows_are_alike(groups, roles, y):
            continue  # An empty cell may as well mean that there is no voucher.
        kind = names.grouping_of(name, name in roles.numeric)
        if roles.columns[name].reason == Reason.DATE:
            kind = Grouping.DATE
        is_pure = groups.purity >= 0.98
        is_unnamed = kind == Grouping.UNNAMED
        is_trait = (
            names.says(name, names.TRAIT_WORDS)
            or 2 * sum(map(names.is_stage, groups.names[:50])) > min(len(groups), 50)
            or (is_unnamed and is_pure and _spells_classes(groups, classes))
        )
        if is_trait or (is_unnamed and groups.confines_classes):
            if is_pure or groups.confines_classes:
                findings.append(_restates_class(name, is_pure))
        elif not _is_grouping(table, groups, kind, roles, y):
            continue
        elif groups.confines_classes:
            if kind != Grouping.DATE or is_pure:
                findings.append(_confines(groups))
        elif len(groups) >= FEWEST_GUESSED:
            likely.append((kind, groups))
        elif kind >= Grouping.SAMPLE:
            text = (
                f"{quote(name)} looks like a grouping, but two groups are too few to "
                "rank methods by. Name it in data.group to train on one and test on "
                "the other."
            )
            findings.append(Finding(kind="two_groups", text=text))
    # Of one kind, the coarser is the harder test, if it leaves enough groups.
    likely.sort(key=lambda found: (len(found[1]) < 5, len(found[1])))
    likely.sort(key=lambda found: (-found[0], (found[1].per_class == 1).sum()))
    return [groups for _, groups in likely], findings


def group_findings(
    groups: Groups | None, guessed: bool, others: list[Groups], classes: list[str]
) -> Iterator[Finding]:
    if groups is not None:
        name = quote(groups.column)
        if guessed:
            text = (
                f"{name} looks like a grouping: {count(len(groups), 'group')} of about "
                f"{round(len(groups.codes) / len(groups))} specimens. Specimens of a "
                "group tend to be alike, which flatters random splits, so methods are "
                "ranked with each group kept on one side. Confirm it in data.group, or "
                "set data.guess_group to false."
            )
            yield Finding(kind="guessed_group", text=text)
        if groups.blank:
            text = (
                f"{name} is empty in {count(groups.blank, 'row')}, which are kept "
                f"together as the group {NO_GROUP}."
            )
            yield Finding(kind="no_group", text=text)
        if groups.filled:
            text = (
                f"{name} seems to be written once for each block, so its "
                f"{count(groups.filled, 'empty cell')} took the value above."
            )
            yield Finding(kind="filled_down", text=text)
        if alone := [classes[code] for code in np.flatnonzero(groups.per_class == 1)]:
            each = " each" if len(alone) > 1 else ""
            cause = (
                f"Class and group are confounded: all specimens of {listing(alone, 12)}"
                f" come from one group of {name}{each}."
            )
            remedy = "Collect it from more groups, or put it in data.leave_out."
            yield never_trained(alone, cause, remedy)
        if len(groups) < 5:
            text = (
                f"{name} has only {len(groups)} groups, so the error on new groups is "
                "known only roughly."
            )
            yield Finding(kind="few_groups", text=text)
        # Groups that lie within the ones in use are kept together already.
        others = [other for other in others if not _lies_within(other, groups)]
    if others:
        shown = join(f"{quote(o.column)} ({len(o):,} groups)" for o in others)
        text = (
            f"Not used, but like a grouping: {shown}. The error may be higher on new "
            "groups of that kind; name one in data.group to see."
        )
        yield Finding(kind="unused_group", text=text, misleads=groups is None)


def never_trained(classes: list[str], cause: str, remedy: str) -> Finding:
    text = (
        f"{cause} Such a class is never trained on when it is tested, so it counts as "
        f"wrong. {remedy}"
    )
    return Finding(kind="confounded", text=text, misleads=True, classes=tuple(classes))


def _candidates(table: CellTable, roles: Roles) -> list[str]:
    return [
        name
        for name in roles.unused()
        if (reason := roles.columns[name].reason) not in NEVER_GROUPS
        and (
            name not in roles.numeric
            or reason == Reason.COUNTER
            or names.grouping_of(name, True)
        )
        and table.cells[name].nunique() <= 0.8 * len(table)
    ]


def _is_grouping(
    table: CellTable, groups: Groups, kind: Grouping, roles: Roles, y: np.ndarray
) -> bool:
    name = groups.column
    if groups.purity < 0.98 and name in roles.numeric:
        values = table.numbers(name).values
        if counters.mostly_rises(values[~np.isnan(values)]):
            return False  # A counter that starts again for each class or run.
    if kind >= Grouping.SAMPLE or kind == Grouping.FILE:
        return True
    if kind == Grouping.ID and groups.purity >= 0.98:
        return True
    # The name says too little, so the values must: many groups, alike within.
    has_codes = all(any(map(str.isdigit, text)) for text in groups.names[:20])
    fewest = FEWEST_GUESSED if has_codes else 8
    if groups.purity >= 0.98:
        fewest = max(fewest, 3 * len(groups.per_class))
    return len(groups) >= fewest and rows_are_alike(groups, roles, y)


def rows_are_alike(groups: Groups, roles: Roles, y: np.ndarray) -> bool:
    """Whether, within classes, groups explain far more variance than chance would."""
    _, cells = np.unique(
        sample(groups.codes * len(groups.per_class) + y), return_inverse=True
    )
    sizes = np.bincount(cells)
    between, within = len(sizes) - len(groups.per_class), len(cells) - len(sizes)
    numbers = [v for v in roles.features.values() if isinstance(v, np.ndarray)]
    if between < 1 or within < 1 or not numbers:
        return False
    explained = np.mean(
        [
            (np.bincount(cells, within_class_ranks(v, y)) ** 2 / sizes).sum()
            for v in numbers[:FEATURES_COMPARED]
        ]
    )
    by_chance = between / (between + within)
    spread = np.sqrt(2 * by_chance * (1 - by_chance) / (between + within))
    return bool(explained > by_chance + max(4 * spread, 0.03))


def _spells_classes(groups: Groups, classes: list[str]) -> bool:
    """Whether values are class names with words added, as "Baetis larva" is."""
    lowered = [name.casefold() for name in classes]
    texts = [text.casefold() for text in groups.names[:200]]
    spelt = sum(
        any(name in text and not any(map(str.isdigit, text.replace(name, "")))
            for name in lowered)
        for text in texts
    )  # fmt: skip
    return 2 * spelt > len(texts)


def _lies_within(inner: Groups, outer: Groups) -> bool:
    return len(np.unique(inner.codes * len(outer) + outer.codes)) == len(inner)


def _restates_class(name: str, wholly: bool) -> Finding:
    text = (
        f"{quote(name)} gives {'the class' if wholly else 'part of the class'} away. "
        "It is neither a feature nor a group, and should stay so."
    )
    return Finding(kind="restates_class", text=text)


def _confines(groups: Groups) -> Finding:
    text = (
        f"{quote(groups.column)} looks like a grouping, but "
        f"{(groups.per_class == 1).sum()} of the {len(groups.per_class)} classes lie "
        "within a single group of it, so splits cannot keep its groups apart. A "
        "classifier may be recognising the group rather than the class; only "
        "specimens from more groups can tell."
    )
    return Finding(kind="confounded", text=text, misleads=True)
