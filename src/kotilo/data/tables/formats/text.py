"""Opening a text file, whatever its packing, encoding and line ends."""

import gzip
import io
import re
from pathlib import Path
from typing import IO, TextIO

import chardet

from kotilo.data.tables import limits
from kotilo.errors import UserError

# Offered every encoding, the detector takes short Finnish files for other scripts.
ENCODINGS = [
    "ascii",
    "utf-8",
    "utf-8-sig",
    "utf-16",
    "utf-16-le",
    "utf-16-be",
    "utf-32",
    "cp1252",
]
HEAD_BYTES = 2**25
"""What the encoding is told from: the first ä may come very late."""
BLOCK_CHARACTERS = 8_000_000
# Another script, read as Windows-1252. Western words have no such runs ("pää").
GARBLED = re.compile(r"(?!.?(.)\1)[\xa1-\xff]{4,}|(?:[ƒ‚].){3,}")


def open_bytes(path: Path) -> io.BufferedIOBase:
    with path.open("rb") as file:
        is_gzipped = file.read(2) == b"\x1f\x8b"
    return gzip.open(path) if is_gzipped else path.open("rb")


def open_text(path: Path, encoding: str | None) -> tuple[TextIO, str]:
    """Return the stream, and its encoding in words unless that is plain UTF-8."""
    if encoding is None:
        with open_bytes(path) as file:
            head = file.read(HEAD_BYTES) + file.readline(limits.LINE_CHARACTERS)
        found = chardet.detect(head, max_bytes=2**31, include_encodings=ENCODINGS)
        if found["encoding"] is None:
            raise undecodable(path, None)
        encoding = found["encoding"].replace("ascii", "utf-8")
    stream = io.TextIOWrapper(open_bytes(path), encoding)  # type: ignore[type-var]
    return stream, "" if encoding.lower().startswith("utf-8") else f" in {encoding}"


def undecodable(path: Path, encoding: str | None) -> UserError:
    return UserError(
        f"{path.name} is not {encoding or 'UTF-8, UTF-16 or Windows-1252'} text "
        "throughout. If it is a table, save it as CSV UTF-8, or name its encoding "
        "in data.encoding (--encoding)."
    )


def check_letters(lines: list[str], source: str) -> None:
    """Refuse text that was taken for Windows-1252 and makes no words in it."""
    for number, line in enumerate(lines, 1):
        if not line.isascii() and (garbled := GARBLED.search(line)):
            raise UserError(
                f"{source}, row {number}: {garbled[0][:20]!r} looks like another "
                "script read as Windows-1252. Save the table as CSV UTF-8, or name its "
                "encoding in data.encoding (--encoding): cp1251 for Cyrillic, cp1253 "
                "Greek, cp932 Japanese, gbk Chinese, cp949 Korean, or cp1252 if those "
                "letters are right."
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
