"""A look at the variables: summaries, scatter plots and correlations."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from kotilo.present.figures import heat_maps, scatter
from kotilo.present.report.items import Block, Column, Figure, Table
from kotilo.present.report.results import Results, Tables
from kotilo.present.text import class_name, joined, text

CHAPTER = "data"
# Beyond this many variables a typeset matrix runs to dozens of pages.
MOST_TYPESET = 65


def blocks(results: Results, found: list[Tables]) -> Iterator[Block]:
    (tables,) = found
    yield _summaries(results, tables)
    if "pairs" in tables:
        yield from _scatter(results, tables)
        yield from _correlations(results, tables)


def _summaries(results: Results, tables: Tables) -> Table:
    table = tables["summaries"]
    columns = [Column(text("Variable"), results.profile.features)]
    for name, rows in table.groupby("class", sort=False):
        cells = [
            row.commonest
            if isinstance(row.commonest, str)
            else text(
                "{mean} ({sd})", mean=_rounded(row.mean, 4), sd=_rounded(row.sd, 2)
            )
            for row in rows.itertuples()
        ]
        columns.append(Column(class_name(name), cells))
    return Table(
        "variable_summaries",
        text("The variables by class"),
        text(
            "Each cell is the mean (SD), or a category's commonest value. A variable "
            "is useful where the means differ by more than the SDs. The CSV file also "
            "has counts, medians and ranges."
        ),
        table,
        columns,
        shown=pd.DataFrame(index=range(len(results.profile.features))),
        place="folded",
    )


def _rounded(value: float, digits: int) -> float:
    rounded = float(f"{value:.{digits}g}")
    return int(rounded) if rounded.is_integer() and abs(rounded) < 1e12 else rounded


def _scatter(results: Results, tables: Tables) -> Iterator[Figure]:
    features, labels = results.specimens.features, results.specimens.rows["label"]
    pairs = list(tables["pairs"].itertuples(index=False, name=None))
    named = results.study.explore and results.study.explore.pairs
    chosen = "" if named else text("These pairs part the classes best.")
    yield Figure(
        "scatter",
        text("Pairs of variables"),
        joined(
            [
                chosen,
                text(
                    "Each point is a specimen, and classes that overlap are hard to "
                    "tell apart by that pair alone."
                ),
            ]
        ),
        partial(
            scatter.scatter_panel,
            features[list(dict.fromkeys(name for pair in pairs for name in pair))],
            labels,
            pairs,
            results.class_palette,
        ),
    )
    predicted = results.ranking["specimens"]["first_split"].to_numpy()
    wrong = (predicted >= 0) & (np.array(results.classes)[predicted] != labels)
    yield Figure(
        "scatter_matrix",
        text("Scatter matrix, with the misnamed specimens"),
        text(
            "Rings mark the {wrong} of {tested} test rows that {method} misnamed in "
            "the first split. Expect them where classes meet; one deep inside another "
            "class may be mislabelled.",
            wrong=wrong.sum(),
            tested=(predicted >= 0).sum(),
            method=results.names.phrase(results.best["experiment"]),
        ),
        partial(
            scatter.scatter_matrix,
            features[list(dict.fromkeys(tables["matrix"]["variable"]))],
            labels,
            results.class_palette,
            wrong,
        ),
    )


def _correlations(results: Results, tables: Tables) -> Iterator[Block]:
    kinds = {
        "correlations": (
            text("Correlations"),
            text("Pearson correlations over all specimens."),
        ),
        "correlations_within": (
            text("Correlations within classes"),
            text("Pearson correlations after each class's mean is subtracted."),
        ),
    }
    numbers = results.specimens.features.select_dtypes("number").shape[1]
    for name, (title, how) in kinds.items():
        matrix = tables[name]
        matrix = matrix.set_axis(matrix.columns)
        caption = (
            how
            + " "
            + text(
                "Variables near 1 or −1 with each other tell much the same, so one of "
                "them may do."
            )
        )
        if len(matrix) < numbers:
            caption += " " + text(
                "Of the {total:,} variables, these are {shown:,} at even steps "
                "through the table.",
                total=numbers,
                shown=len(matrix),
            )
        yield Figure(
            name,
            title,
            caption,
            partial(heat_maps.correlation, matrix),
            place="folded" if name.endswith("within") else "open",
        )
        shown = matrix.iloc[:MOST_TYPESET, :MOST_TYPESET]
        if len(shown) < len(matrix):
            caption += " " + text(
                "The first {most} are typeset; the CSV file has the rest.",
                most=MOST_TYPESET,
            )
        yield Table(
            name,
            text("{title}, as a table", title=title),
            caption,
            matrix.reset_index(names="variable", allow_duplicates=True),
            [
                Column(text("Variable"), shown.index),
                *(Column(n, shown[n].to_numpy(), ".2f") for n in shown),
            ],
            shown=shown,
            place="linked",
        )
