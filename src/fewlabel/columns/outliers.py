"""Cells that must not set a column's scale: codes for a missing value, and wild values."""

from typing import Any

import numpy as np
from scipy import sparse

MISSING_CODES = (-99, -99.9, -999, -999.9, -9999, -9999.9, -32768, -99999, -999999, 9999, 99999, 999999)
SAMPLE = 2000  # rows, from which the bulk is found


def bounds_of(values: Any) -> np.ndarray:
    """Two rows: each column's lowest and highest known value."""
    if sparse.issparse(values):
        columns = sparse.csc_array(values)
        return np.vstack([columns.nanmin(axis=0).toarray(), columns.nanmax(axis=0).toarray()])
    return np.stack([np.fmin.reduce(values), np.fmax.reduce(values)])


def may_be_code(cells: np.ndarray) -> np.ndarray:
    """Which cells are as far from 0 as a code is."""
    return (cells <= -99) | (cells >= 9999)


def without_codes(values: Any, bounds: np.ndarray | None) -> tuple[Any, np.ndarray]:
    """Turn codes such as −9999 into NaN, and return them too.

    A code lies far outside its column's `bounds`, by default those of the column's other values.
    """
    cells = _cells(values)
    is_code = may_be_code(cells)
    if not is_code.any():
        return values, np.empty(0)
    is_code[is_code] = np.isin(cells[is_code], MISSING_CODES)
    if is_code.any():
        low, high = bounds_of(_blanked(values, is_code)) if bounds is None else bounds
        codes, j = cells[is_code], values.indices[is_code] if sparse.issparse(values) else is_code.nonzero()[1]
        is_code[is_code] = np.maximum(low[j] - codes, codes - high[j]) > np.abs(codes) / 2
    return _blanked(values, is_code), cells[is_code]


def bulk_of(numbers: np.ndarray) -> np.ndarray:
    """Two rows: each column's lowest and highest value that is not wild.

    A wild value lies more than 20 times the range of the middle 90% outside it. Each distinct value counts once, so
    that neither a column of mostly zeros nor a frequent wild value misleads. Under ten distinct values, none is wild.

    >>> bulk_of(np.array([[*range(20), 5000.0]]).T).ravel().tolist()
    [0.0, 19.0]
    """
    ordered = np.sort(numbers[:: len(numbers) // SAMPLE + 1], axis=0)
    ranks = np.cumsum(np.diff(ordered, axis=0, prepend=ordered[:1]) > 0, axis=0)
    top, columns = ranks[-1], np.arange(numbers.shape[1])
    cut = np.maximum(top // 20, 1)
    low, high = (ordered[(ranks >= rank).argmax(axis=0), columns] for rank in (cut, top - cut))
    reach = np.where(top >= 9, 20 * (high - low), np.inf)
    bounds = bounds_of(numbers)
    wild = np.flatnonzero((bounds[0] < low - reach) | (bounds[1] > high + reach))
    own = numbers[:, wild]
    bounds[:, wild] = bounds_of(np.where((own < (low - reach)[wild]) | (own > (high + reach)[wild]), np.nan, own))
    return bounds


def _cells(values: Any) -> np.ndarray:
    return values.data if sparse.issparse(values) else values


def _blanked(values: Any, blank: np.ndarray) -> Any:
    if blank.any():
        values = values.copy()
        _cells(values)[blank] = np.nan
    return values
