"""Settings in, keyed steps out. The workflow's rules only look things up here."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from kotilo.data.meaning.specimens import Profile
from kotilo.plan import analyses, final_model
from kotilo.plan.costs import Costs
from kotilo.plan.fits import FitPlanner
from kotilo.plan.recipes import Experiment, Resolver
from kotilo.plan.steps import Plan, Steps
from kotilo.plan.survey import survey
from kotilo.study import effort
from kotilo.study.settings import Study

_BUNDLE = Path(__file__).parents[1] / "_bundle"
WORKFLOW = _BUNDLE if _BUNDLE.exists() else Path(__file__).parents[3]
"""The folder of the Snakefile: inside an installed package, or the checkout."""


def make_plan(study: Study, out: Path) -> tuple[Plan, Profile]:
    """Check the study against its data and return its steps, writing nothing."""
    steps = Steps(WORKFLOW / "workflow" / "scripts")
    data = survey(study, steps, out)
    profile = data.profile
    notice = effort.explain(study, profile.specimens)
    study = effort.with_methods_for(study, profile.specimens)
    amount = effort.effort_for(study, profile.specimens, len(profile.features))
    costs = Costs(profile.specimens, len(profile.features), len(profile.classes))
    steps.resize(costs.memory_mb)
    names = Resolver(study, profile, amount.tuning_folds)
    experiments = names.experiments()

    fits = FitPlanner(study, steps, costs, data.read, amount.block)
    ranking = analyses.comparison(fits, experiments, amount.splits, "the methods")
    ungrouped = None
    if profile.group_guessed:
        ungrouped = analyses.comparison(
            replace(fits, grouped=False), experiments, amount.splits, "random splits"
        )
    candidates = final_model.candidates(study, experiments)
    chosen = final_model.ModelPlanner(fits, amount, ranking, candidates)
    inputs = {
        "specimens": data.read,
        "measured": data.measure,
        "ranking": ranking,
        "ungrouped": ungrouped,
        "explored": analyses.exploration(fits, names),
        "weights": analyses.fits_to_show(fits, experiments),
        "sweeps": analyses.sweeps(fits, names, amount.splits),
        "subsets": analyses.subsets(fits, names, amount.splits),
        "duel": analyses.duel(fits, names),
        "learning": chosen.learning_curve(),
        "model": chosen.model(data),
    }
    task = {
        "settings": _as_run(study, amount),
        "experiments": [_described(each) for each in experiments],
        "sha256": data.sha256,
        "notice": notice,
        "fonts": _fonts("".join(profile.names)),
    }
    seconds = 5 + len(experiments) / 2 + 5 * bool(study.explore) + costs.cells / 2
    steps.add(
        "render",
        "writing the report",
        inputs,
        task,
        seconds,
        unkeyed={"folder": study.data.path},
    )
    predictions = {
        each.name: list(ranking.inputs[f"fits_{number}"])
        for number, each in enumerate(experiments)
    }
    plan = Plan(
        steps=steps.by_path, predictions=predictions, survey=data.cache, notice=notice
    )
    return plan, profile


def _as_run(study: Study, amount: effort.Effort) -> dict[str, Any]:
    """Return settings that give the same results anywhere: no folders, no blocks."""
    settings = study.model_dump(
        mode="json", exclude={"out": True, "splits": {"block"}}, exclude_none=True
    )
    for key in ("path", "metadata"):
        if key in settings["data"]:
            settings["data"][key] = Path(settings["data"][key]).name
    settings["corrections"] = [Path(name).name for name in study.corrections]
    settings |= study.entries()
    settings["splits"]["repeats"] = amount.splits
    settings["tuning"]["folds"] = amount.tuning_folds
    if study.model:
        settings["model"] |= {
            "folds": amount.model_folds,
            "repeats": amount.model_repeats,
        }
    if not Path(study.data.path).is_dir():
        del settings["photos"]
    return settings


def _fonts(names: str) -> list[str]:
    """Return the fonts that the names need, so that installing one redraws them."""
    # Latin letters need no search, nor the slow import.
    if max(names) < "\u0250":
        return []
    from kotilo.report.plots.fonts import families

    return families(names)


def _described(experiment: Experiment) -> dict[str, Any]:
    return {
        "name": experiment.name,
        "method": experiment.method,
        "variables": experiment.variables,
        "kind": experiment.kind,
        "recipe": experiment.recipe,
    }
