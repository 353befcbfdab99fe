"""The grower: top-down induction of a predictive clustering tree.

A node gets its prototype and its impurity I(E). It stays a leaf if it is at the depth limit, if its labelled rows weigh
less than two leaves, or if no test has h > `_MIN_GAIN`. Otherwise its rows go to two children by the best test. A row
that lacks the tested value goes to both, and divides its weight in the proportion of the other rows, as in CLUS+.
"""

from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from fewlabel._numba.compiling import inlined, lean_kernel, span
from fewlabel._numba.references import by_reference
from fewlabel.methods.trees.centring import enter_node
from fewlabel.methods.trees.columns import MAX_CATEGORIES, SortedColumns, rank_of, row_of, value_of
from fewlabel.methods.trees.impurity import node_totals
from fewlabel.methods.trees.nodes import LARGEST_FLOAT, LEAF, NODE_DTYPE, Record, Tree
from fewlabel.methods.trees.partition import (
    OUTSIDE,
    TO_NO,
    TO_YES,
    Partition,
    flag_rows,
    gather_column,
    has_room,
    make_partition,
    split_top,
    start_root,
)
from fewlabel.methods.trees.prototypes import TALLY_DTYPE, SparseTargets, write_prototype
from fewlabel.methods.trees.rng import random_below, random_bits
from fewlabel.methods.trees.search import column_start, try_column
from fewlabel.methods.trees.search_state import BEST, CANDIDATE, SplitSearch
from fewlabel.methods.trees.target_term import node_target_impurity, sum_legacy_squares

# The minimum fall in impurity h for which a node is split, as in CLUS+.
_MIN_GAIN = 1e-9
# Below this target variance, the labelled rows all agree but for rounding.
_PURE_VARIANCE = 1e-12
# The columns of `_Grower.tree_starts`.
_NODES, _SUBSETS, _VALUES = range(3)


class GrowthOptions(NamedTuple):
    """When to stop, which columns to try in a node, and where to cut."""

    max_depth: int  # −1 for no limit
    max_features: int
    split_pure: bool  # whether to go on where the labelled rows all agree, which changes no prediction
    measure_leaves: bool  # whether a node that cannot be split gets its impurity too, or 0
    draw_more_features: bool  # whether to try further columns when the drawn ones give no test
    midpoints: bool  # whether a threshold lies in the middle of a gap, or at the value below it


class _Grower(NamedTuple):
    """All that the compiled grower reads and writes."""

    search: SplitSearch
    partition: Partition
    targets: SparseTargets
    options: GrowthOptions
    column_order: np.ndarray  # 0, 1, 2, …, which a node shuffles in part and then restores
    drawn_places: np.ndarray  # the places in `column_order` that the node has drawn
    tallies: np.ndarray
    # The arrays of `Tree`, for one tree after another,
    nodes: np.ndarray
    subsets: np.ndarray
    slots: np.ndarray
    values: np.ndarray
    tree_starts: np.ndarray  # and where each tree starts in them.


def grow_trees(
    search: SplitSearch,
    targets: SparseTargets,
    options: GrowthOptions,
    weights: np.ndarray,
    rows_per_label: np.ndarray,
    seeds: np.ndarray,
) -> list[Tree]:
    """Grow a tree for each seed, on the rows that are positive in its row of `weights`."""
    trees: list[Tree] = []
    capacity = 1
    # Compiled code cannot enlarge an array. If one fills up, the unfinished trees start again with larger ones.
    while len(trees) < len(seeds):
        todo = slice(len(trees), None)
        grower = _make_grower(search, targets, options, len(seeds[todo]), capacity)
        n_finished = _grow_trees(grower, weights[todo], rows_per_label[todo], seeds[todo])
        trees.extend(_finished_trees(grower, n_finished))
        capacity *= 4
    return trees


