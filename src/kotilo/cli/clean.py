"""`kotilo clean`: removing the cached steps that the latest run did not use."""

from argparse import Namespace
from pathlib import Path

from kotilo.errors import UserError
from kotilo.plan.steps import Plan
from kotilo.store.results_folder import PHOTO_MEMORY, ResultsFolder


def main(options: Namespace) -> int:
    folder = ResultsFolder(Path(options.folder))
    if not folder.plan.exists():
        raise UserError(
            f"{folder.path} holds no run of kotilo. Name the results folder: "
            "kotilo clean DIR"
        )
    lock = folder.lock()
    plan = Plan.model_validate_json(folder.plan.read_bytes())
    if not any(step.rule == "measure" for step in plan.steps.values()):
        (folder.path / PHOTO_MEMORY).unlink(missing_ok=True)
    steps, size = folder.prune({*plan.steps, plan.survey})
    lock.release()
    print(f"Removed {steps} unused steps, {size / 1e6:.1f} MB, from {folder.path}.")
    return 0
