"""Read a photo's scale from graph paper or a ruler.

Cloth and mesh are regular too, but only a scale has every tenth line stronger.
"""

from collections.abc import Iterator
from functools import cache
from itertools import product

import cv2
import numpy as np

from kotilo.photos.find.threshold import median

TILE, LENGTH, BREADTH = 128, 1024, 40
"""In pixels: the squares searched for lines, and the strips that cross those."""
CLOSEST, WIDEST = 3.5, 14
"""Pixels between the lines sought. Wider ones show once the photo is halved."""
CLEAR = 3
TILES_TRIED, TILES_ALIKE = 18, 3
FEWEST_LINES = 25


def tick_spacing(gray: np.ndarray) -> float | None:
    """Return the pixels from one line to the next, if the photo shows a scale."""
    spacings, counts, factor = [], [], 1
    while min(gray.shape) >= TILE:
        for profile in _profiles(gray):
            if lines := _decimal_lines(profile):
                spacings.append(factor * lines[0])
                counts.append(lines[1])
        gray, factor = cv2.pyrDown(gray), 2 * factor
    if not spacings:
        return None
    readings = np.repeat(spacings, counts)
    usual = np.quantile(readings, 0.5, method="lower")
    agreeing = readings[np.abs(readings / usual - 1) < 0.05]
    return float(agreeing.mean()) if len(agreeing) > len(readings) / 2 else None


@cache
def _band() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return a tile's window, the waves sought, and their places in its spectrum.

    The places have two more rows, for a slower and a faster wave the same way.
    """
    window = np.outer(np.hanning(TILE), np.hanning(TILE)).astype(np.float32)
    waves = np.fft.rfftfreq(TILE) + 1j * np.fft.fftfreq(TILE)[:, None]
    waves = waves[(abs(waves) > 1 / WIDEST) & (abs(waves) < 1 / CLOSEST)]
    cycles = np.rint(np.outer((1, 0.75, 1.25), waves * TILE))
    return window, waves, (cycles.imag % TILE * TILE + cycles.real).astype(int)


def _profiles(gray: np.ndarray) -> Iterator[np.ndarray]:
    """Yield the darkness along strips that cross the photo's most regular lines."""
    window, waves, places = _band()
    found = []
    for top, left in product(
        *(range(0, side - TILE + 1, TILE * 3 // 4) for side in gray.shape)
    ):
        tile = gray[top : top + TILE, left : left + TILE] * window
        spectrum = cv2.dft(tile, flags=cv2.DFT_COMPLEX_OUTPUT).view(np.complex64)
        heights, below, above = np.abs(spectrum.take(places))
        # An edge has all frequencies in its direction. Lines have one, and few beside.
        clearness = heights / (below + above + TILE)
        # A grid's diagonals are as clear as its lines, but weaker.
        peak = (heights * (clearness > CLEAR)).argmax()
        found.append((clearness[peak], left, top, peak))
    tried: list[complex] = []
    for clear, left, top, peak in sorted(found, reverse=True):
        if clear <= CLEAR or len(tried) == TILES_TRIED:
            return
        # A cloth's weave is in every tile, and must not use up the tries.
        if sum(abs(waves[peak] - wave) < 2 / TILE for wave in tried) == TILES_ALIKE:
            continue
        tried.append(waves[peak])
        way = waves[peak] / abs(waves[peak])
        for shift in (-1, -0.5, 0):
            start = complex(left, top) + (1 + 1j) * TILE / 2
            start += way * (1j * shift * BREADTH - LENGTH / 2)
            to_photo = [
                [way.real, -way.imag, start.real],
                [way.imag, way.real, start.imag],
            ]
            flags = cv2.WARP_INVERSE_MAP | cv2.INTER_LINEAR
            strip = cv2.warpAffine(
                gray, np.array(to_photo), (LENGTH, BREADTH), None, flags
            )
            levels = strip.mean(axis=0, dtype=np.float32)[None]
            wide = np.ones((1, round(1 / abs(waves[peak])) | 1), np.uint8)
            yield cv2.morphologyEx(levels, cv2.MORPH_BLACKHAT, wide)[0]


def _decimal_lines(darkness: np.ndarray) -> tuple[float, int] | None:
    """Return the spacing and number of the most lines in a row, if a scale."""
    middle = darkness[1:-1]
    is_peak = (middle > darkness[:-2]) & (middle >= darkness[2:])
    places = np.flatnonzero(is_peak) + 1
    if len(places) < FEWEST_LINES:
        return None
    faintest = np.sort(darkness[places])[-FEWEST_LINES]
    places = places[darkness[places] >= 0.35 * faintest]
    gaps = np.diff(places)
    usual = median(gaps)
    is_uneven = np.abs(gaps - usual) > max(1, 0.2 * usual)
    ends = np.flatnonzero(np.concatenate(([True], is_uneven, [True])))
    longest = np.diff(ends).argmax()
    run = places[ends[longest] : ends[longest + 1]][1:-1]
    if len(run) < FEWEST_LINES:
        return None
    strengths = np.convolve(darkness, np.ones(3), "same")[run]
    spacing = float(np.polyfit(np.arange(len(run)), run, 1)[0])
    # Some rulers have a short tick for each half.
    for halves, start in ((2, 0), (2, 1), (1, 0)):
        own, between = strengths[start::halves], strengths[1 - start :: 2]
        if halves == 2 and np.quantile(own, 0.25) < 1.15 * np.quantile(between, 0.75):
            continue
        if _every_tenth_is_stronger(own):
            return halves * spacing, len(run)
    return None


def _every_tenth_is_stronger(strengths: np.ndarray) -> bool:
    numbers = np.arange(len(strengths))
    for first in range(10):
        tenths, others = strengths[first::10], strengths[numbers % 5 != first % 5]
        least = 1.15 * np.quantile(others, 0.85)
        if len(tenths) > 1 and np.quantile(tenths, 0.2) > least:
            return True
    return False
