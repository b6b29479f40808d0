"""What a season comes to beyond its counts: its samples, taxa, sizes and diversity."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from kotilo.core.facts import some
from kotilo.names.names import AND
from kotilo.specimens.taxa import Taxa
from kotilo.survey import events, season, summing, totals
from kotilo.survey.batches import TABLE
from kotilo.survey.codes import Archive, Sampled
from kotilo.survey.counts import UNMEASURED
from kotilo.survey.dates import Order
from kotilo.survey.exports import darwin_core
from kotilo.survey.exports.settings import ArchiveSettings
from kotilo.survey.samples import Sampling
from kotilo.survey.season import NOBODY, Tables
from kotilo.survey.season_codes import Summary
from kotilo.survey.tallies import FIGURES, Tallies

SAMPLE = ["batch", "sample"]
PLATE, MOST_PLATES, MOST_DATES = 12, 60, 40


@dataclass(frozen=True)
class Findings:
    tables: Mapping[str, pd.DataFrame]
    """The season's. The rows of `samples` are those of `tallies`."""
    tallies: Tallies
    taxa: Taxa
    summary: Summary
    title: str | None = None
    plates: Mapping[str, pd.DataFrame] = field(default_factory=dict)
    """For each class, some specimens' `crop`, `by_hand` and `probability`."""

    @cached_property
    def living(self) -> list[str]:
        is_living = self.taxa.for_classes(self.tallies.classes).details["living"]
        return list(is_living.index[is_living])

    @cached_property
    def whole(self) -> pd.DataFrame:
        """The counts of all samples together, by rank and taxon."""
        members = totals.members_of(self.tallies.classes, self.taxa)
        return totals.at_ranks(self.tallies.all_together(), members)

    @cached_property
    def is_by_month(self) -> bool:
        """Whether there are too many dates to show one by one."""
        dates = self.tables["samples"]["date"].str[:10]
        return dates.nunique() > MOST_DATES and dates.str[:7].nunique() > 3

    @cached_property
    def densities(self) -> pd.DataFrame:
        """By date and station, as far as those are known, or else by sample."""
        samples = self.tables["samples"]
        dates = samples["date"].str[: 7 if self.is_by_month else 10]
        by = samples[["date", "station"]].assign(date=dates)
        if not (by != "").any(axis=None):
            return self.tallies.table()
        table = self.tallies.table(by)
        return table.sort_values(["date", "station"], kind="stable", ignore_index=True)


def whole_season(
    counted: Mapping[str, Tables],
    sampling: Sampling,
    taxa: Taxa,
    order: Order | None,
    archive: ArchiveSettings,
) -> tuple[dict[str, pd.DataFrame], Summary, Tallies | None]:
    """Put the batches together, with the samples that are declared empty."""
    if not counted:
        return *season.season([]), None
    parts = list(counted.items())
    samplings = [
        sampling.for_batch(b).as_read(own.how.keys, own.how.by) for b, own in parts
    ]
    how, first = parts[0][1].how, samplings[0]
    classes = list(dict.fromkeys(c for _, own in parts for c in own.tallies.classes))
    sized = pd.concat(own.tables["sizes"] for _, own in parts)
    for piece in summing.of_empty(
        replace(sampling, by=first.by), list(counted), how.keys, classes
    ):
        own, tallies = piece.sampling, piece.tallies
        tables = season.by_taxa(tallies, taxa) | {
            "counts": own.described(tallies.table()),
            "sizes": totals.of_empty(tallies, sized),
            "samples": season.efforts_of(tallies, how.unit),
        }
        batches = [batch for batch, _ in parts]
        place = batches.index(own.batch) + 1 if own.batch in batches else len(parts)
        parts.insert(place, (own.batch, Tables(tables, [], tallies, how)))
        samplings.insert(place, own)
    tables, summary = season.season(parts)
    tallies = Tallies.joined([own.tallies.of_batch(b) for b, own in parts])
    names = [own.tallies.samples["sample"] for _, own in parts]
    notes = taxa.notes(classes)
    samples = tables["samples"].reindex(
        columns=[*SAMPLE, *season.COLUMNS["samples"][1:]]
    )
    if sampling.table is not None:
        order, said = events.order_of(sampling.table, order)
        rows = filter(None, map(Sampling.rows_for, samplings, names))
        listed = pd.concat(
            [events.read_events(own, order)[0] for own in rows], ignore_index=True
        )
        # What the table of samples says goes before what the specimens' own does.
        samples = listed.replace("", np.nan).combine_first(samples)[list(samples)]
        notes += said
    tables["samples"] = samples.astype({"date": object, "station": object}).fillna(
        {"date": "", "station": ""}
    )
    if first.by and first.table:
        groups = pd.concat(map(Sampling.groups, samplings, names), ignore_index=True)
        tables["groups"] = tallies.table(groups.to_frame("sample"))
        tables["counts"] = _by_group(tables["counts"], tallies, groups)
        notes.append(Sampled.GROUPED(source=first.table.source, columns=first.by))
    specimens = people(tables["specimens"])
    missing = darwin_core.missing(tables["samples"], classes, specimens, taxa, archive)
    if tabled := [batch for batch, own in counted.items() if not own.how.of_photos]:
        missing.append(Archive.NO_IMAGES(names=some(tabled)))
    is_cut = (specimens["predicted"] != "") | (
        specimens["batch"].isin(tabled) & specimens["by_hand"]
    )
    if len(ids := specimens["id"][~is_cut]):
        missing.append(Archive.NO_OUTLINE(n=len(ids), names=some(ids)))
    changes = {"facts": summary.facts + notes, "missing": missing}
    return tables, summary.model_copy(update=changes), tallies


def people(specimens: pd.DataFrame) -> pd.DataFrame:
    """Add whether each was named `by_hand`, and leave only real names in `named_by`."""
    who = specimens["named_by"]
    real = {
        cell: AND.join(each for each in cell.split(AND) if each not in (NOBODY, TABLE))
        for cell in who.unique()
    }
    return specimens.assign(by_hand=who != "", named_by=who.map(real).astype(who.dtype))


def for_plates(specimens: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Choose some of each common class: a person's, then the model's from surest on."""
    chosen = {}
    specimens = people(specimens[specimens["name"] != ""])
    by_name = specimens.sort_values(["probability", "key"], ascending=False).groupby(
        "name"
    )
    for name in specimens["name"].value_counts().index[:MOST_PLATES]:
        own = by_name.get_group(name)
        named, others = own[own["by_hand"]].sort_values("key"), own[~own["by_hand"]]
        named = named.head(max(PLATE // 2, PLATE - len(others)))
        places = np.linspace(0, len(others) - 1, min(PLATE - len(named), len(others)))
        chosen[name] = pd.concat([named, others.iloc[places.round().astype(int)]])
    return chosen


def _by_group(
    counts: pd.DataFrame, tallies: Tallies, groups: pd.Series
) -> pd.DataFrame:
    """Return each batch's counts with the samples of a group added up."""
    table = tallies.table(tallies.samples.assign(sample=groups))
    rows = counts[counts["class"] == UNMEASURED]
    rows = (
        tallies.samples.assign(group=groups)
        .merge(rows)
        .assign(sample=lambda r: r["group"])
    )
    rows = rows.groupby([*SAMPLE, "class"], as_index=False)[
        [*FIGURES, "named_by_hand"]
    ].sum()
    return pd.concat([table, rows], ignore_index=True) if len(rows) else table
