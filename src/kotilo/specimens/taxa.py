"""The table of taxa: each class's ranks, life stage, identifier and mass for length."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from kotilo.core.errors import UserError, closest, nearest
from kotilo.core.facts import Fact, some
from kotilo.core.quantities import MILLIGRAMS, MILLIMETRES, symbol
from kotilo.core.text import caseless_key, fold, vocabulary
from kotilo.specimens.codes import Taxon
from kotilo.tables.codes import Table
from kotilo.tables.match import checked_values, match_labels, text_column, yes_or_no
from kotilo.tables.settings import FormatSettings
from kotilo.tables.table import CellTable, read_table

NOT_LIVING, UNDETERMINED = "(not living)", " indet."
WORMS = "urn:lsid:marinespecies.org:taxname:"
LINNAEAN = [
    prefix + rank
    for rank in "domain kingdom phylum class order family tribe genus species".split()  # noqa: SIM905
    for prefix in ("super", "", "sub", "infra")
]
OF_CLASSES = vocabulary("label category name folder")
"""A first column of these names holds the classes, so that `class` can be a rank."""
COLUMNS = {
    "scientific_name": vocabulary("scientificname"),
    "life_stage": vocabulary("lifestage stage"),
    "worms": vocabulary("aphiaid worms wormsid"),
    "identifier": vocabulary("id identifier lsid scientificnameid taxonid"),
    "living": vocabulary("living alive"),
    "a": vocabulary("a"),
    "b": vocabulary("b"),
    "length_unit": vocabulary("lengthunit"),
    "mass_unit": vocabulary("massunit"),
    "remark": vocabulary("note notes comment comments remarks source reference"),
}
"""Every other column is a rank."""


@dataclass(frozen=True)
class Taxa:
    source: str
    ranks: pd.DataFrame
    """By class, its taxon at each rank or "". The Linnaean ones come first."""
    details: pd.DataFrame
    """By class: scientific_name, rank, life_stage, identifier, living, and the a and b
    that give milligrams from millimetres."""
    _matched: dict[tuple[str, ...], "Taxa"] = field(default_factory=dict)

    @classmethod
    def read(cls, path: str | None) -> "Taxa":
        """Without a table, every class is a living taxon of its own."""
        if path is None:
            return cls("", pd.DataFrame(), pd.DataFrame())
        return cls.of(read_table(path, FormatSettings()))

    @classmethod
    def of(cls, table: CellTable) -> "Taxa":
        key = _column_of_classes(table)
        table = _each_class_once(table, key)
        others = [name for name in table.names if name != key]
        meant = {
            meaning: name
            for name in others
            for meaning, words in COLUMNS.items()
            if fold(name) in words
        }
        known = frozenset().union(*COLUMNS.values())
        ranks = _ranks(table, [name for name in others if fold(name) not in known])

        def cells(meaning: str) -> pd.Series:
            if meaning not in meant:
                return pd.Series("", range(len(table)))
            return _names(table, meant[meaning])

        lowest, rank = (pd.Series("", ranks.index) for _ in range(2))
        for name in filter(LINNAEAN.__contains__, ranks):
            is_given = ranks[name] != ""
            lowest, rank = lowest.mask(is_given, ranks[name]), rank.mask(is_given, name)
        scientific = cells("scientific_name").replace("", np.nan).fillna(lowest)
        living = yes_or_no(table, meant["living"], True) if "living" in meant else True
        details = {
            "scientific_name": scientific,
            "rank": rank.where(scientific == lowest, ""),
            "life_stage": cells("life_stage"),
            "identifier": cells("identifier"),
            "living": living,
            **_mass_for_length(table, meant),
        }
        if "worms" in meant:
            own = _in_worms(table, meant["worms"])
            details["identifier"] = own.where(own != "", cells("identifier"))
        classes = pd.Index(text_column(table, key), name=None)
        frames = ranks, pd.DataFrame(details)
        return cls(table.source, *(frame.set_axis(classes) for frame in frames))

    def for_classes(self, classes: Iterable[str]) -> "Taxa":
        """Return a row for each, however the table spells it, or if it has none."""
        if (names := tuple(classes)) not in self._matched:
            self._matched[names] = self._with_rows(list(names))
        return self._matched[names]

    def _with_rows(self, classes: list[str]) -> "Taxa":
        rows = list(self._rows(classes))
        blank = dict.fromkeys(["scientific_name", "rank", "life_stage"], "")
        blank |= {"identifier": ""}
        details = self.details.reindex(rows, columns=[*blank, "living", "a", "b"])
        details = details.astype(object).fillna(blank | {"living": True})
        details = details.astype({"living": bool, "a": float, "b": float})
        ranks = self.ranks.reindex(rows).fillna("")
        return Taxa(self.source, ranks.set_axis(classes), details.set_axis(classes))

    def notes(self, classes: Iterable[str]) -> list[Fact]:
        """Say which classes the table lacks."""
        names = pd.Series(list(classes), dtype=str)
        rows = self._rows(names)
        if not self.source or not len(lacking := names[~rows.isin(self.ranks.index)]):
            return []
        close = closest(lacking.iloc[0], set(self.ranks.index) - set(rows))
        hint = [Taxon.MISSPELT(row=close, name=lacking.iloc[0])] if close else []
        values = {"source": self.source, "classes": some(lacking), "hint": hint}
        return [Taxon.NO_ROW(n=len(lacking), **values)]

    def rank(self, name: str) -> str:
        """Return a rank's name as the table has it."""
        if not self.source:
            raise UserError(Taxon.NO_TABLE())
        for rank in self.ranks:
            if fold(rank) == fold(name):
                return str(rank)
        advice = nearest(name, self.ranks) if self.ranks.shape[1] else Taxon.NO_RANKS()
        raise UserError(Taxon.NO_RANK(source=self.source, rank=name, advice=advice))

    def at(self, rank: str, classes: Sequence[str]) -> pd.Series:
        """Return each class's taxon at a rank, or else the next above, as "indet."."""
        own = self.for_classes(classes)
        taxa, ranks = own.ranks.index.to_series(), list(own.ranks)
        for name in ranks[: ranks.index(rank) + 1] if rank in LINNAEAN else [rank]:
            taxa = taxa.mask(own.ranks[name] != "", own.ranks[name])
        if rank in LINNAEAN:
            marked = taxa.map(lambda t: t.removesuffix(UNDETERMINED) + UNDETERMINED)
            taxa = taxa.mask(own.ranks[rank] == "", marked)
        return taxa.where(own.details["living"], NOT_LIVING)

    def lowest(self, classes: Sequence[str]) -> pd.Series:
        """Return each class's own taxon, which its life stages share."""
        details = self.for_classes(classes).details
        names = details["scientific_name"]
        names = names.where(names != "", names.index.to_series())
        return names.where(details["living"], NOT_LIVING)

    def sure(self, probabilities: pd.DataFrame, wanted: float) -> pd.DataFrame:
        """Return each row's lowest `rank` with a `taxon` that is so probable."""
        found = pd.DataFrame({"rank": "", "taxon": ""}, probabilities.index)
        classes = list(probabilities)
        own = self.for_classes(classes)
        ranks = [rank for rank in own.ranks if rank in LINNAEAN] or list(own.ranks)
        for rank in ranks:
            taxa = own.ranks[rank].where(own.details["living"], "").replace("", np.nan)
            if taxa.notna().any():
                sums = probabilities.fillna(0).T.groupby(taxa).sum().T
                is_sure = sums.max(axis=1) >= wanted
                found.loc[is_sure, "rank"] = rank
                found.loc[is_sure, "taxon"] = sums.idxmax(axis=1)[is_sure]
        return found

    def _rows(self, classes: Iterable[str]) -> pd.Series:
        return match_labels(pd.Series(list(classes), dtype=str), self.ranks.index, {})


