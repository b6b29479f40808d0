"""A label column with gaps holds a person's names, and one without tests the model."""

from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest
from reviewing import cells, is_asked, totals, turns
from simulated_models import build_model
from simulated_tables import blobs

from kotilo.model import model_file
from kotilo.model.model import Cutoff
from kotilo.specimens.settings import DataSettings
from kotilo.study.sources import read
from kotilo.survey.batches import TABLE as OF_TABLE
from kotilo.survey.batches import opinions_in
from kotilo.survey.new_data import Layout, Source

pytestmark = pytest.mark.usefixtures("without_charts")

TABLE = blobs(240, classes=["perch", "roach", "bream"], apart=0.8)
TABLE = TABLE.sample(frac=1, random_state=1, ignore_index=True)
KNOWN, NEW = TABLE[:150], TABLE[150:].reset_index(drop=True)
LABELS = [*KNOWN["species"], "whitefish", "whitefish", *[""] * 88]
MIXED = TABLE.assign(species=LABELS)


@pytest.fixture(scope="module")
def model():
    return build_model(KNOWN, ["lda"])


@pytest.fixture
def new_specimens():
    return MIXED


def test_given_names_stand_and_the_draw_is_from_the_others(kotilo, command):
    printed = kotilo("predict new.csv --out a.csv")

    rows = cells("a.csv")
    assert "Named 88 specimens" in printed and "152 specimens already have" in printed
    assert rows["corrected"].tolist() == LABELS and (rows["predicted"] != "").all()
    assert (turns(rows) >= 0).tolist() == [not label for label in LABELS]
    assert is_asked(rows)[152:].any() and not is_asked(rows)[:152].any()
    for files in ("a.csv", "m.kotilo a.csv", "m.kotilo new.csv"):
        assert "152 of them named" in command(f"count {files} --out n.csv --overwrite")
        assert totals() == count_of([*LABELS[:152], *rows["predicted"][152:]])


def count_of(names):
    return pd.Series(names).value_counts().to_dict()


def test_a_wholly_labelled_file_is_scored_and_counted_by_the_model(kotilo):
    unmeasured = pd.DataFrame({"note": ["lost"]})
    pd.concat([NEW, unmeasured]).to_csv("test.csv", index=False)

    printed = kotilo("predict test.csv --out a.csv")

    rows = cells("a.csv")[:90]
    assert "a test of the model" in printed and "Of 90 labelled" in printed
    assert (rows["corrected"] == "").all()
    assert "a test of the model" in kotilo("count test.csv --out n.csv")
    assert totals().items() >= count_of(rows["predicted"]).items()
    assert totals(column="named_by_hand") == {}


def test_labels_that_stand_are_still_scored(kotilo):
    given = NEW.assign(truth=NEW["species"][:60]).drop(columns="species")
    given.to_csv("test.csv", index=False)

    printed = kotilo("predict test.csv --out a.csv --label truth")

    error = (cells("a.csv")["predicted"] != NEW["species"])[:60].mean()
    assert "60 specimens already have a name in 'truth'" in printed
    assert f"Of 60 labelled specimens {error:.1%} are misnamed" in printed


@pytest.mark.parametrize("word", ["NA", "?", "perch?", "unknown", "-", "0"])
def test_a_word_for_no_name_is_a_gap(kotilo, word):
    MIXED.replace({"species": {"": word}}).to_csv("new.csv", index=False)

    kotilo("predict new.csv --out a.csv")

    assert cells("a.csv")["corrected"].tolist() == LABELS


def test_the_studys_own_word_for_no_name_is_a_gap(command, model):
    origin = model.card.data.model_copy(update={"unlabelled": ["todo"]})
    own = replace(model, card=model.card.model_copy(update={"data": origin}))
    model_file.save(own, Path("m.kotilo"))
    MIXED.replace({"species": {"": "todo"}}).to_csv("new.csv", index=False)

    command("predict m.kotilo new.csv --out a.csv")

    assert cells("a.csv")["corrected"].tolist() == LABELS


def test_ecotaxas_unvalidated_names_do_not_stand(kotilo):
    column = "object_annotation_category"
    status = ["validated", "predicted", "dubious"] * 80
    export = MIXED.rename(columns={"species": column})
    export.assign(object_annotation_status=status).to_csv("new.csv", index=False)

    kotilo(f"predict new.csv --out a.csv --label {column}")

    wanted = export[column].where(pd.Series(status) == "validated", "")
    assert cells("a.csv")["corrected"].tolist() == wanted.tolist()


