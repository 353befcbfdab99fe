"""Parts of the product left · rightᵀ of two sparse matrices, which may be far too large to compute whole."""

import numpy as np
from scipy import sparse

from fewlabel._numba.compiling import kernel

# `largest_entries` makes at most about this many multiplications, which take a second.
MAX_MULTIPLICATIONS = 50_000_000
# A binary search in a long row costs about as much as reading this many of its values.
_SEARCH_COST = 16


def entries_at(left: sparse.csr_array, right: sparse.csr_array, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Return (left · rightᵀ)[rows, columns]. It is quickest where equal `rows` stand together."""
    right = right if right.has_sorted_indices else right.sorted_indices()
    return _entries_at(_arrays(left), _arrays(right), left.shape[1], rows.astype(np.int64), columns.astype(np.int64))


def largest_entries(
    left: sparse.csr_array, right: sparse.csr_array, k: int, excluded: sparse.csr_array
) -> sparse.csr_array:
    """Return the k largest values in each row of left · rightᵀ, but for those that `excluded` marks.

    The matrices must have no negative value. The result is exact within `MAX_MULTIPLICATIONS`. Past that, only some
    of the paths through each hub are followed.
    """
    transposed = sparse.csr_array(right.T)
    uses_of_column = np.bincount(left.indices, minlength=left.shape[1])
    max_followed = _longest_affordable(np.diff(transposed.indptr), uses_of_column)

    n_columns = right.shape[0]
    k = min(k, n_columns)
    parts = _largest_entries(_arrays(left), _arrays(transposed), _arrays(excluded), n_columns, k, max_followed)
    return sparse.csr_array(parts, shape=(left.shape[0], n_columns))


def _longest_affordable(lengths: np.ndarray, n_uses: np.ndarray) -> int:
    """Return a length at which to cut rows, so that reading each `n_uses` times stays within the budget."""
    max_length = max(int(lengths.max()), 1)
    while max_length > 1 and np.minimum(lengths, max_length) @ n_uses > MAX_MULTIPLICATIONS:
        max_length = max_length * 3 // 4
    return max_length


_Csr = tuple[np.ndarray, np.ndarray, np.ndarray]


def _arrays(matrix: sparse.csr_array) -> _Csr:
    """Return a matrix's values, columns and row starts, in the types that the kernels are compiled for."""
    values = matrix.data.astype(np.float32, copy=False)
    return values, matrix.indices.astype(np.int32, copy=False), matrix.indptr.astype(np.int64, copy=False)


@kernel
def _entries_at(left: _Csr, right: _Csr, width: int, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Return the dot product of each pair of rows, at a cost that follows the shorter of the two."""
    left_values, left_columns, left_starts = left
    right_values, right_columns, right_starts = right
    products = np.empty(len(rows), np.float32)
    dense_row = np.zeros(width, np.float32)
    left_start = left_stop = 0

    for pair in range(len(rows)):
        if pair == 0 or rows[pair] != rows[pair - 1]:
            for at in range(left_start, left_stop):
                dense_row[left_columns[at]] = 0
            left_start = left_starts[rows[pair]]
            left_stop = left_starts[rows[pair] + 1]
            for at in range(left_start, left_stop):
                dense_row[left_columns[at]] = left_values[at]

        start = right_starts[columns[pair]]
        stop = right_starts[columns[pair] + 1]
        total = 0.0
        if stop - start <= _SEARCH_COST * (left_stop - left_start):
            for at in range(start, stop):
                total += dense_row[right_columns[at]] * right_values[at]
        else:
            for at in range(left_start, left_stop):
                match = _position(right_columns, start, stop, left_columns[at])
                if match >= 0:
                    total += left_values[at] * right_values[match]
        products[pair] = total
    return products


@kernel
def _position(ordered: np.ndarray, start: int, stop: int, value: int) -> int:
    """Return the position of a value in ordered[start:stop], or -1."""
    while start < stop:
        middle = (start + stop) // 2
        if ordered[middle] == value:
            return middle
        if ordered[middle] < value:
            start = middle + 1
        else:
            stop = middle
    return -1


@kernel
def _largest_entries(left: _Csr, right: _Csr, excluded: _Csr, n_columns: int, k: int, max_followed: int) -> _Csr:
    """Return the k largest values of each row of left · right, from `max_followed` values of each row of `right`."""
    left_values, left_columns, left_starts = left
    right_values, right_columns, right_starts = right
    _, excluded_columns, excluded_starts = excluded
    n_rows = len(left_starts) - 1
    values = np.empty(n_rows * k, np.float32)
    columns = np.empty(n_rows * k, np.int32)
    starts = np.zeros(n_rows + 1, np.int64)
    sums = np.zeros(n_columns, np.float32)
    reached = np.empty(n_columns, np.int32)

    for row in range(n_rows):
        # An excluded column never counts as newly reached.
        skipped = excluded_columns[excluded_starts[row] : excluded_starts[row + 1]]
        for column in skipped:
            sums[column] = 1

        n_reached = 0
        for link in range(left_starts[row], left_starts[row + 1]):
            start = right_starts[left_columns[link]]
            stop = right_starts[left_columns[link] + 1]
            # Of a hub's links every second, third, … is followed, and each row begins at another.
            stride = max((stop - start + max_followed - 1) // max_followed, 1)
            for at in range(start + row % stride, stop, stride):
                term = left_values[link] * right_values[at]
                if term > 0 and sums[right_columns[at]] == 0:
                    reached[n_reached] = right_columns[at]
                    n_reached += 1
                sums[right_columns[at]] += term

        kept = reached[:n_reached]
        if n_reached > k:
            kept = _largest(kept, sums, k)
        starts[row + 1] = starts[row] + len(kept)
        for at in range(len(kept)):
            columns[starts[row] + at] = kept[at]
            values[starts[row] + at] = sums[kept[at]]
        for column in reached[:n_reached]:
            sums[column] = 0
        for column in skipped:
            sums[column] = 0
    return values[: starts[-1]].copy(), columns[: starts[-1]].copy(), starts


@kernel
def _largest(positions: np.ndarray, values: np.ndarray, k: int) -> np.ndarray:
    """Return the k positions with the largest values, by a heap whose root is the smallest of those kept."""
    heap = positions[:k].copy()
    for parent in range(k // 2 - 1, -1, -1):
        _sift_down(heap, values, parent)
    for position in positions[k:]:
        if values[position] > values[heap[0]]:
            heap[0] = position
            _sift_down(heap, values, 0)
    return heap


@kernel
def _sift_down(heap: np.ndarray, values: np.ndarray, parent: int) -> None:
    """Move an entry down the heap until no child has a smaller value."""
    while 2 * parent + 1 < len(heap):
        child = 2 * parent + 1
        if child + 1 < len(heap) and values[heap[child + 1]] < values[heap[child]]:
            child += 1
        if values[heap[parent]] <= values[heap[child]]:
            return
        heap[parent], heap[child] = heap[child], heap[parent]
        parent = child
