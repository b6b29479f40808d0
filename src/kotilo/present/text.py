"""Words in the user's language, kept apart from any format's markup.

    text("Use {best:strong}: it errs on {hard:class}.", best="lda", hard=["a", "b"])

reads "Use lda: it errs on a and b." A template is a whole message with named values, so
that it can be translated. A user's text goes in as a value, never into the template.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from numbers import Integral, Real
from string import Formatter
from typing import Any, Literal

from kotilo.present.language import N_, Message, translated

MISSING = "–"
LONGEST_QUOTE = 60
_BETWEEN = {"semicolons": "; ", "commas": ", ", "sentences": " ", "lines": "\n"}
_LAST = {"and": N_("{others} and {last}"), "or": N_("{others} or {last}")}


@dataclass(frozen=True)
class TextRun:
    """A stretch of text in one style. Only a number follows the decimal mark."""

    content: str
    kind: Literal["plain", "number", "class", "code", "comma"] = "plain"
    strong: bool = False

    def shown(self, decimal_mark: str) -> str:
        if self.kind == "comma" and decimal_mark == ",":
            return "; "
        if self.kind != "number":
            return self.content
        # A thousands comma would read as a decimal comma.
        marks = {"-": "−", ",": "\xa0", ".": decimal_mark}
        return self.content.translate(str.maketrans(marks))


@dataclass(frozen=True)
class Text:
    """A phrase or, as a block of a section, a paragraph. Join them with `+`."""

    runs: tuple[TextRun, ...] = ()

    def __add__(self, other: "Words") -> "Text":
        return Text(self.runs + as_text(other).runs)

    def __radd__(self, other: str) -> "Text":
        return as_text(other) + self

    def __bool__(self) -> bool:
        return any(run.content for run in self.runs)

    def __str__(self) -> str:
        """For a terminal: numbers are as Python writes them, and can be typed back."""
        return "".join(run.content for run in self.runs)

    def plain(self, decimal_mark: str = ".") -> str:
        """For the report: numbers are typeset."""
        return "".join(run.shown(decimal_mark) for run in self.runs)


Words = str | Text
"""A plain string is shown exactly as it is."""


def text(template: Message, /, **named: Any) -> Text:
    """Translate a template, and fill it in as `str.format` does.

    A number takes Python's formats (`.3f`, `.1%`) or `p` for a p-value. Anything takes
    `class`, `code`, `quote` and `strong`, and formats combine, as in `strong .1%`. A
    list becomes "a, b and c", each entry in the given format, unless that includes
    `or`, `commas`, `semicolons`, `sentences` or `lines`. A translation may add `bare`,
    which drops a per cent sign, as in "1–3 %".
    """
    formatter, result = Formatter(), Text()
    words = translated(template, named["n"] if isinstance(template, tuple) else 1)
    for literal, field, spec, _ in formatter.parse(words):
        result += literal
        if field is None:
            continue
        value, _ = formatter.get_field(field, (), named)
        result += formatted(value, *(spec or "").split())
    return result


def ntext(singular: str, plural: str, /, *, n: int, **named: Any) -> Text:
    return text((singular, plural), n=n, **named)


def as_text(words: Words) -> Text:
    if isinstance(words, Text):
        return words
    return Text((TextRun(str(words)),) if words != "" else ())


def class_name(name: object) -> Text:
    return Text((TextRun(str(name), "class"),))


def strong(words: Words) -> Text:
    return Text(tuple(replace(run, strong=True) for run in as_text(words).runs))


def number(value: float, spec: str = "") -> Text:
    """Return a number, or a dash if it is missing."""
    if math.isnan(value):
        return as_text(MISSING)
    if math.isinf(value):
        content = "∞" if value > 0 else "-∞"
    elif spec == "p":
        content = "<0.001" if value < 0.001 else f"{value:.3f}"
    else:
        content = format(value, spec or ("d" if isinstance(value, Integral) else "g"))
        if not any(digit in content for digit in "123456789"):
            content = content.lstrip("+-")
        if content.endswith("%"):
            content = with_percent_sign(content[:-1])
    return Text((TextRun(content, "number"),))


def with_percent_sign(digits: str) -> str:
    """Some languages put a space before the sign."""
    return translated(N_("{number}%")).format(number=digits)


def interval(low: Words, high: Words) -> Text:
    """A language that puts a dash between the ends needs another mark beside a sign."""
    if any(sign in f"{low}{high}" for sign in ("-", "+", MISSING)):
        return text("{signed} to {high}", signed=low, high=high)
    return text("{low} to {high}", low=low, high=high)


def joined(parts: Iterable[Words], between: str = " ") -> Text:
    """Join phrases, skipping empty ones. Decimal commas are listed with semicolons."""
    texts, gap = [as_text(part) for part in parts if part], as_text(between)
    ends = (each.runs[-1] for each in texts)
    if between == ", " and any(r.kind == "number" and "." in r.content for r in ends):
        gap = Text((TextRun(between, "comma"),))
    pieces = [piece for each in texts for piece in (gap, each)][1:]
    return Text(tuple(run for piece in pieces for run in piece.runs))


def formatted(value: Any, *specs: str) -> Text:
    """Return a value as a template's field with these formats shows it."""
    if isinstance(value, Iterable) and not isinstance(value, str):
        return _listed(value, specs)
    if "strong" in specs:
        return strong(formatted(value, *(spec for spec in specs if spec != "strong")))
    if "bare" in specs:
        runs = formatted(value, *(spec for spec in specs if spec != "bare")).runs
        sign = with_percent_sign("")
        return Text(
            tuple(replace(r, content=r.content.replace(sign, "")) for r in runs)
        )
    if isinstance(value, Text):
        return value
    if value is None:
        return as_text(MISSING)
    if specs == ("class",):
        return class_name(value)
    if specs == ("code",):
        return Text((TextRun(str(value), "code"),))
    if specs == ("quote",):
        is_long = isinstance(value, str) and len(value) > LONGEST_QUOTE
        return as_text(repr(value[: LONGEST_QUOTE - 3] + "..." if is_long else value))
    if isinstance(value, Real) and not isinstance(value, bool):
        return number(value, *specs)  # type: ignore[arg-type]
    if specs:
        raise ValueError(f"The format {' '.join(specs)!r} does not fit {value!r}.")
    return as_text(value)


def _listed(values: Iterable[Any], specs: tuple[str, ...]) -> Text:
    how = next((spec for spec in specs if spec in _BETWEEN or spec in _LAST), "and")
    own = [spec for spec in specs if spec != how]
    entries = list(filter(None, (formatted(value, *own) for value in values)))
    if how in _BETWEEN or len(entries) < 2:
        return joined(entries, _BETWEEN.get(how, ""))
    return text(_LAST[how], others=joined(entries[:-1], ", "), last=entries[-1])
