"""Processes that run one job's script after another, and so import each library once.

A small study's jobs would otherwise spend most of their time starting.
"""

import json
import os
import runpy
import subprocess
import sys
from contextlib import suppress
from queue import Empty, LifoQueue

import psutil

from kotilo.launch.cores import THREAD_LIMITS

MOST_IDLE_MB = 1000
"""A worker that has grown past this ends, which gives its memory back."""


class Workers:
    """Starts a worker whenever a job finds none idle."""

    def __init__(self) -> None:
        self._idle: LifoQueue[subprocess.Popen[str]] = LifoQueue()

    def run(self, script: str) -> None:
        """Run a script, raising what `subprocess.check_call` would."""
        try:
            worker = self._idle.get_nowait()
        except Empty:
            worker = subprocess.Popen(
                # With -P, a user's file in the working folder hides no library.
                [sys.executable, "-P", "-m", __name__],
                env=os.environ | dict.fromkeys(THREAD_LIMITS, "1"),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                text=True,
            )
        assert worker.stdin and worker.stdout
        with suppress(BrokenPipeError):
            print(json.dumps(script), file=worker.stdin, flush=True)
        if worker.stdout.readline():
            self._idle.put(worker)
        elif status := _end(worker):
            raise subprocess.CalledProcessError(status, script)

    def close(self) -> None:
        while not self._idle.empty():
            _end(self._idle.get())


def _end(worker: subprocess.Popen[str]) -> int:
    worker.communicate()
    return worker.returncode


def _serve() -> None:
    """Run the scripts named on standard input. A failure ends the process."""
    orders, answers = os.fdopen(os.dup(0)), os.fdopen(os.dup(1), "w")
    terminal = os.dup(2)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(terminal, 1)
    for order in orders:
        path = list(sys.path)
        runpy.run_path(json.loads(order), run_name="__main__")
        sys.path[:] = path
        for stream in (sys.stdout, sys.stderr):
            stream.flush()
            os.dup2(terminal, stream.fileno())
        # Not the peak, which a process inherits from the one that started it.
        if psutil.Process().memory_info().rss / 1e6 > MOST_IDLE_MB:
            return
        with suppress(BrokenPipeError):
            os.write(answers.fileno(), b"done\n")


if __name__ == "__main__":
    try:
        _serve()
    except KeyboardInterrupt:
        sys.exit(130)
