from kotilo.plan.tasks.survey import CountTask
from kotilo.store import job
from kotilo.store.season import read_predictions, read_read, read_taxa, write_counted
from kotilo.survey import season

with job.step(snakemake, CountTask) as (task, folder):
    read = read_read(snakemake.input.read)
    fresh = map(read_predictions, snakemake.input.named)
    batch, names = season.gathered(
        read, task.batch, task.record, task.trained_at, *fresh
    )
    write_counted(folder, season.count(read, batch, names, read_taxa(task.taxa)))
