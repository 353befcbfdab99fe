"""A grown tree: its nodes, and how rows pass through it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from fewlabel._numba.compiling import inlined, lean_kernel, span

_CELLS_AT_ONCE = 2**19

LEAF = -1
# The threshold beside an infinite value, which leaves all finite values together.
EDGE = np.finfo(np.float64).max
NODE = np.dtype(
    [
        ("column", "i8"),  # tested here, or LEAF
        ("yes", "i8"),  # the child for which the test holds; the other child is the next node
        ("threshold", "f8"),  # the test is `value > threshold`,
        ("subset_start", "i8"),  # or, if this range is not empty, `value in subsets[subset_start:subset_stop]`
        ("subset_stop", "i8"),
        ("share", "f8"),  # of the yes child in a row that lacks the value
        ("start", "i8"),  # the node predicts `values[start:stop]` for the targets `slots[start:stop]`, and else 0
        ("stop", "i8"),
        ("weight", "f8"),  # of the training rows
        ("labeled", "f8"),  # the weight of the labelled ones
        ("impurity", "f8"),  # I(E), which a leaf has only if `measure_leaves` was asked for
        ("gain", "f8"),  # |E| · h
    ]
)


class RowBatch(NamedTuple):
    """Rows to predict. Dense ones are the columns of `matrix`; sparse ones take turns as its only column."""

    matrix: np.ndarray
    starts: np.ndarray
    columns: np.ndarray
    values: np.ndarray
    n_rows: int


def as_rows(X: Any) -> RowBatch:
    """Prepare a float array or sparse matrix once, for many trees in one thread."""
    if isinstance(X, RowBatch):
        return X
    if not sparse.issparse(X):
        none = np.empty(0, np.int64)
        return RowBatch(np.require(X.T, np.float64, ["C", "W"]), none, none, np.empty(0), len(X))
    X = X.tocsr()
    starts, columns = X.indptr.astype(np.int64), X.indices.astype(np.int64)
    return RowBatch(np.zeros((X.shape[1], 1)), starts, columns, X.data.astype(np.float64), X.shape[0])


@dataclass(frozen=True)
class Tree:
    """A record array of `NODE`, root first and children after their parent, with the arrays that it points into."""

    nodes: np.ndarray
    subsets: np.ndarray
    slots: np.ndarray
    values: np.ndarray
    n_outputs: int

    @property
    def n_leaves(self) -> int:
        """The number of leaves."""
        return (len(self.nodes) + 1) // 2

    def predict(self, X: Any) -> np.ndarray:
        """The rows × outputs predictions for a float array, sparse matrix or `RowBatch`, coded as in training."""
        X = as_rows(X)
        scores = np.zeros((X.n_rows, self.n_outputs))
        self.add_predictions(X, np.arange(X.n_rows), scores)
        return scores

    def apply(self, X: Any) -> np.ndarray:
        """The node number of each row's leaf. A row with missing values counts where most of it ends."""
        X = as_rows(X)
        return self.add_predictions(X, np.arange(X.n_rows), np.zeros((X.n_rows, 0)))

    def add_predictions(self, X: RowBatch, rows: np.ndarray, scores: np.ndarray) -> np.ndarray:
        """Add the predictions for these rows of `X` to the same rows of `scores`, and return their leaves."""
        leaves, waiting = np.zeros(len(rows), np.int64), np.empty(max(len(rows), len(self.nodes)), np.int64)
        arrays = self.nodes, self.subsets, self.slots, self.values
        descend(*arrays, X, rows, scores, leaves, waiting, np.empty(len(self.nodes)))
        return leaves

    def down_to(self, depth: int) -> "Tree":
        """A tree that predicts from this depth at most. The deeper nodes stay in it, out of reach."""
        nodes, level = self.nodes.copy(), [0]
        for _ in range(depth):
            level = [node["yes"] + side for node in nodes[level] if node["column"] != LEAF for side in (0, 1)]
        nodes["column"][level] = LEAF
        return replace(self, nodes=nodes)

    def prototype(self, node: int) -> np.ndarray:
        """What a node predicts."""
        start, stop = self.nodes[["start", "stop"]][node]
        return np.bincount(self.slots[start:stop], self.values[start:stop], self.n_outputs)

    def ranking(self, n_columns: int, symbolic: bool = False) -> np.ndarray:
        """For each column, Σ over its tests of |E| · h (Genie3) or of |E| (symbolic), divided by the root's |E|."""
        tests = self.nodes[self.nodes["column"] != LEAF]
        return (
            np.bincount(tests["column"], tests["weight" if symbolic else "gain"], n_columns) / self.nodes["weight"][0]
        )

    def __setstate__(self, state: dict[str, Any]) -> None:
        # An array that was unpickled from a memory map is read-only, for which the kernels would be compiled again.
        vars(self).update({name: np.array(part) if np.ndim(part) else part for name, part in state.items()})


