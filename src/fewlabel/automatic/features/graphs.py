"""The feature sets that rest on a graph of nearest neighbours over the labelled rows and a sample of the others."""

import numpy as np
from scipy import sparse

from fewlabel.automatic import defaults, limits
from fewlabel.automatic.features.rows import FeatureSet, GraphFeatureSet, Rows
from fewlabel.core.typing import Adjacency, Matrix
from fewlabel.methods.embedding.smoothing import SmoothedEmbedding, smooth
from fewlabel.methods.graph.builder import NeighborGraph
from fewlabel.methods.graph.harmonic import DAMPED_TOLERANCE
from fewlabel.methods.graph.solver import solve

# Directions of a kernel with a smaller share of its largest eigenvalue are rounding, as those between equal rows are.
MIN_EIGENVALUE = 1e-10


class NeighborLinks(FeatureSet):
    """Rows × nodes: the share of each node of the `graph` among a row's neighbours in the feature set `source`."""

    def __init__(self, source: FeatureSet, graph: NeighborGraph) -> None:
        self.source = source
        self.graph = graph

    def encode(self, rows: Rows) -> Adjacency:
        """Find each row's neighbours."""
        weights = self.graph.links(rows.encoded(self.source))
        return sparse.csr_array(weights / weights.sum(axis=1)[:, None])


class TableGraph(GraphFeatureSet):
    """The neighbour graph of the `pool` in the feature set `source`."""

    links: FeatureSet

    def __init__(self, pool: Rows, source: FeatureSet) -> None:
        self.nodes = pool.encoded(source)
        self.graph = NeighborGraph(scale=None).fit(self.nodes)
        self.fit_params = {"graph": self.graph}
        self.links = NeighborLinks(source, self.graph)


class EmbeddingGraph(GraphFeatureSet):
    """The `pool` in the feature set `source`, linked by angle and smoothed, as the embedding learners take it."""

    def __init__(self, pool: Rows, source: FeatureSet) -> None:
        self.source = source
        self.nodes = np.asarray(pool.encoded(source))
        self.smoothed = SmoothedEmbedding(self.nodes)
        self.graph = self.smoothed.graph
        self.fit_params = {"smoothed": self.smoothed}

    def encode(self, rows: Rows) -> Matrix:
        """Give the embedding as it is, since the estimator places a row among its neighbours."""
        return rows.encoded(self.source)


class EmbeddingLinks(FeatureSet):
    """Rows × nodes: the share of each node of an embedding's `graph` among a row's neighbours."""

    def __init__(self, graph: EmbeddingGraph) -> None:
        self.graph = graph

    def encode(self, rows: Rows) -> Adjacency:
        """Find each row's neighbours. A node is its own only neighbour."""
        return self.graph.smoothed.links(np.asarray(rows.encoded(self.graph)))


class NeighborMean(FeatureSet):
    """The mean of the `node_features` of the nodes that a row's `links` name."""

    def __init__(self, links: FeatureSet, node_features: np.ndarray) -> None:
        self.links = links
        self.node_features = node_features

    def encode(self, rows: Rows) -> np.ndarray:
        """Average over each row's neighbours."""
        return rows.encoded(self.links) @ self.node_features


def graph_kernel_features(weights: Adjacency, n_labeled: int) -> np.ndarray:
    """Features of the nodes whose inner products with the first labelled ones are the graph's kernel.

    The kernel is G·D·G with G = (L + damping·D)⁻¹: how much the influences of two nodes overlap. The features are
    Nyström's, K[:, S]·K[S, S]^(−1/2) for those labelled nodes S.
    """
    degrees = weights.sum(axis=1)
    diagonal = (1 + defaults.DAMPING) * degrees
    n_sources = min(n_labeled, limits.MAX_GRAPH_KERNEL_ROWS)
    influence = solve(weights, diagonal, np.eye(len(degrees), n_sources), DAMPED_TOLERANCE)
    kernel = solve(weights, diagonal, influence * degrees[:, None], DAMPED_TOLERANCE)

    among_sources = kernel[:n_sources]
    eigenvalues, eigenvectors = np.linalg.eigh((among_sources + among_sources.T) / 2)
    kept = eigenvalues > MIN_EIGENVALUE * eigenvalues[-1]
    return kernel @ (eigenvectors[:, kept] / np.sqrt(eigenvalues[kept]))


def smoothed_features(weights: Adjacency, features: np.ndarray) -> np.ndarray:
    """The nodes' features after a few steps towards the mean of their neighbours'."""
    walk = weights / weights.sum(axis=1)[:, None]
    stay = sparse.eye_array(len(features))
    step = sparse.csr_array(defaults.SMOOTHING_KEPT * stay + (1 - defaults.SMOOTHING_KEPT) * walk)
    return smooth(features, step, defaults.SMOOTHING_STEPS, restart=0)
