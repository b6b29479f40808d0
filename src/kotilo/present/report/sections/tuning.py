"""The values that tuning chose."""

import json
import math
from collections.abc import Iterator
from contextlib import suppress
from itertools import starmap
from typing import Any

import pandas as pd

from kotilo.experiment.recipe import Recipe
from kotilo.methods import imported, lookup
from kotilo.present.report.items import Block, Column, Heading, Table
from kotilo.present.report.results import Results
from kotilo.present.text import Text, TextRun, joined, text


def blocks(results: Results) -> Iterator[Block]:
    splits = results.ranking["splits"]
    tuned = splits[in_words(splits["tuned"]) != ""].groupby("experiment", sort=False)[
        "tuned"
    ]
    if tuned.ngroups:
        yield Heading(text("Tuning"))
        for name, own in tuned:
            if edges := [*_edges(results.experiments["recipe"][name], own.mode()[0])]:
                yield text(
                    "For {method}, tuning most often chose {values}, on the edge of "
                    "its list: widen it if you can.",
                    method=results.names.phrase(name),
                    values=edges,
                )
        chosen = (
            pd.concat({name: own.value_counts() for name, own in tuned})
            .rename_axis(["experiment", "tuned"])
            .reset_index(name="splits")
        )
        yield Table(
            "tuning",
            text("The values that tuning chose"),
            text(
                "In how many training sets cross-validation chose each value. An even "
                "spread means that the choice hardly matters."
            ),
            chosen.assign(tuned=in_words(chosen["tuned"])),
            [
                Column(
                    text("Method"), [*map(results.names.label, chosen["experiment"])]
                ),
                Column(text("Chosen"), [*map(_of_fit, chosen["tuned"])]),
                Column(text("Splits"), "splits"),
            ],
        )


def in_words(tuned: pd.Series) -> pd.Series:
    """Return what each fit's tuning chose as "k = 3", or "" if nothing was tuned."""
    return tuned.map({lines: str(_of_fit(lines)) for lines in tuned.unique()})


def _of_fit(lines: str) -> Text:
    members = (json.loads(line).items() for line in lines.splitlines())
    return joined((joined(starmap(_setting, own), ", ") for own in members), "; ")


def _setting(key: str, value: object) -> Text:
    run = TextRun(str(value), "number" if type(value) in (int, float) else "plain")
    return f"{key} = " + Text((run,))


def _edges(recipe: Recipe, chosen: str) -> Iterator[Text]:
    """Yield the chosen numbers that are the least or the greatest of three or more."""
    for learner, line in zip(recipe.learners, chosen.splitlines(), strict=True):
        for key, value in json.loads(line).items():
            values = learner.tuned[key]
            if len(values) > 2 and all(type(v) in (int, float) for v in values):
                on_edge = value in (min(values), max(values))
                if on_edge and not is_least(learner.method, key, value):
                    yield _setting(key, value)


def is_least(method: str, setting: str, value: float) -> bool:
    """Whether the method's own bounds admit nothing below the value."""
    for lower in (int(value) - 1, math.nextafter(value, -math.inf)):
        with suppress(ValueError):
            given: dict[str, Any] = {setting: lower}
            if lookup.is_import_path(method):
                imported.check(imported.Settings(path=method, parameters=given))
            else:
                lookup.load(method).Settings(**given)
            return False
    return True
