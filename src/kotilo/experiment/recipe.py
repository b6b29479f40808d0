"""What to fit, with every name and default of the study resolved."""

from typing import Any

from pydantic import BaseModel

from kotilo.resample.settings import StandardizeSettings


class Learner(BaseModel, frozen=True):
    """A method with its settings. Several candidates are tuned over."""

    method: str
    candidates: list[dict[str, Any]] = [{}]
    folds: int = 5


class Selector(BaseModel, frozen=True):
    """A variable selection, run `runs` times with `judge` choosing among the sets."""

    selection: str
    settings: dict[str, Any] = {}
    runs: int = 1
    judge: Learner | None = None


class Recipe(BaseModel, frozen=True):
    """All that turns labelled rows into a classifier."""

    learners: list[Learner]
    """Their probabilities are averaged; all methods but `average` have one."""
    standardize: StandardizeSettings = StandardizeSettings()
    columns: list[str] | None = None
    selector: Selector | None = None
