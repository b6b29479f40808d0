"""How often each t test finds a difference between two equally good methods.

    uv run python benchmarks/false_alarms.py

Each simulated data set has two halves of variables that are equally informative.
The same classifier on either half is, by symmetry, exactly as good.
"""

import argparse

import numpy as np
import pandas as pd

from kotilo.analysis.comparisons import compare
from kotilo.methods import lookup
from kotilo.methods.contract import Training
from kotilo.resample.settings import SplitSettings
from kotilo.resample.splits import draw_test_rows

TESTS = {"corrected": "p_value", "plain": "plain_p", "paired": "paired_p"}


def rejection_rates(
    method: str, settings: dict, data_sets: int, splits: int, rows: int = 200
) -> pd.Series:
    module = lookup.load(method)
    how = module.Settings(**settings)
    y = np.arange(rows) % 2
    results = []
    for seed in range(data_sets):
        rng = np.random.default_rng(seed)
        halves = rng.normal(size=(2, rows, 5)) + 0.6 * y[:, None]
        errors = np.empty((2, splits))
        for split in range(splits):
            test = draw_test_rows(y, np.arange(rows), SplitSettings(seed=seed), split)
            for side, X in enumerate(halves):
                fit = module.fit(Training.of(X[~test], y[~test]), how, rng)
                predicted = module.predict(fit.arrays, X[test]).argmax(axis=1)
                errors[side, split] = np.mean(predicted != y[test])
        results.append(compare(*errors, test.sum(), (~test).sum()))
    p_values = pd.DataFrame(results)[list(TESTS.values())].set_axis(list(TESTS), axis=1)
    return (p_values < 0.05).mean()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data-sets", type=int, default=1000)
    parser.add_argument("--splits", type=int, default=100)
    options = parser.parse_args()
    rates = {
        method: rejection_rates(method, settings, options.data_sets, options.splits)
        for method, settings in {"lda": {"shrinkage": 0}, "knn": {}}.items()
    }
    print(pd.DataFrame(rates).T.to_string(float_format="{:.1%}".format))
