"""The search for a node's best test.

A test's gain is |E| · h: the weight of the rows that know the tested value, times their fall in impurity. Its target
part comes first, since it needs only the labelled rows. The features are then swept only where a cut can still win,
so the result is that of trying every cut.
"""

from typing import Any, NamedTuple

import numpy as np

from fewlabel._numba.compiling import inlined, shared, signed, span
from fewlabel._numba.simd import LANES
from fewlabel.methods.trees.columns import MAX_CATEGORIES, RARE, ROW_BITS, SortedColumns, code_of, row_of, value_of
from fewlabel.methods.trees.impurity import Node, largest_reduction, node_of, reduction, side_impurities
from fewlabel.methods.trees.scaling import ScaledColumns
from fewlabel.methods.trees.sums import (
    EMPTY,
    KEPT,
    NODE,
    WHOLE,
    YES,
    Sums,
    assign,
    gappy_slack,
    is_cut,
    make_sums,
    move,
    negligible,
    sweep,
    weigh,
)

# A test must beat an earlier one by this factor, so that rounding does not break ties.
_CLEARLY = 1 + 4e-6
# From so many cuts on, bounding stretches of them saves more than it costs.
_MANY_CUTS = 400

# The end of a run of equal values, with the totals of the column's known entries up to there.
_CUT = np.dtype(
    [
        ("count", "i8"),
        ("n_labeled", "i8"),
        ("weight", "f8"),
        ("target_gain", "f8"),
        ("ceiling", "f8"),  # on the gain of the stretch of cuts that starts after this one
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
        ("raw", "f8"),  # their weighted `raw_squares`
        ("heaviest", "f8"),  # the largest weight of a row in the node
    ]
)
BEST, TRIED = 0, 1


class Search(NamedTuple):
    """The settings and the scratch space of the search."""

    columns: SortedColumns
    targets: Sums
    features: Sums
    supervision: float
    # Where the target term is a sum over the labelled rows, divided by the weight of all rows: all rows ÷ labelled
    # rows at the root. Otherwise 0.
    rows_per_label: np.ndarray
    raw_squares: np.ndarray  # for the retired variance, |targets|² of each labelled row, not centred; else empty
    min_leaf: float
    n_labeled: int  # rows below this number are labelled
    tests: np.ndarray  # the best so far, and the column being tried
    subset: np.ndarray  # the categories on the yes side of the best test, in falling order
    cuts: np.ndarray  # of the column being tried, after one at its start
    labeled: np.ndarray  # the labelled ones among its known entries
    lacking: np.ndarray  # those among its missing entries
    target_sides: np.ndarray  # the two sides' target impurity, for each number of labelled entries on the yes side
    raw_sums: np.ndarray  # and that side's weighted `raw_squares`


def make_search(
    columns: SortedColumns,
    targets: ScaledColumns,
    features: ScaledColumns,
    supervision: float,
    raw_squares: np.ndarray,
    min_leaf: float,
) -> Search:
    """Allocate a search, which serves one tree after another."""
    n_rows, n_labeled = len(columns.row_sizes), len(targets.squares)
    weights = np.zeros(n_rows, np.float32)
    return Search(
        columns,
        make_sums(targets, weights),
        make_sums(features, weights),
        supervision,
        np.zeros(1),
        raw_squares,
        min_leaf / _CLEARLY,
        n_labeled,
        np.zeros(2, _TEST),
        np.empty(MAX_CATEGORIES, np.int64),
        np.zeros(n_rows + 2, _CUT),
        np.empty(n_labeled + 1, np.int64),
        np.empty(n_labeled + 1, np.int64),
        np.zeros((n_labeled + 1, 2)),
        np.zeros(n_labeled + 1),
    )


@shared
def first_entry(columns: SortedColumns, entries: np.ndarray, column: int) -> int:
    """Where a column begins among a node's entries, by a binary search without branches."""
    if len(entries) == len(columns.entries):
        return columns.starts[column]
    key, start, count = columns.starts[column] << ROW_BITS, 0, len(entries)
    while count > 1:
        half = count >> 1
        start += half * (entries[np.uint64(start + half - 1)] < key)
        count -= half
    return start


