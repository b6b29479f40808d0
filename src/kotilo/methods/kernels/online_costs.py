"""What a step of the kernel in `online` takes, known without importing numba."""

SIDE_BY_SIDE = 16


def nanoseconds(weights: float, side_by_side: bool) -> float:
    """Return the time of one specimen, for one network or for 16 at once."""
    return 65 + weights * (0.75 if side_by_side else 0.04)
