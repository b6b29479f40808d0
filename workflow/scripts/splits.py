from kotilo.resample import splits
from kotilo.resample.sample import read_sample
from kotilo.resample.settings import SplitSettings
from kotilo.store import cache, job

task = snakemake.params.task
with job.step(snakemake.output[0], snakemake.log[0]) as folder:
    sample = read_sample(snakemake.input.specimens, task["grouped"])
    drawn = splits.draw(
        sample, SplitSettings(**task["settings"]), range(*task["block"])
    )
    cache.write(folder, {"splits": drawn})
