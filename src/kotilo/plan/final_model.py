"""The steps that depend on the ranking. Each makes the choice inside its own job."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from kotilo.core.errors import UserError, nearest
from kotilo.core.facts import Fact
from kotilo.experiment.recipe import Experiment
from kotilo.methods.lookup import is_savable
from kotilo.plan.codes import Doing, PlanFault
from kotilo.plan.fits import FitPlanner
from kotilo.plan.preview import Preview
from kotilo.plan.recipes import BASELINE
from kotilo.plan.steps import Step, keys
from kotilo.plan.tasks.summarizing import (
    AssessTask,
    BestMethodTask,
    ModelTask,
    Situation,
)
from kotilo.study.settings import Study


def candidates(study: Study, experiments: Sequence[Experiment]) -> list[Experiment]:
    """Return the experiments that may become the model."""
    found = list(experiments)
    settings = study.model.model_dump() if study.model else {}
    named = {key: settings[key] for key in ("method", "variables") if settings.get(key)}
    for key, name in named.items():
        compared = [getattr(each, key) for each in found]
        if name not in compared:
            advice = nearest(name, compared)
            raise UserError(PlanFault.NOT_COMPARED(key=key, name=name, advice=advice))
        found = [each for each in found if getattr(each, key) == name]
    usable = [
        each
        for each in found
        if not each.optimistic
        and all(is_savable(learner.method) for learner in each.recipe.learners)
    ]
    if named and not usable:
        raise UserError(PlanFault.CANNOT_BE_MODEL(experiment=found[0].name))
    only_baseline = all(each.kind == BASELINE for each in usable)
    return [] if only_baseline and len(found) > len(usable) else usable


@dataclass(frozen=True)
class BestMethodPlanner:
    fits: FitPlanner
    ranking: Step
    candidates: Sequence[Experiment]

    @property
    def common(self) -> dict[str, Any]:
        recipes = {each.name: each.recipe for each in self.candidates}
        return {"candidates": recipes, "seed": self.fits.study.splits.seed}

    def add(
        self,
        task: BestMethodTask,
        doing: Fact,
        fits: float,
        share: float,
        needs: Sequence[Step] = (),
    ) -> Step:
        """Add a step that takes as long as so many fits to a share of the rows."""
        costs = self.fits.costs
        slowest = max(costs.recipe(each.recipe, share) for each in self.candidates)
        needs = [self.fits.specimens, self.ranking, *needs]
        return self.fits.steps.add(task, doing, needs, fits * slowest + costs.assessing)

    def model(self, seen: Preview) -> list[Step]:
        study, effort, data = self.fits.study, self.fits.effort, seen.data
        if not study.model or not self.candidates:
            return []
        repeats = effort.model_repeats
        if 0 < seen.profile.groups <= effort.model_folds:
            repeats = 1  # Each group is a fold, however they are dealt.
        held_out: dict[Situation, list[Step]] = {
            "new": [self._held_out(n, grouped=True) for n in range(repeats)]
        }
        if seen.profile.group:
            held_out["familiar"] = [self._held_out(0, grouped=False)]
        # The model takes from measured photos how to measure new ones.
        photos = dict.fromkeys(keys(data.measure), "")
        if data.named and not photos:
            batches = (batch for batch in data.named.batches if batch.measured)
            photos = {batch.measured: f"{batch.name}: " for batch in batches}
        task = ModelTask(
            photos=photos,
            held_out={situation: keys(steps) for situation, steps in held_out.items()},
            accuracy=study.model.accuracy,
            weights=data.weights.file,
            unlabelled=list(study.data.unlabelled or ()),
            **study.data.model_dump(include={"merge", "missing"}),
            **self.common,
        )
        measured = data.measure or data.batches
        needs = [step for steps in (measured, *held_out.values()) for step in steps]
        return [self.add(task, Doing.TRAINING(), 1, 1, needs)]

    def _held_out(self, repeat: int, grouped: bool) -> Step:
        folds = self.fits.effort.model_folds
        task = AssessTask(folds=folds, repeat=repeat, grouped=grouped, **self.common)
        return self.add(task, Doing.ASSESSING(), folds, 1 - 1 / folds)
