"""Feature sets from the links between nodes of one type. Nothing here sees a label, and the recipe is ours.

Z summarises the nodes' attributes, P averages over a node's neighbours, and Â = D^−½ (A + I) D^−½.

    neighbours    PZ, P²Z and Z − PZ, which serve links between unlike nodes too
    diffused      ten steps of H ← 0.1·Z + 0.9·Â·H (Gasteiger and others, 2019), for links between like nodes
    position      a node's row of A + I, the leading eigenvectors of A, and a sketch of its row of Â¹⁰
    role          a node's degree, and those of its neighbours

The labels then decide how much each of them counts.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from fewlabel.columns.features import Columns
from fewlabel.columns.table_encoder import TableEncoder
from fewlabel.core.learning.memory import check_memory
from fewlabel.core.typing import Adjacency, Matrix
from fewlabel.methods.embedding.smoothing import smooth
from fewlabel.methods.graph.base import is_identity
from fewlabel.methods.multiview.kernels import NamedFeatures
from fewlabel.methods.multiview.summaries import (
    components,
    directions,
    gaussian_columns,
    inverse_root,
    leading_eigenvectors,
    normal_scores,
    tf_idf,
)
from fewlabel.methods.multiview.table import ColumnSets, TableFeatureSets

# The values below were chosen on the networks that docs/nodes.md marks.
# The columns of Z, and those of them that are a feature set of their own.
N_SUMMARY = 128
N_LEADING = 32
# The components or eigenvectors of a coarse feature set, which a few labels suffice to learn from.
N_COARSE = 16
# The random columns that sketch where a walk from each node ends.
N_SKETCHED = 256
# The steps of a diffusion, and the share of each that returns to the start.
N_STEPS = 10
RESTART = 0.1
# The process's `extra_noise` on a network, whose many feature sets give the weights more room to overfit.
NETWORK_NOISE = 0.2
# The bytes of the dense feature sets of one node.
BYTES_PER_NODE = 4000


@dataclass(frozen=True)
class Summary:
    """Z, a narrow summary of the nodes' attributes. Words are compared `by_angle`, so their rows have length 1."""

    rows: np.ndarray
    by_angle: bool

    def features(self, name: str, rows: np.ndarray) -> NamedFeatures:
        """A feature set of `rows` that were computed from Z, and are compared as its rows are."""
        return NamedFeatures(name, directions(rows) if self.by_angle else rows)

    def with_components(self, name: str, rows: np.ndarray) -> list[NamedFeatures]:
        """That feature set and, if it is wide, one of its leading principal components."""
        features = self.features(name, rows)
        if rows.shape[1] <= N_COARSE:
            return [features]
        return [features, self.features(f"{name}, components", components(features.rows, N_COARSE))]


def summarise_attributes(name: str, values: Matrix, columns: Columns) -> tuple[list[NamedFeatures], Summary]:
    """Z for checked attributes, and the feature sets that come with it: its first columns, and the TF-IDF of words."""
    encoder = TableEncoder("standard").fit_checked(values, columns)
    encoded = encoder.encode(values)
    feature_sets = []
    if encoder.are_counts_ and not columns.blocks:
        encoded = tf_idf(encoded)
        feature_sets.append(NamedFeatures(f"{name}, TF-IDF", encoded))

    if sparse.issparse(encoded) or columns.blocks or encoded.shape[1] > N_SUMMARY:
        summary = Summary(directions(components(encoded, N_SUMMARY)), by_angle=True)
    else:
        summary = Summary(normal_scores(encoded), by_angle=False)
    return [*feature_sets, summary.features(f"{name}, summary", summary.rows[:, :N_LEADING])], summary


def link_feature_sets(graph: Adjacency, summary: Summary | None) -> list[NamedFeatures]:
    """The feature sets that the links of a `graph` give. Their direction is ignored, and so are self-links."""
    links = _undirected(graph)
    if not links.nnz:
        return []
    degrees = links.sum(axis=1)
    looped = links + sparse.eye_array(len(degrees), format="csr", dtype=np.float32)
    step = inverse_root(degrees + 1) @ looped @ inverse_root(degrees + 1)
    average = normalize(links, "l1")

    # With the mean degree added, small and loosely tied groups do not take up the leading eigenvectors.
    regulariser = inverse_root(degrees + degrees.mean())
    eigenvectors = leading_eigenvectors(regulariser @ links @ regulariser, N_COARSE)
    walks = smooth(gaussian_columns(len(degrees), N_SKETCHED), step, N_STEPS, restart=0)
    feature_sets = [
        NamedFeatures("links", tf_idf(looped)),
        NamedFeatures("links, eigenvectors", directions(eigenvectors)),
        NamedFeatures("random walks", directions(walks)),
        NamedFeatures("role", _roles(links, average), ("gaussian",)),
    ]
    if summary is None:
        return feature_sets

    of_neighbors = average @ summary.rows
    return [
        *feature_sets,
        summary.features("neighbours' attributes", of_neighbors),
        summary.features("attributes two links away", average @ of_neighbors),
        summary.features("difference from the neighbours", summary.rows - of_neighbors),
        *summary.with_components("diffused attributes", smooth(summary.rows, step, N_STEPS, RESTART)),
    ]


def _undirected(graph: Adjacency) -> Adjacency:
    """The links both ways, without self-links. Their mean weight is 1, so that the weights have no unit."""
    links = sparse.csr_array(graph.maximum(graph.T))
    links = links - sparse.diags_array(links.diagonal())
    if links.nnz:
        links = links / links.data.mean()
    return sparse.csr_array(links, dtype=np.float32)


def _roles(links: Adjacency, average: Adjacency) -> np.ndarray:
    """Normal scores of the log degree, of its means one and two links away, and of Σ 1 / (a neighbour's degree)."""
    degrees = links.sum(axis=1, dtype=float)
    log_degrees = np.log1p(degrees)
    of_neighbors = average @ log_degrees
    attention = average.sum(axis=0, dtype=float)
    roles = np.column_stack([log_degrees, of_neighbors, average @ of_neighbors, attention])
    return normal_scores(roles.round(4))  # Or rounding would rank nodes that are alike.


@dataclass(frozen=True)
class NodeFeatureSets:
    """The `feature_sets` of all nodes of a network."""

    feature_sets: Sequence[NamedFeatures]

    @classmethod
    def of(cls, values: Matrix, columns: Columns, graph: Adjacency, column_sets: ColumnSets | None = None) -> Self:
        """The feature sets of a checked table, and those that the `graph` of its rows adds."""
        n_nodes = values.shape[0]
        check_memory(n_nodes * BYTES_PER_NODE, f"the features of {n_nodes:,} nodes", "use a GCN or a graph method")
        feature_sets = TableFeatureSets(values, columns, column_sets)(values)
        if is_identity(values):
            return cls([*feature_sets, *link_feature_sets(graph, None)])
        further_sets, summary = summarise_attributes("all columns", values, columns)
        return cls([*feature_sets, *further_sets, *link_feature_sets(graph, summary)])

    def in_order(self, order: np.ndarray) -> Self:
        """The same feature sets, with the nodes in another order."""
        return type(self)([replace(features, rows=features.rows[order]) for features in self.feature_sets])
