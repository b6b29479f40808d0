"""Files and folders that appear whole or not at all."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def drafted(final: Path) -> Iterator[Path]:
    """Yield a path to write. What is there at the end takes the place of `final`."""
    final.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=final.parent, prefix=".draft-") as scratch:
        draft = Path(scratch) / final.name
        yield draft
        if draft.exists():
            draft.replace(final)


def write_whole(path: Path, content: str | bytes) -> None:
    with drafted(path) as draft:
        draft.write_bytes(content.encode() if isinstance(content, str) else content)
