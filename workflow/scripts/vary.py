from itertools import islice

from kotilo.experiment import design, variants
from kotilo.experiment.recipe import Learner
from kotilo.resample.sample import read_sample
from kotilo.store import cache, job

task = snakemake.params.task
with job.step(snakemake.output[0], snakemake.log[0]) as folder:
    sample = read_sample(snakemake.input.specimens, task["grouped"])
    whole_block = design.read_block(sample, snakemake.input, task["columns"])
    block = islice(whole_block, task["splits"])
    learners = [Learner(**learner) for learner in task["learners"]]
    if "subsets" in task:
        sets = variants.draw_subsets(
            len(sample.features), task["subsets"], task["seed"]
        )
        own = {number: sets[number] for number in range(*task["part"])}
        trials = variants.subsets(learners, own, block, task["seed"])
    else:
        trials = variants.sweep(learners, block, task["seed"])
    cache.write(folder, variants.tabulate(trials, len(sample.classes)))
