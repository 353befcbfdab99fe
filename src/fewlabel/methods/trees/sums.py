"""Running sums over scaled columns, from which one term of the impurity follows on both sides of a test.

For rows x with weights a, the variances of the complete columns add up to Σ a·|x|² / Σ a − |Σ a·x|² / (Σ a)². So a set
of rows needs its *weight* Σ a, its *squares* Σ a·|x|², and the squared *norm* of its vector of sums Σ a·x. An
incomplete column has a weight of its own, and so keeps all three sums for itself.

Sums are kept for the whole node and for the yes side of a test. The no side is their difference.
"""

from typing import NamedTuple

import numpy as np

from fewlabel._numba.compiling import inlined, shared, span
from fewlabel._numba.simd import LANES, Vector, inverses, load, repeat, store, total, where_above
from fewlabel.methods.trees.columns import row_of
from fewlabel.methods.trees.scaling import ScaledColumns, aligned_matrix

# The sets of rows that have sums. The saved ones are copies to go back to.
NODE, YES, SAVED_NODE, SAVED_YES, EMPTY = range(5)
N_SETS = 5
# Two more rows of `Sums.dense`: the sums of the current batch, and the node's mean.
BATCH_SUMS = N_SETS
NODE_MEAN = N_SETS + 1
# Each set's rows of `Sums.incomplete`: Σ a, Σ a·x and Σ a·x² over the known values, and for a node their variances.
KNOWN_WEIGHTS, VALUE_SUMS, SQUARE_SUMS, VARIANCES = range(4)
ROWS_PER_SET = 4
# Rows are added up in batches of this size, which limits the rounding error of single precision.
BATCH_SIZE = 64

_TOTALS_DTYPE = np.dtype(
    [
        ("weight", "f8"),  # Σ a
        ("squares", "f8"),  # Σ a·|x|², over the dense and the sparse columns
        ("dense_norm", "f8"),  # |Σ a·x|²
        ("dense_dot", "f8"),  # (Σ a·x) · (the node's Σ a·x)
        ("sparse_norm", "f8"),
        ("sparse_dot", "f8"),
        ("incomplete_variance", "f8"),  # the sum of the incomplete columns' variances
        ("incomplete_variance_of_rest", "f8"),  # the same for the node's other rows
    ]
)


class Sums(NamedTuple):
    """The weighted sums of one term's columns, for each set of rows."""

    scaled: ScaledColumns
    # For each row of the current node, by its number:
    row_weights: np.ndarray  # a
    row_squares: np.ndarray  # |x|²
    centred_rows: np.ndarray  # where it stands in `centred`
    centred: np.ndarray  # a row of zeros, then a·(dense values − the node's mean) for each row of the node
    # For each set:
    totals: np.ndarray
    dense: np.ndarray  # Σ a·x, by slot
    sparse: np.ndarray
    incomplete: np.ndarray
    # The totals after 0, 1, 2, … rows of the last sweep, without weight and squares.
    prefix_totals: np.ndarray
    incomplete_origin: np.ndarray  # a value inside the node for each incomplete slot, from which x is measured
    batch_variances: np.ndarray  # for each row of a batch, a vector of variances on the yes side and one on the no side


def make_sums(scaled: ScaledColumns, row_weights: np.ndarray) -> Sums:
    """Allocate the sums of these columns, all zero."""
    n_rows = len(scaled.sparse_squares)
    n_incomplete = scaled.incomplete.shape[1]
    centred = aligned_matrix(n_rows + 1, scaled.dense.shape[1])
    centred[0] = 0
    dense = aligned_matrix(NODE_MEAN + 1, scaled.dense.shape[1])
    dense[:] = 0

    return Sums(
        scaled=scaled,
        row_weights=row_weights,
        row_squares=np.zeros(n_rows),
        centred_rows=np.empty(n_rows, np.uint32),
        centred=centred,
        totals=np.zeros(N_SETS, _TOTALS_DTYPE),
        dense=dense,
        sparse=np.zeros((N_SETS, scaled.n_sparse_slots)),
        incomplete=np.zeros((ROWS_PER_SET * N_SETS, n_incomplete)),
        prefix_totals=np.zeros(n_rows + 4, _TOTALS_DTYPE),  # A sweep writes four at a time.
        incomplete_origin=np.zeros((1, n_incomplete), np.float32),
        batch_variances=np.zeros((2 * BATCH_SIZE, LANES), np.float32),
    )


@inlined
def negligible_weight(node_weight: float) -> float:
    """The weight up to which a difference of sums in such a node is rounding error, and means no row."""
    return 1e-6 * node_weight + 1e-7


