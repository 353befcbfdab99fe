"""The two-sample test: whether two sets of rows look like draws from one population.

It is a permutation test, so it holds its level for any columns, provided that no step treated the sides differently.
Three statistics each look for one kind of difference, and the test takes the sum of their squared z-scores.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse, stats
from sklearn.metrics.pairwise import euclidean_distances

from fewlabel.automatic import defaults, limits
from fewlabel.automatic.features.catalogue import TableFeatures
from fewlabel.automatic.folds import one_of_each
from fewlabel.automatic.records import Difference, Sign
from fewlabel.columns.features import Columns
from fewlabel.core.typing import Matrix

# Values that differ by less are tied.
DECIMALS = 9
ROUNDING = 10.0**-DECIMALS


@dataclass(frozen=True)
class Statistic:
    """A test statistic: its `values` for each draw of the first side, and what a low and a high value mean.

    The first draw is the true one.
    """

    values: np.ndarray
    if_low: Sign
    if_high: Sign

    def z_scores(self, allow_even: bool) -> np.ndarray:
        """The standardised values. With `allow_even`, those that mean "too even" count as 0."""
        z_scores = (self.values - self.values.mean()) / (self.values.std() + ROUNDING)
        if allow_even and self.if_low == "too_even":
            return np.maximum(z_scores, 0)
        if allow_even and self.if_high == "too_even":
            return np.minimum(z_scores, 0)
        return z_scores


class Permutations:
    """The pooled checked `values` of both sides, and draws of the first side from them.

    `draws` has the positions of each draw's rows, and the first draw is the true one, of the first `n_first` rows.
    """

    def __init__(self, values: Matrix, columns: Columns, n_first: int, seed: int) -> None:
        self.values = values
        self.columns = columns
        n_rows = values.shape[0]

        # The rows are scaled by both sides together, which favours neither.
        self.table = TableFeatures(values, columns, np.arange(n_rows), np.arange(0), graph=None)

        orders = np.tile(np.arange(n_rows), (defaults.N_PERMUTATIONS + 1, 1))
        self.draws = np.random.default_rng(seed).permuted(orders, axis=1)[:, :n_first]
        self.draws[0] = np.arange(n_first)
        # A product with these weights gives the first side's mean less the second's.
        self.contrasts = np.full((len(self.draws), n_rows), -1 / (n_rows - n_first))
        np.put_along_axis(self.contrasts, self.draws, 1 / n_first, axis=1)

    @cached_property
    def distances(self) -> np.ndarray:
        """The distances between all rows."""
        return euclidean_distances(self.table.labeled.encoded(self.table.widest))

    @cached_property
    def column_gaps(self) -> tuple[np.ndarray, np.ndarray]:
        """Draws × features: how far the sides' means differ, in the feature's spread; and each one's checked column.

        A plain column gives features for its level, its spread, its largest values and its gaps.
        """
        n_plain = self.columns.n_plain
        features = [np.zeros((self.values.shape[0], 0))]
        origins = [np.zeros(0, int)]
        if n_plain:
            ranges = self.table.ranges
            ranks = _ranks(np.asarray(self.table.labeled.encoded(ranges)))
            features += [ranks, _ranks(np.abs(ranks - 0.5))]
            origins += [ranges.origins, ranges.origins]
        if isinstance(self.values, np.ndarray):
            # Ranks miss another unit in a column of mostly zeros. A category that is new counts as a gap.
            measured = np.concatenate([self.columns.numeric, np.arange(n_plain, self.values.shape[1])])
            if self.columns.coding.word_counts:
                measured = np.intersect1d(measured, np.concatenate([origins[-1], measured[measured >= n_plain]]))
            with_gaps = np.flatnonzero(np.isnan(self.values).any(axis=0))
            features += [_scale_and_centre(self.values[:, measured]), np.isnan(self.values[:, with_gaps])]
            origins += [measured, with_gaps]

        pooled = np.hstack(features)
        spreads = pooled.std(axis=0)
        gaps = np.abs(self.contrasts @ pooled) / np.where(spreads > ROUNDING, spreads, np.inf)
        return gaps, np.concatenate(origins)


def independent_sample(groups: np.ndarray, n_rows: int, seed: int) -> np.ndarray:
    """The positions of up to `n_rows` rows in random order, no two of which share a group."""
    order = np.random.default_rng(seed).permutation(len(groups))
    return order[one_of_each(groups[order])[:n_rows]]


def two_sample_test(
    first: Matrix, second: Matrix, columns: Columns, seed: int = 0, allow_even: bool = False
) -> Difference:
    """Compare two sets of checked, independent rows.

    With `allow_even`, sides that are more alike than random draws, as a table and its copy are, do not differ.
    The columns that are named differ more than any column does by chance (Westfall and Young, 1993).
    """
    permutations = Permutations(stack_rows(first, second), columns, first.shape[0], seed)

    found = [statistic for compute in STATISTICS.values() if (statistic := compute(permutations)) is not None]
    z_scores = np.array([statistic.z_scores(allow_even) for statistic in found])
    totals = np.square(z_scores).sum(axis=0)
    p_value = float(np.mean(totals >= totals[0] - ROUNDING))

    clearest = np.abs(z_scores[:, 0]).argmax()
    sign = found[clearest].if_high if z_scores[clearest, 0] > 0 else found[clearest].if_low

    gaps, origins = permutations.column_gaps
    by_chance = np.quantile(gaps.max(axis=1), 1 - defaults.ALPHA, method="higher")
    by_gap = origins[np.argsort(-gaps[0], kind="stable")]
    differing = by_gap[: np.sum(gaps[0] > by_chance + ROUNDING)]
    measured = differing[np.isin(differing, columns.numeric)]
    return Difference(p_value, sign, columns.names[by_gap[0]], _names(columns, differing), _names(columns, measured))


def stack_rows(first: Matrix, second: Matrix) -> Matrix:
    """One set of rows above another. The result is sparse if either is."""
    if isinstance(first, np.ndarray) and isinstance(second, np.ndarray):
        return np.vstack([first, second])
    return sparse.vstack([sparse.csr_array(first), sparse.csr_array(second)], "csr")


def _largest_column_gap(permutations: Permutations) -> Statistic:
    """The largest gap between the sides' means of any feature. It sees a selection by one column, or another unit."""
    return Statistic(permutations.column_gaps[0].max(axis=1), "too_even", "column")


