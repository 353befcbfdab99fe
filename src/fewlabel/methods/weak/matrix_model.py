"""Lets a label model that takes Snorkel's matrix of votes stand in for one of ours."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, clone

from fewlabel.core.errors import NotApplicable
from fewlabel.core.types.votes import ABSTAIN, MAX_CELLS, Votes
from fewlabel.core.typing import Estimator


class MatrixLabelModel(BaseEstimator):
    """Wrapper that gives `Votes` to an `estimator` with `fit(L)` and `predict_proba(L)`, as the `vote_matrix` L."""

    def __init__(self, estimator: Estimator) -> None:
        self.estimator = estimator

    def fit(self, votes: Votes) -> Self:
        """Fit a copy of the estimator."""
        self.classes_ = votes.classes
        self.estimator_ = clone(self.estimator, safe=False)
        self.estimator_.fit(vote_matrix(votes))
        return self

    def predict_proba(self, votes: Votes) -> np.ndarray:
        """Predict items × classes probabilities. The estimator may leave out the last classes if they have no vote."""
        L = vote_matrix(votes)
        probabilities = np.asarray(self.estimator_.predict_proba(L), float)

        n_classes = len(self.classes_)
        allowed_shapes = [(len(L), width) for width in range(L.max() + 1, n_classes + 1)]
        if probabilities.shape not in allowed_shapes:
            raise ValueError(f"its probabilities have the shape {probabilities.shape}, not {(len(L), n_classes)}")
        if not np.isfinite(probabilities[votes.covered]).all():
            raise ValueError("its probabilities are not finite for some items that have a vote")
        return np.pad(probabilities, [(0, 0), (0, n_classes - probabilities.shape[1])])


def vote_matrix(votes: Votes) -> np.ndarray:
    """Write votes as items × sources class codes, with −1 for no vote.

    A source that gave an item several labels votes for the one that it gave most often, and abstains if some tie.

    >>> vote_matrix(Votes.from_long(["x", "x", "y"], ["ann", "bo", "bo"], ["cat", "dog", "dog"])).tolist()
    [[0, 1], [-1, 1]]
    """
    n_items, n_sources = votes.shape
    if n_items * n_sources > MAX_CELLS:
        raise NotApplicable(f"{n_items:,} items × {n_sources:,} sources are past the limit of {MAX_CELLS:,} cells")

    entries = votes.matrix.tocoo()
    sources, codes = np.divmod(entries.col, len(votes.classes))
    # A cell is a pair of an item and a source. Each entry is one class's share of a cell's vote.
    cells, cell_of_entry = np.unique(entries.row.astype(np.int64) * n_sources + sources, return_inverse=True)
    largest_shares = np.zeros(len(cells))
    np.maximum.at(largest_shares, cell_of_entry, entries.data)
    is_largest = entries.data == largest_shares[cell_of_entry]
    n_largest = np.bincount(cell_of_entry[is_largest], minlength=len(cells))
    wins = is_largest & (n_largest[cell_of_entry] == 1)

    L = np.full(votes.shape, ABSTAIN, np.int64)
    L[entries.row[wins], sources[wins]] = codes[wins]
    return L
