"""A table as sorted columns, in the one form that serves dense and sparse data alike.

A column lists only its *entries*: the rows whose value is missing or differs from the column's *baseline*. That is 0
if most of its values are, and else its minimum. A bit of a fingerprint or a word count therefore costs as much as its
non-zeros.

The missing values come first. Then come the values above the baseline, largest first, and last those below it, smallest
first. In each of these two *tails*, the entries up to a cut are thus one whole side of a test.

An entry is one integer. Its low 32 bits are the row. Its high bits are the *rank*: the position in
`SortedColumns.values` of the column's first entry with the same value. Any subset of the entries thus stays sorted as
integers, and ties show without a look at the values.
"""

from typing import Any, NamedTuple, TypeAlias

import numpy as np
from scipy import sparse

from fewlabel._numba.compiling import inlined, lean_kernel, signed, span
from fewlabel.core.typing import Matrix

# An unsigned integer of compiled code, which mixes freely with `int` there.
Unsigned: TypeAlias = Any

ROW_BITS = 32
# Ends every list of entries, so that loops need no other check.
LAST_ENTRY = np.iinfo(np.int64).max
# The search for a subset costs the square of the number of categories, so only the commonest ones are told apart.
MAX_CATEGORIES = 255
# The code that the other categories share. It sorts below all real codes, and above a nominal column's baseline of −1.
RARE = -0.5


class SortedColumns(NamedTuple):
    """Sorted columns. Column j has `entries[starts[j]:starts[j + 1]]`."""

    starts: np.ndarray
    known_starts: np.ndarray  # where each column's missing values end
    lower_starts: np.ndarray  # where its values below the baseline begin
    entries: np.ndarray
    values: np.ndarray  # the value of each entry
    baselines: np.ndarray  # for each column, the value of the rows that it does not list
    n_categories: np.ndarray  # for each column; 0 if it is numeric
    row_sizes: np.ndarray  # how many entries each row has


def has_infinity(columns: SortedColumns) -> bool:
    """Whether any value of the columns is ±∞."""
    has_known_entry = columns.known_starts < columns.starts[1:]
    maxima = columns.values[columns.known_starts[has_known_entry]]
    return np.inf in maxima or -np.inf in columns.baselines  # A column with −∞ has no other baseline.


@inlined
def row_of(entry: int) -> Unsigned:
    """The row of an entry. A plain row number passes through unchanged."""
    return np.uint32(entry)


@inlined
def rank_of(entry: int) -> int:
    """The rank of an entry: where its value stands in `SortedColumns.values`."""
    return entry >> ROW_BITS


@inlined
def value_of(columns: SortedColumns, entry: int) -> float:
    """The value of an entry."""
    return columns.values[rank_of(entry)]


@inlined
def is_cut(entries: np.ndarray, position: int) -> bool:
    """Whether a test can cut before this position: its entry has another value than the one before it."""
    return rank_of(entries[np.uint64(position)] ^ entries[np.uint64(position - 1)]) != 0


def simplify_categories(X: Matrix, n_categories: np.ndarray) -> tuple[Matrix, np.ndarray]:
    """Pool the categories past `MAX_CATEGORIES` as `RARE`, and declare a column of two categories numeric."""
    crowded_columns = np.flatnonzero(n_categories > MAX_CATEGORIES)
    if len(crowded_columns):
        X = X.copy()
    for j in crowded_columns:
        codes, counts = np.unique(X[~np.isnan(X[:, j]), j], return_counts=True)
        rare_codes = codes[np.argsort(-counts, kind="stable")[MAX_CATEGORIES:]]
        X[np.isin(X[:, j], rare_codes), j] = RARE
    return X, np.where(n_categories > 2, np.minimum(n_categories, MAX_CATEGORIES + 1), 0)


def sort_columns(X: Matrix, n_categories: np.ndarray) -> SortedColumns:
    """Sort a sparse matrix of numbers, or a float array whose nominal columns hold the codes 0, 1, …"""
    starts, rows, values, baselines = _list_sparse(X) if sparse.issparse(X) else _list_dense(X, n_categories)
    n_columns = len(baselines)

    # NumPy sorts integer keys several times faster than it finds the order of the values.
    keys = np.empty(len(values) + 1, np.int64)
    is_unsorted = np.empty(n_columns, bool)
    _write_sort_keys(starts, values, keys, is_unsorted)
    for start, stop in zip(starts[:-1][is_unsorted].tolist(), starts[1:][is_unsorted].tolist(), strict=True):
        keys[start:stop].sort()
    keys[-1] = LAST_ENTRY

    columns = SortedColumns(
        starts=starts,
        known_starts=starts[:-1].copy(),
        lower_starts=starts[1:].copy(),
        entries=keys,
        values=np.empty_like(values),
        baselines=baselines,
        n_categories=n_categories,
        row_sizes=np.zeros(X.shape[0], np.int64),
    )
    column = _keys_to_entries(columns, rows, values, 0)
    while column < n_columns:
        # This column's values differ only in the digits that its keys dropped, so it is sorted exactly.
        block = slice(starts[column], starts[column + 1])
        keys[block] = values[block].argsort()
        column = _keys_to_entries(columns, rows, values, column)
    return columns


