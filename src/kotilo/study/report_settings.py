"""How the report, its tables and its figures look."""

from importlib.resources import files
from typing import Any, Literal

from pydantic import Field, field_validator, model_validator

from kotilo.core.errors import UserError, nearest
from kotilo.core.settings import SettingsGroup

ENGLISH = "en"
LOCALE = files("kotilo") / "present" / "locale"
"""A folder for each other language, named by its code, with its catalogue."""
CATALOGUE = "kotilo.po"


def languages() -> list[str]:
    found = (each.name for each in LOCALE.iterdir() if (each / CATALOGUE).is_file())
    return [ENGLISH, *sorted(found)]


class ReportSettings(SettingsGroup):
    """How the results are shown. Changing these refits nothing."""

    title: str | None = Field(default=None, min_length=1, max_length=200)
    """The heading of the report."""

    language: str = ENGLISH
    """The language of the reports: `en` for English, or `fi` for machine-translated
    Finnish."""

    decimal_mark: Literal[".", ","] = "."
    """`.` or `,` in the report, figures and typeset tables. Unless it is given, it is
    the language's."""

    italic_classes: bool = False
    """Set class names in italics, as scientific names are."""

    svg: bool = False
    """Write each figure as SVG too."""

    dpi: int = Field(default=200, ge=72, le=600)
    """Dots per inch of the PNG figures, and of large point clouds in the others."""

    @field_validator("language")
    @classmethod
    def _has_a_catalogue(cls, language: str) -> str:
        if language not in languages():
            raise UserError(nearest(language, languages()))
        return language

    @model_validator(mode="before")
    @classmethod
    def _mark_follows_language(cls, given: Any) -> Any:
        language = (
            given.get("language", ENGLISH) if isinstance(given, dict) else ENGLISH
        )
        if language == ENGLISH or language not in languages():
            return given
        from babel.numbers import get_decimal_symbol

        return {"decimal_mark": get_decimal_symbol(language)} | given
