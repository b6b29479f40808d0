"""Naming and counting new specimens."""

from kotilo.present.language import N_, Nn_
from kotilo.survey.codes import Counted, NewData, Reason, Sampled

MESSAGES = {
    Reason.UNSURE: N_("unsure"),
    Reason.OUT_OF_REACH: N_("the wanted accuracy is out of reach"),
    Reason.UNLIKE: N_("unlike the training specimens"),
    Reason.SHIFTED: N_("too many of its batch are unusual"),
    Reason.OTHER_UNITS: N_("other units"),
    Reason.WILD: N_("far from all training values"),
    Reason.MISSING: N_("measurements are missing"),
    Reason.EMPTY: N_("no measurements"),
    Reason.OUTLINE: N_("doubtful outline"),
    Reason.MAGNIFICATION: N_("its batch is at another magnification"),
    Reason.SPOT_CHECK: N_("spot check"),
    Reason.OTHER: N_("{cell}"),
    NewData.BAD_ACCURACY: N_("--accuracy {given} is no number. Write 0.99 or 99%."),
    NewData.SHEETS_OF_TABLE: N_(
        "--sheets draws photos, but {path} is no folder of them."
    ),
    NewData.ALREADY_TRAINED: N_(
        "A saved model is already trained. Run the study again to train another, or "
        "use the classifiers in kotilo.estimators."
    ),
    NewData.NO_TABLE: N_(
        "Give a table with a row for each specimen. For one specimen, that is "
        "frame.iloc[[0]]."
    ),
    NewData.NO_LEARNED: N_(
        "{source} has no learned features, which this model needs. Give the folder of "
        "photos itself, or a table from `kotilo measure --learned`. A model for "
        "measurements alone comes from a run with --set photos.learned=false."
    ),
    NewData.MODEL_OF_TABLE: N_(
        "{path} holds photos, but the model was trained on a table, so it does not "
        "know how to measure them. Make a table with `kotilo measure`, in the way that "
        "the training table was made, and give that."
    ),
    NewData.TYPED_OVER: N_(
        "{place} holds {cell:quote}, but the model says {own:quote}, and without the "
        "probabilities nothing shows who wrote it. Put a person's names in the column "
        "`corrected`, and delete `predicted`."
    ),
    NewData.SCORES: N_("Errors by class"),
    NewData.COMPOSITION: N_("Shares of the classes"),
    NewData.LARGER: N_("{column} (roughly {times:,.0f} times larger)"),
    NewData.SMALLER: N_("{column} (roughly {times:,.0f} times smaller)"),
    NewData.OTHER_UNITS: N_(
        "Against training, these seem to be in other units: {columns}. Unless the "
        "specimens are of a new kind, check the units of every column."
    ),
    NewData.SHIFTED: N_(
        "So many specimens are unlike the training ones that no name among them can be "
        "trusted. Check the magnification, light and units. If those are as in "
        "training, name some specimens by hand and train on them too, with --add."
    ),
    NewData.BAD_BUDGET: N_(
        "--budget {given} is no number of specimens. Write 200, or 20% of them."
    ),
    NewData.REPEATED: Nn_(
        "{n:,} row repeats a specimen, by its photo or its id and measurements. Each "
        "specimen is counted once.",
        "{n:,} rows repeat a specimen, by its photo or its id and measurements. Each "
        "specimen is counted once.",
    ),
    NewData.LABELS_STAND: Nn_(
        "{n:,} specimen already has a name in {column:quote}. It stands as yours and "
        "counts as certain, and any draw is from the others. If it is only a guess, "
        "rename that column.",
        "{n:,} specimens already have a name in {column:quote}. These stand as yours "
        "and count as certain, and any draw is from the others. If they are only "
        "guesses, rename that column.",
    ),
    NewData.LABELS_TEST: N_(
        "Every specimen has a name in {column:quote}, so those names are taken as a "
        "test of the model, and are not counted. To count them as yours, copy them to "
        "a column `corrected`."
    ),
    NewData.LABELS_OVERRULED: Nn_(
        "{n:,} name in {column:quote} is not counted, as the column `corrected` "
        "decides: {ids}. To count it, write it there.",
        "{n:,} names in {column:quote} are not counted, as the column `corrected` "
        "decides: {ids}. To count them, write them there.",
    ),
    NewData.DRAWN_ANEW: N_(
        "The file was named by another model or marked otherwise, so its draw cannot "
        "go on. Your names are kept, and the new draw is from the other specimens."
    ),
    NewData.OVER_BUDGET: N_(
        "More than the {budget:,} of --budget stay asked for, as the review of this "
        "file has begun with them."
    ),
    Counted.NEW_CLASSES: N_(
        "Counted from review, as the model does not know them: {classes:quote}."
    ),
    Counted.NO_INTERVALS: N_(
        "There are no intervals yet, as a model may err far more on a new batch than "
        "in training. Name the drawn specimens, which measures that."
    ),
    Counted.NOT_DRAWN: N_(
        "There are no intervals, as a model may err far more on a new batch than in "
        "training. To get them, run `kotilo predict`, name the specimens that it "
        "draws, and count its file. In `kotilo label`, press Check the rest."
    ),
    Counted.WAITING: Nn_(
        "Not yet reviewed: {n:,} specimen that was asked for.",
        "Not yet reviewed: {n:,} specimens that were asked for.",
    ),
    Counted.MARKED: Nn_(
        "Warning: {n:,} specimen without a person's name is marked: {reason}.",
        "Warning: {n:,} specimens without a person's name are marked: {reason}.",
    ),
    Counted.COPIES: N_(
        "The specimens of {files:quote} are all counted under an earlier file. The "
        "names that a person gave them are used."
    ),
    Counted.OF_BATCH: N_("{batch}: {note}"),
    Counted.NO_MODEL: N_(
        "{path} holds no model's names. Give the model first, as in `kotilo count "
        "results/model.kotilo {path}`."
    ),
    Counted.NO_FILE: N_(
        "Give what is to be counted after the model, as in `kotilo count {model} "
        "named.xlsx`."
    ),
    Sampled.NO_BATCH: N_(
        "The column `batch` of {source} does not list {batch:quote}. Add its samples."
    ),
    Sampled.POOLED: N_(
        "All are counted as one sample. To count the folders or files apart, name the "
        "column {column:quote} with {setting}."
    ),
    Sampled.ACROSS_FILES: N_(
        "Samples of one name are counted as one, though their rows differ in the "
        "column {column:quote}. To count them apart, name it too with {setting}."
    ),
    Sampled.SPELT_TWO_WAYS: N_(
        "The samples {samples:quote} are counted as one, as they differ only in "
        "capitals or spaces. If they are two, rename one."
    ),
    Sampled.WHICH_KEY: N_(
        "Which column of {source} names the samples, such as "
        "{sample:quote}? Call it {columns:quote}."
    ),
    Sampled.REPEATED: N_(
        "{place} repeats the sample {sample:quote}. Keep one row for each sample, or "
        "add the column that tells them apart with {setting}."
    ),
    Sampled.NO_ROW: Nn_(
        "{source} has no row for {n:,} sample: {samples:quote}. Add a row for it, or "
        "correct its spelling. The table lists {listed:quote}.",
        "{source} has no row for {n:,} samples: {samples:quote}. Add a row for each, "
        "or correct its spelling. The table lists {listed:quote}.",
    ),
    Sampled.SAME_ROW: N_(
        "The samples {samples:quote} both match {place}. Spell them alike if they are "
        "one, and else rename one."
    ),
    Sampled.NO_SPECIMENS: N_(
        "Left out, as {source} lists them but no specimen is from them: "
        "{samples:quote}. If they were empty, write yes in a column 'empty', and they "
        "count as zeros."
    ),
    Sampled.BY_COLUMN: N_("Samples are told apart by {column:quote}."),
    Sampled.BY_FOLDER: N_("Each folder of photos is counted as a sample."),
    Sampled.NO_KEY: N_(
        "{source} has no column {column:quote}, the first of {table}. Name "
        "the column that holds each specimen's sample with {setting}."
    ),
    Sampled.WHICH_DIVISOR: N_(
        "{source} has the columns {columns:quote}. Say which one the counts are "
        "divided by, with {options:or}."
    ),
    Sampled.NO_FRACTION: N_(
        "Counts are not divided by a fraction. If {source} has one, name its column "
        "with {options:or}."
    ),
    Sampled.NO_AMOUNT: N_(
        "Counts are not divided by a volume or area. If {source} has one, name its "
        "column with {options:or}."
    ),
    Sampled.MAY_BE_SITE: N_(
        "{source} has the column {column:quote}, which may be the size of the sample "
        "or of the whole site. To divide the counts by it, name it with "
        "{options:or}. If it is the site's, put that in its name, as in "
        "'Site {column}'."
    ),
    Sampled.DIVIDED: N_("Counts are divided by {column:quote} of {source}."),
    Sampled.BLANK: N_(
        "{place} names no sample for the specimen {id:quote}, so some count would be "
        "too low. Give every specimen its sample."
    ),
    Sampled.BLANK_IN_METADATA: N_(
        "{place} names no sample for the specimen {id:quote}, so some count would be "
        "too low. Give every specimen its sample in the metadata."
    ),
    Sampled.UNCLEAR_MARK: N_(
        "{place} holds {cell:quote}, which may have decimals or thousands. Add a zero "
        "to decimals, as in 1,2500, or write thousands without a mark, as in 1250."
    ),
    Sampled.MIXED_UNITS: N_(
        "{place} holds {cell:quote}, but other rows write their unit otherwise. Give "
        "all in one unit, best as plain numbers."
    ),
    Sampled.BAD_AMOUNT: N_(
        "{place} holds {cell:quote}. Give each row its sample's volume or area."
    ),
    Sampled.TWO_VALUES: N_(
        "{place} holds {cell:quote}, but an earlier row of the sample {sample:quote} "
        "has {earlier:g}. A sample has one value: correct it, or add the column that "
        "tells the samples, or a sample's sieves, apart with {setting}."
    ),
    Sampled.DATE: N_(
        "{place} holds {cell:quote}: a spreadsheet has taken a fraction for a date or "
        "time. Write it with decimals, as 0.25."
    ),
    Sampled.SHARE_OR_PERCENT: N_(
        "{place} holds {cell:quote}, which may be a share or a percentage. Take the % "
        "out of the column's name, and write a quarter as 0.25 or 25%."
    ),
    Sampled.BAD_FRACTION: N_(
        "{place} holds {cell:quote}, but a fraction is above 0 and at most 1. For a "
        "quarter of the sample write 0.25 or 1/4."
    ),
}
