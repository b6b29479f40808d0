"""Deciding which columns are features, and why the others are not."""

import hashlib
import re
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from kotilo.data.meaning import counters, names
from kotilo.data.meaning.names import Grouping
from kotilo.data.meaning.reasons import Reason
from kotilo.data.meaning.settings import DataSettings
from kotilo.data.meaning.specimens import ColumnUse, Finding, Role
from kotilo.data.photos.settings import FEATURES
from kotilo.data.tables import limits
from kotilo.data.tables.formats.block import is_unnamed
from kotilo.data.tables.match import category_column, checked_values, need_column
from kotilo.data.tables.numbers import Numbers
from kotilo.data.tables.table import CellTable
from kotilo.errors import UserError
from kotilo.wording import count, fold, quote, row_list

DATE = re.compile(
    r"\d{1,4}[-./]\d{1,2}[-./]\d{1,4}([ T].*)?|\d{1,2}:\d\d(:\d\d.*)?"
    r"|\d{1,2}[- ][A-Za-z]{3,9}[- ]\d{2,4}|[A-Za-z]{3,9} \d{1,2}, \d{4}"
)


@dataclass
class Roles:
    """What has been decided so far; a guessed group and the id are added later."""

    columns: dict[str, ColumnUse]
    features: dict[str, np.ndarray | pd.Categorical]
    numeric: set[str]
    """The columns that hold numbers, features or not."""
    asked: dict[str, str]
    """The columns that the user made features, each with the setting that did."""
    findings: list[Finding]

    def set(self, name: str, role: Role, reason: Reason, *details: str) -> None:
        if role not in ("number", "category"):
            self.features.pop(name, None)
        missing = int(pd.isna(self.features.get(name, [])).sum())
        self.columns[name] = ColumnUse(
            name=name, role=role, reason=reason, details=details, missing=missing
        )

    def column_with(self, role: Role) -> str | None:
        return next((c.name for c in self.columns.values() if c.role == role), None)

    def unused(self, *why: Reason) -> list[str]:
        return [
            column.name
            for column in self.columns.values()
            if column.role == "unused" and (not why or column.reason in why)
        ]


def assign_roles(
    table: CellTable, y: np.ndarray, given: dict[str, Role], settings: DataSettings
) -> Roles:
    """Give a role to every column; `given` holds the label and any group and id."""

    def resolve(setting: str, wanted: Iterable[str]) -> dict[str, str]:
        return {need_column(table, name, setting): setting for name in wanted}

    only = resolve("data.features", settings.features)
    categorical = resolve("data.categorical", settings.categorical)
    excluded = resolve("data.exclude", settings.exclude)
    asked = resolve("data.include", settings.include) | only | categorical
    for name, setting in asked.items():
        if name in given or name in excluded:
            other = f"data.{given.get(name, 'exclude')}"
            raise UserError(
                f"{setting} makes {name!r} a feature, but {other} names it too. "
                "Remove it from one of them."
            )

    roles = Roles({}, {}, set(), asked, [])
    folded = {fold(name) for name in table.names}
    for name in table.names:
        if name in given:
            roles.set(name, given[name], Reason.NAMED, f"data.{given[name]}")
            continue
        if name in excluded:
            roles.set(name, "unused", Reason.EXCLUDED)
            continue
        read = table.numbers(name)
        is_numeric = int(np.count_nonzero(~np.isnan(read.values))) > len(read.strays)
        if is_numeric:
            roles.numeric.add(name)
        is_declared = name in table.categorical
        reason = None
        if name not in asked:
            reason = _why_unused(table, name, read, is_numeric, folded)
            is_trait = is_declared and not names.grouping_of(name, False)
            if reason is Reason.TEXT and is_trait:
                reason = None
            if only and reason is None:
                reason = Reason.NOT_LISTED
        is_text = not is_numeric and len(read.strays) > 0
        if reason is Reason.MIXED:
            row = read.strays[0]
            word = quote(table.cells[name].iloc[row])
            roles.set(name, "unused", reason, word, str(table.places[row]))
        elif reason:
            roles.set(name, "unused", reason)
        elif name in categorical or is_declared or is_text:
            _add_category(roles, table, name)
        else:
            _add_number(roles, table, name, read)
    _drop_by_comparison(roles, y)
    if settings.metadata:
        for name in roles.features.keys() - {*FEATURES, *asked}:
            roles.set(name, "unused", Reason.METADATA)
    return roles


