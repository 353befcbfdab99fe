"""A table as sorted columns, in the one form that serves dense and sparse data alike.

A column lists only its *entries*: the rows whose value is missing or above the column's minimum. A bit of a
fingerprint or a word count therefore costs as much as its non-zeros.
"""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from fewlabel.compiling import inlined, kernel, signed, span

ROW_BITS = 32
# A nominal feature's categories beyond this many count as one, with the code `RARE`.
MAX_CATEGORIES, RARE = 255, -0.5


class SortedColumns(NamedTuple):
    """Column j has `entries[starts[j]:starts[j + 1]]`: missing values first, then from the largest down.

    An entry packs its row with the position in `values` of the first entry that equals it. Any subset of the
    entries thus stays sorted as integers, and ties show without a look at the values.
    """

    starts: np.ndarray
    known_starts: np.ndarray  # where each column's missing values end
    entries: np.ndarray
    values: np.ndarray
    minima: np.ndarray  # the value of the rows that a column does not list
    n_categories: np.ndarray  # 0 for a numeric column
    row_sizes: np.ndarray  # how many entries each row has
    has_infinity: bool


@inlined
def row_of(entry: int) -> Any:
    """The row of an entry, unsigned so that indexing skips the check for a negative index."""
    return np.uint32(entry)


@inlined
def code_of(entry: int) -> int:
    """Where an entry's value stands in `SortedColumns.values`."""
    return entry >> ROW_BITS


@inlined
def value_of(columns: SortedColumns, entry: int) -> float:
    """The value of an entry."""
    return columns.values[code_of(entry)]


def simplify_categories(X: Any, n_categories: np.ndarray) -> tuple[Any, np.ndarray]:
    """Treat two categories as two numbers, and pool the rarest of very many: subsets cost the square of their count."""
    too_many = np.flatnonzero(n_categories > MAX_CATEGORIES)
    X = X.copy() if len(too_many) else X
    for j in too_many:
        codes, counts = np.unique(X[~np.isnan(X[:, j]), j], return_counts=True)
        X[np.isin(X[:, j], codes[np.argsort(-counts, kind="stable")[MAX_CATEGORIES:]]), j] = RARE
    return X, np.minimum(n_categories, MAX_CATEGORIES + 1) * (n_categories > 2)


def sort_columns(X: Any, n_categories: np.ndarray) -> SortedColumns:
    """Sort a sparse matrix of numbers, or a float array whose nominal columns hold the codes 0, 1, …"""
    if sparse.issparse(X):
        starts, rows, values, minima = _list_sparse(X)
    else:
        starts, rows, values, minima = _list_dense(np.require(X, np.float64, ["C", "W"]), n_categories)
    order, unsorted = _start_sorting(starts, values)
    for start, stop in unsorted.tolist():
        order[start:stop] = values[start:stop].argsort()
    known_starts, row_sizes, has_infinity = _pack(starts, rows, values, order, X.shape[0])
    has_infinity = has_infinity or -np.inf in minima
    return SortedColumns(starts, known_starts, order, values, minima, n_categories, row_sizes, has_infinity)


def _list_sparse(X: Any) -> tuple[np.ndarray, ...]:
    """As `_list_dense`. Where zero is not a column's minimum, its zeros are listed too."""
    X = sparse.csc_array(X, dtype=np.float64, copy=True)
    X.sum_duplicates()
    X.eliminate_zeros()
    is_full = np.diff(X.indptr) == X.shape[0]
    is_full[np.repeat(np.arange(X.shape[1]), np.diff(X.indptr))[X.data < 0]] = True
    minima = np.zeros(X.shape[1])
    if is_full.any():
        dense = X[:, is_full].toarray(order="C")
        starts, rows, values, minima[is_full] = _list_dense(dense, np.zeros(dense.shape[1], np.int64))
        full = sparse.csc_array((values, rows, starts), shape=(X.shape[0], is_full.sum()))
        X = sparse.hstack([X[:, ~is_full], full], format="csc")[:, np.argsort(np.argsort(is_full, kind="stable"))]
    return X.indptr.astype(np.int64), X.indices.astype(np.uint32), X.data, minima


@kernel
def _list_dense(X: np.ndarray, n_categories: np.ndarray) -> tuple[np.ndarray, ...]:
    """The start of each column, the rows and values of the entries in the order of the rows, and the minima."""
    n_rows, n_columns = X.shape
    minima, sizes = np.empty(n_columns), np.zeros(n_columns, np.int64)
    for j in range(n_columns):
        minima[j] = -1.0 if n_categories[j] else np.inf
    for row in range(n_rows):
        for j in range(n_columns):
            minima[j] = X[row, j] if X[row, j] < minima[j] else minima[j]
    for row in range(n_rows):
        for j in range(n_columns):
            sizes[j] += X[row, j] != minima[j]
    starts, ends = np.zeros(n_columns + 1, np.int64), np.zeros(n_columns, np.int64)
    for j in range(n_columns):
        starts[j + 1], ends[j] = starts[j] + sizes[j], starts[j]
    rows, values = np.empty(starts[-1], np.uint32), np.empty(starts[-1])
    for row in range(n_rows):
        for j in range(n_columns):
            if X[row, j] != minima[j]:
                rows[np.uint64(ends[j])], values[np.uint64(ends[j])] = row, X[row, j]
                ends[j] += 1
    return starts, rows, values, minima


@kernel
def _start_sorting(starts: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each column's present order, and the ranges of those that need sorting. Thousands of binary ones may not."""
    order, ranges, count = np.empty(len(values), np.int64), np.empty((len(starts), 2), np.int64), 0
    for j in range(len(starts) - 1):
        for position in range(starts[j], starts[j + 1]):
            order[position] = position - starts[j]
            if position > starts[j] and not values[position] >= values[position - 1]:
                ranges[count, 0], ranges[count, 1] = starts[j], starts[j + 1]
                count += 1
                break
    return order, ranges[:count]


@kernel
def _pack(starts: np.ndarray, rows: np.ndarray, values: np.ndarray, order: np.ndarray, n_rows: int) -> tuple[Any, ...]:
    """Put each column's `values` in the reverse of its rising `order`, and overwrite that with the entries.

    Return where the known values start, the row sizes, and whether a value is +∞.
    """
    known_starts, row_sizes, has_infinity = starts[:-1].copy(), np.zeros(n_rows, np.int64), False
    sorted_rows, sorted_values = np.empty(n_rows, np.uint32), np.empty(n_rows)
    for j in range(len(starts) - 1):
        start, stop, code, previous, n_missing = starts[j], starts[j + 1], 0, np.nan, 0
        for rank in span(0, stop - start):
            source = np.uint64(start + order[np.uint64(stop - 1) - rank])
            sorted_rows[rank], sorted_values[rank] = rows[source], values[source]
        for rank in span(0, stop - start):
            row, value, position = sorted_rows[rank], sorted_values[rank], np.uint64(start) + rank
            code = code if value == previous else signed(position)
            order[position], values[position], previous = code << ROW_BITS | row, value, value
            row_sizes[row] += 1
            n_missing += np.isnan(value)
            has_infinity |= value == np.inf
        known_starts[j] += n_missing
    return known_starts, row_sizes, has_infinity
