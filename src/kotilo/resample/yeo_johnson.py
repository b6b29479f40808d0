"""The Yeo-Johnson transform of every column at once.

SciPy fits one column at a time, which for a hundred splits costs more than most of
the classifiers do.
"""

import numpy as np

# Stronger powers squash one tail flat and blow up unseen values in the other.
POWERS = (-2.0, 4.0)
GOLDEN = (np.sqrt(5) - 1) / 2


def transform(X: np.ndarray, powers: np.ndarray) -> np.ndarray:
    return _from_logs(np.log1p(np.abs(X)), np.sign(X), powers)


def fit_powers(X: np.ndarray) -> np.ndarray:
    """Return the power of greatest normal likelihood for each column."""
    logs, signs = np.log1p(np.abs(X)), np.sign(X)
    mean_log = (signs * logs).mean(axis=0)

    def loss(powers: np.ndarray) -> np.ndarray:
        variance = _from_logs(logs, signs, powers).var(axis=0)
        return np.log(variance + 1e-300) / 2 - (powers - 1) * mean_log

    # Golden-section search: `best` lies within the bracket, nearer to its `near` end.
    near, far = (np.full(X.shape[1], end) for end in POWERS)
    best = far + GOLDEN * (near - far)
    lowest = loss(best)
    for _ in range(18):
        trial = near + GOLDEN * (far - near)
        value = loss(trial)
        better = value < lowest
        near, far = np.where(better, best, trial), np.where(better, far, near)
        best, lowest = np.where(better, trial, best), np.minimum(value, lowest)
    return best


def _from_logs(logs: np.ndarray, signs: np.ndarray, powers: np.ndarray) -> np.ndarray:
    # In place, as fresh memory for each step would cost more than its arithmetic.
    exponents = signs * (powers - 1)
    exponents += 1
    exponents[exponents == 0] = 1e-12
    result = exponents * logs
    np.expm1(result, out=result)
    result *= signs
    result /= exponents
    return result
