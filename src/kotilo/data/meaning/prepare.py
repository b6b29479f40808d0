"""From a table to checked specimens."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from kotilo.data.meaning import checks, copies, replicates
from kotilo.data.meaning.arrange import arranged
from kotilo.data.meaning.groups import (
    FEWEST_GUESSED,
    Groups,
    group_findings,
    never_trained,
    read_groups,
    survey,
)
from kotilo.data.meaning.labels import Labels, label_column, read_labels
from kotilo.data.meaning.reasons import Reason
from kotilo.data.meaning.roles import Roles, assign_roles
from kotilo.data.meaning.settings import DataSettings
from kotilo.data.meaning.specimens import Finding, Profile, Role, Specimens
from kotilo.data.photos.settings import FEATURES, POSITION_FEATURES
from kotilo.data.tables import limits
from kotilo.data.tables.match import coded_text, find_column, need_column, text_column
from kotilo.data.tables.table import CellTable, read_chunks, read_table
from kotilo.errors import UserError
from kotilo.wording import fold, join, listing, quote

PHOTO_COLUMNS = ("file", "Area", "Mean.gray")
DOUBT = "doubt"
"""Beside those, what is wrong with the photo or the outline."""
LARGE_FILE_BYTES = 50_000_000


def read_specimens(settings: DataSettings) -> Specimens:
    """Read and check the table at `settings.path`."""
    path = Path(settings.path)
    if path.is_file() and path.stat().st_size > LARGE_FILE_BYTES:
        # A wrong label shows in the first rows; don't make the user wait for the rest.
        first = next(read_chunks(path, settings))
        is_plain = not (first.origin or settings.label_part or settings.group_part)
        if is_plain and len(first) >= 2 * limits.CLASSES:
            _given_roles(first, settings)
    return prepare(*arranged(read_table(path, settings), settings), is_ours=True)


def foresee(table: CellTable, settings: DataSettings) -> Profile:
    """Return the profile of photos whose measurements are still empty."""
    table, labels, given = _labelled(table, settings, is_ours=False)
    roles = assign_roles(table, labels.y, given, settings)
    roles.set("file", "unused", Reason.PHOTO)
    for name in roles.unused(Reason.EMPTY):
        if name in POSITION_FEATURES:
            roles.set(name, "unused", Reason.POSITION)
        elif name in FEATURES and not settings.features:
            roles.set(name, "number", Reason.MEASUREMENT)
    groups, _, found = _group(table, roles, labels, np.arange(len(table)), settings)
    profile = _profile(table, labels, roles, groups, found + labels.findings)
    # The measurements may show any other column to be a grouping: plan for that.
    others = sorted({*roles.unused()} - {"file", *roles.unused(Reason.EXCLUDED)})
    possible = [n for n in others if table.cells[n].nunique() >= FEWEST_GUESSED]
    if groups or not (possible and settings.guess_group):
        return profile
    return profile.model_copy(update={"group": possible[0], "group_guessed": True})


def _labelled(
    table: CellTable, settings: DataSettings, is_ours: bool
) -> tuple[CellTable, Labels, dict[str, Role]]:
    """Return the rows that have a class, and the roles that the settings give."""
    limits.check_size(table.source, len(table), len(table.names))
    if len(table) == 0:
        raise UserError(f"{table.source} has no rows.")
    table = replace(table, notation=replace(table.notation, missing=settings.missing))
    given = _given_roles(table, settings)
    label = next(iter(given))
    _check_side_by_side(table, label, settings)
    labels = read_labels(table, label, settings)
    if len(kept := np.flatnonzero(labels.codes >= 0)) < len(table):
        table = _take_over(table, kept) if is_ours else table.take(kept)
    return table, labels, given


def prepare(
    table: CellTable, settings: DataSettings, is_ours: bool = False
) -> Specimens:
    """Check a table, which is left as it is unless it `is_ours` to empty."""
    table, labels, given = _labelled(table, settings, is_ours)
    y = labels.y
    roles = assign_roles(table, y, given, settings)
    if not roles.features:
        raise _no_features(table, roles)
    limits.check_categories(table.source, len(table), roles.features)
    exact = copies.copies(copies.continuous(roles.features.values()), len(y))
    copy_set = exact if settings.keep_copies_together else np.arange(len(y))
    if photo := photo_column(table):
        codes, files = coded_text(table, photo)
        codes = np.where(
            codes == files.index("").as_py(), -1 - np.arange(len(y)), codes
        )
        copy_set = copies.connect(copy_set, codes)
        if photo in roles.unused():
            roles.set(photo, "unused", Reason.PHOTO)
        if DOUBT in roles.unused():
            roles.set(DOUBT, "unused", Reason.DOUBT)
    groups, unit, grouping = _group(table, roles, labels, copy_set, settings)
    if settings.guess_group and settings.keep_copies_together and groups is None:
        copy_set, repeated = replicates.keep_together(table, roles, y, copy_set)
        unit, grouping = copy_set, grouping + repeated
    id_column = roles.column_with("id") or _find_id(table, roles)

    findings = [
        *checks.file_findings(table),
        *labels.findings,
        *grouping,
        *_single_units(unit, labels, groups),
        *roles.findings,
        *checks.copy_findings(table, exact, settings.keep_copies_together),
        *checks.feature_findings(table, roles, y),
    ]
    ids = pa.array(np.flatnonzero(labels.codes >= 0) + 1).cast(pa.string()).to_pandas()
    rows = pd.DataFrame(
        {
            "id": text_column(table, id_column) if id_column else ids,
            "label": _spelt_out(labels.classes, y),
            "group": "" if groups is None else _spelt_out(groups.names, groups.codes),
            "copy_set": copy_set,
            "unit": unit,
        }
    )
    profile = _profile(table, labels, roles, groups, findings)
    return Specimens(pd.DataFrame(roles.features, copy=False), rows, profile)


def _profile(
    table: CellTable,
    labels: Labels,
    roles: Roles,
    groups: Groups | None,
    findings: list[Finding],
) -> Profile:
    return Profile(
        source=table.source,
        form=table.form,
        arrangement=table.arrangement,
        rows_read=len(labels.codes),
        classes=dict(zip(labels.classes, np.bincount(labels.y).tolist(), strict=True)),
        columns=list(roles.columns.values()),
        findings=sorted(findings, key=lambda finding: not finding.misleads),
        group=None if groups is None else groups.column,
        group_guessed=any(c.reason is Reason.GUESSED for c in roles.columns.values()),
        groups=0 if groups is None else len(groups),
    )


def _spelt_out(names: list[str], codes: np.ndarray) -> pd.Series:
    return pa.array(names, pa.string()).take(codes).to_pandas()


def _take_over(table: CellTable, rows: np.ndarray) -> CellTable:
    """Like `take`, but emptying the table so that memory is not doubled."""
    columns = {name: table.cells.pop(name).array.take(rows) for name in table.names}
    cells = pd.DataFrame(columns, copy=False)
    return replace(table, cells=cells, places=table.places[rows])


def _given_roles(table: CellTable, settings: DataSettings) -> dict[str, Role]:
    label = settings.label
    if label is None and photo_column(table):
        label = find_column(table, "Class")
    given: dict[str, Role] = {label_column(table, label): "label"}
    named: dict[Role, str | None] = {"group": settings.group, "id": settings.id}
    for role, name in named.items():
        if name is not None:
            column = need_column(table, name, f"data.{role}")
            if given.setdefault(column, role) != role:
                raise UserError(
                    f"data.{given[column]} and data.{role} both name {column!r}. They "
                    "must be different columns."
                )
    return given


def photo_column(table: CellTable) -> str | None:
    """Return the column of file names, if `kotilo measure` made the table."""
    return "file" if set(PHOTO_COLUMNS) <= set(table.names) else None


def _check_side_by_side(table: CellTable, label: str, settings: DataSettings) -> None:
    second = f"{label} (2)"
    if second not in table.names or fold(second) in map(fold, settings.exclude):
        return
    if not text_column(table, second).equals(text_column(table, label)):
        raise UserError(
            f"{table.source} has two different columns {label!r}, as tables side by "
            "side do. Put one table under the other, so that each row is one "
            f"specimen. If it is already, put {second!r} in data.exclude."
        )


def _no_features(table: CellTable, roles: Roles) -> UserError:
    remedy = "Add columns of measurements."
    if unused := [f"{quote(n)} ({roles.columns[n].why})" for n in roles.unused()]:
        remedy = (
            f"Left out: {join(unused, 10)}. Name text columns in data.categorical, "
            "and others in data.include, to use them."
        )
    return UserError(f"{table.source} has no column to classify by. {remedy}")


def _group(
    table: CellTable,
    roles: Roles,
    labels: Labels,
    copy_set: np.ndarray,
    settings: DataSettings,
) -> tuple[Groups | None, np.ndarray, list[Finding]]:
    """Return the named or guessed groups, each row's unit, and the findings."""
    y, named = labels.y, roles.column_with("group")
    likely, findings = survey(table, roles, y, labels.classes)
    groups = None
    if named:
        groups = read_groups(table, named, y)
        if len(groups) < 2:
            raise UserError(
                f"data.group names {groups.column!r}, but all specimens of "
                f"{table.source} are in one group of it. Training and testing need a "
                "group each: name another column, or none."
            )
    elif settings.guess_group:
        usable = (g for g in likely if copies.connect(copy_set, g.codes).any())
        if groups := next(usable, None):
            roles.set(groups.column, "group", Reason.GUESSED)
    unit = copy_set if groups is None else copies.connect(copy_set, groups.codes)
    if not unit.any():
        raise UserError(
            f"Exact copies, shared photos and groups link all rows of {table.source}, "
            "so nothing is left to test on. Remove the copies, or set "
            "data.keep_copies_together to false."
        )
    if groups is not None and unit.max() + 1 < len(groups):
        text = (
            f"Copies or shared photos link some groups of {quote(groups.column)}, "
            f"so its {len(groups):,} groups are split as {unit.max() + 1:,}."
        )
        findings.append(Finding(kind="linked_groups", text=text))
    others = [other for other in likely if other is not groups]
    findings[:0] = group_findings(groups, not named, others, labels.classes)
    return groups, unit, findings


def _single_units(
    unit: np.ndarray, labels: Labels, groups: Groups | None
) -> list[Finding]:
    """Name the classes that copies or photos, rather than groups, hold together."""
    units = pd.Series(unit).groupby(labels.y).nunique()
    alone = [
        labels.classes[code]
        for code in np.flatnonzero(units == 1)
        if groups is None or groups.per_class[code] > 1
    ]
    cause = (
        f"All specimens of {listing(alone)} are linked by copies or a photo, and stay "
        "on one side of every split."
    )
    remedy = "Add independent specimens of it."
    return [never_trained(alone, cause, remedy)] if alone else []


def _find_id(table: CellTable, roles: Roles) -> str | None:
    for reason in (Reason.PHOTO, Reason.ID, Reason.ROW_NAMES, Reason.COUNTER):
        for name in roles.unused(reason):
            _, values = coded_text(table, name)
            if len(values) == len(table) and values.index("").as_py() < 0:
                roles.set(name, "id", reason)
                return name
    return None
