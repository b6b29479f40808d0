"""Time whole runs, beside another install of kotilo if one is named.

    uv run python benchmarks/whole_runs.py [--beside OTHER/bin/kotilo] [WORK ...]

A time is the CPU time of the command and all that it starts, with compiled kernels.
"""

import argparse
import os
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from peer_tools.clock import timed
from scale import simulated_table

ROOT = Path(__file__).resolve().parents[1]
IRIS = [ROOT / "resources/iris.csv", "--label", "Species"]
LEAVES = [ROOT / "resources/leaves.csv", "--label", "species"]
# By name: the results folder, and the arguments. One folder's works run in this order.
WORKS = {
    "iris": ("iris", IRIS),
    "leaves": ("leaves", LEAVES),
    "title": ("leaves", [*LEAVES, "--set", "report.title=Leaves"]),
    "comma": ("leaves", [*LEAVES, "--set", "report.decimal_mark=,"]),
    "example": ("example", [ROOT / "config/config.yaml"]),
    "wide": ("wide", ["wide.parquet", "--label", "class"]),
    "large": ("large", ["large.parquet", "--label", "label"]),
}
PLAIN = "scikit-learn"
"""The work that follows `leaves`, and fits the same methods to its splits."""


def simulated_spectra(rows: int = 200, columns: int = 3000) -> pd.DataFrame:
    rng = np.random.default_rng(0)
    y = np.arange(rows) % 4
    peaks = np.exp(
        -(((np.arange(columns) - rng.uniform(0, columns, (30, 1))) / 40) ** 2)
    )
    heights = rng.normal(size=(rows, 30)) + 0.6 * rng.normal(size=(4, 30))[y]
    X = heights @ peaks + rng.normal(0, 0.1, (rows, columns))
    return pd.DataFrame(X).add_prefix("w").assign(**{"class": [f"c{k}" for k in y]})


def time_plain_script(folder: Path) -> None:
    script = Path(__file__).parent / "peer_tools" / "plain_scikit_learn.py"
    splits = "this-leaves/tables/predictions.parquet"
    one_thread = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    took = timed([sys.executable, script, LEAVES[0], splits], folder, one_thread)
    print(f"{PLAIN:16} {took}\n{took.printed}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("works", nargs="*", default=[*WORKS, PLAIN])
    parser.add_argument("--beside", type=Path)
    options = parser.parse_args()
    sides = {"this": ([sys.executable, "-m", "kotilo"], dict(os.environ))}
    if options.beside:
        own_source = {k: v for k, v in os.environ.items() if k != "PYTHONPATH"}
        sides["beside"] = [options.beside.absolute()], own_source
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        simulated_spectra().to_parquet(folder / "wide.parquet")
        simulated_table(60_000, 65, 4).to_parquet(folder / "large.parquet")
        for side, (command, environment) in sides.items():
            compiling = [*IRIS, "--repeats", 17, "--out", f"{side}-first"]
            timed([*command, "run", *compiling], folder, environment)
        for work in options.works:
            if work == PLAIN:
                time_plain_script(folder)
                continue
            out, arguments = WORKS[work]
            for side, (command, environment) in sides.items():
                given = [*command, "run", *arguments, "--out", f"{side}-{out}"]
                took = timed(given, folder, environment)
                print(f"{work:8} {side:7} {took}", flush=True)


if __name__ == "__main__":
    main()