@shared
def try_column(search: Search, entries: np.ndarray, column: int, start: int) -> int:
    """Replace the best test if this column has a better one. Return where its entries stop."""
    columns, tried = search.columns, search.tests[TRIED]
    end, known, whole_weight, whole_raw = columns.starts[column + 1], start, tried.weight, tried.raw
    while code_of(entries[known]) < columns.known_starts[column]:
        known += 1
    if code_of(entries[known]) >= end:
        return known
    n_cuts = _list_cuts(search, entries, known, end)
    last = search.cuts[n_cuts]
    tried.column, tried.start, tried.known, tried.stop = column, start, known, known + last.count
    if last.weight < search.min_leaf or (n_cuts == 1 and last.weight > whole_weight - search.min_leaf):
        return tried.stop
    n_lacking = _leave_out_missing(search, entries) if known > start else 0
    if len(search.raw_squares):
        tried.raw -= sum_raw_squares(search, search.lacking, n_lacking)
        sum_raw_squares(search, search.labeled, last.n_labeled)
    if columns.n_categories[column]:
        _try_subsets(search, entries, n_cuts)
    else:
        _try_thresholds(search, entries, n_cuts)
    if n_lacking:
        assign(search.targets, NODE, WHOLE, search.lacking, 0, n_lacking)
    if known > start and search.supervision < 1:
        assign(search.features, NODE, WHOLE, entries, start, known)
    tried.weight, tried.raw = whole_weight, whole_raw
    return tried.stop


@inlined
def _list_cuts(search: Search, entries: np.ndarray, known: int, end: int) -> int:
    """List the cuts and the labelled entries of a column, and count the cuts.

    Both are always written, and kept by moving on, which needs no branch.
    """
    count, n_labeled, n_cuts, weight, entry = 0, 0, 0, 0.0, entries[known]
    while entry < end << ROW_BITS:
        search.labeled[np.uint64(n_labeled)] = entry
        count, n_labeled = count + 1, n_labeled + (row_of(entry) < search.n_labeled)
        weight += search.targets.weights[row_of(entry)]
        cut, following = search.cuts[np.uint64(n_cuts + 1)], entries[np.uint64(known + count)]
        cut.count, cut.n_labeled, cut.weight = count, n_labeled, weight
        n_cuts, entry = n_cuts + (code_of(following ^ entry) != 0), following
    search.labeled[n_labeled] = -1  # The last labelled entry ends a run too.
    return n_cuts


@inlined
def _leave_out_missing(search: Search, entries: np.ndarray) -> int:
    """Take the rows that lack the tested value out of the node, and count the labelled ones."""
    tried, n_lacking = search.tests[TRIED], 0
    for position in span(tried.start, tried.known):
        row = search.lacking[n_lacking] = row_of(entries[position])
        tried.weight -= search.targets.weights[row]
        n_lacking += row < search.n_labeled
    if n_lacking:
        move(search.targets, NODE, search.lacking, 0, n_lacking, -1.0)
    if search.supervision < 1:
        move(search.features, NODE, entries, tried.start, tried.known, -1.0)
    return n_lacking


@shared
def sum_raw_squares(search: Search, entries: np.ndarray, count: int) -> float:
    """Fill `raw_sums` for the first so many of these labelled entries, and return the last."""
    for position in range(count):
        row = row_of(entries[position])
        search.raw_sums[position + 1] = (
            search.raw_sums[position] + search.targets.weights[row] * search.raw_squares[row]
        )
    return search.raw_sums[count]


@inlined
def _excess(raw: float, labeled: float) -> float:
    """What each unlabelled row adds to the retired sum of squares, beyond the variance.

    With k labels among n rows, (n − 1)/(k − 1) · Σy² − n · mean² = n · variance + (n − k) · Σy² / (k · (k − 1)).
    """
    return raw / (labeled * max(labeled - 1, 1.0)) if labeled > negligible(0.0) else 0.0


@inlined
def target_impurity(search: Search) -> float:
    """The target part of the node's impurity."""
    targets, tried = node_of(search.targets), search.tests[TRIED]
    if len(search.raw_squares):
        return targets.impurity + _excess(tried.raw, targets.weight) * (1 - targets.weight / tried.weight)
    return targets.impurity * (
        search.rows_per_label[0] * targets.weight / tried.weight if search.rows_per_label[0] else 1.0
    )