def _list_sparse(X: sparse.csr_array) -> tuple[np.ndarray, ...]:
    """List a sparse matrix's entries, as `_list_dense` does. Where zero is not a column's baseline, zeros count."""
    X = sparse.csc_array(X, dtype=np.float64, copy=True)
    X.sum_duplicates()
    X.eliminate_zeros()

    n_nonzero = np.diff(X.indptr)
    minima = np.zeros(X.shape[1])
    np.fmin.at(minima, np.repeat(np.arange(X.shape[1]), n_nonzero), X.data)
    baselines = _baselines(minima, n_nonzero, X.shape[0])

    is_dense = (n_nonzero == X.shape[0]) | (baselines != 0)
    if is_dense.any():
        dense = X[:, is_dense].toarray(order="F")
        starts, rows, values, baselines[is_dense] = _list_dense(dense, np.zeros(dense.shape[1], np.int64))
        listed = sparse.csc_array((values, rows, starts), shape=(X.shape[0], is_dense.sum()))
        original_order = np.argsort(np.argsort(is_dense, kind="stable"))
        X = sparse.hstack([X[:, ~is_dense], listed], format="csc")[:, original_order]
    return X.indptr.astype(np.int64), X.indices.astype(np.uint32), X.data, baselines


def _list_dense(X: np.ndarray, n_categories: np.ndarray) -> tuple[np.ndarray, ...]:
    """List an array's entries, unsorted. Return the columns' starts, the entries' rows and values, and baselines."""
    by_column = np.require(X.T, np.float64, ["C", "W"])
    baselines = np.fmin.reduce(by_column, axis=1, initial=np.inf)
    if (baselines < 0).any():
        baselines = _baselines(baselines, np.count_nonzero(by_column, axis=1), len(X))
    baselines[n_categories > 0] = -1  # A nominal column thus lists all of its rows.

    starts = np.zeros(len(baselines) + 1, np.int64)
    rows = np.empty(X.size + 1, np.uint32)
    values = np.empty(X.size + 1)
    _list_entries(by_column, baselines, starts, rows, values)
    return starts, rows[: starts[-1]], values[: starts[-1]], baselines


def _baselines(minima: np.ndarray, n_nonzero: np.ndarray, n_rows: int) -> np.ndarray:
    """Each column's baseline: 0 if most of its values are, and else its minimum. A minimum of −∞ always stays."""
    is_mostly_zero = 2 * n_nonzero < n_rows
    return np.where(is_mostly_zero & (minima > -np.inf), 0.0, minima)


@lean_kernel
def _list_entries(
    by_column: np.ndarray, baselines: np.ndarray, starts: np.ndarray, rows: np.ndarray, values: np.ndarray
) -> None:
    """Fill `starts`, `rows` and `values` with the cells that differ from their column's baseline."""
    count = np.uint64(0)
    for j in span(0, len(by_column)):
        for row in span(0, by_column.shape[1]):
            # Branch-free: every cell is written, and is kept only if the count moves past it.
            rows[count] = row
            values[count] = by_column[j, row]
            count += np.uint64(by_column[j, row] != baselines[j])
        starts[j + np.uint64(1)] = count


@inlined
def _index_mask(n_entries: int) -> int:
    """The mask of a sort key's low bits, which are just enough to number a column's entries."""
    mask = 0
    while mask < n_entries:
        mask = 2 * mask + 1
    return mask


@lean_kernel
def _write_sort_keys(starts: np.ndarray, values: np.ndarray, keys: np.ndarray, is_unsorted: np.ndarray) -> None:
    """Fill `keys` with integers that sort as the values do, but whose last digits are the entry's index in its column.

    `is_unsorted` marks the columns whose keys do not rise already, as those of a binary column do.
    """
    for j in range(len(is_unsorted)):
        mask = _index_mask(starts[j + 1] - starts[j])
        previous_key = -LAST_ENTRY - 1
        has_fallen = False
        for position in span(starts[j], starts[j + 1]):
            # A float's bits sort as it does, once those of a negative one are flipped. NaN goes last.
            bits = signed(np.float64(values[position]).view(np.int64))
            bits = LAST_ENTRY if np.isnan(values[position]) else bits ^ (bits >> 63 & LAST_ENTRY)
            key = (bits & ~mask) | (signed(position) - starts[j])
            keys[position] = key
            has_fallen |= key < previous_key
            previous_key = key
        is_unsorted[j] = has_fallen


@inlined
def _reverse(entries: np.ndarray, start: int, stop: int) -> None:
    """Reverse `entries[start:stop]` in place."""
    for offset in span(0, (stop - start) // 2):
        low = np.uint64(start) + offset
        high = np.uint64(stop - 1) - offset
        entries[low], entries[high] = entries[high], entries[low]


@lean_kernel
def _keys_to_entries(columns: SortedColumns, rows: np.ndarray, values: np.ndarray, first_column: int) -> int:
    """Turn the sorted keys in `columns.entries` into entries, from `first_column` on, and fill in the other arrays.

    Return the first column whose keys failed to sort its values, or else the number of columns.
    """
    entries = columns.entries
    for j in range(first_column, len(columns.baselines)):
        start = columns.starts[j]
        stop = columns.starts[j + 1]
        mask = _index_mask(stop - start)

        # The keys rise. The entries must fall, but for those below the baseline.
        _reverse(entries, start, stop)
        lower_start = stop
        while lower_start > start and values[start + (entries[lower_start - 1] & mask)] < columns.baselines[j]:
            lower_start -= 1
        _reverse(entries, lower_start, stop)
        columns.lower_starts[j] = lower_start

        rank = 0
        previous_value = np.nan
        n_missing = 0
        for position in span(start, stop):
            source = np.uint64(start + (entries[position] & mask))
            is_in_lower_tail = signed(position) > lower_start
            if values[source] < previous_value if is_in_lower_tail else values[source] > previous_value:
                return j
            if values[source] != previous_value:
                rank = signed(position)
            previous_value = values[source]
            columns.values[position] = previous_value
            entries[position] = rank << ROW_BITS | rows[source]
            if np.isnan(previous_value):
                n_missing += 1

        for position in span(start, stop):
            columns.row_sizes[row_of(entries[position])] += 1
        columns.known_starts[j] += n_missing
    return len(columns.baselines)
