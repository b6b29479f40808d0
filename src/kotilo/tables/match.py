"""Finding a table's columns and labels, however they are spelt."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from kotilo.core.errors import UserError, closest, nearest
from kotilo.core.facts import Fact, some, some_rows
from kotilo.core.text import as_saved, caseless_key, fold, label_key, tidy
from kotilo.tables.codes import (
    Table,
    TablePlace,
)
from kotilo.tables.numbers import Numbers, to_text
from kotilo.tables.table import CellTable

NO_VALUE = ("NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "?")
"""What programs and people write in a text column for a value that is not known."""
ANSWERS = dict.fromkeys(["yes", "y", "true", "1", "x", "kyllä", "k", "tosi"], True)
ANSWERS |= dict.fromkeys(["no", "n", "false", "0", "ei", "e", "epätosi"], False)


def find_column(table: CellTable, name: str) -> str | None:
    """Return the table's own name for a column, ignoring case and spacing."""
    if tidy(name) in table.cells.columns:
        return tidy(name)
    return _only(table, name, table.names_by_fold.get(fold(name), []))


def need_column(table: CellTable, name: str, setting: str | Fact | None = None) -> str:
    """Return the table's own name for a column, which a setting may have named."""
    if (found := find_column(table, name)) is None:
        hints = [nearest(name, table.names)]
        if len(table.names) == 1:
            hints.append(Table.ONE_COLUMN())
        code = Table.NO_NAMED_COLUMN if setting else Table.NO_COLUMN
        raise UserError(
            code(setting=setting, name=name, source=table.source, hints=hints)
        )
    return found


def text_column(table: CellTable, name: str) -> pd.Series:
    """Return a column as tidy text, with "" for empty cells."""
    codes, values = coded_text(table, need_column(table, name))
    return pd.Series(values.take(codes).to_pandas(), name=name)


def yes_or_no(table: CellTable, name: str, if_blank: bool) -> np.ndarray:
    cells = text_column(table, name)
    answers = cells.str.casefold().map(ANSWERS | {"": if_blank})
    for row in np.flatnonzero(answers.isna())[:1]:
        raise UserError(Table.YES_OR_NO(place=table.where(row, name), cell=cells[row]))
    return answers.to_numpy(bool)


def coded_text(table: CellTable, name: str) -> tuple[np.ndarray, pa.Array]:
    """Return each row's code, and the distinct tidy texts in order of appearance."""
    cells = table.column(name)
    coded = (
        to_text(cells) if isinstance(cells, np.ndarray) else cells
    ).dictionary_encode()
    values = _spelt_alike(coded.dictionary.cast(pa.string())).dictionary_encode()
    return values.indices.to_numpy()[coded.indices.to_numpy()], values.dictionary


def spelling(text: str) -> str:
    """Return a label from the settings as it would be if it stood in a table."""
    return _spelt_alike(pa.array([text], pa.string()))[0].as_py()


def category_column(table: CellTable, name: str) -> pd.Categorical:
    """Return a column as categories in sorted order, with NaN for missing."""
    codes, values = coded_text(table, name)
    texts = pd.Series(values.to_pylist())
    is_missing = texts.isin(["", *NO_VALUE, *table.notation.missing])
    return pd.Categorical(texts.mask(is_missing)).take(codes)


def checked_values(
    table: CellTable, name: str, read: Numbers, remedy: Fact
) -> np.ndarray:
    """Return a column's numbers, or say which of its cells is not one."""
    if len(read.strays):
        cells = table.cells[name]
        row, *others = read.strays
        more = some_rows(
            TablePlace.ROW_HOLDING(row=place, cell=cell)
            for place, cell in zip(
                table.places[others], cells.iloc[others], strict=True
            )
        )
        code = Table.NOT_NUMBERS if others else Table.NOT_A_NUMBER
        place = table.where(row, name)
        raise UserError(
            code(place=place, cell=cells.iloc[row], others=more, remedy=remedy)
        )
    if read.doubt:
        row, why = read.doubt
        place, cell = table.where(row, name), table.cells[name].iloc[row]
        raise UserError(Table.DOUBTFUL_NUMBER(place=place, cell=cell, why=why))
    return read.values


def match_features(table: CellTable, features: Mapping[str, str]) -> pd.DataFrame:
    """Return each "number" or "category" for every row. Infinities become missing."""
    # A column that is one feature's by its exact name cannot stand in for another.
    spare: dict[str, list[str]] = {}
    for name in table.names:
        if name not in features:
            spare.setdefault(fold(name), []).append(name)
    found = {
        name: name
        if name in table.cells.columns
        else _only(table, name, spare.pop(fold(name), []))
        for name in features
    }
    if absent := [name for name, column in found.items() if column is None]:
        close = closest(absent[0], [name for same in spare.values() for name in same])
        lack = Table.LACKS_FEATURES(
            source=table.source, n=len(absent), names=some(absent, 200)
        )
        if close:
            lack = Table.LACKS_FEATURES_LIKE(lack=lack, name=absent[0], close=close)
        raise UserError(lack)
    columns: dict[str, np.ndarray | pd.Categorical] = {}
    for name, column in found.items():
        assert column is not None
        if features[name] == "category":
            columns[name] = category_column(table, column)
        else:
            remedy = Table.CORRECT_THE_CELL()
            values = checked_values(table, column, table.numbers(column), remedy)
            columns[name] = np.where(np.isinf(values), np.nan, values)
    return pd.DataFrame(columns, index=pd.RangeIndex(len(table)))


def match_labels(
    texts: pd.Series, classes: Iterable[str], merge: Mapping[str, Sequence[str]]
) -> pd.Series:
    """Map spellings and merged names onto the classes; NA and its kin become ""."""
    known = {label_key(name): name for name in classes}
    for name, members in merge.items():
        target = known.get(label_key(spelling(name)), spelling(name))
        known |= {label_key(spelling(member)): target for member in members}
    by_case: dict[str, set[str]] = {}
    for key, name in known.items():
        for loosely in {key.casefold(), as_saved(key).casefold()}:
            by_case.setdefault(loosely, set()).add(name)

    def matched(text: str) -> str:
        text = spelling(text)
        if label_key(text) in known:
            return known[label_key(text)]
        if text in NO_VALUE:
            return ""
        alike = by_case.get(caseless_key(text)) or by_case.get(as_saved(text), set())
        return next(iter(alike)) if len(alike) == 1 else text

    texts = texts.astype("string").fillna("").astype(str)
    return texts.map({text: matched(text) for text in texts.unique()})


def _only(table: CellTable, name: str, alike: list[str]) -> str | None:
    if len(alike) > 1:
        raise UserError(
            Table.AMBIGUOUS_COLUMN(name=name, columns=some(alike), source=table.source)
        )
    return alike[0] if alike else None


def _spelt_alike(texts: pa.Array) -> pa.Array:
    """Tidy the texts, and write 1.0 and True as a spreadsheet would."""
    untidy = pc.match_substring_regex(texts, r"[^ -~]|  |^ | $")
    tidied = [tidy(text) for text in texts.filter(untidy).to_pylist()]
    texts = pc.replace_with_mask(texts, untidy, pa.array(tidied, pa.string()))
    texts = pc.replace_substring_regex(texts, r"^(-?(?:0|[1-9]\d*))[.,]00?$", r"\1")
    is_truth = pc.is_in(texts, pa.array(["True", "true", "False", "false"]))
    return pc.if_else(is_truth, pc.ascii_upper(texts), texts)
