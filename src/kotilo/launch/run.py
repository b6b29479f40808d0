"""A planned study while Snakemake runs it: what the rules look up, and the hooks.

Snakemake's `workflow` is only read, for the settings that the user gave.
"""

import atexit
import json
import logging
import os
import shutil
import tempfile
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from snakemake.io import ancient
from snakemake_interface_common.exceptions import WorkflowError

from kotilo.core.drafts import write_whole
from kotilo.core.errors import UserError, cause_and_remedy, file_trouble
from kotilo.core.facts import Fact
from kotilo.launch import bundles, executor, progress
from kotilo.launch.cores import usable_cores
from kotilo.launch.logger import LogHandler
from kotilo.launch.stopping import Stopped, signals_interrupt
from kotilo.launch.workers import Workers
from kotilo.plan.steps import Plan, Step, script_of
from kotilo.present.messages import say
from kotilo.present.terminal import run as terminal
from kotilo.present.terminal.run import tell
from kotilo.present.text import Words
from kotilo.store import cache
from kotilo.store.results_folder import FOLDERS, ResultsFolder, check_made
from kotilo.store.run_codes import Destination, Running

SLOT = "job_slot"
"""A resource of which every step takes 1, and a cluster's profile gives each job 1.
Snakemake then adds up the times of a bundle's steps, and takes their most memory."""


@dataclass
class Handover:
    """From `kotilo run`, which has planned, holds the folder and gives the answer."""

    plan: Plan
    shown: Path
    """The results folder as the user named it. Snakemake starts inside it."""
    status: int = 1
    """What the command ends with, should the run fail."""


