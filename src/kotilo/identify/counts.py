"""Counts and densities per sample, from new specimens or a predictions file."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from kotilo.identify import abundance, naming
from kotilo.identify.new_data import Part
from kotilo.identify.sampling import Sampling
from kotilo.model.model import Model
from kotilo.wording import caseless_key

UNMEASURED = "(not measured)"
FIGURES = ["raw", "corrected", "low", "high"]


@dataclass(frozen=True)
class Counts:
    table: pd.DataFrame
    """A row per sample and class."""
    unreviewed: int
    """Rows that need review, and that no person has named."""
    unlike: int
    """Those of them that may be of no known class."""
    other_units: dict[str, float]
    shifted: bool
    notes: list[str]


def count(model: Model, parts: Iterable[Part], sampling: Sampling) -> Counts:
    frames, probabilities = [], []
    notes: list[str] = []
    other_units: dict[str, float] = {}
    unreviewed, unlike, shifted = 0, 0, False
    for part in parts:
        table, unnamed = part.table, part.corrected == ""
        measured = naming.Measured.of(table, model)
        names = naming.name(model, measured, model.card.accuracy)
        open_rows = (unnamed & ~measured.is_empty).to_numpy()
        _, reasons = part.review(names)
        unreviewed += (reasons[open_rows] != "").sum()
        unlike += names.flags[naming.Reason.UNLIKE][open_rows].sum()
        other_units |= names.other_units
        shifted |= names.shifted and open_rows.any()
        notes += [finding.text for finding in part.findings]
        samples = sampling.read(part)
        named = part.corrected.mask(unnamed & measured.is_empty, UNMEASURED)
        frames.append(
            pd.DataFrame({"sample": samples, "named": named, "group": measured.groups})
        )
        probabilities.append(names.uncalibrated.astype(np.float32))

    rows, stacked = pd.concat(frames, ignore_index=True), np.vstack(probabilities)
    del probabilities
    rows["named"] = _spelt_one_way(rows["named"], model.card.classes)
    classes = model.card.classes + sorted(
        set(rows["named"]) - {"", *model.card.classes}
    )
    tables = []
    for sample, own in rows.groupby("sample", sort=False):
        table = _count_sample(model, own, stacked, classes)
        table.insert(0, "sample", sample)
        if sampling.fraction or sampling.amount:
            prefix = "density_" if sampling.amount else "total_"
            table = table.join(_per(table, sampling.effort(sample)).add_prefix(prefix))
        tables.append(table)
    whole = pd.concat(tables, ignore_index=True)
    notes = list(dict.fromkeys(notes))
    return Counts(whole, unreviewed, unlike, other_units, shifted, notes)


def _spelt_one_way(named: pd.Series, classes: list[str]) -> pd.Series:
    """Give each class that the model does not know its commonest spelling."""
    new = named[~named.isin(["", *classes])].value_counts().index
    usual: dict[str, str] = {}
    return named.replace({n: usual.setdefault(caseless_key(n), n) for n in new})


def _per(table: pd.DataFrame, effort: float) -> pd.DataFrame:
    # Rows without measurements may be empty photos, which hold no animals.
    figures = table.loc[table["class"] != UNMEASURED, FIGURES]
    return (figures / effort).map(lambda x: float(f"{x:.9g}"))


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
