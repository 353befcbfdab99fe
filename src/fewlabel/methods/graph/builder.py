"""The one builder of graphs over a table's rows, and the one check of a graph that a user gives."""

from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.metrics.pairwise import euclidean_distances
from sklearn.utils.validation import check_is_fitted

from fewlabel.columns.encoder_choice import ColumnEncoders
from fewlabel.columns.features import check_features
from fewlabel.columns.table_encoder import Scale, TableEncoder
from fewlabel.core.errors import InputError, NotApplicable
from fewlabel.core.learning.inputs import aligned, spelling
from fewlabel.core.learning.memory import check_memory
from fewlabel.core.learning.params import Count, Positive, check_params
from fewlabel.methods.graph.search import NeighborIndex, distinct_rows, link_matrix

Neighbors = Count | Literal["all"]
N_NEIGHBORS = 10
# A link takes 12 bytes, and a solve holds several copies of the graph.
BYTES_PER_LINK = 80
# The search of sparse rows compares all pairs.
MAX_SPARSE_ROWS = 100_000
_FITTED_COLUMNS = ("columns_", "n_features_in_", "feature_names_in_")


class NeighborGraph(BaseEstimator):
    """Links each row to its nearest rows, with w_ij = exp(−‖x_i − x_j‖² / σ_i²), and averages w_ij with w_ji.

    Equal rows count as one neighbour, and are linked to each other, so σ_i is never zero. The graph methods take a
    fitted `NeighborGraph` as their `graph`, so that one graph serves many fits.

    Parameters
    ----------
    n_neighbors : int or "all", default=10
        The k of the k-nearest-neighbour graph. "all" gives the complete graph with one σ, by default the median σ_i of
        ten neighbours.
    sigma : float, default=None
        One σ for all rows. By default σ_i is half the distance from row i to its last neighbour.
    scale : {"range", "standard"} or None, default="range"
        How numeric columns are scaled before distances are taken, as in `TableEncoder`.

    Attributes
    ----------
    weights_ : sparse matrix of shape (n_rows, n_rows)
        The link weights.

    Examples
    --------
    >>> graph = NeighborGraph(n_neighbors=1).fit([[0.0], [1.0], [5.0], [6.0]])
    >>> graph.weights_.nonzero()[1].tolist(), graph.links([[4.0]]).nonzero()[1].tolist()
    ([1, 0, 3, 2], [2])
    """

    def __init__(
        self, n_neighbors: Neighbors = N_NEIGHBORS, *, sigma: Positive | None = None, scale: Scale = "range"
    ) -> None:
        self.n_neighbors = n_neighbors
        self.sigma = sigma
        self.scale = scale

    def fit(self, X: Any, y: Any = None, graph: Any = None) -> Self:
        """Link the rows of `X`.

        Parameters
        ----------
        X : array-like of shape (n_rows, n_features)
            The labelled and the unlabelled rows.
        y : None, default=None
            Ignored.
        graph : matrix of shape (n_rows, n_rows), default=None
            Weights to keep as they are. `X` then serves only to place new rows.

        Returns
        -------
        Self
            The fitted model.
        """
        values = check_features(self, X, reset=True, encoders=ColumnEncoders(offline=True))
        return self.fit_checked(self, values, X, graph)

    def fit_checked(self, estimator: Any, values: Any, X: Any, graph: Any = None) -> Self:
        """`fit`, for an estimator whose `check_features` has made `values` of `X`, perhaps by embedding it."""
        check_params(self)
        self.__dict__.update({name: value for name, value in vars(estimator).items() if name in _FITTED_COLUMNS})
        n = values.shape[0]
        if graph is None:
            self._check_size(values)
        else:
            self.weights_ = check_graph(graph, n, X)
        self.encoder_ = TableEncoder(self.scale).fit_checked(values, self.columns_)
        rows = self.encoder_.encode(values)
        # A point is a distinct row. `copies_` lists the rows of each point.
        self.point_of_row_ = distinct_rows(rows)
        self.copies_ = sparse.csr_array((np.ones(n), (self.point_of_row_, np.arange(n))))
        self.search_ = NeighborIndex(rows if self.copies_.shape[0] == n else rows[self._first_copies()])
        self.sigma_ = self.sigma
        if graph is None:
            self.weights_ = self._all_links(rows) if self.n_neighbors == "all" else self._nearest_links()
        return self

    def links(self, X: Any) -> sparse.csr_array:
        """The weights from new rows to their nearest fitted rows, as a sparse new rows × fitted rows matrix."""
        check_is_fitted(self)
        distances, points = self._nearest(check_features(self, X, reset=False))
        return link_matrix(self._weigh(distances), self._first_copies()[points], len(self.point_of_row_))

    def extend(self, values: Any, scores: np.ndarray) -> np.ndarray:
        """Score new rows, as `check_features` codes them, by the weighted mean of their neighbours' `scores`.

        A row that equals fitted rows gets the mean of theirs.
        """
        of_points = self.copies_ @ scores / self.copies_.sum(axis=1)[:, None]
        n_links = len(of_points) if self.n_neighbors == "all" else self.n_neighbors
        step, parts = 2**22 // n_links + 1, []
        for start in range(0, values.shape[0], step):
            distances, points = self._nearest(values[start : start + step])
            weights = self._weigh(distances, nearest_is_one=True)
            weights[distances[:, 0] == 0, 1:] = 0
            parts.append(link_matrix(weights / weights.sum(axis=1, keepdims=True), points, len(of_points)) @ of_points)
        return np.vstack(parts)

    def is_of(self, values: Any) -> bool:
        """Whether the graph was fitted on these rows in this order, as far as a sample of them shows."""
        check_is_fitted(self)
        if values.shape != (len(self.point_of_row_), len(self.columns_.names)):
            return False
        sample = np.linspace(0, values.shape[0] - 1, 100).astype(int)
        return abs(self.encoder_.encode(values[sample]) - self.rows(sample)).max() == 0

    def rows(self, positions: np.ndarray) -> Any:
        """Fitted rows, encoded and scaled."""
        return self.search_.points[self.point_of_row_[positions]]

    def _check_size(self, values: Any) -> None:
        n = values.shape[0]
        if sparse.issparse(values) and n > MAX_SPARSE_ROWS:
            raise NotApplicable(
                f"a graph is built on at most {MAX_SPARSE_ROWS:,} sparse rows, and X has {n:,}; "
                "reduce X to dense columns, as TruncatedSVD does, or give a graph"
            )
        k = n if self.n_neighbors == "all" else min(n, 2 * self.n_neighbors)
        # With fewer links, the graph is about as large as the table, and has no limit.
        if k > 10 * N_NEIGHBORS:
            check_memory(BYTES_PER_LINK * n * k, f"a graph of {n:,} rows and {k:,} links each", "lower n_neighbors")

    def _first_copies(self) -> np.ndarray:
        return self.copies_.indices[self.copies_.indptr[:-1]]

    def _nearest(self, values: Any) -> tuple[np.ndarray, np.ndarray]:
        k = len(self.point_of_row_) if self.n_neighbors == "all" else self.n_neighbors
        return self.search_.nearest(self.encoder_.encode(values), k)

    def _weigh(self, distances: np.ndarray, nearest_is_one: bool = False) -> np.ndarray:
        sigma = self.sigma_ or np.maximum(distances[:, -1:] / 2, np.finfo(float).tiny)
        exponents = (distances / sigma) ** 2
        return np.exp(exponents[:, :1] - exponents if nearest_is_one else -exponents)

    def _others(self, k: int) -> tuple[np.ndarray, np.ndarray]:
        """The k nearest other points of each point."""
        distances, points = self.search_.nearest(self.search_.points, k + 1)
        return distances[:, 1:], points[:, 1:]

    def _all_links(self, rows: Any) -> sparse.csr_array:
        if self.sigma_ is None:
            self.sigma_ = float(np.median(self._others(N_NEIGHBORS)[0].max(axis=1, initial=0))) / 2 or 1.0
        return sparse.csr_array(np.exp(-euclidean_distances(rows, squared=True) / self.sigma_**2))

    def _nearest_links(self) -> sparse.csr_array:
        distances, points = self._others(int(self.n_neighbors))
        own, rows, starts = self.point_of_row_, self.copies_.indices, self.copies_.indptr
        n, sizes = len(own), np.diff(starts)
        # The links to a point are dealt out among its copies.
        neighbours = rows[starts[points[own]] + np.arange(n)[:, None] % sizes[points[own]]]
        weights = link_matrix(self._weigh(distances)[own], neighbours, n)
        # Each copy is linked to those 1, 2, 4, … places on: few links, and short paths between all of them.
        start, size = starts[own[rows]], sizes[own[rows]]
        for hop in 2 ** np.arange(int(sizes.max() - 1).bit_length()):
            at = np.flatnonzero(size > hop)
            partners = rows[start[at] + (at - start[at] + hop) % size[at]]
            weights += sparse.csr_array((np.ones(len(at)), (rows[at], partners)), shape=(n, n))
        return (weights + weights.T) / 2


