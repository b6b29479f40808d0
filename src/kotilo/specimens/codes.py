"""What is said of a table's columns, labels and groups."""

from enum import auto

from kotilo.core.facts import Code
from kotilo.photos.folder_codes import Annotations, Folders, Views
from kotilo.tables.codes import TableNote


class Taxon(Code):
    """What is wrong with a table of taxa, or lacking in it."""

    NO_CLASSES = auto()
    BLANK = auto()
    REPEATED = auto()
    TWO_PARENTS = auto()
    BAD_APHIA_ID = auto()
    BAD_COEFFICIENTS = auto()
    NO_UNITS = auto()
    BAD_UNIT = auto()
    NO_ROW = auto()
    MISSPELT = auto()
    NO_TABLE = auto()
    NO_RANK = auto()
    NO_RANKS = auto()


class ColumnReason(Code):
    """Why a column has its role."""

    NAMED = auto()
    MEASUREMENT = auto()
    LANDMARK = auto()
    TRAIT = auto()
    GUESSED = auto()
    SPECIMEN = auto()
    DOUBTFUL = auto()
    ID = auto()
    CODE = auto()
    DATE = auto()
    CLASS_CODE = auto()
    CONSTANT = auto()
    COPY = auto()
    DOUBT = auto()
    EMPTY = auto()
    INFINITE = auto()
    EXCLUDED = auto()
    PARTIAL = auto()
    NOT_LISTED = auto()
    METADATA = auto()
    INSTRUMENT = auto()
    SAMPLING = auto()
    POSITION = auto()
    PLACE = auto()
    PHOTO = auto()
    ROW_NAMES = auto()
    UNNAMED = auto()


class Entry(Code):
    """A list's entry, or sentences in a row."""

    NAME = auto()
    COUNTED = auto()
    WITH_ROWS = auto()
    WITH_VALUES = auto()
    WITH_REASON = auto()
    PAIR = auto()
    ALIKE = auto()
    VALUE = auto()
    VALUE_IN_ROW = auto()
    RENAMED = auto()
    SENTENCES = auto()


class Arranging(Code):
    """Bringing a table to a row per specimen."""

    CLASS_FROM = auto()
    CLASS_FROM_PARTIAL = auto()
    RENAMED = auto()
    SECOND_IMAGES = auto()
    TWO_COLUMNS = auto()
    NO_PART_PATTERN = auto()
    PART_OF_NOTHING = auto()
    NO_SUCH_PART = auto()
    NAME_PART = auto()
    PART = auto()
    PART_AS = auto()
    PART_LACKING = auto()
    PART_OFFER = auto()
    LONG = auto()
    VARYING = auto()
    NOT_LONG = auto()
    NO_TRAITS = auto()
    NO_TRAIT = auto()
    NO_MEASUREMENT = auto()
    TWO_UNITS = auto()
    TWO_CLASSES = auto()
    MEASURED_TWICE = auto()
    ALIGNED = auto()
    MIRRORED = auto()
    NO_SHAPE = auto()
    NO_LANDMARKS = auto()
    FEW_LANDMARKS = auto()
    NONE_WHOLE = auto()
    MEND_LANDMARK = auto()


class Label(Code):
    NOT_NAMED = auto()
    LIKELY = auto()
    IS_MEASUREMENT = auto()
    IS_ID = auto()
    SIDE_BY_SIDE = auto()
    UNVALIDATED = auto()
    EMPTY = auto()
    STAND_INS = auto()
    NA_IS_CLASS = auto()
    SPACING = auto()
    CASE = auto()
    WHICH_CASE = auto()
    UNKNOWN = auto()
    MERGED = auto()
    MERGED_NAMELESS = auto()
    MERGED_TWICE = auto()
    LEFT_OUT = auto()
    SMALL = auto()
    UNMEASURED = auto()
    THEN_SMALL = auto()
    FEW_MEASURED = auto()
    NO_CLASS = auto()
    ONE_CLASS = auto()
    FILL_DOWN = auto()
    TOO_MANY = auto()
    VAGUE = auto()
    SPELT_ALIKE = auto()


class Grouping(Code):
    """Groups, copies and repeated measurements."""

    GUESSED = auto()
    UNUSED = auto()
    CONFOUNDED = auto()
    ONLY_TWO = auto()
    ONLY_ONE = auto()
    FEW = auto()
    FILLED_DOWN = auto()
    PREFIX = auto()
    RESTARTS = auto()
    BLANK = auto()
    LINKED = auto()
    ALL_LINKED = auto()
    CLASS_IN_ONE = auto()
    CLASS_LINKED = auto()
    NEVER_TRAINED = auto()
    COPIES = auto()
    TOGETHER = auto()
    APART = auto()
    TURNED = auto()
    REPEATS = auto()
    REPEATS_UNKNOWN = auto()
    REPEATS_UNWANTED = auto()


class Feature(Code):
    """The columns that are, or might be, features."""

    NONE = auto()
    NONE_USED = auto()
    ALSO_NAMED = auto()
    MADE_DATES = auto()
    WHY_DATES = auto()
    MEND_CELL = auto()
    MANY_TEXTS = auto()
    INFINITE = auto()
    DOUBTFUL = auto()
    TRAIT_OR_CODE = auto()
    TRAIT_OR_CLASS = auto()
    TRAIT_OR_SITE = auto()
    TRAIT_OR_POSITION = auto()
    TRAIT_OR_SESSION = auto()
    TRAIT_OR_PERSON = auto()
    TRAIT_OR_SETTING = auto()
    TAKEN_FOR_TRAIT = auto()
    SAFER_AS_GROUP = auto()
    SAFER_LEFT_OUT = auto()
    SCORES_DIFFER = auto()
    SCORES_ALIKE = auto()
    CLASS_CODE = auto()
    GIVEAWAY = auto()
    CONFLICTS = auto()
    MISSING = auto()
    MISSING_BY_CLASS = auto()
    MISSING_CODE = auto()
    SLIP = auto()
    NEAR_IDENTICAL = auto()
    NOT_COMPARED = auto()
    OUTNUMBER = auto()


class Dataset(Code):
    """The table, or the folder of photos, as a whole."""

    NO_ROWS = auto()
    TWO_ROLES = auto()
    LEFT_OUT = auto()
    LEFT_OUT_IN_DOUBT = auto()
    SHORT_ROWS = auto()
    REPEATED_NAME = auto()
    PIXEL_SIZES = auto()
    OTHER_PIXEL_SIZE = auto()
    NOT_TAUGHT = auto()
    METADATA_OF_TABLE = auto()
    ONLY_NAMES = auto()
    UNOPENED = auto()
    BACKGROUND = auto()
    BACKGROUND_TELLS = auto()
    COMPRESSION_TELLS = auto()
    NO_NAMES = auto()
    NAMES_LOST = auto()


ANNOUNCED = {
    *TableNote,
    *Arranging,
    *Views,
    Folders.POOLED,
    Annotations.USED,
    Feature.TAKEN_FOR_TRAIT,
} - {
    Arranging.RENAMED,
    Arranging.NO_MEASUREMENT,
}
"""The findings that a run prints, as each may be a wrong guess."""
NOT_CHECKED = (
    Grouping.REPEATS_UNKNOWN,
    Grouping.REPEATS_UNWANTED,
    Feature.NOT_COMPARED,
    Dataset.UNOPENED,
)
