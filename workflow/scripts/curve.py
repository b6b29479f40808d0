from kotilo.analysis import curves
from kotilo.experiment.variants import draw_subsets
from kotilo.resample.sample import read_sample
from kotilo.store import cache, job

task = snakemake.params.task
with job.step(snakemake.output[0], snakemake.log[0]) as folder:
    sample = read_sample(snakemake.input.specimens)
    trials = cache.read_joined(snakemake.input.trials, "trials")
    if task["kind"] == "sweep":
        tables = {"sweep": curves.sweep(trials, task["values"], sample.units)}
    elif task["kind"] == "subsets":
        sets = draw_subsets(len(sample.features), task["subsets"], task["seed"])
        names = [[sample.features[j] for j in each] for each in sets]
        tables = curves.subsets(trials, names, sample.units)
    else:
        counts = cache.read_joined(snakemake.input.trials, "counts")
        tables = curves.learning(trials, counts, sample)
    about = task.get("about", {})
    cache.write(folder, {name: table.assign(**about) for name, table in tables.items()})
