"""Finding a user's own classifier, whose module lies beside the study."""

import os
import sys
from pathlib import Path

FOLDER = "KOTILO_STUDY_FOLDER"


def look_in(folder: Path) -> None:
    """Have this process, and the jobs that it starts, import from the folder too."""
    os.environ[FOLDER] = str(folder.resolve())
    extend_path()


def extend_path() -> None:
    # Last, so that a file such as random.py hides no library.
    if (folder := os.environ.get(FOLDER)) and folder not in sys.path:
        sys.path.append(folder)
