"""`kotilo.run`, and the files that it and R read."""

from contextlib import chdir

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from simulated_tables import blobs

import kotilo

CLASSES = ["007", "<b>", "=1+1"]


@pytest.fixture(scope="module")
def ran(tmp_path_factory):
    frame = blobs(classes=CLASSES, apart=0.8)
    frame.index = [f"snail {n}" for n in range(len(frame))]
    with chdir(tmp_path_factory.mktemp("notebook")):
        results = kotilo.run(
            frame,
            label="species",
            methods=("lda",),
            repeats=np.int64(3),
            model={"folds": 2, "repeats": 1},
        )
    return frame, results


def test_it_returns_tables_figures_and_the_model(ran):
    frame, results = ran

    assert results.tables["errors"]["method"].tolist() == ["lda", "majority"]
    assert results.tables["classes"]["class"].tolist() == CLASSES
    assert {"importance", "discriminants", "pca", "roc"} <= set(results.figures)
    assert results.figures["ranking"].pdf.read_bytes().startswith(b"%PDF")
    assert (results.model.predict(frame) == frame["species"]).mean() > 0.6
    assert (results.folder / "report.html").exists()
    with pytest.raises(KeyError, match="Did you mean 'errors'"):
        results.tables["error"]


def test_it_shows_its_answer_with_names_as_text(ran):
    page = ran[1]._repr_html_()

    assert "lda" in page and "data:image/png" in page
    assert "&lt;b&gt;" in page and "<b>" not in page


def test_the_predictions_give_the_tables_by_id_and_class_name(ran):
    frame, results = ran
    table = pd.read_parquet(results.folder / "tables/predictions.parquet")

    probabilities = [f"p_{name}" for name in CLASSES]
    assert list(table) == [
        "experiment",
        "split",
        "id",
        "true",
        "predicted",
        *probabilities,
    ]
    assert table["true"].tolist() == frame["species"][table["id"]].tolist()
    wrong = (table["true"] != table["predicted"]).groupby(
        [table["experiment"], table["split"]]
    )
    errors = results.tables["errors"].set_index("experiment")["mean_error"]
    assert_allclose(wrong.mean().groupby("experiment").mean()[errors.index], errors)
    areas = results.tables["roc"].groupby("class")["auc"].first()
    assert_allclose(areas.mean(), results.tables["measures"]["auc"][0])


@pytest.mark.parametrize(
    ("settings", "message"),
    [({"label": "specis"}, "Did you mean 'species'"), ({"metods": "lda"}, "'methods'")],
)
def test_a_mistake_raises_the_commands_message(tmp_path, settings, message):
    with pytest.raises(ValueError, match=message):
        kotilo.run(blobs(), out=tmp_path / "out", **settings)
