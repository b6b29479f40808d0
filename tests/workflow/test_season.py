"""The manual's worked season, on simulated photos."""

import csv
import io
import re
import shlex
import shutil
from zipfile import ZipFile

import pandas as pd
import pytest
import yaml
from dwca.read import DwCAReader
from PIL import Image
from simulated_photos import CLASSES, draw_photo
from simulated_surveys import QUICK, look_at
from viewers import check_page
from workflows import ROOT, kotilo

import kotilo as package
from kotilo.survey.new_data import Source

PAGE = (ROOT / "docs/season.md").read_text("utf-8")
SHAPES = dict(zip(["Oncaeidae", "detritus", "other cyclopoids"], CLASSES, strict=True))


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", PAGE, re.S)


def photograph(folder, name, number, seed):
    folder.mkdir(parents=True, exist_ok=True)
    photo = draw_photo(SHAPES[name], [seed, number], (160, 120), ())
    photo.image.save(folder / f"{name}-{number}.jpg")


@pytest.fixture(scope="module")
def ran(tmp_path_factory):
    folder = tmp_path_factory.mktemp("season")
    for name, content in zip(("samples", "taxa"), blocks("csv"), strict=True):
        (folder / f"{name}.csv").write_text(content, "utf-8")
    study = yaml.safe_load(*blocks("yaml")) | QUICK | {"photos": {"learned": False}}
    (folder / "study.yaml").write_text(yaml.safe_dump(study))
    for number in range(45):
        name = list(SHAPES)[number % 3]
        photograph(folder / "named" / name, name, number, 0)
    for seed, sample in enumerate(re.findall(r"incoming/\S+", blocks("text")[0]), 1):
        for number in range(36):
            photograph(
                folder / sample, list(SHAPES)[number % (seed + 2) % 3], number, seed
            )
    printed = []
    for line in blocks("sh")[0].splitlines():
        _, command, *options = shlex.split(line)
        if command == "review":
            for batch in ("june", "july"):
                look_at(folder, batch, lambda id: re.search("/(.*)-", id)[1])
        else:
            printed.append(kotilo(folder, command, *options, "--cores", "1"))
    return folder, printed


def table(ran, name):
    return pd.read_csv(ran[0] / f"results/survey/{name}.csv")


def test_every_file_that_the_page_lists_is_made(ran):
    listed = re.findall(
        r"`(\S+?)`[,| ]", " ".join(re.findall(r"^\| `.*? \|", PAGE, re.M))
    )

    assert len(listed) == 10
    assert [n for n in listed if not (ran[0] / "results/survey" / n).exists()] == []
    assert "Left out, as not living: 'detritus'" in ran[1][-1]
    assert "has no" not in ran[1][-1]


def test_the_report_says_what_was_found_and_shows_it(ran):
    text = check_page(ran[0] / "results/survey/report.html")

    assert "living specimens in 2 classes" in text
    assert "Nothing is left to look at." in text
    assert "2 stations, 2025-06-03 to 2025-07-15" in text
    figures = {path.stem for path in ran[0].glob("results/survey/figures/**/*.png")}
    assert figures >= {"densities", "composition", "spectra", "errors", "Oncaeidae"}


def test_the_empty_sample_is_zeros_and_the_order_adds_up_its_classes(ran):
    counts, ranks = table(ran, "counts"), table(ran, "ranks")

    empty = counts[counts["sample"] == "K2"]
    assert set(empty["batch"]) == {"incoming/july"}
    assert empty["density_corrected"].tolist() == [0, 0, 0]
    assert empty["density_high"].tolist() == pytest.approx([3.689 / 4] * 3, rel=0.01)
    living = counts[counts["class"] != "detritus"].groupby("sample")["corrected"].sum()
    order = ranks.query("rank == 'order' and taxon == 'Cyclopoida'").set_index("sample")
    assert order["corrected"].to_dict() == pytest.approx(living.to_dict(), abs=0.01)
    errors = pd.read_csv(ran[0] / "results/tables/ranks.csv").query(
        "experiment == 'lda'"
    )
    assert errors["rank"].tolist() == ["label", "family", "order"]
    assert errors["error"].is_monotonic_decreasing


