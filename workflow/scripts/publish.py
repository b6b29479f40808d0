from pathlib import Path

from kotilo.plan.tasks.reporting import PublishTask
from kotilo.store import job
from kotilo.store.fingerprint import check_unchanged
from kotilo.store.results_folder import ResultsFolder

with job.logged(snakemake.log[0]):
    task = PublishTask.model_validate_json(snakemake.params.task)
    check_unchanged(task.fingerprints)
    ResultsFolder(Path(task.results)).publish(Path(snakemake.input.rendered[0]))
