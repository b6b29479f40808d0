"""Draws in the record. A batch is counted from the model that named it when it was
first opened, so that a model trained on a person's names never marks its own homework.
"""

import json
from collections.abc import Mapping
from functools import partial

import numpy as np
import pandas as pd

from kotilo.core.keys import digest
from kotilo.names.names import Names
from kotilo.names.record import Entry, Record, now
from kotilo.survey.new_data import KeyBasis
from kotilo.survey.predicted import Predictions, Terms


def sizes(names: Names) -> dict[str, int]:
    """Return how many specimens each draw asks for, by its id, the earliest first."""
    found: dict[str, int] = {}
    for entry in names.holding("draw"):
        size = json.loads(entry.details)["size"]
        found[entry.key] = max(found.get(entry.key, 0), size)
    return found


def basis_of(names: Names, batch: str) -> KeyBasis | None:
    """Return what the keys of a table were made of when it was first opened."""
    entries = names.history(batch, "batch")
    return KeyBasis.model_validate_json(entries[0].details) if entries else None


def basis_entry(batch: str, basis: KeyBasis, who: str) -> Entry:
    return Entry("batch", batch, "", who, now(), details=basis.model_dump_json())


def with_recorded(
    fresh: Predictions,
    record: Record,
    draws: Mapping[str, int],
    names: Names | None = None,
) -> Predictions:
    """Replace each specimen's prediction by that of the first of `draws` to have it.

    With `names`, a draw's classes follow the renamings made since it.
    """
    parts = []
    for identity, size in draws.items():
        stored = Predictions.from_parquet(record.draw(identity))
        if names:
            since = names.history(identity, "draw")[0].at
            stored = stored.renamed(partial(names.renamed, since=since))
        ((terms, _),) = stored.draws()
        parts.append(stored.extended(terms, size))
    every = Predictions.joined([*parts, fresh])
    firsts = every.rows["key"].drop_duplicates()
    chosen = every.take(firsts.index[pd.Index(firsts).get_indexer(fresh.rows["key"])])
    rows = chosen.rows.assign(id=fresh.rows["id"])  # A photo may have been renamed.
    return Predictions(rows, chosen.probabilities.dropna(axis=1, how="all"))


def identity_of(terms: Terms) -> str:
    return digest([terms.model, terms.seed, terms.batch, terms.of])[:16]


def record_draw(record: Record, batch: str, drawn: Predictions, who: str) -> None:
    """Record one draw, or a longer size for it."""
    ((terms, _),) = drawn.draws()
    identity, size = identity_of(terms), json.dumps({"size": terms.size})
    entries = [Entry("draw", identity, "", who, now(), batch=batch, details=size)]
    once = drawn.take(np.flatnonzero(~drawn.rows["key"].duplicated()))
    record.add(entries, [(identity, once.as_parquet())])
