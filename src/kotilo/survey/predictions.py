"""Naming a batch and drawing from it: the rows of its predictions file."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from kotilo.core.errors import UserError
from kotilo.core.facts import Fact
from kotilo.core.spool import Spool
from kotilo.core.text import fold
from kotilo.model.model import Model, Situation
from kotilo.names.reviewed import (
    ADDED,
    INPUT,
    LAST,
    NEW,
    OUTSIDE,
    PROBABILITY_OF,
    SPOT_CHECK,
    SURE,
    TERMS,
    UNDRAWN,
    as_written,
)
from kotilo.photos import faults
from kotilo.specimens.prepare import DOUBT, photo_column
from kotilo.specimens.taxa import Taxa
from kotilo.survey import naming
from kotilo.survey.checks import Check, checks, expected_margin
from kotilo.survey.codes import NewData, Reason
from kotilo.survey.magnification import check_photos, check_table
from kotilo.survey.new_data import Part, carried
from kotilo.survey.predicted import Predictions, Terms
from kotilo.survey.reasons import CELLS, as_cell, from_cell, with_reason
from kotilo.survey.scores import Scores
from kotilo.tables.match import find_column, text_column

if TYPE_CHECKING:
    from kotilo.photos.measure.measurements import Measurements

# A spreadsheet may have saved the probabilities with two decimals.
SAME_PROBABILITY = 0.006
SPOT_CHECKED: dict[str, Any] = {"all_marked": True, "accepted_only": True}


@dataclass(frozen=True)
class Asking:
    """How much a person is asked to look at. What is None stays as the file has it."""

    accuracy: float | None = None
    budget: float | None = None
    """The most specimens, or below 1 their share."""
    spot_check: int | None = None
    """Ask for every marked specimen instead, and for this many of the others."""
    seed: int | None = None


@dataclass
class Tally:
    accuracy: float = 0
    rows: int = 0
    asked: int = 0
    reviewed: int = 0
    """Those of the asked that a person has named already."""
    given: int = 0
    """Measured rows whose labels stand, so that they need no name from the model."""
    unnamed: int = 0
    unasked: int = 0
    """Rows that the model doubts, but that the draw did not reach."""
    margin: float | None = None
    """How far off a large class's count may still be, once the asked are named."""
    reasons: Counter[str] = field(default_factory=Counter)
    """Asked rows, by reason; a row may have several."""
    accepted: Counter[Situation] = field(default_factory=Counter)
    sure: Counter[str] = field(default_factory=Counter)
    """Rows whose class is unsure, by the lowest rank that is sure."""
    other_units: dict[str, float] = field(default_factory=dict)
    shifted: bool = False
    notes: list[Fact] = field(default_factory=list)
    """Lines of the file that were no specimens, and the like."""
    scores: Scores = field(default_factory=Scores)
    checks: list[Check] = field(default_factory=list)
    photos: "Measurements | None" = None


def predict(
    model: Model,
    parts: Iterable[Part],
    asking: Asking,
    label: str | None = None,
    replaced: Predictions | None = None,
    taxa: Taxa | None = None,
) -> tuple[Iterator[pd.DataFrame], Tally]:
    """Return the rows a part at a time, and a tally that is whole after the last.

    The draw goes on from that in the `parts`, or else from a `replaced` file's.
    """
    tally = Tally()

    def frames() -> Iterator[pd.DataFrame]:
        fresh, earlier, names, declared = [], [], [], set[str]()
        with Spool() as waiting:  # The draw has to wait for the last part.
            for part in parts:
                earlier.append(as_written_in(part, model))
                if not tally.accuracy:
                    stated = _accuracy_of(earlier[0] or replaced)
                    tally.accuracy = asking.accuracy or stated or model.card.accuracy
                declared |= part.written.declared if part.written else set()
                named, rows = name_part(model, part, tally)
                tally.scores.add(model, part, named, rows, label)
                fresh.append(named)
                names.append(part.rows.drop(columns=["id", "file", "named_by"]))
                waiting.put(_own_columns(part, rows, model.card.classes))
            people = pd.concat(names, ignore_index=True)
            whole, before = Predictions.joined(fresh), _in_order(replaced, people)
            if all(earlier):
                before = Predictions.joined(list(filter(None, earlier)))
            del fresh, earlier, names
            whole = with_draw(whole, before, people, asking, tally)
            added, start = added_columns(whole, people, declared), 0
            if taxa and taxa.source:
                sure = sure_taxa(whole, people["name"], taxa)
                tally.sure.update(filter(None, sure[SURE[0]]))
                tally.notes += taxa.notes(model.card.classes)
                added = pd.concat(
                    [
                        added.loc[:, :"corrected"],
                        sure,
                        added.loc[:, "corrected":].iloc[:, 1:],
                    ],
                    axis=1,
                )
            for own in waiting:
                own.index += start
                start += len(own)
                yield added.loc[own.index].astype({TERMS: str}).join(own)

    return frames(), tally


