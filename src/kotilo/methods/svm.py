"""A support vector machine with a radial kernel, one class against one."""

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
    X, y = training.X, training.y
    gamma = settings.gamma
    if gamma == "auto":
        gamma = 1 / (float(X.var(axis=0, ddof=1).sum()) or 1.0)
    held_out = [
        (margins(_machine(others.X, others.y, settings.cost, gamma), rows), truth)
        for others, rows, truth in inner.held_out(training, _FOLDS, _ENOUGH, rng)
    ]
    slope = np.array(_calibrate(held_out))
    return Fit(_machine(X, y, settings.cost, gamma) | {"slope": slope})


def predict(arrays: Arrays, X: np.ndarray) -> np.ndarray:
    def probabilities(rows: np.ndarray) -> np.ndarray:
        return softmax(_couple(arrays["slope"] * margins(arrays, rows)))

    return in_blocks(probabilities, X, len(arrays["vectors"]) + arrays["biases"].size)


def margins(arrays: Arrays, X: np.ndarray) -> np.ndarray:
    """Return the decision values: [row, i, j] is positive if class i beats class j."""
    vectors, ends = arrays["vectors"], arrays["ends"]
    if arrays["biases"].shape != (len(ends), len(ends)):
        raise ValueError("The support vectors' classes do not match the biases.")
    X = (X - arrays["centre"]) * arrays["scale"]
    kernel = (2 * X) @ vectors.T
    kernel -= np.einsum("ij,ij->i", X, X)[:, None]
    kernel -= arrays["norms"]
    # Below the floor lie subnormal numbers, which are slow and add nothing.
    np.exp(np.clip(kernel, -200, 0, out=kernel), out=kernel)
    pulls = np.stack(
        [
            kernel[:, start:end] @ arrays["weights"][start:end]
            for start, end in zip([0, *ends[:-1]], ends, strict=True)
        ],
        axis=1,
    )
    return pulls - pulls.transpose(0, 2, 1) + arrays["biases"]


def _machine(
    X: np.ndarray, y: np.ndarray, cost: float, gamma: float
) -> dict[str, np.ndarray]:
    from sklearn.svm import SVC

    centre = X.mean(axis=0)
    svc = SVC(C=cost, gamma=gamma).fit(X - centre, y)
    n_classes = len(svc.classes_)
    # libsvm lists each vector's weight against the other classes, skipping its own.
    weights = np.zeros((len(svc.support_), n_classes))
    others = y[svc.support_, None] != np.arange(n_classes)
    weights[others] = np.abs(svc.dual_coef_.T).ravel()
    biases = np.zeros((n_classes, n_classes))
    # scikit-learn turns the sign round when there are two classes.
    biases[np.triu_indices(n_classes, 1)] = svc.intercept_ * (-1) ** (n_classes == 2)
    vectors = svc.support_vectors_ * np.sqrt(gamma)
    return {
        "centre": centre,
        "scale": np.array(np.sqrt(gamma)),
        "vectors": vectors,
        "norms": np.einsum("ij,ij->i", vectors, vectors),
        "ends": np.cumsum(svc.n_support_),
        "weights": weights,
        "biases": biases - biases.T,
    }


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
