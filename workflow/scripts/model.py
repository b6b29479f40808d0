from kotilo.model import final, heldout
from kotilo.model.model import Origin
from kotilo.plan.tasks.summarizing import ModelTask
from kotilo.store import cache, job
from kotilo.store.measurements import read_as_one
from kotilo.store.model import write_model
from kotilo.store.specimens import read_specimens

with job.step(snakemake, ModelTask) as (task, folder):
    errors = cache.read(snakemake.input.ranking, "errors")
    name, recipe = heldout.choose(errors, task.candidates)
    held_out = {
        situation: cache.read_joined(
            cache.picked(snakemake.input.held_out, keys), "held_out"
        )
        for situation, keys in task.held_out.items()
    }
    specimens = read_specimens(snakemake.input.specimens)
    measured = read_as_one(snakemake.input.measured, task.photos)
    held_out = {
        s: final.with_doubts(t, measured, specimens) for s, t in held_out.items()
    }
    origin = Origin(merge=task.merge, missing=task.missing, unlabelled=task.unlabelled)
    origin = final.with_photos(origin, measured, specimens)
    optimism = cache.read(snakemake.input.ranking, "optimism").set_index("experiment")
    model, tables = final.build(
        *(name, recipe, specimens, held_out, origin, task.accuracy, task.seed),
        optimism=optimism.at[name, "optimism"],
    )
    write_model(folder, final.with_network(model, task.weights), tables)
