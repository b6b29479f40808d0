"""What kotilo relies on inside Snakemake, tried on a workflow of two rules."""

import json
import os
import tomllib
from importlib.metadata import version

import pytest
from gate import started, wait_until
from packaging.requirements import Requirement
from workflows import BIN, ROOT, Lab, run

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


ON_A_CLUSTER = """
import os, sys
from kotilo.launch import waits
from kotilo.launch.snakemake_internals import Engine

os.environ["KOTILO_PYTHON"] = sys.executable
waits.PATIENCE_SECONDS[waits.State.HELD] = 0
engine = Engine(workflow)
engine.around_execution(lambda how: engine.stopped_at_once())

rule a:
    output: "a"
    resources: mem_mb=1, runtime=1, slurm_account="lab", slurm_partition="main"
    shell: "touch a"
"""


@pytest.fixture
def stand_ins(tmp_path, monkeypatch):
    def make(**scripts):
        for program, script in scripts.items():
            (tmp_path / program).write_text(f"#!/bin/sh\n{script}\n")
            (tmp_path / program).chmod(0o755)

    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    (tmp_path / "Snakefile").write_text(ON_A_CLUSTER)
    return make


def test_a_stop_cancels_a_job_even_while_it_is_being_asked_about(
    tmp_path, stand_ins, monkeypatch
):
    monkeypatch.setenv("KOTILO_SCHEDULER", "lsf")
    stand_ins(
        bsub="echo 'Job <7> is submitted'",
        bjobs="touch asking; until [ -e cancelled ]; do sleep 0.1; done",
        bkill='echo "$@" >cancelled',
    )
    command = [BIN / "snakemake", "--profile", ROOT / "profiles/cluster"]
    command += ["--seconds-between-status-checks", "1"]

    with started(Lab(tmp_path), command) as process:
        wait_until((tmp_path / "asking").exists, process)
        process.terminate()
        process.wait()

    assert (tmp_path / "cancelled").read_text() == "7\n"


def test_a_slurm_job_is_watched_through_a_silence_and_given_up_when_held(
    tmp_path, stand_ins
):
    stand_ins(
        **dict.fromkeys(["sacct", "scontrol", "sinfo", "sshare"], "exit 1"),
        sacctmgr="echo lab",
        sbatch="cat >/dev/null; echo 7",
        squeue="mkdir asked && echo down >&2 && exit 1; echo '7|PENDING|JobHeldAdmin'",
        scancel='echo "$@" >>cancelled',
    )

    printed = run(
        tmp_path,
        *(BIN / "snakemake", "--profile", ROOT / "profiles/slurm", "--retries", 0),
        *("--slurm-init-seconds-before-status-checks", 1),
        status=1,
    )

    assert "job 7: without an answer from the scheduler (down)" in printed
    assert "Gave up on cluster job 7: held by the scheduler (JobHeldAdmin)" in printed
    assert (tmp_path / "cancelled").read_text().startswith("7\n")


def test_the_options_are_known():
    parser, names = option_parser()

    assert "--dry-run" in names
    assert parser.parse_args(["-np"]).dryrun


@pytest.mark.parametrize(
    "name",
    [
        "snakemake",
        "snakemake-executor-plugin-slurm",
        "snakemake-executor-plugin-cluster-generic",
    ],
)
def test_only_the_tested_minor_version_is_admitted(name):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    extras = project["optional-dependencies"]
    lines = [*project["dependencies"], *extras["slurm"], *extras["cluster"]]
    declared = map(Requirement, lines)
    (wanted,) = (each for each in declared if each.name == name)
    major, minor = map(int, version(name).split(".")[:2])

    assert f"{major}.{minor}.99" in wanted.specifier
    assert f"{major}.{minor + 1}" not in wanted.specifier
