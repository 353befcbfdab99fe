"""Rules that combine base methods' ranks of regulatory links without learning."""

from collections.abc import Iterator

import numpy as np

from fewlabel.core.errors import InputError, nearest
from fewlabel.core.learning.params import Count
from fewlabel.methods.networks.genes.base import ScoreCombiner

# The largest k that `TopK.variants` reports.
MAX_VARIANT_K = 20


class Borda(ScoreCombiner):
    """Borda count: score a link by its mean rank over the base methods."""

    def _combine(self, ranks: np.ndarray, is_known: np.ndarray) -> np.ndarray:
        return ranks.mean(axis=1)


class TopK(ScoreCombiner):
    """Score a link by its `k`-th best rank among the base methods, or by its worst if there are fewer."""

    def __init__(self, k: Count = 10) -> None:
        self.k = k

    def _combine(self, ranks: np.ndarray, is_known: np.ndarray) -> np.ndarray:
        self.best_ranks_ = np.sort(ranks, axis=1)[:, ::-1]
        k = min(self.k, ranks.shape[1])
        return self.best_ranks_[:, k - 1]

    def variants(self) -> Iterator[tuple[str, np.ndarray]]:
        """Yield a name and the links' scores for each k up to 20."""
        for k, scores in enumerate(self.best_ranks_.T[:MAX_VARIANT_K], start=1):
            yield f"k = {k}", scores


class BaseMethod(ScoreCombiner):
    """Score a link by its rank under one base method alone: the one that `method` names, or the first."""

    def __init__(self, method: str | None = None) -> None:
        self.method = method

    def _combine(self, ranks: np.ndarray, is_known: np.ndarray) -> np.ndarray:
        if self.method not in (None, *self.methods_):
            raise InputError(nearest("base method", self.method, self.methods_))
        self.ranks_ = ranks
        column = 0 if self.method is None else self.methods_.index(self.method)
        return ranks[:, column]

    def variants(self) -> Iterator[tuple[str, np.ndarray]]:
        """Yield the name and the links' scores of each base method."""
        return zip(self.methods_, self.ranks_.T, strict=True)
