"""Everything that a study's steps left, as the report's sections take it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from types import SimpleNamespace
from typing import Literal, NotRequired, Protocol, TypedDict, cast

import pandas as pd

from kotilo.analysis.doubtful import doubtful_labels
from kotilo.analysis.measures import MEASURES, Measure
from kotilo.analysis.scores import column_of
from kotilo.core.errors import UserError
from kotilo.model.model import Card
from kotilo.photos.measure.measurements import Measurements
from kotilo.plan.contents import Contents
from kotilo.plan.steps import Plan
from kotilo.plan.tasks.reporting import RenderTask
from kotilo.present.figures.style import Palette
from kotilo.present.language import N_
from kotilo.present.report.method_names import MethodNames
from kotilo.present.text import Text, Words, number, text
from kotilo.specimens.specimens import Profile, Specimens
from kotilo.store import cache
from kotilo.store.measurements import read_measurements
from kotilo.store.model import read_card
from kotilo.store.specimens import read_specimens
from kotilo.study.codes import Notebook
from kotilo.study.settings import Study

Tables = dict[str, pd.DataFrame]
MEASURE_WORDS = {
    "error": (N_("error"), N_("Error")),
    "balanced_error": (N_("balanced error"), N_("Balanced error")),
    "kappa": (N_("kappa"), N_("Kappa")),
    "mcc": (N_("MCC"), N_("MCC")),
    "macro_f1": (N_("macro F1"), N_("Macro F1")),
    "auc": (N_("AUC"), N_("AUC")),
    "log_loss": (N_("log loss"), N_("Log loss")),
    "brier": (N_("Brier score"), N_("Brier score")),
}
"""Each measure inside a sentence, and as a heading."""


class Ranking(TypedDict):
    """The tables of one comparison."""

    errors: pd.DataFrame
    splits: pd.DataFrame
    classes: pd.DataFrame
    confusion: pd.DataFrame
    specimens: pd.DataFrame
    comparisons: pd.DataFrame
    against_best: pd.DataFrame
    best_of_many: NotRequired[pd.DataFrame]
    selections: NotRequired[pd.DataFrame]
    chosen: NotRequired[pd.DataFrame]


class Inputs(Protocol):
    """The folders that the rule `render` is given."""

    read: str
    measured: Sequence[str]
    comparisons: Sequence[str]
    analyses: Sequence[str]
    model: Sequence[str]


@dataclass(frozen=True)
class Results:
    contents: Contents
    study: Study
    specimens: Specimens
    ranking: Ranking
    ungrouped: Ranking | None
    """The comparison on random splits, if a group was guessed."""
    analyses: dict[str, list[Tables]]
    """By name, the tables of each of an analysis's steps."""
    files: list[Path]
    """Folders of what the analyses wrote to be published as it is."""
    model: Tables
    model_step: Path | None
    measured_step: Path | None
    data_path: Path

    @cached_property
    def experiments(self) -> pd.DataFrame:
        """Indexed by name, in the study's order: method, variables, kind and recipe."""
        rows = {e.name: dict(e, kind=e.kind) for e in self.contents.experiments}
        return pd.DataFrame(rows.values(), index=list(rows))

    @cached_property
    def names(self) -> MethodNames:
        return MethodNames({each.name: each for each in self.contents.experiments})

    @cached_property
    def measured(self) -> Measurements | None:
        return read_measurements(self.measured_step) if self.measured_step else None

    @property
    def profile(self) -> Profile:
        return self.specimens.profile

    @property
    def has_trays(self) -> bool:
        return bool(self.measured and self.measured.settings.specimens == "every")

    @property
    def has_copies(self) -> bool:
        """Whether some rows are of one specimen or photo, and so stay together."""
        return bool(self.specimens.rows["copy_set"].duplicated().any())

    @property
    def unit(self) -> Words:
        """What the tests and the intervals take to be independent."""
        if self.profile.group:
            return self.profile.group
        return text("tray") if self.has_trays and self.has_copies else text("specimen")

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
            figures += [n for n in self.ranked_by.columns if n not in figures]
            random = self.ungrouped["errors"].set_index("experiment")[figures]
            errors = errors.join(random.add_prefix("random_"), on="experiment")
        return errors

    @property
    def ranked_by(self) -> "ShownMeasure":
        return ShownMeasure(self.study.rank_by)

    @property
    def best(self) -> pd.Series:
        return self.errors.iloc[0]

    @property
    def baseline(self) -> pd.Series:
        kinds = self.errors["experiment"].map(self.experiments["kind"])
        return self.errors[kinds == "majority"].iloc[0]

    @cached_property
    def card(self) -> Card | None:
        return read_card(self.model_step) if self.model_step else None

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

    @cached_property
    def common_confusions(self) -> pd.DataFrame:
        """The best method's commonest: `true`, `predicted` and `share` of the true."""
        cells = self.of("confusion", self.best["experiment"])
        cells["share"] = cells["mean"] / cells.groupby("true")["mean"].transform("sum")
        wrong = cells[(cells["true"] != cells["predicted"]) & (cells["share"] >= 0.005)]
        return wrong.nlargest(3, "share")

    def of(
        self, table: Literal["splits", "classes", "confusion"], experiment: str
    ) -> pd.DataFrame:
        """Return one experiment's rows of a table of the comparison."""
        rows = self.ranking[table]
        own = rows[rows["experiment"] == experiment]
        return own.drop(columns="experiment").reset_index(drop=True)


