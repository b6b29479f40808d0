"""The comparison's tables: errors, ranking, confusions and tests."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from kotilo.analysis import comparisons, scores
from kotilo.analysis.scores import Score
from kotilo.resample.sample import Sample


def aggregate(
    experiments: pd.DataFrame, scored: Mapping[str, Score], sample: Sample
) -> dict[str, pd.DataFrame]:
    """Return tidy tables of `experiments`: experiment, method, variables, optimistic.

    `errors` is in rank order. An experiment that is optimistic or has a failed fit
    has no rank, and comes last.
    """
    names = experiments["experiment"]
    summaries = [scores.summarize(scored[name], sample.units) for name in names]
    errors = pd.concat([experiments, pd.DataFrame(summaries)], axis=1)
    honest = ~errors["optimistic"] & (errors["failed"] == 0)
    rank = errors["mean_error"].round(12).where(honest).rank(method="first")
    errors = errors.assign(rank=rank.astype("Int64")).sort_values(
        ["rank", "mean_error"], kind="stable", ignore_index=True
    )
    scored = {name: scored[name] for name in errors["experiment"]}

    splits = {name: score.splits for name, score in scored.items()}
    pairs = comparisons.compare_all(splits, sample.units.max() + 1)
    optimistic = set(errors.loc[errors["optimistic"], "experiment"])
    pairs["optimistic"] = pairs[["first", "second"]].isin(optimistic).any(axis=1)
    tables = {
        "errors": errors,
        "comparisons": pairs,
        "against_best": _against_best(pairs, errors),
        "splits": _stack(splits),
        "confusion": _stack(
            {n: scores.confusion_table(s, sample.classes) for n, s in scored.items()}
        ),
        "classes": _stack(
            {n: scores.class_table(s, sample.classes) for n, s in scored.items()}
        ),
    }
    if ranked := [scored[name] for name in errors.dropna(subset="rank")["experiment"]]:
        wrong = np.column_stack([each.wrong for each in ranked])
        corrected = comparisons.best_of_many(wrong, ranked[0].tested, sample.units)
        best = errors.iloc[0]
        tables["best_of_many"] = pd.DataFrame(
            [(len(ranked), best["mean_error"], *_no_surer_than(best, *corrected))],
            columns=["experiments", "best_error", "corrected_error", "low", "high"],
        )
    return tables


def _no_surer_than(
    best: pd.Series, error: float, low: float, high: float
) -> tuple[float, float, float]:
    """Allowing for a choice can neither lower the error nor narrow its interval.

    The resampling sees only the test rows' luck, and not the training rows'.
    """
    shift = max(error - best["mean_error"], 0)
    low, high = (
        min(low, best["error_low"] + shift),
        max(high, best["error_high"] + shift),
    )
    return best["mean_error"] + shift, low, min(high, 1)


def _against_best(pairs: pd.DataFrame, errors: pd.DataFrame) -> pd.DataFrame:
    """Return the best's tests against the other ranked, as a family of their own."""
    ranked = errors.dropna(subset="rank")["experiment"]
    own = pairs[
        (pairs["first"] == errors["experiment"][0]) & pairs["second"].isin(ranked)
    ]
    return own.assign(p_holm=comparisons.holm(own["p_value"].to_numpy(dtype=float)))


def how_often_chosen(
    selections: Mapping[str, pd.DataFrame], features: Sequence[str]
) -> dict[str, pd.DataFrame]:
    """Return per variable set each variable's share of the splits, and the sizes."""
    shares, sizes = {}, {}
    for name, table in selections.items():
        times = table["features"].explode().value_counts()
        share = times.reindex(features, fill_value=0).to_numpy() / len(table)
        shares[name] = pd.DataFrame({"variable": features, "share": share})
        sizes[name] = table[["split", "note"]].assign(size=table["features"].map(len))
    if not selections:
        return {}
    return {
        "chosen": _stack(shares, "variables"),
        "selections": _stack(sizes, "variables"),
    }


def _stack(tables: Mapping[str, pd.DataFrame], key: str = "experiment") -> pd.DataFrame:
    stacked = pd.concat(tables, names=[key, None]).reset_index(level=key)
    return stacked.reset_index(drop=True)
