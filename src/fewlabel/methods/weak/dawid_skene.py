"""Dawid and Skene's model: a confusion matrix for each source."""

from typing import Any

import numpy as np
from scipy.special import softmax

from fewlabel.core.learning.params import Count, Positive
from fewlabel.core.types.votes import Votes
from fewlabel.methods.weak.base import Balance, VoteModel, class_shares, converge, expected_accuracies, vote_shares


class DawidSkene(VoteModel):
    """P(y | votes) ∝ π(y) · Π_j θ_j(vote_j | y) over the sources that vote, fitted by EM from the majority vote.

    Abstaining tells nothing, so a rule that only ever votes for one class tells nothing either: this is a model for
    crowds. `smoothing` is added to every count of a confusion matrix. `confusions_` is sources × voted class × true
    class. `classes` and `class_balance` are as for `LabelModel`.

    >>> votes = [[0, 0, 1], [1, 1, 0], [0, 0, 0], [1, 1, 1], [0, 0, 1], [1, 1, 0]]
    >>> DawidSkene().fit(votes).accuracies_.round(1).tolist()
    [1.0, 1.0, 0.3]
    """

    def __init__(
        self, classes: Any = None, class_balance: Balance = None, smoothing: Positive = 0.01, max_iter: Count = 100
    ) -> None:
        self.classes = classes
        self.class_balance = class_balance
        self.smoothing = smoothing
        self.max_iter = max_iter

    def _fit(self, votes: Votes, balance: np.ndarray | None) -> np.ndarray:
        votes = votes.take(votes.covered)

        def step(posterior: np.ndarray) -> np.ndarray:
            counts = votes.tally(posterior) + self.smoothing
            self.confusions_ = counts / counts.sum(axis=1, keepdims=True)
            self.class_balance_ = class_shares(posterior) if balance is None else balance
            return self._posterior(votes)

        return expected_accuracies(votes, converge(step, vote_shares(votes), self.max_iter))

    def _posterior(self, votes: Votes) -> np.ndarray:
        evidence = np.log(self.confusions_).reshape(-1, len(self.classes_))
        return softmax(np.log(self.class_balance_) + votes.matrix @ evidence, axis=1)
