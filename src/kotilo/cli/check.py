"""`kotilo check`: how the data is read, and what is wrong with it."""

from argparse import Namespace
from pathlib import Path

from kotilo.cli.options import study_from
from kotilo.data.meaning.describe import describe
from kotilo.plan.planner import make_plan


def main(options: Namespace) -> int:
    study = study_from(options)
    _, profile = make_plan(study, Path(study.out))
    print(describe(profile))
    return 0
