from kotilo.model import heldout
from kotilo.resample.sample import read_sample
from kotilo.store import cache, job

task = snakemake.params.task
with job.step(snakemake.output[0], snakemake.log[0]) as folder:
    errors = cache.read(snakemake.input.ranking, "errors")
    _, recipe = heldout.choose(errors, task["candidates"])
    sample = read_sample(snakemake.input.specimens, task["grouped"])
    predicted = heldout.predict_held_out(
        recipe, sample, task["folds"], task["seed"], task["repeat"]
    )
    cache.write(folder, {"held_out": predicted})
