"""A Darwin Core archive with an event core, in the terms of the OBIS manual.

A sample is an event. A class in it is two occurrences: the specimens that a person
named, and those that only the model did.
"""

from importlib.metadata import version
from pathlib import Path
from xml.etree import ElementTree as Xml

import numpy as np
import pandas as pd

from kotilo.core.facts import Fact, some
from kotilo.core.quantities import CUBIC_METRES, SQUARE_METRES
from kotilo.names.names import AND
from kotilo.specimens.taxa import Taxa
from kotilo.survey.codes import Archive
from kotilo.survey.exports import eml, files
from kotilo.survey.exports.settings import ArchiveSettings
from kotilo.survey.sizes import BIOMASS, BIOVOLUME, ELLIPSOID
from kotilo.survey.totals import OWN_CLASS

DWC, OBIS = "http://rs.tdwg.org/dwc/terms/", "http://rs.iobis.org/obis/terms/"
NERC = "http://vocab.nerc.ac.uk/collection/{}/current/{}/"
ROW_TYPES = {
    "event.txt": DWC + "Event",
    "occurrence.txt": DWC + "Occurrence",
    "extendedmeasurementorfact.txt": OBIS + "ExtendedMeasurementOrFact",
}
OF_OBIS = ("measurementTypeID", "measurementUnitID")
OF_EVENTS = {
    "date": "eventDate",
    "station": "locationID",
    "latitude": "decimalLatitude",
    "longitude": "decimalLongitude",
    "depth_min": "minimumDepthInMeters",
    "depth_max": "maximumDepthInMeters",
}
RANKS = ["kingdom", "phylum", "class", "order", "family", "genus"]
VALIDATED, PREDICTED = "ValidatedByHuman", "PredictedByMachine"
QUANTITIES = {
    "count": ("abundance", "individuals"),
    BIOVOLUME: ("biovolume from area", "mm3"),
    ELLIPSOID: ("biovolume as ellipsoids", "mm3"),
    BIOMASS: ("biomass from length", "mg"),
}
FIGURES = {"corrected": "", "low": ", lower 95% limit", "high": ", upper 95% limit"}
IN_NERC = {
    ("count", ""): ("OCOUNT01", ""),
    ("count", "m3"): ("SDBIOL01", "UPMM"),
    (BIOVOLUME, "m3"): ("CVOLUKNB", "CMCM"),
}
"""The codes of a quantity in the sample or per unit, in collections P01 and P06."""
SAMPLE = ["batch", "sample"]


def write(
    path: Path,
    samples: pd.DataFrame,
    ranks: pd.DataFrame,
    sizes: pd.DataFrame,
    specimens: pd.DataFrame,
    taxa: Taxa,
    settings: ArchiveSettings,
) -> None:
    """Write it. What `missing` names is left empty."""
    samples = _in_metres(samples).assign(
        eventID=(f"{settings.id}:" if settings.id else "")
        + files.identifiers(samples["batch"], samples["sample"])
    )
    counts = _of_classes(ranks).merge(
        samples[[*SAMPLE, "eventID", "per", "size"]], on=SAMPLE
    )
    taxa = taxa.for_classes(counts["class"].unique())
    counts = counts[counts["class"].map(taxa.details["living"])]
    records = _records(counts, specimens)
    events, occurrences = _events(samples), _occurrences(records, taxa)
    # The estimate is of the class in the sample, so it is given once.
    bearers = records.drop_duplicates([*SAMPLE, "class"], keep="last")
    ids = bearers[[*SAMPLE, "class", "eventID", "occurrenceID", "per", "size"]]
    estimates = [bearers.assign(quantity="count")]
    if len(sizes):
        estimates.append(_of_classes(sizes).merge(ids, on=[*SAMPLE, "class"]))
    tables = events, occurrences, _measurements(samples, pd.concat(estimates))
    by_file = dict(zip(ROW_TYPES, tables, strict=True))
    with files.new_archive(path) as archive:
        files.add(archive, "meta.xml", _descriptor(by_file))
        files.add(archive, "eml.xml", eml.document(settings, events, occurrences))
        for name, table in by_file.items():
            files.add(archive, name, files.tab_separated(table))


