"""The fit jobs that are done, and the time left: a bar on a terminal, and a few lines on a pipe."""

import time
from datetime import timedelta

# How many lines of progress a whole run prints to a pipe or a file.
PIPE_LINES = 20
# The time left is shown from this many finished jobs. The first ones may compile, and tell nothing of the pace.
MIN_JOBS_FOR_ESTIMATE = 4


class ProgressDisplay:
    """Progress of a study's fit jobs. The many other jobs take a moment each, and would make the end look near."""

    def __init__(self, n_fits: int) -> None:
        from rich.console import Console
        from rich.progress import BarColumn, Progress, TimeElapsedColumn

        self.n_fits = n_fits
        self.times: list[float] = []  # When the first fit job started, and when each ended.

        self.console = Console(stderr=True, markup=False, highlight=False, soft_wrap=True)
        self.bar = Progress(
            BarColumn(),
            TimeElapsedColumn(),
            "{task.description}",
            console=self.console,
            refresh_per_second=2,
            transient=True,
            redirect_stdout=False,
            redirect_stderr=False,
        )
        self.task = self.bar.add_task("", total=n_fits or None)

        if self.console.is_interactive:
            self.bar.start()
        self._show("Preparing the data" if n_fits else "Working")

    def job_started(self, is_fit: bool, message: str | None) -> None:
        """Start the clock at the first fit job, and print the `message` of the job's rule, if it has one."""
        if is_fit and not self.times:
            self.times.append(time.monotonic())
            self._show(f"0 of {self.n_fits} fit jobs done")
        if message:
            self.console.print(message)

    def fit_finished(self) -> None:
        """Count a finished fit job, and show the time left."""
        self.times.append(time.monotonic())
        n_done = len(self.times) - 1

        text = f"{n_done} of {self.n_fits} fit jobs done"
        if n_done >= self.n_fits:
            text += ", writing the report"
        elif n_done >= MIN_JOBS_FOR_ESTIMATE:
            text += f", about {time_left(self.times, self.n_fits)} left"

        lines_due = n_done * PIPE_LINES // self.n_fits
        lines_due_before = (n_done - 1) * PIPE_LINES // self.n_fits
        self._show(text, on_pipe=lines_due > lines_due_before)

    def stop(self) -> None:
        """Clear the bar."""
        if self.console.is_interactive:
            self.bar.stop()

    def _show(self, text: str, on_pipe: bool = True) -> None:
        """Put a text beside the bar or, if `on_pipe`, print it where there is no terminal."""
        self.bar.update(self.task, description=text, completed=max(len(self.times) - 1, 0))
        if on_pipe and not self.console.is_interactive:
            self.console.print(text)


def time_left(times: list[float], n_jobs: int) -> timedelta:
    """Estimate the time left, at the pace of the later half of the finished jobs, since the slow ones start first.

    `times` holds the start of the first job, and then the end of each finished one.

    >>> print(time_left([0, 300, 400, 410, 420], n_jobs=16))
    0:02:00
    """
    n_done = len(times) - 1
    halfway = n_done // 2
    seconds_per_job = (times[-1] - times[halfway]) / (n_done - halfway)
    return timedelta(seconds=round(seconds_per_job * (n_jobs - n_done)))
