"""The specimens to learn from: the first table's, and those named in batches."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view

from kotilo.core.errors import UserError
from kotilo.core.facts import Fact, some
from kotilo.core.text import caseless_key, fold
from kotilo.model.model import Origin
from kotilo.names.codes import Correction
from kotilo.names.files import across_files
from kotilo.names.names import Names
from kotilo.photos.learned.columns import (
    PACKED,
    has_learned,
    pack,
    read_complete,
    read_learned,
)
from kotilo.specimens import pixel_size
from kotilo.specimens.arrange import arranged, with_landmarks
from kotilo.specimens.codes import Dataset, Entry, Feature, Grouping
from kotilo.specimens.copies import connect
from kotilo.specimens.keys import Fingerprints, key_columns, photo_of, random_numbers
from kotilo.specimens.labels import unvalidated
from kotilo.specimens.prepare import PHOTO_COLUMNS, photo_column, prepare_rows
from kotilo.specimens.ranges import Ranges
from kotilo.specimens.settings import DataSettings
from kotilo.specimens.specimens import Finding, Profile, Specimens
from kotilo.survey.new_data import KeyBasis, Layout, Part, Source, carried
from kotilo.tables.arrangement import Arrangement
from kotilo.tables.match import find_column, match_features, match_labels, text_column
from kotilo.tables.table import CellTable

PHOTO, BATCH, CLASS = "file", "batch", "Class"
BATCHES = "survey.batches"
FEWEST_JUDGED = 30
"""Without a first table. Fewer would say too little of the error."""
# With so few equal rows, two with one id and equal measurements are one specimen.
FEW_TIES = 0.02
RUN = 10
"""So many rows in the same order show that two tables are one."""
_NAMES = ["name", "who", "at", "conflict"]


@dataclass(frozen=True)
class Taught:
    """A batch's rows with a person's names. Rows without a name are passed over."""

    source: str
    """What the batch is called. It is the rows' group, if they have no other."""
    part: Part
    names: pd.DataFrame
    """`name`, `who`, `at` and `conflict`, row for row."""
    judged: np.ndarray
    """Which rows are a random sample of the batch: see `judged_rows`."""

    def named(self) -> "Taught":
        """Return the rows that have a name, or conflicting ones."""
        is_named = (self.names["name"] != "") | self.names["conflict"]
        return self.take(np.flatnonzero(is_named))

    def take(self, rows: np.ndarray) -> "Taught":
        names = self.names.iloc[rows].reset_index(drop=True)
        return Taught(self.source, self.part.take(rows), names, self.judged[rows])


Teaching = Callable[[Layout], list[Taught]]
"""Reads the batches as the first table was read. Without one, the layout is empty."""


def judged_rows(
    keys: Iterable[str], is_named: np.ndarray, is_skipped: np.ndarray, seed: int
) -> np.ndarray:
    """Return which of a whole batch's named rows are a plain random sample of it.

    A specimen's random number says nothing of how hard it is. So these are the named
    ones that come before the first that was neither named, nor asked for and skipped.
    """
    numbers = random_numbers(keys, seed)
    is_passed = np.isin(numbers, numbers[is_named | is_skipped])
    return is_named & (numbers < numbers[~is_passed].min(initial=1))


def layout_of(settings: DataSettings, profile: Profile | None = None) -> Layout:
    merge = {name: list(members) for name, members in settings.merge.items()}
    origin = Origin(
        merge=merge,
        missing=list(settings.missing),
        unlabelled=list(settings.unlabelled or ()),
        id=settings.id,
    )
    if profile is None:
        given = {"label": settings.label or "", "group": settings.group}
        views = {"arrangement": Arrangement(views=settings.views)}
        return Layout(origin=origin.model_copy(update=given | views))
    read = {
        "label": profile.column_with("label"),
        "id": profile.column_with("id"),
        "group": profile.group,
        "arrangement": profile.arrangement,
        "key_columns": key_columns(profile.features),
    }
    return Layout(
        origin=origin.model_copy(update=read),
        features=profile.features,
        classes=list(profile.classes),
    )


