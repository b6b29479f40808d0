"""The first screen: which method, how often it is wrong, and what is in doubt."""

from collections.abc import Iterator, Sequence

import pandas as pd

from kotilo.report.items import Block, Bullets, Caution
from kotilo.report.results import Results
from kotilo.report.sections import model
from kotilo.report.text import Text, Words, joined, text
from kotilo.wording import abridged

LEVEL = 0.05
FEW_GROUPS = 6


def blocks(results: Results) -> list[Block]:
    points = [
        _rivals(results),
        _random_winner(results),
        _confused(results),
        model.headline(results),
    ]
    return [
        _headline(results),
        Bullets([point for point in points if point]),
        *(Caution(doubt) for doubt in _doubts(results)),
    ]


def some_of(names: Sequence[Words], style: str = "") -> Text:
    """Return the names as a list in words, cut short if they are many."""
    return text("{}", abridged(text(f"{{:{style}}}", name) for name in names))


def _headline(results: Results) -> Text:
    best, baseline, group = results.best, results.baseline, results.profile.group
    if best["experiment"] == baseline["experiment"]:
        ranked = results.errors["rank"].count() > 1
        verdict = text(
            "{:strong}",
            "No method beats naming the commonest class."
            if ranked
            else "Only the baseline can be ranked, which names the commonest class.",
        )
    elif baseline["experiment"] in _indistinct(results):
        verdict = text(
            "{:strong} {:strong} comes first.",
            "No method is clearly better than naming the commonest class.",
            best["experiment"],
        )
    else:
        learners = results.experiments["recipe"][best["experiment"]].learners
        members = [learner.method for learner in learners]
        of = text(", the mean of {}", members) if len(members) > 1 else ""
        verdict = text("Use {:strong}{}.", best["experiment"], of)
    trained = results.of("splits", best["experiment"])["training_rows"]
    shares = trained / results.profile.specimens
    share: Words = (
        "half" if abs(shares.mean() - 0.5) < 0.02 else text("{:.0%}", shares.mean())
    )
    if shares.max() - shares.min() > 0.2:
        share = text("{:.0%} to {:.0%}", shares.min(), shares.max())
    figure = text(
        "Trained on {} of the specimens, it misnames {:strong .1%} of {} (95% interval "
        "{:.1%} to {:.1%})",
        share,
        best["mean_error"],
        f"those whose {group} it has not seen" if group else "the rest",
        best["error_low"],
        best["error_high"],
    )
    if results.ungrouped:
        figure += text(", and {:.1%} on random splits", best["random_mean_error"])
    if best["experiment"] == baseline["experiment"]:
        return joined([verdict, figure + "."])
    against = text(
        "Always naming the commonest class misnames {:.1%}.", baseline["mean_error"]
    )
    return joined([verdict, figure + ".", against])


def _indistinct(results: Results) -> list[str]:
    """Return those that the corrected test cannot tell from the best."""
    own = results.ranking["against_best"]
    # A difference that never varies has no test, and is judged by the intervals.
    lows = own["second"].map(results.errors.set_index("experiment")["error_low"])
    apart = own["p_holm"].isna() & (lows > results.best["error_high"])
    differs = (own["p_holm"] < LEVEL) | apart
    return own["second"][~differs].tolist()


def _rivals(results: Results) -> Words:
    ranked = results.errors["rank"].count()
    if ranked < 3 or results.best["experiment"] == results.baseline["experiment"]:
        return ""
    rivals = _indistinct(results)
    words = (
        text(
            "These data cannot tell it from {}, which is no proof that they are as "
            "good.",
            some_of(rivals),
        )
        if rivals
        else text("It is clearly better than each of the other {}.", ranked - 1)
    )
    return words + text(
        " Allowing for its being picked as the best of {}, its error is {:.1%}.",
        ranked,
        results.ranking["best_of_many"]["corrected_error"][0],
    )


def _random_winner(results: Results) -> Words:
    if not results.ungrouped:
        return ""
    random = results.ungrouped["errors"].iloc[0]
    if random["experiment"] == results.best["experiment"]:
        return ""
    return text(
        "On random splits {} would come first, at {:.1%}. The ranking here is by {}, "
        "as that is the safer guide to new specimens.",
        *(random["experiment"], random["mean_error"], results.profile.group),
    )


def _confused(results: Results) -> Words:
    cells = results.of("confusion", results.best["experiment"])
    cells["share"] = cells["mean"] / cells.groupby("true")["mean"].transform("sum")
    wrong = cells[(cells["true"] != cells["predicted"]) & (cells["share"] >= 0.005)]
    if wrong.empty:
        return "It hardly ever takes one class for another."
    worst = [
        text("{:class} for {:class} ({:.0%})", row.true, row.predicted, row.share)
        for row in wrong.nlargest(3, "share").itertuples()
    ]
    return text("It most often takes {}.", worst)


def _doubts(results: Results) -> Iterator[Words]:
    errors, best = results.errors, results.best
    yield from (each.text for each in results.profile.findings if each.misleads)
    if 0 < results.profile.groups < FEW_GROUPS:
        yield text(
            "{} has only {} groups, which say little about the next one. The intervals "
            "are therefore wide, and the tests can show only very large differences.",
            results.profile.group,
            results.profile.groups,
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
            "In some splits every specimen of {} fell among the test rows. No method "
            "can name a class that it has never seen, so those count as wrong.",
            some_of(untrained, "class"),
        )
    if best["balanced_error"] > 1.5 * best["mean_error"] + 0.02:
        yield text(
            "The rare classes fare worse: with every class weighted alike, the error "
            "is {:.1%}.",
            best["balanced_error"],
        )
    if weak := model.weak_classes(results):
        yield text(
            "The saved model misnames most specimens of {}. Do not rely on it for "
            "those: its accuracy holds overall, not for each class.",
            some_of(weak),
        )
    failed = errors["failed"] + errors.get("random_failed", pd.Series(0, errors.index))
    if failed.any():
        yield text(
            "Some fits of {} failed; the comparison says why.",
            some_of(errors["experiment"][failed > 0].tolist()),
        )
