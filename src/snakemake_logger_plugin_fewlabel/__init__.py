"""What a study shows while it runs: its progress, then what failed, and the report's path.

Snakemake finds a logger plugin by its package's name, and imports it in every run, so this one imports little.
"""

import logging
import sys
from pathlib import Path
from typing import Any, TypeAlias

from snakemake_interface_logger_plugins.base import LogHandlerBase
from snakemake_interface_logger_plugins.common import LogEvent

from snakemake_logger_plugin_fewlabel.progress import ProgressDisplay

# A failed job's log ends with this, and the cause.
CAUSE_PREFIX = "The job failed: "
# How much of what went wrong the end of a run shows. The logs hold the rest.
MAX_FAILURE_LINES = 40
MAX_WARNING_LINES = 10
FIT_RULE = "fit_methods"
LAST_RULE = "check_fits"
# How Snakemake's messages about its log file and about Ctrl-C start. They have no event to tell them by.
CLOSING_MESSAGES = ("Complete log", "Terminating")

# A `logging.LogRecord` to which Snakemake has added the fields of its event, such as `jobid`.
EventRecord: TypeAlias = Any


class LogHandler(LogHandlerBase):
    """Shows a progress display in place of Snakemake's output, but for a dry run and with `--verbose`."""

    writes_to_file = False
    has_formatter = False
    needs_rulegraph = False
    has_filter = True

    def __post_init__(self) -> None:
        self.display: ProgressDisplay | None = None
        self.started_jobs: dict[int, EventRecord] = {}
        self.failed_jobs: dict[int, EventRecord] = {}
        self.warnings: list[str] = []
        self.errors: list[str] = []
        self.closing_lines: list[str] = []

    @property
    def writes_to_stream(self) -> bool:
        """Whether this handler takes the place of Snakemake's output."""
        return not (self.common_settings.dryrun or self.common_settings.verbose)

    def emit(self, record: EventRecord) -> None:
        """Pass messages on until the jobs start. From then, show the progress, and keep what went wrong for the end."""
        if not self.writes_to_stream:
            return

        event = getattr(record, "event", None)
        if self.display is not None:
            self._track(record, event, self.display)
        elif event == LogEvent.RUN_INFO:
            self.display = ProgressDisplay(record.stats.get(FIT_RULE, 0))
        elif event is None or record.levelno >= logging.WARNING:
            print(record.getMessage(), file=sys.stderr)

    def close(self) -> None:
        """End the display, and print the failures and the report's path."""
        if self.display:
            self.display.stop()
            self.display = None
            print(*self._summary(), sep="\n", file=sys.stderr)
        super().close()

    def _track(self, record: EventRecord, event: LogEvent | None, display: ProgressDisplay) -> None:
        """Note a job's start, end or failure, or a message that the summary needs."""
        message = record.getMessage()
        if event == LogEvent.JOB_INFO:
            self.started_jobs[record.jobid] = record
            display.job_started(record.rule_name == FIT_RULE, record.rule_msg)
        elif event == LogEvent.JOB_FINISHED:
            if record.job_id in self.failed_jobs:  # A retry mended it.
                del self.failed_jobs[record.job_id]
                self.errors.clear()
            if self.started_jobs[record.job_id].rule_name == FIT_RULE:
                display.fit_finished()
        elif event == LogEvent.JOB_ERROR:
            self.failed_jobs[record.jobid] = record
        elif record.levelno >= logging.ERROR:
            self.errors.append(message)
        elif record.levelno >= logging.WARNING:
            self.warnings.append(message)
        elif message.startswith(CLOSING_MESSAGES):
            self.closing_lines.append(message)

    def _summary(self) -> list[str]:
        """List the last lines of a run: warnings, failures, the log file and the report."""
        failures = [_describe_failure(job) for job in self.failed_jobs.values()]
        if not failures:  # Otherwise Snakemake's errors only repeat those of the jobs.
            failures = self.errors[-2:]

        lines = _first_lines(list(dict.fromkeys(self.warnings)), MAX_WARNING_LINES)
        lines += _first_lines(failures, MAX_FAILURE_LINES)
        lines += self.closing_lines
        for job in self.started_jobs.values():
            if job.rule_name == LAST_RULE:
                lines.append(f"The report is {job.input[0]}")
        return lines


def _describe_failure(job: EventRecord) -> str:
    """Say why a job failed. The cause is read from its log, which a job on a cluster's node writes as well."""
    log = Path(job.log[0]) if job.log else Path()
    text = log.read_text("utf-8", "replace") if log.is_file() else ""

    if CAUSE_PREFIX in text:
        cause = text.rpartition(CAUSE_PREFIX)[2].strip()
        if job.rule_name == LAST_RULE:  # Its cause is the list of the fits that failed.
            return cause
    else:
        cause = job.rule_msg or "no cause given"
    return f"Error in rule {job.rule_name}: {cause} (see {log})"


def _first_lines(messages: list[str], max_lines: int) -> list[str]:
    """Cut messages to so many lines, and say how many were left out."""
    lines = "\n".join(messages).splitlines()
    if len(lines) <= max_lines:
        return lines
    return [*lines[:max_lines], f"… and {len(lines) - max_lines} more lines, in the logs."]
