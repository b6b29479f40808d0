"""Outline a specimen that fills its photo, so that only the corners show background.

No lighting can be fitted to such a photo, and the specimen's halo reaches its edge. So
the level comes from the specimen's own contrast, and not from the noise.
"""

import math

import cv2
import numpy as np

from kotilo.photos.find.regions import Region, disc, find_regions
from kotilo.photos.find.threshold import Background, grain, median

GLANCE = 48
"""Pixels along the longer side that tell whether a photo is a close-up."""
WORKING_SIZES = (160, 320)
CORNER, FRAME = 0.1, 0.015
"""Shares of a side: the corners' size, and a frame that cropping tools may leave."""
LEAST_SPAN, LEAST_SHARE = 0.55, 0.2
"""How much of the photo's sides, and of its area, a close-up's specimen takes."""
OF_OTSU = 0.7
"""Otsu's level falls within a patterned specimen; its paler parts lie a bit lower."""
COLOUR_WEIGHT = 1.5
"""Halos and uneven light change brightness, so a change of hue counts for more."""
TIGHT = 0.8
"""The share of both sides that a specimen spans, if its halo lies on the border."""
LIMB = 0.05
"""A thin part that reaches out this share of the photo's side may be a leg."""
SPECKS = 0.02
"""What lies beside the specimen is dust, up to this share of its area."""