def missing(
    samples: pd.DataFrame,
    classes: list[str],
    specimens: pd.DataFrame,
    taxa: Taxa,
    settings: ArchiveSettings,
) -> list[Fact]:
    """Return what OBIS asks for, and the survey does not say."""
    details, names = taxa.for_classes(classes).details, samples["sample"]
    names = names.mask(names.duplicated(keep=False), samples["batch"] + ": " + names)
    living = details[details["living"]]
    is_named = living["scientific_name"] != ""
    has_no_unit = samples["amount"].notna() & (_in_metres(samples)["per"] == "")
    wanted = ("title", "abstract", "creator", "license", "citation")
    lacking = {
        Archive.NO_DETAILS: [name for name in wanted if not getattr(settings, name)],
        Archive.NO_DATE: names[samples["date"] == ""],
        Archive.NO_PLACE: names[samples[["latitude", "longitude"]].isna().any(axis=1)],
        Archive.NO_NAME: living.index[~is_named],
        Archive.NO_IDENTIFIER: living.index[is_named & (living["identifier"] == "")],
        Archive.NO_UNIT: names[has_no_unit],
        Archive.NO_PERSON: specimens["id"][
            specimens["by_hand"] & (specimens["named_by"] == "")
        ],
        Archive.NOT_LIVING: details.index[~details["living"]],
    }
    return [code(n=len(x), names=some(x)) for code, x in lacking.items() if len(x)]


def _of_classes(table: pd.DataFrame) -> pd.DataFrame:
    return table[table["rank"] == OWN_CLASS].rename(columns={"taxon": "class"})


def _in_metres(samples: pd.DataFrame) -> pd.DataFrame:
    """Add whether densities are `per` m3 or m2, and their own unit's `size` in that."""
    per = dict.fromkeys(CUBIC_METRES, "m3") | dict.fromkeys(SQUARE_METRES, "m2")
    units = samples["unit"].where(samples["amount"].notna())
    sizes = units.map(CUBIC_METRES | SQUARE_METRES).astype(float)
    return samples.assign(per=units.map(per).fillna("").astype(str), size=sizes)


def _events(samples: pd.DataFrame) -> pd.DataFrame:
    events = samples[["eventID", *OF_EVENTS]].rename(columns=OF_EVENTS)
    return events.assign(
        fieldNumber=samples["sample"],
        sampleSizeValue=(samples["amount"] * samples["size"]).round(12),
        sampleSizeUnit=samples["per"].map({"m3": "cubic metre", "m2": "square metre"}),
    )


def _records(counts: pd.DataFrame, specimens: pd.DataFrame) -> pd.DataFrame:
    """Return the rows of `counts` once for each status that they have."""
    people = specimens[specimens["named_by"] != ""][[*SAMPLE, "name", "named_by"]]
    people["named_by"] = people["named_by"].str.split(AND, regex=False)
    people = people.explode("named_by").drop_duplicates().sort_values("named_by")
    people = people.groupby([*SAMPLE, "name"])["named_by"].agg(" | ".join)
    by_hand, rest = counts["named_by_hand"], counts["raw"] - counts["named_by_hand"]
    validated = counts.assign(status=VALIDATED, number=by_hand)[by_hand > 0]
    validated = validated.join(people, on=[*SAMPLE, "class"])
    predicted = counts.assign(status=PREDICTED, number=rest)[
        (rest > 0) | (by_hand == 0)
    ]
    records = pd.concat([validated, predicted]).sort_index(kind="stable")
    records = records.reset_index(drop=True)
    own = files.identifiers(records["class"], records["status"])
    return records.assign(occurrenceID=records["eventID"].astype(str) + ":" + own)


