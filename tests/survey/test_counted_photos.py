"""Each simulated photo is counted once, under the name given to what it shows."""

import shutil
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest
from PIL import Image
from reviewing import cells, totals
from simulated_models import build_model
from simulated_photos import write_photos

from kotilo.model import model_file
from kotilo.photos.measure.folder import measure_folder
from kotilo.photos.settings import PhotoSettings

SIZE = (160, 120)


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lab")
    write_photos(folder / "known", 6, size=SIZE)
    write_photos(folder / "new", 2, seed=1, size=SIZE)
    measured = measure_folder(folder / "known", PhotoSettings())
    table = measured.table[["Class", "Area", "Solidity", "AR"]]
    model = build_model(table.rename(columns={"Class": "species"}), ["lda"], folds=3)
    settings = {"photos": measured.settings.model_dump(mode="json")}
    origin = model.card.data.model_copy(update=settings)
    model = replace(model, card=model.card.model_copy(update={"data": origin}))
    model_file.save(model, folder / "m.kotilo")
    return folder


@pytest.fixture
def kotilo(command, lab):
    shutil.copytree(lab, ".", dirs_exist_ok=True)
    options = "--cores 1 --overwrite"
    return lambda line: command(f"{line.replace(' ', ' m.kotilo ', 1)} {options}")


def keys(file):
    return cells(file).set_index("id")["specimen_key"]


def swap(first, second):
    Path(first).rename("spare")
    Path(second).rename(first)
    Path("spare").rename(second)


def test_neither_a_copy_of_a_photo_nor_the_chart_is_counted(kotilo):
    Image.open("new/larva/larva-000.jpg").save("new/larva/larva-000.png")
    Path("new/larva/larva-000.jpg").unlink()
    Image.open("new/larva/larva-000.png").save("new/larva/again.tif")

    for _ in range(2):
        assert "Counted 6 specimens" in kotilo("count new --out new/n.csv")
    assert Path("new/n-composition.png").exists()


def test_a_folder_named_after_a_class_is_a_sample_among_samples(kotilo):
    shutil.rmtree("new/nymph")
    Path("new/larva").rename("new/station_B")

    assert "Each folder of photos is counted as a" in kotilo("count new --out n.csv")
    assert totals(by="sample") == {"beetle": 2, "station_B": 2}


def test_the_training_photos_are_not_scored_as_new(kotilo):
    printed = kotilo("predict known --out a.csv")

    assert "Not scored: 18 specimens" in printed and "misnamed" not in printed


def test_a_name_follows_its_photo_to_another_file_name(kotilo):
    first, second = "beetle/beetle-000.jpg", "larva/larva-001.jpg"
    kotilo("predict new --out a.csv")
    before, rows = keys("a.csv"), cells("a.csv")
    rows.loc[rows["id"] == first, "corrected"] = "weevil"
    rows.to_csv("a.csv", index=False)
    swap(f"new/{first}", f"new/{second}")

    kotilo("predict new --out a.csv")

    assert keys("a.csv")[[first, second]].tolist() == before[[second, first]].tolist()
    assert cells("a.csv").query("corrected == 'weevil'")["id"].tolist() == [second]


def test_the_file_of_label_is_counted_alone_or_with_its_photos(kotilo, command):
    kotilo("predict new --out a.csv")
    labelled = pd.DataFrame(
        {
            "name": ["weevil", "weevil", "larva", "", "", ""],
            "suggested": ["", "", "", "larva", "larva", "weevil"],
            "probability": [None, None, None, 0.9, 0.6, 0.8],
        },
        keys("a.csv").index,
    )
    labelled.join(keys("a.csv")).to_csv("names.csv")
    swap("new/beetle/beetle-000.jpg", "new/nymph/nymph-000.jpg")

    command("count names.csv --out alone.csv")
    kotilo("count names.csv --out with-model.csv")
    kotilo("count new --metadata names.csv --out n.csv")

    assert totals("alone.csv") == totals("with-model.csv") == {"weevil": 3, "larva": 3}
    assert totals(column="named_by_hand", by=["sample", "class"]) == {
        ("beetle", "weevil"): 1,
        ("nymph", "weevil"): 1,
        ("larva", "larva"): 1,
    }


def test_class_folders_test_the_model_unless_some_photos_lie_outside_them(kotilo):
    assert "a test of the model" in kotilo("count new --out n.csv")
    assert totals(column="named_by_hand") == {}
    Path("new/larva/larva-000.jpg").rename("new/unnamed.jpg")
    Path("new/larva/larva-001.jpg").rename("new/beetle/odd.jpg")

    assert "5 specimens already have a name" in kotilo("count new --out n.csv")
    assert totals(column="named_by_hand") == {"beetle": 3, "nymph": 2}
