"""The 64 features of one region, as ImageJ defines them."""

import math

import cv2
import numpy as np

from kotilo.photos.find.regions import Region
from kotilo.photos.settings import CHANNELS, FEATURES, INTENSITY

LEVELS = np.arange(256.0)
LENGTHS = ("Perim.", "Width", "Height", "Major", "Minor", "Feret", "MinFeret")
# ImageJ leaves FeretX and FeretY in pixels.
COORDINATES = ("X", "Y", "BX", "BY", "XM", "YM")
POWER_OF_LENGTH = dict.fromkeys(LENGTHS + COORDINATES, 1) | {"Area": 2, "IntDen": 2}
POWERS = np.array(
    [POWER_OF_LENGTH.get(f, POWER_OF_LENGTH.get(f.split(".")[0], 0)) for f in FEATURES]
)


def measure_region(
    region: Region, outline: np.ndarray, gray: np.ndarray, colours: np.ndarray
) -> np.ndarray:
    """Return the features in pixel units, in the order of FEATURES.

    `outline` is `corners(region.mask)`; the pixels are those of the region's box.
    """
    area = region.area
    moments = cv2.moments(region.mask)
    ratio, angle = _ellipse(moments)
    major = 2 * math.sqrt(area * ratio / math.pi)
    perimeter = _perimeter(outline)
    hull = _hull(outline)
    feret, feret_x, feret_y, feret_angle = _feret(hull)
    geometry = [
        *(area, perimeter, region.width, region.height, major, major / ratio),
        min(1.0, 4 * math.pi * area / perimeter**2),
        *(feret, _least_width(hull), ratio, 1 / ratio, area / cv2.contourArea(hull)),
        region.x + moments["m10"] / area + 0.5,
        region.y + moments["m01"] / area + 0.5,
        *(region.x, region.y, region.x + feret_x, region.y + feret_y),
        *(angle, feret_angle),
    ]
    channels = [gray]
    if colours.ndim == 3:  # OpenCV splits a copy several times sooner than a view.
        channels += cv2.split(np.ascontiguousarray(colours))
    intensity = np.empty((len(CHANNELS), len(INTENSITY)))
    intensity[:] = _intensity(region, channels)
    return np.concatenate((geometry, intensity.ravel()))


def in_millimetres(features: np.ndarray, pixels_per_mm: float) -> np.ndarray:
    """Convert features as ImageJ does once a scale is set."""
    return features / pixels_per_mm**POWERS


def _perimeter(outline: np.ndarray) -> float:
    """Return the outline's length, less a cut across the corners ImageJ counts."""
    across, down = (outline - np.concatenate((outline[-1:], outline[:-1]))).T
    sides = np.abs(across + down)  # One of the two is 0.
    # A corner counts after a long side, and every second one counts on a staircase.
    index = np.arange(len(sides))
    steps = index - np.maximum.accumulate(index * (sides > 1))
    counted = len(sides) - np.count_nonzero(steps & 1)
    return float(sides.sum() - counted * (2 - math.sqrt(2)))


def _ellipse(moments: dict[str, float]) -> tuple[float, float]:
    """Return the aspect ratio and angle of the ellipse with the same moments."""
    # Whole numbers keep a symmetric shape's zero from becoming rounding noise.
    n, x, y, xx, yy, xy = (
        round(moments[name]) for name in ("m00", "m10", "m01", "m20", "m02", "m11")
    )
    a = (n * xx - x * x) / n**2 + 1 / 12
    b = (n * yy - y * y) / n**2 + 1 / 12
    c = (n * xy - x * y) / n**2
    spread = math.hypot(a - b, 2 * c)
    ratio = math.sqrt((a + b + spread) / (a + b - spread))
    return ratio, math.degrees(math.atan2(-2 * c, a - b) / 2) % 180


def _hull(outline: np.ndarray) -> np.ndarray:
    """Return the hull counter-clockwise on screen, from the top row's left end."""
    hull = cv2.convexHull(outline, clockwise=True)[:, 0]
    start = np.lexsort(hull.T)[0]
    return np.concatenate((hull[start:], hull[:start]))


def _feret(hull: np.ndarray) -> tuple[float, int, int, float]:
    """Return the longest chord's length, left end and angle."""
    x, y = hull.T.astype(np.int64)
    squares = (x[:, None] - x) ** 2 + (y[:, None] - y) ** 2
    first, second = divmod(int(squares.argmax()), len(hull))
    if x[first] > x[second]:
        first, second = second, first
    across, up = int(x[second] - x[first]), int(y[first] - y[second])
    angle = math.degrees(math.atan2(up, across)) % 180
    return math.hypot(across, up), int(x[first]), int(y[first]), angle


def _least_width(hull: np.ndarray) -> float:
    x, y = hull.T.astype(np.float64)
    dx, dy = (np.concatenate((hull[1:], hull[:1])) - hull).T
    heights = x[:, None] * dy - y[:, None] * dx
    return float(((heights.max(axis=0) - heights.min(axis=0)) / np.hypot(dx, dy)).min())


def _intensity(region: Region, channels: list[np.ndarray]) -> list[list[float]]:
    """Return a row of statistics for each channel, in the order of INTENSITY."""
    n = region.area
    counts = np.array(
        [cv2.calcHist([c], [0], region.mask, [256], [0, 256]) for c in channels],
        dtype=np.float64,
    ).reshape(-1, 256)
    sums = counts @ LEVELS
    offsets = LEVELS - sums[:, None] / n
    squares = counts * offsets * offsets
    cubes = squares * offsets
    central = np.array((squares, cubes, cubes * offsets)).sum(axis=2).T / n
    present = counts > 0
    levels = zip(
        counts.argmax(axis=1),
        present.argmax(axis=1),
        255 - present[:, ::-1].argmax(axis=1),
        (counts.cumsum(axis=1) > n // 2).argmax(axis=1),
        strict=True,
    )
    rows = []
    for channel, total, (m2, m3, m4), (mode, low, high, median) in zip(
        channels, sums.tolist(), central.tolist(), levels, strict=True
    ):
        sd, skew, kurtosis = 0.0, math.nan, math.nan
        if low < high:
            sd, skew, kurtosis = math.sqrt(m2 * n / (n - 1)), m3 / m2**1.5, m4 / m2**2
        # On pure black, ImageJ gives the centroid.
        weighted = cv2.moments(channel * region.mask if total else region.mask)
        xm = region.x + weighted["m10"] / weighted["m00"] + 0.5
        ym = region.y + weighted["m01"] / weighted["m00"] + 0.5
        rows.append(
            [total / n, sd, mode, low, high, median, total, skew, kurtosis - 3, xm, ym]
        )
    return rows
