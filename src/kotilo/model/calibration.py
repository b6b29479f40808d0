"""Calibrating probabilities on predictions for rows that a fit never saw.

The calibrated probability of class k is proportional to
exp(slope * log(p_k + floor) + bias_k).
"""

from dataclasses import dataclass

import numpy as np

from kotilo.methods.shared.newton import damped

# Votes of trees or neighbours are often exactly 0, which is never the truth.
FLOORS = (1e-2, 1e-3, 1e-4, 1e-6, 1e-9)
# Normal priors keep the fit finite where nothing is ever misnamed.
SLOPE_SD, BIAS_SD = 1.0, 0.5
# Holding out a group tilts the training shares against its class, so a useless model
# is steadily wrong there. A negative slope would turn that into a false success.
LEAST_SLOPE = 0.05
MOST_ROWS = 100_000


@dataclass(frozen=True)
class Calibration:
    floor: float
    parameters: np.ndarray
    """The slope, then a bias per class."""

    def logs(self, probabilities: np.ndarray) -> np.ndarray:
        return np.log(probabilities + self.floor)

    def apply(self, probabilities: np.ndarray) -> np.ndarray:
        """Calibrate. NaN, for a class that a fit never met, comes out as 0."""
        return softmax(self.logs(probabilities), self.parameters)


def softmax(logs: np.ndarray, parameters: np.ndarray) -> np.ndarray:
    scores = parameters[0] * logs + parameters[1:]
    scores[np.isnan(scores)] = -np.inf
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)


def learn(probabilities: np.ndarray, y: np.ndarray, repeats: int) -> Calibration:
    """Fit to held-out predictions, in which each specimen occurs `repeats` times."""
    rows = _telling(probabilities, y)
    fits = {f: _fit(np.log(probabilities[rows] + f), y[rows], repeats) for f in FLOORS}
    floor = max(fits, key=lambda floor: fits[floor][0])
    return Calibration(floor, fits[floor][1])


def cross_fitted(
    fitted: Calibration,
    probabilities: np.ndarray,
    y: np.ndarray,
    folds: np.ndarray,
    repeats: int,
) -> np.ndarray:
    """Calibrate each fold by the others alone.

    A class's bias may rest on one group, which it then flatters.
    """
    logs, rows = fitted.logs(probabilities), _telling(probabilities, y)
    calibrated = np.empty_like(logs)
    for fold in np.unique(folds):
        others = rows[folds[rows] != fold]
        _, parameters = _fit(logs[others], y[others], repeats, fitted.parameters)
        calibrated[folds == fold] = softmax(logs[folds == fold], parameters)
    return calibrated


def _telling(probabilities: np.ndarray, y: np.ndarray) -> np.ndarray:
    # A row whose class the fit never met says nothing about its confidence.
    rows = np.flatnonzero(~np.isnan(probabilities[np.arange(len(y)), y]))
    if len(rows) > MOST_ROWS:
        return np.sort(np.random.default_rng(0).choice(rows, MOST_ROWS, replace=False))
    return rows


def _fit(
    logs: np.ndarray, y: np.ndarray, repeats: int, start: np.ndarray | None = None
) -> tuple[float, np.ndarray]:
    bias_sd = np.where(np.bincount(y, minlength=logs.shape[1]) > 0, BIAS_SD, 1e-4)
    # Repeats add no specimens, so they must not outweigh the prior.
    precision = repeats / np.append(SLOPE_SD, bias_sd) ** 2
    fit, parameters = _newton(logs, y, 1.0, precision, start)
    if parameters[0] < LEAST_SLOPE:
        precision[0] = 1e12
        _, parameters = _newton(logs, y, LEAST_SLOPE, precision)
    return fit, parameters


def _newton(
    logs: np.ndarray,
    y: np.ndarray,
    slope: float,
    precision: np.ndarray,
    start: np.ndarray | None = None,
) -> tuple[float, np.ndarray]:
    prior = np.append(slope, np.zeros(logs.shape[1]))

    def fit(parameters: np.ndarray) -> float:
        likelihoods = softmax(logs, parameters)[np.arange(len(y)), y]
        penalty = precision @ (parameters - prior) ** 2 / 2
        return float(np.log(likelihoods + 1e-300).sum() - penalty)

    parameters = prior if start is None else start
    best = fit(parameters)
    for _ in range(50):
        gradients, hessian = _derivatives(logs, y, parameters)
        gradient = gradients.sum(axis=0) + precision * (parameters - prior)
        step = np.linalg.solve(hessian + np.diag(precision), gradient)
        if gradient @ step < 1e-6 or not (
            moved := damped(fit, parameters, best, -step)
        ):
            break
        parameters, best = moved
    return best, parameters


def _derivatives(
    logs: np.ndarray, y: np.ndarray, parameters: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return each row's gradient of the log loss, and the summed Hessian."""
    p = softmax(logs, parameters)
    logs = np.nan_to_num(logs)
    centred = logs - (p * logs).sum(axis=1, keepdims=True)
    own = np.arange(len(y)), y
    residuals = p.copy()
    residuals[own] -= 1
    cross = (p * centred).sum(axis=0, keepdims=True)
    hessian = np.block(
        [
            [(p * centred**2).sum(keepdims=True), cross],
            [cross.T, np.diag(p.sum(axis=0)) - p.T @ p],
        ]
    )
    return np.column_stack([-centred[own], residuals]), hessian
