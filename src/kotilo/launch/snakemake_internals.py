"""All that kotilo uses of Snakemake's internals. A contract test holds each piece."""

from argparse import ArgumentParser
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from kotilo.errors import UserError
from kotilo.study.yaml_file import read_config


@dataclass(frozen=True)
class Execution:
    """How Snakemake is about to run, which is not known while it reads the rules."""

    dry: bool
    forced: bool
    on_cluster: bool


@dataclass(frozen=True)
class Engine:
    """The `workflow` of a Snakefile."""

    workflow: Any

    @property
    def is_main_process(self) -> bool:
        return bool(self.workflow.is_main_process)

    @property
    def is_module(self) -> bool:
        """Ask while the Snakefile is being read."""
        return not self.workflow.modifier.is_main_snakefile()

    @property
    def runs_example(self) -> bool:
        return not (self.is_module or self.workflow.overwrite_configfiles)

    @property
    def memory(self) -> dict[Any, Any]:
        """Outlasts a reading of the Snakefile, which each `use rule` repeats."""
        return vars(self.workflow).setdefault("kotilo", {})

    def prefixed(self, path: Path) -> Path:
        """Return where a rule's path lies, after a module's `prefix:`."""
        return Path(self.workflow.modifier.path_modifier.replace_prefix(f"{path}/"))

    def read_again(self, config: dict[str, Any]) -> tuple[dict[str, Any], Path | None]:
        """Return the study as kotilo's own reader reads it, and its file if it has one.

        Snakemake's reader has all of YAML's surprises, such as 69 for 1:9.
        """
        from snakemake.common.configfile import load_configfile
        from snakemake.utils import update_config

        files = self.workflow.overwrite_configfiles or self.workflow.configfiles
        if not self.is_module:
            config = {}
            for part in [
                *map(read_config, files),
                self.workflow.config_settings.config,
            ]:
                update_config(config, part)
            return config, files[-1]
        if not config:
            raise UserError("The module kotilo needs a study. Give it under `config:`.")
        for file in self.workflow.configfiles:
            for theirs, ours in _sections(load_configfile(file), read_config(file)):
                if theirs == config:
                    return ours, file
        return config, None

    def around_execution(
        self, context: Callable[[Execution], AbstractContextManager[None]]
    ) -> None:
        """Unlike `onstart`, this works in a module, and before the DAG is built."""
        workflow, execute = self.workflow, self.workflow.execute

        def execute_within(executor_plugin: Any, **settings: Any) -> Any:
            kind, dag = executor_plugin.common_settings, workflow.dag_settings
            remote = not kind.local_exec
            if kind.dryrun_exec:  # The executor that was meant leaves only this trace.
                remote = workflow.execution_settings.use_threads
            forced = bool(dag.forceall or dag.forcerun or dag.forcetargets)
            with context(
                Execution(kind.dryrun_exec, forced, remote or workflow.remote_exec)
            ):
                return execute(executor_plugin=executor_plugin, **settings)

        workflow.execute = execute_within

    def take_as_given(self, is_given: Callable[[str], bool]) -> None:
        """Have no rule with wildcards make these files, whatever its rerun triggers."""
        for rule in filter(lambda rule: rule.has_wildcards(), self.workflow.rules):
            rule.is_producer = lambda path, makes=rule.is_producer: (
                makes(path) and not is_given(str(path))
            )

    def redo(self, paths: Iterable[str]) -> None:
        settings = self.workflow.dag_settings
        settings.forcerun = {*settings.forcerun, *paths}

    def use_at_most(self, cores: int) -> int:
        """Return the cores in use. Snakemake would run eight jobs on two, slowly."""
        cores = min(self.workflow.resource_settings.cores or 1, cores)
        self.workflow.global_resources["_cores"] = cores
        # Every finished job would leave a timer that reschedules each second.
        self.workflow.scheduling_settings.max_jobs_per_timespan = None
        return cores

    def run_groups_in_turn(self, sizes: dict[str, int], resource: str) -> None:
        """Make each group one cluster job, in which one `resource` is all there is."""
        self.workflow.global_resources[resource] = 1
        # Unless told so, Snakemake parts a group's unconnected jobs.
        groups = self.workflow.group_settings
        groups.group_components = {**groups.group_components, **sizes}
        _log_why_groups_fail()


def option_parser() -> tuple[ArgumentParser, list[str]]:
    """Return the parser of Snakemake's command line, and the names of its options."""
    from snakemake.cli import get_argument_parser

    parser = get_argument_parser()
    return parser, list(parser._option_string_actions)


def _sections(theirs: Any, ours: Any) -> Iterator[tuple[Any, Any]]:
    if isinstance(theirs, dict) and isinstance(ours, dict):
        yield theirs, ours
        for pair in zip(theirs.values(), ours.values(), strict=False):
            yield from _sections(*pair)


def _log_why_groups_fail() -> None:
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
