"""Fits to all rows: each Newton logit's, and one network's for drawing."""

from kotilo.plan.analyses.contract import Analysis, Planners
from kotilo.plan.steps import Step
from kotilo.plan.tasks.fitting import CoefficientsTask


def plan(given: Planners) -> list[Step]:
    fits, seed = given.fits, given.fits.study.splits.seed
    # Nobody could read a coefficient of a learned feature.
    measured = [each for each in given.experiments if each.recipe.inputs == "measured"]
    shown = [each for each in measured if each.kind == "logit_newton"]
    if fits.study.explore:
        networks = [each for each in measured if each.kind == "network"]
        # Few inputs make a diagram that can be read.
        shown += sorted(networks, key=lambda each: each.variables == "all")[:1]
    return [
        fits.steps.add(
            CoefficientsTask(experiment=each.name, recipe=each.recipe, seed=seed),
            f"fitting {each.name} to all rows",
            [fits.specimens],
            fits.costs.recipe(each.recipe, 1),
        )
        for each in shown
    ]


ANALYSIS = Analysis("coefficients", plan)
