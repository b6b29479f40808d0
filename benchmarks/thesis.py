"""Run config/thesis.yaml on the simulated table, and price it in the peers' time.

    python benchmarks/peers.py --json peers.json
    python benchmarks/thesis.py --peers peers.json --cores 1 2 8

Each run is the real workflow, in a copy of this checkout, with an empty results folder
and no compiled kernels.
"""

import argparse
import compileall
import os
import shutil
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import yaml
from peer_tools import tables
from peer_tools.clock import logged_costs, timed
from peer_tools.prices import PEERS, Fit, Prices, count_fits

from kotilo.launch.cores import usable_cores
from kotilo.plan.steps import Plan, Step
from kotilo.store.results_folder import ResultsFolder


@dataclass(frozen=True)
class Run:
    wall: float
    cpu: float
    spent: pd.Series
    """CPU seconds by kind of job."""
    fits: Counter[Fit]


def install(folder: Path, scale: float) -> None:
    """Copy the workflow, with bytecode as an install has, and write its study."""
    for name in ("src", "workflow", "profiles", "envs"):
        ignore = shutil.ignore_patterns("__pycache__")
        shutil.copytree(tables.ROOT / name, folder / name, ignore=ignore)
    shutil.copy(tables.ROOT / "Snakefile", folder)
    compileall.compile_dir(folder / "src", quiet=1)

    tables.simulated_snails().to_csv(folder / "simulated_snails.csv", index=False)
    study = yaml.safe_load(tables.THESIS.read_bytes())
    study["data"]["path"] = "simulated_snails.csv"
    for section in ("splits", "subsets", "duel"):
        study[section]["repeats"] = max(2, round(study[section]["repeats"] * scale))
    (folder / "study.yaml").write_text(yaml.safe_dump(study, sort_keys=False), "utf-8")


def run(folder: Path, cores: int) -> Run:
    scratch = Path(tempfile.mkdtemp(prefix=f"cores-{cores}-", dir=folder))
    out = scratch / "results"
    environment = os.environ | {
        "PYTHONPATH": str(folder / "src"),
        "NUMBA_CACHE_DIR": str(scratch / "kernels"),
    }
    command = [sys.executable, "-m", "snakemake", "--cores", str(cores)]
    command += ["--configfile", "study.yaml", "--config", f"out={out}"]
    took = timed(command, folder, environment)
    plan = Plan.model_validate_json(ResultsFolder(out).plan.read_bytes())
    features = tables.simulated().features.shape[1]
    spent = by_job(out, plan, took.cpu)
    return Run(took.wall, took.cpu, spent, count_fits(plan, out, features))


def by_job(out: Path, plan: Plan, cpu: float) -> pd.Series:
    steps = plan.steps.values()
    seconds = [logged_costs(out / step.log)[0] for step in steps]
    spent = pd.Series(seconds).groupby([kind(step) for step in steps]).sum()
    spent["Snakemake, and all that no job logs"] = cpu - spent.sum()
    return spent.sort_values(ascending=False)


def kind(step: Step) -> str:
    if step.rule == "fit":
        return f"fit: {step.task['learner']['method']}"
    if step.rule == "select_variables":
        return f"select: {step.task['selector']['selection']}"
    return step.rule


def verdict(met: bool) -> str:
    return "met" if met else "MISSED"


def show_run(cores: int, done: Run) -> None:
    print(f"\n--cores {cores}: {done.wall:.1f} s of wall time, {done.cpu:.1f} s of CPU")
    print(done.spent.round(1).to_string())


def show_prices(runs: dict[int, Run], prices: Prices | None) -> None:
    fits = next(iter(runs.values())).fits
    rows = pd.DataFrame(
        {"method": fit.method, "peer": PEERS.get(fit.method, "none"), "fits": count}
        | ({"peer seconds": round(count * prices.of(fit), 3)} if prices else {})
        for fit, count in fits.items()
    )
    table = rows.groupby(["method", "peer"]).sum()
    print(f"\n{fits.total():,} fits\n{table.round().astype(int).to_string()}")
    if not prices:
        print("Give --peers to price them.")
        return
    print(
        "Fits without a peer (SAS's selection, the baseline, and fits to more than\n"
        "half of the rows) cost the peers nothing, nor do their start-up and figures.\n"
        "kotilo pays for everything, its own stepwise_lda in both ratios."
    )
    whole = table["peer seconds"].sum()
    without = table["peer seconds"].drop("stepwise_lda").sum()
    for cores, done in runs.items():
        for what, price in ("with", whole), ("without", without):
            ratio = price / done.cpu
            print(
                f"--cores {cores}, {what} stepclass: {price:,.0f} s / {done.cpu:.1f} s "
                f"of CPU = {ratio:.1f} times; 70 times: {verdict(ratio >= 70)}"
            )


def show_cores(runs: dict[int, Run]) -> None:
    if {1, 2} <= set(runs):
        gain = runs[1].wall / runs[2].wall
        print(f"Two cores give {gain:.2f} times one; 1.7: {verdict(gain >= 1.7)}")
    if {2, 8} <= set(runs):
        more = runs[8].wall / runs[2].wall - 1
        print(
            f"--cores 8 on {usable_cores()} cores takes {more:+.1%} against --cores 2; "
            f"under +15%: {verdict(more < 0.15)}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("--cores", type=int, nargs="+", default=[2], help="a run for each; default: 2")
    add("--peers", type=Path, help="the file that `peers.py --json` wrote")
    add("--scale", type=float, default=1, help="the share of the splits, for a trial")
    add("--keep", type=Path, help="a new folder in which to leave the results")
    options = parser.parse_args()
    if options.keep and options.keep.exists():
        parser.error(f"--keep: {options.keep} exists. Name a new folder.")
    try:
        prices = options.peers and Prices.read(options.peers)
    except (OSError, ValueError, KeyError) as error:
        parser.error(f"cannot use {options.peers}: {error}. Run peers.py --json.")
    if options.scale != 1:
        print(f"A trial with {options.scale:.0%} of the splits: no verdict counts.")

    runs = {}
    with tempfile.TemporaryDirectory() as scratch:
        folder = (options.keep or Path(scratch)).resolve()
        install(folder, options.scale)
        for cores in options.cores:
            runs[cores] = run(folder, cores)
            show_run(cores, runs[cores])
    show_prices(runs, prices)
    show_cores(runs)


if __name__ == "__main__":
    main()
