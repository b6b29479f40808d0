"""Models built in the test's own process, by the functions that the workflow calls."""

from kotilo.data.meaning.arrange import arranged
from kotilo.data.meaning.prepare import prepare
from kotilo.data.meaning.settings import DataSettings
from kotilo.data.tables.table import CellTable
from kotilo.experiment.recipe import Learner, Recipe
from kotilo.model import final, heldout
from kotilo.model.model import Origin
from kotilo.resample.sample import Sample


def build_model(table, methods, folds=5, **data):
    """Return the average of `methods`, which are names or (name, settings) pairs."""
    settings = DataSettings(path="simulated", label="species", **data)
    specimens = prepare(*arranged(CellTable.of(table, "simulated"), settings))
    pairs = [(m, {}) if isinstance(m, str) else m for m in methods]
    recipe = Recipe(learners=[Learner(method=m, candidates=[own]) for m, own in pairs])
    samples = {"new": Sample.of(specimens)}
    if specimens.profile.group:
        samples["familiar"] = Sample.of(specimens, grouped=False)
    held_out = {
        situation: heldout.predict_held_out(recipe, sample, folds, 1, 0)
        for situation, sample in samples.items()
    }
    origin = Origin(source="simulated", sha256="", label="")
    return final.build("test", recipe, specimens, held_out, origin, 0.95, 1)[0]
