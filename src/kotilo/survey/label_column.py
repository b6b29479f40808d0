"""The label column of new specimens: a person's names, or a test of the model.

Who leaves some specimens unnamed wants those named, and their own names to stand. A
column with no gap is the answers to a test, or another program's guesses.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from kotilo.core.facts import Fact, some
from kotilo.model.model import Origin
from kotilo.names.files import across_files
from kotilo.specimens.labels import VAGUE, unvalidated
from kotilo.specimens.prepare import photo_column
from kotilo.survey.codes import NewData
from kotilo.tables.match import find_column, match_labels, text_column
from kotilo.tables.table import CellTable

NOT_LABELLED = {"0", "-1"}
"""What programs write among names for an object that nobody has labelled."""


@dataclass(frozen=True)
class LabelColumn:
    name: str
    labels: pd.Series
    """Spelt as the classes are, and "" where a cell names none for certain."""
    has_gap: bool
    """Whether a specimen with measurements has no label."""
    is_of_photos: bool

    @classmethod
    def of(
        cls,
        table: CellTable,
        name: str,
        origin: Origin,
        classes: Sequence[str],
        features: Sequence[str],
    ) -> "LabelColumn | None":
        if not name or not (column := find_column(table, name)):
            return None
        labels = match_labels(text_column(table, column), classes, origin.merge)
        others = set(labels.unique()) - set(classes)
        stand_ins = {*origin.missing, *origin.unlabelled}
        if classes and not any(map(str.isdecimal, classes)):
            stand_ins |= NOT_LABELLED
        unsure = [each for each in others if each in stand_ins or VAGUE.fullmatch(each)]
        labels = labels.mask(labels.isin(unsure) | unvalidated(table, column), "")
        has_gap = _has_measurements(table.take(np.flatnonzero(labels == "")), features)
        return cls(column, labels, has_gap, bool(photo_column(table)))


def with_labels(
    rows: pd.DataFrame,
    parts: Sequence[LabelColumn | None],
    classes: Sequence[str],
    is_predicted: bool = False,
) -> tuple[pd.DataFrame, list[Fact]]:
    """Give unnamed rows their labels, if those stand, and say whether they do.

    A predictions file is counted as it was written, with the labels that stood then.
    """
    if not all(parts):
        return rows, []
    found = list(filter(None, parts))
    labels = pd.concat([part.labels for part in found]).set_axis(rows.index)
    column, given = found[0].name, set(labels.unique()) - {""}
    known = given.intersection(classes)
    # In a table of photos, it holds their folders, which may be samples.
    if found[0].is_of_photos and 2 * len(known) < len(given):
        return rows, []
    is_unused = (labels != "") & (labels != rows["name"])
    if not any(part.has_gap for part in found):
        is_test = known and not is_predicted and (rows["name"] == "").any()
        return rows, [NewData.LABELS_TEST(column=column)] if is_test else []
    is_open = (rows["name"] == "") & (rows["typed"] == "") & ~rows["conflict"]
    notes, is_taken = [], is_unused & is_open & (not is_predicted)
    if is_taken.any():
        rows = rows.assign(typed=rows["typed"].mask(is_taken, labels))
        # Rows of one specimen share its label, or are in conflict.
        own = across_files(rows.assign(name=labels)[is_open].reset_index(drop=True))
        for name in ("name", "conflict"):
            rows.loc[is_open, name] = own[name].to_numpy()
        notes.append(NewData.LABELS_STAND(n=is_taken.sum(), column=column))
    if len(ids := rows["id"][is_unused & ~is_taken]):
        notes.append(NewData.LABELS_OVERRULED(n=len(ids), column=column, ids=some(ids)))
    return rows, notes


def _has_measurements(table: CellTable, features: Sequence[str]) -> bool:
    if not len(table) or not features:
        return bool(len(table))
    columns = filter(None, (find_column(table, name) for name in features))
    return any((text_column(table, column) != "").any() for column in columns)
