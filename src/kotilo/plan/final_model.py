"""The steps that depend on the ranking. Each makes the choice inside its own job."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from kotilo.errors import UserError, nearest
from kotilo.methods.lookup import is_savable
from kotilo.plan.fits import FitPlanner, recipe_modules
from kotilo.plan.recipes import BASELINE, Experiment
from kotilo.plan.steps import Step
from kotilo.plan.survey import Survey
from kotilo.study.effort import Effort
from kotilo.study.settings import Study

Inputs = dict[str, Step | list[Step] | None]


def candidates(study: Study, experiments: Sequence[Experiment]) -> list[Experiment]:
    """Return the experiments that may become the model."""
    found = list(experiments)
    settings = study.model.model_dump() if study.model else {}
    named = {key: settings[key] for key in ("method", "variables") if settings.get(key)}
    for key, name in named.items():
        compared = [getattr(each, key) for each in found]
        if name not in compared:
            raise UserError(
                f"model.{key}: {name!r} is not among those compared. "
                + nearest(name, compared)
            )
        found = [each for each in found if getattr(each, key) == name]
    usable = [
        each
        for each in found
        if not each.optimistic
        and all(is_savable(learner.method) for learner in each.recipe.learners)
    ]
    if named and not usable:
        raise UserError(
            f"model: {found[0].name} cannot become the model, as it is optimistic or "
            "given by an import path. Name another, or leave the choice to the ranking."
        )
    only_baseline = all(each.kind == BASELINE for each in usable)
    return [] if only_baseline and len(found) > len(usable) else usable


@dataclass(frozen=True)
class ModelPlanner:
    fits: FitPlanner
    effort: Effort
    ranking: Step
    candidates: Sequence[Experiment]

    def model(self, survey: Survey) -> Step | None:
        study = self.fits.study
        if not study.model or not self.candidates:
            return None
        folds, repeats = self.effort.model_folds, self.effort.model_repeats
        if 0 < survey.profile.groups <= folds:
            repeats = 1  # Each group is a fold, however they are dealt.
        inputs: Inputs = {"measured": survey.measure}
        inputs["new"] = [self._held_out(repeat, True) for repeat in range(repeats)]
        if survey.profile.group:
            inputs["familiar"] = [self._held_out(0, False)]
        origin = {
            "source": survey.profile.source,
            "sha256": survey.sha256,
            "label": "",
            "merge": study.data.merge,
            "missing": study.data.missing,
        }
        task = {"origin": origin, "accuracy": study.model.accuracy}
        return self._add("model", "training the model", task, 1.5, inputs)

    def learning_curve(self) -> Step | None:
        if not self.fits.study.learning_curve or not self.candidates:
            return None
        what, repeats = "drawing learning curves", self.effort.learning_curves
        size = max(self.effort.block // 20, 1)
        trials = [
            self._add("learn", what, {"block": [a, min(a + size, repeats)]}, 2 * size)
            for a in range(0, repeats, size)
        ]
        return self.fits.curve(what, trials, {"kind": "learning"})

    def _held_out(self, repeat: int, grouped: bool) -> Step:
        folds = self.effort.model_folds
        task = {"folds": folds, "repeat": repeat, "grouped": grouped}
        return self._add("assess", "cross-validating the model", task, folds - 1)

    def _add(
        self,
        rule: str,
        description: str,
        task: dict[str, Any],
        whole_fits: float,
        inputs: Inputs | None = None,
    ) -> Step:
        recipes = {each.name: each.recipe for each in self.candidates}
        slowest = max(self.fits.costs.recipe(each, 1) for each in recipes.values())
        return self.fits.steps.add(
            rule,
            description,
            {
                "specimens": self.fits.specimens,
                "ranking": self.ranking,
                **(inputs or {}),
            },
            {"candidates": recipes, **self.fits.common, **task},
            whole_fits * slowest + self.fits.costs.assessing,
            [name for recipe in recipes.values() for name in recipe_modules(recipe)],
        )
