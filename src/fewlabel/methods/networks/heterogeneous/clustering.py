"""Overlapping, hierarchical clusters of nodes of several types. `Henpc` and `LpHclus` both predict from them.

Level 1 holds cliques whose pairs all have a strength s ≥ β. Each further level merges clusters in twos while their
cohesiveness h, the mean of s over their pairs, exceeds α. The scheme follows Ceci's lecture on HENPC and LP-HCLUS; the
choice of partners and the defaults of β and α are ours.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from fewlabel.core.errors import InputError
from fewlabel.core.learning.params import Seed
from fewlabel.core.types.network import HeterogeneousNetwork
from fewlabel.methods.networks.heterogeneous.cliques import strong_cliques
from fewlabel.methods.networks.heterogeneous.strength import OverPaths, Strengths, pair_strengths

# The clusters that are compared with all others at once, which bounds memory.
_BLOCK_SIZE = 256


@dataclass(frozen=True)
class Level:
    """The clusters of one level, the most cohesive first.

    Attributes
    ----------
    members : sparse matrix of shape (n_clusters, n_nodes)
        1 where a cluster holds a node. The nodes are those of all target types.
    cohesiveness : ndarray of shape (n_clusters,)
        Each cluster's h.
    """

    members: sparse.csr_array
    cohesiveness: np.ndarray

    @classmethod
    def from_clusters(cls, clusters: Iterable[np.ndarray], strengths: Strengths) -> Self:
        """Build a level from each cluster's sorted node positions. A cluster that comes twice is kept once."""
        by_content = {cluster.astype(int).tobytes(): cluster for cluster in clusters}
        distinct = list(by_content.values())
        h = np.array([strengths.cohesiveness(cluster) for cluster in distinct])
        order = np.argsort(-h, kind="stable")
        ordered = [distinct[position] for position in order]

        indices = np.concatenate([np.zeros(0, int), *ordered])
        indptr = np.cumsum([0, *map(len, ordered)])
        ones = np.ones(len(indices), np.float32)
        members = sparse.csr_array((ones, indices, indptr), shape=(len(ordered), len(strengths.matrix)))
        return cls(members, h[order])

    def __len__(self) -> int:
        return len(self.cohesiveness)

    def __getitem__(self, cluster: int | np.integer) -> np.ndarray:
        """Return the positions of a cluster's nodes."""
        return self.members.indices[self.members.indptr[cluster] : self.members.indptr[cluster + 1]]


def merge_clusters(level: Level, strengths: Strengths, alpha: float) -> Iterator[np.ndarray]:
    """Yield the clusters of the next level.

    In turn, each cluster takes the unmerged partner to which its mean strength is highest. They merge if that strength
    and the cohesiveness of their union both exceed α. The other clusters stay as they are.
    """
    type_indicators = np.eye(len(strengths.compared))[strengths.node_types]
    type_counts = level.members @ type_indicators
    is_unmerged = np.ones(len(level), bool)

    for start in range(0, len(level), _BLOCK_SIZE):
        block = start + np.flatnonzero(is_unmerged[start : start + _BLOCK_SIZE])
        partners = np.flatnonzero(is_unmerged)
        n_pairs = type_counts[block] @ strengths.compared @ type_counts[partners].T
        summed = _summed_strengths(level.members[block], level.members[partners], strengths)

        for cluster, mean_strengths in zip(block, summed / np.maximum(n_pairs, 1), strict=True):
            mean_strengths[~is_unmerged[partners] | (partners == cluster)] = 0
            if is_unmerged[cluster] and mean_strengths.max() > alpha:
                partner = partners[mean_strengths.argmax()]
                union = np.union1d(level[cluster], level[partner])
                if strengths.cohesiveness(union) > alpha:
                    is_unmerged[[cluster, partner]] = False
                    yield union

    for cluster in np.flatnonzero(is_unmerged):
        yield level[cluster]


