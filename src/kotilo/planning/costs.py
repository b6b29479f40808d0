"""Rough costs of steps. They set cluster resources and the progress bar, no result."""

from dataclasses import dataclass

from kotilo.experiment.recipe import Learner, Recipe

# Seconds to fit and test per million training cells (rows times features), with
# ten classes, on one core.
PER_MILLION_CELLS = {
    "majority": 0.01,
    "lda": 0.3,
    "naive_bayes": 0.1,
    "qda": 1.0,
    "knn": 0.3,
    "knn_weighted": 0.3,
    "logit": 0.2,
    "network": 0.6,
    "svm": 1.2,
    "backprop": 4.0,
    "logit_newton": 8.0,
    "forest": 5.0,
}
OTHER_METHOD = 20.0
SELECTION = 2.0
# These compare rows with rows, which dominates above this many of them.
QUADRATIC_ABOVE = {"knn": 2000, "knn_weighted": 2000, "svm": 4000}


@dataclass(frozen=True)
class Costs:
    rows: int
    features: int
    classes: int

    @property
    def cells(self) -> float:
        """In millions."""
        return self.rows * self.features / 1e6

    @property
    def memory_mb(self) -> int:
        """Room for the libraries, copies of the table, and a forest's trees."""
        return int(1000 + 100 * self.cells + self.rows * self.classes / 2000)

    def fit(self, learner: Learner, share: float) -> float:
        """Return the seconds of one fit, tuning included, on a share of the rows."""
        seconds = PER_MILLION_CELLS.get(learner.method, OTHER_METHOD)
        seconds *= self.cells * share * (0.5 + self.classes / 20)
        if learner.method in QUADRATIC_ABOVE:
            seconds *= 1 + self.rows * share / QUADRATIC_ABOVE[learner.method]
        if len(learner.candidates) > 1:
            seconds *= 1 + len(learner.candidates) * (learner.folds - 1)
        return seconds

    def selection(self, share: float) -> float:
        return SELECTION * self.cells * share

    def recipe(self, recipe: Recipe, share: float) -> float:
        selecting = (
            self.selection(share) * recipe.selector.runs if recipe.selector else 0
        )
        return selecting + sum(self.fit(each, share) for each in recipe.learners)
