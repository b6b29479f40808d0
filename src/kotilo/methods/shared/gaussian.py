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
        residuals = X - self.means[y]
        within = np.sqrt(np.einsum("ij,ij->j", residuals, residuals) / self.freedom)
        # A column that varies only between classes is the best there can be: keep it.
        within = np.maximum(within, TOLERANCE * X.std(axis=0))
        varies = (np.ptp(X, axis=0) > 0) & (within > 0)
        self.weights = np.divide(1, within, out=np.zeros_like(within), where=varies)
        """Per column, 1 over its pooled within-class SD; 0 if it is constant."""
        self.residuals = np.multiply(residuals, self.weights, out=residuals)
        """Each row less its class's mean, in pooled standard deviations."""

    @cached_property
    def _spectrum(self) -> tuple[np.ndarray, np.ndarray]:
        residuals = self.residuals[:, self.weights > 0]
        correlation = residuals.T @ residuals / self.freedom
        np.fill_diagonal(correlation, 1)
        variances, own_axes = np.linalg.eigh(correlation)
        axes = np.zeros((len(self.weights), len(variances)))
        axes[self.weights > 0] = own_axes
        return variances, axes

    def whitener(self, shrinkage: float) -> np.ndarray:
        """Return the map that gives `residuals` the identity as shrunk covariance.

        Directions without variance are dropped.
        """
        variances, axes = self._spectrum
        variances = (1 - shrinkage) * variances + shrinkage
        kept = variances > TOLERANCE**2
        return axes[:, kept] / np.sqrt(variances[kept])

    def discriminants(self, shrinkage: float) -> tuple[np.ndarray, np.ndarray]:
        """Return LDA's slopes and intercepts, for rows less `centre`."""
        whiten = self.weights[:, None] * self.whitener(shrinkage)
        means = (self.means - self.centre) @ whiten
        return whiten @ means.T, self.log_priors - np.square(means).sum(axis=1) / 2


def best_correlation_shrinkage(training: Training, rng: np.random.Generator) -> float:
    """Return the shrinkage of the pooled correlations under which LDA does best."""

    def scores(rows: Training, X: np.ndarray) -> np.ndarray:
        moments = Moments(rows)
        centred, fits = X - moments.centre, map(moments.discriminants, _SHRINKAGES)
        return np.stack([centred @ slopes + offsets for slopes, offsets in fits])

    return inner.choose(_SHRINKAGES, scores, training, rng)
