"""Measured photos as a table of specimens, with their metadata joined."""

import re
import unicodedata
from collections.abc import Callable
from pathlib import Path, PurePosixPath

import numpy as np
import pandas as pd

from kotilo.core.errors import UserError
from kotilo.core.facts import some
from kotilo.photos.codes import Photos
from kotilo.photos.folder_codes import Folders
from kotilo.photos.layout import folder_of, telling_folders
from kotilo.photos.listing import list_photos, printable
from kotilo.photos.measure.measurements import Measurements
from kotilo.photos.settings import FEATURES
from kotilo.specimens import name_parts
from kotilo.specimens.arrange import parts_of_names
from kotilo.specimens.codes import Entry
from kotilo.specimens.photo_findings import layout_findings, photo_findings
from kotilo.specimens.settings import DataSettings
from kotilo.specimens.specimens import Finding, Specimens
from kotilo.specimens.views import named_animals
from kotilo.tables.match import text_column
from kotilo.tables.table import CellTable, read_table

ID, FOLDER = "specimen", "folder"
OF_METADATA = " (metadata)"
"""Added to a metadata column that has a measurement's name."""
NUMBERED = re.compile(r"\s*#\s*0*(\d+)$")
"""The end of a specimen's id in a photo that holds several."""

MOST_NUMBERED = 5000

Read = tuple[CellTable, DataSettings, list[Finding]]
"""The settings name the columns that the table has gained."""
Join = Callable[[pd.DataFrame], tuple[pd.DataFrame, list[Finding]]]
"""Adds columns to the photos' rows, in place of `join_metadata`."""


def ids(outlines: pd.DataFrame) -> pd.Series:
    """Return each specimen's file, with its number if the photo has several."""
    numbered = outlines["file"] + " #" + outlines["specimen"].astype(str)
    return numbered.where(outlines["file"].duplicated(keep=False), outlines["file"])


def files_of(specimens: pd.Series) -> pd.Series:
    """Return the file of each of the specimens, given as `ids` writes them."""
    return specimens.str.replace(r" #\d+$", "", regex=True)


def boxes(measured: Measurements) -> np.ndarray:
    """Return each specimen's left, top, right and bottom, in pixels."""
    points = (outline.reshape(-1, 2) for outline in measured.outlines["outline"])
    ends = [[*own.min(axis=0), *own.max(axis=0)] for own in points]
    return np.array(ends, float).reshape(-1, 4)


def outlines_of(measured: Measurements, specimens: Specimens) -> pd.DataFrame:
    """Return the outline of each specimen that has one, by the specimen's row."""
    outlines = measured.outlines.set_index(ids(measured.outlines).to_numpy())
    return specimens.rows[["id"]].join(outlines, on="id", how="inner").sort_index()


def labels_of(measured: Measurements, specimens: Specimens) -> pd.Series:
    """Return the class of each measured row that became a specimen."""
    classes = specimens.rows.drop_duplicates("id").set_index("id")["label"]
    return ids(measured.outlines).map(classes).dropna()


def measured_table(
    measured: Measurements, settings: DataSettings, join: Join | None = None
) -> Read:
    measured.check_any(settings.path)
    findings = photo_findings(measured)
    if len(files := measured.problems["file"]):
        fact = Photos.NOT_MEASURED(n=len(files), files=some(files))
        findings.append(Finding(fact=fact, misleads=True))
    if "Class" in measured.table and not (settings.label or settings.label_part):
        loose = measured.table["file"][measured.table["Class"].isna()].unique()
        if len(loose):
            findings.append(Finding(fact=Photos.IN_NO_CLASS(files=some(loose))))
    frame = measured.evidence().assign(**{ID: ids(measured.outlines)})
    table, settings, notes = _table(frame, settings, join)
    return named_animals(table, settings, files), settings, findings + notes


def unmeasured_table(settings: DataSettings, join: Join | None = None) -> Read:
    """Return a row per specimen that names alone show, with no measurements."""
    known = [
        (*map(printable, (photo.file, label, "".join(photo.files[1:2]))), number)
        for photo in list_photos(settings.path)
        for number, label in enumerate(photo.labels, start=1)
    ]
    rows = pd.DataFrame(known, columns=["file", "Class", "drawn_in", "specimen"])
    frame = rows[["file", "Class"]].reindex(columns=["file", "Class", *FEATURES])
    if (rows["Class"] == "").all():
        frame = frame.drop(columns="Class")
        if not (settings.label or settings.label_part):
            offers = name_parts.offers(CellTable.of(rows[["file"]], settings.path))
            fault = Photos.NO_CLASSES(folder=settings.path)
            raise UserError(Entry.SENTENCES(said=[fault, *offers]) if offers else fault)
    table, settings, notes = _table(frame.assign(**{ID: ids(rows)}), settings, join)
    table = named_animals(table, settings)
    notes += [Finding(fact=note) for note in table.notes]
    return table, settings, [*layout_findings(rows), *notes]