def sure_taxa(whole: Predictions, names: pd.Series, taxa: Taxa) -> pd.DataFrame:
    """Return the lowest rank that is sure, and its taxon, where the class is unsure."""
    wanted = _accuracy_of(whole) or Terms().accuracy
    # A strange specimen's probabilities are no guide to its genus either.
    is_odd = whole.having(
        *set(Reason) - {Reason.UNSURE, Reason.OUT_OF_REACH, Reason.SPOT_CHECK}
    )
    is_unsure = whole.is_marked & ~is_odd & (names == "").to_numpy()
    is_unsure &= (whole.rows["probability"] < wanted).to_numpy()
    found = taxa.sure(whole.probabilities[is_unsure], wanted)
    return (
        found.reindex(whole.rows.index, fill_value="")
        .set_axis(SURE, axis=1)
        .astype(str)
    )


def _accuracy_of(predictions: Predictions | None) -> float | None:
    draws = predictions.draws() if predictions else ()
    return next((terms.accuracy for terms, _ in draws), None)


def _in_order(replaced: Predictions | None, rows: pd.DataFrame) -> Predictions | None:
    """Return the predictions of these very rows, if there is one for each."""
    if replaced is None:
        return None
    keys = replaced.rows["key"].drop_duplicates()
    places = pd.Index(keys).get_indexer(rows["key"])
    return replaced.take(keys.index[places]) if places.min() >= 0 else None


def name_part(
    model: Model, part: Part, tally: Tally
) -> tuple[Predictions, naming.Measured]:
    """Name a part's rows, with no draw yet. `tally.accuracy` is the one wanted."""
    card, rows = model.card, naming.Measured.of(part.table, model)
    names = naming.name(model, rows, tally.accuracy)
    if part.written and part.written.probabilities is None:
        _check_untouched(part, names.predicted)
    magnified = (
        check_photos(part.photos.sizes(), model)
        if part.photos
        else check_table(part.table, model)
    )
    why = _with_faults_of_photos(names, part, model, bool(magnified))
    situations = model.situations(rows.groups)
    new_share = float(situations["new"].sum() / max(len(why), 1))
    written = {
        "predicted": names.predicted,
        "probability": names.probability,
        "reason": why,
        "turn": OUTSIDE,
        "weight": np.nan,
        "terms": Terms.of_model(card, tally.accuracy, new_share).column(len(why)),
    }
    is_accepted = why == ""
    if any(note.code == NewData.LABELS_STAND for note in part.notes):
        is_given = (part.rows["name"] != "").to_numpy()
        tally.given += int((is_given & ~rows.is_empty).sum())
        is_accepted &= ~is_given
    for situation, among in situations.items():
        tally.accepted[situation] += int((among & is_accepted).sum())
    tally.rows += len(why)
    tally.unnamed += rows.is_empty.sum()
    tally.shifted |= names.shifted
    tally.other_units |= names.other_units
    tally.notes += [*(finding.fact for finding in magnified), *part.notes]
    tally.notes += filter(None, [rows.rescaling])
    tally.photos = part.photos
    probabilities = pd.DataFrame(names.probabilities, columns=card.classes)
    return Predictions(part.rows[["key", "id"]].assign(**written), probabilities), rows


def as_written_in(part: Part, model: Model | None) -> Predictions | None:
    """Return the predictions that a file holds, whichever model made them."""
    written = part.written
    if not written or written.predicted is None or written.probabilities is None:
        return None
    rows = part.rows[["key", "id"]].join(written.predicted)
    # A file without terms has a spot check of its accepted rows, or none.
    unstated = Terms()
    classes = [] if written.is_label else sorted(written.probabilities)
    if model and sorted(model.card.classes) == classes:
        card = model.card
        unstated = Terms.of_model(card, card.accuracy, new_share=1)
    cells = np.empty(len(rows), object)
    by_draw = rows.groupby(["terms", part.rows["file"]], sort=False).indices
    for (cell, file), places in by_draw.items():
        own = SPOT_CHECKED | {"model": "", "batch": file}
        stated = Terms.read(cell) or unstated.model_copy(update=own)
        cells[places] = np.array([stated.cell], object)
    terms = pd.Series(cells, dtype=object)
    return Predictions(rows.assign(terms=terms), written.probabilities)


