"""The columns of an impurity, scaled so that the impurity is the plain sum of their variances.

A nominal column becomes one 0/1 column a category, whose variances add up to its Gini index.
"""

from typing import NamedTuple

import numpy as np

from fewlabel._numba.compiling import inlined, lean_kernel, span
from fewlabel._numba.simd import LANES, load, store
from fewlabel.methods.trees.columns import SortedColumns, code_of, row_of

# How a column is stored.
_CONSTANT, _DENSE, _GAPPY, _SPARSE = range(4)
# What it takes to add a row to running sums, in processor cycles: for each sparse value, for each dense column, and
# once for having either kind at all.
_SPARSE_VALUE, _DENSE_COLUMN, _SPARSE_ROW, _DENSE_ROW = 4.0, 0.5, 15.0, 6.0
# Finding principal axes takes the cube of their number.
_MOST_AXES = 1000


class ScaledColumns(NamedTuple):
    """Each column is in one of three parts, whichever is quickest to add up. Each is padded to whole lanes."""

    dense: np.ndarray
    gappy: np.ndarray  # the columns with missing values, as NaN
    # The sparse part, by rows: row i has `values[starts[i]:starts[i + 1]]` in those `slots`.
    starts: np.ndarray
    slots: np.ndarray
    values: np.ndarray
    squares: np.ndarray  # the sum of each row's squared `values`
    n_slots: int
    # No split of rows that weigh at most 1 removes more squares than the first of these, nor more than the second from
    # the dense columns after the first lanes. They are infinite unless those were rotated onto their principal axes.
    largest_scatter: float = np.inf
    trailing_scatter: float = np.inf


_NO_MATRIX = np.empty((0, 0), np.float32)
NO_COLUMNS = ScaledColumns(
    _NO_MATRIX, _NO_MATRIX, np.zeros(1, np.int64), np.empty(0, np.uint32), np.empty(0), np.empty(0), 0
)


def scale_columns(
    columns: SortedColumns, weights: np.ndarray, shares: np.ndarray, together: bool = False
) -> ScaledColumns:
    """Scale the columns so that, on the rows with these `weights`, column j has the variance `shares[j]`.

    With `together`, variances are multiplied by `shares` and only their sum is brought to 1, as a hierarchy asks.
    """
    (means, scales), parts, widths = np.zeros((2, len(shares))), np.zeros(len(shares), np.int64), np.zeros(4, np.int64)
    _plan(columns, weights, shares, together, means, scales, parts, widths)
    n_rows, (_, n_dense, n_gappy, n_slots) = len(weights), map(_padded, widths.tolist())
    dense, gappy = aligned_matrix(n_rows, n_dense), aligned_matrix(n_rows, n_gappy)
    for part, matrix in (_DENSE, dense), (_GAPPY, gappy):
        if matrix.size:
            matrix[0] = 0
            _fill_matrix(columns, parts == part, means, scales, matrix)
    starts, slots, values, squares = _sparse_part(columns, parts == _SPARSE, scales)
    scaled = ScaledColumns(dense, gappy, starts, slots, values, squares, n_slots)
    is_wide = n_dense > 2 * max(n_rows, LANES)
    return _rotated(scaled) if is_wide or (n_dense > 8 * LANES and min(n_rows, n_dense) <= _MOST_AXES) else scaled


def _rotated(scaled: ScaledColumns) -> ScaledColumns:
    """With the dense columns on their principal axes, at most one for each row. Variances keep their sum."""
    is_wide = len(scaled.dense) < scaled.dense.shape[1]
    matrix = scaled.dense.astype(np.float64) if is_wide else scaled.dense
    scatters, axes = np.linalg.eigh((matrix @ matrix.T if is_wide else matrix.T @ matrix).astype(np.float64))
    scatters, axes = np.maximum(scatters[::-1], 0), axes[:, ::-1]
    dense = aligned_matrix(len(matrix), _padded(len(scatters)))
    if is_wide:
        dense[:, : len(scatters)], dense[:, len(scatters) :] = axes * np.sqrt(scatters), 0
    else:
        np.matmul(matrix, axes.astype(np.float32), out=dense)
    largest = np.inf if scaled.gappy.size else scatters[0] + scaled.squares.sum()
    trailing = scatters[LANES:].max(initial=0) + 1e-4 * scatters[0]  # The bounds leave a margin for rounding.
    return scaled._replace(dense=dense, largest_scatter=1.001 * float(largest), trailing_scatter=float(trailing))


