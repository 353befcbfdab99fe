"""Compute features for all rows of a table at once, from the far end of a path back to its start.

Every value is a float: a category is its code and a row its position. NaN is missing, and ±∞ stands for an empty
group. An aggregate skips all three. The values of empty groups are those of Re3py.
"""

from functools import lru_cache

import numpy as np
from scipy import sparse

from fewlabel.core.types.database import Database
from fewlabel.methods.relational.features import Feature
from fewlabel.methods.relational.paths import Hop, Path

# A sum or a mean keeps this many digits. Later ones depend on the order of its terms.
SIGNIFICANT_DIGITS = 12
# The largest power of ten that a float holds exactly.
_MAX_EXACT_POWER = 22


class FeatureCalculator:
    """Computes features of one database through `values`. It caches its latest results, which similar ones share."""

    def __init__(self, database: Database) -> None:
        self.database = database
        self.values = lru_cache(16)(self._compute)
        self.categories = lru_cache(None)(database.categories)
        self._pairs = lru_cache(8)(lambda hop: Hop.pairs(hop, database))
        self._walks = lru_cache(1)(self._join)

    def _compute(self, feature: Feature) -> np.ndarray:
        """The feature's value for each row of its table."""
        if not feature.path:
            return self._column_values(feature)

        # Pair each row with the rows that it reaches, and compute the rest of the feature on those.
        if feature.is_flat:
            starts, ends = self._walks(feature.path)
            inner = Feature(feature.end, column=feature.column, nominal=feature.nominal)
        else:
            starts, ends = self._pairs(feature.path[0])
            inner = feature.inner
        reached_values = self.values(inner)[ends]

        n_rows = self.database.n_rows(feature.table)
        if feature.is_flat or feature.path[0].many:
            return aggregate(feature.aggregates[0], starts, reached_values, n_rows)
        looked_up = np.full(n_rows, np.nan)
        looked_up[starts] = reached_values
        return looked_up

    def _column_values(self, feature: Feature) -> np.ndarray:
        """The values of a feature without a path: a column of its table, or the rows' positions."""
        if feature.column is None:
            return np.arange(self.database.n_rows(feature.table), dtype=float)
        if not feature.nominal:
            return self.database.numbers(feature.table, feature.column)

        column = self.categories(feature.table, feature.column)
        is_counted = column.codes >= 0 if feature.value is None else column == feature.value
        return np.where(is_counted, column.codes, np.nan)

    def _join(self, path: Path) -> tuple[np.ndarray, np.ndarray]:
        """The first and the last row of each walk (a chain of linked rows) along the path: a join of its tables."""
        n_rows = self.database.n_rows
        walk_counts = sparse.eye_array(n_rows(path[0].start), dtype=int, format="csr")
        for hop in path:
            starts, ends = self._pairs(hop)
            shape = (n_rows(hop.start), n_rows(hop.end))
            walk_counts = walk_counts @ sparse.csr_array((np.ones(len(starts), int), (starts, ends)), shape=shape)

        pairs = walk_counts.tocoo()
        return np.repeat(pairs.row.astype(int), pairs.data), np.repeat(pairs.col, pairs.data)


def aggregate(name: str, groups: np.ndarray, values: np.ndarray, n_groups: int) -> np.ndarray:
    """Aggregate the finite values of each group, by "count", "min", "max", "sum", "mean", "distinct" or "mode".

    An empty group has count, distinct and sum 0, max −∞, and min, mean and mode +∞. A tied mode is the lowest code.

    >>> aggregate("mean", np.array([0, 0, 0, 2]), np.array([1, 4, np.nan, 7]), 3).tolist()
    [2.5, inf, 7.0]
    """
    is_finite = np.isfinite(values)
    if not is_finite.all():
        groups = groups[is_finite]
        values = values[is_finite]

    if name == "count":
        return np.bincount(groups, minlength=n_groups).astype(float)

    if name == "min":
        minima = np.full(n_groups, np.inf)
        np.minimum.at(minima, groups, values)
        return minima

    if name == "max":
        maxima = np.full(n_groups, -np.inf)
        np.maximum.at(maxima, groups, values)
        return maxima

    if name in ("sum", "mean"):
        divisors = np.bincount(groups, minlength=n_groups) if name == "mean" else np.ones(n_groups)
        results = np.bincount(groups, values, n_groups) / np.maximum(divisors, 1)
        magnitudes = np.bincount(groups, abs(values), n_groups) / np.maximum(divisors, 1)
        return np.where(divisors > 0, _round_to_significant(results, magnitudes), np.inf)

    # The other two start from each distinct pair of a group and a code.
    n_codes = int(values.max(initial=0)) + 1
    pairs, counts = np.unique(groups * n_codes + values.astype(int), return_counts=True)
    groups, codes = np.divmod(pairs, n_codes)
    if name == "distinct":
        return aggregate("count", groups, codes, n_groups)
    is_commonest = counts == aggregate("max", groups, counts.astype(float), n_groups)[groups]
    return aggregate("min", groups[is_commonest], codes[is_commonest].astype(float), n_groups)


def _round_to_significant(values: np.ndarray, magnitudes: np.ndarray) -> np.ndarray:
    """Round each value to `SIGNIFICANT_DIGITS` of its terms' magnitude. Else a tree would tell 0.1 + 0.2 from 0.3."""
    exponents = np.ceil(np.log10(magnitudes, out=np.zeros(len(magnitudes)), where=magnitudes > 0))
    decimals = SIGNIFICANT_DIGITS - exponents
    can_round = (decimals >= 0) & (decimals <= _MAX_EXACT_POWER)
    scale = 10.0 ** np.where(can_round, decimals, 0)
    return np.where(can_round, np.round(values * scale) / scale + 0.0, values)  # Adding zero turns −0 into 0.
