"""A survey's batches counted one by one, and then put together as a season."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd
from pydantic import BaseModel

from kotilo.core.facts import Fact, some
from kotilo.model.model import Model
from kotilo.names.codes import Correction
from kotilo.names.names import Names
from kotilo.photos.settings import FEATURES
from kotilo.specimens.name_parts import with_absent_parts
from kotilo.specimens.taxa import NOT_LIVING, Taxa
from kotilo.survey import batches, counts, events, loose, totals
from kotilo.survey.batch_file import BatchFile, Snapshot
from kotilo.survey.codes import Counted, NewData, Sampled
from kotilo.survey.dates import Order
from kotilo.survey.diversity import diversity
from kotilo.survey.new_data import Layout, Part
from kotilo.survey.predicted import Predictions
from kotilo.survey.predictions import Tally, name_part, sure_taxa
from kotilo.survey.samples import OF_SAMPLES, Effort, Sampling
from kotilo.survey.season_codes import Season, Summary
from kotilo.survey.tallies import Tallies
from kotilo.survey.verdict import Outcome
from kotilo.tables.match import find_column, match_labels, text_column

NOT_OPENED, NOBODY = "not opened", "(unknown)"
OF_ECOTAXA = ("object_", "sample_")
COLUMNS = {
    "specimens": [
        *("sample", "id", "name", "named_by", "predicted", "probability", "key"),
        *("asked", "chance", "conflict", "reason", "model", "named_at"),
    ],
    "counts": ["sample", "class", *counts.FIGURES, "named_by_hand"],
    "batches": [
        *("specimens", "asked", "named", "waiting", "model", "stated_error"),
        *("error", "error_low", "error_high", "verdict"),
    ],
    "conflicts": ["sample", "id", "key", "name", "named_by", "named_at"],
    "samples": ["sample", *events.NAMES, "fraction", "amount", "unit"],
    "ranks": ["sample", "rank", "taxon", *counts.FIGURES, "named_by_hand"],
    "sizes": ["sample", "quantity", "rank", "taxon", *counts.FIGURES],
    "spectra": ["sample"],
    "diversity": ["sample"],
}
"""The season's tables, in which these follow `batch`."""
# The season says these once, for all its batches.
SUMMED_UP = (
    Counted.WAITING,
    Counted.NOT_DRAWN,
    Counted.NO_INTERVALS,
    Correction.CONFLICTS,
)
VERDICTS = {
    Outcome.REACHED: Season.REACHED,
    Outcome.SHORT: Season.SHORT,
    Outcome.UNDECIDED: Season.UNDECIDED,
}


class How(BaseModel, frozen=True):
    """How a batch was read, as far as the season needs to know."""

    keys: list[str] = []
    """The columns by which the table of samples was joined."""
    by: list[str] = []
    unit: str = ""
    of_photos: bool = False


@dataclass(frozen=True)
class Read:
    """A batch's specimens, once each, and how they were collected."""

    rows: pd.DataFrame
    """`key`, `id` and `sample`."""
    opinions: pd.DataFrame
    """The names in its own table: `key`, `name`, `who` and `at`."""
    samples: pd.DataFrame
    """`sample`, and the other columns of the table of samples."""
    events: pd.DataFrame
    """`sample`, and what the specimens' own table says of when and where that was."""
    sizes: pd.DataFrame
    """Row for row with `rows`, as is the next. Both have `key`, if nothing else."""
    measurements: pd.DataFrame
    how: How
    efforts: dict[str, Effort]
    notes: list[Fact]


@dataclass(frozen=True)
class Tables:
    """Of one batch, by their names in `COLUMNS`."""

    tables: dict[str, pd.DataFrame]
    notes: list[Fact]
    tallies: Tallies
    how: How


def read(
    whole: Part,
    batch: BatchFile,
    sampling: Sampling,
    scale: float | None = None,
    order: Order | None = None,
) -> Read:
    part = batches.counted_here(whole, batch)
    samples = sampling.read(part)
    notes = [*part.notes, *Sampling.notes([sampling])]
    if repeated := int(whole.rows["key"].duplicated().sum()):
        notes.append(NewData.REPEATED(n=repeated))
    table, firsts = part.table, samples.drop_duplicates()
    # Any other date or place in an instrument's table is that of the imaging.
    among = [name for name in table.names if name.startswith(OF_ECOTAXA)]
    among += filter(None, (find_column(table, name) for name in sampling.sample))
    placed, said = events.read_events(table.take(firsts.index.to_numpy()), order, among)
    photos = part.photos.settings if part.photos else None
    sizes, unsized = totals.measured(table, sampling.rows_for(samples), scale, photos)
    notes += said + unsized
    return Read(
        part.rows[["key", "id"]].assign(sample=samples),
        pd.DataFrame(batches.opinions_in(whole), None, ["key", "name", "who", "at"]),
        sampling.described(pd.DataFrame({"sample": samples.unique()})),
        placed.assign(sample=firsts.to_numpy()),
        sizes.assign(key=part.rows["key"]),
        _measurements(part, Layout.model_validate_json(batch.layout)),
        How(
            keys=sampling.keys,
            by=list(sampling.by),
            unit=sampling.unit,
            of_photos=bool(photos),
        ),
        sampling.efforts(),
        # The samples that this batch lacks may be in another.
        [note for note in notes if note.code != Sampled.NO_SPECIMENS],
    )


