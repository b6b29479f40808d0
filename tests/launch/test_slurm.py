"""Studies on a real Slurm, which `.ci/slurm start` provides.

profiles/cluster reaches it through the qsub, qstat and qdel that Slurm ships.
"""

import os
import shutil
import signal
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import pandas as pd
import pytest
from workflows import ROOT, Lab, kotilo

from kotilo.launch import advice
from kotilo.plan.steps import Plan

# A Slurm command that finds no settings would look for a controller in DNS, and a
# real cluster is no place for these tests.
SETTINGS = Path("/etc/slurm/slurm.conf")
OPTIONS = {
    "slurm": [
        *("--slurm-status-command", "squeue"),
        *("--slurm-init-seconds-before-status-checks", "1"),
    ],
    "cluster": [],
}
NAMES = {"slurm": ("slurm_account", "slurm_partition"), "cluster": ("account", "queue")}
# Its second fit waits, with half a block written, for as long as `hold` exists.
SLOW = """
import time
from pathlib import Path
from sklearn.naive_bayes import GaussianNB

HERE = Path(__file__).parent
fits = []

class Slow(GaussianNB):
    def fit(self, X, y):
        fits.append(len(y))
        while len(fits) == 2 and (HERE / "hold").exists():
            (HERE / "held").touch()
            time.sleep(0.1)
        return super().fit(X, y)
"""


def slurm(*command):
    return subprocess.run(command, capture_output=True, text=True).stdout


@pytest.fixture(scope="module", autouse=True)
def running_slurm():
    if not (
        SETTINGS.exists()
        and "ClusterName=kotilo\n" in SETTINGS.read_text()
        and shutil.which("qsub")
        and "is UP" in slurm("scontrol", "ping")
    ):
        stop = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        stop("The test Slurm is not running. Start it with `.ci/slurm start`.")


@pytest.fixture(autouse=True)
def no_job_outlives_its_test(tmp_path):
    yield
    for job in jobs(tmp_path):
        if job["state"] in ("PENDING", "RUNNING"):
            slurm("scancel", job["id"])


def jobs(folder):
    """Return the jobs that were submitted from under `folder`, oldest first."""
    keys = ["id", "state", "account", "partition", "memory", "limit", "cpus", "folder"]
    lines = slurm(
        "squeue", "-h", "-t", "all", "-S", "i", "-o", "%i|%T|%a|%P|%m|%l|%C|%Z"
    )
    found = (dict(zip(keys, s.split("|"), strict=True)) for s in lines.splitlines())
    return [job for job in found if Path(job["folder"]).is_relative_to(folder)]


def new_lab(folder, slow=False):
    methods = {"lda": {}, "bayes": {"method": "slow.Slow"}} if slow else ["lda"]
    lab = Lab.of(
        folder,
        pd.read_csv(ROOT / "resources/iris.csv"),
        data={"label": "Species"},
        methods=methods,
        splits={"repeats": 4},
    )
    (folder / "slow.py").write_text(SLOW)
    return lab


def options(profile, partition="other"):
    account, place = NAMES[profile]
    return [
        *OPTIONS[profile],
        *("--seconds-between-status-checks", "1"),
        *("--default-resources", f"{account}=snail-lab", f"{place}={partition}"),
    ]


def from_checkout(profile):
    return ["--profile", ROOT / "profiles" / profile, *options(profile)]


def environment(lab):
    return {"PYTHONPATH": os.pathsep.join(map(str, [ROOT / "src", lab.folder]))}


def tables(lab):
    found = {name: text for name, text in lab.files().items() if name.endswith(".csv")}
    assert "tables/errors.csv" in found
    return found


def kotilo_run(lab, *more, status=0):
    lab.command()  # Writes the study.
    return kotilo(
        lab.folder, "run", "study.yaml", *more, status=status, env=environment(lab)
    )


@pytest.fixture(scope="module")
def local_tables(tmp_path_factory):
    lab = new_lab(tmp_path_factory.mktemp("local"), slow=True)
    kotilo_run(lab)
    return tables(lab)


