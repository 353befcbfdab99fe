"""The search for a node's best test, one column at a time.

The *gain* of a test is |E| · h, where E are the node's rows that know the tested value:

    gain = w · (|E| · h of the target term)  +  (1 − w) · (|E| · h of the feature term)

The first part is `target_term.target_gain`, and the bracket of the second is `impurity.reduction`. A test that leaves
too few rows or labels on a side has the gain NaN, which wins no comparison.
"""

import numpy as np

from fewlabel._numba.compiling import inlined, shared, span
from fewlabel.methods.trees.columns import ROW_BITS, SortedColumns, rank_of, row_of
from fewlabel.methods.trees.nominal_tests import try_subsets
from fewlabel.methods.trees.numeric_tests import try_thresholds
from fewlabel.methods.trees.search_state import CANDIDATE, SplitSearch
from fewlabel.methods.trees.sums import NODE, SAVED_NODE, copy_sums
from fewlabel.methods.trees.sweeps import add_rows
from fewlabel.methods.trees.target_term import sum_legacy_squares


@shared
def column_start(columns: SortedColumns, entries: np.ndarray, column: int) -> int:
    """Where a column begins among a node's entries."""
    if len(entries) == len(columns.entries):
        return columns.starts[column]

    # A branch-free binary search.
    lowest_entry = columns.starts[column] << ROW_BITS
    start = 0
    n_left = len(entries)
    while n_left > 1:
        half = n_left >> 1
        start += half * (entries[np.uint64(start + half - 1)] < lowest_entry)
        n_left -= half
    return start


@shared
def try_column(search: SplitSearch, entries: np.ndarray, column: int, start: int) -> int:
    """Replace the best test if this column has a better one. Its entries begin at `start`; return where they stop."""
    columns = search.columns
    candidate = search.tests[CANDIDATE]
    position = start
    while rank_of(entries[position]) < columns.known_starts[column]:
        position += 1
    candidate.column = column
    candidate.start = start
    candidate.known_start = position

    # After the missing values come up to two tails.
    while rank_of(entries[position]) < columns.starts[column + 1]:
        candidate.tail_start = position
        candidate.is_lower_tail = rank_of(entries[position]) >= columns.lower_starts[column]
        stop_rank = columns.starts[column + 1] if candidate.is_lower_tail else columns.lower_starts[column]
        _try_tail(search, entries, stop_rank)
        position = candidate.stop
    return position


@inlined
def _try_tail(search: SplitSearch, entries: np.ndarray, stop_rank: int) -> None:
    """Try the tests in the candidate's tail, whose entries have ranks below `stop_rank`, and set its `stop`."""
    candidate = search.tests[CANDIDATE]
    start = candidate.start
    known_start = candidate.known_start
    node_weight = candidate.weight
    node_legacy_squares = candidate.legacy_squares

    n_cuts = _list_cuts(search, entries, candidate.tail_start, stop_rank)
    last_cut = search.cuts[n_cuts]
    candidate.stop = candidate.tail_start + last_cut.n_entries

    # Give up if no cut leaves enough weight on both sides.
    min_weight = search.min_leaf_weight
    if last_cut.weight < min_weight or (n_cuts == 1 and last_cut.weight > node_weight - min_weight):
        return

    # A test is judged on the rows that know its value.
    has_missing = known_start > start
    n_labeled_missing = _leave_out_missing(search, entries) if has_missing else 0
    if len(search.legacy_squares):
        candidate.legacy_squares -= sum_legacy_squares(search, search.labeled_missing, n_labeled_missing)
        sum_legacy_squares(search, search.labeled_entries, last_cut.n_labeled)

    if search.columns.n_categories[candidate.column]:
        try_subsets(search, entries, n_cuts)
    else:
        try_thresholds(search, entries, n_cuts)

    # Put the other rows back.
    if n_labeled_missing:
        copy_sums(search.targets, NODE, SAVED_NODE, search.labeled_missing, 0, n_labeled_missing)
    if has_missing and search.supervision < 1:
        copy_sums(search.features, NODE, SAVED_NODE, entries, start, known_start)
    candidate.weight = node_weight
    candidate.legacy_squares = node_legacy_squares


@inlined
def _list_cuts(search: SplitSearch, entries: np.ndarray, tail_start: int, stop_rank: int) -> int:
    """Fill `cuts` and `labeled_entries` from the entries of a tail, and return the number of cuts."""
    n_entries = 0
    n_labeled = 0
    n_cuts = 0
    weight = 0.0
    entry = entries[tail_start]
    # Branch-free: each entry is written as a labelled one and as a cut, and is kept where the count moves past it.
    while entry < stop_rank << ROW_BITS:
        search.labeled_entries[np.uint64(n_labeled)] = entry
        n_entries += 1
        n_labeled += row_of(entry) < search.n_labeled
        weight += search.targets.row_weights[row_of(entry)]

        next_entry = entries[np.uint64(tail_start + n_entries)]
        cut = search.cuts[np.uint64(n_cuts + 1)]
        cut.n_entries = n_entries
        cut.n_labeled = n_labeled
        cut.weight = weight
        n_cuts += rank_of(next_entry ^ entry) != 0
        entry = next_entry
    search.labeled_entries[n_labeled] = -1  # The last labelled entry ends a run too.
    return n_cuts


@inlined
def _leave_out_missing(search: SplitSearch, entries: np.ndarray) -> int:
    """Take the rows that lack the tested value out of the node's sums. List the labelled ones, and count them."""
    candidate = search.tests[CANDIDATE]
    n_labeled = 0
    for position in span(candidate.start, candidate.known_start):
        row = row_of(entries[position])
        search.labeled_missing[n_labeled] = row
        candidate.weight -= search.targets.row_weights[row]
        n_labeled += row < search.n_labeled  # branch-free

    if n_labeled:
        add_rows(search.targets, NODE, search.labeled_missing, 0, n_labeled, -1.0)
    if search.supervision < 1:
        add_rows(search.features, NODE, entries, candidate.start, candidate.known_start, -1.0)
    return n_labeled
