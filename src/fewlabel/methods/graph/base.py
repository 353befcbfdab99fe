"""What the graph methods share: their graph, the rows that no label reaches, and new rows."""

import warnings
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from fewlabel.columns.table_encoder import Scale
from fewlabel.core.errors import InputError, InputWarning
from fewlabel.core.learning.params import Positive
from fewlabel.core.learning.targets import Targets
from fewlabel.core.typing import Adjacency, ArrayLike, Matrix, MatrixLike
from fewlabel.methods.base import Encoded, Learner
from fewlabel.methods.graph.builder import N_NEIGHBORS, NeighborGraph, Neighbors
from fewlabel.methods.graph.neighbors import by_known_rows, vote
from fewlabel.methods.graph.search import NeighborIndex

# The inverse square of a lighter link, relative to the heaviest, would overflow.
MIN_WEIGHT = 1e-100


class GraphLearner(Learner):
    """Base class of the methods that spread labels over a graph, each of which adds `_spread`.

    `n_neighbors`, `sigma` and `scale` are those of `NeighborGraph`.
    """

    _takes_encoded = True

    def __init__(
        self,
        n_neighbors: Neighbors = N_NEIGHBORS,
        *,
        sigma: Positive | None = None,
        scale: Scale = "range",
        unlabeled: object = None,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.sigma = sigma
        self.scale = scale
        self.unlabeled = unlabeled

    def fit(self, X: MatrixLike | None, y: ArrayLike, graph: NeighborGraph | MatrixLike | None = None) -> Self:
        """Spread the labels over the graph of the rows of `X`.

        Parameters
        ----------
        X : array-like of shape (n_rows, n_features), or None
            The labelled and the unlabelled rows. With a matrix as `graph` it may be None, and then there are no new
            rows.
        y : array-like of shape (n_rows,) or (n_rows, n_targets)
            The targets, missing where unknown.
        graph : NeighborGraph, or matrix of shape (n_rows, n_rows), default=None
            Replaces that graph: one that was fitted on `X`, or weights, where entry (i, j) lets row i learn from row j.

        Returns
        -------
        Self
            The fitted model.
        """
        self.has_features_ = X is not None or graph is None
        if not self.has_features_:
            X = _no_features(y)
        values, targets = self._check_fit(X, y)
        self.graph_ = self._graph(X, graph, values)

        predictions = self._transduce(values, targets)
        if self.unreached_.any():
            warnings.warn(
                f"{self.unreached_.sum():,} of {len(predictions):,} rows are out of every label's reach, so their "
                "predictions are guesses; unreached_ marks them, and a label among them would help",
                InputWarning,
                stacklevel=2,
            )
        self.label_distributions_ = self.outputs_.enforce_hierarchy(predictions)
        self.transduction_ = self.outputs_.decode(self.label_distributions_)
        return self

    def _transduce(self, values: Matrix, targets: Targets) -> np.ndarray:
        """Predict all training rows by `_spread`, or by `_fall_back` where no label reaches, and set `unreached_`."""
        weights = _in_safe_range(self.graph_.weights_)
        predictions = np.empty((values.shape[0], self.outputs_.width))
        self.unreached_ = np.zeros(len(predictions), bool)
        for columns, known, labels in by_known_rows(targets):
            spread = self._spread(weights, known, labels)
            unreached = np.isnan(spread[:, 0])
            if unreached.any():
                spread[unreached] = self._fall_back(values, known, labels, unreached)
            predictions[:, columns] = spread
            self.unreached_ |= unreached
        return predictions

    def _spread(self, weights: Adjacency, known: np.ndarray, labels: np.ndarray) -> np.ndarray:
        """Predict all rows from the `labels` of the `known` ones. An unreached row gets NaN."""
        raise NotImplementedError

    def _graph(self, X: MatrixLike, graph: NeighborGraph | MatrixLike | None, values: Matrix) -> NeighborGraph:
        """The fitted graph that was given, or else a new one. Refuse a graph that was fitted on other rows."""
        is_encoded = isinstance(X, Encoded)
        if not isinstance(graph, NeighborGraph):
            unfitted = NeighborGraph(self.n_neighbors, sigma=self.sigma, scale=None if is_encoded else self.scale)
            return unfitted.fit_checked(self, values, X, graph)
        if not is_encoded and not graph.is_of(values):
            raise InputError("a NeighborGraph given as graph must have been fitted on the same X")
        return graph

    def _fall_back(self, values: Matrix, known: np.ndarray, labels: np.ndarray, unreached: np.ndarray) -> np.ndarray:
        """Predict the rows that no label reaches, from their nearest labelled rows.

        For classes, that vote is averaged with the labels' mean. Rows without features get the mean alone.
        """
        if not self.has_features_ or is_identity(values):
            return labels.mean(axis=0)
        nearest = vote(NeighborIndex(self.graph_.rows(known)), labels, self.graph_.rows(unreached))
        # Such rows may be of a class that no label names, so even a unanimous vote is not certain.
        return nearest if self.outputs_.target_type == "numbers" else (nearest + labels.mean(axis=0)) / 2

    def _check_predict(self, X: MatrixLike) -> Matrix:
        if not getattr(self, "has_features_", True):
            raise InputError("the model was fitted without X, so it cannot place new rows; read transduction_")
        return super()._check_predict(X)

    def _raw_predictions(self, values: Matrix) -> np.ndarray:
        return self.graph_.extend(values, self.label_distributions_)


def is_identity(X: MatrixLike) -> bool:
    """Whether each row's only feature is which row it is, which is how a dataset says that its nodes have none."""
    return sparse.issparse(X) and X.shape[0] == X.nnz == len(np.unique(X.indices))


def _no_features(y: ArrayLike) -> MatrixLike:
    """A stand-in for the `X` of nodes that have only links. It has the index of `y`, by which a graph is aligned."""
    return pd.DataFrame({0: 0.0}, y.index) if isinstance(y, pd.Series | pd.DataFrame) else np.zeros((len(y), 1))


def _in_safe_range(weights: Adjacency) -> Adjacency:
    """Scale the heaviest link to about 1, and drop those under `MIN_WEIGHT`."""
    weights = weights.copy()
    weights.data = np.ldexp(weights.data, -np.frexp(weights.data.max(initial=0))[1])
    weights.data[weights.data < MIN_WEIGHT] = 0
    weights.eliminate_zeros()
    return weights
