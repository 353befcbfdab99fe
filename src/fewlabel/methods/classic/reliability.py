"""The reliability of a regression forest's predictions, and the threshold from which self-training learns from them.

The measures follow Levatić, Ceci, Kocev and Džeroski (2017). Each target's *unreliability*, a variance or an error, is
scaled to a reliability r in [0, 1], and the targets' r are then aggregated.
"""

from typing import Literal

import numpy as np
from scipy import sparse
from scipy.stats import rankdata, ttest_ind_from_stats

Normalization = Literal["minmax", "rank", "standard"]
Aggregation = Literal["mean", "min", "max"]

# The significance level of the t-test that finds the automatic threshold.
ALPHA = 0.05
# The "standard" normalization maps this many standard deviations, centred on the mean, to [0, 1].
STANDARD_RANGE = 8


def proximity_errors(leaves: np.ndarray, voting: np.ndarray, labeled: np.ndarray, errors: np.ndarray) -> np.ndarray:
    """For each row and target, the mean of the labelled rows' `errors`, weighted by how often they share its leaf.

    `leaves` and `voting` are rows × trees: a row's leaf, and whether that tree counts for it. `errors` has a row for
    each position in `labeled`, NaN where unknown. A row is not its own neighbour, and with no other gets infinity.
    """
    # Two matrices of rows × the leaves of all trees.
    n_rows, n_trees = leaves.shape
    rows = np.arange(n_rows).repeat(n_trees)
    columns = (leaves + np.arange(n_trees) * (leaves.max() + 1)).ravel()
    labeled_in_leaf = sparse.csr_array((np.ones(len(rows)), (rows, columns)))[labeled]
    voting_in_leaf = sparse.csr_array((voting.ravel().astype(float), (rows, columns)))

    def sum_over_neighbors(values: np.ndarray) -> np.ndarray:
        """Sum the labelled rows' values over the leaves that they share with each other row."""
        totals = voting_in_leaf @ (labeled_in_leaf.T @ values)
        totals[labeled] -= voting[labeled].sum(axis=1, keepdims=True) * values
        return totals

    proximity = sum_over_neighbors((~np.isnan(errors)).astype(float))
    total_error = sum_over_neighbors(np.nan_to_num(errors))
    return np.divide(total_error, proximity, out=np.full(proximity.shape, np.inf), where=proximity > 0)


def reliabilities(unreliabilities: np.ndarray, normalization: Normalization, aggregation: Aggregation) -> np.ndarray:
    """Turn rows × targets unreliabilities into one reliability in [0, 1] for each row. Infinity becomes 0."""
    by_target = np.zeros(unreliabilities.shape)
    for target, column in enumerate(unreliabilities.T):
        is_finite = np.isfinite(column)
        by_target[is_finite, target] = _normalise(column[is_finite], normalization)
    return getattr(np, aggregation)(by_target, axis=1)


def _normalise(values: np.ndarray, normalization: Normalization) -> np.ndarray:
    """Map one target's unreliabilities to [0, 1], where 1 is the most reliable. If all are equal, they get 0.5."""
    if not len(values) or np.ptp(values) == 0:
        return np.full(len(values), 0.5)
    if normalization == "minmax":
        return 1 - (values - values.min()) / np.ptp(values)
    if normalization == "rank":
        return 1 - (rankdata(values) - 1) / (len(values) - 1)
    return np.clip(0.5 - (values - values.mean()) / values.std() / STANDARD_RANGE, 0, 1)


def automatic_threshold(reliability: np.ndarray, errors: np.ndarray) -> float:
    """The highest reliability such that the rows below it have errors unlike those of all rows; infinity if none.

    Errors are compared by Welch's two-sided t-test.
    """
    order = np.argsort(reliability, kind="stable")
    reliability = reliability[order]
    errors = errors[order]

    # A cut is the number of rows below a threshold. A standard deviation needs two.
    cuts = np.flatnonzero(np.diff(reliability) > 0) + 1
    cuts = cuts[cuts >= 2]
    if not len(cuts) or np.ptp(errors) == 0:
        return np.inf

    means = np.cumsum(errors)[cuts - 1] / cuts
    sums_of_squares = np.maximum(np.cumsum(errors**2)[cuts - 1] - cuts * means**2, 0)
    deviations = np.sqrt(sums_of_squares / (cuts - 1))
    test = ttest_ind_from_stats(
        errors.mean(), errors.std(ddof=1), len(errors), means, deviations, cuts, equal_var=False
    )

    significant = cuts[test.pvalue < ALPHA]
    return float(reliability[significant[-1]]) if len(significant) else np.inf