@dataclass(frozen=True)
class First:
    """The table or photos that a study names, with and without labels."""

    table: CellTable
    settings: DataSettings
    specimens: Specimens
    kept: np.ndarray
    """Each specimen's row of the table."""
    rows: pd.DataFrame
    """`id`, `key`, `label` as written, `name` as understood, and `hard`."""
    basis: KeyBasis | None = None

    @classmethod
    def of(
        cls,
        table: CellTable,
        settings: DataSettings,
        keys: pd.Series | None = None,
        hard: np.ndarray | bool = False,
    ) -> "First":
        specimens, kept = prepare_rows(table, settings)
        profile, basis = specimens.profile, None
        if keys is None:
            keys, basis = Source(Path(settings.path)).keys_of(
                table, layout_of(settings, profile)
            )
        ids = pd.Series(np.arange(1, len(table) + 1).astype(str))
        if column := profile.column_with("id"):
            ids = text_column(table, column)
        label = str(profile.column_with("label"))
        written = text_column(table, label).mask(
            unvalidated(table, label, settings), ""
        )
        name = match_labels(written, profile.classes, settings.merge)
        name = name.mask(name.isin(settings.unlabelled or ()), "")
        rows = {"id": ids, "key": keys, "label": written, "name": name, "hard": hard}
        return cls(table, settings, specimens, kept, pd.DataFrame(rows), basis)

    @property
    def layout(self) -> Layout:
        return layout_of(self.settings, self.specimens.profile)


def settled(
    first: pd.DataFrame, given: pd.DataFrame
) -> tuple[pd.DataFrame, pd.DataFrame, list[Finding]]:
    """Set the names `given` against each other, and against the `first` labels.

    Rows with one `key` are one specimen. Return the first rows with their new `name`,
    the given rows that are further specimens, and what to say of it all.
    """
    if given.empty:
        return first, given, []
    given = given.assign(**across_files(given)[["name", "conflict"]])
    given["hard"] = given.groupby("key")["hard"].transform("all")
    given = given.drop_duplicates("key")
    said = given.set_index("key").reindex(first["key"]).set_axis(first.index)
    is_said, had_label = said["name"].notna(), first["name"] != ""
    now = first.assign(
        name=said["name"].where(is_said, first["name"]),
        hard=said["hard"].where(is_said & ~had_label, first["hard"]).astype(bool),
    )
    findings = []
    if len(ids := given["id"][given["conflict"]]):
        fact = Correction.CONFLICTS(n=len(ids), ids=some(ids))
        findings.append(Finding(fact=fact, misleads=True))
    if len(ids := now["id"][(now["name"] != first["name"]) & (now["name"] != "")]):
        findings.append(Finding(fact=Correction.RELABELLED(n=len(ids), ids=some(ids))))
    return now, given[~given["conflict"] & ~given["key"].isin(first["key"])], findings


def opinions(taught: Sequence[Taught]) -> pd.DataFrame:
    """Return the batches' rows one under another, as `settled` takes them."""
    parts = [
        each.names[_NAMES].assign(
            key=each.part.rows["key"],
            own_id=each.part.rows["id"],
            id=f"{each.source}: " + each.part.rows["id"],
            # Two rows of one file may yet prove to be one specimen, and disagree.
            file=f"{each.source} " + each.part.rows["key"],
            hard=~each.judged,
        )
        for each in taught
    ]
    columns = [*_NAMES, "key", "own_id", "id", "file", "hard"]
    rows = (
        pd.concat(parts, ignore_index=True) if parts else pd.DataFrame([], [], columns)
    )
    return rows.astype(object).astype({"conflict": bool, "hard": bool})


def joined(first: First, taught: Sequence[Taught], names: Names | None) -> Specimens:
    """Check the first table with the named rows added, in the columns that it uses."""
    taught, findings = _at_known_pixel_size(taught, first.specimens.profile)
    return _saying(_joined(first, taught, names), findings)


