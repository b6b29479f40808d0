"""Tell a colour card, label, ruler or coin from specimens, and find its length."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, reduce

import cv2
import numpy as np

from kotilo.photos.find.regions import Region, disc, find_regions
from kotilo.photos.settings import Form, Kind, Look

LEAST_AREA = 150
"""Fewer pixels show no form."""
DISC, RECTANGLE = 0.93, 0.92
"""The roundness and squareness of a made object."""
NEARLY = 0.85
"""Either of them, where something else already speaks for a made object."""
OTHER_DISTANCE = math.log(16)
"""How much an object's log area may change as the camera is held nearer or farther."""
KINDS: dict[Form, Kind] = {"disc": "coin", "rectangle": "card", "other": "card"}


@dataclass(frozen=True, eq=False)
class Candidate:
    """An object of a photo, described as far as is needed."""

    region: Region
    colours: np.ndarray
    """The whole photo's."""

    @cached_property
    def roundness(self) -> float:
        """1 for a circle. It is found from moments, which a rough edge hardly moves."""
        m = cv2.moments(self.region.contour)
        xx, yy, xy = m["mu20"], m["mu02"], m["mu11"]
        spread = math.hypot(xx - yy, 2 * xy)
        long, short = (xx + yy + spread) / 2, (xx + yy - spread) / 2
        if short <= 0:
            return 0.0
        # No shape of this area has smaller moments than an ellipse.
        as_ellipse = m["m00"] ** 2 / (4 * math.pi * math.sqrt(long * short))
        return math.sqrt(short / long) * as_ellipse**6

    @cached_property
    def squareness(self) -> float:
        """Its share of the rectangle around it, but for dust and ticks."""
        region = self.region
        length, width = region.sides
        hull = region.area / max(0.1, region.solidity)
        if width > 24 and region.area < RECTANGLE * length * width < 1.12 * hull:
            step = math.ceil(width / 200)
            small = np.pad(region.mask[::step, ::step], 16)
            brush = disc(width / step / 16)
            for operation in (cv2.MORPH_CLOSE, cv2.MORPH_OPEN):
                small = cv2.morphologyEx(small, operation, brush)
            region = next(iter(find_regions(small, 1)), region)
            length, width = region.sides
        return region.area / ((length - 0.5) * (width - 0.5))

    @cached_property
    def form(self) -> Form:
        if self.region.area < LEAST_AREA:
            return "other"
        if self.squareness >= RECTANGLE:
            return "rectangle"
        # A shadow as grey as a silver coin cannot all be cut from it.
        is_grey = self.colours.ndim == 3 and max(self.colour) - min(self.colour) < 20
        return "disc" if self.roundness >= (NEARLY if is_grey else DISC) else "other"

    @property
    def offset(self) -> float:
        """The distance from the photo's centre: 0.5 at the middle of an edge."""
        region, (height, width) = self.region, self.colours.shape[:2]
        return math.hypot(
            (region.x + region.width / 2) / width - 0.5,
            (region.y + region.height / 2) / height - 0.5,
        )

    @cached_property
    def colour(self) -> tuple[int, int, int]:
        means = cv2.mean(self.colours[self.region.box], self.region.mask)
        red, green, blue = means[:3] if self.colours.ndim == 3 else [means[0]] * 3
        return round(red), round(green), round(blue)

    @cached_property
    def look(self) -> Look:
        length, width = self.region.sides
        return Look(
            form=self.form,
            area=self.region.area,
            elongation=round(length / width, 2),
            colour=self.colour,
        )

    @cached_property
    def _printed(self) -> np.ndarray:
        """Its flat colours, if they meet at sharp edges as in print; else none."""
        factor = min(1, 96 / math.sqrt(self.region.area))
        size = [max(1, round(factor * side)) for side in self.region.mask.shape[::-1]]
        hull = cv2.convexHull(self.region.contour)
        whole = cv2.fillConvexPoly(np.zeros_like(self.region.mask), hull, (1,))
        face, mask = (
            cv2.resize(values, size, interpolation=cv2.INTER_AREA)
            for values in (self.colours[self.region.box], whole)
        )
        inside = cv2.erode(mask, disc(2), borderValue=(0,)).view(bool)
        steps = cv2.morphologyEx(face, cv2.MORPH_GRADIENT, disc(1))
        steps = reduce(np.maximum, cv2.split(steps))[inside]
        flat, edges = steps < 20, np.count_nonzero(steps > 40)
        if edges < 0.02 * len(steps) or flat.sum() < 0.2 * len(steps):
            flat[:] = False
        return face.reshape(inside.size, -1)[np.flatnonzero(inside)[flat]]

    @property
    def is_printed(self) -> bool:
        return len(self._printed) > 0

    @property
    def is_made(self) -> bool:
        """Whether its form alone is too exact for anything but a card or a coin."""
        return self.form == "rectangle" or (self.roundness > 0.97 and _is_metal(self))

    @property
    def is_chart(self) -> bool:
        """Whether it is a colour card, which no specimen resembles."""
        if self.colours.ndim == 2 or self.region.area < LEAST_AREA:
            return False
        if self.squareness < NEARLY or not self.is_printed:
            return False
        hue, saturation, value = cv2.cvtColor(self._printed[None], cv2.COLOR_RGB2HSV)[
            0
        ].T
        sixths = (hue[(saturation > 70) & (value > 60)] + 15) // 30 % 6
        return bool(np.count_nonzero(np.bincount(sixths) > 0.01 * len(hue)) >= 4)


