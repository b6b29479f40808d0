"""What `kotilo predict` prints."""

import math
from collections import Counter
from collections.abc import Collection, Iterator
from pathlib import Path

from kotilo.core.facts import Fact
from kotilo.model.model import Card
from kotilo.present.language import N_, Nn_
from kotilo.present.messages import say
from kotilo.present.terminal import quoted
from kotilo.present.text import Text, joined, ntext, text
from kotilo.survey import teaching
from kotilo.survey.checks import Check
from kotilo.survey.codes import NewData, Reason
from kotilo.survey.naming import warning
from kotilo.survey.predictions import Tally
from kotilo.survey.verdict import Outcome

NOTABLE_DOUBT = 0.1
MOST_OF_A_KIND = 5
SAID_FIRST = NewData.LABELS_STAND, NewData.LABELS_TEST


def summary(card: Card, tally: Tally, path: Path) -> Iterator[Text]:
    yield ntext(
        "Named {n:,} specimen with {method}: {path}",
        "Named {n:,} specimens with {method}: {path}",
        n=tally.rows - tally.unnamed - tally.given,
        method=card.experiment,
        path=path,
    )
    yield from notices([note for note in tally.notes if note.code in SAID_FIRST])
    if tally.unnamed:
        yield ntext(
            "Kept without a name, as not measured: {n:,} row.",
            "Kept without a name, as not measured: {n:,} rows.",
            n=tally.unnamed,
        )
    marked = {"n": tally.asked, "share": tally.asked / tally.rows}
    to_do = text("To review: {n:,} ({share:.0%}).", **marked)
    if tally.reviewed:
        to_do = text(
            "To review: {n:,} ({share:.0%}), of which you have named {done:,}.",
            done=tally.reviewed,
            **marked,
        )
    if drawn := tally.reasons[Reason.SPOT_CHECK]:
        to_do += " " + ntext(
            "{n:,} of them is not doubted, but drawn to check the counts.",
            "{n:,} of them are not doubted, but drawn to check the counts.",
            n=drawn,
        )
    if tally.asked > tally.reviewed:
        to_do += " " + text(
            "Use `kotilo review`, or write each class, or ok, in the column "
            "`corrected`."
        )
    yield to_do
    for code, n in (+tally.reasons).most_common():
        yield "  " + text("{reason}: {n:,}", reason=say(Fact(code, {})), n=n)
    if tally.margin:
        yield text(
            "Once they are named, the count of a large class should be good to about "
            "±{margin:.0%}. A larger --budget narrows that.",
            margin=max(tally.margin, 0.01),
        )
    if tally.unasked:
        yield ntext(
            "The draw did not reach {n:,} doubtful specimen, which has a `reason`. The "
            "counts allow for it; --spot-check 100 asks for every such one.",
            "The draw did not reach {n:,} doubtful specimens, which have a `reason`. "
            "The counts allow for them; --spot-check 100 asks for every such one.",
            n=tally.unasked,
        )
    for rank, n in tally.sure.most_common():
        yield ntext(
            "For {n:,} specimen the class is unsure, but its {rank} is sure. See the "
            "column `sure_taxon`.",
            "For {n:,} specimens the class is unsure, but their {rank} is sure. See "
            "the column `sure_taxon`.",
            n=n,
            rank=rank,
        )
    yield from _promises(card, tally, tally.accuracy)
    yield from findings(tally, but=SAID_FIRST)


def findings(tally: Tally, but: Collection[str] = ()) -> Iterator[Text]:
    yield from filter(None, map(verdict, tally.checks))
    yield from notices([note for note in tally.notes if note.code not in but])
    if trouble := warning(tally.other_units, tally.shifted):
        yield text("Warning: {warning}", warning=say(trouble))


def notices(notes: list[Fact]) -> Iterator[Text]:
    """Yield each once, and only the first few of a kind."""
    seen: Counter[str] = Counter()
    for note in dict.fromkeys(notes):
        kind = note["note"].code if "note" in note.values else note.code
        seen[kind] += 1
        if seen[kind] <= MOST_OF_A_KIND:
            yield say(note)
    if hidden := sum(max(n - MOST_OF_A_KIND, 0) for n in seen.values()):
        yield ntext(
            "There is {n:,} more such note.",
            "There are {n:,} more such notes.",
            n=hidden,
        )


