"""What every job's script runs inside: its log, and its step's draft folder."""

import atexit
import gc
import json
import os
import resource
import shutil
import sys
import tempfile
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from kotilo.errors import UserError
from kotilo.store.cache import CONTENTS, is_whole

DONE = "Done: "
REFUSED = "Cannot go on: "
FAILED = "Failed: "

# Looking for garbage among the libraries' objects, as they load and again at the end,
# would take a fifth of a short job's time.
gc.set_threshold(50_000)
atexit.register(gc.freeze)


@contextmanager
def logged(log: str) -> Iterator[None]:
    """Send this process's output to `log`, whose last line says how it ended."""
    with Path(log).open("w") as file:
        os.dup2(file.fileno(), sys.stdout.fileno())
        os.dup2(file.fileno(), sys.stderr.fileno())
    try:
        yield
        usage = resource.getrusage(resource.RUSAGE_SELF)
        # macOS counts bytes, and Linux kilobytes.
        peak = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
        print(f"{DONE}{time.process_time():.2f} s of CPU time, at most {peak:.0f} MB")
    except UserError as error:
        print(REFUSED + str(error), file=sys.stderr)
        sys.exit(2)
    except Exception as error:
        traceback.print_exc()
        print(f"{FAILED}{type(error).__name__}: {error}", file=sys.stderr)
        sys.exit(1)


@contextmanager
def step(output: str, log: str) -> Iterator[Path]:
    """Yield a draft folder, which becomes `output` once the step has succeeded."""
    final = Path(output)
    with (
        logged(log),
        tempfile.TemporaryDirectory(dir=final.parent, prefix=".draft-") as scratch,
    ):
        draft = Path(scratch) / final.name
        draft.mkdir()
        yield draft
        files = sorted(p.relative_to(draft) for p in draft.rglob("*") if p.is_file())
        (draft / CONTENTS).write_text(json.dumps([p.as_posix() for p in files]))
        # A job that outlived a killed run may have finished the same step.
        if not is_whole(final):
            shutil.rmtree(final, ignore_errors=True)
            draft.rename(final)
