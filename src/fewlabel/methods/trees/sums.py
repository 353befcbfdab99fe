"""Running sums over a `ScaledColumns`, from which the impurity on both sides of a test follows.

They are kept for a whole `NODE` and for its `YES` side; the other side is the difference. `sweep` adds rows to a side
and notes the totals after each, so one pass over a sorted column serves all of its cuts. Dense and gappy values are
in single precision. So they are measured from a point inside the node, and added up in batches.
"""

from typing import Any, NamedTuple

import numpy as np

from fewlabel._numba.compiling import inlined, shared, signed, span
from fewlabel._numba.simd import LANES, inverses, load, narrow, repeat, store, total, where_above, widen
from fewlabel.methods.trees.columns import code_of, row_of
from fewlabel.methods.trees.scaling import ScaledColumns, aligned_matrix

# The sets of rows that have sums. `WHOLE` and `KEPT` hold copies of the first two, to go back to.
NODE, YES, WHOLE, KEPT, EMPTY = range(5)
# Two more rows of the dense sums: the current batch, and the node's mean.
_RECENT, _MEAN = 5, 6
# A set's four rows of the gappy sums. Only a node has variances.
_KNOWN, _VALUES, _SQUARES, _VARIANCES = range(4)
_BATCH = 64

_TOTALS = np.dtype(
    [
        ("weight", "f8"),
        ("squares", "f8"),  # Σ weight · |row|², over the dense and sparse columns
        ("dense_norm", "f8"),  # |sums|²
        ("dense_overlap", "f8"),  # sums · the node's sums
        ("sparse_norm", "f8"),
        ("sparse_overlap", "f8"),
        ("gappy", "f8"),  # Σ variances of the gappy columns
        ("gappy_rest", "f8"),  # the same for the node's other rows
    ]
)


class Sums(NamedTuple):
    """Weighted sums, for each of the sets of rows."""

    scaled: ScaledColumns
    weights: np.ndarray  # of every row in the current node
    squares: np.ndarray  # |row|² of those rows
    places: np.ndarray  # and where they stand in `centred`
    centred: np.ndarray  # a row of zeros, then their weight × (dense values − the node's mean)
    totals: np.ndarray
    prefixes: np.ndarray  # the totals after 0, 1, 2, … rows of the last sweep, without weight and squares
    dense: np.ndarray
    sparse: np.ndarray
    gappy: np.ndarray
    gappy_origin: np.ndarray
    gappy_lanes: np.ndarray  # for each row of a batch, the variances on either side, still to be added across


def make_sums(scaled: ScaledColumns, weights: np.ndarray) -> Sums:
    """Allocate the sums, all zero."""
    n_rows, width = len(scaled.squares), scaled.dense.shape[1]
    centred, dense = aligned_matrix(n_rows + 1, width), aligned_matrix(_MEAN + 1, width)
    centred[0] = dense[:] = 0
    return Sums(
        scaled,
        weights,
        np.zeros(n_rows),
        np.empty(n_rows, np.uint32),
        centred,
        np.zeros(EMPTY + 1, _TOTALS),
        np.zeros(n_rows + 4, _TOTALS),
        dense,
        np.zeros((EMPTY + 1, scaled.n_slots)),
        np.zeros((4 * (EMPTY + 1), scaled.gappy.shape[1])),
        np.zeros((1, scaled.gappy.shape[1]), np.float32),
        np.zeros((2 * _BATCH, LANES), np.float32),
    )


@shared
def enter_node(sums: Sums, rows: np.ndarray, count: int) -> None:
    """Make `rows[:count]` the node."""
    scaled = sums.scaled
    for j in range(scaled.gappy.shape[1]):
        for position in range(count):
            if not np.isnan(scaled.gappy[rows[position], j]):
                sums.gappy_origin[0, j] = scaled.gappy[rows[position], j]
                break
    assign(sums, NODE, EMPTY, rows, 0, count)
    if count:
        _find_mean(sums, rows, count)
        _centre(sums, rows, count)
        _add_rows(sums, NODE, rows, 0, count, 1.0, 0)
    assign(sums, WHOLE, NODE, rows, 0, count)


