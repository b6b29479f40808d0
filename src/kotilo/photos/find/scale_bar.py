"""Tell a scale bar, its lettering and a ruler from specimens."""

from dataclasses import dataclass

import cv2
import numpy as np

from kotilo.photos.find.contrast import Contrast
from kotilo.photos.find.regions import Region
from kotilo.photos.find.threshold import median

EDGE_BAND = 0.25
"""A bar lies within this share of the photo from the edge that it runs along."""
PURE, INKY = 12, 45
"""Levels from black or white: of a bar that software drew, and of a printed one."""


@dataclass(frozen=True)
class Bar:
    """A straight, even object along an edge: a scale bar, or a rod-like specimen."""

    region: Region
    lettering: list[Region]
    marked: bool
    """Whether ticks, a frame or its place show that it was made to measure with."""

    def is_scale(self, largest_other: int, colours: np.ndarray) -> bool:
        """A plain bar differs from a rod only by its ink, and by what is beside it."""
        if self.marked or len(self.lettering) > 1:
            return True
        has_specimen = largest_other >= 0.2 * self.region.area
        return self._off_ink(colours) <= (INKY if has_specimen else PURE)

    def may_be_scale(self, largest_other: int, colours: np.ndarray) -> bool:
        return largest_other > self.region.area / 8 or self._off_ink(colours) <= INKY

    def _off_ink(self, colours: np.ndarray) -> int:
        inside = colours[self.region.box][self.region.mask.view(bool)]
        darkest, palest = _quantiles(inside, 0.3, 0.7)
        return min(int(darkest.max()), 255 - int(palest.min()))


def find_bars(regions: list[Region], contrast: Contrast) -> list[Bar]:
    """Return what may be scale bars."""
    marks = {region: _marks(region, contrast) for region in regions}
    rest = [region for region in regions if marks[region] is None]
    return [
        Bar(bar, [r for r in rest if _is_lettering(r, bar, contrast)], marked)
        for bar, marked in marks.items()
        if marked is not None
    ]


def _marks(region: Region, contrast: Contrast) -> bool | None:
    """Return whether a bar is marked as a scale, or None if the region is no bar."""
    upright = region.height > region.width
    length, thickness = sorted(region.mask.shape, reverse=True)
    if length < max(16, 2 * thickness) or not _near_edge(
        region, contrast.binary, upright
    ):
        return None
    values = contrast.strength_around(region) * region.mask
    # Half strength gives the true shape, without blur or JPEG ripples.
    ink = values > values.max() // 2
    if _is_frame(ink):
        return True
    if length < 3 * thickness:
        return None
    start = region.x if upright else region.y
    shape = contrast.binary.shape
    across, whole = shape[::-1] if upright else shape
    if length == whole and start in (0, across - thickness):
        return True  # A ruler, a caption strip or the edge of the stage.

    if upright:
        values, ink = values.T, ink.T
    inked = np.flatnonzero(ink.any(axis=0))
    if len(inked) < 0.8 * length:
        return None
    ends = 1 + length // 100
    x = np.arange(inked[0] + ends, inked[-1] + 1 - ends)
    # An animal tapers, bends and varies in shade. A bar only gains ticks or dust.
    all_widths = ink.sum(axis=0)
    widths = all_widths[x]
    usual = float(median(widths))
    slack = max(1, usual / 10)
    thin = widths < max(1, usual - slack)
    plain = x[~thin & (widths <= usual + slack)]
    if thin.sum() > len(x) / 20 or len(plain) < 0.6 * len(x) or length < 5 * usual:
        return None
    middles = np.arange(thickness) @ ink[:, plain] / ink[:, plain].sum(axis=0)
    along, aside = plain - plain.mean(), middles - middles.mean()
    line = along * (along @ aside) / (along @ along)
    (bend,) = _quantiles(np.abs(aside - line), 0.95)
    palest, darkest = _quantiles(values[:, x].max(axis=0), 0.1, 0.9)
    if bend > slack or palest < 0.8 * darkest:
        return None
    ticks = np.flatnonzero(all_widths >= 1.5 * usual + 1)
    return bool(len(ticks) and ticks[-1] - ticks[0] > 0.8 * length)


def _quantiles(values: np.ndarray, *shares: float) -> np.ndarray:
    """A tenth of np.quantile's cost, which would dominate on small photos."""
    places = [round(share * (len(values) - 1)) for share in shares]
    return np.sort(values, axis=0, kind="stable")[places]


def _is_frame(ink: np.ndarray) -> bool:
    """Whether it is a ruled rectangle around paler parts: a chequered or boxed bar."""
    x, y, width, height = cv2.boundingRect(ink.view(np.uint8))
    ink = ink[y : y + height, x : x + width]
    sides = ink[:2], ink[-2:], ink.T[:2], ink.T[-2:]
    return bool(np.count_nonzero(ink) / ink.size < 0.85) and all(
        np.count_nonzero(side[0] | side[-1]) / side.shape[1] >= 0.95 for side in sides
    )


def _near_edge(region: Region, photo: np.ndarray, upright: bool) -> bool:
    """Whether the region is near the left or right edge, or else top or bottom."""
    if upright:
        middle = (region.x + region.width / 2) / photo.shape[1]
    else:
        middle = (region.y + region.height / 2) / photo.shape[0]
    return min(middle, 1 - middle) <= EDGE_BAND


def _is_lettering(region: Region, bar: Region, contrast: Contrast) -> bool:
    """Whether the region lies beside the bar, in strokes of the bar's ink."""
    upright, length, size = bar.height > bar.width, max(bar.mask.shape), region.height
    gap_y, gap_x = (
        max(a.start - b.stop, b.start - a.stop)
        for a, b in zip(region.box, bar.box, strict=True)
    )
    across, along = (gap_x, gap_y) if upright else (gap_y, gap_x)
    if (
        size > length / 2
        or max(region.mask.shape) > length
        or across > 2 * max(region.mask.shape)
        or along > length
        or not _near_edge(region, contrast.binary, upright)
    ):
        return False
    values = contrast.strength_around(region) * region.mask
    peak = int(values.max())
    if peak < 0.7 * contrast.strength_around(bar).max():
        return False
    ink = np.pad(values > peak // 2, 1).astype(np.uint8)
    half_stroke = cv2.distanceTransform(ink, cv2.DIST_L2, 3).max()
    # A letter is open, or one upright stroke; an animal's body is solid and wide.
    return bool(half_stroke <= max(2, 0.25 * size))
