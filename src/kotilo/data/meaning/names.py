"""What a column's name tells about it, in English and Finnish."""

import re
from collections.abc import Collection
from enum import IntEnum

from kotilo.data.meaning.reasons import Reason
from kotilo.wording import fold, vocabulary, words_of

ID_WORDS = vocabulary("id ids uuid guid barcode objid identifier tunnus tunniste")
NUMBERING = ID_WORDS | vocabulary("no nr nro num number numero code koodi index idx")
NUMBERED_THINGS = vocabulary(
    "item row rows rownames rowname rowid rownum obs observation case record serial "
    "object particle cell roi catalog catalogue accession voucher tag ring running "
    "unnamed level rivi replicate rep"
)
RINGS = vocabulary("ring band rengas")
SITES = vocabulary("site station plot transect quadrat locality paikka asema koeala")
COUNTED = vocabulary("fish bird plant tree snail nest colony population litter clutch")
FILLERS = vocabulary("name of the nimi sampling collection source object")
TIME_WORDS = vocabulary(
    "time year month day week hour minute doy yday julian vuosi kuukausi päivä aika "
    "klo kellonaika"
)
TIME_FILLERS = FILLERS | vocabulary(
    "elapsed capture sample collected sampled acquisition start end utc local s"
)
DATE_WORDS = vocabulary("date datetime timestamp pvm päivämäärä datum")
CLASS_WORDS = vocabulary(
    "class classes label species taxon taxa taxonomy ident identification category "
    "laji luokka taksoni target"
)
TRAIT_WORDS = (CLASS_WORDS - {"label"}) | vocabulary(
    "genus family order phylum subspecies subfamily tribe variety lineage hierarchy "
    "morph morphotype morphospecies type stage instar sex age colour color shape "
    "status predicted prediction annotation note notes comment comments remarks "
    "suku heimo lahko sukupuoli väri"
)
STAGES = vocabulary(
    "egg larva larvae larval nymph pupa pupae imago adult juvenile instar nauplius "
    "nauplii copepodite male female dorsal ventral lateral apical apertural muna "
    "toukka aikuinen koiras naaras"
)
MEASURE_WORDS = vocabulary(
    "area length len width height depth diameter radius perim perimeter volume mass "
    "weight size count mean median min max sum intden rawintden intensity feret major "
    "minor age thickness mm cm μm um px pixels g mg kg pituus leveys korkeus paino ala"
)


class Grouping(IntEnum):
    """Kinds of grouping, from the least to the most convincing."""

    UNNAMED = 0
    DATE = 1
    FILE = 2
    ID = 3
    SAMPLE = 4
    ORGANISM = 5


GROUPING_WORDS = {
    Grouping.ORGANISM: vocabulary(
        "strain clone isolate individual indiv animal specimen subject patient donor "
        "host colony litter brood clutch nest mother dam sire plant tree fish bird "
        "mouse rat snail culture yksilö eläin kanta klooni"
    ),
    Grouping.SAMPLE: vocabulary(
        "site station location locality geographical lake river stream pond "
        "population plot transect quadrat trap tank aquarium cage farm sample scan "
        "haul tow cast cruise dataset batch run session plate slide experiment group "
        "paikka näytepaikka asema järvi joki lampi näyte koeala ryhmä"
    ),
    Grouping.FILE: vocabulary(
        "file filename folder image img photo picture video kuva tiedosto"
    ),
}

IMAGEJ = vocabulary(
    "area perim major minor feret circ intden solidity stddev bx by xm ym meangray"
)
POSITION = re.compile(
    r"(?:[xy]m|b[xy]|[xy]mg5|feret(?:[xy]|angle(?:max|min)?)|[xy]start"
    r"|(?:capture|image|centroid|cent(?:er|re)|bbox|position|pos)[xy]"
    r"|[xy](?:centroid|cent(?:er|re)|position|pos)|(?:centroid|bbox)\d"
    r"|(?:location|areashape)(?:center|boundingbox(?:min|max)imum).*"
    r")(?:gr[ae]y|red|green|blue)?"
)
PLACE = re.compile(
    r"(?:decimal)?(?:lat|latitude|lon|lng|longitude)(?:start|end)?|easting|northing"
)
INSTRUMENT = vocabulary("sourceimage calibrationimage calibrationfactor camera")
ECOTAXA_RECORD = re.compile(
    r"(?:sample|acq|process|img)_.*|object_(?:depth_m|annotation|link|random).*|classif_.*"
)


