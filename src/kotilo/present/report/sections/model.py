"""The model: what it holds, its error, and how it fares at other sites."""

from collections.abc import Iterator
from functools import partial
from statistics import fmean

import pandas as pd

from kotilo.methods.lookup import is_savable
from kotilo.model.model import Assessment, Card, Situation
from kotilo.present.figures import curves, rows
from kotilo.present.language import N_
from kotilo.present.report.default_names import for_reader
from kotilo.present.report.items import (
    Block,
    Caution,
    Column,
    Figure,
    Heading,
    Preformatted,
    Table,
)
from kotilo.present.report.results import Results
from kotilo.present.text import Text, Words, joined, ntext, text

ORIGINS = {
    None: N_("like the labelled ones"),
    "new": N_("from a new {group}"),
    "familiar": N_("from a known {group}"),
}
"""The CSV file holds these untranslated."""


def expectation(card: Card) -> Text:
    """Return the error to expect in use, for the first screen."""
    new, group = card.assessments["new"], card.data.group
    familiar = card.assessments.get("familiar")
    expect = N_(
        "Expect the saved model to misname {error:strong .1%} of new specimens (95% "
        "interval {low:.1%} to {high:.1%})."
    )
    if familiar:
        expect = N_(
            "Expect the saved model to misname {error:strong .1%} of the specimens "
            "from a new {group} (95% interval {low:.1%} to {high:.1%}), and "
            "{known:.1%} from one that it knows."
        )
    elif group:
        expect = N_(
            "Expect the saved model to misname {error:strong .1%} of the specimens "
            "from a new {group} (95% interval {low:.1%} to {high:.1%})."
        )
    balanced = text(
        "It treats the classes as equally common, and finds {share:.0%} of a class on "
        "average.",
        share=1 - fmean(each for each in new.class_errors if each is not None),
    )
    return joined([_with_errors(expect, card), balanced if card.balanced else ""])


def _with_errors(message: str, card: Card) -> Text:
    new, familiar = card.assessments["new"], card.assessments.get("familiar")
    return text(
        message,
        error=new.error,
        low=new.error_low,
        high=new.error_high,
        known=familiar and familiar.error,
        group=card.data.group,
    )


def substitute(results: Results, card: Card) -> Words:
    """Say which method was saved and why, if it is not the best."""
    best = results.best["experiment"]
    if card.experiment == best:
        return ""
    if all(is_savable(e.method) for e in results.experiments["recipe"][best].learners):
        return text(
            "The saved model is {method:strong}, as the study's {key:code} settings "
            "ask.",
            method=results.names.phrase(card.experiment),
            key="model",
        )
    return text(
        "A classifier given by import path cannot be saved, so the saved model is "
        "{method:strong}.",
        method=results.names.phrase(card.experiment),
    )


def review_line(results: Results) -> Words:
    if (card := results.card) is None:
        return ""
    if "familiar" not in card.assessments:
        return _trade(card.assessments["new"], card)
    return joined(_trade(own, card, origin) for origin, own in card.assessments.items())


def blocks(results: Results) -> Iterator[Block]:
    if card := results.card:
        yield from _model(results, card)
        yield from _review(results, card)
        if "sites" in results.model:
            yield from _sites(results.model["sites"], card)
    elif results.study.model:
        yield (
            text(
                "No model was saved: a classifier given by import path, or one marked "
                "optimistic, is compared but not saved. Add a built-in method on `all`."
            )
        )


