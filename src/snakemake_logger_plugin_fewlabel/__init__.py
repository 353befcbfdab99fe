"""What a study shows while it runs: its progress, then what failed, and the report's path.

Snakemake finds a logger plugin by its package's name, and imports it in every run, so this one imports little.
"""

import logging
import sys
from pathlib import Path
from typing import Any

from snakemake_interface_logger_plugins.base import LogHandlerBase
from snakemake_interface_logger_plugins.common import LogEvent

from snakemake_logger_plugin_fewlabel.progress import Display

CAUSE = "The job failed: "  # A job's log ends with this, and the cause.
MOST_LINES = 40  # About failures.
FIT, LAST = "fit_methods", "check_fits"


class LogHandler(LogHandlerBase):
    """A dry run and `--verbose` keep Snakemake's own output."""

    writes_to_file = has_formatter = needs_rulegraph = False
    has_filter = True

    def __post_init__(self) -> None:
        self.display: Display | None = None
        self.jobs: dict[int, Any] = {}
        self.failed: dict[int, Any] = {}
        self.warnings: dict[str, None] = {}
        self.errors: list[str] = []
        self.last_lines: list[str] = []

    @property
    def writes_to_stream(self) -> bool:
        """Whether it takes the place of Snakemake's output."""
        return not (self.common_settings.dryrun or self.common_settings.verbose)

    def emit(self, record: Any) -> None:
        """Until the jobs start, pass messages on. From then, keep what went wrong for the end."""
        if not self.writes_to_stream:
            return
        event, message = getattr(record, "event", None), record.getMessage()
        if event == LogEvent.RUN_INFO and self.display is None:
            self.display = Display(record.stats.get(FIT, 0))
        elif self.display is None:
            if event is None or record.levelno >= logging.WARNING:
                print(message, file=sys.stderr)
        elif event == LogEvent.JOB_INFO:
            self.jobs[record.jobid] = record
            self.display.job_started(record.rule_name == FIT, record.rule_msg)
        elif event == LogEvent.JOB_FINISHED:
            if self.failed.pop(record.job_id, None):  # A retry mended it.
                self.errors.clear()
            if self.jobs[record.job_id].rule_name == FIT:
                self.display.fit_finished()
        elif event == LogEvent.JOB_ERROR:
            self.failed[record.jobid] = record
        elif record.levelno >= logging.ERROR:
            self.errors.append(message)
        elif record.levelno >= logging.WARNING:
            self.warnings[message] = None
        elif message.startswith(("Complete log", "Terminating")):
            self.last_lines.append(message)

    def close(self) -> None:
        """End with the failures and the report's path."""
        if self.display:
            self.display.stop()
            self.display = None
            pages = [f"The report is {job.input[0]}" for job in self.jobs.values() if job.rule_name == LAST]
            # Snakemake's own errors repeat those of the jobs, so they are shown only where no job failed.
            problems = [*map(_failure, self.failed.values())] or self.errors[-2:]
            lines = [*_shortened([*self.warnings], 10), *_shortened(problems, MOST_LINES), *self.last_lines, *pages]
            print(*lines, sep="\n", file=sys.stderr)
        super().close()


def _failure(job: Any) -> str:
    """The cause is read from the job's log, which a job on a cluster's node writes as well."""
    log = Path(job.log[0]) if job.log else Path()
    _, found, cause = (log.read_text("utf-8", "replace") if log.is_file() else "").rpartition(CAUSE)
    if job.rule_name == LAST and found:
        return cause.strip()
    return f"Error in rule {job.rule_name}: {cause.strip() if found else job.rule_msg or 'no cause given'} (see {log})"


def _shortened(messages: list[str], most: int) -> list[str]:
    lines = "\n".join(messages).splitlines()
    return lines if len(lines) <= most else [*lines[:most], f"… and {len(lines) - most} more lines, in the logs."]
