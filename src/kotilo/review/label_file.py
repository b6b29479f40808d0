"""The file of `kotilo label`: photos that are named from nothing."""

from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from pydantic import TypeAdapter

from kotilo.core.errors import UserError
from kotilo.core.facts import some
from kotilo.core.text import tidy
from kotilo.names.names import Names
from kotilo.names.outlines import given_outlines, photo_key
from kotilo.names.record import Record
from kotilo.names.reviewed import (
    FINAL,
    KEY,
    NAMED_BY,
    OF_LABEL,
    OUTSIDE,
    TERMS,
    is_label_file,
    read_back,
)
from kotilo.photos.cache import PhotoCache
from kotilo.photos.decode.content import content_hashes
from kotilo.photos.learned.folder import describe_folder
from kotilo.photos.learned.network import Network
from kotilo.photos.listing import Photo, list_photos, printable
from kotilo.photos.measure.measurements import Measurements
from kotilo.photos.settings import PhotoSettings
from kotilo.present.messages.review import Page
from kotilo.review.batch import Batch, Said
from kotilo.review.loose_file import LooseFile, draw_cells, rows_of
from kotilo.review.names_file import NamesFile, Wanted
from kotilo.review.pictures import Pictures
from kotilo.review.session import Session
from kotilo.review.space import Space
from kotilo.review.work import Work
from kotilo.specimens import photo_specimens
from kotilo.specimens.keys import photo_keys, photo_of
from kotilo.specimens.prepare import DOUBT
from kotilo.survey import recorded
from kotilo.survey.predicted import Predictions
from kotilo.tables.match import find_column, text_column
from kotilo.tables.table import CellTable
from kotilo.tables.write import write

ID, NAME, SUGGESTED, PROBABILITY = OF_LABEL


@dataclass(frozen=True)
class Folder:
    path: Path
    settings: PhotoSettings
    network: Network | None = None
    cores: int = 1
    cache: Path | None = None

    def measured(self, names: Names) -> tuple[Measurements, dict[str, str]]:
        """Return its specimens as a person has mended them, and its photos' hashes."""
        hashes = self._hashes(list_photos(self.path))
        how = self.settings, self.network, self.cores, self.cache
        mended = given_outlines(names, hashes)
        measured = describe_folder(self.path, *how, mended, teaches=True)
        measured.check_any(self.path)
        return measured, hashes

    def check_file(self, path: Path) -> None:
        """Refuse a file of names that is about other photos, before any is measured."""
        if not path.exists():
            return
        rows = names_file(path).read(at_once=True).rows
        hashes = self._hashes(list_photos(self.path))
        by_content = rows["key"].map(photo_of).isin(map(photo_key, hashes.values()))
        files = {tidy(printable(file)) for file in hashes}
        by_name = photo_specimens.files_of(rows[ID]).isin(files)
        if not by_content.where(rows["key"] != "", by_name).any():
            where = {"source": path.name, "folder": self.path}
            raise UserError(Page.OTHER_PHOTOS(id=rows[ID][0], **where))

    def _hashes(self, photos: list[Photo]) -> dict[str, str]:
        recipe, form = "content", TypeAdapter(str)
        with closing(PhotoCache(self.cache)) as cache:
            known = cache.recall(recipe, form, photos)
            new = [photo for photo in photos if photo not in known]
            found = content_hashes((self.path / p.file for p in new), self.cores)
            for photo, own in zip(new, found, strict=True):
                cache.keep(recipe, form, photo, known.setdefault(photo, own))
        return {photo.file: own for photo, own in known.items()}


def names_file(path: Path) -> NamesFile:
    return NamesFile(path.resolve(), SUGGESTED, _interpret)


