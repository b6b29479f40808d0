"""Each row of a table is counted once, in its own sample, under the name given it."""

import shutil
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from reviewing import cells, is_asked, review, totals
from simulated_models import build_model
from simulated_tables import blobs

from kotilo.model import model_file
from kotilo.names.names import Names, stamp
from kotilo.names.record import Record
from kotilo.survey.predicted import Terms

pytestmark = pytest.mark.usefixtures("without_charts")

CLASSES = ["007", "1.10", "Radix balthica"]
TABLE = blobs(420, classes=CLASSES, apart=1.0)
KNOWN = TABLE[:300]
NEW = TABLE[300:].reset_index(drop=True).assign(haul=["B", "A"] * 60)
EXPORT = Path(__file__).parents[1] / "cases" / "ecotaxa-two-images.zip"


@pytest.fixture(scope="module")
def model():
    return build_model(KNOWN, ["lda"])


@pytest.fixture(scope="module")
def retrained():
    """It has learnt the new specimens by heart, and a further class."""
    stranger = NEW[:9].assign(v0=NEW["v0"] + 9, species="Radix labiata")
    table = pd.concat([KNOWN, NEW, stranger], ignore_index=True).drop(columns="haul")
    return build_model(table, [("knn", {"k": 1})])


@pytest.fixture
def new_specimens():
    return NEW


@pytest.fixture
def reviewed(kotilo):
    kotilo("predict new.csv --out a.csv --budget 40")
    return review("a.csv")


@pytest.fixture
def counts(command):
    """Return a function that counts, and gives the text of the table and the output."""

    def run(line):
        printed = command(f"count {line} --out n.csv --overwrite")
        return Path("n.csv").read_text("utf-8"), printed

    return run


def test_a_file_alone_counts_the_same_with_any_model_or_none(
    reviewed, retrained, counts
):
    reviewed.loc[0, "corrected"] = "debris"
    reviewed.to_csv("a.csv", index=False)
    model_file.save(retrained, Path("later.kotilo"))
    Path("elsewhere").mkdir()
    shutil.copy("a.csv", "elsewhere")

    first = counts("m.kotilo a.csv --sample haul")

    assert pd.read_csv("n.csv")["low"].notna().all()
    assert counts("later.kotilo a.csv --sample haul") == first
    assert counts("elsewhere/a.csv --sample haul") == first


def test_sorting_the_rows_or_columns_changes_no_figure(reviewed, counts):
    reviewed.sort_values(["haul", "v1"]).iloc[:, ::-1].to_csv("sorted.csv", index=False)

    first, second = (counts(f"{n}.csv --sample haul")[0] for n in ("a", "sorted"))

    assert sorted(first.splitlines()) == sorted(second.splitlines())
    assert first.splitlines()[1].startswith('"B"')


def test_a_reviewed_copy_is_said_to_lend_its_names_to_the_original(kotilo, counts):
    kotilo("predict new.csv --out a.csv --budget 40")
    shutil.copy("a.csv", "copy.csv")
    review("copy.csv")

    printed = counts("a.csv copy.csv")[1]

    assert "40 of them named by a person" in printed and "Left out" not in printed
    assert "'copy.csv' are all counted under an earlier file" in printed


@pytest.mark.parametrize("strangers", [0, 1, 60, 120])
def test_a_batchs_stated_error_goes_by_its_share_of_new_groups(strangers, command):
    lakes = KNOWN.assign(lake=[f"L{row // 50}" for row in range(300)])
    lakes["v0"] += np.arange(300) // 50
    grouped = build_model(lakes, ["lda"], group="lake")
    model_file.save(grouped, Path("lakes.kotilo"))
    batch = NEW.assign(lake=np.where(NEW.index < strangers, "far", "L0"))
    batch.to_csv("lakes.csv", index=False)

    command("predict lakes.kotilo lakes.csv --out a.csv")

    terms = Terms.read(cells("a.csv")["draw_terms"][0])
    errors = [grouped.card.assessments[each].error for each in ("new", "familiar")]
    assert abs(errors[0] - errors[1]) > 0.001
    expected = np.average(errors, weights=[strangers, 120 - strangers])
    assert terms.error == pytest.approx(expected, abs=1e-4)
    assert terms.new_groups == bool(strangers)


def test_a_retrained_model_draws_anew_from_the_unnamed(reviewed, retrained, command):
    model_file.save(retrained, Path("later.kotilo"))

    printed = command("predict later.kotilo a.csv --out b.csv --spot-check 10")
    command("predict later.kotilo b.csv --out c.csv --spot-check 20")

    assert "its draw cannot go on" in printed and "had" not in printed
    for rows in map(cells, ["b.csv", "c.csv"]):
        assert rows["corrected"].equals(reviewed["corrected"])
        assert not (is_asked(rows) & is_asked(reviewed)).any()


