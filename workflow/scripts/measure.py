from pathlib import Path

from kotilo.data.photos.measure import measure_folder
from kotilo.plan.tasks.reading import MeasureTask
from kotilo.store import job
from kotilo.store.fingerprint import check_unchanged
from kotilo.store.measurements import (
    write_measurements,
)

with job.step(snakemake, MeasureTask) as (task, folder):
    memory = Path(snakemake.params.memory)
    measured = measure_folder(
        task.folder, task.settings, threads=snakemake.threads, memory=memory
    )
    check_unchanged({task.folder: task.listing})
    write_measurements(folder, measured)
