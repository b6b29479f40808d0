"""Which variables matter to the model's method."""

from kotilo.plan.analyses.contract import Analysis, Planners
from kotilo.plan.steps import Step
from kotilo.plan.tasks.best import ImportanceTask


def plan(given: Planners) -> list[Step]:
    study, best = given.fits.study, given.best
    if not (study.importance and study.model and best.candidates):
        return []
    task = ImportanceTask(rank_by=study.rank_by, **best.common)
    return [best.add(task, "shuffling the variables", 4)]


ANALYSIS = Analysis("importance", plan)
