"""The ways to select variables, by name; modules are named so as to load lazily."""

from importlib import import_module
from typing import cast

from kotilo.errors import UserError, nearest
from kotilo.selection.contract import SelectionModule

SELECTIONS = {
    "stepwise_logit": "kotilo.selection.stepwise_logit",
    "stepwise_lda": "kotilo.selection.stepwise_lda",
    "stepwise_qda": "kotilo.selection.stepwise_qda",
}


def module_name(name: str) -> str:
    """Return the module that provides the selection."""
    if name not in SELECTIONS:
        raise UserError(f"There is no selection {name!r}. {nearest(name, SELECTIONS)}")
    return SELECTIONS[name]


def load(name: str) -> SelectionModule:
    """Import the selection's module."""
    return cast(SelectionModule, import_module(module_name(name)))
