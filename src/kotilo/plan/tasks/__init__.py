"""What each script is told. A file per stage, as a key covers all that is imported."""

from collections.abc import Iterable
from typing import Any, ClassVar

from pydantic import BaseModel


class Task(BaseModel, frozen=True, extra="forbid", defer_build=True):
    rule: ClassVar[str]

    def keyed(self) -> Any:
        """Return what decides the result: all, but where a file happens to be."""
        return self.model_dump(mode="json")

    def modules(self) -> Iterable[str]:
        """Return the modules that the script loads by name, for its key to cover."""
        return ()
