"""What LDA, QDA and naive Bayes estimate alike."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from kotilo.core.axes import axes_as_mixtures
from kotilo.methods.contract import Training
from kotilo.methods.shared import inner

# R's tolerance: a relative standard deviation below it counts as none.
TOLERANCE = 1e-4
_SHRINKAGES = np.array([0.9, 0.6, 0.3, 0.1, 0.03, 0.01, 1e-3, 1e-4, 1e-6])


class Moments:
    """The classes' sizes and means, and the rows' spread around them."""

    def __init__(self, training: Training) -> None:
        order = np.argsort(training.y, kind="stable")
        X, y = training.X[order], training.y[order]
        self.sizes = np.bincount(y, minlength=training.n_classes)
        self.log_priors = np.log(self.sizes / len(y))
        self.means = np.stack([own.sum(axis=0) for own in self.by_class(X)])
        self.centre = self.means.sum(axis=0) / len(y)
        self.means /= self.sizes[:, None]
        differs = (X[0] != X).any(axis=0)
        self.freedom = max(len(y) - training.n_classes, 1)
        for own, mean in zip(self.by_class(X), self.means, strict=True):
            own -= mean
        residuals = X
        squares = np.einsum("ij,ij->j", residuals, residuals)
        between = self.sizes @ (self.means - self.centre) ** 2
        overall = np.sqrt((squares + between) / len(y))
        # A column that varies only between classes is the best there can be: keep it.
        within = np.maximum(np.sqrt(squares / self.freedom), TOLERANCE * overall)
        varies = differs & (within > 0)
        self.weights = np.divide(1, within, out=np.zeros_like(within), where=varies)
        """Per column, 1 over its pooled within-class SD; 0 if it is constant."""
        self.residuals = np.multiply(residuals, self.weights, out=residuals)
        """Each row less its class's mean, in pooled SDs, in the order of classes."""

    def by_class(self, rows: np.ndarray) -> list[np.ndarray]:
        """Part rows that are in the order of `residuals`."""
        return [rows[a:b] for a, b in pairwise([0, *self.sizes.cumsum().tolist()])]

    @cached_property
    def axes(self) -> "Axes":
        """The principal axes of the pooled correlations."""
        varies = self.weights > 0
        if np.count_nonzero(varies) > len(self.residuals):
            means = (self.means - self.centre) * self.weights
            return _axes_in_span(self.residuals, self.freedom, means, varies)
        residuals = self.residuals if varies.all() else self.residuals[:, varies]
        correlation = residuals.T @ residuals / self.freedom
        np.fill_diagonal(correlation, 1)
        variances, own_axes = np.linalg.eigh(correlation)
        axes = np.zeros((len(self.weights), len(variances)))
        axes[varies] = own_axes
        return Axes(variances, axes)

    def on_axes(self, X: np.ndarray) -> np.ndarray:
        return self.axes.of_rows((X - self.centre) * self.weights)

    def on_columns(self, maps: np.ndarray) -> np.ndarray:
        """Return maps of points on the axes as maps of rows less `centre`."""
        return self.weights[:, None] * self.axes.as_columns(maps)

    def discriminants(self, shrinkage: float) -> tuple[np.ndarray, np.ndarray]:
        """Return LDA's slopes and intercepts, for rows less `centre`."""
        pulls, intercepts = self._pulls(shrinkage)
        return self.on_columns(pulls.T), intercepts

    def scores(self, points: np.ndarray) -> np.ndarray:
        """Return LDA's log scores, as `_SHRINKAGES` by points by classes."""
        pulls, intercepts = self._pulls(_SHRINKAGES[:, None, None])
        return points @ pulls.transpose(0, 2, 1) + intercepts[:, None]

    def _pulls(self, shrinkage: float | np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        means = self.on_axes(self.means)
        pulls = means * precisions(self.axes.variances, shrinkage)
        return pulls, self.log_priors - (pulls * means).sum(axis=-1) / 2


@dataclass(frozen=True)
class Axes:
    """Axes as mixtures of `rows`, which are fewer than the columns, or of these."""

    variances: np.ndarray
    mixtures: np.ndarray
    rows: np.ndarray | None = None

    def of_rows(self, X: np.ndarray) -> np.ndarray:
        return (X if self.rows is None else X @ self.rows.T) @ self.mixtures

    def as_columns(self, maps: np.ndarray) -> np.ndarray:
        mixed = self.mixtures @ maps
        return mixed if self.rows is None else self.rows.T @ mixed


def _axes_in_span(
    residuals: np.ndarray, freedom: int, means: np.ndarray, varies: np.ndarray
) -> Axes:
    """Return the correlations' axes within the span of the rows.

    Beyond it all classes have the same mean and spread, so no probability changes,
    and the cost grows with the columns rather than with their cube.
    """
    # A column that hardly varies within classes still has 1 on the diagonal.
    lacking = varies - np.einsum("ij,ij->j", residuals, residuals) / freedom
    columns = np.flatnonzero(lacking > TOLERANCE**2)
    within = len(residuals) + len(columns)
    rows = np.zeros((within + len(means), len(lacking)))
    np.divide(residuals, np.sqrt(freedom), out=rows[: len(residuals)])
    rows[np.arange(len(residuals), within), columns] = np.sqrt(lacking[columns])
    variances, own = axes_as_mixtures(rows[:within])
    rest = means - means @ rows[:within].T @ own @ own.T @ rows[:within]
    rows[within:] = rest / max(1, np.abs(rest).max())
    _, others = axes_as_mixtures(rows[within:])
    mixtures = np.zeros((len(rows), len(variances) + others.shape[1]))
    mixtures[:within, : len(variances)] = own
    mixtures[within:, len(variances) :] = others
    return Axes(np.pad(variances, (0, others.shape[1])), mixtures, rows)


def precisions(variances: np.ndarray, shrinkage: float | np.ndarray) -> np.ndarray:
    """Return 1 over each axis's shrunk variance, or 0 if it has none."""
    shrunk = (1 - shrinkage) * variances + shrinkage
    return 1 / np.where(shrunk > TOLERANCE**2, shrunk, np.inf)


def inner_folds(
    training: Training, rng: np.random.Generator
) -> Iterator[tuple[Moments, np.ndarray, np.ndarray]]:
    """Yield the other rows' moments, the held-out rows on their axes, and classes."""
    for others, X, y in inner.held_out(training, folds=5, enough=2000, rng=rng):
        moments = Moments(others)
        yield moments, moments.on_axes(X), y


def best_correlation_shrinkage(training: Training, rng: np.random.Generator) -> float:
    """Return the shrinkage of the pooled correlations under which LDA does best."""
    scored = ((own.scores(points), y) for own, points, y in inner_folds(training, rng))
    return inner.least_brier(_SHRINKAGES, scored)
