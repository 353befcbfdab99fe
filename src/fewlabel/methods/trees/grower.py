"""The one grower: top-down induction of a predictive clustering tree."""

from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from fewlabel._numba.compiling import inlined, lean_kernel, span
from fewlabel._numba.references import by_reference
from fewlabel.methods.trees.columns import MAX_CATEGORIES, row_of, value_of
from fewlabel.methods.trees.impurity import node_of
from fewlabel.methods.trees.nodes import EDGE, LEAF, NODE, Tree
from fewlabel.methods.trees.partition import (
    NO,
    YES,
    Partition,
    gather,
    has_room,
    make_partition,
    mark,
    split,
    start_root,
)
from fewlabel.methods.trees.prototypes import TALLY, Labels, write_prototype
from fewlabel.methods.trees.rng import draw, draw_below
from fewlabel.methods.trees.search import BEST, TRIED, Search, first_entry, sum_raw_squares, target_impurity, try_column
from fewlabel.methods.trees.sums import enter_node

_MIN_GAIN = 1e-9


class Options(NamedTuple):
    """When to stop, which columns to try in a node, and where to cut."""

    max_depth: int
    max_features: int
    split_pure: bool  # whether to go on where the labelled rows all agree, which changes no prediction
    measure_leaves: bool  # whether a node that cannot be split gets its impurity too, or 0
    draw_more: bool  # whether to try further columns when the drawn ones give no test
    midpoints: bool


class _Grower(NamedTuple):
    """All that the compiled code reads and writes. It allocates nothing."""

    search: Search
    partition: Partition
    labels: Labels
    options: Options
    order: np.ndarray  # the columns, and the swaps of a node's draw
    tallies: np.ndarray
    # The arrays of `Tree`, for one tree after another,
    nodes: np.ndarray
    subsets: np.ndarray
    slots: np.ndarray
    values: np.ndarray
    starts: np.ndarray  # and where each tree starts in the nodes, the subsets and the last two.


def grow(
    search: Search, labels: Labels, options: Options, weights: np.ndarray, rows_per_label: np.ndarray, seeds: np.ndarray
) -> list[Tree]:
    """A tree for each seed, grown on the rows that are positive in its row of `weights`."""
    trees: list[Tree] = []
    room = 1
    while (done := len(trees)) < len(seeds):
        grower = _make_grower(search, labels, options, len(seeds) - done, room)
        trees += _collect(grower, _grow_trees(grower, weights[done:], rows_per_label[done:], seeds[done:]))
        room *= 4
    return trees


def _make_grower(search: Search, labels: Labels, options: Options, n_trees: int, room: int) -> _Grower:
    """A `room` of 1 is ample for most trees. What they leave untouched takes no memory."""
    n_rows, n_outputs = len(search.columns.row_sizes), len(labels.prior)
    n_nodes = room * (n_rows + n_trees * (4 * search.n_labeled + 16))
    n_values = room * n_trees * min(32 * (len(labels.values) + n_outputs), (2 * search.n_labeled + 32) * n_outputs)
    return _Grower(
        search,
        make_partition(search.columns, options.max_features, search.n_labeled, 2 * search.min_leaf, room),
        labels,
        options,
        np.arange(len(search.columns.minima))[None].repeat(2, axis=0),
        np.zeros(n_outputs, TALLY),
        np.empty(n_nodes, NODE),
        np.empty(4 * n_nodes + MAX_CATEGORIES, np.int64),
        np.empty(n_values, np.uint32),
        np.empty(n_values),
        np.zeros((n_trees + 1, 3), np.int64),
    )


def _collect(grower: _Grower, n_trees: int) -> Iterator[Tree]:
    starts = grower.starts[: n_trees + 1].tolist()
    nodes, subsets = grower.nodes[: starts[-1][0]].copy(), grower.subsets[: starts[-1][1]].copy()
    slots, values = grower.slots[: starts[-1][2]].copy(), grower.values[: starts[-1][2]].copy()
    for start, stop in pairwise(starts):
        own_nodes, own_subsets, own_values = map(slice, start, stop)
        yield Tree(nodes[own_nodes], subsets[own_subsets], slots[own_values], values[own_values], len(grower.tallies))


