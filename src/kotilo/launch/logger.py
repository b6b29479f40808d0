"""A logger plugin that leaves unsaid what kotilo says better. The log file has all."""

import logging
import sys
from dataclasses import dataclass, field
from typing import Any, ClassVar

from snakemake_interface_logger_plugins.base import LogHandlerBase
from snakemake_interface_logger_plugins.common import LogEvent
from snakemake_interface_logger_plugins.settings import LogHandlerSettingsBase

from kotilo.present.terminal import run as terminal


@dataclass
class LogHandlerSettings(LogHandlerSettingsBase):
    jobs: bool = field(default=False, metadata={"help": "Show Snakemake's job log."})
    bundles: bool = field(
        default=False, metadata={"help": "In a dry run, list a cluster's jobs briefly."}
    )


class LogHandler(LogHandlerBase):
    """Holds Snakemake's messages until the end, when it is known which are needed."""

    covered: ClassVar[int] = logging.NOTSET
    """Messages up to this level are needless, as kotilo has spoken."""
    writes_to_stream = True
    writes_to_file = has_filter = has_formatter = needs_rulegraph = False

    def __post_init__(self) -> None:
        LogHandler.covered = logging.NOTSET
        self.held: list[logging.LogRecord] = []
        self.bundles: list[list[terminal.Wants]] = []
        self.others: list[str] = []
        asked = self.common_settings
        is_brief = getattr(self.settings, "bundles", False)
        self.shows_all = getattr(self.settings, "jobs", False) or any(
            [asked.verbose, asked.printshellcmds, asked.debug_dag]
        )
        self.shows_all |= asked.dryrun and not is_brief

    def emit(self, record: logging.LogRecord) -> None:
        if self.shows_all or record.levelno == logging.WARNING:
            self._show(record)
        elif self.common_settings.dryrun and record.levelno <= logging.INFO:
            self._note_job(vars(record))
        elif record.levelno > self.covered:
            self.held.append(record)

    def close(self) -> None:
        held, self.held = self.held, []
        for record in held:
            if record.levelno > self.covered:
                self._show(record)
        if self.bundles or self.others:
            print(terminal.cluster_jobs(self.bundles, self.others))
            self.bundles, self.others = [], []
        super().close()

    def _note_job(self, said: dict[str, Any]) -> None:
        """A bundle is announced first, and its steps follow, indented."""
        if said.get("event") == LogEvent.GROUP_INFO:
            self.bundles.append([])
        elif said.get("event") == LogEvent.JOB_INFO and said["indent"]:
            memory, minutes = (said["resources"][k] for k in ("mem_mb", "runtime"))
            self.bundles[-1].append(
                terminal.Wants(said["rule_name"], said["threads"], memory, minutes)
            )
        elif said.get("event") == LogEvent.JOB_INFO and said["rule_name"] != "all":
            self.others.append(said["rule_name"])

    def _show(self, record: logging.LogRecord) -> None:
        if (words := self.format(record)) not in ("", "None"):
            print(words, file=sys.stdout if self.common_settings.stdout else sys.stderr)
