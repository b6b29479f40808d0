"""Counts per class, corrected for the classifier's errors (EM, after Saerens)."""

import math
from collections.abc import Mapping

import numpy as np
import pandas as pd

from kotilo.model.calibration import REPLICATES, softmax
from kotilo.model.model import Model, Situation

ROWS_RESAMPLED = 4000
CELLS_AT_ONCE = 5_000_000


def estimate_shares(
    likelihoods: np.ndarray, weights: np.ndarray, start: np.ndarray
) -> np.ndarray:
    """Return the class shares that best explain each of a stack of samples.

    `likelihoods` is samples by rows by classes: probabilities over training shares.
    """
    shares = np.tile(start, (len(likelihoods), 1))
    weights = weights / weights.sum(axis=1, keepdims=True)
    # Stop when no count would still move by a hundredth of a specimen.
    tolerance = max(0.01 / likelihoods.shape[1], 1e-7)
    for _ in range(1000):
        totals = (likelihoods @ shares[:, :, None])[:, :, 0]
        updated = shares * ((weights / totals)[:, None, :] @ likelihoods)[:, 0, :]
        change, shares = np.abs(updated - shares).max(), updated
        if change < tolerance:
            break
    return shares


def count(
    model: Model, probabilities: np.ndarray, groups: np.ndarray, named: np.ndarray
) -> pd.DataFrame:
    """Return one sample's raw and corrected count per class, with a 95% interval.

    `probabilities` are the pipeline's, uncalibrated. `named` holds the class that a
    person gave a row, which is taken as certain, or -1.
    """
    n, k = probabilities.shape
    training = model.pipeline.shares

    def likelihoods(calibrated: np.ndarray, rows: np.ndarray) -> np.ndarray:
        certain = np.flatnonzero(named[rows] >= 0)
        calibrated[certain] = np.eye(k)[named[rows][certain]]
        return calibrated / training

    def shares_of(rows: np.ndarray) -> np.ndarray:
        own = likelihoods(model.calibrate(probabilities[rows], groups[rows]), rows)
        return estimate_shares(own[None], np.ones((1, len(rows))), training)[0]

    predicted = model.decide(model.calibrate(probabilities, groups))
    shares = shares_of(np.arange(n))

    # Each replicate reweights the rows and redraws the calibration. A large sample
    # lends some of its rows, with weights that vary only as much as all rows' would.
    rng = np.random.default_rng(0)
    some = np.sort(rng.choice(n, min(n, ROWS_RESAMPLED), replace=False))
    centre = shares if len(some) == n else shares_of(some)
    situations = model.situations(groups[some])
    drawn = []
    batches = math.ceil(REPLICATES * len(some) * k / CELLS_AT_ONCE)
    for batch in np.array_split(np.arange(REPLICATES), min(batches, REPLICATES)):
        stack = [
            likelihoods(_replicate(model, probabilities[some], situations, r), some)
            for r in batch
        ]
        weights = rng.gamma(n / len(some), size=(len(batch), len(some)))
        drawn.append(estimate_shares(np.array(stack), weights, (centre + training) / 2))
    low, high = np.percentile(np.vstack(drawn) - centre + shares, [2.5, 97.5], axis=0)

    certain = np.bincount(named[named >= 0], minlength=k)
    most = certain + np.count_nonzero(named < 0)
    return pd.DataFrame(
        {
            "class": model.card.classes,
            "raw": np.bincount(np.where(named >= 0, named, predicted), minlength=k),
            "corrected": shares * n,
            "low": np.floor(np.minimum(low, shares) * n).clip(certain, most),
            "high": np.ceil(np.maximum(high, shares) * n).clip(certain, most),
            "named_by_hand": certain,
        }
    )


def _replicate(
    model: Model,
    probabilities: np.ndarray,
    situations: Mapping[Situation, np.ndarray],
    replicate: int,
) -> np.ndarray:
    calibrated = np.empty_like(probabilities)
    for situation, rows in situations.items():
        calibration = model.calibrations[situation]
        logs = calibration.logs(probabilities[rows])
        calibrated[rows] = softmax(logs, calibration.replicates[replicate])
    return calibrated
