"""Files and folders that appear whole or not at all."""

import errno
import os
import re
import secrets
import shutil
import socket
import sys
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

# WSL shares its computer's name, but numbers its processes by itself.
_COMPUTER = ascii([socket.gethostname(), sys.platform])
_HERE = f".draft-{zlib.crc32(_COMPUTER.encode()):08x}"
_MADE_HERE = re.compile(rf"{re.escape(_HERE)}-(\d{{1,9}})-\w+")
PAUSES = (0.05, 0.1, 0.2, 0.4, 0.8, 1.6)
"""Seconds to wait for a file that a virus scanner or a backup program has open."""


@contextmanager
def drafted(final: Path) -> Iterator[Path]:
    """Yield a path to write. What is there at the end takes the place of `final`."""
    final.parent.mkdir(parents=True, exist_ok=True)
    with scratch_folder(final.parent) as scratch:
        draft = scratch / final.name
        yield draft
        if any(scratch.iterdir()) and draft.exists():  # Raises if the folder was taken.
            _replace(draft, final)


@contextmanager
def scratch_folder(parent: Path) -> Iterator[Path]:
    """Yield a new hidden folder, and remove any that killed processes left there."""
    _sweep(parent)
    # Not tempfile's: on Windows, what is moved out of those is for its owner alone.
    (scratch := parent / f"{_HERE}-{os.getpid()}-{secrets.token_hex(3)}").mkdir()
    try:
        yield scratch
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _sweep(folder: Path) -> None:
    with suppress(OSError):
        for name in os.listdir(folder):  # noqa: PTH208
            if made := _MADE_HERE.fullmatch(name):
                from psutil import pid_exists

                if not pid_exists(int(made[1])):
                    shutil.rmtree(folder / name, ignore_errors=True)


def _replace(draft: Path, final: Path) -> None:
    for pause in PAUSES:
        with suppress(PermissionError):
            draft.replace(final)
            return
        time.sleep(pause)
    draft.replace(final)


def write_whole(path: Path, content: str | bytes) -> None:
    with drafted(path) as draft:
        draft.write_bytes(content.encode() if isinstance(content, str) else content)


def link(source: str | Path, target: str | Path) -> None:
    """Share a file's room, on a disk that can."""
    try:
        os.link(source, target)
    except OSError:
        shutil.copyfile(source, target)


def flush(path: Path) -> None:
    """Have a file, or a folder's list of files, outlast a power cut."""
    # Windows flushes only what is open for writing, and opens no folder.
    try:
        descriptor = os.open(path, os.O_RDONLY if path.is_dir() else os.O_RDWR)
    except PermissionError:
        return
    try:
        os.fsync(descriptor)
    except OSError as error:
        if error.errno not in (errno.EINVAL, errno.ENOTSUP):  # Some disks cannot.
            raise
    finally:
        os.close(descriptor)
