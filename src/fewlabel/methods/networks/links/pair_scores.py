"""The forms that a score of a pair of nodes takes. Each is computed for given pairs, without a matrix of all pairs."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from scipy import sparse

from fewlabel.methods.networks.links.products import entries_at, largest_entries

End = Literal["source", "target"]

# Dense factors are multiplied for this many pairs at a time, whose rows fit the processor's cache.
_DENSE_BATCH = 4096


@dataclass(frozen=True)
class Pairs:
    """Pairs of nodes, as the positions of their `sources` and `targets`."""

    sources: np.ndarray
    targets: np.ndarray

    def __len__(self) -> int:
        return len(self.sources)

    def __getitem__(self, chosen: np.ndarray | slice) -> "Pairs":
        return Pairs(self.sources[chosen], self.targets[chosen])

    @cached_property
    def swapped(self) -> "Pairs":
        """The same pairs, from their other end."""
        return Pairs(self.targets, self.sources)

    @cached_property
    def order(self) -> np.ndarray:
        """The order in which the pairs of each source stand together."""
        return np.argsort(self.sources, kind="stable")


@dataclass(frozen=True)
class PairScore:
    """Base class of the scores. `evidence` names the group of related scores that a score belongs to."""

    name: str
    evidence: str

    def at(self, pairs: Pairs) -> np.ndarray:
        """Return the score of each pair."""
        raise NotImplementedError

    def within_one_type(self, pairs: Pairs) -> np.ndarray:
        """Return the scores of pairs that have no direction."""
        return (self.at(pairs) + self.at(pairs.swapped)) / 2


@dataclass(frozen=True)
class PathSum(PairScore):
    """score(a, b) = Σ over nodes x of the type `middle` of first[a, x] · second[b, x].

    a is the pair's node at the end `start`, and b the other. A score that `is_dense` reaches all pairs, so it proposes
    no candidates. Without a `middle` type, `second` is the identity.
    """

    start: End
    middle: str | None
    first: sparse.csr_array
    second: sparse.csr_array
    is_dense: bool = False

    def at(self, pairs: Pairs) -> np.ndarray:
        """Return the score of each pair."""
        pairs = pairs if self.start == "source" else pairs.swapped
        grouped = pairs[pairs.order]
        values = np.empty(len(pairs), np.float32)
        values[pairs.order] = entries_at(self.first, self.second, grouped.sources, grouped.targets)
        return values

    def terms(self, source: int, target: int) -> np.ndarray:
        """Return what each middle node adds to the score of one pair."""
        start, end = (source, target) if self.start == "source" else (target, source)
        return self.first[[start]].multiply(self.second[[end]]).toarray().ravel()

    def best_pairs(self, n_pairs: int, known: sparse.csr_array) -> Pairs:
        """Return about `n_pairs` pairs without a `known` link: the best few of each node at the `start`."""
        excluded = known if self.start == "source" else sparse.csr_array(known.T)
        k = max(n_pairs // self.first.shape[0], 1)
        starts, ends = largest_entries(self.first, self.second, k, excluded).nonzero()
        return Pairs(starts, ends) if self.start == "source" else Pairs(ends, starts)


@dataclass(frozen=True)
class DotProduct(PairScore):
    """score(a, b) = of_sources[a] · of_targets[b], for a few dense columns."""

    of_sources: np.ndarray
    of_targets: np.ndarray

    def at(self, pairs: Pairs) -> np.ndarray:
        """Return the score of each pair."""
        values = np.empty(len(pairs), np.float32)
        for start in range(0, len(pairs), _DENSE_BATCH):
            batch = slice(start, start + _DENSE_BATCH)
            of_sources = self.of_sources.take(pairs.sources[batch], axis=0)
            of_targets = self.of_targets.take(pairs.targets[batch], axis=0)
            values[batch] = np.einsum("ij,ij->i", of_sources, of_targets)
        return values


@dataclass(frozen=True)
class NodeValue(PairScore):
    """score(a, b) = the value of the node at one `end`.

    Pairs within one type have no ends, so the lower of their two values stands for the source's.
    """

    end: End
    values: np.ndarray

    def at(self, pairs: Pairs) -> np.ndarray:
        """Return the score of each pair."""
        return self.values[pairs.sources if self.end == "source" else pairs.targets]

    def within_one_type(self, pairs: Pairs) -> np.ndarray:
        """Return the lower or the higher value of each pair."""
        choose = np.minimum if self.end == "source" else np.maximum
        return choose(self.at(pairs), self.at(pairs.swapped))
