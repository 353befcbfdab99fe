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
from collections.abc import Callable, Sequence
from contextlib import suppress
from importlib import import_module
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Any, NoReturn

from fewlabel.core.errors import InputError
from fewlabel.study.method import load_class
from fewlabel.study.running import devices
from snakemake_logger_plugin_fewlabel import CAUSE_PREFIX

_FORK_SERVER = multiprocessing.get_context("forkserver")
_FORK_SERVER.set_forkserver_preload(["fewlabel.study.running.preload"])
# The signals that a process's own code brings about. Any other comes from outside, as when memory runs out.
_CRASH_SIGNALS = {signal.SIGABRT, signal.SIGBUS, signal.SIGFPE, signal.SIGILL, signal.SIGSEGV}
# The exit status that `multiprocessing` gives a job whose fork server has died.
_SERVER_LOST = 255
# A longer message might not fit in the pipe, which is read only after the job's end.
_MAX_CAUSE_LENGTH = 10_000
# Starting a process reads the exit status of all others, and each can be read only once.
_exit_status_lock = threading.Lock()
# Set once SIGTERM has reached the run, which then kills its jobs itself.
_run_is_stopping = threading.Event()


class JobFailed(Exception):
    """A job did not finish. The message is the cause."""


class JobCrashed(JobFailed):
    """The job's own code ended its process, and would do so again."""


def launch(
    step: str, log: str, classes: Sequence[str] = (), threads: int = 1, gpu: bool = False, **arguments: object
) -> None:
    """Call a function of `study/steps` in a new process, and wait for it. The step `fit` stands for `fit.run`.

    All that it prints goes to the log, which ends with the cause if it fails. `classes` are imported first, so that no
    fit is charged with that time.
    """
    receiver, sender = _FORK_SERVER.Pipe(duplex=False)
    with receiver, sender, devices.reserve_gpu(gpu) as device:
        process = _FORK_SERVER.Process(target=_run_step, args=(sender, step, log, classes, threads, device, arguments))
        with _exit_status_lock:
            process.start()
        wait([process.sentinel])  # Not for the pipe, which a crashed job's workers would keep open.
        with _exit_status_lock:
            process.join()
        cause = receiver.recv() if receiver.poll() else None

    if cause == "":  # The step finished.
        return
    failure = _explain_exit(process) if cause is None else JobFailed(cause)
    with suppress(OSError), Path(log).open("a", encoding="utf-8") as file:
        file.write(f"{CAUSE_PREFIX}{failure}\n")
    raise failure


def launch_fit(log: str, classes: Sequence[str], threads: int, gpu: bool, **arguments: object) -> None:
    """Launch the fit step. A crash is recorded as a failed fit, as an error is, so that the report is still made."""
    try:
        launch("fit", log, classes, threads, gpu, **arguments)
    except JobCrashed as crash:
        files: dict[str, Any] = {name: arguments[name] for name in ("job", "prepared", "outcome")}
        launch("fit.record_crash", log, reason=str(crash), **files)


def stop_jobs_on_sigterm() -> None:
    """Make SIGTERM end the run as Ctrl-C does. Snakemake would wait for the running jobs, however long they take."""

    def stop(*_: object) -> NoReturn:
        _run_is_stopping.set()
        for process in multiprocessing.active_children():
            process.kill()
        raise KeyboardInterrupt

    signal.signal(signal.SIGTERM, stop)


def cancel_timers() -> None:
    """Cancel the timers of Snakemake's limit on submissions. Python would not exit until they had run out."""
    for thread in threading.enumerate():
        if isinstance(thread, threading.Timer):
            thread.cancel()


def _explain_exit(process: BaseProcess) -> JobFailed:
    """Tell from its exit status why a process ended without a word. A negative status is a signal's number."""
    status = process.exitcode or 0
    if -status in _CRASH_SIGNALS:
        return JobCrashed(f"the process crashed ({signal.Signals(-status).name})")
    if status >= 0 and status != _SERVER_LOST:
        return JobCrashed(f"the process exited with status {status}")

    if _run_is_stopping.is_set():
        return JobFailed("the run was stopped by SIGTERM")
    if status == _SERVER_LOST:
        return JobFailed("the job was stopped from outside, together with the process that started it")
    if -status == signal.SIGKILL:  # The system sends no other when memory runs out.
        return JobFailed("the job was killed; it may have run out of memory")
    if -status == signal.SIGTERM:
        return JobFailed("the job was stopped by SIGTERM, as when it is cancelled or reaches its time limit")
    return JobFailed(f"the job was stopped by the signal {-status} ({signal.strsignal(-status)})")


def _run_step(
    sender: Connection,
    step: str,
    log: str,
    classes: Sequence[str],
    threads: int,
    gpu: str,
    arguments: dict[str, object],
) -> None:
    """Run a step inside the job's process, and send back the cause of its failure, which is empty if it finished."""
    threading.Thread(target=_exit_with_parent, daemon=True).start()

    cause = ""
    try:
        _redirect_output(log)
        devices.confine_process(threads, gpu)
        run = _import_step(step)
        for path in classes:
            with suppress(Exception, SystemExit):  # The fit meets the same error, and records it.
                load_class(path)

        startup_seconds = time.process_time()
        run(**arguments)
        _log_usage(startup_seconds)
    except BaseException as error:
        logging.exception(step)
        cause = _describe_error(error)

    sender.send(cause[:_MAX_CAUSE_LENGTH])
    for worker in multiprocessing.active_children():  # The job would wait for a method's idle pool.
        worker.terminate()


def _import_step(step: str) -> Callable[..., None]:
    """Import the function `module.function` of `study/steps`, or the function `run` of a module."""
    module_name, _, function_name = step.partition(".")
    module = import_module(f"fewlabel.study.steps.{module_name}")
    return getattr(module, function_name or "run")


def _describe_error(error: BaseException) -> str:
    """Give a user's mistake by its message alone, and any other error with its class."""
    if isinstance(error, InputError):
        return str(error)
    return f"{type(error).__name__}: {error}".removesuffix(": ")


def _redirect_output(log: str) -> None:
    """Send to the log all warnings, tracebacks and prints, and the place where compiled code crashes."""
    with Path(log).open("ab") as file:
        for stream in (sys.stdout, sys.stderr):
            os.dup2(file.fileno(), stream.fileno())
    faulthandler.enable()
    logging.basicConfig(format="%(levelname)s: %(message)s")
    logging.captureWarnings(True)


def _exit_with_parent() -> None:
    """End this process when the run ends. A job that outlived a killed run would write beside the next one."""
    parent = multiprocessing.parent_process()
    if parent:
        parent.join()
        os._exit(1)


def _log_usage(startup_seconds: float) -> None:
    """Log the job's CPU time and its peak memory."""
    work_seconds = time.process_time() - startup_seconds
    units_per_mb = 2**20 if sys.platform == "darwin" else 2**10  # macOS counts bytes, and Linux kilobytes.
    peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / units_per_mb

    logger = logging.getLogger(__name__)
    logger.setLevel(logging.INFO)
    logger.info("CPU: %.2f s to start, %.2f s of work. Memory: %d MB.", startup_seconds, work_seconds, peak_mb)
