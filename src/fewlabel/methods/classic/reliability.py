"""How far a regression forest's predictions can be trusted, and which are trusted enough to learn from."""

from typing import Literal

import numpy as np
from scipy import sparse
from scipy.stats import rankdata, ttest_ind_from_stats

Normalization = Literal["minmax", "rank", "standard"]
Aggregation = Literal["mean", "min", "max"]

ALPHA = 0.05


def proximity_errors(leaves: np.ndarray, voting: np.ndarray, labeled: np.ndarray, errors: np.ndarray) -> np.ndarray:
    """For each row and target, the mean of the labelled rows' `errors`, weighted by how often they share its leaf.

    `leaves` and `voting` are rows × trees: a row's leaf, and whether that tree counts for it. `errors` has a row for
    each position in `labeled`, NaN where unknown. A row is not its own neighbour, and with no other gets infinity.
    """
    rows = np.arange(len(leaves)).repeat(leaves.shape[1])
    columns = (leaves + np.arange(leaves.shape[1]) * (leaves.max() + 1)).ravel()
    members = sparse.csr_array((np.ones(len(rows)), (rows, columns)))[labeled]
    voters = sparse.csr_array((voting.ravel().astype(float), (rows, columns)))

    def total(values: np.ndarray) -> np.ndarray:
        totals = voters @ (members.T @ values)
        totals[labeled] -= voting[labeled].sum(axis=1, keepdims=True) * values
        return totals

    proximity = total(1.0 - np.isnan(errors))
    return np.divide(total(np.nan_to_num(errors)), proximity, out=np.full(proximity.shape, np.inf), where=proximity > 0)


def reliabilities(raw: np.ndarray, normalization: Normalization, aggregation: Aggregation) -> np.ndarray:
    """Turn rows × targets unreliabilities into one reliability in [0, 1] for each row. Infinity becomes 0."""
    scaled = np.zeros(raw.shape)
    for own, column in zip(scaled.T, raw.T, strict=True):
        finite = np.isfinite(column)
        own[finite] = _normalise(column[finite], normalization)
    return getattr(np, aggregation)(scaled, axis=1)


def _normalise(scores: np.ndarray, normalization: Normalization) -> np.ndarray:
    if not len(scores) or np.ptp(scores) == 0:
        return np.full(len(scores), 0.5)
    if normalization == "minmax":
        return 1 - (scores - scores.min()) / np.ptp(scores)
    if normalization == "rank":
        return 1 - (rankdata(scores) - 1) / (len(scores) - 1)
    return np.clip(0.5 - (scores - scores.mean()) / scores.std() / 8, 0, 1)


def automatic_threshold(reliability: np.ndarray, errors: np.ndarray) -> float:
    """The highest reliability such that the rows below it have errors unlike those of all rows; infinity if none.

    Errors are compared by Welch's two-sided t-test.
    """
    order = np.argsort(reliability, kind="stable")
    reliability, errors = reliability[order], errors[order]
    cuts = np.flatnonzero(np.diff(reliability) > 0) + 1
    cuts = cuts[cuts >= 2]
    if not len(cuts) or np.ptp(errors) == 0:
        return np.inf
    means = np.cumsum(errors)[cuts - 1] / cuts
    deviations = np.sqrt(np.maximum(np.cumsum(errors**2)[cuts - 1] - cuts * means**2, 0) / (cuts - 1))
    test = ttest_ind_from_stats(errors.mean(), errors.std(ddof=1), len(errors), means, deviations, cuts, False)
    significant = cuts[test.pvalue < ALPHA]
    return float(reliability[significant[-1]]) if len(significant) else np.inf
