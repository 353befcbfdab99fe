"""The label model: accuracies and dependencies of rules and workers, learned without gold labels."""

import warnings
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from fewlabel.core.learning.params import Count
from fewlabel.core.types.votes import Votes
from fewlabel.methods.weak.base import Balance, VoteModel, class_shares, expected_accuracies, vote_shares
from fewlabel.methods.weak.blocks import MIN_SOURCES, find_blocks, find_copies, merge
from fewlabel.methods.weak.calibration import Calibration, for_dependent_rules, for_workers, with_gold
from fewlabel.methods.weak.independent import LONE_ODDS, Fit, fit_independent, log_joint
from fewlabel.methods.weak.sources import find_rules


class LabelModel(VoteModel):
    """Weak supervision: learns the accuracies and dependencies of rules and workers from their votes alone.

    P(y | votes) ∝ π(y) · Π_b θ_b(vote_b | y), over the blocks b of sources that vote on the item.

    A block is a group of sources that agree more than the class explains, or a source on its own. It casts one vote. θ
    is a confusion matrix for a worker, and for a rule its rates of firing on its own class and on the others. Which
    sources are rules, the blocks, θ and π are all learned from the votes. Where the accuracies cannot be told at all it
    warns, leaves them NaN, and takes the majority vote.

    Sources err together, so the log-odds are then discounted. Gold labels, given to `fit`, correct that discount, the
    class balance and each source's weight.

    Parameters
    ----------
    classes : list, default=None
        The classes, if some may get no vote or −1 is one.
    class_balance : list, dict or Series, default=None
        Fixes the prior π, as a share for each class in order or by name. An item without a vote gets it.
    dependencies : bool, default=True
        With False, every source is a block of its own.
    max_iter : int, default=100
        The most steps of expectation–maximisation.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The classes, in the order of the probabilities.
    transduction_ : ndarray of shape (n_items,)
        The class of each fitted item.
    label_distributions_ : ndarray of shape (n_items, n_classes)
        Their class probabilities.
    class_balance_ : ndarray of shape (n_classes,)
        The share of each class.
    accuracies_ : Series of shape (n_sources,)
        The estimated share of each source's votes that are right.
    blocks_ : list of list
        The blocks of two or more sources.
    cautious_ : bool
        Whether the rules overlap in ways that the model cannot explain, so that it stays close to the majority vote and
        the accuracies are rough.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> y = rng.integers(2, size=(2000, 1))
    >>> votes = np.where(rng.random((2000, 4)) < [0.9, 0.8, 0.8, 0.6], y, 1 - y)[:, [0, 1, 2, 3, 3, 3]]
    >>> model = LabelModel().fit(votes)
    >>> model.accuracies_.round(1).tolist(), model.blocks_
    ([0.9, 0.8, 0.8, 0.6, 0.6, 0.6], [[3, 4, 5]])
    """

    calibration_: Calibration | None

    def __init__(
        self, classes: Any = None, class_balance: Balance = None, dependencies: bool = True, max_iter: Count = 100
    ) -> None:
        self.classes = classes
        self.class_balance = class_balance
        self.dependencies = dependencies
        self.max_iter = max_iter

    def summary(self, votes: Any, gold: Any = None) -> pd.DataFrame:
        """As for any model of votes, with the number of the source's block in `blocks_`, counted from 1."""
        summary = super().summary(votes, gold)
        numbers = {source: number for number, block in enumerate(self.blocks_, start=1) for source in block}
        return summary.assign(block=pd.array([numbers.get(source) for source in self.sources_], "Int64"))

    def _fit(self, votes: Votes, balance: np.ndarray | None) -> np.ndarray:
        separate = np.arange(len(votes.sources))
        self.copies_ = find_copies(votes, find_rules(votes)) if self.dependencies else separate
        distinct = merge(votes, self.copies_)
        self.groups_ = np.arange(len(distinct.sources))
        meets_others = distinct.cast.T @ (distinct.counts.sum(axis=1) > 1.5) > 0
        self.table_, self.cautious_, self.calibration_ = None, False, None
        self.class_balance_ = class_shares(vote_shares(distinct)) if balance is None else balance
        if len(votes.classes) < 2 or meets_others.sum() < MIN_SOURCES:
            warnings.warn(
                f"accuracies cannot be told without two classes and {MIN_SOURCES} distinct sources whose votes "
                "overlap, so LabelModel takes the majority vote",
                stacklevel=3,
            )
            accuracies = np.full(len(separate), np.nan)
        else:
            self.groups_, fit = self._fit_blocks(distinct, balance)
            self.table_, self.prior_, self.cautious_ = fit.table, fit.balance, fit.cautious
            if not fit.cautious:  # A cautious fit's prior is flattened on purpose, and is no estimate.
                self.class_balance_ = fit.balance
            self.calibration_ = self._calibration(merge(distinct, self.groups_), find_rules(distinct), fit)
            accuracies = np.where(meets_others[self.copies_], expected_accuracies(votes, fit.posterior), np.nan)
        voting = votes.totals.any(axis=1)
        members = pd.Series(self.sources_[voting]).groupby(self.groups_[self.copies_][voting])
        self.blocks_ = [block.tolist() for _, block in members if len(block) > 1]
        return accuracies

    def _fit_blocks(self, votes: Votes, balance: np.ndarray | None) -> tuple[np.ndarray, Fit]:
        fit_sources = partial(fit_independent, balance=balance, max_iter=self.max_iter)
        if not self.dependencies:
            return np.arange(len(votes.sources)), fit_sources(votes, find_rules(votes))
        reading = find_blocks(votes, find_rules(votes), fit_sources)
        return reading.groups, reading.fit

    def _calibration(self, blocks: Votes, is_rule: np.ndarray, fit: Fit) -> Calibration:
        if fit.cautious:
            return for_dependent_rules(self._logits(blocks), blocks)
        return Calibration() if is_rule.any() else for_workers(self._logits(blocks), blocks, fit.table)

    def _calibrate(self, votes: Votes, gold: np.ndarray) -> None:
        blocks = self._blocks(votes)
        self.calibration_ = with_gold(self.calibration_ or Calibration(), self._logits(blocks), blocks, gold)

    def _blocks(self, votes: Votes) -> Votes:
        return merge(merge(votes, self.copies_), self.groups_)

    def _logits(self, blocks: Votes) -> np.ndarray:
        return np.log(LONE_ODDS) * blocks.counts if self.table_ is None else log_joint(blocks, self.prior_, self.table_)

    def _posterior(self, votes: Votes) -> np.ndarray:
        blocks = self._blocks(votes)
        return vote_shares(blocks) if self.calibration_ is None else self.calibration_(self._logits(blocks), blocks)