def _model(results: Results, card: Card) -> Iterator[Block]:
    new = card.assessments["new"]
    holds = ntext(
        "{file:code} holds {method:strong}, trained on all {specimens:,} specimens "
        "with {n:,} variable.",
        "{file:code} holds {method:strong}, trained on all {specimens:,} specimens "
        "with {n:,} variables.",
        n=len(card.features),
        file="model.kotilo",
        method=results.names.phrase(card.experiment),
        specimens=sum(card.specimens),
    )
    error = N_("It should misname {error:.1%} ({low:.1%} to {high:.1%}).")
    if "familiar" in card.assessments:
        error = N_(
            "It should misname {error:.1%} ({low:.1%} to {high:.1%}) from a new "
            "{group}, or {known:.1%} from one that it knows."
        )
    basis = ntext(
        "That comes from {folds}-fold cross-validation, which trains on nearly all "
        "rows, and so is usually lower than the comparison's figure.",
        "That comes from {folds}-fold cross-validation, repeated {n} times, which "
        "trains on nearly all rows, and so is usually lower than the comparison's "
        "figure.",
        n=new.repeats,
        folds=new.folds,
    )
    yield joined([holds, _with_errors(error, card), basis])
    if new.optimism and new.optimism >= 0.0005:
        yield text(
            "The same specimens chose the method, which flatters it, so up to "
            "{points:.1f} points of that error allow for the choice.",
            points=100 * new.optimism,
        )
    if card.balanced:
        yield (
            text(
                "It decides as if the classes were equally common, so it may name a "
                "rare class that is not the most probable. Its probabilities are "
                "still those of the labelled mix, and corrected counts allow for that."
            )
        )
    if failed := sum(each.failed_fits for each in card.assessments.values()):
        yield Caution(
            ntext(
                "{n} of those fits failed, and counts as the baseline.",
                "{n} of those fits failed, and count as the baseline.",
                n=failed,
            )
        )
    new_data = text("new-photos/") if card.data.photos else text("new.csv")
    out = text("named.csv")
    yield Preformatted(f"kotilo predict model.kotilo {new_data} --out {out}")
    origins = [
        ORIGINS[situation if card.data.group else None]
        for situation in card.assessments
    ]
    yield Table(
        "model",
        text("What to expect of the model"),
        text(
            "The error on specimens that it has not seen, and the share that can be "
            "accepted unchecked, with their accuracy and its interval's lower end. A "
            "dash means that the wanted accuracy is out of reach."
        ),
        pd.DataFrame(
            [
                _expectation(card, *each)
                for each in zip(card.assessments, origins, strict=True)
            ]
        ),
        [
            Column(
                text("Specimens"),
                [text(each, group=card.data.group) for each in origins],
            ),
            Column(text("Error"), "error", ".1%"),
            Column(text("95% interval"), "error_low", ".1%", to="error_high"),
            Column(text("Accepted"), "accepted", ".0%"),
            Column(text("Right"), "accuracy", ".1%"),
            Column(text("At worst"), "accuracy_low", ".1%"),
            Column(text("Least probability"), "probability", ".3f"),
        ],
    )


def _expectation(card: Card, situation: Situation, origin: str) -> dict[str, object]:
    assessment = card.assessments[situation]
    cutoff = assessment.cutoff(card.accuracy)
    return {
        "experiment": card.experiment,
        "specimens": origin.format(group=card.data.group),
        **assessment.model_dump(include={"error", "error_low", "error_high"}),
        **{
            name: getattr(cutoff, name, float("nan"))
            for name in ("accepted", "accuracy", "accuracy_low", "probability")
        },
    }


def _sites(sites: pd.DataFrame, card: Card) -> Iterator[Block]:
    group, new, familiar = card.data.group, *card.assessments.values()
    names = [*map(for_reader, sites["group"])]
    yield Heading(text("Does it hold elsewhere?"))
    in_turn = N_(
        "With each {group} left out in turn, the model's error is {error:.1%}. On "
        "random folds it is {random:.1%}."
    )
    in_folds = N_(
        "With each {group} left out in {folds} folds, the model's error is "
        "{error:.1%}. On random folds it is {random:.1%}."
    )
    how = in_turn if len(sites) <= new.folds else in_folds
    yield text(
        how, group=group, folds=new.folds, error=new.error, random=familiar.error
    )
    caption = text(
        "The error on each {group} when none of its specimens was in training. One "
        "with few specimens can be far off by chance.",
        group=group,
    )
    yield Figure(
        "sites",
        text("Error by {group}", group=group),
        caption,
        partial(
            rows.site_errors,
            names,
            sites["error_left_out"],
            reference=familiar.error,
        ),
    )
    yield Table(
        "sites",
        text("Error by {group}, as a table", group=group),
        caption,
        sites,
        [
            Column(str(group), names),
            Column(text("Specimens"), "specimens"),
            Column(text("Left out"), "error_left_out", ".1%"),
            Column(text("Random folds"), "error_random", ".1%"),
        ],
        place="folded",
    )


def _trade(assessment: Assessment, card: Card, origin: Situation | None = None) -> Text:
    """Say how many need no review, of all specimens or of those from one origin."""
    if cutoff := assessment.cutoff(card.accuracy):
        accepted = {
            None: N_("{share:.0%} of specimens need no review."),
            "new": N_("From a new {group}, {share:.0%} of specimens need no review."),
            "familiar": N_(
                "From a known one, {share:.0%} of specimens need no review."
            ),
        }
        right = text(
            "Of those, {right:.0%} are named correctly (at least {least:.0%}, with "
            "95% confidence).",
            right=cutoff.accuracy,
            least=cutoff.accuracy_low,
        )
        share = text(accepted[origin], share=cutoff.accepted, group=card.data.group)
        return joined([share, right])
    most = max((cutoff.accuracy for cutoff in assessment.cutoffs), default=None)
    missed = {
        None: N_(
            "The wanted accuracy of {wanted:g}% is out of reach{aside}, so every "
            "specimen is marked for review."
        ),
        "new": N_(
            "From a new {group}, the wanted accuracy of {wanted:g}% is out of "
            "reach{aside}, so every specimen is marked for review."
        ),
        "familiar": N_(
            "From a known one, the wanted accuracy of {wanted:g}% is out of "
            "reach{aside}, so every specimen is marked for review."
        ),
    }
    aside = (
        ""
        if most is None
        else " " + text("(its surest names are {right:.0%} right)", right=most)
    )
    wanted = round(100 * card.accuracy, 1)
    return text(missed[origin], wanted=wanted, group=card.data.group, aside=aside)


