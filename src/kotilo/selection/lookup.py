"""Finding the module of a selection that the plan has found in the registry."""

from importlib import import_module
from typing import cast

from kotilo.selection.contract import SelectionModule


def module_name(name: str) -> str:
    return f"kotilo.selection.{name}"


def load(name: str) -> SelectionModule:
    return cast(SelectionModule, import_module(module_name(name)))
