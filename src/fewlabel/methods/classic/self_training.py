"""Self-training around any classifier."""

import math
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from sklearn.utils import _safe_indexing as take

from fewlabel.core.learning.params import Count, Fraction, Seed
from fewlabel.methods.classic.wrapper import Wrapper


class SelfTrainingClassifier(Wrapper):
    """Self-training, or pseudo-labelling, around any classifier.

    Train on the labelled rows L, predict the others, add the most confident to L with their predictions, repeat.
    Confidence is the classifier's probability, or else a softmax of its decision function. With neither `threshold` nor
    `k_best`, a round adds a tenth of the unlabelled rows.

    Parameters
    ----------
    estimator : classifier, default=None
        Any classifier or pipeline, which gets `X` as it came. By default logistic regression on standardised columns.
    threshold : float, default=None
        A round adds only rows of at least this confidence.
    k_best : int, default=None
        The most rows that a round adds.
    keep_proportions : bool or "predicted", default="predicted"
        Gives each class a quota, lest the easiest crowd out the others: by its share of all rows as the first fit
        predicts them ("predicted"), or of the given labels (True), which must then be a fair sample. False is the
        textbook's form, with none.
    max_iter : int or None, default=10
        The most rounds.
    unlabeled : scalar, default=None
        A value of `y` that marks an unlabelled row, besides NaN and None, such as −1.
    random_state : int, RandomState or None, default=None
        Seeds the parts of `estimator` that have no seed of their own.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The classes, in the order of the probabilities.
    transduction_ : ndarray of shape (n_rows,)
        The class of each training row.
    label_distributions_ : ndarray of shape (n_rows, n_classes)
        The class probabilities of each training row.
    estimator_ : classifier
        The classifier, fitted on all labels, given and added.
    labeled_iter_ : ndarray of shape (n_rows,)
        The round that labelled each row: 0 for given labels, −1 for never.
    history_ : DataFrame of shape (n_added, 4)
        Each added `row`, with its `round`, `label` and `confidence`.
    termination_condition_ : str
        "all_labeled", "max_iter", "below_threshold" or "proportions" (the confident rows are all of classes over their
        quota).

    Examples
    --------
    >>> X, y = [[0], [1], [4], [7], [9], [10]], ["a", None, None, None, None, "b"]
    >>> model = SelfTrainingClassifier(k_best=2).fit(X, y)
    >>> model.labeled_iter_.tolist(), model.termination_condition_
    ([0, 1, 2, 2, 1, 0], 'all_labeled')
    """

    def __init__(
        self,
        estimator: Any = None,
        *,
        threshold: Fraction | None = None,
        k_best: Count | None = None,
        keep_proportions: bool | Literal["predicted"] = "predicted",
        max_iter: Count | None = 10,
        unlabeled: Any = None,
        random_state: Seed = None,
    ) -> None:
        self.estimator = estimator
        self.threshold = threshold
        self.k_best = k_best
        self.keep_proportions = keep_proportions
        self.max_iter = max_iter
        self.unlabeled = unlabeled
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        """Run the rounds. `estimator_` is trained on all labels, given and added; `n_iter_` counts the fits."""
        X, targets = self._check_fit(X, y)
        codes = np.nan_to_num(targets.values[:, 0], nan=-1).astype(int)
        wanted = np.bincount(codes[codes >= 0])
        most = self.k_best or (len(codes) if self.threshold is not None else math.ceil(np.sum(codes < 0) / 10))
        self.labeled_iter_, self.n_iter_ = np.where(codes < 0, -1, 0), 0
        self.label_distributions_ = targets.as_scores()
        while True:
            labeled, left = np.flatnonzero(codes >= 0), np.flatnonzero(codes < 0)
            self.estimator_ = self._train(take(X, labeled), codes[labeled])
            if not len(left):
                self.termination_condition_ = "all_labeled"
                break
            scores = self.label_distributions_[left] = self._scores(take(X, left))
            if self.n_iter_ == self.max_iter:
                self.termination_condition_ = "max_iter"
                break
            if self.n_iter_ == 0 and self.keep_proportions == "predicted":
                wanted = wanted + _expected_counts(scores, wanted)
            chosen, self.termination_condition_ = self._choose(scores, most, wanted, np.bincount(codes[labeled]))
            if not len(chosen):
                break
            self.n_iter_ += 1
            codes[left[chosen]], self.labeled_iter_[left[chosen]] = scores[chosen].argmax(axis=1), self.n_iter_
        self.n_iter_ += 1
        self.transduction_ = self.outputs_.decode(self.label_distributions_)
        self.history_ = self._history()
        return self

    def _choose(self, scores: np.ndarray, most: int, wanted: np.ndarray, held: np.ndarray) -> tuple[np.ndarray, str]:
        """The rows to add, and the reason if there are none. `wanted` and `held` count rows by class."""
        confidence = scores.max(axis=1)
        order = np.argsort(-confidence, kind="stable")
        order = order[confidence[order] >= (self.threshold or 0)]
        if not len(order) or not self.keep_proportions:
            return order[:most], "below_threshold"
        classes = scores[order].argmax(axis=1)
        quotas = _apportion(min(most, len(order)), wanted, held)
        return np.concatenate([order[classes == c][:quota] for c, quota in enumerate(quotas)]), "proportions"

    def _history(self) -> pd.DataFrame:
        rows = np.flatnonzero(self.labeled_iter_ > 0)
        history = pd.DataFrame({
            "row": rows,
            "round": self.labeled_iter_[rows],
            "label": self.transduction_[rows],
            "confidence": self.label_distributions_[rows].max(axis=1),
        })  # fmt: skip
        return history.sort_values(["round", "confidence"], ascending=[True, False], ignore_index=True)


def _expected_counts(scores: np.ndarray, given: np.ndarray) -> np.ndarray:
    """The rows of each class. A fit on few labels is timid, so its evidence against the labels' shares is cubed.

    A row without evidence counts by those shares. A plain vote would give all such rows to one class.
    """
    sharpened = scores * (scores / given) ** 2
    return (sharpened / sharpened.sum(axis=1, keepdims=True)).sum(axis=0)


def _apportion(places: int, wanted: np.ndarray, held: np.ndarray) -> np.ndarray:
    """Share out new places by Sainte-Laguë's rule, so that the counts `held` move towards the shares of `wanted`."""
    turns = (held[:, None] + np.arange(places) + 0.5) / wanted[:, None]
    return np.bincount(np.argsort(turns, axis=None, kind="stable")[:places] // places, minlength=len(wanted))
