"""Mistakes in a study are named before any job starts, and leave nothing behind."""

import subprocess
import sys

import pytest
import yaml
from simulated_tables import blobs
from workflows import ROOT, Lab, run

from kotilo.cli import main
from kotilo.plan.planner import make_plan
from kotilo.present.messages import say
from kotilo.study.yaml_file import load_study, read_config


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    blobs().assign(note=7).to_csv("data.csv", index=False)
    return tmp_path


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("splts: {}", "no setting 'splts'. Did you mean 'splits'?"),
        (
            "splits: {repets: 5}",
            "splits: there is no setting 'repets'. Did you mean 'repeats'?",
        ),
        (
            "splits: {repeats: 0}",
            "splits.repeats: 0 is too small. The nearest valid value is 2.",
        ),
        ("splits: {repeats: many}", "splits.repeats: 'many' is not a whole number."),
        ("splits: {test_share: 50}", "For 50% write 0.5."),
        ("splits: {test_share: 1.5}", "The nearest valid value is 0.99."),
        ("model: {accuracy: 95%}", "for 95% write 0.95"),
        ("variables: {few: [NO]}", "put quotes around a name such as 'NO'"),
        ("methods: [knn, knn: {k: 1}]", "'knn' is given twice"),
        ("methods: [lda, knn: {K: 1}]", "methods.knn: there is no setting 'K'"),
        ("methods: {svm: {cost: 0,5}}", "Write decimals with a point"),
        ("model: {accuracy: 2}", "model.accuracy: 2 is too large"),
        ("model: {acuracy: 0.9}", "Did you mean 'accuracy'?"),
        ("methods: [netwrok]", "no method 'netwrok'. Did you mean 'network'?"),
        (
            "methods: {knn: {K: 3}}",
            "methods.knn: there is no setting 'K'. Did you mean 'k'?",
        ),
        ("methods: {knn: {k: [3, 0]}}", "methods.knn.k: 0 is too small"),
        ("methods: {knn: {k: 9..1}}", "9..1 must rise"),
        ("methods: {knn: {distance: manhatan}}", "Did you mean 'manhattan'?"),
        (
            "methods: {knn: {variables: al}}",
            "no variable set 'al'. Did you mean 'all'?",
        ),
        ("methods: {average: {members: [lda, foret]}}", "Did you mean 'forest'?"),
        ("methods: {sklearn.svm.SVC: {CC: 1}}", "no parameter 'CC'. Did you mean 'C'?"),
        ("methods:\n  knn: {k: 1}\n  knn: {k: 2}", "line 4: 'knn' is given twice"),
        ("variables: [stepwise_dla]", "Did you mean 'stepwise_lda'?"),
        ("variables: {few: [v0, v11]}", "has no column 'v11'. Did you mean 'v1'?"),
        ("variables: {few: [species]}", "'species' is not a feature"),
        ("variables: {stepwise_lda: {runs: 3}}", "Add `judge: lda`"),
        ("sweeps: {a: {method: knn, setting: kk, values: 1..3}}", "Did you mean 'k'?"),
        ("duel: {first: lda}", "duel.second is missing"),
        ("sweeps: {a: {method: knn, setting: k}}", "sweeps.a.values is missing"),
        ("duel: {first: lda, second: lda}", "both sides are lda"),
        ("explore: {pairs: [[v0, V0]]}", "'v0' needs another"),
        ("explore: {pairs: [[v0, w1]]}", "has no column 'w1'"),
        ("methods: [lda]\nmodel: {method: knn}", "'knn' is not among those compared"),
        ("corrections: gone.csv", "gone.csv"),
        ("splits:\nrepeats: 5", "repeats belongs to splits. Indent it"),
        ("methods: {knn: {k: 1,3,5}}", "in brackets"),
        ("methods: {knn: {k:5}}", "space after the colon"),
        ("format: 2", "Upgrade kotilo"),
        ("splits:\n\trepeats: 3", "study.yaml, line 3"),
    ],
)
def test_a_mistake_is_named_with_the_way_out(folder, capsys, lines, message):
    (folder / "study.yaml").write_text(
        f"data: {{path: data.csv, label: species}}\n{lines}"
    )

    assert main(["run", "study.yaml"]) == 2

    printed = capsys.readouterr().err
    assert message in printed
    assert len(printed.splitlines()) == 1
    assert not (folder / "results").exists()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--label specis", "Did you mean 'species'?"),
        ("--label species --repeat 5", "Did you mean '--repeats'?"),
        ("--label species --methods lda, knn", "commas alone"),
        ("--label species --test-share 0.3", "--set splits.test_share=VALUE"),
        ("--label species --out .", "kotilo did not make it"),
        ("--label species --set splits", "KEY=VALUE"),
    ],
)
def test_a_mistaken_option_is_named(folder, capsys, options, message):
    assert main(["run", "data.csv", *options.split()]) == 2

    assert message in capsys.readouterr().err
    assert [path.name for path in folder.iterdir()] == ["data.csv"]


def test_snakemake_refuses_alike_and_inherits_nothing_from_the_example(tmp_path):
    lab = Lab.of(tmp_path, blobs())

    assert set(lab.jobs("--dry-run")) == {
        *("read", "specimens", "splits", "standardize", "fit", "aggregate"),
        *("predictions", "render", "publish"),
    }
    lab.config["splits"] = {"repets": 3}
    assert "Did you mean 'repeats'?" in lab.snakemake(status=2)


