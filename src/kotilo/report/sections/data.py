"""The data: how it was read, and what it looks like."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from kotilo.report.items import Block, Bullets, Caution, Column, Figure, Table
from kotilo.report.plots import fonts, heat_maps, scatter
from kotilo.report.results import Results
from kotilo.report.text import class_name, text

# Beyond this many variables a typeset matrix runs to dozens of pages.
MOST_TYPESET = 65


def blocks(results: Results) -> Iterator[Block]:
    profile = results.profile
    yield text(
        "{} was read as {}. Of its {:,} rows, {:,} take part, described by {} "
        "variables.",
        profile.source,
        profile.form,
        profile.rows_read,
        profile.specimens,
        len(profile.features),
    )
    if notes := [each.text for each in profile.findings if not each.misleads]:
        yield Bullets(notes)
    if boxed := [name for name in profile.names if fonts.undrawable(name)]:
        yield Caution(
            text(
                "No font on this computer can draw {}, so figures show boxes for such "
                "letters. Install one, such as the Noto font of that script, and give "
                "the same command: nothing is refitted.",
                boxed[0],
            )
        )
    sizes = pd.DataFrame(profile.classes.items(), columns=["class", "specimens"])
    yield Table(
        "classes",
        "Specimens per class",
        "The labelled specimens that take part. A class with few has an uncertain "
        "error of its own, and weighs little in the overall one.",
        sizes.assign(share=sizes["specimens"] / profile.specimens),
        [
            Column("Class", "class", "class"),
            Column("Specimens", "specimens"),
            Column("Share", "share", ".1%"),
        ],
    )
    yield Table(
        "columns",
        "How each column is used",
        "Only numbers and categories reach the classifiers. The settings data.include, "
        "data.exclude and data.categorical change a column's role.",
        pd.DataFrame(
            [(c.name, c.role, c.why, c.missing) for c in profile.columns],
            columns=["name", "role", "reason", "missing"],
        ),
        [Column(n.capitalize(), n) for n in ("name", "role", "reason", "missing")],
        place="folded",
    )
    if "summaries" in results.explored:
        yield _summaries(results)
    if "pairs" in results.explored:
        yield from _scatter(results)
        yield from _correlations(results)
    if "neighbours" in results.explored:
        yield from _neighbours(results)


def _summaries(results: Results) -> Table:
    table = results.explored["summaries"]
    columns = [Column("Variable", results.profile.features)]
    for name, rows in table.groupby("class", sort=False):
        cells = [
            row.commonest
            if isinstance(row.commonest, str)
            else text("{} ({})", _rounded(row.mean, 4), _rounded(row.sd, 2))
            for row in rows.itertuples()
        ]
        columns.append(Column(class_name(name), cells))
    return Table(
        "variable_summaries",
        "The variables by class",
        "Each cell is the mean (SD), or a category's commonest value. A variable is "
        "telling where the means differ by more than the SDs. The CSV file also has "
        "counts, medians and ranges.",
        table,
        columns,
        shown=pd.DataFrame(index=range(len(results.profile.features))),
        place="folded",
    )


def _rounded(value: float, digits: int) -> float:
    rounded = float(f"{value:.{digits}g}")
    return int(rounded) if rounded.is_integer() and abs(rounded) < 1e12 else rounded


def _scatter(results: Results) -> Iterator[Figure]:
    features, labels = results.specimens.features, results.specimens.rows["label"]
    pairs = list(results.explored["pairs"].itertuples(index=False, name=None))
    named = results.study.explore and results.study.explore.pairs
    yield Figure(
        "scatter",
        "Pairs of variables",
        ("" if named else "These pairs part the classes best. ")
        + "Each point is a specimen, and classes that overlap are hard to tell apart "
        "by that pair alone.",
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
        "Scatter matrix, with the misnamed specimens",
        text(
            "Rings mark the {} of {} test rows that {} misnamed in the first split. "
            "Expect them where classes meet; one deep inside another class may be "
            "mislabelled.",
            wrong.sum(),
            (predicted >= 0).sum(),
            results.best["experiment"],
        ),
        partial(
            scatter.scatter_matrix,
            features[list(dict.fromkeys(results.explored["matrix"]["variable"]))],
            labels,
            results.class_palette,
            wrong,
        ),
    )


def _correlations(results: Results) -> Iterator[Block]:
    kinds = {
        "correlations": ("Correlations", "over all specimens"),
        "correlations_within": (
            "Correlations within classes",
            "after each class's mean is subtracted",
        ),
    }
    for name, (title, how) in kinds.items():
        matrix = results.explored[name]
        matrix = matrix.set_axis(matrix.columns)
        caption = (
            f"Pearson correlations {how}. Variables near 1 or −1 with each other tell "
            "much the same, so one of them may do."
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
            caption += f" The first {MOST_TYPESET} are typeset; the CSV file has all."
        yield Table(
            name,
            f"{title}, as a table",
            caption,
            matrix.reset_index(names="variable", allow_duplicates=True),
            [
                Column("Variable", shown.index),
                *(Column(n, shown[n].to_numpy(), ".2f") for n in shown),
            ],
            shown=shown,
            place="linked",
        )


def _neighbours(results: Results) -> Iterator[Block]:
    query = results.explored["query"].set_index("variable")["value"]
    found = results.explored["neighbours"]
    points = results.specimens.features[query.index]
    scales = {"raw": (0, 1), "standardized": (points.mean(), points.std())}
    views = [
        scatter.Neighbourhood(
            scale.capitalize(),
            (points - centre) / unit,
            (query - centre) / unit,
            found["row"][found["scale"] == scale].to_numpy(),
            found["distance"][found["scale"] == scale].to_numpy(),
        )
        for scale, (centre, unit) in scales.items()
    ]
    caption = text(
        "The query is at {}. On the raw scale the variable with the larger numbers "
        "decides who is near. The two scales share {} of their {} neighbours.",
        [text("{} = {:.4g}", name, value) for name, value in query.items()],
        found["row"].duplicated().sum(),
        len(found) // 2,
    )
    labels = results.specimens.rows["label"]
    yield Figure(
        "neighbours",
        "A query and its nearest neighbours",
        caption,
        partial(scatter.neighbours, views, labels, results.class_palette),
    )
    yield Table(
        "neighbours",
        "The query's neighbours",
        caption,
        found[["scale", "id", "label", "distance"]],
        [
            Column("Scale", "scale"),
            Column("Specimen", "id"),
            Column("Class", "label", "class"),
            Column("Distance", "distance", ".3g"),
        ],
        place="folded",
    )