def close_up(
    colours: np.ndarray, min_contrast: int, min_area: int
) -> tuple[Region | None, bool]:
    """Return the specimen's body, or None if the photo is no close-up.

    With it comes whether it is whole: it lacks no leg, and has only specks beside it.
    """
    height, width = colours.shape[:2]
    if min(height, width) < 16:
        return None, False
    glance = _distance(_resized(colours, GLANCE))
    body = _body(glance > _level(glance, min_contrast))
    if body is None or not _has_edge(body, glance):
        return None, False
    size = min(max(height, width, WORKING_SIZES[0]), WORKING_SIZES[1])
    distance = _distance(_resized(colours, size))
    level = _level(distance, min_contrast)
    found = distance > level
    body = _body(found)
    if body is None:
        return None, False
    # Specks and shreds of halo cling to the outline.
    brush = disc(size / 50)
    rough = _with_clear_parts(body, distance > level // 2, brush)
    body = cv2.morphologyEx(rough, cv2.MORPH_OPEN, brush)
    reach = 2 * round(LIMB * size) + 1
    beyond = cv2.dilate(body, np.ones((reach, reach), np.uint8)) == 0
    is_whole = (
        max(height, width) <= 2 * size  # Or else legs may have vanished in shrinking.
        and not np.count_nonzero(rough & beyond)
        and np.count_nonzero(found & beyond) < SPECKS * np.count_nonzero(body)
    )
    mask = cv2.resize(body * 255, (width, height)) > 127
    parts = find_regions(mask.view(np.uint8), min_area)
    return next(iter(parts), None), bool(is_whole) and len(parts) == 1


def misleads(
    body: Region, gray: np.ndarray, light: Background, min_contrast: int
) -> bool:
    """Whether the lighting was fitted to the specimen's halo, or to a drawn frame."""
    if min(body.height / len(gray), body.width / gray.shape[1]) >= TIGHT and (
        light.noise > 1.5 * max(min_contrast, grain(gray))
    ):
        return True
    ground = body.drawn(gray.shape) == 0
    is_off = cv2.absdiff(gray, light.level) > int(max(min_contrast, light.noise))
    return bool(np.count_nonzero(is_off & ground) > 0.8 * np.count_nonzero(ground))


def agrees(found: Region, body: Region, shape: tuple[int, ...]) -> bool:
    """Whether `found` is the close-up's body, but for thin parts such as legs."""
    first, second = (
        _resized(region.drawn(shape) * 255, WORKING_SIZES[0]) > 127
        for region in (found, body)
    )
    trunk = cv2.morphologyEx(first.view(np.uint8), cv2.MORPH_OPEN, disc(3))
    shared, either = np.logical_and(trunk, second), np.logical_or(trunk, second)
    return bool(np.count_nonzero(shared) > 0.95 * np.count_nonzero(either))


def follows_light(body: Region, standing_out: np.ndarray) -> bool:
    """Whether much of the outline runs where nothing differs from the lighting."""
    mask, objects = (
        (_resized(values * 255, GLANCE) > 127).view(np.uint8)
        for values in (body.drawn(standing_out.shape), standing_out)
    )
    outline = mask > cv2.erode(mask, disc(1))
    in_the_open = outline & (cv2.dilate(objects, disc(3)) == 0)
    return bool(in_the_open.sum() > 0.3 * outline.sum())


def _resized(values: np.ndarray, size: int) -> np.ndarray:
    step = max(1, min(values.shape[:2]) // (2 * size))
    some = values[::step, ::step]
    factor = size / max(some.shape[:2])
    shape = [max(8, round(side * factor)) for side in some.shape[1::-1]]
    how = cv2.INTER_AREA if factor < 1 else cv2.INTER_LINEAR
    return cv2.resize(some, shape, interpolation=how)


def _distance(colours: np.ndarray) -> np.ndarray:
    """Return each pixel's distance in Lab from the colour of the corners."""
    if colours.ndim == 2:
        colours = cv2.cvtColor(colours, cv2.COLOR_GRAY2RGB)
    frame = math.ceil(FRAME * max(colours.shape))
    inner = cv2.cvtColor(colours[frame:-frame, frame:-frame], cv2.COLOR_RGB2Lab)
    lab = cv2.copyMakeBorder(inner, frame, frame, frame, frame, cv2.BORDER_REPLICATE)
    rows, columns = (max(2, round(CORNER * side)) for side in lab.shape[:2])
    ends = np.concatenate((lab[:rows], lab[-rows:]))
    corners = np.concatenate((ends[:, :columns], ends[:, -columns:]), axis=1)
    usual = median(corners.reshape(-1, 3))
    # Worked out for each of a channel's 256 levels, and then looked up.
    offsets = (np.arange(256) - usual[:, None]).astype(np.float32)
    offsets[1:] *= COLOUR_WEIGHT
    # Under a microscope, a specimen that is mostly dark has a bright halo.
    if cv2.mean(lab)[0] < usual[0]:
        offsets[0, offsets[0] > 0] /= 2
    squares = cv2.LUT(lab, np.ascontiguousarray(offsets.T[:, None]) ** 2)
    distance = cv2.sqrt(cv2.transform(squares, np.ones((1, 3))))
    return cv2.convertScaleAbs(cv2.GaussianBlur(distance, (3, 3), 0))


def _level(distance: np.ndarray, min_contrast: int) -> int:
    otsu, _ = cv2.threshold(distance, 0, 1, cv2.THRESH_OTSU)
    return int(max(OF_OTSU * otsu, min_contrast / 2))


def _with_clear_parts(
    body: np.ndarray, faint: np.ndarray, brush: np.ndarray
) -> np.ndarray:
    """Add the bays of the outline that a faint rim closes, as in a clear specimen."""
    opened = cv2.morphologyEx(body, cv2.MORPH_OPEN, disc(1))
    if not opened.any():
        return body
    outlines, _ = cv2.findContours(opened, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    hull = cv2.convexHull(np.concatenate(outlines))
    within = cv2.fillConvexPoly(np.zeros_like(body), hull, (1,))
    # A halo lines every bay, so only those count that are deep and closed.
    gaps = cv2.morphologyEx(within * (1 - body), cv2.MORPH_OPEN, disc(1))
    # Depths are slow to find. A convex shape is at least this deep, and most bays
    # do not reach a quarter as far.
    least = cv2.contourArea(hull) / (cv2.arcLength(hull, closed=True) + 1)
    square = np.ones((int(least / 2) | 1,) * 2, np.uint8)
    if not np.any(gaps * cv2.erode(within, square, borderValue=(0,))):
        return body
    depth = cv2.distanceTransform(np.pad(within, 1), cv2.DIST_L2, 3)[1:-1, 1:-1]
    is_deep = (depth > 0.4 * depth.max()) & gaps.view(bool)
    if not is_deep.any():
        return body
    wider = cv2.morphologyEx(body | faint, cv2.MORPH_CLOSE, brush) * within | body
    filled = find_regions(wider, 1)[0].drawn(body.shape)
    count, bays = cv2.connectedComponents(gaps)
    in_bay = bays > 0
    closed = np.bincount(bays[in_bay], filled[in_bay], count)
    is_closed = closed > 0.8 * np.bincount(bays[in_bay], minlength=count)
    is_closed &= np.bincount(bays[is_deep], minlength=count) > 0
    if not is_closed.any():
        return body
    added = cv2.dilate(is_closed[bays.astype(int)].view(np.uint8), disc(2)) * filled
    return find_regions(body | added, 1)[0].drawn(body.shape)


def _body(standing_out: np.ndarray) -> np.ndarray | None:
    """Return the mask of the largest object, if it is large enough for a close-up."""
    height, width = standing_out.shape
    brush = disc(max(height, width) / 80)
    found = cv2.morphologyEx(standing_out.view(np.uint8), cv2.MORPH_CLOSE, brush)
    for body in find_regions(found, round(LEAST_SHARE * found.size))[:1]:
        if body.width >= LEAST_SPAN * width and body.height >= LEAST_SPAN * height:
            return body.drawn(found.shape)
    return None


def _has_edge(body: np.ndarray, distance: np.ndarray) -> bool:
    """Whether the outline is a step, and not the slope of a lamp's light."""
    inside = distance[body > cv2.erode(body, disc(3))]
    outside = distance[body < cv2.dilate(body, disc(3))]
    if not (inside.size and outside.size):
        return False
    outline = cv2.morphologyEx(body, cv2.MORPH_GRADIENT, disc(1)).view(bool)
    steps = cv2.morphologyEx(distance, cv2.MORPH_GRADIENT, disc(2))[outline]
    contrast = median(distance[body.view(bool)])
    # Noise alone gives steps all along, and one object on the slope gives the mean.
    return bool(
        median(steps) > 0.45 * contrast
        and inside.mean() - outside.mean() > max(3, 0.35 * contrast)
    )
