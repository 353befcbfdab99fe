"""Compute features for all rows of a table at once, from the far end of a path back to its start.

Every value is a float: a category is its code and a row its position. NaN is missing, and ±∞ stands for an empty
group. An aggregate skips all three.
"""

from functools import lru_cache

import numpy as np
from scipy import sparse

from fewlabel.core.types.database import Database
from fewlabel.methods.relational.features import Feature
from fewlabel.methods.relational.paths import Hop, Path

DIGITS = 12  # that a sum or a mean keeps


class Calculator:
    """Gives the `values` of features. It keeps its latest results, which neighbouring features share."""

    def __init__(self, database: Database) -> None:
        self.database = database
        self.values = lru_cache(16)(self._values)
        self.categories = lru_cache(None)(database.categories)
        self._pairs = lru_cache(8)(lambda hop: Hop.pairs(hop, database))
        self._walks = lru_cache(1)(self._all_walks)

    def _values(self, feature: Feature) -> np.ndarray:
        """The feature's value for each row of its table."""
        if not feature.path:
            return self._own_values(feature)
        if feature.is_flat:
            starts, ends = self._walks(feature.path)
            inner = Feature(feature.end, column=feature.column, nominal=feature.nominal)
        else:
            (starts, ends), inner = self._pairs(feature.path[0]), feature.inner
        found, n_rows = self.values(inner)[ends], self.database.n_rows(feature.table)
        if feature.is_flat or feature.path[0].many:
            return aggregate(feature.aggregates[0], starts, found, n_rows)
        looked_up = np.full(n_rows, np.nan)
        looked_up[starts] = found
        return looked_up

    def _own_values(self, feature: Feature) -> np.ndarray:
        if feature.column is None:
            return np.arange(self.database.n_rows(feature.table), dtype=float)
        if not feature.nominal:
            return self.database.numbers(feature.table, feature.column)
        column = self.categories(feature.table, feature.column)
        return np.where(column.codes >= 0 if feature.value is None else column == feature.value, column.codes, np.nan)

    def _all_walks(self, path: Path) -> tuple[np.ndarray, np.ndarray]:
        """The first and the last row of each walk along the path: a join of its tables."""
        n_rows = self.database.n_rows
        walks = sparse.eye_array(n_rows(path[0].start), dtype=int, format="csr")
        for hop in path:
            starts, ends = self._pairs(hop)
            shape = n_rows(hop.start), n_rows(hop.end)
            walks = walks @ sparse.csr_array((np.ones(len(starts), int), (starts, ends)), shape=shape)
        walks = walks.tocoo()
        return np.repeat(walks.row.astype(int), walks.data), np.repeat(walks.col, walks.data)


def aggregate(name: str, groups: np.ndarray, values: np.ndarray, n_groups: int) -> np.ndarray:
    """Aggregate the finite values of each group.

    An empty group has count, distinct and sum 0, max −∞, and min, mean and mode +∞. A tied mode is the lowest code.

    >>> aggregate("mean", np.array([0, 0, 0, 2]), np.array([1, 4, np.nan, 7]), 3).tolist()
    [2.5, inf, 7.0]
    """
    if not (finite := np.isfinite(values)).all():
        groups, values = groups[finite], values[finite]
    if name == "count":
        return np.bincount(groups, minlength=n_groups).astype(float)
    if name in ("min", "max"):
        extremes = np.full(n_groups, np.inf if name == "min" else -np.inf)
        (np.minimum if name == "min" else np.maximum).at(extremes, groups, values)
        return extremes
    if name in ("sum", "mean"):
        counts = np.bincount(groups, minlength=n_groups) if name == "mean" else np.ones(n_groups)
        total, size = (np.bincount(groups, terms, n_groups) / np.maximum(counts, 1) for terms in (values, abs(values)))
        return np.where(counts > 0, _rounded(total, size), np.inf)
    n_codes = int(values.max(initial=0)) + 1
    pairs, counts = np.unique(groups * n_codes + values.astype(int), return_counts=True)
    groups, codes = np.divmod(pairs, n_codes)
    if name == "distinct":
        return aggregate("count", groups, codes, n_groups)
    commonest = counts == aggregate("max", groups, counts.astype(float), n_groups)[groups]
    return aggregate("min", groups[commonest], codes[commonest].astype(float), n_groups)


def _rounded(totals: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Drop the digits that depend on the order of the terms, or a tree would tell 0.1 + 0.2 from 0.3."""
    decimals = DIGITS - np.ceil(np.log10(sizes, out=np.zeros(len(sizes)), where=sizes > 0))
    exact = (decimals >= 0) & (decimals <= 22)  # the powers of ten that a float holds
    scale = 10.0 ** np.where(exact, decimals, 0)
    return np.where(exact, np.round(totals * scale) / scale + 0.0, totals)
