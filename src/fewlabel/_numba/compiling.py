"""How all numba code is compiled, and cached on disk without ever going stale."""

import gc
import hashlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba.core.codegen import get_host_cpu_features
from numba.core.compiler_lock import global_compiler_lock
from numba.core.typing import Signature

from fewlabel._numba.compiler import Function, lean_compiler, register_helper
from fewlabel.core.locks import file_lock
from fewlabel.core.sources import quick_source_hash

# Turns an unsigned count back, since numba makes a float of unsigned plus signed.
signed: Callable[[Any], Any] = np.int64

_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
_FINGERPRINT_LENGTH = 12
# In seconds. A job that holds the lock for longer has hung.
_LONGEST_WAIT = 300


def kernel(function: Function, **options: Any) -> Function:
    """Compile a function that Python calls, with these further options of `numba.njit`. It releases the GIL.

    numba looks only at a kernel's own file before it trusts its cache. So the cached file is named after the source
    of the modules that it imports too, and after the processor, since different machines may share a folder. On
    an empty cache, a lock lets one of the jobs that start at once compile, while the others wait and load its result.
    The cache and the lock only save time, so a job that cannot have them goes on without.
    """
    function.__qualname__ += "_" + _fingerprint(Path(function.__code__.co_filename))
    with _jit_enabled():
        dispatcher = numba.njit(function, **_OPTIONS, **options)
    with suppress(RuntimeError):  # No folder can be written.
        dispatcher.enable_caching()
    load_or_compile = dispatcher.compile

    def compile_in_turn(signature: Signature) -> Callable:
        lock = _compile_lock(dispatcher.stats.cache_path, function.__name__)
        with lock, _jit_enabled(), _without_garbage_collection():
            with suppress(OSError):
                return load_or_compile(signature)
            return load_or_compile(signature)  # It was compiled but not saved, so this only looks it up.

    dispatcher.compile = compile_in_turn
    return dispatcher


def lean_kernel(function: Function, notice: str | None = None) -> Function:
    """A kernel that compiles sooner. It allocates nothing, and its loops are neither unrolled nor vectorised.

    A `notice` is logged when it is compiled, and not when it is loaded.
    """
    return kernel(function, _nrt=False, pipeline_class=lean_compiler(function.__name__, notice))


def helper(function: Function) -> Function:
    """Compile a function that only compiled code calls."""
    return register_helper(function, counts_references=True, is_inlined=False)


def inlined(function: Function) -> Function:
    """Compile a helper into its callers, without reference counting: it cannot allocate or return an array."""
    return register_helper(function, counts_references=False, is_inlined=True)


def shared(function: Function) -> Function:
    """Compile a helper as `inlined` does, but into one copy for all callers: slower to call, and quicker to compile."""
    return register_helper(function, counts_references=False, is_inlined=False)


@inlined
def span(start: int, stop: int) -> Any:
    """An unsigned range: indexing with it skips the check for a negative index."""
    return range(np.uint64(start), np.uint64(stop))


@contextmanager
def _compile_lock(cache_folder: str | None, name: str) -> Iterator[None]:
    """Hold the lock for compiling this kernel into the folder. After `_LONGEST_WAIT`, go on without it."""
    with ExitStack() as stack:
        if cache_folder is not None:
            with suppress(TimeoutError):
                stack.enter_context(file_lock(Path(cache_folder, f"{name}.lock"), _LONGEST_WAIT))
        yield


@contextmanager
def _jit_enabled() -> Iterator[None]:
    """Lift `NUMBA_DISABLE_JIT` for the block. It still holds for the user's own functions.

    Our kernels cannot run as plain Python: they use vector instructions, and count on integers that overflow.
    """
    with global_compiler_lock:
        was_disabled = numba.config.DISABLE_JIT
        numba.config.DISABLE_JIT = False
        try:
            yield
        finally:
            numba.config.DISABLE_JIT = was_disabled


@contextmanager
def _without_garbage_collection() -> Iterator[None]:
    """Pause garbage collection, which would take a sixth of the compiler's time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@cache
def _fingerprint(path: Path) -> str:
    """A hash of a module's source, of the modules that it imports, and of the processor's features."""
    description = quick_source_hash(path) + get_host_cpu_features()
    return hashlib.sha256(description.encode()).hexdigest()[:_FINGERPRINT_LENGTH]
