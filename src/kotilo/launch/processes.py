"""Starting `python -m MODULE`, where it is safe as a fork of this process.

A fork has this one's libraries already, and importing them is most of a short run.
"""

import gc
import multiprocessing
import os
import runpy
import signal
import subprocess
import sys
import threading
from collections.abc import Iterable, Mapping
from typing import IO

from kotilo.launch.cores import limit_threads
from kotilo.launch.stopping import SIGNALS

_is_prepared = False


def prepare_to_fork() -> None:
    """Keep this process to one thread, as jobs are. NumPy must not be loaded yet."""
    global _is_prepared
    # macOS's own libraries do not survive a fork.
    if sys.platform == "linux" and "numpy" not in sys.modules:
        limit_threads(1)
        _is_prepared = True


def can_fork() -> bool:
    """A fork would keep the locks of any other thread, with nobody to release them."""
    return _is_prepared and threading.active_count() == 1


class Fork:
    """What kotilo uses of a `subprocess.Popen`."""

    def __init__(self, process: multiprocessing.process.BaseProcess) -> None:
        self._process = process
        self.pid, self.terminate, self.kill = (
            process.pid,
            process.terminate,
            process.kill,
        )

    def poll(self) -> int | None:
        return self._process.exitcode

    def wait(self, timeout: float | None = None) -> int:
        self._process.join(timeout)
        if (status := self.poll()) is None:
            raise subprocess.TimeoutExpired(self._process.name, timeout or 0)
        return status


Process = Fork | subprocess.Popen


def start(
    main: str,
    arguments: list[str],
    environment: Mapping[str, str],
    streams: tuple[int | None, int | None, int | None],
    kept: Iterable[int] = (),
    withheld: Iterable[IO] = (),
) -> Process:
    """Run a module as the main program, on these standard streams or else on ours.

    It has the `kept` descriptors open too, and never the `withheld` files.
    """
    if not can_fork():
        return subprocess.Popen(
            # With -P, a user's file in the working folder hides no library.
            [sys.executable, "-P", "-m", main, *arguments],
            env={**os.environ, **environment},
            stdin=streams[0],
            stdout=streams[1],
            stderr=streams[2],
            pass_fds=list(kept),
        )

    def run() -> None:
        for file in withheld:
            file.close()
        for standard, given in enumerate(streams):
            if given is not None:
                os.dup2(given, standard)
        os.environ.update(environment)
        sys.argv = [main, *arguments]
        _default_signals()
        signal.pthread_sigmask(signal.SIG_SETMASK, blocked)
        runpy.run_module(main, run_name="__main__")

    process = multiprocessing.get_context("fork").Process(target=run, name=main)
    gc.freeze()  # Looking through the shared objects would copy their pages.
    blocked = signal.pthread_sigmask(signal.SIG_BLOCK, SIGNALS)
    try:
        process.start()
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, blocked)
    return Fork(process)


def _default_signals() -> None:
    for each in SIGNALS:
        if signal.getsignal(each) != signal.SIG_IGN:
            is_ctrl_c = each == signal.SIGINT
            signal.signal(
                each, signal.default_int_handler if is_ctrl_c else signal.SIG_DFL
            )