@partial(lean_kernel, notice="Compiling the trees for this machine. That takes some seconds, once.")
def _grow_trees(given: _Grower, weights: np.ndarray, rows_per_label: np.ndarray, seeds: np.ndarray) -> int:
    """Return how many trees were finished before an array was full."""
    grower = by_reference(given)
    for tree in range(len(seeds)):
        grower.search.rows_per_label[0] = rows_per_label[tree]
        start_root(grower.partition, weights[tree], seeds[tree])
        if not _grow_tree(grower, tree):
            return tree
    return len(seeds)


@inlined
def _grow_tree(grower: _Grower, tree: int) -> bool:
    search, partition, labels, starts = grower.search, grower.partition, grower.labels, grower.starts
    n_outputs = len(labels.prior)
    nodes, subsets = grower.nodes[starts[tree, 0] :], grower.subsets[starts[tree, 1] :]
    slots, values = grower.slots[starts[tree, 2] :], grower.values[starts[tree, 2] :]
    if len(values) < n_outputs or not len(nodes):
        return False
    for slot in range(n_outputs):  # The prior stands in for the root's parent.
        slots[slot], values[slot] = slot, labels.prior[slot]
    nodes[0].start, nodes[0].stop = 0, n_outputs
    n_nodes, n_subsets, n_values, top = 1, 0, n_outputs, 0
    while top >= 0:
        is_full = n_nodes + 2 > len(nodes) or n_subsets + MAX_CATEGORIES > len(subsets)
        if is_full or n_values + n_outputs > len(values) or not has_room(partition, top):
            return False
        part = partition.waiting[top]
        node, rows = nodes[part.node], partition.rows[part.first_row : part.row_stop]
        weights = partition.weights[part.first_row : part.row_stop]
        n_labeled = _weigh_node(search, rows, weights, node)
        if n_labeled:  # Otherwise it keeps its parent's prototype.
            n_values = write_prototype(node, labels, rows[:n_labeled], weights, grower.tallies, slots, values, n_values)
        entries = partition.entries[part.first_entry : part.entry_stop] if part.entry_stop else search.columns.entries
        if not (
            _enter(search, grower.options, rows, n_labeled, part.depth, node) and _find_test(grower, part, entries)
        ):
            top -= 1
            continue

        node.yes, node.subset_start = n_nodes, n_subsets
        n_subsets = node.subset_stop = _record_test(grower, part, entries, node, subsets)
        depth, seed = part.depth + 1, part.seed
        for child, place in enumerate(split(partition, top, node.share)):
            its_part, its_node = partition.waiting[place], nodes[n_nodes + child]
            its_part.node, its_part.depth, its_part.seed = n_nodes + child, depth, draw(seed, -2 - child)
            its_node.start, its_node.stop = node.start, node.stop
        n_nodes, top = n_nodes + 2, top + 1
    for kind, count in enumerate((n_nodes, n_subsets, n_values)):
        starts[tree + 1, kind] = starts[tree, kind] + count
    return True


@inlined
def _weigh_node(search: Search, rows: np.ndarray, weights: np.ndarray, node: Any) -> int:
    """Give the search the rows' weights, record the node as a leaf, and count its labelled rows."""
    n_labeled, weight, labeled, rounded, heaviest = 0, 0.0, 0.0, 0.0, 0.0
    for position in span(0, len(rows)):
        row, own = row_of(rows[position]), weights[position]
        search.targets.weights[row] = own
        weight, rounded, heaviest = weight + own, rounded + search.targets.weights[row], max(own, heaviest)
        if row < search.n_labeled:
            n_labeled, labeled = n_labeled + 1, weight
    search.tests[TRIED].weight, search.tests[TRIED].heaviest = rounded, heaviest
    node.column, node.weight, node.labeled = LEAF, weight, labeled
    node.yes = node.subset_start = node.subset_stop = node.threshold = node.share = node.gain = node.impurity = 0
    return n_labeled


