"""Time kotilo beside ImageJ on a folder of photos, and compare their figures.

    python benchmarks/photos.py PHOTOS [PHOTOS ...] [--imagej /usr/share/java/ij.jar]

Needs a JDK, xvfb-run and ImageJ's jar. Each side's best pass counts, so start-up and
Java's warm-up are left out. Times are CPU seconds, but for a second core's gain.
`decided` is kotilo's default once it has settled how the set's specimens are found,
which it does once for a set of any size.
"""

import argparse
import re
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from kotilo.photos.listing import list_photos
from kotilo.photos.measure.folder import measure_folder
from kotilo.photos.settings import CHANNELS, FEATURES, PhotoSettings

PIXELS_PER_MM = 16
"""A power of two: with others, rounding decides ImageJ's ties for the Feret chord."""
MACRO_PHOTOS = 200


def run_imagej(
    folder: Path, polarity: str, jar: Path, passes: int, results: Path, macro: bool
) -> float:
    """Return ImageJ's photos a second. Without `macro`, figures go to `results`."""
    here = Path(__file__).resolve().parent
    paths = results.with_name("paths.txt")
    files = [str(folder / photo.file) for photo in list_photos(folder)]
    # The macro sleeps a little on each photo, which costs patience but no CPU.
    files = files[:: 1 + (len(files) - 1) // MACRO_PHOTOS] if macro else files
    paths.write_text("\n".join(files), encoding="utf-8")
    # The serial collector spends the least CPU.
    command = ["xvfb-run", "-a", "java", "-XX:+UseSerialGC", "-cp", jar]
    command += [here / "MeasurePhotos.java", paths, polarity, PIXELS_PER_MM, results]
    command += [min(passes, 4), here / "measure_photos.ijm"] if macro else [passes]
    printed = subprocess.check_output([str(part) for part in command], text=True)
    seconds = re.findall(r"^seconds (.+)", printed, re.MULTILINE)
    return len(files) / min(map(float, seconds))


def read_imagej(results: Path, folder: Path) -> pd.DataFrame:
    """Return ImageJ's figures by file, under kotilo's names."""
    rows = pd.read_csv(results)
    rows.index = [Path(path).relative_to(folder).as_posix() for path in rows["path"]]
    parts = [rows[rows["channel"] == c].add_suffix(f".{c}") for c in CHANNELS]
    table = pd.concat([rows[rows["channel"] == "gray"], *parts], axis=1)
    return table[list(FEATURES)]


def best_time(
    folder: Path,
    settings: PhotoSettings,
    passes: int,
    threads: int = 1,
    clock: Callable[[], float] = time.process_time,
) -> float:
    times = []
    for _ in range(passes):
        start = clock()
        measure_folder(folder, settings, threads=threads)
        times.append(clock() - start)
    return min(times)


def differing(ours: pd.DataFrame, theirs: pd.DataFrame) -> pd.DataFrame:
    """Mark the figures off by over 1e-6. ImageJ has no colours for a grey file."""
    ours = ours.reindex(theirs.index)[theirs.columns]
    gap = (ours - theirs).abs()
    angles = ["Angle", "FeretAngle"]
    gap[angles] = np.minimum(gap[angles], 180 - gap[angles])
    return ~(gap <= 1e-6 * theirs.abs() + 1e-8) & theirs.notna()


def compare(folder: Path, jar: Path, passes: int) -> None:
    like_imagej = PhotoSettings(
        threshold="imagej", skip_scale_bar=False, pixels_per_mm=PIXELS_PER_MM
    )
    ours = measure_folder(folder, like_imagej)
    count = len(list_photos(folder))
    print(f"{folder.name}: {count} photos. Photos per CPU second:")
    with tempfile.TemporaryDirectory() as scratch:
        results, polarity = Path(scratch, "results.csv"), ours.settings.polarity
        for name, macro in (("batch macro", True), ("called from Java", False)):
            rate = run_imagej(folder, polarity, jar, passes, results, macro)
            print(f"  ImageJ, {name:<17} {rate:8.1f}")
        theirs = read_imagej(results, folder)
    decided = measure_folder(folder, PhotoSettings()).settings
    ways = {"imagej": like_imagej, "default": PhotoSettings(), "decided": decided}
    for name, settings in ways.items():
        rate = count / best_time(folder, settings, passes)
        print(f"  kotilo, {name:<17} {rate:8.1f}")
    one, two = (
        best_time(folder, decided, 2, threads, time.perf_counter) for threads in (1, 2)
    )
    print(f"  Two threads are {one / two:.2f} times as fast as one.")
    off = differing(ours.table.set_index("file"), theirs)
    print(
        f"  ImageJ found {len(theirs)} specimens and kotilo {len(ours.table)}; "
        f"{(~off.any(axis=1)).sum()} agree in every figure."
    )
    if off.any(axis=None):
        print(f"  Differences by feature: {off.sum()[off.any()].to_dict()}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--imagej", type=Path, default="/usr/share/java/ij.jar")
    parser.add_argument("--passes", type=int, default=8)
    arguments = parser.parse_args()
    with threadpool_limits(1):
        for photos in arguments.folders:
            compare(photos.resolve(), arguments.imagej, arguments.passes)
