"""Measure a folder of photos: decide for the set, measure its parts, and join them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import pandas as pd
from pydantic import TypeAdapter

from kotilo.core.keys import code_digest
from kotilo.core.threads import Call, in_threads
from kotilo.photos import faults
from kotilo.photos.annotations.outlines import measure_annotated
from kotilo.photos.cache import PhotoCache
from kotilo.photos.codes import Doubt, PhotoCause, Problem
from kotilo.photos.find.recurring import find_recurring
from kotilo.photos.learned.extractor import Extractor, local_extractor
from kotilo.photos.learned.network import Network
from kotilo.photos.learned.weights import UnavailableError
from kotilo.photos.listing import Photo, list_files, printable, voters_among
from kotilo.photos.measure.deciding import (
    TROUBLE,
    Signs,
    by_network,
    has_common_scale,
    is_carried,
    read_signs,
)
from kotilo.photos.measure.headers import even_bits, may_be_deep
from kotilo.photos.measure.measurements import Measurements
from kotilo.photos.measure.photo import (
    Failed,
    Outlined,
    Result,
    Task,
    measure_photo,
    or_failed,
    vote_on_polarity,
)
from kotilo.photos.measure.teaching import Comparison, compare, taught
from kotilo.photos.settings import FEATURES, PhotoSettings

LARGE_FILE = 500_000
"""Bytes from which a photo's time goes to code that threads can run side by side."""
ODD_SIZE = 20
"""A specimen this many times off its class's median area is doubtful."""
COUNTS = ("specimen", "frame_width", "frame_height", "dust", "bars", "references")

Results = dict[Photo, Outlined | Failed]
GivenOutlines = Mapping[str, Sequence[np.ndarray]]
"""By a photo's `file`, its specimens' outlines, as `measure_photo` takes them."""
_STORED: TypeAdapter[Any] = TypeAdapter(Outlined | Failed | Signs | int)
_WAY = TypeAdapter(dict[str, str])


def measure_folder(
    folder: Path | str,
    settings: PhotoSettings,
    *,
    threads: int = 1,
    cache: Path | None = None,
) -> Measurements:
    """Measure every photo, `threads` at a time, but for those in the `cache`."""
    photos, passed_over = list_files(folder)
    with opened(folder, threads, cache) as measuring:
        decided = measuring.decide(photos, settings)
        results = measuring.measure(photos, decided)
    return joined([tabulate(results, decided)], passed_over)


@contextmanager
def opened(
    folder: Path | str, threads: int, cache: Path | None, network: Network | None = None
) -> Iterator["Measuring"]:
    with closing(PhotoCache(cache)) as cached:
        yield Measuring(Path(folder), threads, cached, network)


