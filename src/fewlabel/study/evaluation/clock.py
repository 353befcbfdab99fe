"""The CPU time that a fit is charged with."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from fewlabel._numba.runtime import watching_compiler


class Clock:
    """A clock of CPU time, less that of work which the first fit does for all, such as compiling."""

    def __init__(self) -> None:
        self._n_open_pauses = 0
        self._offset = 0.0
        self.seconds_predicting = 0.0

    def now(self) -> float:
        """Seconds since an arbitrary start."""
        return time.process_time() - self._offset

    @contextmanager
    def predicting(self) -> Iterator[None]:
        """Count the block's time as that of predictions. The rest of a fit's time is that of fitting."""
        start = self.now()
        try:
            yield
        finally:
            self.seconds_predicting += self.now() - start

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Stop the clock within the block."""
        self._pause()
        try:
            yield
        finally:
            self._resume()

    @contextmanager
    def without_compiling(self) -> Iterator[None]:
        """Within the block, the clock stands while numba compiles code or loads it from its cache."""
        with watching_compiler(on_start=self._pause, on_end=self._resume):
            yield

    def _pause(self) -> None:
        """Open a pause. Pauses nest, and only the outermost counts."""
        if self._n_open_pauses == 0:
            self._offset -= time.process_time()
        self._n_open_pauses += 1

    def _resume(self) -> None:
        """Close the innermost pause."""
        self._n_open_pauses -= 1
        if self._n_open_pauses == 0:
            self._offset += time.process_time()
