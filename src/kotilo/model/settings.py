"""Settings of the final model."""

from pydantic import Field

from kotilo.core.settings import SettingsGroup


class ModelSettings(SettingsGroup):
    """The model that names new specimens."""

    method: str | None = None
    """One of the study's methods. By default the best ranked."""
    variables: str | None = None
    """One of the study's variable sets. By default the best ranked."""
    accuracy: float = Field(default=0.95, ge=0.5, le=0.999)
    """The share of right names wanted among the specimens that the model does not
    doubt."""
    folds: int | None = Field(default=None, ge=2, le=100)
    """Folds of the cross-validation behind its error, calibration and review
    threshold. By default 10, and fewer for a very large table."""
    repeats: int | None = Field(default=None, ge=1, le=100)
    """Repeats of that cross-validation. By default 3, and fewer for a large table."""