@shared
def _retired_sides(search: Search, yes: float, raw: float, on_yes: float, on_no: float) -> tuple[float, float]:
    """From the sides' variances to what each of their rows costs under the retired formula."""
    tried, labeled = search.tests[TRIED], search.targets.totals[NODE].weight
    yes_has, no_has = yes > negligible(labeled), labeled - yes > negligible(labeled)
    yes_excess = _excess(raw, yes) if yes_has else 0.0
    no_excess = _excess(tried.raw - raw, labeled - yes) if no_has else 0.0
    # Labelled rows add no excess. What that spares is the same wherever the others go, so all rows share it.
    spared = (yes * yes_excess + (labeled - yes) * no_excess) / tried.weight
    on_yes = on_yes + yes_excess if yes_has else target_impurity(search)
    on_no = on_no + no_excess if no_has else target_impurity(search)
    return on_yes - spared, on_no - spared


@inlined
def _target_sides(
    search: Search, targets: Node, totals: Any, yes: float, squares: float, raw: float
) -> tuple[float, float]:
    """The sides' target impurities. NaN unless each side has no labelled row or enough of them."""
    (on_yes, on_no), no = side_impurities(targets, totals, yes, squares), targets.weight - yes
    if search.rows_per_label[0]:  # Where the unlabelled rows go then makes no difference, so both get the mean.
        on_yes = on_no = search.rows_per_label[0] * (yes * on_yes + no * on_no) / search.tests[TRIED].weight
    elif len(search.raw_squares):
        on_yes, on_no = _retired_sides(search, yes, raw, on_yes, on_no)
    least = negligible(targets.weight)
    has_enough = ((yes <= least) | (yes >= search.min_leaf)) & ((no <= least) | (no >= search.min_leaf))
    return on_yes if has_enough else np.nan, on_no


@inlined
def _target_gain(search: Search, impurity: float, yes: float, no: float, on_yes: float, on_no: float) -> float:
    """The target part of the gain with these weights on the two sides, or NaN if the test is not acceptable."""
    gain = search.supervision * (yes * (impurity - on_yes) + no * (impurity - on_no))
    return gain if min(yes, no) >= search.min_leaf else np.nan


@inlined
def _keep(search: Search, gain: float) -> None:
    search.tests[BEST] = search.tests[TRIED]
    search.tests[BEST].gain = gain


@inlined
def _try_thresholds(search: Search, entries: np.ndarray, n_cuts: int) -> None:
    tried, cuts, sums = search.tests[TRIED], search.cuts, search.features
    features, share, needed = node_of(sums), 1 - search.supervision, search.tests[BEST].gain * _CLEARLY
    _list_target_sides(search, cuts[n_cuts].n_labeled)
    first, last, is_rotated = 0, n_cuts, sums.scaled.trailing_scatter < np.inf
    ceiling = min(features.weight * features.impurity, tried.heaviest * sums.scaled.largest_scatter)
    if share and n_cuts >= _MANY_CUTS and not is_rotated:
        first, last = _narrow_down(search, entries, n_cuts, needed)
    elif share and 2 * cuts[n_cuts].weight < features.weight:
        squares = weigh(sums, entries, tried.known, tried.stop)[1]
        ceiling = min(ceiling, largest_reduction(features, cuts[n_cuts].weight, squares))
    last = _list_target_gains(search, first, last, needed - share * ceiling)
    if share and last and is_rotated and tried.known == tried.start:
        first, last = _screen_by_leading_axes(search, entries, last, needed)

    skipped = cuts[first].count
    if share and last > first:
        if skipped:
            move(sums, YES, entries, tried.known, tried.known + skipped, 1.0)
        sweep(sums, entries, tried.known + skipped, tried.known + cuts[last].count, sums.dense.shape[1])
        if skipped:
            assign(sums, YES, EMPTY, entries, tried.known, tried.known + skipped)
    count = 0
    for index in span(first + 1, last + 1):
        cut, gain = cuts[index], cuts[index].target_gain
        if share:
            gain += share * reduction(features, sums.prefixes[np.uint64(cut.count - skipped)], cut.weight)
        if gain > needed:
            count, needed = cut.count, gain * _CLEARLY
    if count:
        tried.cut = tried.known + count
        _keep(search, needed / _CLEARLY)