def _make_grower(
    search: SplitSearch, targets: SparseTargets, options: GrowthOptions, n_trees: int, capacity: int
) -> _Grower:
    """Allocate a grower. A `capacity` of 1 is ample for most trees, and what they leave untouched takes no memory."""
    n_rows = len(search.columns.row_sizes)
    n_columns = len(search.columns.baselines)
    n_outputs = len(targets.prior)
    n_nodes = capacity * (n_rows + n_trees * (4 * search.n_labeled + 16))
    values_per_tree = min(32 * (len(targets.values) + n_outputs), (2 * search.n_labeled + 32) * n_outputs)
    n_values = capacity * n_trees * values_per_tree

    min_weight_to_split = 2 * search.min_leaf_weight
    return _Grower(
        search=search,
        partition=make_partition(search.columns, options.max_features, search.n_labeled, min_weight_to_split, capacity),
        targets=targets,
        options=options,
        column_order=np.arange(n_columns),
        drawn_places=np.arange(n_columns),
        tallies=np.zeros(n_outputs, TALLY_DTYPE),
        nodes=np.empty(n_nodes, NODE_DTYPE),
        subsets=np.empty(4 * n_nodes + MAX_CATEGORIES, np.int64),
        slots=np.empty(n_values, np.uint32),
        values=np.empty(n_values),
        tree_starts=np.zeros((n_trees + 1, 3), np.int64),
    )


def _finished_trees(grower: _Grower, n_trees: int) -> Iterator[Tree]:
    """Copy the first `n_trees` trees out of the grower, so that its large arrays can be freed."""
    starts = grower.tree_starts[: n_trees + 1].tolist()
    n_nodes, n_subsets, n_values = starts[-1]
    nodes = grower.nodes[:n_nodes].copy()
    subsets = grower.subsets[:n_subsets].copy()
    slots = grower.slots[:n_values].copy()
    values = grower.values[:n_values].copy()

    for start, stop in pairwise(starts):
        in_nodes, in_subsets, in_values = map(slice, start, stop)
        yield Tree(nodes[in_nodes], subsets[in_subsets], slots[in_values], values[in_values], len(grower.tallies))


@partial(lean_kernel, notice="Compiling the trees for this machine. That takes some seconds, once.")
def _grow_trees(arrays: _Grower, weights: np.ndarray, rows_per_label: np.ndarray, seeds: np.ndarray) -> int:
    """Grow one tree after another. Return how many were finished before an array was full."""
    grower = by_reference(arrays)
    for tree in range(len(seeds)):
        grower.search.rows_per_label[0] = rows_per_label[tree]
        start_root(grower.partition, weights[tree], seeds[tree])
        if not _grow_tree(grower, tree):
            return tree
    return len(seeds)


@inlined
def _grow_tree(grower: _Grower, tree: int) -> bool:
    """Grow the tree with this number from the root on the stack. Return False if an array fills up first."""
    search = grower.search
    partition = grower.partition
    targets = grower.targets
    starts = grower.tree_starts
    nodes = grower.nodes[starts[tree, _NODES] :]
    subsets = grower.subsets[starts[tree, _SUBSETS] :]
    slots = grower.slots[starts[tree, _VALUES] :]
    values = grower.values[starts[tree, _VALUES] :]
    n_outputs = len(targets.prior)
    if len(values) < n_outputs or not len(nodes):
        return False

    # The prior stands in for the prototype of the root's parent.
    for slot in range(n_outputs):
        slots[slot] = slot
        values[slot] = targets.prior[slot]
    nodes[0].start = 0
    nodes[0].stop = n_outputs

    n_nodes = 1
    n_subsets = 0
    n_values = n_outputs
    top = 0
    while top >= 0:
        is_full = n_nodes + 2 > len(nodes) or n_subsets + MAX_CATEGORIES > len(subsets)
        if is_full or n_values + n_outputs > len(values) or not has_room(partition, top):
            return False

        # The top node starts as a leaf. Without labelled rows it keeps its parent's prototype.
        part = partition.parts[top]
        node = nodes[part.node]
        rows = partition.rows[part.row_start : part.row_stop]
        weights = partition.weights[part.row_start : part.row_stop]
        n_labeled = _start_leaf(search, rows, weights, node)
        if n_labeled:
            n_values = write_prototype(
                node, targets, rows[:n_labeled], weights, grower.tallies, slots, values, n_values
            )

        entries = partition.entries[part.entry_start : part.entry_stop] if part.entry_stop else search.columns.entries
        may_split = _measure_node(search, grower.options, rows, n_labeled, part.depth, node)
        if not (may_split and _find_best_test(grower, part, entries)):
            top -= 1
            continue

        node.yes = n_nodes
        node.subset_start = n_subsets
        n_subsets = _apply_best_test(grower, part, entries, node, subsets)
        node.subset_stop = n_subsets

        # The children take the node's place on the stack. A child's seed follows from its parent's.
        child_depth = part.depth + 1
        parent_seed = part.seed
        for side, place in enumerate(split_top(partition, top, node.share)):
            child_part = partition.parts[place]
            child_part.node = n_nodes + side
            child_part.depth = child_depth
            child_part.seed = random_bits(parent_seed, -2 - side)
            child = nodes[n_nodes + side]
            child.start = node.start
            child.stop = node.stop
        n_nodes += 2
        top += 1

    starts[tree + 1, _NODES] = starts[tree, _NODES] + n_nodes
    starts[tree + 1, _SUBSETS] = starts[tree, _SUBSETS] + n_subsets
    starts[tree + 1, _VALUES] = starts[tree, _VALUES] + n_values
    return True


