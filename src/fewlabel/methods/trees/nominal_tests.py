"""The best test `value in subset` on a nominal column, by the greedy search of CLUS+.

Category number i, counted from 1, is the run of entries between the cuts i − 1 and i.
"""

import numpy as np

from fewlabel._numba.compiling import inlined, shared
from fewlabel.methods.trees.columns import RARE, value_of
from fewlabel.methods.trees.impurity import node_totals, reduction
from fewlabel.methods.trees.search_state import BEST, CANDIDATE, TIE_FACTOR, SplitSearch, accept_candidate
from fewlabel.methods.trees.sums import EMPTY, SAVED_YES, YES, copy_sums
from fewlabel.methods.trees.sweeps import add_rows
from fewlabel.methods.trees.target_term import node_target_impurity, side_target_impurities, target_gain


@inlined
def try_subsets(search: SplitSearch, entries: np.ndarray, n_categories: int) -> None:
    """Grow a subset from nothing by its best category, while the gain rises. Keep it if it beats the best test."""
    best = search.tests[BEST]
    cuts = search.cuts
    for category in range(1, n_categories + 1):
        cuts[category].is_chosen = False

    gain = 0.0
    yes_weight = 0.0
    yes_legacy = 0.0
    while True:
        # Try each further category, and take it off again.
        winner = 0
        for category in range(1, n_categories + 1):
            if not cuts[category].is_chosen and _code_of_category(search, entries, category) != RARE:
                gain_with_category = _add_category(search, entries, category, yes_weight, yes_legacy)[0]
                _copy_both_terms(search, YES, SAVED_YES, entries, category - 1, category)
                if gain_with_category > gain * TIE_FACTOR:
                    gain = gain_with_category
                    winner = category
        if not winner:
            break

        _, yes_weight, yes_legacy = _add_category(search, entries, winner, yes_weight, yes_legacy)
        _copy_both_terms(search, SAVED_YES, YES, entries, winner - 1, winner)
        cuts[winner].is_chosen = True

    for row_set in YES, SAVED_YES:
        _copy_both_terms(search, row_set, EMPTY, entries, 0, n_categories)

    if gain > best.gain * TIE_FACTOR:
        accept_candidate(search, gain)
        best.n_categories = 0
        for category in range(1, n_categories + 1):
            if cuts[category].is_chosen:
                search.best_subset[best.n_categories] = _code_of_category(search, entries, category)
                best.n_categories += 1


@inlined
def _code_of_category(search: SplitSearch, entries: np.ndarray, category: int) -> float:
    """The value that the category with this number has in the column."""
    last_position = search.tests[CANDIDATE].known_start + search.cuts[category].n_entries - 1
    return value_of(search.columns, entries[last_position])


@shared
def _add_category(
    search: SplitSearch, entries: np.ndarray, category: int, yes_weight: float, yes_legacy: float
) -> tuple[float, float, float]:
    """Add a category's rows to the yes side. Return the test's gain, and that side's new weight and legacy squares."""
    candidate = search.tests[CANDIDATE]
    before = search.cuts[category - 1]
    after = search.cuts[category]
    yes_weight += after.weight - before.weight
    yes_legacy += search.legacy_sums[after.n_labeled] - search.legacy_sums[before.n_labeled]

    add_rows(search.targets, YES, search.labeled_entries, before.n_labeled, after.n_labeled, 1.0)
    yes = search.targets.totals[YES]
    labeled = node_totals(search.targets)
    yes_impurity, no_impurity = side_target_impurities(search, labeled, yes, yes.weight, yes.squares, yes_legacy)
    no_weight = candidate.weight - yes_weight
    gain = target_gain(search, node_target_impurity(search), yes_weight, no_weight, yes_impurity, no_impurity)

    if search.supervision < 1:
        sums = search.features
        known_start = candidate.known_start
        add_rows(sums, YES, entries, known_start + before.n_entries, known_start + after.n_entries, 1.0)
        gain += (1 - search.supervision) * reduction(node_totals(sums), sums.totals[YES], yes_weight)
    return gain, yes_weight, yes_legacy


@shared
def _copy_both_terms(
    search: SplitSearch, destination: int, source: int, entries: np.ndarray, first_cut: int, last_cut: int
) -> None:
    """Copy the sums of the targets and the features between two sets that differ only by rows between these cuts."""
    known_start = search.tests[CANDIDATE].known_start
    before = search.cuts[first_cut]
    after = search.cuts[last_cut]
    copy_sums(search.targets, destination, source, search.labeled_entries, before.n_labeled, after.n_labeled)
    if search.supervision < 1:
        start = known_start + before.n_entries
        copy_sums(search.features, destination, source, entries, start, known_start + after.n_entries)
