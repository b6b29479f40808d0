"""Small tables and a short way to run a method, for the tests of methods."""

from pathlib import Path

import numpy as np
import pandas as pd

from kotilo.methods import lookup
from kotilo.methods.contract import Training


def fitted(name, training, seed=0, **settings):
    method = lookup.load(name)
    return method.fit(
        training, method.Settings(**settings), np.random.default_rng(seed)
    )


def predicted(name, training, X, **settings):
    return lookup.load(name).predict(fitted(name, training, **settings).arrays, X)


def blobs(sizes, columns, seed=0, apart=2.0):
    """Return simulated Gaussian classes, whose means do not depend on the seed."""
    y = np.repeat(np.arange(len(sizes)), sizes)
    means = np.random.default_rng(99).normal(0, apart, (len(sizes), columns))
    noise = np.random.default_rng(seed).normal(size=(len(y), columns))
    return Training.of(means[y] + noise, y)


def leaves():
    """Return the example's even and odd rows, standardized on the even ones."""
    table = pd.read_csv(Path(__file__).parents[1] / "resources" / "leaves.csv")
    y = pd.factorize(table.pop("species"), sort=True)[0]
    X = table.to_numpy(float)
    X = (X - X[::2].mean(axis=0)) / X[::2].std(axis=0, ddof=1)
    return Training.of(X[::2], y[::2]), Training.of(X[1::2], y[1::2])


def error(name, training, test, **settings):
    found = predicted(name, training, test.X, **settings)
    return np.mean(found.argmax(axis=1) != test.y)
