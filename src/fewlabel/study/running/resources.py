"""The threads, GPUs, memory and time that a job asks for. docs/cluster.md gives the measurements behind them."""

import os
from collections.abc import Sequence
from math import ceil
from typing import Any

from fewlabel.core.errors import InputError
from fewlabel.study.method import Method
from fewlabel.study.running.devices import gpus

# Room for the libraries and a method's own arrays, and for several encoded copies of the data.
BASE_MEMORY_MB = 2000
MEMORY_PER_DATA_MB = 10
# Time for compiling and for a few long fits. Each fit adds some seconds, and more for larger data.
BASE_MINUTES = 30
BASE_SECONDS_PER_FIT = 2
DATA_MB_PER_SECOND = 5
# The environment variable that says whether a method with `gpu: optional` asks for a GPU: 1 or 0.
OPTIONAL_GPU = "FEWLABEL_OPTIONAL_GPU"


def threads(methods: Sequence[Method]) -> int:
    """Count a job's threads: the most that one of its methods asks for."""
    return max((method.threads for method in methods), default=1)


def decide_optional_gpus() -> None:
    """Decide whether optional GPUs are asked for, unless the user or the host that submitted this job has.

    A cluster's node reads the workflow again, and must come to the same answer whatever GPUs it has.
    """
    if OPTIONAL_GPU not in os.environ:
        os.environ[OPTIONAL_GPU] = "1" if gpus() else "0"
    if os.environ[OPTIONAL_GPU] not in ("0", "1"):
        raise InputError(f"{OPTIONAL_GPU} must be 0 or 1, not {os.environ[OPTIONAL_GPU]!r}")


def n_gpus(methods: Sequence[Method]) -> int:
    """Count a job's GPUs: one, if any of its methods needs one, or would take one and optional GPUs are asked for."""
    for method in methods:
        if method.gpu is True or (method.gpu == "optional" and os.environ[OPTIONAL_GPU] == "1"):
            return 1
    return 0


def name_gpu_model_only_with_gpu(resources: Any) -> None:
    """Change a Snakemake rule's `resources`, so that only its jobs with a GPU have a `gpu_model`.

    The SLURM executor passes `--gpus` for every job that names a model, even if its `gpu` is 0 or absent.
    """
    if "gpu_model" not in resources:
        return
    model = resources["gpu_model"]
    count = resources.get("gpu")

    def model_if_needed(wildcards: object, **job: object) -> str | None:
        if not count.evaluate(wildcards, **job).value:
            return None
        return model.evaluate(wildcards, **job).value

    resources["gpu_model"] = model_if_needed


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
