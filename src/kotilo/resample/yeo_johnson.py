"""The Yeo-Johnson transform of every column at once.

SciPy fits one column at a time, which for a hundred splits costs more than most of
the classifiers do.
"""

import numpy as np

# Stronger powers squash one tail flat and blow up unseen values in the other.
POWERS = (-2.0, 4.0)
GOLDEN = (np.sqrt(5) - 1) / 2
_NUDGE = 0.01


def transform(X: np.ndarray, powers: np.ndarray) -> np.ndarray:
    return _from_logs(*_signed_logs(X), powers)


def fit_powers(X: np.ndarray) -> np.ndarray:
    """Return the power of greatest normal likelihood for each column."""
    logs, signs = _signed_logs(X)
    mean_log = logs.mean(axis=0)

    def loss(powers: np.ndarray) -> np.ndarray:
        values = _from_logs(logs, signs, powers)
        values -= values.sum(axis=0) / len(X)
        variance = np.square(values, out=values).sum(axis=0) / len(X)
        return np.log(variance + 1e-300) / 2 - (powers - 1) * mean_log

    # Golden-section search: `best` lies within the bracket, nearer to its `near` end.
    near, far = (np.full(X.shape[1], end) for end in POWERS)
    best = far + GOLDEN * (near - far)
    lowest = loss(best)
    for _ in range(8):
        trial = near + GOLDEN * (far - near)
        value = loss(trial)
        better = value < lowest
        near, far = np.where(better, best, trial), np.where(better, far, near)
        best, lowest = np.where(better, trial, best), np.minimum(value, lowest)
    # Within so small a bracket the loss is all but a parabola, whose bottom is known.
    below, above = loss(best - _NUDGE), loss(best + _NUDGE)
    step = (
        _NUDGE * (below - above) / np.maximum(2 * (below + above - 2 * lowest), 1e-12)
    )
    return (best + step).clip(np.minimum(near, far), np.maximum(near, far))


def _signed_logs(X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    signs = np.copysign(1, X)
    logs = np.abs(X)
    np.log1p(logs, out=logs)
    logs *= signs
    return logs, signs


def _from_logs(logs: np.ndarray, signs: np.ndarray, powers: np.ndarray) -> np.ndarray:
    """The exponent is the power above zero, and the power less 2 below it."""
    # At an exponent of 0 the transform is its limit, the logarithm.
    exponents = signs + np.where(
        np.abs(powers - 1) == 1, powers - 1 + 1e-12, powers - 1
    )
    values = exponents * logs
    np.expm1(values, out=values)
    values /= exponents
    return values
