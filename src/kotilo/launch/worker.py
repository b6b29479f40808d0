"""A worker's program: it runs the scripts that are named on its standard input."""

import json
import multiprocessing
import os
import runpy
import sys
from contextlib import suppress

import psutil

MOST_IDLE_MB = 1000
"""A worker that has grown past this ends, which gives its memory back."""


def _serve() -> None:
    """Answer each script with a line. A failure ends the process."""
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


def _end_pool() -> None:
    """At its exit, a fork would wait minutes for joblib's idle processes."""
    if multiprocessing.active_children():
        from joblib.externals.loky import get_reusable_executor

        pool = get_reusable_executor(reuse=True)
        # Only joblib's own kind of pool has scratch folders to remove too.
        getattr(pool, "terminate", pool.shutdown)()


if __name__ == "__main__":
    try:
        _serve()
    except KeyboardInterrupt:
        sys.exit(130)
    finally:
        _end_pool()
