"""Everything that a study's steps left, as the report's sections take it."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from kotilo.analysis.doubtful import doubtful_labels
from kotilo.data.meaning.specimens import Profile, Specimens
from kotilo.experiment.recipe import Recipe
from kotilo.model.model import Card
from kotilo.report.plots.style import Palette
from kotilo.store import cache
from kotilo.study.settings import Study

Tables = dict[str, pd.DataFrame]


@dataclass(frozen=True)
class Results:
    """An analysis that the study leaves out has no tables."""

    study: Study
    settings: dict[str, Any]
    sha256: str
    notice: str
    experiments: pd.DataFrame
    """Indexed by name, in the study's order: method, variables, kind and recipe."""
    specimens: Specimens
    ranking: Tables
    ungrouped: Tables
    explored: Tables
    weights: list[Tables]
    sweeps: list[pd.DataFrame]
    subsets: Tables
    duel: Tables
    learning: Tables
    model: Tables
    model_step: Path | None
    measured_step: Path | None
    data_path: Path

    @property
    def profile(self) -> Profile:
        return self.specimens.profile

    @property
    def classes(self) -> list[str]:
        return list(self.profile.classes)

    @cached_property
    def errors(self) -> pd.DataFrame:
        """In rank order, with the random splits' figures if a group was guessed."""
        errors = self.ranking["errors"]
        if self.profile.group:
            errors = errors.assign(grouped_by=self.profile.group)
        if self.ungrouped:
            figures = ["mean_error", "sd_error", "error_low", "error_high", "failed"]
            random = self.ungrouped["errors"].set_index("experiment")[figures]
            errors = errors.join(random.add_prefix("random_"), on="experiment")
        return errors

    @property
    def best(self) -> pd.Series:
        return self.errors.iloc[0]

    @property
    def baseline(self) -> pd.Series:
        kinds = self.errors["experiment"].map(self.experiments["kind"])
        return self.errors[kinds == "majority"].iloc[0]

    @cached_property
    def card(self) -> Card | None:
        if self.model_step is None:
            return None
        return Card.model_validate_json((self.model_step / "card.json").read_bytes())

    @cached_property
    def doubtful(self) -> pd.DataFrame | None:
        if not self.study.doubtful:
            return None
        record = self.ranking["specimens"]
        return doubtful_labels(self.specimens, record, self.study.doubtful)

    @cached_property
    def class_palette(self) -> Palette:
        return Palette(self.classes)

    @cached_property
    def method_palette(self) -> Palette:
        swept = [sweep.method for sweep in self.study.sweeps.values()]
        return Palette([*self.experiments["method"], *swept])

    def of(self, table: str, experiment: str) -> pd.DataFrame:
        """Return one experiment's rows of a table of the comparison."""
        rows = self.ranking[table]
        own = rows[rows["experiment"] == experiment]
        return own.drop(columns="experiment").reset_index(drop=True)


def read_results(inputs: Mapping[str, Any], task: Mapping[str, Any]) -> Results:
    """Read the folders that the plan gives the rendering step."""

    def folder(name: str) -> Path | None:
        return Path(inputs[name]) if inputs.get(name) else None

    def tables(name: str) -> Tables:
        return cache.read_all(inputs[name]) if inputs.get(name) else {}

    experiments = pd.DataFrame(task["experiments"]).set_index("name")
    experiments["recipe"] = [Recipe(**recipe) for recipe in experiments["recipe"]]
    specimens = cache.read_specimens(inputs["specimens"])
    return Results(
        study=Study.model_validate(task["settings"]),
        settings=task["settings"],
        sha256=task["sha256"],
        notice=task["notice"],
        experiments=experiments,
        specimens=specimens,
        ranking=tables("ranking"),
        ungrouped=tables("ungrouped") if specimens.profile.group else {},
        explored=tables("explored"),
        weights=[cache.read_all(each) for each in inputs.get("weights") or []],
        sweeps=[cache.read(each, "sweep") for each in inputs.get("sweeps") or []],
        subsets=tables("subsets"),
        duel=tables("duel"),
        learning=tables("learning"),
        model=tables("model"),
        model_step=folder("model"),
        measured_step=folder("measured"),
        data_path=Path(task["folder"]),
    )
