"""Bring a label model's certainty down to what its sources can know.

Bayes' rule takes each vote for fresh evidence. But workers all stumble on the same hard items, and rules that share a
cue are wrong together, so it multiplies what is nearly one opinion.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import brentq, minimize
from scipy.special import log_softmax, softmax

from fewlabel.core.types.votes import Votes
from fewlabel.methods.weak.sources import RULE_PRECISION, RULE_PRIOR

# Errors that most workers share pass for the truth, so only a part of their correlation shows.
HIDDEN_CORRELATION = 5
RULE_CORRELATION = 0.5
MAX_OPTIMISM = 0.1
# How far gold labels may move the log of the scale, a class's log-odds and a source's weight, as standard deviations.
SCALE_PRIOR, SHIFT_PRIOR, WEIGHT_PRIOR = 0.7, 0.5, 0.3


@dataclass(frozen=True)
class Calibration:
    """P = softmax(scale · logits / (1 + (n − 1) · correlation) + shifts + Σ weights of the votes), for n votes."""

    correlation: float = 0
    scale: float = 1
    shifts: np.ndarray | float = 0
    weights: np.ndarray | None = None

    def __call__(self, logits: np.ndarray, votes: Votes) -> np.ndarray:
        """Items × classes probabilities."""
        return softmax(self.logits(logits, votes), axis=1)

    def logits(self, logits: np.ndarray, votes: Votes) -> np.ndarray:
        """What the softmax is taken of."""
        design_effect = 1 + self.correlation * np.maximum(votes.counts.sum(axis=1, keepdims=True) - 1, 0)
        calibrated = self.scale * logits / design_effect + self.shifts
        if self.weights is None:
            return calibrated
        return calibrated + votes.matrix @ np.kron(self.weights[:, None], np.eye(len(votes.classes)))


def for_workers(logits: np.ndarray, votes: Votes, confusions: np.ndarray) -> Calibration:
    """Discount by the intraclass correlation of being right: how much more it varies by item than chance allows."""
    right, posterior = np.einsum("jkk->jk", confusions), softmax(logits, axis=1)
    variance, spread = votes.cast @ (right * (1 - right)), votes.cast @ np.sqrt(right * (1 - right))
    excess = np.vdot(posterior, (votes.counts - votes.cast @ right) ** 2 - variance)
    possible = np.vdot(posterior, spread**2 - variance)
    return Calibration(float(np.clip(HIDDEN_CORRELATION * excess / possible, 0, 1)) if possible > 1e-9 else 0)


def for_dependent_rules(logits: np.ndarray, votes: Votes) -> Calibration:
    """Scale the logits so that the mean probability of the chosen class is the accuracy that the rules suggest."""
    logits, votes, n_classes = logits[votes.covered], votes.take(votes.covered), len(votes.classes)
    wanted = max(min(_best_precision(logits, votes), _implied_precision(votes) + MAX_OPTIMISM), 1.1 / n_classes)
    discounted = Calibration(RULE_CORRELATION).logits(logits, votes)

    def surplus(log_scale: float) -> float:
        return softmax(np.exp(log_scale) * discounted, axis=1).max(axis=1).mean() - wanted

    log_scale = 2 if surplus(2) < 0 else -5 if surplus(-5) > 0 else brentq(surplus, -5, 2, xtol=1e-3)
    return Calibration(RULE_CORRELATION, float(np.exp(log_scale)))


def _best_precision(logits: np.ndarray, votes: Votes) -> float:
    """Agreeing rules count as the best of them. A rule's precision is how often it prevails where it meets others."""
    cast, chosen = votes.matrix.tocoo(), logits.argmax(axis=1)
    wins, meets = chosen[cast.row] == cast.col % logits.shape[1], votes.counts.sum(axis=1)[cast.row] > 1.5
    won, met, fired = (np.bincount(cast.col, own, cast.shape[1]) for own in (wins & meets, meets, cast.data))
    precision = (won + RULE_PRIOR * RULE_PRECISION) / (met + RULE_PRIOR)
    # A rule that fires on more than twice an even share of the items cannot be precise.
    precision /= np.maximum(1, precision * fired / (2 * len(logits) / logits.shape[1]))
    best = np.zeros(len(logits))
    np.maximum.at(best, cast.row[wins], precision[cast.col[wins]])
    return float(best.mean())


def _implied_precision(votes: Votes) -> float:
    """The q at which two independent votes would agree as often as these do: q² + (1 − q)² / (K − 1)."""
    counts, chance = votes.counts[votes.counts.sum(axis=1) > 1.5], 1 / len(votes.classes)
    n = counts.sum(axis=1)
    agreement = np.mean((counts * (counts - 1)).sum(axis=1) / (n * (n - 1))) if len(n) else 1
    return float(chance + np.sqrt(max(agreement - chance, 0) * (1 - chance)))


def with_gold(start: Calibration, logits: np.ndarray, votes: Votes, gold: np.ndarray) -> Calibration:
    """The most probable scale, shifts and weights, given the class codes of these items and priors about `start`."""
    n_classes, n_sources = len(votes.classes), len(votes.sources)
    base, truth = start.logits(logits, votes), np.eye(n_classes)[gold]
    spreads = np.repeat([SCALE_PRIOR, SHIFT_PRIOR, WEIGHT_PRIOR], [1, n_classes, n_sources])

    def moved(z: np.ndarray) -> Calibration:
        log_scale, shifts, weights = np.split(z * spreads, [1, 1 + n_classes])
        return replace(start, scale=start.scale * np.exp(log_scale[0]), shifts=shifts, weights=weights)

    def loss(z: np.ndarray) -> tuple[float, np.ndarray]:
        log_p = log_softmax(moved(z).logits(logits, votes), axis=1)
        error = np.exp(log_p) - truth
        by_scale = np.vdot(error, base) * np.exp(z[0] * SCALE_PRIOR)
        slopes = np.r_[by_scale, error.sum(axis=0), np.einsum("jkk->j", votes.tally(error))]
        return z @ z / 2 - np.vdot(truth, log_p), z + slopes * spreads

    return moved(minimize(loss, np.zeros(len(spreads)), jac=True, method="L-BFGS-B").x)
