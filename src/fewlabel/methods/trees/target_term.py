"""The target term of the impurity, in its three forms, and its part of a test's gain.

Let V be the summed variance of the scaled targets over the k labelled rows of a set of n rows. The term is

    V                                         the formula of Ceci's lecture (`child_weights="all_rows"`)
    V · (k/n) · (the root's n/k)              for hierarchies, and `child_weights="labeled_rows"`
    ((n − 1)/(k − 1) · Σy² − n · mean²) / n   the formula of older versions of CLUS (`clus_legacy_variance`)

The second form applies if `rows_per_label` is not 0, and the third if `legacy_squares` is not empty.
"""

import numpy as np

from fewlabel._numba.compiling import inlined, shared
from fewlabel.methods.trees.columns import row_of
from fewlabel.methods.trees.impurity import NodeTotals, node_totals, side_impurities
from fewlabel.methods.trees.nodes import Record
from fewlabel.methods.trees.search_state import CANDIDATE, SplitSearch
from fewlabel.methods.trees.sums import NODE, negligible_weight


@inlined
def node_target_impurity(search: SplitSearch) -> float:
    """The target term of the current node."""
    labeled = node_totals(search.targets)
    candidate = search.tests[CANDIDATE]
    if len(search.legacy_squares):
        unlabeled_share = 1 - labeled.weight / candidate.weight
        return labeled.impurity + _legacy_excess(candidate.legacy_squares, labeled.weight) * unlabeled_share
    if search.rows_per_label[0]:
        return labeled.impurity * (search.rows_per_label[0] * labeled.weight / candidate.weight)
    return labeled.impurity


@inlined
def side_target_impurities(
    search: SplitSearch, labeled: NodeTotals, yes: Record, yes_labeled: float, yes_squares: float, yes_legacy: float
) -> tuple[float, float]:
    """The target terms of the yes side and of the no side, given the totals of the yes side's labelled rows.

    The first is NaN unless each side has either no labelled row or at least `min_leaf_weight` of them.
    """
    yes_impurity, no_impurity = side_impurities(labeled, yes, yes_labeled, yes_squares)
    no_labeled = labeled.weight - yes_labeled
    if search.rows_per_label[0]:
        # Where the unlabelled rows go makes no difference in this form, so both sides get the weighted mean.
        squares = yes_labeled * yes_impurity + no_labeled * no_impurity
        yes_impurity = search.rows_per_label[0] * squares / search.tests[CANDIDATE].weight
        no_impurity = yes_impurity
    elif len(search.legacy_squares):
        yes_impurity, no_impurity = _legacy_side_impurities(search, yes_labeled, yes_legacy, yes_impurity, no_impurity)

    negligible = negligible_weight(labeled.weight)
    yes_is_allowed = (yes_labeled <= negligible) | (yes_labeled >= search.min_leaf_weight)
    no_is_allowed = (no_labeled <= negligible) | (no_labeled >= search.min_leaf_weight)
    return yes_impurity if yes_is_allowed & no_is_allowed else np.nan, no_impurity


@inlined
def target_gain(
    search: SplitSearch, impurity: float, yes_weight: float, no_weight: float, yes_impurity: float, no_impurity: float
) -> float:
    """w · |E| · h of the target term, from the node's `impurity` and that of its sides. NaN if a side is too light."""
    gain = search.supervision * (yes_weight * (impurity - yes_impurity) + no_weight * (impurity - no_impurity))
    return gain if min(yes_weight, no_weight) >= search.min_leaf_weight else np.nan


@shared
def sum_legacy_squares(search: SplitSearch, labeled_entries: np.ndarray, n_entries: int) -> float:
    """Fill `legacy_sums` with the running Σy² of the first `n_entries` labelled entries, and return their whole sum."""
    for position in range(n_entries):
        row = row_of(labeled_entries[position])
        weighted_square = search.targets.row_weights[row] * search.legacy_squares[row]
        search.legacy_sums[position + 1] = search.legacy_sums[position] + weighted_square
    return search.legacy_sums[n_entries]


@inlined
def _legacy_excess(squares: float, labeled_weight: float) -> float:
    """What each unlabelled row adds to the legacy sum of squares, beyond the variance. `squares` is Σy².

    With k labels among n rows, (n − 1)/(k − 1) · Σy² − n · mean² = n · variance + (n − k) · Σy² / (k · (k − 1)).
    """
    if labeled_weight > negligible_weight(0.0):
        return squares / (labeled_weight * max(labeled_weight - 1, 1.0))
    return 0.0


@shared
def _legacy_side_impurities(
    search: SplitSearch, yes_labeled: float, yes_legacy: float, yes_variance: float, no_variance: float
) -> tuple[float, float]:
    """Turn the two sides' variances into what each of their rows costs under the legacy formula."""
    candidate = search.tests[CANDIDATE]
    node_labeled = search.targets.totals[NODE].weight
    no_labeled = node_labeled - yes_labeled
    yes_has_labels = yes_labeled > negligible_weight(node_labeled)
    no_has_labels = no_labeled > negligible_weight(node_labeled)

    yes_excess = _legacy_excess(yes_legacy, yes_labeled) if yes_has_labels else 0.0
    no_excess = _legacy_excess(candidate.legacy_squares - yes_legacy, no_labeled) if no_has_labels else 0.0
    # Labelled rows add no excess. What that spares is the same wherever the others go, so all rows share it.
    spared = (yes_labeled * yes_excess + no_labeled * no_excess) / candidate.weight

    yes_impurity = yes_variance + yes_excess if yes_has_labels else node_target_impurity(search)
    no_impurity = no_variance + no_excess if no_has_labels else node_target_impurity(search)
    return yes_impurity - spared, no_impurity - spared
