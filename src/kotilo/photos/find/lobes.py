"""Cut a shape at its necks, by a watershed of the distance from its edge."""

import cv2
import numpy as np

from kotilo.photos.find.regions import Region, find_regions, largest_first

NECK = 0.85
"""A neck is at most this share as thick as the thinner of the lobes that it joins."""
THICKNESS = 24
"""Pixels from edge to middle that are enough to find necks."""


def lobes(region: Region, solid: np.ndarray | None = None) -> list[Region]:
    """Return the parts, largest first. `solid` is the mask with its holes left open."""
    mask = region.mask if solid is None else solid
    depth = cv2.distanceTransform(np.pad(mask, 1), cv2.DIST_L2, 5)[1:-1, 1:-1]
    step = max(1, int(depth.max() / THICKNESS))
    depth = np.pad(depth[::step, ::step] / step, 1)
    basins = _basins(cv2.GaussianBlur(depth, (0, 0), 1) * (depth > 0))[1:-1, 1:-1]
    if basins.max() < 2:
        return [region]
    rows, columns = (np.arange(side) // step for side in mask.shape)
    basins = np.where(basins, basins, cv2.dilate(basins, np.ones((3, 3), np.uint8)))
    labels = basins[rows[:, None], columns] * mask
    parts = []
    for label in range(1, int(basins.max()) + 1):
        x, y, width, height = cv2.boundingRect((basins == label).view(np.uint8))
        x, y = x * step, y * step
        own = labels[y : y + height * step, x : x + width * step] == label
        parts += find_regions(own.view(np.uint8), 1, (region.x + x, region.y + y))[:1]
    return largest_first(parts)


def contact(first: Region, second: Region) -> int:
    """Return the length in pixels along which two parts meet."""
    if not (
        first.x <= second.x + second.width
        and second.x <= first.x + first.width
        and first.y <= second.y + second.height
        and second.y <= first.y + first.height
    ):
        return 0
    _, (one, other) = _side_by_side(first, second)
    return cv2.countNonZero(cv2.dilate(one, np.ones((3, 3), np.uint8)) & other)


def union(first: Region, second: Region) -> Region:
    """Return two parts that meet as one."""
    origin, (one, other) = _side_by_side(first, second)
    return find_regions(one | other, 1, origin)[0]


def _side_by_side(*parts: Region) -> tuple[tuple[int, int], np.ndarray]:
    left, top = min(p.x for p in parts), min(p.y for p in parts)
    right, bottom = (max(p.box[axis].stop for p in parts) for axis in (1, 0))
    masks = np.zeros((len(parts), bottom - top, right - left), np.uint8)
    for mask, part in zip(masks, parts, strict=True):
        mask[part.y - top :, part.x - left :][: part.height, : part.width] = part.mask
    return (left, top), masks


def _basins(depth: np.ndarray) -> np.ndarray:
    """Label pixels from 1 by the peak that they climb to. The border must be 0."""
    width, height = depth.shape[1], depth.ravel()
    inside = np.flatnonzero(height)
    steps = np.array([0, 1, -1, width, -width, width + 1, width - 1])
    steps = np.append(steps, -steps[-2:])
    lengths = np.array([1] * 5 + [2**0.5] * 4, np.float32)
    slopes = (height[steps[:, None] + inside] - height[inside]) / lengths[:, None]
    peak = np.zeros(len(height), np.intp)
    peak[inside] = inside + steps[slopes.argmax(axis=0)]
    while ((higher := peak[peak]) != peak).any():
        peak = higher

    here, there = np.tile(inside, 2), np.concatenate((inside + 1, inside + width))
    is_border = (peak[here] != peak[there]) & (height[there] > 0)
    here, there = here[is_border], there[is_border]
    passes = np.minimum(height[here], height[there])
    order = np.argsort(-passes, kind="stable")
    pairs = np.column_stack((peak[here], peak[there]))[order]
    highest = np.sort(np.unique(pairs @ (len(height), 1), return_index=True)[1])
    peaks = np.flatnonzero(peak == np.arange(len(peak))).tolist()
    joined = dict(zip(peaks, peaks, strict=True))

    def summit(place: int) -> int:
        while joined[place] != place:
            place = joined[place]
        return place

    levels = passes[order][highest]
    for pair, level in zip(pairs[highest].tolist(), levels, strict=True):
        lower, upper = sorted(map(summit, pair), key=lambda place: height[place])
        if level > min(NECK * height[lower], height[lower] - 0.8):
            joined[lower] = upper
    labels = np.zeros(len(height), np.float32)
    labels[peaks] = np.unique([summit(p) for p in peaks], return_inverse=True)[1]
    return labels[peak].reshape(depth.shape)
