from kotilo.data import sources
from kotilo.data.fingerprint import check_unchanged
from kotilo.data.meaning.settings import DataSettings
from kotilo.store import cache, job
from kotilo.store.measurements import read_measurements

task = snakemake.params.task
with job.step(snakemake.output[0], snakemake.log[0]) as folder:
    settings = DataSettings(**task["settings"], **task["paths"])
    measured = snakemake.input.get("measured")
    specimens = sources.read(
        settings, task["corrections"], measured and read_measurements(measured)
    )
    check_unchanged(task["hashes"])
    cache.write_specimens(folder, specimens)