def lies_aside(offset: float, specimens_offset: float) -> bool:
    """Whether an object lies where a reference is put: the specimen has the centre."""
    return offset > max(0.12, 0.7 * specimens_offset)


def resembles(look: Look, known: Look, size_slack: float) -> bool:
    """Whether two objects may be one, in another place and light."""
    size_change = abs(math.log(look.area / known.area))
    return (
        size_change <= size_slack
        # A shadow may spoil the form in some photos.
        and (look.form == known.form or size_change <= 0.04)
        and abs(math.log(look.elongation / known.elongation)) <= 0.07
        and are_alike(look.colour, known.colour)
    )


def are_alike(colour: Sequence[int], known: Sequence[int]) -> bool:
    # The offset keeps the noise of dark colours from counting as hue.
    first, second = sum(colour) + 60, sum(known) + 60
    return abs(math.log(first / second)) <= 0.35 and all(
        abs((own + 20) / first - (other + 20) / second) <= 0.04
        for own, other in zip(colour, known, strict=True)
    )


def is_removed(look: Look, removed: Sequence[Look]) -> bool:
    """Whether it is like an object that a person has removed from another photo."""
    # Stains and scraps vary more than one card does from photo to photo.
    return any(
        abs(math.log(look.area / known.area)) <= 0.3
        and abs(math.log(look.elongation / known.elongation)) <= 0.2
        and are_alike(look.colour, known.colour)
        for known in removed
    )


def known_objects(objects: list[Candidate], looks: tuple[Look, ...]) -> list[Candidate]:
    """Return the object that each look describes, where the photo has it."""
    found = []
    for known in looks:
        slack = 0.15 if known.form == "other" else OTHER_DISTANCE
        alike = [each for each in objects if resembles(each.look, known, slack)]
        if not alike:
            continue
        best = min(alike, key=lambda c: abs(math.log(c.region.area / known.area)))
        other = next((each for each in objects if each is not best), None)
        # At another size and beside mere dust, it is rather a specimen of that form.
        if resembles(best.look, known, 0.15) or (
            other and other.region.area >= 0.02 * best.region.area
        ):
            found.append(best)
    return found