def average(trees: Sequence[Tree], X: Any) -> np.ndarray:
    """The mean of the trees' predictions for a float array or CSR matrix."""
    scores = np.zeros((X.shape[0], trees[0].n_outputs))
    size = max(256, _CELLS_AT_ONCE // (X.shape[1] + scores.shape[1]))
    # Each tree spreads out a sparse row anew, which is slow where it has few zeros.
    as_dense = sparse.issparse(X) and X.shape[0] * X.shape[1] < 4 * X.nnz
    for start in range(0, len(scores), size):  # A batch stays in the processor's cache for all trees.
        batch = X[start : start + size]
        batch = as_rows(batch.toarray(order="F") if as_dense else batch)
        rows, its_scores = np.arange(batch.n_rows), scores[start : start + size]
        for tree in trees:
            tree.add_predictions(batch, rows, its_scores)
        its_scores /= len(trees)
    return scores


@inlined
def _passes(node: Any, subsets: np.ndarray, value: float) -> bool:
    if node.subset_start == node.subset_stop:
        return value > node.threshold
    found = False
    for position in range(node.subset_start, node.subset_stop):
        found |= subsets[position] == value
    return found


@inlined
def _spread(X: RowBatch, row: int, is_on: bool) -> int:
    """Write a sparse row into the matrix, or wipe it out. Return where the row stands in the matrix."""
    if not len(X.starts):
        return row
    for place in range(X.starts[row], X.starts[row + 1]):
        X.matrix[X.columns[place], 0] = X.matrix[X.columns[place], 0] + X.values[place] if is_on else 0.0
    return 0


@inlined
def _descend_together(
    nodes: np.ndarray,
    subsets: np.ndarray,
    matrix: np.ndarray,
    rows: np.ndarray,
    reached: np.ndarray,
    moving: np.ndarray,
) -> None:
    """Take dense rows down to a leaf or a missing value. They take turns, so that none waits for its last step."""
    n_moving = len(rows)
    for position in range(n_moving):
        moving[position] = position
    while n_moving:
        count, n_moving = n_moving, 0
        for turn in span(0, count):
            at = np.uint64(moving[turn])
            node = nodes[np.uint64(reached[at])]
            value = matrix[np.uint64(max(node.column, 0)), np.uint64(rows[at])]
            goes_on = (node.column != LEAF) & (not np.isnan(value))
            reached[at] += goes_on * (node.yes + 1 - _passes(node, subsets, value) - reached[at])
            moving[np.uint64(n_moving)] = at
            n_moving += goes_on


@lean_kernel
def descend(
    nodes: np.ndarray,
    subsets: np.ndarray,
    slots: np.ndarray,
    values: np.ndarray,
    X: RowBatch,
    rows: np.ndarray,
    scores: np.ndarray,
    leaves: np.ndarray,
    waiting: np.ndarray,
    shares: np.ndarray,
) -> None:
    """Take the rows from the nodes in `leaves` down to their leaves. The last two arrays are scratch space."""
    if not len(X.starts) and nodes[0].column != LEAF:
        _descend_together(nodes, subsets, X.matrix, rows, leaves, waiting)
    for position, row in enumerate(rows):
        line = np.uint64(_spread(X, row, True))
        waiting[0], shares[0], n_waiting, largest = leaves[position], 1.0, 1, -1.0
        while n_waiting:
            n_waiting -= 1
            index, share = waiting[n_waiting], shares[n_waiting]
            node = nodes[index]
            while node.column != LEAF:
                value = X.matrix[np.uint64(node.column), line]
                if np.isnan(value):
                    waiting[n_waiting], shares[n_waiting] = node.yes + 1, share * (1 - node.share)
                    index, share, n_waiting = node.yes, share * node.share, n_waiting + 1
                else:
                    index = node.yes + 1 - _passes(node, subsets, value)
                node = nodes[np.uint64(index)]
            if share > largest:
                leaves[position], largest = index, share
            if scores.shape[1]:
                for place in span(node.start, node.stop):
                    scores[row, slots[place]] += share * values[place]
        _spread(X, row, False)
