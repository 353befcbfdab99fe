"""Bring a label model's certainty down to what its sources can know.

Bayes' rule takes each vote for fresh evidence. But workers all stumble on the same hard items, and rules that share a
cue are wrong together, so it multiplies what is nearly one opinion.

The logits of an item with n votes are therefore divided by 1 + (n − 1)·ρ, the design effect of survey sampling for a
correlation ρ. The estimates of ρ are ours.
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import brentq
from scipy.special import softmax

from fewlabel.core.types.votes import Votes
from fewlabel.methods.weak.base import correct_votes, has_several_votes
from fewlabel.methods.weak.sources import RULE_PRECISION, RULE_PRIOR, TINY

# Errors that most workers share pass for the truth, so only a part of their correlation shows.
HIDDEN_CORRELATION = 5
# The ρ that is assumed of rules whose overlaps the model cannot explain.
RULE_CORRELATION = 0.5
# The accuracy credited to such rules is at most this much above what their agreement implies,
MAX_OPTIMISM = 0.1
# and at least this multiple of chance.
MIN_LIFT = 1.1
# The range in which the log of their scale is sought.
MIN_LOG_SCALE = -5
MAX_LOG_SCALE = 2


@dataclass(frozen=True)
class Calibration:
    """A discount of a label model's logits: P = softmax(scale · logits / (1 + (n − 1) · correlation)), for n votes."""

    correlation: float = 0
    scale: float = 1

    def logits(self, logits: np.ndarray, votes: Votes) -> np.ndarray:
        """Compute the calibrated logits, as items × classes."""
        design_effect = 1 + self.correlation * np.maximum(votes.counts.sum(axis=1, keepdims=True) - 1, 0)
        return self.scale * logits / design_effect


def for_workers(logits: np.ndarray, votes: Votes, confusions: np.ndarray) -> Calibration:
    """Calibrate by the intraclass correlation of being right: how much more it varies by item than chance allows."""
    posterior = softmax(logits, axis=1)
    recall = correct_votes(confusions)

    # The number of right votes on an item, were it of each class: its mean, and its spread at ρ = 0 and at ρ = 1.
    mean = votes.cast @ recall
    independent_variance = votes.cast @ (recall * (1 - recall))
    largest_deviation = votes.cast @ np.sqrt(recall * (1 - recall))

    excess = np.vdot(posterior, (votes.counts - mean) ** 2 - independent_variance)
    largest_excess = np.vdot(posterior, largest_deviation**2 - independent_variance)
    if largest_excess > TINY:
        return Calibration(correlation=float(np.clip(HIDDEN_CORRELATION * excess / largest_excess, 0, 1)))
    return Calibration()


def for_dependent_rules(logits: np.ndarray, votes: Votes) -> Calibration:
    """Scale the logits so that the mean probability of the chosen class is the accuracy that the rules suggest."""
    logits = logits[votes.covered]
    votes = votes.take(votes.covered)
    accuracy = min(_best_precision(logits, votes), _implied_precision(votes) + MAX_OPTIMISM)
    accuracy = max(accuracy, MIN_LIFT / len(votes.classes))
    discounted = Calibration(RULE_CORRELATION).logits(logits, votes)

    def overconfidence(log_scale: float) -> float:
        return softmax(np.exp(log_scale) * discounted, axis=1).max(axis=1).mean() - accuracy

    if overconfidence(MAX_LOG_SCALE) < 0:
        log_scale = MAX_LOG_SCALE
    elif overconfidence(MIN_LOG_SCALE) > 0:
        log_scale = MIN_LOG_SCALE
    else:
        log_scale = brentq(overconfidence, MIN_LOG_SCALE, MAX_LOG_SCALE, xtol=1e-3)
    return Calibration(RULE_CORRELATION, float(np.exp(log_scale)))


def _best_precision(logits: np.ndarray, votes: Votes) -> float:
    """The mean, over the items, of the precision of the best rule that votes for the chosen class.

    A rule's precision is how often it prevails where it meets others.

    It is shrunk towards a prior, and lowered for a rule that fires on very many items.
    """
    n_items, n_classes = logits.shape
    cast = votes.matrix.tocoo()
    wins = logits.argmax(axis=1)[cast.row] == cast.col % n_classes
    meets_others = has_several_votes(votes)[cast.row]

    n_won = np.bincount(cast.col, wins & meets_others, cast.shape[1])
    n_met = np.bincount(cast.col, meets_others, cast.shape[1])
    n_fired = np.bincount(cast.col, cast.data, cast.shape[1])
    precision = (n_won + RULE_PRIOR * RULE_PRECISION) / (n_met + RULE_PRIOR)
    # A rule that fires on more than twice an even share of the items cannot be precise.
    precision /= np.maximum(1, precision * n_fired / (2 * n_items / n_classes))

    best = np.zeros(n_items)
    np.maximum.at(best, cast.row[wins], precision[cast.col[wins]])
    return float(best.mean())


def _implied_precision(votes: Votes) -> float:
    """The precision q at which two independent votes would agree as often as these do: q² + (1 − q)² / (K − 1).

    K is the number of classes.
    """
    counts = votes.counts[has_several_votes(votes)]
    n_votes = counts.sum(axis=1)
    agreement = 1.0
    if len(counts):
        agreement = np.mean((counts * (counts - 1)).sum(axis=1) / (n_votes * (n_votes - 1)))

    chance = 1 / len(votes.classes)
    return float(chance + np.sqrt(max(agreement - chance, 0) * (1 - chance)))
