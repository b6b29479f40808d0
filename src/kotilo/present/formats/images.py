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

from kotilo.present.figures.canvas import lay_out
from kotilo.present.figures.style import USUAL_DPI, Asked, dpi, styled
from kotilo.study.report_settings import ReportSettings

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_PREVIEW_WIDTH = 1400
_WEBP_LIMIT = 16_000
_PNG_HEADER = 33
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
    with styled(settings) as asked:
        image = draw().convert("RGB")
    resolution = image.info.get("dpi", [USUAL_DPI])[0]
    return _png(np.asarray(image), resolution, is_photo=True), asked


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


def _png(pixels: np.ndarray, per_inch: int, is_photo: bool = False) -> bytes:
    """Pillow tries every filter on each row, and so takes several times as long."""
    from imagecodecs import PNG, png_encode

    png = png_encode(
        np.ascontiguousarray(pixels),
        level=3,
        filter=PNG.FILTER.PAETH if is_photo else PNG.FILTER.NONE,
        strategy=PNG.STRATEGY.RLE if is_photo else None,
    )
    # The library has no word for the resolution, by which Word sizes a figure.
    per_metre = round(per_inch / 0.0254)
    chunk = b"pHYs" + struct.pack(">2IB", per_metre, per_metre, 1)
    framed = struct.pack(">I13sI", 9, chunk, zlib.crc32(chunk))
    return bytes(png[:_PNG_HEADER] + framed + png[_PNG_HEADER:])
