"""The Statlog vehicle data and the 20 splits on which R and Weka were run."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from kotilo.methods.contract import Training


@dataclass(frozen=True)
class Split:
    """One halving, standardized on its training rows. Rows keep the file's order."""

    training: Training
    X_test: np.ndarray
    y_test: np.ndarray

    def wrong(self, probabilities: np.ndarray) -> int:
        return int((probabilities.argmax(axis=1) != self.y_test).sum())

    def error(self, probabilities: np.ndarray) -> float:
        return self.wrong(probabilities) / len(self.y_test)


def reference(name: str) -> pd.DataFrame:
    """Return a reference table by its file's stem, such as "vehicle_errors"."""
    path = Path(__file__).parent / "reference" / "r" / f"{name}.csv"
    return pd.read_csv(path)


def load() -> tuple[np.ndarray, np.ndarray]:
    """Return the unscaled features and the class codes of all 846 rows."""
    table = reference("vehicle")
    y = np.unique(table.pop("Class").to_numpy(str), return_inverse=True)[1]
    return np.ascontiguousarray(table.to_numpy(float)), y


@cache
def splits(standardize: bool = True) -> tuple[Split, ...]:
    X, y = load()
    made = []
    for rows in reference("vehicle_splits").drop(columns="split").to_numpy():
        train = np.isin(np.arange(len(y)), rows)
        Z = (X - X[train].mean(0)) / X[train].std(0, ddof=1) if standardize else X
        made.append(Split(Training.of(Z[train], y[train]), Z[~train], y[~train]))
    return tuple(made)


def wrong_in_reference(column: str) -> list[int]:
    """Return the tool's number of wrong test rows on each split."""
    return [round(error * 423) for error in reference("vehicle_errors")[column]]


def probabilities_in_reference(method: str) -> np.ndarray:
    """Return the tool's probabilities for the test rows of split 0."""
    table = reference("vehicle_split0_probabilities")
    return table[[f"{method}_{k}" for k in range(4)]].to_numpy()
