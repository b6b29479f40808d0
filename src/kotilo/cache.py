"""A cached step is a folder of Parquet files, which appears whole or not at all."""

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
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from kotilo.data.specimens import Profile, Specimens
from kotilo.errors import UserError

if TYPE_CHECKING:
    import pandas as pd

CONTENTS = ".contents.json"
DONE = "Done: "
REFUSED = "Cannot go on: "
FAILED = "Failed: "


@contextmanager
def logged(log: str) -> Iterator[None]:
    """Send this process's output to `log`, whose last line says how it ended."""
    # Collecting the libraries' objects would take a tenth of a short job's time.
    gc.freeze()
    atexit.register(gc.freeze)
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


def contents(folder: Path) -> list[str]:
    """Return the files that a step wrote, relative to its folder."""
    return list(json.loads((folder / CONTENTS).read_text()))


def is_whole(folder: Path) -> bool:
    return (folder / CONTENTS).exists() and all(
        (folder / name).exists() for name in contents(folder)
    )


def write(folder: Path, tables: "Mapping[str, pd.DataFrame]") -> None:
    for name, table in tables.items():
        table.to_parquet(folder / f"{name}.parquet", index=False)


def read(folder: str | Path, name: str) -> "pd.DataFrame":
    # Planning imports this module, and must not wait for pandas.
    import pyarrow.parquet as pq

    return pq.ParquetFile(Path(folder) / f"{name}.parquet").read().to_pandas()


def read_joined(folders: Iterable[str | Path], name: str) -> "pd.DataFrame":
    import pandas as pd

    return pd.concat([read(folder, name) for folder in folders], ignore_index=True)


def read_all(folder: str | Path) -> "dict[str, pd.DataFrame]":
    return {p.stem: read(folder, p.stem) for p in Path(folder).glob("*.parquet")}


def write_specimens(folder: Path, specimens: Specimens) -> None:
    write(folder, {"features": specimens.features, "rows": specimens.rows})
    (folder / "profile.json").write_text(specimens.profile.model_dump_json(), "utf-8")


def read_specimens(folder: str | Path) -> Specimens:
    profile = Profile.model_validate_json((Path(folder) / "profile.json").read_bytes())
    return Specimens(read(folder, "features"), read(folder, "rows"), profile)
