"""Measures of how unsure a learner is of each row, where higher is less sure.

Each takes probabilities with the classes on the last axis. p₁ and p₂ are the largest two.
"""

import numpy as np
from scipy.special import entr


def margin(probabilities: np.ndarray) -> np.ndarray:
    """One minus the margin between the two most probable classes: 1 − (p₁ − p₂)."""
    ordered = np.sort(probabilities, axis=-1)
    runner_up = ordered[..., -2] if ordered.shape[-1] > 1 else 0
    return 1 - ordered[..., -1] + runner_up


def least_confidence(probabilities: np.ndarray) -> np.ndarray:
    """The chance that the most probable class is wrong: 1 − p₁."""
    return 1 - probabilities.max(axis=-1)


def entropy(probabilities: np.ndarray) -> np.ndarray:
    """Shannon's entropy: −Σ p log p."""
    return entr(probabilities).sum(axis=-1)


def vote_entropy(members: np.ndarray) -> np.ndarray:
    """The entropy of a committee's votes, whose members are on the first axis. A member that ties splits its vote."""
    votes = members == members.max(axis=-1, keepdims=True)
    return entropy((votes / votes.sum(axis=-1, keepdims=True)).mean(axis=0))


MEASURES = {"margin": margin, "least_confidence": least_confidence, "entropy": entropy}