class LabelFile(LooseFile):
    kind = "label"

    def __init__(self, folder: Folder, path: Path, options: list[str]) -> None:
        """`options` are those that a run needs too."""
        self._folder, self._options, file = folder, options, names_file(path)
        names = Names(Record.beside(file.path).entries())
        stated = file.read(at_once=True).rows["key"] if file.path.exists() else []
        self._measure(names, [*stated, *names.keys()])
        if not file.path.exists():
            ids, keys = self._specimens[ID], self._specimens["key"]
            blank = {ID: ids, NAME: "", SUGGESTED: "", PROBABILITY: np.nan, FINAL: ""}
            write(file.path, [pd.DataFrame(blank | {NAMED_BY: "", KEY: keys})])
        super().__init__(file)
        self._check_rows()
        self.note_lessons(self._measured.settings)

    def refresh(self, session: Session) -> None:
        self._measure(session.names, [*self.keys(), *session.names.keys()])
        self.note_lessons(self._measured.settings)
        session.reopen()

    def _measure(self, names: Names, known: list[str]) -> None:
        measured, hashes = self._folder.measured(names)
        files, ids = measured.table["file"], photo_specimens.ids(measured.outlines)
        if (is_alike := ids.map(tidy).duplicated(keep=False)).any():
            raise UserError(Page.ALIKE_NAMES(ids=some(ids[is_alike])))
        boxes = photo_specimens.boxes(measured)
        keys = photo_keys(files.map(hashes), boxes, filter(photo_of, known))
        specimens = {ID: ids.map(tidy), "key": keys, "file": files}
        self._measured, self._specimens = (
            measured,
            pd.DataFrame(specimens, dtype=object),
        )
        self._mended = set(names.keys("outline"))
        self._taught = set(map(photo_key, hashes.values() if self._mended else ()))

    def _check_rows(self) -> None:
        name, folder, rows = self.path.name, self._folder.path, self.contents.rows
        is_there = self.keys().isin(self._specimens["key"])
        if not is_there.any():
            raise UserError(
                Page.OTHER_PHOTOS(source=name, folder=folder, id=rows[ID][0])
            )
        if len(gone := rows[ID][~is_there & ~self._is_mended_away()]):
            self.notes.append(Page.GONE(source=name, folder=folder, ids=some(gone)))
        if new := int((~self._specimens["key"].isin(self.keys())).sum()):
            self.notes.append(Page.NEW_PHOTOS(source=name, n=new))
        if len(failed := self._measured.problems["file"]):
            self.notes.append(Page.UNMEASURED(n=len(failed), files=some(failed)))

    def keys(self) -> pd.Series:
        """A row with no key yet is of the specimen that has its id."""
        rows, by_id = self.contents.rows, self._specimens.set_index(ID)["key"]
        return rows["key"].mask(rows["key"] == "", rows[ID].map(by_id)).fillna("")

    def _is_mended_away(self) -> pd.Series:
        keys = self.keys()
        is_gone = ~keys.isin(self._specimens["key"])
        photos = keys.where(is_gone, "").map(photo_of)
        # Mending teaches the finder, and so takes objects from the other photos too.
        is_untold = photos.isin(self._taught) & (self.contents.rows["name"] == "")
        return is_gone & (photos.isin(self._mended) | is_untold)

    def classes_in_file(self) -> set[str]:
        written = read_back(self.contents.table).predicted
        return set() if written is None else set(written["predicted"])

    def batch(self, name: str, session: Session, who: str) -> Batch:
        measured, specimens = self._measured, self._specimens
        once = np.flatnonzero(~specimens["key"].duplicated())
        frame = measured.table.assign(**{DOUBT: measured.doubt_cells()})
        table = CellTable.of(frame, name).take(once)
        rows = specimens.iloc[once].reset_index(drop=True)
        rows["sample"] = rows["file"].str.rpartition("/")[0]
        folder = self._folder.path
        return Batch(
            name,
            rows,
            partial(Space.of, table, None),
            partial(_latest_draw, self.record, rows),
            Pictures.of(folder, table, rows, rows["file"], measured.settings, measured),
            has_model=False,
            counts_by_sample=False,
            as_written=_as_written,
        )

    def wanted(self, work: Work, names: Names) -> Wanted:
        def numbered(keys: pd.Series) -> pd.MultiIndex:
            """Copies of a photo share their keys, and each has a row."""
            return pd.MultiIndex.from_arrays([keys, keys.groupby(keys).cumcount()])

        old, specimens = self.keys(), self._specimens
        is_new = ~numbered(specimens["key"]).isin(numbered(old))
        keys = pd.concat([old, specimens["key"][is_new]], ignore_index=True)
        ids = specimens[ID].set_axis(numbered(specimens["key"])).reindex(numbered(keys))
        cells = self.name_cells(keys, names)
        cells.insert(0, ID, ids.to_numpy(object))
        rows = work.places.get_indexer(keys)
        said = _model_cells(work, self.contents.table, rows)
        given = pd.Series(work.names[rows]).where(rows >= 0)
        final = given.mask(given == "", said[SUGGESTED]).astype(object)
        cells = cells.join(said).assign(**{FINAL: final})
        first = [ID, NAME, SUGGESTED, PROBABILITY, FINAL]
        cells = cells[[*first, *cells.columns.drop([*first, KEY]), KEY]]
        return Wanted(cells, np.flatnonzero(self._is_mended_away()).tolist())

    def next_command(self) -> list[str]:
        folder, names = str(self._folder.path.resolve()), str(self.path)
        run = ["kotilo", "run", folder, "--metadata", names, "--label", NAME]
        return [*run, *self._options]