def bookkeeping(name: str, others: Collection[str]) -> Reason | None:
    """Say why the name is not that of a measurement; `others` are folded names."""
    key = fold(name)
    if "objectid" in others:
        if ECOTAXA_RECORD.fullmatch(name.lower()):
            return Reason.SAMPLING
        key = key.removeprefix("object")

    def beside(names: Collection[str]) -> bool:
        return any(other in others or f"object{other}" in others for other in names)

    # Alone, x, y and angle may be any measurement.
    if (
        POSITION.fullmatch(key)
        or (key in ("x", "y", "slice", "frame") and beside(IMAGEJ))
        or (key == "angle" and beside(["major", "feret"]))
        or (key == "orientation" and beside(["majoraxislength", "axismajorlength"]))
    ):
        return Reason.POSITION
    if PLACE.fullmatch(key) or (key == "long" and beside(["lat"])):
        return Reason.PLACE
    if key in INSTRUMENT or (
        key in ("minthr", "maxthr", "threshold") and beside(IMAGEJ)
    ):
        return Reason.INSTRUMENT
    return Reason.DATE if is_time_name(name) else None


def is_time_name(name: str) -> bool:
    """Whether it says when, unlike "development time" or "day length"."""
    words = set(words_of(name))
    return bool(
        words & DATE_WORDS
        or (words & TIME_WORDS and words <= TIME_WORDS | TIME_FILLERS)
    )


def is_id_name(name: str) -> bool:
    """Whether it numbers things, unlike "vertebra number" or "shape index"."""
    words = set(words_of(name))
    things = NUMBERED_THINGS.union(*GROUPING_WORDS.values())
    if words & ID_WORDS or name == "#":
        return True
    if re.fullmatch(f"(?:{'|'.join(things)})(?:id|no|nr|nro)", fold(name)):
        return True
    if words & {"number", "no", "num"} and "of" in words:
        return False
    if words & {"cell", "ring", "row", "rows", "particle", "level"}:
        # Cells and rings are counted as often as they are numbered.
        return fold(name) in ("cell", "row", "rownumber", "particle", "indexlevel0")
    is_one_of_a_series = bool(re.search(r"\d", name)) and "unnamed" not in words
    return bool(words) and words <= NUMBERING | things and not is_one_of_a_series


def is_ring(name: str, least: float) -> bool:
    """Whether whole numbers from `least` are birds' rings, not growth rings."""
    words = set(words_of(name))
    return least >= 1000 and bool(words & RINGS) and words <= RINGS | NUMBERING


def is_site_name(name: str) -> bool:
    """Whether even numbers with decimals are codes under it, as in plot 2.1."""
    words = set(words_of(name))
    return bool(words & SITES) and words <= SITES | NUMBERING | FILLERS


def may_be_count(name: str, is_binary: bool) -> bool:
    """Whether numbers from 0 under this name tell how many, or whether: "Fish"."""
    words = set(words_of(name))
    return not words & NUMBERING and (is_binary or bool(words & COUNTED))


def says(name: str, words: frozenset[str]) -> bool:
    return not words.isdisjoint(words_of(name))


def is_stage(text: str) -> bool:
    """Whether a value names a life stage, a sex or a view, rather than a place."""
    return any({word, word.removesuffix("s")} & STAGES for word in words_of(text))


def grouping_of(name: str, holds_numbers: bool) -> Grouping:
    """Return the grouping that a name suggests. "Colony size" is not one."""
    words = {re.sub(r"(?<=\w{3})(id|no|nro?)$", "", word) for word in words_of(name)}
    words |= set(words_of(name)) & ID_WORDS
    if fold(name) == "label":  # ImageJ's name for the image.
        return Grouping.FILE if holds_numbers else Grouping.SAMPLE
    if is_time_name(name):
        return Grouping.DATE
    named = NUMBERING.union(FILLERS, *GROUPING_WORDS.values())
    is_quantity = holds_numbers and (not words <= named or re.search(r"\d", name))
    if not is_quantity:
        for kind in (Grouping.FILE, Grouping.ORGANISM, Grouping.SAMPLE):
            if words & GROUPING_WORDS[kind]:
                return kind
    return Grouping.ID if is_id_name(name) or words & RINGS else Grouping.UNNAMED