@inlined
def _enter(search: Search, options: Options, rows: np.ndarray, n_labeled: int, depth: int, node: Any) -> bool:
    """Make this the search's node, and record its impurity. Say whether it may be split."""
    may_split = depth != options.max_depth and node.labeled >= 2 * search.min_leaf
    if may_split or options.measure_leaves:
        enter_node(search.targets, rows, n_labeled)
        may_split &= options.split_pure or node_of(search.targets).impurity >= 1e-12
    if may_split or options.measure_leaves:
        if len(search.raw_squares):
            search.tests[TRIED].raw = sum_raw_squares(search, rows, n_labeled)
        if search.supervision < 1:
            enter_node(search.features, rows, len(rows))
        features = (1 - search.supervision) * node_of(search.features).impurity
        node.impurity = max(search.supervision * target_impurity(search) + features, 0.0)
    search.tests[BEST].column, search.tests[BEST].gain = LEAF, _MIN_GAIN * node.weight
    return may_split and node.impurity >= _MIN_GAIN


@inlined
def _find_test(grower: _Grower, part: Any, entries: np.ndarray) -> bool:
    """Try `max_features` random columns, and if asked the next ones until one gives a test. Say whether one did."""
    search, partition, options, order = grower.search, grower.partition, grower.options, grower.order
    best, n_columns = search.tests[BEST], order.shape[1]
    mark(partition, part, NO)
    n_draws = options.max_features if options.max_features < n_columns else 0
    n_tried, column, start = 0, -1, 0
    n_at_most = n_draws + n_columns if options.draw_more else 0
    while n_tried < options.max_features or (best.column == LEAF and n_tried < n_at_most):
        if n_tried < n_draws:
            other = order[1, n_tried] = n_tried + draw_below(part.seed, n_tried, n_columns - n_tried)
            column = order[0, other]
            order[0, other], start = order[0, n_tried], first_entry(search.columns, entries, column)
        else:
            column, start = (column + 1, start) if column + 1 < n_columns else (0, 0)
        if part.is_borrowing:
            start = gather(partition, entries, column, start)
            try_column(search, partition.gathered, column, 0)
        else:
            start = try_column(search, entries, column, start)
        n_tried += 1
    # With the shuffle undone, a node's columns depend on its place in the tree and not on what was grown before.
    for position in range(n_draws):
        order[0, order[1, position]] = order[1, position]
    if best.column == LEAF:
        mark(partition, part, 0)
    return best.column != LEAF


@inlined
def _record_test(grower: _Grower, part: Any, entries: np.ndarray, node: Any, subsets: np.ndarray) -> int:
    """Write the best test into the node, and mark each row's side. Return the stop of its subset."""
    search, sides = grower.search, grower.partition.sides
    best, columns, weights = search.tests[BEST], search.columns, search.targets.weights
    if part.is_borrowing:
        gather(grower.partition, entries, best.column, first_entry(columns, entries, best.column))
        entries = grower.partition.gathered
    is_nominal = columns.n_categories[best.column] > 0
    yes_weight, known_weight, n_passed = 0.0, search.tests[TRIED].weight, 0
    for position in span(best.start, best.known):
        sides[row_of(entries[position])] = YES | NO
        known_weight -= weights[row_of(entries[position])]
    for position in span(best.known, best.stop if is_nominal else best.cut):
        entry = entries[position]
        if is_nominal:
            n_passed += n_passed + 1 < best.n_categories and value_of(columns, entry) < search.subset[n_passed]
        if not is_nominal or value_of(columns, entry) == search.subset[n_passed]:
            sides[row_of(entry)] = YES
            yes_weight += weights[row_of(entry)]
    node.column, node.gain, node.share = best.column, best.gain, yes_weight / known_weight
    if is_nominal:
        for position in range(best.n_categories):
            subsets[node.subset_start + position] = search.subset[position]
        return node.subset_start + best.n_categories
    below = value_of(columns, entries[best.cut]) if best.cut < best.stop else columns.minima[best.column]
    node.threshold = _between(below, value_of(columns, entries[best.cut - 1]), grower.options.midpoints)
    return node.subset_start


@inlined
def _between(below: float, above: float, midpoints: bool) -> float:
    if below == -np.inf:
        return 0.0 if above == np.inf else -EDGE
    if above == np.inf:
        return EDGE
    middle = below / 2 + above / 2
    return middle if midpoints and middle < above else below
