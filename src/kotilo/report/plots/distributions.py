"""How error varies from split to split."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from kotilo.report.plots.canvas import REFERENCE, Key, legend, single, x_axis, y_axis
from kotilo.report.plots.style import INK, Palette, line_of
from kotilo.report.text import Words, text


def distribution(
    errors: ArrayLike,
    palette: Palette | None = None,
    name: str = "",
    *,
    label: Words = "Error on the test rows",
) -> Figure:
    """Show a histogram of errors, one per split, in the colour of `name`."""
    values = np.asarray(errors, float)
    # Errors are multiples of one over the test size. Bins that hold unequally many
    # of those values would draw a comb that is not in the data.
    step = _step(values)
    bins = min(25, 2 * math.sqrt(len(values)))
    width = step * max(1, round(np.ptp(values) / bins / step))
    edges = np.arange(values.min() - step / 2, values.max() + width, width)
    figure, axes = single(170)
    colour = line_of(palette, name)["color"]
    axes.hist(values, list(edges), color=colour, edgecolor="white", alpha=0.75)
    mean: dict[str, Any] = REFERENCE | {"color": INK}
    axes.axvline(values.mean(), **mean)
    axes.set_xlim(max(edges[0] - width, -step / 2), edges[-1] + width)
    x_axis(axes, label, "percent")
    y_axis(axes, "Splits", "whole")
    legend(figure, [(text("Mean {:.1%}", values.mean()), mean)])
    return figure


def overlaid(
    errors: Mapping[str, ArrayLike],
    palette: Palette,
    *,
    label: Words = "Error on the test rows",
) -> Figure:
    """Show each name's errors as a smoothed curve, or if constant as a line."""
    figure, axes = single(220)
    keys: list[Key] = []
    for name, given in errors.items():
        values, look = np.asarray(given, float), palette.line(name)
        keys.append((name, look))
        if np.ptp(values) < 1e-12:
            axes.axvline(values[0], ymax=0.95, markevery=[1], **look)
            continue
        smoothing = max(1.06 * values.std() * len(values) ** -0.2, 0.6 * _step(values))
        ends = values.min() - 3 * smoothing, values.max() + 3 * smoothing
        grid = np.linspace(max(ends[0], 0), min(ends[1], 1), 200)
        kernels = np.exp(-0.5 * ((grid[:, None] - values) / smoothing) ** 2)
        density = kernels.mean(axis=1) / (smoothing * math.sqrt(2 * math.pi))
        axes.plot(grid, density, markevery=[int(density.argmax())], **look)
    axes.set_ylim(bottom=0)
    x_axis(axes, label, "percent")
    y_axis(axes, "Density")
    legend(figure, keys)
    return figure


def _step(values: np.ndarray) -> float:
    gaps = np.diff(np.unique(values.round(10)))
    return float(gaps.min()) if len(gaps) else 0.01
