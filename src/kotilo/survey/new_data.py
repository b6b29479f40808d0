"""A batch of new specimens, with their keys and names: any table, or photos."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from pydantic import BaseModel

from kotilo.core.errors import UserError
from kotilo.core.facts import Fact
from kotilo.core.spool import Spool
from kotilo.core.text import fold
from kotilo.model.model import Card, Model, Origin
from kotilo.names import files
from kotilo.names.codes import Correction
from kotilo.names.names import Names
from kotilo.names.outlines import given_outlines
from kotilo.names.record import Record
from kotilo.names.reviewed import Reviewed, is_label_file, read_back
from kotilo.photos.kind import holds_photos
from kotilo.photos.learned.columns import PACKED
from kotilo.photos.listing import list_photos, printable
from kotilo.photos.settings import FEATURES, POSITION_FEATURES, PhotoSettings
from kotilo.specimens import photo_specimens
from kotilo.specimens.checks import file_findings
from kotilo.specimens.expected import Expected, chunks_like
from kotilo.specimens.keys import Fingerprints, key_columns, photo_keys
from kotilo.specimens.name_parts import with_absent_parts
from kotilo.specimens.photo_findings import photo_findings
from kotilo.specimens.prepare import photo_column
from kotilo.specimens.views import new_animals
from kotilo.survey import new_photos
from kotilo.survey.codes import NewData
from kotilo.survey.label_column import LabelColumn, with_labels
from kotilo.survey.predicted import Terms
from kotilo.tables import folder
from kotilo.tables.match import find_column, match_labels, need_column, text_column
from kotilo.tables.settings import FormatSettings
from kotilo.tables.table import CellTable, read_table

if TYPE_CHECKING:
    from kotilo.photos.measure.measurements import Measurements

OF_PHOTOS = key_columns([name for name in FEATURES if name not in POSITION_FEATURES])


class Layout(BaseModel, frozen=True):
    """How the named specimens were read, and so how new ones are."""

    origin: Origin = Origin()
    features: list[str] = []
    classes: list[str] = []

    @classmethod
    def of(cls, card: Card | None) -> "Layout":
        if card is None:
            return cls()
        features = [feature.name for feature in card.own_features]
        return cls(origin=card.data, features=features, classes=card.classes)


class KeyBasis(BaseModel, frozen=True):
    """What a table's keys were made of. A survey records it, so that they stay."""

    columns: list[str]
    id: str = ""
    scopes: dict[str, str] = {}
    """Each file's, for `Fingerprints.keys`. A lone table's is under ""."""


@dataclass(frozen=True)
class Part:
    """Some of a batch's rows. A long table comes in several parts."""

    table: CellTable
    rows: pd.DataFrame
    """`id`, `key`, `file` (of several tables), and a person's names as `Names.of` gives
    them. `typed` is the name in the row's own cell."""
    notes: list[Fact] = field(default_factory=list)
    written: Reviewed | None = None
    """What a model wrote, if the table holds that."""
    photos: "Measurements | None" = None
    redundant: str | None = None
    """The table's own column `id`, if it gave the ids and no model reads it."""
    basis: KeyBasis | None = None
    classes: Sequence[str] = ()
    """Those that it was read for."""

    def take(self, rows: np.ndarray) -> "Part":
        own = self.rows.iloc[rows].reset_index(drop=True)
        return replace(self, table=self.table.take(rows), rows=own, written=None)


