"""The search for a node's best test.

A test's gain is |E| · h: the weight of the rows that know the tested value, times their fall in impurity. Its target
part is cheap when labels are few, and is worked out for every cut. Its feature part is worked out every few rows, which
bounds it in between, and then only where the bound lets a cut win. The result is that of trying every cut.
"""

from typing import NamedTuple

import numpy as np

from fewlabel.methods.trees.columns import MAX_CATEGORIES, RARE, ROW_BITS, SortedColumns, code_of, row_of, value_of
from fewlabel.methods.trees.compiling import helper, inlined, shared
from fewlabel.methods.trees.space import Space
from fewlabel.methods.trees.sums import NODE, YES, Sums, add, change_node, clear, make_sums, nothing, side_impurities

# A test must beat an earlier one by this factor, so that rounding does not break ties.
_CLEARLY = 1 + 1e-6

_CUT = np.dtype(
    [
        ("stop", "i8"),  # the entries before this one are on the yes side
        ("n_labeled", "i8"),  # of those entries
        ("weight", "f8"),  # of those entries
        ("target_gain", "f8"),
        ("ceiling", "f8"),  # of the feature gain
        ("is_chosen", "i8"),  # the category that ends here is on the yes side
    ]
)
_TEST = np.dtype(
    [
        ("gain", "f8"),
        ("column", "i8"),
        ("start", "i8"),  # the column's entries in the node: missing from here,
        ("known", "i8"),  # known from here,
        ("cut", "i8"),  # on the no side of a numeric test from here,
        ("stop", "i8"),  # and over
        ("n_categories", "i8"),  # on the yes side of a nominal test
        ("weight", "f8"),  # of the rows that know the value
        ("target_impurity", "f8"),  # of those rows
        ("feature_impurity", "f8"),
        ("yes_weight", "f8"),  # while categories are being moved
    ]
)
BEST, TRIED = 0, 1


class Search(NamedTuple):
    """The settings and the scratch space of the search."""

    columns: SortedColumns
    targets: Sums
    features: Sums
    supervision: float
    min_leaf: float
    n_labeled: int  # rows below this number are labelled
    tests: np.ndarray  # the best so far, and the column being tried
    subset: np.ndarray  # the categories on the yes side of the best test, in falling order
    cuts: np.ndarray
    labeled: np.ndarray  # the labelled ones among a column's entries
    lacking: np.ndarray  # those among its missing entries
    target_sides: np.ndarray  # the two sides' target impurity, for each number of labelled entries on the yes side


@helper
def make_search(columns: SortedColumns, targets: Space, features: Space, supervision: float, min_leaf: float) -> Search:
    """Allocate the search of one tree."""
    n_rows, n_labeled = len(columns.row_sizes), len(targets.dense)
    weights = np.zeros(n_rows, np.float32)
    return Search(
        columns,
        make_sums(targets, weights),
        make_sums(features, weights),
        supervision,
        min_leaf / _CLEARLY,
        n_labeled,
        np.zeros(2, _TEST),
        np.empty(MAX_CATEGORIES, np.int64),
        np.empty(n_rows + 1, _CUT),
        np.empty(n_labeled + 1, np.int64),
        np.empty(n_labeled + 1, np.int64),
        np.empty((n_labeled + 1, 2)),
    )


@inlined
def first_entry(columns: SortedColumns, entries: np.ndarray, column: int) -> int:
    """Where a column begins among a node's entries, by a binary search without branches."""
    key, start, count = columns.starts[column] << ROW_BITS, 0, len(entries)
    while count > 1:
        half = count >> 1
        start += half * (entries[np.uint64(start + half - 1)] < key)
        count -= half
    return start


@inlined
def try_column(search: Search, entries: np.ndarray, column: int, start: int) -> int:
    """Replace the best test if this column has a better one. Return where its entries stop."""
    columns, tried = search.columns, search.tests[TRIED]
    end, known = columns.starts[column + 1], start
    while code_of(entries[known]) < end and np.isnan(value_of(columns, entries[known])):
        known += 1
    if code_of(entries[known]) >= end:
        return known
    n_cuts = _list_cuts(search, entries, known, end)
    tried.column, tried.start, tried.known, tried.stop = column, start, known, search.cuts[n_cuts - 1].stop
    if n_cuts == 1 and not search.min_leaf <= search.cuts[0].weight <= tried.weight - search.min_leaf:
        return tried.stop
    if known > start:
        _count_missing(search, entries, -1.0)
    if columns.n_categories[column]:
        _try_subsets(search, entries, n_cuts)
    else:
        _try_thresholds(search, entries, n_cuts)
    if known > start:
        _count_missing(search, entries, 1.0)
    return tried.stop


