"""Simulated photos of specimens beside cards, coins, rulers and one another."""

import cv2
import numpy as np
from PIL import Image

SIZE = (480, 360)
BENCHES = [(232, 230, 226), (128, 128, 130), (28, 28, 30), (50, 90, 180)]
SPECIMENS = [(70, 125, 50), (150, 90, 40), (215, 185, 120), (170, 60, 70)]
METALS = [(178, 178, 184), (184, 110, 62), (196, 164, 70)]


class Scene:
    """A bench, drawn in millimetres from its centre and then photographed."""

    def __init__(self, seed, bench=BENCHES[0], pixels_per_mm=4.0):
        self.rng = np.random.default_rng(seed)
        self.scale = pixels_per_mm
        self.colours = np.full((*SIZE[::-1], 3), bench, np.uint8)

    def paint(self, points, colour, at=0j, turn=0.0):
        """Fill a polygon of complex points, and return its area in pixels."""
        placed = (np.asarray(points) * np.exp(1j * turn) + at) * self.scale
        corners = np.column_stack((placed.real, placed.imag)) + np.array(SIZE) / 2
        # Four times as fine, so that an edge can lie within a pixel.
        x, y, width, height = cv2.boundingRect(corners.astype(np.float32))
        fine = np.zeros((4 * height, 4 * width), np.uint8)
        cv2.fillPoly(fine, [np.round(4 * (corners - (x, y))).astype(np.int32)], 255)
        cover = cv2.resize(fine, (width, height), interpolation=cv2.INTER_AREA) / 255
        box = self.colours[y : y + height, x : x + width]
        box[:] = box + cover[..., None] * (np.array(colour) - box.astype(float))
        return cover.sum()

    def specimen(self, colour=SPECIMENS[0], at=8 + 0j, length=None, slimness=None):
        length = length or self.rng.uniform(14, 26)
        slimness = slimness or self.rng.uniform(0.4, 0.75)
        turn = self.rng.uniform(0, np.pi)
        return self.paint(oval(length, length * slimness), colour, at, turn)

    def coin(self, at, metal=METALS[0]):
        self.paint(oval(24, 24), metal, at)
        self.paint(oval(9, 14), np.multiply(metal, 0.85), at, self.rng.uniform(0, 3))

    def card(self, at, paper=(20, 20, 20)):
        turn, inks = self.rng.normal(0, 0.1), np.random.default_rng(1)
        if paper:
            self.paint(oblong(26, 40), paper, at, turn)
        for place in (x + 1j * y for x in (-8, 0, 8) for y in (-15, -5, 5, 15)):
            self.paint(oblong(6, 7.5) + place, inks.integers(0, 256, 3), at, turn)

    def ruler(self, at, paper=(225, 200, 90)):
        turn = np.pi / 2 + self.rng.normal(0, 0.15)
        self.paint(oblong(40, 12), paper, at, turn)
        for x in range(-16, 17, 4):
            self.paint(oblong(0.6, 4) + x - 3j, (10, 10, 10), at, turn)

    def label(self, at):
        turn = self.rng.normal(0, 0.2)
        self.paint(oblong(26, 40), (252, 252, 250), at, turn)
        for y in range(-14, 15, 7):
            line = oblong(self.rng.uniform(8, 20), 1) + 1j * y
            self.paint(line, (20, 20, 60), at, turn)

    def clip(self, at):
        """An object of no regular form."""
        self.paint(
            [0, 22, 22 + 8j, 8 + 8j, 8 + 36j, 36j], (200, 30, 160), at - 11 - 18j
        )

    def bar(self, at=-15 + 30j):
        self.paint(oblong(40, 1.5), (0, 0, 0), at)

    def dust(self):
        for x, y in self.rng.uniform(-1, 1, (5, 2)) * (40, 30):
            self.paint(oval(0.9, 0.7), (90, 85, 80), x + 1j * y)

    def photo(self):
        """Return the pixels, under a lamp from one side and with a camera's flaws."""
        slope = np.linspace(-1, 1, SIZE[0], dtype=np.float32)[:, None]
        light = self.rng.uniform(0.88, 1) * (1 + self.rng.uniform(-0.06, 0.06) * slope)
        lit = cv2.GaussianBlur(self.colours, (0, 0), 0.7) * light
        lit += 2 * self.rng.standard_normal(lit.shape, np.float32)
        return lit.clip(0, 255).astype(np.uint8)

    def save(self, path):
        path.parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(self.photo()).save(path, quality=90)


def oval(length, width):
    around = np.linspace(0, 2 * np.pi, 90)
    return (length * np.cos(around) + 1j * width * np.sin(around)) / 2


def oblong(length, width):
    return np.array([-1, 1, 1, -1]) * length / 2 + np.array([-1, -1, 1, 1]) * width / 2j
