"""Start the running sums of a node.

Dense and incomplete values are added up in single precision. They are measured from a point inside the node, so that
its variances are not lost in rounding.
"""

import numpy as np

from fewlabel._numba.compiling import inlined, shared, span
from fewlabel._numba.simd import LANES, load, narrow, repeat, store, total, widen
from fewlabel.methods.trees.columns import row_of
from fewlabel.methods.trees.sums import EMPTY, NODE, NODE_MEAN, SAVED_NODE, Sums, copy_sums
from fewlabel.methods.trees.sweeps import add_to_set

# The mean adds this many rows in single precision, and then goes on in double.
_MEAN_BATCH_SIZE = 8


@shared
def enter_node(sums: Sums, rows: np.ndarray, n_rows: int) -> None:
    """Make `rows[:n_rows]` the current node, and add up its sums."""
    # An incomplete column is measured from its first known value.
    incomplete = sums.scaled.incomplete
    for j in range(incomplete.shape[1]):
        for position in range(n_rows):
            if not np.isnan(incomplete[rows[position], j]):
                sums.incomplete_origin[0, j] = incomplete[rows[position], j]
                break

    copy_sums(sums, NODE, EMPTY, rows, 0, n_rows)
    if n_rows:
        _find_dense_mean(sums, rows, n_rows)
        _centre_dense_rows(sums, rows, n_rows)
        add_to_set(sums, NODE, rows, 0, n_rows, 1.0, 0)  # No dense slots: finding the mean gave their sums.
    copy_sums(sums, SAVED_NODE, NODE, rows, 0, n_rows)


@inlined
def _find_dense_mean(sums: Sums, rows: np.ndarray, n_rows: int) -> None:
    """Store the mean of the node's dense values. What its rounding leaves over becomes the node's dense sums."""
    dense = sums.scaled.dense
    norm = repeat(0.0)
    for j in range(0, dense.shape[1], LANES):
        origin = load(dense, row_of(rows[0]), j)
        offsets = repeat(0.0)
        weight = 0.0
        for first in range(0, n_rows, _MEAN_BATCH_SIZE):
            batch_offsets = repeat(np.float32(0))
            batch_weight = 0.0
            for position in span(first, min(first + _MEAN_BATCH_SIZE, n_rows)):
                row = row_of(rows[position])
                batch_offsets += (load(dense, row, j) - origin) * sums.row_weights[row]
                batch_weight += sums.row_weights[row]
            offsets += widen(batch_offsets)
            weight += batch_weight

        mean = narrow(widen(origin) + offsets * (1 / weight))
        residual = offsets - (widen(mean) - widen(origin)) * weight
        store(sums.dense, NODE_MEAN, j, mean)
        store(sums.dense, NODE, j, narrow(residual))
        norm += residual * residual
    sums.totals[NODE].dense_norm = total(norm)


@inlined
def _centre_dense_rows(sums: Sums, rows: np.ndarray, n_rows: int) -> None:
    """Fill `centred` and `row_squares`. Measured from the mean, the sums on a test's two sides differ only in sign."""
    scaled = sums.scaled
    for position in range(n_rows):
        row = row_of(rows[np.uint64(position)])
        weight = sums.row_weights[row]
        sums.centred_rows[row] = position + 1

        squares = repeat(np.float32(0))
        for j in range(0, scaled.dense.shape[1], LANES):
            offset = load(scaled.dense, row, j) - load(sums.dense, NODE_MEAN, j)
            store(sums.centred, position + 1, j, offset * weight)
            squares += offset * offset
        sums.row_squares[row] = scaled.sparse_squares[row] + total(squares)