@inlined
def _list_cuts(search: Search, entries: np.ndarray, position: int, end: int) -> int:
    """List a cut after each value, and the labelled entries. Both are always written, and kept by moving on."""
    n_cuts, n_labeled, weight, entry = np.uint64(0), np.uint64(0), 0.0, entries[position]
    while code_of(entry) < end:
        position += 1
        following = entries[np.uint64(position)]
        search.labeled[n_labeled] = entry
        n_labeled += np.uint64(row_of(entry) < search.n_labeled)
        weight += search.targets.weights[row_of(entry)]
        cut = search.cuts[n_cuts]
        cut.stop, cut.n_labeled, cut.weight = position, n_labeled, weight
        n_cuts += np.uint64(code_of(following) != code_of(entry))
        entry = following
    return np.int64(n_cuts)


@inlined
def _count_missing(search: Search, entries: np.ndarray, sign: float) -> None:
    """Take the rows that lack the tested value out of the node, or put them back."""
    tried, n_labeled = search.tests[TRIED], 0
    for position in range(tried.start, tried.known):
        row = search.lacking[n_labeled] = row_of(entries[position])
        tried.weight += sign * search.targets.weights[row]
        n_labeled += row < search.n_labeled
    if n_labeled:
        tried.target_impurity = change_node(search.targets, search.lacking, 0, n_labeled, sign)
    if search.supervision < 1:
        tried.feature_impurity = change_node(search.features, entries, tried.start, tried.known, sign)


@inlined
def _has_enough_labels(search: Search) -> bool:
    """Whether each side has either no labelled row or enough of them."""
    totals, least = search.targets.totals, nothing(search.targets)
    yes, no = totals[YES].weight, totals[NODE].weight - totals[YES].weight
    return ((yes <= least) | (yes >= search.min_leaf)) & ((no <= least) | (no >= search.min_leaf))


@inlined
def _target_gain(search: Search, weight: float, on_yes: float, on_no: float) -> float:
    """The target part of the gain with this weight on the yes side, or NaN if the test is not acceptable."""
    tried = search.tests[TRIED]
    gain = search.supervision * (
        tried.weight * tried.target_impurity - weight * on_yes - (tried.weight - weight) * on_no
    )
    return gain if min(weight, tried.weight - weight) >= search.min_leaf else np.nan


@inlined
def _feature_gain(search: Search, on_yes: float, on_no: float, yes_weight: float, no_weight: float) -> float:
    tried = search.tests[TRIED]
    return (1 - search.supervision) * (tried.weight * tried.feature_impurity - yes_weight * on_yes - no_weight * on_no)


@inlined
def _keep(search: Search, gain: float) -> None:
    best, tried = search.tests[BEST], search.tests[TRIED]
    best.gain, best.column, best.cut = gain, tried.column, tried.cut
    best.start, best.known, best.stop = tried.start, tried.known, tried.stop


@inlined
def _try_thresholds(search: Search, entries: np.ndarray, n_cuts: int) -> None:
    best, tried, features = search.tests[BEST], search.tests[TRIED], search.features
    n_cuts = _add_target_gains(search, n_cuts)
    reached = _lower_ceilings(search, entries, n_cuts) if search.supervision < 1 and n_cuts > 2 else 0.0
    position = tried.known
    for cut in search.cuts[:n_cuts]:
        gain = cut.target_gain
        if gain + cut.ceiling <= max(reached, best.gain * _CLEARLY):
            continue
        if search.supervision < 1:
            on_yes, on_no = _move(features, entries, position, cut.stop, 1.0)
            gain += _feature_gain(search, on_yes, on_no, cut.weight, tried.weight - cut.weight)
            position = cut.stop
        if gain > best.gain * _CLEARLY:
            tried.cut = cut.stop
            _keep(search, gain)
    if position > tried.known:
        clear(features, YES, entries, tried.known, position)


@inlined
def _add_target_gains(search: Search, n_cuts: int) -> int:
    """Give the cuts their target gain, drop those that are not acceptable or cannot win, and count the rest."""
    labeled, sides, n_labeled = search.labeled, search.target_sides, search.cuts[n_cuts - 1].n_labeled
    start = 0
    for stop in range(n_labeled + 1):
        if stop == 0 or stop == n_labeled or code_of(labeled[stop]) != code_of(labeled[stop - 1]):
            add(search.targets, YES, labeled, start, stop, 1.0)
            on_yes, on_no, _, _ = side_impurities(search.targets)
            sides[stop, 0], sides[stop, 1] = on_yes if _has_enough_labels(search) else np.nan, on_no
            start = stop
    clear(search.targets, YES, labeled, 0, n_labeled)

    ceiling = _feature_gain(search, 0.0, 0.0, 0.0, 0.0)
    needed, n_kept = search.tests[BEST].gain * _CLEARLY - ceiling, np.uint64(0)
    for cut in search.cuts[:n_cuts]:
        count, kept = np.uint64(cut.n_labeled), search.cuts[n_kept]
        gain = _target_gain(search, cut.weight, sides[count, 0], sides[count, 1])
        kept.stop, kept.weight, kept.target_gain, kept.ceiling = cut.stop, cut.weight, gain, ceiling
        n_kept += np.uint64(gain > needed)
    return np.int64(n_kept)