def _why_unused(
    table: CellTable, name: str, read: Numbers, is_numeric: bool, folded: set[str]
) -> Reason | None:
    values = read.values[np.isfinite(read.values)]
    if len(values) == len(read.strays) == 0:
        return Reason.INFINITE if np.isinf(read.values).any() else Reason.EMPTY
    if is_unnamed(name):
        return Reason.ROW_NAMES if name == table.names[0] else Reason.UNNAMED
    if len(read.strays) == 0 and values.min() == values.max():
        return Reason.CONSTANT
    if not is_numeric and table.cells[name].nunique() == 1:
        return Reason.CONSTANT
    if reason := names.bookkeeping(name, folded):
        return reason
    is_whole = is_numeric and counters.is_whole(values)
    if is_whole and values.min() == 0 and names.may_be_count(name, values.max() == 1):
        return Reason.COUNTER if counters.counts_rows(values) else None
    # With decimals, ID is an inner diameter and Index an index.
    if names.is_id_name(name) and (
        is_whole or not is_numeric or re.search(r"[\W_]id$", name.lower())
    ):
        is_group = names.grouping_of(name, is_numeric) not in (
            Grouping.ID,
            Grouping.UNNAMED,
        )
        repeats = 2 * table.cells[name].nunique() <= len(table)
        return Reason.GROUP_CODE if is_group and repeats else Reason.ID
    if not is_numeric:
        cells = table.cells[name].iloc[read.strays[:50]]
        if all(DATE.fullmatch(cell) for cell in cells):
            return Reason.DATE
        return Reason.MIXED if 5 * len(values) > len(read.strays) else Reason.TEXT
    if names.is_site_name(name):
        return Reason.GROUP_CODE
    if is_whole:
        if names.is_ring(name, values.min()):
            return Reason.ID
        if names.grouping_of(name, True) > Grouping.ID:
            return Reason.GROUP_CODE
        if _are_dates(values):
            return Reason.DATE
        if counters.counts_rows(values):
            return Reason.COUNTER
    return None


def _are_dates(values: np.ndarray) -> bool:
    """Whether all are written as 20240131."""
    if values.min() < 19000101 or values.max() > 21001231:
        return False
    return bool((values // 100 % 100 <= 12).all() and (values % 100 <= 31).all())


def _add_category(roles: Roles, table: CellTable, name: str) -> None:
    values = category_column(table, name)
    levels = len(values.categories)
    if levels > limits.CATEGORIES:
        raise UserError(
            f"Column {name!r} of {table.source} has {levels:,} different texts, but a "
            f"category may have {limits.CATEGORIES:,}. Leave it out of the features."
        )
    roles.features[name] = values
    why = Reason.NAMED_CATEGORY if name in roles.asked else Reason.DECLARED
    roles.set(name, "category", why, count(levels, "value"), roles.asked.get(name, ""))


def _add_number(roles: Roles, table: CellTable, name: str, read: Numbers) -> None:
    remedy = (
        "Correct or empty the cell. If such words mean missing, list them in "
        "data.missing; if the column is no measurement, put it in data.exclude or "
        "data.categorical."
    )
    values = checked_values(table, name, read, remedy)
    if len(infinite := np.flatnonzero(np.isinf(values))):
        values = np.where(np.isinf(values), np.nan, values)
        rows = row_list(table.places[infinite])
        text = f"{quote(name)} is infinite in {rows}, and is taken as missing there."
        roles.findings.append(Finding(kind="infinite", text=text))
    roles.features[name] = values
    why = Reason.NAMED if name in roles.asked else Reason.MEASUREMENT
    roles.set(name, "number", why, roles.asked.get(name, ""))


def _drop_by_comparison(roles: Roles, y: np.ndarray) -> None:
    """Drop what only the other columns or the classes expose."""
    numbers = {n: v for n, v in roles.features.items() if isinstance(v, np.ndarray)}
    rising = [
        name
        for name, values in numbers.items()
        if counters.is_whole(values)
        and counters.mostly_rises(values[~np.isnan(values)])
        and not names.says(name, names.MEASURE_WORDS)
    ]
    first_with: dict[bytes, str] = {}
    _, first_of_class = np.unique(y, return_index=True)
    for name, values in numbers.items():
        first = first_with.setdefault(hashlib.sha1((values + 0.0).data).digest(), name)
        if name in roles.asked:
            continue
        by_class = values[first_of_class]
        others = (v for other, v in numbers.items() if other not in rising)
        if first != name:
            roles.set(name, "unused", Reason.COPY, quote(first))
        elif len(set(by_class)) == len(by_class) and (by_class[y] == values).all():
            roles.set(name, "unused", Reason.CLASS_CODE)
        elif name in rising and not counters.follows_others(values, others, y):
            roles.set(name, "unused", Reason.COUNTER)
