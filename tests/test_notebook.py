"""`kotilo.run`, and the files that it and R read."""

from contextlib import chdir

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose
from simulated_tables import blobs
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.model_selection import cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, MinMaxScaler

import kotilo
from kotilo import estimators

CLASSES = ["007", "<b>", "=1+1"]


@pytest.fixture(scope="module")
def ran(tmp_path_factory):
    frame = blobs(classes=CLASSES, apart=0.8)
    frame.index = [f"snail {n}" for n in range(len(frame))]
    with chdir(tmp_path_factory.mktemp("notebook")):
        results = kotilo.run(
            frame,
            label="species",
            methods=("lda", make_pipeline(MinMaxScaler((0, 2)), GaussianNB())),
            repeats=np.int64(3),
            model={"folds": 2, "repeats": 1},
        )
    return frame, results


def test_it_returns_tables_figures_and_the_model(ran):
    frame, results = ran

    assert set(results.tables["errors"]["method"]) == {"lda", "Pipeline", "majority"}
    assert results.tables["classes"]["class"].tolist() == CLASSES
    assert {"importance", "discriminants", "pca", "roc"} <= set(results.figures)
    assert results.figures["ranking"].pdf.read_bytes().startswith(b"%PDF")
    assert (results.model.predict(frame) == frame["species"]).mean() > 0.6
    assert (results.folder / "report.html").exists()
    with pytest.raises(KeyError, match="Did you mean 'errors'"):
        results.tables["error"]


def test_a_run_is_reopened_with_its_figures_and_its_unfitted_recipe(ran, tmp_path):
    frame, results = ran
    X, y = frame.drop(columns="species"), frame["species"]

    again = kotilo.load(results.folder)

    assert repr(again) == repr(results)
    assert "Pipeline" in [
        t.get_text() for t in again.figure("ranking").axes[0].get_yticklabels()
    ]
    assert cross_val_score(make_pipeline(again.recipe), X, y, cv=3).mean() > 0.6
    assert (again.recipe.fit(X, y).predict(X) == results.model.predict(X)).mean() > 0.95
    with pytest.raises(ValueError, match="no finished run"):
        kotilo.load(tmp_path)


def test_a_figure_shows_itself_in_a_notebook_as_it_has_been_changed(ran):
    figure = ran[1].figure("ranking")
    before, _ = figure._repr_png_()

    figure.axes[0].set_xlabel("Mine")

    assert type(figure) is Figure and before.startswith(b"\x89PNG")
    assert figure._repr_png_()[0] != before


def test_predict_and_count_take_and_give_data_frames(ran):
    frame, results = ran

    named = kotilo.predict(results.folder, frame.drop(columns="species") + 0.01)
    counted = kotilo.count(named, wide=True)

    assert named["id"].tolist() == frame.index.tolist()
    assert counted[CLASSES].sum(axis=None) == len(frame)
    assert set(named["predicted"]) == set(CLASSES)


def test_estimators_become_a_studys_methods_or_say_why_not():
    given = [ExtraTreesClassifier(7), estimators.Knn(k=3), estimators.Knn()]

    assert estimators.as_entries(given) == [
        {
            "ExtraTreesClassifier": {
                "method": "sklearn.ensemble.ExtraTreesClassifier",
                "n_estimators": 7,
            }
        },
        {"knn": {"method": "knn", "k": 3}},
        {"knn_2": {"method": "knn"}},
    ]
    with pytest.raises(ValueError, match="as the func of FunctionTransformer"):
        estimators.as_entries(make_pipeline(FunctionTransformer(np.log), GaussianNB()))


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