@contextmanager
def held_midway(lab, profile):
    """Start the study, and yield once a job is in the middle of a block of fits."""
    (lab.folder / "hold").touch()
    log = lab.folder / "printed.txt"
    with log.open("w") as printed:
        process = subprocess.Popen(
            lab.command(*from_checkout(profile)),
            cwd=lab.folder,
            env=os.environ | environment(lab),
            stdout=printed,
            stderr=printed,
        )
    try:
        deadline = time.monotonic() + 600
        while not (lab.folder / "held").exists():
            assert process.poll() is None, log.read_text()
            assert time.monotonic() < deadline, log.read_text()
            time.sleep(0.1)
        yield process
    finally:
        process.kill()
        process.wait()


def wait_for_end(folder):
    deadline = time.monotonic() + 120
    while any(job["state"] in ("RUNNING", "COMPLETING") for job in jobs(folder)):
        assert time.monotonic() < deadline
        time.sleep(0.2)


def held_step(lab):
    plan = Plan.model_validate_json((lab.results / ".kotilo/plan.json").read_bytes())
    return lab.results / plan.predictions["bayes"][0]


@pytest.mark.parametrize("profile", ["slurm", "cluster"])
def test_a_cancelled_job_is_retried_with_more_and_gives_the_local_tables(
    tmp_path, profile, local_tables
):
    lab = new_lab(tmp_path, slow=True)

    with held_midway(lab, profile) as process:
        assert not held_step(lab).exists()
        # A node that planned for itself would now arrive at other keys.
        (tmp_path / "slow.py").write_text(SLOW + "# Changed.")
        slurm("scancel", jobs(tmp_path)[0]["id"])
        (tmp_path / "hold").unlink()
        assert process.wait(600) == 0, (tmp_path / "printed.txt").read_text()

    assert tables(lab) == local_tables
    first, second = jobs(tmp_path)  # All three methods share a job.
    assert (first["state"], second["state"]) == ("CANCELLED", "COMPLETED")
    until_retry = (tmp_path / "printed.txt").read_text().split("Trying to restart")[0]
    assert f"job {first['id']} " in advice.explain(until_retry)
    for job in (first, second):
        assert (job["account"], job["partition"]) == ("snail-lab", "other")
        assert job["cpus"] == "1"
    for need in ("memory", "limit"):
        once, again = (int(j[need].rstrip("M").split(":")[0]) for j in (first, second))
        assert again == 2 * once


def test_a_run_killed_with_its_job_is_resumed(tmp_path, local_tables):
    lab = new_lab(tmp_path, slow=True)
    with held_midway(lab, "cluster") as process:
        process.send_signal(signal.SIGKILL)
        slurm("scancel", "--signal=KILL", "--full", jobs(tmp_path)[0]["id"])
        wait_for_end(tmp_path)
    (tmp_path / "hold").unlink()
    assert list(held_step(lab).parent.glob(".draft-*"))
    assert not held_step(lab).exists()

    kotilo_run(lab, "--profile", "slurm", *options("slurm"))

    assert tables(lab) == local_tables


def test_a_study_begun_locally_is_finished_without_refitting(tmp_path, local_tables):
    lab = new_lab(tmp_path / "my snails", slow=True)
    methods, lab.config["methods"] = lab.config["methods"], ["lda"]
    kotilo_run(lab)
    fitted = {
        p: p.stat().st_mtime_ns for p in lab.results.glob("cache/fit/*/*.parquet")
    }
    lab.config["methods"] = methods

    kotilo_run(lab, "--profile", "cluster", *options("cluster"))

    assert fitted == {path: path.stat().st_mtime_ns for path in fitted} != {}
    assert [job["state"] for job in jobs(tmp_path)] == ["COMPLETED"]
    assert tables(lab) == local_tables


@pytest.mark.parametrize("profile", ["slurm", "cluster"])
def test_a_wrong_partition_is_named(tmp_path, profile):
    lab = new_lab(tmp_path)

    printed = kotilo_run(lab, "--profile", profile, *options(profile, "nil"), status=1)

    assert "refused a job" in printed
    assert "invalid partition specified: nil" in printed
    assert "Traceback" not in printed
