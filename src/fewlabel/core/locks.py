"""A lock between processes that ends with its holder, however that ends."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from filelock import FileLock, Timeout


@contextmanager
def file_lock(path: Path, timeout: float = -1) -> Iterator[bool]:
    """Hold the lock for the block, and say whether it is held. After `timeout` seconds, raise `TimeoutError`.

    Where the file system has no locks, as Lustre may not, the block runs without one. A marker file in its place
    would outlive a killed job, and block the others for ever.
    """
    with ExitStack() as stack:
        try:
            stack.enter_context(FileLock(path, timeout=timeout, fallback_to_soft=False))
        except Timeout:
            raise
        except OSError:
            held = False
        else:
            held = True
        yield held
