"""The base of the methods that turn several base methods' scores of regulatory links into one."""

import warnings
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from fewlabel.core.errors import InputError, InputWarning
from fewlabel.core.learning.params import check_params
from fewlabel.core.types.genes import check_gene_links
from fewlabel.methods.networks.genes.pool import base_scores


class ScoreCombiner(BaseEstimator):
    """A subclass adds `_combine`. After `fit`, `scores_` is a Series indexed by (regulator, target)."""

    def fit(self, expression: Any, known_links: Any = None, *, regulators: Any = None, series: Any = None) -> Self:
        """Score links from expression levels, through the pool of base methods.

        Parameters
        ----------
        expression : DataFrame of shape (n_samples, n_genes)
            The levels, as `read_expression` gives them.
        known_links : DataFrame or list of pairs, default=None
            The (regulator, target) pairs that are known to be linked.
        regulators : list, default=None
            The genes that may be the source of a link; all by default.
        series : array-like of shape (n_samples,), default=None
            Each sample's time series, with the rows of one series in order of time. It adds lagged correlation.

        Returns
        -------
        Self
            The fitted model.
        """
        check_params(self)
        return self.fit_scores(base_scores(expression, regulators, series), known_links)

    def fit_scores(self, scores: pd.DataFrame, known_links: Any = None) -> Self:
        """Combine your own base methods.

        Parameters
        ----------
        scores : DataFrame of shape (n_pairs, n_methods)
            Indexed by (regulator, target), higher meaning more likely. A missing score counts as the method's lowest.
        known_links : DataFrame or list of pairs, default=None
            The (regulator, target) pairs that are known to be linked.

        Returns
        -------
        Self
            The fitted model.
        """
        check_params(self)
        if not isinstance(scores, pd.DataFrame) or scores.index.nlevels != 2:
            raise InputError("scores must be a DataFrame that is indexed by (regulator, target)")
        if scores.index.has_duplicates:
            raise InputError(f"scores lists the link {scores.index[scores.index.duplicated()][0]} twice")
        if len(texts := scores.select_dtypes(exclude=["number", "bool"]).columns):
            raise InputError(f"the scores of {texts[0]!r} are not numbers")
        ranks = _scaled_ranks(scores)
        self.methods_ = list(ranks.columns)
        is_known = _mark(scores.index, known_links)
        self.known_ = pd.Series(is_known, index=scores.index, name="known")
        self.scores_ = pd.Series(self._combine(ranks.to_numpy(), is_known), index=scores.index, name="score")
        return self

    def _combine(self, ranks: np.ndarray, is_known: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def new_links(self, n: int | None = None) -> pd.DataFrame:
        """The `n` best links that were not known: `regulator`, `target` and `score`, the best first."""
        check_is_fitted(self)
        new = self.scores_[~self.known_].sort_values(ascending=False, kind="stable")[:n]
        return new.rename_axis(["regulator", "target"]).reset_index()


def _scaled_ranks(scores: pd.DataFrame) -> pd.DataFrame:
    """Each column that varies as ranks in [0, 1], with ties at their mean."""
    ranks, names = np.empty(scores.shape[::-1]), list[Any]()
    for name, column in scores.items():
        values = column.to_numpy(float, na_value=-np.inf)
        # Most methods give most links their lowest score, and those need no sorting.
        if len(above := np.flatnonzero(values > values.min(initial=np.inf))):
            order, n_lowest = above[values[above].argsort()], len(values) - len(above)
            ordered = values[order]
            bounds = np.flatnonzero(np.r_[True, ordered[1:] != ordered[:-1], True])
            own = ranks[len(names)]
            own[:] = (n_lowest - 1) / 2
            own[order] = (n_lowest + (bounds[:-1] + bounds[1:] - 1) / 2).repeat(np.diff(bounds))
            own /= len(values) - 1
            names.append(name)
    if not names:
        raise InputError("no base method tells any two links apart")
    return pd.DataFrame(ranks[: len(names)].T, columns=names, copy=False)


def _mark(pairs: pd.MultiIndex, known_links: Any) -> np.ndarray:
    if known_links is None:
        return np.zeros(len(pairs), bool)
    links = check_gene_links("known_links", known_links, pairs.levels[0].union(pairs.levels[1], sort=False))
    found = pairs.get_indexer(pd.MultiIndex.from_frame(links))
    if (other := found < 0).any():
        row = links.iloc[other.argmax()]
        doubt = f"known_links, row {row.name}: {tuple(row)} is no candidate; is its source a regulator?"
        if other.all():
            raise InputError(doubt)
        warnings.warn(f"{doubt} {other.sum():,} such of {len(links):,} are left out", InputWarning, stacklevel=3)
    return np.isin(np.arange(len(pairs)), found)
