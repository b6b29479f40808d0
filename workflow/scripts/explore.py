from kotilo.analysis import explore
from kotilo.analysis.settings import ExploreSettings, NeighbourSettings
from kotilo.store import cache, job

task = snakemake.params.task
with job.step(snakemake.output[0], snakemake.log[0]) as folder:
    specimens = cache.read_specimens(snakemake.input.specimens)
    if looks := task.get("explore"):
        cache.write(folder, explore.explore(specimens, ExploreSettings(**looks)))
    if near := task.get("neighbours"):
        settings = NeighbourSettings(query=dict(near["query"]), k=near["k"])
        cache.write(folder, explore.neighbours(specimens, settings))
