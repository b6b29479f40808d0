"""Learning from a person's names while they wait, and drawing more to look at."""

import numpy as np
import pandas as pd

from kotilo.core.errors import UserError
from kotilo.methods import kernel_ridge
from kotilo.methods.contract import Training
from kotilo.names.record import now
from kotilo.names.reviewed import UNDRAWN
from kotilo.present.messages.review import Page
from kotilo.review.batch import Said
from kotilo.review.work import Lesson, Work, as_predictions
from kotilo.survey import draw, teaching
from kotilo.survey.predicted import Predictions, Terms

NAME_WEIGHT = 4
"""How many training specimens a name from the batch itself is worth."""
CHECKED_AT_ONCE = 5
"""A check ends as soon as it is decided, so it grows by so few at a time."""
ALIKE = 0.15
"""A squared distance, where any two specimens have 2 on average."""
SETTINGS = kernel_ridge.Settings(gamma=1)


def learn(work: Work) -> Lesson:
    at, names = now(), work.names.copy()
    if work.batch.has_model:
        return _beside_model(work, names, at)
    left = np.flatnonzero(work.is_left)
    if len(set(names) - {""}) < 2:
        return Lesson(None, [rows[:3] for rows in work.space.clusters(left)])
    probabilities = _probabilities(work, names, np.array([], dtype=object))
    if any(len(np.intersect1d(rows, left)) for rows in work.groups):
        # What looks like nothing named so far may be a species that has no name yet.
        for cluster in work.clusters:
            if (names[cluster] == "").all():
                probabilities.iloc[cluster] = np.nan
        return Lesson(Said(as_predictions(work, probabilities), at), [])
    said = Said(as_predictions(work, probabilities), at)
    if not len(left):
        return Lesson(said, [])
    before, changed = work.lesson, None
    if before and before.said:
        changed = (said.predictions.rows["predicted"] != work.guesses).to_numpy()[left]
    rounds = None if work.model is None else 0
    if before and before.rounds is not None:
        rounds = before.rounds + 1
    own = probabilities.to_numpy()
    is_enough = teaching.is_worth_a_check(own[left], changed, rounds)
    return Lesson(said, [most_telling(work.space.points, own, left)], is_enough, rounds)


def first_draw(work: Work) -> Predictions:
    """Draw from the specimens without a name, to check the page's own model."""
    names = work.names.copy()
    if len(set(names) - {""}) < 2:
        raise UserError(Page.NO_MODEL())
    probabilities = _probabilities(work, names, np.array([], dtype=object))
    fresh = as_predictions(work, probabilities)
    trained = pd.Series(names).value_counts().reindex(sorted(probabilities))
    # With an earlier draw's seed, those whom it passed over would come late again.
    seed, sizes = int(trained.sum()), tuple(trained.fillna(0))
    terms = Terms(
        model=teaching.MODEL, accuracy=teaching.WANTED, seed=seed, trained=sizes
    )
    drawn = fresh.drawn(terms, work.is_open)
    ((terms, _),) = drawn.draws()
    return drawn.extended(terms, teaching.FEWEST)


def further(work: Work) -> int:
    """Return how many specimens a longer draw would give a person to name."""
    if not (work.batch.can_draw and (model := work.counted)):
        return 0
    terms, rows = max(model.draws(), key=lambda d: len(d[1]), default=(None, None))
    if terms is None:
        return 0
    if not terms.of:
        among = work.is_left & model.is_measured
        among &= ~(model.is_marked & terms.accepted_only)
        return draw.usual_size(int(among[rows].sum()))
    more = work.check.verdict.more if work.check else 0
    if work.standing:
        more = CHECKED_AT_ONCE if work.standing.step == teaching.Step.CHECK else 0
    undrawn = int(((work.turns == UNDRAWN) & work.is_left)[rows].sum())
    return min(more or max(terms.size // 2, draw.FEWEST), undrawn)


def longer_draw(work: Work) -> Predictions:
    """Return the rows of the largest draw, with more of them asked for."""
    if not (work.drawn and (more := further(work))):
        raise UserError(Page.ALL_DRAWN())
    terms, rows = max(work.drawn.draws(), key=lambda draw: len(draw[1]))
    own = work.drawn.take(rows)
    if not terms.of:
        own = own.drawn(terms, work.is_open[rows])
        ((terms, _),) = own.draws()
    coming = own.in_turn(terms)
    coming = coming[own.rows["turn"].to_numpy()[coming] == UNDRAWN]
    # Those that have names already take their turns too, but cost no look.
    last = np.flatnonzero(work.is_left[rows][coming])[:more][-1]
    return own.extended(terms, terms.size + int(last) + 1)


def _beside_model(work: Work, names: np.ndarray, at: str) -> Lesson:
    if not (work.model and (named := int((names != "").sum()))):
        raise UserError(Page.NO_NAMES())
    model = work.model.probabilities
    labels = np.array(list(map(work.now_called, work.space.labels)), dtype=object)
    probabilities = _probabilities(work, names, labels)
    probabilities = probabilities.reindex(columns=sorted({*model, *probabilities}))
    probabilities = probabilities.fillna(0)
    # The model knows its own classes better at first, and less so with each name.
    trained = len(labels) or 100
    trust = 0.5 * trained / (trained + NAME_WEIGHT * named)
    known = probabilities[model.columns]
    known += trust * (model.fillna(known).mul(known.sum(axis=1), axis=0) - known)
    probabilities[model.columns] = known
    probabilities[~work.space.is_measured] = np.nan
    learned = as_predictions(work, probabilities)
    differs = learned.rows["predicted"] != work.model.rows["predicted"]
    return Lesson(Said(learned, at), [np.flatnonzero(differs & learned.is_measured)])


def _probabilities(work: Work, names: np.ndarray, labels: np.ndarray) -> pd.DataFrame:
    """Learn from the named rows, and from the training specimens with `labels`."""
    space = work.space
    named = np.flatnonzero((names != "") & space.is_measured)
    rows = np.concatenate([named, space.own + np.arange(len(labels))])
    classes, y = np.unique(np.concatenate([names[named], labels]), return_inverse=True)
    if len(classes) < 2 or not space.points.shape[1]:
        raise UserError(Page.NO_MODEL())
    training = Training.of(space.points[rows].astype(float), y)
    fit = kernel_ridge.fit(training, SETTINGS, np.random.default_rng(0))
    found = kernel_ridge.predict(fit.arrays, space.points[: space.own])
    return pd.DataFrame(found, columns=classes)


def most_telling(
    points: np.ndarray, probabilities: np.ndarray, rows: np.ndarray
) -> np.ndarray:
    """Return those torn most between two classes, but no two that are nearly one."""
    size = int(np.clip(len(points) // 50, 15, 60))
    top = np.sort(probabilities[rows], axis=1)
    torn = rows[np.argsort(top[:, -1] - top[:, -2], kind="stable")[: 5 * size]]
    chosen: list[int] = []
    for row in torn:
        if (((points[chosen] - points[row]) ** 2).sum(axis=1) >= ALIKE).all():
            chosen.append(row)
    return np.array(list(dict.fromkeys([*chosen, *torn]))[:size], int)
