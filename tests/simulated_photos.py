"""Simulated bench photos of three made-up animals, with their true outlines."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

# Length as a share of the photo's height, width to length, legs a side, and colour.
CLASSES = {
    "beetle": (0.38, 0.60, 3, (70, 55, 45)),
    "larva": (0.50, 0.22, 0, (135, 115, 70)),
    "nymph": (0.42, 0.36, 3, (105, 90, 60)),
}
FLAWS = ("uneven light", "shadow", "dust", "glare", "scale bar")


@dataclass(frozen=True)
class Simulated:
    image: Image.Image
    mask: np.ndarray
    """Where the animal is."""


def write_photos(folder, per_class=10, *, seed=0, size=(320, 240), suffix=".jpg"):
    """Write `folder/class/class-000.jpg` and so on, and return the paths.

    A photo depends on its seed, class and number alone, and one that exists is left
    untouched, so a second call with a larger `per_class` only adds photos.
    """
    paths = []
    for code, name in enumerate(CLASSES):
        Path(folder, name).mkdir(parents=True, exist_ok=True)
        for number in range(per_class):
            path = Path(folder, name, f"{name}-{number:03}{suffix}")
            if not path.exists():
                draw_photo(name, [seed, code, number], size).image.save(
                    path, quality=90
                )
            paths.append(path)
    return paths


def draw_photo(name, seed, size=(320, 240), flaws=FLAWS):
    """Draw one animal on a pale bench."""
    rng = np.random.default_rng(seed)
    width, height = size
    share, slimness, legs, colour = CLASSES[name]
    length = height * share * rng.uniform(0.8, 1.15)
    centre = np.array(size) * rng.uniform(0.42, 0.55, 2)
    mask = _animal(rng, size, centre, length, slimness * rng.uniform(0.85, 1.15), legs)

    scene = np.empty((height, width, 3), np.float32)
    scene[:] = rng.uniform(205, 235) + rng.uniform(-4, 4, 3)
    if "shadow" in flaws:
        scene *= 1 - rng.uniform(0.15, 0.3) * _shadow(rng, mask, length)[..., None]
    pattern = cv2.resize(rng.normal(1, 0.08, (30, 40)).astype(np.float32), size)
    scene[mask] = pattern[mask][:, None] * colour * rng.uniform(0.85, 1.15)
    if "glare" in flaws:
        radius = round(length * slimness * 0.2)
        cv2.circle(scene, centre.astype(int), radius, (255, 255, 255), -1)
    if "dust" in flaws:
        for spot in (rng.uniform(0, 1, (12, 2)) * size).astype(int):
            radius = round(height * rng.uniform(0.002, 0.009))
            cv2.circle(scene, spot, radius, (90, 90, 90), -1)
    if "uneven light" in flaws:
        scene *= _lighting(rng, size)[..., None]
    scene = cv2.GaussianBlur(scene, (0, 0), max(0.6, height / 1500))
    scene += 2 * rng.standard_normal(scene.shape, np.float32)
    pixels = scene.clip(0, 255).astype(np.uint8)
    if "scale bar" in flaws:
        left, top = round(0.05 * width), round(0.94 * height)
        pixels[top : top + height // 50, left : left + width // 3] = 0
        place, scale = (left, top - height // 50), height / 600
        cv2.putText(pixels, "1 mm", place, cv2.FONT_HERSHEY_SIMPLEX, scale, (0, 0, 0))
    return Simulated(Image.fromarray(pixels), mask)


def _animal(rng, size, centre, length, slimness, legs):
    canvas = np.zeros(size[::-1], np.uint8)
    turn = np.exp(1j * rng.uniform(0, 2 * np.pi))

    def placed(points):
        turned = np.asarray(points) * turn * length / 2
        return (np.column_stack((turned.real, turned.imag)) + centre).astype(np.int32)

    around = np.linspace(0, 2 * np.pi, 200)
    body = np.cos(around) + 1j * slimness * np.sin(around) * (1 + 0.2 * np.cos(around))
    cv2.fillPoly(canvas, [placed(body)], 1)
    for along in np.linspace(-0.4, 0.4, legs):
        for side in (-1j, 1j):
            knee = 1.3 * along + side * (slimness + 0.15)
            leg = placed([along, knee, knee + rng.normal(along / 2, 0.05) + side / 7])
            cv2.polylines(canvas, [leg], False, 1, max(2, round(length / 50)))
    return canvas > 0


def _shadow(rng, mask, length):
    """Return the animal's shape, moved aside and blurred."""
    shrink = max(1, len(mask) // 240)
    small = mask[::shrink, ::shrink].astype(np.float32)
    shift = (rng.uniform(-0.12, 0.12, 2) * length / shrink).astype(int)
    blur = rng.uniform(0.05, 0.1) * length / shrink
    soft = cv2.GaussianBlur(np.roll(small, shift, (0, 1)), (0, 0), blur)
    return cv2.resize(soft, mask.shape[::-1])


def _lighting(rng, size):
    """Return the light of an off-centre lamp, which no polynomial gives exactly."""
    y, x = np.mgrid[-1:1:60j, -1:1:80j]
    lamp_x, lamp_y = rng.uniform(-0.7, 0.7, 2)
    squared = (x - lamp_x) ** 2 + (y - lamp_y) ** 2
    falloff = (1 + rng.uniform(0.02, 0.07) * squared) ** -2
    return cv2.resize(falloff.astype(np.float32), size)
