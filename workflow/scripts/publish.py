from pathlib import Path

from kotilo import cache
from kotilo.results_folder import ResultsFolder

with cache.logged(snakemake.log[0]):
    rendered = Path(snakemake.input.rendered)
    ResultsFolder(rendered.parents[2]).publish(rendered)
