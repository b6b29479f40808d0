"""Naming new specimens, and saying which of them a person should look at."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Literal

import numpy as np
import pandas as pd

from kotilo.core.errors import UserError
from kotilo.core.facts import Fact, some
from kotilo.model import batches
from kotilo.model.model import Model
from kotilo.photos.learned.columns import has_learned, read_learned
from kotilo.resample.sample import as_matrix
from kotilo.specimens import pixel_size
from kotilo.survey.codes import NewData, Reason
from kotilo.survey.reasons import as_cell, from_cell, having, with_reason
from kotilo.tables.match import find_column, match_features, match_labels, text_column
from kotilo.tables.table import CellTable

# With more of its measurements filled in, a row is partly the training median's.
MOST_MISSING = 0.2
ROWS_AT_ONCE = 20_000


@dataclass(frozen=True)
class Measured:
    """New rows, as the model takes them."""

    features: pd.DataFrame
    X: np.ndarray
    groups: np.ndarray
    is_rescaled: np.ndarray
    """Which rows record another pixel size than the training specimens did."""
    rescaling: Fact | None

    @classmethod
    def of(cls, table: CellTable, model: Model) -> "Measured":
        card = model.card
        categories = {f.name: f.categories for f in card.features if f.categories}
        kinds: dict[str, Literal["number", "category"]] = {
            f.name: "category" if f.name in categories else "number"
            for f in card.own_features
        }
        if card.learned and not has_learned(table):
            raise UserError(NewData.NO_LEARNED(source=table.source))
        features = match_features(table, kinds)
        for name, known in categories.items():
            spelt = match_labels(features[name].astype(object), known, {})
            features[name] = pd.Categorical(spelt.mask(spelt == ""))
        groups = np.full(len(table), "", dtype=object)
        if card.data.group and find_column(table, card.data.group):
            groups = text_column(table, card.data.group).to_numpy()
        X = model.pipeline.scaling.aligned(as_matrix(features, categories))
        if card.learned:
            X = np.hstack([X, read_learned(table)])
        scale = pixel_size.at_another(table, card.data.arrangement.pixel_size)
        return cls(features, X, groups, *scale)

    @property
    def is_empty(self) -> np.ndarray:
        """Which rows have no measurement at all."""
        return np.isnan(self.X).all(axis=1) & (self.X.shape[1] > 0)

    def uncalibrated(self, model: Model) -> np.ndarray:
        starts = range(0, len(self.X), ROWS_AT_ONCE)
        parts = [model.pipeline.predict(self.X[s : s + ROWS_AT_ONCE]) for s in starts]
        return np.vstack(parts)


@dataclass(frozen=True)
class Naming:
    probabilities: np.ndarray
    """Calibrated, and NaN for a row without measurements."""
    predicted: np.ndarray
    """Class names, and "" for such a row."""
    probability: np.ndarray
    """Of the class that is named; a balanced model may name a less probable one."""
    other_units: dict[str, float]
    """The columns that seem to be in other units, and by what factor."""
    shifted: bool
    """Whether the batch as a whole is unlike the training specimens."""
    _find_reasons: Callable[[], np.ndarray]

    @cached_property
    def reasons(self) -> np.ndarray:
        """Each row's cell in the column `reason`. These take as long as the names."""
        return self._find_reasons()

    @cached_property
    def flags(self) -> dict[str, np.ndarray]:
        return {code: having(self.reasons, code) for code in Reason}


def name(model: Model, rows: Measured, accuracy: float) -> Naming:
    X, card, is_empty = rows.X, model.card, rows.is_empty
    uncalibrated = rows.uncalibrated(model)
    probabilities = model.calibrate(uncalibrated, rows.groups)
    named = model.decide(probabilities)
    sureness = probabilities[np.arange(len(X)), named]
    strangeness = model.reference.strangeness(X, uncalibrated.argmax(axis=1))
    for situation, own in model.situations(rows.groups).items():
        strangeness[own] /= max(card.assessments[situation].strangeness_limit, 1e-12)
    # One odd group would be lost among the others, and must not condemn them either.
    in_shifted = is_empty.copy()
    for batch in (rows.groups, np.zeros(len(X))):
        rest = ~in_shifted
        in_shifted[rest] = batches.shifted(strangeness[rest] > 1, batch[rest])
    other_units = model.reference.other_units(X)

    predicted = np.array(card.classes, dtype=object)[named]
    predicted[is_empty], probabilities[is_empty] = "", np.nan
    signs = sureness, strangeness, in_shifted, list(other_units)
    return Naming(
        probabilities,
        predicted,
        np.where(is_empty, np.nan, sureness),
        {card.features[j].name: factor for j, factor in other_units.items()},
        bool(in_shifted.all() and not is_empty.all()),
        partial(_reasons, model, rows, accuracy, *signs),
    )


def _reasons(
    model: Model,
    rows: Measured,
    accuracy: float,
    sureness: np.ndarray,
    strangeness: np.ndarray,
    in_shifted: np.ndarray,
    in_other_units: list[int],
) -> np.ndarray:
    X, card, is_empty = rows.X, model.card, rows.is_empty
    features = np.array([feature.name for feature in card.features], dtype=object)
    why = np.full(len(X), "", object)
    why[is_empty] = as_cell((Reason.EMPTY(),))

    def flag(which: np.ndarray, reason: Fact) -> None:
        which = which & ~is_empty
        why[which] = with_reason(why[which], reason)

    for situation, own in model.situations(rows.groups).items():
        if cutoff := card.assessments[situation].cutoff(accuracy):
            flag(own & (sureness < cutoff.probability), Reason.UNSURE())
        else:
            flag(own, Reason.OUT_OF_REACH())
    odd = np.zeros(len(X), dtype=bool)
    odd[~is_empty] = batches.odd(model.reference, X[~is_empty], strangeness[~is_empty])
    flag(odd, Reason.UNLIKE())
    flag(~odd & in_shifted, Reason.SHIFTED())
    flag(rows.is_rescaled, Reason.MAGNIFICATION())
    wild = model.reference.wild_values(X)
    if in_other_units:
        has_them = ~np.isnan(X[:, in_other_units]).all(axis=1)
        flag(has_them, Reason.OTHER_UNITS(columns=some(features[in_other_units], 3)))
        wild[:, in_other_units] = False
    for row in np.flatnonzero(wild.any(axis=1) & ~is_empty):
        reason = Reason.WILD(columns=some(features[wild[row]], 3))
        why[row] = as_cell((*from_cell(why[row]), reason))
    parts = np.hsplit(np.isnan(X), [len(card.own_features)])
    own, learned = (part.sum(axis=1) > MOST_MISSING * part.shape[1] for part in parts)
    flag(own | learned, Reason.MISSING())
    return why


def odd_groups(model: Model, rows: Measured, is_odd: np.ndarray) -> list[list[int]]:
    """Return the places of a batch's odd rows that resemble each other, by group."""
    points = model.reference.points(rows.X)
    return batches.odd_groups(points, is_odd & ~rows.is_empty)


def warning(other_units: dict[str, float], shifted: bool) -> Fact | None:
    """Return what is wrong with a batch as a whole."""
    columns = [
        (NewData.LARGER if f > 1 else NewData.SMALLER)(column=name, times=max(f, 1 / f))
        for name, f in other_units.items()
    ]
    if columns:
        return NewData.OTHER_UNITS(columns=some(columns))
    return NewData.SHIFTED() if shifted else None
