"""What LDA, QDA and naive Bayes estimate alike."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kotilo.methods.contract import Training
from kotilo.methods.shared import inner

# R's tolerance: a relative standard deviation below it counts as none.
TOLERANCE = 1e-4
_SHRINKAGES = np.array([0.9, 0.6, 0.3, 0.1, 0.03, 0.01, 1e-3, 1e-4, 1e-6])


class Moments:
    """The classes' sizes and means, and the rows' spread around them."""

    def __init__(self, training: Training) -> None:
        X, y = training.X, training.y
        self.sizes = np.bincount(y, minlength=training.n_classes)
        self.log_priors = np.log(self.sizes / len(y))
        self.means = np.stack([X[y == k].mean(axis=0) for k in range(len(self.sizes))])
        self.centre = X.mean(axis=0)
        self.freedom = max(len(y) - training.n_classes, 1)
        residuals = self.means[y]
        np.subtract(X, residuals, out=residuals)
        squares = np.einsum("ij,ij->j", residuals, residuals)
        between = self.sizes @ (self.means - self.centre) ** 2
        overall = np.sqrt((squares + between) / len(y))
        # A column that varies only between classes is the best there can be: keep it.
        within = np.maximum(np.sqrt(squares / self.freedom), TOLERANCE * overall)
        varies = (X[0] != X).any(axis=0) & (within > 0)
        self.weights = np.divide(1, within, out=np.zeros_like(within), where=varies)
        """Per column, 1 over its pooled within-class SD; 0 if it is constant."""
        self.residuals = np.multiply(residuals, self.weights, out=residuals)
        """Each row less its class's mean, in pooled standard deviations."""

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

    def precisions(self, shrinkage: float | np.ndarray) -> np.ndarray:
        """Return 1 over each axis's shrunk variance, or 0 if it has none."""
        variances = (1 - shrinkage) * self.axes.variances + shrinkage
        return 1 / np.where(variances > TOLERANCE**2, variances, np.inf)

    def discriminants(self, shrinkage: float) -> tuple[np.ndarray, np.ndarray]:
        """Return LDA's slopes and intercepts, for rows less `centre`."""
        pulls, intercepts = self._pulls(shrinkage)
        return self.on_columns(pulls.T), intercepts

    def scores(self, X: np.ndarray, shrinkages: np.ndarray) -> np.ndarray:
        """Return LDA's log scores, as shrinkages by rows by classes."""
        pulls, intercepts = self._pulls(shrinkages[:, None, None])
        return self.on_axes(X) @ pulls.transpose(0, 2, 1) + intercepts[:, None]

    def _pulls(self, shrinkage: float | np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        means = self.on_axes(self.means)
        pulls = means * self.precisions(shrinkage)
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
    variances, own = _mixtures(rows[:within])
    rest = means - means @ rows[:within].T @ own @ own.T @ rows[:within]
    rows[within:] = rest / max(1, np.abs(rest).max())
    _, others = _mixtures(rows[within:])
    mixtures = np.zeros((len(rows), len(variances) + others.shape[1]))
    mixtures[:within, : len(variances)] = own
    mixtures[within:, len(variances) :] = others
    return Axes(np.pad(variances, (0, others.shape[1])), mixtures, rows)


def _mixtures(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    squares, mixtures = np.linalg.eigh(rows @ rows.T)
    kept = squares > TOLERANCE**2
    return squares[kept], mixtures[:, kept] / np.sqrt(squares[kept])


def principal_axes(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the sums of squares and the axes of rows that are fewer than columns."""
    squares, mixtures = _mixtures(rows)
    return squares, rows.T @ mixtures


def best_correlation_shrinkage(training: Training, rng: np.random.Generator) -> float:
    """Return the shrinkage of the pooled correlations under which LDA does best."""
    return inner.choose(
        _SHRINKAGES, lambda rows, X: Moments(rows).scores(X, _SHRINKAGES), training, rng
    )
