"""The final model: a trained pipeline, and what is known of its errors."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel

from kotilo.core.text import caseless_key
from kotilo.experiment.pipeline import Pipeline
from kotilo.methods.shared.rowwise import decide
from kotilo.model.calibration import Calibration
from kotilo.model.novelty import Reference
from kotilo.photos.learned.names import count_learned
from kotilo.photos.measure.photo_set import PhotoSet
from kotilo.tables.arrangement import Arrangement

# A name that is more likely wrong than right is never accepted unseen.
LEAST_PROBABILITY = 0.5
# A threshold that does this much worse on other specimens has only met its aim by luck.
MOST_SHORTFALL = 0.02

Situation = Literal["new", "familiar"]
"""With groups, a `familiar` specimen is from a group that was in training."""


class Feature(BaseModel, frozen=True):
    name: str
    categories: list[str] | None = None


class Cutoff(BaseModel, frozen=True):
    """What accepting every name of at least this probability came to."""

    probability: float
    accepted: float
    accuracy: float
    """On specimens that had no say in the threshold, where `aim` is given."""
    accuracy_low: float
    """The lower end of the accuracy's 95% interval."""
    aim: float | None = None
    """The accuracy on the specimens that choose the threshold."""
    group_range: tuple[float, float] | None = None
    """The accuracies between which eight in ten groups lay."""

    def reaches(self, wanted: float) -> bool:
        aim = self.accuracy if self.aim is None else self.aim
        return aim >= wanted and self.accuracy >= wanted - MOST_SHORTFALL


class Assessment(BaseModel, frozen=True):
    """The model's record on held-out specimens of one situation."""

    folds: int
    repeats: int
    failed_fits: int
    error: float
    error_low: float
    error_high: float
    optimism: float | None = None
    """Added to the error, up to chance, as the same specimens chose the method."""
    class_errors: list[float | None]
    """None for a class of which no specimen could be judged."""
    strangeness_limit: float
    cutoffs: list[Cutoff]
    """By rising probability."""

    def cutoff(self, accuracy: float) -> Cutoff | None:
        """Return the most generous cutoff that reaches `accuracy`, if any does."""
        return next((each for each in self.cutoffs if each.reaches(accuracy)), None)


class Origin(BaseModel, frozen=True):
    """The labelled data, and how its columns were read."""

    source: str = ""
    sha256: str = ""
    label: str = ""
    id: str | None = None
    group: str | None = None
    groups: list[str] = []
    merge: dict[str, list[str]] = {}
    missing: list[str] = []
    unlabelled: list[str] = []
    arrangement: Arrangement = Arrangement()
    photos: dict[str, Any] | None = None
    photo_set: PhotoSet | None = None
    key_columns: list[str] = []
    """Of all the study's features, so that keys do not depend on a selection."""


class Card(BaseModel, frozen=True):
    """All that a model says of itself, apart from its arrays."""

    kotilo: str
    experiment: str
    recipe: dict[str, Any]
    seed: int
    data: Origin
    classes: list[str]
    specimens: list[int]
    usual: list[int] | None = None
    """The same less those picked for being hard, if any were."""
    features: list[Feature]
    accuracy: float
    assessments: dict[Situation, Assessment]

    @property
    def balanced(self) -> bool:
        """Whether the model decides as if the classes were equally common."""
        return bool(self.recipe.get("balanced"))

    @property
    def mix(self) -> list[int]:
        """The classes' sizes that its calibrated probabilities take for granted."""
        return self.usual or self.specimens

    @property
    def learned(self) -> int:
        """How many of the last features are learned ones."""
        return count_learned([feature.name for feature in self.features])

    @property
    def own_features(self) -> list[Feature]:
        """Those that are columns of their own in any table."""
        return self.features[: len(self.features) - self.learned]


@dataclass(frozen=True)
class Model:
    card: Card
    pipeline: Pipeline
    reference: Reference
    calibrations: dict[Situation, Calibration]
    network: Mapping[str, np.ndarray] | None = None
    """What gives new photos their learned features, if the model takes those."""

    def situations(self, groups: np.ndarray) -> dict[Situation, np.ndarray]:
        """Return which rows are in each situation, given their groups' names."""
        if "familiar" not in self.calibrations:
            return {"new": np.ones(len(groups), dtype=bool)}
        known = set(map(caseless_key, self.card.data.groups))
        spelt = {group for group in set(groups) if caseless_key(group) in known}
        familiar = np.array([group in spelt for group in groups], dtype=bool)
        return {"new": ~familiar, "familiar": familiar}

    def decide(self, calibrated: np.ndarray) -> np.ndarray:
        """Return the class that the model names for each row."""
        shares = np.array(self.card.mix) / sum(self.card.mix)
        return decide(calibrated, shares if self.card.balanced else None)

    def calibrate(self, probabilities: np.ndarray, groups: np.ndarray) -> np.ndarray:
        calibrated = np.empty_like(probabilities)
        for situation, rows in self.situations(groups).items():
            calibrated[rows] = self.calibrations[situation].apply(probabilities[rows])
        return calibrated
