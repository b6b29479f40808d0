from kotilo.experiment import predictions, runner
from kotilo.store import job

with job.step(snakemake.output[0], snakemake.log[0]) as folder:
    members = [predictions.read(member) for member in snakemake.input.members]
    predictions.write(folder, runner.average(members))
