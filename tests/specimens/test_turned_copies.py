"""Turned copies of a photo stay together. Measurements and features are simulated."""

import numpy as np
import pandas as pd
import pytest

from kotilo.photos.learned.columns import PACKED, pack
from kotilo.specimens.codes import Grouping
from kotilo.specimens.copies import KEPT_BY_TURNING, with_turned
from kotilo.specimens.prepare import prepare
from kotilo.specimens.settings import DataSettings
from kotilo.tables.table import CellTable


@pytest.mark.parametrize(("copied", "copies"), [(0, 0), (12, 1), (120, 3), (120, 7)])
def test_turned_copies_under_other_names_share_a_unit(copied, copies):
    rng = np.random.default_rng(0)
    photo = np.append(np.arange(120), np.repeat(np.arange(copied), copies))
    # As on real photos: turning moves the features most of the way to another photo's.
    learned = rng.normal(size=(120, 768))[photo] + rng.normal(size=(len(photo), 768))
    measured = rng.normal(10, 1, (120, 12))[photo] + rng.normal(
        0, 0.03, (len(photo), 12)
    )
    frame = pd.DataFrame(measured, columns=KEPT_BY_TURNING).assign(
        file=[f"{n}.jpg" for n in rng.permutation(len(photo))],
        Class=np.array(["a", "b"])[photo % 2],
        **{PACKED: list(map(pack, learned))},
    )
    settings = DataSettings(path="simulated", guess_group=False)

    specimens = prepare(CellTable.of(frame, "simulated"), settings)

    assert specimens.rows["unit"].tolist() == photo.tolist()
    codes = [finding.fact.code for finding in specimens.profile.findings]
    assert (Grouping.TURNED in codes) == bool(copied)


def test_the_specimens_of_small_uniform_classes_are_no_copies():
    rng = np.random.default_rng(0)
    y = np.arange(48) % 8
    learned = 4 * rng.normal(size=(8, 768))[y] + rng.normal(size=(48, 768))
    sizes = np.outer(1.5 ** np.arange(8), np.ones(12))[y] * rng.normal(
        1, 0.03, (48, 12)
    )

    units, _ = with_turned(learned, pd.DataFrame(sizes), y, np.arange(48))

    assert units.tolist() == list(range(48))
