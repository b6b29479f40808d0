"""The archives of a season of which little is known, and whose names are odd."""

import csv
import io
from xml.etree import ElementTree
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest
from dwca.read import DwCAReader

from kotilo.present.messages import say
from kotilo.specimens.taxa import Taxa
from kotilo.survey import season
from kotilo.survey.exports import darwin_core, ecotaxa
from kotilo.survey.exports.settings import ArchiveSettings
from kotilo.survey.samples import Effort
from kotilo.survey.tallies import Named, Tallies

CLASSES = ["=SUM(A1)", 'Ö "<b>&\tx', "007"]
SAMPLES = ["a:b", "a%3Ab"]
NO_TAXA = Taxa.read(None)


@pytest.fixture(scope="module")
def tables():
    efforts = dict.fromkeys(SAMPLES, Effort(1, 2))
    empty = Tallies.empty(pd.DataFrame({"sample": SAMPLES}), CLASSES, efforts)
    places, named = np.array([0, 0, 1]), np.arange(3)
    tallies = Named.of(empty, places, named, named, None).counts
    samples = season.efforts_of(tallies, "").reindex(columns=season.COLUMNS["samples"])
    specimens = pd.DataFrame({"sample": np.array(SAMPLES)[places], "name": CLASSES})
    specimens = specimens.assign(
        id=list("xyz"), by_hand=True, named_by="@A", named_at=""
    )
    found = (
        samples.assign(date="", station=""),
        season.by_taxa(tallies, NO_TAXA)["ranks"],
        specimens,
    )
    return [table.assign(batch="b") for table in found]


def test_names_stay_text_and_nothing_is_invented(tables, tmp_path):
    samples, ranks, specimens = tables
    settings = ArchiveSettings(title="<i>&\x07")

    for name in ("one.zip", "two.zip"):
        darwin_core.write(
            tmp_path / name,
            samples,
            ranks,
            pd.DataFrame(),
            specimens,
            NO_TAXA,
            settings,
        )

    assert (tmp_path / "one.zip").read_bytes() == (tmp_path / "two.zip").read_bytes()
    with DwCAReader(str(tmp_path / "one.zip")) as archive:
        rows = [e.data for r in archive for e in r.extensions if "Occurr" in e.rowtype]
        about = ElementTree.tostring(archive.metadata, "unicode", method="text")
    found = pd.DataFrame(rows).rename(columns=lambda term: term.rpartition("/")[2])
    assert about.split() == ["<i>&"]
    assert found["occurrenceID"].nunique() == 6 and found["eventID"].nunique() == 2
    assert set(found["verbatimIdentification"]) == {"\t=SUM(A1)", 'Ö "<b>& x', "007"}
    assert set(found["scientificName"]) == {""}
    lacking = darwin_core.missing(samples, CLASSES, specimens, NO_TAXA, settings)
    said = " ".join(str(say(fact)) for fact in lacking)
    for words in ("license", "no date", "no coordinates", "'scientific name'", "unit"):
        assert words in said


def test_samples_of_one_name_are_told_apart_by_their_batches(tables):
    samples, _, specimens = tables
    samples = samples.assign(batch=["june", "july"], sample="all")

    lacking = darwin_core.missing(
        samples, CLASSES, specimens, NO_TAXA, ArchiveSettings()
    )

    assert "no date: 'june: all' and 'july: all'" in str(say(lacking[1]))


def test_an_ecotaxa_exports_objects_keep_their_ids(tables, tmp_path):
    samples, _, specimens = tables
    measured = pd.DataFrame({"object_id": ["1", "02", "3"], "%Area": 1.0, "Date": 2.0})

    batch = ecotaxa.Batch(specimens, measured, None)
    ecotaxa.write(tmp_path / "e.zip", [batch], samples, NO_TAXA)

    content = ZipFile(tmp_path / "e.zip").read(ecotaxa.TABLE).decode("utf-8-sig")
    types, *rows = csv.DictReader(io.StringIO(content), delimiter="\t")
    assert [row["object_id"] for row in rows] == ["1", "02", "3"]
    names = [row["object_annotation_category"].strip() for row in rows]
    assert names == ["=SUM(A1)", 'Ö "<b>& x', "007"]
    assert "object_date" not in types and types["object_percent_area"] == "[f]"
