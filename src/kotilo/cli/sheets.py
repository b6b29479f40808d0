"""The option --sheets: contact sheets of a folder of photos."""

from pathlib import Path
from typing import TYPE_CHECKING

from kotilo.store.results_folder import ResultsFolder

if TYPE_CHECKING:
    from kotilo.data.photos.measure import Measurements


def claim(folder: str | None) -> None:
    """Mark the folder as kotilo's, so that the sheets are never measured as photos."""
    if folder:
        ResultsFolder(Path(folder), option="--sheets").claim()


def draw(folder: str | None, photos: str, measured: "Measurements") -> None:
    if not folder:
        return
    from kotilo.report.contact_sheet import contact_sheets

    for earlier in Path(folder).glob("sheet-[0-9][0-9].png"):
        earlier.unlink()
    pages = contact_sheets(photos, measured.outlines, measured.settings)
    for number, page in enumerate(pages, start=1):
        page.save(Path(folder) / f"sheet-{number:02}.png")
    print(f"Contact sheets, the doubtful first: {folder}")
