"""A sample seen through one training set's scaling and a choice of features."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from kotilo.methods.contract import Training
from kotilo.resample import splits, standardize
from kotilo.resample.sample import Sample
from kotilo.resample.settings import StandardizeSettings

EVERY_SPLIT = -1


@dataclass(frozen=True)
class Design:
    sample: Sample
    scaled: np.ndarray
    """Every row, scaled. Rows do not interact, so test rows may be among them."""
    sources: np.ndarray
    features: np.ndarray
    """The features in use, ascending."""

    @classmethod
    def of(
        cls, sample: Sample, scaling: standardize.Scaling, names: Sequence[str] | None
    ) -> "Design":
        """Use the named features, or all of them."""
        features = (
            np.arange(len(sample.features))
            if names is None
            else sample.positions(names)
        )
        if scaling.alignment:
            sample = replace(sample, X=scaling.aligned(sample.X))
        return cls(sample, scaling.apply(sample.X), scaling.sources, np.sort(features))

    def using(self, features: np.ndarray) -> "Design":
        """Use these features, given in ascending order."""
        return Design(self.sample, self.scaled, self.sources, features)

    @cached_property
    def scaled_columns(self) -> np.ndarray:
        in_use = np.zeros(len(self.sample.features), dtype=bool)
        in_use[self.features] = True
        return in_use[self.sources].nonzero()[0]

    def X(self, rows: np.ndarray, raw: bool = False) -> np.ndarray:
        X = (self.sample.X if raw else self.scaled).take(rows, axis=0)
        columns = self.features if raw else self.scaled_columns
        return X if len(columns) == X.shape[1] else X.take(columns, axis=1)

    def training(self, rows: np.ndarray, raw: bool = False) -> Training:
        """Return rows to fit on, numbering only the classes that they hold."""
        X = self.X(rows, raw)
        y = self.sample.y[rows]
        counted = (np.bincount(y) > 0).cumsum()
        categorical = (
            self.sample.categorical[self.features]
            if raw
            else np.zeros(X.shape[1], dtype=bool)
        )
        units = self.sample.inner_units(rows)
        return Training(X, counted[y] - 1, int(counted[-1]), units, categorical)


@dataclass(frozen=True)
class Split:
    number: int
    design: Design
    training: np.ndarray
    test: np.ndarray


def block(
    sample: Sample,
    drawn: pd.DataFrame,
    learnt: pd.DataFrame,
    chosen: Mapping[int, Sequence[str]],
    columns: list[str] | None,
) -> Iterator[Split]:
    """Yield splits with their scalings, each with its chosen or named features."""
    sides, scalings = splits.sides(drawn, len(sample.y)), standardize.scalings(learnt)
    for (number, training, test), scaling in zip(sides, scalings, strict=True):
        names = chosen.get(number, chosen.get(EVERY_SPLIT, columns))
        yield Split(number, Design.of(sample, scaling, names), training, test)


def all_rows(
    sample: Sample, settings: StandardizeSettings, columns: list[str] | None
) -> Iterator[Split]:
    """Yield the stand-in for a split that trains on every row and tests on none."""
    scaling = standardize.learn_from(sample, settings)
    rows = np.arange(len(sample.y))
    yield Split(EVERY_SPLIT, Design.of(sample, scaling, columns), rows, rows[:0])
