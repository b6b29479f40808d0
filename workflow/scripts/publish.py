from pathlib import Path

from kotilo.store import job
from kotilo.store.results_folder import ResultsFolder

with job.logged(snakemake.log[0]):
    rendered = Path(snakemake.input.rendered)
    ResultsFolder(rendered.parents[2]).publish(rendered)
