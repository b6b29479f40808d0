"""Decide from a sample of a set's photos how its specimens are found.

The plain way is quicker and more exact. So the network is asked only on signs of
trouble, and is used only if it then finds other outlines, with no more doubts.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import cv2
import numpy as np

from kotilo.photos.codes import Doubt
from kotilo.photos.decode import pixels
from kotilo.photos.faults import PhotoError
from kotilo.photos.find import specimen_map
from kotilo.photos.find.recurring import Seen
from kotilo.photos.find.references import OTHER_DISTANCE, resembles
from kotilo.photos.find.regions import Region, disc, find_regions
from kotilo.photos.find.segment import Found, find_specimens
from kotilo.photos.find.specimen_map import MANY, ONE, See, resized
from kotilo.photos.find.threshold import fit_background
from kotilo.photos.find.ticks import tick_spacing
from kotilo.photos.measure.photo import crop
from kotilo.photos.settings import PhotoSettings

Voter = TypeVar("Voter")

TROUBLE = 1 / 3
"""The share of photos from which trouble is the set's."""
TRAY = 3
"""The fewest specimens of a tray."""
TRIED = 9
"""Photos on which the two ways are compared."""
MAP_TOKENS = 16_000
"""Patches that are enough to fit the map."""
ASTRAY = {
    *(Doubt.AT_EDGE, Doubt.FILLS_PHOTO, Doubt.HOLLOW, Doubt.TINY, Doubt.NO_EDGE),
    *(Doubt.MUCH_SHADOW, Doubt.UNSURE_OUTLINE),
}
"""Doubts that suggest that an outline follows something other than a specimen."""


@dataclass(frozen=True, slots=True)
class Signs:
    """What the plain way makes of one photo."""

    is_tray: bool
    is_troubled: bool
    has_ticks: bool


def read_signs(path: Path, settings: PhotoSettings) -> Signs:
    colours = crop(pixels.read(path, settings).values, settings)
    gray = pixels.to_gray(colours)
    background = fit_background(gray)
    found = _found(colours, settings, specimens="every")
    if background.cleared:  # A scanner or a person has done the finding.
        return Signs(_is_tray(found), False, False)
    has_ticks = settings.tick_mm == "auto" and tick_spacing(gray) is not None
    if not found:
        return Signs(False, bool(background.noise > settings.min_contrast), has_ticks)
    largest = max((each.region for each in found), key=lambda region: region.area)
    # A tight crop shows too little background to judge.
    is_busy = (
        background.noise > 2 * settings.min_contrast and largest.area < gray.size / 4
    )
    is_troubled = is_busy or _is_doubted(found) or _carries_another(largest, colours)
    return Signs(_is_tray(found), bool(is_troubled), has_ticks)


def is_carried(
    vote: Callable[[Sequence[Voter]], Iterable[bool]],
    voters: Sequence[Voter],
    is_enough: Callable[[float], bool] = lambda share: share > 0.5,
) -> bool:
    """Whether enough voters say yes. None is asked once the rest cannot change that.

    `vote` gives the votes of some voters, without those of any who abstain.
    """
    votes: list[bool] = []

    def outcomes(supposed: list[bool]) -> set[bool]:
        rest = len(voters) - len(supposed)
        total = max(1, len(votes) + len(voters))
        return {is_enough((sum(votes + supposed) + n) / total) for n in (0, rest)}

    while len(outcomes([])) > 1:
        # The fewest who could settle it are asked at once, as they may run in threads.
        n = 1
        while all(len(outcomes([each] * n)) > 1 for each in (True, False)):
            n += 1
        votes += vote(voters[:n])
        voters = voters[n:]
    return outcomes([]).pop()