def test_deleted_probabilities_come_back_from_the_same_model(reviewed, counts):
    tidied = reviewed.drop(columns=reviewed.filter(regex="^p_"))
    tidied.to_csv("tidied.csv", index=False)

    assert counts("m.kotilo tidied.csv") == counts("a.csv")


def test_rows_added_under_the_predictions_are_named_and_counted(reviewed, counts):
    pd.concat([reviewed, KNOWN[:5]]).to_csv("longer.csv", index=False)

    assert "Counted 125 specimens" in counts("m.kotilo longer.csv")[1]


@pytest.mark.parametrize("decimals", [5, 1])
@pytest.mark.parametrize("files", ["tables", "tables/A.csv tables/A.xlsx"])
def test_a_table_beside_its_workbook_is_counted_once(kotilo, files, decimals):
    Path("tables").mkdir()
    NEW.round(decimals).to_csv("tables/A.csv", index=False)
    NEW.round(decimals)[::-1].to_excel("tables/A.xlsx", index=False)

    printed = kotilo(f"count {files} --out n.csv")

    assert "Counted 120 specimens" in printed and "120 rows repeat" in printed


@pytest.mark.parametrize(
    ("ids", "specimens"), [(range(120), 120), (None, 240), ("lake", 240), ("", 240)]
)
def test_coarse_rows_are_one_specimen_only_if_an_id_says_so(kotilo, ids, specimens):
    coarse = NEW.round(0) if ids is None else NEW.round(0).assign(id=ids)
    pd.concat([coarse, coarse]).to_csv("twice.csv", index=False)

    assert f"Counted {specimens} specimens" in kotilo("count twice.csv --out n.csv")


def test_an_ecotaxa_object_with_two_images_is_one_specimen(command):
    rows = pd.read_csv(EXPORT, sep="\t", skiprows=[1]).drop_duplicates("object_id")
    known = rows[["object_area", "object_major", "object_minor", "object_mean"]]
    model = build_model(
        known.assign(species=rows["object_annotation_category"]), ["lda"]
    )
    model_file.save(model, Path("m.kotilo"))
    shutil.copy(EXPORT, "export.zip")

    command("predict m.kotilo export.zip --out a.csv")

    for file in ("export.zip", "a.csv"):
        printed = command(f"count m.kotilo {file} --out n.csv --overwrite")
        assert "Counted 150 specimens in 1 sample, 50 of them named by a" in printed
    assert not Record.beside(Path("export.zip")).path.exists()


@pytest.mark.parametrize("files", ["months", "months/*/named.csv"])
def test_monthly_files_keep_their_samples_apart(kotilo, files):
    for number, month in enumerate(["june", "july", "august"]):
        Path("months", month).mkdir(parents=True)
        NEW[40 * number :][:40].to_csv(f"months/{month}/named.csv", index=False)
    listed = " ".join(map(str, Path().glob(files)))

    kotilo(f"count {listed} --sample haul --out n.csv")
    kotilo("predict months --out all.csv")

    assert list(totals(by=["batch", "sample"]).values()) == [20] * 6
    assert "too with --sample" in kotilo("count all.csv --sample haul --out m.csv")


def test_samples_that_differ_in_case_are_said_to_be_joined(kotilo):
    NEW.assign(haul=["A1", "a1"] * 60).to_csv("new.csv", index=False)

    printed = kotilo("count new.csv --sample haul --out n.csv")

    assert "'A1' and 'a1' are counted as one" in printed


def test_the_training_rows_are_not_scored_as_new(kotilo):
    TABLE.to_csv("all.csv", index=False)

    printed = kotilo("predict all.csv --out a.csv")

    assert "Not scored: 300 specimens" in printed and "Of 120 labelled" in printed


def test_an_older_copy_saved_over_the_file_erases_no_name(kotilo, counts):
    kotilo("predict new.csv --out a.csv --budget 40")
    older = cells("a.csv")
    review("a.csv")
    table, _ = counts("a.csv")

    older.to_csv("a.csv", index=False)
    restored, printed = counts("a.csv")
    older.assign(corrected="(none)").to_csv("a.csv", index=False)

    assert restored == table and "lacks 40 names that were given earlier" in printed
    assert "0 of them named by a person" in counts("a.csv")[1]