@dataclass
class Launch:
    """Methods that take `wildcards` are the rules' functions of their job."""

    workflow: Any
    out: Path
    """As the rules spell it, before a module's prefix."""
    folder: ResultsFolder
    plan: Plan
    is_module: bool
    opening: Words = ""
    upstream: list[str] = field(default_factory=list)
    """The user's files, if another workflow's rules may make them."""
    handover: Handover | None = None

    def __post_init__(self) -> None:
        self._shown = self.handover.shown if self.handover else self.folder.path
        self._light = bundles.light_rules(self.plan)
        self._workers = Workers()
        self._held, self._watching = ExitStack(), ExitStack()
        self._failures: dict[str, Any] = {}
        self._stop: Stopped | None = None
        atexit.register(self.close)  # A module has no hooks.

    def path(self, relative: str) -> str:
        return (self.out / relative).as_posix()

    def output(self, rule: str) -> str:
        return self.path(f"cache/{rule}/{{key}}")

    def log(self, rule: str) -> str:
        return self.path(f"logs/{rule}/{{key}}.log")

    @property
    def stamp(self) -> str:
        return ResultsFolder(self.out).stamp(self.plan.key).as_posix()

    def targets(self, wildcards: Any) -> list[str]:
        self._begin()
        return [*map(self.path, self.plan.steps), self.stamp]

    def inputs(self, **rules: str | list[str]) -> Callable[[Any], dict[str, Any]]:
        """Return an input function: under each name, the steps of those rules that a
        job needs. A rule that is not in a list stands for a single step."""

        def paths(wildcards: Any) -> dict[str, Any]:
            self._begin()
            step, found = self.plan.by_key[wildcards.key], dict[str, Any]()
            needs = [self.plan.steps[path] for path in step.needs]
            for name, of in rules.items():
                wanted = [of] if isinstance(of, str) else of
                own = [self._as_input(s.path) for s in needs if s.rule in wanted]
                found[name] = own[0] if isinstance(of, str) else own
            # A dry run leaves a damaged step in place.
            if step.key in self._pending and (self.folder.path / step.path).exists():
                found["damaged"] = self._new_file
            return found

        return paths

    def rendered(self, wildcards: Any) -> list[str]:
        self._begin()
        return list(map(self._as_input, list(self.plan.steps)[-1:]))

    def published(self, wildcards: Any) -> str:
        # Another workflow's triggers may rerun `publish`; see `_as_input`.
        return self.stamp if self.is_module or self._is_forced else ancient(self.stamp)

    def _as_input(self, step: str) -> str:
        """A step's key covers all that it rests on, so its age is of no account. But
        past an ancient file that is made again, Snakemake leaves every job undone."""
        return self.path(step) if self._is_forced else ancient(self.path(step))

    def outdated(self, wildcards: Any) -> list[str]:
        """Return a file that is newer than published results that are outdated."""
        self._begin()
        if self._is_dry and not self.folder.is_published(self.plan.key):
            return [self._new_file]
        marker = self.folder.own / "outdated"
        # A whole path may hold braces, but a module would prefix a relative one again.
        return [str(marker.resolve() if self.is_module else marker)] * marker.exists()

    @property
    def keys(self) -> str:
        """A pattern for the keys that rules make. A finished step is taken as given
        if one that it needs is not, or Snakemake would redo all that follows."""
        if not self.workflow.is_main_process:
            return "[0-9a-f]{16}"
        pending = {step.path for step in self.plan.pending(self.folder.path)}
        finished = (s for s in self.plan.steps.values() if s.path not in pending)
        given = (
            s.key
            for s in finished
            # Its input can change while its key does not, which is a rerun trigger.
            if pending.intersection(s.needs)
            or (self.is_module and s.rule == "specimens")
        )
        return _none_of(given) + "[0-9a-f]{16}"

    @property
    def published_files(self) -> str:
        """A pattern for the files that can be asked for, which spares the user's."""
        own = (p.relative_to(self.folder.path) for p in self.folder.users_files())
        names = (
            r"(tables|figures|survey)/[^.].*|model\.kotilo|summary\.txt|settings\.yaml"
        )
        return f"{_none_of(path.as_posix() for path in own)}({names})"

    @property
    def resources(self) -> dict[str, Any]:
        def memory_mb(wildcards: Any, attempt: int) -> int:
            return self.plan.by_key[wildcards.key].memory_mb * 2 ** (attempt - 1)

        def minutes(wildcards: Any, attempt: int) -> int:
            bundle = self._bundles.get(wildcards.key)
            sharing = len(bundle.steps) if bundle else 1
            step = self.plan.by_key[wildcards.key]
            return bundles.minutes(step, sharing) * 2 ** (attempt - 1)

        return {"mem_mb": memory_mb, "runtime": minutes, SLOT: 1}

    def priority(self, wildcards: Any) -> int:
        """Long chains start first, so that no core is left idle near the end."""
        step = self.plan.by_key[wildcards.key]
        return round(10 * self.plan.seconds_to_end[step.path])

    def threads(self, wildcards: Any) -> int:
        return int(self.plan.by_key[wildcards.key].task["threads"])

    def is_light(self, rule: str) -> bool:
        return rule in self._light

    def group(self, rule: str) -> Callable[[Any], str | None] | None:
        if rule in self._light or not self._is_bundled:
            return None
        return lambda wildcards: self._bundles[wildcards.key].name

    def run_step(
        self, wildcards: Any, input: Any, threads: int = 1, **params: Any
    ) -> None:
        step = self.plan.by_key[wildcards.key]
        output = [str(self.folder.path / step.path)]
        job = {"output": output, "threads": min(threads, usable_cores())}
        params["task"] = json.dumps(step.task)
        self._run(step.rule, step.description, step.log, input, params, job)
        if step.rule == "season":  # The counts need not wait for the report.
            self.folder.publish_early(self.folder.path / step.path)

    def publish(self, input: Any, name: str | None = None) -> None:
        """Copy out all the results, or the one file of this name."""
        # Another workflow's rules may have made the data anew since planning.
        planned = self.plan.fingerprints if self.is_module else {}
        params = {"results": str(self.folder.path), "fingerprints": planned}
        script = "published_file" if name else "publish"
        log = f"logs/published_file/{name}.log" if name else "logs/publish.log"
        self._run(script, Running.PUBLISHING(), log, input, params | {"name": name}, {})

    def on_start(self) -> None:
        def end_jobs(stop: Stopped) -> None:
            self._stop = stop
            self._workers.close()

        pending = list(self._pending.values())
        if not self._is_bundled:
            cores = self.workflow.resource_settings.cores or 1
            tell(terminal.long_run(pending, min(cores, usable_cores())))
        write_whole(self.folder.log, "")
        started = self.folder.log.stat().st_mtime  # By the disk's clock, as logs are.
        self._watching.enter_context(_timers_cancelled())
        self._watching.enter_context(signals_interrupt(end_jobs))
        self._watching.enter_context(progress.shown(pending, self.folder.path, started))

    def on_success(self, log: Any) -> None:
        self._end(log)
        if not self.handover:
            is_published = self.folder.is_published(self.plan.key)
            print(
                terminal.answer(self.plan, self.folder.path, self._shown, is_published)
            )
        self.close()

    def on_error(self, log: Any) -> None:
        self._end(log)
        facts, status = self._explain()
        for fact in facts:
            tell(fact)
        if facts[0].code != Running.FAILED:
            LogHandler.covered = logging.CRITICAL
        if self.handover:
            self.handover.status = status
        self.close()

    def close(self) -> None:
        self._watching.close()
        self._workers.close()
        self._held.close()

    def _end(self, log: Any) -> None:
        self._watching.close()
        self._workers.close()
        with suppress(OSError, IndexError):
            shutil.copyfile(log if isinstance(log, str) else log[-1], self.folder.log)

    def _explain(self) -> tuple[list[Fact], int]:
        """Return why the run ended, and the status that `kotilo run` gives for it."""
        if self._stop:
            return [Running.STOPPED()], self._stop.status
        failures = list(self._failures.values())
        for file in self.folder.failures.glob("*.json"):
            with suppress(OSError, ValueError):
                failures.append(json.loads(file.read_bytes()))
        if not any(each["kind"] == "disk" for each in failures) and (
            error := self.folder.write_error()
        ):
            failures = [{"kind": "disk", "cause": cause_and_remedy(error)}]
        if failures:
            first = min(failures, key=lambda each: each["kind"] != "disk")
            return [self._fact(first)], 2 if first["kind"] == "input" else 1
        log = self._shown / self.folder.log.relative_to(self.folder.path)
        return [*list(executor.failures.values())[:1], Running.FAILED(log=log)], 1

    def _fact(self, failure: dict[str, Any]) -> Fact:
        if failure["kind"] == "disk":
            return Running.CANNOT_WRITE(path=self._shown, why=failure["cause"])
        if failure["kind"] == "input":
            return Fact.of(failure["cause"])
        return Running.JOB_FAILED(**failure | {"log": self._shown / failure["log"]})

    def _run(
        self, script: str, doing: Fact, log: str, input: Any, params: Any, job: Any
    ) -> None:
        job |= {"input": dict(input.items()), "params": params}
        job["log"] = [str(self.folder.path / log)]
        # A cluster's node leaves it for the main process. A retry takes it back.
        record = self.folder.failures / f"{Path(log).stem}.json"
        self._failures.pop(log, None)
        record.unlink(missing_ok=True)
        if failure := self._workers.run(script_of(script), job):
            self._failures[log] = failure = failure | {"doing": doing, "log": log}
            with suppress(OSError):
                write_whole(record, json.dumps(failure, default=Fact.as_json))
            raise WorkflowError(str(say(self._fact(failure))))

    def _begin(self) -> None:
        """Take the results folder, if jobs are about to be chosen for a real run.

        `onstart` comes after that choice, and never in a module. While the Snakefile
        is read, a run cannot yet be told from --lint or --dag.
        """
        if hasattr(self, "_pending"):
            return
        folder, plan = self.folder, self.plan
        runs = self.workflow.is_main_process and self.workflow.execution_settings
        with told_plainly():
            if runs and not (self._is_dry or self.handover):
                self._held.enter_context(taken(folder, plan))
            self._pending: dict[str, Step] = {
                step.key: step for step in plan.pending(folder.path)
            }
            if not runs:
                return
            is_published = folder.is_published(plan.key)
            if not (self._is_dry or is_published):
                write_whole(folder.own / "outdated", str(time.time_ns()))
            if not self.handover:
                report = self._shown / ("survey" if plan.survey else "report.html")
                tell(Running.UP_TO_DATE(path=report) if is_published else self.opening)
            if not self.is_module:
                LogHandler.covered = logging.INFO
                if self._is_dry:
                    self._check_targets()

    def _check_targets(self) -> None:
        """A dry run starts no job, which would find that a file is not the study's."""
        rendered, own = self.folder.rendered(self.plan.key), self.folder.users_files()
        for target in {*map(Path, self.workflow.dag_settings.targets)} - own:
            if any(target.is_relative_to(self.out / name) for name in FOLDERS):
                if cache.is_whole(rendered):
                    check_made(rendered, target.relative_to(self.out).as_posix())
                else:
                    tell(Destination.MAYBE_MADE(name=target))

    @property
    def _is_dry(self) -> bool:
        return bool(self.workflow.output_settings.dryrun)

    @property
    def _is_forced(self) -> bool:
        asked = self.workflow.dag_settings
        return bool(asked.forceall or asked.forcerun or asked.forcetargets)

    @property
    def _is_bundled(self) -> bool:
        return SLOT in self.workflow.resource_settings.resources

    @cached_property
    def _bundles(self) -> dict[str, bundles.Bundle]:
        return bundles.divide(self.plan, self.folder.path) if self._is_bundled else {}

    @cached_property
    def _new_file(self) -> str:
        file = Path(self._held.enter_context(tempfile.TemporaryDirectory()), "new")
        file.write_text(str(time.time_ns()), "utf-8")
        return str(file)


