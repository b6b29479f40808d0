"""Where each step runs and what it asks for, as the rules look it up."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from kotilo.launch import bundles
from kotilo.launch.snakemake_internals import Engine
from kotilo.plan.steps import Plan

SLOT = "job_slot"
"""A resource of which every step takes 1, and a cluster's job has 1. Snakemake then
runs a bundle's steps in turn: it adds up their times, and takes their most memory."""


@dataclass(frozen=True)
class Placement:
    """Methods that take `wildcards` are the rules' functions of their job."""

    plan: Plan
    light: set[str]
    by_key: dict[str, bundles.Bundle] = field(default_factory=dict)

    def bundle(self, engine: Engine, out: Path) -> None:
        """Share the steps among a cluster's jobs."""
        if engine.is_main_process:
            self.by_key.update(bundles.divide(self.plan, out))
        else:  # A node is given one bundle's steps and no others.
            given = bundles.Bundle("bundle", list(self.plan.steps.values()))
            self.by_key.update(dict.fromkeys(self.plan.by_key, given))
        sizes = {each.name: len(each.steps) for each in self.by_key.values()}
        engine.run_groups_in_turn(sizes, SLOT)

    def is_light(self, rule: str) -> bool:
        return rule in self.light

    def group(self, rule: str) -> Callable[[Any], str | None] | None:
        return None if rule in self.light else self._bundle_name

    def priority(self, wildcards: Any) -> int:
        """Long chains start first, so that no core is left idle near the end."""
        return round(
            10 * self.plan.seconds_to_end[self.plan.by_key[wildcards.key].path]
        )

    def memory_mb(self, wildcards: Any, attempt: int) -> int:
        return self.plan.by_key[wildcards.key].memory_mb * 2 ** (attempt - 1)

    def minutes(self, wildcards: Any, attempt: int) -> int:
        bundle = self.by_key.get(wildcards.key)
        step = self.plan.by_key[wildcards.key]
        sharing = len(bundle.steps) if bundle else 1
        return bundles.minutes(step, sharing) * 2 ** (attempt - 1)

    def _bundle_name(self, wildcards: Any) -> str | None:
        return self.by_key[wildcards.key].name if self.by_key else None
