"""`kotilo.run`: the workflow from Python, and its results as Python objects."""

import os
import subprocess
import sys
import tempfile
from base64 import b64encode
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from html import escape
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import numpy as np
import pandas as pd
import yaml

from kotilo.cli.options import put
from kotilo.core.drafts import drafted
from kotilo.core.errors import UserError, nearest
from kotilo.plan.steps import Plan
from kotilo.present.messages import say
from kotilo.store.results_folder import ResultsFolder
from kotilo.study.codes import Notebook
from kotilo.study.settings import Study
from kotilo.study.yaml_file import load_study, read_config
from kotilo.tables.formats.columnar import store_frame

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from kotilo.estimators import RecipeClassifier
    from kotilo.present.report.results import Results
    from kotilo.study.report_settings import ReportSettings
    from kotilo.survey.classifier import SavedClassifier

T = TypeVar("T")
FRAME = "data_frame.parquet"
LAST_LINES = 12
SHOWN_WIDTH = 700
NAMING_COLUMNS = (
    "class",
    "true",
    "label",
    "taken_for",
    "id",
    "variable",
    "group",
    "batch",
    "sample",
    "taxon",
    "station",
)


@dataclass(frozen=True)
class SavedFigure:
    """A figure's files. It shows itself in a notebook."""

    png: Path

    @property
    def pdf(self) -> Path:
        return self.png.with_suffix(".pdf")

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        return self.png.read_bytes(), {"width": SHOWN_WIDTH}


class Files(Mapping[str, T], Generic[T]):
    """A folder's files by name, such as `confusion/lda`, each read when asked for."""

    def __init__(
        self, folder: Path, suffix: str, read: Callable[[Path], T], also: str = ""
    ) -> None:
        paths = sorted(
            [*folder.rglob(f"*{suffix}"), *(folder.glob(also) if also else ())]
        )
        self._paths = {
            p.relative_to(folder).with_suffix("").as_posix(): p for p in paths
        }
        self._read = read

    def __getitem__(self, name: str) -> T:
        if name not in self._paths:
            advice = nearest(name, self._paths)
            raise KeyError(str(say(Notebook.NO_FILE(name=name, advice=advice))))
        return self._read(self._paths[name])

    def __iter__(self) -> Iterator[str]:
        return iter(self._paths)

    def __len__(self) -> int:
        return len(self._paths)

    def __repr__(self) -> str:
        return f"<{', '.join(self)}>"


@dataclass(frozen=True, repr=False)
class StudyResults:
    """One run's results. They stay this run's when the folder gets newer ones."""

    folder: Path
    _rendered: Path
    _plan: Plan

    @cached_property
    def tables(self) -> Mapping[str, pd.DataFrame]:
        return Files(self._rendered / "tables", ".csv", _read_table)

    @cached_property
    def figures(self) -> Mapping[str, SavedFigure]:
        return Files(self._rendered / "figures", ".png", SavedFigure)

    @property
    def predictions(self) -> pd.DataFrame:
        return pd.read_parquet(self._rendered / "tables" / "predictions.parquet")

    @cached_property
    def model(self) -> "SavedClassifier | None":
        from kotilo.survey.classifier import load

        path = self._rendered / "model.kotilo"
        return load(path) if path.exists() else None

    @property
    def recipe(self) -> "RecipeClassifier":
        """The model's scaling, selection and method, or the best one's, unfitted."""
        from kotilo.estimators import RecipeClassifier

        results = self._results
        name = results.card.experiment if results.card else results.best["experiment"]
        recipe = results.experiments.loc[name, "recipe"]
        return RecipeClassifier(recipe, results.study.splits.seed)

    def figure(self, name: str) -> "Figure":
        """Draw one of `figures` anew, as a matplotlib figure that can be changed."""
        from kotilo.present.figures.canvas import lay_out
        from kotilo.present.figures.style import styled
        from kotilo.present.language import in_language
        from kotilo.present.report import items, names, render

        settings = self._results.study.report
        with in_language(settings.language):
            entries = names.catalogue(render.build(self._results).items())
        plots = {
            e.stem: e.item.draw for e in entries if isinstance(e.item, items.Figure)
        }
        if name not in plots:
            advice = nearest(name, plots)
            raise KeyError(str(say(Notebook.NO_FILE(name=name, advice=advice))))
        with in_language(settings.language), styled(settings):
            figure = lay_out(plots[name]())
        # Jupyter learns to show figures only from pyplot, which this one is not from.
        vars(figure)["_repr_png_"] = partial(_as_png, figure, settings)
        return figure

    @cached_property
    def _results(self) -> "Results":
        from kotilo.present.report.results import of_plan

        return of_plan(self._plan, self.folder)

    @cached_property
    def survey(self) -> Mapping[str, pd.DataFrame]:
        """A survey's tables, such as `counts` and `specimens`."""
        return Files(
            self._rendered / "survey", ".csv", _read_table, "specimens.parquet"
        )

    @property
    def report(self) -> Path:
        return self._rendered / "report.html"

    def __repr__(self) -> str:
        summary = self._rendered / "summary.txt"  # A survey may have no names yet.
        return summary.read_text("utf-8") if summary.exists() else str(self.folder)

    def _repr_html_(self) -> str:
        picture = b64encode(self.figures["ranking"].png.read_bytes()).decode()
        more = say(Notebook.WHOLE_REPORT(path=self.folder / "report.html"))
        return (
            f'<pre style="white-space: pre-wrap">{escape(repr(self))}</pre>'
            f'<img src="data:image/png;base64,{picture}" width="700" '
            f'alt="{escape(str(say(Notebook.RANKING())))}"><p>{escape(str(more))}</p>'
        )


