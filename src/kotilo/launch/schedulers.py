"""The commands of PBS, SGE and LSF."""

import math
import os
import re
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from kotilo.errors import UserError

CHOICE = "KOTILO_SCHEDULER"
FOLDER = Path(".snakemake/cluster_logs")
REFUSED = "The scheduler refused a job: "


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
class Scheduler:
    sign: str
    """A program that tells it from those listed after it."""
    submit: Callable[[Request], list[str]]
    account_option: str
    job_id: str
    """A pattern that finds the id in what submitting prints."""
    status: tuple[str, ...]
    alive: str
    """A pattern that `status` prints of a job until it has ended."""
    cancel: str

    def id_in(self, printed: str) -> str | None:
        found = re.search(self.job_id, printed, re.MULTILINE)
        return found[1] if found else None

    def is_alive(self, printed: str) -> bool:
        return bool(re.search(self.alive, printed, re.MULTILINE))


def _pbs(job: Request) -> list[str]:
    # Torque's form, which PBS Pro and OpenPBS translate.
    wants = f"nodes=1:ppn={job.threads},mem={job.memory_mb}mb,walltime={job.clock}"
    return ["qsub", "-V", "-N", "kotilo", "-j", "oe", "-o", job.log, "-l", wants]


def _sge(job: Request) -> list[str]:
    # Memory counts per slot. h_vmem would count address space that is never used.
    wants = f"h_rt={job.clock},mem_free={math.ceil(job.memory_mb / job.threads)}M"
    return [
        *("qsub", "-terse", "-V", "-cwd", "-S", "/bin/sh", "-N", "kotilo"),
        *("-j", "y", "-o", job.log, "-l", wants),
        *(("-pe", "smp", str(job.threads)) if job.threads > 1 else ()),
    ]


def _lsf(job: Request) -> list[str]:
    return [
        *("bsub", "-J", "kotilo", "-o", job.log, "-n", str(job.threads)),
        *("-W", str(job.minutes), "-M", f"{job.memory_mb}MB"),
        *("-R", f"span[hosts=1] rusage[mem={job.memory_mb}MB]"),
    ]


SCHEDULERS = {
    "lsf": Scheduler(
        sign="bsub",
        submit=_lsf,
        account_option="-P",
        job_id=r"Job <(\d+)>",
        status=("bjobs", "-noheader", "-o", "stat"),
        alive=r"^(PEND|PROV|RUN|WAIT|UNKWN|[PSU]SUSP)\b",
        cancel="bkill",
    ),
    "sge": Scheduler(
        sign="qconf",
        submit=_sge,
        account_option="-P",
        job_id=r"^(\d+)\s*$",
        status=("qstat", "-j"),
        alive=r"^job_number:",
        cancel="qdel",
    ),
    "pbs": Scheduler(
        sign="qsub",
        submit=_pbs,
        account_option="-A",
        job_id=r"^(\d+(\.[\w.-]+)?)\s*$",
        status=("qstat", "-f"),
        alive=r"job_state = [BEHQRSTW]",
        cancel="qdel",
    ),
}


def find() -> Scheduler:
    """Return the scheduler that the user names, or whose programs are here."""
    name = os.environ.get(CHOICE, "").lower()
    if name and name not in SCHEDULERS:
        raise UserError(f"{CHOICE} is {name!r}. Set it to pbs, sge or lsf.")
    for scheduler in [SCHEDULERS[name]] if name else SCHEDULERS.values():
        if shutil.which(scheduler.cancel if name else scheduler.sign):
            return scheduler
    raise UserError(
        f"The programs of {name.upper() or 'PBS, SGE or LSF'} are not on this "
        "computer. Run on the cluster's login node, or leave out --profile."
    )
