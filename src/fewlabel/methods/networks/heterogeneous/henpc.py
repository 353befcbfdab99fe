"""HENPC: classify nodes by the votes of the labelled nodes that share their clusters."""

from collections.abc import Iterator, Sequence
from typing import Any, Literal

import numpy as np

from fewlabel.core.learning.params import Count, Fraction, Positive, Seed
from fewlabel.core.types.network import HeterogeneousNetwork
from fewlabel.methods.networks.heterogeneous.clustering import MultiTypeClustering
from fewlabel.methods.networks.heterogeneous.strength import OverPaths
from fewlabel.methods.networks.nodes.base import NodeClassifier


class Henpc(MultiTypeClustering, NodeClassifier):
    """Node classification through multi-type clusters, based on Pio, Serafino, Malerba and Ceci (2018).

        vote(x, y) = Σ over the clusters G that hold x of (the labelled nodes of class y in G)

    A node without votes asks the next level, then all labelled nodes in proportion to its strength with them, and last
    the class prior. `LpHclus` describes the clustering, and `clusters` lists its result.

    Parameters
    ----------
    level : int or "auto", default="auto"
        The level whose clusters vote. "auto" takes the one that classifies the labelled nodes best when each leaves out
        its own vote.
    with_types : list of str, default=()
        Further node types that join the clusters.
    beta : float, default=None
        β, the least strength of a pair in a cluster of level 1. By default its `quantile` among unlinked pairs.
    alpha : float, default=None
        α, the cohesiveness that merged clusters must exceed; β / 2 by default.
    quantile : float, default=0.95
        The quantile that gives the default β.
    overlap : int, default=10
        A node stops seeding clusters once it lies in so many.
    n_levels : int, default=3
        The levels of clusters to build.
    n_paths : int, default=3
        The number of shortest meta-paths that give a pair's strength.
    max_length : int, default=4
        The most links of a meta-path.
    over_paths : {"max", "mean"}, default="max"
        How the strengths along the meta-paths are joined.
    unlabeled : scalar, default=None
        A value of `y` that marks an unlabelled row, besides NaN and None, such as −1.
    random_state : int, RandomState or None, default=0
        The seed.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The classes, in the order of the probabilities.
    nodes_ : Index of shape (n_nodes,)
        The ids of the nodes of the target type.
    transduction_ : ndarray of shape (n_nodes,)
        Their classes.
    label_distributions_ : ndarray of shape (n_nodes, n_classes)
        Their class probabilities.
    unreached_ : ndarray of shape (n_nodes,)
        Marks the nodes that nothing relates to a labelled one. Their classes are guesses.
    beta_ : float
        The β that was used.
    alpha_ : float
        The α that was used.
    level_ : int
        The level that was used.

    Examples
    --------
    >>> import pandas as pd
    >>> papers = pd.DataFrame({"author": list("aabb"), "topic": ["trees", None, None, "graphs"]})
    >>> network = HeterogeneousNetwork({"paper": papers, "author": None})
    >>> Henpc().fit(network, "topic").predict().tolist()
    ['trees', 'trees', 'graphs', 'graphs']
    """

    def __init__(
        self,
        level: Count | Literal["auto"] = "auto",
        *,
        with_types: Sequence[str] = (),
        beta: Positive | None = None,
        alpha: Fraction | None = None,
        quantile: Fraction = 0.95,
        overlap: Count = 10,
        n_levels: Count = 3,
        n_paths: Count = 3,
        max_length: Count = 4,
        over_paths: OverPaths = "max",
        unlabeled: Any = None,
        random_state: Seed = 0,
    ) -> None:
        self.level = level
        self.with_types = with_types
        self.beta = beta
        self.alpha = alpha
        self.quantile = quantile
        self.overlap = overlap
        self.n_levels = n_levels
        self.n_paths = n_paths
        self.max_length = max_length
        self.over_paths = over_paths
        self.unlabeled = unlabeled
        self.random_state = random_state

    def _classify(self, network: HeterogeneousNetwork, Y: np.ndarray) -> np.ndarray:
        strengths = self._cluster(network, [self.target_, *self.with_types], 1 if self.level == "auto" else self.level)
        labeled = Y.any(axis=1)
        votes = strengths.between(self.target_, self.target_)[:, labeled] @ Y[labeled]
        self.level_distributions_: list[np.ndarray] = []
        for level in self.levels_[::-1]:
            M = level.members[:, self.spans_[self.target_]]
            own = M.T @ (M @ Y) - M.sum(axis=0)[:, None] * Y
            votes = np.where(own.any(axis=1, keepdims=True), own, votes)
            filled = np.where(votes.any(axis=1, keepdims=True), votes, Y.sum(axis=0))
            self.level_distributions_.insert(0, filled / filled.sum(axis=1, keepdims=True))
        self.unreached_ = ~votes.any(axis=1) & ~labeled
        hits = [Y[np.arange(len(Y)), shares.argmax(axis=1)].sum() for shares in self.level_distributions_]
        self.level_ = int(np.argmax(hits)) + 1 if self.level == "auto" else self.level
        return self.level_distributions_[self.level_ - 1]

    def variants(self) -> Iterator[tuple[str, np.ndarray]]:
        """The class probabilities at each level. A labelled node's are from the votes of the others."""
        return ((f"level {number}", shares) for number, shares in enumerate(self.level_distributions_, start=1))
