"""`kotilo measure`: a folder of photos into a table."""

from argparse import Namespace
from pathlib import Path
from typing import Any

from kotilo.commands import output
from kotilo.commands.options import put, put_assignments
from kotilo.cores import usable_cores
from kotilo.data.photos.measure import measure_folder
from kotilo.data.photos.settings import PhotoSettings
from kotilo.errors import UserError
from kotilo.results_folder import ResultsFolder
from kotilo.validation import validate

MOST_NAMED = 20


def main(options: Namespace) -> int:
    target = output.checked_target(options)
    config: dict[str, Any] = {"photos": {}}
    if options.threshold:
        put(config, "photos.threshold", options.threshold.lower())
    put_assignments(config, options.set)
    if others := set(config) - {"photos"}:
        raise UserError(f"--set {min(others)}: only keys under `photos.` apply here.")
    settings = validate(PhotoSettings, config["photos"], "photos")
    if options.sheets:
        # Marked as kotilo's, so that the sheets are never measured as photos.
        ResultsFolder(Path(options.sheets), option="--sheets").claim()

    cores = options.cores or usable_cores()
    measured = measure_folder(options.photos, settings, threads=cores)
    problems, outlines = measured.problems, measured.outlines
    for row in problems.head(MOST_NAMED).itertuples():
        print(f"{row.file}: {row.reason}")
    if outlines.empty:
        raise UserError(f"No photo in {options.photos} could be measured.")
    output.write(target, [measured.table])
    print(
        f"Measured {len(outlines):,} specimens in {outlines['file'].nunique():,} "
        f"photos: {target}\nDoubtful outlines: {(outlines['doubt'] != '').sum():,}. "
        f"Photos that could not be measured: {len(problems):,}."
    )
    if options.sheets:
        from kotilo.report.contact_sheet import contact_sheets

        pages = contact_sheets(options.photos, outlines, measured.settings)
        for number, page in enumerate(pages, start=1):
            page.save(Path(options.sheets) / f"sheet-{number:02}.png")
        print(f"Contact sheets, the doubtful first: {options.sheets}")
    return 0
