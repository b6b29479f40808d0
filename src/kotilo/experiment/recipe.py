"""What to fit, with every name and default of the study resolved."""

from typing import Any

from pydantic import BaseModel

from kotilo.resample.settings import StandardizeSettings


class Learner(BaseModel, frozen=True):
    """A method with its settings. Several candidates are tuned over."""

    method: str
    candidates: list[dict[str, Any]] = [{}]
    folds: int = 5

    @property
    def tuned(self) -> dict[str, list[Any]]:
        """The settings in which the candidates differ, with their distinct values."""
        values: dict[str, list[Any]] = {}
        for candidate in self.candidates:
            for key, value in as_given(candidate).items():
                if value not in values.setdefault(key, []):
                    values[key].append(value)
        return {key: each for key, each in values.items() if len(each) > 1}


def as_given(candidate: dict[str, Any]) -> dict[str, Any]:
    """Return settings as a study writes them; an imported classifier's are nested."""
    return dict(candidate.get("parameters", candidate))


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
