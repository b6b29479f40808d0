"""What an analysis is, and what it is given."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from kotilo.experiment.recipe import Experiment
from kotilo.plan.final_model import BestMethodPlanner
from kotilo.plan.fits import FitPlanner
from kotilo.plan.recipes import Resolver
from kotilo.plan.steps import Step


@dataclass(frozen=True)
class Planners:
    fits: FitPlanner
    best: BestMethodPlanner
    names: Resolver
    experiments: Sequence[Experiment]


@dataclass(frozen=True)
class Scale:
    """What `--full` sizes an analysis by."""

    splits: int
    small: bool
    too_heavy: Sequence[str]
    """The methods that are left out at this size."""

    @property
    def few_splits(self) -> int:
        return min(self.splits, max(self.splits // 5, 3))


@dataclass(frozen=True)
class Analysis:
    name: str
    """Its key in a study, if it has settings, and its module in report/sections/."""
    plan: Callable[[Planners], list[Step]]
    """Returns the steps whose tables its section shows; none if it is not wanted."""
    full: Callable[[Scale], dict[str, Any]] | None = None
    """Returns the settings that `--full` gives it."""
    comment: str = ""
    """What `kotilo init` says of it."""
