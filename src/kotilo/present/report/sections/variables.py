"""Which variables the selections chose."""

from collections.abc import Iterator
from functools import partial

import pandas as pd

from kotilo.present.figures import rows
from kotilo.present.messages.methods import said
from kotilo.present.report.items import Block, Bullets, Column, Figure, Table
from kotilo.present.report.results import Results
from kotilo.present.report.sections.comparison import marked
from kotilo.present.text import joined, ntext, text


def blocks(results: Results) -> Iterator[Block]:
    if "chosen" not in results.ranking:
        return
    optimistic = set(results.errors["variables"][results.errors["optimistic"]])
    points = []
    for name, own in results.ranking["selections"].groupby("variables", sort=False):
        sizes, notes = own["size"], own["note"][own["note"] != ""]
        if name in optimistic:
            point = ntext(
                "{selection:strong} (optimistic) chose {n} variable, once, on all "
                "rows. {notes}",
                "{selection:strong} (optimistic) chose {n} variables, once, on all "
                "rows. {notes}",
                selection=results.names.variables(name),
                n=sizes.iloc[0],
                notes=joined(map(said, notes)),
            )
        else:
            point = text(
                "{selection:strong} chose {mean:.1f} variables on average ({least} to "
                "{most}).",
                selection=results.names.variables(name),
                mean=sizes.mean(),
                least=sizes.min(),
                most=sizes.max(),
            )
            if len(notes):
                usual = notes.mode()[0]
                point += " " + ntext(
                    "In {n} split: {note}",
                    "In {n} splits: {note}",
                    n=(notes == usual).sum(),
                    note=said(usual),
                )
        points.append(point)
    yield Bullets(points)

    chosen = results.ranking["chosen"]
    chosen = chosen.assign(optimistic=chosen["variables"].isin(optimistic))
    heading = results.names.variables
    shares = pd.DataFrame(
        {
            str(marked(heading(name), name in optimistic)): own["share"].to_numpy()
            for name, own in chosen.groupby("variables", sort=False)
        },
        index=results.profile.features,
    )
    shares = shares.iloc[(-shares.mean(axis=1)).argsort(kind="stable")]
    title = text("How often each variable was chosen")
    caption = text(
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
        text("{title}, as a table", title=title),
        caption,
        chosen,
        [Column(text("Variable"), shares.index), *columns],
        shown=shares,
        place="folded",
    )