@inlined
def _list_target_gains(search: Search, first: int, last: int, needed: float) -> int:
    """Give the cuts after `first` and up to `last` their target gain. Return the last one that has what is needed."""
    sides, weight, impurity, useful = search.target_sides, search.tests[TRIED].weight, target_impurity(search), first
    for index in span(first + 1, last + 1):
        cut, at = search.cuts[index], np.uint64(search.cuts[index].n_labeled)
        cut.target_gain = _target_gain(search, impurity, cut.weight, weight - cut.weight, sides[at, 0], sides[at, 1])
        useful = signed(index) if cut.target_gain > needed else useful
    return useful


@inlined
def _screen_by_leading_axes(search: Search, entries: np.ndarray, n_cuts: int, needed: float) -> tuple[int, int]:
    """Sweep only the first lanes of rotated columns. Return the range of the cuts that the others could make win."""
    tried, cuts, sums, share = search.tests[TRIED], search.cuts, search.features, 1 - search.supervision
    features, trailing, first, last = node_of(sums), tried.heaviest * sums.scaled.trailing_scatter, 0, 0
    sweep(sums, entries, tried.known, tried.known + cuts[n_cuts].count, LANES)
    for index in span(1, n_cuts + 1):
        leading = reduction(features, sums.prefixes[np.uint64(cuts[index].count)], cuts[index].weight)
        if cuts[index].target_gain + share * (leading + trailing) > needed:
            first, last = first if last else signed(index) - 1, signed(index)
    return first, last


@inlined
def _narrow_down(search: Search, entries: np.ndarray, n_cuts: int, needed: float) -> tuple[int, int]:
    """Work out the gain at the ends of stretches of cuts. Return the range of those that may hold the winner.

    Inside a stretch, the yes side holds at least the rows before it, and the no side those after it.
    """
    tried, cuts, sums, share = search.tests[TRIED], search.cuts, search.features, 1 - search.supervision
    features, yes, step, yes_floor = node_of(sums), sums.totals[YES], int(0.7 * np.sqrt(n_cuts)), 0.0
    for start in range(0, n_cuts, step):
        stop = min(start + step, n_cuts)
        before, after, following = cuts[start], cuts[stop], cuts[min(stop + step, n_cuts)]
        move(sums, YES, entries, tried.known + before.count, tried.known + after.count, 1.0)
        on_yes, on_no = side_impurities(features, yes, yes.weight, yes.squares)
        yes_slack, no_slack = gappy_slack(sums, max(after.weight - before.weight, following.weight - after.weight))
        without_no = features.weight * features.impurity - (features.weight - yes.weight) * on_no
        before.ceiling = _target_ceiling(search, cuts[start + 1], after) + share * (without_no + no_slack - yes_floor)
        yes_floor = yes.weight * on_yes - yes_slack
        _list_target_gains(search, stop - 1, stop, 0.0)
        reached = 0.999 * (after.target_gain + share * (without_no - yes.weight * on_yes))  # Rounding may differ later.
        needed = reached if reached > needed else needed
    assign(sums, YES, EMPTY, entries, tried.known, tried.stop)
    first, last = 0, 0
    for start in range(0, n_cuts, step):
        if cuts[start].ceiling > needed:
            first, last = first if last else start, min(start + step, n_cuts)
    return first, last


@inlined
def _target_ceiling(search: Search, first: Any, last: Any) -> float:
    """Of the cuts between these two. For given labelled rows on each side it is linear in the weight."""
    sides, weight, least = search.target_sides, search.tests[TRIED].weight, np.inf
    for count in span(first.n_labeled, last.n_labeled + 1):
        slope = sides[count, 0] - sides[count, 1]
        impurity = weight * sides[count, 1] + slope * (first.weight if slope > 0 else last.weight)
        least = impurity if impurity < least else least
    return search.supervision * (weight * target_impurity(search) - least) if least < np.inf else -np.inf


