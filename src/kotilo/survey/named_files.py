"""Reviewed predictions files and `label`'s file, read to learn from and left as is."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from kotilo.core.errors import UserError
from kotilo.core.facts import Fact, some
from kotilo.core.text import tidy
from kotilo.names import files
from kotilo.names.codes import Correction
from kotilo.names.reviewed import NO_MORE, OUTSIDE, UNDRAWN, is_label_file, read_back
from kotilo.photos.decode.content import content_hashes
from kotilo.specimens import photo_specimens
from kotilo.specimens.keys import photo_of
from kotilo.specimens.specimens import Finding
from kotilo.survey import training
from kotilo.survey.new_data import Layout, Source
from kotilo.survey.predicted import Terms
from kotilo.survey.training import Taught, judged_rows
from kotilo.tables.settings import FormatSettings
from kotilo.tables.table import CellTable, read_chunks

NAME = "name"


def taught_by(paths: Sequence[str], layout: Layout) -> list[Taught]:
    """Return the rows that a person has named in these files."""
    unique = list(dict.fromkeys(Path(path).expanduser().resolve() for path in paths))
    names = [path.name for path in unique]
    if len(set(names)) < len(names):
        shared = len(os.path.commonprefix([p.parts for p in unique]))  # noqa: RUF071
        names = [Path(*path.parts[shared:]).as_posix() for path in unique]
    return [
        each
        for path, name in zip(unique, names, strict=True)
        for each in _taught_by(path, name, layout)
    ]


def why_not_learned(paths: Sequence[str]) -> Fact | None:
    return training.why_not_learned(map(_first_rows, paths))


def _first_rows(path: str | Path) -> CellTable:
    return next(read_chunks(path, FormatSettings()))


def _taught_by(path: Path, name: str, layout: Layout) -> list[Taught]:
    if is_label_file(_first_rows(path)):
        raise UserError(Correction.FROM_LABEL(source=name))
    taught, every = [], []
    for part in Source(path).of_table(layout):
        written = part.written and part.written.predicted
        rows = (
            part.rows.assign(terms="") if written is None else part.rows.join(written)
        )
        every.append(rows)
        for file, places in rows.groupby("file").indices.items():
            own, source = part.take(places), f"{name}/{file}" if file else name
            unknown = np.zeros(len(places), bool)
            taught.append(Taught(source, own, own.rows, unknown).named())
    if not any(len(each.names) for each in taught):
        raise UserError(Correction.NONE(source=name))
    judged = []
    for _, rows in pd.concat(every, ignore_index=True).groupby("file"):
        terms = Terms.read(rows["terms"].iloc[0])
        # Once rows are deleted, nothing shows how the rest were picked.
        if terms and 0 < terms.of <= rows["key"][rows["turn"] != OUTSIDE].nunique():
            judged += list(rows["key"][_judged(rows, terms.seed)])
    return [
        replace(each, judged=each.part.rows["key"].isin(judged).to_numpy())
        for each in taught
    ]


def _judged(rows: pd.DataFrame, seed: int) -> np.ndarray:
    """Take a whole batch's `key`, `name`, `turn` and `conflict`."""
    is_named, turns = (rows["name"] != "").to_numpy(), rows["turn"].to_numpy(int)
    is_skipped = (turns > UNDRAWN) & (turns < turns[is_named].max(initial=0))
    is_skipped |= rows["conflict"].to_numpy(bool)
    if "predicted" in rows:  # A row without measurements is never asked for.
        is_skipped |= (rows["predicted"] == "").to_numpy()
    return judged_rows(rows["key"], is_named, is_skipped, seed)


@dataclass(frozen=True)
class LabelFile:
    """The names that a person gave with `kotilo label`."""

    given: files.Labelled
    seed: int

    @classmethod
    def of(cls, table: CellTable, path: Path) -> "LabelFile":
        given, written = files.of_label(table, path), read_back(table)
        assert written.predicted is not None
        is_lost = ~written.names.isin(["", NO_MORE]) & (given.rows["name"] == "")
        rows = given.rows.assign(turn=written.predicted["turn"], conflict=is_lost)
        stated = filter(None, map(Terms.read, written.predicted["terms"].unique()))
        return cls(replace(given, rows=rows), next(stated, Terms()).seed)

    @property
    def keys(self) -> list[str]:
        return list(self.given.rows["key"])

    def judged(self, ids: pd.Series, keys: pd.Series) -> np.ndarray:
        """Return which of these specimens are a random sample of them all."""
        own, _, _ = self.given.joined(pd.DataFrame({"id": ids, "key": keys}))
        turns = own["turn"].mask(own["turn"] == "", OUTSIDE)
        return _judged(own.assign(key=keys, turn=turns), self.seed)

    def joined(
        self, frame: pd.DataFrame, keys: pd.Series
    ) -> tuple[pd.DataFrame, list[Finding]]:
        """Return the photos' rows with the person's names and columns."""
        photos = pd.DataFrame({"id": frame[photo_specimens.ID], "key": keys})
        own, columns, lost = self.given.joined(photos)
        findings = [Finding(fact=fact) for fact in lost]
        if len(ids := photos["id"][own["conflict"].astype(bool)]):
            fact = Correction.CONFLICTS(n=len(ids), ids=some(ids))
            findings.append(Finding(fact=fact, misleads=True))
        # With a person's names at hand, folders are no classes, but perhaps samples.
        folders = frame["file"].str.rpartition("/")[0]
        frame = frame.drop(columns=["Class", photo_specimens.FOLDER], errors="ignore")
        if (folders != "").any():
            frame[photo_specimens.FOLDER] = folders
        frame = photo_specimens.with_columns(frame, own[[NAME]].join(columns))
        return frame, findings

    def foreseen(
        self, frame: pd.DataFrame, folder: Path
    ) -> tuple[pd.DataFrame, list[Finding]]:
        """Do `joined` for unmeasured photos, with the specimens that the file lists."""
        frame = frame.drop_duplicates("file")
        rows = self.given.rows.drop_duplicates("key")
        photos = photo_specimens.files_of(rows["id"])
        marks = frame["file"].map(tidy)
        if not photos.isin(marks).all() and rows["key"].map(photo_of).all():
            # Some photos have been renamed or removed, which only their content shows.
            photos = rows["key"].map(photo_of)
            marks = "p" + frame["file"].map(hashes_of(folder, frame["file"]))
        found = frame.assign(photo=marks).merge(
            rows[["id", "key"]].assign(photo=photos), how="left", on="photo"
        )
        ids = {photo_specimens.ID: found.pop("id").fillna(found["file"])}
        keys = found.pop("key").fillna(found["file"])
        return self.joined(found.drop(columns="photo").assign(**ids), keys)


def hashes_of(folder: Path | str, photos: Iterable[str]) -> Mapping[str, str]:
    names = sorted(set(photos))
    hashes = content_hashes(Path(folder, name) for name in names)
    return dict(zip(names, hashes, strict=True))