def _discrepancy(permutations: Permutations) -> Statistic:
    """The maximum mean discrepancy (Gretton and others, 2012), which sees a region that one side lacks or favours."""
    width = defaults.DISCREPANCY_WIDTH * (permutations.distances.mean() or 1)
    kernel = np.exp(-np.square(permutations.distances / width))
    squared = np.einsum("ij,ij->i", permutations.contrasts @ kernel, permutations.contrasts)
    return Statistic(np.log(np.abs(squared) + ROUNDING), "too_even", "regions")


def _spacing(permutations: Permutations) -> Statistic | None:
    """The mean distance from a row of the first side to its nearest other. It sees rows picked to be diverse."""
    draws = permutations.draws[:, : limits.MAX_SPACED_ROWS]
    if draws.shape[1] < 2:
        return None
    distances = permutations.distances.copy()
    np.fill_diagonal(distances, np.inf)
    spacing = [distances[rows[:, None], rows].min(axis=1).mean() for rows in draws]
    return Statistic(np.array(spacing), "clustered", "too_even")


# benchmarks/accuracy/auto_ablation.py shows the case that needs each one.
STATISTICS: dict[str, Callable[[Permutations], Statistic | None]] = {
    "largest column gap": _largest_column_gap,
    "discrepancy": _discrepancy,
    "spacing": _spacing,
}


def _ranks(columns: np.ndarray) -> np.ndarray:
    """Each value's share of smaller ones in its column, counting ties as half."""
    return (stats.rankdata(columns.round(DECIMALS), axis=0) - 0.5) / len(columns)


def _scale_and_centre(numbers: np.ndarray) -> np.ndarray:
    """Columns scaled to at most 1 in size and centred, with 0 for a gap."""
    sizes = np.fmax.reduce(np.abs(numbers), initial=0)
    scaled = numbers / np.where(sizes > 0, sizes, 1)
    means = np.nansum(scaled, axis=0) / np.maximum((~np.isnan(scaled)).sum(axis=0), 1)
    return np.nan_to_num(scaled - means)


def _names(columns: Columns, features: np.ndarray) -> tuple[str, ...]:
    return tuple(dict.fromkeys(columns.names[feature] for feature in features))
