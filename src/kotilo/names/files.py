"""The names in a user's file, set against the record, which may know better.

Beside a name from the record, kotilo writes who gave it and when. That stamp tells a
name that a person has typed over from one that an older copy of the file still holds.
"""

import json
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from kotilo.core.errors import UserError
from kotilo.core.facts import Fact, some
from kotilo.core.text import as_saved, caseless_key, tidy
from kotilo.names.codes import Correction
from kotilo.names.names import Names, stamps_in
from kotilo.names.record import Entry, Record
from kotilo.names.reviewed import NO_MORE, read_back
from kotilo.specimens.codes import Dataset
from kotilo.tables.match import text_column
from kotilo.tables.table import CellTable

TYPED = '{"from": "file"}'


def news(rows: pd.DataFrame, names: Names, who: str = "") -> list[Entry]:
    """Return the entries that a file's rows add to the `names`.

    The rows have a `key`, `id`, `name` and `named_by`. `who` is the colleague whose
    file it is. Without one it is the user's own, and what they type settles conflicts.
    """
    given = _as_given(rows[rows["name"] != ""], names).drop_duplicates(["key", "name"])
    twice = set(given["key"][given["key"].duplicated()])
    emptied = set(names.keys()).intersection(rows["key"]) - set(given["key"])
    lacked = max((e.at for key in emptied for e in names.opinions(key)), default="")
    entries = []
    for key, specimen, cell, named_by in given[
        ["key", "id", "name", "named_by"]
    ].values:
        name, history = "" if cell == NO_MORE else cell, names.history(key)
        stamps = stamps_in(named_by)
        signed = {(e.who, e.at): e for e in history[::-1] if (e.who, e.at) in stamps}
        stamped = next(iter(signed.values()), None)
        agreed = names.name_in(stamped) if stamped else name
        entries += [
            Entry("name", key, agreed, *own, specimen=specimen)
            for own in stamps
            if own not in signed
        ]
        if stamps and not stamped:
            continue
        person = stamped.who if stamped else named_by
        typed = [e for e in history if e.details == TYPED and e.who in (who, person)]
        if stamped:
            typed = [e for e in typed if stamped.id in e.replaces]
        seen = [*typed, stamped] if stamped else typed
        same = [e for e in seen if _is_same(name, e.name, names.name_in(e))]
        # A person may type a former name again, but an older copy also lacks later
        # names. Rows of one specimen that disagree are for a person to settle.
        if same and not (
            history[-1] in typed
            and history[-1] not in same
            and lacked < max(e.at for e in same)
            and key not in twice
        ):
            continue
        person = who if stamped else person or who
        new = names.giving(key, name, person, settles=not who, specimen=specimen)
        replaces = (*new.replaces, *(e.id for e in signed.values()))
        entries.append(replace(new, replaces=replaces, details=TYPED))
    return entries


def in_todays_words(entry: Entry, names: Names) -> Entry:
    """An ok beside the model's name means the class, whatever it is called by now."""
    is_current = any(own.name == entry.name for own in names.holding("rename"))
    if entry.details != TYPED or is_current:
        return entry
    return replace(entry, name=names.renamed(entry.name))


def with_entries(rows: pd.DataFrame, names: Names) -> Iterator[tuple[int, str, Entry]]:
    """Yield the rows whose name was written from an entry, or taken in as one."""
    given = rows[rows["name"] != ""]
    for row, key, name, cell in given[["key", "name", "named_by"]].itertuples():
        stamps = stamps_in(cell)
        for entry in reversed(names.history(key)):
            is_own = (entry.who, entry.at) in stamps if cell else not entry.who
            if is_own and entry.name:
                yield row, name, entry
                break


def _as_given(rows: pd.DataFrame, names: Names) -> pd.DataFrame:
    """A file may lag behind the renamings, and its words must not pass for typed ones.

    A renaming changes all the cells of a class, and a person seldom most of them.
    """
    if not names.keys("rename"):
        return rows
    stale, lead = {}, Counter[str]()
    for row, name, entry in with_entries(rows, names):
        typed = (e.name for e in names.history(entry.key) if e.details == TYPED)
        if _is_same(name, entry.name, names.name_in(entry)):
            lead[entry.name] -= 1
        elif _is_same(name, *names.ever_called(entry)):
            is_retyped = name in typed and entry.details != TYPED
            lead[entry.name] += -1 if is_retyped else 1
            stale[row] = entry.name
    given = {row: name for row, name in stale.items() if lead[name] > 0}
    return rows.assign(name=pd.Series(given, rows.index, object).fillna(rows["name"]))