@dataclass(frozen=True)
class Source:
    path: Path
    form: FormatSettings = field(default_factory=FormatSettings)
    id: str | None = None
    metadata: str | None = None
    cores: int = 1
    basis: KeyBasis | None = None
    """With one, keys are made anew, also where the table has them."""
    earlier: Path | None = None
    """A file that is about to be replaced, whose record may have names for these."""
    keeps_names: bool = False
    """Whether the file's hidden record may be written to."""
    name: str = ""
    """What to call the batch, if not by its path."""
    label: str | None = None
    """The column of labels, if it is not called as in training."""

    def parts(self, model: Model | None) -> Iterator[Part]:
        layout = Layout.of(model.card if model else None)
        if not holds_photos(self.path):
            yield from self.of_table(layout)
            return
        from kotilo.photos.decode.content import content_hashes
        from kotilo.photos.learned.folder import describe_folder

        if model is None or model.card.data.photos is None:
            raise UserError(NewData.MODEL_OF_TABLE(path=self.path))
        settings = PhotoSettings.of_model(model.card.data.photos)
        photos = [photo.file for photo in list_photos(self.path)]
        found = content_hashes((self.path / file for file in photos), self.cores)
        hashes = dict(zip(map(printable, photos), found, strict=True))
        recorded = Record.beside(self.earlier).entries() if self.earlier else []
        mended = given_outlines(Names(recorded), hashes)
        measured = describe_folder(
            self.path, settings, model.network, self.cores, outlines=mended
        )
        yield self.of_photos(measured, hashes, layout, (e.key for e in recorded))

    def of_table(self, layout: Layout) -> Iterator[Part]:
        """Keys and names wait for the last row, as any two rows may be one specimen."""
        origin, held, prints, before = layout.origin, [], [], 0
        basis, is_ours, labels = self.basis, False, []
        form = self.form.model_copy(update={"missing": tuple(origin.missing)})
        expected = Expected(
            layout.features,
            layout.classes,
            origin.label,
            origin.group,
            origin.id,
            origin.arrangement,
        )
        with Spool() as waiting:
            for chunk in chunks_like(self.path, form, expected):
                part = self._unkeyed(chunk, layout, before, basis)
                basis, is_ours = part.basis, is_ours or part.written is not None
                assert basis
                waiting.put(replace(part, rows=pd.DataFrame()))
                held.append(part.rows)
                labels.append(self._labels(part.table, layout))
                if len(keyless := np.flatnonzero(part.rows["key"] == "")):
                    own = _fingerprints(part.table, basis, layout.features)
                    prints.append(own.take(keyless))
                before += len(chunk)
            assert basis
            rows = pd.concat(held, ignore_index=True)
            held.clear()
            if prints:
                rows["key"], basis = _keys(rows, Fingerprints.joined(prints), basis)
            # Only kotilo's own files get a record beside them.
            paths = self._paths(rows["file"])
            rows, notes = self._with_names(rows, paths, self.keeps_names and is_ours)
            rows, said = with_labels(rows, labels, layout.classes, is_ours)
            notes += said
            renamings = {
                name: Names(entries)
                for name, path in paths.items()
                if path and (entries := Record.beside(path).renamings())
            }
            start = 0
            for part in waiting:
                named = rows[start : start + len(part.table)].reset_index(drop=True)
                start += len(named)
                part = replace(part, rows=named, notes=notes + part.notes, basis=basis)
                yield _with_renamings(part, renamings)

    def of_photos(
        self,
        measured: "Measurements",
        hashes: dict[str, str],
        layout: Layout,
        recorded: Iterable[str] = (),
    ) -> Part:
        """Take the photos' content `hashes` by file, and the keys that have names."""
        frame = new_photos.with_unmeasured(measured)
        ids, boxes = frame.pop("id"), np.vstack(frame.pop("box"))
        notes = [finding.fact for finding in photo_findings(measured)]
        rows = pd.DataFrame({"id": ids, "file": "", "name": "", "named_by": ""})
        listed = read_table(self.metadata, self.form) if self.metadata else None
        if listed is not None and is_label_file(listed):
            given = files.of_label(listed, Path(self.metadata or ""), self.keeps_names)
            recorded = [*recorded, *given.rows["key"]]
        recorded = list(recorded)
        rows["key"] = photo_keys(frame["file"].map(hashes), boxes, recorded)
        if listed is not None and is_label_file(listed):
            own, columns, lost = given.joined(rows)
            names = match_labels(own["name"], layout.classes, layout.origin.merge)
            rows = rows.assign(name=names, named_by=own["named_by"])
            frame = new_photos.with_samples(frame)
            frame = photo_specimens.with_columns(frame, columns)
            notes += lost
        else:
            frame = new_photos.with_folders(
                frame, layout.origin, layout.classes, layout.features
            )
            if listed is not None:
                frame, gaps = photo_specimens.join_metadata(frame, listed)
                notes += [finding.fact for finding in gaps]
        origin = layout.origin
        groups = [p for p in origin.arrangement.name_parts if p.name == origin.group]
        table = with_absent_parts(CellTable.of(frame, self.path.name), groups)
        # Of an animal's views, one that has been named or drawn keeps standing for it.
        is_known = (rows["key"].isin(recorded) | (rows["name"] != "")).to_numpy()
        table, shown = new_animals(table, origin.arrangement, layout.classes, is_known)
        rows, notes = rows.iloc[shown].reset_index(drop=True), notes + table.notes
        if PACKED in frame:  # Last, where its long cells hide nothing.
            table.cells[PACKED] = table.cells.pop(PACKED)
        rows, said = self._with_earlier(
            _joined(rows, files.resolved(rows, None, False))
        )
        labels = self._labels(table, layout)
        if not labels and "Class" not in (origin.group, *layout.features):
            labels = self._labels(table, layout, "Class")  # Folders named as classes.
        rows, of_labels = with_labels(rows, [labels], layout.classes)
        notes += said + of_labels
        return Part(table, rows, notes, photos=measured, classes=layout.classes)

    def keys_of(self, table: CellTable, layout: Layout) -> tuple[pd.Series, KeyBasis]:
        """Return the keys that a table in memory would get as a batch."""
        part = self._unkeyed(table, layout, 0, self.basis)
        assert part.basis
        if not len(keyless := np.flatnonzero(part.rows["key"] == "")):
            return part.rows["key"], part.basis
        prints = _fingerprints(part.table, part.basis, layout.features)
        return _keys(part.rows, prints.take(keyless), part.basis)

    def _unkeyed(
        self, chunk: CellTable, layout: Layout, before: int, basis: KeyBasis | None
    ) -> Part:
        origin, reviewed = layout.origin, read_back(chunk, layout.classes)
        read = [*layout.features, origin.label, origin.group or ""]
        is_spare = "id" not in map(fold, read)
        table, ids, column = reviewed.table, reviewed.ids, ""
        if ids is None:
            column = self._id_column(chunk, origin.id)
            ids = pd.Series(np.arange(1, len(table) + 1) + before).astype(str)
            ids = text_column(table, column) if column else ids
        elif is_spare and not find_column(table, "id"):
            table, column = reviewed.table_with_ids(), "id"
        basis = basis or KeyBasis(
            columns=origin.key_columns
            or key_columns(layout.features or _numeric(table, column)),
            id=column or self._id_column(table, origin.id),
        )
        # A photo's name is no part of its key, as it may be renamed.
        if photo_column(table) and set(OF_PHOTOS) <= set(table.names):
            basis = KeyBasis(columns=OF_PHOTOS, scopes=basis.scopes)
        keys = reviewed.known_keys()
        is_kept = keys is not None and (photo_column(table) or not self.basis)
        is_stacked = chunk.origin and chunk.origin[-1] in chunk.names
        rows = {
            "id": ids,
            "key": keys if is_kept else "",
            "file": text_column(chunk, chunk.origin[-1]) if is_stacked else "",
            "name": match_labels(reviewed.names, layout.classes, origin.merge),
            "named_by": reviewed.named_by,
        }
        return Part(
            table,
            pd.DataFrame(rows).astype({name: object for name in rows if name != "id"}),
            [finding.fact for finding in file_findings(table)],
            None if reviewed.predicted is None else reviewed,
            redundant=column if is_spare and fold(column) == "id" else None,
            basis=basis,
            classes=layout.classes
            or list(getattr(reviewed.probabilities, "columns", ())),
        )

    def _labels(
        self, table: CellTable, layout: Layout, column: str = ""
    ) -> LabelColumn | None:
        name = column or self.label or layout.origin.label
        return LabelColumn.of(
            table, name, layout.origin, layout.classes, layout.features
        )

    def _id_column(self, table: CellTable, trained_with: str | None) -> str:
        if self.id:
            return need_column(table, self.id, "--id")
        usual = "id", "object_id", photo_specimens.ID, "file"
        for name in filter(None, (trained_with, *usual)):
            if (column := find_column(table, name)) and column not in table.origin:
                return column
        return ""

    def _paths(self, names: pd.Series) -> dict[str, Path | None]:
        """Return the file that each cell of the column `file` stands for."""
        tables = folder.list_tables(self.path) if self.path.is_dir() else []
        return {
            name: _among(tables, name, self.path) if tables else self.path
            for name in names.unique()
        }

    def _with_names(
        self, rows: pd.DataFrame, paths: dict[str, Path | None], writes: bool
    ) -> tuple[pd.DataFrame, list[Fact]]:
        """Set the names in the cells against those in each file's record."""
        found, notes = [], []
        for name, own in rows.groupby("file"):
            file = paths[str(name)]
            found.append(files.resolved(own, file, writes).set_axis(own.index))
            notes += files.changes(own["name"], found[-1], file)
        rows, kept = self._with_earlier(_joined(rows, pd.concat(found)))
        return rows, notes + kept

    def _with_earlier(self, rows: pd.DataFrame) -> tuple[pd.DataFrame, list[Fact]]:
        """Give unnamed rows the names that they had in the file that is replaced."""
        if not self.earlier or not (entries := Record.beside(self.earlier).entries()):
            return rows, []
        before = Names(entries).of(rows["key"])
        is_open = (rows["name"] == "") & (rows["typed"] == "") & ~rows["conflict"]
        if not (is_kept := is_open & (before["name"] != "")).any():
            return rows, []
        rows = rows.assign(**rows[before.columns].mask(is_kept, before, axis=0))
        return rows, [Correction.KEPT(n=is_kept.sum(), file=self.earlier)]


