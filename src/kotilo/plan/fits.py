"""The steps from specimens to an experiment's predictions."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from kotilo.experiment.recipe import Learner, Recipe
from kotilo.methods import lookup as methods
from kotilo.plan.costs import Costs
from kotilo.plan.recipes import Experiment
from kotilo.plan.steps import Step, Steps
from kotilo.selection import lookup as selections
from kotilo.study import effort
from kotilo.study.settings import Study


@dataclass(frozen=True)
class FitPlanner:
    study: Study
    steps: Steps
    costs: Costs
    specimens: Step
    block: int
    grouped: bool = True

    @property
    def share(self) -> float:
        return 1 - self.study.splits.test_share

    @property
    def common(self) -> dict[str, int | bool]:
        return {"seed": self.study.splits.seed, "grouped": self.grouped}

    def blocks(self, repeats: int) -> list[range]:
        grow = self.study.splits.block is None
        return list(effort.blocks(repeats, self.block, grow))

    def predictions(self, experiment: Experiment, repeats: int) -> list[Step]:
        return [self._predict(experiment, block) for block in self.blocks(repeats)]

    def inputs(self, experiment: Experiment, block: range) -> dict[str, Step | None]:
        """Return what a job needs to fit the experiment on a block of splits."""
        return self._scaled(block) | {"selected": self.selection(experiment, block)}

    def selection(self, experiment: Experiment, block: range) -> Step | None:
        recipe = experiment.recipe
        if recipe.selector is None:
            return None
        once = experiment.optimistic
        seconds = self.costs.selection(recipe.selector, self.share)
        return self.steps.add(
            "choose",
            f"selecting {experiment.variables}, {'all rows' if once else span(block)}",
            {"specimens": self.specimens} if once else self._scaled(block),
            recipe.model_dump(exclude={"learners"}) | self.common,
            seconds * (2 if once else len(block)),
            _selector_modules(recipe),
        )

    def curve(self, description: str, trials: list[Step], task: dict[str, Any]) -> Step:
        """Return the step that summarizes the trials of many variants."""
        return self.steps.add(
            "curve", description, {"specimens": self.specimens, "trials": trials}, task
        )

    def _scaled(self, block: range) -> dict[str, Step | None]:
        settings = self.study.splits.model_dump(exclude={"repeats", "block"})
        splits = self.steps.add(
            "splits",
            f"drawing {span(block)}",
            {"specimens": self.specimens},
            {"settings": settings, "block": [block.start, block.stop], **self.common},
            self.costs.loading + self.costs.rows * len(block) / 1e6,
        )
        inputs: dict[str, Step | None] = {"specimens": self.specimens, "splits": splits}
        scalings = self.steps.add(
            "standardize",
            f"standardizing {span(block)}",
            inputs,
            {"settings": self.study.standardize},
            self.costs.loading + self.costs.standardizing(self.share) * len(block),
        )
        return inputs | {"scalings": scalings}

    def _predict(self, experiment: Experiment, block: range) -> Step:
        recipe = experiment.recipe
        on = "" if experiment.variables == "all" else f" on {experiment.variables}"
        fits = [
            self.steps.add(
                "fit",
                f"fitting {learner.method}{on}, {span(block)}",
                self.inputs(experiment, block),
                {"learner": learner, "columns": recipe.columns, **self.common},
                self.costs.loading + self.costs.fit(learner, self.share) * len(block),
                learner_modules([learner]),
            )
            for learner in recipe.learners
        ]
        if len(fits) == 1:
            return fits[0]
        # The members' fits are those of the comparison, so none is made twice.
        description = f"averaging{on}, {span(block)}"
        seconds = self.costs.averaging(len(fits), self.share) * len(block)
        return self.steps.add("average", description, {"members": fits}, {}, seconds)


def span(block: range) -> str:
    if len(block) == 1:
        return f"split {block.stop}"
    return f"splits {block.start + 1} to {block.stop}"


def learner_modules(learners: Iterable[Learner]) -> list[str]:
    names = []
    for learner in learners:
        names.append(methods.module_name(learner.method))
        if methods.is_import_path(learner.method):
            names.append(learner.method.rpartition(".")[0])
    return names


def recipe_modules(recipe: Recipe) -> list[str]:
    return learner_modules(recipe.learners) + _selector_modules(recipe)


def _selector_modules(recipe: Recipe) -> list[str]:
    if (selector := recipe.selector) is None:
        return []
    judge = learner_modules([selector.judge] if selector.judge else [])
    return [selections.module_name(selector.selection), *judge]