def _summed_strengths(first: sparse.csr_array, second: sparse.csr_array, strengths: Strengths) -> np.ndarray:
    """Return the summed strength between the nodes of each `first` cluster and those of each `second` one."""
    # A node that lies in both clusters has strength 1 with itself, if pairs within its type count at all.
    self_strength = strengths.compared.diagonal()[strengths.node_types]
    to_each_node = first @ strengths.matrix + first.toarray() * self_strength
    return (second @ to_each_node.T).T


class MultiTypeClustering:
    """Mixin that gives `Henpc` and `LpHclus` their clusters. The estimator provides the attributes named here."""

    beta: float | None
    alpha: float | None
    quantile: float
    overlap: int
    n_levels: int
    n_paths: int
    max_length: int
    over_paths: OverPaths
    random_state: Seed
    level_: int

    def _build_levels(self, network: HeterogeneousNetwork, target_types: Sequence[str], min_levels: int) -> Strengths:
        """Cluster the nodes of the target types into `levels_`, and return the strengths of their pairs.

        It also sets `beta_` and `alpha_`, and refuses a β that no pair reaches.
        """
        target_types = list(dict.fromkeys(target_types))
        strengths = pair_strengths(network, target_types, self.n_paths, self.max_length, self.over_paths)
        self.meta_paths_ = strengths.meta_paths
        self.spans_ = strengths.spans
        self.ids_ = {node_type: network.nodes[node_type].ids for node_type in target_types}

        self.beta_ = _default_beta(strengths, self.quantile) if self.beta is None else self.beta
        self.alpha_ = self.beta_ / 2 if self.alpha is None else self.alpha

        self.levels_ = [Level.from_clusters(self._first_clusters(strengths), strengths)]
        if not len(self.levels_[0]):
            raise InputError(f"no pair of nodes reaches the strength beta = {self.beta_:.3g}; lower it")
        while len(self.levels_) < max(self.n_levels, min_levels):
            clusters = self._next_clusters(self.levels_[-1], strengths)
            self.levels_.append(Level.from_clusters(clusters, strengths))
        return strengths

    def _first_clusters(self, strengths: Strengths) -> Iterable[np.ndarray]:
        """Return the node positions of each cluster of level 1."""
        return strong_cliques(strengths, self.beta_, self.overlap, check_random_state(self.random_state))

    def _next_clusters(self, level: Level, strengths: Strengths) -> Iterable[np.ndarray]:
        """Return the node positions of each cluster of the level above `level`."""
        return merge_clusters(level, strengths, self.alpha_)

    def clusters(self, level: int | None = None) -> pd.DataFrame:
        """A row for each cluster: its `cohesiveness`, and the ids of its nodes of each type.

        By default the level is the one that the predictions come from.
        """
        check_is_fitted(self)
        chosen = self._get_level(level)
        columns: dict[str, object] = {"cohesiveness": chosen.cohesiveness}
        for node_type, span in self.spans_.items():
            members = chosen.members[:, span]
            member_ids = self.ids_[node_type].to_numpy()[members.indices]
            columns[node_type] = [ids.tolist() for ids in np.split(member_ids, members.indptr[1:-1])]
        return pd.DataFrame(columns).rename_axis("cluster")

    def _get_level(self, number: int | None = None) -> Level:
        """Return the level of this number, counted from 1, or by default the one that the predictions come from."""
        if number is None:
            number = self.level_
        if not 1 <= number <= len(self.levels_):
            raise InputError(f"level must be from 1 to {len(self.levels_)}, not {number}; n_levels builds more")
        return self.levels_[number - 1]


def _default_beta(strengths: Strengths, quantile: float) -> float:
    """Return a quantile of the strength of unlinked pairs, but never zero.

    Linked pairs are left out, so that in a dense network a clique can still hold new links.
    """
    unlinked = strengths.matrix[strengths.pairs() & ~strengths.linked]
    if not unlinked.any():
        return float(np.min(strengths.matrix, where=strengths.matrix > 0, initial=1))
    least_positive = unlinked[unlinked > 0].min()
    return float(max(np.quantile(unlinked, quantile, method="lower"), least_positive))
