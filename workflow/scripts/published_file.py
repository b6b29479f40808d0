from pathlib import Path

from kotilo.plan.tasks.reporting import PublishTask
from kotilo.store import job
from kotilo.store.results_folder import ResultsFolder

with job.logged(snakemake.log[0]):
    task = PublishTask.model_validate_json(snakemake.params.task)
    rendered = Path(snakemake.input.rendered[0])
    ResultsFolder(Path(task.results)).copy_out(rendered, snakemake.wildcards.published)
