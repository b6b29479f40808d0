"""Opening a text file, whatever its packing, encoding and line ends."""

import gzip
import io
from pathlib import Path
from typing import IO

import chardet

from kotilo.data import limits
from kotilo.errors import UserError

# Offered every encoding, the detector takes short Finnish files for other scripts.
ENCODINGS = [
    "utf-8",
    "utf-8-sig",
    "utf-16",
    "utf-16-le",
    "utf-16-be",
    "utf-32",
    "cp1252",
]
BLOCK_CHARACTERS = 8_000_000


def open_bytes(path: Path) -> io.BufferedIOBase:
    with path.open("rb") as file:
        is_gzipped = file.read(2) == b"\x1f\x8b"
    return gzip.open(path) if is_gzipped else path.open("rb")


def open_text(path: Path, encoding: str | None) -> tuple[IO[str], str]:
    """Return the stream, and its encoding in words unless that is plain UTF-8."""
    encoding = (
        encoding
        or chardet.detect(_telling_bytes(path), include_encodings=ENCODINGS)["encoding"]
    )
    if encoding is None:
        raise undecodable(path, None)
    stream = io.TextIOWrapper(open_bytes(path), encoding)  # type: ignore[type-var]
    return stream, "" if encoding.lower().startswith("utf-8") else f" in {encoding}"


def undecodable(path: Path, encoding: str | None) -> UserError:
    return UserError(
        f"{path.name} is not {encoding or 'UTF-8, UTF-16 or Windows-1252'} text "
        "throughout. If it is a table, save it as CSV UTF-8, or name its encoding "
        "in data.encoding (--encoding)."
    )


def read_lines(stream: IO[str], source: str) -> list[str]:
    """Return the next few megabytes as whole lines, or none at the end."""
    text = stream.read(BLOCK_CHARACTERS) + stream.readline(limits.LINE_CHARACTERS + 1)
    if "\0" in text:
        raise UserError(
            f"{source} holds zero bytes, so it is damaged or not a text table. Save it "
            "again as CSV or xlsx, or name its encoding in data.encoding (--encoding)."
        )
    lines = io.StringIO(text.removeprefix("\ufeff")).readlines()
    if max(map(len, lines), default=0) > limits.LINE_CHARACTERS:
        raise UserError(
            f"{source} has a line of over {limits.LINE_CHARACTERS:,} characters, "
            "which is the limit. Each specimen must be a row of its own."
        )
    return lines


def _telling_bytes(path: Path) -> bytes:
    """Return the first stretch that shows an encoding: one ä may come very late."""
    with open_bytes(path) as file:
        for _ in range(20_000):
            stretch = file.read(2**18)
            if b"\0" in stretch:
                return stretch
            stretch += file.readline(limits.LINE_CHARACTERS)
            if not stretch:
                break
            if not stretch.isascii():
                return b"\n".join(x for x in stretch.split(b"\n") if not x.isascii())
    return b""
