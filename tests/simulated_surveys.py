"""Simulated surveys, and a person who looks at their batches as on the page."""

import shutil
from contextlib import chdir

import numpy as np
import pandas as pd
import yaml
from simulated_photos import CLASSES, write_photos
from simulated_tables import blobs

from kotilo.names.names import Names
from kotilo.plan.opened import open_survey
from kotilo.survey.recorded import basis_entry, record_draw, with_recorded

QUICK = {
    "methods": ["lda"],
    "variables": ["all"],
    "splits": {"repeats": 3},
    "model": {"folds": 3, "repeats": 1},
    **dict.fromkeys(("discriminants", "importance", "doubtful"), False),
}


def write_study(folder, **settings):
    (folder / "incoming").mkdir(parents=True, exist_ok=True)
    survey = {"batches": "incoming/*"} | settings.pop("survey", {})
    text = yaml.safe_dump(QUICK | settings | {"survey": survey})
    (folder / "study.yaml").write_text(text)


def season(names, rows=150, first=90, **shape):
    """Return a table of named specimens, and batches with their true `species`."""
    table = blobs(first + rows * len(names), **{"features": 6, "apart": 0.8} | shape)
    table.insert(0, "id", [f"n{row}" for row in range(len(table))])
    batches = {}
    for number, name in enumerate(names):
        batch = table[first + number * rows :][:rows]
        batches[name] = batch.assign(haul=[f"{name}-{n % 2}" for n in range(rows)])
    return table[:first], batches


def drop(folder, name, batch):
    batch.drop(columns="species").to_csv(folder / f"incoming/{name}.csv", index=False)


def drop_photos(folder, name, per_class, seed):
    """Put photos in a batch under names that say nothing, and return their classes."""
    paths = write_photos(
        folder / f"spare-{seed}", per_class, seed=seed, size=(160, 120)
    )
    truth = {}
    for path in paths:
        number = int(path.stem[-3:]) * len(CLASSES) + list(CLASSES).index(
            path.parent.name
        )
        file = f"haul{number % 2}/{number:03}.jpg"
        if not (target := folder / "incoming" / name / file).exists():
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, target)
        truth[file] = path.parent.name
    return truth


def opened(folder, name):
    with chdir(folder):
        survey = open_survey("study.yaml")
    return survey, next(b for b in survey.batches if b.name == f"incoming/{name}")


def give(folder, name, names, who="Aino", settles=False):
    """Record names, which are given by the specimens' ids."""
    survey, batch = opened(folder, name)
    known = Names([*survey.record.entries(), *batch.entries])
    keys = batch.rows.set_index("id")["key"]
    survey.record.add(
        known.giving(keys[id], own, who, settles, batch=batch.name, specimen=id)
        for id, own in names.items()
    )


def look_at(folder, name, truth):
    """Draw from what no draw has yet, name all that is asked for, and return that."""
    survey, batch = opened(folder, name)
    earlier = with_recorded(batch.fresh, survey.record, batch.draws)
    is_new = np.ones(len(earlier), bool)
    for terms, rows in earlier.draws():
        is_new[rows] = not terms.batch
    fresh = batch.fresh.take(np.flatnonzero(is_new))
    names = Names([*survey.record.entries(), *batch.entries]).of(fresh.rows["key"])
    ((terms, _),) = fresh.draws()
    drawn = fresh.drawn(terms, (names["name"] == "").to_numpy())
    ((terms, _),) = drawn.draws()
    drawn = drawn.within(terms, survey.budget)
    record_draw(survey.record, batch.name, drawn, "Aino")
    if batch.part.basis:
        survey.record.add([basis_entry(batch.name, batch.part.basis, "Aino")])
    given = {id: truth(id) for id in drawn.rows["id"][drawn.is_asked]}
    give(folder, name, given)
    return given


def truth_of(*batches):
    return pd.concat(batches).set_index("id")["species"].to_dict().__getitem__
