"""The results folder: claiming it, locking it, publishing into it and pruning it."""

import json
import os
import shutil
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from kotilo.data.photos.listing import RESULTS_MARK
from kotilo.errors import UserError
from kotilo.store import cache

PHOTO_MEMORY = "cache/photos.sqlite"
NOBODYS_FILES = {".gitkeep", ".DS_Store", "Thumbs.db", "desktop.ini"}


@dataclass(frozen=True)
class ResultsFolder:
    path: Path
    option: str = "--out, or with `out:` in the study"
    """How a user names another folder."""

    @property
    def own(self) -> Path:
        return self.path / RESULTS_MARK

    @property
    def plan(self) -> Path:
        """The plan of the latest run."""
        return self.own / "plan.json"

    @property
    def stamps(self) -> Path:
        """Holds one empty file, named by the key of the results now published."""
        return self.own / "published"

    def stamp(self, key: str) -> Path:
        """Exists while the results with this key are the published ones."""
        return self.stamps / key

    def check(self) -> None:
        """Refuse a folder whose files a run might overwrite."""
        if self.own.is_dir() or not self.path.exists():
            return
        if not self.path.is_dir() or any(
            entry.name not in NOBODYS_FILES for entry in self.path.iterdir()
        ):
            raise UserError(
                f"{self.path} is not an empty folder, and kotilo did not make it. Name "
                f"a new folder with {self.option}."
            )

    def claim(self) -> None:
        self.check()
        try:
            self.stamps.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise UserError(
                f"Cannot write to {self.path}: {error.strerror}. Name another folder "
                f"with {self.option}."
            ) from None

    def lock(self) -> BaseFileLock:
        """Wait for the folder. The system frees the lock when its holder dies."""
        lock = FileLock(self.own / "lock", thread_local=False)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            print(f"Waiting for another run in {self.path} to end.", file=sys.stderr)
            lock.acquire()
        return lock

    def forget_damaged(self, steps: list[str]) -> None:
        """Have anything redone from which a file was deleted."""
        for step in steps:
            if (self.path / step).exists() and not cache.is_whole(self.path / step):
                shutil.rmtree(self.path / step)
        if not all((self.path / name).exists() for name in self._published()):
            self._unstamp()

    def publish(self, rendered: Path) -> None:
        """Copy rendered results to their readable places, in place of earlier ones.

        Files that kotilo did not put there stay.
        """
        self._unstamp()
        earlier, names = self._published(), cache.contents(rendered)
        # Listed before copying, so that a killed job leaves no file unaccounted for.
        write_whole(self.own / "files.json", json.dumps([*earlier, *names]))
        for name in set(earlier) - set(names):
            (self.path / name).unlink(missing_ok=True)
            for folder in Path(name).parents[:-1]:
                if (path := self.path / folder).is_dir() and not any(path.iterdir()):
                    path.rmdir()
        for name in names:
            write_whole(self.path / name, (rendered / name).read_bytes())
        write_whole(self.own / "files.json", json.dumps(names))

    def prune(self, used: set[str]) -> tuple[int, int]:
        """Remove cached steps not in `used`; return their number and their bytes."""
        unused = list(self._unused(used))
        files = [f for path in unused for f in [path, *path.rglob("*")] if f.is_file()]
        size = sum(file.stat().st_size for file in files)
        for path in unused:
            if path.is_dir():
                shutil.rmtree(path)
            else:
                path.unlink()
            log = self.path / "logs" / path.parent.name / f"{path.name}.log"
            log.unlink(missing_ok=True)
        return len(unused), size

    def _unused(self, used: set[str]) -> Iterator[Path]:
        for path in self.path.glob("cache/*/*"):
            if path.relative_to(self.path).as_posix() not in used:
                yield path

    def _published(self) -> list[str]:
        listing = self.own / "files.json"
        return list(json.loads(listing.read_bytes())) if listing.exists() else []

    def _unstamp(self) -> None:
        for stamp in self.stamps.glob("*"):
            stamp.unlink()


def write_whole(path: Path, content: str | bytes) -> None:
    """Write under another name first, so that no reader meets half a file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".draft-{os.getpid()}")
    draft.write_bytes(content.encode() if isinstance(content, str) else content)
    draft.replace(path)
