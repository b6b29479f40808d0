"""Writing a table of any length as CSV, xlsx or Parquet, whole or not at all."""

import re
from argparse import Namespace
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from kotilo.errors import UserError
from kotilo.store.drafts import drafted

EXCEL_ROWS = 1_048_575
# As a number these lose nothing, unlike the codes 007 and 1.10.
PLAIN_NUMBER = re.compile(r"(?!.{16})-?(0|[1-9][0-9]*)(\.0|\.[0-9]*[1-9])?")


def checked_target(options: Namespace, *inputs: str | None) -> Path:
    """Return --out, if writing it loses nothing that the user did not give up."""
    target = Path(options.out)
    if target.suffix.lower() not in WRITERS:
        raise UserError(f"--out {target} must end in {', '.join(WRITERS)}.")
    if not target.exists():
        return target
    if any(name and Path(name).exists() and target.samefile(name) for name in inputs):
        raise UserError(f"--out {target} is an input. Name another file.")
    if not options.overwrite:
        raise UserError(
            f"{target} already exists, and may hold your corrections. Name another "
            "file, or add --overwrite."
        )
    return target


def write(target: Path, parts: Iterable[pd.DataFrame]) -> None:
    try:
        with drafted(target) as draft:
            WRITERS[target.suffix.lower()](draft, parts)
    except OSError as error:
        raise UserError(
            f"Cannot write {target}: {error.strerror or error}. Close it if it is "
            "open, or name another file."
        ) from None


def _csv(path: Path, parts: Iterable[pd.DataFrame]) -> None:
    from pyarrow import csv

    with path.open("wb") as file:
        for number, part in enumerate(parts):
            table = pa.Table.from_pandas(part, preserve_index=False)
            csv.write_csv(table, file, csv.WriteOptions(include_header=number == 0))


def _parquet(path: Path, parts: Iterable[pd.DataFrame]) -> None:
    import pyarrow.parquet as pq

    tables = (pa.Table.from_pandas(part, preserve_index=False) for part in parts)
    first = next(tables)
    with pq.ParquetWriter(path, first.schema) as writer:
        writer.write_table(first)
        for table in tables:
            writer.write_table(table.cast(first.schema))


def _excel(path: Path, parts: Iterable[pd.DataFrame]) -> None:
    from xlsxwriter import Workbook

    with Workbook(path, {"constant_memory": True}) as book:
        sheet, row = book.add_worksheet(), 0
        sheet.add_write_handler(str, _write_text)
        sheet.freeze_panes(1, 1)
        for part in parts:
            if row == 0:
                sheet.set_column(0, part.shape[1] - 1, 14)
                sheet.write_row(0, 0, list(part), book.add_format({"bold": True}))
            if row + len(part) > EXCEL_ROWS:
                raise UserError(
                    f"Excel holds at most {EXCEL_ROWS:,} rows. Write .csv or .parquet."
                )
            cells = part.astype(object).where(part.notna() & (part != ""), None)
            for values in cells.itertuples(index=False, name=None):
                row += 1
                sheet.write_row(row, 0, values)
            sheet.autofilter(0, 0, row, part.shape[1] - 1)


def _write_text(sheet: Any, row: int, column: int, text: str, *style: Any) -> int:
    """Write text as text, never as a formula or a link, but a plain number as one."""
    if row > 0 and PLAIN_NUMBER.fullmatch(text):
        return int(sheet.write_number(row, column, float(text), *style))
    return int(sheet.write_string(row, column, text, *style))


WRITERS: dict[str, Callable[[Path, Iterable[pd.DataFrame]], None]] = {
    ".csv": _csv,
    ".xlsx": _excel,
    ".parquet": _parquet,
}
