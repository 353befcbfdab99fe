"""A table as sorted columns, in the one form that serves dense and sparse data alike.

A column lists only its *entries*: the rows whose value is missing or above the column's minimum. A bit of a
fingerprint or a word count therefore costs as much as its non-zeros.
"""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from fewlabel._numba.compiling import inlined, lean_kernel, signed, span

ROW_BITS = 32
# Ends every list of entries, so that loops need no other check.
LAST_ENTRY = np.iinfo(np.int64).max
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


def has_infinity(columns: SortedColumns) -> bool:
    """Whether a value is ±∞."""
    largest = columns.values[columns.known_starts[columns.known_starts < columns.starts[1:]]]
    return np.inf in largest or -np.inf in columns.minima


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
    starts, rows, values, minima = _list_sparse(X) if sparse.issparse(X) else _list_dense(X, n_categories)
    keys, is_unsorted = np.empty(len(values) + 1, np.int64), np.empty(len(minima), bool)
    _write_keys(starts, values, keys, is_unsorted)
    for start, stop in zip(starts[:-1][is_unsorted].tolist(), starts[1:][is_unsorted].tolist(), strict=True):
        keys[start:stop].sort()
    keys[-1], row_sizes = LAST_ENTRY, np.zeros(X.shape[0], np.int64)
    columns = SortedColumns(starts, starts[:-1].copy(), keys, np.empty_like(values), minima, n_categories, row_sizes)
    j = 0
    while (j := _pack(columns, rows, values, j)) < len(minima):
        keys[starts[j] : starts[j + 1]] = values[starts[j] : starts[j + 1]].argsort()
    return columns


def _list_sparse(X: Any) -> tuple[np.ndarray, ...]:
    """As `_list_dense`. Where zero is not a column's minimum, its zeros are listed too."""
    X = sparse.csc_array(X, dtype=np.float64, copy=True)
    X.sum_duplicates()
    X.eliminate_zeros()
    is_full = np.diff(X.indptr) == X.shape[0]
    is_full[np.repeat(np.arange(X.shape[1]), np.diff(X.indptr))[X.data < 0]] = True
    minima = np.zeros(X.shape[1])
    if is_full.any():
        dense = X[:, is_full].toarray(order="F")
        starts, rows, values, minima[is_full] = _list_dense(dense, np.zeros(dense.shape[1], np.int64))
        full = sparse.csc_array((values, rows, starts), shape=(X.shape[0], is_full.sum()))
        X = sparse.hstack([X[:, ~is_full], full], format="csc")[:, np.argsort(np.argsort(is_full, kind="stable"))]
    return X.indptr.astype(np.int64), X.indices.astype(np.uint32), X.data, minima


def _list_dense(X: np.ndarray, n_categories: np.ndarray) -> tuple[np.ndarray, ...]:
    """The start of each column, the rows and values of the entries in the order of the rows, and the minima."""
    columns = np.require(X.T, np.float64, ["C", "W"])
    minima = np.where(n_categories, -1.0, np.fmin.reduce(columns, axis=1, initial=np.inf))
    starts, rows, values = np.zeros(len(minima) + 1, np.int64), np.empty(X.size + 1, np.uint32), np.empty(X.size + 1)
    _list_entries(columns, minima, starts, rows, values)
    return starts, rows[: starts[-1]], values[: starts[-1]], minima


@lean_kernel
def _list_entries(
    columns: np.ndarray, minima: np.ndarray, starts: np.ndarray, rows: np.ndarray, values: np.ndarray
) -> None:
    count = np.uint64(0)
    for j in span(0, len(columns)):
        for row in span(0, columns.shape[1]):
            rows[count], values[count] = row, columns[j, row]
            count += np.uint64(columns[j, row] != minima[j])
        starts[j + np.uint64(1)] = count


@inlined
def _rank_mask(size: int) -> int:
    """The low bits of a key, which are enough to number a column's entries."""
    mask = 0
    while mask < size:
        mask = 2 * mask + 1
    return mask


@lean_kernel
def _write_keys(starts: np.ndarray, values: np.ndarray, keys: np.ndarray, is_unsorted: np.ndarray) -> None:
    """Integers that sort as the values do, but for their last digits, which give way to the entry's number.

    NumPy sorts them several times faster than it finds the order of the values. Binary columns need no sorting.
    """
    for j in range(len(is_unsorted)):
        mask, previous, falls = _rank_mask(starts[j + 1] - starts[j]), -LAST_ENTRY - 1, False
        for position in span(starts[j], starts[j + 1]):
            bits = signed(np.float64(values[position]).view(np.int64))
            bits = LAST_ENTRY if np.isnan(values[position]) else bits ^ (bits >> 63 & LAST_ENTRY)
            key = keys[position] = bits & ~mask | signed(position) - starts[j]
            previous, falls = key, falls | (key < previous)
        is_unsorted[j] = falls


@lean_kernel
def _pack(columns: SortedColumns, rows: np.ndarray, values: np.ndarray, first: int) -> int:
    """Turn the sorted keys in `columns` into entries, from column `first` on, and fill in the rest.

    Stop at a column whose values differ too little for its keys, and return its number.
    """
    entries, ordered = columns.entries, columns.values
    for j in range(first, len(columns.minima)):
        start, stop = columns.starts[j], columns.starts[j + 1]
        mask, code, previous, n_missing = _rank_mask(stop - start), 0, np.nan, 0
        for rank in span(0, (stop - start) // 2):
            low, high = np.uint64(start) + rank, np.uint64(stop - 1) - rank
            entries[low], entries[high] = entries[high], entries[low]
        for position in span(start, stop):
            source = np.uint64(start + (entries[position] & mask))
            if values[source] > previous:
                return j
            code = code if values[source] == previous else signed(position)
            previous = ordered[position] = values[source]
            entries[position] = code << ROW_BITS | rows[source]
            n_missing += np.isnan(previous)
        for position in span(start, stop):
            columns.row_sizes[row_of(entries[position])] += 1
        columns.known_starts[j] += n_missing
    return len(columns.minima)
