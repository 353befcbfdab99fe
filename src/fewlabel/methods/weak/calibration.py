"""Bring a label model's certainty down to what its sources can know.

Bayes' rule takes each vote for fresh evidence. But workers all stumble on the same hard items, and rules that share a
cue are wrong together, so it multiplies what is nearly one opinion.

The logits of an item with n votes are therefore divided by 1 + (n − 1)·ρ, the design effect of survey sampling for a
correlation ρ. The estimates of ρ are ours.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import brentq, minimize
from scipy.special import log_softmax, softmax

from fewlabel.core.types.votes import Votes
from fewlabel.methods.weak.base import correct_votes, has_several_votes, total_correct_votes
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
# How far gold labels may move the log of the scale, a class's log-odds and a source's weight, as standard deviations.
SCALE_PRIOR = 0.7
SHIFT_PRIOR = 0.5
WEIGHT_PRIOR = 0.3


@dataclass(frozen=True)
class Calibration:
    """A map from a label model's logits to calibrated probabilities.

    P = softmax(scale · logits / (1 + (n − 1) · correlation) + shifts + Σ weights of the votes), for n votes.
    """

    correlation: float = 0
    scale: float = 1
    shifts: np.ndarray | float = 0
    weights: np.ndarray | None = None

    def __call__(self, logits: np.ndarray, votes: Votes) -> np.ndarray:
        """Compute the calibrated probabilities, as items × classes."""
        return softmax(self.logits(logits, votes), axis=1)

    def logits(self, logits: np.ndarray, votes: Votes) -> np.ndarray:
        """Compute the calibrated logits, as items × classes."""
        design_effect = 1 + self.correlation * np.maximum(votes.counts.sum(axis=1, keepdims=True) - 1, 0)
        calibrated = self.scale * logits / design_effect + self.shifts
        if self.weights is None:
            return calibrated
        return calibrated + votes.matrix @ np.kron(self.weights[:, None], np.eye(len(votes.classes)))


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
    """The precision q at which two independent votes would agree as often as these do: q² + (1 − q)² / (K − 1)."""
    counts = votes.counts[has_several_votes(votes)]
    n_votes = counts.sum(axis=1)
    agreement = 1.0
    if len(counts):
        agreement = np.mean((counts * (counts - 1)).sum(axis=1) / (n_votes * (n_votes - 1)))

    chance = 1 / len(votes.classes)
    return float(chance + np.sqrt(max(agreement - chance, 0) * (1 - chance)))


def with_gold(start: Calibration, logits: np.ndarray, votes: Votes, gold: np.ndarray) -> Calibration:
    """Fit the most probable scale, shifts and weights to the items' gold class codes, with priors around `start`."""
    n_classes = len(votes.classes)
    start_logits = start.logits(logits, votes)
    truth = np.eye(n_classes)[gold]
    deviations = np.repeat([SCALE_PRIOR, SHIFT_PRIOR, WEIGHT_PRIOR], [1, n_classes, len(votes.sources)])

    def calibration_at(z: np.ndarray) -> Calibration:
        """The calibration whose parameters lie `z` standard deviations of their priors from `start`."""
        log_scale, shifts, weights = np.split(z * deviations, [1, 1 + n_classes])
        return replace(start, scale=start.scale * np.exp(log_scale[0]), shifts=shifts, weights=weights)

    def loss_and_gradient(z: np.ndarray) -> tuple[float, np.ndarray]:
        log_probabilities = log_softmax(calibration_at(z).logits(logits, votes), axis=1)
        loss = z @ z / 2 - np.vdot(truth, log_probabilities)

        residuals = np.exp(log_probabilities) - truth
        by_scale = np.vdot(residuals, start_logits) * np.exp(z[0] * SCALE_PRIOR)
        by_shifts = residuals.sum(axis=0)
        by_weights = total_correct_votes(votes.tally(residuals))
        return loss, z + np.r_[by_scale, by_shifts, by_weights] * deviations

    optimum = minimize(loss_and_gradient, np.zeros(len(deviations)), jac=True, method="L-BFGS-B")
    return calibration_at(optimum.x)