@inlined
def _find_mean(sums: Sums, rows: np.ndarray, count: int) -> None:
    """Note the mean of the dense values, and as the node's sums what rounding it leaves over."""
    matrix, norm = sums.scaled.dense, repeat(0.0)
    for j in range(0, matrix.shape[1], LANES):
        origin, offsets, weight = load(matrix, row_of(rows[0]), j), repeat(0.0), 0.0
        for first in range(0, count, 8):
            some, their_weight = repeat(np.float32(0)), 0.0
            for position in span(first, min(first + 8, count)):
                row = row_of(rows[position])
                some += (load(matrix, row, j) - origin) * sums.weights[row]
                their_weight += sums.weights[row]
            offsets, weight = offsets + widen(some), weight + their_weight
        mean = narrow(widen(origin) + offsets * (1 / weight))
        left_over = offsets - (widen(mean) - widen(origin)) * weight
        store(sums.dense, _MEAN, j, mean)
        store(sums.dense, NODE, j, narrow(left_over))
        norm += left_over * left_over
    sums.totals[NODE].dense_norm = total(norm)


@inlined
def _centre(sums: Sums, rows: np.ndarray, count: int) -> None:
    """Measure the dense values from the node's mean. The sums on a test's two sides then differ only in sign."""
    scaled = sums.scaled
    for position in range(count):
        row, squares = row_of(rows[np.uint64(position)]), repeat(np.float32(0))
        weight, sums.places[row] = sums.weights[row], position + 1
        for j in range(0, scaled.dense.shape[1], LANES):
            value = load(scaled.dense, row, j) - load(sums.dense, _MEAN, j)
            store(sums.centred, position + 1, j, value * weight)
            squares += value * value
        sums.squares[row] = scaled.squares[row] + total(squares)


@inlined
def _summarise_node(sums: Sums) -> None:
    """Bring the variances of the node's gappy columns up to date with its sums."""
    node, all_variances = sums.totals[NODE], repeat(0.0)
    for j in range(0, sums.gappy.shape[1], LANES):
        known, sum_, squares = _load_gappy(sums, NODE, j)
        variances = _variances(known, sum_, squares, negligible(node.weight), repeat(0.0))
        store(sums.gappy, 4 * NODE + _VARIANCES, j, variances)
        all_variances += variances
    node.gappy = total(all_variances)


@inlined
def negligible(weight: float) -> float:
    """In a node of this weight, the weight up to which a difference of sums is rounding, and means no row."""
    return 1e-6 * weight + 1e-7


@shared
def assign(sums: Sums, side: int, source: int, entries: np.ndarray, start: int, stop: int) -> None:
    """Copy the sums of `source` to `side`; of the sparse ones, at least those that `entries[start:stop]` touch."""
    scaled = sums.scaled
    sums.totals[side] = sums.totals[source]
    for j in range(0, scaled.dense.shape[1], LANES):
        store(sums.dense, side, j, load(sums.dense, source, j))
    for j in range(0, scaled.gappy.shape[1], LANES):
        for part in range(4):
            store(sums.gappy, 4 * side + part, j, load(sums.gappy, 4 * source + part, j))
    # Copying all sparse sums is about eight times quicker a slot than visiting the rows' own.
    if 8 * (stop - start) * (8 * len(scaled.starts) + len(scaled.slots)) > scaled.n_slots * len(scaled.starts):
        for j in range(0, scaled.n_slots, LANES):
            store(sums.sparse, side, j, load(sums.sparse, source, j))
    elif scaled.n_slots:
        for position in span(start, stop):
            row = row_of(entries[position])
            for place in span(scaled.starts[row], scaled.starts[row + 1]):
                sums.sparse[side, scaled.slots[place]] = sums.sparse[source, scaled.slots[place]]


