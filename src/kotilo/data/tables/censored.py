"""Saying where a table gives a limit in place of a value."""

import numpy as np
import pyarrow.compute as pc

from kotilo.data.tables.formats.block import Note
from kotilo.data.tables.numbers import BOUND, UNDETECTED
from kotilo.data.tables.table import CellTable
from kotilo.wording import join, quote


def censored_notes(table: CellTable) -> list[Note]:
    found = []
    for name in table.names:
        cells = table.column(name)
        # Digits sort before <, which spares most columns the search.
        if isinstance(cells, np.ndarray) or (pc.max(cells).as_py() or "") < "<":
            continue
        has_any = pc.any(pc.match_substring_regex(cells, f"{BOUND}|^{UNDETECTED}$"))
        if has_any.as_py() and (censored := table.numbers(name).censored):
            found.append(f"{quote(name)} ({censored:,} of {len(table):,})")
    if not found:
        return []
    text = (
        f"Some values are given only as a limit, in {join(found)}. One under a limit, "
        "such as <0.05, is taken as half of it, <LOD and its kin as 0, and one over a "
        "limit as the limit. If the limits differ between classes, they give the class "
        "away."
    )
    return [Note("censored", text)]
