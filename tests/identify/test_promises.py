"""On simulated specimens, where the truth is known and new rows are plentiful."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.special import softmax
from simulated_models import build_model
from simulated_tables import blobs

from kotilo.data.tables.table import CellTable
from kotilo.identify import abundance, naming
from kotilo.model import calibration

TABLE = blobs(8000, features=6, classes=4, apart=0.9, seed=3)
KNOWN, NEW = TABLE[:800], TABLE[800:]


@pytest.fixture(scope="module")
def model():
    return build_model(KNOWN, ["lda", "knn"])


def name(model, table, accuracy=0.95):
    return naming.name(
        model, naming.Measured.of(CellTable.of(table, "new"), model), accuracy
    )


def test_calibration_undoes_overconfidence():
    rng = np.random.default_rng(0)
    truth = softmax(rng.normal(size=(5000, 3)), axis=1)
    y = (rng.random((5000, 1)) > truth.cumsum(axis=1)).sum(axis=1)
    stated = softmax(2 * np.log(truth) + [0.5, 0, 0], axis=1)

    fitted = calibration.learn(stated, y, np.arange(5000), 1)

    assert np.abs(stated - truth).mean() > 0.09
    assert np.abs(fitted.apply(stated) - truth).mean() < 0.015
    repeated = calibration.learn(
        np.tile(stated, (4, 1)), np.tile(y, 4), np.tile(np.arange(5000), 4), 4
    )
    assert_allclose(repeated.replicates, fitted.replicates, atol=1e-3)


@pytest.mark.parametrize("accuracy", [0.9, 0.95])
def test_the_stated_error_and_the_wanted_accuracy_hold(model, accuracy):
    names, stated = name(model, NEW, accuracy), model.card.assessments["new"]
    right, accepted = names.predicted == NEW["species"], names.reasons == ""

    assert stated.error_low < 1 - right.mean() < stated.error_high
    assert right.mean() < 0.9
    assert right[accepted].mean() > accuracy - 0.02
    assert accepted.mean() == pytest.approx(stated.cutoff(accuracy).accepted, abs=0.05)
    assert not names.other_units


def test_an_accuracy_out_of_reach_marks_every_row():
    noise = blobs(300, apart=0)

    reasons = name(build_model(noise, ["lda"]), noise).reasons

    assert all("out of reach" in reason for reason in reasons)


@pytest.mark.parametrize("seed", range(3))
def test_a_model_that_is_steadily_wrong_on_held_out_groups_promises_nothing(seed):
    noise = blobs(300, classes=2, apart=0, seed=seed).assign(strain=np.arange(300) % 10)

    stated = build_model(noise, ["lda"], folds=10, group="strain").card.assessments[
        "new"
    ]

    assert stated.error > 0.4
    assert stated.cutoff(0.95) is None


def test_a_new_species_is_marked_as_unlike(model):
    strangers = NEW[:300].assign(v0=NEW["v0"][:300] + 5, v3=NEW["v3"][:300] - 5)

    def unlike(table):
        return np.mean(["unlike" in reason for reason in name(model, table).reasons])

    assert unlike(strangers) > 0.5
    assert unlike(NEW) < 0.1


def test_no_name_is_accepted_from_a_batch_that_is_largely_unlike(model):
    moved = NEW[:300].assign(v0=NEW["v0"][:300] + 5, v3=NEW["v3"][:300] - 5)

    few, many = (name(model, pd.concat([NEW[:300], moved[:n]])) for n in (30, 300))

    assert many.shifted and all(many.reasons != "")
    assert not few.shifted and np.mean(few.reasons == "") > 0.3


@pytest.mark.parametrize("rows", [1, 2, 5, 20])
def test_small_batches_are_not_rejected_by_chance(model, rows):
    starts = range(0, 40 * rows, rows)

    assert not any(name(model, NEW[s : s + rows]).shifted for s in starts)


@pytest.mark.parametrize(
    ("factor", "rows"), [(1000, 1), (0.01, 3), (2.54, 50), (0.1, 50)]
)
def test_a_column_in_other_units_is_named_and_its_rows_marked(model, factor, rows):
    names = name(model, NEW[:rows].assign(v2=NEW["v2"][:rows] * factor))

    assert names.other_units == {"v2": pytest.approx(factor, rel=0.2)}
    assert all("other units in v2" in reason for reason in names.reasons)


def test_a_few_rows_in_other_units_are_marked_alone(model):
    table = NEW[:100].copy()
    table.iloc[:5, 2] *= 100

    names = name(model, table)

    assert ["values in v2" in r for r in names.reasons] == [True] * 5 + [False] * 95


def counted(model, table, named=None):
    rows = naming.Measured.of(CellTable.of(table, "new"), model)
    named = np.full(len(table), -1) if named is None else named
    counts = abundance.count(model, rows.uncalibrated(model), rows.groups, named)
    return counts.assign(
        true=table["species"].value_counts()[counts["class"]].to_numpy()
    )


def test_counts_of_rare_classes_are_corrected_and_covered(model):
    rng = np.random.default_rng(0)
    tables = [
        counted(model, NEW[(NEW["species"] == common) | (rng.random(len(NEW)) < 0.05)])
        for common in model.card.classes
    ]
    counts = pd.concat(tables)
    raw, corrected = ((counts[k] - counts["true"]).abs() for k in ("raw", "corrected"))

    assert corrected.mean() < 0.5 * raw.mean()
    assert counts["true"].between(counts["low"], counts["high"]).mean() >= 0.9
    assert counts["corrected"].sum() == pytest.approx(counts["true"].sum())


def test_a_large_samples_interval_is_as_if_all_rows_were_resampled(model, monkeypatch):
    some = counted(model, NEW)
    monkeypatch.setattr(abundance, "ROWS_RESAMPLED", len(NEW))
    whole = counted(model, NEW)

    assert_allclose(some["high"] - some["low"], whole["high"] - whole["low"], rtol=0.25)


def test_rows_that_a_person_named_are_certain(model):
    table = NEW[:50]
    codes = pd.Index(model.card.classes).get_indexer(table["species"])

    counts = counted(model, table, codes)

    for column in ("raw", "corrected", "low", "high", "named_by_hand"):
        assert_allclose(counts[column], counts["true"])
