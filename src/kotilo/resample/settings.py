"""Settings of splitting and standardizing."""

from pydantic import Field

from kotilo.settings import SettingsGroup


class SplitSettings(SettingsGroup):
    """The train/test splits that every method shares."""

    repeats: int | None = Field(default=None, ge=2, le=100_000)
    """How many splits to draw. By default 100, and fewer for a large table."""
    test_share: float = Field(default=0.5, ge=0.01, le=0.99)
    """The share of the rows that each split tests on."""
    seed: int = Field(default=1, ge=0)
    """Decides every random draw of the study."""
    stratify: bool = True
    """Give both sides of a split the same mix of classes."""
    block: int | None = Field(default=None, ge=1)
    """Splits per job; it never changes a result. By default it follows the table's
    size."""


class StandardizeSettings(SettingsGroup):
    """How numbers are put on one scale, always from training rows alone."""

    enabled: bool = True
    """Give each feature mean 0 and SD 1. Missing values are filled either way."""
    yeo_johnson: bool = True
    """Also even out skewed features, such as sizes, with a Yeo-Johnson transform."""
