"""Average a label model's probabilities over what votes cannot show: how often all sources are misled together.

Sources that agree may all be right, or all follow one false cue, and both give the same votes. A label model therefore
finds their consensus, which need not be the truth. The prior that links the two is ours:

    P(y | votes) = r · P(consensus = y | votes) + (1 − r) · π(y),    r = u^(1/n),    u ~ Uniform(0, 1),

for an item with n independent votes. The soundness r is the chance that the consensus is about the truth at all. It is
distributed as the largest of n uniform numbers: nothing is known of one source, and n sources are as sound as the best
of them. Its mean is n / (n + 1), so the class balance π counts as one more vote. Gold labels give u a posterior.
"""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
from scipy.special import softmax

from fewlabel.methods.weak.sources import TINY

# The values of u that are averaged over. They are dense near 0, since only there is a crowd of many votes unsound.
_EDGES = np.r_[0, np.geomspace(1e-12, 0.01, 40, endpoint=False), np.linspace(0.01, 1, 100)]
U_VALUES = (_EDGES[:-1] + _EDGES[1:]) / 2
U_PRIOR = np.diff(_EDGES)


@dataclass(frozen=True)
class SharedErrors:
    """A belief about the errors that all sources share: the class `balance`, and a weight for each of `U_VALUES`."""

    balance: np.ndarray
    weights: np.ndarray = field(default_factory=U_PRIOR.copy)

    def average(self, consensus: np.ndarray, n_votes: np.ndarray) -> np.ndarray:
        """Turn the probabilities of the consensus into those of the truth, both as items × classes.

        >>> three_agree = SharedErrors(np.array([0.5, 0.5])).average(np.array([[1.0, 0.0]]), np.array([3]))
        >>> three_agree.round(3).tolist()
        [[0.875, 0.125]]
        """
        distinct, positions = np.unique(n_votes, return_inverse=True)
        soundness = (_soundness(distinct) @ self.weights)[positions, None]
        return soundness * consensus + (1 - soundness) * self._fallback(consensus)

    def given_gold(self, consensus: np.ndarray, n_votes: np.ndarray, gold: np.ndarray) -> Self:
        """Update the weights by Bayes' rule, from items whose `gold` class codes are known."""
        items = np.arange(len(gold))
        if_sound = consensus[items, gold]
        if_misled = self._fallback(consensus)[items, gold]

        log_weights = np.log(self.weights)
        for n in np.unique(n_votes):
            soundness = _soundness(np.array([n]))
            likelihood = soundness * if_sound[n_votes == n, None] + (1 - soundness) * if_misled[n_votes == n, None]
            log_weights += np.log(likelihood).sum(axis=0)
        return replace(self, weights=softmax(log_weights))

    def _fallback(self, consensus: np.ndarray) -> np.ndarray:
        """The classes' shares among misleading items, as items × classes.

        They are the class balance, except that an item's likeliest class is taken to be as common as any. Otherwise
        doubt alone would overturn every lone vote for a rare class.
        """
        is_likeliest = consensus > consensus.max(axis=1, keepdims=True) - TINY
        shares = np.where(is_likeliest, self.balance.max(), self.balance)
        return shares / shares.sum(axis=1, keepdims=True)


def _soundness(n_votes: np.ndarray) -> np.ndarray:
    """Compute r = u^(1/n), as numbers of votes × `U_VALUES`."""
    return U_VALUES ** (1 / np.maximum(n_votes, 1)[:, None])
