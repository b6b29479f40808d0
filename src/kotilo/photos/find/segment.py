"""Find the specimens in a photo, and say what is doubtful about each."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from kotilo.photos.codes import Doubt, Problem
from kotilo.photos.faults import PhotoError
from kotilo.photos.find.close_up import agrees, close_up, follows_light, misleads
from kotilo.photos.find.contrast import Contrast
from kotilo.photos.find.edges import without_cast_shadow
from kotilo.photos.find.field import outlines_in_turn
from kotilo.photos.find.lobes import lobes
from kotilo.photos.find.parting import CLUMP, part
from kotilo.photos.find.recurring import Seen
from kotilo.photos.find.references import (
    NEARLY,
    Candidate,
    is_removed,
    known_objects,
    odd_coins,
    resembles,
)
from kotilo.photos.find.regions import Region, enclosed, find_regions, largest_first
from kotilo.photos.find.sorting import Sorting
from kotilo.photos.find.specimen_map import See, SpecimenMap
from kotilo.photos.find.ticks import tick_spacing
from kotilo.photos.find.touching import part_touching
from kotilo.photos.find.tray import outline_tray
from kotilo.photos.settings import PhotoSettings

MOST_SPECIMENS = 5000
RIVAL_SHARE = 0.4
"""A second object of this share of the largest one's area puts the choice in doubt."""
SOLID = 0.85
"""A close-up of less solidity may be many specimens, run together when shrunk."""


@dataclass(frozen=True)
class Found:
    region: Region
    doubts: list[Doubt]


@dataclass(frozen=True)
class Scene:
    """What a photo holds."""

    specimens: list[Found]
    """In reading order."""
    dust: int
    """With every specimen wanted, the objects that `min_share` left out."""
    bars: int
    references: int
    """Cards, coins and the like that were left out."""
    pixels_per_mm: float | None
    seen: Seen


def find_specimens(
    colours: np.ndarray,
    gray: np.ndarray,
    settings: PhotoSettings,
    jpeg_step: float = 0,
    see: See | None = None,
) -> Scene:
    """Return the photo's specimens. The polarity must be decided."""
    if settings.finding == "network":
        assert see and settings.specimen_map
        scene = _by_network(colours, SpecimenMap(see, settings.specimen_map), settings)
    else:
        scene = _on_plain_background(colours, gray, settings, jpeg_step)
    if settings.removed:
        scene = _without_removed(scene, colours, settings)
    is_scaled = settings.scale_object or not settings.scale_from
    if is_scaled and settings.finding != "network":
        return scene
    return _with_scale(scene, colours, gray, settings)


def _without_removed(
    scene: Scene, colours: np.ndarray, settings: PhotoSettings
) -> Scene:
    kept = [
        each
        for each in scene.specimens
        if not is_removed(Candidate(each.region, colours).look, settings.removed)
    ]
    if not kept:
        raise PhotoError(Problem.EMPTY(n=settings.min_area))
    return replace(scene, specimens=kept)


def _with_scale(
    scene: Scene, colours: np.ndarray, gray: np.ndarray, settings: PhotoSettings
) -> Scene:
    scale = settings.pixels_per_mm
    doubts: list[Doubt] = []
    if settings.scale_object:
        plain = _on_plain_background(colours, gray, settings)
        scale = plain.pixels_per_mm
        doubts = [d for d in plain.specimens[0].doubts if d == Doubt.UNSURE_SCALE]
    elif settings.scale_from:
        # Without a scale, specimens can still be counted, and named by their looks.
        scale = (tick_spacing(gray) or math.nan) / settings.scale_from[1]
        doubts = [Doubt.NO_TICKS] if math.isnan(scale) else []
    specimens = [Found(each.region, each.doubts + doubts) for each in scene.specimens]
    return replace(scene, specimens=specimens, pixels_per_mm=scale)


def _by_network(
    colours: np.ndarray, specimen_map: SpecimenMap, settings: PhotoSettings
) -> Scene:
    dust = strangers = 0
    if settings.specimens == "every":
        tray = outline_tray(colours, specimen_map, settings)
        if len(tray.specimens) > MOST_SPECIMENS:
            n = len(tray.specimens)
            raise PhotoError(Problem.TOO_MANY_OBJECTS(n=n, limit=MOST_SPECIMENS))
        objects = [Candidate(region, colours) for region in tray.specimens]
        coins = odd_coins(objects) if objects and settings.skip_references else []
        known = coins[:1] if settings.coin_mm else []
        if settings.recurring != "auto":
            known += known_objects(objects, settings.recurring)
        doubts = {
            each.region: [Doubt.TOUCHING] * (each.region in tray.touching)
            + [Doubt.UNSURE_OUTLINE] * (each.region in tray.unmapped)
            + [Doubt.MAY_BE_REFERENCE] * (each in coins)
            for each in objects
            if each not in known
        }
        dust, strangers = tray.dust, tray.strangers + len(objects) - len(doubts)
    else:
        doubts, strangers = _one_specimen(colours, specimen_map, settings)
    if not doubts:
        raise PhotoError(Problem.EMPTY(n=settings.min_area))
    specimens = [
        Found(
            region, doubts[region] + [Doubt.AT_EDGE] * region.is_at_edge(colours.shape)
        )
        for region in sorted(doubts, key=lambda region: region.first_pixel)
    ]
    return Scene(specimens, dust, 0, strangers, None, [])