def _occurrences(records: pd.DataFrame, taxa: Taxa) -> pd.DataFrame:
    details, ranks = (
        frame.loc[records["class"]].reset_index(drop=True)
        for frame in (taxa.details, taxa.ranks.filter(RANKS))
    )
    # The estimate may say that a class is there, though no specimen has its name.
    is_present = (records["number"] > 0) | (records["corrected"] >= 0.5)
    numbers = records["number"].astype("Int64")
    return records[["eventID", "occurrenceID"]].assign(
        basisOfRecord="MachineObservation",
        occurrenceStatus=np.where(is_present, "present", "absent"),
        individualCount=numbers.mask(is_present & (numbers == 0)),
        scientificName=details["scientific_name"],
        scientificNameID=details["identifier"],
        taxonRank=details["rank"],
        **ranks,
        lifeStage=details["life_stage"],
        verbatimIdentification=records["class"],
        identifiedBy=records["named_by"],
        identificationVerificationStatus=records["status"],
        identificationReferences=f"kotilo {version('kotilo')}",
    )


def _measurements(samples: pd.DataFrame, estimates: pd.DataFrame) -> pd.DataFrame:
    def rows(
        of: pd.DataFrame, values: pd.Series, kind: str, unit: str, *codes: str
    ) -> pd.DataFrame:
        type_id, unit_id = (
            code and NERC.format(collection, code)
            for collection, code in zip(("P01", "P06"), codes or ("", ""), strict=True)
        )
        values = values.astype(float)
        found = of.reindex(columns=["eventID", "occurrenceID"]).assign(
            measurementType=kind,
            measurementTypeID=type_id,
            measurementValue=values.map("{:.9g}".format),
            measurementUnit=unit,
            measurementUnitID=unit_id,
        )
        return found[values.notna()]

    volumes = (samples["amount"] * samples["size"]).where(samples["per"] == "m3")
    parts = [
        rows(samples, samples["fraction"], "subsample fraction", ""),
        rows(samples, volumes, "sample volume", "m3", "VOLWBSMP", "MCUB"),
    ]
    for (quantity, per), own in estimates.groupby(["quantity", "per"], sort=False):
        name, unit = QUANTITIES[quantity]
        for figure, limit in FIGURES.items():
            codes = () if limit else IN_NERC.get((quantity, ""), ())
            parts.append(
                rows(own, own[figure], f"{name} in subsample{limit}", unit, *codes)
            )
            if per and "density_" + figure in own:
                codes = () if limit else IN_NERC.get((quantity, per), ())
                values = own["density_" + figure] / own["size"]
                kind = f"{name} per {per}{limit}"
                parts.append(rows(own, values, kind, f"{unit}/{per}", *codes))
    return pd.concat(parts, ignore_index=True)


def _descriptor(tables: dict[str, pd.DataFrame]) -> str:
    root = Xml.Element(
        "archive", xmlns="http://rs.tdwg.org/dwc/text/", metadata="eml.xml"
    )
    for place, (name, table) in enumerate(tables.items()):
        part = Xml.SubElement(
            root,
            "extension" if place else "core",
            encoding="UTF-8",
            fieldsTerminatedBy=r"\t",
            linesTerminatedBy=r"\n",
            fieldsEnclosedBy='"',
            ignoreHeaderLines="1",
            rowType=ROW_TYPES[name],
        )
        Xml.SubElement(Xml.SubElement(part, "files"), "location").text = name
        Xml.SubElement(part, "coreid" if place else "id", index="0")
        # The measurements' extension has no term eventID: that is only its link.
        for index, term in list(enumerate(table.columns))[place == 2 :]:
            address = (OBIS if term in OF_OBIS else DWC) + term
            Xml.SubElement(part, "field", index=str(index), term=address)
    return eml.as_text(root)
