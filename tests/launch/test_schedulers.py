"""What needs no scheduler: reading their output, a job's outcome, and advice."""

import pytest

from kotilo.cluster import jobs
from kotilo.errors import UserError
from kotilo.launch import advice, schedulers
from kotilo.launch.schedulers import SCHEDULERS, Request


@pytest.mark.parametrize(
    ("name", "printed", "job_id"),
    [
        ("pbs", "1234.head-1.example\n", "1234.head-1.example"),
        ("pbs", "Note: 90% of your quota is used.\n1234\n", "1234"),
        ("sge", "1234\n", "1234"),
        ("lsf", "Job <1234> is submitted to default queue <normal>.\n", "1234"),
        ("lsf", "Request aborted by esub. Job not submitted.\n", None),
    ],
)
def test_a_jobs_id_is_found(name, printed, job_id):
    assert SCHEDULERS[name].id_in(printed) == job_id


@pytest.mark.parametrize(
    ("name", "alive", "ended"),
    [
        ("pbs", "Job Id: 1\n    job_state = Q\n", "Job Id: 1\n    job_state = C\n"),
        ("sge", "=====\njob_number:    1\n", ""),
        ("lsf", "SSUSP\n", "EXIT\n"),
    ],
)
def test_a_waiting_job_is_told_from_an_ended_one(name, alive, ended):
    assert SCHEDULERS[name].is_alive(alive)
    assert not SCHEDULERS[name].is_alive(ended)


@pytest.mark.parametrize(
    ("name", "wanted"),
    [
        ("pbs", "nodes=1:ppn=4,mem=2001mb,walltime=25:05:00"),
        ("sge", "h_rt=25:05:00,mem_free=501M -pe smp 4"),
        ("lsf", "-n 4 -W 1505 -M 2001MB"),
    ],
)
def test_needs_are_given_in_each_schedulers_units(name, wanted):
    assert wanted in " ".join(SCHEDULERS[name].submit(Request(4, 2001, 1505, "log")))


@pytest.fixture
def forgetful(tmp_path, monkeypatch):
    """A scheduler that knows nothing of job 7, which was submitted."""
    monkeypatch.chdir(tmp_path)
    (jobs.FOLDER / "7").mkdir(parents=True)
    return schedulers.Scheduler(
        **vars(SCHEDULERS["pbs"]) | {"status": ("true",), "cancel": "true"}
    )


def test_an_outcome_that_is_slow_to_show_is_waited_for(forgetful):
    assert [jobs.status(forgetful, "7") for _ in range(2)] == ["running"] * 2

    (jobs.FOLDER / "7/outcome").write_text("success\n")

    assert jobs.status(forgetful, "7") == "success"


def test_a_job_that_vanished_has_failed_in_the_end(forgetful, monkeypatch):
    monkeypatch.setattr(jobs, "PATIENCE_SECONDS", -1)

    assert [jobs.status(forgetful, "7") for _ in range(2)] == ["running", "failed"]


@pytest.mark.parametrize("profile", ["slurm", "cluster"])
def test_a_laptop_is_told_that_it_is_no_cluster(tmp_path, monkeypatch, profile):
    monkeypatch.setenv("PATH", str(tmp_path))

    with pytest.raises(UserError, match="login node"):
        advice.check_ready(profile)


def test_a_missing_plugin_is_named(monkeypatch):
    monkeypatch.setattr(advice, "find_spec", lambda name: None)

    with pytest.raises(UserError, match=r"uv tool install '.\[slurm\]'"):
        advice.check_ready("slurm")


def test_only_the_failure_that_was_not_retried_is_explained():
    failed = "SLURM-job '{}' failed, SLURM status is: '{}'. Reason: None.\n".format
    retried = failed(7, "CANCELLED") + "Trying to restart job 3.\n"

    assert advice.explain(retried) is None
    assert "8 ran out of memory" in advice.explain(retried + failed(8, "OUT_OF_MEMORY"))
