"""A predictions file read back, with the names that a person has given in it."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from kotilo.data.match import find_column, text_column
from kotilo.data.table import Table

ADDED = ("id", "predicted", "probability", "review", "reason", "corrected")
PROBABILITY_OF = "p_"
# An input column is renamed with this where its name is one of the added ones.
INPUT = " (input)"


@dataclass(frozen=True)
class Reviewed:
    table: Table
    """The columns that were given to `predict`."""
    ids: pd.Series | None
    """None unless this is a predictions file."""
    names: pd.Series
    """The class that a person gave each row, or ""."""


def read_back(table: Table) -> Reviewed:
    """Take a name from `corrected`, or from a `predicted` that was typed over."""
    found = {name: find_column(table, name) for name in ADDED}
    names = pd.Series("", index=range(len(table)))
    if found["corrected"]:
        names = text_column(table, "corrected")
    if not (found["predicted"] and found["probability"] and found["review"]):
        return Reviewed(table, None, names)

    predicted = text_column(table, "predicted")
    # They follow `corrected`, and end where the input's own columns begin.
    start = max(table.names.index(name) for name in found.values() if name) + 1
    chances, total = {}, np.zeros(len(table))
    for name in table.names[start:]:
        if not name.startswith(PROBABILITY_OF):
            break
        values = table.numbers(name).values
        if np.nanmax(total + values, initial=0) > 1.05:
            break
        chances[name], total = values, total + values
    if chances:
        highest = np.max(list(chances.values()), axis=0)
        as_written = np.zeros(len(table), dtype=bool)
        for name, values in chances.items():
            as_written |= (PROBABILITY_OF + predicted == name) & (values >= highest)
        names = names.where((names != "") | as_written, predicted)

    ids = (
        text_column(table, "id") if found["id"] else pd.Series(table.places.astype(str))
    )
    cells = table.cells.drop(columns=[*filter(None, found.values()), *chances])
    cells = cells.rename(columns=lambda name: name.removesuffix(INPUT))
    return Reviewed(replace(table, cells=cells), ids, names)
