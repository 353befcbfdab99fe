"""Fit sources that are independent given the class, and test whether the rules among them are.

The model is P(y | votes) ∝ π(y) · Π_j θ_j(vote_j | y), as in Dawid and Skene (1979). The test, and the cautious models
that stand in when it fails, are ours.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import softmax

from fewlabel.core.types.votes import Votes
from fewlabel.methods.weak.base import class_shares, converge, vote_shares
from fewlabel.methods.weak.sources import rule_rates, worker_confusions

# The limit of the mean squared z-score of the pairs of rules. It is at most about 1 if they are independent.
MAX_MISFIT = 2
# A pair of rules is tested if its observed and expected shared items add up to this many.
MIN_PAIR = 10
# Only this many of the busiest rules are tested, since the cost grows with their square.
MAX_TESTED = 1000
# A rule's coverage over its class's share, beyond which its weight falls in proportion.
MAX_BREADTH = 2.5
# The odds that a vote is right, when it is an item's only one.
LONE_ODDS = 3
# EM's share of the log-odds, when two classes have rules that the model cannot explain. A plain vote has the rest.
EM_SHARE = 0.2
# The minimum chance that a rule abstains. One that always votes would otherwise make its silence infinitely telling.
MIN_SILENCE = 0.01


@dataclass(frozen=True)
class SourceModel:
    """A fitted model of independent sources.

    `balance` is π, and `table` is θ, as sources × voted class × true class. `posterior` belongs to the items that it
    was fitted on. A `cautious` model stays close to a plain vote, because its rules are not independent.
    """

    balance: np.ndarray
    table: np.ndarray
    posterior: np.ndarray
    cautious: bool


def posterior_of(votes: Votes, balance: np.ndarray, table: np.ndarray, offset: np.ndarray | float = 0) -> np.ndarray:
    """Compute P(y | votes) ∝ π(y) · Π_j table_j(vote_j | y), with `offset` added to the logarithm."""
    return softmax(log_joint(votes, balance, table) + offset, axis=1)


def log_joint(votes: Votes, balance: np.ndarray, table: np.ndarray) -> np.ndarray:
    """Compute log π(y) + Σ_j log table_j(vote_j | y), as items × classes."""
    return np.log(balance) + votes.matrix @ np.log(table).reshape(-1, len(balance))


def fit_independent(votes: Votes, is_rule: np.ndarray, balance: np.ndarray | None, max_iter: int) -> SourceModel:
    """Fit by EM. If all sources are rules and the model does not explain how they overlap, fit again with caution.

    Real rules often exclude each other or share a topic. The likelihood then peaks at clusters that are not the
    classes, and more data only makes it surer of them.
    """
    model = _run_em(votes, is_rule, balance, max_iter, cautious=False)
    if not is_rule.all() or _explains_overlaps(votes, model):
        return model
    if len(votes.classes) > 2:
        return _weighted_vote(votes, balance)

    # Unless they are given, the two classes' shares are held halfway between the majority vote's and even ones.
    shares = (class_shares(vote_shares(votes)) + 0.5) / 2 if balance is None else balance
    model = _run_em(votes, is_rule, shares, max_iter, cautious=True)

    # Even a cautious EM may drift to a cluster, so it does little more than break the ties of a plain vote.
    table = model.table**EM_SHARE * LONE_ODDS ** ((1 - EM_SHARE) * np.eye(2))
    if balance is None:
        balance = softmax(EM_SHARE * np.log(shares))
    return replace(model, table=table, balance=balance)


def _weighted_vote(votes: Votes, balance: np.ndarray | None) -> SourceModel:
    """Model a vote in which rules count alike, unless one fires far more often than its class can occur.

    Among many classes even a cautious EM rewards the class whose rules resemble each other most.
    """
    n_classes = len(votes.classes)
    balance = np.full(n_classes, 1 / n_classes) if balance is None else balance
    weights = 1 / np.maximum(1, votes.totals / (MAX_BREADTH * balance * len(votes.items)))
    table = (LONE_ODDS * (n_classes - 1)) ** (weights[..., None] * np.eye(n_classes))
    return SourceModel(balance, table, posterior_of(votes, balance, table), cautious=True)


def _run_em(
    votes: Votes, is_rule: np.ndarray, balance: np.ndarray | None, max_iter: int, cautious: bool
) -> SourceModel:
    """Run expectation–maximisation from the majority vote. A given `balance` stays fixed."""
    rule_fired = votes.cast[:, is_rule]
    # Where no source is a rule, an item without a vote tells nothing.
    counted_items = slice(None) if is_rule.any() else votes.covered

    def m_step(posterior: np.ndarray) -> SourceModel:
        shares = class_shares(posterior[counted_items]) if balance is None else balance
        table = votes.tally(posterior)
        table[is_rule] = rule_rates(table[is_rule], shares * len(posterior), cautious)
        table[~is_rule] = worker_confusions(table[~is_rule])
        return SourceModel(shares, table, posterior, cautious)

    def em_step(posterior: np.ndarray) -> np.ndarray:
        model = m_step(posterior)
        if cautious or not is_rule.any():
            return posterior_of(votes, model.balance, model.table)

        # The rules that abstain on an item are evidence too: all rules, less those that fired.
        log_silence = np.log(np.maximum(1 - model.table[is_rule].sum(axis=1), MIN_SILENCE))
        return posterior_of(votes, model.balance, model.table, log_silence.sum(axis=0) - rule_fired @ log_silence)

    return m_step(converge(em_step, vote_shares(votes), max_iter))


def _explains_overlaps(votes: Votes, model: SourceModel) -> bool:
    """Whether pairs of rules fire together about as often as the model says.

    It is False if fewer pairs can be tested than the model has rules to adjust.
    """
    n_items, n_classes = model.posterior.shape
    n_cast = votes.totals.ravel()
    # A column of the votes' matrix is one source voting for one class.
    columns = np.argsort(-n_cast, kind="stable")[: min(np.count_nonzero(n_cast), MAX_TESTED)]

    fired = votes.matrix[:, columns]
    rates = model.table.reshape(-1, n_classes)[columns]
    observed = (fired.T @ fired).toarray()
    expected = n_items * (rates * model.balance) @ rates.T

    sources = columns // n_classes
    is_tested = (sources[:, None] < sources) & (observed + expected >= MIN_PAIR)
    if is_tested.sum() < len(columns):
        return False

    observed = observed[is_tested]
    expected = expected[is_tested]
    variance = 1 + expected * (1 - expected / n_items)
    return bool(np.mean((observed - expected) ** 2 / variance) < MAX_MISFIT)
