"""How the work on one batch stands: its names, its suggestions, and what is to do."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from enum import StrEnum, auto
from functools import cached_property, partial

import numpy as np
import pandas as pd

from kotilo.names.names import Names
from kotilo.names.outlines import mended
from kotilo.names.reviewed import OUTSIDE
from kotilo.review.batch import Batch, Said
from kotilo.review.space import Space
from kotilo.survey import counts, teaching
from kotilo.survey.checks import Check, checks
from kotilo.survey.codes import Reason
from kotilo.survey.predicted import Predictions

BLOCK = 12
"""Drawn specimens come so many at a time, so that they are named nearly in turn."""
MOST_UNDRAWN = 60
"""So many that were found after a draw are simply asked for. More need a new one."""
MOST_ODD_GROUPS = 5
SKIPPED = '{"skipped": true}'


class Stage(StrEnum):
    GROUPS = auto()
    ODD = auto()
    DRAW = auto()
    DOUBTFUL = auto()
    LABELS = auto()
    TEACH = auto()
    CONFLICTS = auto()
    LEARN = auto()
    TRAIN = auto()
    DONE = auto()


@dataclass(frozen=True)
class Step:
    stage: Stage
    groups: list[np.ndarray] = field(default_factory=list)
    """The rows that are still open. Most stages have one group."""

    def __len__(self) -> int:
        return sum(map(len, self.groups))


@dataclass(frozen=True)
class Lesson:
    """What the page's learner made of the names. It is never stored as a person's."""

    said: Said | None
    asked: list[np.ndarray]
    is_enough: bool = False
    """Whether its model is worth a check."""
    rounds: int | None = None
    """How many came before it since a check that failed."""


class Work:
    def __init__(self, batch: Batch, names: Names) -> None:
        self.batch, self._names = batch, names
        self.keys = batch.rows["key"].to_numpy(object)
        self.places = pd.Index(self.keys, dtype=object)
        self.names, self.who = np.full((2, len(self.keys)), "", dtype=object)
        self.conflict, self.skipped = np.zeros((2, len(self.keys)), bool)
        self.lesson: Lesson | None = None
        self.check: Check | None = None
        """The verdict on the largest draw, as `judge` last left it."""
        self.unchecked = 0
        """How many of those that it was drawn from then had only the model's name."""
        self._changes, self._judged = 0, -1
        if batch.pictures:
            batch.pictures.mended = partial(mended, names)
        self.take_all()

    @cached_property
    def space(self) -> Space:
        return self.batch.space()

    @cached_property
    def samples(self) -> list[str]:
        return sorted(self.batch.rows["sample"].unique())

    def take_all(self) -> None:
        """Take in a draw or a renaming, either of which bears on every row."""
        said = self.batch.recorded(self._names)
        self.drawn = said.predictions if said else None
        """As recorded, with the classes' names of that time."""
        self.model = said.renamed(self._names) if said else None
        self._model_at = (said and said.at) or ""
        self.__dict__.pop("_longest", None)
        self.take(self._names.keys())
        none = np.zeros(len(self.keys), bool)
        self.turns, self.is_doubtful = none.astype(int), none
        if self.model:
            self.turns = self.model.rows["turn"].to_numpy()
            is_added = ~self.model.is_measured & ~self.model.is_marked
            self.is_doubtful = self.model.is_asked | is_added
        self.taught(self.lesson)

    def take(self, keys: Iterable[str]) -> None:
        rows = self.places.get_indexer(pd.Index(list(keys), dtype=object))
        rows = rows[rows >= 0]
        found = self._names.of(self.keys[rows])
        self.names[rows], self.who[rows] = found["name"], found["who"]
        self.conflict[rows] = found["conflict"]
        self.skipped[rows] = [
            not name and self._names.history(key)[-1].details == SKIPPED
            for key, name in zip(self.keys[rows], self.names[rows], strict=True)
        ]
        self.__dict__.pop("standing", None)
        self._changes += 1

    def taught(self, lesson: Lesson | None) -> None:
        self.lesson, said = lesson, lesson and lesson.said
        is_newer = said and (self.batch.has_model or (said.at or "") > self._model_at)
        self.suggested = said.renamed(self._names) if said and is_newer else self.model
        self.guesses = np.full(len(self.keys), "", dtype=object)
        if self.suggested:
            self.guesses = self.suggested.rows["predicted"].to_numpy(object)
        elif "label" in self.batch.rows:
            labels = self.batch.rows["label"]
            now_called = {name: self.now_called(name) for name in set(labels)}
            self.guesses = labels.map(now_called).to_numpy(object)
        self.guessed = set(self.guesses)

    def now_called(self, name: str) -> str:
        return self._names.renamed(name)

    @property
    def is_open(self) -> np.ndarray:
        return (self.names == "") & ~self.conflict

    @property
    def is_left(self) -> np.ndarray:
        """Which rows a person could still be asked to name."""
        return self.is_open & ~self.skipped

    def judge(self) -> None:
        """This takes a while for a large batch, so names may be given meanwhile."""
        if self._judged != (changes := self._changes):
            model, names = self.model, pd.Series(self.names)
            found = checks(model, names) if model else []
            check = max(found, key=lambda check: check.terms.of, default=None)
            if model and check:
                rows = next(r for terms, r in model.draws() if terms == check.terms)
                rows = rows[model.rows["turn"].to_numpy()[rows] != OUTSIDE]
                self.unchecked = check.verdict.batch - int((names[rows] != "").sum())
            self.check = check
            self._judged = changes

    @cached_property
    def standing(self) -> teaching.Standing | None:
        """How the check of the page's own model goes."""
        if self.batch.has_model or not (self.model and self.turns.max() > 0):
            return None
        inside = self._longest != OUTSIDE
        rows, names = self.model.rows[inside], self.names[inside]
        found = teaching.standing(
            self._longest[inside],
            rows["weight"].to_numpy(float),
            names != "",
            names == rows["predicted"].to_numpy(object),
            int((self.names[~inside] != "").sum()),
        )
        is_spent = (self._longest == self.turns).all()
        if found.step == teaching.Step.CHECK and is_spent:
            return replace(found, step=teaching.Step.TEACH)
        return found

    @cached_property
    def _longest(self) -> np.ndarray:
        """The turns of the whole check, which is asked for a little at a time."""
        assert self.model
        terms, _ = next(self.model.draws())
        return self.model.extended(terms, teaching.MOST).rows["turn"].to_numpy()

    @property
    def counted(self) -> Predictions | None:
        """The names that stand. The page's own model's do until it fails its check."""
        if not (self.model and self.standing):
            return self.model
        if (self.is_open & ~self.model.is_measured).sum() > MOST_UNDRAWN:
            return None
        is_under_way = (self.is_left & (self.turns > 0)).any()
        has_failed = self.standing.step == teaching.Step.TEACH and not is_under_way
        return None if has_failed else self.model

    @property
    def is_blind(self) -> np.ndarray:
        """Which rows get no suggestion, since a person tends to confirm one."""
        blind = self.turns > 0
        for rows in self.groups:
            blind[rows] = True
        return blind

    @cached_property
    def groups(self) -> list[np.ndarray]:
        """Similar specimens to name first: odd ones, or with no model typical ones."""
        if self.batch.has_model:
            return self._odd_groups()
        if self.model:
            return []
        size = int(np.clip(len(self.keys) // 250, 3, 8))
        # A cluster with other names than those of its group has been taught already.
        return [c[:size] for c in self.clusters if self.is_open[c[size:]].all()]

    @cached_property
    def clusters(self) -> list[np.ndarray]:
        return self.space.clusters(np.arange(len(self.keys)))

    def _odd_groups(self) -> list[np.ndarray]:
        if not (self.model and (is_odd := self.model.having(Reason.UNLIKE)).any()):
            return []
        groups = self.space.odd_groups(is_odd)[:MOST_ODD_GROUPS]
        return [np.array(rows[:BLOCK]) for rows in groups]

    def steps(self) -> list[Step]:
        """Return what is left to do, in its order. No specimen is in two steps."""
        has_model, stands = self.batch.has_model, self.counted is not None
        drawn = np.flatnonzero((self.turns > 0) & stands)
        asked = [(Stage.ODD if has_model else Stage.GROUPS, self.groups)]
        asked.append((Stage.DRAW, [drawn[np.argsort(self.turns[drawn])]]))
        asked.append((Stage.DOUBTFUL, [np.flatnonzero(self.is_doubtful & stands)]))
        if "taken_for" in self.batch.rows:
            doubted = np.flatnonzero(self.batch.rows["taken_for"] != "")
            asked.append((Stage.LABELS, [doubted]))
        if self.lesson and (has_model or not stands):
            stage = Stage.TEACH if self.lesson.said else Stage.GROUPS
            asked.append((Stage.DOUBTFUL if has_model else stage, self.lesson.asked))
        is_left = self.is_left
        found: dict[Stage, Step] = {}
        for stage, groups in asked:
            for rows in groups:
                if len(rows := rows[is_left[rows]]):
                    found.setdefault(stage, Step(stage)).groups.append(rows)
                    is_left[rows] = False
        conflicts = Step(Stage.CONFLICTS, [np.flatnonzero(self.conflict)])
        return [step for step in (*found.values(), conflicts) if len(step)]

    def ending(self) -> Stage:
        """Return the stage when no step is left."""
        if self.batch.has_model or not self.is_left.any():
            return Stage.DONE
        if self.lesson and self.lesson.is_enough and not self.batch.can_draw:
            return Stage.TRAIN
        is_left = self.standing and self.standing.step == teaching.Step.LEAVE
        return Stage.DONE if is_left and self.counted else Stage.LEARN

    def to_count(self) -> counts.Batch | None:
        """Return a copy of all that the counts rest on, if there can be any."""
        predictions = self.counted
        if not predictions and not self.batch.has_model and not self.is_open.any():
            classes = pd.Series(self.names)
            predictions = as_predictions(self, pd.get_dummies(classes, dtype=float))
        if not predictions:
            return None
        predictions = self.batch.as_written(predictions, self.names)
        names = pd.DataFrame({"name": self.names, "conflict": self.conflict})
        samples = self.batch.rows["sample"]
        if not self.batch.counts_by_sample:
            samples = pd.Series("", samples.index)
        return counts.Batch(predictions, names, samples, self.batch.efforts)


def as_predictions(work: Work, probabilities: pd.DataFrame) -> Predictions:
    """Return the likeliest classes, with no draw. A row of NaN gets none."""
    known = probabilities.notna().any(axis=1)
    rows = work.batch.rows[["key", "id"]].assign(
        predicted=probabilities.fillna(0).idxmax(axis=1).where(known, ""),
        probability=probabilities.max(axis=1),
        reason="",
        turn=OUTSIDE,
        weight=np.nan,
        terms="",
    )
    return Predictions(rows, probabilities)
