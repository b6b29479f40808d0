"""Specimens from whatever a study names: a table or photos, and names given since."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import pandas as pd

from kotilo.core.errors import UserError
from kotilo.core.text import fold
from kotilo.names.codes import Correction
from kotilo.names.names import Names
from kotilo.names.reviewed import LAST, OF_LABEL, SPOT_CHECK, is_label_file
from kotilo.photos.codes import Photos
from kotilo.photos.measure.measurements import Measurements
from kotilo.photos.settings import FEATURES
from kotilo.specimens import photo_specimens
from kotilo.specimens.arrange import arranged
from kotilo.specimens.background import background_findings, compression_findings
from kotilo.specimens.codes import ColumnReason, Dataset
from kotilo.specimens.keys import photo_keys, photo_of
from kotilo.specimens.prepare import foresee, read_specimens
from kotilo.specimens.settings import DataSettings
from kotilo.specimens.specimens import ColumnUse, Finding, Profile, Specimens
from kotilo.survey import training
from kotilo.survey.named_files import NAME, LabelFile, hashes_of, taught_by
from kotilo.survey.new_data import Layout, Part
from kotilo.survey.training import First, Taught, Teaching
from kotilo.tables.match import match_labels, text_column
from kotilo.tables.table import CellTable, read_table


def read(
    settings: DataSettings,
    corrections: Sequence[str],
    measured: Measurements | None = None,
    *,
    hashes: Mapping[str, str] | None = None,
    taught: Teaching | None = None,
    names: Names | None = None,
) -> Specimens:
    """Read and check a table, or the `measured` photos of a folder.

    `hashes` are those photos' contents by file, and `taught` gives batches' named rows.
    `names` may correct the first specimens' labels, and rename their classes. With an
    empty `settings.path`, all specimens are from `taught`.
    """

    def added(layout: Layout) -> list[Taught]:
        return _files(corrections, layout, names) + (taught(layout) if taught else [])

    if not settings.path:
        return training.of_batches(settings, added(training.layout_of(settings)))
    is_plain = not (corrections or taught or names)
    if measured is None:
        if settings.metadata:
            raise UserError(Dataset.METADATA_OF_TABLE())
        if is_plain:
            specimens = read_specimens(settings)
        else:
            first = _first_table(settings)
            specimens = training.joined(first, added(first.layout), names)
        _check_measured(specimens.profile, settings.path)
        return specimens

    if is_plain and not _label_file(settings):  # No key is needed, so no photo is read.
        hashes = dict.fromkeys(measured.table["file"], "")
    first, findings = _first_photos(settings, measured, hashes, names)
    specimens = training.joined(first, added(first.layout), names)
    if specimens.profile.learned:
        findings += background_findings(measured, specimens)
    findings += compression_findings(Path(settings.path), measured, specimens)
    return replace(specimens, profile=_of_photos(specimens.profile, findings))


def first_specimens(
    settings: DataSettings,
    measured: Measurements | None = None,
    hashes: Mapping[str, str] | None = None,
    names: Names | None = None,
) -> Part:
    """Return the specimens at `settings.path`, with their `id`, `key` and `name`.

    The name is the label that they have there. A photo that has been outlined anew
    keeps the key that it has in `names`.
    """
    first = (
        _first_table(settings)
        if measured is None
        else _first_photos(settings, measured, hashes, names)[0]
    )
    rows = first.rows[["id", "key", "name"]].assign(
        file="", who="", at="", conflict=False, typed=""
    )
    classes = first.layout.classes
    return Part(first.table, rows, photos=measured, basis=first.basis, classes=classes)


def foresee_photos(
    settings: DataSettings,
    corrections: Sequence[str],
    *,
    taught: Iterable[str] = (),
    names: Names | None = None,
    may_be_trays: bool = False,
) -> Profile:
    """Return what planning can know of photos without measuring them.

    `taught` is the class of each named specimen of the batches, by default of each that
    `names` holds. `settings.path` may be empty.
    """
    further = list(taught) or (list(names.of(names.keys())["name"]) if names else [])
    if not settings.path:
        return _foresee_batches(settings, [name for name in further if name])
    labelled = _label_file(settings)
    join = partial(labelled.foreseen, folder=Path(settings.path)) if labelled else None
    table, settings, findings = photo_specimens.unmeasured_table(settings, join)
    try:
        profile = foresee(table, settings)
    except UserError:
        if not may_be_trays:
            raise
        # Two trays of a class can hold enough specimens, which only measuring shows.
        settings = settings.model_copy(update={"smallest_class": 2})
        profile = foresee(table, settings)
    if not (corrections or further or names):
        return _of_photos(profile, findings)

    labels = text_column(table, str(profile.column_with("label")))
    labels = match_labels(labels, profile.classes, settings.merge)
    if names:
        labels = labels.map({name: names.renamed(name) for name in set(labels)})
    if corrections:
        files = text_column(table, "file")
        keys = "p" + files.map(hashes_of(settings.path, files))
        layout = training.layout_of(settings, profile)
        given = training.opinions(_files(corrections, layout, names))
        photos = given["key"].map(photo_of)
        first, added, said = training.settled(
            pd.DataFrame({"id": files, "key": keys, "name": labels, "hard": False}),
            given.assign(key=photos.where(photos.isin(keys), given["key"])),
        )
        labels, findings = pd.concat([first["name"], added["name"]]), findings + said
    every = pd.Series([*labels, *further], dtype=object)
    sizes = Counter(match_labels(every, set(labels) - {""}, settings.merge))
    gone = {"", *settings.leave_out, *(settings.unlabelled or ())}
    kept = {
        name: n
        for name, n in sorted(sizes.items())
        if n >= settings.smallest_class and name not in gone
    }
    return _of_photos(profile.model_copy(update={"classes": kept}), findings)


def _foresee_batches(settings: DataSettings, labels: list[str]) -> Profile:
    if not labels:
        raise UserError(Correction.NOTHING_NAMED())
    frame = pd.DataFrame({training.CLASS: labels}).reindex(
        columns=[training.CLASS, *FEATURES]
    )
    frame["file"] = frame[photo_specimens.ID] = frame.index.astype(str)
    uses = {"label": training.CLASS, "id": photo_specimens.ID, "group": None}
    own = training.for_labels(settings.model_copy(update=uses), frame[training.CLASS])
    profile = foresee(CellTable.of(frame, training.BATCHES, Photos.FORM()), own)
    return _of_photos(profile.model_copy(update={"group": settings.group}), [])


def _files(paths: Sequence[str], layout: Layout, names: Names | None) -> list[Taught]:
    taught = taught_by(paths, layout)
    if names:
        for each in taught:
            each.names["name"] = each.names["name"].map(names.renamed)
    return taught


def _check_measured(profile: Profile, path: str) -> None:
    """The numbers in `label`'s file are about its suggestions, not the specimens."""
    columns = {column.name for column in profile.columns}
    features = {column.name for column in profile.columns if column.is_feature}
    if {*OF_LABEL} <= columns and features <= {*OF_LABEL, SPOT_CHECK, *LAST}:
        raise UserError(Dataset.ONLY_NAMES(source=Path(path).name))


