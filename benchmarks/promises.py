"""Check the model's promises on rows that its run never saw.

    uv run python benchmarks/promises.py resources/leaves.csv --label species

Each draw holds rows back, gives the rest to a real `kotilo run` with default
settings, and tries the saved model on the held rows.
"""

import argparse
import subprocess
import sys
import tempfile
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from kotilo.analysis.intervals import error_interval
from kotilo.data.meaning.prepare import prepare, read_specimens
from kotilo.data.meaning.settings import DataSettings
from kotilo.data.tables.table import CellTable
from kotilo.experiment.recipe import Recipe
from kotilo.identify import abundance, naming
from kotilo.model import final, heldout, model_file
from kotilo.model.model import Model, Situation
from kotilo.resample.sample import Sample

PEERS = {
    "LDA": LinearDiscriminantAnalysis(),
    "logistic regression": LogisticRegression(),
    "SVM": SVC(),
    "forest": RandomForestClassifier(random_state=0),
    "MLP": MLPClassifier(random_state=0),
}
THINNINGS = 50


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table")
    parser.add_argument("--label", required=True)
    parser.add_argument("--draws", type=int, default=5)
    parser.add_argument("--held", type=float, default=0.4, help="the share held back")
    parser.add_argument("--novelty-draws", type=int, default=2)
    parser.add_argument("--keep", type=Path, help="a folder that caches the runs")
    options = parser.parse_args()
    warnings.simplefilter("ignore")

    specimens = read_specimens(DataSettings(path=options.table, label=options.label))
    table = specimens.features.assign(label=specimens.rows["label"])
    if group := specimens.profile.group:
        table[group] = specimens.rows["group"]
    figures = []
    with tempfile.TemporaryDirectory() as scratch:
        for draw in range(options.draws):
            known, held = train_test_split(
                table,
                test_size=options.held,
                stratify=table["label"],
                random_state=draw,
            )
            model = run(known, (options.keep or Path(scratch)) / f"draw-{draw}")
            found = errors(model, held, "familiar" if group else "new")
            found |= peers(known, held, specimens.profile.features) | counts(
                model, held
            )
            if draw < options.novelty_draws:
                found |= new_species(model, known, held)
            if group:
                found |= new_groups(model, table, group, draw)
            figures.append(found)
    by_draw = pd.DataFrame(figures).astype(float).T
    print(by_draw.assign(mean=by_draw.mean(axis=1)).round(3).to_string())


def run(known: pd.DataFrame, folder: Path) -> Model:
    folder.mkdir(parents=True, exist_ok=True)
    known.to_csv(folder / "known.csv", index=False)
    command = [sys.executable, "-m", "kotilo", "run", "known.csv", "--label", "label"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    model = model_file.load(folder / "results" / "model.kotilo")
    print(f"{folder.name}: {model.card.experiment}", file=sys.stderr)
    return model


def retrain(model: Model, known: pd.DataFrame, situation: Situation) -> Model:
    """Build the same method on other rows, as the workflow's last steps would."""
    specimens = prepare(
        CellTable.of(known, "known"), DataSettings(path=".", label="label")
    )
    recipe = Recipe(**model.card.recipe)
    sample = Sample.of(specimens, grouped=situation == "new")
    held_out = {"new": heldout.predict_held_out(recipe, sample, 10, 1, 0)}
    return final.build("", recipe, specimens, held_out, model.card.data, 0.95, 1)[0]


def measured(model: Model, rows: pd.DataFrame) -> naming.Measured:
    return naming.Measured.of(CellTable.of(rows, "held"), model)


def errors(
    model: Model, held: pd.DataFrame, situation: Situation, group: str | None = None
) -> dict[str, float]:
    names = naming.name(model, measured(model, held), 0.95)
    wrong, accepted = names.predicted != held["label"].to_numpy(), names.reasons == ""
    stated, error = model.card.assessments[situation], wrong.mean()
    lower = higher = 1.96 * np.sqrt(stated.error * (1 - stated.error) / len(held))
    if group:
        # Rows of one group err together, so it is the groups that are few.
        units = pd.factorize(held[group])[0]
        low, high = error_interval(error, wrong, np.ones(len(held)), units)
        lower, higher = high - error, error - low
    # The stated interval and the held rows' own noise are independent.
    below = np.hypot(stated.error - stated.error_low, lower)
    above = np.hypot(stated.error_high - stated.error, higher)
    return {
        "stated error": stated.error,
        "error": error,
        "within the interval": -below <= error - stated.error <= above,
        "accepted": accepted.mean(),
        "right among the accepted": 1 - wrong[accepted].mean(),
        "columns wrongly in other units": len(names.other_units),
    }


def peers(
    known: pd.DataFrame, held: pd.DataFrame, names: list[str]
) -> dict[str, float]:
    found = {}
    for name, peer in PEERS.items():
        fitted = make_pipeline(StandardScaler(), peer).fit(known[names], known["label"])
        found[f"error of {name}"] = 1 - fitted.score(held[names], held["label"])
    return found


def counts(model: Model, held: pd.DataFrame) -> dict[str, float]:
    rows, classes = measured(model, held), len(model.card.classes)
    probabilities = rows.uncalibrated(model)
    y = pd.Index(model.card.classes).get_indexer(held["label"])
    rng = np.random.default_rng(0)
    found = {}
    for shift in ("no shift", "thinned"):
        tables = []
        for _ in range(THINNINGS if shift == "thinned" else 1):
            rare = rng.permutation(classes) < 0.75 * classes * (shift == "thinned")
            kept = ~rare[y] | (rng.random(len(y)) < 0.05)
            unnamed = np.full(kept.sum(), -1)
            table = abundance.count(
                model, probabilities[kept], rows.groups[kept], unnamed
            )
            tables.append(table.assign(true=np.bincount(y[kept], minlength=classes)))
        table = pd.concat(tables)
        for kind in ("raw", "corrected"):
            misses = (table[kind] - table["true"]).abs()
            found[f"{shift}: {kind} count's error"] = misses.mean()
        covered = table["true"].between(table["low"], table["high"])
        found[f"{shift}: intervals that cover"] = covered.mean()
    return found


def new_species(
    model: Model, known: pd.DataFrame, held: pd.DataFrame
) -> dict[str, float]:
    shares = []
    for species in model.card.classes:
        without = retrain(model, known[known["label"] != species], "familiar")
        flagged = naming.name(without, measured(without, held), 0.95).reasons != ""
        is_new = (held["label"] == species).to_numpy()
        shares.append((flagged[is_new].mean(), flagged[~is_new].mean()))
    new, others = np.mean(shares, axis=0)
    return {"new species flagged": new, "known species flagged": others}


def new_groups(
    model: Model, table: pd.DataFrame, group: str, draw: int
) -> dict[str, float]:
    groups = table[group].drop_duplicates().sample(frac=0.25, random_state=draw)
    held = table[group].isin(groups)
    found = errors(retrain(model, table[~held], "new"), table[held], "new", group)
    return {f"unseen groups: {name}": value for name, value in found.items()}


if __name__ == "__main__":
    main()
