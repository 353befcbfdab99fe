"""Running sums over a `Space`, from which the impurity on both sides of a test follows.

They are kept for a whole `NODE` and for its `YES` side; the other side is the difference. Dense values are measured
from one of the node's rows and added in single precision, a few rows at a time, into double-precision sums.
"""

from typing import Any, NamedTuple

import numpy as np

from fewlabel.methods.trees.columns import row_of
from fewlabel.methods.trees.compiling import helper, inlined, shared, span
from fewlabel.methods.trees.lanes import LANES, load, repeat, store, total, where_above, widen
from fewlabel.methods.trees.space import Space

NODE, YES = 0, 1
_GAPPY_BATCH = 64

_TOTALS = np.dtype(
    [
        ("weight", "f8"),
        ("squares", "f8"),  # Σ weight · |row|²
        ("norm", "f8"),  # |sparse sums|²
        ("overlap", "f8"),  # sparse sums · the node's sparse sums
        ("variance", "f8"),  # the node's, over the dense and sparse columns
    ]
)


class Sums(NamedTuple):
    """Weighted sums. Each array has a row for `NODE` and one for `YES`, or for the node alone."""

    space: Space
    weights: np.ndarray  # of every row in the current node
    squares: np.ndarray  # |row|² of those rows, over the dense and sparse columns
    totals: np.ndarray
    dense: np.ndarray
    sparse: np.ndarray
    gappy: np.ndarray
    gappy_known: np.ndarray
    gappy_squares: np.ndarray
    gappy_variances: np.ndarray
    dense_origin: np.ndarray
    gappy_origin: np.ndarray


@helper
def make_sums(space: Space, weights: np.ndarray) -> Sums:
    """Allocate the sums, all zero."""
    dense, gappy = (2, space.dense.shape[1]), (2, space.gappy.shape[1])
    return Sums(
        space,
        weights,
        np.zeros(len(space.starts)),
        np.zeros(2, _TOTALS),
        np.zeros(dense),
        np.zeros((2, space.n_slots)),
        np.zeros(gappy),
        np.zeros(gappy),
        np.zeros(gappy),
        np.zeros(gappy),
        np.zeros(dense, np.float32),
        np.zeros(gappy, np.float32),
    )


@shared
def enter_node(sums: Sums, rows: np.ndarray, count: int) -> float:
    """Make `rows[:count]` the node, and return its impurity."""
    space = sums.space
    for j in range(0, space.dense.shape[1] if count else 0, LANES):
        store(sums.dense_origin, NODE, j, load(space.dense, rows[0], j))
    for j in range(space.gappy.shape[1]):
        for position in range(count):
            if not np.isnan(space.gappy[rows[position], j]):
                sums.gappy_origin[NODE, j] = space.gappy[rows[position], j]
                break
    for position in span(0, count):
        sums.squares[row_of(rows[position])] = _square(sums, row_of(rows[position]))
    clear(sums, NODE, rows, 0, 0)
    return change_node(sums, rows, 0, count, 1.0)


@inlined
def _square(sums: Sums, row: int) -> float:
    space, square, squares = sums.space, 0.0, repeat(np.float32(0))
    for place in span(space.starts[row], space.starts[row + 1]):
        square += space.values[place] * space.values[place]
    for j in range(0, space.dense.shape[1], LANES):
        value = load(space.dense, row, j) - load(sums.dense_origin, NODE, j)
        squares += value * value
    return square + total(squares) if space.dense.shape[1] else square


@shared
def change_node(sums: Sums, entries: np.ndarray, start: int, stop: int, sign: float) -> float:
    """Add rows to the node as `add` does, and return its impurity: Σ variances of the known values."""
    add(sums, NODE, entries, start, stop, sign)
    node, norms, variances = sums.totals[NODE], repeat(0.0), repeat(0.0)
    for j in range(0, sums.dense.shape[1], LANES):
        values = load(sums.dense, NODE, j)
        norms += values * values
    # The variances are kept for a side that knows no value of a column.
    node.variance = _variance(node.weight, node.squares, node.norm + total(norms), nothing(sums), 0.0)
    for j in range(0, sums.gappy.shape[1], LANES):
        known, values, squares = _load_gappy(sums, NODE, j)
        variance, _ = _gappy_variances(known, values, squares, nothing(sums), repeat(0.0))
        store(sums.gappy_variances, NODE, j, variance)
        variances += variance
    return node.variance + total(variances)


