"""Where each step runs and what it asks for, as the rules look it up."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from kotilo.launch import bundles
from kotilo.plan.steps import Plan

LANE = "lane"
"""A resource of which every step takes 1, and a cluster's job has 1. Snakemake then
runs a bundle's steps in turn: it adds up their times, and takes their most memory."""


@dataclass(frozen=True)
class Placement:
    """Methods that take `wildcards` are the rules' functions of their job."""

    workflow: Any
    plan: Plan
    light: set[str] = field(default_factory=set)
    by_key: dict[str, bundles.Bundle] = field(default_factory=dict)

    @classmethod
    def of(cls, workflow: Any, plan: Plan, out: Path) -> "Placement":
        if not on_cluster(workflow):
            return cls(workflow, plan, bundles.MAY_BE_LIGHT)
        workflow.global_resources[LANE] = 1
        if workflow.is_main_process:
            _log_why_bundles_fail()
            light = bundles.light_rules(plan)
            return cls(workflow, plan, light, bundles.divide(plan, out))
        # A node is given one bundle's steps and no others, and keeps them together.
        given = bundles.Bundle("bundle", list(plan.steps.values()))
        return cls(workflow, plan, set(), dict.fromkeys(plan.by_key, given))

    def is_light(self, rule: str) -> bool:
        return rule in self.light

    def group(self, rule: str) -> Callable[[Any], str] | None:
        return self._bundle if self.by_key and rule not in self.light else None

    def memory_mb(self, wildcards: Any, attempt: int) -> int:
        return self.plan.by_key[wildcards.key].memory_mb * 2 ** (attempt - 1)

    def minutes(self, wildcards: Any, attempt: int) -> int:
        bundle = self.by_key.get(wildcards.key)
        step = self.plan.by_key[wildcards.key]
        sharing = len(bundle.steps) if bundle else 1
        return bundles.minutes(step, sharing) * 2 ** (attempt - 1)

    def _bundle(self, wildcards: Any) -> str:
        bundle = self.by_key[wildcards.key]
        # Unless told so, Snakemake parts a group's unconnected jobs. It takes this
        # setting from the command line, and only after it has read the Snakefile.
        settings = self.workflow.group_settings
        if bundle.name not in settings.group_components:
            sizes = {each.name: len(each.steps) for each in self.by_key.values()}
            settings.group_components = sizes
        return bundle.name


def on_cluster(workflow: Any) -> bool:
    """Whether this process submits jobs, or is one that was submitted."""
    return workflow.remote_exec or workflow.resource_settings.nodes is not None


def _log_why_bundles_fail() -> None:
    """Of a failed group, Snakemake drops the job's id and the scheduler's reason."""
    from snakemake.jobs import GroupJob
    from snakemake.logging import logger

    log_error = GroupJob.log_error

    def with_reason(job: Any, msg: str | None = None, **details: Any) -> None:
        log_error(job, msg, **details)
        if msg:
            logger.error(msg)
        if job_id := details.get("external_jobid"):
            logger.error(f"external_jobid: {job_id}")

    GroupJob.log_error = with_reason
