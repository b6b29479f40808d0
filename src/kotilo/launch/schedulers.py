"""The commands of Slurm, PBS, SGE and LSF, and what their answers mean."""

import getpass
import math
import os
import re
import shlex
import shutil
import subprocess
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from kotilo.core.errors import UserError
from kotilo.core.facts import Fact
from kotilo.present.messages import say
from kotilo.store.run_codes import Cluster, ClusterJob

CHOICE = "KOTILO_SCHEDULER"
# While their server is down, some of these programs try again for ever.
SECONDS_TO_ANSWER = 30
SECONDS_TO_SUBMIT = 300
# How the schedulers refuse a job for its memory, time or cores.
TOO_LARGE = re.compile(
    r"\bmem(ory|limit|_free)?\b|(time|run|resource) ?limit|walltime|h_rt"
    r"|node configuration|\bn?cpus?\b|processors|slots",
    re.IGNORECASE,
)
Done = subprocess.CompletedProcess[str]


@dataclass(frozen=True)
class Request:
    threads: int
    memory_mb: int
    minutes: int
    log: str

    @property
    def clock(self) -> str:
        return f"{self.minutes // 60:02}:{self.minutes % 60:02}:00"


@dataclass(frozen=True)
class Answer:
    state: ClusterJob
    reason: str = ""
    """In the scheduler's own words."""
    ending: Cluster | None = None
    """How the job failed, if the scheduler knows."""

    @property
    def fact(self) -> Fact:
        if self.reason:
            return Cluster.WITH_REASON(state=self.state, reason=self.reason)
        return self.state()


@dataclass(frozen=True)
class Scheduler:
    sign: str
    """A program that tells it from those listed after it."""
    command: Callable[[Request], list[str]]
    job_id: str
    """A pattern that finds the id in what submitting prints."""
    ask: Callable[[list[str]], Iterator[Answer]]
    cancel: str
    options: tuple[str, str] = ("-P", "-q")
    """For the account and the queue."""
    resources: tuple[str, str, str] = ("account", "queue", "submit_options")
    """What a user calls those two, and any further options."""

    def id_in(self, printed: str) -> str | None:
        return _found(self.job_id, printed) or None

    def submit(self, script: Path, job: Request, wants: dict[str, Any]) -> str:
        """Return the new job's id."""
        account, queue, further = self.resources
        command = self.command(job)
        for option, name in zip(self.options, (account, queue), strict=True):
            command += [option, str(wants[name])] if name in wants else []
        command += shlex.split(wants.get(further, ""))
        done = call(*command, str(script), seconds=SECONDS_TO_SUBMIT)
        if done.returncode or not (job_id := self.id_in(done.stdout)):
            words = words_of(done)
            if TOO_LARGE.search(words):
                asked = {"memory": job.memory_mb, "minutes": job.minutes}
                raise UserError(
                    Cluster.TOO_LARGE(answer=words, n=job.threads, queue=queue, **asked)
                )
            raise UserError(Cluster.REFUSED(answer=words, account=account, queue=queue))
        return job_id


def call(*command: str, seconds: float | None = None) -> Done:
    """Run a scheduler's program. One that hangs or cannot start has failed."""
    seconds = seconds or SECONDS_TO_ANSWER
    try:
        return subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=seconds,
        )
    except subprocess.TimeoutExpired:
        silent = Cluster.SILENT(program=command[0], seconds=seconds)
        return Done(command, 1, "", str(say(silent)))
    except OSError as error:
        return Done(command, 1, "", f"{command[0]}: {error.strerror}")


def words_of(done: Done) -> str:
    return " ".join(f"{done.stderr} {done.stdout}".split())[:500]


def _found(pattern: str, printed: str) -> str:
    found = re.search(pattern, printed, re.MULTILINE)
    return found[1].strip() if found else ""


def _without_state(done: Done, gone: str) -> Answer:
    """Only the scheduler's own word that a job is gone is taken for that."""
    if re.search(gone, words_of(done), re.IGNORECASE):
        return Answer(ClusterJob.GONE)
    return Answer(ClusterJob.UNANSWERED, words_of(done))


