"""The search for a node's best test.

A test's gain is |E| · h: the weight of the rows that know the tested value, times their fall in impurity. A column's
sorted rows are cut into stretches, and the gain is worked out at their ends only. That bounds it inside them, and a
stretch is searched only if the bound lets a cut win. The result is that of trying every cut.
"""

from typing import Any, NamedTuple

import numpy as np

from fewlabel.methods.trees.columns import MAX_CATEGORIES, RARE, ROW_BITS, SortedColumns, code_of, row_of, value_of
from fewlabel.methods.trees.compiling import helper, inlined, shared, signed
from fewlabel.methods.trees.space import Space
from fewlabel.methods.trees.sums import NODE, YES, Sums, add, change_node, clear, make_sums, nothing, side_impurities

# A test must beat an earlier one by this factor, so that rounding does not break ties.
_CLEARLY = 1 + 1e-6

_PREFIX = np.dtype([("weight", "f8"), ("n_labeled", "u8")])
_STRETCH = np.dtype(
    [
        ("start", "i8"),  # positions among a column's known entries; both lie between two different values
        ("stop", "i8"),
        ("has_one_value", "i8"),
        ("target_ceiling", "f8"),  # of the two parts of the gain, for any cut after the start and up to the stop
        ("feature_ceiling", "f8"),
        ("is_chosen", "i8"),  # for a category: it is on the yes side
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


class Heuristic(NamedTuple):
    """How the two parts of the impurity are mixed."""

    supervision: float
    # For a hierarchy, whose term is a sum over the labelled rows divided by the weight of all rows: all rows ÷
    # labelled rows at the root. 0 for other targets.
    rows_per_label: float


class Search(NamedTuple):
    """The settings and the scratch space of the search."""

    columns: SortedColumns
    targets: Sums
    features: Sums
    supervision: float
    rows_per_label: float
    min_leaf: float
    n_labeled: int  # rows below this number are labelled
    tests: np.ndarray  # the best so far, and the column being tried
    subset: np.ndarray  # the categories on the yes side of the best test, in falling order
    prefixes: np.ndarray  # the totals of a column's first 0, 1, 2, … known entries
    stretches: np.ndarray
    labeled: np.ndarray  # the labelled ones among those entries
    lacking: np.ndarray  # those among its missing entries
    target_sides: np.ndarray  # the two sides' target impurity, for each number of labelled entries on the yes side


@helper
def make_search(
    columns: SortedColumns, targets: Space, features: Space, heuristic: Heuristic, min_leaf: float
) -> Search:
    """Allocate the search of one tree."""
    n_rows, n_labeled = len(columns.row_sizes), len(targets.dense)
    weights = np.zeros(n_rows, np.float32)
    return Search(
        columns,
        make_sums(targets, weights),
        make_sums(features, weights),
        heuristic.supervision,
        heuristic.rows_per_label,
        min_leaf / _CLEARLY,
        n_labeled,
        np.zeros(2, _TEST),
        np.empty(MAX_CATEGORIES, np.int64),
        np.zeros(n_rows + 1, _PREFIX),
        np.empty(n_rows, _STRETCH),
        np.empty(n_labeled + 1, np.int64),
        np.empty(n_labeled + 1, np.int64),
        np.zeros((n_labeled + 1, 2)),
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
    count = _list_prefixes(search, entries, known, end)
    tried.column, tried.start, tried.known, tried.stop = column, start, known, known + count
    weight, is_tied = search.prefixes[count].weight, code_of(entries[known]) == code_of(entries[tried.stop - 1])
    if weight < search.min_leaf or (is_tied and weight > tried.weight - search.min_leaf):
        return tried.stop
    if known > start:
        _count_missing(search, entries, -1.0)
    if columns.n_categories[column]:
        _try_subsets(search, entries)
    else:
        _try_thresholds(search, entries)
    if known > start:
        _count_missing(search, entries, 1.0)
    return tried.stop


@inlined
def _list_prefixes(search: Search, entries: np.ndarray, known: int, end: int) -> int:
    """List the prefixes and the labelled entries of a column, and count its known entries."""
    count, n_labeled, weight, entry = np.uint64(0), np.uint64(0), 0.0, entries[known]
    while entry < end << ROW_BITS:
        search.labeled[n_labeled] = entry  # Always written and kept by moving on, which needs no branch.
        n_labeled += np.uint64(row_of(entry) < search.n_labeled)
        weight += search.targets.weights[row_of(entry)]
        count += np.uint64(1)
        search.prefixes[count].weight, search.prefixes[count].n_labeled = weight, n_labeled
        entry = entries[np.uint64(known) + count]
    return signed(count)


@inlined
def _list_stretches(search: Search, entries: np.ndarray, length: int) -> int:
    """Cut a column's known entries into stretches of this length, or longer to keep ties together. Count them."""
    known, count = search.tests[TRIED].known, search.tests[TRIED].stop - search.tests[TRIED].known
    n_stretches, start = 0, 0
    while start < count:
        stop = min(start + length, count)
        code = code_of(entries[known + stop - 1])
        while code_of(entries[np.uint64(known + stop)]) == code:
            stop += 1
        stretch = search.stretches[n_stretches]
        stretch.start, stretch.stop, stretch.has_one_value = start, stop, code_of(entries[known + start]) == code
        stretch.target_ceiling, stretch.is_chosen = np.inf, False
        n_stretches, start = n_stretches + 1, stop
    return n_stretches


@inlined
def _count_missing(search: Search, entries: np.ndarray, sign: float) -> None:
    """Take the rows that lack the tested value out of the node, or put them back."""
    tried, n_labeled = search.tests[TRIED], 0
    for position in range(tried.start, tried.known):
        row = search.lacking[n_labeled] = row_of(entries[position])
        tried.weight += sign * search.targets.weights[row]
        n_labeled += row < search.n_labeled
    set_target_impurity(search, change_node(search.targets, search.lacking, 0, n_labeled, sign))
    if search.supervision < 1:
        tried.feature_impurity = change_node(search.features, entries, tried.start, tried.known, sign)


@inlined
def set_target_impurity(search: Search, variances: float) -> None:
    """Record the node's target impurity, given the sum of its labelled rows' variances."""
    tried, labeled = search.tests[TRIED], search.targets.totals[NODE].weight
    tried.target_impurity = variances * (
        search.rows_per_label * labeled / tried.weight if search.rows_per_label else 1.0
    )


@inlined
def _target_sides(search: Search, on_yes: float, on_no: float) -> tuple[float, float]:
    """The sides' target impurities, from their variances. NaN unless each has no labelled row or enough of them."""
    totals, least = search.targets.totals, nothing(search.targets)
    yes, no = totals[YES].weight, totals[NODE].weight - totals[YES].weight
    if search.rows_per_label:  # Where the unlabelled rows go then makes no difference, so both get the mean.
        on_yes = on_no = search.rows_per_label * (yes * on_yes + no * on_no) / search.tests[TRIED].weight
    has_enough = ((yes <= least) | (yes >= search.min_leaf)) & ((no <= least) | (no >= search.min_leaf))
    return on_yes if has_enough else np.nan, on_no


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
def _try_thresholds(search: Search, entries: np.ndarray) -> None:
    best, tried, is_supervised = search.tests[BEST], search.tests[TRIED], search.supervision == 1
    count = tried.stop - tried.known
    _list_target_sides(search, signed(search.prefixes[count].n_labeled))
    # Longer stretches have fewer ends to work out, but looser bounds.
    n_stretches = _list_stretches(search, entries, count if is_supervised else int(0.5 * np.sqrt(count)) // 4 * 4 + 4)
    reached = 0.0
    if is_supervised:
        search.stretches[0].feature_ceiling = 0.0
    else:
        n_stretches = _bound_targets(search, n_stretches)
        reached = _bound_features(search, entries, n_stretches)
    moved = tried.known
    for stretch in search.stretches[:n_stretches]:
        if stretch.target_ceiling + stretch.feature_ceiling > max(reached, best.gain * _CLEARLY):
            moved = _try_stretch(search, entries, stretch, reached, moved)
    if moved > tried.known:
        clear(search.features, YES, entries, tried.known, moved)


@inlined
def _try_stretch(search: Search, entries: np.ndarray, stretch: Any, reached: float, moved: int) -> int:
    """Try the cuts of a stretch. The features' yes side holds the entries before `moved`; return where it ends."""
    best, tried = search.tests[BEST], search.tests[TRIED]
    needed = max(reached, best.gain * _CLEARLY) - stretch.feature_ceiling
    for count in range(stretch.stop if stretch.has_one_value else stretch.start + 1, stretch.stop + 1):
        prefix, cut = search.prefixes[np.uint64(count)], tried.known + count
        gain = _prefix_gain(search, prefix)
        if (gain > needed) & (code_of(entries[np.uint64(cut)]) != code_of(entries[np.uint64(cut - 1)])):
            if search.supervision < 1:
                on_yes, on_no = _move(search.features, entries, moved, cut, 1.0)
                gain += _feature_gain(search, on_yes, on_no, prefix.weight, tried.weight - prefix.weight)
                moved = cut
            if gain > best.gain * _CLEARLY:
                tried.cut, needed = cut, max(reached, gain * _CLEARLY) - stretch.feature_ceiling
                _keep(search, gain)
    return moved


@inlined
def _list_target_sides(search: Search, n_labeled: int) -> None:
    """Fill `target_sides`, with NaN where no acceptable cut puts so many labelled entries on the yes side."""
    labeled, sides, start = search.labeled, search.target_sides, 0
    for stop in range(n_labeled + 1):
        sides[stop, 0] = np.nan
        if stop == 0 or stop == n_labeled or code_of(labeled[stop]) != code_of(labeled[stop - 1]):
            add(search.targets, YES, labeled, start, stop, 1.0)
            on_yes, on_no, _, _ = side_impurities(search.targets)
            sides[stop, 0], sides[stop, 1] = _target_sides(search, on_yes, on_no)
            start = stop
    clear(search.targets, YES, labeled, 0, n_labeled)


@inlined
def _prefix_gain(search: Search, prefix: Any) -> float:
    sides = search.target_sides
    return _target_gain(search, prefix.weight, sides[prefix.n_labeled, 0], sides[prefix.n_labeled, 1])


@inlined
def _bound_targets(search: Search, n_stretches: int) -> int:
    """Give the stretches their ceilings, the features' as loose as can be. Count them up to the last that may win.

    For given labelled rows on each side the target gain is linear in the weight, so it peaks at an end.
    """
    tried, sides, n_useful = search.tests[TRIED], search.target_sides, 0
    whole = _feature_gain(search, 0.0, 0.0, 0.0, 0.0)
    for index in range(n_stretches):
        stretch, least = search.stretches[index], np.inf
        last = search.prefixes[stretch.stop]
        first = last if stretch.has_one_value else search.prefixes[stretch.start + 1]
        for count in range(first.n_labeled, last.n_labeled + np.uint64(1)):
            slope = sides[count, 0] - sides[count, 1]
            impurity = tried.weight * sides[count, 1] + slope * (first.weight if slope > 0 else last.weight)
            least = impurity if impurity < least else least
        gain = tried.weight * tried.target_impurity - least
        stretch.target_ceiling = search.supervision * gain if least < np.inf else -np.inf
        stretch.feature_ceiling = whole
        n_useful = index + 1 if stretch.target_ceiling + whole > search.tests[BEST].gain * _CLEARLY else n_useful
    return n_useful


@inlined
def _bound_features(search: Search, entries: np.ndarray, n_stretches: int) -> float:
    """Lower the feature ceilings, and return a gain that some cut is sure to reach.

    Inside a stretch, the yes side holds at least the rows before it, and the no side those after it.
    """
    tried, stretches, prefixes, has_inner_cuts = search.tests[TRIED], search.stretches, search.prefixes, False
    for stretch in stretches[:n_stretches]:
        has_inner_cuts |= not stretch.has_one_value
    if not has_inner_cuts:
        return 0.0
    yes_floor, reached = 0.0, 0.0
    for index in range(n_stretches):
        stretch = stretches[index]
        before, weight = prefixes[stretch.start].weight, prefixes[stretch.stop].weight
        after = prefixes[stretches[min(index + 1, n_stretches - 1)].stop].weight
        add(search.features, YES, entries, tried.known + stretch.start, tried.known + stretch.stop, 1.0)
        on_yes, on_no, next_floor, no_floor = side_impurities(search.features, max(weight - before, after - weight))
        at_stop = _feature_gain(search, on_yes, on_no, weight, tried.weight - weight)
        inside = _feature_gain(search, yes_floor, no_floor, before, tried.weight - weight)
        stretch.feature_ceiling, yes_floor = at_stop if stretch.has_one_value else inside, next_floor
        gain = at_stop + _prefix_gain(search, prefixes[stretch.stop])
        reached = gain if gain > reached else reached
    clear(search.features, YES, entries, tried.known, tried.known + stretches[n_stretches - 1].stop)
    return 0.999 * reached  # Rounding may differ when that cut is worked out again.


@inlined
def _try_subsets(search: Search, entries: np.ndarray) -> None:
    """Start with no category on the yes side, and add the best one for as long as the gain rises."""
    best, tried, categories = search.tests[BEST], search.tests[TRIED], search.stretches
    n_categories, gain, tried.yes_weight = _list_stretches(search, entries, 1), 0.0, 0.0
    while True:
        winner = -1
        for index in range(n_categories):
            category = categories[index]
            if not category.is_chosen and value_of(search.columns, entries[tried.known + category.start]) != RARE:
                with_it = _move_category(search, entries, category, 1.0)
                _move_category(search, entries, category, -1.0)
                if with_it > gain * _CLEARLY:
                    gain, winner = with_it, index
        if winner < 0:
            break
        _move_category(search, entries, categories[winner], 1.0)
        categories[winner].is_chosen = True
    clear(search.targets, YES, search.labeled, 0, signed(search.prefixes[tried.stop - tried.known].n_labeled))
    if search.supervision < 1:
        clear(search.features, YES, entries, tried.known, tried.stop)
    if gain > best.gain * _CLEARLY:
        _keep(search, gain)
        best.n_categories = 0
        for category in categories[:n_categories]:
            if category.is_chosen:
                search.subset[best.n_categories] = value_of(search.columns, entries[tried.known + category.start])
                best.n_categories += 1


@inlined
def _move_category(search: Search, entries: np.ndarray, category: Any, sign: float) -> float:
    """Add a category's rows to the yes side, or take them out. Return the gain then."""
    tried, before, after = search.tests[TRIED], search.prefixes[category.start], search.prefixes[category.stop]
    tried.yes_weight += sign * (after.weight - before.weight)
    on_yes, on_no = _move(search.targets, search.labeled, signed(before.n_labeled), signed(after.n_labeled), sign)
    on_yes, on_no = _target_sides(search, on_yes, on_no)
    gain = _target_gain(search, tried.yes_weight, on_yes, on_no)
    if search.supervision < 1:
        on_yes, on_no = _move(search.features, entries, tried.known + category.start, tried.known + category.stop, sign)
        gain += _feature_gain(search, on_yes, on_no, tried.yes_weight, tried.weight - tried.yes_weight)
    return gain


@shared
def _move(sums: Sums, entries: np.ndarray, start: int, stop: int, sign: float) -> tuple[float, float]:
    add(sums, YES, entries, start, stop, sign)
    on_yes, on_no, _, _ = side_impurities(sums)
    return on_yes, on_no
