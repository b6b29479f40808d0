from kotilo.experiment import design, selecting
from kotilo.experiment.recipe import Selector
from kotilo.resample.sample import read_sample
from kotilo.resample.settings import StandardizeSettings
from kotilo.store import cache, job

task = snakemake.params.task
with job.step(snakemake.output[0], snakemake.log[0]) as folder:
    sample = read_sample(snakemake.input.specimens, task["grouped"])
    if snakemake.input.get("splits"):
        block = design.read_block(sample, snakemake.input, task["columns"])
    else:
        settings = StandardizeSettings(**task["standardize"])
        block = design.all_rows(sample, settings, task["columns"])
    selector = Selector(**task["selector"])
    cache.write(
        folder, {"selected": selecting.select_in_splits(selector, block, task["seed"])}
    )
