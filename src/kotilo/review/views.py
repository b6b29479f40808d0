"""What the page is sent: facts and figures, which static/words.js puts into words.

static/types.d.ts is made from these classes, by tests/review/page_types.py.
"""

import shlex
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from kotilo.core.facts import Fact
from kotilo.names.record import this_user
from kotilo.names.reviewed import NO_MORE
from kotilo.present.messages import say
from kotilo.review import agreement, learning, ranges
from kotilo.review.agreement import Agreement
from kotilo.review.batch import Kind
from kotilo.review.ranges import Range
from kotilo.review.session import Session
from kotilo.review.work import BLOCK, Stage, Work
from kotilo.survey.codes import Reason
from kotilo.survey.counts import UNMEASURED
from kotilo.survey.reasons import as_cell, from_cell
from kotilo.survey.teaching import Step
from kotilo.survey.verdict import Outcome
from kotilo.tables.match import NO_VALUE

CHOICES, SIMILAR, MOST_RANGES = 3, 6, 6
OF_STEP = {
    Step.CHECK: Outcome.UNDECIDED,
    Step.LEAVE: Outcome.REACHED,
    Step.TEACH: Outcome.SHORT,
}
Show = Literal["todo", "asked", "unnamed", "named", "all", "conflicts", "second"]


@dataclass(frozen=True)
class Judged:
    """What the draw has shown. The shares are None until its first turns are named."""

    outcome: Outcome
    drawn: int
    named: int
    right: int
    deleted: int
    among: int
    """How many they were drawn from. With a model, the shares are of these."""
    unchecked: int
    """Those of them that have only the model's name."""
    favours_unsure: bool
    wanted: float
    at_least: float
    accuracy: float | None
    low: float
    high: float


@dataclass(frozen=True)
class Status:
    version: int
    edition: int
    kind: Kind
    title: str
    batch: str
    batches: list[str]
    who: str
    """As given on the command line, or ""."""
    people: list[str]
    classes: list[str]
    no_classes: list[str]
    """Words that a file would read as no name."""
    samples: list[str]
    specimens: int
    named: int
    conflicts: int
    stage: Stage
    in_stage: int
    left: int
    verdict: Judged | None
    further: int
    """How many more could be drawn now."""
    has_model: bool
    can_learn: bool
    can_check: bool
    has_photos: bool
    has_outlines: bool
    can_mend: bool
    unmeasured: int
    remeasuring: str
    """The command that takes in mended outlines, if the page cannot."""
    next_command: str
    is_written: bool
    trouble: str
    notes: list[str]


@dataclass(frozen=True)
class Section:
    kind: Literal["class", "group", "odd", "blind", "conflicts", "second"]
    name: str
    keys: list[str]


@dataclass(frozen=True)
class Listing:
    sections: list[Section]
    status: Status


@dataclass(frozen=True)
class Choice:
    name: str
    probability: float | None


@dataclass(frozen=True)
class Opinion:
    who: str
    name: str


@dataclass(frozen=True)
class Tile:
    key: str
    id: str
    name: str
    who: str
    opinions: list[Opinion]
    """Those of a conflict."""
    skipped: bool
    blind: bool
    choices: list[Choice]
    """The suggestion, and the next likeliest."""
    reason: str
    """As a predictions file has it."""
    taken_for: str
    """What the model says, where that is not the suggestion."""
    file: str
    size: float | None


@dataclass(frozen=True)
class Details:
    similar: list[Tile]
    ranges: list[Range]


@dataclass(frozen=True)
class Done:
    entries: list[str]
    """Their ids, by which the action is undone."""
    tiles: list[Tile]
    refusals: list[str]


@dataclass(frozen=True)
class Count:
    name: str
    count: float
    low: int | None
    high: int | None
    named: int


@dataclass(frozen=True)
class Counted:
    version: int
    samples: list[str]
    sample: str
    counts: list[Count]
    margin: float | None
    """Of the large counts that are still in doubt, the usual half-width as a share."""
    agreements: list[Agreement]


@dataclass(frozen=True)
class Outlined:
    file: str
    place: int
    photos: int
    previous: str
    next: str
    width: int
    height: int
    outlines: list[list[int]]
    entries: list[str]


def worded(facts: list[Fact]) -> list[str]:
    """Refusals and notes are the terminal's too, so present/ has their words."""
    return [str(say(fact)) for fact in facts]


