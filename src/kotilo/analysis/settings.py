"""Settings of the analyses that need no fits of their own kind."""

from typing import Any

from pydantic import Field, field_validator

from kotilo.core.settings import SettingsGroup

IMPORTANCE_FOLDS = 5
MOST_TESTED = 2000
"""The rows on which the variables' importance is tested."""


class ExploreSettings(SettingsGroup):
    """A look at the data: summaries, scatter plots, correlations and the network."""

    pairs: list[tuple[str, str]] = Field(default=[], max_length=12)
    """Pairs of variables to plot. By default the four that best part the classes."""
    matrix: list[str] = Field(default=[], max_length=6)
    """The variables of the scatter matrix. By default the first four of the pairs."""


class NeighbourSettings(SettingsGroup):
    """One query and its nearest neighbours, on raw and on standardized scales."""

    query: dict[str, float] = Field(default={}, max_length=2)
    """Two variables and the query's values. By default the middle of a pair that
    parts the classes well."""
    k: int = Field(default=10, ge=1, le=30)
    """How many neighbours to show."""


class Contestant(SettingsGroup):
    """A method on a variable set."""

    method: str
    """One of the study's methods, or a built-in one."""
    variables: str = "all"
    """The variable set."""


class DuelSettings(SettingsGroup):
    """Two models compared on more splits. A bare name means that method on `all`."""

    first: Contestant
    """The first model."""
    second: Contestant
    """The second model."""
    repeats: int = Field(default=1000, ge=2, le=100_000)
    """The number of splits, of which the comparison's are the first."""

    @field_validator("first", "second", mode="before", json_schema_input_type=str)
    @classmethod
    def _bare_name_is_a_method(cls, given: Any) -> Any:
        return {"method": given} if isinstance(given, str) else given


class DoubtSettings(SettingsGroup):
    """Specimens whose label is doubtful, as the best method nearly always errs."""

    wrong_share: float = Field(default=0.9, ge=0.5, le=1)
    """List a specimen that is wrong in at least this share of its test splits."""