def _column_of_classes(table: CellTable) -> str:
    first = table.names[0]
    if fold(first) in OF_CLASSES:
        return first
    if found := [name for name in table.names if fold(name) == "class"]:
        return found[0]
    raise UserError(Taxon.NO_CLASSES(source=table.source, columns=some(table.names)))


def _each_class_once(table: CellTable, key: str) -> CellTable:
    table = table.take(np.flatnonzero(~table.cells.duplicated()))
    classes = text_column(table, key)
    if len(blank := np.flatnonzero(classes == "")):
        raise UserError(Taxon.BLANK(place=table.where(blank[0], key)))
    if len(again := np.flatnonzero(classes.duplicated())):
        place = table.where(again[0], key)
        raise UserError(Taxon.REPEATED(place=place, name=classes[again[0]]))
    return table


def _names(table: CellTable, column: str) -> pd.Series:
    """Return the cells, each name in its first spelling, and "" for none."""
    names = match_labels(text_column(table, column), [], {}).replace(["-", "–"], "")
    return names.groupby(names.map(caseless_key)).transform("first")


def _ranks(table: CellTable, columns: list[str]) -> pd.DataFrame:
    # A second column called class has been given a number.
    plain = {name: re.sub(r"\W*\d\W*$", "", fold(name)) for name in columns}
    spelt = {plain[n] if plain[n] in LINNAEAN else n: n for n in columns}
    linnaean = [rank for rank in LINNAEAN if rank in spelt]
    order = dict.fromkeys([*linnaean, *spelt])
    ranks = pd.DataFrame(
        {rank: _names(table, spelt[rank]) for rank in order}, range(len(table))
    )
    if "species" in ranks:
        is_open = ranks["species"].str.fullmatch(r"(\w+ )?spp?\.?")
        ranks["species"] = species = ranks["species"].mask(is_open, "")
        if "genus" in ranks:
            is_epithet = species.str.fullmatch(r"[a-z-]+") & (ranks["genus"] != "")
            ranks["species"] = species.mask(is_epithet, ranks["genus"] + " " + species)
    for place, rank in enumerate(linnaean):
        for above in linnaean[:place]:
            pairs = ranks[[rank, above]][(ranks[[rank, above]] != "").all(axis=1)]
            first = pairs.groupby(rank)[above].transform("first")
            for row in pairs.index[first != pairs[above]][:1]:
                raise UserError(
                    Taxon.TWO_PARENTS(
                        place=table.where(row, spelt[above]),
                        taxon=pairs[rank][row],
                        here=pairs[above][row],
                        earlier=first[row],
                    )
                )
    return ranks