def _at_known_pixel_size(
    taught: Sequence[Taught], profile: Profile
) -> tuple[list[Taught], list[Finding]]:
    """Pass over the rows whose sizes in pixels would teach the model wrongly."""
    kept, findings = [], []
    for each in map(Taught.named, taught):
        table, known = each.part.table, profile.arrangement.pixel_size
        differs, why = pixel_size.at_another(table, known)
        if why:
            fact = Dataset.NOT_TAUGHT(why=why, n=differs.sum())
            findings.append(Finding(fact=fact, misleads=True))
        kept.append(each.take(np.flatnonzero(~differs)))
    return kept, findings


def _joined(first: First, taught: Sequence[Taught], names: Names | None) -> Specimens:
    profile, own = first.specimens.profile, first.rows
    taught = [each for each in taught if len(each.names)]
    given = opinions(taught)
    if names:
        own = own.assign(name=own["name"].map(_as_renamed(own["name"], names)))
        part, unknown = Part(first.table, own), np.zeros(len(own), bool)
        recorded = Taught(profile.source, part, names.of(own["key"]), unknown)
        given = pd.concat([given, opinions([recorded.named()])], ignore_index=True)
    fewest = FEWEST_JUDGED if own["hard"].any() else 0
    if given.empty and own["name"].equals(first.rows["name"]):
        return _judging(first.specimens, own["hard"].to_numpy()[first.kept], fewest)

    frames = [_columns(first.table, profile)]
    if profile.group and not find_column(first.table, profile.group):
        frames[0][profile.group] = first.specimens.rows["group"].set_axis(first.kept)
    frames += [_added_columns(each, frames[0], profile) for each in taught]
    tables = [each.part.table for each in taught]
    obstacle = why_not_learned(tables) if profile.learned else None
    if profile.learned and not obstacle:
        frames[0][PACKED] = list(map(pack, read_learned(first.table)))
        for frame, table in zip(frames[1:], tables, strict=True):
            rows = np.flatnonzero(_is_measured(frame, profile))
            frame[PACKED] = pd.Series(list(map(pack, read_complete(table, rows))), rows)
    frame = pd.concat(frames, ignore_index=True)

    every = pd.concat([own, given.assign(id=given["own_id"])], ignore_index=True)
    same = _same_specimens(frame[profile.features], every, len(own))
    is_copy = _copied_labels(taught, frame, every.assign(key=same), first)
    others = np.flatnonzero(~is_copy)
    now, added, findings = settled(
        own.assign(key=same[: len(own)]),
        given.assign(key=same[len(own) :]).iloc[others].reset_index(drop=True),
    )
    added = added.set_axis(others[added.index])
    added = added[_is_measured(frame, profile)[len(own) + added.index]]
    # An untouched label goes in as written, so that it is understood as it was.
    labels = own["label"].where(now["name"] == first.rows["name"], now["name"])
    rows = pd.concat([now.assign(name=labels), added], ignore_index=True)
    places = np.append(own.index, len(own) + added.index)
    label = str(profile.column_with("label"))
    frame = frame.iloc[places].reset_index(drop=True).assign(**{label: rows["name"]})
    table = CellTable.of(frame, first.table.source, first.table.form)
    settings = for_labels(_as_first_read(first), rows["name"])
    merged, kept = prepare_rows(*with_landmarks(table, settings))

    # The first table's other columns may have shown rows to be one specimen.
    earlier = -1 - np.arange(len(rows))
    earlier[first.kept] = first.specimens.rows["copy_set"]
    merged = _together(merged, earlier[kept])
    merged = _of_rows(merged, rows.assign(key=every["key"].to_numpy()[places]), kept)
    if len(added):
        findings.insert(0, _what_joined(added["name"], first, merged.profile))
    if obstacle:
        fact = Correction.WITHOUT_LEARNED(why=obstacle)
        findings.append(Finding(fact=fact, misleads=True))
    codes = {finding.fact.code for finding in merged.profile.findings}
    lasting = {Feature.DOUBTFUL, *(note.code for note in first.table.notes)}
    findings += merged.profile.findings + [
        f
        for f in profile.findings
        if (f.misleads or f.fact.code in lasting) and f.fact.code not in codes
    ]
    unchanged = {
        "group_guessed": profile.group_guessed,
        "columns": profile.columns,
        "arrangement": profile.arrangement,
        "findings": findings,
    }
    merged = replace(merged, profile=merged.profile.model_copy(update=unchanged))
    return _judging(merged, rows["hard"].to_numpy(bool)[kept], fewest)


