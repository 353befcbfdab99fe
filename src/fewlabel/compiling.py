"""How all numba code is compiled, and cached on disk without ever going stale."""

import hashlib
import re
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numba
import numpy as np
from filelock import FileLock
from numba.core.codegen import get_host_cpu_features
from numba.extending import register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])

# Turns an unsigned count back, since numba makes a float of unsigned plus signed.
signed: Callable[[Any], Any] = np.int64

_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True}
_OWN_IMPORT = re.compile(rb"^from fewlabel\.([\w.]+) import", re.MULTILINE)
_PACKAGE = Path(__file__).parent
_LONGEST_WAIT = 300  # seconds; the largest kernel compiles in about a minute


def kernel(function: Function, **options: Any) -> Function:
    """Compile a function that Python calls, with these further options of `numba.njit`. It releases the GIL.

    numba looks only at a kernel's own file before it trusts its cache. So the cached file is named after the source
    of the modules that it imports too, and after the processor, since different machines may share a folder. On
    an empty cache, a lock lets one of the jobs that start at once compile, while the others wait and load its result.
    The cache and the lock only save time, so a job that cannot have them goes on without.
    """
    function.__qualname__ += "_" + _fingerprint(Path(function.__code__.co_filename))
    dispatcher = numba.njit(function, nogil=True, **_OPTIONS, **options)
    try:
        dispatcher.enable_caching()
    except RuntimeError:  # No folder can be written.
        return dispatcher
    load_or_compile, lock = dispatcher.compile, Path(dispatcher.stats.cache_path, f"{function.__name__}.lock")

    def in_turn(signature: Any) -> Any:
        with ExitStack() as held:
            with suppress(OSError):  # A soft lock would outlive a job that is killed.
                held.enter_context(FileLock(lock, timeout=_LONGEST_WAIT, fallback_to_soft=False))
            with suppress(OSError):
                return load_or_compile(signature)
        return load_or_compile(signature)  # It was compiled but not saved, so this only looks it up.

    dispatcher.compile = in_turn
    return dispatcher


def helper(function: Function) -> Function:
    """Compile a function that only compiled code calls."""
    return register_jitable(**_OPTIONS)(function)


def inlined(function: Function) -> Function:
    """Compile a helper into its callers, without reference counting: it cannot allocate or return an array."""
    return register_jitable(forceinline=True, _nrt=False, **_OPTIONS)(function)


def shared(function: Function) -> Function:
    """As `inlined`, but one copy serves all callers: slower to call, and quicker to compile."""
    return register_jitable(forceinline=False, _nrt=False, **_OPTIONS)(function)


@inlined
def span(start: int, stop: int) -> Any:
    """An unsigned range: indexing with it skips the check for a negative index."""
    return range(np.uint64(start), np.uint64(stop))


@cache
def _fingerprint(path: Path) -> str:
    source = path.read_bytes()
    modules = (_PACKAGE / f"{name.decode().replace('.', '/')}.py" for name in _OWN_IMPORT.findall(source))
    imported = [_fingerprint(module) for module in modules if module.is_file()]
    return hashlib.sha256(source + "".join([*imported, get_host_cpu_features()]).encode()).hexdigest()[:12]
