"""Rough costs of steps. They set cluster resources and the progress bar, no result.

The figures are fitted to what benchmarks/past_one_machine.py measures on one core.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from kotilo.experiment.recipe import Learner, Recipe, Selector

MICRO = 1e-6
# These try all of their candidates on the distances of one pass.
TUNED_AT_ONCE = ("knn", "knn_weighted")
# Bytes per probability of the whole table, for the copies that a rule holds.
PER_PROBABILITY = {
    "fit": 40,
    "vary": 40,
    "average": 60,
    "assess": 60,
    "learn": 60,
    "model": 120,
}
# For the further processes that draw, and the photos that are open at once.
FOR_WORKERS_MB = {"render": 750, "measure": 4000}


@dataclass(frozen=True)
class Costs:
    """Times are in seconds, and `share` is that of the rows which train."""

    rows: int
    features: int
    classes: int

    @property
    def cells(self) -> float:
        """In millions."""
        return self.rows * self.features / 1e6

    @property
    def probabilities(self) -> float:
        """In millions."""
        return self.rows * self.classes / 1e6

    @property
    def loading(self) -> float:
        return 0.05 * self.cells

    def standardizing(self, share: float) -> float:
        return 0.14 * self.cells * share

    def averaging(self, members: int, share: float) -> float:
        return (0.04 + 0.02 * members) * self.probabilities * (1 - share)

    @property
    def assessing(self) -> float:
        """What the final model and its checks take besides their fits."""
        return self.probabilities

    def memory_mb(self, rule: str, modules: Iterable[str] = ()) -> int:
        """Room for the libraries, copies of the table, and the methods in `modules`."""
        methods = {module.rpartition(".")[2] for module in modules}
        size = (
            1000 + 60 * self.cells + PER_PROBABILITY.get(rule, 4) * self.probabilities
        )
        size += FOR_WORKERS_MB.get(rule, 0)
        if "forest" in methods:
            size += self.rows / 150 + 16 * self.probabilities
        if "svm" in methods:
            size += 300 + 24 * self.probabilities
        return math.ceil(size)

    def fit(self, learner: Learner, share: float) -> float:
        """Return the time to tune, fit and test on one split."""
        each = [self._once(learner.method, c, share) for c in learner.candidates]
        if len(each) == 1:
            return each[0]
        trying = max(each) if learner.method in TUNED_AT_ONCE else sum(each)
        return max(each) + trying * (learner.folds - 1)

    def selection(self, selector: Selector, share: float) -> float:
        p, k = self.features, self.classes
        if selector.selection == "stepwise_logit":
            per_row = 0.06 * p * p * k
        else:
            per_row = 0.02 * p * k * min(p, 3 + k / 3)
        return selector.runs * (0.003 + MICRO * self.rows * share * per_row)

    def recipe(self, recipe: Recipe, share: float) -> float:
        selecting = self.selection(recipe.selector, share) if recipe.selector else 0
        return selecting + sum(self.fit(each, share) for each in recipe.learners)

    def _once(self, method: str, settings: dict[str, Any], share: float) -> float:
        scaling_and_storing = 0.02 * self.cells + 0.035 * self.probabilities
        learning = self.rows * share * self._per_row(method, settings, share)
        return 0.005 + scaling_and_storing + MICRO * learning

    def _per_row(self, method: str, settings: dict[str, Any], share: float) -> float:
        """Return the microseconds per training row, testing included."""
        p, k, training = self.features, self.classes, max(self.rows * share, 2)
        hidden = settings.get("hidden")
        match method:
            case "majority":
                return 0
            case "lda":
                return 2
            case "naive_bayes" | "logit":
                return 0.003 * p * k
            case "qda":
                return 0.0001 * p * p * k * (1 + 7000 / training)
            case "network":
                return 0.026 * (hidden or 30) * (p + k)
            case "backprop":
                units = hidden if isinstance(hidden, int) else (p + k) / 2
                return (
                    (36 + 0.045 * units * (p + k)) * settings.get("epochs", 500) / 500
                )
            case "logit_newton":
                return 0.0015 * ((p + 1) * (k - 1)) ** 2
            case "forest":
                per_level = 4 + 1.8 * math.sqrt(p) + 0.27 * k
                per_row = per_level * math.log2(training) + 80_000 / training
                return per_row * settings.get("trees", 150) / 150
            case "knn" | "knn_weighted":
                tested = self.rows * max(1 - share, 0.3)
                return 30 + (0.003 + 0.00003 * p) * tested
            case "svm":
                return 30 + 0.06 * k * k + 0.02 * training
        return p * (10 + k)  # An imported classifier, of which nothing is known.
