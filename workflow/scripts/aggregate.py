import pandas as pd

from kotilo.analysis import aggregate, scores
from kotilo.plan.tasks.summarizing import AggregateTask
from kotilo.store import cache, job, predictions
from kotilo.store.specimens import (
    read_sample,
)

with job.step(snakemake, AggregateTask) as (task, folder):
    sample = read_sample(snakemake.input.specimens, task.grouped)
    experiments = pd.DataFrame(map(dict, task.experiments))
    blocks = {
        name: cache.picked(snakemake.input.fits, keys)
        for name, keys in task.fits.items()
    }
    scored = {
        name: scores.score(
            sample.y,
            predictions.read_classes(fits),
            predictions.read_classes(fits, "training"),
            cache.read_joined(fits, "fits"),
        )
        for name, fits in blocks.items()
    }
    tables = aggregate.aggregate(experiments, scored, sample)
    best = tables["errors"]["experiment"][0]
    tables["specimens"] = scores.specimen_table(
        scored[best], sample.y, predictions.read_classes(blocks[best])
    )
    selections = {
        name: cache.read_joined(
            cache.picked(snakemake.input.selected, keys), "selected"
        )
        for name, keys in task.selections.items()
    }
    cache.write(
        folder, tables | aggregate.how_often_chosen(selections, sample.features)
    )