@inlined
def clear(sums: Sums, side: int, entries: np.ndarray, start: int, stop: int) -> None:
    """Empty the node, or the yes side if it holds nothing but rows of `entries[start:stop]`."""
    space, totals, zeros = sums.space, sums.totals[side], repeat(0.0)
    totals.weight = totals.squares = totals.norm = totals.overlap = 0.0
    for j in range(0, space.dense.shape[1], LANES):
        store(sums.dense, side, j, zeros)
    for j in range(0, space.gappy.shape[1], LANES):
        store(sums.gappy, side, j, zeros)
        store(sums.gappy_known, side, j, zeros)
        store(sums.gappy_squares, side, j, zeros)
    # Zeroing all sparse sums is about eight times quicker a slot than visiting the rows' own.
    if side == NODE or 8 * (stop - start) * (8 + len(space.slots) / len(space.starts)) > space.n_slots:
        for j in range(0, space.n_slots, LANES):
            store(sums.sparse, side, j, zeros)
        return
    for position in span(start, stop):
        row = row_of(entries[position])
        for place in span(space.starts[row], space.starts[row + 1]):
            sums.sparse[side, space.slots[place]] = 0.0


@inlined
def add(sums: Sums, side: int, entries: np.ndarray, start: int, stop: int, sign: float) -> None:
    """Add the rows of `entries[start:stop]` to a side, or with a `sign` of −1 take them out again."""
    space, totals, weight, squares = sums.space, sums.totals[side], 0.0, 0.0
    for position in span(start, stop):
        row = row_of(entries[position])
        weight += sums.weights[row]
        squares += sums.weights[row] * sums.squares[row]
    totals.weight += sign * weight
    totals.squares += sign * squares
    if space.n_slots:
        _add_sparse(sums, side, entries, start, stop, sign)
    if space.dense.shape[1]:
        for first in range(start, stop, 4):
            _add_dense(sums, side, entries, first, stop, sign)
    if space.gappy.shape[1]:
        for first in range(start, stop, _GAPPY_BATCH):
            _add_gappy(sums, side, entries, first, min(first + _GAPPY_BATCH, stop), sign)


@inlined
def _add_sparse(sums: Sums, side: int, entries: np.ndarray, start: int, stop: int, sign: float) -> None:
    space, norm, overlap = sums.space, 0.0, 0.0
    for position in span(start, stop):
        row = row_of(entries[position])
        weight = sign * sums.weights[row]
        for place in span(space.starts[row], space.starts[row + 1]):
            slot, step = space.slots[place], weight * space.values[place]
            before = sums.sparse[side, slot]
            sums.sparse[side, slot] = after = before + step
            norm += step * (before + after)
            overlap += step * sums.sparse[NODE, slot]
    sums.totals[side].norm += norm
    sums.totals[side].overlap += overlap


@inlined
def _add_dense(sums: Sums, side: int, entries: np.ndarray, first: int, stop: int, sign: float) -> None:
    """Add four rows at once, which is where a fit on wide data spends half of its time."""
    matrix = sums.space.dense
    a, a_weight = _row_and_weight(sums, entries, first, stop)
    b, b_weight = _row_and_weight(sums, entries, first + 1, stop)
    c, c_weight = _row_and_weight(sums, entries, first + 2, stop)
    d, d_weight = _row_and_weight(sums, entries, first + 3, stop)
    for j in range(0, matrix.shape[1], LANES):
        origin = load(sums.dense_origin, NODE, j)
        values = (load(matrix, a, j) - origin) * a_weight
        values += (load(matrix, b, j) - origin) * b_weight
        values += (load(matrix, c, j) - origin) * c_weight
        values += (load(matrix, d, j) - origin) * d_weight
        store(sums.dense, side, j, load(sums.dense, side, j) + widen(values) * sign)


@inlined
def _row_and_weight(sums: Sums, entries: np.ndarray, position: int, stop: int) -> tuple[int, Any]:
    """Past the stop, the last row again with no weight."""
    row = row_of(entries[np.uint64(min(position, stop - 1))])
    return row, sums.weights[row] * np.float32(position < stop)


