from pathlib import Path

from kotilo import job
from kotilo.data import photo_specimens
from kotilo.data.fingerprint import check_unchanged
from kotilo.data.photos.measure import measure_folder
from kotilo.data.photos.settings import PhotoSettings

task = snakemake.params.task
with job.step(snakemake.output[0], snakemake.log[0]) as folder:
    measurements = measure_folder(
        task["folder"],
        PhotoSettings(**task["settings"]),
        threads=snakemake.threads,
        memory=Path(snakemake.params.memory),
    )
    check_unchanged({task["folder"]: task["listing"]})
    photo_specimens.save(folder, vars(measurements))
