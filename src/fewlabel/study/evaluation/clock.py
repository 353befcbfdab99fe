"""The CPU time that a fit is charged with."""

import time
from collections.abc import Iterator
from contextlib import contextmanager


class Clock:
    """CPU time, less that of work which the first fit does for all, such as compiling."""

    def __init__(self) -> None:
        self._pauses, self._offset = 0, 0.0

    def now(self) -> float:
        """Seconds since an arbitrary start."""
        return time.process_time() - self._offset

    @contextmanager
    def paused(self) -> Iterator[None]:
        """The time of the block does not count."""
        self._pause(+1)
        try:
            yield
        finally:
            self._pause(-1)

    @contextmanager
    def without_compiling(self) -> Iterator[None]:
        """Within the block, the clock stands while numba compiles code or loads it from its cache."""
        from numba.core.event import Listener, install_listener

        pause = self._pause

        class Compiling(Listener):
            def on_start(self, event: object) -> None:
                pause(+1)

            def on_end(self, event: object) -> None:
                pause(-1)

        with install_listener("numba:compiler_lock", Compiling()):
            yield

    def _pause(self, change: int) -> None:
        # Pauses nest, and only the outermost counts.
        if 0 in (self._pauses, self._pauses + change):
            self._offset -= change * time.process_time()
        self._pauses += change
