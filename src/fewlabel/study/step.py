"""What every script of the workflow runs inside, its imports included."""

import gc
import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from fewlabel.core.errors import InputError


@contextmanager
def step(log: str, subject: str = "") -> Iterator[None]:
    """Send warnings and tracebacks to the log. A fault in the input ends the step with one line on the screen."""
    logging.basicConfig(filename=log, filemode="w", encoding="utf-8", format="%(levelname)s: %(message)s", force=True)
    logging.captureWarnings(True)
    # Looking for garbage among the objects that imports make, and again at exit, is a third of a job's start.
    gc.set_threshold(200_000)
    try:
        yield
    except Exception as error:
        logging.exception(subject)
        if isinstance(error, InputError):
            sys.exit(f"Error: {subject}: {error}" if subject else f"Error: {error}")
        raise
    gc.freeze()