def with_draw(
    fresh: Predictions,
    earlier: Predictions | None,
    names: pd.DataFrame,
    asking: Asking,
    tally: Tally,
) -> Predictions:
    """Go on with the `earlier` draw if the same model made it, or else draw anew."""
    is_open = ((names["name"] == "") & ~names["conflict"]).to_numpy()
    stated = max((terms for terms, _ in fresh.draws()), key=lambda t: t.new_groups)
    whole = _continued(fresh, earlier, is_open, asking, tally) if earlier else None
    if whole is None:
        how = {} if asking.spot_check is None else SPOT_CHECKED
        how = how if asking.seed is None else how | {"seed": asking.seed}
        whole = fresh.drawn(stated.model_copy(update=how), is_open)
    ((terms, _),) = whole.draws()
    if asking.spot_check:
        is_accepted = ~whole.is_marked[whole.in_turn(terms)]
        size = np.searchsorted(is_accepted.cumsum(), asking.spot_check) + 1
        whole = whole.extended(terms, int(size))
        whole = whole.restated(next(whole.draws())[0], all_marked=True)
    elif asking.budget is not None:
        whole = _within_budget(whole, whole.most(asking.budget), is_open, tally)
    elif not (terms.size or terms.accepted_only):
        whole = whole.within(terms, None)
    asked, marked = whole.is_asked, whole.is_marked
    spot_checked = whole.rows["reason"].mask(asked & ~marked, CELLS[Reason.SPOT_CHECK])
    whole = whole.assign(reason=spot_checked)
    rows = whole.rows
    tally.asked, tally.reviewed = map(whole.specimens, (asked, asked & ~is_open))
    tally.unasked = whole.specimens(marked & ~asked & is_open & whole.is_measured)
    # A photo that was not measured has its fault in the cell, in its own words.
    cells = rows["reason"].where(whole.is_measured, CELLS[Reason.EMPTY])
    tally.reasons, is_repeated = Counter(), whole.is_repeated
    for cell, n in cells[asked & ~is_repeated].value_counts().items():
        tally.reasons.update({reason.code: n for reason in from_cell(cell)})
    tally.checks = checks(whole, names["name"])
    if tally.asked > tally.reviewed and not terms.accepted_only:
        tally.margin = expected_margin(whole)
    if repeated := int(is_repeated.sum()):
        tally.notes.append(NewData.REPEATED(n=repeated))
    return whole


def _within_budget(
    whole: Predictions, most: int, is_open: np.ndarray, tally: Tally
) -> Predictions:
    """A draw that has begun gives up what it can: the turns after the last named."""
    ((terms, _),) = whole.draws()
    if whole.specimens(whole.is_asked) > most:
        waiting = set(whole.rows["turn"][is_open])
        done = (turn for turn in range(terms.size, 0, -1) if turn not in waiting)
        whole = whole.shortened(terms, next(done, 0))
        ((terms, _),) = whole.draws()
    if whole.specimens(whole.is_asked) > most and not terms.accepted_only:
        whole = whole.restated(terms, all_marked=False)
        ((terms, _),) = whole.draws()
    whole = whole.within(terms, most)
    if whole.specimens(whole.is_asked) > most:
        tally.notes.append(NewData.OVER_BUDGET(budget=most))
    return whole


