"""The memory limit of methods whose matrices grow with the square of the input."""

from fewlabel.core.errors import NotApplicable

MAX_BYTES = 2e9


def check_memory(n_bytes: float, what: str, remedy: str) -> None:
    """Raise `NotApplicable` if a job's estimated `n_bytes` exceed `MAX_BYTES`. Call it before allocating."""
    if n_bytes > MAX_BYTES:
        needed = f"{n_bytes / 1e9:.1f} GB"
        limit = f"{MAX_BYTES / 1e9:g} GB"
        raise NotApplicable(f"{what} would need about {needed} of memory, and the limit is {limit}; {remedy}")