def _submit_to_pbs(job: Request) -> list[str]:
    if "pbs_version" in words_of(call("qstat", "--version")):
        # PBS Pro and OpenPBS deprecate `nodes`, and Torque has no chunks.
        chunk = f"select=1:ncpus={job.threads}:mem={job.memory_mb}mb"
        wants = [chunk, "-l", f"walltime={job.clock}"]
    else:
        wants = [
            f"nodes=1:ppn={job.threads},mem={job.memory_mb}mb,walltime={job.clock}"
        ]
    return ["qsub", "-V", "-N", "kotilo", "-j", "oe", "-o", job.log, "-l", *wants]


def _ask_pbs(job_id: str) -> Answer:
    done = call("qstat", "-f", job_id)
    if not (letter := _found(r"job_state = (\w)", done.stdout)):
        # The qstat that Slurm ships has only PBS's status for an unknown job.
        if done.returncode == 153 and not words_of(done):
            return Answer(ClusterJob.GONE)
        return _without_state(done, "unknown job id|job has finished")
    # A long value goes on after a tab on the next line.
    comment = _found(r"^ *comment = (.*(\n\t.*)*)", done.stdout).replace("\n\t", "")
    if letter == "H" or (letter == "Q" and comment.startswith("Can Never Run")):
        return Answer(ClusterJob.HELD, comment)
    if letter in "CFX":
        return Answer(ClusterJob.GONE)
    if letter in "BER":
        return Answer(ClusterJob.RUNNING)
    return Answer(ClusterJob.QUEUED, comment)


def _submit_to_sge(job: Request) -> list[str]:
    # Memory counts per slot. h_vmem would count address space that is never used.
    wants = f"h_rt={job.clock},mem_free={math.ceil(job.memory_mb / job.threads)}M"
    return [
        *("qsub", "-terse", "-V", "-cwd", "-S", "/bin/sh", "-N", "kotilo"),
        *("-j", "y", "-o", job.log, "-l", wants),
        *(("-pe", "smp", str(job.threads)) if job.threads > 1 else ()),
    ]


def _ask_sge(job_id: str) -> Answer:
    done = call("qstat", "-j", job_id)
    if not re.search(r"^job_number:", done.stdout, re.MULTILINE):
        return _without_state(done, "jobs? do(es)? not exist")
    # Only the list of jobs has the state, after the id, priority, name and user.
    row = rf"^ *{re.escape(job_id)} +\S+ +\S+ +\S+ +(\w+)"
    letters = _found(row, call("qstat").stdout)
    error = _found(r"^error reason +\d+:(.*)", done.stdout)
    # A job that was mended and started keeps its old reason.
    if "E" in letters or (error and not letters):
        return Answer(ClusterJob.BROKEN, error)
    if "r" in letters or "t" in letters:
        return Answer(ClusterJob.RUNNING)
    if "h" in letters:
        return Answer(ClusterJob.HELD, letters)
    return Answer(
        ClusterJob.QUEUED, _found(r"^scheduling info: +([^(\s].*)", done.stdout)
    )


def _submit_to_lsf(job: Request) -> list[str]:
    return [
        *("bsub", "-J", "kotilo", "-o", job.log, "-n", str(job.threads)),
        *("-W", str(job.minutes), "-M", f"{job.memory_mb}MB"),
        *("-R", f"span[hosts=1] rusage[mem={job.memory_mb}MB]"),
    ]


LSF_STATES = {
    "RUN": ClusterJob.RUNNING,
    **dict.fromkeys(("PEND", "PROV", "WAIT", "SSUSP"), ClusterJob.QUEUED),
    **dict.fromkeys(("PSUSP", "USUSP"), ClusterJob.HELD),
    **dict.fromkeys(("DONE", "EXIT", "ZOMBI"), ClusterJob.GONE),
    "UNKWN": ClusterJob.UNANSWERED,
}


