"""Compare classifiers on measured specimens, and name the rest."""

from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from kotilo.identify.classifier import SavedClassifier


def load(path: str | Path) -> "SavedClassifier":
    """Open a model.kotilo as a scikit-learn classifier, running no code from it."""
    # Imported here, or every command and job would wait for scikit-learn.
    from kotilo.identify.classifier import SavedClassifier
    from kotilo.model import model_file

    return SavedClassifier(model_file.load(path))
