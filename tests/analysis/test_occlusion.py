"""The parts that a name rests on, in simulated photos that differ in one known part."""

from io import BytesIO

import cv2
import numpy as np
import pandas as pd
import pytest
from PIL import Image

from kotilo.analysis.occlusion import occlusion
from kotilo.experiment.recipe import Learner, Recipe
from kotilo.photos.learned.extractor import Extractor
from kotilo.photos.learned.names import LEARNED
from kotilo.photos.learned.network import PATCH
from kotilo.photos.learned.views import read_view
from kotilo.photos.learned.weights import read_network
from kotilo.photos.settings import PhotoSettings
from kotilo.present.figures.occlusion import depths
from kotilo.resample.sample import Sample

SIZE, PER_CLASS = 260, 12
LDA = Recipe(learners=[Learner(method="lda")], inputs="learned")
DOWN, ACROSS = np.mgrid[:SIZE, :SIZE]
RED, BLUE, BLACK = (
    np.full((SIZE, SIZE, 3), c) for c in ((230, 30, 30), (30, 30, 230), (40, 30, 25))
)
RIBS, DOTS = (
    np.where(dark[..., None], 30, (130, 110, 80))
    for dark in (DOWN % 8 < 4, (DOWN % 10 < 5) & (ACROSS % 10 < 5))
)
BENCHES = (225, 225, 225), (170, 215, 170)


@pytest.fixture(scope="module")
def extract(weights_file):
    return Extractor(read_network(weights_file))


def shell(path, rng, bench=BENCHES[0], spot=BLACK, radius=20, knob=0):
    """Save a mottled oval, turned at random, with a spot near one end.

    With `knob` at 1 or -1, a knob or a notch on its side takes the place of the spot.
    """
    angle, axes = rng.uniform(0, 360), (rng.integers(90, 110), rng.integers(55, 70))
    outline = cv2.ellipse2Poly((130, 130), axes, int(angle), 0, 360, 10)
    inside = cv2.fillPoly(np.zeros((SIZE, SIZE), np.uint8), [outline], 1) > 0
    along = np.array([np.cos(np.radians(angle)), np.sin(np.radians(angle))])
    x, y = 130 + (axes[1] * along[::-1] * (-1, 1) if knob else 0.6 * axes[0] * along)
    distance = np.hypot(ACROSS - x, DOWN - y)
    marked = distance < radius + 12 * abs(knob)
    if knob:
        inside[distance < radius] = knob > 0
        found = cv2.findContours(
            inside.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE
        )
        outline = max(found[0], key=len)
    mottle = cv2.resize(rng.normal(1, 0.08, (20, 20)), (SIZE, SIZE))[..., None]
    scene = np.where(inside[..., None], mottle * (130, 110, 80), bench)
    if not knob:
        scene[marked] = spot[marked]
    scene = scene * rng.uniform(0.9, 1.05) + rng.normal(0, 2, scene.shape)
    Image.fromarray(scene.clip(0, 255).astype(np.uint8)).save(path)
    frame = {"frame_width": SIZE, "frame_height": SIZE}
    Image.fromarray(marked.astype(np.uint8) * 255).save(path.with_suffix(".mark.png"))
    return pd.Series({"file": path.name, "outline": outline.ravel(), **frame})


def explained(folder, extract, classes):
    rng, y = np.random.default_rng(0), np.arange(2 * PER_CLASS) % 2
    outlines = [
        shell(folder / f"{row}.png", rng, **classes[k]) for row, k in enumerate(y)
    ]
    settings = PhotoSettings(bit_depth=8)
    views = [read_view(folder, outline, settings) for outline in outlines]
    X, rows = np.array([extract(v.pixels, v.shares) for v in views]), np.arange(len(y))
    sample = Sample(X.astype(float), y, rows, rows, ["a", "b"], list(LEARNED), {})
    table = occlusion(LDA, sample, rows, views.__getitem__, extract, seed=1)
    assert len(table) == 6 and table["units_apart"].all()
    assert list(table["named"]) == list(y[table["row"]])
    marks = [
        read_view(
            folder, pd.Series({**outlines[row], "file": f"{row}.mark.png"}), settings
        )
        for row in table["row"]
    ]
    return table.assign(mark=[each.pixels[..., 0] > 127 for each in marks])


def pixels(png):
    return np.array(Image.open(BytesIO(png)))


def mark_over_rest(row):
    depth, rest = depths(row), ~row["mark"] & (pixels(row["inside"]) > 0)
    return depth[row["mark"]].mean() / depth[rest].mean()


@pytest.mark.parametrize(
    "spots", [(RIBS, DOTS), (RED, BLUE)], ids=["pattern", "colour"]
)
def test_a_mark_is_reddest_where_only_it_differs(tmp_path, extract, spots):
    table = explained(tmp_path, extract, [{"spot": spot} for spot in spots])

    for _, row in table.iterrows():
        assert row["mark"].flat[depths(row).argmax()]
        assert mark_over_rest(row) > 4
        assert row["background"] < row["specimen"] / 4


@pytest.mark.parametrize("trait, values", [("radius", (11, 24)), ("knob", (1, -1))])
def test_a_size_or_an_outline_is_found_to_half_a_patch(
    tmp_path, extract, trait, values
):
    """These lie in a mark's edge, and a patch on the edge reaches beyond it."""
    table = explained(tmp_path, extract, [{trait: value} for value in values])

    for _, row in table.iterrows():
        away = cv2.distanceTransform((~row["mark"]).astype(np.uint8), cv2.DIST_L2, 5)
        assert away.flat[depths(row).argmax()] <= PATCH / 2


def test_the_background_is_reddest_where_only_it_differs(tmp_path, extract):
    table = explained(tmp_path, extract, [{"spot": RIBS, "bench": b} for b in BENCHES])

    for _, row in table.iterrows():
        depth, inside = depths(row), pixels(row["inside"]) > 0
        assert depth[~inside].min() == 1 and depth[inside].max() < 0.5
