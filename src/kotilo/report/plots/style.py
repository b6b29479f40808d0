"""The one look of every figure. Lengths are in points."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, Literal

import matplotlib.style

from kotilo.report.text import Words, as_text
from kotilo.study.report_settings import ReportSettings

WIDTH = 450
"""The text width of an A4 page with 25 mm margins."""
FONT = 8.0
INK, GREY, FAINT = "#222222", "#6b6b6b", "#e4e4e4"
BLUE, ORANGE = "#0b5c99", "#e69f00"

# Mostly Okabe and Ito's and Paul Tol's colours, dark and light in turn. The three
# lengths share no factor, so 154 names differ in colour or marker.
_COLOURS = (
    *(BLUE, ORANGE, "#117733", "#cc79a7", "#222222"),
    *("#56b4e9", "#882255", "#44aa99", "#d55e00", "#999999"),
    *("#332288", "#999933", "#aa4499", "#661100"),
)
_MARKERS = "os^DvPX<*>p"
_LINES = ("-", "--", "-.")

_RC = {
    "font.size": FONT,
    "axes.titlesize": FONT,
    "figure.labelsize": FONT,
    "text.parse_math": False,
    # Unhinted text is as wide in a PDF as in the PNG that it was laid out for.
    "text.hinting": "no_hinting",
    "text.color": INK,
    "axes.labelcolor": INK,
    "axes.edgecolor": GREY,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    # A given place spares matplotlib measuring every tick to find one.
    "axes.titley": 1.0,
    "grid.color": FAINT,
    "grid.linewidth": 0.5,
    **{f"{axis}tick.color": GREY for axis in "xy"},
    **{f"{axis}tick.labelcolor": INK for axis in "xy"},
    **{f"{axis}tick.major.size": 2.5 for axis in "xy"},
    **{f"{axis}tick.major.width": 0.6 for axis in "xy"},
    "lines.linewidth": 1.3,
    "lines.markersize": 4.5,
    "legend.frameon": False,
    "legend.columnspacing": 1.5,
    "legend.handletextpad": 0.5,
    "figure.constrained_layout.w_pad": 0.06,
    "figure.constrained_layout.h_pad": 0.06,
    # Publishers refuse the default Type 3 fonts.
    "pdf.fonttype": 42,
    "svg.hashsalt": "kotilo",
}

_settings: ContextVar[ReportSettings] = ContextVar("report_settings")


@contextmanager
def styled(settings: ReportSettings) -> Iterator[None]:
    """Draw and save figures inside this. A user's matplotlibrc has no say."""
    token = _settings.set(settings)
    try:
        with matplotlib.style.context(["default", _RC, {"figure.dpi": settings.dpi}]):
            yield
    finally:
        _settings.reset(token)


def current() -> ReportSettings:
    return _settings.get(None) or ReportSettings()


def shown(words: Words) -> str:
    return as_text(words).plain(current().decimal_mark)


def class_slant() -> Literal["italic", "normal"]:
    return "italic" if current().italic_classes else "normal"


class Palette:
    """A colour, marker and line per name. Make one for classes, one for methods."""

    def __init__(self, names: Iterable[object]) -> None:
        self.names = tuple(dict.fromkeys(map(str, names)))
        self._places = {name: place for place, name in enumerate(self.names)}

    def colour(self, name: object) -> str:
        return _COLOURS[self._places[str(name)] % len(_COLOURS)]

    def point(self, name: object, **changes: Any) -> dict[str, Any]:
        """Return `plot`'s arguments for unjoined markers."""
        return self.line(name) | {"linestyle": "none"} | changes

    def line(self, name: object) -> dict[str, Any]:
        place = self._places[str(name)]
        return {
            "color": self.colour(name),
            "marker": _MARKERS[place % len(_MARKERS)],
            "linestyle": _LINES[place % len(_LINES)],
        }


def line_of(palette: Palette | None, name: object) -> dict[str, Any]:
    """Return a name's look, or the plain one if there is no palette."""
    return palette.line(name) if palette else Palette([name]).line(name)
