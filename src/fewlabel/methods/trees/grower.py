"""The one grower: top-down induction of a predictive clustering tree."""

from typing import Any, NamedTuple

import numpy as np

from fewlabel.compiling import helper, inlined, kernel, signed
from fewlabel.methods.trees.columns import SortedColumns, row_of, value_of
from fewlabel.methods.trees.impurity import node_of
from fewlabel.methods.trees.nodes import EDGE, LEAF, NODE
from fewlabel.methods.trees.prototypes import TALLY, Labels, write_prototype
from fewlabel.methods.trees.rng import draw, draw_below
from fewlabel.methods.trees.scaling import ScaledColumns
from fewlabel.methods.trees.search import (
    BEST,
    TRIED,
    Search,
    first_entry,
    make_search,
    sum_raw_squares,
    target_impurity,
    try_column,
)
from fewlabel.methods.trees.sums import enter_node

_MIN_GAIN = 1e-9
# Ends every list of entries, so that loops need no other check.
_LAST_ENTRY = np.iinfo(np.int64).max
# Flags: the children that a row goes to.
_YES, _NO = 1, 2


class Options(NamedTuple):
    """When to stop, which columns to try in a node, and where to cut."""

    min_leaf: float
    max_depth: int
    max_features: int
    split_pure: bool  # whether to go on where the labelled rows all agree, which changes no prediction
    draw_more: bool  # whether to try further columns when the drawn ones give no test
    midpoints: bool


class _Partition(NamedTuple):
    """The share of the data in a node."""

    rows: np.ndarray  # in rising order, so the labelled ones come first
    weights: np.ndarray
    entries: np.ndarray


@kernel
def grow(
    columns: SortedColumns,
    targets: ScaledColumns,
    features: ScaledColumns,
    labels: Labels,
    supervision: float,
    options: Options,
    weights: np.ndarray,
    rows_per_label: np.ndarray,
    raw_squares: np.ndarray,
    seeds: np.ndarray,
) -> list[Any]:
    """Return the arrays of a `Tree` for each seed, grown on the rows that are positive in its row of `weights`."""
    trees, n_outputs, sides = [], len(labels.prior), np.zeros(weights.shape[1], np.uint8)
    order, tallies = np.empty((2, len(columns.minima)), np.int64), np.zeros(n_outputs, TALLY)
    nodes, subsets = np.zeros(64, NODE), np.empty(0, np.int64)
    slots, values = np.empty(8 * n_outputs, np.uint32), np.empty(8 * n_outputs)
    for column in range(order.shape[1]):
        order[0, column] = column
    for slot in range(n_outputs):  # The prior stands in for the root's parent.
        slots[slot], values[slot] = slot, labels.prior[slot]

    for tree in range(len(seeds)):
        root = _root(columns, weights[tree])
        waiting = [(0, 0, seeds[tree], root)]
        search = make_search(
            columns, targets, features, supervision, rows_per_label[tree], raw_squares, options.min_leaf, len(root.rows)
        )
        nodes[0].start, nodes[0].stop = 0, n_outputs
        n_nodes, n_subsets, n_values = 1, 0, n_outputs
        while waiting:
            index, depth, seed, part = waiting.pop()
            nodes, subsets = _with_room(nodes, n_nodes + 2), _with_room(subsets, n_subsets + len(search.subset))
            slots, values = _with_room(slots, n_values + n_outputs), _with_room(values, n_values + n_outputs)
            node = nodes[index]
            n_labeled = _enter(search, part, node)
            if n_labeled:  # Otherwise it keeps its parent's prototype.
                rows = part.rows[:n_labeled]
                n_values = write_prototype(node, labels, rows, part.weights, tallies, slots, values, n_values)
            if depth == options.max_depth or not _find_test(search, part, node, options, order, seed):
                continue

            node.yes, node.subset_start = n_nodes, n_subsets
            n_subsets = node.subset_stop = _record_test(search, part, node, subsets, sides, options.midpoints)
            yes, no = _split(part, sides, node.share, columns.row_sizes, search.n_labeled, 2 * search.min_leaf)
            for child, its_part in ((n_nodes + 1, no), (n_nodes, yes)):
                nodes[child].start, nodes[child].stop = node.start, node.stop
                waiting.append((child, depth + 1, draw(seed, n_nodes - child - 2), its_part))
            n_nodes += 2
        arrays = nodes[:n_nodes].copy(), subsets[:n_subsets].copy(), slots[:n_values].copy(), values[:n_values].copy()
        trees.append(arrays)
    return trees


