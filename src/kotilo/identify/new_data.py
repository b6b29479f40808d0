"""New specimens for a model, a part at a time: any table, or a folder of photos."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from kotilo.data import photo_specimens
from kotilo.data.match import find_column, match_labels, need_column, text_column
from kotilo.data.photos.settings import PhotoSettings
from kotilo.data.reviewed import read_back
from kotilo.data.settings import FormatSettings
from kotilo.data.table import Table, read_chunks
from kotilo.errors import UserError
from kotilo.identify.model import Model


@dataclass(frozen=True)
class Part:
    table: Table
    ids: pd.Series
    corrected: pd.Series
    """The class that a person gave in review, or ""."""
    problems: pd.Series
    """What was wrong with a row's photo or its outline, or ""."""


@dataclass(frozen=True)
class Source:
    path: Path
    form: FormatSettings
    id: str | None = None
    metadata: str | None = None
    cores: int = 1

    def parts(self, model: Model) -> Iterator[Part]:
        if self.path.is_dir():
            yield self._photos(model)
            return
        origin, rows = model.card.data, 0
        form = self.form.model_copy(update={"missing": tuple(origin.missing)})
        for chunk in read_chunks(self.path, form):
            reviewed = read_back(chunk, model.card.classes)
            ids = reviewed.ids
            if ids is None:
                ids = self._ids(chunk, origin.id, rows)
            corrected = match_labels(reviewed.names, model.card.classes, origin.merge)
            yield Part(reviewed.table, ids, corrected, pd.Series("", ids.index))
            rows += len(chunk)

    def _ids(self, table: Table, trained_with: str | None, before: int) -> pd.Series:
        if self.id:
            return text_column(table, need_column(table, self.id, "--id"))
        for name in filter(None, (trained_with, "id", "file")):
            if find_column(table, name):
                return text_column(table, name)
        return pd.Series(np.arange(1, len(table) + 1) + before).astype(str)

    def _photos(self, model: Model) -> Part:
        from kotilo.data.photos.measure import measure_folder

        if model.card.data.photos is None:
            raise UserError(
                f"{self.path} is a folder, but the model was trained on a table, so it "
                "does not know how to measure photos. Make a table with `kotilo "
                "measure`, in the way that the training table was made, and give that."
            )
        settings = PhotoSettings(**model.card.data.photos)
        measured = measure_folder(self.path, settings, threads=self.cores)
        doubts = measured.outlines["doubt"]
        unmeasured = measured.problems.rename(columns={"label": "Class"})
        frame = pd.concat(
            [
                measured.table.assign(
                    id=photo_specimens.ids(measured.outlines),
                    reason=doubts.mask(
                        doubts != "",
                        "doubtful outline: " + doubts.str.replace(";", ","),
                    ),
                ),
                unmeasured.assign(id=unmeasured["file"]),
            ]
        )[[*measured.table, "id", "reason"]]
        frame = frame.sort_values("file", kind="stable", ignore_index=True)
        ids, problems = frame.pop("id"), frame.pop("reason")
        if self.metadata:
            frame, _ = photo_specimens.join_metadata(frame, self.metadata, self.form)
        table = Table.of(frame, self.path.name)
        return Part(table, ids, pd.Series("", ids.index), problems)
