"""`kotilo run`: the same workflow as `snakemake` runs, from any folder."""

import io
import json
import re
import tempfile
from argparse import Namespace
from contextlib import redirect_stderr, suppress
from pathlib import Path
from typing import Any

from kotilo.cli.options import study_from
from kotilo.core.drafts import write_whole
from kotilo.core.errors import UserError, nearest
from kotilo.launch import schedulers
from kotilo.launch.cores import usable_cores
from kotilo.launch.run import Handover, taken
from kotilo.launch.start import handovers
from kotilo.plan.planner import make_plan
from kotilo.plan.preview import input_files
from kotilo.plan.steps import WORKFLOW
from kotilo.present.terminal import run as terminal
from kotilo.store.inputs import input_among
from kotilo.store.results_folder import ResultsFolder
from kotilo.store.run_codes import Cluster, Launching
from kotilo.study.settings import Study

# With these Snakemake shows something, and runs no job.
SHOWING = (
    *("dryrun", "dag", "d3dag", "rulegraph", "filegraph", "lint", "print_compilation"),
    *("summary", "detailed_summary", "list_rules", "list_target_rules", "list_changes"),
    *("list_input_changes", "list_params_changes", "list_conda_envs"),
)
# Snakemake would take these in place of kotilo's own, and then fail or ignore them.
SET_BY_KOTILO = {
    "directory": Launching.NO_DIRECTORY,
    "config": Launching.NO_CONFIG,
    "configfile": Launching.NO_CONFIGFILE,
    "snakefile": Launching.NO_SNAKEFILE,
}


def main(options: Namespace) -> int:
    study = study_from(options, options.out)
    further, asked = _checked(options.snakemake)
    folder = ResultsFolder(Path(study.out).expanduser())
    inputs = [options.data, *input_files(study)]
    folder.check()
    folder.check_inputs(inputs)
    if report := asked.get("report"):
        further += ["--report", str(_report_path(report, folder, inputs))]
    further += ["--logger-kotilo-jobs"] if options.verbose else []
    only_shows = any(asked.get(name) for name in SHOWING)
    plan, profile = make_plan(
        study, folder.path, options.full, not only_shows, options.keep_model
    )
    terminal.tell(terminal.opening(study, profile, plan))
    handover, arguments = Handover(plan, folder.path), further
    # A profile has its own idea of cores.
    if options.cores or "--profile" not in further:
        arguments = ["--cores", str(options.cores or usable_cores()), *further]
    if only_shows:
        # Snakemake writes where it starts, so it gets a scratch folder.
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            link, whole = Path(scratch, "results"), folder.path.resolve()
            with suppress(OSError):  # Not every user may make links.
                link.symlink_to(whole, target_is_directory=True)
            out = link.name if link.is_symlink() else whole.as_posix()
            return _snakemake(handover, Path(scratch), out, arguments)
    with taken(folder, plan):
        if further or plan.pending(folder.path) or not folder.is_published(plan.key):
            status = _snakemake(handover, folder.path, ".", arguments)
            if status or report:
                return status
        is_published = folder.is_published(plan.key)
        print(terminal.answer(plan, folder.path, folder.path, is_published))
    return 0


def _snakemake(handover: Handover, start: Path, out: str, arguments: list[str]) -> int:
    """Run Snakemake in the folder `start`, on this very plan."""
    from snakemake.cli import args_to_api, parse_args

    config = ResultsFolder(start.resolve()).own / "snakemake.json"
    write_whole(config, json.dumps({"out": out}))
    with redirect_stderr(said := io.StringIO()):  # It names the profiles' whole paths.
        try:
            parser, parsed = parse_args(
                [
                    *("--snakefile", str(WORKFLOW / "Snakefile")),
                    *("--workflow-profile", str(WORKFLOW / "profiles" / "default")),
                    *("--configfile", str(config), "--directory", str(start.resolve())),
                    *arguments,
                ]
            )
        except SystemExit:
            parser = None
    if not parser:
        terminal.tell(said.getvalue().strip())
        return 2
    if parsed.executor == "kotilo":
        if parsed.dryrun:
            parsed.logger_kotilo_bundles = True
        else:
            name = parsed.kotilo_scheduler
            schedulers.find(name if isinstance(name, str) else "")
        if unused := [word for word in arguments if word.startswith("--slurm-")]:
            terminal.tell(Cluster.OPTIONS_UNUSED(options=unused))
    handovers.append(handover)
    try:
        return 0 if args_to_api(parsed, parser) else handover.status
    finally:
        handovers.pop()


def _checked(words: list[str]) -> tuple[list[str], dict[str, Any]]:
    """Refuse what is no option of Snakemake's, and find the bundled profiles."""
    if not words:
        return words, {}
    from snakemake.cli import get_argument_parser

    if not words[0].startswith("-"):
        raise UserError(Launching.STRAY_WORD(word=words[0]))
    parser = get_argument_parser()
    known = re.findall(r"(?:^  |, )(--[\w-]+)", parser.format_help(), re.MULTILINE)
    known += ["--label", "--group", "--methods"]
    known += ["--select", "--repeats", "--seed", "--full", "--out", "--sheet", "--set"]
    known += ["--keep-model"]
    words = [p for w in words for p in (w.split("=", 1) if w[:2] == "--" else [w])]
    for place, word in enumerate(words[:-1]):
        if word == "--profile":
            words[place + 1] = _profile(words[place + 1])
    for word in words:
        if word.startswith("--") and word not in known:
            key = Study.places().get(word[2:].replace("-", "_"))
            meant = "--repeats" if word in ("--splits", "--runs", "--folds") else word
            remedy = Launching.USE_SET(key=key) if key else nearest(meant, known)
            raise UserError(Launching.NO_OPTION(word=word, remedy=remedy))
    asked = vars(parser.parse_args(words))
    for name, refusal in SET_BY_KOTILO.items():
        if asked[name]:
            raise UserError(refusal())
    # Snakemake's own choice is report.html, which may be a copy of kotilo's.
    if asked["report"] and asked["report"] not in map(Path, words):
        raise UserError(Launching.REPORT_UNNAMED())
    return words, asked


def _report_path(report: Path, folder: ResultsFolder, inputs: list[str]) -> Path:
    """Return the whole path of Snakemake's report, as it starts in another folder."""
    if input_among([report], inputs):
        raise UserError(Launching.REPORT_IS_INPUT(path=report))
    if folder.writes_to(report):
        raise UserError(Launching.REPORT_AMONG_RESULTS(path=report))
    return report.resolve()


def _profile(name: str) -> str:
    """Return a profile's whole path, as Snakemake starts in another folder."""
    if any(Path(name).glob("*.yaml")):
        return str(Path(name).resolve())
    bundled = WORKFLOW / "profiles" / Path(name).name
    # Otherwise Snakemake has places of its own to look in.
    return str(bundled) if bundled.exists() else name
