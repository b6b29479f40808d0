"""Finding a user's own classifier, whose module lies beside the study."""

import json
import os
import sys
from pathlib import Path

FOLDERS = "KOTILO_STUDY_FOLDERS"


def look_in(folder: Path) -> None:
    """Have this process, and those that it starts, import from the folder too."""
    os.environ[FOLDERS] = json.dumps([str(folder.resolve()), *_folders()[:1]])
    extend_path()


def extend_path() -> None:
    # Last, so that a file such as random.py hides no library.
    sys.path.extend(folder for folder in _folders() if folder not in sys.path)


def _folders() -> list[str]:
    return list(json.loads(os.environ.get(FOLDERS, "[]")))