def resolved(rows: pd.DataFrame, file: Path | None, writes: bool) -> pd.DataFrame:
    """Return the rows' names as `Names.of` does, by the file and its record.

    If it `writes`, the record takes in what was typed, lest an older copy erase that.
    """
    record = Record.beside(file) if file else None
    names = Names(record.entries() if record else ())
    added = news(with_unsaved(rows, file) if file else rows, names)
    if record and writes:
        # A file on a read-only disk cannot lose them either.
        with suppress(OSError, UserError):
            record.add(added)
    names.add(added)
    found = names.of(rows["key"])
    given = rows[rows["name"] != ""]
    given = given[given["key"].duplicated(keep=False)]
    spellings = given["name"].map(caseless_key).groupby(given["key"]).nunique()
    disagree = rows["key"].isin(spellings.index[spellings > 1]).to_numpy()
    found.loc[disagree] = "", "", "", "", True
    return found


def changes(cells: pd.Series, names: pd.DataFrame, file: Path | None) -> list[Fact]:
    """Say where the `resolved` names are not those in the file's cells."""
    restored = int(((cells == "") & (names["name"] != "")).sum())
    changed = outdated(cells, names)
    sizes = {Correction.RESTORED: restored, Correction.CHANGED_SINCE: changed}
    return [code(n=n, file=file) for code, n in sizes.items() if n]


def outdated(cells: pd.Series, names: pd.DataFrame) -> int:
    """Count the cells that hold another name than the one that now holds."""
    differs = (cells.replace(NO_MORE, "") != names["name"]) & ~names["conflict"]
    pairs = zip(cells[differs], names["name"][differs], strict=True)
    return sum(bool(cell) and not _is_same(cell, name) for cell, name in pairs)


def journal_of(file: Path) -> Path:
    """Return where the page of kotilo 0.1 kept names until they were in the file."""
    return Path(f"{file.resolve()}.unsaved")


def with_unsaved(rows: pd.DataFrame, file: Path) -> pd.DataFrame:
    if not (journal := journal_of(file)).exists():
        return rows
    try:
        histories = dict(json.loads(journal.read_bytes()))
    except (ValueError, TypeError):
        raise UserError(Correction.DAMAGED_JOURNAL(path=journal)) from None
    names = [
        histories[id][-1] if name in histories.get(id, ()) else name
        for id, name in zip(rows["id"], rows["name"], strict=True)
    ]
    return rows.assign(name=names)


def _is_same(name: str, *others: str) -> bool:
    return caseless_key(as_saved(name)) in (caseless_key(as_saved(o)) for o in others)


@dataclass(frozen=True)
class Labelled:
    """`label`'s file. Only a person's names and columns are taken from it."""

    source: str
    rows: pd.DataFrame
    """`id`, `key` (the id, if the file has no keys), `name` and `named_by`."""
    columns: pd.DataFrame

    def joined(
        self, photos: pd.DataFrame
    ) -> tuple[pd.DataFrame, pd.DataFrame, list[Fact]]:
        """Return the rows and columns of the photos with these `id`s and `key`s."""
        rows = self.rows.drop_duplicates("key")
        places, by_id = (
            pd.Index(rows["key"]).get_indexer(own)
            for own in (photos["key"], photos["id"].map(tidy))
        )
        places = np.where(places < 0, by_id, places)
        is_named = (rows["name"] != "").to_numpy()
        if not is_named[places[places >= 0]].any():
            raise UserError(Dataset.NO_NAMES(source=self.source))
        lost = rows["id"][is_named & ~np.isin(np.arange(len(rows)), places)]
        notes = [Dataset.NAMES_LOST(source=self.source, ids=some(lost))]
        labels = np.where(places < 0, -1, rows.index[places])
        own, columns = (
            frame.reindex(labels).fillna("").set_axis(photos.index)
            for frame in (rows, self.columns)
        )
        return own, columns, notes if len(lost) else []


def of_label(table: CellTable, file: Path, writes: bool = False) -> Labelled:
    reviewed = read_back(table)
    cells = {"name": reviewed.names, "named_by": reviewed.named_by}
    rows = pd.DataFrame({"id": reviewed.ids, "key": reviewed.known_keys(), **cells})
    names = resolved(rows, file, writes)
    columns = {name: text_column(reviewed.table, name) for name in reviewed.table.names}
    return Labelled(
        table.source,
        rows.assign(name=names["name"], named_by=names["stamps"]),
        pd.DataFrame(columns, rows.index),
    )


def across_files(rows: pd.DataFrame) -> pd.DataFrame:
    """Return each row's name, given every `file`'s `name`, `who`, `at` and `conflict`.

    A name that says nothing of who gave it is its file's own opinion.
    """
    own = rows[["name", "who", "at", "conflict"]]
    if not (is_repeated := rows["key"].duplicated(keep=False)).any():
        return own
    given = rows[(rows["name"] != "") & is_repeated]
    who = given["who"].where(
        given["at"].astype(bool) & (given["who"] != ""), given["file"]
    )
    opinions = zip(given["key"], given["name"], who, given["at"], strict=True)
    names = Names(Entry("name", *opinion) for opinion in opinions)
    found = names.of(rows["key"])[own.columns]
    found = found.where(rows["key"].isin(given["key"]), own, axis=0)
    is_conflict = rows["key"].isin(rows["key"][found["conflict"] | own["conflict"]])
    return found.assign(name=found["name"].mask(is_conflict, ""), conflict=is_conflict)
