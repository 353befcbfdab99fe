"""Overlapping, hierarchical clusters of nodes of several types. `Henpc` and `LpHclus` both predict from them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from fewlabel.core.errors import InputError
from fewlabel.core.types.network import HeterogeneousNetwork
from fewlabel.methods.networks.heterogeneous.cliques import strong_cliques
from fewlabel.methods.networks.heterogeneous.strength import OverPaths, Strengths, pair_strengths

_BLOCK = 256


@dataclass(frozen=True)
class Level:
    """The clusters of one level, the most cohesive first. `members` is a 0/1 matrix of clusters × target nodes."""

    members: sparse.csr_array
    cohesiveness: np.ndarray

    @classmethod
    def of(cls, clusters: Iterable[np.ndarray], strengths: Strengths) -> Self:
        """From each cluster's sorted node positions. A cluster that comes twice is kept once."""
        distinct = list({cluster.astype(int).tobytes(): cluster for cluster in clusters}.values())
        h = np.array([strengths.cohesiveness(cluster) for cluster in distinct])
        order = np.argsort(-h, kind="stable")
        nodes = np.concatenate([np.zeros(0, int), *(distinct[k] for k in order)])
        starts = np.cumsum([0, *(len(distinct[k]) for k in order)])
        shape = len(distinct), len(strengths.matrix)
        return cls(sparse.csr_array((np.ones(len(nodes), np.float32), nodes, starts), shape=shape), h[order])

    def __len__(self) -> int:
        return len(self.cohesiveness)

    def __getitem__(self, cluster: int | np.integer) -> np.ndarray:
        return self.members.indices[self.members.indptr[cluster] : self.members.indptr[cluster + 1]]


def merged(level: Level, strengths: Strengths, alpha: float) -> Iterator[np.ndarray]:
    """The next level's clusters. In turn, each cluster takes the free partner to which its mean strength is highest.

    They merge if that strength and the cohesiveness of their union both exceed α. Other clusters stay as they are.
    """
    M = level.members
    counts = M @ np.eye(len(strengths.compared))[strengths.kinds]
    free = np.ones(len(level), bool)
    for start in range(0, len(level), _BLOCK):
        block, others = start + np.flatnonzero(free[start : start + _BLOCK]), np.flatnonzero(free)
        # A node that lies in both clusters is as strong as can be with itself.
        pulls = M[block] @ strengths.matrix + M[block].toarray() * strengths.compared.diagonal()[strengths.kinds]
        n_pairs = counts[block] @ strengths.compared @ counts[others].T
        for cluster, between in zip(block, (M[others] @ pulls.T).T / np.maximum(n_pairs, 1), strict=True):
            between[~free[others] | (others == cluster)] = 0
            partner = others[between.argmax()]
            if free[cluster] and between.max() > alpha:
                union = np.union1d(level[cluster], level[partner])
                if strengths.cohesiveness(union) > alpha:
                    free[[cluster, partner]] = False
                    yield union
    yield from (level[cluster] for cluster in np.flatnonzero(free))


class MultiTypeClustering:
    """What an estimator that is built on the clusters inherits. It has the parameters named here."""

    beta: float | None
    alpha: float | None
    quantile: float
    overlap: int
    n_levels: int
    n_paths: int
    max_length: int
    over_paths: OverPaths
    random_state: Any

    def _cluster(self, network: HeterogeneousNetwork, targets: Sequence[str], level: int) -> Strengths:
        """Set `levels_` (at least up to `level`), `beta_`, `alpha_` and `meta_paths_`."""
        targets = list(dict.fromkeys(targets))
        strengths = pair_strengths(network, targets, self.n_paths, self.max_length, self.over_paths)
        self.meta_paths_, self.spans_ = strengths.meta_paths, strengths.spans
        self.ids_ = {kind: network.nodes[kind].ids for kind in targets}
        self.beta_ = _threshold(strengths, self.quantile) if self.beta is None else self.beta
        self.alpha_ = self.beta_ / 2 if self.alpha is None else self.alpha
        self.levels_ = [Level.of(self._first_clusters(strengths), strengths)]
        if not len(self.levels_[0]):
            raise InputError(f"no pair of nodes reaches the strength beta = {self.beta_:.3g}; lower it")
        while len(self.levels_) < max(self.n_levels, level):
            self.levels_.append(Level.of(self._next_clusters(self.levels_[-1], strengths), strengths))
        return strengths

    def _first_clusters(self, strengths: Strengths) -> Iterable[np.ndarray]:
        return strong_cliques(strengths, self.beta_, self.overlap, check_random_state(self.random_state))

    def _next_clusters(self, level: Level, strengths: Strengths) -> Iterable[np.ndarray]:
        return merged(level, strengths, self.alpha_)

    def clusters(self, level: int | None = None) -> pd.DataFrame:
        """A row for each cluster: its `cohesiveness`, and the ids of its nodes of each type.

        By default the level is the one that the predictions come from.
        """
        check_is_fitted(self)
        own = self._level(level)
        columns: dict[str, Any] = {"cohesiveness": own.cohesiveness}
        for kind, span in self.spans_.items():
            part = own.members[:, span]
            columns[kind] = [
                ids.tolist() for ids in np.split(self.ids_[kind].to_numpy()[part.indices], part.indptr[1:-1])
            ]
        return pd.DataFrame(columns).rename_axis("cluster")

    def _level(self, level: int | None) -> Level:
        level = self.level_ if level is None else level  # type: ignore[attr-defined]
        if not 1 <= level <= len(self.levels_):
            raise InputError(f"level must be from 1 to {len(self.levels_)}, not {level}; n_levels builds more")
        return self.levels_[level - 1]


def _threshold(strengths: Strengths, quantile: float) -> float:
    """The quantile among pairs without a link, so that in a dense network a clique can still hold new ones."""
    s = strengths.matrix[strengths.pairs() & ~strengths.linked]
    if not s.any():
        return float(np.min(strengths.matrix, where=strengths.matrix > 0, initial=1))
    return float(max(np.quantile(s, quantile, method="lower"), s[s > 0].min()))