@inlined
def _add_gappy(sums: Sums, side: int, entries: np.ndarray, start: int, stop: int, sign: float) -> None:
    matrix = sums.space.gappy
    for j in range(0, matrix.shape[1], LANES):
        origin = load(sums.gappy_origin, NODE, j)
        known = values = squares = repeat(np.float32(0))
        for position in span(start, stop):
            row = row_of(entries[position])
            value = load(matrix, row, j) - origin
            weight = where_above(value, -np.inf, sums.weights[row], 0.0)
            value = where_above(value, -np.inf, value, 0.0)
            step = value * weight
            known += weight
            values += step
            squares += step * value
        store(sums.gappy_known, side, j, load(sums.gappy_known, side, j) + widen(known) * sign)
        store(sums.gappy, side, j, load(sums.gappy, side, j) + widen(values) * sign)
        store(sums.gappy_squares, side, j, load(sums.gappy_squares, side, j) + widen(squares) * sign)


@inlined
def nothing(sums: Sums) -> float:
    """The weight up to which a difference of sums is rounding, and means no row."""
    return 1e-6 * sums.totals[NODE].weight + 1e-7


@inlined
def side_impurities(sums: Sums, reach: float = 0.0) -> tuple[float, float, float, float]:
    """The impurities of the yes and the no side, and a floor for each.

    A side's weight × floor stays below its weight × impurity when rows of up to `reach` in weight join it. Without
    gaps the floor is the impurity, since rows only add to a sum of squares.
    """
    node, yes, least = sums.totals[NODE], sums.totals[YES], nothing(sums)
    yes_norm, no_norm, no_weight = yes.norm, node.norm - 2 * yes.overlap + yes.norm, node.weight - yes.weight
    if sums.dense.shape[1]:
        yes_norms = no_norms = repeat(0.0)
        for j in range(0, sums.dense.shape[1], LANES):
            values = load(sums.dense, YES, j)
            others = load(sums.dense, NODE, j) - values
            yes_norms += values * values
            no_norms += others * others
        yes_norm, no_norm = yes_norm + total(yes_norms), no_norm + total(no_norms)
    on_yes = _variance(yes.weight, yes.squares, yes_norm, least, node.variance)
    on_no = _variance(no_weight, node.squares - yes.squares, no_norm, least, node.variance)
    if not sums.gappy.shape[1]:
        return on_yes, on_no, on_yes, on_no
    gappy_yes, yes_floor = _gappy_impurity(sums, 0.0, 1.0, yes.weight, reach)
    gappy_no, no_floor = _gappy_impurity(sums, 1.0, -1.0, no_weight, reach)
    return on_yes + gappy_yes, on_no + gappy_no, on_yes + yes_floor, on_no + no_floor


@inlined
def _variance(weight: float, squares: float, norm: float, least: float, otherwise: float) -> float:
    return (squares * weight - norm) / (weight * weight) if weight > least else otherwise


@inlined
def _gappy_impurity(sums: Sums, of_node: float, of_yes: float, weight: float, reach: float) -> tuple[float, float]:
    """The impurity and floor over the gappy columns of the side `of_node` × node + `of_yes` × yes.

    With k of its weight n known, a column gives n · SS/k. Rows of weight x lower that at most to (n + x) · SS/(k + x),
    which is at least 1 − x · (1/k − 1/n) times as much.
    """
    variances = floors = repeat(0.0)
    for j in range(0, sums.gappy.shape[1], LANES):
        node, yes = _load_gappy(sums, NODE, j), _load_gappy(sums, YES, j)
        variance, inverse = _gappy_variances(
            node[0] * of_node + yes[0] * of_yes,
            node[1] * of_node + yes[1] * of_yes,
            node[2] * of_node + yes[2] * of_yes,
            nothing(sums),
            load(sums.gappy_variances, NODE, j),
        )
        kept = inverse * -reach + (1 + reach / max(weight, nothing(sums)))
        variances += variance
        floors += variance * where_above(kept, 0.0, kept, 0.0)
    return total(variances), total(floors)


@inlined
def _load_gappy(sums: Sums, side: int, j: int) -> tuple[Any, Any, Any]:
    return load(sums.gappy_known, side, j), load(sums.gappy, side, j), load(sums.gappy_squares, side, j)


@inlined
def _gappy_variances(known: Any, values: Any, squares: Any, least: float, otherwise: Any) -> tuple[Any, Any]:
    """The variances of some columns, and the inverses of their known weights."""
    inverse = repeat(1.0) / where_above(known, least, known, 1e-30)
    mean = values * inverse
    return where_above(known, least, squares * inverse - mean * mean, otherwise), inverse