def against_stated(results: Results, card: Card) -> Words:
    """Say why the classes' errors do not add up to the model's, if they do not."""
    errors = results.model["classes"].set_index("class")["error"]
    every = results.specimens.rows
    judged = every["label"][~every["hard"]] if "hard" in every else every["label"]
    counted, stated = errors[judged].mean(), card.assessments["new"].error
    higher = N_(
        "Class by class, the model's errors come to {counted:.1%}. Its stated error, "
        "{stated:.1%}, is higher, as it allows for the choice of the method."
    )
    lower = N_(
        "Class by class, the model's errors come to {counted:.1%}. Its stated error, "
        "{stated:.1%}, is lower, as it is never put above that of naming at random."
    )
    if abs(stated - counted) < 0.001:
        return ""
    return text(higher if stated > counted else lower, counted=counted, stated=stated)


def _review(results: Results, card: Card) -> Iterator[Block]:
    new = card.assessments["new"]
    cutoff = new.cutoff(card.accuracy)
    yield Heading(text("Which specimens a person should look at"))
    yield (
        _trade(new, card)
        + " "
        + text(
            "A specimen is marked when the model is unsure of it, or when it is "
            "unlike anything in training. The accuracy is that of specimens that had "
            "no say in the threshold, so it can be a little under the one wanted."
        )
    )
    if 1 - new.error >= card.accuracy:
        yield (
            text(
                "The model is right often enough as it is, so the marks serve mainly "
                "to catch new species and debris, not to lower the error."
            )
        )
    if familiar := card.assessments.get("familiar"):
        said = [
            text(
                "This was measured with each {group} held out, so it covers a new "
                "{group}, but only on average: any one can do much worse, above all "
                "if it brings a new class.",
                group=card.data.group,
            )
        ]
        if cutoff and cutoff.group_range:
            low, high = cutoff.group_range
            said.append(
                text(
                    "For eight in ten, the accepted names were {low:.0%} to "
                    "{high:.0%} right.",
                    low=low,
                    high=high,
                )
            )
        check = text(
            "So {command:code} also marks a random few of its accepted specimens, "
            "which measure that batch once you have named them. Rows of a {group} "
            "that was in training get a threshold of their own.",
            command="kotilo predict",
            group=card.data.group,
        )
        yield joined([*said, check, _trade(familiar, card)])
    else:
        yield Caution(
            text(
                "This promise covers specimens like the labelled ones. It does not "
                "cover a new site, season or camera, where accuracy is often much "
                "lower. To measure that, label specimens from several, and name their "
                "column with --group."
            )
        )
    if new.cutoffs:
        yield Figure(
            "review",
            text("Accuracy against the share accepted"),
            text(
                "Accepting only the surest names (left) makes them more often right. "
                "The ring is the model's choice. Names under 50% and unusual "
                "specimens are never accepted."
            ),
            partial(
                curves.acceptance,
                [each.accepted for each in new.cutoffs],
                [each.accuracy for each in new.cutoffs],
                target=card.accuracy,
                chosen=(cutoff.accepted, cutoff.accuracy) if cutoff else None,
            ),
        )
    caption = text(
        "For the specimens of each true class: the error, the share accepted without "
        "review, and how many of those are right. The wanted accuracy holds overall, "
        "not for each class."
    )
    yield Table(
        "model_classes",
        text("The model, class by class"),
        joined([caption, against_stated(results, card)]),
        results.model["classes"],
        [
            Column(text("Class"), "class", "class"),
            Column(text("Specimens"), "specimens"),
            Column(text("Error"), "error", ".1%"),
            Column(text("Accepted"), "accepted", ".0%"),
            Column(text("Right"), "accuracy", ".1%"),
        ],
    )
    bands = results.model["reliability"]
    yield Figure(
        "calibration",
        text("Can the probabilities be believed?"),
        text(
            "Held-out names, banded by their calibrated probability. On the diagonal, "
            "a name given 80% is right 80% of the time. A small dot holds few "
            "specimens, and may stray far."
        ),
        partial(
            curves.calibration,
            bands["probability"],
            bands["accuracy"],
            bands["specimens"],
        ),
        place="folded",
    )
