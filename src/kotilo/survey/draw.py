"""The draw: the order in which a batch's specimens are put before a person.

Each has a weight, higher where the model is unsure, and the next to be asked is always
chosen among the rest in proportion to it. So the draw is valid wherever it stops.
"""

import numpy as np

from kotilo.specimens.keys import random_numbers

USUAL_SHARE, FEWEST, MOST = 0.2, 30, 1000
KEYS_AT_ONCE = 20_000
FOR_A_VERDICT = 7
"""Times the root of the batch, this many looks usually show 95% to be over 90%."""


def weights(probabilities: np.ndarray, unlike: np.ndarray) -> np.ndarray:
    """Return about the SD of what a look at each specimen adds to the counts.

    Even the surest keep a fair chance: a verdict must rule out mistakes among them.
    """
    return np.sqrt(1.08 - (probabilities**2).sum(axis=1) + 0.5 * unlike)


def waits(keys: list[str] | np.ndarray, seed: int) -> np.ndarray:
    """Return the specimens' clocks at a weight of 1. The earliest is asked first."""
    starts = range(0, len(keys) or 1, KEYS_AT_ONCE)
    numbers = [random_numbers(keys[s : s + KEYS_AT_ONCE], seed) for s in starts]
    return -np.log1p(-np.concatenate(numbers))


def turns(clocks: np.ndarray) -> np.ndarray:
    return clocks.argsort(kind="stable").argsort() + 1


def chances(clocks: np.ndarray, weights: np.ndarray, size: int) -> np.ndarray:
    """Return each specimen's chance of being among the first `size`."""
    if size >= len(clocks):
        return np.ones(len(clocks))
    return -np.expm1(-np.partition(clocks, size)[size] * weights) * (size > 0)


def usual_chances(weights: np.ndarray, size: int) -> np.ndarray:
    """Return about the same chances from the weights alone (Rosén 1972)."""
    time, undrawn = 0.0, max(len(weights) - size, 0.5)
    for _ in range(30):
        left = np.exp(-time * weights)
        time += (left.sum() - undrawn) / (left @ weights)
    return -np.expm1(-time * weights)


def usual_size(specimens: int) -> int:
    """Return a fifth, or what a verdict on a good batch takes, up to a half."""
    for_a_verdict = min(FOR_A_VERDICT * specimens**0.5, specimens / 2)
    size = round(max(USUAL_SHARE * specimens, for_a_verdict))
    return min(specimens, max(size, FEWEST), MOST)
