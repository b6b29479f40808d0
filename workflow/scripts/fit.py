from kotilo.experiment import design, predictions, runner
from kotilo.experiment.recipe import Learner
from kotilo.resample.sample import read_sample
from kotilo.store import job

task = snakemake.params.task
with job.step(snakemake.output[0], snakemake.log[0]) as folder:
    sample = read_sample(snakemake.input.specimens, task["grouped"])
    block = design.read_block(sample, snakemake.input, task["columns"])
    outcomes = runner.run(Learner(**task["learner"]), block, task["seed"])
    predictions.write(folder, outcomes)
