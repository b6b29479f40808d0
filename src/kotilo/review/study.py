"""A study's survey: its batches, and the training labels that the models doubt."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from kotilo.core.errors import UserError
from kotilo.names.names import Names
from kotilo.names.record import now, this_user
from kotilo.plan.opened import OpenBatch, OpenSurvey, OpenTraining
from kotilo.present.messages.review import Page
from kotilo.review import photo_search
from kotilo.review.batch import Batch, Said, Subject
from kotilo.review.pictures import Pictures
from kotilo.review.session import Session
from kotilo.review.space import Space
from kotilo.survey import recorded
from kotilo.survey.new_data import Part
from kotilo.survey.predicted import Predictions

TRAINING = "(training)"
"""Stands among the batches' names for the training specimens."""


class Study(Subject):
    kind = "study"

    def __init__(self, path: Path, up_to_date: Callable[[], OpenSurvey]) -> None:
        """`up_to_date` runs what is due, and opens the results."""
        self._up_to_date = up_to_date
        self._take(up_to_date())
        super().__init__(path.resolve(), self._survey.record)
        self.merged = self._survey.study.data.merge
        if not self.batch_names():
            raise UserError(Page.NO_BATCHES(path=path))

    def refresh(self, session: Session) -> None:
        survey = self._up_to_date()
        with session.lock:
            self._take(survey)
            session.reopen()

    def _take(self, survey: OpenSurvey) -> None:
        self._survey, self._opened_at = survey, now()
        self._batches = {batch.name: batch for batch in survey.batches}
        # Read now, so that it has the renamings until `_opened_at` and no others.
        survey.now_called("")

    def batch_names(self) -> list[str]:
        has_labels = self._survey.training and self._survey.steps.model
        return [*self._batches, *([TRAINING] if has_labels else [])]

    def first_batch(self, names: Names) -> str:
        return [*self.unfinished(names), *reversed(self._batches), TRAINING][0]

    def unfinished(self, names: Names) -> list[str]:
        """Return those whose draw is not made, or not yet named."""
        sizes = recorded.sizes(names)
        seen = Counter(own[-1].batch for own in map(names.history, names.keys()))
        return [
            name
            for name, batch in self._batches.items()
            if not batch.draws or seen[name] < sum(map(sizes.__getitem__, batch.draws))
        ]

    def named(self, session: Session) -> tuple[int, Path]:
        names = Names(session.entries.values())
        return int((names.of(names.keys())["name"] != "").sum()), self.record.path

    def batch(self, name: str, session: Session, who: str) -> Batch:
        if name == TRAINING and self._survey.training:
            return self._training(self._survey.training)
        batch, model = self._batches[name], self._survey.model
        part = batch.part
        if part.photos:
            self.note_lessons(part.photos.settings)
        session.names.add(batch.entries)
        if said := self._said(batch, session.names):
            who = who or this_user()
            if part.basis and not recorded.basis_of(session.names, name):
                session.add([recorded.basis_entry(name, part.basis, who)])
            self._draw_the_rest(batch, said.predictions, session, who)
        return Batch(
            name,
            batch.rows[["key", "id", "sample"]],
            partial(Space.of, part.table, model),
            partial(self._said, batch),
            self._pictures(part, batch.path),
            has_model=model is not None,
            can_draw=model is not None,
            efforts=batch.efforts,
            draws_under=name,
        )

    def next_command(self) -> list[str]:
        return ["kotilo", "run", str(self.path)]

    def _said(self, batch: OpenBatch, names: Names) -> Said | None:
        if batch.fresh is None:
            return None
        own = {e.key for e in names.holding("draw") if e.batch == batch.name}
        sizes = recorded.sizes(names).items()
        draws = {key: size for key, size in sizes if key in own or key in batch.draws}
        fresh = batch.fresh.renamed(partial(names.renamed, since=self._opened_at))
        return Said(recorded.with_recorded(fresh, self.record, draws, names), None)

    def _draw_the_rest(
        self, batch: OpenBatch, said: Predictions, session: Session, who: str
    ) -> None:
        """Record a draw from the specimens that are in none, before any is shown."""
        undrawn = [(terms, rows) for terms, rows in said.draws() if not terms.batch]
        if not undrawn:
            return
        terms = max((terms for terms, _ in undrawn), key=lambda own: own.new_groups)
        rest = said.take(np.sort(np.concatenate([rows for _, rows in undrawn])))
        names = session.names.of(rest.rows["key"])
        is_open = ((names["name"] == "") & ~names["conflict"]).to_numpy(bool)
        rest = rest.drawn(terms.model_copy(update={"seed": self._survey.seed}), is_open)
        ((terms, _),) = rest.draws()
        rest = rest.within(terms, self._survey.budget)
        recorded.record_draw(self.record, batch.name, rest, who)
        session.catch_up()

    def _training(self, training: OpenTraining) -> Batch:
        part = training.part
        part = part.take(np.flatnonzero(~part.rows["key"].duplicated()))
        doubts = training.doubts.drop_duplicates("key").set_index("key")["taken_for"]
        rows = part.rows[["key", "id"]].assign(
            sample="",
            label=part.rows["name"],
            taken_for=part.rows["key"].map(doubts).fillna(""),
        )
        return Batch(
            TRAINING,
            rows,
            partial(Space.of, part.table, self._survey.model),
            lambda names: None,
            self._pictures(part, training.path),
            can_draw=False,
        )

    def _pictures(self, part: Part, path: Path) -> Pictures | None:
        if (files := photo_search.file_names(part.table)) is None:
            return None
        if measured := part.photos:
            how = measured.settings, measured
            return Pictures.of(path, part.table, part.rows, files, *how)
        # A table's photos are shown if they lie in it or beside it, as they are.
        found = photo_search.folders_with(files, [path.parent, path])
        if len(found) != 1:
            return None
        paths = photo_search.locate(files, found[0])
        return Pictures.of(found[0], part.table, part.rows, paths, None)
