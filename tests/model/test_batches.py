"""A simulated species that the model never met, in a batch of known ones."""

import numpy as np
import pandas as pd
import pytest
from simulated_models import build_model
from simulated_tables import blobs

from kotilo.model import batches
from kotilo.survey import naming
from kotilo.survey.codes import Reason
from kotilo.tables.table import CellTable

TABLE = blobs(9000, features=10, classes=6, apart=1.0, seed=2)
KNOWN, UNSEEN = (TABLE[(TABLE["species"] == "c05") == own] for own in (False, True))
# Its specimens resemble each other more than those of the known classes do.
UNSEEN = UNSEEN.drop(columns="species").pipe(lambda X: 0.7 * X + 0.3 * X.mean())


@pytest.fixture(scope="module")
def model():
    return build_model(KNOWN[:400], ["lda"])


def measured(model, table):
    return naming.Measured.of(CellTable.of(table, "new"), model)


def unlike(model, rows):
    return naming.name(model, rows, 0.95).flags[Reason.UNLIKE]


def test_the_batch_finds_more_of_a_new_species_with_no_more_marks(model):
    limit, found = model.card.assessments["new"].strangeness_limit, []
    for n in range(15):
        batch = pd.concat([UNSEEN[10 * n :][:10], KNOWN[400 + 190 * n :][:190]])
        rows = measured(model, batch)
        named = rows.uncalibrated(model).argmax(axis=1)
        alone = model.reference.strangeness(rows.X, named) > limit
        together = unlike(model, rows)

        assert together.sum() == alone.sum()
        found.append([alone[:10].mean(), together[:10].mean()])
    alone, together = np.mean(found, axis=0)
    assert together > alone + 0.1


def test_the_order_of_a_large_batch_changes_no_mark(model):
    batch = KNOWN[400:5400]

    forwards, backwards = (unlike(model, measured(model, batch[::s])) for s in (1, -1))

    assert forwards.tolist() == backwards[::-1].tolist()
    assert 0.03 < forwards.mean() < 0.11


def test_odd_specimens_that_resemble_each_other_are_a_group():
    points = np.random.default_rng(0).normal(size=(200, 8))
    points[:5] += 9
    points[5:9] -= 9
    is_odd = np.isin(range(200), [*range(9), 50, 120])

    assert batches.odd_groups(points, is_odd) == [[0, 1, 2, 3, 4], [5, 6, 7, 8]]
    assert batches.odd_groups(points[:2], is_odd[:2]) == []


def test_a_model_groups_the_odd_rows_of_a_batch(model):
    rows = measured(model, pd.concat([UNSEEN[:20], KNOWN[400:600]]))

    largest, *_ = naming.odd_groups(model, rows, unlike(model, rows))

    assert np.mean(np.array(largest) < 20) > 0.8
