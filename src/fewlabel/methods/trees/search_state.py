"""The settings and the scratch arrays of the search for a node's best test."""

from typing import NamedTuple

import numpy as np

from fewlabel._numba.compiling import inlined
from fewlabel.methods.trees.columns import MAX_CATEGORIES, SortedColumns
from fewlabel.methods.trees.scaling import ScaledColumns
from fewlabel.methods.trees.sums import Sums, make_sums

# A test must beat an earlier one by this factor, so that rounding in single precision does not break ties.
TIE_FACTOR = 1 + 4e-6

# A *cut* is the end of a run of equal values among a column's known entries, in one of its two tails. The search
# calls the entries before the cut the yes side, though in the lower tail they end up in the no child. In a nominal
# column, each run is a category.
_CUT_DTYPE = np.dtype(
    [
        ("n_entries", "i8"),  # the known entries before the cut,
        ("n_labeled", "i8"),  # the labelled ones among them,
        ("weight", "f8"),  # and the weight of all of them
        ("target_gain", "f8"),  # the target term's part of the gain
        ("block_bound", "f8"),  # an upper bound on the gain in the block of cuts that starts after this one
        ("is_chosen", "i8"),  # whether the category that ends here is on the yes side
    ]
)
_TEST_DTYPE = np.dtype(
    [
        ("gain", "f8"),  # |E| · h
        ("column", "i8"),
        # Positions among the node's entries. Those of the column begin at `start`.
        ("start", "i8"),
        ("known_start", "i8"),  # where the missing values end
        ("tail_start", "i8"),  # the tail that holds the test runs from here to `stop`
        ("cut", "i8"),  # where a numeric test cuts that tail
        ("stop", "i8"),
        ("is_lower_tail", "i8"),  # whether its values are below the column's baseline
        ("n_categories", "i8"),  # on the yes side of a nominal test
        ("weight", "f8"),  # |E|: the weight of the rows that know the tested value
        ("legacy_squares", "f8"),  # the weighted sum of their `SplitSearch.legacy_squares`
        ("max_row_weight", "f8"),  # in the node
    ]
)
# The two records of `SplitSearch.tests`: the best test so far, and the one on the column that is being tried.
BEST, CANDIDATE = range(2)


class SplitSearch(NamedTuple):
    """All that the search for a test reads and writes."""

    columns: SortedColumns  # the columns to test
    targets: Sums  # the target term of the impurity, over the labelled rows
    features: Sums  # the feature term, over all rows
    supervision: float  # w
    # One number. Where the target term is a sum over the labelled rows divided by |E|, it is the root's
    # |E| / labelled weight. Otherwise it is 0.
    rows_per_label: np.ndarray
    legacy_squares: np.ndarray  # for CLUS's legacy variance, each labelled row's |y|², not centred; otherwise empty
    min_leaf_weight: float
    n_labeled: int  # the rows below this number are labelled
    tests: np.ndarray
    best_subset: np.ndarray  # the categories on the yes side of the best test, in falling order
    # Of the tail that is being tried:
    cuts: np.ndarray  # numbered from 1; cut 0 lies before all entries
    labeled_entries: np.ndarray  # the labelled ones among its known entries
    labeled_missing: np.ndarray  # the labelled rows that lack its value
    # For each number of labelled entries on the yes side:
    target_impurities: np.ndarray  # the target term of the yes side and of the no side
    legacy_sums: np.ndarray  # the yes side's weighted sum of `legacy_squares`


def make_search(
    columns: SortedColumns,
    targets: ScaledColumns,
    features: ScaledColumns,
    supervision: float,
    legacy_squares: np.ndarray,
    min_leaf_weight: float,
) -> SplitSearch:
    """Allocate a search, which serves one tree after another."""
    n_rows = len(columns.row_sizes)
    n_labeled = len(targets.sparse_squares)
    row_weights = np.zeros(n_rows, np.float32)  # The two terms share this array.
    return SplitSearch(
        columns=columns,
        targets=make_sums(targets, row_weights),
        features=make_sums(features, row_weights),
        supervision=supervision,
        rows_per_label=np.zeros(1),
        legacy_squares=legacy_squares,
        min_leaf_weight=min_leaf_weight / TIE_FACTOR,
        n_labeled=n_labeled,
        tests=np.zeros(2, _TEST_DTYPE),
        best_subset=np.empty(MAX_CATEGORIES, np.int64),
        cuts=np.zeros(n_rows + 2, _CUT_DTYPE),
        labeled_entries=np.empty(n_labeled + 1, np.int64),
        labeled_missing=np.empty(n_labeled + 1, np.int64),
        target_impurities=np.zeros((n_labeled + 1, 2)),
        legacy_sums=np.zeros(n_labeled + 1),
    )


@inlined
def accept_candidate(search: SplitSearch, gain: float) -> None:
    """Make the candidate, with this gain, the best test."""
    search.tests[BEST] = search.tests[CANDIDATE]
    search.tests[BEST].gain = gain
