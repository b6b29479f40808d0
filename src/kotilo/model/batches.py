"""Telling when a whole batch of specimens is unlike the training ones."""

import numpy as np
import pandas as pd
from scipy import special

# Only about half of a new kind is seen to be strange. With this share seen, as many
# are hidden among the rest, and the wanted accuracy cannot be promised for any.
MOST_STRANGE = 0.25


def shifted(strange: np.ndarray, batches: np.ndarray) -> np.ndarray:
    """Return the rows of the batches where more are strange than chance explains."""
    codes = pd.factorize(batches)[0]
    sizes = np.bincount(codes)
    seen = np.bincount(codes[strange], minlength=len(sizes))
    return (special.bdtrc(seen - 1, sizes, MOST_STRANGE) < 0.01)[codes]
