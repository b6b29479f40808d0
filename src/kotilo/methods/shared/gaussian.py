"""What LDA, QDA and naive Bayes estimate alike."""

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
    def _spectrum(self) -> tuple[np.ndarray, np.ndarray]:
        varies = self.weights > 0
        residuals = self.residuals if varies.all() else self.residuals[:, varies]
        if residuals.shape[1] > len(residuals):
            means = ((self.means - self.centre) * self.weights)[:, varies]
            variances, own_axes = _spectrum_in_span(
                residuals / np.sqrt(self.freedom), means
            )
        else:
            correlation = residuals.T @ residuals / self.freedom
            np.fill_diagonal(correlation, 1)
            variances, own_axes = np.linalg.eigh(correlation)
        axes = np.zeros((len(self.weights), len(variances)))
        axes[varies] = own_axes
        return variances, axes

    @cached_property
    def _means_on_axes(self) -> np.ndarray:
        return ((self.means - self.centre) * self.weights) @ self._spectrum[1]

    def _precisions(self, shrinkage: float | np.ndarray) -> np.ndarray:
        """Return 1 over each axis's shrunk variance, or 0 if it has none."""
        variances = (1 - shrinkage) * self._spectrum[0] + shrinkage
        return 1 / np.where(variances > TOLERANCE**2, variances, np.inf)

    def whitener(self, shrinkage: float) -> np.ndarray:
        """Return the map that gives `residuals` the identity as shrunk covariance.

        Directions without variance are dropped.
        """
        precisions = self._precisions(shrinkage)
        kept = precisions > 0
        return self._spectrum[1][:, kept] * np.sqrt(precisions[kept])

    def discriminants(self, shrinkage: float) -> tuple[np.ndarray, np.ndarray]:
        """Return LDA's slopes and intercepts, for rows less `centre`."""
        pulls, intercepts = self._on_axes(shrinkage)
        return self.weights[:, None] * (self._spectrum[1] @ pulls.T), intercepts

    def scores(self, X: np.ndarray, shrinkages: np.ndarray) -> np.ndarray:
        """Return LDA's log scores, as shrinkages by rows by classes."""
        pulls, intercepts = self._on_axes(shrinkages[:, None, None])
        points = ((X - self.centre) * self.weights) @ self._spectrum[1]
        return points @ pulls.transpose(0, 2, 1) + intercepts[:, None]

    def _on_axes(self, shrinkage: float | np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        pulls = self._means_on_axes * self._precisions(shrinkage)
        return pulls, self.log_priors - (pulls * self._means_on_axes).sum(axis=-1) / 2


def _spectrum_in_span(
    residuals: np.ndarray, means: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the correlations' variances and axes within the span of the rows.

    Beyond it all classes have the same mean and spread, so no probability changes,
    and the cost grows with the columns rather than with their cube.
    """
    # A column that hardly varies within classes still has 1 on the diagonal.
    lacking = 1 - np.einsum("ij,ij->j", residuals, residuals)
    columns = np.flatnonzero(lacking > TOLERANCE**2)
    filling = np.zeros((len(columns), len(lacking)))
    filling[np.arange(len(columns)), columns] = np.sqrt(lacking[columns])
    variances, axes = principal_axes(np.vstack([residuals, filling]))
    rest = means - (means @ axes) @ axes.T
    _, others = principal_axes(rest / max(1, np.abs(rest).max()))
    return np.pad(variances, (0, others.shape[1])), np.hstack([axes, others])


def principal_axes(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the sums of squares and the axes of rows that are fewer than columns."""
    squares, mixtures = np.linalg.eigh(rows @ rows.T)
    kept = squares > TOLERANCE**2
    return squares[kept], rows.T @ (mixtures[:, kept] / np.sqrt(squares[kept]))


def best_correlation_shrinkage(training: Training, rng: np.random.Generator) -> float:
    """Return the shrinkage of the pooled correlations under which LDA does best."""
    return inner.choose(
        _SHRINKAGES, lambda rows, X: Moments(rows).scores(X, _SHRINKAGES), training, rng
    )
