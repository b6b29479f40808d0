"""The steps that measure a folder of photos: decide once, measure in parts, join."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel

from kotilo.core.keys import digest
from kotilo.photos.listing import Photo, list_files, printable, voters_among
from kotilo.photos.settings import PhotoSettings
from kotilo.plan.codes import Doing
from kotilo.plan.previews import Previews
from kotilo.plan.steps import Step, Steps
from kotilo.plan.tasks.reading import DecideTask, MeasurePartTask, MeasureTask
from kotilo.store.inputs import listing_of
from kotilo.store.parts import in_parts
from kotilo.survey.batch_file import Snapshot

PHOTOS_PER_SECOND, LEARNED_PER_SECOND, BYTES_PER_SECOND = 200, 25, 1e7
MOST_BYTES = 5e6
"""A larger file is seldom a larger photo, only one that is less compressed."""
THREADS = 8
"""For a whole folder, so that its parts do not wait for each other's cores."""


class Deep(BaseModel, frozen=True):
    files: list[str]


@dataclass(frozen=True)
class Folder:
    path: str
    photos: list[Photo]
    passed_over: list[str]

    @classmethod
    def at(cls, path: str | Path) -> "Folder":
        return cls(str(path), *list_files(path))


def decide(
    steps: Steps,
    previews: Previews,
    folder: Folder,
    settings: PhotoSettings,
    weights: str | None,
) -> Step:
    """Key it by the photos that have a say, so that a further one seldom redoes it."""
    listing, deciding = listing_of(folder.photos), voters_among(folder.photos)
    if settings.bit_depth == "auto":
        deep = previews.get(Deep, digest(["deep", listing]), lambda: _deep(folder))
        files = set(deep.files)
        deciding += [photo for photo in folder.photos if printable(photo.file) in files]
    task = DecideTask(
        folder=folder.path,
        listing=listing,
        settings=settings.for_measuring(),
        deciding=listing_of(deciding),
        weights=weights,
    )
    return steps.add(task, Doing.DECIDING(), [], _seconds(deciding, None))


def teach(
    steps: Steps,
    folder: Folder,
    decided: Step,
    mended: Mapping[str, str],
    record: Snapshot,
) -> Step:
    """Return the step whose settings have learnt from the folder's mended photos."""
    photos = [
        p for p in folder.photos if p.file in mended and p.file == printable(p.file)
    ]
    if not photos:
        return decided
    earlier, voters = decided.read(DecideTask), voters_among(folder.photos)
    task = DecideTask(
        folder=folder.path,
        listing=listing_of(folder.photos),
        settings=earlier.settings,
        deciding=listing_of(voters),
        weights=earlier.weights,
        mended={photo.file: mended[photo.file] for photo in photos},
        record=record,
    )
    return steps.add(task, Doing.DECIDING(), [decided], _seconds(photos + voters, None))


def measure(
    steps: Steps,
    folder: Folder,
    decided: Step,
    weights: str | None,
    contents: Mapping[str, str] | None = None,
    mended: Mapping[str, str] | None = None,
    record: Snapshot | None = None,
) -> Step:
    """By file, `contents` stand for the photos' sizes and times, and `mended` for the
    outlines that the `record` holds."""
    parts, divided = [], in_parts(folder.photos)
    for part, photos in divided.items():
        files, listing = [photo.file for photo in photos], listing_of(photos)
        outlines = [(file, mended[file]) for file in files if mended and file in mended]
        content = listing
        if contents:
            content = digest(
                [(p.file, contents[p.file], p.label, p.annotation) for p in photos]
            )
        task = MeasurePartTask(
            folder=folder.path,
            part=part,
            listing=listing,
            content=digest([content, outlines]),
            weights=weights,
            record=record if outlines else None,
            threads=math.ceil(THREADS / len(divided)),
        )
        doing = Doing.MEASURING(n=len(photos))
        parts.append(steps.add(task, doing, [decided], _seconds(photos, weights)))
    joining = MeasureTask(passed_over=list(map(printable, folder.passed_over)))
    doing = Doing.JOINING(name=printable(Path(folder.path).name))
    return steps.add(joining, doing, parts, len(folder.photos) / 1e4)


def _seconds(photos: Sequence[Photo], weights: str | None) -> float:
    rate = PHOTOS_PER_SECOND if weights is None else LEARNED_PER_SECOND
    size = sum(min(photo.size, MOST_BYTES) for photo in photos)
    return len(photos) / rate + size / BYTES_PER_SECOND


def _deep(folder: Folder) -> Deep:
    from kotilo.photos.measure.headers import may_be_deep

    files = (photo.file for photo in folder.photos)
    return Deep(
        files=[printable(f) for f in files if may_be_deep(Path(folder.path, f))]
    )
