"""A survey's batch: its specimens once each, their names, and what named them."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from kotilo.core.errors import UserError
from kotilo.core.folders import UserFile
from kotilo.names.names import Names, stamps_in
from kotilo.names.outlines import mended
from kotilo.names.record import Entry, Record
from kotilo.names.reviewed import OUTSIDE, UNDRAWN
from kotilo.specimens.keys import photo_of
from kotilo.survey.batch_file import BatchFile, Opinion, Snapshot
from kotilo.survey.new_data import KeyBasis, Layout, Part, Source
from kotilo.survey.predicted import Predictions
from kotilo.survey.recorded import with_recorded
from kotilo.survey.training import Taught, judged_rows
from kotilo.tables.match import text_column
from kotilo.tables.table import TEXT

if TYPE_CHECKING:
    from kotilo.photos.measure.measurements import Measurements

Photos = tuple["Measurements", dict[str, str]]
"""Measured photos, and their content hashes by file."""
TABLE = "(table)"
"""Who gave a name that stands in a batch's table, unless that says."""


@lru_cache(1)
def entries_of(record: Snapshot) -> list[Entry]:
    entries = Record(Path(record.path)).entries(until=record.until)
    if [entry.id for entry in entries[-1:]] != [record.last] * bool(record.until):
        raise UserError(UserFile.CHANGED(path=record.path))
    return entries


def keys_drawn(record: Record, draw: str) -> list[str]:
    stored = pq.ParquetFile(pa.BufferReader(record.draw(draw)))
    return list(stored.read(["key"], use_threads=False)["key"].to_pylist())


def unit_of(key: str) -> str:
    """Return what planning knows a specimen by: its photo, or else its row."""
    return photo_of(key) or key


def read_whole(
    batch: BatchFile,
    record: Snapshot | None = None,
    photos: Photos | None = None,
    layout: Layout | None = None,
) -> Part:
    """Return every row. A `layout` may know more of photos than planning could."""
    own = Layout.model_validate_json(batch.layout)
    if photos:
        recorded = _recorded_keys(batch, record) if record else []
        return Source(Path(batch.path)).of_photos(*photos, layout or own, recorded)
    basis = KeyBasis.model_validate_json(batch.basis) if batch.basis else None
    parts = list(Source(Path(batch.path), batch.form, basis=basis).of_table(own))
    if not basis and (basis := parts[0].basis) and parts[0].written:
        # A predictions file has keys of its own, which a recorded basis would replace.
        return read_whole(batch.model_copy(update={"basis": basis.model_dump_json()}))
    return _joined(parts)


def counted_here(whole: Part, batch: BatchFile) -> Part:
    keys = whole.rows["key"]
    is_own = ~keys.duplicated()
    if batch.elsewhere:
        is_own &= ~keys.map(unit_of).isin(batch.elsewhere)
    return whole.take(np.flatnonzero(is_own))


def opinions_in(part: Part) -> list[Opinion]:
    """Return the names that a batch's own table gives."""
    rows = part.rows
    said = rows.assign(name=rows["name"].mask(rows["conflict"], rows["typed"]))
    said = said[said["name"] != ""][["key", "name", "stamps", "named_by"]]
    # Where the cell gives no time, reading has put the present one.
    found = (
        (key, name, who, at if at in cell else "")
        for key, name, stamps, cell in said.values
        for who, at in stamps_in(stamps) or [(TABLE, "")]
    )
    return list(dict.fromkeys(found))


def as_entries(opinions: Iterable[Sequence[str]]) -> list[Entry]:
    """Their ids follow from what they say, so a recorded name can overrule them."""
    return [Entry("name", key, name, who, at) for key, name, who, at in opinions]


def names_for(
    keys: Iterable[str], record: Snapshot, opinions: Iterable[Sequence[str]]
) -> Names:
    """Return what bears on these specimens, and on any others of their photos."""
    units = set(map(unit_of, keys))
    entries = [*entries_of(record), *as_entries(opinions)]
    return Names(e for e in entries if e.kind != "name" or unit_of(e.key) in units)


def as_drawn(
    rows: pd.DataFrame,
    batch: BatchFile,
    record: Snapshot,
    names: Names,
    fresh: Predictions | None = None,
) -> Predictions:
    """Return what the recorded draws say of the rows, and of the others the `fresh`."""
    if fresh is None:
        blank = rows[["key", "id"]].assign(predicted="", probability=np.nan, reason="")
        blank = blank.assign(turn=OUTSIDE, weight=np.nan, terms="")
        fresh = Predictions(blank, rows[[]])
    return with_recorded(fresh, Record(Path(record.path)), batch.draws, names)


def taught(
    batch: BatchFile,
    record: Snapshot,
    photos: Photos | None,
    layout: Layout,
    seed: int,
) -> Taught:
    whole = read_whole(batch, record, photos, layout if layout.features else None)
    part = counted_here(whole, batch)
    keys = part.rows["key"]
    names = names_for(keys, record, [*opinions_in(whole), *batch.borrowed])
    given, drawn = names.of(keys), as_drawn(part.rows, batch, record, names)
    is_named = (given["name"] != "").to_numpy()
    is_skipped = given["conflict"].to_numpy() | _skipped(drawn, is_named)
    seed = next((terms.seed for terms, _ in drawn.draws()), seed)
    return Taught(
        batch.name, part, given, judged_rows(keys, is_named, is_skipped, seed)
    )


def _recorded_keys(batch: BatchFile, record: Snapshot) -> list[str]:
    keys = [entry.key for entry in entries_of(record) if entry.kind == "name"]
    for draw in batch.draws:
        keys += keys_drawn(Record(Path(record.path)), draw)
    # A photo that a person has found empty must not take its former specimen's name.
    names = Names(entry for entry in entries_of(record) if entry.kind == "outline")
    empty = {photo for photo in names.keys("outline") if mended(names, photo) == []}
    return [key for key in keys if photo_of(key) not in empty] if empty else keys


def _skipped(drawn: Predictions, is_named: np.ndarray) -> np.ndarray:
    """Return the rows that a draw could not ask for, or that a person went past."""
    turns, is_skipped = drawn.rows["turn"].to_numpy(), np.zeros(len(drawn), bool)
    for _, rows in drawn.draws():
        is_skipped[rows] = ~drawn.is_measured[rows]
        asked = rows[turns[rows] > UNDRAWN]
        asked = asked[turns[asked].argsort()]
        # The person has come as far as most of the turns have names.
        reached = np.append(0, np.where(is_named[asked], 1, -1).cumsum()).argmax()
        is_skipped[asked[:reached]] = True
    return is_skipped & ~is_named


def _joined(parts: Sequence[Part]) -> Part:
    """Put a long table's parts together. Numbers in one may be text in another."""
    tables = [part.table for part in parts]
    if len(tables) == 1:
        return replace(parts[0], written=None)
    cells = {}
    for name in tables[0].names:
        own = [table.cells[name] for table in tables]
        if len({column.dtype for column in own}) > 1:
            own = [text_column(table, name).astype(TEXT) for table in tables]
        cells[name] = pd.concat(own, ignore_index=True)
    places = np.concatenate([table.places for table in tables])
    return replace(
        parts[0],
        table=replace(tables[-1], cells=pd.DataFrame(cells), places=places),
        rows=pd.concat([part.rows for part in parts], ignore_index=True),
        notes=list(dict.fromkeys(note for part in parts for note in part.notes)),
        written=None,
    )
