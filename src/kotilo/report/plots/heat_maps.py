"""Confusion and correlation matrices as coloured squares."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import Normalize, PowerNorm
from matplotlib.figure import Figure
from matplotlib.image import AxesImage

from kotilo.report.plots.canvas import sheet
from kotilo.report.plots.labels import fit_all, widest
from kotilo.report.plots.style import FONT, INK, WIDTH, class_slant, shown
from kotilo.report.plots.ticks import number_axis
from kotilo.report.text import number

_SMALLEST_FONT = 4.5
_MOST_NAMES = 65


def confusion(counts: pd.DataFrame) -> Figure:
    """Show each cell as a percentage of its row; one that rounds to 0 is blank.

    The index of `counts` holds the true classes and its columns the predicted, in
    the same order and without totals.
    """
    values = counts.to_numpy(float)
    totals = values.sum(axis=1, keepdims=True)
    shares = values / np.where(totals > 0, totals, np.nan)
    # The square root makes a confusion of a few percent visible.
    figure, axes, bar, image, cell = _squares(
        shares, list(counts.index), "Blues", PowerNorm(0.5, 0, 1), class_slant()
    )
    step = _naming_step(len(counts))
    axes.set_xlabel(
        "Predicted class" + (f" (one in {step} is named)" if step > 1 else "")
    )
    axes.set_ylabel("True class")
    figure.colorbar(image, cax=bar).set_label("Share of the true class")
    number_axis(bar.yaxis, "percent")
    bar.set_yticks([0, 0.05, 0.25, 0.5, 1])
    percents = np.where(shares > 0.005, 100 * shares, np.nan)
    _write_cells(axes, percents, ".0f", dark=shares > 0.4, size=cell / 2.1)
    return figure


def correlation(matrix: pd.DataFrame) -> Figure:
    """Show a square frame of correlations. Of over 65 names, only some are written."""
    values = matrix.to_numpy(float)
    figure, axes, bar, image, cell = _squares(
        values, list(matrix.columns), "RdBu_r", Normalize(-1, 1), "normal"
    )
    if (step := _naming_step(len(matrix))) > 1:
        axes.set_xlabel(f"One variable in {step} is named")
    figure.colorbar(image, cax=bar).set_label("Correlation")
    number_axis(bar.yaxis)
    written = _write_cells(axes, values, ".2f", np.abs(values) > 0.6, cell / 3.4)
    if not written and cell > 4:
        # In grey the two ends of the scale look alike, so negatives get a minus.
        rows, columns = np.nonzero(values < -0.2)
        colours = np.where(values[rows, columns] < -0.6, "white", INK)
        axes.scatter(columns, rows, (cell / 2.5) ** 2, colours, marker="_", lw=0.4)
    return figure


def _squares(
    values: np.ndarray, names: Sequence[object], colours: str, norm: Any, slant: str
) -> tuple[Figure, Axes, Axes, AxesImage, float]:
    """Place a matrix and its colour bar by hand, which keeps the cells square."""
    count = len(names)
    step = _naming_step(count)
    places = range(0, count, step)
    size = float(np.interp(len(places), [15, 30, 49, 65], [FONT, 6.2, 5.4, 4.5]))
    room = 100 if count <= 15 else 80 if count <= 40 else 72 if count <= 50 else 54
    labels = fit_all(names, room, 2 if count <= 10 else 1, size)[::step]
    label_width = widest(labels, size)
    left, right = label_width + 24, 58
    side = min(WIDTH - left - right, max(130, 56 * count))
    # Column names lie flat if they can do so whole, wrapped only between words.
    flat = fit_all(names, side / count - 4, 2, size) if count <= 10 else []
    upright = [_words(label) for label in flat] == [_words(name) for name in names]
    below = 26 + (2.4 * size if upright else label_width)
    width, height = left + side + right, below + side + 8

    figure = sheet(height, width)
    figure.set_layout_engine(None)
    axes = figure.add_axes((left / width, below / height, side / width, side / height))
    bar = figure.add_axes(
        ((left + side + 7) / width, below / height, 7 / width, side / height)
    )
    image = axes.imshow(values, colours, norm, aspect="auto", interpolation="none")
    font: dict[str, Any] = {"fontsize": size, "fontstyle": slant}
    axes.set_xticks(
        places, flat if upright else labels, rotation=0 if upright else 90, **font
    )
    axes.set_yticks(places, labels, **font)
    axes.tick_params(length=2 if step > 1 else 0, pad=3 if step == 1 else 1)
    axes.spines[:].set_visible(True)
    return figure, axes, bar, image, side / count


def _naming_step(count: int) -> int:
    return math.ceil(count / _MOST_NAMES)


def _words(name: object) -> list[str]:
    return str(name).replace("_", " ").split()


def _write_cells(
    axes: Axes, values: np.ndarray, spec: str, dark: np.ndarray, size: float
) -> bool:
    """Write the numbers in their cells, unless they would be too small to read."""
    if size < _SMALLEST_FONT:
        return False
    for row, column in np.argwhere(np.isfinite(values)):
        axes.text(
            column,
            row,
            shown(number(values[row, column], spec)),
            color="white" if dark[row, column] else INK,
            fontsize=min(size, FONT),
            ha="center",
            va="center_baseline",
        )
    return True
