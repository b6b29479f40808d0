"""Which sample each specimen is from, and how much water or ground that stands for."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath

import numpy as np
import pandas as pd

from kotilo.core.errors import UserError
from kotilo.core.facts import Fact, some
from kotilo.core.quantities import split_unit
from kotilo.core.text import caseless_key, fold
from kotilo.specimens.photo_specimens import FOLDER, OF_METADATA
from kotilo.specimens.prepare import photo_column
from kotilo.survey import divisors
from kotilo.survey.codes import Sampled
from kotilo.survey.new_data import Part, carried
from kotilo.tables.codes import Table
from kotilo.tables.match import (
    NO_VALUE,
    find_column,
    match_labels,
    need_column,
    text_column,
    yes_or_no,
)
from kotilo.tables.numbers import is_number
from kotilo.tables.table import CellTable

BATCH, EMPTY, BETWEEN = "batch", "empty", " / "
OF_SAMPLES = " (samples)"
OF_FILES = "source file", "file"
OF_COMMAND = {
    "sample": ["--sample"],
    "fraction": ["--fraction"],
    "amount": ["--volume", "--area"],
}
OF_PYTHON = {"sample": ["sample"], "fraction": ["fraction"], "amount": ["volume"]}
OF_SURVEY = {kind: [f"survey.{name}"] for kind, (name,) in OF_PYTHON.items()}


@dataclass(frozen=True)
class Effort:
    fraction: float
    amount: float | None


@dataclass(frozen=True)
class SampleTable:
    """A row per sample: its fraction, volume, date and the like."""

    table: CellTable
    keys: list[str]
    """Its columns that name the samples."""
    names: pd.Series

    @classmethod
    def of(
        cls, table: CellTable, columns: Sequence[str], samples: pd.Series, setting: str
    ) -> "SampleTable":
        """Join by the columns of these names, or by the one that holds `samples`."""
        keys = list(filter(None, (find_column(table, name) for name in columns)))
        if len(keys) < len(columns):
            wanted = set(map(key_of, samples.unique()))
            shared = {
                name: len(wanted & set(map(key_of, text_column(table, name))))
                for name in table.names
            }
            keys = [name for name, n in shared.items() if 0 < n == max(shared.values())]
            if len(keys) != 1:
                raise UserError(
                    Sampled.WHICH_KEY(
                        source=table.source, sample=samples.iloc[0], columns=columns
                    )
                )
        return cls.by(table, keys, setting)

    @classmethod
    def by(cls, table: CellTable, keys: list[str], setting: str) -> "SampleTable":
        first, *others = (text_column(table, name) for name in keys)
        names = first.str.cat(others, sep=BETWEEN) if others else first
        names = names[first != ""]
        if len(again := names[names.map(key_of).duplicated()]):
            place = table.where(again.index[0], keys[0])
            raise UserError(
                Sampled.REPEATED(place=place, sample=again.iloc[0], setting=setting)
            )
        return cls(table, keys, names)

    def rows(self, samples: Sequence[str]) -> np.ndarray:
        """Return each sample's row."""
        found = pd.Index(self.names.map(key_of)).get_indexer(list(map(key_of, samples)))
        if lacking := list(dict.fromkeys(np.array(samples)[found < 0].tolist())):
            lists = {"samples": some(lacking), "listed": some(self.names)}
            raise UserError(
                Sampled.NO_ROW(source=self.table.source, n=len(lacking), **lists)
            )
        spelt: dict[int, str] = {}
        for sample, row in dict(zip(samples, found, strict=True)).items():
            other = spelt.setdefault(row, sample)
            if caseless_key(other) != caseless_key(sample):
                place = self.table.where(self.names.index[row], self.keys[0])
                raise UserError(Sampled.SAME_ROW(samples=[other, sample], place=place))
        return self.names.index.to_numpy()[found]

    def check_not_empty(self, samples: Sequence[str]) -> None:
        rows = self.rows(samples)
        for row in rows[declared_empty(self.table)[rows]][:1]:
            place = self.table.where(row, need_column(self.table, EMPTY))
            raise UserError(Sampled.NOT_EMPTY(place=place, sample=self.names[row]))

    def without_specimens(self, samples: set[str]) -> list[str]:
        names = self.names[~declared_empty(self.table)[self.names.index]]
        return list(names[~names.map(key_of).isin(set(map(key_of, samples)))])


def declared_empty(table: CellTable) -> np.ndarray:
    column = find_column(table, EMPTY)
    return yes_or_no(table, column, False) if column else np.zeros(len(table), bool)


def key_of(sample: str) -> str:
    """A spreadsheet saves the sample 007 as 7, and Windows writes a/b as a\\b."""
    names = (caseless_key(name) for name in sample.replace("\\", "/").split(BETWEEN))
    return BETWEEN.join(str(int(n)) if n.isdecimal() else n for n in names)


