"""The best test `value > threshold` on a numeric column.

The result is that of trying every cut between two values, as CLUS+ does. The target term comes first, since it needs
only the labelled rows. The costly feature term is then computed only for the range of cuts that upper bounds cannot
rule out. These bounds are ours, and change no result.

A range of cuts `first, last` means the cuts `first + 1` to `last`, and is empty if the two are equal.
"""

import numpy as np

from fewlabel._numba.compiling import inlined, signed, span
from fewlabel._numba.simd import LANES
from fewlabel.methods.trees.columns import is_cut, row_of
from fewlabel.methods.trees.impurity import node_totals, reduction, reduction_bound, side_impurities
from fewlabel.methods.trees.nodes import Record
from fewlabel.methods.trees.search_state import BEST, CANDIDATE, TIE_FACTOR, SplitSearch, accept_candidate
from fewlabel.methods.trees.sums import EMPTY, YES, copy_sums, incomplete_slack, weight_and_squares
from fewlabel.methods.trees.sweeps import add_rows, sweep
from fewlabel.methods.trees.target_term import node_target_impurity, side_target_impurities, target_gain

# From this many cuts on, bounding blocks of them saves more time than it costs.
_MIN_CUTS_FOR_BLOCKS = 400
# A block holds this many times the square root of the number of cuts. It affects only the speed.
_BLOCK_SIZE_FACTOR = 0.7
# The gain at a block's end is discounted by this factor, since the final sweep may round it differently.
_ROUNDING_DISCOUNT = 0.999


@inlined
def try_thresholds(search: SplitSearch, entries: np.ndarray, n_cuts: int) -> None:
    """Replace the best test if one of the cuts in the candidate's tail gains more."""
    candidate = search.tests[CANDIDATE]
    cuts = search.cuts
    sums = search.features
    features = node_totals(sums)
    feature_share = 1 - search.supervision
    gain_to_beat = search.tests[BEST].gain * TIE_FACTOR

    # 1. The target term on both sides of each cut.
    _list_target_impurities(search, cuts[n_cuts].n_labeled)

    # 2. The range of the cuts that can still win, if the feature term gains as much as its bounds allow.
    first = 0
    last = n_cuts
    is_rotated = sums.scaled.trailing_scatter < np.inf
    feature_bound = min(features.weight * features.impurity, candidate.max_row_weight * sums.scaled.largest_scatter)
    if feature_share and n_cuts >= _MIN_CUTS_FOR_BLOCKS and not is_rotated:
        first, last = _screen_by_blocks(search, entries, n_cuts, gain_to_beat)
    elif feature_share and 2 * cuts[n_cuts].weight < features.weight:
        # Most rows hold the column's baseline, so the yes side is small at every cut.
        squares = weight_and_squares(sums, entries, candidate.tail_start, candidate.stop)[1]
        feature_bound = min(feature_bound, reduction_bound(features, cuts[n_cuts].weight, squares))
    last = _list_target_gains(search, first, last, gain_to_beat - feature_share * feature_bound)
    if feature_share and last and is_rotated and candidate.known_start == candidate.start:
        first, last = _screen_by_leading_axes(search, entries, last, gain_to_beat)

    # 3. The sums of the feature term at each cut of that range.
    n_skipped = cuts[first].n_entries
    if feature_share and last > first:
        sweep_start = candidate.tail_start + n_skipped
        if n_skipped:
            add_rows(sums, YES, entries, candidate.tail_start, sweep_start, 1.0)
        sweep(sums, entries, sweep_start, candidate.tail_start + cuts[last].n_entries, sums.dense.shape[1])
        if n_skipped:
            copy_sums(sums, YES, EMPTY, entries, candidate.tail_start, sweep_start)

    # 4. The cut with the largest gain. Of equal ones the highest threshold wins, so the lower tail is read backwards.
    n_yes_entries = 0
    for step in range(last - first):
        cut = cuts[np.uint64(last - step if candidate.is_lower_tail else first + 1 + step)]
        gain = cut.target_gain
        if feature_share:
            yes_totals = sums.prefix_totals[np.uint64(cut.n_entries - n_skipped)]
            gain += feature_share * reduction(features, yes_totals, cut.weight)
        if gain > gain_to_beat:
            n_yes_entries = cut.n_entries
            gain_to_beat = gain * TIE_FACTOR
    if n_yes_entries:
        candidate.cut = candidate.tail_start + n_yes_entries
        accept_candidate(search, gain_to_beat / TIE_FACTOR)


@inlined
def _list_target_impurities(search: SplitSearch, n_labeled: int) -> None:
    """Fill `target_impurities` for each number of labelled entries on the yes side, with NaN for no allowed cut."""
    sums = search.targets
    entries = search.labeled_entries
    impurities = search.target_impurities
    node = node_totals(sums)

    weight = 0.0
    squares = 0.0
    impurities[0, 0], impurities[0, 1] = side_target_impurities(search, node, sums.prefix_totals[0], 0.0, 0.0, 0.0)
    if n_labeled:
        sweep(sums, entries, 0, n_labeled, sums.dense.shape[1])
    for position in span(0, n_labeled):
        row = row_of(entries[position])
        n_yes = position + np.uint64(1)
        weight += sums.row_weights[row]
        squares += sums.row_weights[row] * sums.row_squares[row]
        impurities[n_yes, 0] = np.nan
        if is_cut(entries, signed(n_yes)):
            impurities[n_yes, 0], impurities[n_yes, 1] = side_target_impurities(
                search, node, sums.prefix_totals[n_yes], weight, squares, search.legacy_sums[n_yes]
            )


