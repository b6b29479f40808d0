"""The page's one state: the record, and the work on each batch that is open.

Every action adds entries to the record, which are on the disk when it returns.
"""

import threading
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from kotilo.core.errors import UserError
from kotilo.core.facts import Fact
from kotilo.core.text import caseless_key
from kotilo.names import outlines
from kotilo.names.names import Names
from kotilo.names.record import Entry, now
from kotilo.names.reviewed import NO_MORE
from kotilo.present.messages.review import Page
from kotilo.review import learning
from kotilo.review.agreement import SECOND_OPINION
from kotilo.review.batch import Subject
from kotilo.review.work import SKIPPED, Stage, Work
from kotilo.survey import counts
from kotilo.survey.predicted import Predictions
from kotilo.survey.recorded import record_draw
from kotilo.tables.match import match_labels

LONGEST_NAME = 200


@dataclass(frozen=True)
class Answer:
    key: str
    was: str
    """The name that the page showed."""
    name: str


class Session:
    def __init__(self, subject: Subject, who: str = "") -> None:
        self.subject, self.who = subject, who
        self.names, self.entries = Names(), dict[str, Entry]()
        self.people: dict[str, None] = {}
        self.version = 0
        """Rises with every change."""
        self.edition = 0
        """Rises when specimens come or go, or classes are renamed."""
        self.trouble: Fact | None = None
        """Why the user's file cannot be brought up to date."""
        self.unmeasured: set[str] = set()
        """The photos whose outlines were mended since they were measured."""
        self.lock, self._slow = threading.RLock(), threading.RLock()
        self._works: dict[str, Work] = {}
        self._elsewhere: dict[str, set[str]] = {}
        """By batch, the classes that people have given in the other ones."""
        self._given: dict[str, None] = {}
        self._counts: tuple[object, counts.Counts | None] = None, None
        self.catch_up()

    def work(self, batch: str = "", who: str = "") -> Work:
        with self.lock:
            names = self.subject.batch_names()
            if batch not in names:
                batch = next(iter(self._works), "")
                batch = batch or self.subject.first_batch(self.names)
            if batch not in self._works:
                own = self.subject.batch(batch, self, who or self.who)
                self._works[batch] = Work(own, self.names)
                self._note_others()
            return self._works[batch]

    def left(self) -> tuple[int, list[str]]:
        """Return the specimens to do in the open batches, and other batches to do."""
        with self.lock:
            steps = (step for work in self._works.values() for step in work.steps())
            others = self.subject.unfinished(self.names)
            return sum(map(len, steps)), [b for b in others if b not in self._works]

    def reopen(self) -> None:
        """Have the batches made again, as their specimens have changed."""
        with self.lock:
            before, self._works = self._works, {}
            is_same = bool(before)
            # In their order, as the first is the one that a new tab opens.
            for name in filter(self.subject.batch_names().__contains__, before):
                old, work = before[name], self.work(name)
                if not np.array_equal(work.keys, old.keys):
                    is_same = False
                elif work.batch.has_model == old.batch.has_model:
                    work.taught(old.lesson)
            self.version += 1
            self.edition += not is_same

    def catch_up(self) -> None:
        """Take in the new entries, of which another process may have written some."""
        with self.lock:
            if not (new := self.subject.record.entries(after=len(self.entries))):
                return
            self.entries |= {entry.id: entry for entry in new}
            self.names.add(new)
            self.people |= dict.fromkeys(e.who for e in new if e.kind == "name")
            self._given |= dict.fromkeys(e.name for e in new if e.name)
            kinds = {entry.kind for entry in new}
            for work in self._works.values():
                if kinds & {"rename", "draw"}:
                    work.take_all()
                else:
                    work.take({e.key for e in new if e.kind == "name"})
            self.version += 1
            if "rename" in kinds:
                self.edition += 1
                self._note_others()

    def _note_others(self) -> None:
        keys = pd.Index(self.names.keys(), dtype=object)
        keys = keys if len(self.subject.batch_names()) > 1 else keys[:0]
        names = self.names.of(keys)["name"]
        for batch, work in self._works.items():
            self._elsewhere[batch] = set(names[~keys.isin(work.places)])

    def add(self, entries: Sequence[Entry]) -> list[Entry]:
        with self.lock:
            self.subject.record.add(entries)
            self.catch_up()
            return list(entries)

    def classes(self, work: Work) -> list[str]:
        """Return them in the order of their coming, in which they get their keys."""
        known = [] if work.drawn is None else list(work.drawn.probabilities)
        known = known if work.batch.has_model else []
        known += sorted(set(work.batch.rows.get("label", ())))
        used = {
            *work.names[work.names != ""],
            *work.guessed,
            *map(self.names.renamed, known),
        }
        for key in work.keys[work.conflict]:
            used.update(map(self.names.name_in, self.names.opinions(key)))
        used |= self._elsewhere[work.batch.name]
        order = [*map(self.names.renamed, [*known, *self._given]), *self._given]
        return [n for n in dict.fromkeys([*order, *sorted(used)]) if n and n in used]

    def name(
        self,
        work: Work,
        answers: Iterable[Answer],
        who: str,
        *,
        settles: bool = False,
        is_second: bool = False,
    ) -> tuple[list[Entry], list[Fact]]:
        """Return the entries that were added, and why any answers were not."""
        answers = list(answers)
        with self.lock:
            self.catch_up()
            classes = self.classes(work)
            spelt = {n: self._spelt(n, classes) for n in {a.name for a in answers}}
            entries, stale, foreign = [], 0, []
            for answer, row in zip(answers, _rows(work, answers), strict=True):
                name, opinions = spelt[answer.name], self.names.opinions(answer.key)
                own = [self.names.name_in(e) for e in opinions if e.who in (who, "")]
                in_conflict = row >= 0 and bool(work.conflict[row])
                overrules = settles and in_conflict
                is_unseen = (
                    own and not in_conflict and own[-1] not in (answer.was, name)
                )
                if row < 0 or is_unseen:
                    stale += 1
                elif not name and not own and opinions:
                    foreign.append(opinions[-1].who)
                elif overrules or name != (own[-1] if own else ""):
                    entry = self._giving(work, row, name, who, overrules)
                    details = SECOND_OPINION if is_second else ""
                    entries.append(replace(entry, details=details))
            refusals = [Page.STALE(n=stale)] if stale else []
            if foreign:
                refusals.append(Page.ANOTHERS(n=len(foreign), who=sorted(set(foreign))))
            return self.add(entries), refusals

    def skip(self, work: Work, keys: Iterable[str], who: str) -> list[Entry]:
        """Note that a person cannot tell, so that these are not asked again."""
        with self.lock:
            self.catch_up()
            rows, is_open = work.places.get_indexer(list(keys)), work.is_open
            own = (
                self._giving(work, r, "", who) for r in rows[rows >= 0] if is_open[r]
            )
            return self.add([replace(entry, details=SKIPPED) for entry in own])

    def rename(self, work: Work, old: str, new: str, who: str) -> list[Entry]:
        """Rename a class, which merges it with any that already has the name."""
        with self.lock:
            self.catch_up()
            if old not in (classes := self.classes(work)):
                raise UserError(Page.NO_SUCH_CLASS(name=old))
            new = self._spelt(new or " ", [name for name in classes if name != old])
            return self.add([Entry("rename", old, new, who, now())] * (new != old))

    def mend(
        self, photo: str, file: str, mended: Sequence[np.ndarray] | None, who: str
    ) -> list[Entry]:
        with self.lock:
            entry = outlines.mending(self.names, photo, mended, who, specimen=file)
            added = self.add([entry])
            self.unmeasured.add(file)
            return added

    def undo(self, ids: Iterable[str], who: str) -> list[Entry]:
        """Bring back what held before these entries, unless more was said since."""
        with self.lock:
            self.catch_up()
            done = [self.entries[each] for each in ids if each in self.entries]
            return self.add([new for old in done for new in self._undoing(old, who)])

    def learn(self, work: Work) -> None:
        with self._slow:
            lesson = learning.learn(work)
            with self.lock:
                work.taught(lesson)
                self.version += 1

    def go_on(self, work: Work, who: str) -> None:
        """Go on checking the page's own model, or else learn, and check it if due."""
        with self._slow:
            if work.steps() or work.ending() != Stage.LEARN:
                return  # Another tab has gone on already.
            if not work.counted:
                self.learn(work)
            is_enough = work.lesson and work.lesson.is_enough and work.batch.can_draw
            if work.counted or is_enough:
                self.draw(work, who)

    def draw(self, work: Work, who: str) -> None:
        """Extend the batch's draw, or make one for the page's own model."""
        with self._slow:
            work.judge()
            if work.counted or not work.batch.can_draw:
                drawn: Predictions = learning.longer_draw(work)
            else:
                drawn = learning.first_draw(work)
                work.taught(None)
            record_draw(self.subject.record, work.batch.draws_under, drawn, who)
            self.catch_up()

    def refresh(self) -> None:
        with self._slow:
            mended = set(self.unmeasured)
            self.subject.refresh(self)
            self.unmeasured -= mended
            self.edition += 1

    def counts(self, work: Work) -> counts.Counts | None:
        with self.lock:
            state, batch = (work, self.version), work.to_count()
        if self._counts[0] != state:
            self._counts = state, counts.count(batch) if batch else None
        return self._counts[1]

    def _giving(
        self, work: Work, row: int, name: str, who: str, settles: bool = False
    ) -> Entry:
        where = {"batch": work.batch.name, "specimen": work.batch.rows["id"].iat[row]}
        return self.names.giving(work.keys[row], name, who, settles, **where)

    def _spelt(self, typed: str, classes: list[str]) -> str:
        """Return a class as a file will give it back, or "" for no name."""
        if typed == "" or typed in classes:
            return typed
        is_text = not any(unicodedata.category(c) in ("Cc", "Cs", "Cn") for c in typed)
        if is_text and len(typed) <= LONGEST_NAME:
            (name,) = match_labels(pd.Series([typed]), classes, self.subject.merged)
            if name and caseless_key(name) != NO_MORE:
                return str(name)
        raise UserError(Page.BAD_CLASS(typed=typed, most=LONGEST_NAME))

    def _undoing(self, entry: Entry, who: str) -> list[Entry]:
        history = self.names.history(entry.key, entry.kind)
        place = history.index(entry)
        before = Names(history[:place])
        if entry.kind == "rename":
            return [Entry("rename", entry.key, "", who, now(), (entry.id,))]
        if entry.kind == "outline":
            earlier = outlines.mended(before, entry.key)
            self.unmeasured.add(entry.specimen)
            where = {"specimen": entry.specimen}
            return [outlines.mending(self.names, entry.key, earlier, who, **where)]
        latest = [e for e in history if e.who == entry.who][-1]
        if self.names.name_in(latest) != self.names.name_in(entry):
            return []
        where = {"batch": entry.batch, "specimen": entry.specimen}
        # What the entry overruled comes back under the name of whoever gave it.
        gone = [e for e in before.opinions(entry.key) if e.id in entry.replaces]
        names = {entry.who: ""} | {e.who: self.names.name_in(e) for e in gone}
        details = "" if entry.details == SKIPPED else entry.details
        return [
            replace(
                self.names.giving(entry.key, name, person, False, **where),
                details=details,
            )
            for person, name in names.items()
        ]


def opened(subject: Subject, who: str = "") -> Session:
    """Return a session whose first screen is ready."""
    session = Session(subject, who)
    subject.take_in(session)
    work = session.work()
    if not work.steps() and work.ending() == Stage.LEARN and not work.counted:
        session.learn(work)
    return session


def _rows(work: Work, answers: list[Answer]) -> list[int]:
    return work.places.get_indexer([answer.key for answer in answers]).tolist()