def _first_table(settings: DataSettings) -> First:
    return First.of(*arranged(read_table(settings.path, settings), settings))


def _first_photos(
    settings: DataSettings,
    measured: Measurements,
    hashes: Mapping[str, str] | None,
    names: Names | None,
) -> tuple[First, list[Finding]]:
    measured.check_any(settings.path)
    labelled, files = _label_file(settings), measured.table["file"]
    recorded = (labelled.keys if labelled else []) + (names.keys() if names else [])
    photos = files.map(hashes or hashes_of(settings.path, files))
    keys = photo_keys(photos, photo_specimens.boxes(measured), recorded)
    join = partial(labelled.joined, keys=keys) if labelled else None
    table, settings, findings = photo_specimens.measured_table(measured, settings, join)
    ids = photo_specimens.ids(measured.outlines)
    rows = pd.DataFrame({"key": keys, "hard": False})
    if labelled and fold(settings.label or "") == NAME:
        rows["hard"] = ~labelled.judged(ids, keys)
    # An animal seen from several sides goes by one of its photos.
    if len(table) < len(rows):
        rows = rows.set_axis(ids).loc[table.cells[photo_specimens.ID]]
    keys = rows["key"].reset_index(drop=True)
    return First.of(table, settings, keys, rows["hard"].to_numpy()), findings


def _label_file(settings: DataSettings) -> LabelFile | None:
    if settings.metadata:
        table = read_table(settings.metadata, settings)
        if is_label_file(table):
            return LabelFile.of(table, Path(settings.metadata))
    return None


def _of_photos(profile: Profile, findings: list[Finding]) -> Profile:
    specimen = ColumnUse(
        name=photo_specimens.ID, role="id", reason=ColumnReason.SPECIMEN()
    )
    columns = [specimen if c.role == "id" else c for c in profile.columns]
    findings = findings + profile.findings
    return profile.model_copy(update={"findings": findings, "columns": columns})
