"""An executor plugin for Slurm, PBS, SGE and LSF that waits for no job for ever.

Each scheduler reports exit codes in its own way, and some forget a job at once. So a
job writes its own outcome, and the scheduler is asked only why there is none yet.
"""

import os
import shlex
import sys
import tempfile
import threading
import time
from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from snakemake_interface_common.exceptions import WorkflowError
from snakemake_interface_executor_plugins.executors.base import SubmittedJobInfo
from snakemake_interface_executor_plugins.executors.remote import RemoteExecutor
from snakemake_interface_executor_plugins.settings import (
    CommonSettings,
    ExecutorSettingsBase,
)

from kotilo.core.errors import UserError
from kotilo.core.facts import Fact
from kotilo.launch import schedulers
from kotilo.launch.schedulers import Answer, Request, call, words_of
from kotilo.present.messages import say
from kotilo.store.run_codes import Cluster, ClusterJob

FOLDER = Path(".snakemake/cluster_logs")
PATIENCE_MINUTES = {
    ClusterJob.BROKEN: 0,
    # An outcome may be slow to show on a shared disk.
    ClusterJob.GONE: 2,
    ClusterJob.HELD: 30,
    # Jobs run on while their scheduler is down for a night's maintenance.
    ClusterJob.UNANSWERED: 12 * 60,
}
SCRIPT = """\
#!/bin/sh
outcome=failed
report() {{ echo $outcome >{folder}/draft && mv {folder}/draft {folder}/outcome; }}
trap report EXIT
trap 'exit 1' HUP INT TERM USR1 USR2 XCPU
({command}) && outcome=success
"""


@dataclass
class Submitted:
    id: str
    folder: Path
    answer: Answer = field(default_factory=lambda: Answer(ClusterJob.RUNNING))
    since: float = 0

    def outcome(self) -> str:
        # Listing the folder makes NFS look again, where a test for one name may not.
        is_there = "outcome" in os.listdir(self.folder)  # noqa: PTH208
        return (self.folder / "outcome").read_text("utf-8").strip() if is_there else ""

    def failure(self, answer: Answer) -> Fact | None:
        """Take the scheduler's latest answer, and return why the job is lost, if so."""
        if answer.state != self.answer.state:
            self.since = time.monotonic()
        self.answer = answer
        if answer.ending:
            return answer.ending(job=self.id, log=self.folder.resolve() / "log")
        # While it is still listed, the scheduler may yet say why it failed.
        if self.outcome() == "failed" and answer.state != ClusterJob.RUNNING:
            return Cluster.FAILED(job=self.id, log=self.folder.resolve() / "log")
        minutes = (time.monotonic() - self.since) / 60
        if minutes >= PATIENCE_MINUTES.get(answer.state, float("inf")):
            return Cluster.GAVE_UP(job=self.id, state=answer.fact)
        return None

    @property
    def state(self) -> Fact:
        if minutes := PATIENCE_MINUTES.get(self.answer.state):
            return Cluster.WITH_LIMIT(state=self.answer.fact, n=minutes)
        return self.answer.fact


# Snakemake makes the executor, so this is where a run's progress and end can look.
unfinished: dict[str, Submitted] = {}
failures: dict[Any, Fact] = {}
"""By Snakemake's job, why its latest attempt failed."""


def waits() -> list[Fact]:
    jobs = list(unfinished.values())
    return [job.state for job in jobs if job.answer.state != ClusterJob.RUNNING]


def is_stuck() -> bool:
    """Whether a job waits for more than its turn, and so perhaps for ever."""
    return any(j.answer.state in PATIENCE_MINUTES for j in list(unfinished.values()))


@dataclass
class ExecutorSettings(ExecutorSettingsBase):
    scheduler: str = field(default="", metadata={"help": "slurm, pbs, sge or lsf"})


