"""ROC curves of each class against the rest, over all test rows of all splits."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from kotilo.analysis.scores import NamedSplit
from kotilo.resample.sample import Sample

# Densest near zero, where good classifiers differ.
FALSE_RATES = np.linspace(0, 1, 101) ** 2


def curves(sample: Sample, rounds: Iterable[list[NamedSplit]]) -> pd.DataFrame:
    """Return each class's mean true positive rate at fixed false positive rates."""
    total = np.zeros((len(sample.classes), len(FALSE_RATES)))
    areas, counts = np.zeros((2, len(sample.classes)))
    for splits in rounds:
        truth = np.concatenate([each.tested.truth for each in splits])
        probabilities = np.vstack([each.tested.probabilities for each in splits])
        if len(present := np.unique(truth)) < 2:
            continue
        for code in present:
            false, true = curve(probabilities[:, code], truth == code)
            total[code] += np.interp(FALSE_RATES, false, true)
            areas[code] += np.trapezoid(true, false)
            counts[code] += 1
    tested = counts > 0
    return pd.DataFrame(
        {
            "class": np.repeat(np.array(sample.classes)[tested], len(FALSE_RATES)),
            "false_positive_rate": np.tile(FALSE_RATES, tested.sum()),
            "true_positive_rate": (total[tested] / counts[tested, None]).ravel(),
            "auc": np.repeat(areas[tested] / counts[tested], len(FALSE_RATES)),
        }
    )


def curve(scores: np.ndarray, own: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the false and true positive rates, as the threshold falls."""
    order = np.argsort(-scores)
    # The rows above each threshold; tied scores pass it together.
    falling = np.concatenate([[np.inf], scores[order], [-np.inf]])
    above = np.flatnonzero(falling[1:] != falling[:-1])
    true = np.concatenate([[0], own[order].cumsum()])[above]
    false = above - true
    return false / false[-1], true / true[-1]
