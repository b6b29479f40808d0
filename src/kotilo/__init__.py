"""Compare classifiers on measured specimens, and name the rest."""

from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from kotilo.identify.classifier import Classifier


def load(path: str | Path) -> "Classifier":
    """Open a model.kotilo as a scikit-learn classifier, running no code from it."""
    # Imported here, or every command and job would wait for scikit-learn.
    from kotilo.identify import model_file
    from kotilo.identify.classifier import Classifier

    return Classifier(model_file.load(path))
