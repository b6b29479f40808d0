"""An archive that EcoTaxa imports: a table with a row of types, and the pictures."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from kotilo.names.names import AND
from kotilo.specimens.taxa import Taxa
from kotilo.survey import sizes
from kotilo.survey.exports import crops, files

TABLE = "ecotaxa_survey.tsv"
BYTE_ORDER_MARK = "\ufeff"
"""Without it, EcoTaxa reads the table as Latin-1."""
MOST_MEASUREMENTS = 400
"""A project has room for 500 columns of numbers."""
OF_EVENTS = {
    "latitude": "object_lat",
    "longitude": "object_lon",
    "depth_min": "object_depth_min",
    "depth_max": "object_depth_max",
    "station": "sample_station",
}
SIZES = [sizes.LENGTH, sizes.DIAMETER, sizes.BIOVOLUME, sizes.ELLIPSOID]


@dataclass(frozen=True)
class Batch:
    specimens: pd.DataFrame
    """batch, sample, id, key, name, by_hand, named_by, named_at, and any sizes."""
    measurements: pd.DataFrame
    """Row for row, those that the model reads. EcoTaxa's exports add `object_id`."""
    crops: Path | None


def write(
    path: Path, batches: Iterable[Batch], samples: pd.DataFrame, taxa: Taxa
) -> None:
    tables = []
    with files.new_archive(path) as archive:
        for batch in batches:
            table = _rows(batch, samples, taxa)
            if batch.crops:
                table["img_file_name"] = _copied(batch, archive)
                table = table[table["img_file_name"] != ""]
            tables.append(table[table["object_annotation_category"] != ""])
        table = pd.concat(tables).replace("", np.nan).dropna(axis=1, how="all")
        is_number = table.dtypes.map(pd.api.types.is_numeric_dtype)
        types = "\t".join(np.where(is_number, "[f]", "[t]"))
        rows = files.tab_separated(table, header=False)
        header = BYTE_ORDER_MARK + "\t".join(table.columns)
        files.add(archive, TABLE, "\n".join([header, types, rows]))


def _rows(batch: Batch, samples: pd.DataFrame, taxa: Taxa) -> pd.DataFrame:
    own = batch.specimens.reset_index(drop=True)
    measured = batch.measurements.reset_index(drop=True)
    events = own[["batch", "sample"]].merge(samples, how="left")
    # EcoTaxa matches a name with its own tree, or asks what it stands for.
    details = taxa.for_classes(own["name"].unique()).details
    is_plain = (details["scientific_name"] != "") & (details["life_stage"] == "")
    names = details["scientific_name"][is_plain & details["living"]]
    day, time = _day_and_time(events["date"])
    named_on, named_at = _day_and_time(own["named_at"].where(own["by_hand"], ""))
    table = pd.DataFrame(
        {
            "img_file_name": "",
            "object_id": measured.get(
                "object_id", files.identifiers(own["batch"], own["id"])
            ),
            "sample_id": files.identifiers(own["batch"], own["sample"]),
            "object_date": day,
            "object_time": time,
            **{column: events[fact] for fact, column in OF_EVENTS.items()},
            "object_annotation_category": own["name"].replace(names.to_dict()),
            "object_annotation_status": np.where(
                own["by_hand"], "validated", "predicted"
            ),
            # EcoTaxa takes one person, who must be a user of it.
            "object_annotation_person_name": [
                people.rpartition(AND)[2] for people in own["named_by"]
            ],
            "object_annotation_date": named_on,
            "object_annotation_time": named_at,
        }
    )
    numbers = pd.concat([own.filter(SIZES), measured.select_dtypes("number")], axis=1)
    added: dict[str, pd.Series] = {}
    for name, values in numbers.replace([np.inf, -np.inf], np.nan).items():
        words = re.findall("[a-z0-9]+", str(name).lower().replace("%", "percent "))
        column = "object_" + "_".join(words).removeprefix("object_")
        while column in (*table, *added, "object_", "object_link"):
            column += "2"
        added[column] = values
    return table.join(pd.DataFrame(added).iloc[:, :MOST_MEASUREMENTS])


def _day_and_time(moments: pd.Series) -> tuple[ArrayLike, ArrayLike]:
    """Return YYYYMMDD and HHMMSS. A date without its day is left out."""
    codes, distinct = pd.factorize(moments.fillna("").astype(str))
    found = distinct.str.extract(
        r"^(\d{4})-(\d\d)-(\d\d)(?:[T ](\d\d):(\d\d)(?::(\d\d))?)?"
    )
    day, time = (
        found[0] + found[1] + found[2],
        found[3] + found[4] + found[5].fillna("00"),
    )
    return day.fillna("").array[codes], time.fillna("").array[codes]


def _copied(batch: Batch, archive: ZipFile) -> list[str]:
    """Copy the specimens' pictures, and return their paths in the archive."""
    assert batch.crops
    paths = []
    with ZipFile(batch.crops) as own:
        entries = crops.entries(own, batch.specimens["id"])
        for key, entry in zip(batch.specimens["key"], entries, strict=True):
            name = re.sub(r"\W", "_", key) + Path(entry).suffix
            paths.append(entry and f"images/{name}")
            if entry:
                files.add(archive, paths[-1], own.read(entry))
    return paths
