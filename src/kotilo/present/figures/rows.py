"""Plots with one named row per experiment, site or variable."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from kotilo.present.figures.canvas import (
    REFERENCE,
    Key,
    legend,
    name_rows,
    number_axis,
    row_pitch,
    sheet,
    x_axis,
)
from kotilo.present.figures.labels import fit_all
from kotilo.present.figures.style import BLUE, GREY, Palette, shown
from kotilo.present.language import N_
from kotilo.present.text import Words, number, text

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MOST_ROWS, _MOST_IMPORTANT = 50, 20


def ranking(
    frame: pd.DataFrame,
    palette: Palette,
    *,
    baseline: float | None = None,
    label: Words = "",
    second_label: Words = "",
    percent: tuple[bool, bool] = (True, True),
) -> Figure:
    """Show a dot and an interval per row of `frame`, in its order (the first 50).

    Columns: `name`, `method` (in the palette), `error`, `low`, `high`, and optionally
    `optimistic` (drawn hollow) and `second` (in a panel of its own).
    `percent` says of each panel whether it shows shares; two of a kind share one axis.
    """
    total, frame = len(frame), frame.head(_MOST_ROWS)
    figure, panels = _panels(len(frame), 2 if "second" in frame else 1)
    optimistic = np.asarray(frame.get("optimistic", [False] * len(frame)), bool)
    for place, row in enumerate(frame.to_dict("records")):
        look = palette.point(row["method"], markersize=5.5, clip_on=False)
        if optimistic[place]:
            look["markerfacecolor"] = "white"
        panels[0].plot([row["low"], row["high"]], [place] * 2, color=look["color"])
        for axes, column in zip(panels, ("error", "second"), strict=False):
            axes.plot(row[column], place, **look)
    name_rows(panels[0], list(frame["name"]), room=170 if total <= 25 else 250)
    keys: list[Key] = []
    if baseline is not None:
        value = number(baseline, ".1%" if percent[0] else ".3f")
        # A distant baseline would squeeze the methods into one corner.
        if baseline > 2.5 * frame[["error", "high"]].max(axis=None):
            far = text("Baseline {value}, off the scale", value=value)
            keys.append((far, {"linestyle": "none"}))
        else:
            panels[0].axvline(baseline, **REFERENCE)
            keys.append((text("Baseline {value}", value=value), REFERENCE))
    if optimistic.any():
        hollow = {"marker": "o", "color": GREY, "markerfacecolor": "white"}
        keys.append((text("Hollow: optimistic"), hollow))
    ends = [axes.get_xlim()[1] for axes in panels]
    if percent[0] == percent[1]:
        ends = [max(ends)] * 2
    for axes, words, is_share, end in zip(
        panels, (label, second_label), percent, ends, strict=False
    ):
        x_axis(axes, words, "percent" if is_share else "plain", 120)
        axes.set_xlim(0, end)
        axes.grid()
    _say_cut(figure, total, N_("The first {most} of {total}"))
    legend(figure, keys)
    return figure


def site_errors(
    sites: Sequence[object], errors: ArrayLike, *, reference: float | None = None
) -> Figure:
    """Show a dot per site, the worst first (the worst 50)."""
    ranked = pd.Series(np.asarray(errors, float), list(sites))
    worst = ranked.sort_values(ascending=False, kind="stable").head(_MOST_ROWS)
    figure, (axes,) = _panels(len(worst), 1)
    axes.plot(worst.to_numpy(), range(len(worst)), "o", color=BLUE, clip_on=False)
    name_rows(axes, list(worst.index))
    x_axis(axes, text("Error when left out"), "percent", 250)
    axes.grid()
    if reference is not None:
        axes.axvline(reference, **REFERENCE)
        legend(
            figure, [(text("Random folds: {error:.1%}", error=reference), REFERENCE)]
        )
    axes.set_xlim(0, 1.06 * np.nanmax([*worst, reference or 0, 0.01]))
    _say_cut(figure, len(ranked), N_("The {most} worst of {total}"))
    return figure


def importance(frame: pd.DataFrame, label: Words, in_percent: bool) -> Figure:
    """Show a dot and an interval per row: `name`, `importance`, `low` and `high`."""
    total, frame = len(frame), frame.head(_MOST_IMPORTANT)
    figure, (axes,) = _panels(len(frame), 1)
    axes.axvline(0, **REFERENCE)
    axes.hlines(range(len(frame)), frame["low"], frame["high"], BLUE)
    axes.plot(frame["importance"], range(len(frame)), "o", color=BLUE)
    name_rows(axes, list(frame["name"]), room=210)
    x_axis(axes, label, "percent" if in_percent else "plain", 200)
    axes.grid()
    _say_cut(figure, total, N_("The first {most} of {total}"), _MOST_IMPORTANT)
    return figure


def selection_shares(shares: pd.DataFrame) -> Figure:
    """Show how often each variable was chosen (the 50 most chosen).

    `shares` has a row per variable and a column per variable set, from 0 to 1.
    Variables that were never chosen are left out.
    """
    means = shares.fillna(0).mean(axis=1)
    chosen = means[means > 0].sort_values(ascending=False, kind="stable")
    top = shares.loc[chosen.index[:_MOST_ROWS]].fillna(0)
    figure, panels = _panels(len(top), shares.shape[1], extra=32)
    titles = fit_all(shares.columns, 300 / len(panels) - 12, lines=3)
    for axes, title, column in zip(panels, titles, top.to_numpy().T, strict=True):
        axes.barh(range(len(top)), column, height=0.65, color=BLUE)
        axes.set(title=title, xlim=(0, 1))
        axes.grid(axis="x")
        number_axis(axes.xaxis, "percent")
    name_rows(panels[0], list(top.index), room=125)
    figure.supxlabel(shown(text("Share of splits in which the variable was chosen")))
    _say_cut(figure, len(chosen), N_("The {most} most chosen of {total}"))
    return figure


def _panels(rows: int, count: int, extra: float = 0) -> tuple[Figure, list[Axes]]:
    figure = sheet(55 + extra + max(rows, 2) * row_pitch(rows))
    grid = figure.subplots(1, count, sharey=True, squeeze=False)
    for axes in grid[0, 1:]:
        axes.tick_params(axis="y", length=0)
    return figure, list(grid[0])


def _say_cut(figure: Figure, total: int, template: str, most: int = _MOST_ROWS) -> None:
    if total > most:
        figure.suptitle(
            shown(text(template, most=most, total=total)), color=GREY, size="medium"
        )
