"""`kotilo run`: the same workflow as `snakemake` runs, from any folder."""

import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from kotilo.cli import progress
from kotilo.cli.options import study_from
from kotilo.data.kind import holds_photos
from kotilo.data.tables.arrangement import ANNOUNCED
from kotilo.errors import UserError, nearest
from kotilo.launch import advice
from kotilo.launch.cores import usable_cores
from kotilo.launch.run import FROZEN_PLAN, summary, taken
from kotilo.launch.snakemake_internals import option_parser
from kotilo.plan.planner import make_plan
from kotilo.plan.steps import WORKFLOW, Plan, Step
from kotilo.store import job
from kotilo.store.results_folder import ResultsFolder
from kotilo.study.settings import Study

# With these Snakemake shows something, and runs no job.
SHOWING = ("dryrun", "dag", "rulegraph", "filegraph", "lint", "list_rules", "summary")


def main(options: Namespace) -> int:
    study = study_from(options, options.out)
    further, asked = _checked(options.snakemake)
    folder = ResultsFolder(Path(study.out).expanduser())
    folder.check()
    plan, profile = make_plan(study, folder.path, options.full)
    what = f"specimens with {len(profile.features)} variables"
    if holds_photos(study.data.path):
        what = "photos and reviewed specimens" if study.corrections else "photos"
    print(
        f"{profile.source}: {profile.specimens:,} {what}, in {len(profile.classes)} "
        f"classes. {plan.notice}".strip(),
        file=sys.stderr,
    )
    for finding in profile.findings:
        if finding.kind in ANNOUNCED:
            print(finding.text, file=sys.stderr)
    arguments = [*_arguments(options.cores, further), *further]
    if any(asked.get(name) for name in SHOWING):
        # Snakemake writes where it starts, so it gets a scratch folder.
        with tempfile.TemporaryDirectory() as scratch:
            Path(scratch, "results").symlink_to(folder.path.resolve())
            with _snakemake(plan, Path(scratch), "results", arguments) as process:
                return process.wait()
    with taken(folder, plan):  # Any waiting is done here, where it can be seen.
        pending, started = plan.pending(folder.path), time.time()
    if asked.get("report") or asked.get("until"):
        with _snakemake(plan, folder.path, ".", arguments) as process:
            return process.wait()
    log = folder.path / "logs" / "snakemake.log"
    log.parent.mkdir(exist_ok=True)
    with log.open("w") as lines:
        output = None if options.verbose else lines
        with _snakemake(plan, folder.path, ".", arguments, output) as process:
            try:
                if not options.verbose:
                    progress.follow(process, pending, folder.path)
                status = process.wait()
            except KeyboardInterrupt:
                _stop(process)
                print(
                    "\nStopped. The finished steps are kept: give the same command to "
                    "go on.",
                    file=sys.stderr,
                )
                return 130
    if status:
        return _explain_failure(folder, pending, log, started)
    print(summary(folder, plan))
    return 0


@contextmanager
def _snakemake(
    plan: Plan, start: Path, out: str, arguments: list[str], output: IO | None = None
) -> Iterator[subprocess.Popen[bytes]]:
    """Start Snakemake in the folder `start`, on this very plan."""
    with tempfile.TemporaryDirectory(dir=start.resolve(), prefix=".run-") as own:
        config, frozen = Path(own, "config.json"), Path(own, "plan.json")
        config.write_text(json.dumps({"out": out}))
        frozen.write_text(plan.model_dump_json(), "utf-8")
        command = [sys.executable, "-m", "snakemake", "--configfile", str(config)]
        yield subprocess.Popen(
            [*command, "--directory", str(start.resolve()), *arguments],
            env=os.environ | {FROZEN_PLAN: str(frozen)},
            stdout=output,
            stderr=output,
        )


def _checked(words: list[str]) -> tuple[list[str], dict[str, Any]]:
    """Refuse what is no option of Snakemake's, and find the bundled profiles."""
    if not words:
        return words, {}
    parser, known = option_parser()
    known += ["--label", "--group", "--methods"]
    known += ["--select", "--repeats", "--seed", "--full", "--out", "--sheet", "--set"]
    if not words[0].startswith("-"):
        raise UserError(
            f"{words[0]!r} belongs to no option. Put --label before the class column, "
            "quotes around a name with spaces, and commas alone between methods."
        )
    words = [p for w in words for p in (w.split("=", 1) if w[:2] == "--" else [w])]
    for place, word in enumerate(words[:-1]):
        if word == "--profile" and not any(Path(words[place + 1]).glob("*.yaml")):
            bundled = WORKFLOW / "profiles" / Path(words[place + 1]).name
            if bundled.exists():
                advice.check_ready(bundled.name)
                words[place + 1] = str(bundled)
        elif word == "--report":
            words[place + 1] = str(Path(words[place + 1]).resolve())
    for word in words:
        if word.startswith("--") and word not in known:
            key = Study.places().get(word[2:].replace("-", "_"))
            meant = "--repeats" if word in ("--splits", "--runs", "--folds") else word
            remedy = f"Write --set {key}=VALUE." if key else nearest(meant, known)
            raise UserError(f"There is no option {word}. {remedy}")
    return words, vars(parser.parse_args(words))


def _arguments(cores: int | None, further: list[str]) -> list[str]:
    # A profile has its own idea of cores.
    if cores is None and "--profile" not in further:
        cores = usable_cores()
    return [
        *("--snakefile", str(WORKFLOW / "Snakefile")),
        *("--workflow-profile", str(WORKFLOW / "profiles" / "default")),
        *(("--cores", str(cores)) if cores else ()),
    ]


def _stop(process: subprocess.Popen[bytes]) -> None:
    """Let Snakemake end its jobs. Ctrl-C reaches it too, but `kill -INT` does not."""
    with suppress(KeyboardInterrupt):
        try:
            process.wait(3)
        except subprocess.TimeoutExpired:
            if not sys.stderr.isatty():
                process.send_signal(signal.SIGINT)
            process.wait()


def _explain_failure(
    folder: ResultsFolder, pending: list[Step], log: Path, started: float
) -> int:
    for step in reversed(pending):
        path = folder.path / step.log
        if not path.exists() or path.stat().st_mtime < started:
            continue
        lines = "\n" + path.read_text("utf-8", errors="replace")
        if refusal := lines.partition("\n" + job.REFUSED)[2]:
            print(refusal.strip(), file=sys.stderr)
            return 2
        if cause := lines.partition("\n" + job.FAILED)[2]:
            print(
                f"A job failed while {step.description}:\n  {cause.strip()}\nIts log "
                f"is {path}. The finished steps are kept.",
                file=sys.stderr,
            )
            return 1
    lines = log.read_text("utf-8", errors="replace")
    cause = "\n".join(lines.strip().splitlines()[-12:])
    if "SIGKILL" in lines or "exit status 137" in lines:
        cause = "A job was killed, most likely for lack of memory. Try fewer --cores."
    cause = advice.explain(lines) or cause
    print(
        f"{cause}\nThe run failed; its log is {log}. The finished steps are kept.",
        file=sys.stderr,
    )
    return 1