def made_objects(objects: list[Candidate], every: bool) -> list[Candidate]:
    """Return what is likely a coin, card or ruler, by one photo's evidence alone.

    It is the only object of its exact form, and lies aside from a likely specimen.
    """
    found: list[Candidate] = []
    for form in ("rectangle", "disc"):
        alike = [each for each in objects if each.form == form]
        others = [each for each in objects if each.form != form and each not in found]
        if not (alike and others):
            continue
        first, specimen = alike[0], others[0]
        share = specimen.region.area / first.region.area
        if len(alike) > 1 and alike[1].region.area > 0.4 * first.region.area:
            continue
        if form == "rectangle" and first.is_printed:
            likely = share >= 0.01 and lies_aside(first.offset, specimen.offset)
            likely |= share >= 0.1
        else:
            plausible = (
                _is_metal(first) if form == "disc" else first.look.elongation < 3
            )
            # Among many specimens, one may have that form by chance.
            likely = plausible and (
                0.02 <= share <= 0.5 if every else 0.1 <= share <= 1
            )
            likely &= every or lies_aside(first.offset, specimen.offset)
        if likely:
            found.append(first)
    return found


def odd_coins(objects: list[Candidate]) -> list[Candidate]:
    """Return the metal circles whose colour no other object of the photo has.

    Form alone cannot tell a coin from round specimens, nor size from large ones.
    """
    # Beside mere dust, a circle is the specimen.
    objects = [c for c in objects if c.region.area >= 0.02 * objects[0].region.area]
    if len(objects) < 2:
        return []
    found = []
    for coin in objects:
        if coin.form != "disc" or not _is_metal(coin):
            continue
        others = (each for each in objects if each is not coin)
        if not any(are_alike(coin.colour, each.colour) for each in others):
            found.append(coin)
    return found


def loose_patches(objects: list[Candidate]) -> Region | None:
    """Return a colour card whose own paper does not show against the background."""
    large = [each for each in objects if each.region.area >= LEAST_AREA / 2]
    areas = [each.region.area for each in large]
    # Forms are slow to tell, and most photos have no four objects of one size.
    if not any(a < 1.8 * b for a, b in zip(areas, areas[3:], strict=False)):
        return None
    squares = [c for c in large if c.squareness >= NEARLY and c.look.elongation < 2.5]
    if len(squares) < 4:
        return None
    usual = np.median([each.region.area for each in squares])
    patches = [each for each in squares if 0.75 < each.region.area / usual < 1.33]
    if len({tuple(level // 40 for level in each.colour) for each in patches}) < 4:
        return None
    points = np.concatenate(
        [p.region.contour + np.array((p.region.x, p.region.y), "i4") for p in patches]
    )
    x, y, width, height = cv2.boundingRect(points)
    mask = np.zeros((height, width), np.uint8)
    cv2.fillConvexPoly(mask, cv2.convexHull(points) - (x, y), (1,))
    area = cv2.countNonZero(mask)
    return Region(x, y, mask, area) if area < 3 * usual * len(patches) else None


def best_of_kind(objects: list[Candidate], kind: Kind) -> list[Candidate]:
    """Return what may be the coin or card that the user names, the likeliest first."""
    fits = {
        each: each.roundness if kind == "coin" else each.squareness
        for each in objects
        if each.region.area >= LEAST_AREA
    }
    least = max(NEARLY, max(fits.values(), default=0) - 0.03)
    return sorted(
        (each for each, fit in fits.items() if fit >= least),
        key=lambda each: -each.offset * each.region.area,
    )


def true_length(region: Region, strength: np.ndarray) -> float:
    """Return an object's length in pixels, between where its edges are half strong.

    `strength` covers the region's box.
    """
    values = strength * region.mask
    rim = region.mask - cv2.erode(region.mask, disc(4), borderValue=(0,))
    half = np.quantile(values[rim.view(bool)], 0.75) / 2
    points = cv2.findNonZero((values >= half).view(np.uint8) & region.mask)
    return max(cv2.minAreaRect(points)[1]) + 1


def _is_metal(coin: Candidate) -> bool:
    """Whether it is the grey of silver, or the yellow to red of brass and copper."""
    red, green, blue = coin.colour
    return max(coin.colour) - min(coin.colour) < 30 or red >= green >= blue
