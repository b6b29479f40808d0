"""Settings of splitting and standardizing."""

from typing import Literal

from pydantic import Field

from kotilo.core.settings import SettingsGroup


class SplitSettings(SettingsGroup):
    """The train/test splits that every method shares."""

    protocol: Literal["random", "k_fold", "leave_one_out"] = "random"
    """Compare the methods on `random` splits, by repeated `k_fold` cross-validation, or
    by `leave_one_out`. Sweeps, subsets and the duel always take random splits."""
    repeats: int | None = Field(default=None, ge=2, le=100_000)
    """How many splits to draw. By default 100, and fewer for a large table. With
    `k_fold`, how often to repeat all the folds; by default as many fits in all."""
    folds: int = Field(default=10, ge=2, le=100)
    """The number of folds of `k_fold`."""
    test_share: float = Field(default=0.5, ge=0.01, le=0.99)
    """The share of the rows that each random split tests on."""
    seed: int = Field(default=1, ge=0)
    """Decides every random draw of the study."""
    stratify: bool = True
    """Give both sides of a split the same mix of classes."""
    block: int | None = Field(default=None, ge=1)
    """Splits per job. It never changes a result."""

    @property
    def in_folds(self) -> bool:
        return self.protocol != "random"

    @property
    def training_share(self) -> float:
        tested = {"random": self.test_share, "k_fold": 1 / self.folds}
        return 1 - tested.get(self.protocol, 0)


class StandardizeSettings(SettingsGroup):
    """How numbers are put on one scale, always from training rows alone."""

    enabled: bool = True
    """Give each feature mean 0 and SD 1. Missing values are filled either way."""
    yeo_johnson: bool = True
    """Also even out skewed features, such as sizes, with a Yeo-Johnson transform."""