@inlined
def move(sums: Sums, side: int, entries: np.ndarray, start: int, stop: int, sign: float) -> None:
    """Add the rows of `entries[start:stop]` to a side, or with a `sign` of −1 take them out of the node."""
    if start < stop:
        _add_rows(sums, side, entries, start, stop, sign, sums.dense.shape[1])


@shared
def _add_rows(sums: Sums, side: int, entries: np.ndarray, start: int, stop: int, sign: float, width: int) -> None:
    """As `move`, with only the first `width` dense columns."""
    totals, (weight, squares) = sums.totals[side], weigh(sums, entries, start, stop)
    weight, squares = totals.weight + sign * weight, totals.squares + sign * squares
    sums.prefixes[stop - start] = totals  # With a width of 0, the dense totals stay.
    _sweep(sums, side, entries, start, stop, sign, width, False)
    sums.totals[side] = sums.prefixes[stop - start]
    totals.weight, totals.squares = weight, squares
    if side == NODE:
        _summarise_node(sums)


@inlined
def weigh(sums: Sums, entries: np.ndarray, start: int, stop: int) -> tuple[float, float]:
    """The weight of these rows, and their weighted squares."""
    weight = squares = 0.0
    for position in span(start, stop):
        row = row_of(entries[position])
        weight += sums.weights[row]
        squares += sums.weights[row] * sums.squares[row]
    return weight, squares


@inlined
def sweep(sums: Sums, entries: np.ndarray, start: int, stop: int, width: int) -> None:
    """Add sorted entries to `YES`, to fill `prefixes` at each cut and at their end. Then empty it again.

    Of the dense columns only the first `width` count.
    """
    _sweep(sums, YES, entries, start, stop, 1.0, width, True)
    assign(sums, YES, EMPTY, entries, start, stop)


@shared
def _sweep(
    sums: Sums, side: int, entries: np.ndarray, start: int, stop: int, sign: float, width: int, at_cuts: bool
) -> None:
    """Add rows to the sums, and fill `prefixes` at their end and, if asked, at the cuts among them."""
    scaled, node = sums.scaled, sums.totals[NODE]
    for first in range(start, stop if width else start, _BATCH):
        _sweep_dense(sums, side, entries, first, min(first + _BATCH, stop), first - start, sign, width, at_cuts)
    # The node's dense sums are as good as 0, unless rows were taken out or its mean is rounded coarsely.
    if side == YES and node.dense_norm > 1e-13 * node.weight * node.squares:
        _list_dense_overlaps(sums, entries, start, stop, width)
    if scaled.n_slots:
        _sweep_sparse(sums, side, entries, start, stop, sign)
    for first in range(start, stop if scaled.gappy.shape[1] else start, _BATCH):
        _sweep_gappy(sums, side, entries, first, min(first + _BATCH, stop), first - start, sign, at_cuts)


@inlined
def _sweep_dense(
    sums: Sums,
    side: int,
    entries: np.ndarray,
    start: int,
    stop: int,
    n_before: int,
    sign: float,
    width: int,
    at_cuts: bool,
) -> None:
    """Add a batch, four rows at a time. This is where a fit on wide data spends its time."""
    matrix, dense, zeros = sums.centred, sums.dense, repeat(np.float32(0))
    for first in range(start, stop, 4):
        a, b = _row_at(sums, entries, first, stop), _row_at(sums, entries, first + 1, stop)
        c, d = _row_at(sums, entries, first + 2, stop), _row_at(sums, entries, first + 3, stop)
        if not at_cuts or code_of(entries[np.uint64(first)] ^ entries[np.uint64(min(first + 4, stop - 1))]) == 0:
            for j in range(0, width, LANES):  # With no cut among the four, their norms are not needed.
                four = (load(matrix, a, j) + load(matrix, b, j)) + (load(matrix, c, j) + load(matrix, d, j))
                store(dense, _RECENT, j, load(dense, _RECENT, j) + four)
            continue
        a_norm = b_norm = c_norm = d_norm = zeros
        for j in range(0, width, LANES):
            # The four are added up first, so that the next four need not wait for each of them.
            one, recent = load(matrix, a, j), load(dense, _RECENT, j)
            two, earlier = one + load(matrix, b, j), load(dense, side, j) + recent
            three = two + load(matrix, c, j)
            four = three + load(matrix, d, j)
            store(dense, _RECENT, j, recent + four)
            a_norm, b_norm = a_norm + _square(earlier + one), b_norm + _square(earlier + two)
            c_norm, d_norm = c_norm + _square(earlier + three), d_norm + _square(earlier + four)
        count = n_before + first - start
        _note_norm(sums, count + 1, a_norm)
        _note_norm(sums, count + 2, b_norm)
        _note_norm(sums, count + 3, c_norm)
        _note_norm(sums, count + 4, d_norm)
    norm = zeros
    for j in range(0, width, LANES):
        both = load(dense, side, j) + load(dense, _RECENT, j) * sign
        norm += both * both
        store(dense, side, j, both)
        store(dense, _RECENT, j, zeros)
    _note_norm(sums, n_before + stop - start, norm)


