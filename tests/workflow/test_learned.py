"""Learned features in a study, in its model, and where the weights cannot be had."""

import socket
import threading
import zipfile
from contextlib import chdir
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from simulated_photos import write_photos
from workflows import Lab, kotilo
from workflows import run as run_command

from kotilo.cli import main
from kotilo.core.errors import UserError
from kotilo.names.reviewed import LAST
from kotilo.photos.learned import columns, weights
from kotilo.photos.measure.measurements import CORNERS
from kotilo.plan.planner import make_plan
from kotilo.present.messages import say
from kotilo.specimens.background import background_findings
from kotilo.specimens.settings import DataSettings
from kotilo.store.measurements import read_measurements
from kotilo.study.sources import read
from kotilo.study.yaml_file import load_study

QUICK = ("--methods", "lda", "--repeats", 3, "--set", "model.repeats=1")


@pytest.fixture(scope="module")
def photos(tmp_path_factory):
    folder = tmp_path_factory.mktemp("learned") / "photos"
    write_photos(folder, 12)
    write_photos(folder.with_name("new"), 3, seed=1)
    return folder


@pytest.fixture(scope="module")
def lab(photos, weights_file):
    options = ("--set", "model.variables=combined", "--set", "model.folds=3")
    printed = kotilo(photos.parent, "run", "photos", *QUICK, *options)
    return Lab(photos.parent), " ".join(printed.split())


@pytest.fixture(scope="module")
def named(lab):
    """Predictions from a computer that has no weights and no network."""
    folder = lab[0].folder
    bare = {"HF_HUB_CACHE": str(folder / "no cache"), "HF_HUB_OFFLINE": "1"}
    line = "predict results/model.kotilo new --out named.xlsx"
    kotilo(folder, *line.split(), env=bare)
    return pd.read_excel(folder / "named.xlsx", engine="calamine")


@pytest.fixture
def run(lab, tmp_path, capsys):
    def command(line, status=0):
        model, folder = lab[0].results / "model.kotilo", lab[0].folder
        words = [w.format(model=model, lab=folder) for w in line.split()]
        with chdir(tmp_path):
            assert main(words) == status
        return "".join(capsys.readouterr())

    return command


def planned(path, **settings):
    study = load_study({"data": {"path": str(path)}, **settings})
    plan, _ = make_plan(study, path.with_name("unused"))
    return plan


def test_three_variable_sets_are_compared_and_the_gain_is_told(lab):
    lab, printed = lab
    errors = lab.table("errors").set_index("experiment")["mean_error"]

    sets = {"lda", "lda (learned)", "lda (combined)", "majority"}
    assert "(combined): Measurements and learned features" in printed
    assert set(errors.index) == sets and errors["lda (learned)"] < 0.25
    assert "measurements alone" in printed
    text = (lab.results / "report.html").read_text()
    assert "facebook/dinov2-small" in text and "corner colour and size" in text
    assert "variables and 768 learned features, 3 splits" in text
    assert "variables and 768 learned features, over 3 random splits" in text
    assert "linear discriminant analysis on measurements and learned" in printed
    first_screen = text.partition("</header>")[0]
    assert "A specimen of each class" in first_screen
    assert (lab.results / "figures/what_the_name_rests_on.png").exists()
    assert "{oquab2023," in (lab.results / "tables/references.bib").read_text()
    assert len(lab.table("columns")) < 70
    assert list(lab.table("importance")["variable"]).count("learned features") == 1


def test_the_model_is_arrays_and_names_photos_without_the_weights(lab, named):
    parts = zipfile.ZipFile(lab[0].results / "model.kotilo").namelist()

    others = {part for part in parts if not part.endswith(".npy")}
    assert others == {"model.json", "network/LICENSE.txt"}
    assert (named["predicted"] == named["Class"]).mean() > 0.85
    assert named.drop(columns=list(LAST)).shape[1] < 80
    assert named.columns[-1] == columns.PACKED


def test_every_route_gives_the_same_names_and_counts(named, run, tmp_path):
    run("measure {lab}/new --out wide.csv --learned")
    run("predict {model} wide.csv --out a.csv")
    run("predict {model} {lab}/named.xlsx --out b.csv")
    run("count {model} {lab}/named.xlsx --out from-file.csv")
    run("count {model} {lab}/new --out from-photos.csv")

    assert pd.read_csv(tmp_path / "wide.csv").filter(like="learned.").shape == (9, 768)
    for name in "ab":
        again = pd.read_csv(tmp_path / f"{name}.csv")["probability"]
        assert list(again) == pytest.approx(list(named["probability"]))
    a, b = (pd.read_csv(tmp_path / f"from-{name}.csv") for name in ("file", "photos"))
    pd.testing.assert_frame_equal(a.drop(columns="sample"), b.drop(columns="sample"))
    run("measure {lab}/new --out narrow.csv")
    assert "measure --learned" in run("predict {model} narrow.csv --out c.csv", 2)


def test_a_measured_table_brings_its_learned_features_to_a_study(lab, run, tmp_path):
    measured = read_measurements(lab[0].step("measure")).table
    table = measured.join(columns.spread(measured.pop(columns.PACKED)))
    table.assign(Class=table["Class"].mask(table.index == 0)).to_csv(
        tmp_path / "t.csv", index=False
    )

    specimens = read(DataSettings(path=str(tmp_path / "t.csv")), [])

    assert len(specimens.profile.columns) < 70
    assert_array_equal(specimens.learned, table.iloc[1:, -768:].astype("f2"))
    assert "svm (combined)" in planned(tmp_path / "t.csv").predictions


