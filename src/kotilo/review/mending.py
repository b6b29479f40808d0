"""Mending a photo's outlines: adding, removing, splitting and joining specimens.

An outline is rows of x and y in the pixels of the upright photo. So is a person's
stroke, which is a single point for a click.
"""

from dataclasses import dataclass
from enum import StrEnum, auto
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np

from kotilo.core.errors import UserError
from kotilo.names.outlines import photo_key
from kotilo.photos.decode import pixels
from kotilo.photos.decode.content import content_hashes
from kotilo.photos.find.regions import Region, corners, disc, enclosed, find_regions
from kotilo.photos.settings import PhotoSettings
from kotilo.present.messages.review import Page
from kotilo.review.pictures import Outlines, as_jpeg

SHOWN_SIDE, WORKING_SIDE, BACKGROUND_SIDE = 2400, 500, 96
REACH = 0.01
"""How far beside an outline a click may fall, as a share of the photo's length."""
CORE, ROUND = 0.7, 0.9
"""A share of a clump's greatest depth, and the solidity of a seed or an egg."""
LEAST_CONTRAST, LEAST_PIXELS = 3.0, 6
MOST_ENDS, MOST_CUTS = 800, 100
SHADOW = 3
"""What leaves the photo, so many times as long as any specimen, is background."""


class Tool(StrEnum):
    ADD = auto()
    REMOVE = auto()
    SPLIT = auto()
    JOIN = auto()


