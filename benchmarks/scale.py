"""Time and peak memory of a default run as the table grows, on simulated specimens.

    uv run python benchmarks/scale.py [--cases 600_rows 6000_rows] [--cores 2]

Each job writes its own CPU time and peak memory at the end of its log.
"""

import argparse
import json
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from peer_tools.clock import logged_costs, timed

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from simulated_tables import correlated

# Rows, features, classes, and splits where they are not the default.
CASES = {
    "600_rows": (600, 65, 4, None),
    "6000_rows": (6000, 65, 4, None),
    "60000_rows": (60_000, 65, 4, None),
    "650_features": (600, 650, 4, 10),
    "50_classes": (600, 65, 50, 20),
    "1000_splits": (600, 65, 4, 1000),
}


def jobs(results: Path) -> Iterator[dict]:
    plan = json.loads((results / ".kotilo" / "plan.json").read_bytes())
    for step in plan["steps"].values():
        seconds, mb = logged_costs(
            results / "logs" / step["rule"] / f"{step['key']}.log"
        )
        work = step["task"]["learner"]["method"] if step["rule"] == "fit" else None
        yield {"work": work or step["rule"], "seconds": seconds, "MB": mb}


def simulated_table(rows: int, features: int, classes: int) -> pd.DataFrame:
    y = np.random.default_rng(0).permutation(np.arange(rows) % classes)
    table = pd.DataFrame(correlated(y, features, apart=0.7)).add_prefix("v")
    return table.assign(label=[f"class {k}" for k in y])


def measure(case: str, cores: int, folder: Path) -> pd.DataFrame:
    rows, features, classes, splits = CASES[case]
    simulated_table(rows, features, classes).to_parquet(folder / "table.parquet")
    command = [sys.executable, "-m", "kotilo", "run", "table.parquet"]
    command += ["--label", "label", "--cores", str(cores)]
    wall = timed([*command, *(["--repeats", splits] if splits else [])], folder).wall

    done = pd.DataFrame(jobs(folder / "results"))
    errors = pd.read_csv(folder / "results" / "tables" / "errors.csv")
    print(
        f"\n{case}: {errors['splits'][0]} splits, {len(done)} jobs, {wall:.0f} s on "
        f"{cores} cores, {done['seconds'].sum():.0f} s of CPU in jobs, at most "
        f"{done['MB'].max()} MB a job. The model is {errors['experiment'][0]}."
    )
    by_work = done.groupby("work", sort=False).agg({"seconds": "sum", "MB": "max"})
    return by_work.assign(per_split=by_work["seconds"] / errors["splits"][0])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", nargs="+", choices=CASES, default=list(CASES))
    parser.add_argument("--cores", type=int, default=2)
    options = parser.parse_args()
    for case in options.cases:
        with tempfile.TemporaryDirectory() as scratch:
            figures = measure(case, options.cores, Path(scratch))
            print(figures.round(3).to_string(), flush=True)
