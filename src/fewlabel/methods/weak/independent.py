"""Fit sources that are independent given the class, and test whether the rules among them are."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import softmax

from fewlabel.core.types.votes import Votes
from fewlabel.methods.weak.base import class_shares, converge, vote_shares
from fewlabel.methods.weak.sources import rule_rates, worker_confusions

MAX_MISFIT = 2  # The mean squared z-score of the pairs of rules. It is at most about 1 if they are independent.
MIN_PAIR = 10  # items on which two rules meet, or should, for the pair to be tested
MAX_TESTED = 1000  # rules: the busiest
MAX_BREADTH = 2.5  # A rule's coverage over its class's share, beyond which its weight falls in proportion.
LONE_ODDS = 3  # that a vote is right, when it is an item's only one
EM_SHARE = 0.2  # of the log-odds, when two classes have rules that the model cannot explain
MIN_SILENCE = 0.01  # A rule that always votes would otherwise make its silence infinitely telling.


@dataclass(frozen=True)
class Fit:
    """`table` is sources × voted class × true class, and `posterior` belongs to the items that it was fitted on."""

    balance: np.ndarray
    table: np.ndarray
    posterior: np.ndarray
    cautious: bool


def weigh(votes: Votes, balance: np.ndarray, table: np.ndarray, offset: np.ndarray | float = 0) -> np.ndarray:
    """P(y | votes) ∝ π(y) · Π_j table_j(vote_j | y), with `offset` added to the logarithm."""
    return softmax(log_joint(votes, balance, table) + offset, axis=1)


def log_joint(votes: Votes, balance: np.ndarray, table: np.ndarray) -> np.ndarray:
    """Items × classes: log π(y) + Σ_j log table_j(vote_j | y)."""
    return np.log(balance) + votes.matrix @ np.log(table).reshape(-1, len(balance))


def fit_independent(votes: Votes, is_rule: np.ndarray, balance: np.ndarray | None, max_iter: int) -> Fit:
    """Fit by EM. If all sources are rules and the fit does not explain how they overlap, fit again with caution.

    Real rules often exclude each other or share a topic. The likelihood then peaks at clusters that are not the
    classes, and more data only makes it surer of them.
    """
    fit = _fit(votes, is_rule, balance, max_iter, cautious=False)
    if not is_rule.all() or _explains_overlaps(votes, fit):
        return fit
    if len(votes.classes) > 2:
        return _weighted_vote(votes, balance)
    shares = (class_shares(vote_shares(votes)) + 0.5) / 2 if balance is None else balance
    fit = _fit(votes, is_rule, shares, max_iter, cautious=True)
    # Even a cautious EM may drift to a cluster, so it does little more than break the ties of a plain vote.
    table = fit.table**EM_SHARE * LONE_ODDS ** ((1 - EM_SHARE) * np.eye(2))
    return replace(fit, table=table, balance=softmax(EM_SHARE * np.log(shares)) if balance is None else balance)


def _weighted_vote(votes: Votes, balance: np.ndarray | None) -> Fit:
    """Rules count alike, unless one fires far more often than its class can occur.

    Among many classes even a cautious EM rewards the class whose rules resemble each other most.
    """
    n_classes = len(votes.classes)
    balance = np.full(n_classes, 1 / n_classes) if balance is None else balance
    weights = 1 / np.maximum(1, votes.totals / (MAX_BREADTH * balance * len(votes.items)))
    table = (LONE_ODDS * (n_classes - 1)) ** (weights[..., None] * np.eye(n_classes))
    return Fit(balance, table, weigh(votes, balance, table), cautious=True)


def _fit(votes: Votes, is_rule: np.ndarray, balance: np.ndarray | None, max_iter: int, cautious: bool) -> Fit:
    fired = votes.cast[:, is_rule]
    # Where no source is a rule, an item without a vote tells nothing.
    counted = slice(None) if is_rule.any() else votes.covered

    def maximise(posterior: np.ndarray) -> Fit:
        shares = class_shares(posterior[counted]) if balance is None else balance
        table = votes.tally(posterior)
        table[is_rule] = rule_rates(table[is_rule], shares * len(posterior), cautious)
        table[~is_rule] = worker_confusions(table[~is_rule])
        return Fit(shares, table, posterior, cautious)

    def step(posterior: np.ndarray) -> np.ndarray:
        fit = maximise(posterior)
        if cautious or not is_rule.any():
            return weigh(votes, fit.balance, fit.table)
        silence = np.log(np.maximum(1 - fit.table[is_rule].sum(axis=1), MIN_SILENCE))
        return weigh(votes, fit.balance, fit.table, silence.sum(axis=0) - fired @ silence)

    return maximise(converge(step, vote_shares(votes), max_iter))


def _explains_overlaps(votes: Votes, fit: Fit) -> bool:
    """Whether pairs of rules fire together as often as the fit says, in more pairs than it has rules to adjust."""
    n_items, n_classes = fit.posterior.shape
    cast = votes.totals.ravel()
    columns = np.argsort(-cast, kind="stable")[: min(np.count_nonzero(cast), MAX_TESTED)]
    fired, rates = votes.matrix[:, columns], fit.table.reshape(-1, n_classes)[columns]
    observed, expected = (fired.T @ fired).toarray(), n_items * (rates * fit.balance) @ rates.T
    source = columns // n_classes
    tested = (source[:, None] < source) & (observed + expected >= MIN_PAIR)
    if tested.sum() < len(columns):
        return False
    observed, expected = observed[tested], expected[tested]
    return bool(np.mean((observed - expected) ** 2 / (1 + expected * (1 - expected / n_items))) < MAX_MISFIT)