def test_the_thesis_study_says_which_columns_it_needs(folder, capsys):
    (folder / "thesis.yaml").write_text(
        (ROOT / "config/thesis.yaml").read_text("utf-8")
    )

    assert main(["run", "thesis.yaml"]) == 2

    assert "these columns: Class, Rapu, Area, Perim.," in capsys.readouterr().err


@pytest.mark.parametrize("options", [[], ["--full"], ["--select", "stepwise_lda"]])
def test_init_writes_a_study_that_plans_as_the_options_do(folder, capsys, options):
    given = ["data.csv", "--label", "species", *options]
    (folder / "studies").mkdir()

    assert main(["init", *given, "--out", "studies/a.yaml"]) == 0
    assert main(["init", *given, "--out", "studies/a.yaml"]) == 2

    text = (folder / "studies/a.yaml").read_text()
    assert "note (the same in every row)" in text.replace("\n#", "")
    study = load_study(read_config("studies/a.yaml"), "studies/a.yaml")
    plan, _ = make_plan(study, folder / "results")
    assert ("lda (stepwise_lda)" in plan.predictions) == bool(options)
    assert bool(study.sweeps) == (options == ["--full"])
    head, _, optional = text.partition("that you want.")
    uncommented = yaml.safe_load(head + optional.replace("\n# ", "\n"))
    assert len(load_study(uncommented, "studies/a.yaml").sweeps) == 3


def test_check_says_how_the_file_was_read(folder, capsys):
    assert main(["check", "data.csv", "--label", "SPECIES"]) == 0

    printed = capsys.readouterr().out
    assert "c02" in printed and "every row: note" in printed
    assert not (folder / "results").exists()


def test_a_large_table_gets_fewer_splits_and_is_told_so(folder):
    blobs(12_000).to_csv("large.csv", index=False)
    study = load_study({"data": {"path": "large.csv", "label": "species"}})

    plan, _ = make_plan(study, folder / "results")

    assert "10 instead of 100 splits" in str(say(plan.notice))
    assert plan.by_key[plan.key].task["contents"]["settings"]["splits"]["repeats"] == 10


def test_a_huge_table_leaves_out_the_heavy_methods_unless_they_are_named(folder):
    blobs(200_001, 2).to_parquet("huge.parquet")
    config = {"data": {"path": "huge.parquet", "label": "species"}}

    plan, _ = make_plan(load_study(config), folder / "results")
    named, _ = make_plan(load_study(config | {"methods": ["svm"]}), folder / "results")

    assert "knn, svm, forest are too heavy" in str(say(plan.notice))
    assert "average" in plan.predictions
    assert not [
        step for step in plan.steps.values() if "svm" in str(say(step.description))
    ]
    assert "svm" in named.predictions and "heavy" not in str(say(named.notice))


def test_the_settings_as_run_keep_a_null_and_plan_the_same_fits(folder):
    tree = {"method": "sklearn.ensemble.ExtraTreesClassifier", "max_features": None}
    config = {"data": {"path": "data.csv", "label": "species"}, "methods": {"t": tree}}

    plan, _ = make_plan(load_study(config), folder / "results")
    again, _ = make_plan(
        load_study(plan.by_key[plan.key].task["contents"]["settings"]),
        folder / "results",
    )

    assert again.predictions == plan.predictions


def test_a_slow_fit_and_what_it_waits_for_come_before_a_quick_one(folder):
    config = {"data": {"path": "data.csv", "label": "species"}}
    config["methods"] = ["lda", "backprop"]
    plan, _ = make_plan(load_study(config), folder / "results")

    (slow,), (quick,) = plan.predictions["backprop"], plan.predictions["lda"]

    chains = plan.seconds_to_end
    assert chains[plan.steps[slow].needs[1]] > chains[slow] > chains[quick]


def test_help_loads_no_library():
    code = (
        "import sys, kotilo.cli; kotilo.cli.main([]);"
        "print({'numpy', 'pydantic', 'snakemake'} & set(sys.modules))"
    )

    printed = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True
    )

    assert "predict" in printed.stdout and printed.stdout.endswith("set()\n")


def test_numbers_mean_what_a_user_of_r_means(tmp_path):
    lab = Lab.of(tmp_path, blobs(classes=["010", "8", "x"]))
    command = lab.command("--until", "read")
    (tmp_path / "study.yaml").write_text(
        "data: {path: data.csv, label: species, leave_out: 010}\n"
        "methods:\n  knn:\n    k: 1:3\n  sklearn.svm.SVC: {C: 1e-2}\n"
    )

    run(tmp_path, *command)

    task = list(lab.plan["steps"].values())[-1]["task"]["contents"]
    knn, svc, _ = (each["recipe"]["learners"][0] for each in task["experiments"])
    assert [each["k"] for each in knn["candidates"]] == [1, 2, 3]
    assert svc["candidates"][0]["parameters"] == {"C": 0.01}
    assert task["settings"]["data"]["leave_out"] == ["010"]


@pytest.mark.parametrize(
    ("line", "option"),
    [
        ("run t.csv --label sp --add a.csv b.csv", "--add"),
        ("check --add a.csv b.csv t.csv", "--add"),
        ("count a.csv --out n.csv --sample lake date", "--sample"),
    ],
)
def test_an_option_that_is_given_two_values_is_to_be_repeated(line, option, capsys):
    assert main(line.split()) == 2

    assert f"`{option} A {option} B`" in capsys.readouterr().err
