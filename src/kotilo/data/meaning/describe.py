"""The text that `kotilo check` prints."""

import textwrap

from kotilo.data.meaning.specimens import ColumnUse, Profile
from kotilo.wording import count

WIDTH = 88
ROLES = {
    "label": "Label",
    "group": "Group",
    "id": "Id",
    "number": "Features",
    "category": "Categorical features",
    "unused": "Not used",
}


def describe(profile: Profile) -> str:
    """Say how the file was read, each column's role and why, and what is wrong."""
    groups = f" in {count(profile.groups, 'group')}" if profile.groups else ""
    lines = [
        _wrap(f"{profile.source}: {profile.form}.", ""),
        f"{count(profile.rows_read, 'row')} read. Used: "
        f"{count(profile.specimens, 'specimen')}{groups}, "
        f"{count(len(profile.classes), 'class')}, "
        f"{count(len(profile.features), 'feature')}.",
        "",
        "Classes",
    ]
    digits = len(f"{max(profile.classes.values()):,}")
    lines += [f"  {size:>{digits},}  {name}" for name, size in profile.classes.items()]
    for role, heading in ROLES.items():
        if columns := [column for column in profile.columns if column.role == role]:
            lines += ["", heading, *_by_reason(columns)]
    if any(column.role == "unused" for column in profile.columns):
        lines += ["  To use one, name it in data.include, or text in data.categorical."]
    for heading, misleads in (("What may mislead", True), ("Worth knowing", False)):
        if texts := [f.text for f in profile.findings if f.misleads == misleads]:
            lines += ["", heading, *(_wrap(text, "  - ") for text in texts)]
    if not any(finding.misleads for finding in profile.findings):
        lines += ["", "These checks found nothing that would mislead."]
    return "\n".join(lines)


def _by_reason(columns: list[ColumnUse]) -> list[str]:
    names: dict[str, list[str]] = {}
    for column in columns:
        # The stand-in for a space keeps a name on one line.
        names.setdefault(column.why, []).append(column.name.replace(" ", "\0"))
    return [
        _wrap(f"{reason}: {', '.join(alike)}", "  ").replace("\0", " ")
        for reason, alike in names.items()
    ]


def _wrap(text: str, start: str) -> str:
    return textwrap.fill(
        text,
        WIDTH,
        initial_indent=start,
        subsequent_indent="    ",
        break_long_words=False,
        break_on_hyphens=False,
    )
