"""Correct a label model's probabilities by a few gold labels, with a regularised logistic regression.

P(y | votes) = softmax(scale · logit_y + shift_y + Σ weights of the votes for y), where the logits are those of the
model without gold labels. The form and its Gaussian priors are ours.
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from fewlabel.core.types.votes import Votes
from fewlabel.methods.weak.base import total_correct_votes

# How far gold labels may move the log of the scale, a class's log-odds and a source's weight, as standard deviations.
SCALE_PRIOR = 0.7
SHIFT_PRIOR = 0.5
WEIGHT_PRIOR = 0.3


@dataclass(frozen=True)
class GoldCorrection:
    """The `scale` of the logits, the `shifts` of the classes, and the `weights` of the sources."""

    scale: float
    shifts: np.ndarray
    weights: np.ndarray

    def logits(self, logits: np.ndarray, votes: Votes) -> np.ndarray:
        """Correct the logits, as items × classes."""
        weighted_votes = votes.matrix @ np.kron(self.weights[:, None], np.eye(len(votes.classes)))
        return self.scale * logits + self.shifts + weighted_votes


def fit_correction(logits: np.ndarray, votes: Votes, gold: np.ndarray) -> GoldCorrection:
    """Find the most probable correction, given the items' `gold` class codes. Its prior is centred on no change."""
    n_classes = len(votes.classes)
    truth = np.eye(n_classes)[gold]
    deviations = np.repeat([SCALE_PRIOR, SHIFT_PRIOR, WEIGHT_PRIOR], [1, n_classes, len(votes.sources)])

    def correction_at(z: np.ndarray) -> GoldCorrection:
        """The correction whose parameters lie `z` standard deviations from their priors' centres."""
        log_scale, shifts, weights = np.split(z * deviations, [1, 1 + n_classes])
        return GoldCorrection(np.exp(log_scale[0]), shifts, weights)

    def loss_and_gradient(z: np.ndarray) -> tuple[float, np.ndarray]:
        correction = correction_at(z)
        log_probabilities = log_softmax(correction.logits(logits, votes), axis=1)
        loss = z @ z / 2 - np.vdot(truth, log_probabilities)

        residuals = np.exp(log_probabilities) - truth
        by_scale = np.vdot(residuals, logits) * correction.scale
        by_shifts = residuals.sum(axis=0)
        by_weights = total_correct_votes(votes.tally(residuals))
        return loss, z + np.r_[by_scale, by_shifts, by_weights] * deviations

    optimum = minimize(loss_and_gradient, np.zeros(len(deviations)), jac=True, method="L-BFGS-B")
    return correction_at(optimum.x)
