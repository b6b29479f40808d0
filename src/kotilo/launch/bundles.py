"""Dividing a plan's steps into a cluster's jobs. No result depends on it."""

import math
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from kotilo.plan.steps import Plan, Step

# These fit nothing, so for a small table a queue would only hold them up.
MAY_BE_LIGHT = {
    *("read", "specimens", "splits", "standardize", "average", "aggregate"),
    *("predictions", "summarize", "render"),
    *("measure", "read_batch", "name", "count", "season", "gather"),
    *("crop", "survey_report", "darwin_core", "ecotaxa"),
}
# The most that one rule's steps together may ask of a login node.
LIGHT_SECONDS = 120
LIGHT_MEMORY_MB = 2000

JOBS_WANTED = 300
LEAST_SECONDS = 3 * 60
MOST_SECONDS = 2 * 3600
MOST_STEPS = 40  # As in the profiles' group-components.

# Estimates are rough, and a cluster's node may be much slower than a laptop.
TIME_MARGIN = 8
SPARE_MINUTES = 10


@dataclass
class Bundle:
    """Steps that one job runs in turn. None of them needs another."""

    name: str
    steps: list[Step] = field(default_factory=list)

    @property
    def seconds(self) -> float:
        return sum(step.seconds for step in self.steps)


def minutes(step: Step, sharing: int = 1) -> int:
    """Return a step's part of the time limit of a job of `sharing` steps."""
    return math.ceil(TIME_MARGIN * step.seconds / 60 + SPARE_MINUTES / sharing)


def light_rules(plan: Plan) -> set[str]:
    """Return the rules that the submitting node can run itself."""
    light = set()
    for rule in MAY_BE_LIGHT:
        steps = [step for step in plan.steps.values() if step.rule == rule]
        if sum(step.seconds for step in steps) <= LIGHT_SECONDS and all(
            step.memory_mb <= LIGHT_MEMORY_MB for step in steps
        ):
            light.add(rule)
    return light


def divide(plan: Plan, out: Path) -> dict[str, Bundle]:
    """Return, by key, the bundle of each step that is not light."""
    light = light_rules(plan)
    pending = {step.key: step for step in plan.pending(out)}
    work = sum(step.seconds for step in pending.values())
    seconds = min(max(work / JOBS_WANTED, LEAST_SECONDS), MOST_SECONDS)

    # Steps equally far from the data cannot need each other, so no two bundles wait
    # for one another. Finished steps are bundled apart, in case a rerun is forced.
    depths: dict[str, int] = {}
    alike = defaultdict(list)
    for path, step in plan.steps.items():
        depths[path] = 1 + max((depths[need] for need in step.needs), default=0)
        if step.rule not in light:
            size = math.ceil(math.log2(step.memory_mb / 1000))
            alike[depths[path], size, step.key in pending].append(step)

    packed = [steps for kind in sorted(alike) for steps in _pack(alike[kind], seconds)]
    bundles = [Bundle(f"bundle{n}", steps) for n, steps in enumerate(packed, 1)]
    return {step.key: bundle for bundle in bundles for step in bundle.steps}


def _pack(steps: list[Step], seconds: float) -> list[list[Step]]:
    """Share steps evenly among jobs of about `seconds`. A longer one is alone."""
    long = [[step] for step in steps if step.seconds >= seconds]
    short = [step for step in steps if step.seconds < seconds]
    count = math.ceil(
        max(sum(step.seconds for step in short) / seconds, len(short) / MOST_STEPS)
    )
    jobs: list[list[Step]] = [[] for _ in range(count)]
    loads = dict.fromkeys(range(count), 0.0)
    for step in sorted(short, key=lambda step: -step.seconds):
        idlest = min(loads, key=loads.__getitem__)
        jobs[idlest].append(step)
        loads[idlest] += step.seconds
        if len(jobs[idlest]) == MOST_STEPS:
            del loads[idlest]
    return long + jobs
