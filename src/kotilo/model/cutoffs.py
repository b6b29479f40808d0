"""What accepting the surest names comes to, judged on units that had no say in it."""

import numpy as np
import pandas as pd
from scipy import sparse

from kotilo.analysis.intervals import error_interval
from kotilo.model.model import LEAST_PROBABILITY, Cutoff

# An accuracy seen on fewer specimens promises nothing.
FEWEST_ACCEPTED = 20
FEWEST_OF_A_GROUP = 10
# Even steps in the odds, as the accuracy changes fastest close to certainty.
ODDS = LEAST_PROBABILITY / (1 - LEAST_PROBABILITY) * np.geomspace(1, 1e4, 121)
THRESHOLDS = ODDS / (1 + ODDS)
DRAWS, MOST_BUNDLES = 200, 1000


def cutoffs(
    outcomes: pd.DataFrame, units: np.ndarray, grouped: bool, optimism: float
) -> list[Cutoff]:
    """Return a cutoff per threshold. `optimism` is that of the error of all rows."""
    repeats, error = len(outcomes) / len(units), 1 - outcomes["right"].mean()
    usual = outcomes[~outcomes["strange"] & (outcomes["probability"] >= THRESHOLDS[0])]
    rows, right = usual["row"].to_numpy(), usual["right"].to_numpy()
    steps = np.searchsorted(THRESHOLDS, usual["probability"], side="right") - 1
    accepted, correct = (
        _by_threshold(units[rows], steps, weights / repeats, units.max() + 1)
        for weights in (np.ones(len(rows)), right)
    )
    totals = accepted.sum(axis=0)
    nested = _nested(accepted, correct)
    found = []
    for step in np.flatnonzero(totals >= FEWEST_ACCEPTED - 1e-9):
        own = steps >= step
        seen = right[own].mean()
        wrong, tested = (
            np.bincount(rows[own], w, len(units)) for w in (~right[own], None)
        )
        _, high = error_interval(1 - seen, wrong, tested, units, most_resampled=0)
        # The choice of method flatters these rows by their share of the errors.
        flattered = optimism * (min((1 - seen) / error, 1) if error else 1)
        less = flattered + np.fmax(seen - nested[step], 0)
        found.append(
            Cutoff(
                probability=THRESHOLDS[step],
                accepted=totals[step] / len(units),
                accuracy=max(seen - less, 0),
                accuracy_low=max(1 - high - less, 0),
                aim=seen - flattered,
                group_range=_range(accepted[:, step], correct[:, step])
                if grouped and units.max() < MOST_BUNDLES
                else None,
            )
        )
    return found


def _by_threshold(
    units: np.ndarray, steps: np.ndarray, weights: np.ndarray, count: int
) -> np.ndarray:
    """Sum what each threshold accepts, per unit or, if they are many, per bundle."""
    shape = min(count, MOST_BUNDLES), len(THRESHOLDS)
    table = sparse.coo_array((weights, (units % MOST_BUNDLES, steps)), shape).toarray()
    return table[:, ::-1].cumsum(axis=1)[:, ::-1]


def _nested(accepted: np.ndarray, correct: np.ndarray) -> np.ndarray:
    """Aim at each threshold's accuracy on resampled units, and score on the others."""
    rng, units = np.random.default_rng(0), len(accepted)
    times = rng.multinomial(units, np.full(units, 1 / units), DRAWS)
    with np.errstate(invalid="ignore"):
        aims = correct.sum(axis=0) / accepted.sum(axis=0)
        drawn, others = ((w @ correct) / (w @ accepted) for w in (times, times == 0))
        drawn[times @ accepted < FEWEST_ACCEPTED] = np.nan
        reached = drawn[:, None, :] >= aims[:, None] - 1e-12
        scores = np.take_along_axis(others, reached.argmax(axis=2), axis=1)
        counted = reached.any(axis=2) & ~np.isnan(scores)
        return scores.sum(axis=0, where=counted) / counted.sum(axis=0)


def _range(accepted: np.ndarray, correct: np.ndarray) -> tuple[float, float] | None:
    enough = accepted >= FEWEST_OF_A_GROUP
    if enough.sum() < 2:
        return None
    ranked = np.sort(correct[enough] / accepted[enough])
    tenth = len(ranked) // 10
    return float(ranked[tenth]), float(ranked[-1 - tenth])
