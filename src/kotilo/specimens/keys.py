"""A specimen's key, by which a name finds it again. Keys are stored: never change one.

A row's key comes from its id and measurements, and a photo's from its pixels and the
specimen's place in them. So it survives sorting, another file format and another name.
"""

import hashlib
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from kotilo.core.text import as_saved, fold

MOST_COLUMNS = 12
# A spreadsheet keeps ten digits or so. Five tell rows apart, and the odd factor keeps
# round numbers away from the steps at which the last digits would matter.
STEPS, OFF_ROUND = 2**16, 0.7390851332151607
# No two specimens share this many digits by chance, not counting each value's first.
TELLING_DIGITS, MOST_OF_A_VALUE = 15, 5
PATTERN = r"s[0-9a-f]{16}|p[0-9a-f]+@\d+x\d+"
_PLAIN_ID = re.compile(r"[A-Za-z][\w./-]*|[1-9]\d*", re.ASCII)
_OF_PHOTO = re.compile(r"(p[0-9a-f]+)@(\d+)x(\d+)")


def key_columns(features: Sequence[str]) -> list[str]:
    """Return the few measurements that keys are made of, whatever their order."""
    ordered = sorted(features, key=fold)
    return ordered[:: -(-len(ordered) // MOST_COLUMNS) or 1]


@dataclass(frozen=True)
class Fingerprints:
    """What tells the rows of a table apart."""

    hashes: np.ndarray
    """Of the id, if there is one, and the key's columns."""
    telling: np.ndarray
    """Whether the measurements are too fine for another specimen to share them."""
    others: np.ndarray
    """A hash of the other cells, which only parts rows that are otherwise equal."""
    ids: np.ndarray
    """A hash of the id, or 0 for a row without one."""

    @classmethod
    def of(
        cls,
        measured: pd.DataFrame,
        ids: pd.Series | None = None,
        others: pd.DataFrame | None = None,
    ) -> "Fingerprints":
        hashes, digits = np.zeros(len(measured), np.uint64), np.zeros(len(measured))
        for name, column in measured.items():
            if column.dtype.kind == "f":
                values = _of_numbers(column.to_numpy())
                digits += _digits(column.to_numpy())
            else:
                values = _of_words(column.astype(object).fillna(""), str.casefold)
            hashes += _mixed(values ^ _of_text(fold(str(name))))
        own, rest = np.zeros_like(hashes), np.zeros_like(hashes)
        if ids is not None:
            own = np.where(ids == "", own, _mixed(_of_words(ids, _as_saved)))
        if others is not None and others.shape[1]:
            rest = pd.util.hash_pandas_object(others, index=False).to_numpy()
        return cls(hashes + own, digits >= TELLING_DIGITS, rest, own)

    @classmethod
    def joined(cls, parts: Sequence["Fingerprints"]) -> "Fingerprints":
        columns = zip(*(vars(part).values() for part in parts), strict=True)
        return cls(*map(np.concatenate, columns))

    def take(self, rows: np.ndarray) -> "Fingerprints":
        return Fingerprints(*(column[rows] for column in vars(self).values()))

    @property
    def content(self) -> str:
        """A hash of all the rows, in any order and however often they are pasted.

        Two tables of a few coarse traits hold the same rows, but not equally often.
        """
        codes, distinct = pd.factorize(self.hashes)
        twins = np.bincount(codes[~self.telling & (self.ids == 0)], None, len(distinct))
        further = (twins // max(np.gcd.reduce(twins), 1)).clip(1) - 1
        return f"{int(_mixed(distinct + further.astype(np.uint64)).sum()):016x}"

    def keys(self, scope: str | None = None) -> pd.Series:
        """Return each row's key. Rows that are one specimen share theirs.

        Coarse measurements recur by chance, so such a row's key holds only within its
        `scope`: by default, in any table of the same content.
        """
        rows = pd.DataFrame({"hash": self.hashes, "id": self.ids, "rest": self.others})
        number = np.zeros(len(rows), np.uint64)
        if (is_repeated := rows["hash"].duplicated(keep=False)).any():
            number[is_repeated] = self._numbers(rows)[is_repeated]
        salt = np.where(self.telling, np.uint64(0), _of_text(scope or self.content))
        hashes = _mixed(_mixed(self.hashes ^ salt) + number)
        # With a letter first, no spreadsheet takes it for a number.
        return pd.Series([f"s{each:016x}" for each in hashes.tolist()], dtype=object)

    def _numbers(self, rows: pd.DataFrame) -> np.ndarray:
        """Number, from 0, the specimens among the rows that have one hash."""
        has_id = self.ids != 0
        # Ids may start again in each sample, or be no more than a site's name.
        is_unique, is_unique_there = (
            has_id & (rows.groupby(by)["hash"].transform("nunique") == 1).to_numpy()
            for by in (["id"], ["id", "rest"])
        )
        rows = rows.assign(rest=rows["rest"].mask(is_unique | has_id & self.telling, 0))
        # With nothing but coarse measurements, equal rows are different specimens.
        twins = rows.groupby(["hash", "rest"]).cumcount()
        rows["twin"] = twins.mask(self.telling | is_unique_there, 0)
        distinct = rows.groupby(["hash", "rest", "twin"]).ngroup()
        return np.array(distinct - distinct.groupby(rows["hash"]).transform("min"))


def photo_keys(
    photos: Iterable[str], boxes: np.ndarray, recorded: Iterable[str] = ()
) -> pd.Series:
    """Return the keys of specimens, given their photos' hashes and their boxes.

    A box is left, top, right and bottom in pixels. Measuring again moves it a little,
    so a specimen takes the nearest `recorded` key of its photo that lies in its box.
    """
    starts = pd.Series([f"p{photo[:16]}" for photo in photos], dtype=object)
    taken = set(recorded)
    centres = np.nan_to_num((boxes[:, :2] + boxes[:, 2:]) / 2).astype(int)
    keys = [f"{p}@{x}x{y}" for p, (x, y) in zip(starts, centres.tolist(), strict=True)]
    unclaimed: dict[str, list[str]] = {}
    for key in sorted(taken - set(keys)):
        unclaimed.setdefault(photo_of(key), []).append(key)
    among = starts[starts.isin(unclaimed)]
    for photo, labels in among.groupby(among).groups.items():
        # Copies of a photo have the same specimens, under the same keys.
        own = {keys[row]: row for row in labels}
        is_alone = len(own) == len(unclaimed[photo]) == 1
        pairs = sorted(
            (np.hypot(*(centres[row] - point)), key, old)
            for key, row in own.items()
            for old, point in ((old, _point(old)) for old in unclaimed[photo])
            if key not in taken and (is_alone or _holds(boxes[row], point))
        )
        found: dict[str, str] = {}
        for _, key, old in pairs:
            if key not in found and old not in found.values():
                found[key] = old
        for row in labels:
            keys[row] = found.get(keys[row], keys[row])
    return pd.Series(keys, dtype=object)


def photo_of(key: str) -> str:
    """Return the part of a key that stands for its photo, or "" for a table's row."""
    found = _OF_PHOTO.fullmatch(key)
    return found[1] if found else ""


def random_numbers(keys: Iterable[str], seed: int) -> np.ndarray:
    """Return a number between 0 and 1 for each specimen, which it keeps for ever."""
    hashes = _of_texts(f"{seed} {key}" for key in keys)
    return ((hashes >> np.uint64(12)) + 0.5) / 2**52


def _point(key: str) -> np.ndarray:
    return np.array(key.partition("@")[2].split("x"), int)


def _holds(box: np.ndarray, point: np.ndarray) -> bool:
    return bool(((box[:2] <= point) & (point <= box[2:])).all())


def _of_numbers(values: np.ndarray) -> np.ndarray:
    fractions, powers = np.frexp(np.nan_to_num(values * OFF_ROUND, nan=1e300))
    steps = np.floor(fractions * STEPS).astype(np.int64)
    return (steps + powers.astype(np.int64) * 4 * STEPS).view(np.uint64)


def _digits(values: np.ndarray) -> np.ndarray:
    """Count each value's significant digits after the first."""
    size = np.where(np.isfinite(values) & (np.abs(values) > 1e-300), np.abs(values), 1)
    scaled = size / 10.0 ** np.floor(np.log10(size))
    shifted = scaled * 10.0 ** np.arange(MOST_OF_A_VALUE)[:, None]
    # Loose enough for a number that was stored in single precision.
    return (np.abs(shifted - shifted.round()) > 3e-7 * shifted).sum(axis=0)


def _as_saved(text: str) -> str:
    """Most ids need no tidying, which would take as long as hashing them."""
    return text if _PLAIN_ID.fullmatch(text) else as_saved(text)


def _of_words(cells: pd.Series, plain: Callable[[str], str]) -> np.ndarray:
    codes, words = pd.factorize(cells)
    return _of_texts(plain(str(word)) for word in words.tolist())[codes]


def _of_text(text: str) -> np.uint64:
    return np.uint64(_of_texts([text])[0])


def _of_texts(texts: Iterable[str]) -> np.ndarray:
    stored = (text.encode(errors="replace") for text in texts)
    digests = b"".join([hashlib.blake2b(s, digest_size=8).digest() for s in stored])
    return np.frombuffer(digests, ">u8").astype(np.uint64)


def _mixed(values: np.ndarray) -> np.ndarray:
    """SplitMix64's finalizer. A library's own hash might change with its version."""
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        values = (values ^ (values >> np.uint64(shift))) * np.uint64(factor)
    return values ^ (values >> np.uint64(31))
