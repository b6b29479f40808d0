"""The first screen where no method stands out."""

import re
from types import SimpleNamespace

import pandas as pd
import pytest

from kotilo.present.report.sections import answer, model


def results(best):
    return SimpleNamespace(
        errors=pd.DataFrame({"rank": [1, 2, 3]}),
        best={"experiment": best},
        baseline={"experiment": "majority"},
        ranked_by=SimpleNamespace(key="error", name="error"),
        ranking={
            "against_best": pd.DataFrame({"second": ["svm", "majority"], "p_holm": 1}),
            "best_of_many": pd.DataFrame({"corrected_error": [0.4], "best_error": 0.4}),
        },
    )


def test_a_method_that_beats_none_is_not_called_better():
    said = "".join(run.content for run in answer._rivals(results("lda")).runs)

    assert said.endswith("These data cannot tell the best from any of the others.")


@pytest.mark.parametrize(
    "stated, why", [(0.2, None), (0.23, "20.0%.*23.0%, is higher"), (0.185, "is lower")]
)
def test_class_errors_that_do_not_add_up_to_the_stated_one_are_explained(stated, why):
    rows = pd.DataFrame({"label": list("aaabbb"), "hard": [False] * 4 + [True] * 2})
    classes = pd.DataFrame({"class": ["a", "b"], "error": [0.1, 0.5]})
    run = SimpleNamespace(
        model={"classes": classes}, specimens=SimpleNamespace(rows=rows)
    )
    card = SimpleNamespace(assessments={"new": SimpleNamespace(error=stated)})

    said = str(model.against_stated(run, card))

    assert re.search(why, said) if why else said == ""


def test_the_baselines_mistakes_are_not_listed():
    assert answer._confused(results("majority")) == ""
