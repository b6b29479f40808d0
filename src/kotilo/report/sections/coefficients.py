"""Fits to all rows: a logit's coefficients, and a network's weights."""

from collections.abc import Iterator
from functools import partial

import pandas as pd

from kotilo.report.items import Block, Caution, Column, Figure, Heading, Table
from kotilo.report.plots import network
from kotilo.report.results import Results, Tables
from kotilo.report.sections.comparison import file_name
from kotilo.report.text import class_name, text

CHAPTER = "variables"


def blocks(results: Results, found: list[Tables]) -> Iterator[Block]:
    for tables in found:
        if "coefficients" in tables:
            yield from _coefficients(results, tables["coefficients"])
        if "weights" in tables:
            yield from _network(results, tables)


def _coefficients(results: Results, table: pd.DataFrame) -> Iterator[Block]:
    first = table.iloc[0]
    experiment = first["experiment"]
    caution = ""
    if first["separated"]:
        caution = (
            "These coefficients and standard errors are meaningless: the variables "
            "separate some classes completely, so the likelihood has no maximum. Use "
            "fewer variables to get ones that can be read."
        )
    elif not first["converged"]:
        caution = "The fit did not converge, so do not rely on these coefficients."
    yield Heading(f"Coefficients of {experiment}")
    if caution:
        yield Caution(caution)
    recipe = results.experiments["recipe"][experiment]
    unit = "unit"
    if recipe.standardize.enabled:
        unit = (
            "SD of the transformed" if recipe.standardize.yeo_johnson else "SD of the"
        )
    by_class = dict(list(table.groupby("class", sort=False)))
    terms = by_class[first["class"]]["term"]
    columns = [
        Column(
            "Estimate",
            own["estimate"].to_numpy(),
            ".3g",
            spread="SE",
            sd=own["standard_error"].to_numpy(),
            group=class_name(name),
        )
        for name, own in by_class.items()
    ]
    row = results.errors.set_index("experiment").loc[experiment]
    yield Table(
        ("coefficients", file_name(row)),
        f"Coefficients of {experiment}, fitted to all rows",
        text(
            "The change in log odds against {:class} per {} variable, with its "
            "standard error, which takes specimens to be independent{}. A dash is a "
            "variable that the others determine. {}",
            first["reference"],
            "unit of the" if unit == "unit" else unit,
            " and ignores that the variables were selected" if recipe.selector else "",
            caution,
        ),
        table,
        [Column("Term", terms.to_numpy()), *columns],
        shown=terms.to_frame(),
        place="folded",
    )


def _network(results: Results, tables: Tables) -> Iterator[Block]:
    weights = tables["weights"]
    layers = [
        own.pivot(index="source", columns="unit", values="weight").to_numpy()
        for _, own in weights.groupby("layer", sort=False)
    ]
    # With two classes a single output gives the second one's probability.
    outputs = results.classes[-layers[-1].shape[1] :]
    yield Heading("The network")
    yield Figure(
        "network",
        f"{weights['experiment'].iloc[0]}, fitted to all rows",
        "Variables enter on the left, hidden units combine them, and each output is a "
        "class. A thicker line is a larger weight.",
        partial(network.network, layers, tables["inputs"]["term"].tolist(), outputs),
    )
    yield Figure(
        "sigmoid",
        "The sigmoid of a hidden unit",
        "A hidden unit's output against its weighted input. Small weights make it "
        "nearly a line, and large ones nearly a step.",
        network.sigmoid,
        place="folded",
    )
