"""Time kotilo beside R, Weka and scikit-learn, on the same splits and settings.

    python benchmarks/peers.py [--klar-rscript PATH] [--json FILE]

A time is the CPU time of one fit and its test predictions, on one thread. The error
is "no worse" unless the whole 95% interval of the paired difference (plain t) lies
above zero, and only then can a target be met. The status is 1 if a target on the
simulated table is missed or a peer is not installed.
"""

import argparse
import json
import os
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
from peer_tools import tables
from peer_tools.cases import COMPARED, PRICED, SLOW_PEERS, Case
from peer_tools.sides import Missing, Peers, run_kotilo
from scipy.special import stdtrit
from threadpoolctl import threadpool_info

Row = dict[str, Any]
HEADER = (
    f"{'kotilo':44}{'peer':14}{'splits':>6}{'peer ms':>10}{'kotilo ms':>10}{'ratio':>7}"
    f"{'peer err':>10}{'kotilo':>8}{'difference (SE)':>18}{'no worse':>10}  target"
)


def compare(case: Case, table: tables.Table, count: int, peers: Peers) -> Row:
    splits = [table.split(number, case.variables) for number in range(count)]
    theirs, ours = peers.run(case, splits), run_kotilo(case, splits)
    differences = ours.errors(splits) - theirs.errors(splits)
    standard_error = differences.std(ddof=1) / np.sqrt(count)
    no_worse = bool(differences.mean() <= stdtrit(count - 1, 0.975) * standard_error)
    ratio = theirs.seconds / ours.seconds
    return {
        "table": table.name,
        "method": case.method,
        "peer": case.peer,
        "settings": case.settings,
        "variables": splits[0].X.shape[1],
        "splits": count,
        "peer_seconds": theirs.seconds,
        "kotilo_seconds": ours.seconds,
        "peer_start_up": theirs.start_up,
        "kotilo_start_up": ours.start_up,
        "peer_failed": int(theirs.failed),
        "peer_error": theirs.errors(splits).mean(),
        "kotilo_error": ours.errors(splits).mean(),
        "difference": differences.mean(),
        "standard_error": standard_error,
        "no_worse": no_worse,
        "ratio": ratio,
        "target": case.target,
        "met": no_worse and ratio >= case.target if case.target else None,
    }


def show(case: Case, row: Row) -> None:
    verdict = f"{case.target}: {'met' if row['met'] else 'MISSED'}"
    failed = f"; {row['peer_failed']} peer fits failed" if row["peer_failed"] else ""
    print(
        f"{case.name:44}{case.peer:14}{row['splits']:6}"
        f"{row['peer_seconds'] * 1e3:10.1f}{row['kotilo_seconds'] * 1e3:10.2f}"
        f"{row['ratio']:7.1f}{row['peer_error']:10.4f}{row['kotilo_error']:8.4f}"
        f"{row['difference']:+9.4f} ({row['standard_error']:.4f})"
        f"{'yes' if row['no_worse'] else 'NO':>10}"
        f"  {verdict if case.target else 'none'}{failed}",
        flush=True,
    )


def show_start_up(rows: list[Row], imports: float) -> None:
    print("\nLeft out above, in CPU seconds: start-up, loading and the warm-up fits")
    print(f"{imports:6.2f}  Python, NumPy, SciPy, pandas and kotilo's modules")
    longest: dict[str, float] = defaultdict(float)
    for row in rows:
        for name, side in (
            (f"kotilo's {row['method']}", "kotilo"),
            (row["peer"], "peer"),
        ):
            longest[name] = max(longest[name], row[f"{side}_start_up"])
    for name, seconds in sorted(longest.items()):
        print(f"{seconds:6.2f}  {name}")
    print("kotilo compiled from an empty cache; network and logit share one kernel.")


def at_least_two(text: str) -> int:
    if int(text) < 2:
        raise argparse.ArgumentTypeError("a standard error needs 2 or more splits")
    return int(text)


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("--splits", type=at_least_two, default=50, help="default: 50")
    add(
        "--slow-splits",
        type=at_least_two,
        default=5,
        help="splits for stepclass and, on the leaves, vglm; default: 5",
    )
    add("--table", choices=["simulated", "leaves"], help="default: both")
    names = list(dict.fromkeys(case.peer for case in COMPARED))
    add("--peers", nargs="+", choices=names, default=names, help="default: all")
    add("--rscript", default="Rscript", help="an R with nnet, VGAM and MASS")
    add("--klar-rscript", help="an R with klaR, if that is another")
    add("--weka-jar", type=Path, default=Path("/usr/share/java/weka.jar"))
    add("--json", type=Path, help="also time the sizes that thesis.py needs; save all")
    options = parser.parse_args()
    if options.json and not options.json.parent.is_dir():
        parser.error(f"--json: there is no folder {options.json.parent}")
    return options


def main() -> int:
    imports, options = time.process_time(), parse()
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    klar = options.klar_rscript or options.rscript
    peers, versions = Peers(options.rscript, klar, options.weka_jar), {}
    for peer in options.peers:
        try:
            versions[peer] = peers.version(peer)
            print(f"{peer}: {versions[peer]}")
        except Missing as remedy:
            print(f"{peer}: NOT INSTALLED, so not measured. To get it: {remedy}")
    for blas in threadpool_info():
        print(f"Python: {blas['prefix']} for {blas.get('architecture')}")
    if "OPENBLAS_CORETYPE" in os.environ:
        print("OPENBLAS_CORETYPE is set, and may slow the peers. Unset it to be fair.")

    rows: list[Row] = []

    def run(title: str, table: tables.Table, cases: list[Case], *counts: int) -> None:
        print(f"\n{title}\n{HEADER}")
        for case in cases:
            if case.peer in versions:
                count = counts[case.peer in SLOW_PEERS[table.name]]
                rows.append(compare(case, table, count, peers))
                show(case, rows[-1])

    for table in tables.simulated(), tables.leaves():
        if options.table in (None, table.name):
            shape = (*table.features.shape, table.y.max() + 1)
            title = "{}: {} rows, {} variables, {} classes".format(table.name, *shape)
            run(title, table, COMPARED, options.splits, options.slow_splits)
    if options.json:
        title = "simulated: further sizes, to price the thesis"
        run(title, tables.simulated(), PRICED, min(options.splits, 8), 2)
        saved = {"versions": versions, "rows": rows}
        options.json.write_text(json.dumps(saved, indent=1), "utf-8")
    show_start_up(rows, imports)
    missed = any(row["met"] is False for row in rows if row["table"] == "simulated")
    return int(missed or len(versions) < len(set(options.peers)))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as kernels:
        os.environ["NUMBA_CACHE_DIR"] = kernels
        sys.exit(main())
