"""From a table to checked specimens."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from kotilo.data.meaning import checks, copies, reasons, replicates
from kotilo.data.meaning.groups import Groups, group_findings, read_groups, survey
from kotilo.data.meaning.labels import Labels, label_column, read_labels
from kotilo.data.meaning.roles import Roles, assign_roles
from kotilo.data.meaning.settings import DataSettings
from kotilo.data.meaning.specimens import Finding, Profile, Role, Specimens
from kotilo.data.tables import limits
from kotilo.data.tables.match import coded_text, find_column, need_column, text_column
from kotilo.data.tables.table import CellTable, read_chunks, read_table
from kotilo.errors import UserError
from kotilo.wording import fold, join, quote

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
        if len(first) >= 2 * limits.CLASSES:
            _given_roles(first, settings)
    return _prepare(read_table(path, settings), settings, is_ours=True)


def prepare(table: CellTable, settings: DataSettings) -> Specimens:
    """Check a table, which is left as it is."""
    return _prepare(table, settings, is_ours=False)


def _prepare(table: CellTable, settings: DataSettings, is_ours: bool) -> Specimens:
    limits.check_size(table.source, len(table), len(table.names))
    if len(table) == 0:
        raise UserError(f"{table.source} has no rows.")
    table = replace(table, notation=replace(table.notation, missing=settings.missing))
    given = _given_roles(table, settings)
    column_of = {role: name for name, role in given.items()}
    _check_side_by_side(table, column_of["label"], settings)
    labels = read_labels(table, column_of["label"], settings)
    kept = np.flatnonzero(labels.codes >= 0)
    y = labels.codes[kept]
    rows_read = len(table)
    if len(kept) < rows_read:
        table = _take_over(table, kept) if is_ours else table.take(kept)

    roles = assign_roles(table, y, given, settings)
    _need_features(table, roles)
    limits.check_categories(table.source, len(table), roles.features)
    continuous = copies.continuous(roles.features.values())
    exact = copies.copies(continuous, len(y))
    copy_set = exact if settings.keep_copies_together else np.arange(len(y))
    photo = photo_column(table)
    if photo:
        codes, files = coded_text(table, photo)
        unnamed = np.asarray(files.to_numpy(zero_copy_only=False) == "")[codes]
        copy_set = copies.connect(
            copy_set, np.where(unnamed, len(y) + np.arange(len(y)), codes)
        )
        if photo in roles.unused():
            roles.set(photo, "unused", reasons.PHOTO)
        if DOUBT in roles.unused():
            roles.set(DOUBT, "unused", reasons.DOUBT)
    groups, unit, grouping = _group(table, roles, labels, copy_set, column_of, settings)
    if settings.guess_group and settings.keep_copies_together and groups is None:
        copy_set, repeated = replicates.keep_together(
            table, roles, continuous, y, copy_set
        )
        unit, grouping = copy_set, grouping + repeated
    id_column = column_of.get("id") or _find_id(table, roles)

    findings = [
        *checks.file_findings(table),
        *labels.findings,
        *grouping,
        *_single_units(unit, labels, groups),
        *roles.findings,
        *checks.copy_findings(table, exact, settings.keep_copies_together),
        *checks.feature_findings(table, roles, y),
    ]
    ids = pa.array(kept + 1).cast(pa.string()).to_pandas()
    rows = pd.DataFrame(
        {
            "id": text_column(table, id_column) if id_column else ids,
            "label": _spelt_out(labels.classes, y),
            "group": "" if groups is None else _spelt_out(groups.names, groups.codes),
            "copy_set": copy_set,
            "unit": unit,
        }
    )
    profile = Profile(
        source=table.source,
        form=table.form,
        rows_read=rows_read,
        classes=dict(zip(labels.classes, np.bincount(y).tolist(), strict=True)),
        columns=list(roles.columns.values()),
        findings=sorted(findings, key=lambda finding: not finding.misleads),
        group=None if groups is None else groups.column,
        group_guessed=groups is not None and "group" not in column_of,
        groups=0 if groups is None else len(groups),
    )
    return Specimens(pd.DataFrame(roles.features, copy=False), rows, profile)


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
    named: list[tuple[Role, str | None]] = [
        ("group", settings.group),
        ("id", settings.id),
    ]
    for role, name in named:
        if name is not None:
            column = need_column(table, name, f"data.{role}")
            if column in given:
                raise UserError(
                    f"data.{given[column]} and data.{role} both name {column!r}. They "
                    "must be different columns."
                )
            given[column] = role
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


def _need_features(table: CellTable, roles: Roles) -> None:
    if not roles.features:
        unused = [f"{quote(n)} ({roles.columns[n].reason})" for n in roles.unused()]
        raise UserError(
            f"{table.source} has no column to classify by. "
            + (
                f"Left out: {join(unused, 10)}. Name text columns in data.categorical, "
                "and others in data.include, to use them."
                if unused
                else "Add columns of measurements."
            )
        )


def _group(
    table: CellTable,
    roles: Roles,
    labels: Labels,
    copy_set: np.ndarray,
    column_of: dict[Role, str],
    settings: DataSettings,
) -> tuple[Groups | None, np.ndarray, list[Finding]]:
    """Return the named or guessed groups, each row's unit, and the findings."""
    y = labels.codes[labels.codes >= 0]
    likely, findings = survey(table, roles, y, labels.classes)
    groups = None
    if "group" in column_of:
        groups = read_groups(table, column_of["group"], y)
        if len(groups) < 2:
            raise UserError(
                f"data.group names {groups.column!r}, but all specimens of "
                f"{table.source} are in one group of it. Training and testing need a "
                "group each: name another column, or none."
            )
    elif settings.guess_group:
        groups = next(
            (g for g in likely if copies.connect(copy_set, g.codes).any()), None
        )
        if groups is not None:
            roles.set(groups.column, "group", "guessed: it looks like a grouping")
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
    guessed = "group" not in column_of
    return (
        groups,
        unit,
        group_findings(groups, guessed, others, labels.classes) + findings,
    )


def _single_units(
    unit: np.ndarray, labels: Labels, groups: Groups | None
) -> list[Finding]:
    """Name the classes that copies or photos, rather than groups, hold together."""
    units = pd.Series(unit).groupby(labels.codes[labels.codes >= 0]).nunique()
    alone = [
        quote(labels.classes[code])
        for code in np.flatnonzero(units == 1)
        if groups is None or groups.per_class[code] > 1
    ]
    if not alone:
        return []
    text = (
        f"All specimens of {join(alone)} are linked by copies or a photo, and stay on "
        "one side of every split. Such a class is never trained on when it is tested, "
        "so it counts as wrong. Add independent specimens of it."
    )
    return [Finding(kind="confounded", text=text, misleads=True)]


def _find_id(table: CellTable, roles: Roles) -> str | None:
    for reason in (reasons.PHOTO, reasons.AN_ID, reasons.ROW_NAMES, reasons.A_COUNTER):
        for name in roles.unused(reason):
            _, values = coded_text(table, name)
            if len(values) == len(table) and values.index("").as_py() < 0:
                roles.set(name, "id", reason)
                return name
    return None
