"""Which parts of the photos the names rest on."""

from collections.abc import Iterator
from functools import partial

from kotilo.present.figures import occlusion
from kotilo.present.language import N_
from kotilo.present.report.items import Block, Picture
from kotilo.present.report.results import Results, Tables
from kotilo.present.text import class_name, joined, ntext, text

CHAPTER = "photos"


def blocks(results: Results, found: list[Tables]) -> Iterator[Block]:
    table = found[0]["occlusion"]
    if table.empty:
        yield text(
            "There are too few well outlined specimens to show which parts of the "
            "photos the names rest on."
        )
        return
    experiment = table["experiment"].iloc[0]
    labels = results.specimens.rows["label"].iloc[table["row"]]
    captions = [
        class_name(label)
        if label == name
        else text("{label:class} taken for {name:class}", label=label, name=name)
        for label, name in zip(
            labels, (results.classes[k] for k in table["named"]), strict=True
        )
    ]
    leaning = table["background"] > table["specimen"].clip(lower=occlusion.LEAST_FALL)
    verdict = text("In none of these does the background count more than the specimen.")
    if leaning.any():
        verdict = ntext(
            "In {n} of these {total}, the background counts more than the specimen.",
            "In {n} of these {total}, the background counts more than the specimen.",
            n=leaning.sum(),
            total=len(table),
        )
    unseen = N_(
        "The specimens were drawn at random, and named by {method} trained without "
        "them."
    )
    if not table["units_apart"].all():
        unseen = N_(
            "The specimens were drawn at random, and named by {method} trained without "
            "them, but with others of the same photos or groups."
        )
    sentences = [
        text(
            "Red marks what the name rests on. The specimen and its background were "
            "each swapped for those of another class, and the one whose loss weakened "
            "the name more is redder. Within the specimen, the reddest places are "
            "those that most set it apart from that class. If that is the lack of a "
            "mark, the red is spread out."
        ),
        verdict,
        text(unseen, method=results.names.phrase(experiment)),
        text(
            "Only the learned features were worked out again, so what measurements "
            "such as size add does not show."
        ),
    ]
    if results.card and results.card.experiment != experiment:
        sentences.append(text("The saved model uses no learned features."))
    if (n := len(results.classes) - labels.nunique()) > 0:
        sentences.append(
            ntext("{n} class is not shown.", "{n} classes are not shown.", n=n)
        )
    yield Picture(
        "what_the_name_rests_on",
        text("Which parts of the photo the name rests on"),
        joined(sentences),
        partial(occlusion.maps, table.drop(columns="experiment"), captions),
    )