def test_an_independent_reader_finds_the_counts_in_the_darwin_core_archive(ran):
    with DwCAReader(str(ran[0] / "results/survey/darwin-core.zip")) as archive:
        title = archive.metadata.find("dataset/title").text
        events, extensions = (
            [row.data for row in archive],
            [e for r in archive for e in r.extensions],
        )
    short = {"columns": lambda term: term.rpartition("/")[2]}
    events = pd.DataFrame(events).rename(**short).set_index("eventID")
    found, measured = (
        pd.DataFrame(e.data for e in extensions if e.rowtype.endswith(kind)).rename(
            **short
        )
        for kind in ("Occurrence", "OrFact")
    )

    assert title == "Copepods of the gulf, summer 2025"
    place = events.loc["gulf-2025:incoming/june:J2", ["eventDate", "decimalLatitude"]]
    assert place.tolist() == ["2025-06-17", "59.9166667"]
    counts = (
        table(ran, "counts")
        .query("`class` != 'detritus'")
        .set_index(["sample", "class"])
    )
    keys = [found["eventID"].map(events["fieldNumber"]), "verbatimIdentification"]
    found["n"] = pd.to_numeric(found["individualCount"]).fillna(0)
    assert found.groupby(keys)["n"].sum().to_dict() == counts["raw"].to_dict()
    by_person = found[found["identificationVerificationStatus"] == "ValidatedByHuman"]
    assert by_person["n"].sum() == counts["named_by_hand"].sum() > 0
    assert set(by_person["identifiedBy"]) == {"Aino"}
    own = measured[measured["measurementTypeID"].str.contains("SDBIOL01")]
    densities = own.set_index("occurrenceID")["measurementValue"].astype(float)
    found["density"] = found["occurrenceID"].map(densities)
    expected = pytest.approx(counts["density_corrected"].to_dict())
    assert found.groupby(keys)["density"].sum().to_dict() == expected


def test_the_ecotaxa_archive_meets_the_rules_of_its_import(ran):
    with ZipFile(ran[0] / "results/survey/ecotaxa.zip") as archive:
        content = archive.read("ecotaxa_survey.tsv").decode()
        types, *rows = csv.DictReader(io.StringIO(content[1:]), delimiter="\t")
        sizes = [Image.open(archive.open(row["img_file_name"])).size for row in rows]

    assert content[0] == "\ufeff"
    assert len({row["object_id"] for row in rows}) == len(sizes) == 108
    assert max(map(max, sizes)) < 120
    assert {name.partition("_")[0] for name in types} == {"img", "object", "sample"}
    assert set(types.values()) == {"[t]", "[f]"}
    numbers = [name for name, kind in types.items() if kind == "[f]"]
    assert {"object_lat", "object_area", "object_length_mm"} <= set(numbers)
    assert pd.DataFrame(rows)[numbers].replace("", "0").astype(float).size
    assert {row["object_date"] for row in rows} == {"20250603", "20250617", "20250701"}
    assert {
        (row["object_annotation_status"], row["object_annotation_person_name"])
        for row in rows
    } == {("validated", "Aino"), ("predicted", "")}


def test_kotilo_reads_its_ecotaxa_archive_back(ran):
    (part,) = Source(ran[0] / "results/survey/ecotaxa.zip").parts(None)

    specimens = package.load(ran[0] / "results").survey["specimens"]
    given = specimens["name"].where(specimens["named_by"] != "", "")
    assert (
        part.rows["name"].tolist()
        == given.replace("other cyclopoids", "Cyclopoida").tolist()
    )


def test_a_model_of_photos_takes_a_folder_paths_or_images(ran):
    results, folder = package.load(ran[0] / "results"), ran[0] / "incoming/july"
    paths = sorted(folder.glob("K1/*"), reverse=True)[:4]

    whole = package.predict(results, folder).set_index("id")["predicted"]
    expected = whole[[f"K1/{path.name}" for path in paths]].tolist()
    by_path = package.predict(results.model, paths)
    assert by_path["id"].tolist() == list(map(str, paths))
    assert by_path["predicted"].tolist() == expected
    assert results.model.predict(list(map(Image.open, paths))).tolist() == expected


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        (
            "samples.csv",
            "17.6.2025",
            "31.6.2025",
            "row 3.*'31.6.2025', which is no date",
        ),
        ("samples.csv", "1/2,", "1/2,yes", "'J2' is empty, but there are specimens"),
        ("taxa.csv", "mm,µg", "mm,oz", "row 2.*'oz'. Write pg, "),
    ],
)
def test_a_fault_is_refused_before_any_job(ran, tmp_path, file, old, new, message):
    folder = shutil.copytree(ran[0], tmp_path / "copy")
    (folder / file).write_text((folder / file).read_text().replace(old, new, 1))

    assert re.search(message, kotilo(folder, "run", "study.yaml", "-n", status=2))
