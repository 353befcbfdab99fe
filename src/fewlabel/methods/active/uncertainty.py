"""How unsure a learner is about each row. Higher is less sure, and several targets are averaged."""

import numpy as np
from scipy.special import entr

# Each takes probabilities, with the classes on the last axis.


def margin(probabilities: np.ndarray) -> np.ndarray:
    """1 − (p₁ − p₂), for the two most probable classes."""
    ordered = np.sort(probabilities, axis=-1)
    return 1 - ordered[..., -1] + (ordered[..., -2] if ordered.shape[-1] > 1 else 0)


def least_confidence(probabilities: np.ndarray) -> np.ndarray:
    """1 − p₁."""
    return 1 - probabilities.max(axis=-1)


def entropy(probabilities: np.ndarray) -> np.ndarray:
    """−Σ p log p."""
    return entr(probabilities).sum(axis=-1)


def vote_entropy(members: np.ndarray) -> np.ndarray:
    """The entropy of a committee's votes, whose members are on the first axis. A member that ties splits its vote."""
    votes = members == members.max(axis=-1, keepdims=True)
    return entropy((votes / votes.sum(axis=-1, keepdims=True)).mean(axis=0))


MEASURES = {"margin": margin, "least_confidence": least_confidence, "entropy": entropy}
