"""What naming and counting new specimens have to say."""

from enum import auto

from kotilo.core.facts import Code


class Reason(Code):
    """Why a row needs review. `reasons.py` has its cell in a predictions file."""

    UNSURE = auto()
    OUT_OF_REACH = auto()
    UNLIKE = auto()
    SHIFTED = auto()
    OTHER_UNITS = auto()
    WILD = auto()
    MISSING = auto()
    EMPTY = auto()
    OUTLINE = auto()
    MAGNIFICATION = auto()
    SPOT_CHECK = auto()
    OTHER = auto()


class NewData(Code):
    BAD_ACCURACY = auto()
    BAD_BUDGET = auto()
    REPEATED = auto()
    LABELS_STAND = auto()
    LABELS_TEST = auto()
    LABELS_OVERRULED = auto()
    DRAWN_ANEW = auto()
    OVER_BUDGET = auto()
    SHEETS_OF_TABLE = auto()
    ALREADY_TRAINED = auto()
    NO_TABLE = auto()
    NO_LEARNED = auto()
    MODEL_OF_TABLE = auto()
    TYPED_OVER = auto()
    SCORES = auto()
    COMPOSITION = auto()
    LARGER = auto()
    SMALLER = auto()
    OTHER_UNITS = auto()
    SHIFTED = auto()


class Event(Code):
    """When and where a sample was taken."""

    BAD_DATE = auto()
    TWO_ORDERS = auto()
    WHICH_ORDER = auto()
    DAY_FIRST = auto()
    BAD_LATITUDE = auto()
    BAD_LONGITUDE = auto()
    NO_DEPTH_UNIT = auto()


class Size(Code):
    """Why specimens have no size or mass."""

    BAD_SCALE = auto()
    NO_SUCH_BATCH = auto()
    BAD_PIXEL = auto()
    NO_PIXEL_UNIT = auto()
    NO_SCALE = auto()
    NO_COLUMNS = auto()
    UNSIZED = auto()
    NO_MASS = auto()
    TOTALS = auto()


class Archive(Code):
    """What an archive lacks."""

    NO_DETAILS = auto()
    NO_DATE = auto()
    NO_PLACE = auto()
    NO_NAME = auto()
    NO_IDENTIFIER = auto()
    NO_UNIT = auto()
    NO_PERSON = auto()
    NOT_LIVING = auto()
    NO_IMAGES = auto()
    NO_OUTLINE = auto()


class Counted(Code):
    NEW_CLASSES = auto()
    NO_INTERVALS = auto()
    NOT_DRAWN = auto()
    WAITING = auto()
    MARKED = auto()
    COPIES = auto()
    OF_BATCH = auto()
    NO_MODEL = auto()
    NO_FILE = auto()


class Sampled(Code):
    NO_BATCH = auto()
    POOLED = auto()
    ACROSS_FILES = auto()
    SPELT_TWO_WAYS = auto()
    WHICH_KEY = auto()
    REPEATED = auto()
    NO_ROW = auto()
    SAME_ROW = auto()
    NO_SPECIMENS = auto()
    NOT_EMPTY = auto()
    GROUPED = auto()
    NO_GROUP = auto()
    BY_COLUMN = auto()
    BY_FOLDER = auto()
    NO_KEY = auto()
    WHICH_DIVISOR = auto()
    NO_FRACTION = auto()
    NO_AMOUNT = auto()
    MAY_BE_SITE = auto()
    DIVIDED = auto()
    BLANK = auto()
    BLANK_IN_METADATA = auto()
    UNCLEAR_MARK = auto()
    MIXED_UNITS = auto()
    BAD_AMOUNT = auto()
    TWO_VALUES = auto()
    DATE = auto()
    SHARE_OR_PERCENT = auto()
    BAD_FRACTION = auto()
