"""The ways in which objects stand out from the background: darker, paler or tinted."""

import math
from dataclasses import dataclass
from functools import reduce
from typing import Literal

import cv2
import numpy as np

from kotilo.photos.find.edges import without_ringing
from kotilo.photos.find.regions import Region, disc, find_regions, strips
from kotilo.photos.find.shadows import cut_shadow
from kotilo.photos.find.threshold import (
    Background,
    fit_background,
    imagej_level,
    median,
)
from kotilo.photos.settings import PhotoSettings

TINT_SIZE = 800
"""Tint is found on at most this many pixels a side; files hold it coarsely anyway."""
FRINGE = 0.05
"""The reach of halos and colour fringes, as a share of an object's size."""


@dataclass(frozen=True)
class Cue:
    """One way of standing out. Objects are where `strength` exceeds `level`."""

    name: Literal["darker", "paler", "tinted", "level"]
    strength: np.ndarray
    level: int


class Contrast:
    """What stands out in a photo, by every cue that the settings allow."""

    def __init__(
        self,
        colours: np.ndarray,
        gray: np.ndarray,
        settings: PhotoSettings,
        jpeg_step: float = 0,
    ) -> None:
        self.colours, self.gray = colours, gray
        self.settings, self.jpeg_step = settings, jpeg_step
        is_fitted = settings.threshold == "background"
        self.background = fit_background(gray) if is_fitted else None
        self._cues: list[Cue] = []
        self._binary: np.ndarray | None = None

    # In Python 3.11, cached_property would make all threads wait for each other here.
    @property
    def cues(self) -> list[Cue]:
        self._cues = self._cues or self._find_cues()
        return self._cues

    @property
    def binary(self) -> np.ndarray:
        """1 where any cue stands out."""
        if self._binary is None:
            self._binary = np.empty_like(self.gray)
            for rows in strips(self.gray):
                # With a row more on each side, for the neighbours of the strip's own.
                top = max(0, rows.start - 1)
                found = self._standing_out(slice(top, rows.stop + 1))
                self._binary[rows] = found[rows.start - top : rows.stop - top]
        return self._binary

    def _find_cues(self) -> list[Cue]:
        gray, settings = self.gray, self.settings
        if self.background:
            cues = _against_background(self.colours, gray, self.background, settings)
        else:
            cues = [_against_level(gray, settings)]
        return [cue for cue in cues if cue.strength.max() > cue.level] or cues[:1]

    def _standing_out(self, rows: slice) -> np.ndarray:
        masks = [(cue.strength[rows] > cue.level).view(np.uint8) for cue in self.cues]
        if [cue.name for cue in self.cues[:2]] == ["darker", "paler"]:
            # Between a dark band and a pale one, the shade passes the background's.
            near_dark, near_pale = (cv2.dilate(mask, disc(1)) for mask in masks[:2])
            masks.append(np.bitwise_and(near_dark, near_pale))
        return reduce(np.bitwise_or, masks)

    def strength_around(self, region: Region) -> np.ndarray:
        """Return how much each pixel of the region's box stands out, by any cue."""
        return reduce(np.maximum, (cue.strength[region.box] for cue in self.cues))

    def without_jpeg_noise(self, region: Region) -> Region:
        """On a background with noise of its own, the level is above JPEG's already."""
        level = self.settings.min_contrast
        if not self.background or not self.background.noise < level < self.jpeg_step:
            return region
        # JPEG holds colour at half the resolution, so tint spreads past any edge.
        own = (c.strength[region.box] >> (c.name == "tinted") for c in self.cues)
        return without_ringing(region, reduce(np.maximum, own), 1.5 * self.jpeg_step)

    def trimmed(self, region: Region) -> list[Region]:
        """Return what is left of a region without its shadow, halo and fringes."""
        if len(self.cues) == 1 and self.cues[0].name != "tinted":
            return self._sharp(self.cues[0], [region])
        origin, min_area = (region.x, region.y), self.settings.min_area
        values = {cue.name: cue.strength[region.box] * region.mask for cue in self.cues}
        # Brightness places an edge best, so the stronger grey cue draws the outline.
        order = sorted(
            self.cues,
            key=lambda cue: (cue.name == "tinted", -cv2.sumElems(values[cue.name])[0]),
        )
        mask = np.zeros_like(region.mask)
        for cue in order:
            own, level = values[cue.name], cue.level
            if cue.name == "tinted" and (tinted := own[own > level]).size:
                level = max(level, int(median(tinted[:: 1 + len(tinted) // 999]) / 2))
            pieces = find_regions((own > level).view(np.uint8), min_area, origin)
            is_first = not mask.any()
            if pieces and not is_first:
                pieces = self._beyond_fringe(cue, pieces, mask, region)
            else:
                pieces = self._sharp(cue, pieces)
            for piece in pieces:
                _within(mask, piece, region)[:] |= piece.mask
            if pieces and not is_first:
                mask = cv2.morphologyEx(mask, cv2.MORPH_CLOSE, disc(2)) & region.mask
        return find_regions(mask, min_area, origin)

    def _beyond_fringe(
        self, cue: Cue, pieces: list[Region], mask: np.ndarray, whole: Region
    ) -> list[Region]:
        """Return the sharp pieces that add more than a fringe along the mask's edge."""
        outside = 1 - mask
        reach = max(4, FRINGE * math.sqrt(cv2.countNonZero(mask)))
        far = (cv2.distanceTransform(outside, cv2.DIST_L2, 3) > reach).view(np.uint8)

        def area(piece: Region, place: np.ndarray) -> int:
            return cv2.countNonZero(piece.mask & _within(place, piece, whole))

        sharp = self._sharp(cue, [piece for piece in pieces if area(piece, far)])
        return [p for p in sharp if area(p, far) > 0.2 * area(p, outside)]

    def _sharp(self, cue: Cue, pieces: list[Region]) -> list[Region]:
        """Cut soft shadows, and drop patches of light or colour that have no edge."""
        settings, background = self.settings, self.background
        if not (background and settings.remove_shadows):
            return pieces
        if cue.name != "darker" and (
            background.cleared or settings.polarity == "bright"
        ):
            return pieces
        kept = []
        for piece in pieces:
            light = int(background.level[piece.y, piece.x])
            room = {"darker": light, "paler": 255 - light}.get(cue.name, 128)
            parts = cut_shadow(piece, cue.strength, room, cue.level, settings.min_area)
            if parts is None and settings.polarity == "either":
                is_exact = background.cleared or cue.name == "tinted"
                kept.append(piece if is_exact else _without_blur(piece, cue.strength))
            elif parts is None:
                kept.append(piece)
            elif cue.name == "darker" or 2 * sum(p.area for p in parts) < piece.area:
                kept += parts
            else:
                kept.append(piece)
        return kept


def _without_blur(region: Region, strength: np.ndarray) -> Region:
    """Draw a crisp edge where it is half strong, and not at the foot of its blur."""
    values, mask = strength[region.box] * region.mask, region.mask
    near, far = (cv2.dilate(values, disc(radius)) for radius in (2, 4))
    thick = cv2.morphologyEx(mask, cv2.MORPH_OPEN, disc(3), borderValue=(0,))
    # Pale legs must stay joined to a dark body.
    legs = mask & (1 - cv2.dilate(thick, disc(2)))
    rim = mask - cv2.erode(mask, disc(2), borderValue=(0,))
    blur = rim.view(bool) & (values < near // 2) & (near > far - far // 5)
    blur &= cv2.dilate(legs, disc(4)) == 0
    parts = find_regions(mask - blur.view(np.uint8), 9, (region.x, region.y))
    return parts[0] if len(parts) == 1 else region


def _within(mask: np.ndarray, piece: Region, whole: Region) -> np.ndarray:
    """Return the piece's box of a mask that covers the box of `whole`."""
    top, left = piece.y - whole.y, piece.x - whole.x
    return mask[top : top + piece.height, left : left + piece.width]


def _against_background(
    colours: np.ndarray,
    gray: np.ndarray,
    background: Background,
    settings: PhotoSettings,
) -> list[Cue]:
    level = int(max(settings.min_contrast, background.noise))
    cues = []
    if settings.polarity != "bright":
        cues.append(Cue("darker", cv2.subtract(background.level, gray), level))
    if settings.polarity != "dark":
        cues.append(Cue("paler", cv2.subtract(gray, background.level), level))
    if settings.polarity == "either" and colours.ndim == 3:
        cues.append(_tint(colours, settings.min_contrast))
    return cues


def _tint(colours: np.ndarray, min_contrast: int) -> Cue:
    """Return the difference in colour that more or less light cannot explain."""
    height, width = colours.shape[:2]
    step = min(math.ceil(max(height, width) / TINT_SIZE), height, width)
    small = cv2.resize(colours, (width // step, height // step))
    border = np.concatenate((small[0], small[-1], small[:, 0], small[:, -1]))
    # The offset makes a background near black count as grey.
    red, green, blue = median(border) + 10
    grey = (red + green + blue) / 3
    # Two axes across the background's own colour, on which its shadows do not move.
    axes = np.array([[1, 0, 0], [0, 0, 1]]) - np.array([[red], [blue]]) / (3 * grey)
    planes = cv2.transform(small, np.column_stack((axes / 2, (128, 128))))
    differences, noise = [], 0.0
    for plane in cv2.split(cv2.blur(planes, (3, 3))):
        background = fit_background(plane)
        differences.append(cv2.absdiff(plane, background.level))
        noise = max(noise, 2 * background.noise)
    half = cv2.max(*differences)
    strength = cv2.resize(cv2.add(half, half), (width, height))
    return Cue("tinted", strength, int(max(min_contrast, noise)))


def _against_level(gray: np.ndarray, settings: PhotoSettings) -> Cue:
    dark = settings.polarity == "dark"
    if isinstance(settings.threshold, int):
        level = settings.threshold
    else:
        # ImageJ gives the level itself to the dark side, whichever is the object.
        level = imagej_level(gray) + (not dark)
    # Counted from the typical level, so that half strength means half the contrast.
    typical = int(np.median(gray[:: 1 + len(gray) // 16, :: 1 + len(gray[0]) // 16]))
    if dark:
        zero = min(255, max(typical, level + 1))
        strength = cv2.subtract(np.full_like(gray, zero), gray)
        return Cue("level", strength, zero - level - 1)
    zero = max(0, min(typical, level - 1))
    return Cue("level", cv2.subtract(gray, np.full_like(gray, zero)), level - 1 - zero)
