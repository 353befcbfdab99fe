"""How alike two nodes of one type are, from their attributes and their neighbours."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.preprocessing import normalize

from fewlabel.core.errors import InputError
from fewlabel.core.types.network import HeterogeneousNetwork, Nodes
from fewlabel.methods.networks.nodes.features import neighbors_of, split_attributes

# Gives the similarity of all nodes (rows) to some (columns), and which nodes have the attribute at all.
Attribute = tuple[Callable[[slice], np.ndarray], np.ndarray]


class Similarity:
    """The mean over the attributes that both nodes have, and for a target type also of their neighbours.

    A number gives 1 − |x − y| / range, and a category 1 if equal. The matrix of features, a column of keyword lists,
    and all 0/1 columns together are one attribute each, compared by cosine: on sparse flags, equality would make
    all nodes alike. The Jaccard similarity of the neighbours weighs as much as all attributes together.
    """

    def __init__(self, network: HeterogeneousNetwork, kind: str, is_target: bool) -> None:
        self.n = len(network.nodes[kind])
        self.attributes = _attributes(network.nodes[kind], kind)
        self.neighbors = neighbors_of(network, kind) if is_target else None
        # A target type lies on every meta-path, and is small enough for its similarities to be kept.
        self.kept: dict[tuple[int, int], np.ndarray] | None = {} if is_target else None

    def __bool__(self) -> bool:
        return bool(self.attributes) or self.neighbors is not None

    def to(self, some: slice) -> np.ndarray:
        """The similarity of all nodes (rows) to `some` (columns)."""
        if self.kept is None:
            return self._compute(some)
        if (key := (some.start, some.stop)) not in self.kept:
            self.kept[key] = self._compute(some)
        return self.kept[key]

    def _compute(self, some: slice) -> np.ndarray:
        if not self.attributes:
            return _jaccard(self.neighbors, some)
        total = self.attributes[0][0](some)
        for compare, _ in self.attributes[1:]:
            total += compare(some)
        known = np.column_stack([known for _, known in self.attributes]).astype(np.float32)
        total /= len(self.attributes) if known.all() else np.maximum(known @ known[some].T, 1)
        return total if self.neighbors is None else (total + _jaccard(self.neighbors, some)) / 2


def _attributes(nodes: Nodes, kind: str) -> list[Attribute]:
    plain, matrices = split_attributes(nodes)
    numbers = plain.select_dtypes(["number", "bool"]).astype(float)
    if (infinite := np.isinf(numbers)).any(axis=None):
        row, name = infinite.stack().idxmax()
        raise InputError(f"table {kind!r}, row {row}: {name!r} is infinite; use NaN for a missing value")
    flags = numbers.loc[:, numbers.fillna(0).isin([0, 1]).all()]
    if flags.shape[1] > 1:
        matrices.append(sparse.csr_array(flags.fillna(0).to_numpy(np.float32)))
        plain = plain.drop(columns=flags.columns)
    singles = [_number(numbers[name]) if name in numbers else _category(plain[name]) for name in plain]
    return singles + [_cosine(matrix) for matrix in matrices]


def _number(column: pd.Series) -> Attribute:
    x = ((column - column.min()) / (column.max() - column.min())).to_numpy(np.float32)
    return lambda some: np.fmax(1 - np.abs(x[:, None] - x[some]), 0), ~np.isnan(x)


def _category(column: pd.Series) -> Attribute:
    codes = pd.factorize(column)[0]
    x = np.where(codes < 0, np.nan, codes).astype(np.float32)
    return lambda some: (x[:, None] == x[some]).astype(np.float32), codes >= 0


def _cosine(matrix: sparse.csr_array) -> Attribute:
    unit = sparse.csr_array(normalize(matrix))
    return lambda some: _products(unit, some).clip(0, 1), abs(unit).sum(axis=1) > 0


def _jaccard(sets: sparse.csr_array, some: slice) -> np.ndarray:
    shared, sizes = _products(sets, some), sets.sum(axis=1)
    return shared / np.maximum(sizes[:, None] + sizes[some] - shared, 1)


def _products(X: sparse.csr_array, some: slice) -> np.ndarray:
    """X · X[some]ᵀ. A sparse product is the quicker only where the rows are very sparse."""
    others = X[some].T
    return (X @ others).toarray() if X.nnz < 0.005 * np.prod(X.shape) else X @ others.toarray(order="C")
