"""The work on one photo, and its result, which is what is cached."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import cv2
import numpy as np
from pydantic import ConfigDict, with_config

from kotilo.core.facts import Fact
from kotilo.photos.codes import Doubt, Problem
from kotilo.photos.decode import pixels
from kotilo.photos.faults import PhotoError
from kotilo.photos.find.recurring import Seen
from kotilo.photos.find.regions import Region, corners
from kotilo.photos.find.segment import find_specimens, given_specimens
from kotilo.photos.find.specimen_map import See
from kotilo.photos.find.threshold import darkness
from kotilo.photos.learned.extractor import local_extractor
from kotilo.photos.measure.features import in_millimetres, measure_region
from kotilo.photos.measure.headers import jpeg_step
from kotilo.photos.settings import PhotoSettings

Result = TypeVar("Result")
Task = Callable[[Path, PhotoSettings], Result]

# Photos run side by side; threads within one would only compete with them.
cv2.setNumThreads(1)
# glibc keeps freed memory only up to twice the largest block that it has seen, of at
# most 32 MiB. Getting it anew for each photo would take a quarter of the time.
np.empty(31 << 20, np.uint8)


@with_config(ConfigDict(ser_json_bytes="base64", val_json_bytes="base64"))
@dataclass(frozen=True, slots=True)
class Specimen:
    features: bytes
    """FEATURES, as float64."""
    outline: bytes
    """x, y, x, y, … as int32."""
    doubts: list[Doubt]

    @property
    def points(self) -> np.ndarray:
        return np.frombuffer(self.outline, np.int32).reshape(-1, 2)


@dataclass(frozen=True, slots=True)
class Outlined:
    specimens: list[Specimen]
    frame: tuple[int, int]
    left_out: tuple[int, int, int]
    """Dust, scale bars and other references."""
    seen: Seen
    labels: tuple[str, ...] = ()
    """Of an annotated photo, each specimen's class, or "" for the photo's."""


@dataclass(frozen=True, slots=True)
class Failed:
    problem: Fact


def vote_on_polarity(path: Path, settings: PhotoSettings) -> int:
    """Return 1 if the photo's objects are dark, -1 if bright, and 0 if it has none."""
    whole = not any(settings.margins)
    photo = pixels.read(path, settings, at_least=256 if whole else None)
    return darkness(pixels.to_gray(crop(photo.values, settings)))


def measure_photo(
    path: Path,
    settings: PhotoSettings,
    outlines: Sequence[np.ndarray] | None = None,
    see: See | None = None,
) -> Outlined:
    """Find and measure the specimens. The settings must be decided.

    Given `outlines` are measured in their order, and none is looked for. Each has rows
    of x and y in the upright photo, whose first pixel reaches from 0, 0 to 1, 1.
    """
    photo = pixels.read(path, settings)
    colours = crop(photo.values, settings)
    gray = pixels.to_gray(colours)
    top, _, _, left = settings.margins
    if outlines is None:
        if settings.finding == "network" and see is None:
            see = local_extractor(settings.weights).patches
        scene = find_specimens(colours, gray, settings, jpeg_step(path), see)
    else:
        within = [np.reshape(outline, (-1, 2)) - (left, top) for outline in outlines]
        scene = given_specimens(within, colours, gray, settings)
    shared = list(photo.doubts)
    if settings.bit_depth != "auto" and photo.bits > settings.bit_depth:
        shared.append(Doubt.TOO_BRIGHT)

    specimens = []
    for specimen in scene.specimens:
        region = specimen.region
        placed = Region(region.x + left, region.y + top, region.mask, region.area)
        outline = corners(region.mask)
        values = measure_region(placed, outline, gray[region.box], colours[region.box])
        if scene.pixels_per_mm:
            values = in_millimetres(values, scene.pixels_per_mm)
        points, doubts = _compact(outline, placed), specimen.doubts + shared
        specimens.append(Specimen(values.tobytes(), points.tobytes(), doubts))
    left_out = scene.dust, scene.bars, scene.references
    return Outlined(specimens, photo.frame, left_out, scene.seen)


def or_failed(
    task: Task[Result], path: Path, settings: PhotoSettings
) -> Result | Failed:
    """Run a task, so that a fault of this photo does not stop the others."""
    try:
        return task(path, settings)
    except PhotoError as error:
        return Failed(error.fact)
    except OSError as error:
        return Failed(Problem.UNREADABLE(cause=error.strerror))


def crop(values: np.ndarray, settings: PhotoSettings) -> np.ndarray:
    top, right, bottom, left = settings.margins
    height, width = values.shape[:2]
    if top + bottom >= height or left + right >= width:
        raise PhotoError(Problem.ALL_MARGIN(width=width, height=height))
    return values[top : height - bottom, left : width - right]


def _compact(outline: np.ndarray, region: Region) -> np.ndarray:
    """Keep the points that show at thumbnail size, in the photo's coordinates."""
    short, long = sorted(region.mask.shape)
    tolerance = min(max(long / 200, 1.0), long / 30, short / 3)
    points = cv2.approxPolyDP(outline, tolerance, closed=True)[:, 0]
    return points + np.array((region.x, region.y), np.int32)
