"""The columns of an impurity, scaled so that the impurity is the plain sum of their variances.

A nominal column becomes one 0/1 column a category, whose variances add up to its Gini index.
"""

from typing import NamedTuple

import numpy as np

from fewlabel.methods.trees.columns import SortedColumns, code_of, row_of
from fewlabel.methods.trees.compiling import kernel
from fewlabel.methods.trees.lanes import LANES

# How a column is stored.
_CONSTANT, _DENSE, _GAPPY, _SPARSE = range(4)
# What it takes to add a row to running sums, in processor cycles: for each sparse value, for each dense column, and
# once for having either kind at all.
_SPARSE_VALUE, _DENSE_COLUMN, _SPARSE_ROW, _DENSE_ROW = 4.0, 0.2, 15.0, 8.0


class Space(NamedTuple):
    """Each column is in one of three parts, whichever is quickest to add up. Each is padded to whole lanes."""

    dense: np.ndarray
    gappy: np.ndarray  # the columns with missing values, as NaN
    # The sparse part, by rows: row i has `values[starts[i]:starts[i + 1]]` in those `slots`.
    starts: np.ndarray
    slots: np.ndarray
    values: np.ndarray
    n_slots: int


_NO_MATRIX = np.empty((0, 0), np.float32)
NO_COLUMNS = Space(_NO_MATRIX, _NO_MATRIX, np.zeros(1, np.int64), np.empty(0, np.uint32), np.empty(0), 0)