@helper
def _with_room(array: np.ndarray, size: int) -> np.ndarray:
    if size <= len(array):
        return array
    larger = np.empty(2 * size, array.dtype)
    for position in range(len(array)):
        larger[position] = array[position]
    return larger


@helper
def _root(columns: SortedColumns, all_weights: np.ndarray) -> _Partition:
    rows, weights, n_rows, n_entries = np.empty(len(all_weights), np.int64), np.empty(len(all_weights)), 0, 0
    for row, weight in enumerate(all_weights):
        rows[n_rows], weights[n_rows] = row, weight
        n_rows += weight > 0
        n_entries += columns.row_sizes[row] * (weight > 0)
    entries, position = np.empty(n_entries + 1, np.int64), np.uint64(0)
    for entry in columns.entries:
        entries[position] = entry
        position += np.uint64(all_weights[row_of(entry)] > 0)
    entries[-1] = _LAST_ENTRY
    return _Partition(rows[:n_rows], weights[:n_rows], entries)


@inlined
def _enter(search: Search, part: _Partition, node: Any) -> int:
    """Make this the search's node, record its weights and impurity, and count its labelled rows."""
    tried, n_labeled, weight, labeled, rounded = search.tests[TRIED], 0, 0.0, 0.0, 0.0
    for position, row in enumerate(part.rows):
        search.targets.weights[row] = part.weights[position]
        weight, rounded = weight + part.weights[position], rounded + search.targets.weights[row]
        if row < search.n_labeled:
            n_labeled, labeled = position + 1, weight
    tried.weight = rounded
    if len(search.raw_squares):
        tried.raw = sum_raw_squares(search, part.rows, n_labeled)
    enter_node(search.targets, part.rows, n_labeled)
    if search.supervision < 1:
        enter_node(search.features, part.rows, len(part.rows))
    share = 1 - search.supervision
    impurity = search.supervision * target_impurity(search) + share * node_of(search.features).impurity
    node.column, node.weight, node.labeled, node.impurity = LEAF, weight, labeled, max(impurity, 0.0)
    node.yes = node.subset_start = node.subset_stop = node.threshold = node.share = node.gain = 0
    return n_labeled


@inlined
def _find_test(search: Search, part: _Partition, node: Any, options: Options, order: np.ndarray, seed: int) -> bool:
    """Try `max_features` random columns, and if asked the next ones until one gives a test. Say whether one did."""
    best, n_columns = search.tests[BEST], order.shape[1]
    if node.labeled < 2 * search.min_leaf or node.impurity < _MIN_GAIN:
        return False
    if not options.split_pure and node_of(search.targets).impurity < 1e-12:
        return False
    best.column, best.gain = LEAF, _MIN_GAIN * node.weight
    n_draws = options.max_features if options.max_features < n_columns else 0
    n_tried, column, start = 0, -1, 0
    n_at_most = n_draws + n_columns if options.draw_more else 0
    while n_tried < options.max_features or (best.column == LEAF and n_tried < n_at_most):
        if n_tried < n_draws:
            other = order[1, n_tried] = n_tried + draw_below(seed, n_tried, n_columns - n_tried)
            column = order[0, other]
            order[0, other], start = order[0, n_tried], first_entry(search.columns, part.entries, column)
        else:
            column, start = (column + 1, start) if column + 1 < n_columns else (0, 0)
        start = try_column(search, part.entries, column, start)
        n_tried += 1
    # With the shuffle undone, a node's columns depend on its place in the tree and not on what was grown before.
    for position in range(n_draws):
        order[0, order[1, position]] = order[1, position]
    return best.column != LEAF