def _continued(
    fresh: Predictions,
    earlier: Predictions,
    is_open: np.ndarray,
    asking: Asking,
    tally: Tally,
) -> Predictions | None:
    earlier = earlier.completed()
    (terms, _), *others = earlier.draws()
    if not terms.size:
        return None
    is_begun = (earlier.is_asked & ~is_open).any()
    before = earlier.probabilities.reindex(columns=fresh.probabilities.columns)
    is_same = not others and np.allclose(
        before, fresh.probabilities, rtol=0, atol=SAME_PROBABILITY, equal_nan=True
    )
    if terms.accepted_only:
        is_same &= not (fresh.is_marked & (earlier.rows["turn"] != OUTSIDE)).any()
    if is_begun and not is_same:
        tally.notes.append(NewData.DRAWN_ANEW())
    # Once begun, no other seed can be tried for a better verdict.
    if not is_same or not (is_begun or asking == Asking(asking.accuracy)):
        return None
    # The rows that were named before the draw stay out of it, however doubtful.
    was_left = (earlier.rows["turn"] == OUTSIDE) & (earlier.rows["reason"] == "")
    return fresh.assign(
        **earlier.rows[["turn", "weight", "terms"]],
        reason=fresh.rows["reason"].mask(was_left & ~is_open, ""),
    ).restated(terms, accuracy=tally.accuracy)


def added_columns(
    whole: Predictions, names: pd.DataFrame, declared: Collection[str] = ()
) -> pd.DataFrame:
    """Return the columns of a predictions file that stand before the input's own.

    The `declared` names keep the mark of a new class that a person gave them.
    """
    rows, classes = whole.rows, list(whole.probabilities)
    given = names["name"].mask(names["conflict"], names["typed"])
    cells = {name: as_written(name, classes) for name in given.unique()}
    cells |= {name: f"{NEW} {name}" for name in declared if name not in classes}
    first = rows[["id", "predicted", "probability"]].assign(
        review=whole.is_asked,
        reason=rows["reason"],
        corrected=given.map(cells),
    )
    first = first.astype(dict.fromkeys(["id", "predicted", "reason", "corrected"], str))
    if (rows["turn"] > UNDRAWN).any():
        first[SPOT_CHECK] = rows["turn"].astype("Int64").mask(rows["turn"] == OUTSIDE)
    stamps = names["stamps"].astype(str)
    words = rows["terms"], rows["key"].astype(str)
    last = pd.concat([stamps, whole.chances(), rows["weight"], *words], axis=1)
    probabilities = whole.probabilities.add_prefix(PROBABILITY_OF)
    return first.join([probabilities, last.set_axis(LAST, axis=1)])


def _own_columns(part: Part, rows: naming.Measured, classes: list[str]) -> pd.DataFrame:
    """Return the input's columns, which come along so that it can be trained on."""
    table = part.table
    parsed = {
        find_column(table, name): values.to_numpy()
        for name, values in rows.features.items()
        if values.dtype == np.float64
    }
    ours = [
        *ADDED,
        SPOT_CHECK,
        *SURE,
        *LAST,
        *(PROBABILITY_OF + name for name in classes),
    ]
    taken = set(map(fold, ours))
    own = {
        (name + INPUT if fold(name) in taken else name): (
            parsed[name] if name in parsed else carried(table, name)
        )
        for name in table.names
        if name != part.redundant
    }
    return pd.DataFrame(own, pd.RangeIndex(len(table)))


def _with_faults_of_photos(
    names: naming.Naming, part: Part, model: Model, magnified: bool
) -> np.ndarray:
    """A photo's fault outranks other reasons, unless it was usual in training."""
    why, is_empty = names.reasons.copy(), names.predicted == ""
    if magnified:
        why[~is_empty] = with_reason(why[~is_empty], Reason.MAGNIFICATION(), True)
    if photo_column(part.table) and DOUBT in part.table.names:
        known = model.card.data.photo_set
        usual = known.usual_doubts if known else []
        cells = text_column(part.table, DOUBT)
        unusual = {
            cell: faults.doubt_cell(d for d in faults.doubts_in(cell) if d not in usual)
            for cell in set(cells)
        }
        cells = cells.map(unusual)
        for row, cell in cells[cells != ""].items():
            own = (
                Reason.EMPTY(cell=cell)
                if is_empty[row]
                else Reason.OUTLINE(doubts=cell)
            )
            why[row] = as_cell((own,))
    return why


def _check_untouched(part: Part, own: np.ndarray) -> None:
    """Refuse to pass over names that a person may have typed in `predicted`."""
    assert part.written and part.written.predicted is not None
    written = part.written.predicted["predicted"].where(part.rows["name"] == "", "")
    if len(changed := np.flatnonzero((written != "") & (written != own))):
        row = changed[0]
        place = part.table.where(row, "predicted")
        raise UserError(
            NewData.TYPED_OVER(place=place, cell=written[row], own=own[row])
        )