def status(session: Session, work: Work) -> Status:
    subject, batch, steps = session.subject, work.batch, work.steps()
    pictures = batch.pictures
    people = [*reversed(session.people), this_user()]
    return Status(
        version=session.version,
        edition=session.edition,
        kind=subject.kind,
        title=subject.path.name,
        batch=batch.name,
        batches=subject.batch_names(),
        who=session.who,
        people=[who for who in dict.fromkeys(people) if who],
        classes=session.classes(work),
        no_classes=[*NO_VALUE, NO_MORE],
        samples=work.samples,
        specimens=len(work.keys),
        named=int((work.names != "").sum()),
        conflicts=int(work.conflict.sum()),
        stage=steps[0].stage if steps else work.ending(),
        in_stage=len(steps[0]) if steps else 0,
        left=sum(map(len, steps)),
        verdict=_judged(work),
        further=learning.further(work),
        has_model=batch.has_model,
        can_learn="label" not in batch.rows,
        can_check=batch.can_draw and not (batch.has_model or work.counted),
        has_photos=pictures is not None,
        has_outlines=bool(pictures and pictures.has_outlines),
        can_mend=bool(pictures and pictures.can_mend),
        unmeasured=len(session.unmeasured),
        remeasuring="" if subject.is_remeasured else shlex.join(subject.remeasuring()),
        next_command=shlex.join(subject.next_command()),
        is_written=subject.is_written(session),
        trouble=worded([session.trouble])[0] if session.trouble else "",
        notes=worded(subject.notes),
    )


def _judged(work: Work) -> Judged | None:
    if not (check := work.check):
        return None
    v, outcome, low = check.verdict, check.verdict.outcome, check.verdict.low
    if work.standing:
        outcome, low = OF_STEP[work.standing.step], work.standing.low
    accuracy = None if np.isnan(v.accuracy) else v.accuracy
    counted = v.drawn, v.named, v.right, check.deleted, v.batch, work.unchecked
    shares = v.wanted, v.at_least, accuracy, low, v.high
    return Judged(outcome, *counted, not check.terms.accepted_only, *shares)


def sections(
    session: Session,
    work: Work,
    show: Show,
    who: str,
    name: str | None = None,
    sample: str | None = None,
) -> list[Section]:
    """List the specimens. What is to do now is never filtered."""
    if show == "second":
        keys = agreement.sample_for(who, session.names, work.places)
        return [Section("second", "", keys)] if keys else []
    steps = work.steps()
    if show == "todo" and steps:
        stage, groups = steps[0].stage, steps[0].groups
        if stage in (Stage.GROUPS, Stage.ODD):
            kind: Literal["odd", "group"] = "odd" if stage == Stage.ODD else "group"
            return [Section(kind, "", work.keys[rows].tolist()) for rows in groups]
        rows = np.concatenate(groups)
        return _by_class(work, rows[:BLOCK] if stage == Stage.DRAW else rows, None)
    is_listed = np.full(len(work.keys), show == "all")
    if show == "asked":
        for step in steps:
            is_listed[np.concatenate(step.groups)] = True
    elif show in ("named", "unnamed"):
        is_listed = (work.names != "") == (show == "named")
    elif show == "conflicts":
        is_listed = work.conflict.copy()
    if sample is not None:
        is_listed &= (work.batch.rows["sample"] == sample).to_numpy()
    return _by_class(work, np.flatnonzero(is_listed), name)


def _by_class(work: Work, rows: np.ndarray, only: str | None) -> list[Section]:
    """The least sure come first, and those that are blind in the order of the draw."""
    is_blind = (work.is_blind & work.is_open)[rows]
    in_conflict = work.conflict[rows]
    blind = rows[is_blind][np.argsort(work.turns[rows[is_blind]], kind="stable")]
    apart = [
        Section("conflicts", "", work.keys[rows[in_conflict]].tolist()),
        Section("blind", "", work.keys[blind].tolist()),
    ]
    rows = rows[~is_blind & ~in_conflict]
    if work.suggested:
        sureness = work.suggested.rows["probability"].to_numpy()[rows]
        rows = rows[np.argsort(sureness, kind="stable")]
    classes = np.where(work.names[rows] == "", work.guesses[rows], work.names[rows])
    places = pd.Series(rows).groupby(classes).indices
    found = [
        Section("class", name, work.keys[rows[places[name]]].tolist())
        for name in sorted(places, key=str.casefold)
        if only in (None, name)
    ]
    return [section for section in apart if section.keys and only is None] + found