@inlined
def _row_at(sums: Sums, entries: np.ndarray, position: int, stop: int) -> int:
    """An entry's row of `centred`. Past the stop, the row of zeros."""
    return signed(sums.places[row_of(entries[np.uint64(position)])]) if position < stop else 0


@inlined
def _square(values: Any) -> Any:
    return values * values


@inlined
def _note_norm(sums: Sums, count: int, norm: Any) -> None:
    prefix = sums.prefixes[np.uint64(count)]
    prefix.dense_norm, prefix.dense_overlap = total(norm), 0.0


@inlined
def _list_dense_overlaps(sums: Sums, entries: np.ndarray, start: int, stop: int, width: int) -> None:
    matrix, overlap = sums.centred, sums.totals[YES].dense_overlap
    for position in range(start, stop):
        row, products = _row_at(sums, entries, position, stop), repeat(np.float32(0))
        for j in range(0, width, LANES):
            products += load(matrix, row, j) * load(sums.dense, NODE, j)
        overlap += total(products)
        sums.prefixes[np.uint64(position - start + 1)].dense_overlap = overlap


@inlined
def _sweep_sparse(sums: Sums, side: int, entries: np.ndarray, start: int, stop: int, sign: float) -> None:
    scaled, norm, overlap = sums.scaled, sums.totals[side].sparse_norm, sums.totals[side].sparse_overlap
    for position in range(start, stop):
        row, with_side, with_node = row_of(entries[np.uint64(position)]), 0.0, 0.0
        weight = sign * sums.weights[row]
        for place in span(scaled.starts[row], scaled.starts[row + 1]):
            slot, value = scaled.slots[place], scaled.values[place]
            with_node += value * sums.sparse[NODE, slot]
            with_side += value * sums.sparse[np.uint64(side), slot]
            sums.sparse[np.uint64(side), slot] += weight * value
        norm += weight * (2 * with_side + weight * scaled.squares[row])
        overlap += weight * with_node
        prefix = sums.prefixes[np.uint64(position - start + 1)]
        prefix.sparse_norm, prefix.sparse_overlap = norm, overlap


