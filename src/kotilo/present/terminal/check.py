"""What `kotilo check` prints."""

import re
import textwrap
from collections.abc import Iterator

from kotilo.core.facts import Fact
from kotilo.photos.settings import FEATURES
from kotilo.plan.steps import SurveySteps
from kotilo.present.language import N_
from kotilo.present.messages import say
from kotilo.present.text import Words, ntext, text
from kotilo.specimens.codes import NOT_CHECKED, ColumnReason, Feature
from kotilo.specimens.specimens import Finding, Profile

WIDTH = 88
MOST_NAMES = 100
ROLES = {
    "label": N_("Label"),
    "group": N_("Group"),
    "id": N_("Id"),
    "number": N_("Features"),
    "category": N_("Categorical features"),
    "unused": N_("Not used"),
}
HEADINGS = N_("What may mislead"), N_("In doubt, or not checked"), N_("Worth knowing")
UNSETTLED = (Feature.DOUBTFUL, *NOT_CHECKED)


def describe(profile: Profile) -> str:
    """Say how the file was read, each column's role and why, and what is wrong."""
    lines = (*_sizes(profile), *_columns(profile), *_findings(profile.findings))
    return "\n".join(map(str, lines))


def describe_survey(survey: SurveySteps) -> str:
    lines: list[Words] = ["\n" + text("Batches")]
    lines += [f"  {batch.name}" for batch in survey.batches]
    lines += [_wrap(say(note), "  - ") for note in survey.notes]
    return "\n".join(map(str, lines))


def _sizes(profile: Profile) -> Iterator[Words]:
    yield _wrap(f"{profile.source}: {profile.form and say(profile.form)}.", "")
    used = ntext("{n:,} specimen", "{n:,} specimens", n=profile.specimens)
    if n := profile.groups:
        used = ntext("{used} in {n:,} group", "{used} in {n:,} groups", used=used, n=n)
    yield ntext(
        "{n:,} row read. Used: {specimens}, {classes}, {features}.",
        "{n:,} rows read. Used: {specimens}, {classes}, {features}.",
        n=profile.rows_read,
        specimens=used,
        classes=ntext("{n:,} class", "{n:,} classes", n=len(profile.classes)),
        features=ntext("{n:,} feature", "{n:,} features", n=len(profile.features)),
    )
    yield "\n" + text("Classes")
    digits = len(f"{max(profile.classes.values()):,}")
    yield from (f"  {n:>{digits},}  {name}" for name, n in profile.classes.items())


def _columns(profile: Profile) -> Iterator[Words]:
    listed = profile.columns
    if any(column.reason.code == ColumnReason.PHOTO for column in listed):
        ours = [column.is_feature for column in listed if column.name in FEATURES]
        listed = [column for column in listed if column.name not in FEATURES]
        yield "\n" + text(
            "Measured from the photos: {used} of {total} are features.",
            used=sum(ours),
            total=len(ours),
        )
    for role, heading in ROLES.items():
        names: dict[Fact, list[str]] = {}
        for column in (column for column in listed if column.role == role):
            names.setdefault(column.reason, []).append(column.name)
        if names:
            yield "\n" + text(heading)
        for reason, alike in names.items():
            # The stand-in for a space keeps a name on one line.
            shown = ", ".join(str(name).replace(" ", "\0") for name in _abridged(alike))
            yield _wrap(f"{say(reason)}: {shown}", "  ").replace("\0", " ")
    if any(column.role == "unused" for column in profile.columns):
        yield "  " + text("To use one, name it in data.include.")


def _abridged(names: list[str]) -> list[Words]:
    """Shorten numbered series first, so that an id among them is still seen."""
    if len(names) <= MOST_NAMES:
        return list(names)
    series: dict[str, list[str]] = {}
    for name in names:
        series.setdefault(re.sub(r"\d+([.,]\d+)?", "0", name), []).append(name)
    shown: list[Words] = []
    for own in series.values():
        ends = {"first": own[0], "last": own[-1], "n": len(own)}
        shown += own if len(own) <= 5 else [text("{first} … {last} ({n:,})", **ends)]
    if len(shown) > MOST_NAMES:
        # The ends, as columns that are no measurements mostly stand there.
        n, half = len(shown) - MOST_NAMES, MOST_NAMES // 2
        shown[half:-half] = [text("… {n:,} more …", n=n)]
    return shown


def _findings(findings: list[Finding]) -> Iterator[Words]:
    sections: dict[str, list[str]] = {heading: [] for heading in HEADINGS}
    for finding in findings:
        place = 0 if finding.misleads else 1 if finding.fact.code in UNSETTLED else 2
        sections[HEADINGS[place]].append(_wrap(say(finding.fact), "  - "))
    for heading, lines in sections.items():
        if lines:
            yield "\n" + text(heading)
            yield from lines
    if not any(sections[heading] for heading in HEADINGS[:2]):
        yield "\n" + text("These checks found nothing that would mislead.")


def _wrap(words: Words, start: str) -> str:
    return textwrap.fill(
        str(words),
        WIDTH,
        initial_indent=start,
        subsequent_indent="    ",
        break_long_words=False,
        break_on_hyphens=False,
    )
