"""Confusion and correlation matrices as coloured squares."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from kotilo.present.figures.canvas import sheet
from kotilo.present.figures.labels import fit_all, widest
from kotilo.present.figures.plate import Box, Plate
from kotilo.present.figures.style import FONT, INK, WIDTH, class_slant, shown
from kotilo.present.text import Words, number, text

if TYPE_CHECKING:
    from matplotlib.figure import Figure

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
    step = _naming_step(len(counts))
    below = text("Predicted class")
    if step > 1:
        below = text("Predicted class (one in {step} is named)", step=step)
    squares = _Squares(list(counts.index), class_slant(), below, text("True class"))
    # The square root makes a confusion of a few percent visible.
    squares.colour(np.sqrt(shares), "Blues", (0, 1))
    marks = [0, 0.05, 0.25, 0.5, 1]
    labels = [shown(number(mark, ".0%")) for mark in marks]
    squares.explain(np.sqrt(marks), labels, text("Share of the true class"))
    percents = np.where(shares > 0.005, 100 * shares, np.nan)
    squares.write(percents, ".0f", dark=shares > 0.4, size=squares.cell / 2.1)
    return squares.plate.figure


def correlation(matrix: pd.DataFrame) -> Figure:
    """Show a square frame of correlations. Of over 65 names, only some are written."""
    values = matrix.to_numpy(float)
    step = _naming_step(len(matrix))
    below = text("One variable in {step} is named", step=step) if step > 1 else ""
    squares = _Squares(list(matrix.columns), "normal", below, "")
    squares.colour(values, "RdBu_r", (-1, 1))
    marks = np.linspace(-1, 1, 5)
    labels = [shown(number(mark, ".1f")) for mark in marks]
    squares.explain((marks + 1) / 2, labels, text("Correlation"))
    dark, cell = np.abs(values) > 0.6, squares.cell
    if not squares.write(values, ".2f", dark, cell / 3.4) and cell > 4:
        # In grey the two ends of the scale look alike, so negatives get a minus.
        for colour, shade in (("white", dark), (INK, ~dark)):
            middles = squares.middles((values < -0.2) & shade)
            dashes = middles[:, None] + [(-cell / 5, 0), (cell / 5, 0)]
            squares.plate.stroke(dashes, color=colour, linewidth=0.4)
    return squares.plate.figure


class _Squares:
    """A named matrix of square cells, with its colour bar on the right."""

    def __init__(
        self, names: Sequence[object], slant: str, x_title: Words, y_title: Words
    ) -> None:
        count = len(names)
        step = _naming_step(count)
        places = (np.arange(0, count, step) + 0.5) / count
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

        self.plate = Plate(sheet(below + side + 8, left + side + right))
        self.box = Box(left, below, side, side)
        self.bar = Box(left + side + 7, below, 7, side)
        self.cell = side / count
        look: dict[str, Any] = {"size": size, "style": slant}
        look |= {"tick": 2, "gap": 1} if step > 1 else {"tick": 0, "gap": 3}
        across, turn = (flat, 0) if upright else (labels, 90)
        self.plate.mark(
            self.box, "bottom", places, across, shown(x_title), rotation=turn, **look
        )
        self.plate.mark(self.box, "left", 1 - places, labels, shown(y_title), **look)

    def colour(self, values: np.ndarray, colours: str, ends: tuple[int, int]) -> None:
        scale = np.linspace(*ends, 256)[::-1, None]
        for box, shades in ((self.box, values), (self.bar, scale)):
            self.plate.shade(box, shades, cmap=colours, clim=ends)

    def explain(self, shares: np.ndarray, labels: list[str], title: Words) -> None:
        self.plate.mark(self.bar, "right", shares, labels, shown(title))

    def middles(self, chosen: np.ndarray) -> np.ndarray:
        rows, columns = (np.argwhere(chosen).T + 0.5) / len(chosen)
        return self.box.at(columns, 1 - rows)

    def write(
        self, values: np.ndarray, spec: str, dark: np.ndarray, size: float
    ) -> bool:
        """Write the numbers in their cells, unless they would be too small to read."""
        if size < _SMALLEST_FONT:
            return False
        given = np.isfinite(values)
        cells = zip(self.middles(given), values[given], dark[given], strict=True)
        for middle, value, is_dark in cells:
            self.plate.write(
                middle,
                shown(number(value, spec)),
                color="white" if is_dark else INK,
                size=min(size, FONT),
                ha="center",
                va="center_baseline",
            )
        return True


def _naming_step(count: int) -> int:
    return math.ceil(count / _MOST_NAMES)


def _words(name: object) -> list[str]:
    return str(name).replace("_", " ").split()
