"""The analyses that a study may add to its comparison, and what `--full` gives them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from kotilo.analysis.settings import IMPORTANCE_FOLDS, MOST_TESTED
from kotilo.core.errors import UserError
from kotilo.experiment.recipe import Experiment
from kotilo.plan.codes import Doing, PlanFault
from kotilo.plan.final_model import BestMethodPlanner
from kotilo.plan.fits import FitPlanner
from kotilo.plan.preview import Data
from kotilo.plan.recipes import Resolver
from kotilo.plan.steps import Step
from kotilo.plan.tasks.fitting import CoefficientsTask, SubsetsTask, SweepTask
from kotilo.plan.tasks.summarizing import (
    AggregateTask,
    ImportanceTask,
    LearningCurveTask,
    OcclusionTask,
    PredictionsTask,
    SummarizeTask,
)
from kotilo.selection.registry import SELECTIONS
from kotilo.specimens.specimens import Profile
from kotilo.study import effort
from kotilo.study.settings import Study

ANALYSES = (
    *("explore", "discriminants", "neighbours", "predictions", "sweeps", "importance"),
    *("subsets", "coefficients", "duel", "learning_curve", "occlusion"),
)
"""Each names a method below and a section of the report, which keeps this order."""
SUBSET_SPLITS = 20
SUBSETS_PER_JOB = 250
SMALL_TABLE = 2500
OCCLUSION_SECONDS = 4
# Newton's method solves for all coefficients at once, in time cubic in their number.
MOST_COEFFICIENTS = 600


@dataclass(frozen=True)
class AnalysisPlanner:
    """An analysis returns the steps whose tables it shows, or none if it is off."""

    study: Study
    fits: FitPlanner
    best: BestMethodPlanner
    names: Resolver
    experiments: Sequence[Experiment]
    data: Data
    has_groups: bool

    def wanted(self) -> dict[str, list[Step]]:
        return {name: steps for name in ANALYSES if (steps := getattr(self, name)())}

    def explore(self) -> list[Step]:
        if not (settings := self.study.explore):
            return []
        pairs = [self._plotted(pair, "explore.pairs") for pair in settings.pairs]
        matrix = self._plotted(settings.matrix, "explore.matrix")
        task = SummarizeTask(
            function="kotilo.analysis.explore:explore",
            arguments={"settings": {"pairs": pairs, "matrix": matrix}},
        )
        return [self.fits.summary(task, Doing.EXPLORING())]

    def discriminants(self) -> list[Step]:
        if not self.study.discriminants:
            return []
        task = SummarizeTask(function="kotilo.analysis.discriminants:discriminants")
        return [self.fits.summary(task, Doing.DISCRIMINANTS())]

    def neighbours(self) -> list[Step]:
        if not (settings := self.study.neighbours):
            return []
        pair = self._plotted(list(settings.query), "neighbours.query")
        query = dict(zip(pair, settings.query.values(), strict=True))
        task = SummarizeTask(
            function="kotilo.analysis.explore:neighbours",
            arguments={"settings": {"query": query, "k": settings.k}},
        )
        return [self.fits.summary(task, Doing.NEIGHBOURS())]

    def predictions(self) -> list[Step]:
        steps, ranking = self.fits.steps, self.best.ranking
        shared = set(PredictionsTask.model_fields)
        task = PredictionsTask(**ranking.read(AggregateTask).model_dump(include=shared))
        needs = [ranking, *(steps.by_path[path] for path in ranking.needs)]
        needs = [step for step in needs if not step.rule.startswith("select")]
        return [steps.add(task, Doing.PREDICTIONS(), needs, ranking.seconds / 4)]

    def sweeps(self) -> list[Step]:
        fits, curves = self.fits, []
        for name, sweep in self.study.sweeps.items():
            place = f"sweeps.{name}"
            experiment = self.names.experiment(sweep.method, sweep.variables, place)
            learners = [
                self.names.learner(sweep.method, place, {sweep.setting: value})
                for value in sweep.values
            ]
            splits = sweep.repeats or fits.effort.splits
            task = SweepTask(
                learners=learners, splits=splits, **fits.common(experiment)
            )
            swept = {"experiment": experiment.name, "setting": sweep.setting}
            summary = SummarizeTask(
                function="kotilo.analysis.curves:sweep",
                tables=("trials",),
                arguments={"values": sweep.values, "about": {"name": name, **swept}},
            )
            doing = Doing.SWEEPING(**swept)
            seconds = fits.costs.sweep(learners, fits.share)
            trials = fits.trials(experiment, task, doing, seconds)
            curves.append(fits.summary(summary, doing, trials))
        return curves

    def importance(self) -> list[Step]:
        if not (self.study.importance and self.study.model and self.best.candidates):
            return []
        task = ImportanceTask(rank_by=self.study.rank_by, **self.best.common)
        # A large table has enough test rows in its first folds, unless it has groups.
        folds = math.ceil(IMPORTANCE_FOLDS * min(MOST_TESTED / self.fits.costs.rows, 1))
        folds = IMPORTANCE_FOLDS if self.has_groups else folds
        share = 1 - 1 / IMPORTANCE_FOLDS
        return [self.best.add(task, Doing.SHUFFLING(), folds + 1, share)]

    def occlusion(self) -> list[Step]:
        study, photos, weights = self.study, self.data.measure, self.data.weights.file
        seeing = [e for e in self.best.candidates if e.recipe.inputs != "measured"]
        if weights is None or not (study.importance and photos and seeing):
            return []
        best = replace(self.best, candidates=seeing)
        task = OcclusionTask(data=study.data.path, weights=weights, **best.common)
        needs = [self.fits.specimens, best.ranking, *photos]
        return [self.fits.steps.add(task, Doing.OCCLUDING(), needs, OCCLUSION_SECONDS)]

    def subsets(self) -> list[Step]:
        fits, trials = self.fits, []
        if not (settings := self.study.subsets):
            return []
        experiment = self.names.experiment(settings.method, "all", "subsets.method")
        # On average a subset has half of the variables.
        seconds = fits.costs.recipe(experiment.recipe, fits.share) / 2
        doing = Doing.SUBSETS(experiment=experiment.name)
        for part in effort.blocks(settings.count, SUBSETS_PER_JOB, grow=False):
            task = SubsetsTask(
                learners=experiment.recipe.learners,
                splits=settings.repeats or min(fits.effort.splits, SUBSET_SPLITS),
                count=settings.count,
                part=(part.start, part.stop),
                **fits.common(experiment),
            )
            trials += fits.trials(experiment, task, doing, seconds * len(part))
        summary = SummarizeTask(
            function="kotilo.analysis.curves:subsets",
            tables=("trials",),
            arguments={"seed": self.study.splits.seed, "experiment": experiment.name},
        )
        return [fits.summary(summary, doing, trials)]

    def coefficients(self) -> list[Step]:
        """Fit each Newton logit to all rows, and one network for drawing."""
        seed = self.study.splits.seed
        # Nobody could read a coefficient of a learned feature.
        measured = [e for e in self.experiments if e.recipe.inputs == "measured"]
        shown = [each for each in measured if each.kind == "logit_newton"]
        if self.study.explore:
            networks = [each for each in measured if each.kind == "network"]
            # Few inputs make a diagram that can be read.
            shown += sorted(networks, key=lambda each: each.variables == "all")[:1]
        return [
            self.fits.steps.add(
                CoefficientsTask(experiment=each.name, recipe=each.recipe, seed=seed),
                Doing.FITTING_ALL_ROWS(experiment=each.name),
                [self.fits.specimens],
                self.fits.costs.recipe(each.recipe, 1),
            )
            for each in shown
        ]

    def duel(self) -> list[Step]:
        if not (settings := self.study.duel):
            return []
        pair = [
            self.names.experiment(side.method, side.variables, f"duel.{place}")
            for place, side in (("first", settings.first), ("second", settings.second))
        ]
        if pair[0].name == pair[1].name:
            raise UserError(PlanFault.DUEL_WITH_ITSELF(experiment=pair[0].name))
        return [self.fits.comparison(pair, settings.repeats, Doing.SCORING_DUEL())]

    def learning_curve(self) -> list[Step]:
        fits, best, trials = self.fits, self.best, []
        if not self.study.learning_curve or not best.candidates:
            return []
        doing, size = Doing.LEARNING_CURVES(), max(fits.effort.block // 20, 1)
        for block in effort.blocks(fits.effort.learning_curves, size, grow=False):
            task = LearningCurveTask(block=(block.start, block.stop), **best.common)
            trials.append(best.add(task, doing, 2 * size, 1))
        summary = SummarizeTask(
            function="kotilo.analysis.curves:learning", tables=("trials", "counts")
        )
        return [fits.summary(summary, doing, trials)]

    def _plotted(self, names: Sequence[str], place: str) -> list[str]:
        found = self.names.features(names, place, numbers_only=True)
        if len(set(found)) == 1:
            raise UserError(PlanFault.PLOTTED_ALONE(place=place, name=found[0]))
        return found


def with_every_analysis(given: Study, profile: Profile) -> Study:
    """Return the study with the analyses that it lacks; its own stay as they are."""
    rows = profile.specimens
    study = effort.with_methods_for(given, rows)
    config = study.model_dump(exclude_unset=True)
    methods = config.setdefault("methods", {name: {} for name in study.methods})
    coefficients = (len(profile.features) + 1) * (len(profile.classes) - 1)
    if "methods" not in study.model_fields_set and coefficients <= MOST_COEFFICIENTS:
        methods["logit_newton"] = {}
    sets: dict[str, dict] = {name: {} for name in [*study.variables, *SELECTIONS]}
    config["variables"] = sets | config.get("variables", {})

    splits, small = effort.effort_for(study, rows).splits, rows <= SMALL_TABLE
    few = min(splits, max(splits // 5, 3))
    many = max(min((10 if small else 2) * splits, 1000), splits)
    hidden = {"method": "network", "setting": "hidden", "repeats": few}
    sweeps: dict[str, dict] = {
        "hidden": hidden | {"values": "1..14", "repeats": splits if small else few},
        "hidden_selected": hidden | {"values": "1..62", "variables": "stepwise_lda"},
        "k": {"method": "knn", "setting": "k", "values": "1..30"},
    }
    heavy = effort.too_heavy(given, rows)
    sweeps = {name: s for name, s in sweeps.items() if s["method"] not in heavy}
    config["sweeps"] = sweeps | config.get("sweeps", {})
    full = {
        "explore": {},
        "neighbours": {},
        "subsets": {"count": 200 if small else 50, "repeats": few},
        "duel": {"first": "network", "second": "logit", "repeats": many},
        "learning_curve": {},
    }
    return Study.model_validate(full | config)
