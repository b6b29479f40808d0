"""Tell a scale bar, its lettering and a ruler from specimens."""

import cv2
import numpy as np

from kotilo.data.photos.regions import Region

EDGE_BAND = 0.25
"""A bar lies within this share of the photo from the edge that it runs along."""


def without_scale_bars(
    regions: list[Region], strength: np.ndarray
) -> tuple[list[Region], int]:
    """Drop bars and their lettering, and count the bars.

    `strength` is higher on objects than around them.
    """
    bars = [region for region in regions if _is_bar(region, strength)]
    return [
        region
        for region in regions
        if region not in bars
        and not any(_is_lettering(region, bar, strength) for bar in bars)
    ], len(bars)


def _is_bar(region: Region, strength: np.ndarray) -> bool:
    upright = region.height > region.width
    length, thickness = sorted(region.mask.shape, reverse=True)
    if length < max(16, 2 * thickness) or not _near_edge(region, strength, upright):
        return False
    if _is_frame(region, strength):
        return True
    if length < 3 * thickness:
        return False
    start = region.x if upright else region.y
    across, along = strength.shape[::-1] if upright else strength.shape
    if length == along and start in (0, across - thickness):
        return True  # A ruler, a caption strip or the edge of the stage.

    values = strength[region.box] * region.mask
    values = values.T if upright else values
    # Half strength gives the true shape, without blur or JPEG ripples.
    ink = values > values.max() // 2
    inked = np.flatnonzero(ink.any(axis=0))
    if len(inked) < 0.8 * length:
        return False
    ends = 1 + length // 100
    x = np.arange(inked[0] + ends, inked[-1] + 1 - ends)
    # An animal tapers, bends and varies in shade. A bar only gains ticks or dust.
    widths = ink[:, x].sum(axis=0)
    usual = np.median(widths)
    slack = max(1, usual / 10)
    thin = widths < max(1, usual - slack)
    plain = x[~thin & (widths <= usual + slack)]
    if thin.mean() > 0.05 or len(plain) < 0.6 * len(x):
        return False
    middles = np.arange(thickness) @ ink[:, plain] / ink[:, plain].sum(axis=0)
    line = np.polyval(np.polyfit(plain, middles, 1), plain)
    bend = np.quantile(np.abs(middles - line), 0.95)
    palest, darkest = np.quantile(values[:, x].max(axis=0), [0.1, 0.9])
    return bool(length >= 5 * usual and bend <= slack and palest >= 0.8 * darkest)


def _is_frame(region: Region, strength: np.ndarray) -> bool:
    """Whether it is a ruled rectangle around paler parts: a chequered or boxed bar."""
    values = strength[region.box] * region.mask
    ink = values > values.max() // 2
    rows, columns = (np.flatnonzero(ink.any(axis=axis)) for axis in (1, 0))
    ink = ink[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
    sides = ink[:2], ink[-2:], ink.T[:2], ink.T[-2:]
    ruled = all(side.any(axis=0).mean() >= 0.95 for side in sides)
    return ruled and bool(ink.mean() < 0.85)


def _near_edge(region: Region, photo: np.ndarray, upright: bool) -> bool:
    """Whether the region is near the left or right edge, or else top or bottom."""
    if upright:
        middle = (region.x + region.width / 2) / photo.shape[1]
    else:
        middle = (region.y + region.height / 2) / photo.shape[0]
    return min(middle, 1 - middle) <= EDGE_BAND


def _is_lettering(region: Region, bar: Region, strength: np.ndarray) -> bool:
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
        or not _near_edge(region, strength, upright)
    ):
        return False
    values = strength[region.box] * region.mask
    peak = int(values.max())
    if peak < 0.7 * strength[bar.box].max():
        return False
    ink = np.pad(values > peak // 2, 1).astype(np.uint8)
    half_stroke = cv2.distanceTransform(ink, cv2.DIST_L2, 3).max()
    # A letter is open, or one upright stroke; an animal's body is solid and wide.
    return bool(half_stroke <= max(2, 0.25 * size))
