"""Finding the tables in a folder by their names."""

import os
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from kotilo.wording import vocabulary

SUFFIXES = vocabulary(
    ".csv .tsv .tab .txt .xls .xlsx .xlsm .xlsb .ods .parquet .arff .pid .lst .tps "
    ".sav .zsav .dta .sas7bdat .xpt .rds .rda .rdata .zip"
)
PACKED = (".gz", ".bz2", ".xz")
RESULTS_MARK = ".kotilo"
# Hidden files, Excel's locks, and what macOS adds to an archive.
HIDDEN = (".", "~$", "__MACOSX")


def list_tables(folder: Path) -> list[str]:
    """Return the POSIX paths of the tables at any depth, relative to the folder."""
    return sorted(filter(is_table_name, walk(folder)))


def walk(folder: Path) -> Iterator[str]:
    """Yield every file's relative path, but for hidden folders and kotilo's results."""
    seen = set()
    for root, folders, files in os.walk(folder, followlinks=True):
        inside = Path(root).relative_to(folder)
        is_results = inside.parts and RESULTS_MARK in folders + files
        if is_results or (target := Path(root).resolve()) in seen:
            folders.clear()
            continue
        seen.add(target)
        folders[:] = sorted(name for name in folders if not name.startswith(HIDDEN))
        yield from ((inside / name).as_posix() for name in sorted(files))


def is_table_name(path: str) -> bool:
    return suffix(path) in SUFFIXES and not any(
        part.startswith(HIDDEN) for part in path.split("/")
    )


def suffix(path: str) -> str:
    return _unpacked(path).suffix.lower()


def without_suffix(path: str) -> str:
    return str(_unpacked(path).with_suffix(""))


def _unpacked(path: str) -> PurePosixPath:
    named = PurePosixPath(path)
    return named.with_suffix("") if named.suffix.lower() in PACKED else named