def of_batches(settings: DataSettings, taught: Sequence[Taught]) -> Specimens:
    """Check the batches' named rows as one table, where there is no first one."""
    taught = [each for each in map(Taught.named, taught) if len(each.names)]
    given = opinions(taught)
    _, rows, findings = settled(given[:0], given)
    if rows.empty:
        raise UserError(Correction.NOTHING_NAMED())
    frame = _stacked(taught).iloc[rows.index].reset_index(drop=True)
    rows = rows.reset_index(drop=True)
    label = next((n for n in frame if fold(n) == fold(settings.label or CLASS)), None)
    label = label or settings.label or CLASS
    table = CellTable.of(frame.assign(**{label: rows["name"]}), BATCHES)
    # Each batch's views were joined as it was read, and those of later ones will be.
    views = Arrangement(views=settings.views if photo_column(table) else False)
    table = replace(table, origin=(BATCH,), arrangement=views)
    uses = {"label": label, "label_part": None, "validated_only": False, "views": False}
    settings = for_labels(settings.model_copy(update=uses), rows["name"])
    specimens, kept = prepare_rows(*arranged(table, settings))
    specimens = _saying(_of_rows(specimens, rows, kept), findings)
    return _judging(specimens, rows["hard"].to_numpy()[kept], FEWEST_JUDGED)


def why_not_learned(tables: Iterable[CellTable]) -> Fact | None:
    """Say which tables keep a study from its learned features, if any do."""
    sources = dict.fromkeys(table.source for table in tables if not has_learned(table))
    lacking = some(sources)
    return Correction.LACKS_LEARNED(column=PACKED, sources=lacking) if lacking else None


def _judging(specimens: Specimens, hard: np.ndarray, fewest: int) -> Specimens:
    """Mark the rows that only teach, unless too few would be left to judge by."""
    if not hard.any():
        return specimens
    rows, judged = specimens.rows, specimens.rows[~hard]
    if len(judged) < fewest or judged[["unit", "label"]].nunique().min() < 2:
        fact = Correction.FEW_JUDGED(n=len(judged), least=FEWEST_JUDGED)
        return _saying(specimens, [Finding(fact=fact, misleads=True)])
    findings = [Finding(fact=Correction.ONLY_TEACH(n=hard.sum(), judged=len(judged)))]
    if unjudged := sorted(set(rows["label"]) - set(judged["label"])):
        fact = Correction.ERROR_UNKNOWN(classes=some(unjudged))
        findings.append(Finding(fact=fact, misleads=True, classes=tuple(unjudged)))
    # What is never tested cannot fail for want of training rows.
    lone = (Grouping.CLASS_IN_ONE, Grouping.CLASS_LINKED)
    findings += [
        each
        for each in specimens.profile.findings
        if each.fact.code not in lone or set(each.classes) - set(unjudged)
    ]
    profile = specimens.profile.model_copy(update={"findings": findings})
    return replace(specimens, rows=rows.assign(hard=hard), profile=profile)


def _saying(specimens: Specimens, findings: list[Finding]) -> Specimens:
    update = {"findings": findings + specimens.profile.findings}
    return replace(specimens, profile=specimens.profile.model_copy(update=update))


