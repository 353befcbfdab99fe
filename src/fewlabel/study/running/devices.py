"""Give each job its threads, and a GPU to itself if it asks for one."""

import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from queue import SimpleQueue
from threading import Lock

# The environment variables from which libraries take their number of threads.
THREAD_VARIABLES = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "NUMBA_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
    "LOKY_MAX_CPU_COUNT",  # What n_jobs=-1 means.
)
# Jobs start from several threads, which must all get the same queue of free GPUs.
_queue_creation = Lock()


@cache
def gpus() -> list[str]:
    """List the CUDA devices that this run may use."""
    visible = os.environ.get("CUDA_VISIBLE_DEVICES")
    if visible is not None:
        return [name for name in visible.split(",") if name.strip().isdecimal() or name.startswith(("GPU-", "MIG-"))]
    try:
        return subprocess.check_output(["nvidia-smi", "--query-gpu=uuid", "--format=csv,noheader"], text=True).split()
    except (OSError, subprocess.CalledProcessError):
        return []


@contextmanager
def reserve_gpu(wanted: bool) -> Iterator[str]:
    """Wait for a GPU that no other job has, and give its name. It is empty if none is wanted, or there is none."""
    if not wanted or not gpus():
        yield ""
        return

    with _queue_creation:
        free = _free_gpus()
    name = free.get()
    try:
        yield name
    finally:
        free.put(name)


def confine_process(threads: int, gpu: str) -> None:
    """Confine this process to a number of `threads` and to one `gpu`. It must not have loaded torch yet."""
    os.environ["CUDA_VISIBLE_DEVICES"] = gpu
    if threads > 1:
        from threadpoolctl import threadpool_limits

        from fewlabel._numba.runtime import resize_thread_pool

        os.environ.update(dict.fromkeys(THREAD_VARIABLES, str(threads)))
        resize_thread_pool(threads)
        threadpool_limits(threads)


@cache
def _free_gpus() -> SimpleQueue[str]:
    """The queue of the GPUs that no job holds."""
    free: SimpleQueue[str] = SimpleQueue()
    for name in gpus():
        free.put(name)
    return free
