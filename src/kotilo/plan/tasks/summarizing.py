"""The tasks that turn predictions, trials or specimens into tidy tables."""

from collections.abc import Iterable
from pkgutil import resolve_name
from typing import Any, get_type_hints

from pydantic import BaseModel, Field, TypeAdapter

from kotilo.experiment.criteria import RankBy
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
