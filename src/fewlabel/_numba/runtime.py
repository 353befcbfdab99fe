"""The processor, numba's threads and its compiler's events. Each function imports only what it needs."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache


@cache
def has_bfloat16() -> bool:
    """Whether the processor has instructions that multiply bfloat16 numbers."""
    from llvmlite.binding import get_host_cpu_features

    features = get_host_cpu_features()
    return bool(features.get("avx512bf16") or features.get("amx-bf16"))


def resize_thread_pool(threads: int) -> None:
    """Give numba as many threads as `NUMBA_NUM_THREADS` now says. Its pool must not have started yet."""
    import numba

    numba.config.reload_config()
    numba.np.ufunc.parallel.NUM_THREADS = threads  # The size of its pool, which it noted when it was imported.


@contextmanager
def watching_compiler(on_start: Callable[[], None], on_end: Callable[[], None]) -> Iterator[None]:
    """Within the block, call these whenever numba starts and ends to compile code or to load it. The calls nest."""
    from numba.core.event import Event, Listener, install_listener

    class Watcher(Listener):
        def on_start(self, event: Event) -> None:
            on_start()

        def on_end(self, event: Event) -> None:
            on_end()

    with install_listener("numba:compiler_lock", Watcher()):
        yield