def by_network(
    paths: Sequence[Path],
    settings: PhotoSettings,
    see: See,
    each: Callable[[Callable[[Path], Any], Sequence[Path]], list[Any]],
) -> dict[str, str]:
    """Return the settings for finding with the network; none if the plain way serves.

    `each` does a task for each path, perhaps side by side.
    """

    def read(path: Path) -> np.ndarray:
        return crop(pixels.read(path, settings).values, settings)

    def fitted(specimens: str) -> dict[str, str]:
        patches = MANY if specimens == "every" else ONE

        seen = each(
            lambda path: see(specimen_map.view(read(path), patches)),
            paths[: MAP_TOKENS // patches],
        )
        weights = specimen_map.fit(specimen_map.by_attention(*own) for own in seen)
        if patches == ONE:
            weights = specimen_map.fit(specimen_map.by_map(t, weights) for t, _ in seen)
        return {"finding": "network", "specimens": specimens, "specimen_map": weights}

    way = fitted("every" if settings.specimens == "every" else "largest")

    def is_tray(path: Path) -> bool:
        return _is_tray(
            _found(read(path), settings, see, **way | {"specimens": "every"})
        )

    if settings.specimens == "auto" and is_carried(
        partial(each, is_tray), paths[:TRIED]
    ):
        way = fitted("every")
    if settings.finding == "network":
        return way

    def compared(path: Path) -> tuple[bool, bool, bool]:
        colours = read(path)
        plain = _found(colours, settings, specimens=way["specimens"])
        other = _found(colours, settings, see, **way)
        is_made = len(other) == 1 and Doubt.MAY_BE_REFERENCE in other[0].doubts
        is_clean = _is_tray(plain) and not any(each.doubts for each in plain)
        misses = is_clean and len(other) < len(plain) / 2
        is_worse = is_made or misses or _is_doubted(other)
        return _differ(plain, other, colours.shape), _is_doubted(plain), is_worse

    differing, plain_doubts, own_doubts = np.mean(each(compared, paths[:TRIED]), axis=0)
    # On a tray, one photo that goes wrong loses many specimens.
    is_needed = differing >= TROUBLE or way["specimens"] == "every"
    return way if is_needed and own_doubts - plain_doubts < TROUBLE else {}


def has_common_scale(
    decided: PhotoSettings, frames: list[tuple[int, int]], seen: list[Seen]
) -> bool:
    """Whether the photos have a scale, or seem taken from one distance."""
    if decided.pixels_per_mm or decided.scale_from:
        return True
    if decided.finding == "network":
        # Trays are put under a camera; a camera is carried to an animal.
        is_one_camera = len({tuple(sorted(frame)) for frame in frames}) <= 1
        return decided.specimens == "every" and is_one_camera
    for known in () if decided.recurring == "auto" else decided.recurring:
        areas = [
            look.area
            for own in seen
            for look, _ in own
            if look.form == known.form != "other"
            and resembles(look, known, OTHER_DISTANCE)
        ]
        if areas and np.quantile(areas, 0.9) > 1.3 * np.quantile(areas, 0.1):
            return False  # The same coin or card appears at several sizes.
    return True


def _found(
    colours: np.ndarray, settings: PhotoSettings, see: See | None = None, **way: str
) -> list[Found]:
    how = settings.model_copy(update={"finding": "plain", "tick_mm": None} | way)
    try:
        return find_specimens(colours, pixels.to_gray(colours), how, see=see).specimens
    except PhotoError:
        return []


def _is_doubted(found: list[Found]) -> bool:
    if sum(Doubt.AT_EDGE in each.doubts for each in found) >= TRAY:
        return True  # The background's own pattern runs out of the frame.
    # Alone, a shape with lobes is an animal with wings. Among others it may be shadow.
    astray = ASTRAY | {Doubt.TOUCHING} if len(found) > 1 else ASTRAY
    doubted = sum(each.region.area for each in found if astray & set(each.doubts))
    return not found or doubted > sum(each.region.area for each in found) / 4


def _is_tray(found: list[Found]) -> bool:
    """Whether most of what was found is several whole objects of like size."""
    if len(found) < TRAY:
        return False
    areas = np.array([each.region.area for each in found])
    usual = np.quantile(areas, 0.5, weights=areas, method="inverted_cdf")
    is_whole = np.array([Doubt.AT_EDGE not in each.doubts for each in found])
    alike = areas[is_whole & (areas > usual / 3) & (areas < 3 * usual)]
    return len(alike) >= TRAY and bool(alike.sum() > areas.sum() / 2)


def _carries_another(region: Region, colours: np.ndarray) -> bool:
    """Whether one patch of quite another hue lies on it, as an animal on a leaf."""
    if colours.ndim == 2 or min(region.mask.shape) < 32:
        return False
    hues = cv2.cvtColor(resized(colours[region.box], (64, 64)), cv2.COLOR_RGB2Lab)[
        ..., 1:
    ]
    inner = cv2.erode(cv2.resize(region.mask, (64, 64)), disc(2), borderValue=(0,))
    if not inner.any():
        return False
    gaps = np.linalg.norm(hues - np.median(hues[inner > 0], axis=0), axis=2)
    patches = find_regions((gaps > 25).view(np.uint8) & inner, 16)
    return bool(patches) and patches[0].area > 0.8 * sum(p.area for p in patches)


def _differ(first: list[Found], second: list[Found], shape: tuple[int, ...]) -> bool:
    if len(first) != len(second):
        return True
    masks = np.zeros((2, *shape[:2]), np.uint8)
    for mask, found in zip(masks, (first, second), strict=True):
        for each in found:
            mask[each.region.box] |= each.region.mask
    return cv2.countNonZero(masks[0] & masks[1]) < 0.7 * cv2.countNonZero(
        masks[0] | masks[1]
    )