@inlined
def _list_target_sides(search: Search, n_labeled: int) -> None:
    """Fill `target_sides`, with NaN where no acceptable cut puts so many labelled entries on the yes side."""
    sums, labeled, sides = search.targets, search.labeled, search.target_sides
    targets, weight, squares = node_of(sums), 0.0, 0.0
    sides[0, 0], sides[0, 1] = _target_sides(search, targets, sums.prefixes[0], weight, squares, 0.0)
    if n_labeled:
        sweep(sums, labeled, 0, n_labeled, sums.dense.shape[1])
    for position in span(0, n_labeled):
        row, at = row_of(labeled[position]), position + np.uint64(1)
        weight, squares = weight + sums.weights[row], squares + sums.weights[row] * sums.squares[row]
        sides[at, 0] = np.nan
        if is_cut(labeled, signed(at)):
            totals, raw = sums.prefixes[at], search.raw_sums[at]
            sides[at, 0], sides[at, 1] = _target_sides(search, targets, totals, weight, squares, raw)


@inlined
def _try_subsets(search: Search, entries: np.ndarray, n_categories: int) -> None:
    """Start with no category on the yes side, and add the best one for as long as the gain rises."""
    best, cuts, gain, weight, raw, winner = search.tests[BEST], search.cuts, 0.0, 0.0, 0.0, 1
    for index in range(1, n_categories + 1):
        cuts[index].is_chosen = False
    while winner:
        winner = 0
        for index in range(1, n_categories + 1):
            if not cuts[index].is_chosen and _category(search, entries, index) != RARE:
                with_it = _add_category(search, entries, index, weight, raw)[0]
                _assign_categories(search, YES, KEPT, entries, index - 1, index)
                if with_it > gain * _CLEARLY:
                    gain, winner = with_it, index
        if winner:
            _, weight, raw = _add_category(search, entries, winner, weight, raw)
            _assign_categories(search, KEPT, YES, entries, winner - 1, winner)
            cuts[winner].is_chosen = True
    for side in YES, KEPT:
        _assign_categories(search, side, EMPTY, entries, 0, n_categories)
    if gain > best.gain * _CLEARLY:
        _keep(search, gain)
        best.n_categories = 0
        for index in range(1, n_categories + 1):
            if cuts[index].is_chosen:
                search.subset[best.n_categories] = _category(search, entries, index)
                best.n_categories += 1


@inlined
def _category(search: Search, entries: np.ndarray, index: int) -> float:
    return value_of(search.columns, entries[search.tests[TRIED].known + search.cuts[index].count - 1])


@shared
def _add_category(search: Search, entries: np.ndarray, index: int, weight: float, raw: float) -> tuple[float, ...]:
    """Add a category's rows to a yes side with this weight and these raw squares. Return the gain, and both anew."""
    tried, before, after = search.tests[TRIED], search.cuts[index - 1], search.cuts[index]
    weight += after.weight - before.weight
    raw += search.raw_sums[after.n_labeled] - search.raw_sums[before.n_labeled]
    move(search.targets, YES, search.labeled, before.n_labeled, after.n_labeled, 1.0)
    yes = search.targets.totals[YES]
    on_yes, on_no = _target_sides(search, node_of(search.targets), yes, yes.weight, yes.squares, raw)
    gain = _target_gain(search, target_impurity(search), weight, tried.weight - weight, on_yes, on_no)
    if search.supervision < 1:
        move(search.features, YES, entries, tried.known + before.count, tried.known + after.count, 1.0)
        gain += (1 - search.supervision) * reduction(node_of(search.features), search.features.totals[YES], weight)
    return gain, weight, raw


@shared
def _assign_categories(search: Search, side: int, source: int, entries: np.ndarray, start: int, stop: int) -> None:
    """Copy sums that differ by rows between these two cuts."""
    known, before, after = search.tests[TRIED].known, search.cuts[start], search.cuts[stop]
    assign(search.targets, side, source, search.labeled, before.n_labeled, after.n_labeled)
    if search.supervision < 1:
        assign(search.features, side, source, entries, known + before.count, known + after.count)