def _ask_lsf(job_id: str) -> Answer:
    done = call("bjobs", "-noheader", "-o", "stat", job_id)
    if word := _found(rf"^({'|'.join(LSF_STATES)})\b", done.stdout):
        return Answer(LSF_STATES[word], word)
    return _without_state(done, r"job <\d+> is not found")


def _submit_to_slurm(job: Request) -> list[str]:
    return [
        *("sbatch", "--parsable", "-J", "kotilo", "-o", job.log, "-n", "1"),
        *("-c", str(job.threads), "--mem", str(job.memory_mb), "-t", str(job.minutes)),
    ]


# Reasons that do not pass with time: a hold, or a limit that the job alone breaks.
SLURM_HOLDS = re.compile(
    r"held|Partition(Time|Node)Limit|PartitionConfig|Max\w*PerJob|Invalid|NotAllowed"
    r"|BadConstraints|NeverSatisfied",
    re.IGNORECASE,
)
SLURM_ENDINGS = {
    "OUT_OF_MEMORY": Cluster.OUT_OF_MEMORY,
    "TIMEOUT": Cluster.OUT_OF_TIME,
    "CANCELLED": Cluster.CANCELLED,
    **dict.fromkeys(("FAILED", "NODE_FAIL", "BOOT_FAIL", "DEADLINE"), Cluster.FAILED),
}


def _ask_slurm(job_ids: list[str]) -> Iterator[Answer]:
    if not job_ids:
        return
    done = call("squeue", "-ah", "-t", "all", "-u", getpass.getuser(), "-o", "%i|%T|%r")
    rows = re.findall(r"^(\w+)\|(\w+)\|(.*)", done.stdout, re.MULTILINE)
    listed = {job: (state, "" if why == "None" else why) for job, state, why in rows}
    for job_id in job_ids:
        state, reason = listed.get(job_id, ("", ""))
        if not state and done.returncode:
            yield Answer(ClusterJob.UNANSWERED, words_of(done))
        elif state in ("RUNNING", "COMPLETING", "CONFIGURING"):
            yield Answer(ClusterJob.RUNNING)
        elif state in ("", "COMPLETED", "PREEMPTED", "REVOKED", *SLURM_ENDINGS):
            yield Answer(ClusterJob.GONE, state, SLURM_ENDINGS.get(state))
        elif state.endswith(("_HOLD", "_EXIT")) or SLURM_HOLDS.search(reason):
            yield Answer(ClusterJob.HELD, reason)
        else:
            yield Answer(ClusterJob.QUEUED, reason)


SCHEDULERS = {
    "lsf": Scheduler(
        "bsub", _submit_to_lsf, r"Job <(\d+)>", partial(map, _ask_lsf), "bkill"
    ),
    "sge": Scheduler(
        "qconf", _submit_to_sge, r"^(\d+)\s*$", partial(map, _ask_sge), "qdel"
    ),
    "pbs": Scheduler(
        *("qsub", _submit_to_pbs, r"^(\d+(\.[\w.-]+)?)\s*$", partial(map, _ask_pbs)),
        *("qdel", ("-A", "-q")),
    ),
    "slurm": Scheduler(
        *("sbatch", _submit_to_slurm, r"^(\d+)(?:;|\s*$)", _ask_slurm, "scancel"),
        *(("-A", "-p"), ("slurm_account", "slurm_partition", "slurm_extra")),
    ),
}


def find(name: str = "") -> Scheduler:
    """Return the scheduler that the user names, or whose programs are here."""
    name = (name or os.environ.get(CHOICE, "")).lower()
    if name and name not in SCHEDULERS:
        raise UserError(Cluster.UNKNOWN_SCHEDULER(variable=CHOICE, name=name))
    names = [name] if name else list(SCHEDULERS)
    for scheduler in map(SCHEDULERS.__getitem__, names):
        if shutil.which(scheduler.cancel if name else scheduler.sign):
            return scheduler
    raise UserError(Cluster.NOT_HERE(names=map(str.upper, names)))
