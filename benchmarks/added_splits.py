"""What one more split of a method costs through the workflow, beside its peer's fit.

    python benchmarks/peers.py --json peers.json
    python benchmarks/added_splits.py --peers peers.json

The simulated table is run with 100 splits and with 2,100. The difference holds all that
a split needs: drawing, scaling, the fit, the baseline, storing, and every measure.
"""

import argparse
import sys
import tempfile
from pathlib import Path

import yaml
from peer_tools import tables
from peer_tools.clock import timed
from peer_tools.prices import PEERS, Fit, Prices

FEW, MANY = 100, 2100
# kotilo runs its defaults; the peer's fit is this one.
FITS = [Fit("network", 65, 14), *(Fit("backprop", width) for width in (65, 11, 3))]


def seconds_a_split(fit: Fit, folder: Path) -> float:
    table = tables.simulated()
    columns = table.lists.get(fit.variables, table.features.columns[: fit.variables])
    study = {
        "data": {"path": "snails.csv", "label": "Class", "features": list(columns)},
        "methods": {fit.method: {}},
    }
    (folder / "study.yaml").write_text(yaml.safe_dump(study))
    run = [sys.executable, "-m", "kotilo", "run", "study.yaml"]
    took = {}
    for splits in (17, FEW, MANY):  # The first only compiles.
        out = f"{fit.method}-{fit.variables}-{splits}"
        took[splits] = timed([*run, "--repeats", splits, "--out", out], folder).cpu
    return (took[MANY] - took[FEW]) / (MANY - FEW)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers", type=Path, required=True)
    prices = Prices.read(parser.parse_args().peers)
    with tempfile.TemporaryDirectory() as scratch:
        tables.simulated_snails().to_csv(Path(scratch, "snails.csv"), index=False)
        for fit in FITS:
            ours, theirs = seconds_a_split(fit, Path(scratch)), prices.of(fit)
            print(
                f"{fit.method:9}{fit.variables:3} variables: {ours * 1e3:5.1f} ms, "
                f"{PEERS[fit.method]} {theirs * 1e3:6.1f} ms, "
                f"{theirs / ours:.0f} times",
                flush=True,
            )


if __name__ == "__main__":
    main()
