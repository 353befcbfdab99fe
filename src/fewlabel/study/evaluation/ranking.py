"""Score a ranking in which few candidates are true, and many tie."""

import numpy as np


class Ranking:
    """Where the true candidates stand. Every measure is the mean over all orders of tied candidates.

    >>> ranking = Ranking(np.array([True, False, True, False]), np.array([3, 2, 2, 1]))
    >>> ranking.true_positive_rates(3).tolist(), ranking.auroc()
    ([0.5, 0.75, 1.0], 0.875)
    """

    def __init__(self, is_true: np.ndarray, scores: np.ndarray) -> None:
        if np.isnan(scores).any():
            raise ValueError("a score is NaN")
        ordered, hits = np.sort(scores), scores[is_true]
        self.n = len(scores)
        self.below = ordered.searchsorted(hits)
        self.tied = ordered.searchsorted(hits, side="right") - self.below

    def true_positive_rates(self, most: int) -> np.ndarray:
        """TPR@k, the share of the true candidates that are among the best k, for k from 1 to `most` or to all."""
        first = self.n - self.below - self.tied
        # A true candidate is as likely to stand at each place of its block of ties.
        changes = np.bincount(first, 1 / self.tied, self.n + 1) - np.bincount(
            first + self.tied, 1 / self.tied, self.n + 1
        )
        return changes[: min(most, self.n)].cumsum().cumsum() / len(first)

    def auroc(self) -> float:
        """The chance that a true candidate outranks another one."""
        n_true = len(self.below)
        wins = (self.below + self.tied / 2).sum() - n_true**2 / 2
        return float(wins / (n_true * (self.n - n_true)))
