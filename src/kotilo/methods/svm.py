"""A support vector machine with a radial kernel, one class against one."""

import math
from dataclasses import replace
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from kotilo.methods.contract import About, Arrays, Fit, MethodSettings, Size, Training
from kotilo.methods.shared import inner
from kotilo.methods.shared.rowwise import BLOCK_CELLS, in_blocks, softmax

_FOLDS = 3
# One slope is well known from this many rows, so further folds are not fitted.
_ENOUGH = 800
_HELD_OUT_CELLS = 32_000_000
# The slope when no row can be held out: 95% sure on the margin.
_USUAL_SLOPE = 3.0
_SLOPES = 0.05, 150.0
_PRECISION: type = np.float32
# Single precision still holds this, and no row so far out is near any other.
_FAR = 1e30


class Settings(MethodSettings):
    """Support vector machine with a radial kernel."""

    cost: float = Field(10.0, gt=0, le=1e6)
    """The price of a training row on the wrong side of the margin."""
    gamma: Annotated[float, Field(gt=0, le=1e6)] | Literal["auto"] = "auto"
    """The kernel is exp(-gamma × squared distance). `auto` is 1 over the variables'
    summed variance."""


def _microseconds(size: Size, settings: Settings) -> float:
    pairs = size.classes**2 * (0.022 + 15 / size.training)
    kernel = size.training * (0.002 + 0.00002 * size.features)
    return 8 + 0.025 * size.features + pairs + kernel


def _enough(classes: int) -> int:
    """Return how many rows to hold out: each has a value for every two classes."""
    return min(max(_HELD_OUT_CELLS // classes**2, 128), _ENOUGH)


ABOUT = About(
    _microseconds,
    lambda size: (
        50 + 24e-6 * size.classes * (size.rows + size.classes * _enough(size.classes))
    ),
    heavy=True,
)


def fit(training: Training, settings: Settings, rng: np.random.Generator) -> Fit:
    from kotilo.methods.kernels import machines

    X, y = training.X, training.y
    gamma = settings.gamma
    if gamma == "auto":
        gamma = 1 / (float(X.var(axis=0, ddof=1).sum()) or 1.0)
    frame = {"centre": X.mean(axis=0), "scale": np.array(np.sqrt(gamma))}
    points = _points(frame, X, _PRECISION)

    def machine(points: np.ndarray, codes: np.ndarray) -> Fit:
        order = np.argsort(codes, kind="stable")
        points, codes = points[order], codes[order]
        weights, biases, converged = machines.train(points, codes, float(settings.cost))
        used = weights.any(axis=1)
        arrays = {
            "vectors": points[used],
            "ends": np.bincount(codes[used], minlength=len(biases)).cumsum(),
            "weights": weights[used],
            "biases": biases - biases.T,
        }
        return Fit(arrays, converged)

    enough = _enough(training.n_classes)
    folds = inner.held_out(replace(training, X=points), _FOLDS, enough, rng)
    held_out = [
        (_margins(machine(others.X, others.y).arrays, held), truth)
        for others, held, truth in folds
    ]
    whole, slope = machine(points, y), np.array(_calibrate(held_out))
    return Fit({**frame, **whole.arrays, "slope": slope}, whole.converged)


def predict(arrays: Arrays, X: np.ndarray) -> np.ndarray:
    from kotilo.methods.kernels import radial

    def probabilities(rows: np.ndarray) -> np.ndarray:
        return softmax(_couple(margins(arrays, rows), arrays["slope"])[0])

    # Fewer rows than fill the kernel's tile would take as long, and as much memory.
    cells = min(X.shape[1] + arrays["biases"].size, BLOCK_CELLS // radial.WIDTH)
    return in_blocks(probabilities, X, cells)


def margins(arrays: Arrays, X: np.ndarray) -> np.ndarray:
    """Return the decision values: [row, i, j] is positive if class i beats class j."""
    # Models that were saved in double precision keep it.
    single = arrays["vectors"].dtype == np.float32
    return _margins(arrays, _points(arrays, X, np.float32 if single else np.float64))


def _points(frame: Arrays, X: np.ndarray, precision: type) -> np.ndarray:
    """Return X where the kernel is exp(-squared distance)."""
    points = (X - frame["centre"]) * frame["scale"]
    return points.clip(-_FAR, _FAR, out=points).astype(precision, order="C")


def _margins(arrays: Arrays, points: np.ndarray) -> np.ndarray:
    from kotilo.methods.kernels import radial

    vectors = np.ascontiguousarray(arrays["vectors"], points.dtype)
    weights = np.ascontiguousarray(arrays["weights"], np.float64)
    ends = np.array(arrays["ends"], np.intp)
    # The kernel checks no bounds, and a model's file may be damaged.
    if not (
        arrays["biases"].shape == ends.shape * 2 == (len(ends),) * 2
        and vectors.shape == (ends[-1], points.shape[1])
        and weights.shape == (ends[-1], len(ends))
    ):
        raise ValueError("The support vectors do not match their weights or classes.")
    pulls = radial.sums(points, np.arange(len(points)), vectors, ends, weights)
    # Rows stay innermost in memory, where numpy takes them fastest.
    decisions = pulls - pulls.transpose(1, 0, 2) + arrays["biases"][..., None]
    return decisions.transpose(2, 0, 1)


def _couple(decisions: np.ndarray, slope: Any) -> tuple[np.ndarray, np.ndarray]:
    """Return log scores, by 1 / p_i = sum of p_j / p_i, and their rates of change."""
    worst = decisions.min(axis=2)
    odds = worst[..., None] - decisions
    odds *= slope
    total = np.exp(odds, out=odds).sum(axis=2)
    rates = np.einsum("rij,rij->ri", odds, decisions) / total
    return slope * worst - np.log(total), rates


def _calibrate(held_out: list[tuple[np.ndarray, np.ndarray]]) -> float:
    """Return the log odds per unit of margin that fit the held-out rows best.

    Fisher scoring finds it, and bisection takes any step that leaves the bracket.
    """
    if not held_out:
        return _USUAL_SLOPE
    # Platt's softened targets keep the slope finite when no row is wrong.
    doubt = 2 / (sum(len(truth) for _, truth in held_out) + 2)
    (low, high), slope = _SLOPES, _USUAL_SLOPE
    while True:
        gain, information = 0.0, 1e-100
        for decisions, truth in held_out:
            scores, rates = _couple(decisions, slope)
            shares = softmax(scores)
            rates -= (shares * rates).sum(axis=1, keepdims=True)
            gain += (1 - doubt) * rates[np.arange(len(truth)), truth].sum()
            gain += doubt * rates.sum() / rates.shape[1]
            information += (shares * rates**2).sum()
        low, high = (slope, high) if gain > 0 else (low, slope)
        last, slope = slope, slope + gain / information
        if not low <= slope <= high:
            slope = math.sqrt(low * high)
        if abs(slope - last) < 0.01 * last:
            return slope
