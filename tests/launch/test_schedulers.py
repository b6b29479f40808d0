"""What needs no scheduler: reading their output, and when to give a job up."""

import os
import shlex
import signal
from pathlib import Path
from types import SimpleNamespace

import pytest
from gate import started, wait_until
from workflows import BIN, ROOT, Lab, run

from kotilo.core.errors import UserError
from kotilo.launch import executor, schedulers
from kotilo.launch.schedulers import SCHEDULERS, Answer, Request
from kotilo.present.messages import say
from kotilo.store.run_codes import ClusterJob

SGE_JOB = "=====\njob_number:    7\n"
SGE_ERROR = "error reason    1:   can't chdir to /data\n"


@pytest.fixture
def stand_in(tmp_path, monkeypatch):
    """Return a function that makes a scheduler's program."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")

    def make(program, script):
        (tmp_path / program).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / program).chmod(0o755)

    for program in ("qdel", "bkill", "scancel"):
        make(program, 'echo "$@" >>cancelled')
    return make


@pytest.fixture
def wait(monkeypatch):
    """Return a function that moves the clock on by some minutes."""
    now = [0.0]
    monkeypatch.setattr(executor, "time", SimpleNamespace(monotonic=lambda: now[-1]))
    return lambda minutes: now.append(now[-1] + 60 * minutes)


def ask(name):
    return next(SCHEDULERS[name].ask(["7"]))


def prints(text):
    return f"printf %s {shlex.quote(text)}"


def complains(text, status=1):
    return f"{prints(text)} >&2; exit {status}"


def sge(letters, details=""):
    listed = f"job-ID prior name user state\n---\n   7 0.5 kotilo ann {letters} 01/02\n"
    return f'if [ "$1" ]; then {prints(SGE_JOB + details)}; else {prints(listed)}; fi'


def pbs(letter, comment=""):
    return prints(f"Job Id: 7\n    job_state = {letter}\n    comment = {comment}\n")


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
    ("name", "script", "state", "reason"),
    [
        ("pbs", pbs("R"), "running", ""),
        ("pbs", pbs("Q", "Not Running: no no\n\tdes"), "queued", "no nodes"),
        ("pbs", pbs("Q", "Can Never Run: too big"), "held", "too big"),
        ("pbs", pbs("H", "job held, too many"), "held", "too many"),
        ("pbs", pbs("C"), "gone", ""),
        ("pbs", complains("qstat: Unknown Job Id 7.head", 153), "gone", ""),
        ("pbs", complains("qstat: 7.head Job has finished, use -x", 35), "gone", ""),
        ("pbs", "exit 153", "gone", ""),
        ("pbs", complains("qstat: cannot connect to server"), "unanswered", "connect"),
        ("sge", sge("r", SGE_ERROR), "running", ""),
        ("sge", sge("qw"), "queued", ""),
        ("sge", sge("hqw"), "held", ""),
        ("sge", sge("Eqw", SGE_ERROR), "broken", "can't chdir to /data"),
        ("sge", complains("Following jobs do not exist:\n7"), "gone", ""),
        ("sge", complains("error: commlib error"), "unanswered", "commlib"),
        ("lsf", prints("SSUSP\n"), "queued", ""),
        ("lsf", prints("PSUSP\n"), "held", "PSUSP"),
        ("lsf", prints("EXIT\n"), "gone", ""),
        ("lsf", complains("Job <7> is not found", 0), "gone", ""),
        ("lsf", complains("LSF is down. Please wait", 255), "unanswered", "is down"),
    ],
)
def test_a_schedulers_answer_is_understood(stand_in, name, script, state, reason):
    stand_in("bjobs" if name == "lsf" else "qstat", script)

    answer = ask(name)

    assert answer.state == ClusterJob[state.upper()]
    assert reason in answer.reason


@pytest.mark.parametrize(
    ("state", "reason", "meaning"),
    [
        ("PENDING", "Priority", "queued"),
        ("PENDING", "QOSMaxJobsPerUserLimit", "queued"),
        ("PENDING", "QOSMaxWallDurationPerJobLimit", "held"),
        ("PENDING", "launch failed requeued held", "held"),
        ("PREEMPTED", "None", "gone"),
        ("", "", "gone"),
    ],
)
def test_slurms_reasons_are_understood(stand_in, state, reason, meaning):
    stand_in("squeue", prints(f"7|{state}|{reason}\n"))

    assert ask("slurm").state == ClusterJob[meaning.upper()]


@pytest.mark.parametrize(
    ("state", "words"), [("OUT_OF_MEMORY", "out of memory"), ("TIMEOUT", "out of time")]
)
def test_slurm_says_why_a_job_failed(stand_in, state, words):
    stand_in("squeue", prints(f"7|{state}|None\n"))

    assert words in str(say(executor.Submitted("7", Path()).failure(ask("slurm"))))


def test_a_program_that_hangs_is_not_waited_for(stand_in, monkeypatch):
    stand_in("bjobs", "exec sleep 600")
    monkeypatch.setattr(schedulers, "SECONDS_TO_ANSWER", 0.1)

    assert ask("lsf") == Answer(ClusterJob.UNANSWERED, "bjobs gave no answer in 0.1 s")


@pytest.mark.parametrize(
    ("name", "version", "wanted"),
    [
        ("pbs", "Version: 6.1.3", "nodes=1:ppn=4,mem=2001mb,walltime=25:05:00"),
        ("pbs", "pbs_version = 20", "select=1:ncpus=4:mem=2001mb -l walltime=25:05:00"),
        ("sge", "", "h_rt=25:05:00,mem_free=501M -pe smp 4"),
        ("slurm", "", "-c 4 --mem 2001 -t 1505"),
        ("lsf", "", "-n 4 -W 1505 -M 2001MB"),
    ],
)
def test_needs_are_given_in_each_schedulers_terms(stand_in, name, version, wanted):
    stand_in("qstat", prints(version))

    assert wanted in " ".join(SCHEDULERS[name].command(Request(4, 2001, 1505, "log")))


@pytest.mark.parametrize(
    ("script", "minutes", "words"),
    [
        (complains("Unknown Job Id"), 2, "ended without a result"),
        (pbs("H", "no credit"), 30, "held by the scheduler"),
        (complains("no server"), 720, "without an answer from the scheduler"),
    ],
)
def test_a_wait_is_told_and_ends(stand_in, wait, script, minutes, words):
    stand_in("qstat", script)
    job = executor.Submitted("7", Path())
    for _ in range(2):
        assert job.failure(ask("pbs")) is None
        wait(0.9 * minutes)
    assert str(say(job.state)).startswith(words)

    assert f"job 7: {words}" in str(say(job.failure(ask("pbs"))))


def test_a_job_outlasts_its_schedulers_silence_and_a_long_queue(stand_in, wait):
    job = executor.Submitted("7", Path())
    for script, minutes in [(complains("down"), 600), (pbs("Q"), 6000)] * 2:
        stand_in("qstat", script)
        assert job.failure(ask("pbs")) is None
        wait(minutes)
        assert job.failure(ask("pbs")) is None


def one_rule(folder):
    (folder / "Snakefile").write_text('rule a:\n  output: "a"\n  shell: "touch a"\n')
    return [BIN / "snakemake", "--profile", ROOT / "profiles/cluster", "--retries", "0"]


def test_a_job_in_eqw_is_cancelled_at_once_with_its_reason(stand_in, tmp_path):
    stand_in("qsub", "echo 7")
    stand_in("qstat", sge("Eqw", SGE_ERROR))

    command = one_rule(tmp_path)
    printed = run(tmp_path, *command, status=1, env={"KOTILO_SCHEDULER": "sge"})

    assert "job 7: in an error state (can't chdir to /data)" in printed
    assert Path("cancelled").read_text() == "7\n"


def test_a_stop_cancels_a_job_that_is_being_asked_about_or_names_it(stand_in, tmp_path):
    stand_in("bsub", "echo 'Job <7> is submitted'")
    stand_in("bjobs", "touch asking; until [ -e cancelled ]; do sleep 0.1; done")
    stand_in("bkill", f'echo "$@" >cancelled; {complains("no server")}')

    with started(Lab(tmp_path), one_rule(tmp_path)) as process:
        wait_until((tmp_path / "asking").exists, process)
        process.send_signal(signal.SIGINT)
        process.wait()

    assert Path("cancelled").read_text() == "7\n"
    assert "cancel them by hand: 7 (no server)" in process.printed()


@pytest.mark.parametrize("name", ["slurm", ""])
def test_a_laptop_is_told_that_it_is_no_cluster(tmp_path, monkeypatch, name):
    monkeypatch.setenv("PATH", str(tmp_path))

    with pytest.raises(UserError, match="login node"):
        schedulers.find(name)


@pytest.mark.parametrize(
    ("answer", "is_too_large"),
    [
        ("Memory specification can not be satisfied", True),
        ("Requested node configuration is not available", True),
        ("Requested time limit is invalid (missing or exceeds some limit)", True),
        ("Job violates queue and/or server resource limits", True),
        ("Invalid account or account/partition combination specified", False),
        ("invalid partition specified: bigmem", False),
    ],
)
def test_the_advice_on_a_refusal_fits_its_cause(stand_in, answer, is_too_large):
    stand_in("sbatch", complains(answer))

    with pytest.raises(UserError) as refusal:
        SCHEDULERS["slurm"].submit(Path("job.sh"), Request(1, 320_000, 9, "log"), {})

    said = str(refusal.value)
    assert answer in said
    assert ("320,000 MB" in said and "--set-resources" in said) == is_too_large
    assert ("slurm_account=" in said) != is_too_large
