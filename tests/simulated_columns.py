"""Simulated tables, each with one planted column whose true role is known."""

from unittest.mock import patch

import numpy as np
import pandas as pd

from kotilo.specimens.codes import Feature
from kotilo.specimens.prepare import prepare
from kotilo.specimens.settings import DataSettings
from kotilo.tables.table import CellTable

NAMES = {
    "neutral": ["q", "V7", "Loc", "MZH", "SL"],
    "like a code": ["Plate number", "Number", "Clutch", "Location", "Time"],
    "like a trait": ["Length", "Count", "Size"],
}
NOTES = Feature.GIVEAWAY, Feature.TAKEN_FOR_TRAIT
WORDS = [a + b for a in ("ka", "lo", "mi", "su", "te", "vy") for b in "lmnprstv"]


def count(rng, y, size):
    centre = rng.uniform(2, 30) * rng.uniform(0.7, 1.4, y.max() + 1)[y]
    centre = centre * np.exp(rng.choice([0, 0.2]) * size)
    return [
        rng.poisson(centre),
        rng.negative_binomial(3, 3 / (3 + centre)),
        np.round(centre + rng.normal(0, rng.uniform(0.7, 3), len(y))).clip(0),
        centre.astype(int) + rng.integers(0, rng.integers(3, 9), len(y)),
    ][rng.integers(4)], None


def measurement(rng, y, size):
    noise = rng.normal(size=len(y)) + rng.choice([0, 1.5]) * size
    values = np.exp(0.15 * (noise + rng.normal(size=y.max() + 1)[y]))
    scale, digits = [(300, 0), (3000, 0), (5, 1), (20, 2)][rng.integers(4)]
    return (scale * values).round(digits), None


def trait(rng, y, size):
    words = rng.choice(WORDS, rng.integers(2, 7), replace=False)
    liking = rng.normal(size=(y.max() + 1, len(words)))[y]
    liking[:, 0] += rng.choice([0, 0, 1]) * size
    return words[(liking + rng.gumbel(size=liking.shape)).argmax(axis=1)], None


def site(rng, y, size):
    sites = (
        rng.integers(3, 7) if (nested := rng.random() < 0.5) else rng.integers(5, 16)
    )
    codes = rng.choice(sites, len(y), p=rng.dirichlet(np.full(sites, 6)))
    codes = codes + nested * sites * y
    return _written(rng, codes), codes


def animal(rng, y, size):
    codes = pd.factorize(np.arange(len(y)) // rng.integers(3, 7) * 10 + y)[0]
    return _written(rng, codes), codes


def identifier(rng, y, size):
    rows = np.arange(len(y))
    return [
        rows + 1,
        rows - np.searchsorted(y, y) + 1,
        1000 + rng.geometric(rng.uniform(0.05, 0.7), len(y)).cumsum(),
        5000 * (1 + y) + rng.choice(rng.choice([2, 10]) * len(y), len(y), False),
        np.char.add("GX.", rng.choice(90000, len(y), replace=False).astype(str)),
    ][rng.integers(5)], None


def site_record(rng, y, size):
    """A temperature for each class's river, or for each haul."""
    hauls = y if rng.random() < 0.5 else np.arange(len(y)) // rng.integers(10, 20)
    return rng.normal(12, 3, hauls.max() + 1).round(rng.integers(1, 4))[hauls], None


def session_record(rng, y, size):
    """A scale that drifted between the classes' sessions, and a little within them."""
    drift = rng.normal(0, rng.uniform(2, 6), y.max() + 1)
    return (200 + drift[y] + rng.normal(size=len(y))).round(3), None


def loose_session_record(rng, y, size):
    """A setting that wanders within the sessions too, by 0.2 to 5%."""
    drift = rng.normal(0, rng.uniform(1, 4), y.max() + 1)
    spread = np.exp(rng.uniform(np.log(0.002), np.log(0.05)))
    values = np.exp(spread * (drift[y] + rng.normal(size=len(y))))
    return (rng.choice([8, 45, 300]) * values).round(3), None


def operator(rng, y, size):
    """Who measured it: in 75 to 95% of the rows, its class's usual person."""
    people = rng.choice(WORDS, n := rng.integers(2, y.max() + 2), replace=False)
    is_usual = rng.random(len(y)) < rng.uniform(0.75, 0.95)
    return people[(y + ~is_usual * rng.integers(1, n, len(y))) % n], None


def _written(rng, codes):
    levels = codes.max() + 1
    return [
        codes + 1,
        np.sort(rng.choice(np.arange(100, 999), levels, replace=False))[codes],
        np.char.add("K", codes.astype(str)),
        rng.permutation([a + b for a in WORDS for b in ("", *WORDS)])[codes],
    ][rng.integers(4)]


KINDS = [count, measurement, trait, site, animal, identifier]
RECORDS = [site_record, session_record, loose_session_record, operator]


def planted(seed, names=NAMES, kinds=KINDS):
    """Return a table, its planted column's name, and that column's kind."""
    rng, kind = np.random.default_rng(seed), kinds[seed % len(kinds)]
    classes, width = rng.integers(2, 6), rng.integers(3, 9)
    y = np.repeat(np.arange(classes), rng.integers(20, 90, classes))
    size = rng.normal(size=len(y))
    X = rng.normal(size=(len(y), width)) + rng.choice([0.5, 1.5]) * size[:, None]
    values, groups = kind(rng, y, size)
    # The file is in blocks of class or group, sorted by the column, or shuffled.
    order = rng.choice(["classes", "column", "shuffled"])
    if groups is not None:
        # Shuffled codes that change nothing cannot be told from a count, nor flatter.
        effect = rng.uniform(0.5, 1.5) * (order == "shuffled" or rng.random() < 0.8)
        X += effect * rng.normal(size=(groups.max() + 1, width))[groups]
    misleading = "like a code" if kind in KINDS[:3] else "like a trait"
    name = str(rng.choice(names[rng.choice(["neutral", misleading])]))
    X = 20 + X + rng.normal(size=(classes, width))[y]
    table = pd.DataFrame(X.round(2)).add_prefix("m").assign(sp=y, **{name: values})
    if order == "shuffled":
        table = table.iloc[rng.permutation(len(y))]
    elif groups is not None:
        table = table.iloc[
            np.lexsort((groups, y) if order == "classes" else (y, groups))
        ]
    elif order == "column":
        table = table.sort_values(["sp", name][rng.integers(2) :])
    is_group = groups is not None and effect > 0
    return (
        table,
        name,
        "feature" if kind in KINDS[:3] else "group" if is_group else None,
    )


def outcome(seed, names=NAMES, kinds=KINDS):
    """Return "right", "asked about", "wrong, with a note" or "silently wrong"."""
    table, name, truth = planted(seed, names, kinds)
    # Which column is asked about does not depend on the scores, which take time.
    with patch("kotilo.specimens.other_readings._wrong", lambda *given: 0 * given[-1]):
        settings = DataSettings(path="t", label="sp")
        profile = prepare(CellTable.of(table, "t"), settings).profile
    if any(
        f.fact.code == Feature.DOUBTFUL and name in f.fact["doubt"]["columns"]
        for f in profile.findings
    ):
        return "asked about"
    role = "group" if profile.group == name else None
    role = "feature" if name in profile.features else role
    is_right = role == truth or (truth is None and role == "group")
    is_noted = any(
        f.fact.code in NOTES and name in f.fact["columns"] for f in profile.findings
    )
    return (
        "right" if is_right else "wrong, with a note" if is_noted else "silently wrong"
    )
