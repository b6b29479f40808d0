"""What is said of a table's columns, labels and groups."""

from kotilo.present.language import N_, Nn_
from kotilo.specimens.codes import (
    Arranging,
    ColumnReason,
    Dataset,
    Entry,
    Feature,
    Grouping,
    Label,
)

MESSAGES = {
    ColumnReason.NAMED: N_("named by {setting}"),
    ColumnReason.MEASUREMENT: N_("a measurement"),
    ColumnReason.LANDMARK: N_("a landmark's coordinate, aligned"),
    ColumnReason.TRAIT: N_("a trait in words"),
    ColumnReason.GUESSED: N_("guessed: it looks like a grouping"),
    ColumnReason.SPECIMEN: N_("the photo, and a number if it has several specimens"),
    ColumnReason.DOUBTFUL: N_("in doubt: a trait, or a code"),
    ColumnReason.ID: N_("an id, a counter or free text"),
    ColumnReason.CODE: N_("a code or note that rows share"),
    ColumnReason.DATE: N_("a date or time"),
    ColumnReason.CLASS_CODE: N_("the class under another name"),
    ColumnReason.CONSTANT: N_("the same in every row"),
    ColumnReason.COPY: N_("an exact copy of {original:quote}"),
    ColumnReason.DOUBT: N_("what is doubtful about the outline"),
    ColumnReason.EMPTY: N_("empty"),
    ColumnReason.INFINITE: N_("infinite"),
    ColumnReason.EXCLUDED: N_("left out by data.exclude"),
    ColumnReason.PARTIAL: N_("not in all of the tables"),
    ColumnReason.NOT_LISTED: N_("not in data.features"),
    ColumnReason.METADATA: N_("metadata"),
    ColumnReason.INSTRUMENT: N_("the instrument's bookkeeping"),
    ColumnReason.SAMPLING: N_("the program's record of the sampling, not the specimen"),
    ColumnReason.POSITION: N_("position or direction in the photo"),
    ColumnReason.PLACE: N_("the place of sampling"),
    ColumnReason.PHOTO: N_("the photo; its specimens stay on one side of a split"),
    ColumnReason.ROW_NAMES: N_("row names"),
    ColumnReason.UNNAMED: N_("has no name"),
    Entry.NAME: N_("{name:quote}"),
    Entry.COUNTED: N_("{name:quote} ({n:,})"),
    Entry.WITH_ROWS: Nn_("{name:quote} ({n:,} row)", "{name:quote} ({n:,} rows)"),
    Entry.WITH_VALUES: Nn_("{name:quote} ({n} value)", "{name:quote} ({n} values)"),
    Entry.WITH_REASON: N_("{name:quote} ({reason})"),
    Entry.PAIR: N_("{first} and {second}"),
    Entry.ALIKE: N_("{first} ≈ {second}"),
    Entry.VALUE: N_("{value:g} in {column:quote}"),
    Entry.VALUE_IN_ROW: N_("{value:g} in {column:quote} (row {row})"),
    Entry.RENAMED: N_("{column:quote} as {name:quote}"),
    Entry.SENTENCES: N_("{said:sentences}"),
    Arranging.CLASS_FROM: N_("Each {origin:quote} names its specimens' class."),
    Arranging.CLASS_FROM_PARTIAL: N_(
        "Each {origin:quote} names its specimens' class. Left out, as their gaps would "
        "give it away: {columns:quote}."
    ),
    Arranging.RENAMED: N_("Columns taken by their former names: {pairs}."),
    Arranging.SECOND_IMAGES: Nn_(
        "{n:,} row is a further image of an object, which is taken only once.",
        "{n:,} rows are further images of objects, which are taken only once.",
    ),
    Arranging.TWO_COLUMNS: N_("name two or more different columns, or give false"),
    Arranging.NO_PART_PATTERN: N_(
        "{part:quote} is no number, range such as 1..2, or regular expression ({cause})"
    ),
    Arranging.PART_OF_NOTHING: N_(
        "data.{role}_part takes a part of a name, but data.{role} (--{role}) does not "
        "say from which column."
    ),
    Arranging.NO_SUCH_PART: N_(
        "data.{role}_part is {part:quote}, but no name in column {column:quote} of "
        "{source} has such a part."
    ),
    Arranging.NAME_PART: N_("{said:sentences}"),
    Arranging.PART: N_("{name:quote} is a part of each name in {column:quote}."),
    Arranging.PART_AS: N_(
        "{name:quote} is a part of each name in {column:quote}, as {part:quote} is of "
        "{whole:quote}."
    ),
    Arranging.PART_LACKING: Nn_(
        "It is not in {n:,} name, such as {example:quote}.",
        "It is not in {n:,} names, such as {example:quote}.",
    ),
    Arranging.PART_OFFER: Nn_(
        "To take {cut:quote} from {name:quote} ({n:,} class), give --label {column} "
        "--set data.label_part={part}.",
        "To take {cut:quote} from {name:quote} ({n:,} classes), give --label {column} "
        "--set data.label_part={part}.",
    ),
    Arranging.LONG: Nn_(
        "{source} has a row per measurement, named in {column:quote}. Its {rows:,} "
        "rows were joined into {n:,} specimen. {more:sentences}",
        "{source} has a row per measurement, named in {column:quote}. Its {rows:,} "
        "rows were joined into {n:,} specimens. {more:sentences}",
    ),
    Arranging.VARYING: N_("Left out, as they vary within a specimen: {columns:quote}."),
    Arranging.NOT_LONG: N_("If each row is a specimen, set data.long to false."),
    Arranging.NO_TRAITS: N_(
        "data.long is true, but {source} shows no column of measurements' names. Name "
        "it and the column of values, as in [trait, value]."
    ),
    Arranging.NO_TRAIT: N_(
        "{where} is empty, so its value is of no measurement. Name it, or delete the "
        "row. {otherwise}"
    ),
    Arranging.NO_MEASUREMENT: N_("Skipped as no measurement: {rows}."),
    Arranging.TWO_UNITS: N_(
        "{where} holds {cell:quote}, but an earlier row of the same measurement holds "
        "{first:quote}. Convert the values."
    ),
    Arranging.TWO_CLASSES: N_(
        "{where} holds {cell:quote}, but an earlier row of the same specimen holds "
        "{first:quote}. Correct the class or the id."
    ),
    Arranging.MEASURED_TWICE: N_(
        "{where} gives {trait:quote} again after row {first}, and no column tells the "
        "two apart. In a table with a row per measurement, a column must name each "
        "specimen, and another number any repeats. {otherwise}"
    ),
    Arranging.ALIGNED: N_(
        "Columns {first:quote} to {last:quote} are {landmarks} landmarks. They are "
        "aligned by Procrustes to the mean shape of each split's training rows. To use "
        "them as they are, set data.landmarks to false."
    ),
    Arranging.MIRRORED: Nn_(
        "Turned over, as mirror images of the rest: {n:,} specimen, the first in row "
        "{row}. If handedness tells the classes apart, as a shell's coiling may, give "
        "it a column of its own.",
        "Turned over, as mirror images of the rest: {n:,} specimens, the first in row "
        "{row}. If handedness tells the classes apart, as a shell's coiling may, give "
        "it a column of its own.",
    ),
    Arranging.NO_SHAPE: N_(
        "Columns {first:quote} to {last:quote} are named as landmarks are, but show no "
        "common shape, so they are not aligned. If they are landmarks, set "
        "data.landmarks to true."
    ),
    Arranging.NO_LANDMARKS: N_(
        "data.landmarks is true, but {source} has no columns such as x1, y1, x2, y2, "
        "x3 and y3. List the columns there instead."
    ),
    Arranging.FEW_LANDMARKS: Nn_(
        "data.landmarks names {n:,} column, but needs an x and a y for each of three "
        "landmarks or more, in the order x, y, x, y.",
        "data.landmarks names {n:,} columns, but needs an x and a y for each of three "
        "landmarks or more, in the order x, y, x, y.",
    ),
    Arranging.NONE_WHOLE: N_(
        "No specimen of {source} has all of its {landmarks} landmarks. Put the columns "
        "of those that are mostly missing in data.exclude."
    ),
    Arranging.MEND_LANDMARK: N_(
        "Correct the cell, or empty it if the landmark is missing."
    ),
    Label.NOT_NAMED: N_(
        "Name the column of {source} that holds each specimen's class, in data.label "
        "(--label)."
    ),
    Label.LIKELY: N_("Likely columns: {columns}."),
    Label.IS_MEASUREMENT: N_(
        "data.label names {column:quote}, which looks like a measurement, not a class: "
        "it has {values:,} different values in {rows:,} rows of {source}."
    ),
    Label.IS_ID: N_(
        "data.label names {column:quote}, which looks like an id or a measurement, not "
        "a class: it has {values:,} different values in {rows:,} rows of {source}."
    ),
    Label.SIDE_BY_SIDE: N_(
        "{source} has two different columns {column:quote}, as tables side by side do. "
        "Put one table under the other, so that each row is one specimen. If it is "
        "already, put {second:quote} in data.exclude."
    ),
    Label.UNVALIDATED: Nn_(
        "Set aside: {n:,} row that nobody has validated in EcoTaxa "
        "(data.validated_only).",
        "Set aside: {n:,} rows that nobody has validated in EcoTaxa "
        "(data.validated_only).",
    ),
    Label.EMPTY: Nn_(
        "Set aside: {n:,} row with no label.", "Set aside: {n:,} rows with no label."
    ),
    Label.STAND_INS: Nn_(
        "Set aside: {n:,} row with no label or {words:quote} (data.unlabelled).",
        "Set aside: {n:,} rows with no label or {words:quote} (data.unlabelled).",
    ),
    Label.NA_IS_CLASS: Nn_(
        "'NA' ({n:,} row) is taken as a class, as other labels are of its kind. If it "
        "means no label, set data.unlabelled to NA.",
        "'NA' ({n:,} rows) is taken as a class, as other labels are of its kind. If "
        "it means no label, set data.unlabelled to NA.",
    ),
    Label.SPACING: N_(
        "Read as {usual:quote}: {others}, differing only in spacing or a full stop."
    ),
    Label.CASE: N_(
        "Read as {usual:quote}: {others}, differing only in letter case "
        "(data.letter_case)."
    ),
    Label.WHICH_CASE: N_(
        "Column {column:quote} of {source} has the labels {labels}, which differ only "
        "in letter case. Set data.letter_case to same if they are one class, or to "
        "different if they are not, as with genotypes."
    ),
    Label.UNKNOWN: N_(
        "Column {column:quote} of {source} has no label {name:quote}, which {setting} "
        "names. {advice}"
    ),
    Label.MERGED: N_("Merged into {name:quote}: {members:quote} (data.merge)."),
    Label.MERGED_NAMELESS: N_("data.merge has a class without a name. Give it one."),
    Label.MERGED_TWICE: N_(
        "data.merge puts {member:quote} into both {first:quote} and {second:quote}. "
        "Keep one."
    ),
    Label.LEFT_OUT: Nn_(
        "Set aside: {n:,} row of {classes:quote} (data.leave_out).",
        "Set aside: {n:,} rows of {classes:quote} (data.leave_out).",
    ),
    Label.SMALL: N_(
        "Set aside: {classes}, with fewer than {least} specimens (data.smallest_class)."
    ),
    Label.UNMEASURED: Nn_(
        "Set aside: {n:,} row with no measurement ({rows}).",
        "Set aside: {n:,} rows with no measurement ({rows}).",
    ),
    Label.THEN_SMALL: N_(
        "That leaves too few of {classes:quote} (data.smallest_class)."
    ),
    Label.FEW_MEASURED: N_("{source} has under two measured classes. {why}"),
    Label.NO_CLASS: N_(
        "Column {column:quote} of {source} leaves no class, but two are needed to "
        "compare classifiers."
    ),
    Label.ONE_CLASS: N_(
        "Column {column:quote} of {source} leaves only the class {name:quote}, but two "
        "are needed to compare classifiers."
    ),
    Label.FILL_DOWN: N_(
        "If a name stands only on its block's first row, fill it down."
    ),
    Label.TOO_MANY: N_(
        "Column {column:quote} of {source} has {classes:,} classes, and the limit is "
        "{limit:,}. Check data.label, or raise data.smallest_class."
    ),
    Label.VAGUE: N_(
        "Taken as classes, though they may mean no label: {classes:quote}. If so, list "
        "them in data.unlabelled."
    ),
    Label.SPELT_ALIKE: N_(
        "Separate classes, though spelt nearly alike: {pairs:semicolons}. If they are "
        "one, join them in data.merge."
    ),
    Grouping.GUESSED: N_(
        "{column:quote} looks like a grouping, of {groups:,} groups. Specimens of a "
        "group tend to be alike, which flatters random splits, so methods are ranked "
        "with each group kept on one side. To split at random, set data.guess_group to "
        "false."
    ),
    Grouping.UNUSED: N_("Not used, but like a grouping: {column:quote}. {scores}"),
    Grouping.CONFOUNDED: N_(
        "{column:quote} looks like a grouping, but most classes lie within a single "
        "group of it. A classifier may be recognising the group rather than the class; "
        "only specimens from more groups can tell."
    ),
    Grouping.ONLY_TWO: N_(
        "{column:quote} looks like a grouping, but two groups are too few to rank "
        "methods by. To test each on the other, name it in data.group."
    ),
    Grouping.ONLY_ONE: N_(
        "data.group names {column:quote}, but all specimens of {source} are in one "
        "group of it. Training and testing need a group each: name another column, or "
        "none."
    ),
    Grouping.FEW: N_("With {groups} groups, the error on new ones is known roughly."),
    Grouping.FILLED_DOWN: Nn_(
        "{column:quote} seems to be written once for each block, so its {n:,} empty "
        "cell took the value above.",
        "{column:quote} seems to be written once for each block, so its {n:,} empty "
        "cells took the value above.",
    ),
    Grouping.PREFIX: N_(
        "The start of {column:quote}, such as {example:quote}, seems to name a sample, "
        "a specimen or a photo."
    ),
    Grouping.RESTARTS: N_(
        "{column:quote} starts again in each class, so its {values:,} values are "
        "{groups:,} groups. If a value means the same in every class, name the column "
        "in data.group and set data.guess_group to false."
    ),
    Grouping.BLANK: Nn_(
        "{n:,} row without {column:quote} is one group.",
        "{n:,} rows without {column:quote} are one group.",
    ),
    Grouping.LINKED: N_(
        "Copies or shared photos link the groups of {column:quote} into {units:,}."
    ),
    Grouping.ALL_LINKED: N_(
        "Copies, shared photos and groups link all rows of {source}, so nothing is "
        "left to test on. Remove the copies, or set data.keep_copies_together to false."
    ),
    Grouping.CLASS_IN_ONE: N_(
        "Class and group are confounded: all specimens of {classes:quote} come from "
        "one group of {column:quote}. {outcome}"
    ),
    Grouping.CLASS_LINKED: N_(
        "Class and group are confounded: all specimens of {classes:quote} are linked "
        "by copies or a photo. {outcome}"
    ),
    Grouping.NEVER_TRAINED: N_(
        "Such a class is never trained on when it is tested, so it counts as wrong. "
        "Collect it more widely, or put it in data.leave_out."
    ),
    Grouping.COPIES: Nn_(
        "{n:,} row repeats another's measurements, all or most of them exactly, as "
        "{rows} do. {outcome}",
        "{n:,} rows repeat another's measurements, all or most of them exactly, as "
        "{rows} do. {outcome}",
    ),
    Grouping.TOGETHER: N_("Copies stay on one side of every split."),
    Grouping.APART: N_(
        "As data.keep_copies_together is false, copies may train and test."
    ),
    Grouping.TURNED: N_(
        "{rows:,} photos look like turned, flipped or resaved copies of another, as "
        "{first:quote} and {second:quote} do. They stay on one side of every split."
    ),
    Grouping.REPEATS: N_(
        "{rows:,} rows are nearly copies of another, as rows {first} and {second} are, "
        "like repeated measurements of a specimen. They stay on one side of every "
        "split, but less alike repeats would be missed and flatter the errors. Name "
        "the specimen's column in data.group. If they are separate specimens after "
        "all, set data.guess_group to false."
    ),
    Grouping.REPEATS_UNKNOWN: N_(
        "Not checked for repeated measurements of one specimen, which takes {rows} "
        "rows and three continuous features that vary apart. If there are any, name "
        "the specimen's column in data.group."
    ),
    Grouping.REPEATS_UNWANTED: N_("Not checked for repeats, as the settings ask."),
    Feature.NONE: N_(
        "{source} has no column to classify by. Add columns of measurements."
    ),
    Feature.NONE_USED: N_(
        "{source} has no column to classify by. Left out: {columns}. To use one, name "
        "it in data.include."
    ),
    Feature.ALSO_NAMED: N_(
        "{setting} makes {column:quote} a feature, but data.{other} names it too. "
        "Remove it from one of them."
    ),
    Feature.MADE_DATES: Nn_(
        "{where} holds the date {cell:quote}, and so on in {n:,} cell ({rows}). {why}",
        "{where} holds the date {cell:quote}, and so on in {n:,} cells ({rows}). {why}",
    ),
    Feature.WHY_DATES: N_(
        "A spreadsheet that expects decimal commas makes dates of numbers such as 1.4, "
        "and the other way round. Import the original again with the right decimal "
        "mark. If these are true dates, put the column in data.exclude."
    ),
    Feature.MEND_CELL: N_(
        "Correct or empty the cell. If such words mean missing, list them in "
        "data.missing; if the column is no measurement, put it in data.exclude or "
        "data.categorical."
    ),
    Feature.MANY_TEXTS: N_(
        "Column {column:quote} of {source} has {texts:,} different texts, but a "
        "category may have {limit:,}. Leave it out of the features."
    ),
    Feature.INFINITE: N_(
        "{column:quote} is infinite in {rows}, and is taken as missing."
    ),
    Feature.DOUBTFUL: N_(
        "{doubt} {choice} {scores} Use that setting if it is a trait; {setting} "
        "confirms a code."
    ),
    Feature.TRAIT_OR_CODE: N_(
        "{columns:quote} may be a trait of the specimen, or a code such as a site or a "
        "catalogue number."
    ),
    Feature.TRAIT_OR_CLASS: N_(
        "{columns:quote} may be a trait of the specimen, or the class under another "
        "name."
    ),
    Feature.TRAIT_OR_SITE: N_(
        "The same throughout each class, sample or run of rows: {columns:quote}. That "
        "may be a trait of the specimen, or a record of the site or the sampling."
    ),
    Feature.TRAIT_OR_POSITION: N_(
        "{columns:quote} may be a trait of the specimen, or its position in the photo."
    ),
    Feature.TRAIT_OR_SESSION: N_(
        "Far better than the measurements at telling the classes apart: "
        "{columns:quote}. That may be a trait of the specimen, or a record of who "
        "measured it and how."
    ),
    Feature.TRAIT_OR_PERSON: N_(
        "Goes closely with the class: {columns:quote}. That may be a trait of the "
        "specimen, or a record of who measured it or where."
    ),
    Feature.TRAIT_OR_SETTING: N_(
        "Differs between the classes, but far less than the measurements within them: "
        "{columns:quote}. That may be a trait of the specimen, or a setting such as "
        "the scale."
    ),
    Feature.TAKEN_FOR_TRAIT: N_(
        "Taken for a trait of the specimen, though it alone tells much of the class: "
        "{columns:quote}. If that records who measured it or how, put it in "
        "data.exclude."
    ),
    Feature.SAFER_AS_GROUP: N_("To be safe it is the group."),
    Feature.SAFER_LEFT_OUT: N_("To be safe it is left out."),
    Feature.SCORES_DIFFER: N_(
        "A quick forest misnames {ours:.0%} as it is, and {theirs:.0%} with --set "
        "{setting}."
    ),
    Feature.SCORES_ALIKE: N_(
        "A quick forest misnames {ours:.0%} as it is, and {theirs:.0%} with --set "
        "{setting}, which is within noise."
    ),
    Feature.CLASS_CODE: N_(
        "Left out for giving the class away, by its name or by one value for each "
        "class: {columns:quote}. If that is a true trait, put it in data.include."
    ),
    Feature.GIVEAWAY: N_(
        "The class can be read from one feature alone: {columns:quote}. If that was "
        "recorded from the class, or separately for each class, put it in data.exclude."
    ),
    Feature.CONFLICTS: N_(
        "{rows:,} rows have the same features as a row of another class, as {example} "
        "do. No method can tell them apart: check their labels, or measure more."
    ),
    Feature.MISSING: N_(
        "Missing values are filled in from training rows only: {columns}."
    ),
    Feature.MISSING_BY_CLASS: N_(
        "Missing for nearly all of one class and none of another: {columns:quote}. The "
        "gap itself gives the class away; unless new specimens will have the same "
        "gaps, put such a column in data.exclude."
    ),
    Feature.MISSING_CODE: N_(
        "Far from all other values, like a code for missing: {values}. If it is one, "
        "list it in data.missing."
    ),
    Feature.SLIP: N_(
        "Over five times off the usual values: {values}. They are used as they are; "
        "check for a lost decimal mark, or a 0 that means missing."
    ),
    Feature.NEAR_IDENTICAL: N_(
        "Near-identical features (rank correlation of {least} or more): {sets}. All "
        "are used, but their separate effects cannot be told apart."
    ),
    Feature.NOT_COMPARED: N_(
        "Not checked: whether features after the first {most:,} repeat others."
    ),
    Feature.OUTNUMBER: N_(
        "There are fewer specimens ({specimens:,}) than features ({features:,}). Some "
        "features will separate the classes by chance, and which method wins is "
        "uncertain."
    ),
    Dataset.NO_ROWS: N_("{source} has no rows."),
    Dataset.TWO_ROLES: N_(
        "data.{first} and data.{second} both name {column:quote}. They must be "
        "different columns."
    ),
    Dataset.LEFT_OUT: N_("Columns left out: {columns}."),
    Dataset.LEFT_OUT_IN_DOUBT: N_("Left out as in doubt: {columns}."),
    Dataset.SHORT_ROWS: N_(
        "Fewer cells than the header names: {rows}. The last columns are taken as "
        "empty there; check that no cell has slipped left."
    ),
    Dataset.REPEATED_NAME: N_(
        "Several columns are named {names:quote}. Later ones are called {second:quote} "
        "and so on."
    ),
    Dataset.PIXEL_SIZES: N_(
        "The size of a pixel differs between specimens: {column:quote} is {sizes:g}. "
        "Sizes in pixels cannot then be compared, so convert them to one unit. If they "
        "are in one already, put that column in data.exclude."
    ),
    Dataset.OTHER_PIXEL_SIZE: N_(
        "{source} has another pixel size than the training specimens: {column:quote} "
        "is {sizes:g}, against {known:g}. Sizes in pixels cannot be compared, so the "
        "model's accuracy does not hold for those rows. Give all tables' sizes in one "
        "unit, and train with that column in data.exclude."
    ),
    Dataset.NOT_TAUGHT: Nn_(
        "{why} {n:,} named row is left out of training.",
        "{why} {n:,} named rows are left out of training.",
    ),
    Dataset.METADATA_OF_TABLE: N_(
        "data.metadata is joined to photos, but data.path is a table."
    ),
    Dataset.ONLY_NAMES: N_(
        "{source} is from `kotilo label`, and holds names but no measurements. Give "
        "the folder of photos, and this file as --metadata, with --label name."
    ),
    Dataset.UNOPENED: N_(
        "No photo was opened, so the measurements are not checked. Some may prove "
        "constant or repeated, as the colours of grey photos do. To see the outlines: "
        "kotilo measure PHOTOS --out measured.csv --sheets sheets"
    ),
    Dataset.BACKGROUND: N_(
        "From the photos' corner colour and size alone, {both:.0%} are named "
        "correctly, and from the colour alone {colour:.0%}. Guessing would get "
        "{chance:.0%}, with all classes weighted alike."
    ),
    Dataset.BACKGROUND_TELLS: N_(
        "The background gives much away. {scores} The methods may have learnt how each "
        "class was photographed, and would then err more on photos taken another way. "
        "Test the model on such photos, or photograph all classes alike."
    ),
    Dataset.COMPRESSION_TELLS: N_(
        "The classes' photos were saved in different ways. From the file's format and "
        "JPEG quality alone, {found:.0%} are named correctly, where guessing would get "
        "{chance:.0%}. The methods may have learnt the traces that saving leaves, and "
        "would then err more on other photos. Save all classes alike, from the "
        "originals."
    ),
    Dataset.NO_NAMES: N_(
        "{source} has no person's name for any of these photos. Name some with `kotilo "
        "label`, and give both commands the same folder and the same --set photos.… "
        "options."
    ),
    Dataset.NAMES_LOST: N_("Named in {source}, but not among the photos: {ids:quote}."),
}
