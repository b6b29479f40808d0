from kotilo.model import final, heldout, model_file
from kotilo.model.model import SITUATIONS, Origin
from kotilo.store import cache, job
from kotilo.store.measurements import settings_used

task = snakemake.params.task
with job.step(snakemake.output[0], snakemake.log[0]) as folder:
    errors = cache.read(snakemake.input.ranking, "errors")
    measured = snakemake.input.get("measured")
    photos = measured and settings_used(measured).model_dump(mode="json")
    model, tables = final.build(
        *heldout.choose(errors, task["candidates"]),
        cache.read_specimens(snakemake.input.specimens),
        {
            situation: cache.read_joined(folds, "held_out")
            for situation in SITUATIONS
            if (folds := snakemake.input.get(situation))
        },
        Origin(**task["origin"], photos=photos),
        task["accuracy"],
        task["seed"],
    )
    model_file.save(model, folder / "model.kotilo")
    (folder / "card.json").write_text(model.card.model_dump_json(), "utf-8")
    cache.write(folder, tables)
