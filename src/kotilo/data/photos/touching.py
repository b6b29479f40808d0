"""Part specimens that touch, where the photo's other specimens show how one looks."""

import cv2
import numpy as np

from kotilo.data.photos.regions import Region, find_regions

CONVEX = 0.92
"""The solidity of a seed, egg or shell: a waist in such an object is a contact."""
WORKING_SIZE = 300
LARGE = 1.6
"""An object of this many times the usual area may be two."""


def part_touching(regions: list[Region]) -> tuple[list[Region], set[Region]]:
    """Return the specimens, and those of them that may still be several."""
    singles = [region for region in regions if _is_convex(region)]
    # With legs or a waist of their own, specimens cannot be parted by shape.
    are_convex = len(singles) >= max(2, 0.4 * len(regions))
    areas = [region.area for region in (singles if are_convex else regions)]
    low, usual, high = np.quantile(areas, [0.25, 0.5, 0.75])
    are_even = len(areas) >= 4 and high < 1.3 * low
    parted, doubtful = [], set()
    for region in regions:
        is_large = region.area > LARGE * usual
        parts = [] if region.solidity > 0.97 else _lobes(region)
        if (
            len(parts) > 1
            and are_convex
            and all(_is_convex(p, 0.04) and p.area > 0.4 * min(areas) for p in parts)
            and region.area > 1.2 * low
        ):
            parted += parts
            doubtful |= {p for p in parts if are_even and p.area > LARGE * usual}
            continue
        parted.append(region)
        has_lobes = len(parts) > 1 and parts[1].area > 0.15 * region.area
        is_dented = are_convex and not _is_convex(region)
        if (is_large and (has_lobes or is_dented or are_even)) or (
            has_lobes and (len(regions) < 4 or all(map(_is_convex, parts)))
        ):
            doubtful.add(region)
    return parted, doubtful


def _is_convex(region: Region, slack: float = 0) -> bool:
    # The steps of a small outline cost it solidity.
    least = CONVEX - slack - 0.3 / region.sides[1]
    return region.solidity >= least and (
        slack > 0 or region.solidity > 0.97 or len(_lobes(region)) < 2
    )


def _lobes(region: Region) -> list[Region]:
    """Cut a region at its waists: wear it down to cores, and grow each core back."""
    step = 1 + max(region.mask.shape) // WORKING_SIZE
    mask = np.pad(region.mask[::step, ::step], 1)
    depth = cv2.distanceTransform(mask, cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
    deepest = float(depth.max())
    best, cores = 1, mask
    for level in deepest * np.linspace(0.2, 0.85, 14):
        count, labels = cv2.connectedComponents((depth > level).view(np.uint8))
        # A core counts if it rises clearly above the waist.
        high = np.unique(labels[depth > max(1.12 * level, level + 0.8, 0.4 * deepest)])
        if count > 2 and len(high) > best:
            best, cores = len(high), np.where(np.isin(labels, high), labels, 0)
    if best == 1:
        return []
    _, nearest = cv2.distanceTransformWithLabels(
        (cores == 0).view(np.uint8), cv2.DIST_L2, 5
    )
    rows, columns = (1 + np.arange(side) // step for side in region.mask.shape)
    owner = nearest[rows[:, None], columns] * region.mask
    origin = region.x, region.y
    pieces = (
        find_regions((owner == label).view(np.uint8), 1, origin)[0]
        for label in np.unique(owner[owner > 0])
    )
    return sorted(pieces, key=lambda piece: -piece.area)
