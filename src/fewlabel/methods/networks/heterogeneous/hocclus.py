"""A baseline in the style of HOCCLUS2, whose biclusters take the place of those of `LpHclus`."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from fewlabel.core.errors import NotApplicable
from fewlabel.methods.networks.heterogeneous.clustering import Level
from fewlabel.methods.networks.heterogeneous.lp_hclus import LpHclus
from fewlabel.methods.networks.heterogeneous.strength import Strengths

# Two bicliques are joined if the Jaccard similarity of their partners reaches this.
_MIN_JACCARD = 0.5


class Hocclus2Style(LpHclus):
    """A link predictor after an outline of HOCCLUS2 (Pio and others, 2013), with the parameters of `LpHclus`.

    It is not a copy of that program. Each node and its strong partners start as a biclique. Two bicliques whose
    partners overlap by half are joined, and keep the partners that they share. At each further level, two biclusters
    merge if their centroids lie within 2σ₁ + 2σ₂ of each other, where σ is a bicluster's spread around its centroid,
    and their union's cohesiveness exceeds α. HOCCLUS2's step that adds overlap with an SVM is left out, as these
    biclusters overlap from the start.
    """

    def _first_clusters(self, strengths: Strengths) -> Iterator[np.ndarray]:
        """Yield bicliques: a group of nodes of one type, with the partners to which all of them are strong."""
        if len(strengths.spans) != 2:
            raise NotApplicable("biclusters need links between two types of node")
        is_strong = strengths.matrix >= np.float32(self.beta_)

        for node_type in (0, 1):
            starts = np.flatnonzero((strengths.node_types == node_type) & is_strong.any(axis=1))
            groups = [[node] for node in starts.tolist()]
            while True:
                joined = _join_similar_groups(groups, is_strong)
                if len(joined) == len(groups):
                    break
                groups = joined

            for group in groups:
                partners = np.flatnonzero(is_strong[group].all(axis=0))
                yield np.union1d(group, partners)

    def _next_clusters(self, level: Level, strengths: Strengths) -> Iterator[np.ndarray]:
        """Yield the next level's biclusters, by merging near ones in twos."""
        # A node of the first type is described by its strengths, and a bicluster by its nodes of that type.
        first_type, second_type = strengths.spans
        points = strengths.between(first_type, second_type)
        members = level.members[:, strengths.spans[first_type]]
        distances, sigma = _centroid_distances_and_spreads(points, members)

        is_near = distances <= 2 * (sigma[:, None] + sigma)
        closeness = np.where(is_near, 1 / (1 + distances), 0)
        for first, second in _match_greedily(closeness):
            union = np.union1d(level[first], level[second])
            if strengths.cohesiveness(union) > self.alpha_:
                yield union
            else:
                yield level[first]
                yield level[second]


def _centroid_distances_and_spreads(points: np.ndarray, members: sparse.csr_array) -> tuple[np.ndarray, np.ndarray]:
    """Return the distances between the clusters' centroids, and each cluster's σ around its centroid."""
    averaging = sparse.diags_array(1 / members.sum(axis=1)) @ members
    centroids = averaging @ points
    squared_norms = (centroids**2).sum(axis=1)

    variances = averaging @ (points**2).sum(axis=1) - squared_norms
    squared_distances = squared_norms[:, None] + squared_norms - 2 * centroids @ centroids.T
    return np.sqrt(squared_distances.clip(0)), np.sqrt(variances.clip(0))


def _join_similar_groups(groups: list[list[int]], is_strong: np.ndarray) -> list[list[int]]:
    """Join groups of nodes in twos where their strong partners overlap enough. The other groups stay as they are."""
    partners = np.array([is_strong[group].all(axis=0) for group in groups], np.float32).reshape(-1, len(is_strong))
    n_shared = partners @ partners.T
    n_partners = partners.sum(axis=1)
    jaccard = n_shared / (n_partners[:, None] + n_partners - n_shared)
    jaccard[jaccard < _MIN_JACCARD] = 0

    return [
        groups[first] if first == second else groups[first] + groups[second]
        for first, second in _match_greedily(jaccard)
    ]


def _match_greedily(merit: np.ndarray) -> Iterator[tuple[int, int]]:
    """Pair each item with the best free one of positive merit, or else with itself. The best items choose first."""
    np.fill_diagonal(merit, 0)
    is_free = np.ones(len(merit), bool)
    for item in np.argsort(-merit.max(axis=1, initial=0), kind="stable"):
        if is_free[item]:
            merit_of_free = np.where(is_free, merit[item], 0)
            partner = int(merit_of_free.argmax()) if merit_of_free.any() else item
            is_free[[item, partner]] = False
            yield item, partner
