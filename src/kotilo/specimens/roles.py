"""Deciding which columns are features, and why the others are not."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from typing import TypeAlias

import numpy as np
import pandas as pd

from kotilo.core.errors import UserError
from kotilo.core.facts import some_rows
from kotilo.core.text import fold
from kotilo.specimens import circumstances, evidence
from kotilo.specimens.codes import (
    ColumnReason,
    Feature,
)
from kotilo.specimens.column_names import Hint, bookkeeping, hint_of, is_stage, lean
from kotilo.specimens.copies import FEWEST_CONTINUOUS, continuous, equal_rows
from kotilo.specimens.evidence import SURE, Signs, Values, ramp
from kotilo.specimens.labels import Labels
from kotilo.specimens.row_sample import sample
from kotilo.specimens.settings import DataSettings
from kotilo.specimens.specimens import ColumnUse, Finding, Role
from kotilo.tables import limits
from kotilo.tables.formats.block import is_unnamed
from kotilo.tables.match import category_column, checked_values, need_column
from kotilo.tables.numbers import Numbers
from kotilo.tables.table import CellTable

Column: TypeAlias = np.ndarray | pd.Categorical
MEASUREMENTS_COMPARED = 20
MOST_WORDS = 200
DATE = re.compile(
    r"\d{1,4}[-./]\d{1,2}[-./]\d{1,4}([ T].*)?|\d{1,2}:\d\d(:\d\d.*)?"
    r"|\d{1,2}[-. ]+[^\W\d]{3,9}[-. ]+\d{2,4}|[A-Za-z]{3,9} \d{1,2}, \d{4}"
    r"|\d{1,2}[-.][^\W\d]{3,6}|[A-Z][a-z]{2}[-.]\d\d"
)


class Roles:
    """What has been decided so far; a guessed group and the id are added later."""

    def __init__(self, table: CellTable, y: np.ndarray) -> None:
        self.table, self.y = table, y
        self.rows = sample(np.arange(len(y)), run=100)  # Those that are judged.
        self.columns: dict[str, ColumnUse] = {}
        self.hints: dict[str, Hint] = {}
        self.values: dict[str, Column] = {}  # Of those that are or may be features.
        self.unreadable: dict[str, Numbers] = {}
        self.signs: dict[str, Signs] = {}  # Of those that no setting or fact settles.
        self.barred: dict[
            str, ColumnReason
        ] = {}  # No features, even if they are traits.
        self.circumstances: dict[str, Feature] = {}  # What else a trait may be.
        self.tied: list[str] = []  # To the class, yet taken for traits.
        self.sure: list[str] = []  # Measurements, with which the rest are compared.

    @property
    def features(self) -> dict[str, Column]:
        return {n: v for n, v in self.values.items() if self.columns[n].is_feature}

    def measurements(self, but: str) -> list[np.ndarray]:
        return [as_numbers(self.values[name]) for name in self.sure if name != but]

    def set(
        self, name: str, role: Role | None, reason: ColumnReason, **values: str
    ) -> None:
        """Give a role. None makes the column a feature, unless it is barred."""
        missing = 0
        if role is None and name in self.barred:
            role, reason = "unused", self.barred[name]
        elif role is None:
            role = "number" if isinstance(self.values[name], np.ndarray) else "category"
            missing = int((~np.isfinite(as_numbers(self.values[name]))).sum())
        self.columns[name] = ColumnUse(
            name=name, role=role, reason=reason(**values), missing=missing
        )

    def column_with(self, role: Role) -> str | None:
        return next((c.name for c in self.columns.values() if c.role == role), None)

    def unused(self, *why: ColumnReason) -> list[str]:
        unused = (c for c in self.columns.values() if c.role == "unused")
        return [c.name for c in unused if not why or c.reason.code in why]

    def is_doubtful(self, name: str) -> bool:
        is_close = name in self.signs and abs(evidence.score(self.signs[name])) <= SURE
        return is_close or name in self.circumstances

    def weigh(self, name: str, rows: np.ndarray, **known: float) -> None:
        """Give a column the role that its values in these rows speak for."""
        values, hint = self.values[name], self.hints[name]
        x, is_number = as_numbers(values), isinstance(values, np.ndarray)
        if not np.isfinite(x[rows]).any():
            rows = np.arange(len(x))
        column = Values(x, self.y, rows)
        signs = (
            evidence.number_signs(column)
            if isinstance(values, np.ndarray)
            else evidence.word_signs(column, list(values.categories), len(rows))
        )
        signs |= known
        is_scattered = not column.distinct + column.blocks + signs["ordered"]
        signs["name"] = lean(name, hint, is_number, is_scattered)
        if name in self.table.categorical and hint <= Hint.NONE:
            signs |= {"digits": 0, "many_words": 0, "name": 1}
        # Comparing is slow, and cannot overturn a clearer case.
        if evidence.score(signs) + evidence.WEIGHTS["alike"] <= SURE:
            others = self.measurements(but=name)
            trend_from = 3 if is_number else len(rows)
            # A few words for rows of like size are ages or stages, in any language.
            is_staged = is_scattered and len(column.levels) <= evidence.FEW_WORDS
            by_size = is_number or not is_staged
            signs |= evidence.resemblance(column, others, trend_from, by_size)
            # A trait of few values makes rows alike too, and so does a curved trend.
            share = ramp(len(column.levels), 2, 5) * (1 - column.distinct / 2)
            signs["alike"] = share * ramp(signs["alike"], 0.25, 0.85)
        self.signs[name] = signs
        if self.is_doubtful(name):
            self.set(name, "unused", self.barred.get(name, ColumnReason.DOUBTFUL))
        elif evidence.score(signs) < 0:
            self.set(
                name,
                "unused",
                ColumnReason.ID if column.distinct else ColumnReason.CODE,
            )
        else:
            self.set(
                name,
                None,
                ColumnReason.MEASUREMENT if is_number else ColumnReason.TRAIT,
            )

    def forget_copies(self) -> None:
        """Judge a repeated row once, since copies make measurements look like codes."""
        ids = self.unused(ColumnReason.ID)
        judged = {n: v[self.rows] for n, v in self.values.items() if n not in ids}
        codes = equal_rows(judged.values(), len(self.rows))
        first = np.unique(codes, return_index=True)[1]
        if len(first) == len(self.rows):
            return
        fine = [name for name, values in judged.items() if continuous([values])]
        if len(fine) >= FEWEST_CONTINUOUS:
            self.rows = self.rows[first]
            for name in [name for name in fine if name in self.signs]:
                self.weigh(name, self.rows)

    def doubt_circumstances(self, classes: list[str]) -> None:
        """Set aside the features that may not be of the specimen, unless asked for."""
        numbers: dict[str, np.ndarray] = {}
        words: dict[str, np.ndarray] = {}
        for name, values in self.features.items():
            if np.isfinite(x := as_numbers(values)[self.rows]).any():
                x = np.where(np.isinf(x), np.nan, x)
                (numbers if isinstance(values, np.ndarray) else words)[name] = x
        for name in circumstances.scores_by_name(numbers, classes):
            if self.signs.pop(name, None):
                self.set(name, "unused", ColumnReason.CLASS_CODE)
                del numbers[name]
        shared = (ColumnReason.DATE, ColumnReason.PLACE, ColumnReason.SAMPLING)
        names = [self.column_with("group"), *self.unused(ColumnReason.CODE, *shared)]
        samplings = [
            pd.factorize(self.table.cells[name].iloc[self.rows])[0] + 1
            for name in filter(None, names)
        ]
        y = self.y[self.rows]
        found = circumstances.doubts(numbers, words, samplings, self.hints, y)
        numbers, words = (
            {name: x for name, x in own.items() if name not in found}
            for own in (numbers, words)
        )
        found |= circumstances.tied_to_class(numbers, words, self.hints, y)
        for name in filter(self.signs.__contains__, found):
            if found[name] is Feature.TAKEN_FOR_TRAIT:
                self.tied.append(name)
            else:
                self.circumstances[name] = found[name]
                self.set(name, "unused", ColumnReason.DOUBTFUL)

    def weigh_within(self, groups: np.ndarray) -> None:
        """Weigh again on a row of each group, since its traits make its rows alike."""
        for name, values in self.features.items():
            is_weighed = name in self.signs and isinstance(values, np.ndarray)
            if is_weighed and evidence.numbers_takes(as_numbers(values), groups):
                self.weigh(name, self.rows, takes=1)
        rows = np.random.default_rng(0).permutation(self.rows)
        cells = (groups * (self.y.max() + 1) + self.y)[rows]
        rows = np.sort(rows[np.unique(cells, return_index=True)[1]])
        for name in self.unused(ColumnReason.CODE, ColumnReason.DOUBTFUL):
            levels = pd.Series(self.values[name][rows]).nunique()
            signs = self.signs[name]
            is_shared = signs.get("alike") and "takes" not in signs
            if is_shared and len(rows) >= max(20, 1.25 * levels):
                self.weigh(name, rows)


def as_numbers(values: Column) -> np.ndarray:
    if isinstance(values, np.ndarray):
        return values
    return np.where(values.codes < 0, np.nan, values.codes)


def assign_roles(
    table: CellTable,
    labels: Labels,
    given: dict[str, Role],
    known: dict[str, ColumnReason],
    settings: DataSettings,
) -> Roles:
    """Give every column a role. Settings have `given` some, and others are `known`."""

    def resolve(setting: str, wanted: Iterable[str]) -> dict[str, str]:
        return {need_column(table, name, setting): setting for name in wanted}

    only = resolve("data.features", settings.features)
    categorical = resolve("data.categorical", settings.categorical)
    excluded = resolve("data.exclude", settings.exclude)
    asked = resolve("data.include", settings.include) | only | categorical
    if both := [name for name in asked if name in given or name in excluded]:
        name, other = both[0], given.get(both[0], "exclude")
        fault = Feature.ALSO_NAMED(setting=asked[name], column=name, other=other)
        raise UserError(fault)
    known = bookkeeping(table.names) | known
    roles = Roles(table, labels.y)
    first_with: dict[bytes, str] = {}
    for name in table.names:
        if name in given or name in excluded:
            roles.hints[name] = hint_of(name, holds_numbers=False)
            if name in given:
                roles.set(
                    name, given[name], ColumnReason.NAMED, setting=f"data.{given[name]}"
                )
            else:
                roles.set(name, "unused", ColumnReason.EXCLUDED)
            continue
        read = table.numbers(name)
        is_text = len(read.strays) >= max(int((~np.isnan(read.values)).sum()), 1)
        roles.hints[name] = hint_of(name, not is_text)
        if name not in asked and (plain := _plain_reason(table, name, read, known)):
            roles.set(name, "unused", plain)
            continue
        values: Column = read.values
        first = name
        if is_text or name in (*categorical, *table.categorical):
            values = category_column(table, name)
            if 2 * sum(map(is_stage, values.categories)) > len(values.categories):
                roles.hints[name] = Hint.TRAIT
        else:
            first = first_with.setdefault(
                hashlib.sha1(read.values + 0.0).digest(), name
            )
            if len(read.strays) or read.doubt:
                roles.unreadable[name] = read
        roles.values[name] = values
        if name not in asked and (only or known.get(name) is ColumnReason.METADATA):
            roles.barred[name] = (
                ColumnReason.NOT_LISTED if only else ColumnReason.METADATA
            )
        if name in asked:
            roles.set(name, None, ColumnReason.NAMED, setting=asked[name])
        elif first != name:
            roles.set(name, "unused", ColumnReason.COPY, original=first)
        elif _restates_class(values, labels):
            roles.set(name, "unused", ColumnReason.CLASS_CODE)
        elif known.get(name) is ColumnReason.MEASUREMENT:
            roles.set(name, None, ColumnReason.MEASUREMENT)
        else:
            roles.weigh(name, roles.rows)

    roles.forget_copies()
    # Decimals come first: whole numbers may yet prove to be codes.
    numbers = [c.name for c in roles.columns.values() if c.role == "number"]
    numbers.sort(key=lambda name: -roles.signs.get(name, {}).get("continuous", 0))
    roles.sure = numbers[:MEASUREMENTS_COMPARED]
    for name in [name for name, signs in roles.signs.items() if "alike" in signs]:
        roles.weigh(name, roles.rows)
    roles.doubt_circumstances(labels.classes)
    roles.sure = [name for name in roles.sure if name not in roles.circumstances]
    return roles


def _plain_reason(
    table: CellTable, name: str, read: Numbers, known: dict[str, ColumnReason]
) -> ColumnReason | None:
    values = read.values[np.isfinite(read.values)]
    if len(values) == len(read.strays) == 0:
        return (
            ColumnReason.INFINITE if np.isinf(read.values).any() else ColumnReason.EMPTY
        )
    if is_unnamed(name):
        return (
            ColumnReason.ROW_NAMES if name == table.names[0] else ColumnReason.UNNAMED
        )
    strays = sample(read.strays)
    words = table.cells[name].iloc[strays].nunique() if len(strays) else 0
    if words + (len(values) and 1 + (np.ptp(values) > 0)) == 1:
        return ColumnReason.CONSTANT
    if known.get(name) not in (None, ColumnReason.MEASUREMENT, ColumnReason.METADATA):
        return known[name]
    if _holds_dates(table, name, read):
        return ColumnReason.DATE
    return (
        ColumnReason.ID
        if words > MOST_WORDS and len(read.strays) > len(values)
        else None
    )


def _restates_class(values: Column, labels: Labels) -> bool:
    """Whether each class has its own number or just one word, or the words name it."""
    x, y = as_numbers(values), labels.y
    rows = np.flatnonzero(~np.isnan(x))
    by_class = np.full(len(labels.classes), np.nan)
    by_class[y[rows]] = x[rows]
    is_fixed = 2 * len(rows) > len(y) and (by_class[y] == x)[rows].all()
    if isinstance(values, np.ndarray):
        return is_fixed and len(set(by_class)) == len(by_class)
    # An earlier identification, however poor, is in the classes' own words.
    named = set(map(fold, values.categories)) & set(map(fold, labels.classes))
    if len(named) >= max(len(values.categories) / 2, 3) and max(map(len, named)) > 3:
        return True
    spelt = []
    for row in rows[:: len(rows) // 200 + 1]:
        text, name = fold(values[row]), fold(labels.classes[y[row]])
        is_longer = len(name) > 3 and name in text and text.replace(name, "").isalpha()
        spelt.append(text == name or is_longer)  # Such as "Baetis larva".
    return is_fixed or 2 * sum(spelt) >= len(spelt)


def checked_features(roles: Roles) -> Iterator[Finding]:
    """Refuse features that cannot be used, and take infinities as missing."""
    table = roles.table
    for name, values in roles.features.items():
        if isinstance(values, np.ndarray):
            if name in roles.unreadable:
                checked_values(table, name, roles.unreadable[name], Feature.MEND_CELL())
            if (infinite := np.isinf(values)).any():
                roles.values[name] = np.where(infinite, np.nan, values)
                rows = some_rows(table.places[infinite])
                yield Finding(fact=Feature.INFINITE(column=name, rows=rows))
        elif (texts := len(values.categories)) > limits.CATEGORIES:
            raise UserError(
                Feature.MANY_TEXTS(
                    column=name,
                    source=table.source,
                    texts=texts,
                    limit=limits.CATEGORIES,
                )
            )
    limits.check_categories(table.source, len(table), roles.features)


def _holds_dates(table: CellTable, name: str, read: Numbers) -> bool:
    """Refuses dates that a spreadsheet has made of numbers."""
    numbers = read.values[np.isfinite(read.values)]
    if not len(read.strays):  # They may be written as 20240131.
        if numbers.min() < 1900_00_00 or numbers.max() > 2100_00_00:
            return False
        return bool(((numbers // 100 % 100 <= 12) & (numbers % 100 <= 31)).all())
    cells = table.cells[name].iloc[read.strays[:200]]
    if not all(DATE.fullmatch(cell) for cell in cells):
        return False
    # What a spreadsheet cannot take for a date, such as 0.2 or 5, stays a number.
    if (len(numbers) > 1 and np.median(numbers) < 1000) or _are_decimals(cells):
        raise UserError(
            Feature.MADE_DATES(
                where=table.where(read.strays[0], name),
                cell=cells.iloc[0],
                n=len(read.strays),
                rows=some_rows(table.places[read.strays]),
                why=Feature.WHY_DATES,
            )
        )
    return True


def _are_decimals(cells: pd.Series) -> bool:
    """Whether, in one year, the days or months run from 1 to 9 as a decimal does."""
    parts = cells.str.extract(r"^(\d{4})-(\d\d)-(\d\d)$").dropna().astype(int)
    if parts[0].nunique() != 1:
        return False
    return any(
        parts[digit].max() <= 9
        and parts[digit].nunique() >= 7
        and 0 < np.ptp(parts[whole]) < most
        for digit, whole, most in ((1, 2, 18), (2, 1, 12))
    )
