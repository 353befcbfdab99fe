"""The conformal quantile, from which every prediction interval is made."""

import math

import numpy as np

# Keeps rounding from lifting a whole rank to the next.
ROUNDING = 1e-6


def conformal_quantile(errors: np.ndarray, coverage: float, n_independent: int | None = None) -> float:
    """The bound that a new row's error stays within with probability `coverage`, from held-out absolute `errors`.

    It is their quantile at coverage·(n + 1)/n, for n independent errors: by default all. It is infinite if that level
    passes 1.

    >>> conformal_quantile(np.arange(1.0, 20), 0.9), conformal_quantile(np.arange(1.0, 9), 0.9)
    (18.0, inf)
    """
    n = len(errors) if n_independent is None else n_independent
    if coverage * (n + 1) > n + ROUNDING:
        return np.inf
    rank = math.ceil(coverage * (n + 1) / n * len(errors) - ROUNDING)
    return float(np.sort(errors)[np.clip(rank, 1, len(errors)) - 1])