def carried(table: CellTable, name: str) -> pd.Series:
    if table.cells[name].dtype == np.float64:
        return table.cells[name]
    if "," in table.notation.marks and not len(table.numbers(name).strays):
        # The file that is written has decimal points throughout.
        return table.cells[name].astype(str).str.replace(",", ".")
    return table.cells[name].astype(str)


def _joined(rows: pd.DataFrame, names: pd.DataFrame) -> pd.DataFrame:
    return rows.rename(columns={"name": "typed"}).join(names)


def _with_renamings(part: Part, recorded: dict[str, Names]) -> Part:
    """A file's terms say which classes are renamed, but its record may know better."""
    written = part.written
    if not recorded or not written or written.predicted is None or written.is_label:
        return part
    classes = getattr(written.probabilities, "columns", part.classes)
    cells = written.predicted["terms"].to_numpy(object, copy=True)
    for (file, cell), rows in part.rows.groupby(["file", cells]).indices.items():
        if (names := recorded.get(file)) and (terms := Terms.read(cell)):
            now_called = dict(terms.renamed)
            for name in sorted({*names.keys("rename")} & {*classes}):
                now_called[name] = names.renamed(name)
            pairs = tuple((old, new) for old, new in now_called.items() if old != new)
            cells[rows] = terms.model_copy(update={"renamed": pairs}).cell
    predicted = written.predicted.assign(terms=cells)
    return replace(part, written=replace(written, predicted=predicted))


