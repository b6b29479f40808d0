from kotilo import cache, job
from kotilo.data import sources
from kotilo.data.fingerprint import check_unchanged
from kotilo.data.settings import DataSettings

task = snakemake.params.task
with job.step(snakemake.output[0], snakemake.log[0]) as folder:
    settings = DataSettings(**task["settings"], **task["paths"])
    specimens = sources.read(
        settings, task["corrections"], snakemake.input.get("measured")
    )
    check_unchanged(task["hashes"])
    cache.write_specimens(folder, specimens)
