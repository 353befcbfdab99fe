"""The feature sets of a network that the user gave. A row is found in it by its position, so no new row can be."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from fewlabel.automatic import defaults, limits
from fewlabel.automatic.features.rows import FeatureSet, GraphFeatureSet, Rows
from fewlabel.core.typing import Adjacency, Matrix
from fewlabel.methods.embedding.smoothing import smooth
from fewlabel.methods.graph.builder import NeighborGraph
from fewlabel.methods.multiview.links import NodeFeatureSets


@dataclass(frozen=True)
class NetworkFeatures:
    """Two sets of features for the nodes of a network, and its `links` both ways and from each node to itself.

    `along_links` are spread as by a graph convolution, which suits links between rows of one class.
    `beside_neighbors` are a node's own beside its neighbours' mean and its degree, which suits any other pattern.
    """

    along_links: np.ndarray
    beside_neighbors: np.ndarray
    links: Adjacency


def network_features(features: Matrix, graph: Adjacency) -> NetworkFeatures:
    """Combine the nodes' encoded features with their links.

    Wide or sparse features are first reduced by a truncated SVD. The links are made symmetric, with a mean weight of 1.
    """
    is_wide = sparse.issparse(features) or features.shape[1] > limits.MAX_COLUMNS_BESIDE
    if is_wide:
        n_components = min(limits.MAX_SPREAD_COLUMNS, *features.shape)
        vectors, sizes, _ = randomized_svd(features, n_components, n_iter=3, random_state=0)
        features = vectors * sizes
    centred = features - features.mean(axis=0)

    links = sparse.csr_array(graph.maximum(graph.T))
    if links.nnz:
        links = links / links.data.mean()
    looped = links + sparse.eye_array(links.shape[0], format="csr")
    degrees = looped.sum(axis=1)

    step = sparse.csr_array(looped / np.sqrt(degrees[:, None]) / np.sqrt(degrees))
    spread = smooth(centred, step, defaults.NETWORK_STEPS, defaults.NETWORK_RESTART)
    spread = normalize(spread) if is_wide else spread / (np.sqrt(spread.var(axis=0).sum()) or 1)

    leading = centred[:, : limits.MAX_COLUMNS_BESIDE]
    leading = leading / (leading.std() or 1)
    beside = np.column_stack([leading, normalize(links, "l1") @ leading, np.log(degrees)])
    return NetworkFeatures(spread, beside, looped)


class ByPosition(FeatureSet):
    """Features that were computed for all rows of the training table."""

    def __init__(self, features: Matrix) -> None:
        self.features = features

    def encode(self, rows: Rows) -> Matrix:
        """Look the rows up."""
        return self.features[rows.positions]


class NetworkGraph(GraphFeatureSet):
    """The network itself, with the rows at the positions `labeled` as its first nodes."""

    def __init__(self, network: NetworkFeatures, labeled: np.ndarray) -> None:
        n_nodes = len(network.along_links)
        order = np.concatenate([labeled, np.setdiff1d(np.arange(n_nodes), labeled)])
        self.order = order
        self.nodes = network.along_links[order]
        self.graph = NeighborGraph(scale=None).fit(self.nodes, graph=network.links[order][:, order])
        self.fit_params = {"graph": self.graph}
        self.links = ByPosition(sparse.eye_array(n_nodes, format="csr")[np.argsort(order)])


class NodesWithLinks(GraphFeatureSet):
    """The multi-view process's `feature_sets` of all nodes, in the order of the `network`."""

    def __init__(self, network: NetworkGraph, feature_sets: NodeFeatureSets) -> None:
        self.nodes = network.nodes
        self.links = network.links
        self.fit_params = {"graph": feature_sets.in_order(network.order)}
