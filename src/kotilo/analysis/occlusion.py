"""Which parts of a photo a name rests on: how much less sure it is without each."""

from collections.abc import Callable, Sequence
from functools import cache

import cv2
import numpy as np
import pandas as pd

from kotilo.experiment import fitting, pipeline
from kotilo.experiment.recipe import Recipe
from kotilo.methods.shared.rowwise import decide
from kotilo.photos.learned.extractor import Extractor
from kotilo.photos.learned.network import GRID, WIDTH
from kotilo.photos.learned.views import View
from kotilo.resample.sample import Sample

MOST_SHOWN, MOST_OF_CLASS, MOST_CLASSES = 24, 3, 30
"""A specimen costs four passes through the network."""
EXAMPLES = 3
"""Of a class, among whose patches a specimen's own look for their like."""
STEPS = 33
"""On the way from a specimen to another class, in search of the boundary."""
RIM = 9
"""Pixels across the brush that widens an outline, so that it holds the edge."""


def occlusion(
    recipe: Recipe,
    sample: Sample,
    available: Sequence[int],
    view_of: Callable[[int], View],
    extract: Extractor,
    seed: int,
) -> pd.DataFrame:
    """Return a row for each of a few `available` specimens, which do not train.

    `background` and `specimen` are the falls in the name's log odds when either is
    swapped for that of another class, and `patches` weighs the patches of `view`
    against each other. `inside` marks the specimen's pixels. Measurements are kept as
    they are.
    """
    rng = fitting.generator((seed,), "occlusion")
    rows = _drawn(sample, available, rng)
    if len(set(sample.y[rows])) < 2:
        return pd.DataFrame({"row": []})
    held = np.isin(sample.units, sample.units[rows])
    # With a tray or two for each class, whole units would leave little to learn from.
    apart = (np.bincount(sample.y, held) <= np.bincount(sample.y) / 2).all()
    training = np.flatnonzero(sample.training(held if apart else rows))
    trained = pipeline.train(recipe, sample, training, (seed, 1))
    if trained.failure:
        return pd.DataFrame({"row": []})
    names = decide(
        trained.predict(sample.X[rows][:, trained.features]),
        trained.shares if recipe.balanced else None,
    )
    view_of = cache(view_of)
    views, labels, table = [view_of(row) for row in rows], sample.y[rows], []
    # Those that are shown come first, as the network has to see them anyway.
    pool = np.r_[rows, rng.permutation(np.setdiff1d(available, rows))].astype(np.intp)

    @cache
    def tokens(row: int) -> np.ndarray:
        return extract.patches(view_of(row).pixels)[0].reshape(-1, WIDTH)

    def to_likest(row: int, label: int) -> np.ndarray:
        """Return the step from each patch's token to its likest in a class."""
        others = pool[(sample.y[pool] == label) & (pool != row)][:EXAMPLES]
        own = tokens(row)
        theirs = np.vstack(
            [tokens(n)[view_of(n).shares.ravel() > 0] for n in others] or [own]
        )
        likest = ((theirs**2).sum(axis=1) - 2 * own @ theirs.T).argmin(axis=1)
        return np.asarray(theirs[likest] - own)

    def log_odds(X: np.ndarray, name: int) -> np.ndarray:
        return _log_odds(trained.predict(X[:, trained.features]), name)

    for own, (row, name, view) in enumerate(zip(rows, names, views, strict=True)):
        rival = rng.choice(np.flatnonzero(labels != name))
        other = views[rival]
        # Cutting out weakens a name by itself, so the reference is cut out too.
        kin = np.flatnonzero(labels == labels[own])
        alike = views[kin[np.searchsorted(kin, own) - 1]]
        learned = np.array(
            [
                extract(_on_background(view, alike), view.shares),
                extract(_on_background(view, other), view.shares),
                extract(_on_background(other, view), other.shares),
            ]
        )
        whole, *swapped = log_odds(_changed(sample.X[row], learned - learned[0]), name)
        # Where the name is all but certain, no single patch would move it.
        between = np.linspace(sample.X[row], sample.X[rows[rival]], STEPS)
        between[:, : -sample.learned] = sample.X[row, : -sample.learned]
        balanced = between[np.abs(log_odds(between, name)).argmin()]
        # Hiding parts of the photo itself would cost a pass each, and show mostly that
        # the cover is strange. A part that both classes have finds its like instead.
        away, home = to_likest(row, labels[rival]), to_likest(row, name)
        changes = (view.shares / view.shares.sum()).reshape(-1, 1) * away
        falls = log_odds(balanced[None], name) - log_odds(
            _changed(balanced, changes), name
        )
        patches = _at_source(falls, away, home)
        pictures = _png(view.pixels), _png(view.inside.astype(np.uint8))
        table.append((row, name, *pictures, *(whole - np.array(swapped)), patches))
    columns = ["row", "named", "view", "inside", "background", "specimen", "patches"]
    return pd.DataFrame(table, columns=columns).assign(units_apart=apart)


