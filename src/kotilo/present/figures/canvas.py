"""The parts that plots share: the sheet, named rows, and the legend below."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from kotilo.present.figures import fonts
from kotilo.present.figures.labels import fit, fit_all, widest
from kotilo.present.figures.style import (
    FONT,
    GREY,
    WIDTH,
    Palette,
    Scale,
    class_slant,
    shown,
)
from kotilo.present.text import Words, as_text, class_name, ntext

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis
    from matplotlib.figure import Figure

Key = tuple[Words, dict[str, Any]]
"""A legend entry: its label, and `plot`'s arguments."""

REFERENCE: dict[str, Any] = {"color": GREY, "linestyle": "--", "linewidth": 0.9}
RING: dict[str, Any] = {
    "marker": "o",
    "markersize": 9,
    "markerfacecolor": "none",
    "markeredgecolor": "black",
    "markeredgewidth": 0.9,
    "linestyle": "none",
}
_MOST_KEYS = 48


def sheet(height: float, width: float = WIDTH) -> Figure:
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure

    figure = Figure(figsize=(width / 72, height / 72), layout="constrained")
    FigureCanvasAgg(figure)
    return figure


def single(height: float = 210) -> tuple[Figure, Axes]:
    figure = sheet(height)
    return figure, figure.add_subplot()


def lay_out(figure: Figure) -> Figure:
    """Place everything now, so that saving only has to draw."""
    from kotilo.present.figures.ticks import freeze_ticks

    fonts.borrow_for(figure)
    if engine := figure.get_layout_engine():
        engine.execute(figure)
        # Ticks depend on the room, and the room on the ticks.
        if freeze_ticks(figure):
            engine.execute(figure)
        figure.set_layout_engine(None)
    return figure


def number_axis(axis: Axis, scale: Scale = "plain", size: float = FONT) -> None:
    """Number an axis. For "log", set the axes' scale first."""
    from matplotlib.ticker import NullLocator

    from kotilo.present.figures.ticks import Numbers, Roomy

    formatter = Numbers(scale)
    axis.set_major_formatter(formatter)
    axis.set_major_locator(Roomy(formatter, size))
    axis.set_minor_locator(NullLocator())
    if size != FONT:
        axis.set_tick_params(labelsize=size)


def x_axis(axes: Axes, label: Words, scale: Scale = "plain", room: float = 350) -> None:
    axes.set_xlabel(fit(shown(label), room, lines=2))
    number_axis(axes.xaxis, scale)


def y_axis(axes: Axes, label: Words, scale: Scale = "plain", room: float = 160) -> None:
    axes.set_ylabel(fit(shown(label), room, lines=2))
    number_axis(axes.yaxis, scale)


def row_pitch(count: int) -> float:
    """Return a row's height: roomy for a few, on one page for up to fifty."""
    return float(np.clip(540 / max(count, 1), 11, 22))


def name_rows(axes: Axes, names: Sequence[object], room: float = 170) -> None:
    """Name rows 0, 1, … from the top, which are `row_pitch` apart."""
    lines = 2 if row_pitch(len(names)) >= 21 else 1
    axes.set_yticks(range(len(names)), fit_all(names, room, lines))
    axes.set_ylim(max(len(names), 1) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0, pad=7)  # Room for a marker at zero.
    axes.spines["left"].set_visible(False)


def class_keys(palette: Palette, classes: Iterable[object]) -> list[Key]:
    present = set(map(str, classes))
    names = [name for name in palette.names if name in present]
    return [(class_name(name), palette.point(name)) for name in names]


def legend(figure: Figure, keys: Sequence[Key]) -> None:
    """Add a legend under the plot, and lengthen the figure to hold it."""
    from matplotlib.lines import Line2D

    if not keys:
        return
    if len(keys) > _MOST_KEYS:
        more = ntext("and {n} more", "and {n} more", n=len(keys) - _MOST_KEYS + 1)
        keys = [*keys[: _MOST_KEYS - 1], (more, {"linestyle": "none"})]
    width, height = figure.get_size_inches() * 72
    has_lines = any(look.get("linestyle") != "none" for _, look in keys)
    handle = 2.6 if has_lines else 1.0
    beside = (handle + 2) * FONT
    fewest_columns = 1 if len(keys) <= 6 else 2 if len(keys) <= 16 else 3
    room = (width - 12) / fewest_columns - beside
    labels = fit_all([shown(label) for label, _ in keys], room)
    columns = max(fewest_columns, int((width - 12) / (widest(labels) + beside)))
    rows = math.ceil(len(keys) / columns)
    box = figure.legend(
        [Line2D([], [], **look) for _, look in keys],
        labels,
        loc="outside lower center",
        ncols=math.ceil(len(keys) / rows),
        handlelength=handle,
    )
    for entry, (label, _) in zip(box.get_texts(), keys, strict=True):
        if all(run.kind == "class" for run in as_text(label).runs):
            entry.set_fontstyle(class_slant())
    figure.set_size_inches(width / 72, (height + 10 + rows * 1.5 * FONT) / 72)
