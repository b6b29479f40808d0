"""Which specimens to put before a person next."""

import math
import warnings

import numpy as np

from kotilo.review.space import squared_distances

MOST_GROUPS = 60
ROWS_TO_CLUSTER = 3000
ALIKE = 0.15
"""A squared distance, where any two specimens have 2 on average."""


def groups(points: np.ndarray, rows: np.ndarray) -> list[list[int]]:
    """Return the most typical few of each cluster, with like clusters side by side."""
    from scipy.cluster import hierarchy
    from sklearn.cluster import KMeans
    from sklearn.exceptions import ConvergenceWarning

    count = min(round(math.sqrt(len(rows))), MOST_GROUPS)
    if count < 2:
        return [rows.tolist()] if len(rows) else []
    size = int(np.clip(len(rows) // 250, 3, 8))
    some = rows[:: math.ceil(len(rows) / ROWS_TO_CLUSTER)]
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        centres = KMeans(count, random_state=0).fit(points[some]).cluster_centers_
    centres = centres[hierarchy.leaves_list(hierarchy.linkage(centres, "average"))]
    distances = squared_distances(points[rows], centres)
    by_distance = np.argsort(distances.min(axis=1), kind="stable")
    clusters = distances.argmin(axis=1)[by_distance]
    found = (rows[by_distance[clusters == c][:size]].tolist() for c in range(count))
    return [group for group in found if group]


def round_size(specimens: int) -> int:
    return int(np.clip(specimens // 50, 15, 60))


def most_telling(
    points: np.ndarray, probabilities: np.ndarray, rows: np.ndarray
) -> list[int]:
    """Return those torn most between two classes, but no two that are nearly one."""
    size = round_size(len(points))
    top = np.sort(probabilities[rows], axis=1)
    torn = rows[np.argsort(top[:, -1] - top[:, -2], kind="stable")[: 5 * size]]
    is_near = squared_distances(points[torn], points[torn]) < ALIKE
    chosen: list[int] = []
    for place in range(len(torn)):
        if not is_near[place, chosen].any():
            chosen.append(place)
    spare = [place for place in range(len(torn)) if place not in chosen]
    return torn[(chosen + spare)[:size]].tolist()
