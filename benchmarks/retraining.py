"""Compare the model's stated error with its real one, after it learns from review.

    uv run python benchmarks/retraining.py TABLE --label Class

The reviewer is simulated, and gives each row the table's label. Each draw holds back a
third of the rows, on which the real error is measured. `review` trains on a first table
and then on what `predict` asks for in three batches. `label` starts from no names, asks
for the least sure rows, and then for a draw to check.
"""

import argparse
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from kotilo.experiment import pipeline
from kotilo.experiment.recipe import Learner, Recipe
from kotilo.model import final, heldout
from kotilo.model.model import Model, Origin
from kotilo.resample.sample import Sample
from kotilo.specimens.prepare import read_specimens
from kotilo.specimens.settings import DataSettings
from kotilo.specimens.specimens import Specimens
from kotilo.study import sources
from kotilo.survey import draw, naming
from kotilo.survey.new_data import Layout, Source
from kotilo.survey.predictions import Asking, predict
from kotilo.survey.training import Taught, judged_rows
from kotilo.tables.table import CellTable

FIRST, BATCHES, FOLDS = 400, 3, 10
ROUNDS, A_ROUND, CHECKED = 6, 50, 150


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table")
    parser.add_argument("--label", required=True)
    parser.add_argument("--method", default="lda")
    parser.add_argument("--draws", type=int, default=12)
    options = parser.parse_args()
    whole = read_specimens(DataSettings(path=options.table, label=options.label))
    table = whole.features.assign(label=whole.rows["label"])
    recipe, found = Recipe(learners=[Learner(method=options.method)]), []
    for seed in range(options.draws):
        rows = table.sample(frac=1, random_state=seed, ignore_index=True)
        held, rows = rows[: len(rows) // 3], rows[len(rows) // 3 :]
        with tempfile.TemporaryDirectory() as folder:
            stages = dict(after_review(rows, recipe, Path(folder)))
            stages["after label"] = after_label(rows, recipe, Path(folder))
        for stage, specimens in stages.items():
            found.append({"stage": stage, **errors(specimens, recipe, held)})
    stages = pd.DataFrame(found).groupby("stage", sort=False)
    print(stages.mean().assign(se_of_gap=stages["gap"].sem()).round(3).to_string())


def settings_for(rows: pd.DataFrame) -> DataSettings:
    features = tuple(rows.columns.drop("label"))
    return DataSettings(path="-", label="label", features=features, guess_group=False)


def after_review(
    rows: pd.DataFrame, recipe: Recipe, folder: Path
) -> Iterator[tuple[str, Specimens]]:
    rows[:FIRST].to_csv(first := folder / "first.csv", index=False)
    settings, files = settings_for(rows).model_copy(update={"path": str(first)}), []
    yield "first table", (specimens := sources.read(settings, []))
    for number in range(BATCHES):
        batch, model = rows[FIRST + number :: BATCHES], build(specimens, recipe)
        batch.drop(columns="label").to_csv(new := folder / "new.csv", index=False)
        named = pd.concat(predict(model, Source(new).parts(model), Asking())[0])
        named["corrected"] = np.where(named["review"], "new: " + batch["label"], "")
        files.append(str(folder / f"{number}.csv"))
        named.to_csv(files[-1], index=False)
        specimens = sources.read(settings, files)
    yield "after review", specimens


def after_label(rows: pd.DataFrame, recipe: Recipe, folder: Path) -> Specimens:
    rows.drop(columns="label").to_csv(new := folder / "all.csv", index=False)
    (part,) = Source(new).of_table(Layout())
    X, (y, classes) = rows.drop(columns="label"), pd.factorize(rows["label"])
    each = np.arange(len(y))
    sample = Sample(X.to_numpy(float), y, each, each, list(classes), list(X), {})
    is_named = each < A_ROUND
    for _ in range(ROUNDS - 1):
        trained = pipeline.train(recipe, sample, each[is_named], (1,))
        margins = np.diff(np.sort(trained.predict(sample.X))[:, -2:]).ravel()
        is_named[(margins + 2 * is_named).argsort()[:A_ROUND]] = True
    trained = pipeline.train(recipe, sample, each[is_named], (1,))
    weights = draw.weights(trained.predict(sample.X), each < 0)
    clocks = draw.waits(part.rows["key"].tolist(), 1) / weights
    is_named[np.where(is_named, np.inf, clocks).argsort()[:CHECKED]] = True
    names = part.rows.assign(name=np.where(is_named, rows["label"], ""))
    judged = judged_rows(part.rows["key"], is_named, each < 0, 1)
    settings = settings_for(rows).model_copy(update={"path": ""})
    taught = [Taught("all", part, names, judged)]
    return sources.read(settings, [], taught=lambda layout: taught)


def build(specimens: Specimens, recipe: Recipe) -> Model:
    held_out = heldout.predict_held_out(recipe, Sample.of(specimens), FOLDS, 1, 0)
    return final.build("", recipe, specimens, {"new": held_out}, Origin(), 0.95, 1)[0]


def errors(
    specimens: Specimens, recipe: Recipe, held: pd.DataFrame
) -> dict[str, float]:
    model = build(specimens, recipe)
    rows = naming.Measured.of(CellTable.of(held, "held"), model)
    real = np.mean(naming.name(model, rows, 0.95).predicted != held["label"].to_numpy())
    stated = model.card.assessments["new"]
    every = replace(
        specimens, rows=specimens.rows.drop(columns="hard", errors="ignore")
    )
    return {
        "specimens": len(specimens.rows),
        "judged": specimens.judged,
        "stated": stated.error,
        "real": real,
        "gap": stated.error - real,
        "covered": stated.error_low <= real <= stated.error_high,
        "judged on all": build(every, recipe).card.assessments["new"].error,
    }


if __name__ == "__main__":
    main()