@dataclass(frozen=True)
class Measuring:
    folder: Path
    threads: int
    cache: PhotoCache
    network: Network | None = None
    """If finding needs one and none is given, it is read or downloaded."""
    done: dict[str, dict[Photo, Any]] = field(default_factory=dict)
    """By recipe, so that even without a cache the voters are measured only once."""

    @cached_property
    def extractor(self) -> Extractor | None:
        return Extractor(self.network) if self.network else None

    def decide(self, photos: list[Photo], settings: PhotoSettings) -> PhotoSettings:
        """Return the settings with nothing left `auto`. `photos` is the whole set."""
        voters = voters_among(photos)
        if settings.colour_profiles == "auto":
            is_wanted = settings.threshold != "imagej"  # ImageJ applies none.
            settings = settings.model_copy(update={"colour_profiles": is_wanted})
        if settings.bit_depth == "auto":
            depth = self._depth(voters, settings)
            depth = depth if depth == 16 else self._depth(photos, settings)
            settings = settings.model_copy(update={"bit_depth": depth or 16})
        if settings.threshold != "background":
            if settings.polarity in ("auto", "either"):
                votes = self._run(vote_on_polarity, voters, settings).values()
                dark = sum(vote for vote in votes if isinstance(vote, int)) >= 0
                polarity = "dark" if dark else "bright"
                settings = settings.model_copy(update={"polarity": polarity})
        elif settings.polarity == "auto":
            settings = settings.model_copy(update={"polarity": "either"})
        settings = self._decide_finding(voters, settings)
        self.cache.forget_all_but(photos)
        return settings

    def _decide_finding(
        self, voters: list[Photo], asked: PhotoSettings
    ) -> PhotoSettings:
        def left_open(**answers: Any) -> dict[str, Any]:
            return {k: v for k, v in answers.items() if getattr(asked, k) == "auto"}

        # The likeliest answers come first, so the voters are mostly measured only once.
        likeliest = left_open(
            finding="plain",
            specimens="largest",
            tick_mm=None,
            common_scale=True,
            recurring=(),
        )
        decided = asked.model_copy(update=likeliest)
        is_unfitted = asked.finding == "network" and not asked.specimen_map
        if not (likeliest or is_unfitted):
            return decided
        plain = decided.model_copy(update={"finding": "plain"} if is_unfitted else {})
        found = self._run(measure_photo, voters, plain).values()
        outlined = [each for each in found if isinstance(each, Outlined)]
        seen = [each.seen for each in outlined]
        update = left_open(recurring=find_recurring(seen))
        if asked.threshold == "imagej" and not is_unfitted:
            return decided.model_copy(update=update)

        looking = asked.model_copy(update=update)
        if asked.pixels_per_mm or asked.scale_from:
            looking = looking.model_copy(update=left_open(tick_mm=None))

        def signs(some: Sequence[Photo]) -> dict[Photo, Signs]:
            read = self._run(read_signs, list(some), looking)
            return {p: each for p, each in read.items() if isinstance(each, Signs)}

        def votes(sign: str) -> Callable[[Sequence[Photo]], list[bool]]:
            return lambda some: [getattr(each, sign) for each in signs(some).values()]

        if asked.specimens == "auto":
            if boxed := [p for p in voters if p.annotation and p.annotation.shapes]:
                are_trays = sum(len(p.labels) > 1 for p in boxed) > len(boxed) / 2
            else:
                are_trays = is_carried(votes("is_tray"), voters)
            update |= {"specimens": "every"} if are_trays else {}
        if looking.tick_mm == "auto" and is_carried(votes("has_ticks"), voters):
            update["tick_mm"] = 1.0
        # A threshold or a polarity of the user's own asks for the plain way.
        may_ask = (asked.finding, asked.threshold, asked.polarity) == (
            "auto",
            "background",
            "either",
        )
        is_wanted = is_unfitted or (
            may_ask and is_carried(votes("is_troubled"), voters, lambda s: s >= TROUBLE)
        )
        if is_wanted and (readable := list(signs(voters))):
            update |= self._ask_network(readable, looking)
        decided = decided.model_copy(update=update)
        is_common = has_common_scale(decided, [each.frame for each in outlined], seen)
        return decided.model_copy(update=left_open(common_scale=is_common))

    def _ask_network(
        self, voters: list[Photo], settings: PhotoSettings
    ) -> dict[str, str]:
        recipe = f"{code_digest(by_network.__module__)} {voters!a} {_recipe(settings)}"
        for way in self.cache.recall(recipe, _WAY, voters[:1]).values():
            return way
        try:
            see = (self.extractor or local_extractor(settings.weights)).patches
        except UnavailableError:
            if settings.finding == "network":
                raise
            return {"finding": "offline"}

        def each(task: Callable[[Path], Any], paths: Sequence[Path]) -> list[Any]:
            return list(in_threads(self.threads, ((task, (p,), {}) for p in paths)))

        way = by_network([self.folder / p.file for p in voters], settings, see, each)
        self.cache.keep(recipe, _WAY, voters[0], way)
        return way

    def teach(
        self,
        photos: list[Photo],
        decided: PhotoSettings,
        asked: PhotoSettings,
        outlines: GivenOutlines,
    ) -> PhotoSettings:
        """Return the settings with what mended trays teach. `photos` is the set."""
        # A photo that was emptied is a bad photo, whatever lay in it.
        mended = [
            p for p in photos if len(outlines.get(p.file, ())) and not p.annotation
        ]
        if not mended or decided.specimens != "every" or decided.threshold == "imagej":
            return decided
        others = [p for p in voters_among(photos) if p.file not in outlines]
        see = None
        if decided.finding == "network":
            see = (self.extractor or local_extractor(decided.weights)).patches

        def compared(settings: PhotoSettings) -> list[Comparison]:
            calls = (
                self.call(partial(compare, outlines[p.file], see), p, settings)
                for p in mended
            )
            return [
                Comparison([], [], [], 0) if isinstance(each, Failed) else each
                for each in in_threads(self.threads, calls)
            ]

        def amounts(settings: PhotoSettings) -> np.ndarray:
            found = self._run(measure_photo, others, settings).values()
            own = [s for f in found if isinstance(f, Outlined) for s in f.specimens]
            return np.array([len(own), sum(cv2.contourArea(s.points) for s in own)])

        def spares_others(tried: PhotoSettings) -> bool:
            """What is most of the others, by number and by area, is their specimens."""
            return bool((amounts(tried) >= amounts(decided) / 2).any())

        return taught(decided, asked, compared, spares_others)

    def measure(
        self,
        photos: Sequence[Photo],
        decided: PhotoSettings,
        outlines: GivenOutlines | None = None,
    ) -> Results:
        """Return each photo's result, which no other photo bears on."""
        given = outlines or {}
        to_find = [photo for photo in photos if photo.file not in given]
        results = self._run(measure_photo, to_find, decided)
        for photo in photos:
            if printable(photo.file) != photo.file:
                results[photo] = Failed(Problem.UNREADABLE(cause=PhotoCause.NAME))
            elif photo.file in given:
                task = partial(measure_photo, outlines=given[photo.file])
                results[photo] = or_failed(task, self.folder / photo.file, decided)
        return {photo: results[photo] for photo in photos}

    def call(self, task: Task[Any], photo: Photo, settings: PhotoSettings) -> Call:
        return or_failed, (task, self.folder / photo.file, settings), {}

    def _for(self, photo: Photo, task: Task[Any]) -> Task[Any]:
        if photo.annotation and getattr(task, "func", task) is measure_photo:
            return partial(measure_annotated, task, self.folder, photo.annotation)
        return task

    def _depth(self, photos: list[Photo], settings: PhotoSettings) -> int:
        deep = [photo for photo in photos if may_be_deep(self.folder / photo.file)]
        reading = PhotoSettings(max_megapixels=settings.max_megapixels)
        found = self._run(even_bits, deep, reading) if deep else {}
        return max((b for b in found.values() if isinstance(b, int)), default=0)

    def _run(
        self, task: Task[Result], photos: list[Photo], settings: PhotoSettings
    ) -> dict[Photo, Result | Failed]:
        recipe = f"{task.__name__} {_recipe(settings)}"
        results = self.done.setdefault(recipe, {})
        results |= self.cache.recall(recipe, _STORED, photos)
        new = [photo for photo in photos if photo not in results]
        workers = _workers(new, self.threads)
        if new and task is measure_photo and settings.finding == "network":
            see = (self.extractor or local_extractor(settings.weights)).patches
            task = partial(task, see=see)
            workers = partial(in_threads, self.threads)
        fresh = workers(self.call(self._for(p, task), p, settings) for p in new)
        for photo, result in zip(new, fresh, strict=True):
            results[photo] = result
            # A fault of the disk may be gone next time.
            problem = result.problem.code if isinstance(result, Failed) else None
            if problem != Problem.UNREADABLE:
                self.cache.keep(recipe, _STORED, photo, result)
        return {photo: results[photo] for photo in photos}