def _what_joined(added: pd.Series, first: First, now: Profile) -> Finding:
    settings, known = first.settings, first.specimens.profile.classes
    said = [Correction.JOINED(n=len(added))]
    given = match_labels(added, known, settings.merge)
    if new := sorted(set(given) - {*known, *settings.leave_out}):
        said.append(Correction.NEW_CLASSES(classes=some(new)))
    if small := [name for name in new if name not in now.classes]:
        said.append(Correction.TOO_SMALL(classes=some(small)))
    return Finding(fact=Entry.SENTENCES(said=said), misleads=bool(small))


def _as_renamed(classes: pd.Series, names: Names) -> dict[str, str]:
    return {name: name and names.renamed(name) for name in classes.unique()}


def _same_specimens(
    features: pd.DataFrame, rows: pd.DataFrame, first: int
) -> np.ndarray:
    """Return a word that rows share if their keys or their fingerprints are equal.

    The first of the rows have `features`.
    """
    prints = Fingerprints.of(features[key_columns(list(features))])
    marks = pd.Series(prints.hashes).astype(str)
    is_fine = marks[:first].duplicated().mean() < FEW_TIES
    coarse = marks + " " + (rows["id"] if is_fine else rows["key"])[: len(marks)]
    marks = marks.where(prints.telling, coarse).reindex(rows.index).fillna(rows["key"])
    codes = connect(pd.factorize(rows["key"])[0], pd.factorize(marks)[0])
    return codes.astype(str).astype(object)


def _copied_labels(
    taught: Sequence[Taught], frame: pd.DataFrame, rows: pd.DataFrame, first: First
) -> np.ndarray:
    """Return which rows after the `first` table's only repeat one of its labels.

    `predict` keeps a table's labels, but the first table has the last word on its own.
    """
    profile, n = first.specimens.profile, len(first.rows)
    is_label, start = np.zeros(len(rows), bool), n
    for each in taught:
        table, names = each.part.table, each.names["name"]
        if column := find_column(table, str(profile.column_with("label"))):
            classes = [*profile.classes, *names.unique()]
            own = match_labels(
                text_column(table, column), classes, first.settings.merge
            )
            is_label[start : start + len(names)] = own.to_numpy() == names.to_numpy()
        start += len(names)
    old, new = np.flatnonzero(rows["name"][:n] != ""), np.flatnonzero(is_label)
    is_copy = is_label & rows["key"].isin(rows["key"].iloc[old]).to_numpy()
    hashes = Fingerprints.of(frame[key_columns(profile.features)]).hashes
    is_copy[new] |= _in_same_runs(hashes[new], hashes[old])
    return is_copy[n:]


def _in_same_runs(new: np.ndarray, old: np.ndarray) -> np.ndarray:
    """Coarse measurements recur by chance, but a run of different ones does not."""
    found = np.zeros(len(new), bool)
    if min(len(new), len(old)) >= RUN:
        known = {run.tobytes() for run in sliding_window_view(old, RUN)}
        for start, run in enumerate(sliding_window_view(new, RUN)):
            if run.tobytes() in known and len(set(run)) > RUN // 2:
                found[start : start + RUN] = True
    return found


def _of_rows(specimens: Specimens, rows: pd.DataFrame, kept: np.ndarray) -> Specimens:
    """Give the specimens their rows' ids, and keep those of one photo together."""
    rows = rows.iloc[kept].reset_index(drop=True)
    photos = rows["key"].map(photo_of)
    codes = np.where(photos == "", -1 - rows.index, pd.factorize(photos)[0])
    specimens = _together(specimens, codes)
    return replace(specimens, rows=specimens.rows.assign(id=rows["id"].astype(str)))


def _together(specimens: Specimens, codes: np.ndarray) -> Specimens:
    rows, codes = specimens.rows, pd.factorize(codes)[0]
    sets = {
        name: connect(rows[name].to_numpy(), codes) for name in ("copy_set", "unit")
    }
    return replace(specimens, rows=rows.assign(**sets))


