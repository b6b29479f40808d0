from pathlib import Path

from kotilo.data.fingerprint import check_unchanged
from kotilo.data.photos.measure import measure_folder
from kotilo.data.photos.settings import PhotoSettings
from kotilo.store import job
from kotilo.store.measurements import write_measurements

task = snakemake.params.task
with job.step(snakemake.output[0], snakemake.log[0]) as folder:
    measurements = measure_folder(
        task["folder"],
        PhotoSettings(**task["settings"]),
        threads=snakemake.threads,
        memory=Path(snakemake.params.memory),
    )
    check_unchanged({task["folder"]: task["listing"]})
    write_measurements(folder, measurements)
