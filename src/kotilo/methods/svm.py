"""A support vector machine with a radial kernel, one class against one."""

from dataclasses import replace
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from kotilo.methods.contract import About, Arrays, Fit, MethodSettings, Training
from kotilo.methods.shared import inner
from kotilo.methods.shared.rowwise import in_blocks, log_softmax, softmax

_FOLDS = 3
# One slope is well known from this many rows, so further folds are not fitted.
_ENOUGH = 800
# The slope when no row can be held out: 95% sure on the margin.
_USUAL_SLOPE = 3.0
# Up to here one kernel matrix, of 70 MB, serves the fit and its inner folds.
_MOST_ROWS_SHARED = 3000


class Settings(MethodSettings):
    """Support vector machine with a radial kernel."""

    cost: float = Field(10.0, gt=0, le=1e6)
    """The price of a training row on the wrong side of the margin. R's `svm` has 1."""
    gamma: Annotated[float, Field(gt=0, le=1e6)] | Literal["auto"] = "auto"
    """The kernel is exp(-gamma * squared distance). `auto` is 1 over the summed
    variance of the columns, which for p standardized ones is R's 1/p."""


ABOUT = About(
    "a support vector machine with a radial kernel and cost {cost} (Cortes and Vapnik "
    "1995)",
    lambda size, settings: 30 + 0.06 * size.classes**2 + 0.02 * size.training,
    lambda size: 300 + 24e-6 * size.rows * size.classes,
    heavy=True,
    sources={
        "Cortes and Vapnik 1995": "Cortes and Vapnik (1995). Support-vector networks. "
        "Machine Learning 20:273–297."
    },
)


def fit(training: Training, settings: Settings, rng: np.random.Generator) -> Fit:
    from kotilo.methods.kernels import smo

    X, y = training.X, training.y
    gamma = settings.gamma
    if gamma == "auto":
        gamma = 1 / (float(X.var(axis=0, ddof=1).sum()) or 1.0)
    centre = X.mean(axis=0)
    points = (X - centre) * np.sqrt(gamma)
    kernel = _kernel(points, points) if len(y) <= _MOST_ROWS_SHARED else None

    def machine(rows: np.ndarray, codes: np.ndarray) -> dict[str, np.ndarray]:
        order = np.argsort(codes, kind="stable")
        rows, codes = rows[order], codes[order]
        if kernel is None:
            weights, biases = _libsvm(points[rows], codes, settings.cost)
        else:
            weights, biases = smo.train(kernel, rows, codes, settings.cost)
        used = weights.any(axis=1)
        return {
            "centre": centre,
            "scale": np.array(np.sqrt(gamma)),
            "vectors": points[rows[used]],
            "ends": np.bincount(codes[used], minlength=len(biases)).cumsum(),
            "weights": weights[used],
            "biases": biases - biases.T,
        }

    numbered = replace(training, X=np.arange(len(y)))
    held_out = [
        (margins(machine(others.X, others.y), X[rows]), truth)
        for others, rows, truth in inner.held_out(numbered, _FOLDS, _ENOUGH, rng)
    ]
    return Fit(machine(numbered.X, y) | {"slope": np.array(_calibrate(held_out))})


def predict(arrays: Arrays, X: np.ndarray) -> np.ndarray:
    def probabilities(rows: np.ndarray) -> np.ndarray:
        return softmax(_couple(arrays["slope"] * margins(arrays, rows)))

    return in_blocks(probabilities, X, len(arrays["vectors"]) + arrays["biases"].size)


def margins(arrays: Arrays, X: np.ndarray) -> np.ndarray:
    """Return the decision values: [row, i, j] is positive if class i beats class j."""
    vectors, ends = arrays["vectors"], arrays["ends"]
    if arrays["biases"].shape != (len(ends), len(ends)):
        raise ValueError("The support vectors' classes do not match the biases.")
    kernel = _kernel((X - arrays["centre"]) * arrays["scale"], vectors)
    pulls = np.stack(
        [
            kernel[:, start:end] @ arrays["weights"][start:end]
            for start, end in zip([0, *ends[:-1]], ends, strict=True)
        ],
        axis=1,
    )
    return pulls - pulls.transpose(0, 2, 1) + arrays["biases"]


def _kernel(X: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    kernel = (2 * X) @ vectors.T
    kernel -= np.einsum("ij,ij->i", X, X)[:, None]
    kernel -= np.einsum("ij,ij->i", vectors, vectors)
    # Below the floor lie subnormal numbers, which are slow and add nothing.
    return np.exp(np.clip(kernel, -200, 0, out=kernel), out=kernel)


def _libsvm(points: np.ndarray, y: np.ndarray, cost: float) -> tuple[np.ndarray, ...]:
    """Return what `smo.train` does, for a table too large for its kernel matrix."""
    from sklearn.svm import SVC

    svc = SVC(C=cost, gamma=1).fit(points, y)
    n_classes = len(svc.classes_)
    # libsvm lists each vector's weight against the other classes, skipping its own.
    own = np.zeros((len(svc.support_), n_classes))
    own[y[svc.support_, None] != np.arange(n_classes)] = np.abs(
        svc.dual_coef_.T
    ).ravel()
    weights, biases = np.zeros((len(y), n_classes)), np.zeros((n_classes, n_classes))
    weights[svc.support_] = own
    # scikit-learn turns the sign round when there are two classes.
    biases[np.triu_indices(n_classes, 1)] = svc.intercept_ * (-1) ** (n_classes == 2)
    return weights, biases


def _couple(log_odds: np.ndarray) -> np.ndarray:
    """Return log scores from pairwise log odds, by 1 / p_i = sum of p_j / p_i."""
    worst = log_odds.min(axis=2, keepdims=True)
    return worst[..., 0] - np.log(np.exp(worst - log_odds).sum(axis=2))


def _calibrate(held_out: list[tuple[np.ndarray, np.ndarray]]) -> float:
    """Return the log odds per unit of margin that fit the held-out rows best."""
    from scipy.optimize import minimize_scalar

    if not held_out:
        return _USUAL_SLOPE
    # Platt's softened targets keep the slope finite when no row is wrong.
    doubt = 2 / (sum(len(truth) for _, truth in held_out) + 2)

    def loss(log_slope: float) -> float:
        total = 0.0
        for decisions, truth in held_out:
            logs = log_softmax(_couple(np.exp(log_slope) * decisions))
            total -= (1 - doubt) * logs[np.arange(len(truth)), truth].sum()
            total -= doubt * logs.mean(axis=1).sum()
        return total

    best = minimize_scalar(loss, bounds=(-3, 5), options={"xatol": 0.01})
    return float(np.exp(best.x))
