"""What there is to say of a run: its folder, its options, its jobs and its cluster."""

from enum import auto

from kotilo.core.facts import Code


class Destination(Code):
    NOT_OURS = auto()
    HOLDS_INPUT = auto()
    UNWRITABLE = auto()
    TOO_DEEP = auto()
    BRACES = auto()
    SHARED = auto()
    WAITING = auto()
    NO_LOCKS = auto()
    NOT_MADE = auto()
    MAYBE_MADE = auto()
    NO_RECORD = auto()
    CLEANED = auto()


class Launching(Code):
    MODULE_NEEDS_STUDY = auto()
    DATA_NOT_MADE = auto()
    WORKING_FOLDER = auto()
    STRAY_WORD = auto()
    REPEAT = auto()
    NO_OPTION = auto()
    USE_SET = auto()
    NO_DIRECTORY = auto()
    NO_CONFIG = auto()
    NO_CONFIGFILE = auto()
    NO_SNAKEFILE = auto()
    REPORT_UNNAMED = auto()
    REPORT_IS_INPUT = auto()
    REPORT_AMONG_RESULTS = auto()


class Running(Code):
    UP_TO_DATE = auto()
    PUBLISHING = auto()
    JOB_DONE = auto()
    JOB_FAILED = auto()
    JOB_ENDED = auto()
    JOB_KILLED = auto()
    CANNOT_WRITE = auto()
    FAILED = auto()
    STOPPED = auto()
    COMMAND_STOPPED = auto()
    OUT_OF_MEMORY = auto()


class ClusterJob(Code):
    """What a job is waited for."""

    RUNNING = auto()
    QUEUED = auto()
    HELD = auto()
    """It cannot start until a person acts."""
    BROKEN = auto()
    GONE = auto()
    """The scheduler says that it has ended, but it has left no outcome."""
    UNANSWERED = auto()


class Cluster(Code):
    UNKNOWN_SCHEDULER = auto()
    NOT_HERE = auto()
    SILENT = auto()
    OPTIONS_UNUSED = auto()
    REFUSED = auto()
    TOO_LARGE = auto()
    WITH_REASON = auto()
    WITH_LIMIT = auto()
    STATE = auto()
    GAVE_UP = auto()
    FAILED = auto()
    OUT_OF_MEMORY = auto()
    OUT_OF_TIME = auto()
    CANCELLED = auto()
    NOT_CANCELLED = auto()
