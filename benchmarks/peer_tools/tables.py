"""The benchmarks' two tables, and the splits that both sides are given."""

import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

from kotilo.resample.folds import deal_folds

ROOT = Path(__file__).resolve().parents[2]
THESIS = ROOT / "config" / "thesis.yaml"


@dataclass(frozen=True)
class Split:
    """Two halves, standardized by the training half, and that half's ten folds."""

    X: np.ndarray
    y: np.ndarray
    test: np.ndarray
    truth: np.ndarray
    fold: np.ndarray


@dataclass(frozen=True)
class Table:
    name: str
    features: pd.DataFrame
    y: np.ndarray
    lists: dict[int, list[str]]
    """The columns to use for a given number of variables; otherwise they are drawn."""

    def split(self, number: int, variables: int | None) -> Split:
        rng = np.random.default_rng(number)
        training, test = np.array_split(rng.permutation(len(self.y)), 2)
        fold = deal_folds(self.y[training], np.arange(len(training)), 10, rng)
        names = self.features.columns
        if variables:
            names = self.lists.get(variables) or rng.choice(names, variables, False)
        X = self.features[names].to_numpy(float)
        sd = X[training].std(axis=0, ddof=1)
        X = (X - X[training].mean(axis=0)) / np.where(sd > 0, sd, np.inf)
        return Split(X[training], self.y[training], X[test], self.y[test], fold)


def simulated_snails() -> pd.DataFrame:
    sys.path.append(str(ROOT / "tests"))
    from simulated_tables import snails

    return snails()


def simulated() -> Table:
    sets = yaml.safe_load(THESIS.read_text("utf-8"))["variables"].values()
    lists = [each["columns"] for each in sets if each and "columns" in each]
    return _table("simulated", simulated_snails(), "Class", lists)


def leaves() -> Table:
    return _table("leaves", pd.read_csv(ROOT / "resources/leaves.csv"), "species", [])


def _table(name: str, rows: pd.DataFrame, label: str, lists: list[list[str]]) -> Table:
    y = pd.factorize(rows[label], sort=True)[0]
    return Table(name, rows.drop(columns=label), y, {len(each): each for each in lists})
