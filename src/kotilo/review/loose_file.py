"""A file that belongs to no study, kept in step with the record that lies beside it.

Writing a large workbook takes seconds, which no key press can wait for. So a name is
in the record at once, and in the file soon after.
"""

import threading
from abc import abstractmethod
from contextlib import suppress
from itertools import count
from pathlib import Path

import numpy as np
import pandas as pd

from kotilo.core.errors import UserError, file_trouble
from kotilo.names import files
from kotilo.names.names import Names
from kotilo.names.record import Entry, Record, now
from kotilo.names.reviewed import (
    CHANCE,
    KEY,
    NAMED_BY,
    NO_MORE,
    OUTSIDE,
    SPOT_CHECK,
    TERMS,
    WEIGHT,
    Reviewed,
)
from kotilo.present.messages.review import Page
from kotilo.review.batch import Subject
from kotilo.review.names_file import ChangedMeanwhileError, NamesFile, Wanted
from kotilo.review.session import Session
from kotilo.review.work import Work
from kotilo.survey.predicted import Predictions


class LooseFile(Subject):
    def __init__(self, file: NamesFile) -> None:
        super().__init__(file.path, Record.beside(file.path))
        self.file, self.contents = file, file.read(at_once=True)
        self._written, self._writing = -1, threading.Lock()

    @abstractmethod
    def keys(self) -> pd.Series:
        """Return the key of each row of the file, or "" if it is of no specimen."""

    @abstractmethod
    def classes_in_file(self) -> set[str]:
        """Return those that a model's columns still name."""

    @abstractmethod
    def wanted(self, work: Work, names: Names) -> Wanted: ...

    def batch_names(self) -> list[str]:
        return [self.path.name]

    def is_written(self, session: Session) -> bool:
        return self._written == session.version

    def take_in(self, session: Session) -> None:
        rows = self.contents.rows.assign(key=self.keys())
        rows = files.with_unsaved(rows[rows["key"] != ""], self.path)
        with session.lock:
            session.catch_up()
            session.add(self._renamings(rows, session))
            typed = files.news(rows, session.names)
            session.add([files.in_todays_words(e, session.names) for e in typed])

    def reconcile(self, session: Session) -> None:
        with self._writing:
            try:
                with suppress(ChangedMeanwhileError):
                    self._reconcile(session)
                session.trouble = None
            except UserError as error:
                session.trouble = error.fact
            except OSError as error:
                error.filename, error.filename2 = self.path, None
                session.trouble = file_trouble(error)
            except Exception as error:  # A half-saved file can raise any library's.
                cause = repr(error)
                session.trouble = Page.UNREADABLE(source=self.path.name, cause=cause)

    def _reconcile(self, session: Session) -> None:
        if self.file.stamp() != self.contents.stamp:
            contents = self.file.read()
            with session.lock:
                self.contents = contents
                self.take_in(session)
                session.reopen()
        if self.is_written(session):
            return
        with session.lock:
            version, work = session.version, session.work()
        # What changes meanwhile raises the version, and so is written next time.
        wanted = self.wanted(work, session.names)
        self.contents = self.file.write(self.contents, wanted)
        files.journal_of(self.path).unlink(missing_ok=True)
        self._written = version

    def _renamings(self, rows: pd.DataFrame, session: Session) -> list[Entry]:
        """Return a renaming for each class that was replaced throughout the file."""
        became: dict[str, set[str]] = {}
        for _, name, entry in files.with_entries(rows, session.names):
            is_known = name in session.names.ever_called(entry)
            old = session.names.name_in(entry)
            became.setdefault(old, set()).add(old if is_known else name)
        present = {*rows["name"], NO_MORE}
        gone = {o: new for o, new in became.items() if len(new) == 1 and o not in new}
        present |= self.classes_in_file() if gone else set()
        return [
            Entry("rename", old, min(new), "", now())
            for old, new in gone.items()
            if old and old not in present and new != {NO_MORE}
        ]

    def name_cells(self, keys: pd.Series, names: Names) -> pd.DataFrame:
        """Return each row's `name` and stamp where they are to change, and its key."""
        with_names = keys[keys.isin(names.keys())]
        found = names.of(with_names).set_axis(with_names.index)
        # Until a conflict is settled, the file keeps what it has.
        found = found[~found["conflict"].astype(bool)]
        read = self.contents.rows["name"].reindex(found.index)
        name = found["name"][found["name"] != read]
        cells = {"name": name, NAMED_BY: found["stamps"], KEY: keys[keys != ""]}
        return pd.DataFrame(cells, keys.index, dtype=object)

    def unused(self, ending: str) -> Path:
        """Return a file beside this one, to which a command can write unasked."""
        numbers = (f"-{number}" if number > 1 else "" for number in count(1))
        names = (f"{self.path.stem}-{ending}{number}.csv" for number in numbers)
        return next(p for p in map(self.path.with_name, names) if not p.exists())


def rows_of(reviewed: Reviewed) -> pd.DataFrame:
    keys = "" if reviewed.keys is None else reviewed.keys
    cells = {"name": reviewed.names, "named_by": reviewed.named_by}
    return pd.DataFrame({"id": reviewed.ids, "key": keys, **cells}).astype(object)


def draw_cells(predictions: Predictions) -> pd.DataFrame:
    rows = predictions.rows
    return pd.DataFrame(
        {
            SPOT_CHECK: np.where(rows["turn"] == OUTSIDE, np.nan, rows["turn"]),
            CHANCE: predictions.chances(),
            WEIGHT: rows["weight"].astype(float),
            TERMS: rows["terms"].astype(object),
        }
    )
