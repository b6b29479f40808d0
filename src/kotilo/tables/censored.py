"""Cells that give a limit, or say that nothing was detected, in place of a value."""

import re
from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow.compute as pc

from kotilo.core.errors import UserError
from kotilo.core.facts import Fact, some
from kotilo.core.text import fold
from kotilo.tables.codes import (
    Table,
    TableNote,
    TablePlace,
)
from kotilo.tables.numbers import BOUND, UNDETECTED
from kotilo.tables.table import CellTable

DOUBTFUL = r"(?i)^n[./ ]?d\.?$"


def check_undetected(table: CellTable, passed_over: Iterable[str]) -> None:
    """Ask what ND means among measurements: not detected, or not determined."""
    unwanted = set(map(fold, passed_over))
    for name in _columns_with(table, DOUBTFUL):
        read = table.numbers(name)
        words = table.cells[name].iloc[read.strays]
        is_measured = (read.values[np.isfinite(read.values)] % 1).any()
        if fold(name) in unwanted or words.empty or not is_measured:
            continue
        if words.str.contains(DOUBTFUL).all():
            raise UserError(
                Table.UNCLEAR_ND(
                    place=table.where(read.strays[0], name), cell=words.iloc[0]
                )
            )


def censored_notes(table: CellTable) -> list[Fact]:
    words = ["(?i:" + re.escape(word) + ")" for word in table.notation.undetected]
    pattern = f"{BOUND}|^(?:{'|'.join([UNDETECTED, *words])})$"
    found = [
        TablePlace.COLUMN_SHARE(column=name, cells=censored, rows=len(table))
        for name in _columns_with(table, pattern)
        if (censored := table.numbers(name).censored)
    ]
    return [TableNote.CENSORED(columns=some(found))] if found else []


def _columns_with(table: CellTable, pattern: str) -> Iterator[str]:
    for name in table.cells.select_dtypes(exclude=np.float64):
        cells = table.column(name)
        # Digits sort before < and letters, which spares most columns the search.
        if (pc.max(cells).as_py() or "") < "<":
            continue
        if pc.any(pc.match_substring_regex(cells, pattern)).as_py():
            yield name