def make_space(columns: SortedColumns, weights: np.ndarray, shares: np.ndarray, together: bool = False) -> Space:
    """Scale the columns so that, on the rows with these `weights`, column j has the variance `shares[j]`.

    With `together`, variances are multiplied by `shares` and only their sum is brought to 1, as a hierarchy asks.
    """
    means, deviations, has_gaps = _describe(columns, weights)
    varies = (deviations > 0) & (shares > 0)
    units = np.sqrt(shares @ deviations**2) if together else deviations
    scales = np.divide(np.sqrt(shares), units, out=np.zeros(len(shares)), where=varies)

    widths = np.maximum(columns.n_categories, 1)
    densities = (columns.starts[1:] - columns.starts[:-1]) / len(weights)
    parts = np.where(has_gaps, _GAPPY, _DENSE) * varies
    complete = parts == _DENSE
    parts[complete] = _choose_parts(_SPARSE_VALUE * densities[complete], _DENSE_COLUMN * widths[complete])

    _, n_dense, n_gappy, n_slots = (LANES * -(-int(count) // LANES) for count in np.bincount(parts, widths, 4))
    dense, gappy = _aligned_matrix(len(weights), n_dense), _aligned_matrix(len(weights), n_gappy)
    for part, matrix in (_DENSE, dense), (_GAPPY, gappy):
        if matrix.size:
            _fill_matrix(columns, np.flatnonzero(parts == part), means, scales, matrix)
    return Space(dense, gappy, *_list_by_rows(columns, np.flatnonzero(parts == _SPARSE), scales), n_slots)


def _choose_parts(as_sparse: np.ndarray, as_dense: np.ndarray) -> np.ndarray | int:
    all_sparse = as_sparse.sum() + _SPARSE_ROW * (len(as_sparse) > 1)
    all_dense = as_dense.sum() + _DENSE_ROW
    if np.minimum(as_sparse, as_dense).sum() + _SPARSE_ROW + _DENSE_ROW < min(all_sparse, all_dense):
        return np.where(as_sparse < as_dense, _SPARSE, _DENSE)
    return _SPARSE if all_sparse < all_dense else _DENSE


def _aligned_matrix(n_rows: int, width: int) -> np.ndarray:
    """Uninitialised single precision, with each row's lanes on whole cache lines."""
    memory = np.empty(n_rows * width + LANES, np.float32)
    start = -(memory.__array_interface__["data"][0] // memory.itemsize) % LANES
    return memory[start : start + n_rows * width].reshape(n_rows, width)


@kernel
def _describe(columns: SortedColumns, weights: np.ndarray) -> tuple[np.ndarray, ...]:
    """For each column the mean of its known values, the root of their variance or Gini index, and if it has gaps."""
    n_columns, entries, values = len(columns.minima), columns.entries, columns.values
    means, deviations, has_gaps = np.zeros(n_columns), np.zeros(n_columns), np.zeros(n_columns, np.bool_)
    all_rows = 0.0
    for weight in weights:
        all_rows += weight
    for j in range(n_columns):
        start, stop, known = columns.starts[j], columns.starts[j + 1], all_rows
        while start < stop and np.isnan(values[start]):
            known -= weights[row_of(entries[start])]
            has_gaps[j], start = True, start + 1
        if start == stop or known < 1e-12 * all_rows:
            continue
        # Measured from the minimum in units of the range, no value overflows when it is squared.
        lowest, span = columns.minima[j], values[start] - columns.minima[j]
        listed = mean = variance = tied = 0.0
        for position in range(start, stop):
            weight = weights[row_of(entries[position])] / known
            listed += weight
            mean += weight * (values[position] - lowest) / span
            tied += weight
            if position + 1 == stop or values[position + 1] != values[position]:
                variance, tied = variance + tied * (1 - tied), 0.0
        if columns.n_categories[j]:
            deviations[j] = np.sqrt(variance) if variance > 1e-12 else 0.0
            continue
        variance = (1 - listed) * mean * mean if listed < 1 - 1e-12 else 0.0
        for position in range(start, stop):
            offset = (values[position] - lowest) / span - mean
            variance += weights[row_of(entries[position])] / known * offset * offset
        means[j], deviations[j] = lowest + span * mean, span * np.sqrt(variance) if variance > 1e-24 else 0.0
    return means, deviations, has_gaps


@kernel
def _fill_matrix(
    columns: SortedColumns, chosen: np.ndarray, means: np.ndarray, scales: np.ndarray, matrix: np.ndarray
) -> None:
    unlisted, slot = np.zeros(matrix.shape[1], np.float32), 0
    for j in chosen:
        if not columns.n_categories[j]:
            unlisted[slot] = (columns.minima[j] - means[j]) * scales[j]
        slot += max(columns.n_categories[j], 1)
    for row in range(len(matrix)):
        for slot in range(len(unlisted)):
            matrix[row, slot] = unlisted[slot]
    slot = 0
    for j in chosen:
        width, category = max(columns.n_categories[j], 1), -1
        for position in range(columns.starts[j], columns.starts[j + 1]):
            row, value = row_of(columns.entries[position]), columns.values[position]
            if width == 1:
                matrix[row, slot] = (value - means[j]) * scales[j]
            elif np.isnan(value):
                for each in range(slot, slot + width):
                    matrix[row, each] = np.nan
            else:
                category += code_of(columns.entries[position]) == position
                matrix[row, slot + category] = scales[j]
        slot += width


@kernel
def _list_by_rows(columns: SortedColumns, chosen: np.ndarray, scales: np.ndarray) -> tuple[np.ndarray, ...]:
    n_rows = len(columns.row_sizes)
    # Each row's count starts two places on. Summing makes it the row's start one place on, and filling its end.
    starts = np.zeros(n_rows + 2, np.int64)
    for j in chosen:
        for position in range(columns.starts[j], columns.starts[j + 1]):
            starts[row_of(columns.entries[position]) + 2] += 1
    for row in range(n_rows):
        starts[row + 2] += starts[row + 1]
    slots, values, slot = np.empty(starts[-1], np.uint32), np.empty(starts[-1]), 0
    for j in chosen:
        category = -1
        for position in range(columns.starts[j], columns.starts[j + 1]):
            row, value = row_of(columns.entries[position]), columns.values[position]
            place = starts[row + 1]
            starts[row + 1] += 1
            if columns.n_categories[j]:
                category += code_of(columns.entries[position]) == position
                slots[place], values[place] = slot + category, scales[j]
            else:
                slots[place], values[place] = slot, (value - columns.minima[j]) * scales[j]
        slot += max(columns.n_categories[j], 1)
    return starts[:-1], slots, values