def _drawn(
    sample: Sample, available: Sequence[int], rng: np.random.Generator
) -> np.ndarray:
    """Return random rows of the largest classes, and never most of a class."""
    pool = rng.permutation(np.intersect1d(available, sample.judged)).astype(np.intp)
    sizes = np.bincount(sample.y[pool], minlength=len(sample.classes))
    classes = np.sort(np.argsort(-sizes, kind="stable")[:MOST_CLASSES])
    each = np.clip(MOST_SHOWN // len(classes), 1, MOST_OF_CLASS)
    spare = np.minimum(each, np.bincount(sample.y, minlength=len(sizes)) // 3)
    return np.concatenate([pool[sample.y[pool] == k][: spare[k]] for k in classes])


def _changed(row: np.ndarray, changes: np.ndarray) -> np.ndarray:
    """Return a copy of the row for each change in its last features."""
    X = np.tile(row, (len(changes), 1))
    X[:, -changes.shape[1] :] += changes
    return X


def _at_source(falls: np.ndarray, away: np.ndarray, home: np.ndarray) -> np.ndarray:
    """Weight each patch's fall by how much liker it is to its class than to the other.

    Attention copies what it finds in one part into every patch's token, most of all
    into those nearby. So falls alone show where evidence is kept, not where it lies.
    """
    apart = (away**2).sum(axis=1) - (home**2).sum(axis=1)
    weights = (falls.clip(0) * apart.clip(0)).reshape(GRID, GRID)
    return cv2.GaussianBlur(weights, (0, 0), 1, borderType=cv2.BORDER_CONSTANT).ravel()


def _on_background(specimen: View, other: View) -> np.ndarray:
    """A blank would be strange to the network, and so would weaken any name."""
    brush = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (RIM, RIM))
    taken = cv2.dilate(other.inside.astype(np.uint8), brush) > 0
    around = other.pixels[0] if taken.all() else other.pixels[~taken]
    empty = _laid(np.median(around, axis=0), taken, other.pixels)
    return _laid(specimen.pixels, specimen.inside, empty)


def _laid(cover: np.ndarray, mask: np.ndarray, under: np.ndarray) -> np.ndarray:
    # A sharp seam would be a feature of its own.
    weight = cv2.GaussianBlur(mask.astype(np.float32), (0, 0), 1)[..., None]
    return np.asarray(np.rint(weight * cover + (1 - weight) * under), np.uint8)


def _log_odds(probabilities: np.ndarray, name: int) -> np.ndarray:
    """Probabilities near 1 hide large changes, and 1 - p would round them away."""
    rest = np.delete(probabilities, name, axis=1).sum(axis=1)
    own, rest = np.log(np.maximum([probabilities[:, name], rest], 1e-300))
    return np.asarray(own - rest)


def _png(pixels: np.ndarray) -> bytes:
    from imagecodecs import png_encode

    return bytes(png_encode(np.ascontiguousarray(pixels)))
