"""What the page is opened on: a predictions file, `label`'s file or a study."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, Literal

import numpy as np
import pandas as pd

from kotilo.core.errors import UserError
from kotilo.core.facts import Fact
from kotilo.names.names import Names
from kotilo.names.record import Record
from kotilo.photos.codes import Photos
from kotilo.photos.settings import PhotoSettings
from kotilo.present.messages.review import Page
from kotilo.review.pictures import Pictures
from kotilo.review.space import Space
from kotilo.specimens.photo_findings import lessons
from kotilo.survey.predicted import Predictions
from kotilo.survey.samples import Effort

if TYPE_CHECKING:
    from kotilo.review.session import Session

MOST_SPECIMENS = 200_000
Kind = Literal["predictions", "label", "study"]


@dataclass(frozen=True)
class Said:
    """A model's names, row for row with a batch."""

    predictions: Predictions
    at: str | None = ""
    """The time whose names its classes have, or None if they have today's."""

    def renamed(self, names: Names) -> Predictions:
        if self.at is None:
            return self.predictions
        return self.predictions.renamed(partial(names.renamed, since=self.at))


@dataclass(frozen=True, eq=False)
class Batch:
    name: str
    rows: pd.DataFrame
    """Each specimen once: its `key`, `id` and `sample`. Training specimens also have a
    `label`, and what the models take the doubtful ones for, as `taken_for`."""
    space: Callable[[], Space]
    recorded: Callable[[Names], Said | None]
    """Gives the model's names with their draw, as far as the record has extended it."""
    pictures: Pictures | None = None
    has_model: bool = True
    """Without one, the person's names teach the page's own learner."""
    can_draw: bool = True
    counts_by_sample: bool = True
    efforts: Mapping[str, Effort] = field(default_factory=dict)
    draws_under: str = ""
    """The `batch` of its draws' entries."""
    as_written: Callable[[Predictions, np.ndarray], Predictions] = lambda said, _: said
    """Gives what its file keeps of the model's names, beside those of people."""

    def __post_init__(self) -> None:
        check_size(len(self.rows), self.name)


class Subject(ABC):
    """It gives the batches, and sees to it that their names reach the user's files."""

    kind: ClassVar[Kind]

    def __init__(self, path: Path, record: Record) -> None:
        self.path, self.record = path, record
        self.notes: list[Fact] = []
        """What was guessed or left out in opening it."""
        self.merged: Mapping[str, Sequence[str]] = {}
        self.is_remeasured = True
        """Whether `refresh` takes in mended outlines. If not, `remeasuring` does."""

    @abstractmethod
    def batch_names(self) -> list[str]: ...

    @abstractmethod
    def batch(self, name: str, session: "Session", who: str) -> Batch: ...

    @abstractmethod
    def next_command(self) -> list[str]: ...

    def first_batch(self, names: Names) -> str:
        return self.batch_names()[0]

    def unfinished(self, names: Names) -> list[str]:
        """Return the batches that are known to have work left, without opening any."""
        return []

    def named(self, session: "Session") -> tuple[int, Path]:
        """Return how many specimens people have named, and the file that says so."""
        return int((session.work().names != "").sum()), self.path

    def refresh(self, session: "Session") -> None:  # noqa: B027
        """Measure, and name by the model, what has changed since it was opened."""

    def note_lessons(self, settings: PhotoSettings) -> None:
        """Say what mended outlines have taught, in place of what they had."""
        others = [note for note in self.notes if note.code != Photos.TAUGHT]
        self.notes = [*others, *(each.fact for each in lessons(settings))]

    def remeasuring(self) -> list[str]:
        return []

    def take_in(self, session: "Session") -> None:  # noqa: B027
        """Record the names that were typed into the user's file."""

    def reconcile(self, session: "Session") -> None:  # noqa: B027
        """Take in the edits made to the user's file, and write the names into it."""

    def is_written(self, session: "Session") -> bool:
        return True


def check_size(specimens: int, source: str) -> None:
    if specimens > MOST_SPECIMENS:
        raise UserError(Page.TOO_MANY(source=source, n=specimens, most=MOST_SPECIMENS))
