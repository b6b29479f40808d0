"""What there is to say of a table's file."""

from enum import auto

from kotilo.core.facts import Code, Fact

Source = str | Fact
"""A file's name, or a place such as a sheet of it."""


class Table(Code):
    """Why a table cannot be read."""

    ABSENT = auto()
    MISSPELT = auto()
    NO_TABLES = auto()
    PICTURE = auto()
    OTHER_FORMAT = auto()
    UNREADABLE = auto()
    EMPTY = auto()
    NO_ROWS = auto()
    BAD_ARCHIVE = auto()
    NESTED_ARCHIVE = auto()
    NO_TABLE_IN_ARCHIVE = auto()
    PASSWORD = auto()
    RARE_PACKING = auto()
    UNKNOWN_ENCODING = auto()
    NOT_TEXT = auto()
    MIXED_ENCODING = auto()
    ZERO_BYTES = auto()
    SPARE_CELLS = auto()
    OPEN_QUOTE = auto()
    EMPTY_HEADER = auto()
    NO_HEADER = auto()
    SECOND_HEADER = auto()
    FLOWCAM_FIELDS = auto()
    ARFF_RELATIONAL = auto()
    ARFF_HEADER = auto()
    ARFF_SPARSE = auto()
    ARFF_WIDTH = auto()
    TPS_NUMBERS = auto()
    TPS_COUNT = auto()
    TPS_ENDS = auto()
    TPS_ENDS_IN_ROW = auto()
    TPS_EMPTY = auto()
    TPS_UNLIKE = auto()
    BAD_PARQUET = auto()
    BAD_WORKBOOK = auto()
    LONG_DURATION = auto()
    BAD_R_FILE = auto()
    NO_DATA_FRAME = auto()
    R_UNLIKE_SHAPES = auto()
    R_NAME_TWICE = auto()
    BAD_PACKAGE_FILE = auto()
    CUT_RECORD = auto()
    NO_SUCH_SHEET = auto()
    NO_SUCH_FRAME = auto()
    WHICH_SHEET = auto()
    WHICH_FRAME = auto()
    FAULT_IN_PART = auto()
    UNLIKE_TABLES = auto()
    MANY_COLUMNS = auto()
    MANY_ROWS = auto()
    MANY_EMPTY_ROWS = auto()
    MANY_FILES = auto()
    MANY_CATEGORIES = auto()
    LONG_LINE = auto()
    LONG_TPS = auto()
    LARGE_FILE = auto()
    LARGE_ARCHIVE = auto()
    LARGE_WORKBOOK = auto()
    NO_COLUMN = auto()
    NO_NAMED_COLUMN = auto()
    ONE_COLUMN = auto()
    AMBIGUOUS_COLUMN = auto()
    LACKS_FEATURES = auto()
    LACKS_FEATURES_LIKE = auto()
    NOT_A_NUMBER = auto()
    NOT_NUMBERS = auto()
    CORRECT_THE_CELL = auto()
    YES_OR_NO = auto()
    DOUBTFUL_NUMBER = auto()
    OTHER_MARK = auto()
    UNCLEAR_MARK = auto()
    UNCLEAR_ND = auto()


class TableOutput(Code):
    """What became of a file to be written."""

    UNKNOWN_SUFFIX = auto()
    IS_INPUT = auto()
    EXISTS = auto()
    LARGE_SHEET = auto()
    LONG_CELL = auto()
    SEVERAL_SHEETS = auto()
    BESIDE = auto()
    BESIDE_IS_INPUT = auto()
    REPLACE_OLD = auto()
    DELETE_OLD = auto()


class TableNote(Code):
    """What reading assumed, changed or left out. Each may be a wrong guess."""

    ENCODING = auto()
    ENCODING_WITH_WORD = auto()
    OTHER_COLUMNS = auto()
    EMPTY_PARTS = auto()
    PARTIAL_COLUMNS = auto()
    SOME_SCALES = auto()
    NO_SCALE = auto()
    TPS_CUT = auto()
    UNEVEN_CURVES = auto()
    CENSORED = auto()


class SkippedRows(Code):
    """Rows that are no specimens. Each takes `rows=some_rows(places)`."""

    RULE = auto()
    COMMENT = auto()
    HEADER = auto()
    TOTAL = auto()


class PartNote(Code):
    """Odd rows in one of several tables."""

    SKIPPED = auto()
    SHORT = auto()


class TablePlace(Code):
    """Places in a file, and entries of lists."""

    IN_ARCHIVE = auto()
    SHEET = auto()
    PART = auto()
    CELL = auto()
    TRAIT = auto()
    ROW_HOLDING = auto()
    COLUMN_SHARE = auto()
    COLUMN_LACKING = auto()


class TableForm(Code):
    """What kind of file it is, and the details of how it was read."""

    IN_MEMORY = auto()
    TEXT = auto()
    TABS = auto()
    SEMICOLONS = auto()
    BARS = auto()
    COMMAS = auto()
    SPACES = auto()
    OTHER_SEPARATOR = auto()
    NAMED = auto()
    WORKBOOK = auto()
    ARFF = auto()
    TPS = auto()
    R_FRAME = auto()
    NAMED_R_FRAME = auto()
    R_LANDMARKS = auto()
    SPSS = auto()
    SAS = auto()
    SAS_TRANSPORT = auto()
    STATA = auto()
    FOLDER = auto()
    ARCHIVE = auto()
    SHEETS = auto()
    R_FRAMES = auto()
    ENCODED = auto()
    FROM_FILE = auto()
    NO_HEADER = auto()
    HEADER_ROW = auto()
    UNITS = auto()
    TWO_HEADER_ROWS = auto()
    DECIMAL_COMMAS = auto()
    PDF = auto()
    WEB_PAGE = auto()
    OTHER_ARCHIVE = auto()
    EMPTY_ARCHIVE = auto()
