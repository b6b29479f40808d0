"""The first screen: which method, how often it is wrong, and what is in doubt."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial

import numpy as np
import pandas as pd

from kotilo.core.facts import Fact, some
from kotilo.present.figures import rows
from kotilo.present.language import N_
from kotilo.present.messages import say
from kotilo.present.profile import left_out
from kotilo.present.report.items import Block, Bullets, Caution, Figure
from kotilo.present.report.results import Results
from kotilo.present.report.sections import learned, model, photos
from kotilo.present.text import Text, Words, formatted, joined, ntext, strong, text

LEVEL = 0.05
FEW_GROUPS = 6
MOST_METHODS = 3
NOTABLE_LUCK = 0.01
# A smaller rise in the share found is not worth a rerun.
LEAST_GAIN = 0.05
MODEL_APART = N_(
    "The saved model's error differs from these: it is measured apart, with "
    "nearly all specimens in training."
)


def blocks(results: Results) -> list[Block]:
    points = [
        model.review_line(results),
        learned.gain(results),
        _rivals(results),
        _random_winner(results),
        _confused(results),
        left_out(results.profile),
    ]
    return [
        _headline(results),
        *photos.of_each_class(results),
        Bullets([point for point in points if point]),
        *(Caution(doubt) for doubt in _doubts(results)),
        *photos.of_confusions(results),
        _ranking(results),
    ]


def some_of(names: Sequence[Words], style: str = "", most: int = 6) -> Text:
    """Return the names as a list in words, cut short if they are many."""
    kept = [say(n) if isinstance(n, Fact) else n for n in some(names, most)]
    return formatted(kept, *style.split())


def _some_methods(results: Results, experiments: Iterable[str]) -> Text:
    return some_of([*map(results.names.phrase, experiments)], most=MOST_METHODS)


def _headline(results: Results) -> Text:
    """Say what to use, and the one error to expect of it."""
    best, baseline, card = results.best, results.baseline, results.card
    parts: list[Words] = [_verdict(results)]
    if card:
        parts += [model.substitute(results, card), model.expectation(card)]
    else:
        group = results.profile.group
        unseen = N_(
            "Trained on {specimens}, it misnames {error:strong .1%} of those whose "
            "{group} it has not seen (95% interval {low:.1%} to {high:.1%})."
        )
        rest = N_(
            "Trained on {specimens}, it misnames {error:strong .1%} of the rest (95% "
            "interval {low:.1%} to {high:.1%})."
        )
        parts.append(
            text(
                unseen if group else rest,
                specimens=_training_share(results),
                group=group,
                error=best["mean_error"],
                low=best["error_low"],
                high=best["error_high"],
            )
        )
    if best["experiment"] != baseline["experiment"]:
        chance = N_("Always naming the commonest class would misname {error:.1%}.")
        parts.append(text(chance, error=baseline["mean_error"]))
    return joined(parts)


def _verdict(results: Results) -> Text:
    best, baseline = results.best["experiment"], results.baseline["experiment"]
    by = results.ranked_by

    def by_measure(plain: str, named: str) -> Text:
        return strong(text(plain if by.key == "error" else named, measure=by.name))

    if results.errors["rank"].count() < 2 and best == baseline:
        return strong(
            text("Only the baseline can be ranked, which names the commonest class.")
        )
    if best == baseline:
        return by_measure(
            N_("No method beats naming the commonest class."),
            N_("No method beats naming the commonest class, by {measure}."),
        )
    first = text("First comes {method:strong}.", method=results.names.phrase(best))
    if baseline in _indistinct(results):
        doubt = by_measure(
            N_("No method is clearly better than naming the commonest class."),
            N_(
                "No method is clearly better than naming the commonest class, by "
                "{measure}."
            ),
        )
        return joined([doubt, first])
    if results.card and results.card.experiment != best:
        return first
    members = [each.method for each in results.experiments["recipe"][best].learners]
    mean = N_("Use {method:strong}. Its members are {members}.")
    return text(
        mean if len(members) > 1 else N_("Use {method:strong}."),
        method=results.names.phrase(best),
        members=[*map(results.names.method, members)],
    )


def _indistinct(results: Results) -> list[str]:
    """Return those that the test cannot tell from the best."""
    own = results.ranking["against_best"]
    return own["second"][own["p_holm"] >= LEVEL].tolist()


def _rivals(results: Results) -> Words:
    ranked, best = results.errors["rank"].count(), results.best["experiment"]
    if ranked < 3 or best == results.baseline["experiment"]:
        return ""
    by, rivals = results.ranked_by, _indistinct(results)
    tests = results.ranking["against_best"]
    beaten = tests["second"][tests["p_holm"] < LEVEL].tolist()
    lead = N_("The {n} methods were ranked by how often they erred.")
    if by.key != "error":
        lead = N_("The {n} methods were ranked by {measure}.")
    if not rivals:
        claim = text("The best is clearly ahead of every other.")
    elif not beaten:
        claim = text("These data cannot tell the best from any of the others.")
    elif len(beaten) <= len(rivals):
        claim = text(
            "The best is clearly ahead of {methods}, but these data cannot tell it "
            "from the other methods.",
            methods=_some_methods(results, beaten),
        )
    else:
        claim = text(
            "These data cannot tell the best from {methods}, but it is clearly ahead "
            "of the other methods.",
            methods=_some_methods(results, rivals),
        )
    said = [text(lead, n=ranked, measure=by.name), claim]
    chosen = results.ranking["best_of_many"].iloc[0]
    luck = abs(chosen["corrected_error"] - chosen["best_error"])
    if luck >= NOTABLE_LUCK:
        points = text("{points:.1f} points", points=100 * luck)
        said.append(
            text(
                "The best of many is partly the luckiest, so its {measure} may be "
                "{amount} worse than it seems.",
                measure=by.name,
                amount=points if by.in_percent else by.shown(luck),
            )
        )
    return joined(said)


def _random_winner(results: Results) -> Words:
    if not results.ungrouped:
        return ""
    random = results.ungrouped["errors"].iloc[0]
    if random["experiment"] == results.best["experiment"]:
        return ""
    return text(
        "On random splits, {method} would come first. The ranking here is by {group}, "
        "as that is the safer guide to new specimens.",
        method=results.names.phrase(random["experiment"]),
        group=results.profile.group,
    )


def _confused(results: Results) -> Words:
    if results.best["experiment"] == results.baseline["experiment"]:
        return ""  # Its mistakes show only which class each split had most of.
    wrong = results.common_confusions
    if wrong.empty:
        return text("The best method hardly ever takes one class for another.")
    worst = [
        text(
            "{true:class} for {predicted:class} ({share:.0%})",
            true=row.true,
            predicted=row.predicted,
            share=row.share,
        )
        for row in wrong.itertuples()
    ]
    return ntext(
        "In the comparison, the best method's commonest mistake is to take {mistakes}.",
        "In the comparison, the best method's commonest mistakes are to take "
        "{mistakes}.",
        n=len(worst),
        mistakes=worst,
    )


def _doubts(results: Results) -> Iterator[Words]:
    errors, best = results.errors, results.best
    yield from map(say, filter(None, [results.contents.without_learned]))
    yield from (say(each.fact) for each in results.profile.findings if each.misleads)
    if 0 < results.profile.groups < FEW_GROUPS:
        yield text(
            "{group} has only {groups} groups, which say little about the next one. "
            "The intervals are therefore wide, and the tests can show only very large "
            "differences.",
            group=results.profile.group,
            groups=results.profile.groups,
        )
    classes = results.of("classes", best["experiment"])
    explained = {name for each in results.profile.findings for name in each.classes}
    untrained = [
        name
        for name in classes["class"][classes["untrained_splits"] > 0]
        if name not in explained
    ]
    if untrained:
        yield text(
            "In some splits every specimen of {classes} fell among the test rows. No "
            "method can name a class that it has never seen, so those count as wrong.",
            classes=some_of(untrained, "class"),
        )
    yield from _rare_classes(results)
    failed = errors["failed"] + errors.get("random_failed", pd.Series(0, errors.index))
    if failed.any():
        yield text(
            "Some fits of {methods} failed; the comparison says why.",
            methods=_some_methods(results, errors["experiment"][failed > 0]),
        )


def _ranking(results: Results) -> Figure:
    errors, baseline, by = results.errors, results.baseline, results.ranked_by
    mean, low, high = by.columns
    if results.ungrouped:
        second, label = f"random_{mean}", text("On random splits")
        beside = text("Random splits let a method lean on specimens of the same group.")
    elif by.key == "error":
        second, label = "balanced_error", text("Balanced error")
        beside = text("The balanced error weights every class alike.")
    else:
        second, label = "mean_error", text("Error")
        beside = text("The error is the share of all test specimens that are misnamed.")
    frame = pd.DataFrame(
        {
            "name": [str(results.names.label(name)) for name in errors["experiment"]],
            "method": errors["method"],
            "error": errors[mean],
            "low": errors[low],
            "high": errors[high],
            "optimistic": errors["optimistic"],
            "second": errors[second],
        }
    )
    if len(frame) > 1:
        frame = frame[errors["experiment"] != baseline["experiment"]]
    group = results.profile.group
    draw = partial(
        rows.ranking,
        frame,
        results.method_palette.only(frame["method"]),
        baseline=baseline[mean],
        label=text("{measure} by {group}", measure=by.title, group=group)
        if group
        else by.title,
        second_label=label,
        percent=(by.in_percent, by.in_percent or not results.ungrouped),
    )
    caption = text(
        "The methods' {measure} on test specimens, with its 95% interval, best first. "
        "Each was trained on {specimens}.",
        measure=by.name,
        specimens=_training_share(results),
    )
    if results.card:
        caption += " " + text(MODEL_APART)
    return Figure(
        "ranking", text("The methods, ranked"), joined([caption, beside]), draw
    )


def _training_share(results: Results) -> Words:
    trained = results.of("splits", results.best["experiment"])["training_rows"]
    shares = trained / results.profile.specimens
    if trained.min() == results.profile.specimens - 1:
        return text("all but one of the specimens")
    if shares.max() - shares.min() > 0.2:
        return text(
            "{low:.0%} to {high:.0%} of the specimens",
            low=shares.min(),
            high=shares.max(),
        )
    if abs(shares.mean() - 0.5) < 0.02:
        return text("half of the specimens")
    return text("{share:.0%} of the specimens", share=shares.mean())


def _rare_classes(results: Results) -> Iterator[Words]:
    best = results.best
    recalls = results.of("classes", best["experiment"]).set_index("class")["recall"]
    found = recalls
    if card := results.card:
        found = 1 - pd.Series(card.assessments["new"].class_errors, card.classes, float)
    missed = found[found < 0.5].sort_values(kind="stable")
    if len(missed):
        saved = N_(
            "The saved model misses most specimens of some classes. It finds only "
            "{shares}."
        )
        other = N_(
            "The best method misses most specimens of some classes. It finds only "
            "{shares}."
        )
        words = text(saved if card else other, shares=_shares(missed))
        if card and "familiar" in card.assessments:
            words = text(
                "From a new {group}, the saved model misses most specimens of some "
                "classes. It finds only {shares}.",
                group=card.data.group,
                shares=_shares(missed),
            )
        sums = model.against_stated(results, card) if card else ""
        yield joined([words, sums, _remedy(results, missed.index)])
    elif (recalls < 0.5).any():
        missed = recalls[recalls < 0.5].sort_values(kind="stable")
        words = text(
            "In the comparison, the best method finds only {shares}.",
            shares=_shares(missed),
        )
        yield joined([words, _remedy(results, missed.index)])
    elif best["balanced_error"] > 1.5 * best["mean_error"] + 0.02:
        yield text(
            "The rare classes fare worse: with every class weighted alike, the best "
            "method's error in the comparison is {error:.1%}, against {plain:.1%}.",
            plain=best["mean_error"],
            error=best["balanced_error"],
        )


def _shares(found: pd.Series) -> Text:
    each = N_("{share:.0%} of {name:class}")
    return some_of([text(each, share=share, name=n) for n, share in found.items()])


def _remedy(results: Results, missed: pd.Index) -> Words:
    """Say what the balanced rule would find and cost, from the same predictions."""
    best, errors = results.best, results.errors
    ranked = errors.dropna(subset="rank")["experiment"]
    ranked = ranked[ranked != results.baseline["experiment"]]
    if results.study.rank_by == "balanced_error" or ranked.empty:
        return ""
    cells = results.ranking["confusion"]
    right = cells["balanced_rule"].where(cells["true"] == cells["predicted"], 0)
    sums = cells.assign(right=right).groupby(["experiment", "true"])
    right, tested = (sums[n].sum().unstack() for n in ("right", "balanced_rule"))
    name = (right / tested).mean(axis=1)[ranked].idxmax()
    found = (right / tested).loc[name, missed]
    now = results.of("classes", best["experiment"]).set_index("class")["recall"][missed]
    gained = found[np.asarray(found - now >= LEAST_GAIN)]
    if gained.empty:
        return text(
            "Deciding as if the classes were equally common would not find more."
        )
    return text(
        "With {option:code}, {method} would find {shares}. It would then misname "
        "{error:.1%} of all specimens in the comparison, where the best now misnames "
        "{best_error:.1%}.",
        option="--rank-by balanced_error",
        method=results.names.phrase(name),
        shares=_shares(gained),
        error=1 - right.loc[name].sum() / tested.loc[name].sum(),
        best_error=best["mean_error"],
    )
