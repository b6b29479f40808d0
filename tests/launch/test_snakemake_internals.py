"""What kotilo relies on inside Snakemake, tried on a workflow of two rules."""

import json
import tomllib
from importlib.metadata import version

import pytest
from packaging.requirements import Requirement
from workflows import BIN, ROOT, run

from kotilo.launch.snakemake_internals import option_parser

SNAKEFILE = """
import contextlib, json, pathlib
from kotilo.launch.snakemake_internals import Engine

configfile: "c.yaml"
engine = Engine(workflow)
seen = {
    "main": engine.is_main_process,
    "module": engine.is_module,
    "config": engine.read_again(config)[0],
    "prefixed": str(engine.prefixed(pathlib.Path("out"))),
}

@contextlib.contextmanager
def context(how):
    engine.take_as_given(lambda path: path == "given.a")
    if how.on_cluster:
        engine.run_groups_in_turn({"g": 2}, "slot")
    seen["cores"] = engine.use_at_most(1)
    pathlib.Path("seen.json").write_text(json.dumps(seen | vars(how)))
    yield

engine.around_execution(context)

rule all:
    input: "given.a", "x.a", "y.a"

rule a:
    output: "{name}.a"
    group: "g"
    resources: slot=1
    shell: "touch {output}"
"""


def snakemake(folder, *options):
    (folder / "Snakefile").write_text(SNAKEFILE)
    (folder / "c.yaml").write_text("k: 1:9")
    (folder / "given.a").touch()
    printed = run(folder, BIN / "snakemake", *options)
    return printed, json.loads((folder / "seen.json").read_text())


def test_a_local_run(tmp_path):
    printed, seen = snakemake(tmp_path, "--jobs", 4, "--forceall")

    assert seen == {
        **{"main": True, "module": False, "config": {"k": "1:9"}, "prefixed": "out"},
        **{"dry": False, "forced": True, "on_cluster": False, "cores": 1},
    }
    assert printed.count("rule a:") == 2
    assert "Provided cores: 1" in printed


@pytest.mark.parametrize("executor", ["local", "cluster-generic"])
def test_a_dry_run_knows_whether_a_cluster_is_meant(tmp_path, executor):
    remote = executor != "local"
    submit = ["--cluster-generic-submit-cmd", "false"] if remote else []

    printed, seen = snakemake(tmp_path, "-n", "-j4", "--executor", executor, *submit)

    assert (seen["dry"], seen["forced"], seen["on_cluster"]) == (True, False, remote)
    assert printed.count("Group job g") == (1 if remote else 2)


def test_the_options_are_known():
    parser, names = option_parser()

    assert "--dry-run" in names
    assert parser.parse_args(["-np"]).dryrun


def test_only_the_tested_minor_version_is_admitted():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    declared = map(Requirement, project["dependencies"])
    (wanted,) = (each for each in declared if each.name == "snakemake")
    major, minor = map(int, version("snakemake").split(".")[:2])

    assert f"{major}.{minor}.99" in wanted.specifier
    assert f"{major}.{minor + 1}" not in wanted.specifier
