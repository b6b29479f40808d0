from kotilo.report.render import render
from kotilo.report.results import read_results
from kotilo.store import job

task = snakemake.params.task
with job.step(snakemake.output[0], snakemake.log[0]) as folder:
    render(read_results(snakemake.input, task), folder, snakemake.threads)
