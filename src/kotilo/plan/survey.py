"""A survey's steps: each batch measured, read, named and counted, and the season."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path

from pydantic import BaseModel

from kotilo.core.errors import nearest
from kotilo.core.facts import Fact, some
from kotilo.core.keys import code_digest, digest
from kotilo.names.outlines import photo_key
from kotilo.names.record import Entry, Record
from kotilo.photos.kind import holds_photos
from kotilo.plan import learned, measuring
from kotilo.plan.batches import Batch, BatchFinder, Recorded
from kotilo.plan.codes import Doing
from kotilo.plan.index import hashes_of
from kotilo.plan.matches import matches
from kotilo.plan.preview import Data, fingerprints_of, preview
from kotilo.plan.previews import Previews
from kotilo.plan.sampled import SamplesOfBatch, samples_of
from kotilo.plan.steps import BatchSteps, Step, Steps
from kotilo.plan.tasks.exports import (
    CropTask,
    DarwinCoreTask,
    EcoTaxaTask,
    SurveyReportTask,
)
from kotilo.plan.tasks.survey import (
    BatchTask,
    CountTask,
    GatherTask,
    NameTask,
    ReadBatchTask,
    SeasonTask,
)
from kotilo.specimens.taxa import Taxa
from kotilo.store import cache
from kotilo.store.inputs import fingerprint
from kotilo.study.settings import Study
from kotilo.study.survey_settings import SurveySettings
from kotilo.survey import events, sizes
from kotilo.survey.batch_file import BatchFile, NamedBatches
from kotilo.survey.batches import unit_of
from kotilo.survey.codes import Sampled, Size
from kotilo.survey.new_data import Layout
from kotilo.survey.samples import OF_SURVEY, Sampling, key_of, spellings_of
from kotilo.survey.season_codes import Batches
from kotilo.survey.training import layout_of
from kotilo.tables.settings import FormatSettings
from kotilo.tables.table import read_table

SPECIMENS_PER_SECOND, MB_PER_SPECIMEN = 5000, 0.02
PHOTOS_PER_SECOND = 50
OF_SAMPLES = {"sample", "fraction", "volume", "dates"}


class Units(BaseModel, frozen=True):
    units: list[str]


class SurveyPlanner:
    """Finds the batches, and adds the steps that measure them and the first photos."""

    def __init__(
        self, study: Study, steps: Steps, previews: Previews, may_download: bool
    ) -> None:
        assert study.survey
        self.study, self.steps, self.previews = study, steps, previews
        self.survey: SurveySettings = study.survey
        record = Record.of_study(self.survey.folder)
        self.recorded = Recorded(record, record.entries())
        found = matches(study, self.survey, previews.out)
        self.first = Data(fingerprints_of(study))
        has_photos = any(match.photos for match in found)
        if study.data.path:
            has_photos = holds_photos(study.data.path)
        if has_photos:
            weights = learned.find_weights(study, may_download)
            self.first = replace(self.first, weights=weights)
        self._photos: measuring.Folder | None = None
        if has_photos and study.data.path:
            self._photos = measuring.Folder.at(study.data.path)
            self._measure_first(self._photos)
        finder = BatchFinder(
            previews,
            self.recorded,
            self._layout(has_photos),
            self._sampling,
            self._forms,
        )
        self.batches = finder.batches(found)  # Any of them may decide for the others.
        self.batches = list(map(self._measured, self.batches))
        self.notes = [*finder.notes, *self._lost_names()]
        if not self.batches:
            self.notes.append(Batches.NONE_YET(patterns=self.survey.batches))

    def data(self, until: int) -> Data | None:
        """Return what there is to learn from, by so many of the record's entries."""
        recorded = self.recorded
        if until < len(recorded.entries):
            recorded = Recorded(recorded.record, recorded.entries[:until])
        classes = [batch.classes(recorded) for batch in self.batches]
        every = [name for own in classes for name in own]
        if not (self.study.data.path or self._are_enough(every)):
            return None
        named = [b for b, own in zip(self.batches, classes, strict=True) if own]
        said = recorded.of_kind("name", "rename")
        if not (named or said):
            return self.first
        batches = NamedBatches(
            record=recorded.snapshot,
            batches=[_with_draws(batch, recorded) for batch in named],
            seed=self.survey.seed,
            names=_digest_of(said),
        )
        measured = [step for batch in named for step in self._measure_of(batch)]
        return replace(self.first, named=batches, batches=measured, classes=every)

    def season(
        self, report: Step | None, model: Step | None, until: int
    ) -> list[BatchSteps]:
        """Add the other steps, given a model that knew so many of the entries."""
        renamed = (e.at for e in self.recorded.entries[:until] if e.kind == "rename")
        trained_at = max(renamed, default="")
        planned, counted, reads = [], {}, {}
        self._check_tables()
        for batch in self.batches:
            read = reads[batch.file.name] = self._read(batch)
            own = BatchSteps(name=batch.file.name, read=read.path)
            if model:
                count = self._count(batch, read, model, trained_at)
                counted[batch.file.name] = count
                own = own.model_copy(update={"count": count.path})
            planned.append(own)
        task = SeasonTask(
            counted=_keys(counted),
            samples=self._samples,
            taxa=self._taxa,
            **self.survey.model_dump(include={*OF_SAMPLES, "archive"}),
        )
        size = sum(len(batch.units) for batch in self.batches)
        season = self.steps.add(
            task, Doing.SEASON(), counted.values(), size / 1e5, more_mb=size / 1000
        )
        self.notes += self._samples_without_specimens()
        results = [
            report,
            season,
            *(self._exports(season, reads, size) if counted else ()),
        ]
        self.steps.add(GatherTask(), Doing.GATHERING(), filter(None, results))
        return planned

    @cached_property
    def taxa(self) -> Taxa:
        return Taxa.read(self.survey.taxa_path)

    def ranks_of(self, classes: Iterable[str]) -> dict[str, list[str]]:
        """Return each class's taxon, by the ranks that have more than one."""
        own = list(classes)
        found = {
            r: self.taxa.at(r, own).tolist() for r in reversed(self.taxa.ranks.columns)
        }
        return {rank: taxa for rank, taxa in found.items() if len(set(taxa)) > 1}

    @cached_property
    def _taxa(self) -> dict[str, str]:
        path = self.survey.taxa_path
        return {path: fingerprint(path)} if path and self.taxa else {}

    @cached_property
    def _scales(self) -> dict[str, float | None]:
        names, given = [batch.file.name for batch in self.batches], self.survey.scale
        if not isinstance(given, dict):
            return dict.fromkeys(names, sizes.scale_of(given))
        known = {key: name for name in names for key in spellings_of(name)}
        scales = {known.get(key_of(n), n): sizes.scale_of(s) for n, s in given.items()}
        for name in sorted(set(scales) - set(names)) if names else ():
            self.notes.append(
                Size.NO_SUCH_BATCH(name=name, advice=nearest(name, names))
            )
        return scales

    def _check_tables(self) -> None:
        """Refuse a wrong date, place or scale before any job starts."""
        if (table := self._sampling.table) is not None:
            events.read_events(table, self.survey.dates)
            sizes.scales_in(table)

    def _exports(self, season: Step, reads: dict[str, Step], size: int) -> list[Step]:
        crops = {
            batch.file.name: self.steps.add(
                CropTask(photos=batch.file.path),
                Doing.CROPPING(name=batch.file.name),
                self._measure_of(batch),
                len(batch.units) / PHOTOS_PER_SECOND,
            )
            for batch in self.batches
            if batch.photos
        }
        archive, taxa, cut = self.survey.archive, self._taxa, _keys(crops)
        left_out = list(filter(_bears_on_counts, self.notes))
        add = partial(self.steps.add, seconds=2 + size / 2e4, more_mb=size / 100)
        return [
            add(
                SurveyReportTask(
                    taxa=taxa,
                    title=archive.title,
                    report=self.study.report,
                    left_out=left_out,
                    crops=cut,
                ),
                Doing.SURVEY_REPORT(),
                [season, *crops.values()],
            ),
            add(
                DarwinCoreTask(taxa=taxa, archive=archive),
                Doing.ARCHIVING(name="OBIS"),
                [season],
            ),
            add(
                EcoTaxaTask(taxa=taxa, read=_keys(reads), crops=cut),
                Doing.ARCHIVING(name="EcoTaxa"),
                [season, *reads.values(), *crops.values()],
            ),
        ]

    def _measure_first(self, photos: measuring.Folder) -> None:
        measure = measuring.measure(
            *(self.steps, photos, self._decided, self.first.weights.file),
            mended=self._mended(photos),
            record=self.recorded.snapshot,
        )
        self.first = replace(self.first, measure=[measure])

    def _mended(self, photos: measuring.Folder) -> dict[str, str]:
        if not self.recorded.of_kind("outline"):
            return {}
        return self.recorded.mended(hashes_of(photos, self.previews))

    @cached_property
    def _deciding(self) -> measuring.Folder:
        """Without first photos, the batch that was named first decides for all."""
        photos = self._photos
        if photos is None:
            places = {unit: n for n, unit in enumerate(self.recorded.by_unit)}
            photos = min(
                (batch for batch in self.batches if batch.photos),
                key=lambda batch: min(places.get(u, len(places)) for u in batch.units),
            ).photos
        assert photos
        return photos

    @cached_property
    def _decided(self) -> Step:
        photos, weights = self._deciding, self.first.weights.file
        decided = measuring.decide(
            self.steps, self.previews, photos, self.study.photos, weights
        )
        return measuring.teach(
            self.steps, photos, decided, self._mended(photos), self.recorded.snapshot
        )

    def _measured(self, batch: Batch) -> Batch:
        if not batch.photos:
            return batch
        decided, mended = self._decided, self.recorded.mended(batch.hashes)
        # Any other batch teaches only itself, so that finished counts stay.
        if batch.photos is not self._deciding:
            decided = measuring.teach(
                self.steps, batch.photos, decided, mended, self.recorded.snapshot
            )
        step = measuring.measure(
            *(self.steps, batch.photos, decided, self.first.weights.file),
            contents={file: own for file, (_, own) in batch.hashes.items()},
            mended=mended,
            record=self.recorded.snapshot,
        )
        return replace(batch, file=batch.file.model_copy(update={"measured": step.key}))

    def _measure_of(self, batch: Batch) -> list[Step]:
        key = batch.file.measured
        return [self.steps.by_path[f"cache/measure/{key}"]] if key else []

    def _layout(self, has_photos: bool) -> Layout:
        """Return how the first specimens read, which no name or model changes."""
        profile = None
        if self.study.data.path:
            alone = self.study.model_copy(update={"corrections": []})
            first = self.first
            if self.study.corrections:
                first = replace(first, fingerprints=fingerprints_of(alone))
            profile = preview(alone, first, Steps(), self.previews).profile
        layout = layout_of(self.study.data, profile)
        origin = layout.origin.model_copy(update={"photos": {} if has_photos else None})
        return layout.model_copy(update={"origin": origin})

    @property
    def _forms(self) -> list[FormatSettings]:
        """How the first table is laid out need not hold for a batch, but may help."""
        given = self.study.data.model_dump(include=set(FormatSettings.model_fields))
        own = FormatSettings(**given)
        if not self.study.data.path or own == FormatSettings():
            return [own]
        return [FormatSettings(undetected=own.undetected), own]

    @cached_property
    def _sampling(self) -> Sampling:
        survey, path = self.survey, self.survey.samples_path
        table = read_table(path, FormatSettings()) if path else None
        return Sampling(survey.sample, survey.fraction, survey.volume, table, OF_SURVEY)

    @cached_property
    def _samples(self) -> dict[str, str]:
        path = self.survey.samples_path
        return {path: fingerprint(path)} if path else {}

    @cached_property
    def _sampled(self) -> dict[str, SamplesOfBatch]:
        found, survey = {}, self.survey
        code = code_digest(samples_of.__module__)
        given = [survey.model_dump(include=OF_SAMPLES), self._samples]
        for batch in self.batches if self._samples else ():
            key = digest([code, given, batch.file.keyed()])
            read = partial(samples_of, batch, self._sampling, survey.dates)
            found[batch.file.name] = self.previews.get(SamplesOfBatch, key, read)
        return found

    def _read(self, batch: Batch) -> Step:
        file, sampled = _with_draws(batch, self.recorded), self._sampled
        bearing: list[object] = [sampled[file.name].content] if sampled else []
        if batch.photos:  # A specimen that is measured anew takes its recorded key.
            named = {entry.key for entry in self.recorded.names_of(batch.units)}
            bearing += [list(file.draws), sorted(named - self._drawn(file))]
        task = ReadBatchTask(
            batch=file,
            record=self.recorded.snapshot,
            bearing=digest(bearing),
            samples=self._samples,
            scale=self._scales.get(file.name),
            **self.survey.model_dump(include=OF_SAMPLES),
        )
        doing = Doing.READING(name=file.name)
        return self._add(batch, task, doing, self._measure_of(batch))

    def _count(self, batch: Batch, read: Step, model: Step, trained_at: str) -> Step:
        recorded = self.recorded
        file, needs = _with_draws(batch, recorded), [read]
        drawn = self._drawn(file)
        is_drawn = is_sure = batch.units <= set(map(unit_of, drawn))
        if file.draws and batch.is_by_photo:
            # Only reading shows whether photos have specimens that were not drawn, or
            # are further views of those that were. Till then the model stands by.
            folder, layout = (
                self.previews.out / read.path,
                Layout.model_validate_json(file.layout),
            )
            is_drawn |= layout.origin.arrangement.views is not False
            if is_sure := cache.is_whole(folder):
                is_drawn = drawn.issuperset(cache.read(folder, "rows")["key"])
        if not (is_drawn and is_sure):
            naming = NameTask(batch=file, record=recorded.snapshot)
            sources = [read, model, *self._measure_of(batch)]
            needs.append(
                self._add(batch, naming, Doing.NAMING(name=file.name), sources)
            )
        said = [*recorded.names_of(batch.units), *recorded.of_kind("rename")]
        paths = [step.path for step in needs[: 1 if is_drawn else 2]]
        task = CountTask(
            batch=file,
            record=recorded.snapshot,
            bearing=digest([paths, file.draws, _digest_of(said), self.of_taxa]),
            taxa=self._taxa,
            trained_at="" if is_drawn else trained_at,
        )
        return self._add(batch, task, Doing.COUNTING(name=file.name), needs)

    def _add(
        self, batch: Batch, task: BatchTask, doing: Fact, needs: list[Step]
    ) -> Step:
        size = len(batch.units)
        return self.steps.add(
            *(task, doing, needs, size / SPECIMENS_PER_SECOND),
            # A count's `bearing` has those of its needs that bear on it.
            keyed_by_needs=not isinstance(task, CountTask),
            more_mb=size * MB_PER_SPECIMEN,
        )

    @cached_property
    def of_taxa(self) -> str:
        """A hash of what the counts take from the table of taxa: no identifiers."""
        details = self.taxa.details.filter(["scientific_name", "living", "a", "b"])
        tables = [table.to_dict("split") for table in (self.taxa.ranks, details)]
        return digest([self.taxa.source, tables])

    def _drawn(self, file: BatchFile) -> set[str]:
        return {key for draw in file.draws for key in self.recorded.drawn[draw]}

    def _are_enough(self, classes: list[str]) -> bool:
        data = self.study.data
        merged = {old: new for new, members in data.merge.items() for old in members}
        sizes = Counter(merged.get(name, name) for name in classes)
        large = (c for c, n in sizes.items() if n >= data.smallest_class)
        if len(set(large) - set(data.leave_out)) >= 2:
            return True
        few = Batches.TOO_FEW_NAMED(n=len(classes), least=data.smallest_class)
        self.notes += [few] if classes else []
        return False

    def _lost_names(self) -> list[Fact]:
        units = set(self.recorded.by_unit).difference(*(b.units for b in self.batches))
        if units and self.study.data.path:
            units -= self._first_units()
        names = self.recorded.names
        keys = dict.fromkeys(entry.key for entry in self.recorded.names_of(units))
        lost = [own[-1] for key in keys if (own := names.opinions(key))]
        if not lost:
            return []
        places = sorted({entry.batch for entry in lost} - {""}) or ["?"]
        return [Batches.NAMES_LOST(n=len(lost), batches=some(places))]

    def _first_units(self) -> set[str]:
        if self._photos:
            hashes = hashes_of(self._photos, self.previews).values()
            return {photo_key(shown) for shown, _ in hashes}
        from kotilo.study import sources

        def read() -> Units:
            keys = sources.first_specimens(self.study.data).rows["key"]
            return Units(units=list(map(unit_of, keys)))

        content = [self.study.data, self.first.fingerprints[self.study.data.path]]
        key = digest([code_digest(sources.__name__), content])
        return set(self.previews.get(Units, key, read).units)

    def _samples_without_specimens(self) -> list[Fact]:
        every = self._sampled.values()
        seen = {key_of(sample) for own in every for sample in own.seen}
        listed = dict.fromkeys(sample for own in every for sample in own.listed)
        if empty := [sample for sample in listed if key_of(sample) not in seen]:
            source = Path(self.survey.samples or "").name
            return [Sampled.NO_SPECIMENS(source=source, samples=some(empty))]
        return []


def _bears_on_counts(note: Fact) -> bool:
    """A stray file, such as Excel's lock, is no cause to write the report anew."""
    if note.code == Batches.PASSED_OVER:
        return Fact.of(note["why"]).code not in (Batches.NO_BATCH, Batches.STUDYS_OWN)
    return note.code != Batches.MODEL_KEPT


def _with_draws(batch: Batch, recorded: Recorded) -> BatchFile:
    return batch.file.model_copy(update={"draws": recorded.draws_of(batch.units)})


def _keys(steps: dict[str, Step]) -> dict[str, str]:
    return {name: step.key for name, step in steps.items()}


def _digest_of(entries: Iterable[Entry]) -> str:
    return digest(sorted((entry.id, entry.replaces) for entry in entries))
