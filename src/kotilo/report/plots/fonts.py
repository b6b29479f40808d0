"""Fonts for users' names: matplotlib's own, and installed ones for what it lacks."""

from contextlib import suppress
from functools import cache

from matplotlib import font_manager, rcParams
from matplotlib.figure import Figure
from matplotlib.font_manager import FontEntry
from matplotlib.ft2font import FT2Font
from matplotlib.text import Text

USUAL = "DejaVu Sans"


def families(text: str) -> list[str]:
    """Return the families that draw `text`, in the order in which to try them."""
    fonts = _borrowed(text)
    for font in fonts:
        _register(font.fname)
    return [USUAL, *(font.name for font in fonts)]


def borrow_for(figure: Figure) -> None:
    """Give each text the fonts that it needs. Call it inside `styled`."""
    for words in figure.findobj(Text):
        if len(needed := families(words.get_text())) > 1:
            words.set_fontfamily(needed)
            # As Type 42, a font with PostScript outlines makes a faulty PDF.
            rcParams["pdf.fonttype"] = 3


def undrawable(text: str) -> str:
    """Return the characters that no installed font has."""
    return "".join(c for c in _unusual(text) if _font_with(c) is None)


def file_for(text: str, italic: bool = False) -> str:
    """Return the one font with most of the characters, for Pillow, which takes one."""
    look = font_manager.FontProperties(
        family=USUAL, style="italic" if italic else "normal"
    )
    files = [
        str(font_manager.findfont(look)),
        *(font.fname for font in _borrowed(text)),
    ]
    return max(files, key=lambda file: sum(_has(file, c) for c in text))


def installed_for(text: str) -> str:
    """Return the installed family with most of the characters, for LaTeX."""
    letters = {*text, "a", "0"}
    best = max(
        _installed(), key=lambda f: sum(_has(f.fname, c) for c in letters), default=None
    )
    return best.name if best else USUAL


def _borrowed(text: str) -> list[FontEntry]:
    return list(dict.fromkeys(filter(None, map(_font_with, _unusual(text)))))


def _unusual(text: str) -> list[str]:
    if text.isascii():
        return []
    usual = str(font_manager.findfont(USUAL))
    return [c for c in dict.fromkeys(text) if c.isprintable() and not _has(usual, c)]


@cache
def _font_with(character: str) -> FontEntry | None:
    return next((font for font in _installed() if _has(font.fname, character)), None)


@cache
def _has(file: str, character: str) -> bool:
    return bool(font_manager.get_font(file).get_char_index(ord(character)))


@cache
def _installed() -> list[FontEntry]:
    """List fonts anew, since matplotlib's own list misses those installed after it."""
    fonts = []
    for file in font_manager.findSystemFonts():
        # Damaged files, and fonts of bitmaps.
        with suppress(OSError, RuntimeError):
            fonts.append(font_manager.ttfFontProperty(FT2Font(file)))
    return sorted(
        # macOS has a font with a box for every character.
        (font for font in fonts if "lastresort" not in font.fname.lower()),
        key=lambda font: (
            (font.style, font.weight) != ("normal", 400),
            "Serif" in font.name or "Mono" in font.name,
            font.fname,
        ),
    )


@cache
def _register(file: str) -> None:
    font_manager.fontManager.addfont(file)
