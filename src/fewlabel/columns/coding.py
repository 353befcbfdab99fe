"""Recognise columns that were coded before they came: a category as dummies, and word counts."""

from typing import Any

import numpy as np
from scipy import sparse

MIN_WORDS = 20
MAX_SPREAD = 4  # How much larger or smaller than the others a word's counts may be, and still share their unit.


def dummy_groups(values: Any, candidates: np.ndarray, bounds: np.ndarray) -> list[np.ndarray]:
    """The runs of neighbouring 0/1 columns in which no row has two ones, and at least half of the rows have one.

    >>> dummy_groups(np.array([[1, 1, 0, 0], [1, 0, 1, 0], [0, 0, 0, 1]]), np.arange(4), np.array([[0] * 4, [1] * 4]))
    [array([1, 2, 3])]
    """
    columns = candidates[np.isin(bounds[:, candidates], (0, 1)).all(axis=0)]
    if len(columns) < 2:
        return []
    ones = sparse.csr_array(values[:, columns]).sorted_indices()
    ones.data[np.isnan(ones.data)] = 0
    ones.eliminate_zeros()
    # The last earlier column that has a one in the same row. A column with other values clashes with its neighbours.
    clash, follows = np.full(len(columns) + 1, -1), np.isin(np.arange(ones.nnz), ones.indptr, invert=True)
    np.maximum.at(clash, ones.indices[follows], ones.indices[np.flatnonzero(follows) - 1])
    other = np.unique(ones.indices[ones.data != 1])
    breaks = np.r_[other, other + 1, np.flatnonzero(np.diff(columns) > 1) + 1, len(columns)]
    clash[breaks] = breaks
    counts, groups, start = np.bincount(ones.indices, minlength=len(columns)), [], 0
    for end in range(1, len(columns) + 1):
        if clash[end] >= start:
            share = counts[start:end].sum() / values.shape[0]
            if end - start >= 2 and share >= (0.95 if end - start == 2 else 0.5):
                groups.append(columns[start:end])
            start = end
    return groups


def dummy_codes(dummies: Any) -> np.ndarray:
    """The category that each row's dummies stand for. No one at all is a category too, as `drop_first` leaves it."""
    n_dummies = dummies.shape[1]
    return np.where(np.isin(dummies @ np.ones(n_dummies), (0, 1)), dummies @ np.arange(1.0, n_dummies + 1), np.nan)


def are_counts(values: Any, columns: np.ndarray) -> bool:
    """Whether these columns are like word counts: at least 20, and three quarters zeros."""
    if len(columns) < MIN_WORDS:
        return False
    filled = np.asarray((values != 0).sum(axis=0)).ravel()
    return bool(filled[columns].mean() <= values.shape[0] / 4)


def count_factors(counts: sparse.csr_array) -> np.ndarray:
    """Factors that leave counts alone, but for one unit, and keep a measurement among them from drowning them."""
    filled = np.bincount(counts.indices, counts.data != 0, counts.shape[1])
    sizes = np.bincount(counts.indices, np.abs(counts.data), counts.shape[1]) / np.maximum(filled, 1)
    unit = np.median(sizes[filled > 0]) if filled.any() else 1
    sizes = np.where(filled > 0, sizes, unit)
    return np.clip(sizes / unit, 1 / MAX_SPREAD, np.where(filled > counts.shape[0] / 2, 1, MAX_SPREAD)) / sizes