def tabulate(results: Results, settings: PhotoSettings) -> Measurements:
    """Return a part of a set, for `joined`."""
    problems, rows, specimens = [], [], []
    for photo, result in results.items():
        if isinstance(result, Failed):
            file, label = printable(photo.file), printable(photo.label)
            problems.append((file, label, result.problem))
            continue
        for number, specimen in enumerate(result.specimens, start=1):
            left_out = result.left_out if number == 1 else (0, 0, 0)
            label = "".join(result.labels[number - 1 : number]) or photo.label
            drawn_in = printable(photo.files[1]) if result.labels else ""
            rows.append((photo.file, label, drawn_in, number, *result.frame, *left_out))
            specimens.append(specimen)

    texts = dict.fromkeys(("file", "label"), "string")
    kinds = texts | {"drawn_in": "string"} | dict.fromkeys(COUNTS, "int64")
    names = pd.DataFrame(rows, columns=list(kinds)).astype(kinds)
    values = np.frombuffer(b"".join(specimen.features for specimen in specimens))
    table = pd.DataFrame(values.reshape(-1, len(FEATURES)).copy(), columns=FEATURES)
    table.insert(0, "file", names["file"])
    table.insert(1, "Class", names["label"].replace("", pd.NA))

    doubts = [specimen.doubts for specimen in specimens]
    outlines = names.drop(columns="label").assign(
        outline=pd.Series([each.points.ravel() for each in specimens], dtype=object),
        doubt_codes=pd.Series(map(" ".join, doubts), dtype="string"),
        doubt_score=pd.Series(map(faults.weight, doubts), dtype="float64"),
    )
    return Measurements(
        table,
        outlines,
        pd.DataFrame(problems, columns=[*texts, "problem"]).astype(texts),
        pd.DataFrame({"file": []}, dtype="string"),
        settings,
    )