@shared
def copy_sums(sums: Sums, destination: int, source: int, entries: np.ndarray, start: int, stop: int) -> None:
    """Copy the sums of one set to another, from which it differs only by the rows of `entries[start:stop]`."""
    scaled = sums.scaled
    sums.totals[destination] = sums.totals[source]
    for j in range(0, scaled.dense.shape[1], LANES):
        store(sums.dense, destination, j, load(sums.dense, source, j))
    for j in range(0, scaled.incomplete.shape[1], LANES):
        for offset in range(ROWS_PER_SET):
            vector = load(sums.incomplete, ROWS_PER_SET * source + offset, j)
            store(sums.incomplete, ROWS_PER_SET * destination + offset, j, vector)

    # Copying all sparse slots is about eight times quicker for each slot than visiting those that the rows touch.
    n_rows = len(scaled.starts)
    if 8 * (stop - start) * (8 * n_rows + len(scaled.slots)) > scaled.n_sparse_slots * n_rows:
        for j in range(0, scaled.n_sparse_slots, LANES):
            store(sums.sparse, destination, j, load(sums.sparse, source, j))
    elif scaled.n_sparse_slots:
        for position in span(start, stop):
            row = row_of(entries[position])
            for place in span(scaled.starts[row], scaled.starts[row + 1]):
                sums.sparse[destination, scaled.slots[place]] = sums.sparse[source, scaled.slots[place]]


@inlined
def weight_and_squares(sums: Sums, entries: np.ndarray, start: int, stop: int) -> tuple[float, float]:
    """Σ a and Σ a·|x|² over the rows of `entries[start:stop]`."""
    weight = 0.0
    squares = 0.0
    for position in span(start, stop):
        row = row_of(entries[position])
        weight += sums.row_weights[row]
        squares += sums.row_weights[row] * sums.row_squares[row]
    return weight, squares


@inlined
def load_incomplete(sums: Sums, row_set: int, j: int) -> tuple[Vector, Vector, Vector]:
    """A set's Σ a, Σ a·x and Σ a·x² over the known values of the incomplete slots from j on."""
    first = ROWS_PER_SET * row_set
    known = load(sums.incomplete, first + KNOWN_WEIGHTS, j)
    values = load(sums.incomplete, first + VALUE_SUMS, j)
    squares = load(sums.incomplete, first + SQUARE_SUMS, j)
    return known, values, squares


@inlined
def variances(known: Vector, values: Vector, squares: Vector, negligible: float, fallback: Vector) -> Vector:
    """The variances that follow from Σ a, Σ a·x and Σ a·x². A slot with no known value takes the `fallback`."""
    inverse = inverses(known)
    mean = values * inverse
    return where_above(known, negligible, squares * inverse - mean * mean, fallback)


@inlined
def update_node_variances(sums: Sums) -> None:
    """Bring the variances of the node's incomplete columns up to date with its sums."""
    node = sums.totals[NODE]
    summed = repeat(0.0)
    for j in range(0, sums.incomplete.shape[1], LANES):
        known, values, squares = load_incomplete(sums, NODE, j)
        slot_variances = variances(known, values, squares, negligible_weight(node.weight), repeat(0.0))
        store(sums.incomplete, ROWS_PER_SET * NODE + VARIANCES, j, slot_variances)
        summed += slot_variances
    node.incomplete_variance = total(summed)


@inlined
def incomplete_slack(sums: Sums, added_weight: float) -> tuple[float, float]:
    """How far weight × impurity of the yes side, and of the no side, can fall when rows of `added_weight` join it.

    In a complete column it cannot, since rows only add to a sum of squares SS. With k of its weight n known, a column
    gives n · SS/k. Rows of weight x lower that at most to (n + x) · SS/(k + x): by a share of x · (1/k − 1/n).
    """
    yes_weight = sums.totals[YES].weight
    no_weight = sums.totals[NODE].weight - yes_weight
    negligible = negligible_weight(sums.totals[NODE].weight)

    yes_slack = repeat(0.0)
    no_slack = repeat(0.0)
    for j in range(0, sums.incomplete.shape[1], LANES):
        node_known, node_values, node_squares = load_incomplete(sums, NODE, j)
        known, values, squares = load_incomplete(sums, YES, j)
        parent = load(sums.incomplete, ROWS_PER_SET * NODE + VARIANCES, j)
        yes_slack += _side_slack(known, values, squares, yes_weight, added_weight, negligible, parent)
        no_slack += _side_slack(
            node_known - known,
            node_values - values,
            node_squares - squares,
            no_weight,
            added_weight,
            negligible,
            parent,
        )
    return total(yes_slack), total(no_slack)


@inlined
def _side_slack(
    known: Vector, values: Vector, squares: Vector, weight: float, added: float, negligible: float, parent: Vector
) -> Vector:
    """Compute `incomplete_slack` for one side and one vector of slots. A slot with no known value may lose it all."""
    lost_weight = where_above(known, negligible, (inverses(known) * weight - 1.0) * added, weight)
    return variances(known, values, squares, negligible, parent) * lost_weight
