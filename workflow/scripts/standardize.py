from kotilo.resample import standardize
from kotilo.resample.sample import read_sample
from kotilo.resample.settings import StandardizeSettings
from kotilo.store import cache, job

task = snakemake.params.task
with job.step(snakemake.output[0], snakemake.log[0]) as folder:
    scalings = standardize.learn_for_splits(
        read_sample(snakemake.input.specimens),
        cache.read(snakemake.input.splits, "splits"),
        StandardizeSettings(**task["settings"]),
    )
    cache.write(folder, {"scalings": scalings})