def test_reviewed_photos_join_with_their_features(lab, photos, named, tmp_path):
    checked = named.assign(corrected=named["Class"].where(named.index % 2 == 1))
    checked.to_csv(new := tmp_path / "new.csv", index=False)
    checked.drop(columns=columns.PACKED).to_csv(
        old := tmp_path / "old.csv", index=False
    )
    measured = read_measurements(lab[0].step("measure"))

    more = read(DataSettings(path=str(photos)), [str(new)], measured)

    assert len(more.rows) == len(more.learned) == 36 + 4
    assert list(map(columns.pack, more.learned[36:])) == list(
        named[columns.PACKED][1::2]
    )
    assert "lda (learned)" in planned(photos, corrections=[str(new)]).predictions
    without = planned(photos, corrections=[str(old)])
    assert "lda (learned)" not in without.predictions
    assert "old.csv" in str(say(without.notice))


def test_a_background_that_gives_the_class_away_is_warned_of(lab, photos):
    measured = read_measurements(lab[0].step("measure"))
    specimens = read(DataSettings(path=str(photos)), [], measured)

    (alike,) = background_findings(measured, specimens)
    measured.outlines[CORNERS[0]] += 60 * pd.factorize(measured.table["Class"])[0]
    (stained,) = background_findings(measured, specimens)

    assert not alike.misleads and stained.misleads
    said = str(say(stained.fact))
    assert "gives much away" in said and "would get 33%" in said


def test_keys_follow_whether_weights_are_used_not_where_they_lie(
    photos, weights_file, tmp_path
):
    (tmp_path / weights.FILE).symlink_to(weights_file)

    usual = planned(photos)
    elsewhere = planned(photos, photos={"weights": str(tmp_path)})
    without = planned(photos, photos={"learned": False})

    assert list(usual.steps) == list(elsewhere.steps)
    assert not set(usual.steps) & set(without.steps)
    assert not any("(" in name for name in without.predictions)


def test_a_study_decides_which_methods_and_sets_run(photos):
    def names(**settings):
        return {name for name in planned(photos, **settings).predictions if "(" in name}

    assert len(names()) == 3 * 2
    notice = str(say(planned(photos).notice))
    assert "Learned features go to logit, lda and svm" in notice
    assert names(variables=["all"]) == set()
    assert names(methods=["knn"]) == {"knn (learned)", "knn (combined)"}
    asked = {"lda": {"variables": "all"}, "qda": {"variables": "learned"}}
    assert names(methods=asked) == {"qda (learned)"}
    own = planned(photos, variables={"learned": ["Area"]}, methods=["lda"])
    assert "lda (learned)" in own.predictions and own.notice is None
    with pytest.raises(UserError, match="'combined' needs learned features"):
        planned(photos, photos={"learned": False}, model={"variables": "combined"})


def test_a_folder_with_other_weights_or_none_is_refused(photos, tmp_path):
    with pytest.raises(UserError, match=r"there is no .*model.safetensors"):
        planned(photos, photos={"weights": str(tmp_path)})
    (tmp_path / weights.FILE).write_bytes(b"half a download")
    with pytest.raises(UserError, match="is damaged, or holds other weights"):
        planned(photos, photos={"weights": str(tmp_path)})


def hub_at(port, folder):
    """Return the environment of a computer whose hub is on loopback."""
    return {
        "HF_ENDPOINT": f"http://127.0.0.1:{port}",
        "HF_HOME": str(folder / "hub"),
        "HF_HUB_CACHE": str(folder / "hub"),
        "HF_HUB_OFFLINE": "0",
        "no_proxy": "127.0.0.1",
    }


@pytest.fixture
def wrong_hub(tmp_path):
    """A hub on loopback that serves other bytes, its requests, and its settings."""
    requests, content = [], b"other weights"

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            requests.append(self.path)
            self.send_response(200)
            self.send_header("X-Repo-Commit", weights.REVISION)
            self.send_header("ETag", '"0"')
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()

        def do_GET(self):
            self.do_HEAD()
            self.wfile.write(content)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever).start()
        yield requests, hub_at(server.server_port, tmp_path)
        server.shutdown()


def test_only_a_real_run_downloads_and_checks_what_arrives(photos, wrong_hub, tmp_path):
    requests, env = wrong_hub
    lab = Lab(tmp_path, {"data": {"path": str(photos)}, "methods": ["lda"]})

    printed = run_command(tmp_path, *lab.command("--dry-run"), env=env)
    assert "The first run downloads" in printed and not requests

    line = ("measure", photos, "--out", "t.csv", "--learned")
    assert "arrived damaged" in kotilo(tmp_path, *line, env=env, status=2)
    assert any(weights.REVISION in path for path in requests)


def test_offline_the_run_goes_on_and_says_so_first(photos, tmp_path):
    with socket.socket() as deaf:  # It never listens, so connections are refused.
        deaf.bind(("127.0.0.1", 0))
        env = hub_at(deaf.getsockname()[1], tmp_path)
        printed = kotilo(tmp_path, "run", photos, "--until", "measure", env=env)

    first = printed.splitlines()[0]
    assert "measurements alone" in first and "photos.weights=FOLDER" in first
    lab = Lab(tmp_path)
    assert "lda" in lab.plan["predictions"]
    assert "lda (learned)" not in lab.plan["predictions"]
    assert len(read_measurements(lab.step("measure")).table) == 36


def test_a_model_that_carries_the_weights_carries_their_licence(lab):
    with zipfile.ZipFile(lab[0].results / "model.kotilo") as archive:
        terms = archive.read("network/LICENSE.txt").decode()

    assert terms.startswith("Meta AI's facebook/dinov2-small")
    assert "Version 2.0, January 2004" in terms and "END OF TERMS" in terms
