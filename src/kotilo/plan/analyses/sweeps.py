"""The error at each value of a setting."""

from typing import Any

from kotilo.plan.analyses.contract import Analysis, Planners, Scale
from kotilo.plan.steps import Step
from kotilo.plan.tasks.fitting import SweepTask
from kotilo.plan.tasks.summarizing import SummarizeTask


def plan(given: Planners) -> list[Step]:
    fits, curves = given.fits, []
    for name, sweep in fits.study.sweeps.items():
        place = f"sweeps.{name}"
        experiment = given.names.experiment(sweep.method, sweep.variables, place)
        learners = [
            given.names.learner(sweep.method, place, {sweep.setting: value})
            for value in sweep.values
        ]
        splits = sweep.repeats or fits.effort.splits
        task = SweepTask(learners=learners, splits=splits, **fits.common(experiment))
        what = f"sweeping {sweep.setting} of {experiment.name}"
        seconds = fits.costs.sweep(learners, fits.share)
        about = {"name": name, "experiment": experiment.name, "setting": sweep.setting}
        summary = SummarizeTask(
            function="kotilo.analysis.curves:sweep",
            tables=("trials",),
            arguments={"values": sweep.values, "about": about},
        )
        trials = fits.trials(experiment, task, what, seconds)
        curves.append(fits.summary(summary, what, trials))
    return curves


def full(scale: Scale) -> dict[str, Any]:
    hidden = {"method": "network", "setting": "hidden", "values": "1..14"}
    selected = {"values": "1..62", "variables": "stepwise_lda"}
    sweeps: dict[str, dict[str, Any]] = {
        "hidden": {
            **hidden,
            "repeats": scale.splits if scale.small else scale.few_splits,
        },
        "hidden_selected": {**hidden, **selected, "repeats": scale.few_splits},
        "k": {"method": "knn", "setting": "k", "values": "1..30"},
    }
    return {n: s for n, s in sweeps.items() if s["method"] not in scale.too_heavy}


ANALYSIS = Analysis("sweeps", plan, full, "The error at each value of a setting.")
