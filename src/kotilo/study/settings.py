"""The stages' settings joined into one study."""

from typing import Annotated, Any, Literal, get_args

from pydantic import Field, field_validator

from kotilo.analysis.settings import (
    DoubtSettings,
    DuelSettings,
    ExploreSettings,
    NeighbourSettings,
)
from kotilo.core.errors import UserError
from kotilo.core.settings import SettingsGroup
from kotilo.experiment.criteria import RankBy
from kotilo.experiment.settings import (
    LearningSettings,
    MethodEntry,
    SubsetSettings,
    SweepSettings,
    TuningSettings,
    VariableEntry,
)
from kotilo.methods.registry import DEFAULT_METHODS
from kotilo.model.settings import ModelSettings
from kotilo.photos.learned.names import LEARNED_SETS
from kotilo.photos.settings import PhotoSettings
from kotilo.resample.settings import SplitSettings, StandardizeSettings
from kotilo.specimens.settings import DataSettings
from kotilo.study.codes import StudyFault
from kotilo.study.report_settings import ReportSettings
from kotilo.study.survey_settings import SurveySettings

FORMAT = 1
DEFAULT_SETS = ("all", *LEARNED_SETS)
"""Planning leaves out the last two where there are no learned features."""
OPTIONAL = (
    *("explore", "neighbours", "subsets", "duel", "learning_curve", "doubtful"),
    "model",
)
Entries = Annotated[
    dict[str, MethodEntry | VariableEntry | list[str] | None], Field(min_length=1)
]


class Study(SettingsGroup):
    """What to compare on which specimens, and what to make of the results."""

    format: int = Field(default=FORMAT, ge=1)
    """The version of this file's format."""
    out: str = Field(default="results", min_length=1)
    """The results folder, from where the command is typed."""
    data: DataSettings = DataSettings()
    survey: SurveySettings | None = None
    photos: PhotoSettings = PhotoSettings()
    corrections: list[str] = Field(default_factory=list)
    """Reviewed predictions files to learn from too, as with `--add`."""
    rank_by: RankBy = "error"
    """The measure that ranks and tunes the methods: `error`, `balanced_error`,
    `macro_f1` or `log_loss`."""
    splits: SplitSettings = SplitSettings()
    standardize: StandardizeSettings = StandardizeSettings()
    methods: dict[str, MethodEntry] = Field(
        default_factory=lambda: {name: MethodEntry() for name in DEFAULT_METHODS},
        min_length=1,
    )
    variables: dict[str, VariableEntry] = Field(
        default_factory=lambda: {n: VariableEntry() for n in DEFAULT_SETS}, min_length=1
    )
    tuning: TuningSettings = TuningSettings()
    explore: ExploreSettings | Literal[False] = False
    neighbours: NeighbourSettings | Literal[False] = False
    sweeps: dict[str, SweepSettings] = Field(default_factory=dict)
    subsets: SubsetSettings | Literal[False] = False
    duel: DuelSettings | Literal[False] = False
    learning_curve: LearningSettings | Literal[False] = False
    doubtful: DoubtSettings | Literal[False] = DoubtSettings()
    model: ModelSettings | Literal[False] = ModelSettings()
    importance: bool = True
    """Whether to find which variables matter to the model, by shuffling them."""
    discriminants: bool = True
    """Whether to add the discriminant functions, their plot and a PCA plot."""
    report: ReportSettings = ReportSettings()

    def entries(self) -> dict[str, dict[str, Any]]:
        """Return `methods` and `variables` as a user writes them, nulls included."""
        return {
            key: {
                name: entry.model_dump(mode="json", exclude_defaults=True)
                for name, entry in getattr(self, key).items()
            }
            for key in ("methods", "variables")
        }

    @classmethod
    def places(cls) -> dict[str, str]:
        """Return where each key of the plain sections belongs, as in splits.seed."""
        sections = ("report", "standardize", "survey", "photos", "splits", "data")
        return {
            key: f"{name}.{key}"
            for name in sections
            for kind in [cls.model_fields[name].annotation]
            for key in getattr((*get_args(kind), kind)[0], "model_fields", ())
        }

    @field_validator("format")
    @classmethod
    def _is_not_from_the_future(cls, version: int) -> int:
        if version > FORMAT:
            raise UserError(StudyFault.NEWER_FORMAT(format=FORMAT))
        return version

    @field_validator(
        *("data", "photos", "splits", "standardize", "tuning", "report", *OPTIONAL),
        mode="before",
        json_schema_input_type=Literal[True] | None,
    )
    @classmethod
    def _heading_alone_means_defaults(cls, value: Any) -> Any:
        if value is None or value is True or value == "true":
            return {}
        # Snakemake's --config gives text.
        return False if value in ("false", "False") else value

    @field_validator(
        "sweeps",
        mode="before",
        json_schema_input_type=Literal[False] | tuple[()] | None,
    )
    @classmethod
    def _no_sweeps(cls, value: Any) -> Any:
        return value or {}

    @field_validator("corrections", mode="before", json_schema_input_type=str | None)
    @classmethod
    def _one_file_is_a_list(cls, value: Any) -> Any:
        return [value] if isinstance(value, str) else value or []

    @field_validator(
        "methods",
        "variables",
        mode="before",
        json_schema_input_type=Entries
        | Annotated[list[str | Entries], Field(min_length=1)]
        | str,
    )
    @classmethod
    def _names_alone_mean_defaults(cls, entries: Any) -> Any:
        entries = named_entries(entries)
        if not isinstance(entries, dict):
            return entries
        return {name: {} if e is None else e for name, e in entries.items()}


def named_entries(given: Any) -> Any:
    """Return "a, b" or [a, b: settings] as a mapping, and anything else as it is."""
    if isinstance(given, str):
        given = [name.strip() for name in given.split(",")]
    if not isinstance(given, list) or not all(isinstance(e, str | dict) for e in given):
        return given
    entries: dict[str, Any] = {}
    for each in given:
        for name, settings in ({each: None} if isinstance(each, str) else each).items():
            if entries.setdefault(name, settings) != settings:
                raise UserError(StudyFault.ENTRY_TWICE(name=name))
    return entries
