"""Figures and pictures as files.

A figure is drawn once, as a PDF. Its PNG and its preview are that PDF's pixels, which
take a quarter of the time of drawing it again.
"""

import struct
import zlib
from collections.abc import Callable
from functools import lru_cache
from io import BytesIO
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image

from kotilo.report.plots.canvas import lay_out
from kotilo.report.plots.style import USUAL_DPI, Asked, dpi, styled
from kotilo.study.report_settings import ReportSettings

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_PREVIEW_WIDTH = 1400
_WEBP_LIMIT = 16_000
_UNDATED = {"pdf": {"CreationDate": None}, "svg": {"Date": None}}


def figure(
    draw: "Callable[[], Figure]", suffix: str, settings: ReportSettings
) -> tuple[bytes, Asked]:
    file = BytesIO()
    with styled(settings) as asked:
        drawn = lay_out(draw())
        parts = [part for axes in drawn.axes for part in axes.get_children()]
        has_pixels = any(part.get_rasterized() for part in parts)
        resolution = dpi() if has_pixels else USUAL_DPI
        drawn.savefig(file, format=suffix, dpi=resolution, metadata=_UNDATED[suffix])
    return file.getvalue(), asked


def figure_png(pdf: bytes, settings: ReportSettings) -> tuple[bytes, Asked]:
    return _png(_pixels(pdf, settings.dpi), settings.dpi), {"dpi": settings.dpi}


def figure_preview(pdf: bytes, _: ReportSettings) -> tuple[bytes, Asked]:
    return _preview(Image.fromarray(_pixels(pdf, USUAL_DPI))), {}


def picture(
    draw: Callable[[], Image.Image], source: str, settings: ReportSettings
) -> tuple[bytes, Asked]:
    """`source` is here to be part of the file's key."""
    file = BytesIO()
    with styled(settings) as asked:
        image = draw().convert("RGB")
    resolution = image.info.get("dpi", (USUAL_DPI, USUAL_DPI))
    image.save(file, "png", dpi=resolution, compress_level=4)
    return file.getvalue(), asked


def picture_preview(png: bytes, _: ReportSettings) -> tuple[bytes, Asked]:
    return _preview(Image.open(BytesIO(png))), {}


def _preview(image: Image.Image) -> bytes:
    file = BytesIO()
    image.thumbnail((_PREVIEW_WIDTH, _WEBP_LIMIT))
    image.save(file, "webp", quality=80, method=0)
    return file.getvalue()


@lru_cache(maxsize=1)
def _pixels(pdf: bytes, per_inch: int) -> np.ndarray:
    from pypdfium2 import PdfDocument

    with PdfDocument(pdf) as document:
        return document[0].render(per_inch / 72, rev_byteorder=True).to_numpy()


def _png(pixels: np.ndarray, per_inch: int) -> bytes:
    """Pillow filters each row, which takes ten times as long and shrinks no plot."""
    from imagecodecs import zlibng_encode

    height, width, _ = pixels.shape
    # A zero before a row says that it is not filtered.
    rows = np.pad(pixels.reshape(height, -1), ((0, 0), (1, 0)))
    per_metre = round(per_inch / 0.0254)
    chunks = [
        b"IHDR" + struct.pack(">2I5B", width, height, 8, 2, 0, 0, 0),  # 8-bit RGB
        b"pHYs" + struct.pack(">2IB", per_metre, per_metre, 1),
        b"IDAT" + zlibng_encode(rows.tobytes(), level=3),
        b"IEND",
    ]
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
        for chunk in chunks
    )
