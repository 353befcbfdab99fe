"""How alike two nodes of one type are, from their attributes and their neighbours."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.preprocessing import normalize

from fewlabel.core.errors import InputError
from fewlabel.core.types.network import HeterogeneousNetwork, Nodes
from fewlabel.methods.networks.nodes.features import neighbors_of, split_attributes

# A product of two sparse matrices is the quicker only below this share of nonzero cells.
_SPARSE_PRODUCT_DENSITY = 0.005


class AttributeSimilarity(NamedTuple):
    """How nodes compare in one attribute."""

    # Gives the similarity of all nodes (rows) to a block of them (columns), and 0 where either lacks the attribute.
    to: Callable[[slice], np.ndarray]
    # Marks the nodes that have the attribute.
    is_known: np.ndarray


class NodeSimilarity:
    """The similarity of the nodes of one type, from 0 to 1: the mean over the attributes that both nodes have.

    A number gives 1 − |x − y| / range, and a category 1 if equal. The matrix of features, a column of keyword lists,
    and all 0/1 columns together are one attribute each, compared by cosine: on sparse flags, equality would make
    all nodes alike. A given matrix of similarities is one more attribute. For a target type, the Jaccard similarity
    of the neighbours weighs as much as all attributes.
    """

    def __init__(self, network: HeterogeneousNetwork, node_type: str, is_target: bool) -> None:
        self.n_nodes = len(network.nodes[node_type])
        self.attributes = _attribute_similarities(network.nodes[node_type], node_type)
        self.neighbors = neighbors_of(network, node_type) if is_target else None
        # A target type lies on every meta-path, and is small enough for its similarities to be kept.
        self._cache: dict[tuple[int, int], np.ndarray] | None = {} if is_target else None

    @property
    def is_defined(self) -> bool:
        """Whether the nodes have anything to be compared by."""
        return bool(self.attributes) or self.neighbors is not None

    def to(self, block: slice) -> np.ndarray:
        """Return the similarity of all nodes (rows) to a block of them (columns)."""
        if self._cache is None:
            return self._compute(block)
        key = (block.start, block.stop)
        if key not in self._cache:
            self._cache[key] = self._compute(block)
        return self._cache[key]

    def _compute(self, block: slice) -> np.ndarray:
        """Compute the result of `to`, without the cache."""
        if not self.attributes:
            return _jaccard(self.neighbors, block)
        if self.neighbors is None:
            return self._mean_over_attributes(block)
        return (self._mean_over_attributes(block) + _jaccard(self.neighbors, block)) / 2

    def _mean_over_attributes(self, block: slice) -> np.ndarray:
        """Return the mean similarity of all nodes to a block of them, over the attributes that both nodes have."""
        total = self.attributes[0].to(block)
        for attribute in self.attributes[1:]:
            total += attribute.to(block)

        is_known = np.column_stack([attribute.is_known for attribute in self.attributes]).astype(np.float32)
        if is_known.all():
            total /= len(self.attributes)
        else:
            n_shared = is_known @ is_known[block].T
            total /= np.maximum(n_shared, 1)
        return total


def _attribute_similarities(nodes: Nodes, node_type: str) -> list[AttributeSimilarity]:
    """Return the way to compare each attribute of these nodes."""
    plain, matrices_by_name = split_attributes(nodes)
    matrices = list(matrices_by_name.values())
    numbers = plain.select_dtypes(["number", "bool"]).astype(float)
    is_infinite = np.isinf(numbers)
    if is_infinite.any(axis=None):
        row, name = is_infinite.stack().idxmax()
        raise InputError(f"table {node_type!r}, row {row}: {name!r} is infinite; use NaN for a missing value")

    flags = numbers.loc[:, numbers.fillna(0).isin([0, 1]).all()]
    if flags.shape[1] > 1:
        matrices.append(sparse.csr_array(flags.fillna(0).to_numpy(np.float32)))
        plain = plain.drop(columns=flags.columns)

    of_columns = [_by_difference(numbers[name]) if name in numbers else _by_equality(plain[name]) for name in plain]
    given = [] if nodes.similarity is None else [_as_given(nodes.similarity)]
    return of_columns + [_by_cosine(matrix) for matrix in matrices] + given


def _as_given(similarity: sparse.csr_array) -> AttributeSimilarity:
    """Compare nodes by the user's own matrix. A row of zeros counts as missing."""

    def similarity_to(block: slice) -> np.ndarray:
        return similarity[:, block].toarray().clip(max=1)

    return AttributeSimilarity(similarity_to, similarity.sum(axis=1) > 0)


def _by_difference(column: pd.Series) -> AttributeSimilarity:
    """Compare numbers by 1 − |x − y| / range."""
    scaled = ((column - column.min()) / (column.max() - column.min())).to_numpy(np.float32)

    def similarity_to(block: slice) -> np.ndarray:
        return np.fmax(1 - np.abs(scaled[:, None] - scaled[block]), 0)

    return AttributeSimilarity(similarity_to, ~np.isnan(scaled))


def _by_equality(column: pd.Series) -> AttributeSimilarity:
    """Compare categories: 1 if they are equal, and else 0."""
    codes, _ = pd.factorize(column)
    is_known = codes >= 0
    values = np.where(is_known, codes, np.nan).astype(np.float32)  # NaN equals nothing, not even itself.

    def similarity_to(block: slice) -> np.ndarray:
        return (values[:, None] == values[block]).astype(np.float32)

    return AttributeSimilarity(similarity_to, is_known)


def _by_cosine(matrix: sparse.csr_array) -> AttributeSimilarity:
    """Compare the rows of a matrix by their cosine, or 0 if that is negative. A row of zeros counts as missing."""
    unit_rows = sparse.csr_array(normalize(matrix))

    def similarity_to(block: slice) -> np.ndarray:
        return _row_products(unit_rows, block).clip(0, 1)

    return AttributeSimilarity(similarity_to, abs(unit_rows).sum(axis=1) > 0)


def _jaccard(sets: sparse.csr_array, block: slice) -> np.ndarray:
    """Return the Jaccard similarity of all 0/1 rows of `sets` to a block of them."""
    n_shared = _row_products(sets, block)
    sizes = sets.sum(axis=1)
    return n_shared / np.maximum(sizes[:, None] + sizes[block] - n_shared, 1)


def _row_products(X: sparse.csr_array, block: slice) -> np.ndarray:
    """Return X · X[block]ᵀ as a dense array."""
    columns = X[block].T
    if X.nnz < _SPARSE_PRODUCT_DENSITY * np.prod(X.shape):
        return (X @ columns).toarray()
    return X @ columns.toarray(order="C")
