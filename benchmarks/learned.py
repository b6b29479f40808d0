"""Learned features on folders of photos: errors, promises, time, and speed.

    python benchmarks/learned.py PHOTOS [PHOTOS ...] [--only errors|promises|speed]
        [--peer PYTHON]

`errors` is a `kotilo run` with no settings. `promises` trains on each half of the
photos and names the other. `speed` needs a Python with torch, transformers and pillow.
Times are CPU seconds.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from kotilo.model import model_file
from kotilo.photos.learned import network, weights
from kotilo.photos.learned.extractor import Extractor
from kotilo.photos.learned.photo import learn_photo
from kotilo.photos.listing import list_photos
from kotilo.photos.measure.folder import measure_folder
from kotilo.photos.measure.photo import measure_photo
from kotilo.photos.settings import PhotoSettings

ROUNDS, PHOTOS_PER_ROUND = 3, 16


def kotilo(*words: object) -> tuple[float, float]:
    """Return a command's CPU seconds, and its largest process's megabytes."""
    command = [sys.executable, "-m", "kotilo", *map(str, words), "--cores", "1"]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"Failed: {command}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def errors(folder: Path, work: Path) -> None:
    seconds, megabytes = kotilo("run", folder, "--out", work / "all")
    table = pd.read_csv(work / "all" / "tables" / "errors.csv")
    for row in table.drop_duplicates("variables").itertuples():
        print(f"  {row.variables}: {row.method} errs {row.mean_error:.2%}")
    print(f"  the run took {seconds:.0f} s, and at most {megabytes:.0f} MB a process")


def promises(folder: Path, work: Path) -> None:
    photos = pd.DataFrame(list_photos(folder)).sample(frac=1, random_state=0)
    halves = photos.groupby("label").cumcount() % 2
    for file, half in zip(photos["file"], halves, strict=True):
        (link := work / f"half {half}" / file).parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to((folder / file).resolve())
    stated, named = [], []
    for half in (0, 1):
        model, out = work / f"run {half}" / "model.kotilo", work / f"{half}.parquet"
        kotilo("run", work / f"half {half}", "--out", model.parent, "--repeats", 5)
        kotilo("predict", model, work / f"half {1 - half}", "--out", out)
        card = model_file.load(model).card
        new = card.assessments["new"]
        cutoff = new.cutoff(card.accuracy)
        promised = (cutoff.accepted, cutoff.accuracy) if cutoff else (0, np.nan)
        stated.append((new.error, *promised))
        named.append(pd.read_parquet(out))
    rows = pd.concat(named, ignore_index=True)
    right = rows["predicted"] == rows["Class"]
    accepted = rows["reason"].fillna("").isin(["", "spot check"])
    found = 1 - right.mean(), accepted.mean(), right[accepted].mean()
    names = "error", "accepted", "right among those"
    for name, said, seen in zip(names, np.mean(stated, axis=0), found, strict=True):
        print(f"  {name}: stated {said:.1%}, held back {seen:.1%}")


def speed(folder: Path, python: str) -> None:
    """Time both from the file to the features, in turns, and keep each one's best."""
    extractor = Extractor(network.from_file(weights.obtain(None)))
    measured = measure_folder(folder, PhotoSettings())
    rows = measured.outlines.sample(PHOTOS_PER_ROUND, random_state=0)
    paths = [folder / file for file in rows["file"]]
    found = {path: measure_photo(path, measured.settings) for path in paths}
    script = Path(__file__).parent / "peer_tools" / "dinov2_on_pytorch.py"
    command = [python, script, weights.REPOSITORY, weights.REVISION]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}

    def own_seconds() -> float:
        start = time.process_time()
        for path in paths:
            learn_photo(extractor, found[path], path, measured.settings)
        return time.process_time() - start

    ours, theirs = [], []
    with subprocess.Popen(command, text=True, **pipes) as peer:
        for _ in range(ROUNDS):
            files = [str(folder / file) for file in rows["file"]]
            print(json.dumps(files), file=peer.stdin, flush=True)
            theirs.append(float(peer.stdout.readline()))
            ours += own_seconds(), own_seconds()  # The peer tries two batch sizes.
    own, other = len(rows) / min(ours), len(rows) / min(theirs)
    print(f"  photos a second: {own:.1f} against {other:.1f}, {own / other:.2f} times")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("photos", nargs="+", type=Path)
    parser.add_argument("--only", choices=("errors", "promises", "speed"))
    parser.add_argument("--peer", metavar="PYTHON")
    parser.add_argument("--keep", type=Path, help="a new folder to keep the runs in")
    options = parser.parse_args()
    if options.only == "speed" and not options.peer:
        parser.error("speed needs --peer")
    for photos in options.photos:
        print(photos.name, flush=True)
        with tempfile.TemporaryDirectory() as scratch:
            work = Path(options.keep or scratch, photos.name)
            for part in (errors, promises):
                if options.only in (None, part.__name__):
                    part(photos, work)
        if options.peer and options.only in (None, "speed"):
            speed(photos, options.peer)
