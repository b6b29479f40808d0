"""Processes that run one job's script after another, and so import each library once.

A small study's jobs would otherwise spend most of their time starting.
"""

import json
import os
import subprocess
from contextlib import suppress
from dataclasses import dataclass
from importlib import import_module
from queue import Empty, LifoQueue
from typing import BinaryIO

from kotilo.launch import processes
from kotilo.launch.cores import THREAD_LIMITS

PROGRAM = "kotilo.launch.worker"
SHARED_BY_FITS = ("kotilo.store.predictions", "numba", "scipy.linalg", "scipy.special")
"""Imported once before the workers fork, rather than in each."""


@dataclass(frozen=True)
class _Worker:
    process: processes.Process
    orders: BinaryIO
    answers: BinaryIO

    def end(self) -> int:
        self.orders.close()
        self.answers.close()
        return self.process.wait()


class Workers:
    """Starts a worker whenever a job finds none idle."""

    def __init__(self) -> None:
        self._idle: LifoQueue[_Worker] = LifoQueue()
        self._pipes: list[BinaryIO] = []

    def fork(self, rules: list[str], cores: int) -> None:
        """Have forks ready for jobs of these rules, as later there will be threads."""
        if not processes.can_fork():
            return
        number = min(cores, len(rules)) or 1
        if number > 1 and "fit" in rules:
            for module in SHARED_BY_FITS:
                import_module(module)
        for _ in range(number):
            self._idle.put(self._start())

    def run(self, script: str) -> None:
        """Run a script, raising what `subprocess.check_call` would."""
        try:
            worker = self._idle.get_nowait()
        except Empty:
            worker = self._start()
        with suppress(BrokenPipeError):
            worker.orders.write(f"{json.dumps(script)}\n".encode())
        if worker.answers.readline():
            self._idle.put(worker)
        elif status := worker.end():
            raise subprocess.CalledProcessError(status, script)

    def close(self) -> None:
        while not self._idle.empty():
            self._idle.get().end()

    def _start(self) -> _Worker:
        (its_input, ordering), (answered, its_output) = os.pipe(), os.pipe()
        orders, answers = os.fdopen(ordering, "wb", 0), os.fdopen(answered, "rb")
        self._pipes += [orders, answers]
        try:
            process = processes.start(
                PROGRAM,
                [],
                dict.fromkeys(THREAD_LIMITS, "1"),
                (its_input, its_output, None),
                # A worker ends with its orders, which no other may hold open.
                withheld=self._pipes,
            )
        finally:
            os.close(its_input)
            os.close(its_output)
        return _Worker(process, orders, answers)