@inlined
def _list_target_gains(search: SplitSearch, first: int, last: int, min_gain: float) -> int:
    """Give a range of cuts their `target_gain`. Return the last cut whose target gain is above `min_gain`."""
    impurities = search.target_impurities
    node_weight = search.tests[CANDIDATE].weight
    node_impurity = node_target_impurity(search)

    last_useful = first
    for index in span(first + 1, last + 1):
        cut = search.cuts[index]
        n_yes = np.uint64(cut.n_labeled)
        no_weight = node_weight - cut.weight
        gain = target_gain(search, node_impurity, cut.weight, no_weight, impurities[n_yes, 0], impurities[n_yes, 1])
        cut.target_gain = gain
        if gain > min_gain:
            last_useful = signed(index)
    return last_useful


@inlined
def _screen_by_leading_axes(
    search: SplitSearch, entries: np.ndarray, n_cuts: int, gain_to_beat: float
) -> tuple[int, int]:
    """The range of cuts that may win, by an exact sweep of the first `LANES` principal axes and a bound on the rest."""
    candidate = search.tests[CANDIDATE]
    cuts = search.cuts
    sums = search.features
    features = node_totals(sums)
    feature_share = 1 - search.supervision
    trailing_bound = candidate.max_row_weight * sums.scaled.trailing_scatter

    sweep(sums, entries, candidate.tail_start, candidate.tail_start + cuts[n_cuts].n_entries, LANES)
    first = 0
    last = 0
    for index in span(1, n_cuts + 1):
        cut = cuts[index]
        leading_reduction = reduction(features, sums.prefix_totals[np.uint64(cut.n_entries)], cut.weight)
        if cut.target_gain + feature_share * (leading_reduction + trailing_bound) > gain_to_beat:
            if not last:
                first = signed(index) - 1
            last = signed(index)
    return first, last


@inlined
def _screen_by_blocks(search: SplitSearch, entries: np.ndarray, n_cuts: int, gain_to_beat: float) -> tuple[int, int]:
    """The range of cuts that may win, by the exact gain at the ends of blocks of cuts and a bound inside each block.

    Inside a block, the yes side holds at least the rows before the block, and the no side those after it. A side's
    *scatter*, which is its weight × impurity, only grows with more rows, but for the slack of incomplete columns.
    """
    candidate = search.tests[CANDIDATE]
    cuts = search.cuts
    sums = search.features
    features = node_totals(sums)
    feature_share = 1 - search.supervision
    yes = sums.totals[YES]
    block_size = int(_BLOCK_SIZE_FACTOR * np.sqrt(n_cuts))

    min_yes_scatter = 0.0
    for start in range(0, n_cuts, block_size):
        stop = min(start + block_size, n_cuts)
        before = cuts[start]
        end = cuts[stop]
        next_end = cuts[min(stop + block_size, n_cuts)]
        add_rows(sums, YES, entries, candidate.tail_start + before.n_entries, candidate.tail_start + end.n_entries, 1.0)
        yes_impurity, no_impurity = side_impurities(features, yes, yes.weight, yes.squares)

        # The bound inside this block.
        yes_slack, no_slack = incomplete_slack(sums, max(end.weight - before.weight, next_end.weight - end.weight))
        scatter_without_no = features.weight * features.impurity - (features.weight - yes.weight) * no_impurity
        feature_bound = scatter_without_no + no_slack - min_yes_scatter
        before.block_bound = _target_gain_bound(search, cuts[start + 1], end) + feature_share * feature_bound
        min_yes_scatter = yes.weight * yes_impurity - yes_slack

        # The exact gain at its end raises the bar for all blocks.
        _list_target_gains(search, stop - 1, stop, 0.0)
        gain = _ROUNDING_DISCOUNT * (end.target_gain + feature_share * (scatter_without_no - yes.weight * yes_impurity))
        if gain > gain_to_beat:
            gain_to_beat = gain
    copy_sums(sums, YES, EMPTY, entries, candidate.tail_start, candidate.stop)

    first = 0
    last = 0
    for start in range(0, n_cuts, block_size):
        if cuts[start].block_bound > gain_to_beat:
            if not last:
                first = start
            last = min(start + block_size, n_cuts)
    return first, last


@inlined
def _target_gain_bound(search: SplitSearch, first_cut: Record, last_cut: Record) -> float:
    """An upper bound on the target gain of the cuts from one to another, or −∞ if none of them is allowed.

    With given labelled rows on each side, the gain is linear in the yes side's weight, so it peaks at an end.
    """
    impurities = search.target_impurities
    node_weight = search.tests[CANDIDATE].weight

    min_scatter = np.inf
    for n_yes in span(first_cut.n_labeled, last_cut.n_labeled + 1):
        slope = impurities[n_yes, 0] - impurities[n_yes, 1]
        yes_weight = first_cut.weight if slope > 0 else last_cut.weight
        scatter = node_weight * impurities[n_yes, 1] + slope * yes_weight
        if scatter < min_scatter:
            min_scatter = scatter

    if min_scatter < np.inf:
        return search.supervision * (node_weight * node_target_impurity(search) - min_scatter)
    return -np.inf
