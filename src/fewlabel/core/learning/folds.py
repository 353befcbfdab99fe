"""Cross-validation when only some rows have labels."""

import heapq
from collections.abc import Iterator
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from sklearn.model_selection import BaseCrossValidator
from sklearn.utils import check_random_state

from fewlabel.core.errors import InputError
from fewlabel.core.learning.inputs import aligned, indexable
from fewlabel.core.learning.labels import read_labels
from fewlabel.core.learning.params import Count, Seed, check_params


class SemiSupervisedKFold(BaseCrossValidator):
    """Cross-validation over the labelled rows; the unlabelled rows join every training fold and are never tested.

    One target with classes (text or whole numbers) is stratified, however rare a class is. Give it as `cv` to
    scikit-learn's `cross_val_score`, or to `GridSearchCV` to tune hyperparameters.

    Parameters
    ----------
    n_splits : int, default=5
        The number of folds. With fewer labels there is one fold a label.
    unlabeled : scalar, default=None
        A value of `y` that marks an unlabelled row, besides NaN and None, such as −1.
    random_state : int, RandomState or None, default=0
        The seed.

    Examples
    --------
    >>> y = ["a", None, "b", "a", None, "b"]
    >>> [(len(train), len(test)) for train, test in SemiSupervisedKFold(2).split(y, y)]
    [(4, 2), (4, 2)]
    >>> sorted(test.tolist() for _, test in SemiSupervisedKFold(2).split(y, y, groups=[1, 1, 1, 2, 2, 2]))
    [[0, 2], [3, 5]]
    """

    # Lets scikit-learn's metadata routing pass `groups` on.
    __metadata_request__split: ClassVar = {"groups": True}

    def __init__(self, n_splits: Count = 5, *, unlabeled: Any = None, random_state: Seed = 0) -> None:
        self.n_splits = n_splits
        self.unlabeled = unlabeled
        self.random_state = random_state

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        """The number of folds that `split` gives."""
        if y is None:
            return self.n_splits
        return min(self.n_splits, len(np.unique(check_groups(groups, indexable(y).shape[0])[self._labels(y).index])))

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Yield the positions of the training rows and of the test rows of each fold.

        Parameters
        ----------
        X : array-like of shape (n_rows, n_features)
            The labelled and the unlabelled rows.
        y : array-like of shape (n_rows,) or (n_rows, n_targets), default=None
            The targets, missing where unknown. They must be given.
        groups : array-like of shape (n_rows,), default=None
            The labelled rows of a group share a fold, and a row with a missing value is a group of its own. Unlabelled
            rows train in every fold, whatever their group, as they have no label to give away.

        Yields
        ------
        train : ndarray of shape (n_train,)
            All rows but the fold's test rows.
        test : ndarray of shape (n_test,)
            The fold's labelled rows.
        """
        check_params(self)
        y, groups = aligned(y, X, "y"), aligned(groups, X, "groups")
        labels, n_rows = self._labels(y), indexable(y).shape[0]
        labels = labels.iloc[check_random_state(self.random_state).permutation(len(labels))]
        rows, strata = labels.index.to_numpy(), np.zeros(len(labels), int)
        members, names = pd.factorize(check_groups(groups, n_rows)[rows])
        n_folds = min(self.n_splits, len(names))
        if n_folds < 2:
            what = "labelled rows" if groups is None else "groups with a label"
            raise InputError(f"cross-validation needs at least two folds and two {what}")
        if labels.shape[1] == 1 and not any(isinstance(v, float) and v % 1 for v in labels.iloc[:, 0]):
            strata = pd.factorize(labels.iloc[:, 0])[0]
        folds = _deal(members, strata, n_folds)
        for fold in range(n_folds):
            test = np.sort(rows[folds == fold])
            yield np.setdiff1d(np.arange(n_rows), test), test

    def _labels(self, y: Any) -> pd.DataFrame:
        """The labelled rows of `y`, indexed by position."""
        if y is None:
            raise InputError("SemiSupervisedKFold needs y, to tell which rows are labelled")
        labels = read_labels(y, self.unlabeled)
        return pd.DataFrame(labels.cells)[labels.labeled]


def check_groups(groups: Any, n_rows: int) -> np.ndarray:
    """Number the groups from 0. A row without a group gets a number of its own."""
    if groups is None:
        return np.arange(n_rows)
    names = np.asarray(indexable(groups), dtype=object)
    if names.shape != (n_rows,):
        raise InputError(f"groups needs one value for each of the {n_rows} rows, and has the shape {names.shape}")
    codes = pd.factorize(names)[0]
    return np.where(codes < 0, codes.max() + np.cumsum(codes < 0), codes)


def _deal(members: np.ndarray, strata: np.ndarray, n_folds: int) -> np.ndarray:
    """Each row's fold. Groups go to the smallest fold in turn: the large ones first, and equal ones class by class."""
    _, first, sizes = np.unique(members, return_index=True, return_counts=True)
    folds, heap = np.empty(len(sizes), int), [(0, fold) for fold in range(n_folds)]
    for group in np.lexsort((strata[first], -sizes)).tolist():
        size, folds[group] = heap[0]
        heapq.heapreplace(heap, (size + int(sizes[group]), heap[0][1]))
    return folds[members]
