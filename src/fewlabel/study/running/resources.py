"""What a job asks for. docs/cluster.md gives the measurements behind the constants."""

from collections.abc import Sequence
from math import ceil

from fewlabel.study.method import Method
from fewlabel.study.running.devices import gpus


def threads(methods: Sequence[Method]) -> int:
    """The most that one of its methods asks for."""
    return max((method.threads for method in methods), default=1)


def n_gpus(methods: Sequence[Method]) -> int:
    """One, if any of its methods needs one, or would take one that this machine has."""
    return int(any(method.gpu is True or (method.gpu and gpus()) for method in methods))


def gpu_percent(methods: Sequence[Method]) -> int:
    """Its share of this machine's GPUs, so that Snakemake starts no job that would have to wait for one."""
    return 100 // len(gpus()) if n_gpus(methods) and gpus() else 0


def memory_mb(data_mb: float, attempt: int) -> int:
    """Room for the libraries and a method's own arrays, and for several encoded copies of the data."""
    return _growing(2000 + 10 * data_mb, attempt)


def minutes(data_mb: float, attempt: int, n_fits: int = 1) -> int:
    """Half an hour for compiling and for a few long fits, and some seconds for each fit."""
    seconds_a_fit = 2 + data_mb / 5
    return _growing(30 + n_fits * seconds_a_fit / 60, attempt)


def _growing(amount: float, attempt: int) -> int:
    return ceil(amount) * 2 ** (attempt - 1)
