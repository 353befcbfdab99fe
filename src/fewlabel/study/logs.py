"""What a step of the workflow writes to its log, and what it shows."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from fewlabel.core.errors import InputError


@contextmanager
def logged(path: str, subject: str = "") -> Iterator[None]:
    """Send warnings and tracebacks to the log. A fault in the input ends the step with one line on the screen."""
    logging.basicConfig(filename=path, filemode="w", encoding="utf-8", format="%(levelname)s: %(message)s", force=True)
    logging.captureWarnings(True)
    try:
        yield
    except Exception as error:
        logging.exception(subject)
        if isinstance(error, InputError):
            sys.exit(f"Error: {subject}: {error}" if subject else f"Error: {error}")
        raise
