"""Progress of a run, read from which steps have reached the cache."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from kotilo.launch import executor
from kotilo.plan.steps import Step
from kotilo.present.messages import say
from kotilo.present.terminal import run as terminal
from kotilo.present.text import Words, joined

SECONDS_BETWEEN_LOOKS = 0.3
SECONDS_BETWEEN_LINES = 10
# Longer than this between steps, a job is in a queue, whose length nobody knows.
SECONDS_OF_SILENCE = 15


@dataclass(frozen=True)
class State:
    done: int
    share: float
    """Of the estimated work, as steps differ a hundredfold in length."""
    doing: Words
    left: Words
    waits: bool
    """Whether `doing` tells of jobs that a cluster is not running."""


@contextmanager
def shown(steps: list[Step], out: Path, logs_since: float) -> Iterator[None]:
    """Show progress meanwhile: a bar on a terminal, else plain lines."""
    ended = threading.Event()
    show = _bar if sys.stderr.isatty() else _lines
    states = _states(steps, out, logs_since, ended)
    thread = threading.Thread(target=show, args=[states, len(steps)], daemon=True)
    thread.start()
    try:
        yield
    finally:
        ended.set()
        thread.join()


def _lines(states: Iterator[State], steps: int) -> None:
    due, told, has_waited = 0.0, None, False
    for state in states:
        news = (state.done, state.doing)  # A queue may have none for hours.
        is_due = time.monotonic() > due or (state.waits and not has_waited)
        has_waited |= state.waits
        if news != told and state.done < steps and is_due:
            due, told = time.monotonic() + SECONDS_BETWEEN_LINES, news
            done = terminal.steps_done(state.done, steps)
            terminal.tell(joined([done, state.left, state.doing], ", "))


def _bar(states: Iterator[State], _steps: int) -> None:
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn
    from rich.table import Column

    columns = (
        BarColumn(bar_width=20),
        TaskProgressColumn(),
        TextColumn("{task.fields[left]}"),
        # A column of its own wraps, so that a scheduler's reason is seen whole.
        TextColumn("{task.description}", "dim", markup=False, table_column=Column()),
    )
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("", total=1, left="")
        for state in states:
            doing, left = str(state.doing), str(state.left)
            bar.update(task, completed=state.share, description=doing, left=left)


def _states(
    steps: list[Step], out: Path, logs_since: float, ended: threading.Event
) -> Iterator[State]:
    total = sum(step.seconds for step in steps) or 1
    started, waiting, end = time.time(), steps, None
    busy = started
    while True:
        before = len(waiting)
        waiting = [step for step in waiting if not (out / step.path).exists()]
        share = 1 - sum(step.seconds for step in waiting) / total
        running = [step for step in waiting if _runs(out / step.log, logs_since)]
        if len(waiting) < before and share > 0.03:
            begun = [step.seconds for step in running]
            now = time.time()
            end = now + seconds_left(total, share * total, begun, now - started)
        doing: Words = say(running[0].description) if running else ""
        left: Words = terminal.time_left(end - time.time()) if end else ""
        busy = time.time() if running or len(waiting) < before else busy
        if waiting and time.time() > busy + SECONDS_OF_SILENCE:
            doing, left = terminal.idle(), ""
        waits = terminal.cluster_waits(executor.waits())
        if executor.is_stuck():
            left = ""
        yield State(len(steps) - len(waiting), share, waits or doing, left, bool(waits))
        if ended.wait(SECONDS_BETWEEN_LOOKS * (1 + len(waiting) / 500)):
            return


def seconds_left(
    total: float, done: float, running: list[float], spent: float
) -> float:
    """Return the time still to wait, from planned seconds and the time `spent` so far.

    The first steps say little about the pace, so it starts from the planned one.
    """
    done += sum(running) / 2
    trusted = total / 5
    pace = (spent + trusted / max(len(running), 1)) / (done + trusted)
    return pace * (total - done)


def _runs(log: Path, started: float) -> bool:
    with suppress(FileNotFoundError):
        return log.stat().st_mtime >= started
    return False
