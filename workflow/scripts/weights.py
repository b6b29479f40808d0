from kotilo.experiment import weights
from kotilo.experiment.recipe import Recipe
from kotilo.resample.sample import read_sample
from kotilo.store import cache, job

task = snakemake.params.task
with job.step(snakemake.output[0], snakemake.log[0]) as folder:
    sample = read_sample(snakemake.input.specimens)
    tables = weights.fit_to_show(Recipe(**task["recipe"]), sample, task["seed"])
    name = task["experiment"]
    cache.write(folder, {kind: t.assign(experiment=name) for kind, t in tables.items()})
