"""Each sample's classes, as shares of one bar."""

from __future__ import annotations

from typing import TYPE_CHECKING

import pandas as pd

from kotilo.present.figures.canvas import (
    Key,
    legend,
    name_rows,
    row_pitch,
    sheet,
    x_axis,
)
from kotilo.present.figures.style import FAINT, GREY, Palette, shown
from kotilo.present.language import N_
from kotilo.present.text import class_name, ntext, number, text

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FULL_COLOURS = 14
MOST_SAMPLES = 200


def composition(counts: pd.DataFrame) -> Figure:
    """Draw samples by classes. Past the colours, the rarest classes are joined."""
    from matplotlib.collections import PolyCollection

    total, counts = len(counts), counts.head(MOST_SAMPLES)
    sizes = counts.sum(axis=1)
    shares = counts.div(sizes.clip(lower=1), axis=0)
    means = shares.mean().sort_values(ascending=False, kind="stable")
    present, colours = means.index[means > 0], _colours()
    bars = [
        (class_name(name), colour, shares[name])
        for name, colour in zip(present, colours, strict=False)
    ]
    if len(rest := present[len(colours) :]):
        more = ntext("{n:,} more", "{n:,} more", n=len(rest))
        bars.append((more, FAINT, shares[rest].sum(axis=1)))

    places = range(len(counts))
    figure = sheet(len(counts) * row_pitch(len(counts)) + 50)
    axes, left = figure.add_subplot(), 0 * sizes
    keys: list[Key] = []
    for label, colour, own in bars:
        boxes = [
            [(a, y - 0.39), (b, y - 0.39), (b, y + 0.39), (a, y + 0.39)]
            for y, a, b in zip(places, left, left + own, strict=True)
            if b > a
        ]
        axes.add_collection(
            PolyCollection(boxes, facecolor=colour, edgecolor="white", lw=0.4)
        )
        left = left + own
        keys.append(
            (
                label,
                {"marker": "s", "color": colour, "linestyle": "none", "markersize": 7},
            )
        )
    name_rows(axes, list(counts.index))
    axes.set_xlim(0, 1)
    x_axis(axes, text("Share of the corrected count"), "percent")
    right = axes.secondary_yaxis("right")
    right.set_yticks(places, [shown("n = " + number(size, ",.0f")) for size in sizes])
    right.tick_params(length=0, labelcolor=GREY)
    right.spines["right"].set_visible(False)
    if total > len(counts):
        cut = N_("The first {most} of {total:,} samples")
        axes.set_title(shown(text(cut, most=len(counts), total=total)), loc="left")
    legend(figure, keys)
    return figure


def _colours() -> list[str]:
    """Return the palette, and then its tints, less the greys that mean "more"."""
    from matplotlib.colors import to_hex, to_rgb

    palette = Palette(range(FULL_COLOURS))
    full = [palette.colour(name) for name in palette.names]
    tints = [[0.6 + 0.4 * part for part in to_rgb(colour)] for colour in full]
    return full + [to_hex((r, g, b)) for r, g, b in tints if not r == g == b]