def read_results(contents: Contents, inputs: Inputs, data: str) -> Results:
    def tables(*keys: str) -> list[Tables]:
        folders = [*inputs.comparisons, *inputs.analyses]
        return list(map(cache.read_all, cache.picked(folders, keys)))

    specimens = read_specimens(inputs.read)
    ranking, *ungrouped = cast(
        list[Ranking], tables(contents.ranking, *contents.ungrouped)
    )
    model_step = next(map(Path, inputs.model), None)
    return Results(
        contents=contents,
        study=Study.model_validate(contents.settings),
        specimens=specimens,
        ranking=ranking,
        ungrouped=ungrouped[0] if ungrouped and specimens.profile.group else None,
        analyses={name: tables(*keys) for name, keys in contents.analyses.items()},
        files=[f for step in inputs.analyses for f in Path(step).glob(cache.FILES)],
        model=cache.read_all(model_step) if model_step else {},
        model_step=model_step,
        measured_step=next(map(Path, inputs.measured), None),
        data_path=Path(data),
    )


def of_plan(plan: Plan, folder: Path) -> Results:
    """Return what a finished run's report was made from."""
    step = next((s for s in plan.steps.values() if s.rule == RenderTask.rule), None)
    if step is None or not all(cache.is_whole(folder / path) for path in step.needs):
        raise UserError(Notebook.NO_STEPS(path=folder))

    def of(*rules: str) -> list[str]:
        return [str(folder / p) for p in step.needs if plan.steps[p].rule in rules]

    inputs = SimpleNamespace(
        read=of("read")[0],
        measured=of("measure"),
        comparisons=of("aggregate"),
        analyses=of(
            "summarize", "coefficients", "importance", "occlusion", "predictions"
        ),
        model=of("model"),
    )
    task = step.read(RenderTask)
    return read_results(task.contents, inputs, task.data)


@dataclass(frozen=True)
class ShownMeasure:
    """How a measure is named and its values are shown."""

    key: str

    @property
    def measure(self) -> Measure:
        return MEASURES[self.key]

    @property
    def name(self) -> Text:
        return text(MEASURE_WORDS[self.key][0])

    @property
    def title(self) -> Text:
        return text(MEASURE_WORDS[self.key][1])

    @property
    def columns(self) -> list[str]:
        """Those of its mean and its interval's ends, in the table `errors`."""
        return [column_of(self.key), f"{self.key}_low", f"{self.key}_high"]

    @property
    def in_percent(self) -> bool:
        return self.key in ("error", "balanced_error")

    def shown(self, value: float) -> Text:
        return number(value, ".1%" if self.in_percent else ".3f")

    def of(self, row: pd.Series) -> Text:
        return self.shown(row[self.columns[0]])
