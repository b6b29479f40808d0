"""Taxa, dates and places, sizes, what the archives lack, and photos from Python."""

from kotilo.photos.codes import GivenPhotos
from kotilo.present.language import N_, Nn_
from kotilo.specimens.codes import Taxon
from kotilo.survey.codes import Archive, Event, Sampled, Size

MESSAGES = {
    GivenPhotos.NO_FILE: N_("There is no photo {path}."),
    GivenPhotos.NO_IMAGE: N_(
        "Photo {number} is no image. Give a path, a PIL image, or an array of height "
        "by width, with or without colours, of 8-bit values or of numbers from 0 to 1."
    ),
    Taxon.NO_CLASSES: N_(
        "{source} has no column 'class', only {columns:quote}. A table of taxa has a "
        "row for each class, and a column for each rank."
    ),
    Taxon.BLANK: N_("{place} is empty. Write the class that this row describes."),
    Taxon.REPEATED: N_(
        "{place} holds {name:quote} again, with other taxa. Keep one of its rows."
    ),
    Taxon.TWO_PARENTS: N_(
        "{place} puts {taxon:quote} in {here:quote}, but an earlier row puts it in "
        "{earlier:quote}. Correct one of them. If two taxa share the name, add their "
        "authors to it."
    ),
    Taxon.BAD_APHIA_ID: N_(
        "{place} holds {cell:quote}, which is no AphiaID. Write the taxon's number in "
        "WoRMS, or leave the cell empty."
    ),
    Taxon.BAD_COEFFICIENTS: N_(
        "{place} lacks a usable number. Mass is a × length to the power b, so give an "
        "a above 0 and a b between 0 and 10, or neither. Convert a published ln a to "
        "a."
    ),
    Taxon.NO_UNITS: N_(
        "{source} has the coefficients a and b, but does not say their units. Add the "
        "columns 'length unit' and 'mass unit', with cells such as mm and µg."
    ),
    Taxon.BAD_UNIT: N_("{place} holds {cell:quote}. Write {units:or}."),
    Taxon.NO_ROW: Nn_(
        "{source} has no row for {classes:quote}, so it counts as a living taxon of "
        "its own at every rank. Add its row. {hint:sentences}",
        "{source} has no rows for {classes:quote}, so each counts as a living taxon of "
        "its own at every rank. Add their rows. {hint:sentences}",
    ),
    Taxon.MISSPELT: N_("Is its {row:quote} meant to be {name:quote}?"),
    Taxon.NO_TABLE: N_("--rank needs a table of taxa. Give one with --taxa."),
    Taxon.NO_RANK: N_("{source} has no rank {rank:quote}. {advice}"),
    Taxon.NO_RANKS: N_("Add a column for it."),
    Event.BAD_DATE: N_(
        "{place} holds {cell:quote}, which is no date. Write it as 2025-06-30, "
        "30.6.2025 or 30 June 2025."
    ),
    Event.TWO_ORDERS: N_(
        "In {source}, the column {column:quote} has both {cells:quote}, so some of its "
        "dates begin with the day and some with the month. Write them all one way, "
        "such as 2025-06-30."
    ),
    Event.WHICH_ORDER: N_(
        "{place} holds {cell:quote}, and no other date shows whether the day or the "
        "month comes first. Set survey.dates to `day first` or `month first`."
    ),
    Event.DAY_FIRST: N_(
        "Dates such as {cell:quote} are read with the day first. If the month is "
        "first, set survey.dates to `month first`."
    ),
    Event.BAD_LATITUDE: N_(
        "{place} holds {cell:quote}, which is no latitude. Write degrees from -90 to "
        "90, as in 61.5 or 61°30'N. Convert grid coordinates first."
    ),
    Event.BAD_LONGITUDE: N_(
        "{place} holds {cell:quote}, which is no longitude. Write degrees from -180 to "
        "180, as in 23.75 or 23°45'E. Convert grid coordinates first."
    ),
    Event.NO_DEPTH_UNIT: N_(
        "In {source}, the column {column:quote} has no unit. If it is in metres, add "
        "(m) to its name."
    ),
    Size.BAD_SCALE: N_(
        "The scale {given:quote} is no length. Write a pixel's size with its unit, as "
        "in 10.6 µm, or just mm or µm if the measurements are in that."
    ),
    Size.NO_SUCH_BATCH: N_(
        "survey.scale names {name:quote}, but no batch is called that. {advice}"
    ),
    Size.BAD_PIXEL: N_(
        "{place} holds {cell:quote}, which is no scale. Write a size above 0, with a "
        "unit such as µm in the cell or in the column's name."
    ),
    Size.NO_PIXEL_UNIT: N_(
        "There are no sizes or biovolumes, as the column {column:quote} of {source} "
        "does not say its unit. Add (µm) or (mm) to its name, or give the size of a "
        "pixel as survey.scale or --scale."
    ),
    Size.NO_SCALE: N_(
        "There are no sizes or biovolumes, as the scale is not known for every "
        "specimen. Give the size of a pixel, such as 10.6 µm, as survey.scale or "
        "--scale, or in a column 'pixel size' of the table of samples."
    ),
    Size.NO_COLUMNS: N_(
        "There are no sizes or biovolumes, as no column is called Area, Major, Feret "
        "or Length."
    ),
    Size.UNSIZED: Nn_(
        "{n:,} specimen lacks a size, and adds nothing to the totals of that size.",
        "{n:,} specimens lack a size, and add nothing to the totals of that size.",
    ),
    Size.NO_MASS: N_(
        "{source} has no a and b for {classes:quote}. There is no biomass for these, "
        "or for any taxon or total that includes them."
    ),
    Size.TOTALS: N_("Biovolume and biomass"),
    Sampled.NOT_EMPTY: N_(
        "{place} says that {sample:quote} is empty, but there are specimens from it. "
        "Clear the cell, or correct their sample."
    ),
    Sampled.GROUPED: N_("The samples of {source} are added up by {columns:quote}."),
    Sampled.NO_GROUP: N_("{place} is empty, so its sample is in no group. Fill it in."),
    Archive.NO_DETAILS: N_(
        "The data set has no {names:or}. Give them under survey.archive in the study."
    ),
    Archive.NO_DATE: Nn_(
        "{n:,} sample has no date: {names:quote}. Give it in a column 'date' of the "
        "table of samples.",
        "{n:,} samples have no date: {names:quote}. Give them in a column 'date' of "
        "the table of samples.",
    ),
    Archive.NO_PLACE: Nn_(
        "{n:,} sample has no coordinates: {names:quote}. Give them in the columns "
        "'latitude' and 'longitude' of the table of samples.",
        "{n:,} samples have no coordinates: {names:quote}. Give them in the columns "
        "'latitude' and 'longitude' of the table of samples.",
    ),
    Archive.NO_NAME: N_(
        "There is no scientific name for {names:quote}. OBIS needs one, also beside an "
        "AphiaID: give it in a column 'scientific name' of the table of taxa. For what "
        "is not living, write no in a column 'living'."
    ),
    Archive.NO_IDENTIFIER: N_(
        "There is no identifier for {names:quote}. OBIS needs one from WoRMS: give it "
        "in a column 'AphiaID' of the table of taxa."
    ),
    Archive.NO_UNIT: N_(
        "The archive has no densities for {names:quote}, as their volume or area has "
        "no known unit. Add that to the column's name, as in 'volume (l)'."
    ),
    Archive.NO_PERSON: Nn_(
        "Nothing says who named {n:,} specimen, so it adds no one to identifiedBy.",
        "Nothing says who named {n:,} specimens, so they add no one to identifiedBy.",
    ),
    Archive.NOT_LIVING: N_("Left out, as not living: {names:quote}."),
    Archive.NO_OUTLINE: Nn_(
        "EcoTaxa's archive leaves out {n:,} row that could not be measured: {names}.",
        "EcoTaxa's archive leaves out {n:,} rows that could not be measured: {names}.",
    ),
    Archive.NO_IMAGES: N_(
        "The rows of {names:quote} have no pictures, as they came in tables. EcoTaxa "
        "takes such rows only to update objects that it already has."
    ),
}