def _one_specimen(
    colours: np.ndarray, specimen_map: SpecimenMap, settings: PhotoSettings
) -> tuple[dict[Region, list[Doubt]], int]:
    """Return the likeliest object that is no card or coin, and how many were."""
    made: dict[Region, list[Doubt]] = {}
    known = () if settings.recurring == "auto" else settings.recurring
    for region, doubts in outlines_in_turn(colours, specimen_map, settings):
        each = Candidate(region, colours)
        if not settings.skip_references or not (
            each.is_made or any(resembles(each.look, k, 0.15) for k in known)
        ):
            return {region: doubts}, len(made)
        made[region] = [*doubts, Doubt.MAY_BE_REFERENCE]
    return dict(list(made.items())[:1]), 0


def _on_plain_background(
    colours: np.ndarray, gray: np.ndarray, settings: PhotoSettings, jpeg_step: float = 0
) -> Scene:
    every = settings.specimens == "every"
    contrast = Contrast(colours, gray, settings, jpeg_step)
    sorting = Sorting(colours, contrast, settings)
    regions, body = _objects(contrast, sorting)
    if not regions:
        if sorting.references:
            raise PhotoError(Problem.ONLY_REFERENCE(kind=sorting.references[0].kind))
        raise PhotoError(Problem.EMPTY(n=settings.min_area))
    pixels_per_mm = sorting.pixels_per_mm()

    if contrast.background and not body and settings.finding != "legacy":
        least = (settings.min_share if every else RIVAL_SHARE) * regions[0].area
        true = {r: _true_edge(r, colours, contrast) for r in regions if r.area >= least}
        sorting.suspects = {true.get(region, region) for region in sorting.suspects}
        regions = largest_first([true.get(region, region) for region in regions])

    shared, dust = list(dict.fromkeys(sorting.doubts)), 0
    touching: set[Region] = set()
    if every:
        regions, touching, dust = _every_specimen(regions, contrast)
    else:
        if len(regions) > 1 and regions[1].area >= RIVAL_SHARE * regions[0].area:
            shared.append(Doubt.RIVAL)
        elif len(regions) > 1 and _is_off_centre(regions[0], regions[1], colours):
            shared.append(Doubt.OFF_CENTRE)
        if regions[0].area < 0.001 * gray.size:
            shared.append(Doubt.TINY)
        regions = regions[:1]
    shared += sorting.doubts_about_larger(regions[0])

    specimens = []
    for region in sorted(regions, key=lambda region: region.first_pixel):
        if body and region.area > body.area / 2:
            doubts = _close_up_doubts(region, colours)
        else:
            doubts = [Doubt.AT_EDGE] * region.is_at_edge(gray.shape)
            doubts += [Doubt.FILLS_PHOTO] * (region.area > 0.5 * gray.size)
        # Where a clear specimen's rim has a gap, a close-up's outline runs inside it.
        if region.solidity < 0.7 if region is body else _is_hollow(region, contrast):
            doubts.append(Doubt.HOLLOW)
        if region in touching:
            doubts.append(Doubt.TOUCHING)
        if region in sorting.suspects:
            doubts.append(Doubt.MAY_BE_REFERENCE)
        specimens.append(Found(region, shared + doubts))
    bars = sum(each.kind == "scale bar" for each in sorting.references)
    others = len(sorting.references) - bars
    return Scene(specimens, dust, bars, others, pixels_per_mm, sorting.seen)


def given_specimens(
    outlines: Sequence[np.ndarray],
    colours: np.ndarray,
    gray: np.ndarray,
    settings: PhotoSettings,
) -> Scene:
    """Return what the outlines enclose. Only the scale is looked for, if need be."""
    regions = [enclosed(outline, gray.shape) for outline in outlines]
    if not any(regions):
        raise PhotoError(Problem.EMPTY(n=1))
    scene = Scene(
        [Found(region, []) for region in regions if region], 0, 0, 0, None, []
    )
    return _with_scale(scene, colours, gray, settings)


