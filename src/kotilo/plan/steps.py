"""The record of a plan: keyed steps, each a folder that one job writes."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, field_serializer

from kotilo.core.facts import Fact
from kotilo.core.keys import code_digest, digest
from kotilo.plan.tasks import Task
from kotilo.specimens.specimens import Profile
from kotilo.store import cache
from kotilo.survey.season_codes import SUMMARY

T = TypeVar("T", bound=Task)
JOB_START_SECONDS = 0.1
_BUNDLE = Path(__file__).parents[1] / "_bundle"
WORKFLOW = _BUNDLE if _BUNDLE.exists() else Path(__file__).parents[3]
"""The folder of the Snakefile: inside an installed package, or the checkout."""


class Step(BaseModel, frozen=True):
    rule: str
    key: str
    description: Fact
    needs: list[str]
    """The paths of the steps that it reads."""
    task: dict[str, Any]
    """Its rule's `Task`, as JSON, so that loading a plan imports little."""
    seconds: float
    memory_mb: int

    @property
    def path(self) -> str:
        return f"cache/{self.rule}/{self.key}"

    @property
    def log(self) -> str:
        return f"logs/{self.rule}/{self.key}.log"

    def read(self, kind: type[T]) -> T:
        return kind.model_validate(self.task)


class BatchSteps(BaseModel, frozen=True):
    name: str
    read: str
    count: str = ""


class SurveySteps(BaseModel, frozen=True):
    """A survey's steps by their paths, each "" if it has none, and its model's data."""

    file: str
    """The study's."""
    batches: list[BatchSteps] = []
    notes: list[Fact] = []
    for_archives: bool = False
    """Whether the study gives taxa or details, and so is told what archives lack."""
    first: str = ""
    """The step that measures the photos at `data.path`."""
    read: str = ""
    ranking: str = ""
    model: str = ""
    report: str = ""
    profile: Profile | None = None
    until: int = 0
    """How many of the record's entries the model knows."""
    data: str = ""
    """A hash of the first specimens, and of how they are read."""
    settings: str = ""
    """A hash of the settings of the comparison."""
    taxa: str = ""
    """Likewise of the table of taxa."""


class Plan(BaseModel, frozen=True):
    steps: dict[str, Step] = {}
    """By path within the results folder. The last renders the results."""
    predictions: dict[str, list[str]] = {}
    """Per experiment, the steps that hold its predictions."""
    fingerprints: dict[str, str] = {}
    """The hash of each of the user's files."""
    previews: dict[str, str] = {}
    """By its file in the cache, what reading the data found, unless it is there."""
    notice: Fact | None = None
    """What a user should know before waiting for the results."""
    survey: SurveySteps | None = None

    @classmethod
    def read(cls, file: Path) -> "Plan":
        """Return an earlier run's plan, or an empty one."""
        try:
            return cls.model_validate_json(file.read_bytes())
        except (OSError, ValueError):
            return cls()

    @field_serializer("previews")
    def _names_alone(self, previews: dict[str, str]) -> dict[str, str]:
        return dict.fromkeys(previews, "")

    @property
    def main_file(self) -> str:
        """The first of the results. A survey has no report until it has names."""
        return SUMMARY if self.survey and not self.survey.report else "report.html"

    def leading_to(self, last: str) -> list[Step]:
        """Return a step after all those that it rests on."""
        needed = {last}
        for path, step in reversed(self.steps.items()):
            needed.update(step.needs if path in needed else ())
        return [step for path, step in self.steps.items() if path in needed]

    @property
    def key(self) -> str:
        """The last step's, which covers all the others."""
        return next(reversed(self.by_key), "unplanned")

    @cached_property
    def by_key(self) -> dict[str, Step]:
        return {step.key: step for step in self.steps.values()}

    @cached_property
    def seconds_to_end(self) -> dict[str, float]:
        """By path, the time of the longest chain of steps that starts there."""
        chains = dict.fromkeys(self.steps, 0.0)
        for path, step in reversed(self.steps.items()):
            chains[path] += step.seconds
            for need in step.needs:
                chains[need] = max(chains[need], chains[path])
        return chains

    def pending(self, out: Path) -> list[Step]:
        return [s for s in self.steps.values() if not cache.is_whole(out / s.path)]


def keys(steps: Iterable[Step]) -> list[str]:
    return [step.key for step in steps]


def script_of(rule: str) -> Path:
    return WORKFLOW / "workflow" / "scripts" / f"{rule}.py"


@dataclass
class Steps:
    """Gathers steps. Adding the same work twice gives the same step."""

    memory_mb: Callable[[str, Iterable[str]], int] = lambda rule, modules: 1000
    by_path: dict[str, Step] = field(default_factory=dict)

    def resize(self, memory_mb: Callable[[str, Iterable[str]], int]) -> None:
        """Give every step, those already added too, memory for the data's size."""
        self.memory_mb = memory_mb
        for path, step in self.by_path.items():
            size = memory_mb(step.rule, ())
            self.by_path[path] = step.model_copy(update={"memory_mb": size})

    def add(
        self,
        task: Task,
        description: Fact,
        needs: Iterable[Step],
        seconds: float = 0,
        keyed_by_needs: bool = True,
        more_mb: float = 0,
    ) -> Step:
        paths = list(dict.fromkeys(step.path for step in needs))
        modules = sorted(set(task.modules()))
        code = code_digest(script_of(task.rule), *modules)
        step = Step(
            rule=task.rule,
            key=digest([code, keyed_by_needs and paths, task.keyed()])[:16],
            description=description,
            needs=paths,
            task=task.model_dump(mode="json"),
            seconds=JOB_START_SECONDS + seconds,
            memory_mb=self.memory_mb(task.rule, modules) + round(more_mb),
        )
        return self.by_path.setdefault(step.path, step)
