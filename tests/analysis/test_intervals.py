import numpy as np
import pytest

from kotilo.analysis.estimates import Estimate


@pytest.mark.parametrize("specimens", [12, 40, 600])
def test_a_few_slips_leave_hardly_more_doubt_than_none(specimens):
    def high(slips):
        """One specimen is misnamed in so many of 100 splits."""
        rounds = (np.arange(100) < slips) / specimens
        losses = np.eye(specimens)[0] * rounds.mean()
        weights, units = np.full(specimens, 1 / specimens), np.arange(specimens)
        return Estimate.of(rounds, losses, weights, units).interval_of_share()[1]

    highs = [high(slips) for slips in (0, 1, 3, 10, 30, 100)]

    assert highs == sorted(highs)
    assert highs[1] < 1.15 * highs[0]
