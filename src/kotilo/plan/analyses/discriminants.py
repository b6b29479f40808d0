"""The discriminant analysis of a taxonomic paper, and principal components."""

from kotilo.plan.analyses.contract import Analysis, Planners
from kotilo.plan.steps import Step
from kotilo.plan.tasks.summarizing import SummarizeTask


def plan(given: Planners) -> list[Step]:
    if not given.fits.study.discriminants:
        return []
    task = SummarizeTask(function="kotilo.analysis.discriminants:discriminants")
    return [given.fits.summary(task, "finding the discriminant axes")]


ANALYSIS = Analysis("discriminants", plan)
