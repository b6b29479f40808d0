"""`kotilo review`: checking a model's names by eye, in the browser."""

import subprocess
import sys
from argparse import Namespace
from pathlib import Path
from subprocess import DEVNULL

from kotilo.cli import page
from kotilo.core.errors import UserError
from kotilo.launch.cores import usable_cores
from kotilo.model import model_file
from kotilo.present.messages.review import Page
from kotilo.review import server
from kotilo.review.predictions_file import PredictionsFile
from kotilo.study.yaml_file import load_study, read_config


def main(options: Namespace) -> int:
    first = Path(options.model).expanduser()
    if options.predictions is None:
        return _of_study(first, options)
    path = Path(options.predictions).expanduser()
    if not path.is_file():
        raise UserError(Page.NO_FILE(path=path))
    photos = Path(options.photos).expanduser() if options.photos else None
    model = model_file.load(options.model)
    with page.workspace(path), server.listening(options.port) as listener:
        file = PredictionsFile(model, first, path, photos, options.sample)
        return page.serve(file, listener, options)


def _of_study(path: Path, options: Namespace) -> int:
    from kotilo.plan.opened import OpenSurvey, open_survey
    from kotilo.plan.planner import settings_digest
    from kotilo.plan.steps import Plan
    from kotilo.present.terminal import run as terminal
    from kotilo.review.study import Study
    from kotilo.store.results_folder import ResultsFolder

    if path.suffix.lower() not in (".yaml", ".yml"):
        raise UserError(Page.NO_STUDY(path=path))
    if options.photos or options.sample:
        raise UserError(Page.NOT_FOR_STUDY())
    if not (study := load_study(read_config(path), path)).survey:
        raise UserError(Page.NO_BATCHES(path=path))
    cores, out = options.cores or usable_cores(), Path(study.out).expanduser()
    last = Plan.read(ResultsFolder(out).published_plan).survey
    if last and last.model and last.settings != settings_digest(study):
        terminal.tell(Page.OTHER_SETTINGS(path=path, settings=out / "settings.yaml"))

    def up_to_date() -> OpenSurvey:
        # A run forks and takes signals, which a process with a page's threads cannot.
        run = [sys.executable, "-P", "-m", "kotilo", "run", "--cores", str(cores)]
        run += ["--", str(path)]
        if subprocess.run(run, stdin=DEVNULL, stdout=DEVNULL).returncode:
            raise UserError(Page.RUN_FAILED())
        survey = open_survey(path, cores)
        # The run's own answer would advise this very command.
        print(terminal.answer(survey.plan, out, out, True, advises=False), flush=True)
        return survey

    with server.listening(options.port) as listener:
        return page.serve(Study(path, up_to_date), listener, options)
