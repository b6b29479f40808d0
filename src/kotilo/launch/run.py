"""What the Snakefile needs of the package: a plan, and look-ups in it for the rules."""

import os
import shlex
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from filelock import BaseFileLock

from kotilo.data.meaning.specimens import Profile
from kotilo.errors import UserError
from kotilo.launch.cores import limit_threads, usable_cores
from kotilo.launch.placement import Placement, on_cluster
from kotilo.plan.steps import Plan, Step
from kotilo.store.results_folder import ResultsFolder, write_whole

if TYPE_CHECKING:
    from kotilo.study.settings import Study

# Set by `kotilo run`, which says these things itself.
QUIET = "KOTILO_QUIET"


@dataclass(frozen=True)
class Run:
    """Methods that take `wildcards` are the rules' functions of their job."""

    folder: ResultsFolder
    plan: Plan
    placement: Placement
    lock: BaseFileLock | None = None

    def path(self, relative: str | Path) -> str:
        return str(self.folder.path / relative)

    def output(self, rule: str) -> str:
        return self.path(f"cache/{rule}/{{key}}")

    def log(self, rule: str) -> str:
        return self.path(f"logs/{rule}/{{key}}.log")

    def step(self, wildcards: Any) -> Step:
        return self.plan.by_key[wildcards.key]

    def inputs(self, wildcards: Any) -> dict[str, str | list[str]]:
        return {
            name: self.path(paths)
            if isinstance(paths, str)
            else [*map(self.path, paths)]
            for name, paths in self.step(wildcards).inputs.items()
        }

    def task(self, wildcards: Any) -> dict[str, Any]:
        return self.step(wildcards).task

    def priority(self, wildcards: Any) -> int:
        """Long chains start first, so that no core is left idle near the end."""
        return round(10 * self.plan.seconds_to_end[self.step(wildcards).path])

    @property
    def stamp(self) -> str:
        return str(self.folder.stamp(self.plan.final.key))

    @property
    def readable(self) -> list[str]:
        names = ["report.html", "tables/errors.csv"]
        names += ["model.kotilo"] if "model" in self.plan.final.inputs else []
        return [self.path(name) for name in names]

    def begin(self) -> None:
        """Record the plan for cluster jobs, whose own libraries might key it anew."""
        write_whole(self.folder.plan, self.plan.model_dump_json())
        if not on_cluster(workflow := self.placement.workflow):
            # Every finished job would leave it a timer that reschedules each second.
            workflow.scheduler.job_rate_limiter = None
        if self.plan.notice and not os.environ.get(QUIET):
            print(self.plan.notice, file=sys.stderr)

    def end(self) -> None:
        if not os.environ.get(QUIET):
            print(summary(self.folder, self.plan))


def summary(folder: ResultsFolder, plan: Plan) -> str:
    """Return the ranking, the answer and where the rest is."""
    out = folder.path
    if not folder.stamp(plan.final.key).exists():
        return f"Only a part of the study was run, so {out} has no new report."
    lines = ["", (out / "summary.txt").read_text("utf-8")]
    lines.append(f"Report: {out / 'report.html'}")
    if (out / "model.kotilo").exists():
        lines.append(f"Model:  {out / 'model.kotilo'}")
    return "\n".join(lines)


def start(config: dict[str, Any], workflow: Any) -> Run:
    """Plan the study and take its results folder, or stop with one message."""
    os.environ["KOTILO_PYTHON"] = sys.executable  # For profiles/cluster.
    _let_python_have_spaces()
    if not workflow.is_main_process:
        folder = ResultsFolder(Path(config.get("out", "results")).expanduser())
        plan = Plan.model_validate_json(folder.plan.read_bytes())
        return Run(folder, plan, Placement.of(workflow, plan, folder.path))

    _use_no_more_cores_than_exist(workflow)
    from snakemake.utils import update_config

    from kotilo.study.yaml_file import load_study, read_config

    try:
        files = workflow.overwrite_configfiles or workflow.configfiles
        # Read again, as Snakemake's own reader has all of YAML's surprises.
        config = {}
        for part in [*map(read_config, files), workflow.config_settings.config]:
            update_config(config, part)
        study = load_study(config, files[-1])
        if {"{", "}"} & set(study.out):
            raise UserError(f"out: Snakemake cannot use {study.out}. Drop the braces.")
        folder, plan, _ = prepare(study)
    except UserError as error:
        print(error, file=sys.stderr, flush=True)
        os._exit(2)  # Snakemake would turn any exception into a traceback.
    lock = folder.lock()
    folder.forget_damaged(list(plan.steps))
    if folder.stamp(plan.final.key).exists() and not os.environ.get(QUIET):
        print(f"Up to date: {folder.path / 'report.html'}", file=sys.stderr)
    return Run(folder, plan, Placement.of(workflow, plan, folder.path), lock)


def prepare(study: "Study") -> tuple[ResultsFolder, Plan, Profile]:
    """Plan a study, and only if it is sound, make its results folder."""
    from kotilo.plan.planner import make_plan

    folder = ResultsFolder(Path(study.out).expanduser())
    folder.check()
    plan, profile = make_plan(study, folder.path)
    folder.claim()
    write_whole(folder.path / plan.survey, profile.model_dump_json())
    return folder, plan, profile


def _use_no_more_cores_than_exist(workflow: Any) -> None:
    """Snakemake would run eight jobs on two cores, slower and in more memory."""
    given = workflow.resource_settings
    if given.cores and not on_cluster(workflow):
        workflow.global_resources["_cores"] = min(given.cores, usable_cores())
        limit_threads(given.cores)


def _let_python_have_spaces() -> None:
    """Snakemake puts the interpreter's path in shell commands without quotes."""
    python = Path(sys.executable)
    if shlex.quote(str(python)) != str(python):
        os.environ["PATH"] = f"{python.parent}{os.pathsep}{os.environ['PATH']}"
        sys.executable = python.name
