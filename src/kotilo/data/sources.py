"""Specimens from whatever a study names: a table or photos, and corrections."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from kotilo.data.corrections.merge import with_corrections
from kotilo.data.meaning import photo_specimens
from kotilo.data.meaning.prepare import prepare, read_specimens
from kotilo.data.meaning.settings import DataSettings
from kotilo.data.meaning.specimens import Profile, Specimens
from kotilo.data.photos.measurements import Measurements
from kotilo.data.tables.table import read_table
from kotilo.errors import UserError


def read(
    settings: DataSettings,
    corrections: Sequence[str],
    measured: Measurements | None = None,
) -> Specimens:
    """Read and check. Photos not yet `measured` get noise in place of measurements."""
    if not Path(settings.path).is_dir():
        if settings.metadata:
            raise UserError(
                "data.metadata is joined to photos, but data.path is a table."
            )
        if not corrections:
            return read_specimens(settings)
        table = read_table(settings.path, settings)
        return with_corrections(table, settings, corrections)

    if measured:
        table, findings = photo_specimens.measured_table(measured, settings)
    else:
        table, findings = photo_specimens.stand_in_table(settings)
    excluded = settings.exclude
    settings = photo_specimens.settings_for(table, settings)
    specimens = (
        with_corrections(table, settings, corrections, is_noise=not measured)
        if corrections
        else prepare(table, settings)
    )
    findings += specimens.profile.findings
    reasons = dict.fromkeys(set(settings.exclude) - set(excluded), "metadata")
    reasons[photo_specimens.ID] = "the photo, and a number if it has several specimens"
    columns = [
        column.model_copy(update={"reason": reasons.get(column.name, column.reason)})
        for column in specimens.profile.columns
    ]
    own = {"findings": findings, "columns": columns, "form": photo_specimens.FORM}
    profile = specimens.profile.model_copy(update=own)
    return replace(specimens, profile=profile)


def foresee_photos(settings: DataSettings, corrections: Sequence[str]) -> Profile:
    """Return what planning can know of photos without reading a pixel."""
    return read(settings, corrections).profile