def test_a_former_name_holds_if_typed_again_but_not_in_an_older_copy(kotilo, counts):
    kotilo("predict new.csv --out a.csv")

    def after(*names):
        rows = cells("a.csv")
        rows.loc[:1, "corrected"] = names
        rows.to_csv("a.csv", index=False)
        printed = counts("a.csv")[1]
        return [*totals(column="named_by_hand")], "was changed later" in printed

    for name in ("mite", "snail", "mite"):
        assert after(name, "") == ([name], False)
    assert after("snail", "worm") == (["snail", "worm"], False)
    assert after("mite", "") == (["snail", "worm"], True)


def test_predicting_over_a_reviewed_file_keeps_its_names_and_draw(reviewed, kotilo):
    printed = kotilo("predict new.csv --out a.csv --overwrite")

    assert "Kept 40 names" in printed
    assert cells("a.csv").equals(reviewed)


def test_two_files_that_disagree_on_a_specimen_give_it_no_name(reviewed, counts):
    row = reviewed.index[is_asked(reviewed)][0]
    reviewed.loc[row, "corrected"] = "debris"
    reviewed.to_csv("b.csv", index=False)

    _, printed = counts("a.csv b.csv")

    assert "Counted 120 specimens in 1 sample, 39 of them" in printed
    assert f"until a person settles it: '{row + 1}'" in printed


def test_a_class_stays_declared_as_new(reviewed, kotilo):
    typed = ["new: Radix baltica", "Radix baltica", "new: debris"]
    reviewed.loc[:2, "corrected"] = typed
    reviewed.to_csv("a.csv", index=False)

    kotilo("predict a.csv --out b.csv")
    kotilo("count b.csv --out n.csv")

    assert cells("b.csv")["corrected"][:3].tolist() == [typed[0], typed[0], typed[2]]
    assert totals(column="named_by_hand")["Radix baltica"] == 2


def test_a_spreadsheets_saving_changes_no_count(reviewed, counts, spreadsheet):
    first = counts("a.csv --sample haul")
    workbook = spreadsheet("a.csv", "xlsx")
    shutil.copy(workbook, "b.xlsx")
    text = spreadsheet("b.xlsx", "csv")

    assert {"7", "1.1"} < set(cells(text)["corrected"])
    assert counts(f"{workbook} --sample haul") == first
    assert counts(f"m.kotilo {text} --sample haul") == first


def test_a_model_without_a_file_to_count_is_a_question(kotilo, command):
    assert "after the model" in command("count m.kotilo --out n.csv", 2)
    assert "Give the model first" in command("count new.csv --out n.csv", 2)


@pytest.mark.parametrize("seed", range(4))
def test_whatever_is_done_each_is_counted_once_and_no_name_is_lost(
    kotilo, command, counts, retrained, seed
):
    rng, file, models = np.random.default_rng(seed), Path("a.csv"), ["m", "later"]
    model_file.save(retrained, Path("later.kotilo"))
    NEW[:30].to_csv("few.csv", index=False)
    kotilo("predict few.csv --out a.csv")
    keys, given, copies = sorted(cells(file)["specimen_key"]), {}, [cells(file)]
    actions = ["type", "page", "undo", "sort", "paste", "old copy", "retrain"]
    for step, action in enumerate(rng.permutation([*actions * 3, "type", "page"])):
        rows, key = cells(file), keys[rng.integers(6)]
        # Each name is new, so that it shows whose it is.
        name, is_own = f"class {step}", rows["specimen_key"] == key
        if action == "type":
            for each in (key, keys[6 + step]):
                rows.loc[rows["specimen_key"] == each, "corrected"] = given[each] = name
        elif action in ("page", "undo"):
            given[key] = name = name if action == "page" else ""
            record = Record.beside(file)
            entry = Names(record.entries()).giving(key, name, "Anna", settles=True)
            record.add([entry])
            if rng.random() < 0.5:  # Or else it was killed before writing the file.
                signed = stamp(entry.who, entry.at) if name else ""
                rows.loc[is_own, ["corrected", "named_by"]] = name, signed
        elif action == "sort":
            rows = rows.sample(frac=1, random_state=rng)
        elif action == "paste":
            rows = pd.concat([rows, rows.sample(9, random_state=rng)])
        elif action == "old copy":
            rows = copies[rng.integers(len(copies))]
        rows.to_csv(file, index=False)
        if action == "retrain":
            models.reverse()
            command(f"predict {models[0]}.kotilo few.csv --out a.csv --overwrite")
        copies.append(cells(file))

        counts(f"{models[0]}.kotilo a.csv" if step % 2 else "a.csv")

        assert sum(totals().values()) == 30, (step, action)
        expected = Counter(filter(None, given.values()))
        assert totals(column="named_by_hand") == expected, (step, action)
