"""A fit to all rows, opened up for display. No error figure comes from it."""

import numpy as np
import pandas as pd

from kotilo.errors import UserError
from kotilo.experiment import fitting, pipeline
from kotilo.experiment.design import Design
from kotilo.experiment.recipe import Recipe
from kotilo.methods import logit_newton
from kotilo.resample.sample import Sample


def fit_to_show(recipe: Recipe, sample: Sample, seed: int) -> dict[str, pd.DataFrame]:
    """Return a network's `weights`, or a Newton logit's `coefficients`."""
    rows = np.arange(len(sample.y))
    scaling, design = pipeline.scale_and_select(recipe, sample, (seed, 0))
    terms = []
    for j in design.features:
        name, codes = sample.features[j], scaling.levels[j]
        levels = (
            [] if codes is None else [sample.categories[name][int(c)] for c in codes]
        )
        terms += [name] if codes is None else [f"{name}: {level}" for level in levels]
    if not terms:
        return {}
    if recipe.learners[0].method == "logit_newton":
        try:
            return {"coefficients": _coefficients(design, rows, terms)}
        except UserError:
            return {}  # Too many; the comparison shows its fits as failed, and why.

    arrays = fitting.fit(recipe.learners[0], design, rows, (seed, 0)).arrays
    if arrays is None:
        return {}
    layers = [
        pd.DataFrame(arrays[f"{layer}_weights"].astype(float))
        .rename_axis(index="source", columns="unit")
        .stack()
        .reset_index(name="weight")
        .assign(layer=layer)
        for layer in ("hidden", "output")
    ]
    return {"weights": pd.concat(layers), "inputs": pd.DataFrame({"term": terms})}


def _coefficients(design: Design, rows: np.ndarray, terms: list[str]) -> pd.DataFrame:
    found = logit_newton.coefficients(design.training(rows))
    others = list(design.sample.classes)
    reference = others.pop(found.reference)
    return pd.DataFrame(
        {
            "class": np.repeat(others, len(terms) + 1),
            "reference": reference,
            "term": np.tile(["(intercept)", *terms], len(others)),
            "estimate": found.estimates.T.ravel(),
            "standard_error": found.standard_errors.T.ravel(),
            "separated": found.separated,
            "converged": found.converged,
        }
    )
