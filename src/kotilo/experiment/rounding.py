"""Probabilities without the digits that no measure needs, so that they pack small."""

import numpy as np

from kotilo.methods.shared.rowwise import decide

_PLACES = 24
"""Binary places: seven decimals."""
_DIGITS = 9
"""Binary digits of the distance from 0 or 1, on which AUC and log loss rest."""
_PLACES_TO_NAME = 12


def to_score(probabilities: np.ndarray, shares: np.ndarray | None) -> np.ndarray:
    exponent = np.frexp(np.minimum(probabilities, 1 - probabilities))[1]
    return _round(probabilities, np.maximum(_PLACES, _DIGITS - exponent), shares)


def to_name(probabilities: np.ndarray, shares: np.ndarray | None) -> np.ndarray:
    """Round those that serve only to name a class, alone or in an average."""
    return _round(probabilities, _PLACES_TO_NAME, shares)


def _round(
    exact: np.ndarray, places: np.ndarray | int, shares: np.ndarray | None
) -> np.ndarray:
    """A row stays exact if rounding would change its name, plain or balanced."""
    rounded = np.ldexp(np.rint(np.ldexp(exact, places)), -places)
    renamed = decide(rounded) != decide(exact)
    renamed |= decide(rounded, shares) != decide(exact, shares)
    rounded[renamed] = exact[renamed]
    return rounded
