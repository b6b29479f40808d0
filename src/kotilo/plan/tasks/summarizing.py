"""The tasks that follow the fits: tidy tables, and the work of the best method."""

from collections.abc import Iterable
from pkgutil import resolve_name
from typing import Any, Literal, get_type_hints

from pydantic import BaseModel, Field, TypeAdapter

from kotilo.experiment.criteria import RankBy
from kotilo.experiment.recipe import Recipe
from kotilo.plan.tasks import Task


class Compared(BaseModel, frozen=True):
    method: str
    variables: str
    experiment: str
    optimistic: bool


class AggregateTask(Task, frozen=True):
    rule = "aggregate"
    experiments: list[Compared]
    fits: dict[str, list[str]]
    """By experiment, the keys of its blocks."""
    selections: dict[str, list[str]]
    """The same by variable set."""
    grouped: bool
    rank_by: RankBy
    in_folds: bool
    baselines: list[str]


class PredictionsTask(Task, frozen=True):
    rule = "predictions"
    fits: dict[str, list[str]]
    rank_by: RankBy
    in_folds: bool
    baselines: list[str]


class SummarizeTask(Task, frozen=True):
    rule = "summarize"
    function: str
    """As `module:name`, so that planning need not import it. It takes the specimens,
    then `tables` and `arguments` by name, and returns tables by name."""
    tables: tuple[str, ...] = ()
    """Which tables to read from the steps that it needs."""
    arguments: dict[str, Any] = Field(default_factory=dict)

    def modules(self) -> Iterable[str]:
        return [self.function.partition(":")[0]]

    def call(self, specimens: Any, tables: dict[str, Any]) -> Any:
        function = resolve_name(self.function)
        types = get_type_hints(function)
        arguments = {
            name: TypeAdapter(types[name]).validate_python(value)
            for name, value in self.arguments.items()
        }
        return function(specimens, **tables, **arguments)


Situation = Literal["new", "familiar"]


class BestMethodTask(Task, frozen=True):
    """Each job picks the method from the ranking for itself."""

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
    unlabelled: list[str]
    photos: dict[str, str]
    """By key, the steps that measured its photos, and what their ids begin with."""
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


class OcclusionTask(BestMethodTask, frozen=True):
    rule = "occlusion"
    data: str
    weights: str
    """Where the photos and the network's file are."""

    def keyed(self) -> Any:
        return self.model_dump(mode="json", exclude={"data", "weights"})