@inlined
def _start_leaf(search: SplitSearch, rows: np.ndarray, weights: np.ndarray, node: Record) -> int:
    """Record the node as a leaf, and give the search its rows' weights. Return the number of its labelled rows."""
    n_labeled = 0
    labeled_weight = 0.0
    node_weight = 0.0
    rounded_weight = 0.0  # of the weights in single precision, as the search sees them
    max_row_weight = 0.0
    for position in span(0, len(rows)):
        row = row_of(rows[position])
        weight = weights[position]
        search.targets.row_weights[row] = weight
        node_weight += weight
        rounded_weight += search.targets.row_weights[row]
        max_row_weight = max(weight, max_row_weight)
        if row < search.n_labeled:  # The labelled rows come first.
            n_labeled += 1
            labeled_weight = node_weight

    search.tests[CANDIDATE].weight = rounded_weight
    search.tests[CANDIDATE].max_row_weight = max_row_weight
    node.column = LEAF
    node.weight = node_weight
    node.labeled = labeled_weight
    node.yes = node.subset_start = node.subset_stop = node.threshold = node.share = node.gain = node.impurity = 0
    return n_labeled


@inlined
def _measure_node(
    search: SplitSearch, options: GrowthOptions, rows: np.ndarray, n_labeled: int, depth: int, node: Record
) -> bool:
    """Make this node the search's, and record its impurity I(E). Return whether it may be split."""
    may_split = depth != options.max_depth and node.labeled >= 2 * search.min_leaf_weight
    if may_split or options.measure_leaves:
        enter_node(search.targets, rows, n_labeled)
        may_split &= options.split_pure or node_totals(search.targets).impurity >= _PURE_VARIANCE

    if may_split or options.measure_leaves:
        if len(search.legacy_squares):
            search.tests[CANDIDATE].legacy_squares = sum_legacy_squares(search, rows, n_labeled)
        if search.supervision < 1:
            enter_node(search.features, rows, len(rows))
        w = search.supervision
        node.impurity = max(w * node_target_impurity(search) + (1 - w) * node_totals(search.features).impurity, 0.0)

    search.tests[BEST].column = LEAF
    search.tests[BEST].gain = _MIN_GAIN * node.weight
    return may_split and node.impurity >= _MIN_GAIN


