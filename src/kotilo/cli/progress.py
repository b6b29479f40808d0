"""Progress of a run, read from which steps have reached the cache."""

import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from kotilo.launch import waits
from kotilo.launch.duration import in_words
from kotilo.launch.processes import Process
from kotilo.plan.steps import Step

SECONDS_BETWEEN_LOOKS = 0.3
SECONDS_BETWEEN_LINES = 10
# Longer than this between steps, a job is in a queue, whose length nobody knows.
SECONDS_OF_SILENCE = 15


@dataclass(frozen=True)
class State:
    done: int
    share: float
    """Of the estimated work, as steps differ a hundredfold in length."""
    doing: str
    left: str
    waits: bool
    """Whether `doing` tells of jobs that a cluster is not running."""


def follow(process: Process, steps: list[Step], out: Path, logs_since: float) -> None:
    """Show progress until the process ends: a bar on a terminal, else plain lines."""
    if not steps:
        return
    states = _states(process, steps, out, logs_since)
    if not sys.stderr.isatty():
        printed, told = -float(SECONDS_BETWEEN_LINES), None
        has_waited = False
        for state in states:
            news = (state.done, state.doing)  # A queue may have none for hours.
            is_due = time.monotonic() > printed + SECONDS_BETWEEN_LINES
            is_due |= state.waits and not has_waited
            has_waited |= state.waits
            if news != told and state.done < len(steps) and is_due:
                printed, told = time.monotonic(), news
                parts = [f"{state.done} of {len(steps)} steps", state.left, state.doing]
                print(", ".join(filter(None, parts)), file=sys.stderr, flush=True)
        return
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
            bar.update(
                task, completed=state.share, description=state.doing, left=state.left
            )


def _states(
    process: Process, steps: list[Step], out: Path, logs_since: float
) -> Iterator[State]:
    total = sum(step.seconds for step in steps)
    started, waiting, end = time.time(), steps, None
    busy = started
    while process.poll() is None:
        before = len(waiting)
        waiting = [step for step in waiting if not (out / step.path).exists()]
        share = 1 - sum(step.seconds for step in waiting) / total
        if len(waiting) < before and share > 0.03:
            end = started + (time.time() - started) / share
        doing = next(
            (s.description for s in waiting if _runs(out / s.log, logs_since)), ""
        )
        left = f"about {in_words(end - time.time())} left" if end else ""
        busy = time.time() if doing or len(waiting) < before else busy
        awaited = waits.describe(out)
        if time.time() > busy + SECONDS_OF_SILENCE:
            doing, left = "waiting for the next job to start", ""
        yield State(
            len(steps) - len(waiting), share, awaited or doing, left, bool(awaited)
        )
        with suppress(subprocess.TimeoutExpired):
            process.wait(SECONDS_BETWEEN_LOOKS * (1 + len(waiting) / 500))


def _runs(log: Path, started: float) -> bool:
    with suppress(FileNotFoundError):
        return log.stat().st_mtime >= started
    return False
