"""How the error depends on a method's settings."""

import json
import math
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import Any

import pandas as pd

from kotilo.experiment.recipe import Recipe
from kotilo.methods import imported, lookup
from kotilo.report.items import Block, Column, Figure, Heading, Table
from kotilo.report.plots import curves
from kotilo.report.results import Results
from kotilo.report.text import text


def blocks(results: Results) -> Iterator[Block]:
    if results.sweeps:
        yield (
            "A sweep describes. Its best value was picked with the test rows in view, "
            "so its error there is too low, and is not ranked. To rank it, give the "
            "method a list of values: it is then tuned inside each training set."
        )
    for table in results.sweeps:
        yield from _sweep(results, table)
    splits = results.ranking["splits"]
    tuned = splits[in_words(splits["tuned"]) != ""].groupby("experiment", sort=False)[
        "tuned"
    ]
    if tuned.ngroups:
        yield Heading("Tuning")
        for name, own in tuned:
            if edges := [*_edges(results.experiments["recipe"][name], own.mode()[0])]:
                yield text(
                    "{} most often chose {}, on the edge of its list: widen it if "
                    "you can.",
                    *(name, edges),
                )
        yield Table(
            "tuning",
            "The values that tuning chose",
            "In how many training sets cross-validation chose each value. An even "
            "spread means that the choice hardly matters.",
            pd.concat({name: in_words(own).value_counts() for name, own in tuned})
            .rename_axis(["experiment", "tuned"])
            .reset_index(name="splits"),
            [
                Column("Method", "experiment"),
                Column("Chosen", "tuned"),
                Column("Splits", "splits"),
            ],
        )


def in_words(tuned: pd.Series) -> pd.Series:
    """Return what each fit's tuning chose as "k = 3", or "" if nothing was tuned."""

    def worded(line: str) -> str:
        return ", ".join(f"{key} = {value}" for key, value in json.loads(line).items())

    def of_fit(lines: str) -> str:
        return "; ".join(filter(None, map(worded, lines.splitlines())))

    return tuned.map({lines: of_fit(lines) for lines in tuned.unique()})


def _edges(recipe: Recipe, chosen: str) -> Iterator[str]:
    """Yield the chosen numbers that are the least or the greatest of three or more."""
    for learner, line in zip(recipe.learners, chosen.splitlines(), strict=True):
        for key, value in json.loads(line).items():
            values = learner.tuned[key]
            if len(values) > 2 and all(type(v) in (int, float) for v in values):
                on_edge = value in (min(values), max(values))
                if on_edge and not _is_least(learner.method, key, value):
                    yield f"{key} = {value}"


def _is_least(method: str, setting: str, value: float) -> bool:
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


def _sweep(results: Results, table: pd.DataFrame) -> Iterator[Block]:
    place = int(table["best"].argmax())
    best = table.iloc[place]
    name, setting = best["name"], best["setting"]
    title = f"{best['experiment']} against {setting}"
    words = text(
        "The error is lowest, {:.1%}, at {} = {}.",
        best["mean_error"],
        setting,
        best["value"],
    )
    if best["on_edge"]:
        words += " That is on the edge of the values tried"
        method = results.study.sweeps[name].method
        method = getattr(results.study.methods.get(method), "method", None) or method
        words += (
            "."
            if _is_least(method, setting, best["value"])
            else ": widen them if you can."
        )
    if failed := table["failed"].sum():
        words += text(" {} fits failed, and count as the baseline.", failed)
    yield Heading(title)
    yield words
    yield Figure(
        ("sweep", name),
        f"Error of {title}",
        text(
            "Mean error over {} splits with its 95% interval, and the best value "
            "ringed. Where the curve is flat, the choice hardly matters.",
            best["splits"],
        ),
        partial(
            curves.curve,
            table["value"],
            table["mean_error"],
            table["low"],
            table["high"],
            x_label=setting,
            best=place,
            palette=results.method_palette,
            name=results.study.sweeps[name].method,
        ),
    )
    yield Table(
        ("sweep", name),
        f"How often each value was best: {title}",
        "The splits in which each value erred least; values that tie share the split.",
        table.drop(columns="name"),
        [
            Column(setting, "value"),
            Column("Times best", "times_best", ".1f"),
            Column(
                "Error", "mean_error", ".3f", spread="SD", sd="sd_error", bold="best"
            ),
            Column("Failed", "failed"),
        ],
        place="folded",
    )
