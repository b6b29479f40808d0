"""Tell a scale bar, its lettering and a ruler from specimens."""

import cv2
import numpy as np

from kotilo.data.photos.regions import Region

EDGE_BAND = 0.25
"""A bar lies within this share of the photo from the edge that it runs along."""


def without_scale_bars(regions: list[Region], strength: np.ndarray) -> list[Region]:
    """Drop bars and their lettering. `strength` is higher on objects than around."""
    bars = [region for region in regions if _is_bar(region, strength)]
    return [
        region
        for region in regions
        if region not in bars
        and not any(_is_lettering(region, bar, strength) for bar in bars)
    ]


def _is_bar(region: Region, strength: np.ndarray) -> bool:
    upright = region.height > region.width
    length, thickness = sorted(region.mask.shape, reverse=True)
    start = region.x if upright else region.y
    across, along = strength.shape[::-1] if upright else strength.shape
    from_edge = min(start, across - start - thickness)
    if (
        length < max(16, 3 * thickness)
        or from_edge + thickness / 2 > EDGE_BAND * across
    ):
        return False
    if length == along and from_edge == 0:
        return True  # A ruler, a caption strip or the edge of the stage.

    # Half strength gives the true shape, without blur or JPEG ripples.
    values = strength[region.box] * region.mask
    ink = (values > values.max() // 2).astype(np.uint8)
    x, y, width, height = cv2.boundingRect(ink)
    if max(width, height) < 0.8 * length:
        return False
    values, ink = (a[y : y + height, x : x + width] for a in (values, ink))
    if upright:
        values, ink = values.T, np.ascontiguousarray(ink.T)
    # An animal tapers and varies in shade; a bar does neither.
    peaks = np.sort(values.max(axis=0))
    if peaks[len(peaks) // 10] < 0.8 * peaks[-len(peaks) // 10]:
        return False
    filled = ink.sum(axis=1)
    full = filled >= 0.97 * ink.shape[1]
    # Ticks or lettering may hang on a level bar, but a rod's sides are nearly full.
    sides = ~full & (filled > 0.6 * ink.shape[1])
    if filled[full].sum() >= 0.5 * filled.sum() and not sides.any():
        return bool(length >= 5 * full.sum())
    short, long = sorted(cv2.minAreaRect(cv2.findNonZero(ink))[1])
    return bool(long >= 5 * short and filled.sum() >= 0.97 * (short + 0.5) * long)


def _is_lettering(region: Region, bar: Region, strength: np.ndarray) -> bool:
    """Whether the region lies beside the bar, in thin strokes of the bar's ink."""
    length = max(bar.mask.shape)
    reach_x, reach_y = length, length / 2
    if not (
        bar.x - reach_x <= region.x <= bar.x + bar.width + reach_x - region.width
        and bar.y - reach_y <= region.y <= bar.y + bar.height + reach_y - region.height
    ):
        return False
    values = strength[region.box] * region.mask
    peak = int(values.max())
    if peak < 0.7 * strength[bar.box].max():
        return False
    ink = np.pad(values > peak * 0.4, 1).astype(np.uint8)
    half_stroke = cv2.distanceTransform(ink, cv2.DIST_L2, 3).max()
    return bool(half_stroke <= max(2, 0.17 * region.height))
