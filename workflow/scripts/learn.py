from kotilo.experiment import variants
from kotilo.model import heldout
from kotilo.resample.sample import read_sample
from kotilo.store import cache, job

task = snakemake.params.task
with job.step(snakemake.output[0], snakemake.log[0]) as folder:
    errors = cache.read(snakemake.input.ranking, "errors")
    name, recipe = heldout.choose(errors, task["candidates"])
    sample = read_sample(snakemake.input.specimens)
    trials = variants.learning_curve(
        recipe, sample, range(*task["block"]), task["seed"]
    )
    tables = variants.tabulate(trials, len(sample.classes))
    tables["trials"]["experiment"] = name
    cache.write(folder, tables)
