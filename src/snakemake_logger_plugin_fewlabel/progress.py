"""The fit jobs that are done, and the time left: a bar on a terminal, and a few lines on a pipe."""

import time
from datetime import timedelta

PIPE_LINES = 20
FEWEST_TIMED = 4  # The first jobs may compile, and tell nothing of the pace.


class Display:
    """Only fit jobs count. The many others take a moment each, and would make the end look near."""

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
        """`message` is that of the job's rule."""
        if is_fit and not self.times:
            self.times.append(time.monotonic())
            self._show(f"0 of {self.n_fits} fit jobs done")
        if message:
            self.console.print(message)

    def fit_finished(self) -> None:
        """Count it."""
        self.times.append(time.monotonic())
        done = len(self.times) - 1
        rest = f", about {time_left(self.times, self.n_fits)} left" if done >= FEWEST_TIMED else ""
        rest = rest if done < self.n_fits else ", writing the report"
        is_step = done * PIPE_LINES // self.n_fits > (done - 1) * PIPE_LINES // self.n_fits
        self._show(f"{done} of {self.n_fits} fit jobs done{rest}", on_pipe=is_step)

    def stop(self) -> None:
        """Clear the bar."""
        if self.console.is_interactive:
            self.bar.stop()

    def _show(self, text: str, on_pipe: bool = True) -> None:
        self.bar.update(self.task, description=text, completed=max(len(self.times) - 1, 0))
        if on_pipe and not self.console.is_interactive:
            self.console.print(text)


def time_left(times: list[float], n_jobs: int) -> timedelta:
    """At the pace of the later half of the finished jobs, since the slow ones start first.

    >>> print(time_left([0, 300, 400, 410, 420], n_jobs=16))
    0:02:00
    """
    done = len(times) - 1
    pace = (times[-1] - times[done // 2]) / (done - done // 2)
    return timedelta(seconds=round(pace * (n_jobs - done)))
