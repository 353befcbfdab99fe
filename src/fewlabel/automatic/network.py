"""A network between the rows, as two more views of them. No label is read here.

A row's place in the network cannot be told from its features, so its position travels as a last column of the values.
"""

from types import SimpleNamespace
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from fewlabel.automatic.candidates import Candidate, Forest, Gaussian, Harmonic, Ridge
from fewlabel.automatic.embedding_candidates import Probe
from fewlabel.automatic.views import Pool, ScaledRows
from fewlabel.columns.features import Columns
from fewlabel.columns.table_encoder import TableEncoder

LINKS, NEIGHBORHOOD = "along the links", "beside the neighbours"
OF_NETWORK: dict[str, dict[type[Candidate], float]] = {
    LINKS: {Probe: 3, Ridge: 3, Gaussian: 3, Harmonic: 3},
    NEIGHBORHOOD: {Forest: 1, Ridge: 1},
}
MAX_COLUMNS = 128
MAX_BESIDE = 32
STEPS = 10
RESTART = 0.15


def with_positions(values: Any) -> Any:
    """The values, and then each row's position."""
    positions = np.arange(values.shape[0], dtype=float)[:, None]
    return (
        sparse.hstack([values, sparse.csr_array(positions)], "csr")
        if sparse.issparse(values)
        else np.hstack([values, positions])
    )


def _positions(values: Any) -> np.ndarray:
    last = values[:, [-1]]
    return (last.toarray() if sparse.issparse(last) else last)[:, 0].astype(int)


class NetworkPool(Pool):
    """All nodes in the given `order`, with the labelled ones first. Calling it gives rows their `points`."""

    def __init__(self, points: np.ndarray, weights: sparse.csr_array, order: np.ndarray, n_labeled: int) -> None:
        self.points, self.n_labeled, self.place = points, n_labeled, np.argsort(order)
        self.rows = ScaledRows(*[points[order[:n_labeled]]] * 3)
        self.graph = SimpleNamespace(weights_=weights[order][:, order])  # type: ignore[assignment]

    def __call__(self, values: Any) -> ScaledRows:
        """The rows in this view."""
        return ScaledRows(*[self.points[_positions(values)]] * 3)

    def links(self, values: Any) -> sparse.csr_array:
        """Each row is a node of the pool itself."""
        nodes = self.place[_positions(values)]
        return sparse.csr_array((np.ones(len(nodes)), nodes, np.arange(len(nodes) + 1)), (len(nodes), len(self.place)))


def network_views(
    values: Any, columns: Columns, graph: sparse.csr_array, labeled: np.ndarray
) -> dict[str, NetworkPool]:
    """The views of `values` that end in the rows' positions."""
    features = TableEncoder("standard").fit_checked(values[:, :-1], columns).encode(values[:, :-1])
    views, links = network_features(features, graph)
    order = np.concatenate([labeled, np.setdiff1d(np.arange(values.shape[0]), labeled)])
    return {name: NetworkPool(points, links, order, len(labeled)) for name, points in views.items()}


def network_features(features: Any, graph: sparse.csr_array) -> tuple[dict[str, np.ndarray], sparse.csr_array]:
    """Features spread along the links, as a graph convolution does; and a row's own beside its neighbours' mean.

    The first suits links between rows of one class, and the second any other pattern. Returns the links too, both
    ways and from each row to itself.
    """
    if is_wide := sparse.issparse(features) or features.shape[1] > MAX_BESIDE:
        vectors, sizes, _ = randomized_svd(features, min(MAX_COLUMNS, *features.shape), n_iter=3, random_state=0)
        features = vectors * sizes
    features = features - features.mean(axis=0)
    links = sparse.csr_array(graph.maximum(graph.T))
    links = links / (links.data.mean() if links.nnz else 1)
    looped = links + sparse.eye_array(links.shape[0], format="csr")
    root = looped.sum(axis=1) ** -0.5
    step, spread = sparse.csr_array(looped * root[:, None] * root), features
    for _ in range(STEPS):
        spread = RESTART * features + (1 - RESTART) * (step @ spread)
    spread = normalize(spread) if is_wide else spread / (np.sqrt(spread.var(axis=0).sum()) or 1)
    own = features[:, :MAX_BESIDE] / (features[:, :MAX_BESIDE].std() or 1)
    beside = np.column_stack([own, normalize(links, "l1") @ own, -2 * np.log(root)])
    return {LINKS: spread, NEIGHBORHOOD: beside}, looped
