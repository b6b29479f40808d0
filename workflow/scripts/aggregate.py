import pandas as pd

from kotilo.analysis import aggregate, scores
from kotilo.experiment.predictions import read_classes
from kotilo.resample.sample import read_sample
from kotilo.store import cache, job

task = snakemake.params.task
with job.step(snakemake.output[0], snakemake.log[0]) as folder:
    sample = read_sample(snakemake.input.specimens, task["grouped"])
    experiments = pd.DataFrame(task["experiments"])
    blocks = {
        name: snakemake.input[f"fits_{number}"]
        for number, name in enumerate(experiments["experiment"])
    }
    scored = {
        name: scores.score(
            sample.y,
            read_classes(fits),
            read_classes(fits, "training"),
            cache.read_joined(fits, "fits"),
        )
        for name, fits in blocks.items()
    }
    tables = aggregate.aggregate(experiments, scored, sample)
    best = tables["errors"]["experiment"][0]
    tables["specimens"] = scores.specimen_table(
        scored[best], sample.y, read_classes(blocks[best])
    )
    selections = {
        name: cache.read_joined(snakemake.input[f"selected_{number}"], "selected")
        for number, name in enumerate(task["selections"])
    }
    cache.write(
        folder, tables | aggregate.how_often_chosen(selections, sample.features)
    )
