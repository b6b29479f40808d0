"""A season's step as the survey's report and archives read it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from zipfile import ZipFile

import pandas as pd

from kotilo.core.facts import Fact
from kotilo.specimens.taxa import Taxa
from kotilo.store import cache
from kotilo.store.season import MEASUREMENTS, read_tallies
from kotilo.survey import findings
from kotilo.survey.exports import crops, ecotaxa
from kotilo.survey.findings import Findings
from kotilo.survey.season_codes import SUMMARY, Summary


def read_findings(
    season: str | Path, taxa: Taxa, title: str | None = None, notes: Sequence[Fact] = ()
) -> Findings:
    own = Path(season, cache.UNPUBLISHED)
    tables = cache.read_all(own)
    tables["specimens"] = cache.read(Path(season, "survey"), "specimens")
    summary = Summary.model_validate_json(Path(season, SUMMARY).read_bytes())
    summary = summary.model_copy(update={"facts": [*notes, *summary.facts]})
    tallies = read_tallies(own, tables["samples"][findings.SAMPLE])
    return Findings(tables, tallies, taxa, summary, title)


def with_plates(found: Findings, cut: Mapping[str, Path]) -> Findings:
    """Add photos of each class, from the steps that `cut` those of some batches."""
    specimens = found.tables["specimens"]
    chosen = findings.for_plates(specimens[specimens["batch"].isin(cut)])
    if not chosen:
        return found
    rows = pd.concat(chosen.values(), ignore_index=True).assign(crop=None)
    for batch, own in rows.groupby("batch"):
        with ZipFile(cut[batch] / crops.FILE) as archive:
            entries = crops.entries(archive, own["id"])
            rows.loc[own.index, "crop"] = entries[entries != ""].map(archive.read)
    plates = rows.dropna(subset="crop").groupby("name", sort=False)
    return replace(found, plates=dict(list(plates)))


def for_ecotaxa(
    found: Findings, read: Mapping[str, Path], cut: Mapping[str, Path]
) -> Iterator[ecotaxa.Batch]:
    specimens = findings.people(found.tables["specimens"])
    for batch, own in specimens.groupby("batch", sort=False):
        pictures = cut[batch] / crops.FILE if batch in cut else None
        yield ecotaxa.Batch(own, cache.read(read[batch], MEASUREMENTS), pictures)
