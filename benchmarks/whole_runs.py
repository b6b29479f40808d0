"""Time whole runs, beside another install of kotilo if one is named.

    uv run python benchmarks/whole_runs.py [--beside OTHER/bin/kotilo] [WORK ...]

A time is the CPU time of the command and all that it starts, with compiled kernels.
"""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

ROOT = Path(__file__).resolve().parents[1]
IRIS = [ROOT / "resources/iris.csv", "--label", "Species"]
LEAVES = [ROOT / "resources/leaves.csv", "--label", "species"]
# By name: the results folder, and the arguments. One folder's works run in this order.
WORKS = {
    "iris": ("iris", IRIS),
    "leaves": ("leaves", LEAVES),
    "setting": ("leaves", [*LEAVES, "--set", "report.decimal_mark=,"]),
    "example": ("example", [ROOT / "config/config.yaml"]),
    "wide": ("wide", ["wide.parquet", "--label", "class"]),
}


def simulated_spectra(rows: int = 200, columns: int = 3000) -> pd.DataFrame:
    rng = np.random.default_rng(0)
    y = np.arange(rows) % 4
    peaks = np.exp(
        -(((np.arange(columns) - rng.uniform(0, columns, (30, 1))) / 40) ** 2)
    )
    heights = rng.normal(size=(rows, 30)) + 0.6 * rng.normal(size=(4, 30))[y]
    X = heights @ peaks + rng.normal(0, 0.1, (rows, columns))
    return pd.DataFrame(X).add_prefix("w").assign(**{"class": [f"c{k}" for k in y]})


def timed(command: list[object], folder: str, other: bool) -> tuple[float, float]:
    environment = {
        k: v for k, v in os.environ.items() if not (other and k == "PYTHONPATH")
    }
    before, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    words = list(map(str, command))
    subprocess.run(words, cwd=folder, env=environment, check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return sum(after[:2]) - sum(before[:2]), time.perf_counter() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("works", nargs="*", default=list(WORKS))
    parser.add_argument("--beside", type=Path)
    options = parser.parse_args()
    commands = {"this": [sys.executable, "-m", "kotilo"]}
    if options.beside:
        commands["beside"] = [options.beside.absolute()]
    with tempfile.TemporaryDirectory() as folder:
        simulated_spectra().to_parquet(Path(folder, "wide.parquet"))
        for side, command in commands.items():
            compiling = [*IRIS, "--repeats", 2, "--out", f"{side}-first"]
            timed([*command, "run", *compiling], folder, side != "this")
        for work in options.works:
            out, arguments = WORKS[work]
            for side, command in commands.items():
                given = [*command, "run", *arguments, "--out", f"{side}-{out}"]
                cpu, wall = timed(given, folder, side != "this")
                print(
                    f"{work:8} {side:7} {cpu:6.1f} s CPU {wall:6.1f} s wall", flush=True
                )


if __name__ == "__main__":
    main()