def _in_worms(table: CellTable, column: str) -> pd.Series:
    numbers = _names(table, column).str.removeprefix(WORMS)
    for row in np.flatnonzero(~numbers.str.fullmatch(r"\d*"))[:1]:
        place = table.where(row, column)
        raise UserError(Taxon.BAD_APHIA_ID(place=place, cell=numbers[row]))
    return numbers.mask(numbers != "", WORMS + numbers)


def _mass_for_length(table: CellTable, meant: dict[str, str]) -> dict[str, np.ndarray]:
    a, b = (
        checked_values(
            table, meant[n], table.numbers(meant[n]), Table.CORRECT_THE_CELL()
        )
        if n in meant
        else np.full(len(table), np.nan)
        for n in "ab"
    )
    is_given = ~np.isnan(a) | ~np.isnan(b)
    for row in np.flatnonzero(is_given & ~((a > 0) & (b > 0) & (b < 10)))[:1]:
        place = table.where(row, meant.get("b" if a[row] > 0 else "a", table.names[0]))
        raise UserError(Taxon.BAD_COEFFICIENTS(place=place))
    if not is_given.any():
        return {"a": a, "b": b}
    factors = []
    for meaning, units in (("length_unit", MILLIMETRES), ("mass_unit", MILLIGRAMS)):
        if meaning not in meant:
            raise UserError(Taxon.NO_UNITS(source=table.source))
        cells = text_column(table, meant[meaning])
        factors.append(cells.map(symbol).map(units).to_numpy(float))
        for row in np.flatnonzero(is_given & np.isnan(factors[-1]))[:1]:
            place = table.where(row, meant[meaning])
            raise UserError(Taxon.BAD_UNIT(place=place, cell=cells[row], units=units))
    length, mass = factors
    return {"a": a * mass / length**b, "b": b}
