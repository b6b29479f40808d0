"""Counts and densities per sample, from new specimens or a predictions file."""

from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
import pandas as pd

from kotilo.data.match import need_column, text_column
from kotilo.data.table import Table
from kotilo.errors import UserError
from kotilo.identify import abundance
from kotilo.identify.model import Model
from kotilo.identify.naming import Measured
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


def count(
    model: Model, parts: Iterable[Part], sampling: Sampling
) -> tuple[pd.DataFrame, list[str]]:
    """Return a row per sample and class, and the columns that seem in other units."""
    other_units: set[int] = set()
    frames, probabilities = [], []
    effort: dict[tuple[str, str], float] = {}
    for part in parts:
        table = part.table
        measured = Measured.of(table, model)
        other_units |= set(model.reference.other_units(measured.X))
        samples = pd.Series("all", index=part.ids.index)
        if sampling.sample:
            samples = text_column(
                table, need_column(table, sampling.sample, "--sample")
            )
        for kind in ("fraction", "amount"):
            if column := getattr(sampling, kind):
                _note_effort(effort, table, samples, kind, column)
        named = part.corrected.mask(
            (part.corrected == "") & measured.is_empty, UNMEASURED
        )
        frames.append(
            pd.DataFrame({"sample": samples, "named": named, "group": measured.groups})
        )
        probabilities.append(measured.uncalibrated(model).astype(np.float32))

    rows, stacked = pd.concat(frames, ignore_index=True), np.vstack(probabilities)
    del probabilities
    tables = []
    for sample, own in rows.groupby("sample", sort=False):
        table = _count_sample(model, own, stacked)
        table.insert(0, "sample", sample)
        if effort:
            share = effort.get((sample, "fraction"), 1) * effort.get(
                (sample, "amount"), 1
            )
            prefix = "density" if sampling.amount else "total"
            table = table.join((table[FIGURES] / share).add_prefix(f"{prefix}_"))
        tables.append(table)
    names = [model.card.features[j].name for j in sorted(other_units)]
    return pd.concat(tables, ignore_index=True), names


def _count_sample(
    model: Model, rows: pd.DataFrame, stacked: np.ndarray
) -> pd.DataFrame:
    codes = pd.Index(model.card.classes).get_indexer(rows["named"])
    # A class that the model does not know is counted as the person named it.
    other = (codes < 0) & (rows["named"] != "")
    tables = []
    if len(known := rows[~other]):
        probabilities = stacked[known.index].astype(float)
        groups = known["group"].to_numpy()
        tables.append(abundance.count(model, probabilities, groups, codes[~other]))
    if len(others := rows["named"][other].value_counts().sort_index()):
        by_hand = others.where(others.index != UNMEASURED, 0)
        table = pd.DataFrame(
            dict.fromkeys(FIGURES, others) | {"named_by_hand": by_hand}
        )
        tables.append(table.reset_index(names="class"))
    return pd.concat(tables, ignore_index=True)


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
