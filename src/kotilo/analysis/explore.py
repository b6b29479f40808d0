"""A look at the data. These tables use every row, and inform no fit."""

import math

import numpy as np
import pandas as pd

from kotilo.analysis.settings import ExploreSettings, NeighbourSettings
from kotilo.data.meaning.specimens import Specimens

MOST_ROWS = 50_000


def explore(specimens: Specimens, settings: ExploreSettings) -> dict[str, pd.DataFrame]:
    tables = {"summaries": summaries(specimens)}
    numbers, labels = _numbers(specimens)
    if numbers.shape[1] < 2:
        return tables
    pairs = settings.pairs or separating_pairs(numbers, labels)
    matrix = settings.matrix or list(dict.fromkeys(np.ravel(pairs).tolist()))[:4]
    within = numbers - numbers.groupby(labels).transform("mean")
    return tables | {
        "pairs": pd.DataFrame(pairs, columns=["x", "y"]),
        "matrix": pd.DataFrame({"variable": matrix}),
        "correlations": numbers.corr(),
        "correlations_within": within.corr(),
    }


def summaries(specimens: Specimens) -> pd.DataFrame:
    """Return a row per variable and class; a category gives its commonest value."""
    parts = []
    for name, column in specimens.features.items():
        by_class = column.groupby(specimens.rows["label"])
        table = pd.DataFrame({"n": by_class.count()})
        table["missing"] = by_class.size() - table["n"]
        if isinstance(column.dtype, pd.CategoricalDtype):
            table["commonest"] = [
                next(iter(values.mode()), None) for _, values in by_class
            ]
        else:
            table = table.join(by_class.agg(["mean", "std", "min", "median", "max"]))
        parts.append(table.rename_axis("class").reset_index().assign(variable=name))
    columns = ["variable", "class", "n", "missing", "mean", "sd", "min", "median"]
    stacked = pd.concat(parts, ignore_index=True).rename(columns={"std": "sd"})
    return stacked.reindex(columns=[*columns, "max", "commonest"])


def separating_pairs(
    numbers: pd.DataFrame, labels: pd.Series, count: int = 4
) -> list[tuple[str, str]]:
    """Return the pairs of least Wilks' lambda on ranks, no variable twice."""
    ranks = numbers.rank(pct=True).fillna(0.5)
    within = ranks - ranks.groupby(labels).transform("mean")

    def pair_determinants(centred: np.ndarray) -> np.ndarray:
        products = centred.T @ centred
        squares = products.diagonal()
        return np.outer(squares, squares) - products**2

    total = pair_determinants((ranks - ranks.mean()).to_numpy())
    # The floor ranks near-copies last: their plot is a line, whatever its lambda.
    floor = 0.02 * total.max() + 1e-12
    wilks = (pair_determinants(within.to_numpy()) + floor) / (total + floor)
    np.fill_diagonal(wilks, np.inf)
    pairs = []
    for _ in range(min(count, numbers.shape[1] // 2)):
        both = sorted(np.unravel_index(wilks.argmin(), wilks.shape))
        pairs.append((numbers.columns[both[0]], numbers.columns[both[1]]))
        wilks[both, :] = wilks[:, both] = np.inf
    return pairs


def neighbours(
    specimens: Specimens, settings: NeighbourSettings
) -> dict[str, pd.DataFrame]:
    """Return the query, and its nearest specimens on each of the two scales."""
    numbers, labels = _numbers(specimens)
    if numbers.shape[1] < 2:
        return {}
    query = pd.Series(settings.query, dtype=float)
    if query.empty:
        # The more the scales differ, the more there is to see.
        spreads = [
            numbers[list(pair)].std() for pair in separating_pairs(numbers, labels)
        ]
        query = numbers[min(spreads, key=lambda sd: sd.min() / sd.max()).index].mean()
    points = specimens.features[query.index]
    parts = []
    for scale, unit in {"raw": 1.0, "standardized": points.std()}.items():
        distance = np.sqrt((((points - query) / unit) ** 2).sum(axis=1, skipna=False))
        nearest = distance.dropna().nsmallest(settings.k)
        found = specimens.rows.loc[nearest.index, ["id", "label"]]
        parts.append(found.assign(scale=scale, row=nearest.index, distance=nearest))
    return {
        "query": query.rename_axis("variable").reset_index(name="value"),
        "neighbours": pd.concat(parts),
    }


def _numbers(specimens: Specimens) -> tuple[pd.DataFrame, pd.Series]:
    some = slice(None, None, math.ceil(len(specimens.rows) / MOST_ROWS))
    numbers = specimens.features.select_dtypes("number")
    return numbers.iloc[some], specimens.rows["label"].iloc[some]
