"""Stopping in good order, whether by Ctrl-C, by `kill` or by a closed terminal."""

import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from kotilo.launch.processes import Process

SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
SECONDS_OF_GRACE = 3
SECONDS_TO_STOP = 120


class Stopped(KeyboardInterrupt):
    def __init__(self, number: int) -> None:
        self.status = 128 + number


def interrupt(number: int, _frame: object = None) -> None:
    """Raise once. A second signal would cut short the cancelling of jobs."""
    for each in SIGNALS:
        signal.signal(each, signal.SIG_IGN)
    raise Stopped(number)


@contextmanager
def signals_interrupt() -> Iterator[None]:
    """Have each signal raise `Stopped`, unless it is ignored, as under nohup."""
    before = {}
    if threading.current_thread() is threading.main_thread():
        before = {each: signal.getsignal(each) for each in SIGNALS}
    for each, handler in before.items():
        if handler != signal.SIG_IGN:
            signal.signal(each, interrupt)
    try:
        yield
    finally:
        for each, handler in before.items():
            signal.signal(each, handler)


def stop(snakemake: "Process", is_job: Callable[[list[str]], bool]) -> None:
    """Have Snakemake cancel its cluster jobs, and end those on this computer.

    Snakemake itself would wait for the latter to finish.
    """
    if snakemake.poll() is not None:
        return
    import psutil

    earlier = []
    with suppress(psutil.Error):
        earlier = psutil.Process(snakemake.pid).children()
    snakemake.terminate()
    started, told = time.monotonic(), False
    while snakemake.poll() is None:
        waited = time.monotonic() - started
        how = signal.SIGTERM if waited < SECONDS_OF_GRACE else signal.SIGKILL
        # Again and again, as a job may have been about to start.
        with suppress(psutil.Error):
            parent = psutil.Process(snakemake.pid)
            for child in parent.children(recursive=True):
                # A forked worker has Snakemake's command line. For an instant, so has
                # a later child that is to cancel jobs.
                is_fork = child in earlier and child.cmdline() == parent.cmdline()
                if is_fork or is_job(child.cmdline()):
                    for process in [*child.children(recursive=True), child]:
                        process.send_signal(how)
        if waited > SECONDS_TO_STOP:
            snakemake.kill()
            _say("Snakemake did not stop, and was killed. Cancel any cluster jobs.")
            snakemake.wait()
        elif waited > SECONDS_OF_GRACE and not told:
            _say(f"Waiting at most {SECONDS_TO_STOP} s for the jobs to be cancelled.")
            told = True
        with suppress(subprocess.TimeoutExpired):
            snakemake.wait(0.2)


def _say(text: str) -> None:
    with suppress(OSError):  # The terminal may be gone.
        print(text, file=sys.stderr)
