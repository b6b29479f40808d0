"""What `kotilo review`, `kotilo label` and `kotilo merge` print."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from kotilo.core.facts import Fact, some
from kotilo.present.messages import say
from kotilo.present.text import Text, ntext, text

MOST_CONFLICTS = 20


def measuring(photos: int) -> Text:
    return ntext(
        "Measuring {n:,} photo; only new ones take time.",
        "Measuring {n:,} photos; only new ones take time.",
        n=photos,
    )


def opening(address: str, tunnel: str | None) -> Iterator[Text]:
    yield text("Open {address}", address=address)
    if tunnel:
        yield text("On your own computer, first run: {command}", command=tunnel)
    yield text("Names are saved as you give them. Stop with Ctrl-C.")


def unwritten(file: str, why: Fact) -> Text:
    return "\n" + text(
        "{file} could not be brought up to date, but no name is lost. {why} Then give "
        "the same command again.",
        file=file,
        why=say(why),
    )


def closing(
    named: int, path: Path, left: int, batches: Sequence[str], command: str
) -> Iterator[Text]:
    yield "\n" + ntext(
        "Named by a person: {n:,} specimen, in {path}",
        "Named by a person: {n:,} specimens, in {path}",
        n=named,
        path=path,
    )
    if left:
        yield ntext(
            "{n:,} is left to look at. The same command goes on from there.",
            "{n:,} are left to look at. The same command goes on from there.",
            n=left,
        )
    if batches:
        yield text("There is more to look at in {batches}.", batches=some(batches))
    yield text("Next: {command}", command=command)


def merged(path: Path, added: int, notes: Sequence[Fact]) -> Iterator[Text]:
    yield ntext(
        "{path}: {n:,} new entry.", "{path}: {n:,} new entries.", n=added, path=path
    )
    yield from ("  " + say(note) for note in notes)


def conflicts(
    found: Sequence[tuple[str, Sequence[tuple[str, str]]]], command: str
) -> Iterator[Text]:
    """Take each specimen with its people and their names."""
    if not found:
        yield text("No names are in conflict.")
        return
    yield ntext(
        "{n:,} specimen has names in conflict, and counts as not named until that is "
        "settled with `{command}`:",
        "{n:,} specimens have names in conflict, and count as not named until those "
        "are settled with `{command}`:",
        n=len(found),
        command=command,
    )
    for specimen, opinions in found[:MOST_CONFLICTS]:
        said = [text("{name} ({who})", name=n, who=who or "?") for who, n in opinions]
        yield "  " + text("{specimen}: {names:or}", specimen=specimen, names=said)
    if more := max(len(found) - MOST_CONFLICTS, 0):
        yield "  " + ntext("and {n:,} more", "and {n:,} more", n=more)
