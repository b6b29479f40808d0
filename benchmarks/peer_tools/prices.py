"""Count a finished study's fits from its plan, and price them in the peers' time."""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from kotilo.experiment.variants import draw_subsets
from kotilo.plan.steps import Plan, Step
from kotilo.store import cache

PEERS = {
    "network": "nnet",
    "backprop": "Weka",
    "logit": "multinom",
    "logit_newton": "vglm",
    "stepwise_lda": "stepclass",
}


class Fit(NamedTuple):
    method: str
    variables: int = 0
    hidden: int = 0


def count_fits(plan: Plan, out: Path, features: int) -> Counter[Fit]:
    """Count each fit once, even if several analyses use it."""
    steps = plan.steps.values()
    return Counter(fit for step in steps for fit in _fits(step, plan, out, features))


def _fits(step: Step, plan: Plan, out: Path, features: int) -> Iterator[Fit]:
    task = step.task
    if step.rule in ("assess", "model", "coefficients"):
        yield from [Fit("final model and diagrams")] * task.get("folds", 1)
    if step.rule not in ("select_variables", "fit", "sweep", "subsets"):
        return
    needs = {plan.steps[path].rule: path for path in step.needs}
    if selected := needs.get("select_variables"):
        widths = cache.read(out / selected, "selected")["features"].map(len).tolist()
    else:
        block = range(*plan.steps[needs["splits"]].task["block"])
        widths = [len(task["columns"] or range(features))] * len(block)
    widths = widths[: task.get("splits")]
    if step.rule == "subsets":
        sets = draw_subsets(features, task["count"], task["seed"])
        widths = [len(each) for each in sets[slice(*task["part"])]] * len(widths)
    if step.rule == "select_variables":
        yield from (Fit(task["selector"]["selection"], width) for width in widths)
        return
    for learner in task.get("learners") or [task["learner"]]:
        [settings] = learner["candidates"]
        hidden = settings["hidden"] if learner["method"] == "network" else 0
        yield from (Fit(learner["method"], width, hidden) for width in widths)


@dataclass(frozen=True)
class Prices:
    seconds: dict[Fit, float]
    """The peers' measured time for one fit on the simulated table."""

    @classmethod
    def read(cls, path: Path) -> "Prices":
        rows = json.loads(path.read_bytes())["rows"]
        seconds = {}
        for row in rows:
            if row["table"] == "simulated" and PEERS.get(row["method"]) == row["peer"]:
                size = row["variables"], row["settings"].get("hidden", 0)
                seconds[Fit(row["method"], *size)] = row["peer_seconds"]
        measured = {fit.method for fit in seconds}
        if missing := [peer for m, peer in PEERS.items() if m not in measured]:
            raise ValueError(f"it has no times of {', '.join(missing)}")
        return cls(seconds)

    def of(self, fit: Fit) -> float:
        """Interpolate along the better measured axis; no peer means no price."""
        if fit.method not in PEERS or not fit.variables:
            return 0.0
        known = {f: s for f, s in self.seconds.items() if f.method == fit.method}
        if fit in known:
            return known[fit]
        by_units = {f.hidden: s for f, s in known.items() if f[:2] == fit[:2]}
        by_width = {f.variables: s for f, s in known.items() if f.hidden == fit.hidden}
        axes = (by_units, fit.hidden), (by_width, fit.variables)
        for points, at in sorted(axes, key=lambda axis: -len(axis[0])):
            if points and at >= min(points) > 0:
                # Times grow as powers. Beyond the largest size, its price stands.
                sizes, seconds = np.log(sorted(points.items())).T
                return float(np.exp(np.interp(np.log(at), sizes, seconds)))
        return 0.0
