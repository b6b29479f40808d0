"""Decode a photo to upright 8-bit pixels."""

import re
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import simplejpeg
from PIL import Image, ImageOps, UnidentifiedImageError

from kotilo.data.photos.listing import PHONE_SUFFIXES
from kotilo.data.photos.settings import PhotoSettings

# photos.max_megapixels takes the place of Pillow's limit.
Image.MAX_IMAGE_PIXELS = None

BEHIND_TRANSPARENCY = {"dark": "white", "bright": "black", "auto": "gray"}
# Some cameras pad a whole picture with a few bytes, which libjpeg calls corrupt too.
LOST_DATA = re.compile(r"Corrupt JPEG data: (?!\d\d? extraneous)")


class PhotoError(Exception):
    """Why one photo gives no specimen, in words that follow its name."""


@dataclass(frozen=True)
class Pixels:
    """A decoded photo."""

    values: np.ndarray
    """uint8: rows by columns, by red, green and blue unless the file is grey."""
    bits: int = 0
    """The bits that the brightest pixel of a 16-bit file needs; else 0."""
    more_pages: bool = False


def read(path: Path, settings: PhotoSettings, at_least: int | None = None) -> Pixels:
    """Decode a photo. With `at_least`, a JPEG may shrink to that size, for speed.

    A fault of the content is a PhotoError, and one of the disk an OSError.
    """
    with path.open("rb") as stream:
        try:
            image = Image.open(stream)
            megapixels = image.width * image.height / 1e6
            if megapixels > settings.max_megapixels:
                raise PhotoError(
                    f"too large: {megapixels:.4g} megapixels, and "
                    f"photos.max_megapixels is {settings.max_megapixels:g}"
                )
            more_pages = image.format == "TIFF" and getattr(image, "is_animated", False)
            if at_least:
                image.draft(None, (at_least, at_least))
            elif image.format in ("JPEG", "MPO"):
                _check_jpeg(path)
            ImageOps.exif_transpose(image, in_place=True)
            return Pixels(*_eight_bits(image, settings), more_pages)
        except UnidentifiedImageError as error:
            if path.suffix.lower() in PHONE_SUFFIXES:
                raise PhotoError("unreadable: HEIC; save it as JPEG") from error
            raise PhotoError("damaged: not a picture that can be read") from error
        except (PhotoError, MemoryError):
            raise
        except Exception as error:  # Decoders raise many kinds on damaged bytes.
            if isinstance(error, OSError) and error.errno:
                raise
            raise PhotoError(f"damaged: {error}") from error


def to_gray(values: np.ndarray) -> np.ndarray:
    """Return the rounded, unweighted mean of the channels, as ImageJ does."""
    if values.ndim == 2:
        return values
    return cv2.transform(values, np.full((1, 3), 1 / 3))


def _check_jpeg(path: Path) -> None:
    """Pillow fills a JPEG's lost parts with grey or stripes, and says nothing."""
    try:
        simplejpeg.decode_jpeg(path.read_bytes(), "GRAY", min_height=1, min_width=1)
    except ValueError as error:
        if LOST_DATA.match(str(error)):
            raise PhotoError("damaged: part of the picture is lost") from error


def _eight_bits(image: Image.Image, settings: PhotoSettings) -> tuple[np.ndarray, int]:
    if image.mode == "F" or image.mode.startswith("I"):
        values = np.asarray(image)
        if image.mode == "F" or values.min() < 0 or values.max() > 65535:
            raise PhotoError("unsupported: 32-bit or signed pixels; save as 16-bit")
        # One scale for the set: stretching each photo would erase its brightness.
        depth = 16 if settings.bit_depth == "auto" else settings.bit_depth
        scaled = np.minimum(values >> (depth - 8), 255).astype(np.uint8)
        return scaled, max(8, int(values.max()).bit_length())
    if image.has_transparency_data:
        behind = Image.new("RGBA", image.size, BEHIND_TRANSPARENCY[settings.polarity])
        image = Image.alpha_composite(behind, image.convert("RGBA"))
    if image.mode not in ("L", "RGB"):
        image = image.convert("RGB")
    return np.asarray(image), 0