def _as_first_read(first: First) -> DataSettings:
    """Return settings that give each column the role that it has in the first table."""
    profile = first.specimens.profile
    uses = {
        "label": profile.column_with("label"),
        "id": None,
        "group": profile.group,
        "guess_group": False,
        "features": tuple(profile.features),
        "categorical": tuple(c.name for c in profile.columns if c.role == "category"),
        "include": (),
        "exclude": (),
        "landmarks": tuple(profile.arrangement.coordinates) or False,
    }
    return first.settings.model_copy(update=uses)


def for_labels(settings: DataSettings, labels: pd.Series) -> DataSettings:
    """Drop the settings' mentions of classes that are renamed, or not yet met."""
    met = set(map(caseless_key, labels.unique()))
    merge = {
        name: present
        for name, members in settings.merge.items()
        if (present := tuple(m for m in members if caseless_key(m) in met))
    }
    left = tuple(n for n in settings.leave_out if caseless_key(n) in met or n in merge)
    return settings.model_copy(update={"merge": merge, "leave_out": left})


def _is_measured(frame: pd.DataFrame, profile: Profile) -> np.ndarray:
    return frame[profile.features].notna().any(axis=1).to_numpy()


def _columns(table: CellTable, profile: Profile) -> pd.DataFrame:
    kinds = {c.name: c.role for c in profile.columns if c.is_feature}
    rows = match_features(table, kinds)
    # By these `prepare` knows to keep one photo's specimens together.
    for name in PHOTO_COLUMNS:
        if name in table.names and name not in rows:
            rows[name] = text_column(table, name)
    if profile.group and find_column(table, profile.group):
        rows[profile.group] = text_column(table, profile.group)
    return rows


def _added_columns(
    taught: Taught, known: pd.DataFrame, profile: Profile
) -> pd.DataFrame:
    rows, source = _columns(taught.part.table, profile), taught.source
    is_known = taught.names["name"].isin(profile.classes)
    _check_units(known, rows[is_known], profile, source)
    if profile.group:
        # Without a value, the batch itself is the safest guess at a group.
        groups = rows.get(profile.group, pd.Series("", rows.index))
        rows[profile.group] = groups.mask(groups == "", source)
    if PHOTO in rows and profile.group != PHOTO:
        rows[PHOTO] = f"{source}: " + rows[PHOTO].astype(str)
    return rows


def _check_units(
    known: pd.DataFrame, added: pd.DataFrame, profile: Profile, source: str
) -> None:
    numbers = [column.name for column in profile.columns if column.role == "number"]
    # Alignment takes away the coordinates' units, which centroid size shows instead.
    numbers = [name for name in numbers if name not in profile.arrangement.coordinates]
    if added.empty or not numbers:
        return
    X, one_class = known[numbers].to_numpy(float), np.zeros(len(known), int)
    ranges = Ranges.of(X, one_class, np.zeros(len(numbers), bool))
    if factors := ranges.other_units(added[numbers].to_numpy(float)):
        columns = some(numbers[j] for j in factors)
        raise UserError(
            Correction.OTHER_UNITS(source=source, columns=columns, known=profile.source)
        )


def _stacked(taught: Sequence[Taught]) -> pd.DataFrame:
    """Return the batches' cells under the first spelling of each column's name."""
    spelt, frames = {BATCH: BATCH}, []
    for each in taught:
        table = each.part.table
        frame = pd.DataFrame(
            {spelt.setdefault(fold(n), n): carried(table, n) for n in table.names}
        )
        if photo_column(table):
            frame[PHOTO] = f"{each.source}: " + frame[PHOTO]
        frames.append(frame if BATCH in frame else frame.assign(**{BATCH: each.source}))
    frame = pd.concat(frames, ignore_index=True)
    mixed = [name for name in frame if frame[name].dtype != float]
    return frame.assign(**{n: frame[n].astype("string").fillna("") for n in mixed})
