"""The memory and time that a job asks of a cluster. docs/cluster.md gives the measurements behind the constants."""

from math import ceil


def memory_mb(data_mb: float, attempt: int) -> int:
    """Room for the libraries and a method's own arrays, and for several encoded copies of the data."""
    return _growing(2000 + 10 * data_mb, attempt)


def minutes(data_mb: float, attempt: int, n_fits: int = 1) -> int:
    """Half an hour for compiling and for a few long fits, and some seconds for each fit."""
    seconds_a_fit = 2 + data_mb / 5
    return _growing(30 + n_fits * seconds_a_fit / 60, attempt)


def _growing(amount: float, attempt: int) -> int:
    return ceil(amount) * 2 ** (attempt - 1)
