"""Cross-validation when only some rows have labels."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import BaseCrossValidator
from sklearn.utils import check_random_state

from fewlabel.core.errors import InputError
from fewlabel.core.params import Count, Seed, check_params
from fewlabel.core.table import labeled_rows


class SemiSupervisedKFold(BaseCrossValidator):
    """Folds of the labelled rows; the unlabelled rows join every training fold and are never tested.

    One target with classes (text or whole numbers) is spread evenly over the folds, however rare a class is.
    With fewer labels than `n_splits` there is one fold a label. `unlabeled` is a value that marks a missing label.

    >>> y = ["a", None, "b", "a", None, "b"]
    >>> [(len(train), len(test)) for train, test in SemiSupervisedKFold(2).split(y, y)]
    [(4, 2), (4, 2)]
    """

    def __init__(self, n_splits: Count = 5, *, unlabeled: Any = None, random_state: Seed = 0) -> None:
        self.n_splits = n_splits
        self.unlabeled = unlabeled
        self.random_state = random_state

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        """The number of folds that `split` gives."""
        return self.n_splits if y is None else min(self.n_splits, len(self._labels(y)))

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Yield the positions of the training rows and of the test rows of each fold."""
        check_params(self)
        if groups is not None:
            raise InputError("SemiSupervisedKFold does not take groups")
        labels = self._labels(y)
        n_folds = min(self.n_splits, len(labels))
        if n_folds < 2:
            raise InputError("cross-validation needs at least two folds and two labelled rows")
        labels = labels.iloc[check_random_state(self.random_state).permutation(len(labels))]
        order = labels.index.to_numpy()
        if labels.shape[1] == 1 and not any(isinstance(v, float) and v % 1 for v in labels.iloc[:, 0]):
            order = order[np.argsort(pd.factorize(labels.iloc[:, 0])[0], kind="stable")]
        for fold in range(n_folds):
            test = np.sort(order[fold::n_folds])
            yield np.setdiff1d(np.arange(np.shape(y)[0]), test), test

    def _labels(self, y: Any) -> pd.DataFrame:
        """The labelled rows of `y`, indexed by position."""
        if y is None:
            raise InputError("SemiSupervisedKFold needs y, to tell which rows are labelled")
        labels = pd.DataFrame(y).reset_index(drop=True)
        if not pd.isna(self.unlabeled):
            labels = labels.astype(object).mask(labels.isin([self.unlabeled]))
        return labels[labeled_rows(labels)]