@inlined
def _find_best_test(grower: _Grower, part: Record, entries: np.ndarray) -> bool:
    """Try `max_features` random columns, and if asked the next ones until one gives a test. Return whether one did."""
    search = grower.search
    partition = grower.partition
    options = grower.options
    order = grower.column_order
    best = search.tests[BEST]
    n_columns = len(order)
    n_draws = options.max_features if options.max_features < n_columns else 0
    max_tries = n_draws + n_columns if options.draw_more_features else 0

    flag_rows(partition, part, TO_NO)
    n_tried = 0
    column = -1
    start = 0
    while n_tried < options.max_features or (best.column == LEAF and n_tried < max_tries):
        if n_tried < n_draws:
            # One step of a Fisher-Yates shuffle.
            place = n_tried + random_below(part.seed, n_tried, n_columns - n_tried)
            grower.drawn_places[n_tried] = place
            column = order[place]
            order[place] = order[n_tried]
            start = column_start(search.columns, entries, column)
        elif column + 1 < n_columns:
            column += 1  # It starts where the last one stopped.
        else:
            column = 0
            start = 0

        if part.is_borrowing:
            start = gather_column(partition, entries, column, start)
            try_column(search, partition.gathered, column, 0)
        else:
            start = try_column(search, entries, column, start)
        n_tried += 1

    # With the shuffle undone, a node's columns depend on its place in the tree and not on what was grown before.
    for draw in range(n_draws):
        order[grower.drawn_places[draw]] = grower.drawn_places[draw]
    if best.column == LEAF:
        flag_rows(partition, part, OUTSIDE)
    return best.column != LEAF


@inlined
def _apply_best_test(grower: _Grower, part: Record, entries: np.ndarray, node: Record, subsets: np.ndarray) -> int:
    """Write the best test into the node, and flag each row with its children. Return the new length of `subsets`."""
    search = grower.search
    columns = search.columns
    weights = search.targets.row_weights
    flags = grower.partition.flags
    best = search.tests[BEST]
    is_nominal = columns.n_categories[best.column] > 0
    if part.is_borrowing:
        gather_column(grower.partition, entries, best.column, column_start(columns, entries, best.column))
        entries = grower.partition.gathered

    # All rows come flagged `TO_NO`. A cut in the lower tail lists the rows of the no child, and the others pass.
    listed_flag = TO_YES
    if best.is_lower_tail:
        listed_flag = TO_NO
        flag_rows(grower.partition, part, TO_YES)

    # The rows that lack the value go both ways.
    known_weight = search.tests[CANDIDATE].weight
    for position in span(best.start, best.known_start):
        flags[row_of(entries[position])] = TO_YES | TO_NO
        known_weight -= weights[row_of(entries[position])]

    # The entries and the subset both fall, so one pass matches them.
    listed_weight = 0.0
    in_subset = 0
    for position in span(best.tail_start, best.stop if is_nominal else best.cut):
        entry = entries[position]
        if (
            is_nominal
            and in_subset + 1 < best.n_categories
            and value_of(columns, entry) < search.best_subset[in_subset]
        ):
            in_subset += 1
        if not is_nominal or value_of(columns, entry) == search.best_subset[in_subset]:
            flags[row_of(entry)] = listed_flag
            listed_weight += weights[row_of(entry)]

    node.column = best.column
    node.gain = best.gain
    node.share = (known_weight - listed_weight if best.is_lower_tail else listed_weight) / known_weight
    if is_nominal:
        for position in range(best.n_categories):
            subsets[node.subset_start + position] = search.best_subset[position]
        return node.subset_start + best.n_categories

    before = value_of(columns, entries[best.cut - 1])
    after = _value_after_cut(columns, entries, best, part.row_stop - part.row_start)
    node.threshold = _threshold_between(min(before, after), max(before, after), grower.options.midpoints)
    return node.subset_start


@inlined
def _value_after_cut(columns: SortedColumns, entries: np.ndarray, test: Record, n_rows: int) -> float:
    """The nearest value across a test's cut, among the node's `n_rows` rows."""
    if test.cut < test.stop:
        return value_of(columns, entries[test.cut])

    column_stop = test.stop
    while rank_of(entries[column_stop]) < columns.starts[test.column + 1]:
        column_stop += 1
    if column_stop - test.start < n_rows:
        return columns.baselines[test.column]

    # No row holds the baseline, so the nearest value is the last of the other tail.
    return value_of(columns, entries[test.tail_start - 1 if test.is_lower_tail else column_stop - 1])


@inlined
def _threshold_between(below: float, above: float, midpoints: bool) -> float:
    """A finite threshold that parts two neighbouring values. Beside ±∞ it leaves all finite values together."""
    if below == -np.inf:
        return 0.0 if above == np.inf else -LARGEST_FLOAT
    if above == np.inf:
        return LARGEST_FLOAT
    middle = below / 2 + above / 2
    return middle if midpoints and middle < above else below
