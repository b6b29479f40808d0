"""One query and its nearest neighbours."""

from collections.abc import Iterator
from functools import partial

from kotilo.present.figures import scatter
from kotilo.present.language import N_
from kotilo.present.report.items import Block, Column, Figure, Table
from kotilo.present.report.results import Results, Tables
from kotilo.present.text import ntext, number, text

CHAPTER = "data"
SCALES = {"raw": N_("raw"), "standardized": N_("standardized")}


def blocks(results: Results, found: list[Tables]) -> Iterator[Block]:
    if not (tables := found[0]):
        return
    query = tables["query"].set_index("variable")["value"]
    nearest = tables["neighbours"]
    points = results.specimens.features[query.index]
    scales = {"raw": (0, 1), "standardized": (points.mean(), points.std())}
    views = [
        scatter.Neighbourhood(
            text("Raw") if scale == "raw" else text("Standardized"),
            (points - centre) / unit,
            (query - centre) / unit,
            nearest["row"][nearest["scale"] == scale].to_numpy(),
            nearest["distance"][nearest["scale"] == scale].to_numpy(),
        )
        for scale, (centre, unit) in scales.items()
    ]
    place = [
        f"{name} = " + number(value, ".4g" if abs(value) < 1000 else ".0f")
        for name, value in query.items()
    ]
    overlap = ntext(
        "The two scales share {shared} of their {n} neighbour.",
        "The two scales share {shared} of their {n} neighbours.",
        n=len(nearest) // 2,
        shared=nearest["row"].duplicated().sum(),
    )
    caption = text(
        "The query is at {place}. On the raw scale the variable with the larger "
        "numbers decides who is near. {overlap}",
        place=place,
        overlap=overlap,
    )
    labels = results.specimens.rows["label"]
    yield Figure(
        "neighbours",
        text("A query and its nearest neighbours"),
        caption,
        partial(scatter.neighbours, views, labels, results.class_palette),
    )
    yield Table(
        "neighbours",
        text("The query's neighbours"),
        caption,
        nearest[["scale", "id", "label", "distance"]],
        [
            Column(text("Scale"), [text(SCALES[scale]) for scale in nearest["scale"]]),
            Column(text("Specimen"), "id"),
            Column(text("Class"), "label", "class"),
            Column(text("Distance"), "distance", ".3g"),
        ],
        place="folded",
    )