def _measurements(part: Part, layout: Layout) -> pd.DataFrame:
    table, found = part.table, {"key": part.rows["key"]}
    for name in FEATURES if part.photos else layout.features:
        if (column := find_column(table, name)) and not len(
            (own := table.numbers(column)).strays
        ):
            found[name] = own.values
    if find_column(table, "object_id"):
        found["object_id"] = text_column(table, "object_id")
    return pd.DataFrame(found)


def named(model: Model, part: Part) -> Predictions:
    """Return what the model says of the specimens, with no draw."""
    origin = model.card.data
    groups = [p for p in origin.arrangement.name_parts if p.name == origin.group]
    part = replace(part, table=with_absent_parts(part.table, groups))
    return name_part(model, part, Tally(model.card.accuracy))[0]


def gathered(
    read: Read,
    batch: BatchFile,
    record: Snapshot,
    trained_at: str,
    fresh: Predictions | None = None,
) -> tuple[counts.Batch, Names]:
    """Return all that a batch's counts rest on. `fresh` is by the newest model, whose
    classes are called what they were at the time `trained_at`."""
    rows, layout = read.rows, Layout.model_validate_json(batch.layout)
    opinions = [*read.opinions.itertuples(index=False), *batch.borrowed]
    names = batches.names_for(rows["key"], record, opinions)
    if fresh is not None:
        fresh = fresh.renamed(partial(names.renamed, since=trained_at))
    predictions = batches.as_drawn(rows, batch, record, names, fresh)
    given, merge = names.of(rows["key"]), layout.origin.merge
    if merge:  # It may have been set after the names were given.
        before = pd.Series(list(predictions.probabilities), dtype=object)
        after = dict(zip(before, match_labels(before, before, merge), strict=True))
        predictions = predictions.renamed(after.__getitem__)
    given["name"] = match_labels(given["name"], list(predictions.probabilities), merge)
    return counts.Batch(predictions, given, rows["sample"], read.efforts), names


def count(read: Read, batch: counts.Batch, names: Names, taxa: Taxa) -> Tables:
    counted, specimens = counts.count(batch), _specimens(batch)
    assert counted.named
    tallies = counted.named.counts
    sized = totals.add_up(counted.named, read.sizes.drop(columns="key"), taxa)
    specimens = specimens.join(sized.specimens)
    if taxa.source:
        specimens = specimens.join(
            sure_taxa(batch.predictions, batch.names["name"], taxa)
        )
    described = read.samples.set_index("sample")
    tables = {
        "specimens": specimens,
        "counts": counted.table.join(described, "sample", rsuffix=OF_SAMPLES),
        "batches": pd.DataFrame(
            _draws(batch, counted), None, COLUMNS["batches"]
        ).astype({"waiting": "Int64"}),
        "conflicts": pd.DataFrame(
            _conflicts(specimens, names), None, COLUMNS["conflicts"]
        ),
        "samples": efforts_of(tallies, read.how.unit).merge(read.events),
        "sizes": sized.totals,
        "spectra": sized.spectra,
        **by_taxa(tallies, taxa),
    }
    notes = [note for note in counted.notes + sized.notes if note.code not in SUMMED_UP]
    absent = names.of(set(names.keys()) - set(specimens["key"]))
    if lost := int((absent["name"] != "").sum()):
        notes.append(Season.NOT_FOUND_AGAIN(n=lost))
    notes = [*read.notes, *loose.of_whole_batch(batch), *notes]
    return Tables(tables, notes, tallies, read.how)


def efforts_of(tallies: Tallies, unit: str) -> pd.DataFrame:
    return tallies.samples.assign(
        fraction=tallies.fractions, amount=tallies.amounts, unit=unit
    )


def by_taxa(tallies: Tallies, taxa: Taxa) -> dict[str, pd.DataFrame]:
    return {
        "ranks": totals.at_ranks(tallies, totals.members_of(tallies.classes, taxa)),
        "diversity": diversity(living_taxa(tallies, taxa)),
    }


def living_taxa(tallies: Tallies, taxa: Taxa) -> Tallies:
    lowest = taxa.lowest(tallies.classes)
    return tallies.rolled_up(lowest, lowest[lowest != NOT_LIVING].unique())


