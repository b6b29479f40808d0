"""What LDA, QDA and naive Bayes estimate alike."""

from dataclasses import dataclass

import numpy as np

# R's tolerance: a relative standard deviation below it counts as none.
TOLERANCE = 1e-4


@dataclass(frozen=True)
class Moments:
    """The classes' sizes and means, and the rows' spread around them."""

    sizes: np.ndarray
    means: np.ndarray
    weights: np.ndarray
    """Per column, 1 over its pooled within-class SD; 0 if it is constant."""
    residuals: np.ndarray
    """Each row less its class's mean, times `weights`."""

    @classmethod
    def of(cls, X: np.ndarray, y: np.ndarray, n_classes: int) -> "Moments":
        sizes = np.bincount(y, minlength=n_classes)
        means = np.stack([X[y == code].mean(axis=0) for code in range(n_classes)])
        residuals = X - means[y]
        within = np.sqrt((residuals**2).sum(axis=0) / max(len(y) - n_classes, 1))
        # A column that varies only between classes is the best there can be: keep it.
        within = np.maximum(within, TOLERANCE * X.std(axis=0))
        varies = (np.ptp(X, axis=0) > 0) & (within > 0)
        weights = np.divide(1, within, out=np.zeros_like(within), where=varies)
        return cls(sizes, means, weights, residuals * weights)

    @property
    def log_priors(self) -> np.ndarray:
        return np.log(self.sizes / self.sizes.sum())

    def axes(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the pooled correlation's eigenvalues and, as columns, eigenvectors."""
        freedom = max(len(self.residuals) - len(self.sizes), 1)
        correlation = self.residuals.T @ self.residuals / freedom
        np.fill_diagonal(correlation, 1)
        variances, axes = np.linalg.eigh(correlation)
        return np.maximum(variances, 0), axes