@inlined
def _sweep_gappy(
    sums: Sums, side: int, entries: np.ndarray, start: int, stop: int, n_before: int, sign: float, at_cuts: bool
) -> None:
    """Add a batch. Each column has a weight of its own, so each needs its own variance at every cut."""
    matrix, lanes, zeros = sums.scaled.gappy, sums.gappy_lanes, repeat(np.float32(0))
    least = negligible(sums.totals[NODE].weight)
    for j in range(0, matrix.shape[1], LANES):
        origin, parent = load(sums.gappy_origin, 0, j), narrow(load(sums.gappy, 4 * NODE + _VARIANCES, j))
        node, before = _load_gappy(sums, NODE, j), _load_gappy(sums, side, j)
        yes = narrow(before[0]), narrow(before[1]), narrow(before[2])
        no = narrow(node[0] - before[0]), narrow(node[1] - before[1]), narrow(node[2] - before[2])
        known = values = squares = zeros
        for position in range(start, stop):
            row = row_of(entries[np.uint64(position)])
            value = load(matrix, row, j) - origin
            weight = where_above(value, -np.inf, sums.weights[row], 0.0)
            value = where_above(value, -np.inf, value, 0.0)
            step = value * weight
            known, values, squares = known + weight, values + step, squares + step * value
            if position + 1 == stop or (at_cuts and is_cut(entries, position + 1)):
                at = 2 * (position - start)
                on_yes = _variances(yes[0] + known, yes[1] + values, yes[2] + squares, least, parent)
                on_no = _variances(no[0] - known, no[1] - values, no[2] - squares, least, parent)
                store(lanes, at, 0, load(lanes, at, 0) + on_yes)
                store(lanes, at + 1, 0, load(lanes, at + 1, 0) + on_no)
        store(sums.gappy, 4 * side + _KNOWN, j, before[0] + widen(known) * sign)
        store(sums.gappy, 4 * side + _VALUES, j, before[1] + widen(values) * sign)
        store(sums.gappy, 4 * side + _SQUARES, j, before[2] + widen(squares) * sign)
    for count in range(0 if at_cuts else stop - start - 1, stop - start):
        if start + count + 1 == stop or is_cut(entries, start + count + 1):
            prefix, at = sums.prefixes[np.uint64(n_before + count + 1)], 2 * count
            prefix.gappy, prefix.gappy_rest = total(widen(load(lanes, at, 0))), total(widen(load(lanes, at + 1, 0)))
            store(lanes, at, 0, zeros)
            store(lanes, at + 1, 0, zeros)


@inlined
def gappy_slack(sums: Sums, reach: float) -> tuple[float, float]:
    """How far weight × impurity of the yes and of the no side can fall when rows of up to `reach` in weight join it.

    Without gaps it cannot, since rows only add to a sum of squares SS. With k of its weight n known, a column gives
    n · SS/k. Rows of weight x lower that at most to (n + x) · SS/(k + x), which is less by a share of x · (1/k − 1/n).
    """
    yes_weight, least = sums.totals[YES].weight, negligible(sums.totals[NODE].weight)
    no_weight, on_yes, on_no = sums.totals[NODE].weight - yes_weight, repeat(0.0), repeat(0.0)
    for j in range(0, sums.gappy.shape[1], LANES):
        node, yes = _load_gappy(sums, NODE, j), _load_gappy(sums, YES, j)
        parent = load(sums.gappy, 4 * NODE + _VARIANCES, j)
        on_yes += _slack(yes[0], yes[1], yes[2], yes_weight, reach, least, parent)
        on_no += _slack(node[0] - yes[0], node[1] - yes[1], node[2] - yes[2], no_weight, reach, least, parent)
    return total(on_yes), total(on_no)


@inlined
def _slack(known: Any, values: Any, squares: Any, weight: float, reach: float, least: float, parent: Any) -> Any:
    share = where_above(known, least, (inverses(known) * weight - 1.0) * reach, weight)
    return _variances(known, values, squares, least, parent) * share


@inlined
def is_cut(entries: np.ndarray, position: int) -> bool:
    """Whether the entry at this position has another value than the one before it."""
    return code_of(entries[np.uint64(position)] ^ entries[np.uint64(position - 1)]) != 0


@inlined
def _load_gappy(sums: Sums, side: int, j: int) -> tuple[Any, Any, Any]:
    gappy, first = sums.gappy, 4 * side
    return load(gappy, first + _KNOWN, j), load(gappy, first + _VALUES, j), load(gappy, first + _SQUARES, j)


@inlined
def _variances(known: Any, values: Any, squares: Any, least: float, otherwise: Any) -> Any:
    inverse = inverses(known)
    mean = values * inverse
    return where_above(known, least, squares * inverse - mean * mean, otherwise)
