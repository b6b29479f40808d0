"""The column `reason` of a predictions file. Its words are a format: never reword."""

from functools import lru_cache

import numpy as np
import pandas as pd

from kotilo.core.facts import Fact
from kotilo.survey.codes import Reason

Reasons = tuple[Fact, ...]
"""One row's. A reason that has the value `cell` is written as that."""

CELLS = {
    Reason.UNSURE: "unsure",
    Reason.OUT_OF_REACH: "the wanted accuracy is out of reach",
    Reason.UNLIKE: "unlike the training specimens",
    Reason.SHIFTED: "too many of its batch are unusual",
    Reason.OTHER_UNITS: "other units in {columns}",
    Reason.WILD: "far from all training values in {columns}",
    Reason.MISSING: "measurements are missing",
    Reason.EMPTY: "no measurements",
    Reason.OUTLINE: "doubtful outline: {doubts}",
    Reason.MAGNIFICATION: "its batch is at another magnification",
    Reason.SPOT_CHECK: "spot check",
}


@lru_cache(1000)
def as_cell(reasons: Reasons) -> str:
    return "; ".join(r["cell"] if "cell" in r.values else _written(r) for r in reasons)


@lru_cache(1000)
def from_cell(cell: str) -> Reasons:
    return tuple(_code(part)(cell=part) for part in cell.split("; ") if part)


def having(cells: np.ndarray | pd.Series, *reasons: Reason) -> np.ndarray:
    """Return which cells have any of these reasons."""
    codes, distinct = pd.factorize(cells)
    has = [any(r.code in reasons for r in from_cell(cell)) for cell in distinct]
    return np.array(has, bool)[codes]


def with_reason(cells: np.ndarray, reason: Fact, is_first: bool = False) -> np.ndarray:
    codes, distinct = pd.factorize(cells)
    more = (
        (reason, *own) if is_first else (*own, reason)
        for own in map(from_cell, distinct)
    )
    return np.array(list(map(as_cell, more)), object)[codes]


def _written(reason: Fact) -> str:
    names = reason["columns"] if "columns" in reason.values else [""]
    *first, last = (f"{n['n']:,} more" if isinstance(n, Fact) else n for n in names)
    return CELLS[Reason(reason.code)].format(
        columns=f"{', '.join(first)} and {last}" if first else last,
        doubts=str(reason.values.get("doubts")).replace(";", ","),
    )


def _code(part: str) -> Reason:
    for code, cell in CELLS.items():
        start, has_values, _ = cell.partition("{")
        if part.startswith(start) if has_values else part == cell:
            return code
    return Reason.OTHER
