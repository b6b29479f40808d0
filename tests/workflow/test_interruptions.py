"""Runs that are killed, stopped, doubled or fail."""

import os
import pty
import signal
import subprocess
import time
from contextlib import suppress

import pytest
from simulated_tables import blobs
from workflows import BIN, Lab, kotilo

SETTINGS = {"methods": ["lda", "knn"], "splits": {"repeats": 4, "block": 2}}


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    lab = Lab.of(tmp_path_factory.mktemp("calm"), blobs(apart=0.7), **SETTINGS)
    lab.snakemake()
    return lab.files()


@pytest.fixture
def lab(tmp_path):
    return Lab.of(tmp_path, blobs(apart=0.7), **SETTINGS)


def start(lab, command):
    return subprocess.Popen(
        command,
        cwd=lab.folder,
        start_new_session=True,
        # A shell's background jobs ignore Ctrl-C, and so would their children.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )


def wait_for(lab, pattern, process):
    while not any(lab.results.glob(pattern)):
        assert process.poll() is None, process.stdout.read()
        time.sleep(0.01)


def test_the_same_command_finishes_a_run_that_was_killed_again_and_again(lab, expected):
    for moment, kill in [
        ("cache/fit/.draft-*", os.killpg),
        ("cache/render/.draft-*/*/tables", os.kill),  # Its job lives on, an orphan.
    ]:
        process = start(lab, lab.command(cores=2))
        wait_for(lab, moment, process)
        kill(process.pid, signal.SIGKILL)
        assert process.wait() == -signal.SIGKILL
    while not any(lab.results.glob("cache/render/*/report.html")):
        time.sleep(0.1)

    lab.snakemake()

    assert lab.files() == expected


def test_two_live_runs_in_one_folder_take_turns(lab, expected):
    command = lab.command()
    other = start(lab, [*command, "--config", "splits={seed: 2}"])
    wait_for(lab, "cache/read/*", other)

    printed = lab.snakemake()

    assert "Waiting for another run" in printed
    assert "Report: results/report.html" in other.communicate()[0]
    assert lab.files() == expected


def test_ctrl_c_stops_cleanly_and_the_run_goes_on_under_a_progress_bar(lab, expected):
    lab.command()
    process = start(lab, [BIN / "kotilo", "run", "study.yaml"])
    wait_for(lab, "cache/fit/.draft-*", process)
    os.killpg(process.pid, signal.SIGINT)
    printed = process.communicate()[0]

    assert process.returncode == 130
    assert "give the same command to go on" in printed
    assert "Traceback" not in printed
    assert "0 of 14 steps" in printed and "\x1b" not in printed

    reader, terminal = pty.openpty()
    process = subprocess.Popen(
        [BIN / "kotilo", "run", "study.yaml"],
        cwd=lab.folder,
        stdout=terminal,
        stderr=terminal,
        env=os.environ | {"TERM": "xterm", "TTY_COMPATIBLE": "1"},
    )
    os.close(terminal)
    screen = b""
    with suppress(OSError):
        while chunk := os.read(reader, 4096):
            screen += chunk
    os.close(reader)

    assert process.wait() == 0
    assert "━".encode() in screen and b" left" in screen
    assert b"jobid" not in screen
    assert lab.files() == expected


def test_a_failed_job_shows_its_cause_and_its_log(lab):
    (lab.folder / "greedy.py").write_text(
        "from sklearn.dummy import DummyClassifier\n"
        "class Greedy(DummyClassifier):\n"
        "    def fit(self, X, y):\n"
        "        raise MemoryError('out of room')\n"
    )
    arguments = ["run", "data.csv", "--label", "species", "--methods", "greedy.Greedy"]

    printed = kotilo(lab.folder, *arguments, status=1)

    assert "A job failed while fitting greedy.Greedy, splits" in printed
    assert "MemoryError: out of room" in printed
    assert "Traceback" not in printed
    log = printed.split("Its log is ")[1].split(". ")[0]
    assert "Traceback" in (lab.folder / log).read_text()
