"""Run a step in a process of its own.

Importing pandas and scikit-learn takes longer than many jobs. So one server imports them, and each job is a fork of it.
"""

import logging
import multiprocessing
import os
import resource
import sys
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from multiprocessing.connection import Connection
from typing import Any

from fewlabel.core.errors import InputError
from fewlabel.study.method import load_class

_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(["fewlabel.study.running.preload"])


def launch(step: str, log: str, classes: Sequence[str] = (), **arguments: Any) -> str | None:
    """Call `run` of a module of `study/steps`, and return why it failed, if it did.

    Warnings and tracebacks go to the log. `classes` are imported first, so that no fit is charged with that time.
    """
    receiver, sender = _FORKS.Pipe(duplex=False)
    process = _FORKS.Process(target=_job, args=(sender, step, log, classes, arguments))
    with receiver:
        with sender:
            process.start()
        try:
            return receiver.recv()
        except EOFError:
            return "the job was killed or crashed; it may have run out of memory"
        finally:
            process.join()


def _job(sender: Connection, step: str, log: str, classes: Sequence[str], arguments: dict[str, Any]) -> None:
    threading.Thread(target=_end_with_parent, daemon=True).start()
    try:
        logging.basicConfig(filename=log, filemode="w", encoding="utf-8", format="%(levelname)s: %(message)s")
        logging.captureWarnings(True)
        run = import_module(f"fewlabel.study.steps.{step}").run
        for path in classes:
            with suppress(Exception):  # The fit meets the same error, and records it.
                load_class(path)
        started = time.process_time()
        run(**arguments)
        _log_use(started)
    except Exception as error:
        logging.exception(step)
        sender.send(str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error} (see {log})")
    else:
        sender.send(None)
    finally:
        for worker in multiprocessing.active_children():  # The job would wait for a method's idle pool.
            worker.terminate()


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
