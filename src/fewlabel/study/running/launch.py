"""Run a step in a process of its own.

Importing pandas and scikit-learn takes longer than many jobs. So one server imports them, and each job is a fork of it.
"""

import faulthandler
import logging
import multiprocessing
import os
import resource
import signal
import sys
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Any, NoReturn

from fewlabel.core.errors import InputError
from fewlabel.study.method import load_class
from fewlabel.study.running import devices
from snakemake_logger_plugin_fewlabel import CAUSE

_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(["fewlabel.study.running.preload"])
# What a process's own code brings about. Any other signal comes from outside, as when memory runs out.
_CRASHES = {signal.SIGABRT, signal.SIGBUS, signal.SIGFPE, signal.SIGILL, signal.SIGSEGV}
_SERVER_LOST = 255
# Starting a process reads the exit status of all others, and each can be read only once.
_reaping = threading.Lock()


class JobFailed(Exception):
    """The message is the cause."""


class JobCrashed(JobFailed):
    """The job's own code ended its process, and would do so again."""


def launch(
    step: str, log: str, classes: Sequence[str] = (), threads: int = 1, gpu: bool = False, **arguments: Any
) -> None:
    """Call a function of `study/steps`: `fit` stands for `fit.run`.

    All that it prints goes to the log, which ends with the cause if it fails. `classes` are imported first, so that no
    fit is charged with that time.
    """
    receiver, sender = _FORKS.Pipe(duplex=False)
    with receiver, sender, devices.reserve_gpu(gpu) as device:
        process = _FORKS.Process(target=_job, args=(sender, step, log, classes, threads, device, arguments))
        with _reaping:
            process.start()
        wait([process.sentinel])  # Not for the pipe, which a crashed job's workers would keep open.
        with _reaping:
            process.join()
        cause = receiver.recv() if receiver.poll() else None
    if cause != "":
        failure = JobFailed(cause) if cause else _sudden_end(process)
        with suppress(OSError), Path(log).open("a", encoding="utf-8") as file:
            file.write(f"{CAUSE}{failure}\n")
        raise failure


def launch_fit(
    log: str, classes: Sequence[str], threads: int, gpu: bool, job: str, prepared: str, splits: list[str], outcome: str
) -> None:
    """A method that crashes has failed like one that raises an error, and must not cost the report."""
    try:
        launch("fit", log, classes, threads, gpu, job=job, prepared=prepared, splits=splits, outcome=outcome)
    except JobCrashed as crash:
        launch("fit.failed", log, job=job, prepared=prepared, reason=str(crash), outcome=outcome)


def stop_jobs_on_sigterm() -> None:
    """Make SIGTERM end the run as Ctrl-C does. Snakemake would wait for the running jobs, however long they take."""

    def stop(*_: object) -> NoReturn:
        for process in multiprocessing.active_children():
            process.kill()
        raise KeyboardInterrupt

    signal.signal(signal.SIGTERM, stop)


def cancel_timers() -> None:
    """Python would not exit until the timers of Snakemake's limit on submissions have run out."""
    for thread in threading.enumerate():
        if isinstance(thread, threading.Timer):
            thread.cancel()


def _sudden_end(process: BaseProcess) -> JobFailed:
    status = process.exitcode or 0
    if -status in _CRASHES:
        return JobCrashed(f"the process crashed ({signal.Signals(-status).name})")
    if 0 <= status != _SERVER_LOST:
        return JobCrashed(f"the process exited with status {status}")
    return JobFailed("the job was killed; it may have run out of memory")


def _job(
    sender: Connection, step: str, log: str, classes: Sequence[str], threads: int, gpu: str, arguments: dict[str, Any]
) -> None:
    threading.Thread(target=_end_with_parent, daemon=True).start()
    cause = ""
    try:
        _print_to(log)
        devices.use(threads, gpu)
        module, _, function = step.partition(".")
        run = getattr(import_module(f"fewlabel.study.steps.{module}"), function or "run")
        for path in classes:
            with suppress(Exception, SystemExit):  # The fit meets the same error, and records it.
                load_class(path)
        started = time.process_time()
        run(**arguments)
        _log_use(started)
    except BaseException as error:
        logging.exception(step)
        cause = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}".removesuffix(": ")
    sender.send(cause[:10_000])  # More might not fit in the pipe, which is read only after the end.
    for worker in multiprocessing.active_children():  # The job would wait for a method's idle pool.
        worker.terminate()


def _print_to(log: str) -> None:
    """Warnings, tracebacks, what a method prints, and where compiled code crashes."""
    with Path(log).open("ab") as file:
        for stream in (sys.stdout, sys.stderr):
            os.dup2(file.fileno(), stream.fileno())
    faulthandler.enable()
    logging.basicConfig(format="%(levelname)s: %(message)s")
    logging.captureWarnings(True)


def _end_with_parent() -> None:
    """A job that outlived a killed run would write beside the run that resumes it."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _log_use(started: float) -> None:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    logger = logging.getLogger(__name__)
    logger.setLevel(logging.INFO)
    logger.info("CPU: %.2f s to start, %.2f s of work. Memory: %d MB.", started, time.process_time() - started, peak)
