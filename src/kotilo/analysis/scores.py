"""One experiment's errors, gathered a split at a time."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from kotilo.analysis.intervals import corrected_se, error_interval
from kotilo.analysis.measures import MEASURES, Tested

# Per split: the rows, their predicted classes and, if needed, their probabilities.
Predicted = Iterable[tuple[np.ndarray, ...]]


@dataclass(frozen=True)
class Score:
    splits: pd.DataFrame
    """A row per split."""
    confusion: np.ndarray
    """The mean confusion matrix: rows true, columns predicted."""
    first_confusion: np.ndarray
    untrained: np.ndarray
    """Per class, the splits that tested it with none of it in training."""
    wrong: np.ndarray
    tested: np.ndarray
    """Per specimen, the splits in which it was a test row."""
    different: int
    """How many of the splits differ; a few groups can be split in only a few ways."""


def confusion_matrix(truth: np.ndarray, predicted: np.ndarray, k: int) -> np.ndarray:
    return np.bincount(truth * k + predicted, minlength=k * k).reshape(k, k)


def score(y: np.ndarray, test: Predicted, own: Predicted, fits: pd.DataFrame) -> Score:
    """Score predictions of test rows and of training rows against the classes `y`."""
    sizes = np.bincount(y)
    total = np.zeros((len(sizes), len(sizes)), dtype=np.int64)
    first = total
    untrained = np.zeros_like(sizes)
    wrong, tested = np.zeros((2, len(y)), dtype=np.int32)
    seen = set()
    records: list[dict[str, float]] = []
    for (rows, predicted, *rest), (own_rows, own_predicted) in zip(
        test, own, strict=True
    ):
        matrix = confusion_matrix(y[rows], predicted, len(sizes))
        first = first if records else matrix
        seen.add(hash(rows.tobytes()))
        total += matrix
        counts = matrix.sum(axis=1)
        untrained += counts == sizes
        missed = y[rows] != predicted
        wrong[rows] += missed
        tested[rows] += 1
        split = Tested(y[rows], matrix, rest[0] if rest else np.empty((len(rows), 0)))
        records.append(
            {
                **{name: each.function(split) for name, each in MEASURES.items()},
                "training_error": np.mean(y[own_rows] != own_predicted),
                "training_rows": len(y) - len(rows),
                "test_rows": len(rows),
            }
        )
    splits = pd.concat([fits.reset_index(drop=True), pd.DataFrame(records)], axis=1)
    return Score(
        splits, total / len(records), first, untrained, wrong, tested, len(seen)
    )


def summarize(score: Score, units: np.ndarray) -> dict[str, float]:
    splits = score.splits
    mean, sd = splits["error"].mean(), splits["error"].std()
    se = corrected_se(
        sd, len(splits), splits["test_rows"].mean(), splits["training_rows"].mean()
    )
    low, high = error_interval(mean, score.wrong, score.tested, units, least_se=se)
    failed = splits["failure"] != ""
    return {
        "mean_error": mean,
        "sd_error": sd,
        **{name: splits[name].mean() for name in MEASURES if name != "error"},
        "training_error": splits["training_error"].mean(),
        "splits": len(splits),
        "failed": int(failed.sum()),
        "unconverged": int((~splits["converged"] & ~failed).sum()),
        "error_low": low,
        "error_high": high,
        "different_splits": score.different,
    }


def confusion_table(score: Score, classes: list[str]) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "true": np.repeat(classes, len(classes)),
            "predicted": np.tile(classes, len(classes)),
            "mean": score.confusion.ravel(),
            "first_split": score.first_confusion.ravel(),
        }
    )


def class_table(score: Score, classes: list[str]) -> pd.DataFrame:
    """Return recall and precision; NaN for a class never tested or never predicted."""
    right = pd.Series(score.confusion.diagonal())
    return pd.DataFrame(
        {
            "class": classes,
            "recall": right / score.confusion.sum(axis=1),
            "precision": right / score.confusion.sum(axis=0),
            "untrained_splits": score.untrained,
        }
    )


def specimen_table(score: Score, y: np.ndarray, test: Predicted) -> pd.DataFrame:
    """Return per specimen how often it was wrong, and its commonest wrong class.

    `taken_for` and `first_split` hold class codes, with -1 for none.
    """
    ever_wrong = np.flatnonzero(score.wrong)
    votes = np.zeros((len(ever_wrong), y.max() + 1), dtype=np.int32)
    first_split, taken_for = np.full((2, len(y)), -1)
    for split, (rows, predicted) in enumerate(test):
        if split == 0:
            first_split[rows] = predicted
        missed = y[rows] != predicted
        votes[np.searchsorted(ever_wrong, rows[missed]), predicted[missed]] += 1
    taken_for[ever_wrong] = votes.argmax(axis=1)
    return pd.DataFrame(
        {
            "tested": score.tested,
            "wrong": score.wrong,
            "taken_for": taken_for,
            "first_split": first_split,
        }
    )