def season(
    parts: Sequence[tuple[str, Tables]],
) -> tuple[dict[str, pd.DataFrame], Summary]:
    """A batch's first part is its specimens', and any other its empty samples'."""
    tables, counted = {}, {b: each for b, each in parts if "specimens" in each.tables}
    for name, columns in COLUMNS.items():
        own = [
            each.tables[name].assign(batch=b)
            for b, each in parts
            if name in each.tables
        ]
        own = [table for table in own if len(table)]
        whole = pd.DataFrame(columns=["batch", *columns])
        whole = pd.concat(own, ignore_index=True) if own else whole
        tables[name] = whole[["batch", *whole.columns.drop("batch")]]
    facts = list(_summary(tables)) if counted else []
    is_open = any(
        fact.code in (Season.NOT_OPENED, Season.WAITING, Season.CONFLICTS)
        for fact in facts
    )
    said: dict[Fact, list[str]] = {}
    for batch, each in counted.items():
        for note in dict.fromkeys(each.notes):
            said.setdefault(note, []).append(batch)
    for note, of in said.items():
        is_general = len(of) == len(counted) > 1
        facts += (
            [note] if is_general else [Counted.OF_BATCH(batch=b, note=note) for b in of]
        )
    return tables, Summary(facts=facts, is_open=is_open)


def _specimens(batch: counts.Batch) -> pd.DataFrame:
    predictions, given = batch.predictions, batch.names
    rows, is_named = predictions.rows, given["name"] != ""
    models = np.full(len(rows), "", object)
    for terms, places in predictions.draws():
        models[places] = terms.model
    table = rows.assign(
        sample=batch.samples,
        name=given["name"].where(is_named, rows["predicted"]),
        named_by=given["who"].mask(is_named & (given["who"] == ""), NOBODY),
        asked=predictions.is_asked,
        chance=predictions.chances(),
        conflict=given["conflict"].astype(bool),
        model=models,
        named_at=given["at"],
    )[COLUMNS["specimens"]]
    return table.astype(dict.fromkeys(table.select_dtypes(exclude=[float, bool]), str))


def _draws(batch: counts.Batch, counted: counts.Counts) -> Iterator[dict[str, object]]:
    """Yield a row for each draw, and one for the specimens that are in none yet."""
    verdicts = {check.terms: check.verdict for _, check in counted.checks}
    is_asked = batch.predictions.is_asked & batch.predictions.is_measured
    is_named = (batch.names["name"] != "").to_numpy()
    is_open = ~is_named & ~batch.names["conflict"].to_numpy(bool)
    for terms, rows in batch.predictions.draws():
        row = {
            "specimens": len(rows),
            "asked": is_asked[rows].sum(),
            "named": is_named[rows].sum(),
            "waiting": (is_asked & is_open)[rows].sum(),
            "model": terms.model,
            "stated_error": terms.error,
            "verdict": "",
        }
        if not terms.batch and (is_open & batch.predictions.is_measured)[rows].any():
            # How many it asks for is settled when it is opened.
            row |= {"verdict": NOT_OPENED, "waiting": None}
        elif (found := verdicts.get(terms)) and found.named:
            errors = found.error, found.error_low, found.error_high
            row |= zip(COLUMNS["batches"][-4:], np.round(errors, 4), strict=False)
            row["verdict"] = found.outcome.value
        yield row


def _conflicts(specimens: pd.DataFrame, names: Names) -> Iterator[Sequence[str]]:
    for *place, key in specimens[specimens["conflict"]][["sample", "id", "key"]].values:
        for entry in names.opinions(key):
            yield *place, key, names.name_in(entry), entry.who or NOBODY, entry.at


def _summary(tables: Mapping[str, pd.DataFrame]) -> Iterator[Fact]:
    specimens, draws = tables["specimens"], tables["batches"]
    has_name = specimens["name"] != ""
    yield Season.COUNTED(
        n=has_name.sum(),
        batches=specimens["batch"].nunique(),
        samples=len(tables["samples"]),
        named=draws["named"].sum(),
    )
    if not has_name.all():
        yield Season.UNMEASURED(n=(~has_name).sum())
    judged = draws[draws["error"].notna()]
    # The latest of each outcome come first, as only a few are shown.
    for row in reversed(judged.to_dict("records")):
        yield VERDICTS[Outcome(row["verdict"])](**row)
    if len(unopened := draws[draws["verdict"] == NOT_OPENED]):
        n = (unopened["specimens"] - unopened["named"]).sum()
        yield Season.NOT_OPENED(n=n, batches=some(unopened["batch"].unique()))
    if tables["counts"]["low"].isna().any():
        yield Season.NO_INTERVALS()
    if len(begun := draws[draws["waiting"] > 0]):
        n = begun["waiting"].sum()
        yield Season.WAITING(n=n, batches=some(begun["batch"].unique()))
    if n := specimens["conflict"].sum():
        yield Season.CONFLICTS(n=n)
