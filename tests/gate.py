"""Holding a run in the middle of a fit, so that no test depends on who is quicker."""

import os
import shutil
import signal
import subprocess
import time
from contextlib import contextmanager, suppress
from copy import deepcopy

from workflows import ROOT, Lab

METHOD = {"method": "gated.Gated"}
# Its second fit waits, with half a block written, for as long as `hold` exists.
SOURCE = """
import os
import time
from pathlib import Path
from sklearn.naive_bayes import GaussianNB

HERE = Path(__file__).parent
fits = []

class Gated(GaussianNB):
    def fit(self, X, y):
        fits.append(len(y))
        if len(fits) == 2 and (HERE / "hold").exists():
            (HERE / "held").symlink_to(str(os.getpid()))
        while len(fits) == 2 and (HERE / "hold").exists():
            time.sleep(0.05)
        return super().fit(X, y)
"""


def environment(lab):
    return {"PYTHONPATH": os.pathsep.join(map(str, [ROOT / "src", lab.folder]))}


def wait_until(condition, process=None):
    """The limit only ends a test that has failed."""
    deadline = time.monotonic() + 600
    while not condition():
        assert process is None or process.poll() is None, process.printed()
        assert time.monotonic() < deadline, process and process.printed()
        time.sleep(0.05)


def _default_signals():
    # A shell's background jobs ignore Ctrl-C, and so would their children.
    for each in (signal.SIGINT, signal.SIGHUP):
        signal.signal(each, signal.SIG_DFL)


@contextmanager
def started(lab, command, name="printed.txt"):
    """Yield a process in a group of its own, whose `printed()` is its output so far."""
    with (lab.folder / name).open("w") as printed:
        process = subprocess.Popen(
            command,
            cwd=lab.folder,
            env=os.environ | environment(lab),
            start_new_session=True,
            preexec_fn=_default_signals,
            stdout=printed,
            stderr=printed,
        )
    process.printed = (lab.folder / name).read_text
    try:
        yield process
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


@contextmanager
def held_midway(lab, command):
    """Yield the run's process once it is held. Its `job` is the held process's id."""
    (lab.folder / "hold").touch()
    with started(lab, command) as process:
        wait_until((lab.folder / "held").is_symlink, process)
        process.job = int((lab.folder / "held").readlink().name)
        (lab.folder / "held").unlink()
        yield process
    release(lab)


def release(lab):
    (lab.folder / "hold").unlink(missing_ok=True)


def before_its_fits(finished, folder):
    """Return a copy of a finished study, in which only the first steps are done."""
    shutil.copytree(finished.folder, folder, dirs_exist_ok=True)
    lab = Lab(folder, deepcopy(finished.config))
    for name in lab.files():
        (lab.results / name).unlink()
    for rule in ("fit", "aggregate", "render"):
        shutil.rmtree(lab.results / "cache" / rule)
    return lab
