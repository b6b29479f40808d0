"""The settings that say what a table's columns and labels mean."""

import re
from typing import Any, Literal

from pydantic import Field, field_validator

from kotilo.core.errors import UserError
from kotilo.core.settings import as_list
from kotilo.specimens.codes import (
    Arranging,
)
from kotilo.tables.arrangement import ViewRule
from kotilo.tables.settings import FormatSettings


class DataSettings(FormatSettings):
    """The specimens, and what their columns and labels mean."""

    path: str = ""
    """The table of specimens, or a folder of tables or of photos. A survey may leave it
    out."""
    label: str | None = Field(default=None, min_length=1)
    """The column that names each specimen's class. Photos need none."""
    group: str | None = Field(default=None, min_length=1)
    """The column that names each specimen's site, sample or animal."""
    label_part: str | None = Field(default=None, min_length=1)
    """The part of each name in `label` that is the class. A part is a run of letters or
    of digits: of `alba_lake2_07.jpg`, 1 is `alba`, 2..3 is `lake2` and -1 is `07`.
    Anything else is a regular expression, whose first group is taken if it has one."""
    group_part: str | None = Field(default=None, min_length=1)
    """The same for `group`, which may then name the same column as `label`."""
    long: bool | tuple[str, ...] | None = None
    """For a table with a row per measurement, its columns of names and of values, as in
    `[trait, value]`. `false` keeps every row apart."""
    landmarks: bool | tuple[str, ...] | None = None
    """The columns of landmarks to align, in the order x, y, x, y, or the first and the
    last of them. By default, columns such as x1 and y1 that show a common shape; `true`
    takes those in any case, and `false` aligns nothing."""
    guess_group: bool = True
    """Whether to guess a group if none is named, and keep repeated measurements
    together."""
    id: str | None = Field(default=None, min_length=1)
    """The column that identifies specimens in the results."""
    features: tuple[str, ...] = ()
    """Use only these columns as features."""
    include: tuple[str, ...] = ()
    """Columns to use although they look like codes or positions, or are in doubt."""
    exclude: tuple[str, ...] = ()
    """Columns that are never features, nor a guessed group."""
    categorical: tuple[str, ...] = ()
    """Columns to use as categories, whether they hold text or numeric codes."""
    merge: dict[str, tuple[str, ...]] = Field(default_factory=dict)
    """Classes to join, as the new name and its members: `Baetis: [larva, adult]`."""
    leave_out: tuple[str, ...] = ()
    """Classes whose rows are set aside, such as debris."""
    unlabelled: tuple[str, ...] | None = None
    """Words that stand for no label. By default NA, N/A, NaN, NULL and ?, except that
    NA is a class among two-letter codes."""
    validated_only: bool = True
    """Whether an EcoTaxa label counts only if it is `validated`."""
    letter_case: Literal["auto", "same", "different"] = "auto"
    """Whether labels that differ only in letter case are the `same` class or
    `different` ones."""
    keep_copies_together: bool = True
    """Whether copied rows stay on one side of every split."""
    smallest_class: int = Field(default=4, ge=2, le=1_000_000)
    """Classes with fewer specimens are named and set aside."""
    metadata: str | None = Field(default=None, min_length=1)
    """For photos, a table with a column of file names, and others such as site."""
    views: ViewRule = True
    """Which photos are views of one animal. `true` finds them from their names. A list
    names the views, as in `[top, side]`; `folder` takes each folder's photos, and a
    number takes so many photos in a row."""

    @property
    def label_column(self) -> str | None:
        return self.label

    @property
    def text_columns(self) -> list[str]:
        return [*filter(None, [self.label, self.group, self.id]), *self.categorical]

    @field_validator(
        "features",
        "include",
        "exclude",
        "categorical",
        "leave_out",
        mode="before",
        json_schema_input_type=str | None,
    )
    @classmethod
    def _one_name_is_a_list(cls, value: Any) -> Any:
        return as_list(value)

    @field_validator("label_part", "group_part")
    @classmethod
    def _is_a_part(cls, part: str | None) -> str | None:
        try:
            re.compile(part or "")
        except re.error as error:
            raise UserError(Arranging.NO_PART_PATTERN(part=part, cause=error)) from None
        return part

    @field_validator("long", "landmarks")
    @classmethod
    def _names_two_columns(cls, value: Any) -> Any:
        if isinstance(value, tuple) and len(set(value)) < max(len(value), 2):
            raise UserError(Arranging.TWO_COLUMNS())
        return value

    @field_validator("unlabelled", mode="before", json_schema_input_type=str)
    @classmethod
    def _one_stand_in_is_a_list(cls, value: Any) -> Any:
        return None if value is None else as_list(value)

    @field_validator(
        "merge",
        mode="before",
        json_schema_input_type=dict[str, list[str] | str | None] | None,
    )
    @classmethod
    def _one_member_is_a_list(cls, value: Any) -> Any:
        if isinstance(value, dict):
            return {name: as_list(members) for name, members in value.items()}
        return {} if value is None else value