def joined(parts: Sequence[Measurements], passed_over: Sequence[str]) -> Measurements:
    """Return the set's measurements, with the doubts that comparing photos gives."""

    def by_file(frames: list[pd.DataFrame]) -> pd.DataFrame:
        rows = pd.concat([frame for frame in frames if len(frame)] or frames[:1])
        return rows.sort_values("file", kind="stable", ignore_index=True)

    table = by_file([part.table for part in parts])
    outlines = by_file([part.outlines for part in parts])
    problems = by_file([part.problems for part in parts])

    codes = outlines["doubt_codes"]
    areas = table["Area"].mask(codes.str.contains(Doubt.NOT_OUTLINED).astype(bool))
    # Unlabelled photos are in no group, so that no result depends on another.
    ratios = areas / areas.groupby(table["Class"]).transform("median")
    if not parts[0].settings.common_scale:
        ratios[:] = 1
    for doubt, is_odd in (
        (Doubt.VERY_LARGE, ratios >= ODD_SIZE),
        (Doubt.VERY_SMALL, ratios <= 1 / ODD_SIZE),
    ):
        outlines.loc[is_odd, "doubt_codes"] = (codes[is_odd] + f" {doubt}").str.strip()
        outlines.loc[is_odd, "doubt_score"] += faults.weight([doubt])
    if table["Class"].isna().all() and (problems["label"] == "").all():
        table = table.drop(columns="Class")
    others = pd.DataFrame({"file": map(printable, passed_over)}, dtype="string")
    return Measurements(table, outlines, problems, others, parts[0].settings)


def _recipe(settings: PhotoSettings) -> str:
    return settings.model_dump_json(exclude={"common_scale"})


def _workers(photos: list[Photo], threads: int) -> Callable[..., Iterator[Any]]:
    """Give large photos to threads, and small ones to processes if they are many."""
    size = sum(photo.size for photo in photos)
    if size >= LARGE_FILE * len(photos):
        return partial(in_threads, threads)
    seconds = 4e-4 * len(photos) + 1e-7 * size
    # A process takes about half a second to start.
    processes = min(threads, 1 + int(seconds))
    if processes == 1:
        return lambda calls: (task(*arguments) for task, arguments, _ in calls)
    from joblib import Parallel  # Slow to import.

    return Parallel(processes, backend="loky", return_as="generator")
