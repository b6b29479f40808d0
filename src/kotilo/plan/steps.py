"""The record of a plan: keyed steps, each a folder that one job writes."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from kotilo.plan.keys import code_digest, digest

JOB_START_SECONDS = 0.7


class Step(BaseModel, frozen=True):
    rule: str
    key: str
    description: str
    inputs: dict[str, str | list[str]]
    """The paths of the steps that it reads."""
    task: dict[str, Any]
    """The settings that its script is given."""
    seconds: float
    memory_mb: int

    @property
    def path(self) -> str:
        return f"cache/{self.rule}/{self.key}"

    @property
    def log(self) -> str:
        return f"logs/{self.rule}/{self.key}.log"

    @property
    def needs(self) -> Iterator[str]:
        for paths in self.inputs.values():
            yield from [paths] if isinstance(paths, str) else paths


class Plan(BaseModel, frozen=True):
    steps: dict[str, Step]
    """By path within the results folder. The last renders the results."""
    predictions: dict[str, list[str]]
    """Per experiment, the steps that hold its predictions."""
    survey: str
    """The cached file that says how the data was read."""
    notice: str
    """What a user should know before waiting for the results."""

    @property
    def final(self) -> Step:
        return next(reversed(self.steps.values()))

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
        """Return the missing steps that the final one needs."""
        found, waiting = {}, [self.final.path]
        while waiting:
            if (path := waiting.pop()) not in found and not (out / path).exists():
                found[path] = self.steps[path]
                waiting += found[path].needs
        return list(found.values())


@dataclass
class Steps:
    """Gathers steps. Adding the same work twice gives the same step."""

    scripts: Path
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
        rule: str,
        description: str,
        inputs: Mapping[str, Step | Sequence[Step] | None],
        task: Mapping[str, Any],
        seconds: float = 0,
        modules: Iterable[str] = (),
        unkeyed: Mapping[str, Any] | None = None,
    ) -> Step:
        """Add a step. `modules` are those that its script loads by name.

        `unkeyed` goes to the script too, but changes no result: where a file is.
        """
        paths: dict[str, str | list[str]] = {
            name: steps.path if isinstance(steps, Step) else [s.path for s in steps]
            for name, steps in inputs.items()
            if steps is not None
        }
        task = to_jsonable_python(task)
        loaded = tuple(sorted(set(modules)))
        code = code_digest(self.scripts / f"{rule}.py", loaded)
        step = Step(
            rule=rule,
            key=digest([code, paths, task])[:16],
            description=description,
            inputs=paths,
            task={**task, **(unkeyed or {})},
            seconds=JOB_START_SECONDS + seconds,
            memory_mb=self.memory_mb(rule, loaded),
        )
        return self.by_path.setdefault(step.path, step)