def _model_cells(work: Work, table: CellTable, rows: np.ndarray) -> pd.DataFrame:
    """Return the model's columns for the file's rows, given their places in `work`."""
    counted = work.counted
    if not (said := counted or work.suggested):
        # Until the page has learnt, an earlier session's suggestions stay.
        kept = {
            SUGGESTED: text_column(table, SUGGESTED).map(work.now_called),
            PROBABILITY: table.numbers(str(find_column(table, PROBABILITY))).values,
        }
        cells = pd.DataFrame(kept).reindex(range(len(rows)))
        return cells.assign(**{SUGGESTED: cells[SUGGESTED].astype(object).fillna("")})
    cells = _suggestions(said, work.names, bool(counted))
    if counted or find_column(table, TERMS):
        undrawn = replace(said, rows=said.rows.assign(turn=OUTSIDE, terms=""))
        cells = cells.join(draw_cells(counted or undrawn))
    cells = cells.reindex(rows).reset_index(drop=True)
    return cells.assign(**{SUGGESTED: cells[SUGGESTED].fillna("")})


def _suggestions(said: Predictions, names: np.ndarray, stand: bool) -> pd.DataFrame:
    """A named row keeps its suggestion only to check a model whose names `stand`."""
    rows = said.rows
    is_shown = (names == "") | ((rows["turn"] != OUTSIDE) & stand)
    return pd.DataFrame(
        {
            SUGGESTED: rows["predicted"].where(is_shown, "").astype(object),
            PROBABILITY: rows["probability"].where(is_shown).astype(float).round(3),
        }
    )


def _as_written(said: Predictions, names: np.ndarray) -> Predictions:
    """The file keeps one probability a row, and `kotilo count` has no more to go by."""
    cells = _suggestions(said, names, True).assign(**{ID: said.rows["id"], NAME: names})
    read = read_back(CellTable.of(cells, ""))
    assert read.predicted is not None and read.probabilities is not None
    rows = said.rows.assign(**read.predicted[["predicted", "probability"]])
    return Predictions(rows, read.probabilities)


def _latest_draw(record: Record, rows: pd.DataFrame, names: Names) -> Said | None:
    if not (sizes := recorded.sizes(names)):
        return None
    latest = list(sizes)[-1]
    blank = {"predicted": "", "probability": np.nan, "reason": "", "terms": ""}
    unnamed = rows[["key", "id"]].assign(**blank, turn=OUTSIDE, weight=np.nan)
    fresh = Predictions(unnamed, pd.DataFrame(index=rows.index))
    drawn = recorded.with_recorded(fresh, record, {latest: sizes[latest]})
    return Said(drawn, names.history(latest, "draw")[0].at)


def _interpret(table: CellTable) -> pd.DataFrame:
    if not is_label_file(table):
        raise UserError(Page.NOT_NAMES(source=table.source, columns=OF_LABEL))
    return rows_of(read_back(table))