def tiles(
    session: Session, work: Work, keys: list[str], second: str | None = None
) -> list[Tile]:
    """Describe specimens. To the `second` person, nobody else's names are shown."""
    rows, is_blind = work.places.get_indexer(keys), work.is_blind
    rows = rows[rows >= 0]
    described = work.batch.rows.iloc[rows].assign(
        blind=is_blind[rows] | (second is not None), reason="", said=""
    )
    if work.model:
        said = work.model.rows[["reason", "predicted"]].to_numpy(object)[rows]
        described[["reason", "said"]] = said
    if "taken_for" in described:
        described["said"] = described["taken_for"].map(work.now_called)
    found = []
    for row, own in zip(rows, described.itertuples(), strict=True):
        names, name, who = session.names, work.names[row], work.who[row]
        opinions = [Opinion(e.who, names.name_in(e)) for e in names.opinions(own.key)]
        if second is not None:
            name, who = next((o.name for o in opinions if o.who == second), ""), second
        shot = work.batch.pictures.shot(row) if work.batch.pictures else None
        reasons = (r for r in from_cell(own.reason) if r.code != Reason.SPOT_CHECK)
        is_same = own.said == work.guesses[row] or not work.batch.has_model
        tile = Tile(
            own.key,
            own.id,
            name,
            who,
            opinions if work.conflict[row] and second is None else [],
            bool(work.skipped[row]),
            own.blind,
            [] if own.blind else _choices(work, row),
            "" if own.blind else as_cell(tuple(reasons)),
            "" if own.blind or is_same else own.said,
            shot.file if shot else "",
            float(shot.box[2:].max()) if shot and shot.box is not None else None,
        )
        found.append(tile)
    return found


def _choices(work: Work, row: int) -> list[Choice]:
    if not (guess := work.guesses[row]):
        return []
    if not work.suggested:
        return [Choice(guess, None)]
    own = work.suggested.probabilities.iloc[row].dropna().to_dict()
    ranked = sorted(own, key=lambda name: (name != guess, -own[name]))
    return [Choice(name, round(float(own[name]), 3)) for name in ranked[:CHOICES]]


def details(session: Session, work: Work, tile: Tile) -> Details:
    """A blind specimen is set among all the classes, and beside no named one."""
    row, similar, found = work.places.get_loc(tile.key), [], []
    if not tile.blind and len(named := np.flatnonzero(work.names != "")):
        near = work.space.nearest(row, named, SIMILAR)
        with session.lock:
            similar = tiles(session, work, work.keys[near].tolist())
    if not tile.file:
        space, classes = work.space, [choice.name for choice in tile.choices]
        labels = np.array(list(map(work.now_called, space.labels)), dtype=object)
        if tile.blind and len(every := sorted(set(labels))) <= MOST_RANGES:
            classes = every
        columns, members = np.flatnonzero(~space.categorical), {}
        for name in classes:
            rows = space.own + np.flatnonzero(labels == name)
            rows = rows if len(rows) else np.flatnonzero(work.names == name)
            members[name] = space.measured[np.ix_(rows, columns)]
        variables = [space.variables[column] for column in columns.tolist()]
        found = ranges.among(space.measured[row, columns], variables, members)
    return Details(similar, found)


def counted(session: Session, work: Work, sample: str) -> Counted:
    with session.lock:
        version, names = session.version, session.names
        second = {
            entry.key
            for entry in session.entries.values()
            if entry.details == agreement.SECOND_OPINION
        }
        agreements = agreement.agreements(names, sorted(second))
    if not (counts := session.counts(work)):
        return Counted(version, [], "", [], None, agreements)
    table = counts.table[counts.table["class"] != UNMEASURED]
    samples = table["sample"].unique().tolist()
    sample = sample if sample in samples else samples[0]
    own = table[table["sample"] == sample]
    own = own[["class", "corrected", "low", "high", "named_by_hand"]].astype(object)
    rows = [Count(*row) for row in own.where(own.notna(), None).to_numpy().tolist()]
    return Counted(version, samples, sample, rows, _margin(table), agreements)


def _margin(table: pd.DataFrame) -> float | None:
    counts, widths = table["corrected"], (table["high"] - table["low"]).astype(float)
    if widths.isna().any():
        return None
    # A sample that a person has named whole says nothing of how sure the others are.
    is_large = (widths > 0) & (counts > 0) & (counts >= counts[widths > 0].mean())
    return float((widths / 2 / counts)[is_large].median()) if is_large.any() else 0.0
