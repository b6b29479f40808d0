"""Turning faults in settings into facts that name the key and the way out."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from kotilo.core.errors import UserError, nearest
from kotilo.core.facts import Fact
from kotilo.core.settings import SettingName
from kotilo.study.codes import BadValue, StudyFault, ValueKind

M = TypeVar("M", bound=BaseModel)

BOUNDS = {
    "greater_than_equal": BadValue.BELOW_LEAST,
    "less_than_equal": BadValue.ABOVE_MOST,
    "greater_than": BadValue.NOT_ABOVE,
    "less_than": BadValue.NOT_BELOW,
}
KINDS = {
    "int": ValueKind.WHOLE_NUMBER,
    "float": ValueKind.NUMBER,
    "finite": ValueKind.FINITE_NUMBER,
    "bool": ValueKind.TRUE_OR_FALSE,
    "string": ValueKind.TEXT,
    **dict.fromkeys(("list", "tuple"), ValueKind.LIST),
    **dict.fromkeys(("dict", "model"), ValueKind.SECTION),
}


@contextmanager
def blaming(place: str | Path | None) -> Iterator[None]:
    """Put a file's or setting's name before any fault that is found within."""
    try:
        yield
    except UserError as error:
        if not place:
            raise
        raise UserError(StudyFault.AT(place=place, fault=error)) from None


def validate(model: type[M], given: Any, place: str = "") -> M:
    """Return the settings, or raise a UserError with a line per faulty key."""
    try:
        return model.model_validate(given)
    except ValidationError as error:
        faults: dict[str, list[ErrorDetails]] = {}
        for fault in error.errors():
            if (
                fault.get("ctx") == {"expected": "False"}
                and type(fault["input"]) is dict
            ):
                continue  # A section that could also be `false` has its own fault.
            key = ".".join(filter(None, [place, *_keys(fault, given)]))
            faults.setdefault(key, []).append(fault)
        lines = dict.fromkeys(_explain(key, each) for key, each in faults.items())
        raise UserError(StudyFault.SEVERAL(faults=lines)) from None


def _keys(fault: ErrorDetails, given: Any) -> list[str]:
    """Return the fault's place, less the names that pydantic gives to union members."""
    keys = []
    for place, part in enumerate(fault["loc"], start=1):
        if isinstance(given, dict) and part in given:
            given = given[part]
        elif fault["type"] != "missing" or place < len(fault["loc"]):
            continue
        keys.append(str(part))
    return keys


def _explain(key: str, faults: list[ErrorDetails]) -> Fact:
    if faults[0]["type"] == "missing":
        return StudyFault.MISSING(key=key)
    if faults[0]["type"] == "invalid_key":
        key = key.rpartition(".")[0]
    return StudyFault.AT(place=key or StudyFault.WHOLE_STUDY, fault=_fault(faults))


def _fault(faults: list[ErrorDetails]) -> Fact:
    """Explain one value, which has a fault for each type that it might have had."""
    choices, kinds = [], []
    for fault in faults:
        kind, value, context = fault["type"], fault["input"], fault.get("ctx", {})
        if kind == "value_error":
            return context["error"].fact
        if kind == "invalid_key":
            return BadValue.COMMA(advice=SettingName.COMMAS)
        if kind == "float_parsing" and re.fullmatch(r"\d+(\.\d+)? ?%", value):
            return BadValue.PERCENT(value=value, share=float(value[:-1]) / 100)
        if kind == "string_type" and isinstance(value, bool):
            return BadValue.UNQUOTED()
        if kind in BOUNDS:
            (limit,) = context.values()
            is_share = kind.startswith("less") and type(value) in (int, float)
            if is_share and 5 <= value <= 100 * limit <= 100:
                return BadValue.PER_HUNDRED(value=value, share=value / 100)
            return BOUNDS[kind](value=repr(value), limit=limit)
        if kind == "literal_error":
            choices += re.findall(r"'(.*?)'", context["expected"])
        elif (wanted := KINDS.get(kind.partition("_")[0])) and "_too_" not in kind:
            kinds.append(wanted)
    value, kinds = faults[0]["input"], list(dict.fromkeys(kinds))
    if choices:
        advice, kinds = nearest(str(value), choices), kinds or [ValueKind.CHOICE]
        return BadValue.WRONG_CHOICE(value=repr(value), kinds=kinds, advice=advice)
    if kinds:
        return BadValue.WRONG_KIND(value=repr(value), kinds=kinds)
    return BadValue.OTHER(value=repr(value), cause=faults[0]["msg"])
