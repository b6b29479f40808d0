"""Submit, watch and cancel jobs for profiles/cluster.

    python -m kotilo.cluster.jobs submit SCRIPT | status ID | cancel ID...

Each scheduler reports exit codes in its own way, and some forget a job at once. So a
job writes its own outcome, and the scheduler is asked only whether it still has it.
"""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from kotilo.errors import UserError
from kotilo.launch.schedulers import FOLDER, REFUSED, Request, Scheduler, find

# An outcome may be slow to show on a shared disk, and a scheduler briefly down.
PATIENCE_SECONDS = 120
WRAPPER = """\
#!/bin/sh
outcome=failed
report() {{ echo $outcome >{draft} && mv {draft} {outcome}; }}
trap report EXIT
trap 'exit 1' HUP INT TERM USR1 USR2 XCPU
sh {script} && outcome=success
"""


def submit(scheduler: Scheduler, script: Path) -> str:
    """Submit a job script of Snakemake's, and return the job's id."""
    job = json.loads(re.findall(r"^# properties = (.*)", script.read_text(), re.M)[0])
    wants = job["resources"]
    FOLDER.mkdir(parents=True, exist_ok=True)
    folder = FOLDER / Path(tempfile.mkdtemp(dir=FOLDER, prefix="job-")).name
    paths = {"script": script, "draft": folder / "draft", "outcome": folder / "outcome"}
    wrapper = folder / "job.sh"
    wrapper.write_text(
        WRAPPER.format(**{k: shlex.quote(str(p.resolve())) for k, p in paths.items()})
    )
    wrapper.chmod(0o755)

    command = scheduler.submit(
        Request(job["threads"], wants["mem_mb"], wants["runtime"], str(folder / "log"))
    )
    for option, name in ((scheduler.account_option, "account"), ("-q", "queue")):
        if name in wants:
            command += [option, str(wants[name])]
    command += shlex.split(wants.get("submit_options", ""))
    done = _call(*command, str(wrapper))
    if done.returncode or not (job_id := scheduler.id_in(done.stdout)):
        raise UserError(REFUSED + " ".join((done.stderr + done.stdout).split()))
    (FOLDER / job_id).unlink(missing_ok=True)  # Schedulers reuse ids in time.
    (FOLDER / job_id).symlink_to(folder.name)
    return job_id


def status(scheduler: Scheduler, job_id: str) -> str:
    """Return running, success or failed."""
    folder = FOLDER / job_id
    if not folder.exists():
        return "failed"
    # Listing the folder makes NFS look again, where a test for one name may not.
    if "outcome" in os.listdir(folder):  # noqa: PTH208
        return (folder / "outcome").read_text().strip()
    missed = folder / "missed"
    if scheduler.is_alive(_call(*scheduler.status, job_id).stdout):
        missed.unlink(missing_ok=True)
    elif not missed.exists():
        missed.write_text(str(time.time()))
    elif time.time() > float(missed.read_text()) + PATIENCE_SECONDS:
        _call(scheduler.cancel, job_id)  # A retry must not run beside it.
        return "failed"
    return "running"


def _call(*command: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, capture_output=True, text=True)


def main(action: str, *arguments: str) -> None:
    scheduler = find()
    if action == "submit":
        print(submit(scheduler, Path(arguments[0])))
    elif action == "status":
        print(status(scheduler, arguments[0]))
    else:
        _call(scheduler.cancel, *arguments)


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except UserError as error:
        sys.exit(str(error))
