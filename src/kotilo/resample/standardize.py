"""Filling, scaling and encoding features, as learnt from training rows alone."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np
import pandas as pd

from kotilo.resample import splits, yeo_johnson
from kotilo.resample.alignment import Alignment
from kotilo.resample.sample import Sample
from kotilo.resample.settings import StandardizeSettings

ROWS_FOR_POWERS = 5000
# A wild test value must not overflow a transform or a float32 kernel.
MOST_SDS = 1e6
# The learned features' summed variance, over that of the measurements. With a variance
# of 1 each, the 768 would drown those.
LEARNED_WEIGHT = 3
# So many stay in the processor's cache through the twenty passes that scale them.
_CELLS_AT_ONCE = 1 << 15


@dataclass(frozen=True)
class Scaling:
    """Per feature: fill, then (x - centre) * factor, Yeo-Johnson, and scale again.

    A power of 1 is no transform, and a constant feature has the factor 0.
    """

    fill: np.ndarray
    centre: np.ndarray
    factor: np.ndarray
    power: np.ndarray
    second_centre: np.ndarray
    second_factor: np.ndarray
    levels: list[np.ndarray | None]
    """The category codes met in training; None for a number."""
    alignment: Alignment | None = None

    def aligned(self, X: np.ndarray) -> np.ndarray:
        """Return the rows with any landmarks aligned, as `apply` takes them."""
        return X if self.alignment is None else self.alignment.apply(X)

    @cached_property
    def categorical(self) -> np.ndarray:
        return np.array([codes is not None for codes in self.levels], dtype=bool)

    @cached_property
    def sources(self) -> np.ndarray:
        """For each column that `apply` returns, the feature that it comes from."""
        widths = [1 if codes is None else len(codes) for codes in self.levels]
        return np.repeat(np.arange(len(widths)), widths)

    def apply(self, X: np.ndarray) -> np.ndarray:
        """Return finite numbers, with a 0/1 column for each category met."""
        Z = np.empty(X.shape)
        rows = max(_CELLS_AT_ONCE // max(X.shape[1], 1), 1)
        for start in range(0, len(X), rows):
            self._scale(X[start : start + rows], Z[start : start + rows])
        if not self.categorical.any():
            return Z
        return np.hstack(
            [
                Z[:, [j]] if codes is None else (Z[:, [j]] == codes).astype(float)
                for j, codes in enumerate(self.levels)
            ]
        )

    def _scale(self, X: np.ndarray, Z: np.ndarray) -> None:
        np.copyto(Z, X)
        np.copyto(Z, self.fill, where=np.isnan(Z))
        Z -= self.centre
        Z *= self.factor
        if (bent := self.power != 1).any():
            bent = slice(None) if bent.all() else bent  # A slice copies nothing.
            tamed = Z[:, bent].clip(-MOST_SDS, MOST_SDS)
            evened = yeo_johnson.transform(tamed, self.power[bent])
            evened -= self.second_centre[bent]
            evened *= self.second_factor[bent]
            Z[:, bent] = evened.clip(-MOST_SDS, MOST_SDS, out=evened)

    def take(self, features: np.ndarray) -> "Scaling":
        numbers = {name: getattr(self, name)[features] for name in NUMBERS}
        return Scaling(
            **numbers,
            levels=[self.levels[j] for j in features],
            alignment=self.alignment and self.alignment.take(features),
        )


NUMBERS = [field.name for field in fields(Scaling) if field.type is np.ndarray]


def learn(
    X: np.ndarray,
    categorical: np.ndarray,
    settings: StandardizeSettings,
    landmark_columns: np.ndarray | None = None,
    learned: int = 0,
) -> Scaling:
    """Return the scaling of training rows `X`, whose last columns may be `learned`."""
    alignment = None
    if landmark_columns is not None:
        alignment = Alignment.learn(X, landmark_columns)
        X = alignment.apply(X)
    missing = np.isnan(X)
    fill = np.median(X, axis=0)
    levels: list[np.ndarray | None] = [None] * X.shape[1]
    for j in np.flatnonzero(missing.any(axis=0) | categorical):
        present = X[~missing[:, j], j]
        fill[j] = np.median(present) if len(present) else 0
        if categorical[j]:
            codes, counts = np.unique(present, return_counts=True)
            levels[j] = codes
            fill[j] = codes[counts.argmax()] if len(codes) else 0

    centre, second_centre = np.zeros((2, X.shape[1]))
    factor, power, second_factor = np.ones((3, X.shape[1]))
    if settings.enabled:
        numbers = ~categorical
        own = X.shape[1] - learned
        numbers[own:] = False
        if learned:
            centre[own:] = X[:, own:].mean(axis=0)
            factor[own:] = _learned_factors(X[:, own:], own)
        values = np.where(missing, fill, X)[:, numbers]
        centre[numbers], factor[numbers] = _centre_and_factor(values)
        if settings.yeo_johnson and numbers.any():
            # Standardized first, so that the result is the same in any units.
            Z = (values - centre[numbers]) * factor[numbers]
            some = Z[:: math.ceil(len(Z) / ROWS_FOR_POWERS)]
            powers = np.where(np.ptp(some, axis=0), yeo_johnson.fit_powers(some), 1)
            power[numbers] = powers
            second_centre[numbers], second_factor[numbers] = _centre_and_factor(
                yeo_johnson.transform(Z, powers)
            )
    return Scaling(
        fill, centre, factor, power, second_centre, second_factor, levels, alignment
    )


def learn_from(sample: Sample, settings: StandardizeSettings) -> Scaling:
    """Return the scaling of a sample whose rows all train."""
    return learn(
        sample.X, sample.categorical, settings, sample.landmark_columns, sample.learned
    )


def _learned_factors(learned: np.ndarray, others: int) -> np.ndarray:
    """Return one factor for each of the two tokens, which keeps their own distances."""
    wanted = (LEARNED_WEIGHT * others or learned.shape[1]) / 2
    variances = learned.var(axis=0).reshape(2, -1).sum(axis=1)
    factors = np.sqrt(wanted / np.where(variances > 0, variances, np.inf))
    return factors.repeat(learned.shape[1] // 2)


def _centre_and_factor(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    varies = np.ptp(values, axis=0) > 0
    factor = np.zeros(values.shape[1])
    if varies.any():
        factor[varies] = 1 / values[:, varies].std(axis=0, ddof=1)
    return values.mean(axis=0), factor


def learn_for_splits(
    sample: Sample, drawn: pd.DataFrame, settings: StandardizeSettings
) -> pd.DataFrame:
    """Return a row per split and feature, holding that feature's scaling."""
    parts = []
    for split, training, _ in splits.sides(drawn, len(sample.y)):
        scaling = learn_from(sample.take(training), settings)
        columns = {name: getattr(scaling, name) for name in [*NUMBERS, "levels"]}
        if scaling.alignment:
            columns |= scaling.alignment.per_feature(len(sample.features))
        numbers = [split] * len(sample.features)
        parts.append({"split": numbers, "feature": sample.features, **columns})
    return pd.DataFrame(
        {name: [cell for part in parts for cell in part[name]] for name in parts[0]}
    )


def scalings(table: pd.DataFrame) -> Iterator[Scaling]:
    """Yield the scalings that `learn_for_splits` tabled, in the splits' order."""
    columns = {name: table[name].to_numpy() for name in [*NUMBERS, "levels"]}
    for rows in table.groupby("split").indices.values():
        numbers = {name: columns[name][rows] for name in NUMBERS}
        alignment = (
            Alignment.of_table(table.iloc[rows]) if "landmark" in table else None
        )
        yield Scaling(
            **numbers, levels=list(columns["levels"][rows]), alignment=alignment
        )
