"""Connected regions of a thresholded photo, with their holes filled."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

STRIP = 200_000
"""Pixels that fit in the processor's cache."""
THIN = 0.35
"""A part of this share of the body's thickness is an appendage."""


@dataclass(frozen=True, eq=False)
class Region:
    """One object: its mask (uint8, 0 or 1), cut to a box that starts at x, y."""

    x: int
    y: int
    mask: np.ndarray
    area: int

    @property
    def width(self) -> int:
        return self.mask.shape[1]

    @property
    def height(self) -> int:
        return self.mask.shape[0]

    @property
    def box(self) -> tuple[slice, slice]:
        return slice(self.y, self.y + self.height), slice(self.x, self.x + self.width)

    @property
    def first_pixel(self) -> tuple[int, int]:
        return self.y, self.x + int(self.mask[0].argmax())

    @cached_property
    def contour(self) -> np.ndarray:
        """The outermost pixels' centres, within the box."""
        contours, _ = cv2.findContours(
            self.mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE
        )
        return np.concatenate(contours)

    @cached_property
    def sides(self) -> tuple[float, float]:
        """The length and width of the least rectangle around it, at any angle."""
        short, long = sorted(cv2.minAreaRect(self.contour)[1])
        return long + 1, short + 1

    @cached_property
    def solidity(self) -> float:
        hull = cv2.contourArea(cv2.convexHull(self.contour))
        return cv2.contourArea(self.contour) / hull if hull else 1.0

    @cached_property
    def body(self) -> "Region":
        """What is left without legs, sprouts and other thin parts."""
        mask = np.pad(self.mask, 1)
        depth = cv2.distanceTransform(mask, cv2.DIST_L2, 5)
        radius = THIN * float(depth.max())
        if radius < 1.5:
            return self
        thin = (depth <= radius).view(np.uint8)
        kept = (cv2.distanceTransform(thin, cv2.DIST_L2, 5) <= radius + 1) & mask
        parts = find_regions(kept, 1, (self.x - 1, self.y - 1))
        return parts[0] if parts[0].area > 0.7 * self.area else self

    def is_at_edge(self, shape: tuple[int, ...]) -> bool:
        sides = zip(self.box, shape[:2], strict=True)
        return any(own.start == 0 or own.stop == side for own, side in sides)

    def drawn(self, shape: tuple[int, ...]) -> np.ndarray:
        """Return its mask in a photo of this shape."""
        mask = np.zeros(shape[:2], np.uint8)
        mask[self.box] = self.mask
        return mask


def find_regions(
    binary: np.ndarray, min_area: int, origin: tuple[int, int] = (0, 0)
) -> list[Region]:
    """Return the 8-connected objects, largest first. `origin` is added to x, y."""
    contours, _ = cv2.findContours(binary, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    regions = []
    for contour in contours:
        x, y, width, height = cv2.boundingRect(contour)
        if width * height < min_area:
            continue
        mask = np.zeros((height, width), np.uint8)
        cv2.drawContours(mask, [contour], 0, (1,), cv2.FILLED, offset=(-x, -y))
        if (area := cv2.countNonZero(mask)) >= min_area:
            regions.append(Region(x + origin[0], y + origin[1], mask, area))
    return largest_first(regions)


def enclosed(outline: np.ndarray, shape: tuple[int, ...]) -> Region | None:
    """Return the pixels whose centres are in a polygon; of pieces, the largest."""
    if len(outline) < 3:
        return None
    start = np.floor(outline.min(axis=0)).clip(0, shape[1::-1]).astype(int)
    size = np.ceil(outline.max(axis=0)).clip(0, shape[1::-1]).astype(int) - start
    if not size.all():
        return None
    # At twice the size, corners have even coordinates and centres odd ones.
    doubled = np.zeros(2 * size[::-1], np.uint8)
    cv2.fillPoly(doubled, [np.rint(2 * (outline - start)).astype(np.int32)], (1,))
    mask = np.ascontiguousarray(doubled[1::2, 1::2])
    return next(iter(find_regions(mask, 1, (int(start[0]), int(start[1])))), None)


def largest_first(regions: list[Region]) -> list[Region]:
    return sorted(regions, key=lambda region: (-region.area, region.y, region.x))


def corners(mask: np.ndarray) -> np.ndarray:
    """Return the outline's turning points (x, y), on pixel corners.

    They run counter-clockwise on screen from the right end of the top row's first
    run of pixels, where ImageJ starts.
    """
    # OpenCV traces pixel centres. At twice the size, each lies beside one corner.
    doubled = cv2.merge((mask, mask)).reshape(len(mask), -1).repeat(2, axis=0)
    (contour,), _ = cv2.findContours(
        doubled, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE
    )
    points = (contour[:, 0] + 1) // 2
    earlier = np.concatenate((points[-1:], points[:-1]))
    across, down = (earlier != points).T
    return earlier.compress(across | down, axis=0)


def strips(photo: np.ndarray) -> list[slice]:
    """Return runs of rows: fresh memory for a whole photo costs more than the sums."""
    rows = 1 + STRIP // photo.shape[1]
    return [slice(top, top + rows) for top in range(0, len(photo), rows)]


def disc(radius: float) -> np.ndarray:
    """Return a round structuring element, at least 3 pixels across."""
    across = 2 * max(1, round(radius)) + 1
    return cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (across, across))