def with_folders(frame: pd.DataFrame) -> pd.DataFrame:
    """Add the folders within a class's folder, which often stand for sites or days."""
    told = (
        frame["file"].map(folder_of).astype(object).map(telling_folders(frame["file"]))
    )
    classes = frame["Class"].fillna("") if "Class" in frame else [""] * len(frame)
    folders = [
        "/".join(own[1:] if own[:1] == (name,) else own)
        for own, name in zip(told, classes, strict=True)
    ]
    return frame.assign(**{FOLDER: folders}) if any(folders) else frame


def with_columns(frame: pd.DataFrame, columns: pd.DataFrame) -> pd.DataFrame:
    return frame.join(columns.rename(columns={n: n + OF_METADATA for n in frame}))


def join_metadata(
    frame: pd.DataFrame, table: CellTable
) -> tuple[pd.DataFrame, list[Finding]]:
    """Add the columns of a table that names photos by path, file name or stem.

    A row for a specimen, such as "tray.jpg #2", goes before one for its photo.
    """
    columns = pd.DataFrame({name: text_column(table, name) for name in table.names})
    files = [PurePosixPath(_loosely(file)) for file in frame["file"]]
    spellings = [
        pd.Series([str(spell(file)) for file in files])
        for spell in (str, lambda f: f.name, lambda f: f.stem)
    ]
    keys = {n: columns[n].map(_loosely) for n in columns}
    photos = {n: keys[n].str.replace(NUMBERED.pattern, "", regex=True) for n in keys}
    key, own = max(
        ((key, names) for key in keys for names in spellings),
        key=lambda p: (p[1].isin(keys[p[0]]) | p[1].isin(photos[p[0]])).sum(),
    )
    of_specimens = keys[key][photos[key].isin(own) & ~keys[key].isin(own)]
    of_specimens = of_specimens.map(lambda cell: NUMBERED.sub(r" #\1", cell))
    keys[key] = of_specimens.reindex(columns.index).fillna(keys[key])
    if _is_unmeasured(frame) and len(of_specimens):
        frame, own = _with_listed_specimens(frame, own, of_specimens)
    numbers = frame.groupby("file").cumcount().to_numpy() + 1
    numbered = own + " #" + numbers.astype(str)
    names = numbered.where(numbered.isin(keys[key]), own)
    found = names.isin(keys[key])
    source = table.source
    if not found.any():
        file = frame["file"].iloc[0]
        raise UserError(Photos.NO_FILE_COLUMN(source=source, file=file))
    rows = columns.assign(**{key: keys[key]})[keys[key].isin(names)].drop_duplicates()
    if rows[key].duplicated().any():
        twice = rows[key][rows[key].duplicated()].iloc[0]
        raise UserError(Photos.DIFFERING_ROWS(source=source, file=twice, column=key))
    shared = frame["file"][found].groupby(own[found].to_numpy()).nunique() > 1
    if shared.any():
        raise UserError(Photos.SHARED_NAME(source=source, file=shared.idxmax()))
    joined = rows.set_index(key).reindex(names).fillna("").set_axis(frame.index)
    findings = []
    if not found.all():
        lacking = (
            ids(frame[["file"]].assign(specimen=numbers))
            if len(of_specimens)
            else frame["file"]
        )
        lacking = lacking[~found.to_numpy()].unique()
        fact = Photos.NOT_IN_METADATA(
            source=source, n=len(lacking), files=some(lacking)
        )
        findings.append(Finding(fact=fact))
    if len(lost := of_specimens.index[~of_specimens.isin(names)]):
        fact = Folders.NUMBERS_NOT_FOUND(source=source, ids=some(columns[key][lost]))
        findings.append(Finding(fact=fact, misleads=True))
    return with_columns(frame, joined), findings


def _is_unmeasured(frame: pd.DataFrame) -> bool:
    return ID in frame and frame.filter(FEATURES).isna().all(axis=None)


def _with_listed_specimens(
    frame: pd.DataFrame, names: pd.Series, listed: pd.Series
) -> tuple[pd.DataFrame, pd.Series]:
    """Give an unmeasured photo as many rows as the table numbers specimens in it."""
    parts = listed.str.rpartition(" #")
    most = parts[2].astype(float).clip(1, MOST_NUMBERED).groupby(parts[0]).max()
    is_alone = ~frame["file"].duplicated(keep=False).to_numpy()
    rows = np.repeat(names.index, names.map(most).where(is_alone).fillna(1).astype(int))
    frame = frame.iloc[rows].reset_index(drop=True)
    frame[ID] = ids(
        frame[["file"]].assign(specimen=frame.groupby("file").cumcount() + 1)
    )
    return frame, names.iloc[rows].reset_index(drop=True)


def _loosely(path: str) -> str:
    return unicodedata.normalize("NFC", path).casefold().replace("\\", "/")


def _table(frame: pd.DataFrame, settings: DataSettings, join: Join | None) -> Read:
    findings: list[Finding] = []
    frame = with_folders(frame)
    if join:
        frame, findings = join(frame)
    elif settings.metadata:
        frame, findings = join_metadata(frame, read_table(settings.metadata, settings))
    table = CellTable.of(frame, Path(settings.path).name, Photos.FORM())
    columns = {
        "id": ID,
        "label": settings.label or (settings.label_part and "file"),
        "group": settings.group or (settings.group_part and "file"),
    }
    return *parts_of_names(table, settings.model_copy(update=columns)), findings