@inlined
def _record_test(
    search: Search, part: _Partition, node: Any, subsets: np.ndarray, sides: np.ndarray, midpoints: bool
) -> int:
    """Write the best test into the node and each row's side into `sides`. Return the stop of its subset."""
    best, columns, entries, weights = search.tests[BEST], search.columns, part.entries, search.targets.weights
    is_nominal = columns.n_categories[best.column] > 0
    for row in part.rows:
        sides[row] = _NO
    yes_weight, known_weight, n_passed = 0.0, search.tests[TRIED].weight, 0
    for entry in entries[best.start : best.known]:
        sides[row_of(entry)] = _YES | _NO
        known_weight -= weights[row_of(entry)]
    for entry in entries[best.known : best.stop if is_nominal else best.cut]:
        if is_nominal:
            n_passed += n_passed + 1 < best.n_categories and value_of(columns, entry) < search.subset[n_passed]
        if not is_nominal or value_of(columns, entry) == search.subset[n_passed]:
            sides[row_of(entry)] = _YES
            yes_weight += weights[row_of(entry)]
    node.column, node.gain, node.share = best.column, best.gain, yes_weight / known_weight
    if is_nominal:
        for position in range(best.n_categories):
            subsets[node.subset_start + position] = search.subset[position]
        return node.subset_start + best.n_categories
    below = value_of(columns, entries[best.cut]) if best.cut < best.stop else columns.minima[best.column]
    node.threshold = _between(below, value_of(columns, entries[best.cut - 1]), midpoints)
    return node.subset_start


@inlined
def _between(below: float, above: float, midpoints: bool) -> float:
    if below == -np.inf:
        return 0.0 if above == np.inf else -EDGE
    if above == np.inf:
        return EDGE
    middle = below / 2 + above / 2
    return middle if midpoints and middle < above else below


@helper
def _split(
    part: _Partition, sides: np.ndarray, share: float, row_sizes: np.ndarray, n_labeled: int, least_labeled: float
) -> tuple[_Partition, _Partition]:
    """The children's parts, which take over their parent's memory. One too small to be split gets no entries."""
    rows, weights = np.empty(len(part.rows), np.int64), np.empty(len(part.rows))
    n_yes, yes_size = _select_rows(part, rows, weights, sides, _YES, share, row_sizes, n_labeled, least_labeled)
    n_no, no_size = _select_rows(
        part, part.rows, part.weights, sides, _NO, 1 - share, row_sizes, n_labeled, least_labeled
    )
    larger, smaller = part.entries[: max(yes_size, no_size) + 1], np.empty(min(yes_size, no_size) + 1, np.int64)
    yes, no = (larger, smaller) if yes_size > no_size else (smaller, larger)
    _divide_entries(part.entries, sides, yes, no)
    return _Partition(rows[:n_yes], weights[:n_yes], yes), _Partition(part.rows[:n_no], part.weights[:n_no], no)


@inlined
def _select_rows(
    part: _Partition,
    rows: np.ndarray,
    weights: np.ndarray,
    sides: np.ndarray,
    side: int,
    share: float,
    row_sizes: np.ndarray,
    n_labeled: int,
    least_labeled: float,
) -> tuple[int, int]:
    """Write a child's rows and weights, and return its numbers of rows and of entries."""
    n_rows, n_entries, labeled = np.uint64(0), 0, 0.0
    for position in range(len(part.rows)):
        row = row_of(part.rows[position])
        goes = sides[row] & side > 0
        weight = part.weights[position] * (share if sides[row] == _YES | _NO else 1.0)
        rows[n_rows], weights[n_rows] = row, weight
        n_rows += np.uint64(goes)
        n_entries += row_sizes[row] * goes
        labeled += weight * (goes & (row < n_labeled))
    return signed(n_rows), n_entries if labeled >= least_labeled else 0


@inlined
def _divide_entries(entries: np.ndarray, sides: np.ndarray, yes: np.ndarray, no: np.ndarray) -> None:
    """Each entry is written to both lists and kept by moving on, which needs no branch."""
    to_yes, to_no, n_yes, n_no = np.uint64(len(yes) > 1), np.uint64(len(no) > 1), np.uint64(0), np.uint64(0)
    for position in range(len(entries) - 1 if to_yes or to_no else 0):
        yes[n_yes] = no[n_no] = entry = entries[position]
        side = np.uint64(sides[row_of(entry)])
        n_yes += side & to_yes
        n_no += side >> np.uint64(1) & to_no
    yes[-1] = no[-1] = _LAST_ENTRY
