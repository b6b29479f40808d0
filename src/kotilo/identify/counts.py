"""Counts and densities per sample, from new specimens or a predictions file."""

from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
import pandas as pd

from kotilo.data.match import need_column, text_column
from kotilo.data.table import Table
from kotilo.errors import UserError
from kotilo.identify import abundance, naming
from kotilo.identify.model import Model
from kotilo.identify.new_data import Part

UNMEASURED = "(not measured)"
FIGURES = ["raw", "corrected", "low", "high"]


@dataclass(frozen=True)
class Sampling:
    """The columns that say how the specimens were collected; each may be absent."""

    sample: str | None = None
    fraction: str | None = None
    """The share of the sample that was photographed."""
    amount: str | None = None
    """The volume or area that the sample was taken from."""


@dataclass(frozen=True)
class Counts:
    table: pd.DataFrame
    """A row per sample and class."""
    unreviewed: int
    """Rows that need review, and that no person has named."""
    unlike: int
    """Those of them that may be of no known class."""
    other_units: dict[str, float]


def count(model: Model, parts: Iterable[Part], sampling: Sampling) -> Counts:
    frames, probabilities = [], []
    effort: dict[tuple[str, str], float] = {}
    other_units: dict[str, float] = {}
    unreviewed = unlike = 0
    for part in parts:
        table, unnamed = part.table, part.corrected == ""
        measured = naming.Measured.of(table, model)
        names = naming.name(model, measured, model.card.accuracy)
        reasons = pd.Series(names.reasons)[unnamed & ~measured.is_empty]
        unreviewed += (reasons != "").sum()
        unlike += sum(naming.UNLIKE in reason for reason in reasons)
        other_units |= names.other_units
        samples = pd.Series("all", index=part.ids.index)
        if sampling.sample:
            samples = text_column(
                table, need_column(table, sampling.sample, "--sample")
            )
        for kind in ("fraction", "amount"):
            if column := getattr(sampling, kind):
                _note_effort(effort, table, samples, kind, column)
        named = part.corrected.mask(unnamed & measured.is_empty, UNMEASURED)
        frames.append(
            pd.DataFrame({"sample": samples, "named": named, "group": measured.groups})
        )
        probabilities.append(names.uncalibrated.astype(np.float32))

    rows, stacked = pd.concat(frames, ignore_index=True), np.vstack(probabilities)
    del probabilities
    classes = model.card.classes
    classes = classes + sorted(set(rows["named"]) - {"", *classes})
    tables = []
    for sample, own in rows.groupby("sample", sort=False):
        table = _count_sample(model, own, stacked, classes)
        table.insert(0, "sample", sample)
        if effort:
            fraction, amount = (
                effort.get((sample, k), 1) for k in ("fraction", "amount")
            )
            prefix = "density_" if sampling.amount else "total_"
            table = table.join((table[FIGURES] / fraction / amount).add_prefix(prefix))
        tables.append(table)
    return Counts(pd.concat(tables, ignore_index=True), unreviewed, unlike, other_units)


def _count_sample(
    model: Model, rows: pd.DataFrame, stacked: np.ndarray, classes: list[str]
) -> pd.DataFrame:
    # A class that the model does not know is counted as the person named it.
    by_hand = rows["named"].value_counts().reindex(classes, fill_value=0)
    table = pd.DataFrame(dict.fromkeys([*FIGURES, "named_by_hand"], by_hand))
    table = table.astype({"corrected": float})
    table.loc[table.index == UNMEASURED, "named_by_hand"] = 0
    codes = pd.Index(model.card.classes).get_indexer(rows["named"])
    if (known := (codes >= 0) | (rows["named"] == "")).any():
        probabilities = stacked[rows.index[known]].astype(float)
        groups = rows["group"][known].to_numpy()
        counted = abundance.count(model, probabilities, groups, codes[known])
        table.update(counted.set_index("class").round(3))
    return table.reset_index(names="class")


def _note_effort(
    effort: dict[tuple[str, str], float],
    table: Table,
    samples: pd.Series,
    kind: str,
    name: str,
) -> None:
    """Record each sample's one fraction or amount."""
    option = "--fraction" if kind == "fraction" else "--volume or --area"
    column = need_column(table, name, option)
    numbers = table.numbers(column)
    cells = pd.DataFrame({"sample": samples, "text": text_column(table, column)})
    for row, sample, text in cells.drop_duplicates().itertuples():
        value = numbers.values[row]
        if "/" in text:
            value = _ratio(text)
        place = f"{table.where(row, column)} holds {text!r}"
        if numbers.doubt:
            raise UserError(f"{place}, {numbers.doubt[1]}")
        if kind == "fraction" and not 0 < value <= 1:
            raise UserError(
                f"{place}, but a fraction is above 0 and at most 1. For a quarter of "
                "the sample write 0.25 or 1/4."
            )
        if not 0 < value < np.inf:
            raise UserError(f"{place}. Give each row its sample's volume or area.")
        if not np.isclose(effort.setdefault((sample, kind), value), value):
            raise UserError(
                f"{place}, but an earlier row of the sample {sample!r} has "
                f"{effort[sample, kind]:g}. A sample has one value: correct it, or "
                "name the column that tells the samples apart with --sample."
            )


def _ratio(text: str) -> float:
    try:
        return float(Fraction(text))
    except (ValueError, ZeroDivisionError):
        return np.nan
