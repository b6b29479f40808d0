"""The weights, chances and size of a draw."""

import numpy as np
import pytest

from kotilo.survey import draw


def test_unsure_and_unlike_specimens_weigh_more_but_none_is_left_out() -> None:
    probabilities = np.array([[1, 0], [0.5, 0.5], [0.5, 0.5]])

    sure, unsure, unlike = draw.weights(probabilities, np.array([False, False, True]))

    assert unlike / 5 < sure < unsure < unlike


def test_specimens_are_drawn_as_often_as_their_chances_say() -> None:
    keys, weights = [f"{n:016x}" for n in range(200)], np.repeat([0.3, 1.0], 100)

    drawn = [
        draw.turns(draw.waits(list(keys), seed) / weights) <= 50 for seed in range(100)
    ]

    chances = draw.usual_chances(weights, 50)
    assert chances.sum() == pytest.approx(50)
    assert np.mean(drawn, axis=0)[:100].mean() == pytest.approx(chances[0], abs=0.01)


@pytest.mark.parametrize(
    ("specimens", "size"),
    [(0, 0), (12, 12), (100, 50), (400, 140), (2000, 400), (100_000, 1000)],
)
def test_the_usual_size(specimens: int, size: int) -> None:
    assert draw.usual_size(specimens) == size
