"""LP-HCLUS: rank missing links by the cohesiveness of the clusters that hold both ends."""

from collections.abc import Iterator
from typing import Literal, get_args

import numpy as np

from fewlabel.core.learning.params import Count, Fraction, Positive, Seed
from fewlabel.core.types.network import HeterogeneousNetwork, Links
from fewlabel.methods.networks.heterogeneous.clustering import Level, MultiTypeClustering
from fewlabel.methods.networks.heterogeneous.link_predictor import LinkPredictor
from fewlabel.methods.networks.heterogeneous.strength import OverPaths

Combine = Literal["avg", "max", "min", "ec"]


class LpHclus(MultiTypeClustering, LinkPredictor):
    """Link prediction through multi-type clusters, based on Barracchia, Pio, D'Elia and Ceci (2020).

    A pair's strength s comes from the meta-paths between its nodes. Level 1 holds cliques of pairs with s ≥ β. Each
    further level merges clusters in twos while their cohesiveness h, the mean of s, exceeds α. A pair's score combines
    h of the clusters that hold both its nodes. Pairs that share no cluster follow, in order of s.

    `new_links` gives each link's `score`, `strength` and `clusters`, whose numbers index `clusters()`.

    Parameters
    ----------
    combine : {"avg", "max", "min", "ec"}, default="ec"
        The mean, maximum or minimum of h, or evidence combination: "ec" = 1 − Π(1 − h).
    level : int, default=1
        The level whose clusters give the scores.
    beta : float, default=None
        β, the least strength of a pair in a cluster of level 1. By default its `quantile` among unlinked pairs.
    alpha : float, default=None
        α, the cohesiveness that merged clusters must exceed; β / 2 by default.
    quantile : float, default=0.95
        The quantile that gives the default β.
    overlap : int, default=30
        A node stops seeding clusters once it lies in so many.
    n_levels : int, default=3
        The levels of clusters to build.
    n_paths : int, default=3
        The number of shortest meta-paths that give a pair's strength.
    max_length : int, default=4
        The most links of a meta-path.
    over_paths : {"max", "mean"}, default="mean"
        How the strengths along the meta-paths are joined.
    random_state : int, RandomState or None, default=0
        The seed.

    Attributes
    ----------
    beta_ : float
        The β that was used.
    alpha_ : float
        The α that was used.
    scores_ : DataFrame of shape (n_sources, n_targets)
        Values in the order of the scores: −Σ ln(1 − h) for "ec", which cannot saturate, and s − 1 without a shared
        cluster.

    Examples
    --------
    >>> import pandas as pd
    >>> known = pd.DataFrame({"rna": list("aabbbccdd"), "disease": list("xyxyzxzuv")})
    >>> model = LpHclus().fit(HeterogeneousNetwork({"rna": None, "disease": None}, {"causes": known}))
    >>> sorted(map(tuple, model.new_links(2)[["rna", "disease"]].to_numpy()))
    [('a', 'z'), ('c', 'y')]
    """

    def __init__(
        self,
        combine: Combine = "ec",
        level: Count = 1,
        *,
        beta: Positive | None = None,
        alpha: Fraction | None = None,
        quantile: Fraction = 0.95,
        overlap: Count = 30,
        n_levels: Count = 3,
        n_paths: Count = 3,
        max_length: Count = 4,
        over_paths: OverPaths = "mean",
        random_state: Seed = 0,
    ) -> None:
        self.combine = combine
        self.level = level
        self.beta = beta
        self.alpha = alpha
        self.quantile = quantile
        self.overlap = overlap
        self.n_levels = n_levels
        self.n_paths = n_paths
        self.max_length = max_length
        self.over_paths = over_paths
        self.random_state = random_state

    def _score(self, network: HeterogeneousNetwork, links: Links) -> np.ndarray:
        strengths = self._cluster(network, [links.source, links.target], self.level)
        self.strengths_, self.level_ = strengths.between(links.source, links.target).copy(), self.level
        return self._ranking(self._level(None), self.combine)

    def _ranking(self, level: Level, combine: Combine) -> np.ndarray:
        sources, targets = self._sides(level)
        s = self.strengths_.astype(float)
        h = -np.log1p(-level.cohesiveness.clip(max=1 - 1e-6)) if combine == "ec" else level.cohesiveness
        shared = (sources.T @ targets).toarray()
        if combine in ("avg", "ec"):
            combined = (sources.T @ targets.multiply(h[:, None])).toarray()
            combined /= shared.clip(1) if combine == "avg" else 1
        else:
            combined = np.zeros(s.shape)
            a, b = Level(sources, h), Level(targets, h)
            for cluster in range(len(h))[:: -1 if combine == "max" else 1]:  # They are sorted, so the last one counts.
                combined[np.ix_(a[cluster], b[cluster])] = h[cluster]
        return np.where(shared > 0, combined + 1e-9 * s, s - 1)  # Strength breaks the ties within a cluster.

    def _sides(self, level: Level) -> tuple:
        return tuple(level.members[:, self.spans_[kind]] for kind in (self.known_.source, self.known_.target))

    def _describe(self, rows: np.ndarray, columns: np.ndarray) -> dict[str, object]:
        sources, targets = (side.T.tocsr() for side in self._sides(self._level(None)))
        shared = sources[rows].multiply(targets[columns]).tolil().rows
        score = self.scores_.to_numpy()[rows, columns].clip(0)
        return {
            "score": -np.expm1(-score) if self.combine == "ec" else score.clip(max=1),
            "strength": self.strengths_[rows, columns],
            "clusters": [sorted(clusters) for clusters in shared],
        }

    def variants(self) -> Iterator[tuple[str, np.ndarray]]:
        """The scores by each way of combining, at each level."""
        for number, level in enumerate(self.levels_, start=1):
            for combine in get_args(Combine):
                yield f"{combine.upper()}, level {number}", self._ranking(level, combine)
