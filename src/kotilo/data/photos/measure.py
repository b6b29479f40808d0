"""Measure a folder of photos into tables."""

import zlib
from base64 import b64decode
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from kotilo.data.photos.listing import Photo, list_photos
from kotilo.data.photos.measurements import Measurements
from kotilo.data.photos.memory import Memory
from kotilo.data.photos.photo import Result, Task, attempt, measure_photo, survey_photo
from kotilo.data.photos.settings import FEATURES, PhotoSettings

VOTERS = 21
"""Photos that decide the polarity for the set."""
LARGE_FILE = 500_000
"""Bytes from which a photo's time goes to code that threads can run side by side."""
ODD_SIZE = 20
"""A specimen this many times off its class's median area is doubtful."""


def measure_folder(
    folder: Path | str,
    settings: PhotoSettings,
    *,
    threads: int = 1,
    memory: Path | None = None,
) -> Measurements:
    """Measure every photo, `threads` at a time, but for those that `memory` knows."""
    photos = list_photos(folder)
    with closing(Memory(memory)) as remembered:

        def run(task: Task, some: list[Photo], how: PhotoSettings) -> list[Result]:
            return _run(task, Path(folder), some, how, threads, remembered)

        decided = settings
        if "auto" in (settings.polarity, settings.bit_depth):
            decided = _decide(run(survey_photo, _voters(photos), settings), settings)
        results = run(measure_photo, photos, decided)
        if settings.bit_depth == "auto":
            depth = _depth(results)
            if depth != decided.bit_depth and any(r.get("bits") for r in results):
                # The voters were dimmer than the rest, or all 8-bit.
                decided = decided.model_copy(update={"bit_depth": depth})
                results = run(measure_photo, photos, decided)
        remembered.forget_all_but(photos)
    return _tabulate(photos, results, decided)


def _run(
    task: Task,
    folder: Path,
    photos: list[Photo],
    settings: PhotoSettings,
    threads: int,
    memory: Memory,
) -> list[Result]:
    recipe = f"{task.__name__} {settings.model_dump_json()}"
    results = memory.recall(recipe, photos)
    new = [photo for photo in photos if photo not in results]
    fresh = _workers(new, threads)(
        delayed(attempt)(task, folder / photo.file, settings) for photo in new
    )
    for photo, result in zip(new, fresh, strict=True):
        results[photo] = result
        if not result.get("passing"):  # A fault of the disk may be gone next time.
            memory.keep(recipe, photo, result)
    return [results[photo] for photo in photos]


def _workers(photos: list[Photo], threads: int) -> Parallel:
    """Give large photos to threads, and small ones to processes if they are many."""
    size = sum(photo.size for photo in photos)
    if size >= LARGE_FILE * len(photos):
        return Parallel(threads, backend="threading", return_as="generator")
    seconds = 4e-4 * len(photos) + 1e-7 * size
    # A process takes about half a second to start.
    processes = min(threads, 1 + int(seconds))
    return Parallel(processes, backend="loky", return_as="generator")


def _voters(photos: list[Photo]) -> list[Photo]:
    """Draw by a hash of the name, so that only a new photo can be a new voter."""
    return sorted(photos, key=lambda p: zlib.crc32(ascii(p.file).encode()))[:VOTERS]


def _decide(votes: list[Result], settings: PhotoSettings) -> PhotoSettings:
    decisions: dict[str, str | int] = {}
    if settings.polarity == "auto":
        dark = sum(vote.get("darkness", 0) for vote in votes) >= 0
        decisions["polarity"] = "dark" if dark else "bright"
    if settings.bit_depth == "auto":
        decisions["bit_depth"] = _depth(votes)
    return settings.model_copy(update=decisions)


def _depth(results: list[Result]) -> int:
    """Return the least even bit depth that holds every 16-bit photo."""
    bits = max(result.get("bits", 0) for result in results)
    return bits + bits % 2 or 16


def _tabulate(
    photos: list[Photo], results: list[Result], settings: PhotoSettings
) -> Measurements:
    problems, rows, specimens = [], [], []
    for photo, result in zip(photos, results, strict=True):
        file, label = _printable(photo.file), _printable(photo.label)
        if file != photo.file:
            problems.append((file, label, "unreadable: its name is not UTF-8 text"))
        elif "problem" in result:
            problems.append((file, label, result["problem"]))
        else:
            for number, specimen in enumerate(result["specimens"], start=1):
                left_out = result["left_out"] if number == 1 else (0, 0)
                rows.append((file, label, number, *left_out))
                specimens.append(specimen)

    kinds = dict.fromkeys(("file", "label"), "string")
    kinds |= dict.fromkeys(("specimen", "dust", "bars"), "int64")
    names = pd.DataFrame(rows, columns=list(kinds)).astype(kinds)
    values = np.frombuffer(b"".join(b64decode(s["features"]) for s in specimens))
    table = pd.DataFrame(values.reshape(-1, len(FEATURES)).copy(), columns=FEATURES)
    table.insert(0, "file", names["file"])
    if any(photo.label for photo in photos):
        table.insert(1, "Class", names["label"].replace("", pd.NA))

    doubts = [dict(specimen["doubts"]) for specimen in specimens]
    # Unlabelled photos are left alone, so that one's result never depends on another.
    ratios = table["Area"] / table["Area"].groupby(names["label"]).transform("median")
    for row, (label, ratio) in enumerate(zip(names["label"], ratios, strict=True)):
        if label and not 1 / ODD_SIZE < ratio < ODD_SIZE:
            size = "large" if ratio > 1 else "small"
            doubts[row][f"very {size} for its folder"] = 0.6
    outlines = names.drop(columns="label").assign(
        outline=pd.Series(
            [np.frombuffer(b64decode(s["outline"]), np.int32) for s in specimens],
            dtype=object,
        ),
        doubt=pd.Series(["; ".join(doubt) for doubt in doubts], dtype="string"),
        doubt_score=pd.Series([sum(d.values()) for d in doubts], dtype="float64"),
    )
    return Measurements(
        table,
        outlines,
        pd.DataFrame(problems, columns=["file", "label", "reason"], dtype="string"),
        settings,
    )


def _printable(name: str) -> str:
    return name.encode(errors="replace").decode()
