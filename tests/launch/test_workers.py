import sys

import pytest
from workflows import run

# A program of its own, as only a process with one thread forks.
PROGRAM = """
import contextlib, subprocess, sys
from kotilo.launch import processes
from kotilo.launch.workers import Workers

if sys.argv[1] == "forks":
    processes.prepare_to_fork()
with contextlib.closing(Workers()) as workers:
    workers.fork(["read", "splits"], cores=2)
    for script in sys.argv[2:]:
        try:
            workers.run(script)
        except subprocess.CalledProcessError as error:
            print("status", error.returncode)
"""
NOTE = "import os, sys; print(os.getpid(), file=open('ids', 'a')); print('noise');"
ENDINGS = {
    "fine": "",
    "fails": "sys.exit(2)",
    "killed": "os.kill(os.getpid(), 9)",
    "pool": "import joblib as j; j.Parallel(2)(j.delayed(abs)(n) for n in range(4))",
}


def run_scripts(folder, how, *names):
    for name, ending in ENDINGS.items():
        (folder / name).write_text(NOTE + ending)
    return run(folder, sys.executable, "-P", "-c", PROGRAM, how, *names)


@pytest.mark.parametrize("how", ["forks", "starts anew"])
def test_a_worker_is_kept_until_a_script_fails_or_it_is_killed(tmp_path, how):
    (tmp_path / "json.py").write_text("raise SystemExit('a library was hidden')")

    printed = run_scripts(tmp_path, how, "fine", "fine", "fails", "killed", "fine")

    statuses = [line for line in printed.splitlines() if line != "noise"]
    assert statuses == ["status 2", "status -9"]
    ids = (tmp_path / "ids").read_text().split()
    assert [ids.index(each) for each in ids] == [0, 0, 0, 3, 4]


def test_a_fork_that_used_a_pool_of_processes_ends_without_a_complaint(tmp_path):
    assert run_scripts(tmp_path, "forks", "pool") == "noise\n"
