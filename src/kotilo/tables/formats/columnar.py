"""Parquet files and data frames, whose columns have types."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from kotilo.core.errors import UserError
from kotilo.core.facts import Fact
from kotilo.tables import limits
from kotilo.tables.codes import (
    Table,
    TableForm,
)
from kotilo.tables.formats.block import CellBlock, trimmed, unique_names
from kotilo.tables.formats.file import TableFile

BLOCK_CELLS = 1_000_000


def read_parquet(file: TableFile) -> Iterator[CellBlock]:
    import pyarrow.parquet

    try:
        with (
            file.open() as stream,
            pyarrow.parquet.ParquetFile(
                stream, buffer_size=2**16, pre_buffer=False
            ) as parquet,
        ):
            names = unique_names(parquet.schema_arrow.names)
            limits.check_size(file.name, 0, len(names))
            place, form = 1, TableForm.NAMED(name="Parquet")
            rows = max(BLOCK_CELLS // max(len(names), 1), 1000)
            for batch in parquet.iter_batches(rows, use_threads=False):
                places = np.arange(place, place + len(batch))
                yield CellBlock(names, list(map(_cells, batch.columns)), places, form)
                place += len(batch)
    except pa.ArrowException as error:
        raise UserError(Table.BAD_PARQUET(source=file.name, cause=error)) from None


def store_frame(frame: pd.DataFrame, path: Path) -> None:
    """Write a data frame of any types as Parquet, leaving out its index."""
    import pyarrow.parquet as pq

    columns = [as_arrow(column) for _, column in frame.items()]
    pq.write_table(pa.table(columns, names=list(map(str, frame.columns))), path)


def as_arrow(series: pd.Series) -> pa.Array:
    try:
        cells = pa.array(series, from_pandas=True)
    except (pa.ArrowException, OverflowError):  # Numbers mixed with words.
        cells = pa.array(series.astype("string"), from_pandas=True)
    return cells.combine_chunks() if isinstance(cells, pa.ChunkedArray) else cells


def read_frame(frame: pd.DataFrame, form: Fact) -> CellBlock:
    columns = [_cells(as_arrow(series)) for _, series in frame.items()]
    names = unique_names(list(map(str, frame.columns)))
    return CellBlock(names, columns, np.arange(1, len(frame) + 1), form)


def with_value_labels(codes: pd.Series, labels: Mapping[Any, str]) -> pd.Series:
    """Put labels in the place of codes, unless few have one, as a scale's ends do."""
    used = codes.dropna().unique()
    if 2 * sum(code in labels for code in used) <= len(used):
        return codes
    names = {code: labels.get(code, str(code).removesuffix(".0")) for code in used}
    return codes.map(names).astype("string")


def _cells(cells: pa.Array) -> pa.Array | np.ndarray:
    if pa.types.is_dictionary(cells.type):
        cells = cells.dictionary_decode()
    kind = cells.type
    if pa.types.is_float32(kind) or pa.types.is_decimal(kind):
        cells = cells.cast(pa.string())  # So that 5.1 stays 5.1, not 5.0999999.
    if pa.types.is_floating(kind) or pa.types.is_decimal(kind):
        return cells.cast(pa.float64()).to_numpy(zero_copy_only=False)
    if pa.types.is_integer(kind):
        values = cells.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)
        if not (np.abs(values) >= 2**53).any():  # Longer ids would lose digits.
            return values
    if pa.types.is_nested(kind) or "binary" in str(kind) or "extension" in str(kind):
        text = [
            cell.decode(errors="replace") if isinstance(cell, bytes) else str(cell)
            for cell in cells.drop_null().to_pylist()
        ]
        blank = pa.nulls(len(cells), pa.string())
        cells = pc.replace_with_mask(
            blank, cells.is_valid(), pa.array(text, pa.string())
        )
    text = trimmed(cells.cast(pa.string()))
    if pa.types.is_timestamp(kind):
        return pc.replace_substring_regex(text, r"( 00:00:00)?(\.0+)?$", "")
    return text
