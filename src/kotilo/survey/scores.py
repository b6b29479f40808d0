"""A model's errors on new specimens whose true classes are given."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from kotilo.analysis.intervals import error_interval
from kotilo.model.model import Model
from kotilo.specimens.keys import Fingerprints, key_columns
from kotilo.specimens.labels import unvalidated
from kotilo.survey import naming
from kotilo.survey.new_data import Part
from kotilo.survey.predicted import Predictions
from kotilo.tables.match import find_column, match_labels, need_column, text_column


@dataclass
class Scores:
    labelled: Counter[tuple[str, str, bool]] = field(default_factory=Counter)
    """Rows by their label, predicted class and whether that is doubted."""
    groups: Counter[tuple[str, bool]] = field(default_factory=Counter)
    """The same rows by their group, and whether they are misnamed."""
    trained_on: int = 0
    """Labelled rows that are not scored, since the model has learnt them."""

    def add(
        self,
        model: Model,
        part: Part,
        named: Predictions,
        rows: naming.Measured,
        label: str | None,
    ) -> None:
        card, table = model.card, part.table
        label = need_column(table, label, "--label") if label else card.data.label
        if part.photos and not find_column(table, label):
            label = "Class"  # The model learnt its names from metadata.
        if not find_column(table, label):
            return
        truth = match_labels(text_column(table, label), card.classes, card.data.merge)
        predicted = named.rows["predicted"]
        scored = (truth != "") & (predicted != "") & ~named.is_repeated
        scored &= ~unvalidated(table, label)
        is_learnt = scored & _is_trained_on(model, rows)
        self.trained_on += int(is_learnt.sum())
        scored &= ~is_learnt
        self.labelled.update(_tallied(scored, truth, predicted, named.is_marked))
        self.groups.update(_tallied(scored, rows.groups, truth != predicted))

    def interval(self) -> tuple[float, float]:
        """Return the error's interval, resampling groups if there are several."""
        groups, misnamed = zip(*self.groups, strict=True)
        sizes = list(self.groups.values())
        wrong = np.repeat(misnamed, sizes)
        units = np.repeat(np.unique(groups, return_inverse=True)[1], sizes)
        if not units.any():
            units = np.arange(len(wrong))
        return error_interval(wrong.mean(), wrong, np.ones(len(wrong)), units)

    def table(self, classes: list[str]) -> pd.DataFrame | None:
        """Return a row per label; None unless some label is one of the classes."""
        if not any(label in classes for label, _, _ in self.labelled):
            return None
        cells = pd.DataFrame(list(self.labelled), columns=["class", "as", "review"])
        n = pd.Series(list(self.labelled.values()))
        wrong = cells["class"] != cells["as"]
        table = pd.DataFrame(
            {
                "specimens": n,
                "wrong": n * wrong,
                "accepted": n * ~cells["review"],
                "accepted_wrong": n * (wrong & ~cells["review"]),
            }
            | {f"as_{name}": n * (cells["as"] == name) for name in classes}
        )
        table = table.groupby(cells["class"]).sum()
        table.insert(2, "error", table["wrong"] / table["specimens"])
        return table.reset_index()


def _tallied(rows: pd.Series, *columns: pd.Series | np.ndarray) -> dict[tuple, int]:
    """Count these rows by their cells, in the order in which those first appear."""
    cells = pd.DataFrame(dict(enumerate(columns)))[rows]
    return dict(cells.groupby(list(cells), sort=False).size().items())


def _is_trained_on(model: Model, rows: naming.Measured) -> np.ndarray:
    known, card = model.reference.X, model.card
    names = [feature.name for feature in card.own_features or card.features]
    columns = [names.index(name) for name in key_columns(names)]
    old, new = (
        Fingerprints.of(pd.DataFrame(X[:, columns].astype(known.dtype).astype(float)))
        for X in (known, rows.X)
    )
    is_equal = np.isin(new.hashes, old.hashes)
    # Coarse measurements recur by chance, about as often as among the training rows.
    by_chance = pd.Series(old.hashes).duplicated(keep=False).mean()
    return is_equal & (new.telling | (is_equal.mean() > by_chance + 0.4))
