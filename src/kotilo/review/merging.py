"""Taking a colleague's reviewed file into a study's record: its names and its draw."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import pandas as pd

from kotilo.core.errors import UserError
from kotilo.core.facts import Fact
from kotilo.names import files
from kotilo.names.names import Names, stamps_in
from kotilo.names.record import TIME, Entry, Record, now, this_user
from kotilo.names.reviewed import read_back
from kotilo.present.messages.review import Page
from kotilo.review.loose_file import rows_of
from kotilo.survey import recorded
from kotilo.survey.batches import keys_drawn
from kotilo.survey.new_data import Layout, Source
from kotilo.survey.predicted import Predictions
from kotilo.survey.predictions import as_written_in
from kotilo.tables.settings import FormatSettings
from kotilo.tables.table import read_table

UNKNOWN = "?"


def merge_file(path: Path, record: Record, who: str) -> tuple[int, list[Fact]]:
    """Return how many entries were new, and what to say. `who` typed the unsigned."""
    reviewed = read_back(read_table(path, FormatSettings()))
    own = _signed(Record.beside(path).entries(), who or UNKNOWN)
    if (reviewed.names == "").all() and not own:
        raise UserError(Page.NOT_MERGEABLE(path=path))
    if reviewed.keys is None or reviewed.ids is None:
        raise UserError(Page.NO_KEYS(path=path))
    rows, entries = rows_of(reviewed), record.entries()
    rows = rows[rows["key"] != ""]
    before, names = Names(entries), Names([*entries, *own])
    news = [
        files.in_todays_words(e, names) for e in files.news(rows, names, who or UNKNOWN)
    ]
    typed = [entry for entry in news if entry.details == files.TYPED]
    new = [*own, *(entry for entry in news if entry.details != files.TYPED)]
    new += _dated(typed, rows, names, path)
    if not who and (unsigned := {e.key for e in new if e.who == UNKNOWN}):
        raise UserError(Page.WHOSE(path=path, n=len(unsigned)))
    added = record.add(new)
    names.add(new)
    was, found = (each.of(rows["key"]).set_axis(rows.index) for each in (before, names))
    is_changed = (
        (was["name"] != "") & (was["name"] != found["name"]) & ~found["conflict"]
    )
    sizes = {
        Page.CHANGED: rows["key"][is_changed].nunique(),
        Page.OUTDATED: files.outdated(rows["name"], found),
    }
    notes = [code(n=n) for code, n in sizes.items() if n]
    return added, [*notes, *_take_draws(path, record, names, who or this_user())]


def _signed(entries: list[Entry], who: str) -> list[Entry]:
    """Return what a file's own record knows, with its typed names as `who`'s."""
    signed = {
        e.id: replace(e, who=e.who or who)
        for e in entries
        if e.kind == "name" or (e.kind in ("rename", "outline") and e.who)
    }
    ids = {old: entry.id for old, entry in signed.items()}
    return [
        replace(entry, replaces=tuple(ids.get(old, old) for old in entry.replaces))
        for entry in signed.values()
    ]


def _dated(
    typed: list[Entry], rows: pd.DataFrame, names: Names, path: Path
) -> list[Entry]:
    """Date typed names by the file's saving, not its merging, so that the later win.

    A copy's time may be that of the copying, so its contents have a say too.
    """

    def earlier(key: str, who: str) -> list[Entry]:
        return [
            e for e in names.history(key) if e.who == who and e.details == files.TYPED
        ]

    if all(e.name in map(names.name_in, earlier(e.key, e.who)) for e in typed):
        return []  # It has only names that were given before, and changed since.
    saved = min(datetime.fromtimestamp(path.stat().st_mtime, UTC).strftime(TIME), now())
    if all(earlier(e.key, e.who) for e in typed):
        # It names no further specimen, so it is no later than the names that it lacks.
        # Two names of one time are a conflict, which a person settles.
        people, empty = {e.who for e in typed}, rows["key"][rows["name"] == ""]
        keys = set(empty).intersection(names.keys()) - set(
            rows["key"].drop(empty.index)
        )
        lacked = (e for key in keys for e in names.opinions(key) if e.who in people)
        saved = min([saved, *(e.at for e in lacked if e.details == files.TYPED)])
    stamps = (at + "+" for cell in rows["named_by"] for _, at in stamps_in(cell))
    saved = max([saved, *stamps])
    dated = []
    for entry in typed:
        older = {e.id for e in names.history(entry.key) if e.at < saved}
        replaces = tuple(each for each in entry.replaces if each in older)
        dated.append(replace(entry, at=saved, replaces=replaces))
    return dated


def _take_draws(path: Path, record: Record, names: Names, who: str) -> Iterator[Fact]:
    """Record each draw that is begun and whole, unless its specimens are in another."""
    parts = list(Source(path).of_table(Layout()))
    written = [as_written_in(part, None) for part in parts]
    begun = []
    if all(written) and not any(p.written and p.written.is_label for p in parts):
        whole = Predictions.joined(list(filter(None, written)))
        is_named = np.concatenate([part.rows["name"] != "" for part in parts])
        is_answered = whole.is_asked & is_named
        begun = [
            (t, rows) for t, rows in whole.draws() if t.of and is_answered[rows].any()
        ]
    if not begun:
        yield Page.NO_DRAW()
    sizes = recorded.sizes(names)
    for terms, rows in begun:
        own, identity = whole.take(rows), recorded.identity_of(terms)
        others = (keys_drawn(record, each) for each in sizes if each != identity)
        if not own.is_whole(terms):
            yield Page.BROKEN_DRAW()
        elif not all(map(set(own.rows["key"]).isdisjoint, others)):
            yield Page.OTHER_DRAW()
        else:
            stated = dict(terms.renamed)
            now_called = {c: names.renamed(stated.get(c, c)) for c in own.probabilities}
            own = own.restated(terms, renamed=()).renamed(now_called.__getitem__)
            if terms.size > sizes.get(identity, 0):
                recorded.record_draw(record, "", own, who)
            yield Page.DRAW_TAKEN(n=own.specimens(own.is_asked))
