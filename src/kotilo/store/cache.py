"""A cached step is a folder of Parquet files, which appears whole or not at all."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from kotilo.data.meaning.specimens import Profile, Specimens

if TYPE_CHECKING:
    import pandas as pd

CONTENTS = ".contents.json"


def contents(folder: Path) -> list[str]:
    """Return the files that a step wrote, relative to its folder."""
    return list(json.loads((folder / CONTENTS).read_text()))


def is_whole(folder: Path) -> bool:
    return (folder / CONTENTS).exists() and all(
        (folder / name).exists() for name in contents(folder)
    )


def write(folder: Path, tables: "Mapping[str, pd.DataFrame]") -> None:
    for name, table in tables.items():
        table.to_parquet(folder / f"{name}.parquet", index=False)


def read(folder: str | Path, name: str) -> "pd.DataFrame":
    # Planning imports this module, and must not wait for pandas.
    import pyarrow.parquet as pq

    return pq.ParquetFile(Path(folder) / f"{name}.parquet").read().to_pandas()


def read_joined(folders: Iterable[str | Path], name: str) -> "pd.DataFrame":
    import pandas as pd

    return pd.concat([read(folder, name) for folder in folders], ignore_index=True)


def read_all(folder: str | Path) -> "dict[str, pd.DataFrame]":
    return {p.stem: read(folder, p.stem) for p in Path(folder).glob("*.parquet")}


def write_specimens(folder: Path, specimens: Specimens) -> None:
    write(folder, {"features": specimens.features, "rows": specimens.rows})
    (folder / "profile.json").write_text(specimens.profile.model_dump_json(), "utf-8")


def read_specimens(folder: str | Path) -> Specimens:
    profile = Profile.model_validate_json((Path(folder) / "profile.json").read_bytes())
    return Specimens(read(folder, "features"), read(folder, "rows"), profile)
