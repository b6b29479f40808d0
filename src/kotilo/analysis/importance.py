"""Which variables a method leans on: its loss when their values are shuffled."""

import numpy as np
import pandas as pd

from kotilo.analysis.estimates import Estimate
from kotilo.analysis.settings import IMPORTANCE_FOLDS, MOST_TESTED
from kotilo.experiment import fitting, pipeline
from kotilo.experiment.criteria import CRITERIA, Decisions, RankBy
from kotilo.experiment.recipe import Recipe
from kotilo.methods.shared.rowwise import decide
from kotilo.photos.learned.names import ALL_LEARNED, count_learned
from kotilo.resample.sample import Sample

TOGETHER = 0.9
"""The mean rank correlation at which variables stand in for each other."""
MOST_SETS = 60
SHUFFLED_ROWS, SHUFFLED_CELLS, MOST_SHUFFLES = 2000, 2_000_000, 10
"""A small table is shuffled several times, until so many rows or cells have been."""


def importance(
    recipe: Recipe, sample: Sample, rank_by: RankBy, seed: int
) -> pd.DataFrame:
    """Return a row per variable, the most important first, with a 95% interval.

    Each tested row is named by a model that did not train on it: as it is, and with a
    set of variables taken from a random other specimen.
    """
    rng = fitting.generator((seed,), "importance")
    sets, y = correlated_sets(sample), sample.y
    fold, judged = sample.folds(IMPORTANCE_FOLDS, rng), sample.judged
    share = min(MOST_TESTED / len(judged), 1)
    # A large table is tested on some rows of its first folds. Groups differ, so
    # there every fold gives some.
    in_groups = sample.fair.units.max() < len(judged) / 2
    last = fold.max() if in_groups else int(share * fold.max())
    rows = np.sort(rng.permutation(judged[fold[judged] <= last])[:MOST_TESTED])
    enough = min(SHUFFLED_ROWS, SHUFFLED_CELLS // len(sample.features))
    shuffles = int(np.clip(enough // len(rows), 1, MOST_SHUFFLES))
    places = np.searchsorted(judged, rows)
    donors = np.array([rng.permutation(judged)[places] for _ in range(shuffles)])
    # The last set is empty, and stands for the rows as they are.
    named = np.empty((len(sets) + 1, shuffles, len(rows)), dtype=np.intp)
    of_truth, failed = np.empty(named.shape), 0
    for number in np.unique(fold[rows]):
        own = fold[rows] == number
        training = np.flatnonzero(sample.training(fold == number))
        trained = pipeline.train(recipe, sample, training, (seed, number + 1))
        failed += bool(trained.failure)
        plain, others = (
            trained.prepare(sample.X[np.ix_(each, trained.features)])
            for each in (np.tile(rows[own], shuffles), donors[:, own].ravel())
        )
        as_it_is = trained.predict_prepared(*plain)
        truth = np.tile(y[rows[own]], shuffles)
        for place, columns in enumerate([*sets, []]):
            P = as_it_is
            if (swapped := np.isin(trained.features, columns)).any():
                masks = swapped, swapped[trained.scaling.sources]
                P = trained.predict_prepared(*map(np.where, masks, others, plain))
            names = decide(P, trained.shares if recipe.balanced else None)
            named[place][:, own] = names.reshape(shuffles, -1)
            of_truth[place][:, own] = P[np.arange(len(P)), truth].reshape(shuffles, -1)
    *shuffled, whole = (
        _loss(sample, rows, rank_by, *each)
        for each in zip(named, of_truth, strict=True)
    )
    table = []
    for columns, loss, sureness in zip(sets, shuffled, of_truth, strict=False):
        rise, variables = loss - whole, [sample.features[j] for j in columns]
        if count_learned(variables):
            variables = [ALL_LEARNED]
        figures = rise.mean, *rise.interval(), variables[0], sureness.mean()
        table += [(name, *figures) for name in variables]
    header = ["variable", "importance", "low", "high", "set", "sureness"]
    return (
        pd.DataFrame(table, columns=header)
        .sort_values(["importance", "sureness"], ascending=[False, True], kind="stable")
        .drop(columns="sureness")
        .assign(measure=rank_by, tested=len(rows), failed=failed)
    )


def correlated_sets(sample: Sample) -> list[list[int]]:
    """Part the features into sets that are shuffled as one. Labels play no part."""
    sets = []
    if (shape := sample.landmark_columns) is not None:
        sets.append(sorted(shape.ravel().tolist()))  # One coordinate means nothing.
    if sample.learned:  # Nor does one learned feature.
        sets.append(list(range(len(sample.features)))[-sample.learned :])
    sets += [[j] for j in np.flatnonzero(sample.categorical).tolist()]
    numbers = np.setdiff1d(
        np.arange(len(sample.features)), [j for s in sets for j in s]
    )
    if len(numbers) < 2:
        return sets + [[j] for j in numbers.tolist()]
    some = sample.X[:: max(len(sample.y) // MOST_TESTED, 1), numbers]
    ranks = pd.DataFrame(some).rank()
    centred = (ranks - ranks.mean()).fillna(0).to_numpy()
    centred = centred / np.maximum(np.linalg.norm(centred, axis=0), 1e-12)
    distances = (1 - np.abs(centred.T @ centred)).clip(0)
    # Here, since the report imports this module and should not wait for them.
    from scipy.cluster import hierarchy
    from scipy.spatial.distance import squareform

    tree = hierarchy.average(squareform(distances, checks=False))
    codes = hierarchy.fcluster(tree, 1 - TOGETHER, "distance")
    if codes.max() > MOST_SETS:
        codes = hierarchy.fcluster(tree, MOST_SETS, "maxclust")
    return sets + [numbers[codes == code].tolist() for code in pd.unique(codes)]


def _loss(
    sample: Sample,
    rows: np.ndarray,
    rank_by: RankBy,
    named: np.ndarray,
    of_truth: np.ndarray,
) -> Estimate:
    criterion, y = CRITERIA[rank_by], sample.y[rows]
    made = [
        Decisions(y, *each, len(sample.classes))
        for each in zip(named, of_truth, strict=True)
    ]
    losses = np.mean(list(map(criterion.row_losses, made)), axis=0) / len(rows)
    return Estimate.of(
        np.array(list(map(criterion.loss, made))),
        losses,
        np.full(len(rows), 1 / len(rows)),
        sample.units[rows],
        y if criterion.by_class else None,
    )
