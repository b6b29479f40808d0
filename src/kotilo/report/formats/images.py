"""Draw a figure once, and save it in every format."""

from dataclasses import dataclass
from io import BytesIO
from pathlib import Path

import numpy as np
from fontTools.subset import Options
from matplotlib.backends.backend_agg import FigureCanvasAgg
from PIL import Image

from kotilo.report.items import Figure, Picture
from kotilo.report.names import Entry
from kotilo.report.plots.canvas import lay_out
from kotilo.report.plots.style import styled
from kotilo.study.report_settings import ReportSettings

_PREVIEW_WIDTH = 1400
_WEBP_LIMIT = 16_000

# A PDF places each glyph itself, and trimming a font's layout tables for it would take
# a third of a figure's time. Should fontTools rename this list, only time is lost.
Options._drop_tables_default = [*Options().drop_tables, "GDEF", "GPOS", "GSUB", "MATH"]


@dataclass(frozen=True)
class Drawing:
    suffixes: list[str]
    preview: bytes
    """A WebP image for the page; empty if the item is only linked."""
    size: tuple[int, int]
    """On the page, in CSS pixels."""


def write(entry: Entry, settings: ReportSettings, folder: Path) -> Drawing:
    item, png = entry.item, folder / entry.path("png")
    png.parent.mkdir(parents=True, exist_ok=True)
    with styled(settings):
        if isinstance(item, Figure):
            figure = lay_out(item.draw())
            canvas = FigureCanvasAgg(figure)
            canvas.draw()
            image = Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")
            undated = {"pdf": {"CreationDate": None}, "svg": {"Date": None}}
            suffixes = ["pdf", "png", "svg"] if settings.svg else ["pdf", "png"]
            for suffix in (suffix for suffix in suffixes if suffix in undated):
                figure.savefig(folder / entry.path(suffix), metadata=undated[suffix])
            # A little over life size, since screens are read from farther away.
            scale = 120 / settings.dpi
        else:
            assert isinstance(item, Picture)
            image, suffixes = item.image().convert("RGB"), ["png"]
            scale = min(1, 750 / image.width)
    image.save(png, dpi=(settings.dpi, settings.dpi), compress_level=4)
    size = round(image.width * scale), round(image.height * scale)
    preview = BytesIO()
    if item.place != "linked":
        image.thumbnail((_PREVIEW_WIDTH, _WEBP_LIMIT))
        image.save(preview, "webp", quality=80, method=1)
    return Drawing(suffixes, preview.getvalue(), size)
