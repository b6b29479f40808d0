"""The tasks that follow a season's counts: its report and its archives."""

from typing import Any

from kotilo.core.facts import Fact
from kotilo.plan.tasks import Task
from kotilo.study.report_settings import ReportSettings
from kotilo.survey.exports.settings import ArchiveSettings


class CropTask(Task, frozen=True):
    rule = "crop"
    photos: str

    def keyed(self) -> Any:
        return []


class OfSeason(Task, frozen=True):
    taxa: dict[str, str]
    """The table of taxa, if there is one, with its hash. The season's key covers it."""

    def keyed(self) -> Any:
        return self.model_dump(mode="json", exclude={"taxa"})


class SurveyReportTask(OfSeason, frozen=True):
    rule = "survey_report"
    title: str | None
    report: ReportSettings
    left_out: list[Fact]
    """What planning passed over, which no batch's own steps know of."""
    crops: dict[str, str]
    """The keys of the steps that cut the batches' photos, by the batches' names."""


class DarwinCoreTask(OfSeason, frozen=True):
    rule = "darwin_core"
    archive: ArchiveSettings


class EcoTaxaTask(OfSeason, frozen=True):
    rule = "ecotaxa"
    read: dict[str, str]
    crops: dict[str, str]
