"""The error on random sets of variables."""

from typing import Any

from kotilo.plan.analyses.contract import Analysis, Planners, Scale
from kotilo.plan.steps import Step
from kotilo.plan.tasks.fitting import SubsetsTask
from kotilo.plan.tasks.summarizing import SummarizeTask
from kotilo.study.effort import blocks

SPLITS = 20
SETS_PER_JOB = 250


def plan(given: Planners) -> list[Step]:
    fits, trials = given.fits, []
    if not (settings := fits.study.subsets):
        return []
    experiment = given.names.experiment(settings.method, "all", "subsets.method")
    # On average a subset has half of the variables.
    seconds = fits.costs.recipe(experiment.recipe, fits.share) / 2
    what = f"fitting {experiment.name} on random subsets"
    for part in blocks(settings.count, SETS_PER_JOB, grow=False):
        task = SubsetsTask(
            learners=experiment.recipe.learners,
            splits=settings.repeats or min(fits.effort.splits, SPLITS),
            count=settings.count,
            part=(part.start, part.stop),
            **fits.common(experiment),
        )
        trials += fits.trials(experiment, task, what, seconds * len(part))
    summary = SummarizeTask(
        function="kotilo.analysis.curves:subsets",
        tables=("trials",),
        arguments={"seed": fits.study.splits.seed, "experiment": experiment.name},
    )
    return [fits.summary(summary, what, trials)]


def full(scale: Scale) -> dict[str, Any]:
    return {"count": 200 if scale.small else 50, "repeats": scale.few_splits}


ANALYSIS = Analysis("subsets", plan, full, "The error on random sets of variables.")
