"""The steps of the comparison and of the thesis's further analyses."""

from collections.abc import Sequence
from typing import Any

from kotilo.errors import UserError
from kotilo.plan.fits import FitPlanner, learner_modules, recipe_modules, span
from kotilo.plan.recipes import Experiment, Resolver
from kotilo.plan.steps import Step
from kotilo.study.effort import blocks

SUBSET_SPLITS = 20
SUBSETS_PER_JOB = 250


def comparison(
    fits: FitPlanner, experiments: Sequence[Experiment], repeats: int, what: str
) -> Step:
    """Return the step that scores, ranks and tests experiments on shared splits."""
    inputs: dict[str, Step | list[Step]] = {"specimens": fits.specimens}
    selections: dict[str, list[Step]] = {}
    for number, experiment in enumerate(experiments):
        inputs[f"fits_{number}"] = fits.predictions(experiment, repeats)
        steps = (fits.selection(experiment, block) for block in fits.blocks(repeats))
        if distinct := {step.path: step for step in steps if step}:
            selections[experiment.variables] = list(distinct.values())
    inputs |= {f"selected_{n}": steps for n, steps in enumerate(selections.values())}
    listed = [
        {
            "method": each.method,
            "variables": each.variables,
            "experiment": each.name,
            "optimistic": each.optimistic,
        }
        for each in experiments
    ]
    return fits.steps.add(
        "aggregate",
        f"scoring {what}",
        inputs,
        {"experiments": listed, "selections": list(selections), **fits.common},
        len(experiments) * (0.1 + fits.costs.rows * (repeats + 100) / 1e7),
    )


def duel(fits: FitPlanner, names: Resolver) -> Step | None:
    if not (settings := fits.study.duel):
        return None
    pair = [
        names.experiment(side.method, side.variables, f"duel.{place}")
        for place, side in (("first", settings.first), ("second", settings.second))
    ]
    if pair[0].name == pair[1].name:
        raise UserError(f"duel: both sides are {pair[0].name}. Name two models.")
    return comparison(fits, pair, settings.repeats, "the duel")


def sweeps(fits: FitPlanner, names: Resolver, repeats: int) -> list[Step]:
    curves = []
    for name, sweep in fits.study.sweeps.items():
        place = f"sweeps.{name}"
        experiment = names.experiment(sweep.method, sweep.variables, place)
        learners = [
            names.learner(sweep.method, place, {sweep.setting: value})
            for value in sweep.values
        ]
        seconds = sum(fits.costs.fit(learner, fits.share) for learner in learners)
        what = f"sweeping {sweep.setting} of {experiment.name}"
        trials = _trials(
            fits,
            experiment,
            (sweep.repeats or repeats, repeats),
            {"learners": learners},
            (what, seconds),
        )
        about = {"name": name, "experiment": experiment.name, "setting": sweep.setting}
        task = {"kind": "sweep", "about": about, "values": sweep.values}
        curves.append(fits.curve(what, trials, task))
    return curves


def subsets(fits: FitPlanner, names: Resolver, repeats: int) -> Step | None:
    if not (settings := fits.study.subsets):
        return None
    experiment = names.experiment(settings.method, "all", "subsets.method")
    # On average a subset has half of the variables.
    seconds = fits.costs.recipe(experiment.recipe, fits.share) / 2
    what = f"fitting {experiment.name} on random subsets"
    task = {"subsets": settings.count, **fits.common}
    trials = []
    for part in blocks(settings.count, SUBSETS_PER_JOB, grow=False):
        own = {"learners": experiment.recipe.learners, "part": [part.start, part.stop]}
        trials += _trials(
            fits,
            experiment,
            (settings.repeats or min(repeats, SUBSET_SPLITS), repeats),
            own | task,
            (what, seconds * len(part)),
        )
    about = {"experiment": experiment.name}
    return fits.curve(what, trials, {"kind": "subsets", "about": about, **task})


def _trials(
    fits: FitPlanner,
    experiment: Experiment,
    repeats: tuple[int, int],
    task: dict[str, Any],
    work: tuple[str, float],
) -> list[Step]:
    """Return the jobs that try variants.

    `repeats` are their own and the comparison's, whose blocks they share. `work` is
    a description, and the seconds per split.
    """
    steps = []
    for block in fits.blocks(max(repeats)):
        if used := range(block.start, min(block.stop, repeats[0])):
            common = {"columns": experiment.recipe.columns, "splits": len(used)}
            step = fits.steps.add(
                "vary",
                f"{work[0]}, {span(used)}",
                fits.inputs(experiment, block),
                task | common | fits.common,
                work[1] * len(used),
                learner_modules(task["learners"]),
            )
            steps.append(step)
    return steps


def exploration(fits: FitPlanner, names: Resolver) -> Step | None:
    task: dict[str, Any] = {}
    if explore := fits.study.explore:
        task["explore"] = {
            "pairs": [names.features(p, "explore.pairs", True) for p in explore.pairs],
            "matrix": names.features(explore.matrix, "explore.matrix", True),
        }
        for named in (*task["explore"]["pairs"], task["explore"]["matrix"]):
            if len(set(named)) == 1:
                raise UserError(
                    f"explore: {named[0]!r} needs another to be plotted with."
                )
    if neighbours := fits.study.neighbours:
        pair = names.features(neighbours.query, "neighbours.query", True)
        if len(set(pair)) == 1:
            raise UserError("neighbours.query names one variable. Name two.")
        query = list(zip(pair, neighbours.query.values(), strict=True))
        task["neighbours"] = {"query": query, "k": neighbours.k}
    if not task:
        return None
    inputs = {"specimens": fits.specimens}
    seconds = 0.5 + fits.costs.cells
    return fits.steps.add("explore", "summarizing the data", inputs, task, seconds)


def fits_to_show(fits: FitPlanner, experiments: Sequence[Experiment]) -> list[Step]:
    """Return fits to all rows: each Newton logit's, and one network's for drawing."""
    shown = [each for each in experiments if each.kind == "logit_newton"]
    if fits.study.explore:
        networks = [each for each in experiments if each.kind == "network"]
        # Few inputs make a diagram that can be read.
        shown += sorted(networks, key=lambda each: each.variables == "all")[:1]
    return [
        fits.steps.add(
            "weights",
            f"fitting {each.name} to all rows",
            {"specimens": fits.specimens},
            {"experiment": each.name, "recipe": each.recipe, **fits.common},
            fits.costs.recipe(each.recipe, 1),
            recipe_modules(each.recipe),
        )
        for each in shown
    ]
