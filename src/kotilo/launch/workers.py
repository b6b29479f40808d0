"""Processes that run one script after another, and so import each library once.

Under `script:`, a small study's jobs would spend most of their time starting Python.
A script still finds its job in the variable `snakemake`.
"""

import json
import os
import runpy
import subprocess
import sys
import threading
import time
import traceback
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any

import psutil

from kotilo.core import garbage
from kotilo.core.errors import FULL_DISK, UserError, cause_and_remedy, file_trouble
from kotilo.core.facts import Fact
from kotilo.launch.cores import THREAD_LIMITS, usable_cores
from kotilo.present.messages import say
from kotilo.store.run_codes import Running

MOST_IDLE_MB = 1000
"""A worker that has grown past this ends, which gives its memory back."""
PATIENCE_SECONDS = 1.5
"""How long jobs wait for a busy worker, in all. A small study is done by then."""
KEEP_FREED_MEMORY = {
    "MALLOC_MMAP_THRESHOLD_": str(32 << 20),
    "MALLOC_TRIM_THRESHOLD_": str(64 << 20),
}
"""Else glibc hands back NumPy's scratch arrays, and each next one must be paged in."""
Failure = dict[str, Any]
"""A `cause`, which is a fact or an exception's words, and its `kind`: `input`, `disk`
or `job`."""


class Workers:
    """Starts a worker when jobs wait for one, but no more than there are cores."""

    def __init__(self) -> None:
        self._free = threading.Semaphore(usable_cores())
        self._all: list[subprocess.Popen[str]] = []
        self._idle: SimpleQueue[subprocess.Popen[str]] = SimpleQueue()
        self._patience, self._closed = PATIENCE_SECONDS, False

    def run(self, script: Path, job: dict[str, Any]) -> Failure | None:
        with self._free:
            worker = self._take()
            assert worker.stdin and worker.stdout
            with suppress(OSError):
                print(json.dumps([str(script), job]), file=worker.stdin, flush=True)
            if not (answer := worker.stdout.readline()):
                status = worker.wait()
                killed = Running.JOB_KILLED() if status == -9 else None
                return _failure("job", killed or Running.JOB_ENDED(status=status))
            failure, goes_on = json.loads(answer)
            if goes_on:
                self._idle.put(worker)
            else:
                worker.communicate()
            return failure

    def close(self) -> None:
        """Let the idle workers end, and kill those at work. It may be a signal's."""
        self._closed = True
        with suppress(Empty):
            while worker := self._idle.get_nowait():
                worker.communicate()
        for worker in self._all:
            if worker.poll() is None:
                _end_children(worker.pid)
                worker.kill()

    def _take(self) -> "subprocess.Popen[str]":
        started, any_lives = time.monotonic(), any(w.poll() is None for w in self._all)
        try:
            return self._idle.get(any_lives, max(self._patience, 0))
        except Empty:
            return self._start()
        finally:
            self._patience -= time.monotonic() - started

    def _start(self) -> "subprocess.Popen[str]":
        worker = subprocess.Popen(
            # With -P, a user's file in the working folder hides no library.
            [sys.executable, "-P", "-m", __name__],
            env=KEEP_FREED_MEMORY | os.environ | dict.fromkeys(THREAD_LIMITS, "1"),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        self._all.append(worker)
        if self._closed:
            worker.kill()
        return worker


class _Named(dict[str, Any]):
    def __getattr__(self, name: str) -> Any:
        return self[name] if name in self else self.__getattribute__(name)


def _serve() -> None:
    """Answer each job on the standard input with a line. A failure ends the process."""
    garbage.collect_seldom()
    orders, answers = os.fdopen(os.dup(0)), os.dup(1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    # Logs are UTF-8 everywhere, and a console's own stream cannot write to a file.
    sys.stdout = sys.stderr = os.fdopen(
        1, "w", 1, "utf-8", "backslashreplace", closefd=False
    )
    for order in orders:
        script, job = json.loads(order)
        job |= {part: _Named(job[part]) for part in ("input", "params")}
        started, failure = time.process_time(), _run(script, _Named(job))
        mb = psutil.Process().memory_info().rss / 1e6
        with suppress(OSError):
            if not failure:
                seconds = time.process_time() - started
                print(say(Running.JOB_DONE(seconds=seconds, mb=_peak_mb())))
            sys.stdout.flush()
        goes_on = not failure and mb < MOST_IDLE_MB
        os.write(answers, f"{json.dumps([failure, goes_on])}\n".encode())
        if not goes_on:
            return


def _run(script: str, job: _Named) -> Failure | None:
    try:
        with Path(job.log[0]).open("wb") as log:
            os.dup2(log.fileno(), 1)
            os.dup2(log.fileno(), 2)
        runpy.run_path(script, {"snakemake": job}, "__main__")
    except UserError as error:
        print(error, file=sys.stderr)
        return _failure("input", error.fact)
    except Exception as error:
        with suppress(OSError):
            traceback.print_exc()
        if isinstance(error, OSError) and error.errno in FULL_DISK:
            return _failure("disk", cause_and_remedy(error))
        if isinstance(error, PermissionError):  # As for a table that is open in Excel.
            return _failure("input", file_trouble(error))
        return _failure("job", f"{type(error).__name__}: {error}")
    return None


def _peak_mb() -> float:
    if sys.platform == "win32":
        return psutil.Process().memory_info().peak_wset / 1e6
    import resource

    # macOS counts bytes, and Linux kilobytes.
    per_mb = 1e6 if sys.platform == "darwin" else 1e3
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / per_mb


def _failure(kind: str, cause: Fact | str) -> Failure:
    return {"kind": kind, "cause": cause if isinstance(cause, str) else cause.as_json()}


def _end_children(parent: int) -> None:
    with suppress(psutil.Error):
        for child in psutil.Process(parent).children(recursive=True):
            with suppress(psutil.Error):
                child.terminate()


if __name__ == "__main__":
    with suppress(KeyboardInterrupt, BrokenPipeError):
        _serve()