def _as_png(
    figure: "Figure", settings: "ReportSettings"
) -> tuple[bytes, dict[str, int]]:
    from kotilo.present.figures.style import styled
    from kotilo.present.language import in_language

    with in_language(settings.language), styled(settings):
        figure.savefig(picture := BytesIO(), format="png")
    return picture.getvalue(), {"width": SHOWN_WIDTH}


def run(
    data: pd.DataFrame | str | Path,
    full: bool,
    cores: int | None,
    settings: dict[str, Any],
) -> StudyResults:
    if not isinstance(data, pd.DataFrame | str | Path):
        raise UserError(Notebook.NOT_DATA())
    file = None
    config: dict[str, Any] = {"data": {"path": FRAME}}
    if isinstance(data, str | Path):
        config["data"]["path"] = str(data)
        if str(data).lower().endswith((".yaml", ".yml")):
            file, config = data, read_config(data)
    # Without scikit-learn, which is slow to import, there can be no estimators.
    if "methods" in settings and "sklearn" in sys.modules:
        from kotilo.estimators import as_entries

        settings = settings | {"methods": as_entries(settings["methods"])}
    for key, value in settings.items():
        _put(config, Study.places().get(key, key), _plain(value))
    study = load_study(config, file)
    folder = ResultsFolder(Path(study.out).expanduser().resolve(), "out=")
    if isinstance(data, pd.DataFrame):
        folder.claim()
        study = _with_frame(study, data, folder.path / FRAME)
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "study.yaml")
        given = study.model_dump(mode="json", exclude_unset=True)
        path.write_text(yaml.safe_dump(given, sort_keys=False), "utf-8")
        options = ["--cores", str(cores)] if cores else []
        _call(["run", str(path), *options, *(["--full"] if full else [])])
    return reopen(folder.path)


def reopen(path: str | Path) -> StudyResults:
    folder = ResultsFolder(Path(path).expanduser().resolve())
    stamps = [stamp.name for stamp in folder.stamps.glob("*")]
    if not stamps or not folder.rendered(stamps[0]).is_dir():
        raise UserError(Notebook.NO_RESULTS(path=path))
    plan = Plan.read(folder.published_plan)
    return StudyResults(folder.path, folder.rendered(stamps[0]), plan)


def _put(config: dict[str, Any], key: str, value: Any) -> None:
    """Add to a section rather than replace it, so that `data=` keeps the path."""
    if (
        isinstance(value, dict)
        and isinstance(config.get(key), dict)
        and key not in ("methods", "variables")
    ):
        config[key] |= value
    else:
        put(config, key, value)


def _plain(value: Any) -> Any:
    """Return a setting in the types that YAML has."""
    if isinstance(value, Mapping):
        return {key: _plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple | range | np.ndarray | pd.Index | pd.Series):
        return list(map(_plain, value))
    if isinstance(value, np.generic):
        return value.item()
    return str(value) if isinstance(value, Path) else value


def _with_frame(study: Study, frame: pd.DataFrame, path: Path) -> Study:
    """Store a data frame for the jobs to read. An index that says anything is kept."""
    changes: dict[str, Any] = {"path": str(path)}
    if any(frame.index.names) or not pd.api.types.is_integer_dtype(frame.index):
        is_id = frame.index.nlevels == 1 and frame.index.is_unique and not study.data.id
        if frame.index.nlevels == 1 and frame.index.name is None:
            frame = frame.rename_axis("index")
        frame = frame.reset_index(allow_duplicates=True)
        if is_id and frame.columns.is_unique:
            changes["id"] = str(frame.columns[0])
    with drafted(path) as draft:
        store_frame(frame, draft)
    return study.model_copy(update={"data": study.data.model_copy(update=changes)})


def _call(arguments: list[str]) -> None:
    """Run the command in a process of its own, and pass on its progress."""
    command = [sys.executable, "-P", "-m", "kotilo", *arguments]
    lines: deque[str] = deque(maxlen=LAST_LINES)
    with subprocess.Popen(
        command,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        errors="replace",
        env=os.environ | {"PYTHONIOENCODING": "utf-8"},
    ) as process:
        try:
            for line in process.stderr or ():
                lines.append(line)
                print(line, end="", file=sys.stderr, flush=True)
        except KeyboardInterrupt:
            process.terminate()
            raise
    if process.returncode == 2:
        raise UserError(Notebook.REFUSED(printed="".join(lines).strip()))
    if process.returncode:
        raise RuntimeError("".join(lines).strip())


def _read_table(path: Path) -> pd.DataFrame:
    """Read a CSV file of the report. A class called NA, 007 or =x keeps its name."""
    if path.suffix == ".parquet":
        return pd.read_parquet(path)
    table = pd.read_csv(
        path,
        dtype=dict.fromkeys(NAMING_COLUMNS, str),
        keep_default_na=False,
        na_values=[""],
    )
    guard = r"^\t"  # Against a spreadsheet's taking the cell for a formula.
    table.columns = table.columns.str.replace(guard, "", regex=True)
    return table.replace(guard, "", regex=True)