def _promises(card: Card, tally: Tally, wanted: float) -> Iterator[Text]:
    group = card.data.group
    for situation, n in (+tally.accepted).items():
        cutoff = card.assessments[situation].cutoff(wanted)
        assert cutoff
        spread = text("any one can do much worse")
        if ends := cutoff.group_range:
            spread = text("eight in ten got {a:.0%} to {b:.0%}", a=ends[0], b=ends[1])
        if not group:
            promise = Nn_(
                "About {share:.1%} of the {n:,} accepted row should be right, if it is "
                "like the labelled ones.",
                "About {share:.1%} of the {n:,} accepted rows should be right, if they "
                "are like the labelled ones.",
            )
        elif situation == "familiar":
            promise = Nn_(
                "About {share:.1%} of the {n:,} accepted row from a known {group} "
                "should be right.",
                "About {share:.1%} of the {n:,} accepted rows from a known {group} "
                "should be right.",
            )
        else:
            promise = Nn_(
                "About {share:.1%} of the {n:,} accepted row from a new {group} should "
                "be right on average; {spread}.",
                "About {share:.1%} of the {n:,} accepted rows from a new {group} "
                "should be right on average; {spread}.",
            )
        values = {"share": cutoff.accuracy, "n": n, "group": group, "spread": spread}
        yield text(promise, **values)
        if round(cutoff.accuracy, 3) < round(wanted, 3):
            yield text(
                "That is just under the wanted {wanted:g}%, as a threshold does a "
                "little worse on specimens that had no part in setting it.",
                wanted=100 * wanted,
            )
        if cutoff.accuracy - cutoff.accuracy_low > NOTABLE_DOUBT:
            doubt = N_(
                "It may be as low as {low:.0%}, since it was measured on few specimens."
            )
            if group and situation == "new":
                doubt = N_(
                    "It may be as low as {low:.0%}, since it was measured on few "
                    "groups."
                )
            yield text(doubt, low=cutoff.accuracy_low)


def verdict(check: Check) -> Text:
    """Say what a draw has shown so far, which is nothing until some of it is named."""
    found, said = check.verdict, []
    if check.deleted:
        said.append(
            ntext(
                "{n:,} drawn row has been deleted, and is taken as possibly misnamed. "
                "Put it back.",
                "{n:,} drawn rows have been deleted, and are taken as possibly "
                "misnamed. Put them back.",
                n=check.deleted,
            )
        )
    if not found.named:
        return joined(said)
    known = vars(found) | {"wanted": 100 * found.wanted, "least": 100 * found.at_least}
    said.append(
        text(
            "Of the drawn specimens, the model had {right:,} of {named:,} right.",
            **known,
        )
    )
    if check.terms.model == teaching.MODEL:  # The page has judged it, with its names.
        return joined(said)
    if not math.isnan(found.accuracy):
        words = N_(
            "With your names, the batch is about {accuracy:.1%} right (95% interval "
            "{low:.1%} to {high:.1%}); the model alone misnamed about {error:.1%}."
        )
        if check.terms.accepted_only:
            words = N_(
                "With your names, the accepted rows are about {accuracy:.1%} right "
                "(95% interval {low:.1%} to {high:.1%})."
            )
        said.append(text(words, **known))
    if found.outcome == Outcome.REACHED:
        words = N_("That is at least {least:g}%, and fits the wanted {wanted:g}%.")
    elif found.outcome == Outcome.SHORT:
        words = N_(
            "That falls short of the wanted {wanted:g}%. The counts allow for it. For "
            "better names, look at more, or train on these with --add."
        )
    elif found.waiting:
        words = N_("For a verdict, name the other drawn specimens.")
    else:
        words = N_(
            "That is too few for a verdict. To draw {more:,} more, give the reviewed "
            "file to `kotilo predict` with {option} {total}."
        )
    option = "--spot-check" if check.terms.accepted_only else "--budget"
    total = found.more + (found.drawn if check.terms.accepted_only else check.asked)
    more = {"more": found.more, "option": option, "total": total}
    return joined([*said, text(words, **known, **more)])


def scores(card: Card, tally: Tally) -> Iterator[Text]:
    labels = {label for label, _, _ in tally.scores.labelled}
    unknown = sorted(labels - set(card.classes))
    if tally.scores.trained_on:
        yield ntext(
            "Not scored: {n:,} specimen that the model was trained on.",
            "Not scored: {n:,} specimens that the model was trained on.",
            n=tally.scores.trained_on,
        )
    if (table := tally.scores.table(card.classes)) is None:
        if labels and tally.scores.trained_on:
            yield text(
                "Not scored, as the model does not know them: {labels}.",
                labels=quoted(unknown),
            )
        elif labels and not tally.photos:
            yield text(
                "Not scored, as the model knows none of the labels: {labels}.",
                labels=quoted(unknown),
            )
        return
    total, (low, high) = table.sum(numeric_only=True), tally.scores.interval()
    n, errors = int(total["specimens"]), [a.error for a in card.assessments.values()]
    expected = text("{errors:or .1%}", errors=errors)
    if len(errors) > 1:
        expected = text(
            "{errors:or .1%}, from a new or a known {group}",
            errors=errors,
            group=card.data.group,
        )
    yield ntext(
        "Of {n:,} labelled specimen {error:.1%} are misnamed (95% interval {low:.1%} "
        "to {high:.1%}); the model expected {expected}.",
        "Of {n:,} labelled specimens {error:.1%} are misnamed (95% interval {low:.1%} "
        "to {high:.1%}); the model expected {expected}.",
        n=n,
        error=total["wrong"] / n,
        low=low,
        high=high,
        expected=expected,
    )
    if n := int(total["accepted"]):
        share = 1 - total["accepted_wrong"] / n
        yield text(
            "Of the {n:,} that were accepted, {share:.1%} are right.", n=n, share=share
        )
    if unknown:
        yield text(
            "The model does not know, and so misnames: {labels}.",
            labels=quoted(unknown),
        )
