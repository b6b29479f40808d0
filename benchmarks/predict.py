"""Time and peak memory of `kotilo predict` on ever longer tables.

    uv run python benchmarks/predict.py results/model.kotilo resources/leaves.csv

The table's rows are repeated up to each length.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from itertools import cycle, islice
from pathlib import Path

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("table", type=Path, help="a CSV file")
    parser.add_argument("--rows", type=int, nargs="+", default=[100_000, 1_000_000])
    options = parser.parse_args()
    header, *lines = options.table.read_bytes().splitlines(keepends=True)
    for rows in options.rows:
        with tempfile.TemporaryDirectory() as scratch:
            long = Path(scratch) / "long.csv"
            with long.open("wb") as file:
                file.writelines([header, *islice(cycle(lines), rows)])
            command = [sys.executable, "-m", "kotilo", "predict", options.model, long]
            command += ["--out", long.with_name("named.csv"), "--cores", "1"]
            process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
            _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit("kotilo predict failed.")
        seconds, mb = usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1000
        print(f"{rows:,} rows: {seconds:.0f} s of CPU time, at most {mb:.0f} MB")
