"""What a record's entries come to: each specimen's name, or a conflict."""

import re
from collections.abc import Iterable

import pandas as pd

from kotilo.core.text import caseless_key
from kotilo.names.record import Entry, Kind, now

AND = " | "
"""Stands between the people who gave one name, and between their stamps."""
_STAMP = re.compile(r"(.*?),? ?(\d{4}-\d\d-\d\dT[\d:.]+Z\+*)(?: \| |$)", re.DOTALL)


def stamp(who: str, at: str) -> str:
    """Return one person's part of the cell `named_by`."""
    return f"{who}, {at}" if who and at else who


def stamps_in(cell: str) -> list[tuple[str, str]]:
    """Return who and when. A cell that gives no time has none."""
    return _STAMP.findall(cell)


class Names:
    """The result does not depend on the order in which the entries are added."""

    def __init__(self, entries: Iterable[Entry] = ()) -> None:
        self._by_key: dict[Kind, dict[str, dict[str, Entry]]] = {}
        self._replaced: set[str] = set()
        self._renamings: list[Entry] = []
        self.add(entries)

    def add(self, entries: Iterable[Entry]) -> None:
        for entry in entries:
            of_kind = self._by_key.setdefault(entry.kind, {})
            of_kind.setdefault(entry.key, {})[entry.id] = entry
            self._replaced.update(entry.replaces)
        self._renamings = [entry for entry in self.holding("rename") if entry.name]

    def keys(self, kind: Kind = "name") -> list[str]:
        return list(self._by_key.get(kind, {}))

    def history(self, key: str, kind: Kind = "name") -> list[Entry]:
        """Return all that was ever said of it, the oldest first."""
        return _in_order(self._by_key.get(kind, {}).get(key, {}).values())

    def holding(self, kind: Kind) -> list[Entry]:
        """Return the entries of a kind that nothing replaces, the oldest first."""
        of_kind = self._by_key.get(kind, {}).values()
        every = (entry for own in of_kind for entry in own.values())
        return _in_order(entry for entry in every if entry.id not in self._replaced)

    def opinions(self, key: str) -> list[Entry]:
        """Return each person's latest name, unless it was taken back or overruled."""
        history = self.history(key)
        latest = {entry.who: entry.at for entry in history}
        # Two share a time if one was typed over the other in a copy of a file.
        said = (e for e in history if e.at == latest[e.who])
        return [e for e in said if e.name and e.id not in self._replaced]

    def renamed(self, name: str, since: str = "") -> str:
        """Return what a class that was so called at some time is called now."""
        for renaming in self._renamings:
            if renaming.at > since and renaming.key == name:
                name = renaming.name
        return name

    def name_in(self, entry: Entry) -> str:
        return self.renamed(entry.name, entry.at)

    def ever_called(self, entry: Entry) -> set[str]:
        """Return all the names of its class, also by renamings that were undone."""
        names, of_kind = {entry.name}, self._by_key.get("rename", {}).values()
        for renaming in _in_order(e for own in of_kind for e in own.values()):
            if renaming.at > entry.at and renaming.key in names and renaming.name:
                names.add(renaming.name)
        return names

    def is_conflict(self, key: str) -> bool:
        return len({caseless_key(self.name_in(e)) for e in self.opinions(key)}) > 1

    def conflicts(self) -> list[str]:
        named = self._by_key.get("name", {})
        return [k for k, own in named.items() if len(own) > 1 and self.is_conflict(k)]

    def of(self, keys: Iterable[str]) -> pd.DataFrame:
        """Return each key's `name`, `who`, `at`, `stamps` and `conflict`.

        All who gave the name are credited, and `at` is the last one's time. Until a
        conflict is settled, the specimen has no name.
        """
        keys, rows = pd.Index(keys, dtype=object), {}
        for key in self._by_key.get("name", {}).keys() & set(keys):
            if self.is_conflict(key):
                rows[key] = "", "", "", "", True
            elif opinions := self.opinions(key):
                last, people = opinions[-1], {e.who: e.at for e in opinions if e.who}
                stamps = AND.join(map(stamp, people, people.values()))
                rows[key] = self.name_in(last), AND.join(people), last.at, stamps, False
        found = pd.DataFrame([*rows.values(), ("", "", "", "", False)])
        places = pd.Index(list(rows), dtype=object).get_indexer(keys)
        found = found.iloc[places].reset_index(drop=True)
        return found.set_axis(["name", "who", "at", "stamps", "conflict"], axis=1)

    def giving(
        self, key: str, name: str, who: str, settles: bool = False, **where: str
    ) -> Entry:
        """Return the entry for a name given now. It `settles` by overruling others."""
        history = self.history(key)
        replaced = tuple(e.id for e in history if settles or e.who in (who, ""))
        # The latest must win, also after a colleague's clock that ran ahead.
        latest = max((e.at for e in history if e.who == who), default="")
        at = now() if now() > latest else latest + "+"
        return Entry("name", key, name, who, at, replaced, **where)


def _in_order(entries: Iterable[Entry]) -> list[Entry]:
    return sorted(entries, key=lambda entry: (entry.at, entry.id))
