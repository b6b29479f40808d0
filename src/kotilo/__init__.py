"""Compare classifiers on measured specimens, and name the rest."""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from kotilo.identify.classifier import SavedClassifier


def load(path: str | Path) -> "SavedClassifier":
    """Open a model.kotilo as a scikit-learn classifier, running no code from it."""
    # By name: every command would wait for it, and every step's key would cover it.
    return import_module("kotilo.identify.classifier").load(path)
