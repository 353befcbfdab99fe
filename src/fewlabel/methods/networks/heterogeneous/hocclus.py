"""A baseline in the style of HOCCLUS2, whose biclusters take the place of those of `LpHclus`."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from fewlabel.core.errors import NotApplicable
from fewlabel.methods.networks.heterogeneous.clustering import Level
from fewlabel.methods.networks.heterogeneous.lp_hclus import LpHclus
from fewlabel.methods.networks.heterogeneous.strength import Strengths

_MIN_JACCARD = 0.5


class Hocclus2Style(LpHclus):
    """Follows an outline of HOCCLUS2 (Pio and others, 2013), and is no copy of it. The parameters are `LpHclus`'s.

    Each node and its strong partners start as a biclique. Two bicliques whose partners overlap by half are joined,
    and keep the partners that they share. At each further level, two biclusters merge if their centroids lie within
    2σ₁ + 2σ₂ of each other and their union's cohesiveness exceeds α. HOCCLUS2's step that adds overlap with an SVM
    is left out, as these biclusters overlap from the start.
    """

    def _first_clusters(self, strengths: Strengths) -> Iterator[np.ndarray]:
        if len(strengths.spans) != 2:
            raise NotApplicable("biclusters need links between two types of node")
        strong = strengths.matrix >= np.float32(self.beta_)
        for kind in (0, 1):
            groups = np.argwhere((strengths.kinds == kind) & strong.any(axis=1)).tolist()
            while len(joined := list(_joined(groups, strong))) < len(groups):
                groups = joined
            yield from (np.union1d(group, np.flatnonzero(strong[group].all(axis=0))) for group in groups)

    def _next_clusters(self, level: Level, strengths: Strengths) -> Iterator[np.ndarray]:
        # A node of the first type is described by its strengths, and a bicluster by its nodes of that type.
        first, second = strengths.spans
        points, members = strengths.between(first, second), level.members[:, strengths.spans[first]]
        means = sparse.diags_array(1 / members.sum(axis=1)) @ members
        centroids = means @ points
        lengths = (centroids**2).sum(axis=1)
        sigma = np.sqrt((means @ (points**2).sum(axis=1) - lengths).clip(0))
        distances = np.sqrt((lengths[:, None] + lengths - 2 * centroids @ centroids.T).clip(0))
        is_near = distances <= 2 * (sigma[:, None] + sigma)
        for a, b in _matched(np.where(is_near, 1 / (1 + distances), 0)):
            union = np.union1d(level[a], level[b])
            yield from [union] if strengths.cohesiveness(union) > self.alpha_ else [level[a], level[b]]


def _joined(groups: list[list[int]], strong: np.ndarray) -> Iterator[list[int]]:
    partners = np.array([strong[group].all(axis=0) for group in groups], np.float32).reshape(-1, len(strong))
    shared, sizes = partners @ partners.T, partners.sum(axis=1)
    jaccard = shared / (sizes[:, None] + sizes - shared)
    return (groups[a] if a == b else groups[a] + groups[b] for a, b in _matched(jaccard * (jaccard >= _MIN_JACCARD)))


def _matched(merit: np.ndarray) -> Iterator[tuple[int, int]]:
    """Pair each item with the best free one of positive merit, or else with itself. The best items choose first."""
    np.fill_diagonal(merit, 0)
    free = np.ones(len(merit), bool)
    for a in np.argsort(-merit.max(axis=1, initial=0), kind="stable"):
        if free[a]:
            options = merit[a] * free
            b = int(options.argmax()) if options.any() else a
            free[[a, b]] = False
            yield a, b
