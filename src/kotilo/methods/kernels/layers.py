"""Scaling and prediction for layers of weights, in plain numpy.

A layer is (1 + inputs) by units, and its first row holds the biases.
"""

import numpy as np

from kotilo.methods.contract import Arrays


def prepare(X: np.ndarray, rescale: bool) -> tuple[np.ndarray, Arrays]:
    """Return the training rows as the first layer takes them, and their scaling."""
    centre, factor = np.zeros(X.shape[1]), np.ones(X.shape[1])
    if rescale:
        # numpy's order of summing follows the layout.
        X, centre, factor = _standardize(np.ascontiguousarray(X))
    return X, {"input_centre": centre, "input_factor": factor}


def _standardize(X: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return standardized columns, their centres, and the factors that scaled them.

    A constant column gets the factor 0. A 0/1 column stays as it is, since scaling
    would give a rare category the weight of an outlier.
    """
    centre, half_range = midrange(X)
    factor = reciprocal(half_range)
    # Going by way of [-1, 1] keeps the squares from overflowing.
    Z = X - centre
    Z *= factor
    mean = Z.mean(axis=0)
    Z -= mean
    sd = np.sqrt(np.einsum("ij,ij->j", Z, Z) / (len(Z) - 1))
    Z *= reciprocal(sd)
    maybe = np.flatnonzero((centre == 0.5) & (half_range == 0.5))
    centre, factor = centre + mean * half_range, factor * reciprocal(sd)
    for column in maybe:
        values = X[:, column]
        if ((values == 0) | (values == 1)).all():
            Z[:, column], centre[column], factor[column] = values, 0, 1
    return Z, centre, factor


def midrange(X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the middle of each column's range, and half its width."""
    low, high = X.min(axis=0) / 2, X.max(axis=0) / 2
    return low + high, high - low


def reciprocal(spread: np.ndarray) -> np.ndarray:
    """Return 1 / spread, or 0 where there is no spread."""
    return np.divide(1, spread, out=np.zeros(len(spread)), where=spread > 1e-300)


def scaled(arrays: Arrays, X: np.ndarray) -> np.ndarray:
    """Return rows as the first layer takes them."""
    Z = np.subtract(X, arrays["input_centre"], order="C")
    Z *= arrays["input_factor"]
    return Z


def weigh(inputs: np.ndarray, layer: np.ndarray) -> np.ndarray:
    return inputs @ layer[1:] + layer[0]


def logistic(x: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-np.maximum(x, -700)))
