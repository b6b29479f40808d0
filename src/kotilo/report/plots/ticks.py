"""Numbered axes that follow the decimal mark and never crowd their labels."""

import math
from collections.abc import Sequence
from typing import Literal

import numpy as np
from matplotlib.axis import Axis
from matplotlib.ticker import Formatter, Locator, MaxNLocator, NullLocator

from kotilo.report.plots.labels import widest
from kotilo.report.plots.style import FONT, current
from kotilo.report.text import number

Scale = Literal["plain", "percent", "whole", "log"]


def number_axis(axis: Axis, scale: Scale = "plain", size: float = FONT) -> None:
    """Number an axis. For "log", set the axes' scale first."""
    formatter = _Numbers(scale)
    axis.set_major_formatter(formatter)
    axis.set_major_locator(_Roomy(formatter, size))
    axis.set_minor_locator(NullLocator())
    if size != FONT:
        axis.set_tick_params(labelsize=size)


class _Numbers(Formatter):
    def __init__(self, scale: Scale) -> None:
        self.scale, self.mark = scale, current().decimal_mark

    def __call__(self, x: float, pos: int | None = None) -> str:
        return self.format_ticks([x])[0]

    def format_ticks(self, values: Sequence[float]) -> list[str]:
        if not len(values):
            return []
        percent = self.scale == "percent"
        ticks = np.asarray(values, float) * (100 if percent else 1)
        largest = np.abs(ticks).max()
        slack = (np.ptp(ticks) or largest) / 1e4
        if self.scale == "log":
            spec = "g"
        elif largest >= 1e7 or 0 < largest < 1e-4:
            spec = _shortest_exact(ticks, "e", slack)
        else:
            spec = _shortest_exact(ticks, "f", slack)
        return [number(tick, spec).plain(self.mark) + "%" * percent for tick in ticks]


def _shortest_exact(ticks: np.ndarray, kind: str, slack: float) -> str:
    for digits in range(16):
        spec = f".{digits}{kind}"
        if all(abs(float(format(tick, spec)) - tick) <= slack for tick in ticks):
            break
    return spec


class _Roomy(Locator):
    """The most round ticks whose labels have room."""

    def __init__(self, formatter: _Numbers, size: float) -> None:
        self.formatter, self.size = formatter, size
        self.known: dict[tuple[float, float, int], list[float]] = {}

    def __call__(self) -> list[float]:
        assert isinstance(self.axis, Axis)
        low, high = sorted(self.axis.get_view_interval())
        across, box = self.axis is self.axis.axes.xaxis, self.axis.axes.bbox
        length = (box.width if across else box.height) * 72 / self.axis.axes.figure.dpi
        key = (low, high, int(length))
        if key not in self.known:
            self.known[key] = self._choose(*key, across)
        return self.known[key]

    def _choose(
        self, low: float, high: float, length: int, across: bool
    ) -> list[float]:
        log = self.formatter.scale == "log"
        if log:
            low, high = math.log10(low), math.log10(high)
        whole = log or self.formatter.scale == "whole"
        for bins in (15, 8, 6, 4, 3, 2) if whole and across else (8, 6, 4, 3, 2):
            locator = MaxNLocator(
                bins, steps=[1, 2, 5, 10], integer=whole, min_n_ticks=1
            )
            places = np.asarray(locator.tick_values(low, high))
            slack = (high - low) / 1e9
            places = places[(places >= low - slack) & (places <= high + slack)]
            ticks = list(10**places if log else places)
            labels = self.formatter.format_ticks(ticks)
            need = self.size + (widest(labels, self.size) if across else self.size)
            if len(ticks) < 2 or (places[1] - places[0]) / (high - low) * length > need:
                return ticks
        return ticks[:1]
