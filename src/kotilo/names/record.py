"""The record, names.sqlite: who gave which specimen which name, and the draws.

It only grows. Undoing, settling and renaming are entries too, so two copies are merged
by putting their entries together. docs/record.md gives the format.
"""

import getpass
import hashlib
import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Literal

from kotilo.core.errors import UserError
from kotilo.core.locks import sqlite_address
from kotilo.names.codes import Recorded

FILE = "names.sqlite"
FORMAT = 1
APPLICATION = int.from_bytes(b"koti")
SECONDS_TO_WAIT = 60
TIME = "%Y-%m-%dT%H:%M:%S.%fZ"
_TABLES = {
    "entries": """(number INTEGER PRIMARY KEY, id TEXT UNIQUE NOT NULL,
        kind TEXT NOT NULL, key TEXT NOT NULL, name TEXT NOT NULL, who TEXT NOT NULL,
        at TEXT NOT NULL, replaces TEXT NOT NULL, batch TEXT NOT NULL,
        specimen TEXT NOT NULL, details TEXT NOT NULL)""",
    "draws": "(id TEXT PRIMARY KEY, rows BLOB NOT NULL)",
}
_SAID = "kind", "key", "name", "who", "at", "batch", "specimen", "details"
_FIELDS = ", ".join([*_SAID, "replaces"])

Kind = Literal["name", "rename", "outline", "batch", "draw"]


@dataclass(frozen=True)
class Entry:
    kind: Kind
    key: str
    """What it is about: a specimen, a class's old name, a photo, a batch or a draw."""
    name: str
    """The class, or "" to take a name back."""
    who: str
    """Empty if it was typed into a file that does not say by whom."""
    at: str
    """As `now` gives it, or "" if a file did not say."""
    replaces: tuple[str, ...] = ()
    """The ids of the entries that no longer hold."""
    batch: str = ""
    specimen: str = ""
    """With `batch`, where a person can find the specimen. Only `key` identifies it."""
    details: str = ""
    """JSON, for the kinds that need more."""

    @cached_property
    def id(self) -> str:
        said = json.dumps([self.kind, self.key, self.name, self.who, self.at])
        return hashlib.sha256((said + self.details).encode()).hexdigest()[:20]


def now() -> str:
    return datetime.now(UTC).strftime(TIME)


def this_user() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        return "?"


@dataclass(frozen=True)
class Record:
    """Reading makes no file, and a record that does not exist is empty."""

    path: Path

    @classmethod
    def of_study(cls, folder: Path) -> "Record":
        return cls(folder / FILE)

    @classmethod
    def beside(cls, file: Path) -> "Record":
        """Return the hidden record of a predictions file, or of `label`'s file."""
        return cls(file.with_name(f".{file.name}.kotilo") / FILE)

    def entries(self, after: int = 0, until: int | None = None) -> list[Entry]:
        """Return them in the order of their arrival, in which they count from 1."""
        most = -1 if until is None else max(until - after, 0)
        return self._where("number > ? ORDER BY number LIMIT ?", after, most)

    def renamings(self) -> list[Entry]:
        return self._where("kind = 'rename'")

    def _where(self, condition: str, *values: int) -> list[Entry]:
        query = f"SELECT {_FIELDS} FROM entries WHERE {condition}"
        with self._reading() as database:
            rows = database.execute(query, values).fetchall() if database else []
        return [
            Entry(replaces=tuple(ids.split()), **dict(zip(_SAID, said, strict=True)))
            for *said, ids in rows
        ]

    def draw(self, identity: str) -> bytes:
        """Return the Parquet table that an entry of the kind `draw` stands for."""
        with self._reading() as database:
            assert database
            query = "SELECT rows FROM draws WHERE id = ?"
            return bytes(database.execute(query, [identity]).fetchone()[0])

    def add(
        self, entries: Iterable[Entry], draws: Iterable[tuple[str, bytes]] = ()
    ) -> int:
        """Put these on the disk, all or none, and return how many entries were new."""
        rows = [(e.id, *map(vars(e).get, _SAID), " ".join(e.replaces)) for e in entries]
        if not rows:
            return 0
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self._connected("rwc") as database:
            database.execute("BEGIN IMMEDIATE")
            if not self._is_begun(database):
                _begin(database)
            database.executemany("INSERT OR IGNORE INTO draws VALUES (?, ?)", draws)
            insert = f"INSERT OR IGNORE INTO entries (id, {_FIELDS}) VALUES "
            added = database.executemany(insert + f"(?{', ?' * 9})", rows).rowcount
            database.execute("COMMIT")
        return added

    def merge(self, other: "Record") -> int:
        entries = other.entries()
        drawn = dict.fromkeys(entry.key for entry in entries if entry.kind == "draw")
        return self.add(entries, [(each, other.draw(each)) for each in drawn])

    @contextmanager
    def _reading(self) -> Iterator[sqlite3.Connection | None]:
        if not self.path.exists():
            yield None
            return
        # Not "ro", which could not roll back what a killed writer left half done.
        with self._connected("rw") as database:
            database.execute("BEGIN")
            yield database if self._is_begun(database) else None

    @contextmanager
    def _connected(self, mode: str) -> Iterator[sqlite3.Connection]:
        address = f"{sqlite_address(self.path)}?mode={mode}"
        try:
            with closing(
                sqlite3.connect(
                    address, SECONDS_TO_WAIT, isolation_level=None, uri=True
                )
            ) as database:
                yield database
        except sqlite3.OperationalError as error:
            raise UserError(Recorded.UNUSABLE(path=self.path, cause=error)) from None
        except sqlite3.DatabaseError as error:
            raise UserError(Recorded.DAMAGED(path=self.path, cause=error)) from None

    def _is_begun(self, database: sqlite3.Connection) -> bool:
        application, version, schema = (
            database.execute(f"PRAGMA {name}").fetchone()[0]
            for name in ("application_id", "user_version", "schema_version")
        )
        if schema and application != APPLICATION:
            raise UserError(Recorded.FOREIGN(path=self.path))
        if version > FORMAT:
            raise UserError(Recorded.NEWER(path=self.path, format=version))
        return bool(schema)


def _begin(database: sqlite3.Connection) -> None:
    database.execute(f"PRAGMA application_id = {APPLICATION}")
    database.execute(f"PRAGMA user_version = {FORMAT}")
    for table, columns in _TABLES.items():
        database.execute(f"CREATE TABLE {table} {columns}")
        for change in ("UPDATE", "DELETE"):
            database.execute(
                f"CREATE TRIGGER no_{change}_{table} BEFORE {change} ON {table} "
                "BEGIN SELECT RAISE(ABORT, 'grows only'); END"
            )
