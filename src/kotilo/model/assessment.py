"""What held-out predictions say of a model: its error, and whom to review."""

import numpy as np
import pandas as pd

from kotilo.analysis.intervals import error_interval
from kotilo.methods.shared.rowwise import decide
from kotilo.model import calibration
from kotilo.model.calibration import Calibration
from kotilo.model.model import LEAST_PROBABILITY, Assessment, Cutoff
from kotilo.resample.sample import Sample

# This share of known specimens is called strange: the price of finding new species.
FALSE_ALARMS = 0.07
# An accuracy seen on fewer specimens promises nothing.
FEWEST_ACCEPTED = 20


def assess(
    held_out: pd.DataFrame, sample: Sample, balanced: bool = False
) -> tuple[Assessment, Calibration, pd.DataFrame]:
    """Return the assessment, the calibration, and each prediction's outcome."""
    rows = held_out["row"].to_numpy()
    y, repeats = sample.y[rows], held_out["repeat"].nunique()
    raw = held_out.filter(regex=r"^p_\d+$").to_numpy()
    fitted = calibration.learn(raw, y, sample.units[rows], repeats)
    calibrated = fitted.apply(raw)
    named = decide(calibrated, np.bincount(sample.y) if balanced else None)
    limit = float(held_out["strangeness"].quantile(1 - FALSE_ALARMS))
    outcomes = pd.DataFrame(
        {
            "row": rows,
            "true": y,
            "probability": calibrated[np.arange(len(y)), named],
            "right": named == y,
            "strange": (held_out["wild"] | (held_out["strangeness"] > limit)).values,
        }
    )
    wrong = np.bincount(rows, ~outcomes["right"])
    error = wrong.sum() / len(rows)
    low, high = error_interval(error, wrong, np.bincount(rows), sample.units)
    assessment = Assessment(
        folds=held_out["fold"].nunique(),
        repeats=repeats,
        failed_fits=held_out.groupby(["repeat", "fold"])["failed"].any().sum(),
        error=error,
        error_low=low,
        error_high=high,
        class_errors=(1 - outcomes.groupby("true")["right"].mean()).tolist(),
        strangeness_limit=limit,
        cutoffs=_cutoffs(outcomes, sample.units, FEWEST_ACCEPTED * repeats),
    )
    return assessment, fitted, outcomes


def _cutoffs(outcomes: pd.DataFrame, units: np.ndarray, fewest: int) -> list[Cutoff]:
    usual = outcomes[~outcomes["strange"]]
    # Even steps in the odds, as the accuracy changes fastest close to certainty.
    odds = LEAST_PROBABILITY / (1 - LEAST_PROBABILITY) * np.geomspace(1, 1e4, 121)
    cutoffs = []
    for probability in odds / (1 + odds):
        accepted = usual[usual["probability"] >= probability]
        if len(accepted) < fewest:
            break
        rows, right = accepted["row"], accepted["right"]
        wrong, tested = (np.bincount(rows, w, len(units)) for w in (~right, None))
        _, high = error_interval(
            1 - right.mean(), wrong, tested, units, most_resampled=0
        )
        cutoffs.append(
            Cutoff(
                probability=probability,
                accepted=len(accepted) / len(outcomes),
                accuracy=right.mean(),
                accuracy_low=1 - high,
            )
        )
    return cutoffs


def class_table(
    outcomes: pd.DataFrame, cutoff: Cutoff | None, sample: Sample
) -> pd.DataFrame:
    """Return per true class its error, the share accepted and their accuracy."""
    sure = outcomes["probability"] >= (cutoff.probability if cutoff else np.inf)
    accepted = sure & ~outcomes["strange"]
    by_class = outcomes["true"]
    return pd.DataFrame(
        {
            "class": sample.classes,
            "specimens": np.bincount(sample.y),
            "error": 1 - outcomes["right"].groupby(by_class).mean(),
            "accepted": accepted.groupby(by_class).mean(),
            "accuracy": (outcomes["right"] * 1.0)
            .where(accepted)
            .groupby(by_class)
            .mean(),
        }
    )


def reliability_table(outcomes: pd.DataFrame) -> pd.DataFrame:
    """Return how often names were right, by bands of their stated probability."""
    bands = np.digitize(outcomes["probability"], [0.3, 0.5, 0.6, 0.7, 0.8, 0.9, 0.97])
    return outcomes.groupby(bands).agg(
        probability=("probability", "mean"),
        accuracy=("right", "mean"),
        specimens=("row", "nunique"),
    )


def site_table(
    left_out: pd.DataFrame, random: pd.DataFrame, groups: pd.Series
) -> pd.DataFrame:
    """Return each group's error when it was left out, and on random folds."""

    def errors(outcomes: pd.DataFrame) -> pd.Series:
        return 1 - outcomes["right"].groupby(groups.to_numpy()[outcomes["row"]]).mean()

    table = pd.DataFrame(
        {
            "specimens": groups.value_counts(),
            "error_left_out": errors(left_out),
            "error_random": errors(random),
        }
    ).rename_axis("group")
    return table.reset_index().sort_values(
        ["error_left_out", "group"], ascending=[False, True]
    )