common_settings = CommonSettings(
    non_local_exec=True,
    implies_no_shared_fs=False,
    job_deploy_sources=False,
    pass_default_resources_args=True,
    pass_envvar_declarations_to_cmd=True,
    auto_deploy_default_storage_provider=False,
)


class Executor(RemoteExecutor):
    def __init__(self, workflow: Any, logger: Any) -> None:
        try:
            self.scheduler = schedulers.find(workflow.executor_settings.scheduler)
        except UserError as error:
            raise WorkflowError(str(error)) from None
        self.ending, self.pause = threading.Event(), 1.0
        failures.clear()
        super().__init__(workflow, logger)

    def get_python_executable(self) -> str:
        return shlex.quote(sys.executable)

    def get_job_exec_prefix(self, job: Any) -> str:
        return f"cd {shlex.quote(str(Path.cwd()))}"

    def get_job_args(self, job: Any) -> str:
        # So a bundle's steps run in turn, and in one worker.
        return f"{super().get_job_args(job)} --cores {job.threads} --force-use-threads"

    def run_job(self, job: Any) -> None:
        FOLDER.mkdir(parents=True, exist_ok=True)
        folder = FOLDER / Path(tempfile.mkdtemp(dir=FOLDER, prefix="job-")).name
        script, command = folder / "job.sh", self.format_job_exec(job)
        place = shlex.quote(str(folder.resolve()))
        script.write_text(SCRIPT.format(folder=place, command=command), "utf-8")
        script.chmod(0o755)
        wants = dict(job.resources.items())
        memory, minutes = wants.get("mem_mb", 1000), wants.get("runtime", 60)
        request = Request(job.threads, memory, minutes, str(folder / "log"))
        failures.pop(job, None)
        try:
            job_id = self.scheduler.submit(script, request, wants)
        except UserError as error:
            self._fail(SubmittedJobInfo(job), error.fact)
            return
        unfinished[job_id], self.pause = Submitted(job_id, folder), 1
        self.report_job_submission(SubmittedJobInfo(job, job_id))

    async def check_active_jobs(self, active_jobs: list[Any]) -> AsyncIterator[Any]:
        waiting = []
        for each in active_jobs:
            if unfinished[each.external_jobid].outcome() == "success":
                del unfinished[each.external_jobid]
                self.report_job_success(each)
            else:
                waiting.append(each)
        answers = self.scheduler.ask([each.external_jobid for each in waiting])
        for each, answer in zip(waiting, answers, strict=False):
            if self.ending.is_set():  # A scheduler that is down is slow to say so.
                return
            job = unfinished[each.external_jobid]
            is_news = answer.state != job.answer.state
            if failure := job.failure(answer):
                call(self.scheduler.cancel, job.id)  # A retry must not run beside it.
                del unfinished[job.id]
                self._fail(each, failure)
                continue
            if is_news:
                self.logger.info(str(say(Cluster.STATE(job=job.id, state=job.state))))
            yield each

    async def sleep(self) -> None:
        """Ask often at first, and never keep a stop waiting."""
        self.ending.wait(min(self.pause, self.next_seconds_between_status_checks))
        self.pause = min(1.5 * self.pause, 3600)

    def cancel_jobs(self, active_jobs: list[Any]) -> None:
        """Shutting down follows, and knows the jobs that are being asked about too."""

    def shutdown(self) -> None:
        self.ending.set()
        # A job that has just ended is no fault, though the scheduler complains of it.
        live = [job.id for job in list(unfinished.values()) if not job.outcome()]
        if live and (done := call(self.scheduler.cancel, *live)).returncode:
            left = Cluster.NOT_CANCELLED(jobs=" ".join(live), answer=words_of(done))
            self.logger.warning(str(say(left)))
        super().shutdown()
        unfinished.clear()

    def _fail(self, info: SubmittedJobInfo, why: Fact) -> None:
        failures[info.job] = why
        self.logger.error(str(say(why)))
        self.report_job_error(info)
