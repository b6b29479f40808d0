"""The commented study that `kotilo init` writes."""

import textwrap
from collections.abc import Iterator, Mapping
from pathlib import Path

import yaml

from kotilo.core.facts import Fact
from kotilo.present.language import N_
from kotilo.present.messages import say
from kotilo.present.text import Text, ntext, text
from kotilo.specimens.specimens import Profile

COMMENTS = {
    "corrections": N_("Predictions files whose corrected rows join the data."),
    "survey": N_(
        "Each match is a batch to name and count: a folder of photos, or a table. Add "
        "`sample`, `samples` or `budget` as you need them."
    ),
    "photos": N_("How specimens are found in the photos."),
    "splits": N_("Every method meets the same train/test splits."),
    "methods": N_(
        "Settings go under a method's name. A list, as in `knn: {{k: [1, 5]}}`, is "
        "tuned inside each training set."
    ),
    "variables": N_(
        "Each method runs on each set: all, stepwise_logit, stepwise_lda, "
        "stepwise_qda, or a list such as `size: [Area, Major]`. Photos also have "
        "learned and combined."
    ),
    "model": N_("The accuracy wanted of the specimens that the model does not doubt."),
    "report": N_("How the tables and figures look."),
    "explore": N_("Summaries, scatter plots and correlations."),
    "neighbours": N_("One query and its nearest neighbours."),
    "sweeps": N_("The error at each value of a setting."),
    "subsets": N_("The error on random sets of variables."),
    "duel": N_("Two models on more splits."),
    "learning_curve": N_("Would more specimens help?"),
}


def commented_study(
    file: Path,
    profile: Profile | None,
    notice: Fact | None,
    settings: Mapping[str, object],
    optional: Mapping[str, object],
) -> str:
    """Return the file's text, in which the `optional` settings are comments."""
    lines = _comment(text("Run this study with: kotilo run {file}", file=file.name))
    lines += ["#", *_about_data(profile)] if profile else []
    lines += _comment(say(notice)) if notice else []
    lines += _sections(settings)
    if optional:
        heading = text("Further analyses: remove the # from those that you want.")
        lines += ["", *_comment(heading), *_sections(optional, "# ")]
    return "\n".join(lines) + "\n"


def written(file: Path) -> Text:
    return text("Wrote {file}. Edit it, then: kotilo run {file}", file=str(file))


def _about_data(profile: Profile) -> Iterator[str]:
    size = ntext(
        "{source} has {n} specimen: {classes:commas}.",
        "{source} has {n} specimens: {classes:commas}.",
        n=profile.specimens,
        source=profile.source,
        classes=[f"{name} {n}" for name, n in profile.classes.items()],
    )
    yield from _comment(size)
    yield from _comment(text("Features: {names:commas}.", names=profile.features))
    if unused := [
        f"{c.name} ({say(c.reason)})" for c in profile.columns if c.role == "unused"
    ]:
        yield from _comment(
            text(
                "Not used, unless named in data.include or data.categorical: "
                "{columns:semicolons}",
                columns=unused,
            )
        )
    for finding in profile.findings:
        said = say(finding.fact)
        warning = text("Warning: {finding}", finding=said)
        yield from ["#", *_comment(warning if finding.misleads else said)]


def _sections(settings: Mapping[str, object], prefix: str = "") -> Iterator[str]:
    for key, value in settings.items():
        yield ""
        if key in COMMENTS:
            yield from _comment(text(COMMENTS[key]), f"{prefix}# ")
        lines = yaml.safe_dump({key: value}, sort_keys=False, allow_unicode=True)
        yield from (prefix + line.removesuffix(" {}") for line in lines.splitlines())


def _comment(words: Text, prefix: str = "# ") -> list[str]:
    printable = "".join(c if c.isprintable() else " " for c in str(words))
    return textwrap.wrap(printable, 88, initial_indent=prefix, subsequent_indent=prefix)
