"""`kotilo run`: the same workflow as `snakemake` runs, from any folder."""

import os
import signal
import subprocess
import sys
import tempfile
import time
from argparse import Namespace
from contextlib import suppress
from pathlib import Path

from kotilo.cli import progress
from kotilo.cli.options import study_from
from kotilo.errors import UserError, nearest
from kotilo.launch import advice
from kotilo.launch import run as launch
from kotilo.launch.cores import usable_cores
from kotilo.plan.full import with_every_analysis
from kotilo.plan.planner import WORKFLOW
from kotilo.plan.steps import Step
from kotilo.store import job
from kotilo.store.results_folder import ResultsFolder
from kotilo.study.settings import Study

# With these Snakemake tells something rather than runs the study.
TELLING = {
    *("-n", "--dry-run", "--dryrun", "--dag", "--rulegraph", "--filegraph", "--lint"),
    *("--report", "--summary", "-S", "--list", "-l", "--list-rules", "--until", "-U"),
}


def main(options: Namespace) -> int:
    study = study_from(options, options.out)
    further = _checked(options.snakemake)
    folder, plan, profile = launch.prepare(study)
    if options.full:
        study = with_every_analysis(study, profile)
        folder, plan, profile = launch.prepare(study)
    telling = any(word.partition("=")[0] in TELLING for word in further)
    what = f"specimens with {len(profile.features)} variables"
    if Path(study.data.path).is_dir():
        what = "photos" + " and reviewed specimens" * bool(study.corrections)
    print(
        f"{profile.source}: {profile.specimens:,} {what}, in {len(profile.classes)} "
        f"classes. {plan.notice}".strip(),
        file=sys.stderr,
    )

    log = folder.path / "logs" / "snakemake.log"
    log.parent.mkdir(exist_ok=True)
    # Snakemake starts in the results folder, so its own files land there too.
    config = study.model_copy(update={"out": "."}).model_dump_json(exclude_unset=True)
    with tempfile.NamedTemporaryFile(dir=folder.own, suffix=".json") as file:
        file.write(config.encode())
        file.flush()
        command = _command(folder, Path(file.name), options.cores, further)
        environment = os.environ | {launch.QUIET: "1"}
        if telling:
            return subprocess.run(command, env=environment).returncode
        folder.lock().release()  # Any waiting is done here, where it can be seen.
        pending, started = plan.pending(folder.path), time.time()
        with log.open("w") as lines:
            output = None if options.verbose else lines
            process = subprocess.Popen(
                command, env=environment, stdout=output, stderr=output
            )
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
    print(launch.summary(folder, plan))
    return 0


def _checked(words: list[str]) -> list[str]:
    """Refuse what is no option of Snakemake's, and find the bundled profiles."""
    if not words:
        return words
    from snakemake.cli import get_argument_parser

    parser = get_argument_parser()
    known = [*parser._option_string_actions, "--label", "--group", "--methods"]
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
    return words


def _command(
    folder: ResultsFolder, config: Path, cores: int | None, further: list[str]
) -> list[str]:
    # A profile has its own idea of cores.
    if cores is None and "--profile" not in further:
        cores = usable_cores()
    return [
        *(sys.executable, "-m", "snakemake"),
        *("--snakefile", str(WORKFLOW / "Snakefile")),
        *("--configfile", str(config.resolve())),
        *("--workflow-profile", str(WORKFLOW / "profiles" / "default")),
        *(("--cores", str(cores)) if cores else ()),
        *("--directory", str(folder.path.resolve())),
        *further,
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
