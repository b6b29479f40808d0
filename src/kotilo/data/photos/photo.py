"""The work on one photo. Results are plain JSON values, so they can be remembered."""

from base64 import b64encode
from collections.abc import Callable
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from kotilo.data.photos import pixels
from kotilo.data.photos.features import in_millimetres, measure_region
from kotilo.data.photos.pixels import PhotoError
from kotilo.data.photos.regions import Region, corners
from kotilo.data.photos.segment import find_specimens
from kotilo.data.photos.settings import PhotoSettings
from kotilo.data.photos.threshold import darkness

Result = dict[str, Any]
Task = Callable[[Path, PhotoSettings], Result]

# Photos run side by side; threads within one would only compete with them.
cv2.setNumThreads(1)


def survey_photo(path: Path, settings: PhotoSettings) -> Result:
    """Return the photo's vote on polarity (`darkness`) and its `bits`."""
    whole = not any(settings.margins)
    photo = pixels.read(path, settings, at_least=256 if whole else None)
    if photo.bits and settings.bit_depth == "auto":
        photo = pixels.read(path, settings.model_copy(update={"bit_depth": photo.bits}))
    gray = pixels.to_gray(_crop(photo.values, settings))
    return {"darkness": darkness(gray), "bits": photo.bits}


def measure_photo(path: Path, settings: PhotoSettings) -> Result:
    """Return the photo's `bits` and `specimens`. Nothing in `settings` is `auto`."""
    photo = pixels.read(path, settings)
    colours = _crop(photo.values, settings)
    gray = pixels.to_gray(colours)
    try:
        found = find_specimens(gray, settings)
    except PhotoError as error:
        # Too low a bit depth empties a photo, so the caller needs its bits.
        return {"bits": photo.bits, "problem": str(error)}
    of_photo = {}
    if photo.more_pages:
        of_photo["only the file's first page was read"] = 0.5
    if settings.bit_depth != "auto" and photo.bits > settings.bit_depth:
        of_photo["brighter than photos.bit_depth allows"] = 1.0

    top, _, _, left = settings.margins
    specimens = []
    for specimen in found:
        region, doubts = specimen.region, specimen.doubts | of_photo
        placed = Region(region.x + left, region.y + top, region.mask, region.area)
        outline = corners(region.mask)
        values = measure_region(placed, outline, gray[region.box], colours[region.box])
        if settings.pixels_per_mm:
            values = in_millimetres(values, settings.pixels_per_mm)
        specimens.append(
            {
                "features": b64encode(values.tobytes()).decode(),
                "outline": b64encode(_compact(outline, placed).tobytes()).decode(),
                "doubts": doubts,
            }
        )
    left_out = found[0].dust, found[0].bars
    return {"bits": photo.bits, "specimens": specimens, "left_out": left_out}


def attempt(task: Task, path: Path, settings: PhotoSettings) -> Result:
    """Run a task, turning a fault of this photo into its `problem`."""
    try:
        return task(path, settings)
    except PhotoError as error:
        return {"problem": str(error)}
    except OSError as error:
        return {"problem": f"unreadable: {error.strerror}", "passing": True}


def _crop(values: np.ndarray, settings: PhotoSettings) -> np.ndarray:
    top, right, bottom, left = settings.margins
    height, width = values.shape[:2]
    if top + bottom >= height or left + right >= width:
        raise PhotoError(
            f"empty: photos.margin leaves nothing of its {width} × {height} pixels"
        )
    return values[top : height - bottom, left : width - right]


def _compact(outline: np.ndarray, region: Region) -> np.ndarray:
    """Keep the points that show at thumbnail size, in the photo's coordinates."""
    short, long = sorted(region.mask.shape)
    tolerance = min(max(long / 200, 1.0), long / 30, short / 3)
    points = cv2.approxPolyDP(outline, tolerance, closed=True)[:, 0]
    return points + np.array((region.x, region.y), np.int32)
