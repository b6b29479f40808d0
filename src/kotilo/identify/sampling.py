"""Which sample each specimen is from, and how much water or ground that stands for."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pyarrow as pa

from kotilo.data.meaning.photo_specimens import OF_METADATA
from kotilo.data.tables.match import NO_VALUE, caseless_key, need_column, text_column
from kotilo.data.tables.numbers import is_number, parse
from kotilo.data.tables.table import CellTable
from kotilo.errors import UserError
from kotilo.identify.new_data import Part

RATIO = re.compile(r"(\d+) ?[/:⁄] ?([1-9]\d*)")
DATE = re.compile(r"\d{4}-\d\d-\d\d|\d+[-. ]+[^\W\d]{3,}|\d+:\d\d:\d\d")


@dataclass
class Sampling:
    """The columns that say how the specimens were collected, and what they held."""

    sample: Sequence[str] = ()
    fraction: str | None = None
    """The share of the sample that was photographed."""
    amount: str | None = None
    """The volume or area that the sample was taken from."""
    _spellings: dict[str, str] = field(default_factory=dict)
    _values: dict[tuple[str, str], float] = field(default_factory=dict)

    def read(self, part: Part) -> pd.Series:
        """Return each row's sample, and note each sample's fraction and amount."""
        samples = pd.Series("all", index=part.ids.index)
        for place, name in enumerate(self.sample):
            names = self._names(part, _column(part.table, name, "--sample"))
            samples = samples + " / " + names if place else names
        if self.fraction:
            column = _column(part.table, self.fraction, "--fraction")
            self._note(part.table, samples, "fraction", column)
        if self.amount:
            column = _column(part.table, self.amount, "--volume or --area")
            self._note(part.table, samples, "amount", column)
        return samples

    def effort(self, sample: str) -> float:
        """Return what the sample's counts are divided by."""
        fraction, amount = (
            self._values.get((sample, kind), 1) for kind in ("fraction", "amount")
        )
        return fraction * amount

    def _names(self, part: Part, column: str) -> pd.Series:
        names = text_column(part.table, column)
        if len(blank := np.flatnonzero(names.isin(["", *NO_VALUE]) & (names != "NA"))):
            row = blank[0]
            raise UserError(
                f"{part.table.where(row, column)} names no sample for the specimen "
                f"{part.ids[row]!r}, so some count would be too low. Give every "
                f"specimen its sample{' in the metadata' if part.photos else ''}."
            )
        usual = self._spellings
        return names.map(
            {n: usual.setdefault(caseless_key(n), n) for n in names.unique()}
        )

    def _note(
        self, table: CellTable, samples: pd.Series, kind: str, column: str
    ) -> None:
        numbers = table.numbers(column)
        cells = pd.DataFrame({"sample": samples, "text": text_column(table, column)})
        for row, sample, text in cells.drop_duplicates().itertuples():
            place = f"{table.where(row, column)} holds {text!r}"
            if kind == "fraction":
                value = _fraction(text, table, place)
            elif numbers.doubt and numbers.doubt[0] == row:
                raise UserError(f"{place}, {numbers.doubt[1]}")
            elif np.isnan(value := numbers.values[row]) and is_number(text):
                raise UserError(
                    f"{place}, but other rows write their unit otherwise. Give all in "
                    "one unit, best as plain numbers."
                )
            elif not 0 < value < np.inf:
                raise UserError(f"{place}. Give each row its sample's volume or area.")
            if not np.isclose(self._values.setdefault((sample, kind), value), value):
                raise UserError(
                    f"{place}, but an earlier row of the sample {sample!r} has "
                    f"{self._values[sample, kind]:g}. A sample has one value: correct "
                    "it, or add the column that tells the samples, or a sample's "
                    "sieves, apart with --sample."
                )


def _column(table: CellTable, name: str, option: str) -> str:
    """Prefer the metadata's column: `--area Area` never means the specimen's."""
    column = need_column(table, name, option)
    return column + OF_METADATA if column + OF_METADATA in table.names else column


def _fraction(text: str, table: CellTable, place: str) -> float:
    """Read each cell by itself, since people mix 1/4, 25% and 0.25."""
    if DATE.match(text):
        raise UserError(
            f"{place}: a spreadsheet has taken a fraction for a date or time. Write it "
            "with decimals, as 0.25."
        )
    if ratio := RATIO.fullmatch(unicodedata.normalize("NFKC", text)):
        value = int(ratio[1]) / int(ratio[2])
    else:
        value = parse(pa.array([text]), table.notation).values[0]
    if not 0 < value <= 1:
        raise UserError(
            f"{place}, but a fraction is above 0 and at most 1. For a quarter of the "
            "sample write 0.25 or 1/4."
        )
    return float(value)
