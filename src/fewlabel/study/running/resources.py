"""The threads, GPUs, memory and time that a job asks for. docs/cluster.md gives the measurements behind them."""

from collections.abc import Sequence
from math import ceil

from fewlabel.study.method import Method
from fewlabel.study.running.devices import gpus

# Room for the libraries and a method's own arrays, and for several encoded copies of the data.
BASE_MEMORY_MB = 2000
MEMORY_PER_DATA_MB = 10
# Time for compiling and for a few long fits. Each fit adds some seconds, and more for larger data.
BASE_MINUTES = 30
BASE_SECONDS_PER_FIT = 2
DATA_MB_PER_SECOND = 5


def threads(methods: Sequence[Method]) -> int:
    """Count a job's threads: the most that one of its methods asks for."""
    return max((method.threads for method in methods), default=1)


def n_gpus(methods: Sequence[Method]) -> int:
    """Count a job's GPUs: one, if any of its methods needs one, or would take one that this machine has."""
    for method in methods:
        if method.gpu is True or (method.gpu == "optional" and gpus()):
            return 1
    return 0


def gpu_percent(methods: Sequence[Method]) -> int:
    """Give a job's share of this machine's GPUs, so that Snakemake starts no job that would have to wait for one."""
    if n_gpus(methods) and gpus():
        return 100 // len(gpus())
    return 0


def memory_mb(data_mb: float, attempt: int) -> int:
    """Estimate a job's memory from the size of its input files."""
    return _double_per_retry(BASE_MEMORY_MB + MEMORY_PER_DATA_MB * data_mb, attempt)


def minutes(data_mb: float, attempt: int, n_fits: int = 1) -> int:
    """Estimate a job's time from the size of its input files and its number of fits."""
    seconds_per_fit = BASE_SECONDS_PER_FIT + data_mb / DATA_MB_PER_SECOND
    return _double_per_retry(BASE_MINUTES + n_fits * seconds_per_fit / 60, attempt)


def _double_per_retry(amount: float, attempt: int) -> int:
    return ceil(amount) * 2 ** (attempt - 1)
