"""The settings that say how a file is laid out."""

import codecs
from typing import Any, Literal

from pydantic import Field, field_validator

from kotilo.core.errors import UserError
from kotilo.core.settings import SettingsGroup, as_list, in_any_case
from kotilo.tables.codes import Table

SEPARATOR_WORDS = {
    "comma": ",",
    "semicolon": ";",
    "tab": "\t",
    "\\t": "\t",
    "space": " ",
    "bar": "|",
}
DECIMAL_WORDS = {"point": ".", "dot": ".", "comma": ","}


class FormatSettings(SettingsGroup):
    """How the file is laid out. Each is found from the file unless it is set."""

    sheet: str | None = Field(default=None, min_length=1)
    """The workbook's sheet or the R file's data frame, by name or number, or `all` to
    put them one under another."""
    encoding: str | None = Field(default=None, min_length=1)
    """The encoding of a text file, such as utf-8, cp1252 or utf-16."""
    separator: str | None = Field(default=None, min_length=1, max_length=1)
    """What stands between cells: comma, semicolon, tab, space or any one character."""
    decimal: Literal[".", ","] | None = None
    """The decimal mark, `.` or `,`."""
    header_row: int | None = Field(default=None, ge=0, le=1000)
    """The row that names the columns, counted from 1. With 0 there is none, and the
    columns are called V1, V2 and so on."""
    missing: tuple[str, ...] = ()
    """Further words or numbers that stand for a missing measurement, such as -999."""
    undetected: tuple[str, ...] = ()
    """Further words that stand for too little to detect, such as ND, and are read as
    0."""

    @property
    def label_column(self) -> str | None:
        """The column by which a workbook's sheet is known, if there is one."""
        return None

    @property
    def text_columns(self) -> list[str]:
        """The columns that keep their spelling, even if they hold numbers."""
        return []

    @field_validator("encoding")
    @classmethod
    def _is_an_encoding(cls, name: str | None) -> str | None:
        if name is not None:
            try:
                codecs.lookup(name)
                "a".encode(name)
            except LookupError:
                raise UserError(Table.UNKNOWN_ENCODING(name=name)) from None
        return name

    @field_validator(
        "separator", mode="before", json_schema_input_type=in_any_case(SEPARATOR_WORDS)
    )
    @classmethod
    def _separator_in_words(cls, value: Any) -> Any:
        return (
            SEPARATOR_WORDS.get(value.lower(), value) if type(value) is str else value
        )

    @field_validator(
        "decimal", mode="before", json_schema_input_type=in_any_case(DECIMAL_WORDS)
    )
    @classmethod
    def _decimal_in_words(cls, value: Any) -> Any:
        return DECIMAL_WORDS.get(value.lower(), value) if type(value) is str else value

    @field_validator(
        "missing", "undetected", mode="before", json_schema_input_type=str | None
    )
    @classmethod
    def _one_word_is_a_list(cls, value: Any) -> Any:
        return as_list(value)
