"""Rules that combine base methods' ranks of regulatory links without learning."""

from collections.abc import Iterator

import numpy as np

from fewlabel.core.errors import InputError, nearest
from fewlabel.core.learning.params import Count
from fewlabel.methods.networks.genes.base import ScoreCombiner


class Borda(ScoreCombiner):
    """A link's mean rank over the base methods."""

    def _combine(self, ranks: np.ndarray, is_known: np.ndarray) -> np.ndarray:
        return ranks.mean(axis=1)


class TopK(ScoreCombiner):
    """A link's `k`-th best rank among the base methods, or its worst if there are fewer."""

    def __init__(self, k: Count = 10) -> None:
        self.k = k

    def _combine(self, ranks: np.ndarray, is_known: np.ndarray) -> np.ndarray:
        self.best_ranks_ = np.sort(ranks, axis=1)[:, ::-1]
        return self.best_ranks_[:, : self.k][:, -1]

    def variants(self) -> Iterator[tuple[str, np.ndarray]]:
        """The scores for each k up to 20."""
        return ((f"k = {k}", scores) for k, scores in enumerate(self.best_ranks_.T[:20], start=1))


class BaseMethod(ScoreCombiner):
    """The ranks of one base method alone: the one that `method` names, or the first."""

    def __init__(self, method: str | None = None) -> None:
        self.method = method

    def _combine(self, ranks: np.ndarray, is_known: np.ndarray) -> np.ndarray:
        if self.method not in (None, *self.methods_):
            raise InputError(nearest("base method", self.method, self.methods_))
        self.ranks_ = ranks
        return ranks[:, 0 if self.method is None else self.methods_.index(self.method)]

    def variants(self) -> Iterator[tuple[str, np.ndarray]]:
        """The scores of each base method."""
        return zip(self.methods_, self.ranks_.T, strict=True)
