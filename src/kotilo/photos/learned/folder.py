"""A folder's measurements with its learned features, at once or part by part."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import pandas as pd
from pydantic import TypeAdapter

from kotilo.core.errors import UserError
from kotilo.core.keys import code_digest
from kotilo.core.threads import in_threads
from kotilo.photos.codes import Photos
from kotilo.photos.faults import NO_OUTLINE
from kotilo.photos.learned.columns import PACKED
from kotilo.photos.learned.extractor import Extractor
from kotilo.photos.learned.network import Network
from kotilo.photos.learned.photo import OF_PIXELS, Learned, checksum, learn_photo
from kotilo.photos.listing import Photo, list_files
from kotilo.photos.measure.folder import (
    GivenOutlines,
    Measuring,
    Results,
    joined,
    opened,
    tabulate,
)
from kotilo.photos.measure.measurements import CORNERS, Measurements
from kotilo.photos.measure.photo import Failed, Outlined
from kotilo.photos.settings import PhotoSettings


def describe_folder(
    folder: Path | str,
    settings: PhotoSettings,
    network: Network | None,
    threads: int = 1,
    cache: Path | None = None,
    outlines: GivenOutlines | None = None,
    *,
    teaches: bool = False,
) -> Measurements:
    """Do `decide`, perhaps `teach`, `measure_part` for all photos, and `joined`."""
    photos, passed_over = list_files(folder)
    with opened(folder, threads, cache, network) as measuring:
        decided = measuring.decide(photos, settings)
        if teaches:
            decided = measuring.teach(photos, decided, settings, outlines or {})
        part = _part(measuring, photos, decided, outlines or {})
        return joined([part], passed_over)


def decide(
    folder: Path | str,
    settings: PhotoSettings,
    network: Network | None,
    threads: int = 1,
    cache: Path | None = None,
) -> PhotoSettings:
    """Return the settings with nothing left `auto`, and prune the cache."""
    with opened(folder, threads, cache, network) as measuring:
        return measuring.decide(list_files(folder)[0], settings)


def teach(
    folder: Path | str,
    decided: PhotoSettings,
    asked: PhotoSettings,
    outlines: GivenOutlines,
    network: Network | None,
    threads: int = 1,
    cache: Path | None = None,
) -> PhotoSettings:
    """Return the decided settings with what the folder's mended outlines teach."""
    with opened(folder, threads, cache, network) as measuring:
        return measuring.teach(list_files(folder)[0], decided, asked, outlines)


def measure_part(
    folder: Path | str,
    photos: Sequence[Photo],
    decided: PhotoSettings,
    network: Network | None,
    threads: int = 1,
    cache: Path | None = None,
    outlines: GivenOutlines | None = None,
) -> Measurements:
    """Measure some photos for `joined`, by their `outlines` where those are given.

    A network adds features, and photos in which no outline was found.
    """
    with opened(folder, threads, cache, network) as measuring:
        return _part(measuring, photos, decided, outlines or {})


def _part(
    measuring: Measuring,
    photos: Sequence[Photo],
    decided: PhotoSettings,
    outlines: GivenOutlines,
) -> Measurements:
    results = measuring.measure(photos, decided, outlines)
    if measuring.extractor is None:
        return tabulate(results, decided)
    # A photo that was given no outline is known to hold no specimen.
    wanted = {
        photo: found
        for photo, found in results.items()
        if isinstance(found, Outlined) or photo.file not in outlines
    }
    learned = _learn(measuring, wanted, decided, measuring.extractor)
    results |= {photo: each.whole for photo, each in learned.items() if each.whole}
    measured = tabulate(results, decided)
    features = [own for each in learned.values() for own in each.features]
    corners = [each.corners for each in learned.values() for _ in each.features]
    return replace(
        measured,
        table=measured.table.assign(**{PACKED: pd.Series(features, dtype="string")}),
        outlines=measured.outlines.join(pd.DataFrame(corners, None, CORNERS, float)),
    )


def _learn(
    measuring: Measuring,
    results: Results,
    settings: PhotoSettings,
    extractor: Extractor,
) -> dict[Photo, Learned]:
    """Return what the network sees in each photo whose pixels are sound, in order."""
    shown = {
        photo: checksum(found, settings)
        for photo, found in results.items()
        if isinstance(found, Outlined) or found.problem.code in NO_OUTLINE
    }
    recipe = code_digest(learn_photo.__module__)
    recipe += settings.model_dump_json(include=OF_PIXELS)
    form, folder = TypeAdapter(Learned), measuring.folder
    learned = measuring.cache.recall(recipe, form, shown)
    new = [p for p in shown if p not in learned or learned[p].shown != shown[p]]
    learn = partial(learn_photo, extractor)
    # ONNX Runtime lets threads run side by side, and they share one network.
    calls = (measuring.call(partial(learn, results[p]), p, settings) for p in new)
    fresh = in_threads(measuring.threads, calls)
    for photo, result in zip(new, fresh, strict=True):
        if isinstance(result, Failed):
            raise UserError(Photos.READ_ONLY_ONCE(path=folder / photo.file))
        learned[photo] = result
        measuring.cache.keep(recipe, form, photo, result)
    return {photo: learned[photo] for photo in shown}