@lean_kernel
def _plan(
    columns: SortedColumns,
    weights: np.ndarray,
    shares: np.ndarray,
    together: bool,
    means: np.ndarray,
    scales: np.ndarray,
    parts: np.ndarray,
    widths: np.ndarray,
) -> None:
    """Write each column's mean, scale and part, and the width of each part, over zeros."""
    all_rows = all_variance = 0.0
    for weight in weights:
        all_rows += weight
    for j, share in enumerate(shares):
        means[j], deviation, has_gaps = _describe(columns, j, weights, all_rows)
        if deviation > 0 and share > 0:
            scales[j], parts[j] = np.sqrt(share) / (1.0 if together else deviation), _GAPPY if has_gaps else _DENSE
            all_variance += share * deviation * deviation
    _choose_sparse(columns, parts)
    for j, part in enumerate(parts):
        scales[j] /= np.sqrt(all_variance) if together and part != _CONSTANT else 1.0
        widths[part] += max(columns.n_categories[j], 1)


def _padded(width: int) -> int:
    return -(-width // LANES) * LANES


@inlined
def _costs(columns: SortedColumns, j: int, n_rows: float) -> tuple[float, float]:
    density = (columns.starts[j + 1] - columns.starts[j]) / n_rows
    return _SPARSE_VALUE * density, _DENSE_COLUMN * max(columns.n_categories[j], 1)


@inlined
def _choose_sparse(columns: SortedColumns, parts: np.ndarray) -> None:
    """Move none of the dense columns to the sparse part, or all, or those that are cheaper there."""
    squares = 1e-9
    for size in columns.row_sizes:
        squares += size * size
    n_rows = (
        len(columns.values) * float(len(columns.values)) / squares
    )  # in effect: a row is added once for each of its entries
    all_sparse, all_dense, mixed = _SPARSE_ROW, _DENSE_ROW, _DENSE_ROW + _SPARSE_ROW
    for j, part in enumerate(parts):
        if part == _DENSE:
            as_sparse, as_dense = _costs(columns, j, n_rows)
            all_sparse, all_dense = all_sparse + as_sparse, all_dense + as_dense
            mixed += min(as_sparse, as_dense)
    for j, part in enumerate(parts):
        as_sparse, as_dense = _costs(columns, j, n_rows)
        if part == _DENSE and (as_sparse < as_dense if mixed < min(all_sparse, all_dense) else all_sparse < all_dense):
            parts[j] = _SPARSE


def aligned_matrix(n_rows: int, width: int) -> np.ndarray:
    """Uninitialised single precision, with each row's lanes on whole cache lines."""
    memory = np.empty(n_rows * width + LANES, np.float32)
    start = -(memory.ctypes.data // memory.itemsize) % LANES if width else 0
    return memory[start : start + n_rows * width].reshape(n_rows, width)


@inlined
def _describe(columns: SortedColumns, j: int, weights: np.ndarray, known: float) -> tuple[float, float, bool]:
    """The mean of a column's known values, the root of their variance or Gini index, and whether it has gaps."""
    entries, values, least = columns.entries, columns.values, 1e-12 * known
    start, stop = columns.known_starts[j], columns.starts[j + 1]
    for position in span(columns.starts[j], start):
        known -= weights[row_of(entries[position])]
    has_gaps = start > columns.starts[j]
    if start == stop or known < least:
        return 0.0, 0.0, has_gaps
    if columns.n_categories[j]:
        gini = share = 0.0
        for position in range(start, stop):
            share += weights[row_of(entries[position])] / known
            if position + 1 == stop or values[position + 1] != values[position]:
                gini, share = gini + share * (1 - share), 0.0
        return 0.0, np.sqrt(gini) if gini > 1e-12 else 0.0, has_gaps
    # Measured from the minimum in units of the range, no value overflows when it is squared.
    lowest, unit, listed, mean = columns.minima[j], 1 / (values[start] - columns.minima[j]), 0.0, 0.0
    for position in span(start, stop):
        listed += weights[row_of(entries[position])]
        mean += weights[row_of(entries[position])] * ((values[position] - lowest) * unit)
    mean /= known
    squares = (known - listed) * mean * mean if known - listed > least else 0.0
    for position in span(start, stop):
        offset = (values[position] - lowest) * unit - mean
        squares += weights[row_of(entries[position])] * offset * offset
    return lowest + mean / unit, np.sqrt(squares / known) / unit if squares > 1e-24 * known else 0.0, has_gaps


@lean_kernel
def _fill_matrix(
    columns: SortedColumns, chosen: np.ndarray, means: np.ndarray, scales: np.ndarray, matrix: np.ndarray
) -> None:
    """Fill a matrix whose first row is 0."""
    slot = 0
    for j in range(len(chosen)):
        if chosen[j] and not columns.n_categories[j]:
            matrix[0, slot] = (columns.minima[j] - means[j]) * scales[j]
        slot += chosen[j] * max(columns.n_categories[j], 1)
    for row in span(1, len(matrix)):
        for slot in range(0, matrix.shape[1], LANES):
            store(matrix, row, slot, load(matrix, 0, slot))
    slot = 0
    for j in range(len(chosen)):
        width, category = chosen[j] * max(columns.n_categories[j], 1), -1
        for position in span(columns.starts[j], columns.starts[j + chosen[j]]):
            row, value = row_of(columns.entries[position]), columns.values[position]
            if not columns.n_categories[j]:
                matrix[row, slot] = (value - means[j]) * scales[j]
            elif np.isnan(value):
                for each in range(slot, slot + width):
                    matrix[row, each] = np.nan
            else:
                category += code_of(columns.entries[position]) == position
                matrix[row, slot + category] = scales[j]
        slot += width


def _sparse_part(columns: SortedColumns, chosen: np.ndarray, scales: np.ndarray) -> tuple[np.ndarray, ...]:
    """The starts, slots, values and squares of `ScaledColumns`."""
    n_rows, size = len(columns.row_sizes), (columns.starts[1:] - columns.starts[:-1]) @ chosen
    starts, *others = np.zeros(n_rows + 2, np.int64), np.empty(size, np.uint32), np.empty(size), np.zeros(n_rows)
    if size:
        _list_by_rows(columns, chosen, scales, starts, *others)
    return starts[:-1], *others


@lean_kernel
def _list_by_rows(
    columns: SortedColumns,
    chosen: np.ndarray,
    scales: np.ndarray,
    starts: np.ndarray,
    slots: np.ndarray,
    values: np.ndarray,
    squares: np.ndarray,
) -> None:
    # Each row's count starts two places on. Summing makes it the row's start one place on, and filling its end.
    for j in range(len(chosen)):
        for position in span(columns.starts[j], columns.starts[j + chosen[j]]):
            starts[row_of(columns.entries[position]) + 2] += 1
    for row in range(len(squares)):
        starts[row + 2] += starts[row + 1]
    slot = 0
    for j in range(len(chosen)):
        category = -1
        for position in span(columns.starts[j], columns.starts[j + chosen[j]]):
            row, value = row_of(columns.entries[position]), columns.values[position]
            place = starts[row + 1]
            starts[row + 1] += 1
            if columns.n_categories[j]:
                category += code_of(columns.entries[position]) == position
                slots[place], values[place] = slot + category, scales[j]
            else:
                slots[place], values[place] = slot, (value - columns.minima[j]) * scales[j]
            squares[row] += values[place] * values[place]
        slot += chosen[j] * max(columns.n_categories[j], 1)
