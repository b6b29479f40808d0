"""The settings of a survey: batches of new specimens, to name and count."""

import re
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, PrivateAttr, field_validator

from kotilo.core.settings import SettingsGroup, as_list
from kotilo.survey.exports.settings import ArchiveSettings

EVERY_SPECIMEN = 1e9


class SurveySettings(SettingsGroup):
    """Batches of new specimens, which every run names and counts."""

    batches: tuple[str, ...] = Field(min_length=1)
    """A pattern such as `incoming/*`, or a list of them, from the study's folder."""
    sample: tuple[str, ...] = ()
    """The column of each specimen's sample, or several, such as lake and date. By
    default the first column of `samples`, or the photos' subfolders."""
    samples: str | None = Field(default=None, min_length=1)
    """A table with a row per sample: its fraction, volume, date and so on."""
    fraction: str | None = Field(default=None, min_length=1)
    """The column of the share of each sample that was measured."""
    volume: str | None = Field(default=None, min_length=1)
    """The column of the volume or area that each sample was taken from."""
    taxa: str | None = Field(default=None, min_length=1)
    """A table with a column `class`, and a column for each rank, such as genus."""
    scale: str | dict[str, str] | None = None
    """The size of a pixel, such as `10.6 µm`, or one for each batch by its name. For
    measurements that already have a unit, that unit, such as `mm`."""
    dates: Literal["day first", "month first"] | None = None
    """Whether a date such as 3/6/2025 has the `day first` or the `month first`."""
    archive: ArchiveSettings = ArchiveSettings()
    budget: float | None = Field(default=None, ge=0)
    """The most specimens of a batch that you are asked to look at, such as 200 or
    20%."""
    seed: int = Field(default=1, ge=0)
    """The random seed of the choice of specimens to look at."""
    retrain: bool = True
    """Whether a run trains the model on new names. With `false` they reach only the
    counts."""
    _file: Path | None = PrivateAttr(None)

    @property
    def file(self) -> Path | None:
        """The study's file."""
        return self._file

    @property
    def folder(self) -> Path:
        """Where the batches are looked for, and the record of names is kept."""
        return self._file.parent if self._file else Path.cwd()

    @property
    def samples_path(self) -> str | None:
        return self.samples and str(self.folder / Path(self.samples).expanduser())

    @property
    def taxa_path(self) -> str | None:
        return self.taxa and str(self.folder / Path(self.taxa).expanduser())

    def in_file(self, file: str | Path) -> Self:
        placed = self.model_copy()
        placed._file = Path(file).parent.resolve() / Path(file).name
        return placed

    @field_validator("batches", "sample", mode="before", json_schema_input_type=str)
    @classmethod
    def _one_is_a_list(cls, value: Any) -> Any:
        return as_list(value)

    @field_validator("budget", mode="before", json_schema_input_type=str)
    @classmethod
    def _percent_is_a_share(cls, value: Any) -> Any:
        if found := re.fullmatch(r"(\d+(?:[.,]\d+)?) ?%", str(value)):
            share = float(found[1].replace(",", ".")) / 100
            return share if share < 1 else EVERY_SPECIMEN
        return value
