"""What a step of the kernel in `online` takes, known without importing numba."""

from collections.abc import Sequence
from itertools import pairwise

SIDE_BY_SIDE = 16


def nanoseconds(sizes: Sequence[float], side_by_side: bool) -> float:
    """Return the time of one specimen, for one network or for 16 at once.

    `sizes` are the numbers of inputs, and of units in each layer.
    """
    first, *later = ((below + 1) * above for below, above in pairwise(sizes))
    return 65 + (first + 3.3 * sum(later)) * (0.68 if side_by_side else 0.035)