def _true_edge(region: Region, colours: np.ndarray, contrast: Contrast) -> Region:
    region = contrast.without_jpeg_noise(region)
    is_lit = contrast.background and not contrast.background.cleared
    if is_lit and contrast.settings.remove_shadows:
        return without_cast_shadow(region, colours)
    return region


def _objects(
    contrast: Contrast, sorting: Sorting
) -> tuple[list[Region], Region | None]:
    """Return what may be specimens, and the body if the photo is a close-up.

    Sorting what stands out from the lighting is slow, so it is spared where it can
    add no leg to a close-up's body, and find no card beside it.
    """
    settings, light = contrast.settings, contrast.background
    body = None
    if light and not light.cleared and settings.polarity == "either":
        least = settings.min_contrast
        body, is_whole = close_up(contrast.colours, least, settings.min_area)
        is_misled = body and is_whole and misleads(body, contrast.gray, light, least)
        if body and is_misled and _is_one_specimen(body, settings):
            return [body], body
        if body and light.noise <= 1.5 * least and follows_light(body, contrast.binary):
            body = None
    objects = find_regions(contrast.binary, settings.min_area)
    is_missed = body and all(each.area < 0.9 * body.area for each in objects)
    if body and is_missed and _is_one_specimen(body, settings):
        return [body], body
    regions = sorting.specimens(objects)
    if not body or (sorting.every and len(regions) > 1 and body.solidity < SOLID):
        return regions, None
    if not _already_found(body, regions, sorting):
        sorting.keep_only_scale(body)
        regions = [body]
    return regions, body


def _is_one_specimen(body: Region, settings: PhotoSettings) -> bool:
    """Whether a close-up's body can be no clump or card, and no such is looked for."""
    return (
        settings.finding != "legacy"
        and settings.recurring in ("auto", ())
        and not settings.scale_object
        and body.solidity >= SOLID
        and body.area < NEARLY * math.prod(body.sides)
    )


def _already_found(body: Region, regions: list[Region], sorting: Sorting) -> bool:
    """An outline by the lighting is finer, and may have a card or a bar beside it."""
    found = [*regions[:1], *(each.region for each in sorting.references)]
    return Doubt.NO_EDGE not in sorting.doubts and any(
        agrees(region, body, sorting.colours.shape) for region in found
    )


def _every_specimen(
    regions: list[Region], contrast: Contrast
) -> tuple[list[Region], set[Region], int]:
    """Return the specimens, those that may be several, and the number of specks."""
    settings = contrast.settings
    is_imagej = settings.threshold == "imagej"
    is_legacy = is_imagej or settings.finding == "legacy"
    least = 0 if is_imagej else settings.min_share * regions[0].area
    if not is_legacy and regions[-1].area < least:
        # In a clump, the largest object is many times the largest specimen.
        pieces = lobes(regions[0], contrast.binary[regions[0].box] & regions[0].mask)
        least = settings.min_share * pieces[0].area if len(pieces) >= CLUMP else least
    kept = [region for region in regions if region.area >= least]
    if len(kept) > MOST_SPECIMENS:
        raise PhotoError(Problem.TOO_MANY_OBJECTS(n=len(kept), limit=MOST_SPECIMENS))
    parted, touching = part_touching(kept) if is_legacy else part(kept, contrast.binary)
    dust = len(regions) - len(kept)
    if is_imagej:  # ImageJ measures them as one.
        return kept, touching | (set(kept) - set(parted)), dust
    return largest_first(parted), touching, dust


def _is_off_centre(largest: Region, second: Region, colours: np.ndarray) -> bool:
    """Whether the largest object lies aside, as a coin or card would."""
    first, other = Candidate(largest, colours), Candidate(second, colours)
    if first.offset <= max(0.2, 1.5 * other.offset):
        return False
    return second.area >= (0.01 if first.form == "disc" else 0.1) * largest.area


def _is_hollow(region: Region, contrast: Contrast) -> bool:
    solid = contrast.binary[region.box] & region.mask
    return cv2.countNonZero(solid) < 0.4 * region.area


def _close_up_doubts(region: Region, colours: np.ndarray) -> list[Doubt]:
    """A tight crop is meant to reach the edges, so only running along one is odd."""
    doubts = []
    mask = region.drawn(colours.shape)
    sides = mask[0], mask[-1], mask[:, 0], mask[:, -1]
    if any(2 * np.count_nonzero(side) > len(side) for side in sides):
        doubts.append(Doubt.AT_EDGE)
    # A true circle, or a bright field in black, is an eyepiece's view or a dish.
    body = Candidate(region, colours)
    around = max(cv2.mean(colours, 1 - mask))
    is_field = body.roundness > 0.985 or (around < 30 and min(body.colour) > 120)
    if region.area > 0.9 * mask.size or is_field:
        doubts.append(Doubt.FILLS_PHOTO)
    return doubts
