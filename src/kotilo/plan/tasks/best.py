"""The tasks of the best method. Each job picks it from the ranking for itself."""

from collections.abc import Iterable
from typing import Any, Literal

from kotilo.experiment.criteria import RankBy
from kotilo.experiment.recipe import Recipe
from kotilo.plan.tasks import Task

Situation = Literal["new", "familiar"]


class BestMethodTask(Task, frozen=True):
    candidates: dict[str, Recipe]
    seed: int

    def modules(self) -> Iterable[str]:
        return [name for each in self.candidates.values() for name in each.modules]


class AssessTask(BestMethodTask, frozen=True):
    rule = "assess"
    folds: int
    repeat: int
    grouped: bool


class ModelTask(BestMethodTask, frozen=True):
    rule = "model"
    held_out: dict[Situation, list[str]]
    """By situation, the keys of the steps that assessed it."""
    accuracy: float
    merge: dict[str, list[str]]
    missing: list[str]
    weights: str | None
    """The file of the network, for a model that takes learned features of photos."""

    def keyed(self) -> Any:
        return self.model_dump(mode="json", exclude={"weights"})


class LearningCurveTask(BestMethodTask, frozen=True):
    rule = "learning_curve"
    block: tuple[int, int]


class ImportanceTask(BestMethodTask, frozen=True):
    rule = "importance"
    rank_by: RankBy