@dataclass
class Sampling:
    """The columns that say how the specimens were collected, and what they held."""

    sample: Sequence[str] = ()
    fraction: str | None = None
    """The share of the sample that was photographed."""
    amount: str | None = None
    """The volume or area that the sample was taken from."""
    table: CellTable | None = None
    """One row per sample. Its fraction and amount go before the specimens' own."""
    options: Mapping[str, list[str]] = field(default_factory=OF_COMMAND.copy)
    """What the user calls the three, for messages."""
    batch: str = ""
    by: Sequence[str] = ()
    """The table's columns by which its samples are added up, if any are."""
    _joined: SampleTable | None = None
    _samples: set[str] = field(default_factory=set)
    _spellings: dict[str, str] = field(default_factory=dict)
    _values: dict[tuple[str, str], float] = field(default_factory=dict)
    _notes: list[Fact] = field(default_factory=list)

    def for_batch(self, name: str) -> "Sampling":
        """Return one for a batch, with its own rows of a table that has `batch`."""
        table = self.table
        if table is not None and find_column(table, BATCH) and table.names[1:]:
            is_own = text_column(table, BATCH).map(key_of).isin(spellings_of(name))
            if not is_own.any():
                raise UserError(Sampled.NO_BATCH(source=table.source, batch=name))
            table = table.take(np.flatnonzero(is_own))
        return Sampling(
            self.sample, self.fraction, self.amount, table, self.options, name, self.by
        )

    def batches_in(self, part: Part) -> dict[str, np.ndarray]:
        """Return a folder's tables apart if they use one name for different samples."""
        self._find_groups(part)
        files, trial = (
            part.rows["file"],
            Sampling(self.sample, table=self.table, options=self.options),
        )
        if files.nunique() > 1 and (
            columns := self.sample or trial._usual_sample(part)
        ):
            samples = trial._names_in(part, columns)
            if (files.groupby(samples).nunique() > 1).any():
                return dict(files.groupby(files, sort=False).indices)
        return {"": np.arange(len(files))}

    def read(self, part: Part) -> pd.Series:
        """Return each row's sample, and note each sample's fraction and amount."""
        self._find_groups(part)
        self.sample = self.sample or self._usual_sample(part)
        samples = self._names_in(part, self.sample)
        if self.table is not None and not self.sample:
            samples[:] = self._as_one_sample(self.table, part)
        if self.table is not None and not self._joined:
            columns = self.sample or self.table.names[:1]
            self._joined = SampleTable.of(self.table, columns, samples, self._setting)
        if self._joined:
            self._joined.check_not_empty(samples.unique())
        self._samples.update(samples.unique())
        self._note_joined_files(part, samples)
        for kind, name in (("fraction", self.fraction), ("amount", self.amount)):
            if self._joined and (column := self._in_table(self._joined, kind, name)):
                names = samples.unique()
                rows = pd.Series(names, self._joined.rows(names))
                self._note(self._joined.table, rows, kind, column)
            elif name:
                column = _column(part.table, name, "/".join(self.options[kind]))
                self._note(part.table, samples, kind, column)
        return samples

    @property
    def keys(self) -> list[str]:
        """The columns by which the table was joined."""
        return self._joined.keys if self._joined else []

    def rows_for(self, samples: Sequence[str]) -> CellTable | None:
        """Return the table's row for each."""
        joined = self._joined
        return joined.table.take(joined.rows(samples)) if joined else None

    @property
    def unit(self) -> str:
        """That of the volume or area, if its column's name has one."""
        listed = () if self.table is None else self.table.names
        usual = (name for name in listed if divisors.is_usual(name, "amount"))
        return split_unit(self.amount or next(usual, ""))[1]

    def as_read(self, keys: list[str], by: Sequence[str]) -> "Sampling":
        """Return it with its table joined and grouped as an earlier reading found."""
        joined = (
            SampleTable.by(self.table, keys, self._setting)
            if self.table and keys
            else None
        )
        return replace(self, by=by, _joined=joined)

    def of_empty(
        self, batches: Sequence[str], keys: list[str]
    ) -> Iterator[tuple["Sampling", list[str]]]:
        """Yield, batch by batch, the samples that the table declares empty."""
        if self.table is None:
            return
        table = self.table.take(np.flatnonzero(declared_empty(self.table)))
        keys = keys or [name for name in table.names if fold(name) != BATCH][:1]
        cells = pd.Series(batches[0] if len(batches) == 1 else "", range(len(table)))
        if find_column(table, BATCH):
            cells = text_column(table, BATCH)
        known = {key: batch for batch in batches for key in spellings_of(batch)}
        for cell, rows in cells.groupby(cells, sort=False).indices.items():
            batch = known.get(key_of(cell), cell)
            own = Sampling(
                (), self.fraction, self.amount, table, self.options, batch, self.by
            )
            own._joined = joined = SampleTable.by(table.take(rows), keys, self._setting)
            for kind, name in (("fraction", self.fraction), ("amount", self.amount)):
                if column := own._in_table(joined, kind, name):
                    # Nothing of nothing is nothing, whatever the fraction.
                    is_given = (text_column(joined.table, column) != "") | (
                        kind == "amount"
                    )
                    own._note(joined.table, joined.names[is_given], kind, column)
                elif name and kind == "amount":
                    need_column(table, name, "/".join(self.options[kind]))
            for name in joined.names if self.fraction or own._values else ():
                own._values.setdefault((name, "fraction"), 1)
            yield own, list(joined.names)

    def groups(self, samples: Sequence[str]) -> pd.Series:
        """Return the name of each sample's group."""
        table = self.rows_for(samples)
        assert table is not None
        cells = pd.DataFrame({name: text_column(table, name) for name in self.by})
        for name, column in cells.items():
            for row in np.flatnonzero(column == "")[:1]:
                raise UserError(Sampled.NO_GROUP(place=table.where(row, str(name))))
        return cells.agg(BETWEEN.join, axis=1)

    def efforts(self) -> dict[str, Effort]:
        values = self._values
        return {
            sample: Effort(
                values.get((sample, "fraction"), 1), values.get((sample, "amount"))
            )
            for sample, _ in values
        }

    @property
    def listed(self) -> list[str]:
        """The samples of which the table of samples expects specimens in this batch."""
        return self._joined.without_specimens(set()) if self._joined else []

    @staticmethod
    def notes(batches: Sequence["Sampling"]) -> list[Fact]:
        """Return what was guessed, and the listed samples that no batch has."""
        notes = list(dict.fromkeys(note for own in batches for note in own._notes))
        seen = {sample for own in batches for sample in own._samples}
        tables = [own._joined for own in batches if own._joined]
        empty = dict.fromkeys(
            s for table in tables for s in table.without_specimens(seen)
        )
        if empty:
            source = tables[0].table.source
            notes.append(Sampled.NO_SPECIMENS(source=source, samples=some(empty)))
        return notes

    def described(self, counts: pd.DataFrame) -> pd.DataFrame:
        """Add the other columns of the table of samples."""
        if not (joined := self._joined):
            return counts
        rows, taken = joined.rows(counts["sample"]), set(map(fold, counts))
        keys = [*joined.keys] if len(joined.keys) == 1 else []
        keys.append(find_column(joined.table, BATCH) or "")
        added = {
            name + (OF_SAMPLES if fold(name) in taken else ""): carried(
                joined.table, name
            )
            for name in joined.table.names
            if name not in keys
        }
        return counts.join(pd.DataFrame(added).reindex(rows).set_axis(counts.index))

    @property
    def _setting(self) -> str:
        return self.options["sample"][0]

    def _find_groups(self, part: Part) -> None:
        """A sample column that only the table has groups the samples that it lists."""
        table = self.table
        own = [name for name in self.sample if find_column(part.table, name)]
        others = [name for name in self.sample if name not in own]
        if table is not None and any(find_column(table, name) for name in others):
            self.by = [need_column(table, name, self._setting) for name in self.sample]
            first = next(name for name in table.names if fold(name) != BATCH)
            self.sample = () if find_column(part.table, first) else own

    def _usual_sample(self, part: Part) -> list[str]:
        """Return the first column of the table of samples, or the photos' folders."""
        listed = [] if self.table is None else self.table.names
        first = next((name for name in listed if fold(name) != BATCH), "")
        if first and find_column(part.table, first):
            self._notes.append(Sampled.BY_COLUMN(column=first))
            return [first]
        names = part.table.names if photo_column(part.table) else []
        if FOLDER in names and "Class" not in names:
            self._notes.append(Sampled.BY_FOLDER())
            return [FOLDER]
        if "Class" in names:
            folders = match_labels(text_column(part.table, "Class"), part.classes, {})
            if not folders.isin(["", *part.classes]).all() and all(folders):
                self._notes.append(Sampled.BY_FOLDER())
                return ["Class"]
            self._notes.append(Sampled.POOLED(column="Class", setting=self._setting))
        elif part.rows["file"].nunique() > 1:
            self._notes.append(
                Sampled.POOLED(column=part.table.origin[-1], setting=self._setting)
            )
        return []

    def _note_joined_files(self, part: Part, samples: pd.Series) -> None:
        """The predictions for a folder of tables say which table each row is from."""
        column = next((n for n in OF_FILES if n in part.table.names), None)
        if column and self.sample and part.written and not photo_column(part.table):
            files = text_column(part.table, column)
            is_spread = (files.groupby(samples).nunique() > 1).any()
            if is_spread and 2 * files.nunique() < len(files):
                self._notes.append(
                    Sampled.ACROSS_FILES(column=column, setting=self._setting)
                )

    def _as_one_sample(self, table: CellTable, part: Part) -> str:
        """Return the name under which the table lists the whole batch."""
        first = text_column(table, table.names[0])
        if len(own := first[first.map(key_of).isin(spellings_of(self.batch))]):
            return str(own.iloc[0])
        known = {"source": part.table.source, "table": table.source}
        raise UserError(
            Sampled.NO_KEY(column=table.names[0], setting=self._setting, **known)
        )

    def _names_in(self, part: Part, columns: Sequence[str]) -> pd.Series:
        samples = pd.Series("all", index=part.rows.index)
        for place, key in enumerate(columns):
            names = self._names(part, _column(part.table, key, self._setting))
            samples = samples + BETWEEN + names if place else names
        return samples

    def _in_table(self, joined: SampleTable, kind: str, name: str | None) -> str | None:
        table = joined.table
        if name:
            return find_column(table, name)
        usual = [
            n
            for n in table.names
            if divisors.is_usual(n, kind) and n not in joined.keys
        ]
        if len(usual) > 1:
            raise UserError(
                Sampled.WHICH_DIVISOR(
                    source=table.source,
                    columns=some(usual),
                    options=self.options[kind],
                )
            )
        if not usual:
            code = Sampled.NO_FRACTION if kind == "fraction" else Sampled.NO_AMOUNT
            self._notes.append(code(source=table.source, options=self.options[kind]))
            return None
        if divisors.may_be_the_sites(table, usual[0]):
            raise UserError(
                Sampled.MAY_BE_SITE(
                    source=table.source, column=usual[0], options=self.options[kind]
                )
            )
        self._notes.append(Sampled.DIVIDED(column=usual[0], source=table.source))
        return usual[0]

    def _names(self, part: Part, column: str) -> pd.Series:
        names = text_column(part.table, column)
        if len(blank := np.flatnonzero(names.isin(["", *NO_VALUE]) & (names != "NA"))):
            row = blank[0]
            code = Sampled.BLANK_IN_METADATA if part.photos else Sampled.BLANK
            raise UserError(
                code(place=part.table.where(row, column), id=part.rows["id"][row])
            )
        usual = {
            n: self._spellings.setdefault(caseless_key(n), n) for n in names.unique()
        }
        self._notes += [
            Sampled.SPELT_TWO_WAYS(samples=[first, other])
            for other, first in usual.items()
            if other != first
        ]
        return names.map(usual)

    def _note(
        self, table: CellTable, samples: pd.Series, kind: str, column: str
    ) -> None:
        numbers = table.numbers(column)
        texts = text_column(table, column)[samples.index]
        cells = pd.DataFrame({"sample": samples.array, "text": texts})
        for row, sample, text in cells.drop_duplicates().itertuples():
            at = {"place": table.where(row, column), "cell": text}
            if kind == "fraction":
                value = divisors.fraction(text, table, column, at)
            elif numbers.doubt and numbers.doubt[0] == row:
                # --decimal is for the specimens' file, so it is no remedy in the other.
                is_own = table is self.table
                code = Sampled.UNCLEAR_MARK if is_own else Table.DOUBTFUL_NUMBER
                raise UserError(code(why=numbers.doubt[1], **at))
            elif np.isnan(value := numbers.values[row]) and is_number(text):
                raise UserError(Sampled.MIXED_UNITS(**at))
            elif not 0 < value < np.inf:
                raise UserError(Sampled.BAD_AMOUNT(**at))
            earlier = self._values.setdefault((sample, kind), value)
            if not np.isclose(earlier, value):
                raise UserError(
                    Sampled.TWO_VALUES(
                        sample=sample, earlier=earlier, setting=self._setting, **at
                    )
                )


def spellings_of(batch: str) -> list[str]:
    """A batch may be listed with or without its folders and its file's ending."""
    path = PurePosixPath(batch)
    stem = str(path.with_suffix("")) if path.name else batch
    return [
        key_of(name)
        for name in (batch, stem, path.name, path.stem, path.parent.name)
        if name
    ]


def _column(table: CellTable, name: str, option: str) -> str:
    """Prefer the metadata's column: `--area Area` never means the specimen's."""
    column = need_column(table, name, option)
    return column + OF_METADATA if column + OF_METADATA in table.names else column