@dataclass(frozen=True)
class OpenPhoto:
    key: str
    values: np.ndarray
    """Red, green and blue."""

    @classmethod
    def read(cls, path: Path, settings: PhotoSettings) -> "OpenPhoto":
        values = pixels.read(path, settings).values
        if values.ndim == 2:
            values = cv2.cvtColor(values, cv2.COLOR_GRAY2RGB)
        return cls(photo_key(content_hashes([path])[0]), values)

    @cached_property
    def jpeg(self) -> bytes:
        return as_jpeg(_shrunk(self.values, SHOWN_SIDE))

    def mended(self, outlines: Outlines, tool: Tool, stroke: np.ndarray) -> Outlines:
        """Return the outlines after one use of a tool."""
        if tool == Tool.ADD:
            return [*outlines, self._added(outlines, stroke)]
        if tool == Tool.JOIN:
            chosen = {self._at(outlines, point) for point in stroke[[0, -1]]}
            if len(chosen) < 2:
                raise UserError(Page.JOIN_TWO())
            new = [_joined(*(self._region(outlines[place]) for place in chosen))]
        elif tool == Tool.SPLIT:
            chosen = {place := self._crossed(outlines, stroke)}
            region = self._region(outlines[place])
            if len(stroke) == 1 and (parts := self._in_clump(region)):
                return [*outlines[:place], *outlines[place + 1 :], *parts]
            new = _halves(region, stroke)
        else:
            chosen, new = {self._at(outlines, stroke[0])}, []
        kept = [own for place, own in enumerate(outlines) if place not in chosen]
        return [*kept, *map(_outline, new)]

    def _region(self, outline: np.ndarray) -> Region:
        if not (region := enclosed(outline, self.values.shape)):
            raise UserError(Page.NO_OUTLINE())
        return region

    def _at(self, outlines: Outlines, point: np.ndarray) -> int:
        """Return the smallest outline around a point, or else one close by."""
        depths = np.array([_depth(outline, point) for outline in outlines])
        if not len(depths) or depths.max() < -REACH * max(self.values.shape):
            raise UserError(Page.NO_OUTLINE())
        around = np.flatnonzero(depths >= min(depths.max(), 0)).tolist()
        return int(
            min(around, key=lambda place: np.ptp(outlines[place], axis=0).prod())
        )

    def _crossed(self, outlines: Outlines, stroke: np.ndarray) -> int:
        along = np.linspace(stroke[0], stroke[-1], 21)
        inside = [sum(_is_in(own, point) for point in along) for own in outlines]
        if not any(inside):
            return self._at(outlines, along[10])
        return int(np.argmax(inside))

    def _added(self, outlines: Outlines, stroke: np.ndarray) -> np.ndarray:
        if len(stroke) > 2:
            return _outline(self._region(stroke))
        if any(_is_in(outline, stroke[0]) for outline in outlines):
            raise UserError(Page.HAS_OUTLINE())
        longest = max(self.values.shape)
        sizes = [np.ptp(outline, axis=0).max() for outline in outlines]
        reach = max(1.5 * np.median(sizes) if sizes else 0, longest / 20)
        # A closer look is finer, so the window grows only until the specimen fits.
        while not (found := self._around(stroke[0], int(reach), outlines)):
            if reach > longest:
                raise UserError(Page.NO_EDGE())
            reach *= 2.5
        is_at_edge = (found[0] <= 0) | (found[0] >= self.values.shape[1::-1])
        size = np.ptp(found[0], axis=0).max()
        if sizes and is_at_edge.any() and size > SHADOW * max(sizes):
            raise UserError(Page.NO_EDGE())
        return found[0]

    def _around(self, point: np.ndarray, reach: int, others: Outlines) -> Outlines:
        """Outline what stands out from the background there, if it fits the window."""
        frame = np.array(self.values.shape[1::-1])
        point = point.clip(0, frame - 1)
        start = (point - reach).clip(0).astype(int)
        end = np.minimum(point + reach, frame).astype(int)
        contrast, scale = self._contrast(start, end)
        x, y = ((point - start) * scale).astype(int)
        own = contrast[max(y - 2, 0) : y + 3, max(x - 2, 0) : x + 3].max()
        least = max(LEAST_CONTRAST, 2 * float(np.quantile(contrast, 0.25)))
        if own < 1.3 * least:
            return []
        binary = (contrast > max(own / 2, least)).astype(np.uint8)
        for other in others:
            cv2.fillPoly(binary, [((other - start) * scale).astype(np.int32)], (0,))
        for region in find_regions(binary, LEAST_PIXELS):
            outline = _outline(region)
            if _depth(outline, np.array([x, y])) >= -3:
                is_cut = (outline.min(axis=0) == 0) & (start > 0)
                is_cut |= (outline.max(axis=0) == contrast.shape[::-1]) & (end < frame)
                return (
                    []
                    if is_cut.any()
                    else [np.rint(outline / scale + start).astype(int)]
                )
        return []

    def _in_clump(self, region: Region) -> Outlines:
        """Return the round things that a clump is made of. No one cut parts a ring."""
        start = np.array([region.x, region.y])
        contrast, scale = self._contrast(start, start + region.mask.shape[::-1])
        inside = cv2.resize(region.mask, contrast.shape[::-1]) > 0
        solid = inside & (contrast > np.median(contrast[inside]) / 2)
        padded = np.pad(solid, 1).astype(np.uint8)
        depth = cv2.distanceTransform(padded, cv2.DIST_L2, 5)[1:-1, 1:-1]
        is_between = (depth <= CORE * depth.max()).astype(np.uint8)
        _, owner = cv2.distanceTransformWithLabels(is_between, cv2.DIST_L2, 5)
        masks = (
            (solid & (owner == label)).astype(np.uint8) for label in np.unique(owner)
        )
        parts = [found[0] for mask in masks if (found := find_regions(mask, 1))]
        if len(parts) < 3 or np.median([part.solidity for part in parts]) < ROUND:
            return []
        return [np.rint(_outline(part) / scale + start).astype(int) for part in parts]

    def _contrast(
        self, start: np.ndarray, end: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return how far a window's colours are from the background, and its scale."""
        window = self.values[start[1] : end[1], start[0] : end[0]]
        lab = _lab(cv2.GaussianBlur(_shrunk(window, WORKING_SIDE), (0, 0), 1))
        scale = np.array(lab.shape[1::-1]) / (end - start)
        step = self._background.shape[1] / self.values.shape[1]
        behind = cv2.warpAffine(
            self._background,
            np.column_stack([np.diag(step / scale), start * step]),
            lab.shape[1::-1],
            flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
            borderMode=cv2.BORDER_REPLICATE,
        )
        return np.linalg.norm(lab - behind, axis=2), scale

    @cached_property
    def _background(self) -> np.ndarray:
        small = _shrunk(self.values, BACKGROUND_SIDE)
        rim = np.concatenate([small[0], small[-1], small[:, 0], small[:, -1]])
        # What is far from the usual colour goes, lest a large specimen pass for it.
        wide, usual = BACKGROUND_SIDE // 4, np.median(rim, axis=0)
        is_far = np.linalg.norm(small - usual, axis=2) > 60
        cleared = np.where(is_far[..., None], usual, small).astype(np.uint8)
        return _lab(cv2.medianBlur(cleared, 2 * wide + 1))


def _lab(values: np.ndarray) -> np.ndarray:
    return cv2.cvtColor(values.astype(np.float32) / 255, cv2.COLOR_RGB2Lab)


def _shrunk(values: np.ndarray, side: int) -> np.ndarray:
    factor = min(side / max(values.shape[:2]), 1)
    size = [max(1, round(factor * n)) for n in values.shape[1::-1]]
    return cv2.resize(values, size, interpolation=cv2.INTER_AREA)


def _depth(outline: np.ndarray, point: np.ndarray) -> float:
    """Return how far inside the point is, which is negative outside."""
    return cv2.pointPolygonTest(outline.astype(np.float32), point.tolist(), True)


def _is_in(outline: np.ndarray, point: np.ndarray) -> bool:
    return _depth(outline, point) > 0


def _outline(region: Region) -> np.ndarray:
    return corners(region.mask) + np.array([region.x, region.y])


def _halves(region: Region, stroke: np.ndarray) -> list[Region]:
    """Cut along a stroke, or for a click where the outline is narrow close by."""
    ends, least = stroke[[0, -1]] - (region.x, region.y), max(region.area // 50, 1)
    for line in [ends] if len(stroke) > 1 else _necks(region.mask, ends[0], least):
        a, b = np.rint(line).astype(int).tolist()
        cut = cv2.line(region.mask.copy(), a, b, (0,), lineType=cv2.LINE_4)
        if len(parts := find_regions(cut, least, (region.x, region.y))) > 1:
            return parts
    raise UserError(Page.NO_CUT())


def _necks(mask: np.ndarray, point: np.ndarray, least: int) -> np.ndarray:
    """Return lines from edge to edge, the shortest and nearest to a point first.

    They need not pass through it, as a click between two things often misses both.
    """
    (edge,), _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    edge = edge[:: len(edge) // MOST_ENDS + 1, 0]
    z = edge @ (1, 1j) - complex(*point)
    first, last = np.triu_indices(len(z), 1)
    start, along = z[first], z[last] - z[first]
    # By the shoelace formula, the area that each line cuts off.
    swept = np.append(0, (z.conj() * np.roll(z, -1)).imag.cumsum()) / 2
    area = swept[last] - swept[first] + (z[last].conj() * start).imag / 2
    area *= np.sign(swept[-1])
    smaller, length = np.minimum(area, abs(swept[-1]) - area), abs(along)
    # A small piece comes off only at a neck, or any round edge would lose a slice.
    is_piece = smaller >= np.clip(length**2, least, max(abs(swept[-1]) / 10, least))
    nearest = (-(start * along.conj()).real / length.clip(1) ** 2).clip(0, 1)
    cost = (length + abs(start + nearest * along))[is_piece]
    best = np.flatnonzero(is_piece)[cost.argsort(kind="stable")[:MOST_CUTS]]
    return np.stack([edge[first[best]], edge[last[best]]], axis=1)


def _joined(first: Region, second: Region) -> Region:
    """Bridge the gap between two pieces where they are nearest."""
    from scipy.spatial import KDTree

    edges = [own.contour[:, 0] + (own.x, own.y) for own in (first, second)]
    gaps, nearest = KDTree(edges[1]).query(edges[0])
    ends = edges[0][gaps.argmin()], edges[1][nearest[gaps.argmin()]]
    x, y, width, height = cv2.boundingRect(np.vstack(edges).astype(np.int32))
    mask = np.zeros((height, width), np.uint8)
    for edge in edges:
        cv2.fillPoly(mask, [(edge - (x, y)).astype(np.int32)], (1,))
    mask[cv2.morphologyEx(mask, cv2.MORPH_CLOSE, disc(2), borderValue=(0,)) > 0] = 1
    a, b = (np.array(ends) - (x, y)).tolist()
    cv2.line(mask, a, b, (1,), 2)
    return find_regions(mask, 1, (x, y))[0]
