"""Reading and writing tables."""

from kotilo.present.language import N_, Nn_
from kotilo.tables.codes import (
    PartNote,
    SkippedRows,
    Table,
    TableForm,
    TableNote,
    TableOutput,
    TablePlace,
)

MESSAGES = {
    Table.ABSENT: N_("{path} does not exist."),
    Table.MISSPELT: N_("{path} does not exist. {hint}"),
    Table.NO_TABLES: N_("{path} is a folder without tables, but one is needed."),
    Table.PICTURE: N_(
        "{source} is a picture, not a table. Give the folder that holds the photos."
    ),
    Table.OTHER_FORMAT: N_(
        "{source} is {format}, not a table. Give CSV, a workbook, or a file of R, "
        "SPSS, SAS or Stata."
    ),
    Table.UNREADABLE: N_(
        "{source} cannot be read ({cause}). Check that it is whole and not locked."
    ),
    Table.EMPTY: N_("{source} is empty."),
    Table.NO_ROWS: N_("{source} has no rows under its header."),
    Table.BAD_ARCHIVE: N_(
        "{source} cannot be opened as a workbook or a zip archive ({cause}). Save or "
        "copy it again."
    ),
    Table.NESTED_ARCHIVE: N_("{source} is an archive in an archive. Unpack it."),
    Table.NO_TABLE_IN_ARCHIVE: N_(
        "{source} holds no table. If it holds photos, unpack it and give the folder."
    ),
    Table.PASSWORD: N_(
        "{source} cannot be read, as it has a password. Unpack the archive yourself."
    ),
    Table.RARE_PACKING: N_(
        "{source} cannot be read, as it is packed in a rare way. Unpack it yourself."
    ),
    Table.UNKNOWN_ENCODING: N_(
        "{name:quote} is not an encoding. Try utf-8, cp1252 or utf-16."
    ),
    Table.NOT_TEXT: N_(
        "{source} is not readable as text. If it is a table, save it as CSV UTF-8, or "
        "name its encoding in data.encoding (--encoding)."
    ),
    Table.MIXED_ENCODING: N_(
        "{source} is not {encoding} text throughout. If it is a table, save it as CSV "
        "UTF-8, or name its encoding in data.encoding (--encoding)."
    ),
    Table.ZERO_BYTES: N_(
        "{source} holds zero bytes, so it is damaged or not a text table. Save it "
        "again as CSV or xlsx, or name its encoding in data.encoding (--encoding)."
    ),
    Table.SPARE_CELLS: Nn_(
        "{source}, row {row} has {cells} cells, but the header names {n:,} column. Put "
        "quotes around any cell that holds {separator:quote}, or set data.separator "
        "(--separator) or data.header_row (--header-row).",
        "{source}, row {row} has {cells} cells, but the header names {n:,} columns. "
        "Put quotes around any cell that holds {separator:quote}, or set "
        "data.separator (--separator) or data.header_row (--header-row).",
    ),
    Table.OPEN_QUOTE: N_(
        "{source}, row {row} has a cell that runs on, as when a quotation mark is "
        "never closed. Close or remove the mark."
    ),
    Table.EMPTY_HEADER: N_(
        "data.header_row is {row}, but that row of {source} is empty."
    ),
    Table.NO_HEADER: N_(
        "{source} seems to have no header: row {row} already holds measurements. Add a "
        "row of column names, or set data.header_row (--header-row) to 0 to call them "
        "V1, V2 and so on, or to {row} if these are their names."
    ),
    Table.SECOND_HEADER: N_(
        "{source}, row {row} is a second header, with other names or another order "
        "than the first. Arrange the rows under it in the first header's columns, and "
        "delete that row."
    ),
    Table.FLOWCAM_FIELDS: Nn_(
        "{source} begins as FlowCam's list file, but does not name the {n} field that "
        "its row 2 promises. Copy it again, or export it as CSV.",
        "{source} begins as FlowCam's list file, but does not name the {n} fields that "
        "its row 2 promises. Copy it again, or export it as CSV.",
    ),
    Table.ARFF_RELATIONAL: N_(
        "{source}, row {row} declares a relational attribute. Save the data with one "
        "plain row per specimen."
    ),
    Table.ARFF_HEADER: N_(
        "{source} begins as ARFF, but lacks @attribute or @data lines."
    ),
    Table.ARFF_SPARSE: N_(
        "{source}, row {row} is not a sparse row of attribute numbers and values."
    ),
    Table.ARFF_WIDTH: Nn_(
        "{source}, row {row} has {n} value for {attributes} attributes. Put quotes "
        "around values with spaces, and write ? for missing ones.",
        "{source}, row {row} has {n} values for {attributes} attributes. Put quotes "
        "around values with spaces, and write ? for missing ones.",
    ),
    Table.TPS_NUMBERS: Nn_(
        "{source}, line {row} holds {line:quote}, where {n} number should be. Correct "
        "it. A missing landmark is written as -1 for each coordinate.",
        "{source}, line {row} holds {line:quote}, where {n} numbers should be. "
        "Correct it. A missing landmark is written as -1 for each coordinate.",
    ),
    Table.TPS_COUNT: Nn_(
        "{source}, line {row} promises {n:,} landmark, but {found} follow. Correct "
        "that record.",
        "{source}, line {row} promises {n:,} landmarks, but {found} follow. Correct "
        "that record.",
    ),
    Table.TPS_ENDS_IN_ROW: N_(
        "{source} seems to be cut short: it ends in the middle of line {row}, after "
        "{line:quote}. Copy or save it again."
    ),
    Table.TPS_ENDS: Nn_(
        "{source} seems to be cut short: line {row} promises {n:,} point, but the "
        "file ends after {found}. Copy or save it again.",
        "{source} seems to be cut short: line {row} promises {n:,} points, but the "
        "file ends after {found}. Copy or save it again.",
    ),
    Table.TPS_EMPTY: N_("{source} has no landmarks yet. Digitise them first."),
    Table.TPS_UNLIKE: Nn_(
        "{source}, line {row} begins a specimen with {n} landmark in {dimensions} "
        "dimensions, but line {first_row} one with {first_count} in "
        "{first_dimensions}. All need the same ones: write -1 -1 for a landmark that "
        "is missing.",
        "{source}, line {row} begins a specimen with {n} landmarks in {dimensions} "
        "dimensions, but line {first_row} one with {first_count} in "
        "{first_dimensions}. All need the same ones: write -1 -1 for a landmark that "
        "is missing.",
    ),
    Table.BAD_PARQUET: N_(
        "{source} is a damaged Parquet file ({cause}). Save or copy it again."
    ),
    Table.BAD_WORKBOOK: N_(
        "{source} cannot be opened as a workbook ({cause}). If it is damaged or locked "
        "with a password, save the table again as xlsx or CSV."
    ),
    Table.LONG_DURATION: N_(
        "{source}, sheet {sheet:quote}, row {row} has a number too large for its "
        "format as a duration, such as [h]:mm. Give that cell the format General."
    ),
    Table.BAD_R_FILE: N_(
        "{source} cannot be read as an R file ({cause}). In R, save the data frame "
        "alone with saveRDS()."
    ),
    Table.NO_DATA_FRAME: N_(
        "{source} holds no data frame. In R, put the specimens in one, a row for each, "
        "and save that with saveRDS()."
    ),
    Table.R_UNLIKE_SHAPES: N_(
        "The shapes in {source} have different numbers of points, so they are no "
        "landmarks. In R, give them equally many, or save their measurements as a data "
        "frame."
    ),
    Table.R_NAME_TWICE: N_(
        "{source} has a data frame in which two columns have one name. Rename one in "
        "R, and save it again."
    ),
    Table.BAD_PACKAGE_FILE: N_(
        "{source} cannot be read as {form} ({cause}). Save it again, or name its "
        "encoding in data.encoding (--encoding)."
    ),
    Table.CUT_RECORD: N_(
        "{source} cannot be read as {form}: it ends before its last row does, so rows "
        "may be missing. Copy or save it again."
    ),
    Table.NO_SUCH_SHEET: N_(
        "data.sheet is {name:quote}, but {source} has no such sheet. {hint}"
    ),
    Table.NO_SUCH_FRAME: N_(
        "data.sheet is {name:quote}, but {source} has no such data frame. {hint}"
    ),
    Table.WHICH_SHEET: N_(
        "{source} has tables in the sheets {names:quote}. Name the one to read in "
        "data.sheet (--sheet), or give all to put them one under another."
    ),
    Table.WHICH_FRAME: N_(
        "{source} has tables in the data frames {names:quote}. Name the one to read in "
        "data.sheet (--sheet), or give all to put them one under another."
    ),
    Table.FAULT_IN_PART: N_("{fault} {question}"),
    Table.UNLIKE_TABLES: N_(
        "The tables of {source} have different columns, as {one:quote} and "
        "{other:quote} do. Give them the same header, or give one of them."
    ),
    Table.MANY_COLUMNS: N_(
        "{source} has {columns:,} columns, and the limit is {most:,}. Each specimen "
        "must be a row; if it is, save fewer columns."
    ),
    Table.MANY_ROWS: N_(
        "{source} is past the limit of {rows:,} rows or {cells:,} cells. Compare "
        "methods on a sample of it; `kotilo predict` takes any length."
    ),
    Table.MANY_EMPTY_ROWS: N_(
        "{source} is past the limit of {most:,} rows that are empty or hold no "
        "specimen. Delete them."
    ),
    Table.MANY_FILES: N_(
        "{source} holds {files:,} tables, and the limit is {most:,}. Join them into "
        "fewer files."
    ),
    Table.MANY_CATEGORIES: N_(
        "With a column for each value of its categories, {source} is past the limit of "
        "{most:,} cells. Leave out {column:quote}, which has {values:,} values, or "
        "join its rare ones."
    ),
    Table.LONG_LINE: N_(
        "{source} has a line of over {most:,} characters, which is the limit. Each "
        "specimen must be a row of its own."
    ),
    Table.LONG_TPS: N_(
        "{source} is past the limit of {most:,} lines for a TPS file. Save the "
        "landmarks as CSV, in columns x1, y1, x2 and so on."
    ),
    Table.LARGE_FILE: N_(
        "{source} unpacks to over {gigabytes} GB, the limit for its format. Save the "
        "table as CSV or Parquet."
    ),
    Table.LARGE_ARCHIVE: N_(
        "The tables of {source} unpack to over {gigabytes} GB, which is the limit. "
        "Unpack it, and give the table that is needed."
    ),
    Table.LARGE_WORKBOOK: N_(
        "{source} is past the limit for workbooks: {most:,} cells up to a sheet's last "
        "one, and 1 GB unpacked. Save the table as CSV."
    ),
    Table.NO_COLUMN: N_("{source} has no column {name:quote}. {hints:sentences}"),
    Table.NO_NAMED_COLUMN: N_(
        "{setting} names {name:quote}, but {source} has no such column. "
        "{hints:sentences}"
    ),
    Table.ONE_COLUMN: N_(
        "It was read as one column: set data.separator (--separator)."
    ),
    Table.AMBIGUOUS_COLUMN: N_(
        "{name:quote} may mean any of the columns {columns:quote} in {source}. Spell "
        "it exactly, or rename the others."
    ),
    Table.LACKS_FEATURES: Nn_(
        "{source} lacks {n:,} column that the model needs: {names:quote}. Add or "
        "rename it.",
        "{source} lacks {n:,} columns that the model needs: {names:quote}. Add or "
        "rename them.",
    ),
    Table.LACKS_FEATURES_LIKE: N_(
        "{lack} For {name:quote}: did you mean {close:quote}?"
    ),
    Table.NOT_A_NUMBER: N_(
        "{place} holds {cell:quote}, which is not a plain number. {remedy}"
    ),
    Table.NOT_NUMBERS: N_(
        "{place} holds {cell:quote}, which is not a plain number. See also {others}. "
        "{remedy}"
    ),
    Table.YES_OR_NO: N_("{place} holds {cell:quote}. Write yes or no."),
    Table.CORRECT_THE_CELL: N_(
        "Correct the cell, or empty it if the value is missing."
    ),
    Table.DOUBTFUL_NUMBER: N_("{place} holds {cell:quote}. {why}"),
    Table.OTHER_MARK: N_("But data.decimal is {setting}. Correct one of them."),
    Table.UNCLEAR_MARK: N_(
        "The {mark:quote} may mark decimals or thousands. Set data.decimal (--decimal) "
        "to the decimal mark: point or comma."
    ),
    Table.UNCLEAR_ND: N_(
        "{place} holds {cell:quote}. If that means not detected, put it in "
        "data.undetected, to be read as 0. If it means not determined, put it in "
        "data.missing."
    ),
    TableOutput.UNKNOWN_SUFFIX: N_("{path} must end in {suffixes:or}."),
    TableOutput.IS_INPUT: N_("--out {path} is an input. Name another file."),
    TableOutput.EXISTS: N_(
        "{path} already exists, and may hold your corrections. Name another file, or "
        "add --overwrite."
    ),
    TableOutput.LARGE_SHEET: N_(
        "Excel holds at most {rows:,} rows and {columns:,} columns. Write .csv or "
        ".parquet."
    ),
    TableOutput.LONG_CELL: N_(
        "Row {row:,} of the output has {length:,} characters in the column "
        "{column:quote}, and a cell in Excel holds at most {most:,}. Write .csv or "
        ".parquet."
    ),
    TableOutput.SEVERAL_SHEETS: N_(
        "{source} has the columns for names in the sheets {names:quote}. Hide or "
        "delete all but the one that the names belong in."
    ),
    TableOutput.BESIDE: N_("{what}: {path}"),
    TableOutput.BESIDE_IS_INPUT: N_(
        "{what}: not written, as {path} is an input. To get them, name another file "
        "with --out."
    ),
    TableOutput.REPLACE_OLD: N_(
        "{path} is from before, and does not describe {out}. Add --overwrite to "
        "replace it."
    ),
    TableOutput.DELETE_OLD: N_(
        "{path} is from before, and does not describe {out}. Delete it."
    ),
    TableNote.ENCODING: N_("{source} was read as {encoding}."),
    TableNote.ENCODING_WITH_WORD: N_(
        "{source} was read as {encoding}, which gives {word:quote}. If that is "
        "misspelt, name the encoding in data.encoding (--encoding), or save the table "
        "as CSV UTF-8."
    ),
    TableNote.OTHER_COLUMNS: N_(
        "Left out, for having other columns than the rest: {names:quote}."
    ),
    TableNote.EMPTY_PARTS: N_("Left out, for having no rows: {names:quote}."),
    TableNote.PARTIAL_COLUMNS: N_("Not in every table: {columns}."),
    TableNote.SOME_SCALES: Nn_(
        "{source} gives no SCALE for {n:,} specimen. Its size is taken as missing.",
        "{source} gives no SCALE for {n:,} specimens. Their size is taken as missing.",
    ),
    TableNote.NO_SCALE: N_(
        "{source} gives no SCALE, so sizes are in the coordinates' units. If the "
        "magnification varied, put {column:quote} in data.exclude."
    ),
    TableNote.TPS_CUT: N_(
        "{source} may be cut short: its last record, from line {row}, ends sooner "
        "than all the others. Check that record, and that no specimens are missing."
    ),
    TableNote.UNEVEN_CURVES: N_(
        "The curves of {source} are left out, as their numbers of points differ "
        "between specimens. Resample them in tpsDig to use them."
    ),
    TableNote.CENSORED: N_(
        "Some values are given only as a limit, in {columns}. One under a limit, such "
        "as <0.05, is taken as half of it, <LOD and its kin as 0, and one over a limit "
        "as the limit. If the limits differ between classes, they give the class away."
    ),
    SkippedRows.RULE: N_("Skipped as a rule: {rows}."),
    SkippedRows.COMMENT: N_("Skipped as a comment: {rows}."),
    SkippedRows.HEADER: N_("Skipped as the header again: {rows}."),
    SkippedRows.TOTAL: N_("Skipped as a total or note: {rows}."),
    PartNote.SKIPPED: N_("In {part:quote}: {skipped}"),
    PartNote.SHORT: Nn_(
        "{n:,} row of {part:quote}, from row {row}, ends early. Check that no cell has "
        "slipped left.",
        "{n:,} rows of {part:quote}, from row {row}, end early. Check that no cell has "
        "slipped left.",
    ),
    TablePlace.IN_ARCHIVE: N_("{path} in {archive}"),
    TablePlace.SHEET: N_("Sheet {sheet:quote} of {source}"),
    TablePlace.PART: N_("{source}, {column} {part:quote}"),
    TablePlace.CELL: N_("{source}, row {row}, column {column:quote}"),
    TablePlace.TRAIT: N_("{source}, {column:quote} of the specimen from row {row}"),
    TablePlace.ROW_HOLDING: N_("{row} ({cell:quote})"),
    TablePlace.COLUMN_SHARE: N_("{column:quote} ({cells:,} of {rows:,})"),
    TablePlace.COLUMN_LACKING: N_("{column:quote} (not in {parts:quote})"),
    TableForm.IN_MEMORY: N_("a table in memory"),
    TableForm.TEXT: N_("text"),
    TableForm.TABS: N_("text with tabs"),
    TableForm.SEMICOLONS: N_("text with semicolons"),
    TableForm.BARS: N_("text with bars"),
    TableForm.COMMAS: N_("text with commas"),
    TableForm.SPACES: N_("text with spaces"),
    TableForm.OTHER_SEPARATOR: N_("text with {separator:quote}"),
    TableForm.NAMED: N_("{name}"),
    TableForm.WORKBOOK: N_("a workbook, sheet {sheet:quote}"),
    TableForm.ARFF: N_("Weka's ARFF"),
    TableForm.TPS: N_("a TPS file"),
    TableForm.R_FRAME: N_("an R data frame"),
    TableForm.NAMED_R_FRAME: N_("an R data frame, {name:quote}"),
    TableForm.R_LANDMARKS: N_("landmarks saved by R"),
    TableForm.SPSS: N_("an SPSS file"),
    TableForm.SAS: N_("a SAS data set"),
    TableForm.SAS_TRANSPORT: N_("a SAS transport file"),
    TableForm.STATA: N_("a Stata file"),
    TableForm.FOLDER: Nn_(
        "a folder of {n:,} file", "a folder of {n:,} files, one under another"
    ),
    TableForm.ARCHIVE: Nn_(
        "a zip archive of {n:,} file", "a zip archive of {n:,} files, one under another"
    ),
    TableForm.SHEETS: Nn_(
        "a workbook of {n:,} sheet", "a workbook of {n:,} sheets, one under another"
    ),
    TableForm.R_FRAMES: Nn_(
        "an R file of {n:,} data frame",
        "an R file of {n:,} data frames, one under another",
    ),
    TableForm.ENCODED: N_("{form}, in {encoding}"),
    TableForm.FROM_FILE: N_("{form}, from {name:quote}"),
    TableForm.NO_HEADER: N_("{form}, without a header"),
    TableForm.HEADER_ROW: N_("{form}, header in row {row}"),
    TableForm.UNITS: N_("{form}, with a row of units or types"),
    TableForm.TWO_HEADER_ROWS: N_("{form}, header in two rows"),
    TableForm.DECIMAL_COMMAS: N_("{form}, decimal commas"),
    TableForm.PDF: N_("a PDF document"),
    TableForm.WEB_PAGE: N_("a web page"),
    TableForm.OTHER_ARCHIVE: N_("a {program} archive"),
    TableForm.EMPTY_ARCHIVE: N_("an empty archive"),
}