def _numeric(table: CellTable, but: str) -> list[str]:
    """Without a model, any column of numbers may be a measurement."""
    table = table.take(np.arange(min(len(table), 1000)))
    return [n for n in table.names if n != but and not len(table.numbers(n).strays)]


def _keys(
    rows: pd.DataFrame, prints: Fingerprints, basis: KeyBasis
) -> tuple[pd.Series, KeyBasis]:
    """Fill in the keys that are empty, whose rows the `prints` are of."""
    keys, scopes = rows["key"].to_numpy(object, copy=True), dict(basis.scopes)
    keyless = np.flatnonzero(keys == "")
    for file, places in rows.iloc[keyless].groupby("file").indices.items():
        own = prints.take(places)
        keys[keyless[places]] = own.keys(scopes.setdefault(file, own.content))
    return pd.Series(keys, dtype=object), basis.model_copy(update={"scopes": scopes})


def _among(tables: list[str], name: str, path: Path) -> Path | None:
    """Return the file of a folder that the column `file` calls by this name."""
    for table in tables:
        if any(
            f"/{t}".endswith(f"/{name}") for t in (table, folder.without_suffix(table))
        ):
            return path / table
    return path / tables[0] if len(tables) == 1 else None


def _fingerprints(
    table: CellTable, basis: KeyBasis, features: Sequence[str]
) -> Fingerprints:
    measured = pd.DataFrame(index=range(len(table)))
    for name in basis.columns:
        if column := find_column(table, name):
            read = table.numbers(column)
            measured[name] = read.values
            if len(read.strays) and np.isnan(read.values).all():
                measured[name] = match_labels(text_column(table, column), [], {})
    used = set(map(fold, [*features, *basis.columns, *table.origin]))
    others = [name for name in table.names if fold(name) not in used]
    ids = text_column(table, basis.id) if basis.id else None
    return Fingerprints.of(measured, ids, table.cells[others])
