"""Base class of the methods that combine several base methods' scores of regulatory links into one."""

import warnings
from typing import Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from fewlabel.core.errors import InputError, InputWarning
from fewlabel.core.learning.params import check_params
from fewlabel.core.types.genes import check_gene_links
from fewlabel.core.typing import ArrayLike, MatrixLike
from fewlabel.methods.networks.genes.pool import base_scores


class ScoreCombiner(BaseEstimator):
    """Base class of `Genere` and its baselines, which implement `_combine`.

    After `fit`, `scores_` is a Series indexed by (regulator, target).
    """

    def fit(
        self,
        expression: MatrixLike,
        known_links: MatrixLike = None,
        *,
        regulators: ArrayLike = None,
        series: ArrayLike = None,
    ) -> Self:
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

    def fit_scores(self, scores: pd.DataFrame, known_links: MatrixLike = None) -> Self:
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
        _check_scores(scores)
        ranks = _scaled_ranks(scores)
        self.methods_ = list(ranks.columns)

        is_known = _mark_known_links(scores.index, known_links)
        self.known_ = pd.Series(is_known, index=scores.index, name="known")

        combined = self._combine(ranks.to_numpy(), is_known)
        self.scores_ = pd.Series(combined, index=scores.index, name="score")
        return self

    def _combine(self, ranks: np.ndarray, is_known: np.ndarray) -> np.ndarray:
        """Return one score for each link, from `ranks`: links × base methods, from 0 (worst) to 1 (best)."""
        raise NotImplementedError

    def new_links(self, n: int | None = None) -> pd.DataFrame:
        """The `n` best links that were not known: `regulator`, `target` and `score`, the best first."""
        check_is_fitted(self)
        new = self.scores_[~self.known_].sort_values(ascending=False, kind="stable")[:n]
        return new.rename_axis(["regulator", "target"]).reset_index()


def _check_scores(scores: pd.DataFrame) -> None:
    """Raise `InputError` unless `scores` holds numbers, in one row for each (regulator, target)."""
    if not isinstance(scores, pd.DataFrame) or scores.index.nlevels != 2:
        raise InputError("scores must be a DataFrame that is indexed by (regulator, target)")
    if scores.index.has_duplicates:
        raise InputError(f"scores lists the link {scores.index[scores.index.duplicated()][0]} twice")
    non_numeric = scores.select_dtypes(exclude=["number", "bool"]).columns
    if len(non_numeric):
        raise InputError(f"the scores of {non_numeric[0]!r} are not numbers")


def _scaled_ranks(scores: pd.DataFrame) -> pd.DataFrame:
    """Turn each column into ranks in [0, 1], with ties at their mean rank. Constant columns are dropped.

    A missing score counts as the lowest. Scores in which every column is constant are refused.
    """
    n_links, n_methods = scores.shape
    ranks = np.empty((n_methods, n_links))
    names: list[object] = []
    for name, column in scores.items():
        values = column.to_numpy(float, na_value=-np.inf)
        # Most methods give most links their lowest score, and those need no sorting.
        above_lowest = np.flatnonzero(values > values.min(initial=np.inf))
        if not len(above_lowest):
            continue
        n_lowest = n_links - len(above_lowest)

        order = above_lowest[values[above_lowest].argsort()]
        ordered = values[order]
        tie_bounds = np.flatnonzero(np.r_[True, ordered[1:] != ordered[:-1], True])
        tie_ranks = n_lowest + (tie_bounds[:-1] + tie_bounds[1:] - 1) / 2

        method_ranks = ranks[len(names)]
        method_ranks[:] = (n_lowest - 1) / 2
        method_ranks[order] = tie_ranks.repeat(np.diff(tie_bounds))
        method_ranks /= n_links - 1
        names.append(name)

    if not names:
        raise InputError("no base method tells any two links apart")
    return pd.DataFrame(ranks[: len(names)].T, columns=names, copy=False)


def _mark_known_links(candidates: pd.MultiIndex, known_links: MatrixLike) -> np.ndarray:
    """Return a mask of the candidate links that are known.

    Warn of known links that are not candidates, and refuse them if none is one.
    """
    if known_links is None:
        return np.zeros(len(candidates), bool)

    genes = candidates.levels[0].union(candidates.levels[1], sort=False)
    links = check_gene_links("known_links", known_links, genes)
    positions = candidates.get_indexer(pd.MultiIndex.from_frame(links))

    is_left_out = positions < 0
    if is_left_out.any():
        row = links.iloc[is_left_out.argmax()]
        problem = f"known_links, row {row.name}: {tuple(row)} is no candidate; is its source a regulator?"
        if is_left_out.all():
            raise InputError(problem)
        message = f"{problem} {is_left_out.sum():,} such of {len(links):,} are left out"
        warnings.warn(message, InputWarning, stacklevel=3)
    return np.isin(np.arange(len(candidates)), positions)
