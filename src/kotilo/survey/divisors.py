"""A sample's fraction, volume or area, as people name and write them."""

import re
import unicodedata
from collections.abc import Mapping

import numpy as np
import pyarrow as pa

from kotilo.core.errors import UserError
from kotilo.survey.codes import Sampled
from kotilo.tables.numbers import parse
from kotilo.tables.table import CellTable

UNIT = re.compile(r"([cdmµ]?l|lit(re|er)s?|[cdm]?m\^?[23²³]|ha)[)\]]?")
PERCENT = re.compile(r"%[)\]]?")
RATIO = re.compile(r"(\d+) ?[/:⁄] ?([1-9]\d*)")
DATE = re.compile(r"\d{4}-\d\d-\d\d|\d+[-. ]+[^\W\d]{3,}|\d+:\d\d:\d\d")
# The columns of a table of samples that need no option, less any unit in their names.
USUAL_NAMES = {"fraction": ("fraction",), "amount": ("volume", "area")}
# Past these sizes, by quantity and unit, a column may as well describe the whole lake.
LARGEST_SAMPLE = {
    ("area", ""): 1,
    ("area", "m"): 100,
    ("area", "ha"): 0,
    ("volume", ""): 10_000,
    ("volume", "m"): 10_000,
}


def _quantity_and_unit(column: str) -> list[str]:
    return re.split(r"[\s_.,(\[]+", column.casefold(), maxsplit=1)


def is_usual(column: str, kind: str) -> bool:
    word, *unit = _quantity_and_unit(column)
    units = PERCENT if kind == "fraction" else UNIT
    return word in USUAL_NAMES[kind] and all(map(units.fullmatch, unit))


def may_be_the_sites(table: CellTable, column: str) -> bool:
    quantity, *unit = _quantity_and_unit(column)
    letters = "".join(filter(str.isalpha, "".join(unit)))
    largest = LARGEST_SAMPLE.get((quantity, letters), np.inf)
    return bool((table.numbers(column).values > largest).any())


def fraction(
    text: str, table: CellTable, column: str, at: Mapping[str, object]
) -> float:
    """Read each cell by itself, since people mix 1/4, 25% and 0.25."""
    if DATE.match(text):
        raise UserError(Sampled.DATE(**at))
    if ratio := RATIO.fullmatch(unicodedata.normalize("NFKC", text)):
        value = int(ratio[1]) / int(ratio[2])
    else:
        value = parse(pa.array([text]), table.notation).values[0]
        if "%" in column and "%" not in text and value > 0:
            # A spreadsheet stores the cell that it shows as 25% as 0.25.
            if not (table.numbers(column).values > 1).any():
                raise UserError(Sampled.SHARE_OR_PERCENT(**at))
            value /= 100
    if not 0 < value <= 1:
        raise UserError(Sampled.BAD_FRACTION(**at))
    return float(value)
