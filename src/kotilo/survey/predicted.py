"""What a model said of a batch, and the draw from it: all that its counts rest on."""

import io
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pydantic import BaseModel, ValidationError

from kotilo.core.keys import digest
from kotilo.model.model import Card
from kotilo.names.reviewed import OUTSIDE, PROBABILITY_OF, UNDRAWN
from kotilo.survey import draw
from kotilo.survey.codes import Reason
from kotilo.survey.reasons import having

MOST_WITH_MARKED = 2


class Terms(BaseModel, frozen=True):
    """What holds for a whole draw. Every row repeats it, as any may be deleted."""

    model: str = ""
    accuracy: float = 0.95
    error: float | None = None
    """As the model stated it."""
    new_groups: bool = False
    trained: tuple[int, ...] = ()
    """The training specimens of each class, in the order of the classes' names."""
    seed: int = 1
    size: int = 0
    of: int = 0
    """How many specimens the `size` were drawn from."""
    all_marked: bool = False
    """Whether every marked specimen is asked for too, drawn or not."""
    accepted_only: bool = False
    """Whether the draw is only from the others, all with one chance."""
    batch: str = ""
    """A hash of their keys, which tells two draws apart."""
    renamed: tuple[tuple[str, str], ...] = ()
    """In a file: the model's classes that a person has renamed, with their names."""

    @classmethod
    def of_model(cls, card: Card, accuracy: float, new_share: float) -> "Terms":
        """`new_share` of the specimens are from groups that the model does not know."""
        new = card.assessments["new"]
        familiar = card.assessments.get("familiar", new)
        return cls(
            model=f"{card.experiment} {digest(card.model_dump(mode='json'))[:6]}",
            accuracy=accuracy,
            error=round(new_share * new.error + (1 - new_share) * familiar.error, 4),
            new_groups=bool(card.data.group and new_share),
            trained=tuple(
                n for _, n in sorted(zip(card.classes, card.mix, strict=True))
            ),
        )

    @staticmethod
    @lru_cache(1000)
    def read(cell: str) -> "Terms | None":
        try:
            return Terms.model_validate_json(cell)
        except ValidationError:
            return None

    @property
    def cell(self) -> str:
        return self.model_dump_json(exclude_defaults=True)

    def column(self, rows: int) -> pd.Series:
        """Return the cell for so many rows, which share it in memory."""
        return pd.Series(np.array([self.cell], object).repeat(rows), dtype=object)


class _Specimens:
    """What follows from the rows' keys alone, and takes seconds for a million."""

    def __init__(self, keys: pd.Series) -> None:
        self.codes, self.keys = pd.factorize(
            keys.to_numpy(object), use_na_sentinel=False
        )
        self._waits: dict[int, np.ndarray] = {}

    def waits(self, rows: np.ndarray, seed: int) -> np.ndarray:
        if seed not in self._waits:
            self._waits[seed] = draw.waits(self.keys, seed)
        return self._waits[seed][self.codes[rows]]

    def first_rows(self, rows: np.ndarray) -> np.ndarray:
        """Return these places, less those that repeat an earlier one's specimen."""
        if len(self.keys) == len(self.codes):
            return rows
        return rows[~pd.Index(self.codes[rows]).duplicated()]

    def batch(self, rows: np.ndarray) -> tuple[int, str]:
        """Return how many specimens these places have, and a hash of their keys."""
        keys = self.keys[self.codes[self.first_rows(rows)]]
        order = pc.sort_indices(pa.array(keys, pa.string())).to_numpy()
        return len(keys), digest(keys[order].tolist())[:6]