def test_a_correction_outranks_the_label_also_when_predicted_again(kotilo):
    kotilo("predict new.csv --out a.csv")
    rows = cells("a.csv")
    rows.loc[0, "corrected"] = "pike"
    rows.to_csv("a.csv", index=False)

    printed = kotilo("predict new.csv --out a.csv --overwrite")

    assert cells("a.csv")["corrected"].tolist() == ["pike", *LABELS[1:]]
    assert "1 name in 'species' is not counted" in printed


def test_rows_of_one_specimen_share_a_label_or_conflict(kotilo):
    rows = MIXED.assign(id=[f"f{n}" for n in range(240)])
    again = rows[:2].assign(species=["", "pike"])
    pd.concat([again, rows]).to_csv("new.csv", index=False)

    assert "151 of them named" in kotilo("count new.csv --out n.csv")
    assert "pike" not in totals()


@pytest.mark.parametrize("decimals", [0, 6])
@pytest.mark.parametrize("first", ["all.csv", "known.csv"])
def test_add_teaches_no_training_row_twice(command, decimals, first):
    KNOWN.round(decimals).to_csv("known.csv", index=False)
    model_file.save(build_model(KNOWN.round(decimals), ["lda"]), Path("m.kotilo"))
    MIXED.round(decimals).to_csv("all.csv", index=False)
    command("predict m.kotilo all.csv --out a.csv")
    rows = cells("a.csv")
    rows["corrected"] = rows["corrected"].mask(is_asked(rows), TABLE["species"])
    rows.to_csv("a.csv", index=False)

    taught = read(DataSettings(path=first, label="species"), ["a.csv"])

    assert len(taught.rows) == 150 + is_asked(rows).sum()


@pytest.mark.parametrize(("levels", "traits"), [(3, None), (1, 3)])
def test_add_teaches_new_specimens_that_only_measure_like_known_ones(
    command, levels, traits
):
    numbers = TABLE.select_dtypes("number").iloc[:, :traits]
    coarse = TABLE[["species"]].assign(**(levels * numbers.rank(pct=True)).round())
    coarse[:150].to_csv("known.csv", index=False)
    coarse[150:].assign(corrected=TABLE["species"]).to_csv("a.csv", index=False)

    taught = read(DataSettings(path="known.csv", label="species"), ["a.csv"])

    assert len(taught.rows) == 240


def test_add_teaches_new_labels_but_undoes_no_mended_one(kotilo):
    TABLE.assign(species=TABLE["species"][:200]).to_csv("new.csv", index=False)
    kotilo("predict new.csv --out a.csv")
    mended = KNOWN.replace({"species": {"bream": "Abramis"}})
    mended.to_csv("known.csv", index=False)

    taught = read(DataSettings(path="known.csv", label="species"), ["a.csv"])

    wanted = [*mended["species"], *TABLE["species"][150:200]]
    assert count_of(taught.rows["label"].astype(str)) == count_of(wanted)


def test_a_surveys_batch_follows_the_same_rule(kotilo, model):
    NEW.to_csv("test.csv", index=False)

    (mixed,), (test,) = (
        Source(Path(file)).of_table(Layout.of(model.card))
        for file in ("new.csv", "test.csv")
    )

    assert [o[1:3] for o in opinions_in(mixed)] == [(n, OF_TABLE) for n in LABELS[:152]]
    assert opinions_in(test) == []


def test_predict_says_that_most_are_only_drawn_and_where_its_promise_falls_short(
    kotilo, model
):
    cutoff = Cutoff(
        probability=0.5, accepted=1, accuracy=0.988, accuracy_low=0.9, aim=1
    )
    assessed = model.card.assessments["new"].model_copy(update={"cutoffs": [cutoff]})
    card = model.card.model_copy(update={"assessments": {"new": assessed}})
    model_file.save(replace(model, card=card), Path("m.kotilo"))

    usual = kotilo("predict new.csv --out a.csv")
    strict = kotilo("predict new.csv --out b.csv --accuracy 99%")

    drawn = (cells("a.csv")["reason"] == "spot check").sum()
    assert f"{drawn} of them are not doubted, but drawn" in usual
    assert "just under the wanted 99%" in strict and "just under" not in usual
