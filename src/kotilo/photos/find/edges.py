"""Bring an outline in to the specimen's true edge."""

import cv2
import numpy as np

from kotilo.photos.find.regions import Region, disc, find_regions

BLOCK = 8
"""JPEG codes squares of this side, and an edge rings throughout its square."""
RINGING = 0.22
"""The most of an edge's contrast that its ringing reaches."""
SHADOW_SIZE = 96
"""Pixels along an object that are enough to match its shadow's shape."""


def without_ringing(region: Region, strength: np.ndarray, most: float) -> Region:
    """Take off JPEG's noise, of at `most` this strength. `strength` covers the box."""
    nearby = cv2.dilate(strength, np.ones((2 * BLOCK - 1,) * 2, np.uint8))
    limit = np.minimum(cv2.convertScaleAbs(nearby, alpha=RINGING), min(255, int(most)))
    kept: np.ndarray = np.pad((strength >= limit).view(np.uint8), BLOCK)
    # Dark grooves and rims are as faint as noise, but lie between or within.
    kept = cv2.morphologyEx(kept, cv2.MORPH_CLOSE, disc(2))[BLOCK:-BLOCK, BLOCK:-BLOCK]
    kept = np.maximum(kept, cv2.erode(region.mask, disc(BLOCK / 2), borderValue=(0,)))
    parts = find_regions(kept & region.mask, 1, (region.x, region.y))
    # A faint limb that came loose was no noise.
    if not parts or (len(parts) > 1 and parts[1].area > BLOCK**2):
        return region
    return parts[0]


def without_cast_shadow(region: Region, colours: np.ndarray) -> Region:
    """Cut off a hard shadow: the object's own shape, moved, in dimmed background."""
    room = 4 + max(region.mask.shape) // 20
    window, mask = around(region, room, colours.shape)
    step = 1 + max(mask.shape) // SHADOW_SIZE
    some, inside = np.atleast_3d(colours[window][::step, ::step]), mask[::step, ::step]
    if inside.all() or np.count_nonzero(inside) < 200:
        return region
    ground = np.array(cv2.mean(some, 1 - inside)[: some.shape[2]], np.float32) + 1
    light, is_dimmed = _as_dimmed(some, ground)
    dimmed = light[is_dimmed & inside.view(bool) & (light > 0.3) & (light < 0.9)]
    if len(dimmed) < 0.1 * np.count_nonzero(inside):
        return region
    level = float(np.quantile(dimmed, 0.6))

    def apart(
        light: np.ndarray, is_dimmed: np.ndarray, mask: np.ndarray
    ) -> list[Region]:
        own = mask & ~(is_dimmed & (light > 0.75 * level) & (light < 1.1))
        return find_regions(own, 1)[:1]

    for body in apart(light, is_dimmed, inside):
        own = body.drawn(inside.shape)
        if _is_moved_copy(own, inside - own):
            light, is_dimmed = _as_dimmed(np.atleast_3d(colours[window]), ground)
            for found in apart(light, is_dimmed, mask):
                x, y = window[1].start + found.x, window[0].start + found.y
                return Region(x, y, found.mask, found.area)
    return region


def _as_dimmed(
    colours: np.ndarray, ground: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the share of the background's light, and where the hue is its own."""
    light = colours @ ground / (ground @ ground)
    alike = [np.abs(colours[..., c] - light * own) < 12 for c, own in enumerate(ground)]
    return light, np.logical_and.reduce(alike)


def _is_moved_copy(body: np.ndarray, shadow: np.ndarray) -> bool:
    area, shaded = np.count_nonzero(body), np.count_nonzero(shadow)
    if not 0.15 * area < shaded < 1.3 * area:
        return False
    x, y, width, height = cv2.boundingRect(body)
    shape = body[y : y + height, x : x + width].astype(np.float32)
    # A copy gains by what it covers of the shadow, and loses by the background.
    worth = np.pad(2.0 * shadow + body, 8).astype(np.float32) - 1
    return bool(cv2.matchTemplate(worth, shape, cv2.TM_CCORR).max() > 0.7 * shaded)


def at_half_contrast(
    region: Region, colours: np.ndarray, taken: np.ndarray, blur: float
) -> Region:
    """Move the outline to where the colour is halfway from outside to inside.

    `taken` is where the photo has any specimen, and `blur` the farthest move in pixels.
    """
    reach = round(4 * blur) | 1
    window, mask = around(region, reach, colours.shape)
    values = np.atleast_3d(colours[window]).astype(np.float32)
    core = cv2.erode(mask, disc(blur))

    def distance(known: np.ndarray) -> np.ndarray:
        weight = cv2.blur(known.astype(np.float32), (reach, reach))
        total = np.atleast_3d(cv2.blur(values * known[..., None], (reach, reach)))
        gaps = total / np.maximum(weight, 1e-4)[..., None] - values
        return np.where(weight > 1e-3, np.einsum("ijk,ijk->ij", gaps, gaps), np.nan)

    is_free = taken[window] == 0
    rim = (cv2.dilate(mask, disc(blur / 2)) > 0) & is_free
    to_ground, to_core = distance(is_free & ~rim), distance(core)
    # A leg has no core near it, and stays as it is.
    kept = core | (mask & ~(to_ground < to_core)) | (rim & (to_core < to_ground))
    kept = cv2.medianBlur(kept, 3)
    parts = find_regions(kept, 1, (window[1].start, window[0].start))
    return parts[0] if parts and parts[0].area > 0.6 * region.area else region


def around(
    region: Region, room: int, shape: tuple[int, ...]
) -> tuple[tuple[slice, slice], np.ndarray]:
    """Return the region's box with room around it, and its mask there."""
    rows, columns = (
        slice(max(0, own.start - room), min(side, own.stop + room))
        for own, side in zip(region.box, shape[:2], strict=True)
    )
    moved = Region(region.x - columns.start, region.y - rows.start, region.mask, 0)
    size = rows.stop - rows.start, columns.stop - columns.start
    return (rows, columns), moved.drawn(size)
