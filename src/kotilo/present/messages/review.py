"""The refusals and notes of `kotilo review`, `label` and `merge`, above present/."""

from enum import auto

from kotilo.core.facts import Code
from kotilo.present.language import N_, Nn_


class Page(Code):
    NO_FILE = auto()
    ALREADY_OPEN = auto()
    PORT = auto()
    TOO_MANY = auto()
    NOT_PREDICTIONS = auto()
    NO_PHOTO_COLUMN = auto()
    NO_PHOTOS = auto()
    ALIKE_NAMES = auto()
    NOT_NAMES = auto()
    OTHER_PHOTOS = auto()
    BAD_CLASS = auto()
    NO_MODEL = auto()
    NO_NAMES = auto()
    FORMAT = auto()
    LAYOUT = auto()
    IN_SPREADSHEET = auto()
    READ_ONLY = auto()
    NO_PROBABILITIES = auto()
    NO_STUDY = auto()
    NOT_FOR_STUDY = auto()
    NO_BATCHES = auto()
    RUN_FAILED = auto()
    OTHER_SETTINGS = auto()
    UNREADABLE = auto()
    HOST = auto()
    SECRET = auto()
    OTHER_SITE = auto()
    MALFORMED = auto()
    WHO = auto()
    STALE = auto()
    ANOTHERS = auto()
    NOT_UNDONE = auto()
    NO_SUCH_CLASS = auto()
    ALL_DRAWN = auto()
    NO_MENDING = auto()
    UNSHOWN = auto()
    NO_OUTLINE = auto()
    HAS_OUTLINE = auto()
    NO_EDGE = auto()
    NO_CUT = auto()
    JOIN_TWO = auto()
    FOUND_FOLDER = auto()
    WHICH_FOLDER = auto()
    NO_FOLDER = auto()
    LACKS_PHOTOS = auto()
    GONE = auto()
    NEW_PHOTOS = auto()
    UNMEASURED = auto()
    WITHOUT_LEARNED = auto()
    NOT_MERGEABLE = auto()
    NO_KEYS = auto()
    WHOSE = auto()
    CHANGED = auto()
    OUTDATED = auto()
    DRAW_TAKEN = auto()
    NO_DRAW = auto()
    BROKEN_DRAW = auto()
    OTHER_DRAW = auto()


