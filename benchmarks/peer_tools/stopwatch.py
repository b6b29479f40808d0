"""Have every Python process of a run say, as it ends, where its CPU time went.

thesis.py installs this file as `sitecustomize`, so kotilo runs unchanged. Work is the
time inside `job.step`, or in a process started there, less the importing and
compiling that happen meanwhile.
"""

import atexit
import json
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import _bootstrap
from pathlib import Path
from typing import Any

RECORDS = os.environ["KOTILO_BENCHMARK_RECORDS"]
STEP = "KOTILO_BENCHMARK_STEP"
STARTED = "KOTILO_BENCHMARK_STARTED"

spent = {"starting": 0.0, "importing": 0.0, "compiling": 0.0, "work": 0.0}
doing, since = "starting", 0.0


def switch(to: str) -> str:
    """Charge the time since the last switch, and return what it was charged to."""
    global doing, since
    now, before = time.process_time(), doing
    spent[before] += now - since
    doing, since = to, now
    return before


@contextmanager
def charged(to: str) -> Iterator[None]:
    before = switch(to)
    try:
        yield
    finally:
        switch(before)


def watch_steps(job: Any) -> None:
    step = job.step

    @contextmanager
    def watched(snakemake: Any, *args: Any) -> Iterator[Any]:
        os.environ[STEP] = "/".join(Path(snakemake.output[0]).parts[-3:])
        with charged("work"), step(snakemake, *args) as given:
            yield given
        save()  # A worker goes on to another step.
        del os.environ[STEP]

    job.step = watched


def watch_kernels(module: Any) -> None:
    module._Kernel.compile = charged("compiling")(module._Kernel.compile)


WATCHED = {
    "kotilo.store.job": watch_steps,
    "kotilo.methods.kernels.compile": watch_kernels,
}


def watched_import(name: str, *args: Any) -> Any:
    if name in sys.modules:
        return find_and_load(name, *args)
    with charged("importing"):
        module = find_and_load(name, *args)
    if name in WATCHED:
        WATCHED[name](module)
    return module


def save() -> None:
    switch("starting")
    record = {"step": os.environ.get(STEP), "main": is_main, **spent}
    Path(RECORDS, f"{os.getpid()}-{time.time_ns()}").write_text(json.dumps(record))
    spent.update(dict.fromkeys(spent, 0.0))


is_main = STARTED not in os.environ
os.environ[STARTED] = "yes"
if STEP in os.environ:
    switch("work")
# Every import that is not yet loaded passes through this function.
find_and_load, _bootstrap._find_and_load = _bootstrap._find_and_load, watched_import
atexit.register(save)
