"""Probabilities without the digits that no measure needs, so that they pack small."""

from functools import partial

import numpy as np

from kotilo.methods.shared.rowwise import decide, in_blocks

# All in binary digits.
_PLACES = 21
_NEAR_AN_END = 5
"""Of the distance from 0 or 1, on which AUC and log loss rest."""
_PLACES_OF_SUM = 27
"""Within which scikit-learn wants a row to sum to 1."""
_PLACES_TO_NAME = 8
_ROWS_TO_JUDGE = 1000


def to_score(exact: np.ndarray, shares: np.ndarray | None) -> np.ndarray:
    some = exact[:: len(exact) // _ROWS_TO_JUDGE + 1]
    # Shares of a few votes pack small as they are, and their ties must stay ties.
    if len(np.unique(some[some > 0])) < np.count_nonzero(some) / 4:
        return exact
    return in_blocks(partial(_to_score, shares=shares), exact, 8 * exact.shape[1])


def _to_score(exact: np.ndarray, shares: np.ndarray | None) -> np.ndarray:
    rounded = _keeping_ends(exact, _PLACES)
    largest = np.arange(len(exact)), exact.argmax(axis=1)
    rounded[largest] = 0
    # The largest makes up for the others' rounding, in whole steps, so that near 1 it
    # keeps its own order.
    own = _keeping_ends(exact[largest], _PLACES_OF_SUM)
    rounded[largest] = own + _round(1 - own - rounded.sum(axis=1), _PLACES_OF_SUM)
    return _unless_renamed(rounded, exact, shares)


def to_name(exact: np.ndarray, shares: np.ndarray | None) -> np.ndarray:
    """Round those that serve only to name a class, alone or in an average."""
    return _unless_renamed(_round(exact, _PLACES_TO_NAME), exact, shares)


def _keeping_ends(exact: np.ndarray, places: int) -> np.ndarray:
    exponent = np.frexp(np.minimum(exact, 1 - exact))[1]
    return _round(exact, np.maximum(places, _NEAR_AN_END - exponent))


def _round(exact: np.ndarray, places: np.ndarray | int) -> np.ndarray:
    return np.ldexp(np.rint(np.ldexp(exact, places)), -places)


def _unless_renamed(
    rounded: np.ndarray, exact: np.ndarray, shares: np.ndarray | None
) -> np.ndarray:
    """A row stays exact if rounding would change its name, plain or balanced."""
    renamed = decide(rounded) != decide(exact)
    renamed |= decide(rounded, shares) != decide(exact, shares)
    return np.where(renamed[:, None], exact, rounded)
