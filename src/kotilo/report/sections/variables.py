"""Which variables matter: selections, random subsets, coefficients and weights."""

from collections.abc import Iterator
from functools import partial

import pandas as pd

from kotilo.report.items import Block, Bullets, Caution, Column, Figure, Heading, Table
from kotilo.report.plots import curves, network, rows
from kotilo.report.results import Results, Tables
from kotilo.report.sections.comparison import file_name
from kotilo.report.text import class_name, text


def blocks(results: Results) -> Iterator[Block]:
    if "chosen" in results.ranking:
        yield from _selections(results)
    if results.subsets:
        yield from _subsets(results.subsets)
    for tables in results.weights:
        if "coefficients" in tables:
            yield from _coefficients(results, tables["coefficients"])
        if "weights" in tables:
            yield from _network(results, tables)


def _selections(results: Results) -> Iterator[Block]:
    optimistic = set(results.errors["variables"][results.errors["optimistic"]])
    points = []
    for name, own in results.ranking["selections"].groupby("variables", sort=False):
        sizes, notes = own["size"], own["note"][own["note"] != ""]
        if name in optimistic:
            point = text(
                "{:strong} (optimistic) chose {} variables, once, on all rows. {}",
                name,
                sizes.iloc[0],
                " ".join(notes),
            )
        else:
            point = text(
                "{:strong} chose {:.1f} variables on average ({} to {}).",
                *(name, sizes.mean(), sizes.min(), sizes.max()),
            )
            if len(notes):
                usual = notes.mode()[0]
                point += text(" In {} splits: {}", (notes == usual).sum(), usual)
        points.append(point)
    yield Bullets(points)

    chosen = results.ranking["chosen"]
    chosen = chosen.assign(optimistic=chosen["variables"].isin(optimistic))
    shares = pd.DataFrame(
        {
            f"{name}{' (optimistic)' * (name in optimistic)}": own["share"].to_numpy()
            for name, own in chosen.groupby("variables", sort=False)
        },
        index=results.profile.features,
    )
    shares = shares.iloc[(-shares.mean(axis=1)).argsort(kind="stable")]
    title = "How often each variable was chosen"
    caption = (
        "The share of the training sets in which a selection kept the variable. "
        "Correlated variables stand in for each other, so one that is seldom chosen "
        "need not be useless."
    )
    if shares.any(axis=None):
        yield Figure(
            "selection", title, caption, partial(rows.selection_shares, shares)
        )
    columns = [Column(name, shares[name].to_numpy(), ".0%") for name in shares]
    yield Table(
        "selection",
        f"{title}, as a table",
        caption,
        chosen,
        [Column("Variable", shares.index), *columns],
        shown=shares,
        place="folded",
    )


def _subsets(tables: Tables) -> Iterator[Block]:
    subsets, line = tables["subsets"], tables["subset_line"].iloc[0]
    failed = subsets["failed"].sum()
    yield Heading("Random sets of variables")
    yield Figure(
        "subsets",
        f"Error of {line['experiment']} against the number of variables",
        text(
            "Each point is one of {:,} random sets. The least-squares line is {:.3f} "
            "{} {:.5f} × size. The lowest points are partly luck, so do not pick a set "
            "from here.{}",
            len(subsets),
            line["intercept"],
            "−" if line["slope"] < 0 else "+",
            abs(line["slope"]),
            f" {failed} fits failed, and count as the baseline." if failed else "",
        ),
        partial(
            curves.subset_errors,
            subsets["size"],
            subsets["mean_error"],
            intercept=line["intercept"],
            slope=line["slope"],
        ),
    )
    by_size = subsets.groupby("size")["mean_error"].agg(["size", "mean", "min", "max"])
    yield Table(
        "subsets",
        "Random sets of variables, by size",
        "The mean and range of the sets' errors. The CSV file lists every set.",
        subsets,
        [
            Column("Variables", by_size.index),
            Column("Sets", "size"),
            Column("Mean error", "mean", ".3f"),
            Column("Range", "min", ".3f", to="max"),
        ],
        shown=by_size,
        place="linked",
    )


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
