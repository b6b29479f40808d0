"""Find the specimens in a grey photo, and say what is doubtful about each."""

from dataclasses import dataclass

import cv2
import numpy as np

from kotilo.data.photos.pixels import PhotoError
from kotilo.data.photos.regions import Region, find_regions
from kotilo.data.photos.scale_bar import without_scale_bars
from kotilo.data.photos.settings import PhotoSettings
from kotilo.data.photos.shadows import cut_shadow
from kotilo.data.photos.threshold import fit_background, imagej_level

MOST_SPECIMENS = 5000
RIVAL_SHARE = 0.4
"""A second object of this share of the largest one's area puts the choice in doubt."""

Doubts = dict[str, float]
"""Reasons in words, each with a weight of up to 1."""


@dataclass(frozen=True)
class Found:
    region: Region
    doubts: Doubts
    dust: int = 0
    """With every specimen wanted, the photo's objects that `min_share` left out."""
    bars: int = 0


def find_specimens(gray: np.ndarray, settings: PhotoSettings) -> list[Found]:
    """Return the specimens in reading order. The polarity must be decided."""
    dark = settings.polarity == "dark"
    strength, level, light = _strength(gray, settings)
    binary = (strength > level).view(np.uint8)
    regions = find_regions(binary, settings.min_area)
    if not regions:
        raise PhotoError(
            f"empty: no {settings.polarity} object has {settings.min_area} pixels"
        )
    bars = 0
    if settings.skip_scale_bar:
        regions, bars = without_scale_bars(regions, strength)
        if not regions:
            raise PhotoError("empty: nothing but a scale bar was found")

    every = settings.specimens == "every"
    share = 0 if settings.threshold == "imagej" else settings.min_share
    share = share if every else RIVAL_SHARE
    shared: Doubts = {}
    objects = len(regions)
    if light is not None and dark and settings.remove_shadows:
        regions, shared = _unshadowed(regions, strength, light, level, share, settings)
    regions = [region for region in regions if region.area >= share * regions[0].area]
    if every and len(regions) > MOST_SPECIMENS:
        raise PhotoError(
            f"too many objects: {len(regions)}, and the limit is {MOST_SPECIMENS}; "
            "raise photos.min_area"
        )

    if bars > 1:
        shared["several objects were taken for scale bars"] = 0.7
    dust = max(0, objects - len(regions)) if every else 0
    if not every:
        if len(regions) > 1:
            shared["another object is nearly as large"] = (
                regions[1].area / regions[0].area
            )
        if regions[0].area < 0.001 * gray.size:
            shared["tiny for the photo, perhaps dust"] = 0.8
        regions = regions[:1]
    return [
        Found(region, shared | _doubts(region, binary), dust, bars)
        for region in sorted(regions, key=lambda region: region.first_pixel)
    ]


def _strength(
    gray: np.ndarray, settings: PhotoSettings
) -> tuple[np.ndarray, int, np.ndarray | None]:
    """Return an image where objects exceed a level, the level, and any lighting."""
    dark = settings.polarity == "dark"
    if settings.threshold == "background":
        background = fit_background(gray)
        light = background.level
        strength = cv2.subtract(light, gray) if dark else cv2.subtract(gray, light)
        return strength, int(max(settings.min_contrast, background.noise)), light
    if settings.threshold == "imagej":
        # ImageJ gives the level itself to the dark side, whichever is the object.
        level = imagej_level(gray) + (not dark)
    else:
        level = settings.threshold
    # Counted from the typical level, so that half strength means half the contrast.
    typical = int(np.median(gray[:: 1 + len(gray) // 16, :: 1 + len(gray[0]) // 16]))
    if not dark:
        zero = max(0, min(typical, level - 1))
        return cv2.subtract(gray, np.full_like(gray, zero)), level - 1 - zero, None
    zero = min(255, max(typical, level + 1))
    return cv2.subtract(np.full_like(gray, zero), gray), zero - level - 1, None


def _unshadowed(
    regions: list[Region],
    strength: np.ndarray,
    light: np.ndarray,
    level: int,
    share: float,
    settings: PhotoSettings,
) -> tuple[list[Region], Doubts]:
    """Return the regions less shadows, and any doubt about the cut."""
    kept: list[Region] = []
    largest = 0
    for region in regions:
        if region.area < share * largest:
            break
        parts = cut_shadow(region, strength, light, level, settings.min_area)
        parts = [region] if parts is None else parts
        kept += parts
        largest = max([largest, *(part.area for part in parts)])
    if settings.skip_scale_bar and not set(kept) <= set(regions):
        kept, _ = without_scale_bars(kept, strength)  # A shadow may have hidden one.
    kept.sort(key=lambda region: -region.area)
    left = kept[0].area / regions[0].area if kept else 0
    # If only dust is left, the soft object was a specimen out of focus.
    if left < 0.02:
        return regions, {"has no sharp edge": 0.7}
    return kept, {"much was cut as shadow": 0.6} if left < 0.25 else {}


def _doubts(region: Region, binary: np.ndarray) -> Doubts:
    doubts = {}
    height, width = binary.shape
    if (
        0 in (region.x, region.y)
        or region.x + region.width == width
        or region.y + region.height == height
    ):
        doubts["touches the edge"] = 0.5
    if region.area > 0.5 * binary.size:
        doubts["fills most of the photo"] = 1.0
    if cv2.countNonZero(binary[region.box] & region.mask) < 0.4 * region.area:
        doubts["mostly hollow, perhaps a rim"] = 0.6
    return doubts