def _none_of(names: Iterable[str]) -> str:
    # Every sign is spelt by its number, as Snakemake reads braces and <> for itself.
    spelt = (
        "".join(c if c.isalnum() else f"\\U{ord(c):08x}" for c in name)
        for name in names
    )
    return "".join(rf"(?!{name}(?:$|\.log$))" for name in spelt)


@contextmanager
def _timers_cancelled() -> Iterator[None]:
    """The scheduler leaves a timer running, for which Python would wait a second."""
    earlier = set(threading.enumerate())
    yield
    for thread in set(threading.enumerate()) - earlier:
        if isinstance(thread, threading.Timer):
            thread.cancel()


@contextmanager
def told_plainly() -> Iterator[None]:
    """End with one message, where Snakemake would print a traceback."""
    try:
        yield
    except (UserError, OSError) as error:
        tell(file_trouble(error) if isinstance(error, OSError) else error.fact)
        os._exit(2)


@contextmanager
def taken(folder: ResultsFolder, plan: Plan) -> Iterator[None]:
    """Hold the results folder for this plan."""
    folder.claim()
    with folder.locked(tell):
        folder.forget_damaged(plan.steps, plan.key)
        shutil.rmtree(folder.failures, ignore_errors=True)
        # Cluster jobs follow this plan, as their own libraries might key it anew.
        write_whole(folder.plan, plan.model_dump_json())
        if folder.is_published(plan.key):
            write_whole(folder.published_plan, folder.plan.read_bytes())
        for name, found in plan.previews.items():
            if found:
                write_whole(folder.path / name, found)
        yield