@dataclass(frozen=True)
class Predictions:
    rows: pd.DataFrame
    """key, id, predicted, probability, reason, turn, weight and terms, from row 0."""
    probabilities: pd.DataFrame
    """A column per class. A row without measurements has none, and no `predicted`."""

    @classmethod
    def joined(cls, parts: Sequence["Predictions"]) -> "Predictions":
        return cls(
            pd.concat([part.rows for part in parts], ignore_index=True),
            pd.concat([part.probabilities for part in parts], ignore_index=True),
        )

    @classmethod
    def from_parquet(cls, stored: bytes) -> "Predictions":
        frame = pd.read_parquet(io.BytesIO(stored))
        own = frame.filter(regex=f"^{PROBABILITY_OF}")
        classes = own.columns.str.removeprefix(PROBABILITY_OF)
        return cls(frame.drop(columns=own.columns), own.set_axis(classes, axis=1))

    def as_parquet(self) -> bytes:
        own = self.probabilities.astype(np.float32).add_prefix(PROBABILITY_OF)
        return bytes(self.rows.join(own).to_parquet(compression="zstd"))

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def _specimens(self) -> _Specimens:
        return _Specimens(self.rows["key"])

    def assign(self, **columns: object) -> "Predictions":
        """Return the same specimens with other cells."""
        changed = Predictions(self.rows.assign(**columns), self.probabilities)
        vars(changed)["_specimens"] = self._specimens
        return changed

    def take(self, rows: np.ndarray) -> "Predictions":
        parts = self.rows, self.probabilities
        return Predictions(*(p.iloc[rows].reset_index(drop=True) for p in parts))

    def renamed(self, now_called: Callable[[str], str]) -> "Predictions":
        """Return them with classes renamed, and added up where that merges them."""
        old = self.probabilities
        names = {name: now_called(name) for name in old}
        if all(before == after for before, after in names.items()):
            return self
        new = old.T.groupby(names).sum(min_count=1).T
        predicted = self.rows["predicted"].replace(names)
        own = new.to_numpy()[np.arange(len(new)), new.columns.get_indexer(predicted)]
        probability = np.where(self.is_measured, own, np.nan)
        return Predictions(
            self.rows.assign(predicted=predicted, probability=probability), new
        )

    def with_renamings(self, now_called: Callable[[str], str]) -> "Predictions":
        """Return them as they are, but for terms that say what is now called what."""
        pairs = ((name, now_called(name)) for name in self.probabilities)
        renamed, whole = tuple((old, new) for old, new in pairs if old != new), self
        for terms, _ in self.draws():
            whole = whole.restated(terms, renamed=renamed)
        return whole

    @property
    def renamings(self) -> dict[str, str]:
        return {old: new for terms, _ in self.draws() for old, new in terms.renamed}

    def having(self, *reasons: Reason) -> np.ndarray:
        return having(self.rows["reason"], *reasons)

    @property
    def is_repeated(self) -> np.ndarray:
        """Whether each row is a specimen that an earlier row is too."""
        return pd.Index(self._specimens.codes).duplicated()

    @property
    def is_measured(self) -> np.ndarray:
        return (self.rows["predicted"] != "").to_numpy()

    @property
    def is_marked(self) -> np.ndarray:
        """Whether the model doubts each row's name."""
        return self.having(*set(Reason) - {Reason.SPOT_CHECK})

    @property
    def is_asked(self) -> np.ndarray:
        """Whether a person is to look at each row."""
        turns = self.rows["turn"].to_numpy()
        asked = turns > UNDRAWN
        for terms, rows in self.draws():
            if terms.all_marked:
                asked[rows] |= self.is_marked[rows]
        return asked

    def draws(self) -> Iterator[tuple[Terms, np.ndarray]]:
        """Yield the terms of each draw with its rows' places."""
        cells = self.rows["terms"].to_numpy(object)
        # The cells are long, and nearly always like the one above.
        starts = np.flatnonzero(np.append(True, cells[1:] != cells[:-1])[: len(cells)])
        codes, distinct = pd.factorize(cells[starts])
        codes = np.repeat(codes, np.diff(starts, append=len(cells)))
        for code, cell in enumerate(distinct):
            if terms := Terms.read(cell):
                yield terms, np.flatnonzero(codes == code)

    def completed(self) -> "Predictions":
        """Give a draw the size that its turns show, if it states none or has none."""
        whole = self
        for terms, places in self.draws():
            turns = self.rows["turn"].iloc[places]
            if terms.size and turns.max() == OUTSIDE:
                whole = whole.restated(terms, size=0)
            elif not terms.of and turns.max() > UNDRAWN:
                of, batch = self._specimens.batch(places[turns != OUTSIDE])
                size = int(turns.max())
                of += size - turns[turns > UNDRAWN].nunique()
                whole = whole.restated(terms, size=size, of=of, batch=batch)
        return whole

    def is_whole(self, terms: Terms) -> bool:
        """Whether they hold just the specimens that this draw was made from."""
        among = self._of(terms) & (self.rows["turn"].to_numpy() != OUTSIDE)
        return self._specimens.batch(np.flatnonzero(among))[1] == terms.batch

    def restated(self, terms: Terms, **changes: object) -> "Predictions":
        """Return them with some of a draw's terms changed."""
        cells = self.rows["terms"].to_numpy(object, copy=True)
        cells[self._of(terms)] = terms.model_copy(update=changes).cell
        return self.assign(terms=pd.Series(cells, dtype=object))

    def _of(self, terms: Terms) -> np.ndarray:
        return self.rows["terms"].to_numpy(object) == np.array(terms.cell, object)

    def drawn(self, terms: Terms, is_open: np.ndarray) -> "Predictions":
        """Return them with a new draw from the open rows, of size 0."""
        among = is_open & self.is_measured
        odd = self.having(Reason.UNLIKE, Reason.WILD, Reason.OUTLINE, Reason.MISSING)
        # Rounded, so that the file gives the same order again.
        weights = draw.weights(self.probabilities.fillna(0).to_numpy(), odd).round(3)
        if terms.accepted_only:
            among, weights = among & ~self.is_marked, np.ones(len(self))
        of, batch = self._specimens.batch(np.flatnonzero(among))
        terms = terms.model_copy(update={"of": of, "batch": batch})
        return self.assign(
            # This model may have learnt the named rows, so they say nothing of it.
            reason=self.rows["reason"].where(is_open | ~self.is_measured, ""),
            turn=np.where(among, UNDRAWN, OUTSIDE),
            weight=np.where(among, weights, np.nan),
            terms=terms.column(len(self)),
        )

    def _clocks(self, terms: Terms) -> tuple[np.ndarray, np.ndarray]:
        """Return the places of a draw's specimens, once each, and their clocks."""
        is_in = self._of(terms) & (self.rows["turn"].to_numpy() != OUTSIDE)
        rows = self._specimens.first_rows(np.flatnonzero(is_in))
        waits = self._specimens.waits(rows, terms.seed)
        return rows, waits / self.rows["weight"].to_numpy()[rows]

    def in_turn(self, terms: Terms) -> np.ndarray:
        """Return the places of a draw's specimens, once each, as they are asked."""
        rows, clocks = self._clocks(terms)
        turns = self.rows["turn"].to_numpy()[rows]
        return rows[np.lexsort((clocks, turns, turns == UNDRAWN))]

    def extended(self, terms: Terms, size: int) -> "Predictions":
        """Return them with so many of this draw asked for, or as many as were."""
        rows, turns = self.in_turn(terms), self.rows["turn"].to_numpy(int)
        added = rows[turns[rows] == UNDRAWN][: max(size - terms.size, 0)]
        new = self._with_copies(terms, added, terms.size + 1 + np.arange(len(added)))
        whole = self.assign(turn=np.where(np.isnan(new), turns, new).astype(int))
        return whole.restated(terms, size=terms.size + len(added))

    def _with_copies(
        self, terms: Terms, rows: np.ndarray, values: np.ndarray
    ) -> np.ndarray:
        """Give the values of these places to all their specimens' rows in the draw."""
        codes, by_code = self._specimens.codes, np.full(len(self), np.nan)
        by_code[codes[rows]] = values
        return np.where(self._of(terms), by_code[codes], np.nan)

    def shortened(self, terms: Terms, size: int) -> "Predictions":
        """Return them with this draw stopped after `size` turns."""
        is_cut = self._of(terms) & (self.rows["turn"] > size)
        whole = self.assign(turn=self.rows["turn"].mask(is_cut, UNDRAWN))
        return whole.restated(terms, size=min(size, terms.size))

    def within(self, terms: Terms, budget: float | None) -> "Predictions":
        """Return them with at most so many asked for, or below 1 that share.

        Without a budget, the marked specimens are all asked for if they are not many.
        A draw is never shortened here.
        """
        if budget is None:
            drawn = self.extended(terms, size := draw.usual_size(terms.of))
            if drawn.specimens(drawn.is_asked | drawn.is_marked) > (
                MOST_WITH_MARKED * max(size, draw.FEWEST)
            ):
                return drawn
            ((terms, _),) = drawn.draws()
            return drawn.restated(terms, all_marked=True)
        is_free = self.is_marked & terms.all_marked
        costs = self.specimens(is_free) + (~is_free[self.in_turn(terms)]).cumsum()
        return self.extended(terms, int((costs <= self.most(budget)).sum()))

    def most(self, budget: float) -> int:
        """Return a budget in specimens. A share is of all of them, and at least one."""
        if 0 < budget < 1:
            return max(int(budget * len(self._specimens.keys) + 1e-6), 1)
        return int(budget)

    def specimens(self, which: np.ndarray) -> int:
        """Count the specimens in these rows, of which some may be copies."""
        return len(self._specimens.first_rows(np.flatnonzero(which)))

    def chances(self) -> pd.Series:
        """Return each row's chance of being among those asked for."""
        chances = np.where(self.is_asked, 1.0, np.nan)
        for terms, places in self.draws():
            rows, clocks = self._clocks(terms)
            own = draw.chances(clocks, self.rows["weight"].to_numpy()[rows], terms.size)
            if terms.accepted_only:
                own = np.full(len(rows), terms.size / max(terms.of, 1))
            found = self._with_copies(terms, rows, own)
            chances = np.where(np.isnan(found), chances, found)
            if terms.all_marked:
                chances[places[self.is_marked[places]]] = 1
        return pd.Series(chances.round(4))
