"""Tests of the differences between experiments that share their splits."""

from collections.abc import Mapping
from itertools import combinations

import numpy as np
import pandas as pd
from scipy import special

from kotilo.analysis.intervals import DRAWS, corrected_se, t_quantile

PRACTICALLY_EQUAL = 0.01
COLUMNS = [
    *("first", "second", "difference", "low", "high", "t", "p_value", "wins", "ties"),
    *("losses", "p_first_better", "p_equal", "p_second_better"),
    *("plain_t", "plain_p", "paired_t", "paired_p"),
]


def compare(
    first: np.ndarray,
    second: np.ndarray,
    test_rows: float,
    training_rows: float,
    units: float = np.inf,
) -> dict[str, float]:
    """Test first minus second. A win is a split in which the first errs less.

    `units` counts the groups, or specimens: three sites give two degrees of freedom,
    however many splits are drawn from them.
    """
    d = first - second
    splits, mean = len(d), d.mean()
    sd = d.std(ddof=1) if np.ptp(d) > 1e-12 else 0.0
    se = corrected_se(sd, splits, test_rows, training_rows)
    degrees = min(splits, units) - 1
    reach = t_quantile(degrees) * se if sd else np.nan
    result = {
        "difference": mean,
        "low": mean - reach,
        "high": mean + reach,
        "wins": int((d < 0).sum()),
        "ties": int((d == 0).sum()),
        "losses": int((d > 0).sum()),
    }
    if not sd:
        return result

    ends = np.array([-PRACTICALLY_EQUAL, PRACTICALLY_EQUAL])
    below, up_to = special.stdtr(degrees, (ends - mean) / se)
    variances = np.array([first.var(ddof=1), second.var(ddof=1)]) / splits
    welch_degrees = variances.sum() ** 2 / (variances**2).sum() * (splits - 1)
    plain_t, paired_t = mean / np.sqrt(variances.sum()), mean / sd * np.sqrt(splits)
    return result | {
        "t": mean / se,
        "p_value": _two_sided(mean / se, degrees),
        "p_first_better": below,
        "p_equal": up_to - below,
        "p_second_better": 1 - up_to,
        "plain_t": plain_t,
        "plain_p": _two_sided(plain_t, welch_degrees),
        "paired_t": paired_t,
        "paired_p": _two_sided(paired_t, splits - 1),
    }


def compare_all(splits: Mapping[str, pd.DataFrame], units: int) -> pd.DataFrame:
    """Return a row per pair of experiments, given each one's table of splits."""
    test, training = next(iter(splits.values()))[["test_rows", "training_rows"]].mean()
    errors = {name: table["error"].to_numpy() for name, table in splits.items()}
    table = pd.DataFrame(
        [
            {
                "first": a,
                "second": b,
                **compare(errors[a], errors[b], test, training, units),
            }
            for a, b in combinations(errors, 2)
        ],
        columns=COLUMNS,
    )
    adjusted = holm(table["p_value"].to_numpy(dtype=float))
    table.insert(COLUMNS.index("p_value") + 1, "p_holm", adjusted)
    return table


def holm(p_values: np.ndarray) -> np.ndarray:
    """Return Holm's adjusted p-values. NaN is a test that was not made."""
    made = np.argsort(p_values)[: np.isfinite(p_values).sum()]
    adjusted = np.full(len(p_values), np.nan)
    scaled = p_values[made] * np.arange(len(made), 0, -1)
    adjusted[made] = np.minimum(np.maximum.accumulate(scaled), 1)
    return adjusted


def best_of_many(
    wrong: np.ndarray, tested: np.ndarray, units: np.ndarray, draws: int = DRAWS
) -> tuple[float, float, float]:
    """Return the error of picking the best experiment, and its 95% interval.

    This is BBC-CV: pick on resampled units, and score on the units not drawn.
    `wrong` counts each specimen's errors, a column per experiment.
    """
    tested = np.bincount(units, tested)
    wrong = np.column_stack([np.bincount(units, column) for column in wrong.T])
    rng = np.random.default_rng(0)
    errors = []
    for _ in range(draws):
        drawn = rng.integers(len(tested), size=len(tested))
        times = np.bincount(drawn, minlength=len(tested))
        left_out = times == 0
        if rows := tested @ left_out:
            errors.append(wrong[:, (times @ wrong).argmin()] @ left_out / rows)
    low, high = np.percentile(errors, [2.5, 97.5])
    return float(np.mean(errors)), float(low), float(high)


def _two_sided(t: float, degrees: float) -> float:
    return float(2 * special.stdtr(degrees, -abs(t)))
