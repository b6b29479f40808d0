"""How often each test parts two equally good methods, and how often intervals cover.

    uv run python benchmarks/false_alarms.py

The data sets are simulated (simulated_studies.py). An interval should cover the mean
over all of a setting's data sets.
"""

import argparse
import time

import numpy as np
import pandas as pd
from simulated_studies import SIGNALS, Setting, studies

from kotilo.analysis.classes import share_with_interval
from kotilo.analysis.comparisons import compare, tests_over_splits
from kotilo.analysis.estimates import Estimate
from kotilo.analysis.intervals import corrected_se
from kotilo.experiment.criteria import CRITERIA, Decisions

GROUPS = {5: False, 6: True, 10: False, 20: True, 50: False}
FAMILIES = {
    "60 to 600 rows": [
        *(Setting(signal, rows) for signal in SIGNALS for rows in (60, 200, 600)),
        *(Setting(signal, 100, variables=20) for signal in SIGNALS),
        Setting("weak", 200, shared=4),
        Setting("weak", 200, rare=0.25),
        *(Setting(signal, 200, outliers=True) for signal in ("weak", "strong")),
    ],
    "5 to 50 groups": [
        Setting(signal, 200, groups=groups, nested=nested)
        for signal in SIGNALS
        for groups, nested in GROUPS.items()
    ],
    "repeated k-fold": [
        *(Setting(signal, 100, protocol="k_fold") for signal in SIGNALS),
        Setting("weak", 200, groups=20, protocol="k_fold"),
    ],
    "leave-one-out": [
        *(Setting(signal, 100, protocol="leave_one_out") for signal in SIGNALS),
        Setting("weak", 200, groups=10, protocol="leave_one_out"),
    ],
    "other measures": [
        Setting("weak", 200, rare=0.1, measure="balanced_error"),
        Setting("strong", 200, rare=0.1, measure="balanced_error"),
        Setting("weak", 200, rare=0.25, measure="macro_f1"),
        Setting("weak", 200, measure="log_loss"),
    ],
}


def error_estimate(wrong, y, rounds, units) -> Estimate:
    """Do for all splits at once what `scores.score` does a split at a time."""
    parts = rounds / rounds.sum(axis=(1, 2), keepdims=True)
    losses = parts * wrong.reshape(rounds.shape)
    totals = (each.sum(axis=1).mean(axis=0) for each in (losses, parts))
    whole = Estimate.of(losses.sum(axis=(1, 2)), *totals, units)
    return whole.given_splits((losses > 0).sum(axis=1), rounds.any(axis=1), y)


def estimate(measure, second, y, rounds, units) -> Estimate:
    """Take the second class's probabilities, splits by rows."""
    if measure == "error":
        return error_estimate((second > 0.5) != y, y, rounds, units)
    criterion, values = CRITERIA[measure], []
    losses, tests = np.zeros(second.shape), rounds[:, 0]
    for p, test, own in zip(second, tests, losses, strict=True):
        cut = y[~test].mean() if measure == "balanced_error" else 0.5
        truth, p = y[test], p[test]
        made = Decisions(truth, (p > cut).astype(int), np.where(truth, p, 1 - p), 2)
        values.append(criterion.loss(made))
        own[test] = criterion.row_losses(made)
    sizes = tests.sum(axis=1, keepdims=True)
    totals = ((each / sizes).mean(axis=0) for each in (losses, tests))
    strata = y if criterion.by_class else None
    whole = Estimate.of(np.array(values), *totals, units, strata)
    return (
        whole.given_splits(losses, tests, y) if criterion.aimed_at else whole.cautious()
    )


def class_intervals(named, y, rounds, units) -> dict[str, tuple]:
    """Return the second class's recall and precision."""
    tests, least = rounds.reshape(-1, len(y)), 0
    hits = (named.reshape(rounds.shape) & rounds) @ y
    sizes = (rounds @ y).sum(axis=1)
    recalls = hits.sum(axis=1)[sizes > 0] / sizes[sizes > 0]
    if len(recalls) > 1:
        share = tests.mean()
        least = corrected_se(recalls.std(ddof=1), len(rounds), share, 1 - share)
    times, tested = (named & tests).sum(axis=0), tests.sum(axis=0)
    own = np.flatnonzero(y)
    hits_then_misses = np.r_[times[own], tested[own] - times[own]]
    right = np.arange(2 * len(own)) < len(own)
    used = np.flatnonzero(times)
    return {
        "recall": share_with_interval(
            np.tile(own, 2), right, hits_then_misses, units, least
        ),
        "precision": share_with_interval(used, y[used] == 1, times[used], units),
    }


def rates(setting: Setting, data_sets: int, seed: int) -> pd.DataFrame:
    """Return per method its false alarms by each test, and its intervals' coverage."""
    alarms, intervals = [], []
    for y, units, rounds, found in studies(setting, data_sets, seed):
        tests, firsts = rounds.reshape(-1, len(y)), {}
        share = tests.mean()
        for method, both in found.items():
            pair = [estimate(setting.measure, p, y, rounds, units) for p in both]
            by_split = [each.rounds for each in pair]
            if setting.protocol != "random":
                by_split = (((both > 0.5) != y) & tests).sum(axis=2) / tests.sum(axis=1)
            p_values = compare(*pair) | tests_over_splits(
                *by_split, share, 1 - share, units.max() + 1
            )
            names = ("p_value", "corrected_p", "paired_p")
            alarms.append(
                {"method": method} | {n: p_values.get(n, 1) < 0.05 for n in names}
            )
            own = firsts[method] = pair[0]
            ends = (
                own.interval()
                if setting.measure == "log_loss"
                else own.interval_of_share()
            )
            shown = {"single": (own.mean, *ends)}
            shown |= class_intervals(both[0] > 0.5, y, rounds, units)
            if method != "lda":
                gap = own - firsts["lda"]
                shown["difference"] = (gap.mean, *gap.interval())
            intervals += [(method, kind, *values) for kind, values in shown.items()]
    table = pd.DataFrame(intervals, columns=["method", "kind", "mean", "low", "high"])
    table = table.dropna()
    truth = table.groupby(["method", "kind"])["mean"].transform("mean")
    table["covers"] = (table["low"] <= truth) & (truth <= table["high"])
    coverage = table.pivot_table("covers", "method", "kind")
    return pd.DataFrame(alarms).groupby("method").mean().join(coverage)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data-sets", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    tables = {}
    for family, settings in FAMILIES.items():
        for setting in settings:
            seed = options.seed + len(tables)
            table = tables[family, str(setting)] = rates(
                setting, options.data_sets, seed
            )
            print(setting, (100 * table).round(1), sep="\n", flush=True)
    every = 100 * pd.concat(tables)
    summary = {name: ["mean", "max"] for name in every.columns[:3]}
    summary |= dict.fromkeys(every.columns[3:], "min")
    print(every.groupby(level=0, sort=False).agg(summary).round(1).to_string())
    print(f"In all, {every['p_value'].mean():.1f}% false alarms in {len(every)} cases.")
    print(f"{time.process_time():.0f} CPU seconds")


if __name__ == "__main__":
    main()
