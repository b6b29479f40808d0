"""How steps are shared among a cluster's jobs."""

import re
from collections import Counter

import numpy as np
import pytest
from past_one_machine import stand_in
from workflows import BIN, ROOT, run

from kotilo.launch import bundles
from kotilo.plan.codes import Doing
from kotilo.plan.planner import make_plan
from kotilo.plan.steps import Plan, Step
from kotilo.store import cache


def random_plan(seed, count, most_seconds):
    """Return fits that each need some earlier ones, and a last step that needs all."""
    rng = np.random.default_rng(seed)
    steps = {}
    for number in range(count + 1):
        early = list(steps)[:5]
        needs = (
            list(steps) if number == count else [p for p in early if rng.random() < 0.3]
        )
        step = Step(
            rule="render" if number == count else "fit",
            key=f"{number:x}",
            description=Doing.REPORTING(),
            needs=needs,
            task={},
            seconds=rng.uniform(1, most_seconds),
            memory_mb=rng.choice([900, 1500, 9000]),
        )
        steps[step.path] = step
    return Plan(steps=steps)


def distinct(by_key):
    return list({bundle.name: bundle for bundle in by_key.values()}.values())


@pytest.mark.parametrize("seed", range(5))
def test_jobs_never_wait_for_each_other_in_a_circle(tmp_path, seed):
    plan = random_plan(seed, 200, 60)
    waiting, done = distinct(bundles.divide(plan, tmp_path)), set()

    fits = Counter(s.key for job in waiting for s in job.steps if s.rule == "fit")
    assert sorted(fits.values()) == [1] * 200
    while waiting:
        ready = [j for j in waiting if all(set(s.needs) <= done for s in j.steps)]
        assert ready
        done |= {step.path for job in ready for step in job.steps}
        waiting = [job for job in waiting if job not in ready]


@pytest.mark.parametrize("most_seconds", [10, 100, 1000])
def test_thousands_of_steps_make_tens_or_hundreds_of_jobs(tmp_path, most_seconds):
    jobs = distinct(bundles.divide(random_plan(1, 3000, most_seconds), tmp_path))

    assert 20 < len(jobs) < 400
    assert 2 * 60 < np.median([job.seconds for job in jobs]) < 2 * 3600
    for job in jobs:
        memories = [step.memory_mb for step in job.steps]
        assert max(memories) <= 2 * min(memories)
        limit = sum(bundles.minutes(step, len(job.steps)) for step in job.steps)
        assert 0 <= limit - (10 + 8 * job.seconds / 60) <= bundles.MOST_STEPS


def test_finished_steps_do_not_thin_out_the_jobs_of_the_rest(tmp_path):
    plan = random_plan(1, 300, 60)
    for path in list(plan.steps)[:-1:2]:
        (tmp_path / path).mkdir(parents=True)
        cache.list_contents(tmp_path / path)

    for job in distinct(bundles.divide(plan, tmp_path)):
        assert len({(tmp_path / step.path).exists() for step in job.steps}) == 1


def test_nothing_of_a_million_rows_is_light(tmp_path):
    plan, _ = make_plan(*stand_in(tmp_path))

    rules = {step.rule for step in plan.steps.values()}
    assert rules >= {"read", "splits", "standardize", "average"}
    assert not rules & bundles.light_rules(plan)


def test_the_example_keeps_light_rules_local_and_bundles_its_fits(tmp_path):
    printed = run(
        tmp_path,
        *(BIN / "snakemake", "--dry-run", "--snakefile", ROOT / "Snakefile"),
        *("--configfile", ROOT / "config/config.yaml"),
        *("--profile", ROOT / "profiles/slurm"),
    )

    alone = set(re.findall(r"^(?:local)?rule (\w+):", printed, re.M))
    grouped = re.findall(r"^ +(?:local)?rule (\w+):", printed, re.M)
    assert alone - {"all", "publish"} <= bundles.MAY_BE_LIGHT
    assert {"read", "splits", "aggregate", "render"} <= alone
    assert not bundles.MAY_BE_LIGHT & set(grouped)
    assert {"fit", "sweep", "select_variables"} <= set(grouped)
    assert 1 < printed.count("Group job ") < len(grouped) / 5


def test_a_dry_run_lists_the_jobs_with_what_they_would_ask_for(tmp_path):
    leaves = ROOT / "resources/tutorial/labelled.csv"
    printed = run(
        tmp_path,
        *(BIN / "kotilo", "run", leaves, "--label", "species", "--dry-run"),
        *("--profile", "slurm", "--set-resources", "fit:mem_mb=32000"),
    )

    assert re.search(r"\d jobs would be submitted", printed)
    assert re.search(r"for fit × \d+.* 32,000 MB", printed)
    assert len(printed.splitlines()) < 15