def check_graph(graph: Any, n_rows: int, rows: Any = None) -> sparse.csr_array:
    """A dense or sparse matrix of link weights as CSR. Entry (i, j) is the link from row i to row j.

    A DataFrame is aligned with the data's `rows`, and its columns with its own index.
    """
    graph = aligned(graph, rows, "graph")
    if isinstance(graph, pd.DataFrame) and graph.columns.is_unique:
        columns = graph.columns.map(spelling).get_indexer_for(graph.index.map(spelling))
        graph = graph.iloc[:, columns] if np.array_equal(np.sort(columns), np.arange(graph.shape[1])) else graph
    try:
        weights = sparse.csr_array(graph if sparse.issparse(graph) else np.asarray(graph), dtype=np.float64, copy=True)
    except (TypeError, ValueError):
        raise InputError("graph must be a dense or SciPy sparse matrix of link weights, rows × rows") from None
    if weights.shape != (n_rows, n_rows):
        raise InputError(f"graph must be {n_rows} × {n_rows}, with a row for each row of the data, not {weights.shape}")
    weights.sum_duplicates()
    if not np.isfinite(weights.data).all():
        raise InputError("graph has a missing or infinite weight; use 0 for no link")
    if (weights.data < 0).any():
        raise InputError("graph has negative weights; a weight is a similarity, 0 or more")
    weights.eliminate_zeros()
    return weights