@inlined
def _lower_ceilings(search: Search, entries: np.ndarray, n_cuts: int) -> float:
    """Bound the feature gains from every few cuts, and return a gain that one of those is sure to reach.

    Between two cuts, the yes side holds at least the rows of the first, and the no side those of the second.
    """
    cuts, tried, features = search.cuts, search.tests[TRIED], search.features
    n_rows = cuts[n_cuts - 1].stop - cuts[0].stop
    step = int(n_cuts * (2 + 0.7 * np.sqrt(tried.weight)) / n_rows)
    if step < 2:
        return 0.0
    position, previous, index, yes_floor, reached = tried.known, -1, 0, 0.0, 0.0
    while previous < index:
        cut, following = cuts[index], min(index + step, n_cuts - 1)
        before = cuts[max(previous, 0)].weight
        add(features, YES, entries, position, cut.stop, 1.0)
        reach = max(cut.weight - before, cuts[following].weight - cut.weight)
        on_yes, on_no, next_yes_floor, no_floor = side_impurities(features, reach)
        ceiling = _feature_gain(search, yes_floor, no_floor, before, tried.weight - cut.weight)
        for between in cuts[previous + 1 : index]:
            between.ceiling = ceiling
        cut.ceiling = _feature_gain(search, on_yes, on_no, cut.weight, tried.weight - cut.weight)
        reached = max(reached, cut.target_gain + cut.ceiling)
        position, previous, index, yes_floor = cut.stop, index, following, next_yes_floor
    clear(features, YES, entries, tried.known, position)
    return 0.999 * reached


@inlined
def _try_subsets(search: Search, entries: np.ndarray, n_cuts: int) -> None:
    """Start with no category on the yes side, and add the best one for as long as the gain rises."""
    best, tried, cuts = search.tests[BEST], search.tests[TRIED], search.cuts
    for cut in cuts[:n_cuts]:
        cut.is_chosen = False
    gain = tried.yes_weight = 0.0
    while True:
        winner = -1
        for index in range(n_cuts):
            if not cuts[index].is_chosen and value_of(search.columns, entries[cuts[index].stop - 1]) != RARE:
                with_it = _move_category(search, entries, index, 1.0)
                _move_category(search, entries, index, -1.0)
                if with_it > gain * _CLEARLY:
                    gain, winner = with_it, index
        if winner < 0:
            break
        _move_category(search, entries, winner, 1.0)
        cuts[winner].is_chosen = True
    clear(search.targets, YES, search.labeled, 0, cuts[n_cuts - 1].n_labeled)
    if search.supervision < 1:
        clear(search.features, YES, entries, tried.known, tried.stop)
    if gain > best.gain * _CLEARLY:
        _keep(search, gain)
        best.n_categories = 0
        for cut in cuts[:n_cuts]:
            if cut.is_chosen:
                search.subset[best.n_categories] = value_of(search.columns, entries[cut.stop - 1])
                best.n_categories += 1


@inlined
def _move_category(search: Search, entries: np.ndarray, index: int, sign: float) -> float:
    """Add the rows between a cut and the one before to the yes side, or take them out. Return the gain then."""
    tried, cut, before = search.tests[TRIED], search.cuts[index], search.cuts[index - 1]
    start, n_labeled, weight = (before.stop, before.n_labeled, before.weight) if index else (tried.known, 0, 0.0)
    tried.yes_weight += sign * (cut.weight - weight)
    on_yes, on_no = _move(search.targets, search.labeled, n_labeled, cut.n_labeled, sign)
    gain = _target_gain(search, tried.yes_weight, on_yes if _has_enough_labels(search) else np.nan, on_no)
    if search.supervision < 1:
        on_yes, on_no = _move(search.features, entries, start, cut.stop, sign)
        gain += _feature_gain(search, on_yes, on_no, tried.yes_weight, tried.weight - tried.yes_weight)
    return gain


@shared
def _move(sums: Sums, entries: np.ndarray, start: int, stop: int, sign: float) -> tuple[float, float]:
    add(sums, YES, entries, start, stop, sign)
    on_yes, on_no, _, _ = side_impurities(sums)
    return on_yes, on_no