MESSAGES = {
    Page.NO_FILE: N_("{path} is no file. Give one that `kotilo predict` wrote."),
    Page.ALREADY_OPEN: N_(
        "{path} is already open in kotilo ({holder}). Use the address that it printed, "
        "or stop it first."
    ),
    Page.PORT: N_("Port {port} cannot be used: {cause}. Give another with --port."),
    Page.TOO_MANY: N_(
        "{source} has {n:,} specimens, and the page takes at most {most:,}. Split it, "
        "by sample for instance."
    ),
    Page.NOT_PREDICTIONS: N_(
        "{source} lacks {columns:quote}, of the columns that `kotilo predict` writes. "
        "Give it to that command, and review the file that it writes."
    ),
    Page.NO_PHOTO_COLUMN: N_(
        "No column of {source} holds the names of photos. Add one, or leave out "
        "--photos."
    ),
    Page.NO_PHOTOS: N_(
        "{folder} holds none of the photos, such as {file:quote}. Give --photos the "
        "folder that you gave to `kotilo predict`."
    ),
    Page.ALIKE_NAMES: N_(
        "The names of {ids:quote} differ only in their spaces, which a table does not "
        "keep. Rename one."
    ),
    Page.NOT_NAMES: N_(
        "{source} exists, but lacks the columns that `kotilo label` writes: "
        "{columns:quote}. Name another file with --out."
    ),
    Page.OTHER_PHOTOS: N_(
        "{source} is about other photos than those in {folder}, such as {id:quote}. "
        "Name another file with --out."
    ),
    Page.BAD_CLASS: N_(
        "{typed:quote} cannot be a class. Give a name of at most {most} characters, "
        "and none that means a missing value, such as NA or ?."
    ),
    Page.NO_MODEL: N_("There is nothing to tell apart yet. Name two classes first."),
    Page.NO_NAMES: N_("There is nothing to learn from yet. Name some specimens."),
    Page.FORMAT: N_("kotilo cannot write names into {path}. Save it as .xlsx or .csv."),
    Page.LAYOUT: N_(
        "kotilo cannot find where the names go in {source}. Save it again as a plain "
        "table, with one row of headers."
    ),
    Page.IN_SPREADSHEET: N_(
        "{source} is open in a spreadsheet. Close it there. If it is closed already, "
        "delete the hidden file {marker} beside it."
    ),
    Page.READ_ONLY: N_("{source} is read-only. Allow writing to it."),
    Page.NO_PROBABILITIES: N_(
        "{source} lacks the model's probabilities, the columns that begin with p_. "
        "Give it to `kotilo predict`, which keeps its names, and review the file that "
        "it writes."
    ),
    Page.NO_STUDY: N_(
        "{path} is no study's .yaml. To review a predictions file, give the model and "
        "then the file. To go on naming from nothing, give `kotilo label` again."
    ),
    Page.NOT_FOR_STUDY: N_(
        "--photos and --sample are for a predictions file. A study has them in its "
        "settings."
    ),
    Page.NO_BATCHES: N_(
        "{path} has nothing to look at. Name its batches under `survey: batches:`."
    ),
    Page.OTHER_SETTINGS: N_(
        "The last run had other settings than {path} has, such as options that were "
        "given with the command. The study is now run as the file has it, which "
        "replaces that report and model. To keep those settings, press Ctrl-C and put "
        "them in the file. {settings} lists them."
    ),
    Page.RUN_FAILED: N_(
        "The study could not be brought up to date. The terminal says why."
    ),
    Page.UNREADABLE: N_(
        "{source} cannot be read as it is now ({cause}). Save it again."
    ),
    Page.HOST: N_("Open this page as {address} or localhost."),
    Page.SECRET: N_("Open the whole address that kotilo printed when it last started."),
    Page.OTHER_SITE: N_("Another site may not use this page."),
    Page.MALFORMED: N_("That is no request of this page."),
    Page.WHO: N_("Say first who is naming."),
    Page.STALE: Nn_(
        "{n:,} specimen was changed elsewhere just before, so it was left as it is.",
        "{n:,} specimens were changed elsewhere just before, so they were left as "
        "they are.",
    ),
    Page.ANOTHERS: Nn_(
        "{n:,} name was given by {who}, and only they can take it back. You can give "
        "yours beside it.",
        "{n:,} names were given by {who}, and only they can take them back. You can "
        "give yours beside them.",
    ),
    Page.NOT_UNDONE: N_(
        "That was not undone, as those specimens have been named again since."
    ),
    Page.NO_SUCH_CLASS: N_("There is no class {name:quote} any more."),
    Page.ALL_DRAWN: N_("There are no more specimens to draw."),
    Page.NO_MENDING: N_("The outlines of these photos cannot be mended here."),
    Page.UNSHOWN: N_("{file} cannot be read."),
    Page.NO_OUTLINE: N_("There is no outline there. Press inside one."),
    Page.HAS_OUTLINE: N_(
        "That has an outline already. To part it from another, use Split."
    ),
    Page.NO_EDGE: N_(
        "No edge was found there. Hold the button down, and draw around the specimen."
    ),
    Page.NO_CUT: N_(
        "That does not part the outline. Drag a line from one side to the other."
    ),
    Page.JOIN_TWO: N_(
        "Those are the same outline. Press one piece, and then the other."
    ),
    Page.FOUND_FOLDER: N_(
        "Showing the photos in {folder}. For others, add --photos FOLDER."
    ),
    Page.WHICH_FOLDER: N_(
        "The photos could be in {folders:quote or}. To see them, add --photos FOLDER."
    ),
    Page.NO_FOLDER: N_("The photos were not found. To see them, add --photos FOLDER."),
    Page.LACKS_PHOTOS: Nn_(
        "{folder} lacks {n:,} photo: {files:quote}.",
        "{folder} lacks {n:,} photos: {files:quote}.",
    ),
    Page.GONE: N_("Kept in {source}, but not in {folder}: {ids:quote}."),
    Page.NEW_PHOTOS: Nn_(
        "Added to {source}: {n:,} new specimen.",
        "Added to {source}: {n:,} new specimens.",
    ),
    Page.UNMEASURED: Nn_(
        "Left out, as not measured: {n:,} photo, {files:quote}. `kotilo measure` says "
        "why.",
        "Left out, as not measured: {n:,} photos, {files:quote}. `kotilo measure` "
        "says why.",
    ),
    Page.WITHOUT_LEARNED: N_(
        "Going by the measurements alone, which needs more names. {why}"
    ),
    Page.NOT_MERGEABLE: N_(
        "{path} holds no names that a person gave. Give a names.sqlite, or a file "
        "that was reviewed or labelled."
    ),
    Page.NO_KEYS: N_(
        "{path} has no column specimen_key, so its specimens cannot be found. Open it "
        "once with `kotilo review` or `kotilo label`, which adds that."
    ),
    Page.WHOSE: N_(
        "{path} does not say who gave {n:,} of its names. Say so with --as NAME."
    ),
    Page.CHANGED: Nn_(
        "It changes {n:,} name that the study had.",
        "It changes {n:,} names that the study had.",
    ),
    Page.OUTDATED: Nn_(
        "{n:,} of its names has been changed since, and the later name holds.",
        "{n:,} of its names have been changed since, and the later names hold.",
    ),
    Page.DRAW_TAKEN: Nn_(
        "Its draw of {n:,} specimen is taken in, and gives the counts their intervals.",
        "Its draw of {n:,} specimens is taken in, and gives the counts their "
        "intervals.",
    ),
    Page.NO_DRAW: N_(
        "It has no draw by `kotilo predict` that is begun, so its names give no "
        "intervals. For those, name the specimens that `kotilo review` asks for."
    ),
    Page.BROKEN_DRAW: N_(
        "Its draw is not taken in, as rows have been deleted from it. For intervals, "
        "merge the whole file, or name the specimens that `kotilo review` asks for."
    ),
    Page.OTHER_DRAW: N_(
        "Its draw is not taken in, as the study already has one from these specimens. "
        "For intervals, name those that `kotilo review` asks for."
    ),
}
