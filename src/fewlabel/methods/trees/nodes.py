"""A grown tree: its nodes, and how rows pass through it.

A row that lacks a tested value goes down both branches, and gets the mean of their predictions, weighted as the
training rows were divided.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from scipy import sparse

from fewlabel._numba.compiling import inlined, lean_kernel, span
from fewlabel.core.typing import Matrix

# One element of a structured array. Compiled code reads and writes its fields as attributes.
Record: TypeAlias = Any

# Rows are predicted in batches of about this many values, which stay in the processor's cache for all trees.
_BATCH_VALUES = 2**19
_MIN_BATCH_ROWS = 256

LEAF = -1
# The threshold beside an infinite value, which leaves all finite values together.
LARGEST_FLOAT = np.finfo(np.float64).max
NODE_DTYPE = np.dtype(
    [
        ("column", "i8"),  # tested here, or LEAF
        ("yes", "i8"),  # the child for which the test holds; the other child is the next node
        ("threshold", "f8"),  # the test is `value > threshold`,
        ("subset_start", "i8"),  # or, if this range is not empty, `value in subsets[subset_start:subset_stop]`
        ("subset_stop", "i8"),
        ("share", "f8"),  # of the yes child in a row that lacks the value
        ("start", "i8"),  # the node predicts `values[start:stop]` for the outputs `slots[start:stop]`, and else 0
        ("stop", "i8"),
        ("weight", "f8"),  # |E|, the weight of the training rows
        ("labeled", "f8"),  # the weight of the labelled ones
        ("impurity", "f8"),  # I(E), which a leaf has only if `measure_leaves` was asked for
        ("gain", "f8"),  # |E| · h
    ]
)


class RowBatch(NamedTuple):
    """Rows to predict. Dense ones are the columns of `matrix`; sparse ones take turns as its only column."""

    matrix: np.ndarray
    # Sparse rows in CSR form. For dense rows these are empty.
    starts: np.ndarray
    columns: np.ndarray
    values: np.ndarray
    n_rows: int


def as_rows(X: Matrix | RowBatch) -> RowBatch:
    """Prepare a float array or sparse matrix once, for many trees in one thread."""
    if isinstance(X, RowBatch):
        return X
    if isinstance(X, np.ndarray):
        no_indices = np.empty(0, np.int64)
        return RowBatch(np.require(X.T, np.float64, ["C", "W"]), no_indices, no_indices, np.empty(0), len(X))

    X = X.tocsr()
    return RowBatch(
        matrix=np.zeros((X.shape[1], 1)),
        starts=X.indptr.astype(np.int64),
        columns=X.indices.astype(np.int64),
        values=X.data.astype(np.float64),
        n_rows=X.shape[0],
    )


@dataclass(frozen=True)
class Tree:
    """A grown tree: an array of `NODE_DTYPE`, with children after their parent, and the arrays that it points into."""

    nodes: np.ndarray
    subsets: np.ndarray
    slots: np.ndarray
    values: np.ndarray
    n_outputs: int

    @property
    def n_leaves(self) -> int:
        """The number of leaves."""
        return (len(self.nodes) + 1) // 2

    def predict(self, X: Matrix | RowBatch) -> np.ndarray:
        """The rows × outputs predictions for rows that are coded as in training."""
        batch = as_rows(X)
        predictions = np.zeros((batch.n_rows, self.n_outputs))
        self.add_predictions(batch, np.arange(batch.n_rows), predictions)
        return predictions

    def apply(self, X: Matrix | RowBatch) -> np.ndarray:
        """The node number of each row's leaf. A row with missing values counts where most of it ends."""
        batch = as_rows(X)
        return self.add_predictions(batch, np.arange(batch.n_rows), np.zeros((batch.n_rows, 0)))

    def leaf_shares(self, batch: RowBatch) -> np.ndarray:
        """Rows × nodes: the share of each row that ends in each leaf. Only a missing value divides a row."""
        n_nodes = len(self.nodes)
        nodes = self.nodes.copy()
        nodes["start"] = np.arange(n_nodes)
        nodes["stop"] = nodes["start"] + 1
        # In this tree each node predicts a 1 for an output of its own.
        return Tree(nodes, self.subsets, np.arange(n_nodes, dtype=np.uint32), np.ones(n_nodes), n_nodes).predict(batch)

    def add_predictions(self, batch: RowBatch, rows: np.ndarray, predictions: np.ndarray) -> np.ndarray:
        """Add the predictions for these rows of the batch to the same rows of `predictions`. Return their leaves."""
        leaves = np.zeros(len(rows), np.int64)
        stack = np.empty(max(len(rows), len(self.nodes)), np.int64)
        shares = np.empty(len(self.nodes))
        descend(self.nodes, self.subsets, self.slots, self.values, batch, rows, predictions, leaves, stack, shares)
        return leaves

    def down_to(self, depth: int) -> "Tree":
        """A tree that predicts from this depth at most. The deeper nodes stay in it, out of reach."""
        nodes = self.nodes.copy()
        level = [0]
        for _ in range(depth):
            yes_children = [node["yes"] for node in nodes[level] if node["column"] != LEAF]
            level = yes_children + [child + 1 for child in yes_children]
        nodes["column"][level] = LEAF
        return replace(self, nodes=nodes)

    def has_same_tests(self, other: "Tree") -> bool:
        """Whether both trees have the same numeric tests in the same places."""
        fields = ("column", "yes", "threshold")
        return all(np.array_equal(self.nodes[field], other.nodes[field]) for field in fields)

    def leaves_below(self, node: int) -> list[int]:
        """The numbers of the leaves that can be reached from the node with this number."""
        leaves = []
        waiting = [node]
        while waiting:
            index = waiting.pop()
            if self.nodes["column"][index] == LEAF:
                leaves.append(index)
            else:
                waiting += [self.nodes["yes"][index], self.nodes["yes"][index] + 1]
        return leaves

    def prototype(self, node: int) -> np.ndarray:
        """What the node with this number predicts, for all outputs."""
        start, stop = self.nodes[["start", "stop"]][node]
        return np.bincount(self.slots[start:stop], self.values[start:stop], self.n_outputs)

    def dense_prototypes(self) -> tuple[np.ndarray, np.ndarray]:
        """The outputs of the root's prototype, and nodes × those outputs. In all others, every node predicts 0."""
        root = self.nodes[0]
        outputs = self.slots[root["start"] : root["stop"]]
        places = np.empty(self.n_outputs, np.int64)
        places[outputs] = np.arange(len(outputs))

        prototypes = np.zeros((len(self.nodes), len(outputs)))
        _unpack_prototypes(self.nodes, self.slots, self.values, places, prototypes)
        return outputs, prototypes

    def prototypes(self) -> np.ndarray:
        """What each node predicts, as nodes × outputs."""
        outputs, dense = self.dense_prototypes()
        prototypes = np.zeros((len(self.nodes), self.n_outputs))
        prototypes[:, outputs] = dense
        return prototypes

    def ranking(self, n_columns: int, symbolic: bool = False) -> np.ndarray:
        """For each column, Σ over its tests of |E| · h (Genie3) or of |E| (symbolic), divided by the root's |E|."""
        tests = self.nodes[self.nodes["column"] != LEAF]
        credits = tests["weight" if symbolic else "gain"]
        return np.bincount(tests["column"], credits, n_columns) / self.nodes["weight"][0]

    def __setstate__(self, state: dict[str, np.ndarray | int]) -> None:
        # An array that was unpickled from a memory map is read-only, for which the kernels would be compiled again.
        vars(self).update({name: np.array(value) if np.ndim(value) else value for name, value in state.items()})


def mean_prediction(trees: Sequence[Tree], X: Matrix) -> np.ndarray:
    """The mean of the trees' predictions, as rows × outputs."""
    n_rows, n_columns = X.shape
    predictions = np.zeros((n_rows, trees[0].n_outputs))
    batch_size = max(_MIN_BATCH_ROWS, _BATCH_VALUES // (n_columns + predictions.shape[1]))
    # Each tree unpacks a sparse row anew, which is slow where more than a quarter of its values are not 0.
    make_dense = not isinstance(X, np.ndarray) and n_rows * n_columns < 4 * X.nnz

    for start in range(0, n_rows, batch_size):
        block = X[start : start + batch_size]
        if make_dense:
            block = sparse.csr_array(block).toarray(order="F")
        batch = as_rows(block)
        rows = np.arange(batch.n_rows)
        batch_predictions = predictions[start : start + batch_size]
        for tree in trees:
            tree.add_predictions(batch, rows, batch_predictions)
        batch_predictions /= len(trees)
    return predictions


@lean_kernel
def _unpack_prototypes(
    nodes: np.ndarray, slots: np.ndarray, values: np.ndarray, places: np.ndarray, prototypes: np.ndarray
) -> None:
    """Write each node's values into its row of `prototypes`, where `places` has the column of each output."""
    for index in span(0, len(nodes)):
        for position in span(nodes[index].start, nodes[index].stop):
            prototypes[index, np.uint64(places[slots[position]])] = values[position]


@inlined
def _passes_test(node: Record, subsets: np.ndarray, value: float) -> bool:
    """Whether a known value goes to the node's yes child."""
    if node.subset_start == node.subset_stop:
        return value > node.threshold
    is_in_subset = False
    for position in range(node.subset_start, node.subset_stop):
        is_in_subset |= subsets[position] == value
    return is_in_subset


@inlined
def _unpack_row(batch: RowBatch, row: int, erase: bool) -> int:
    """Write a sparse row into the batch's matrix, or `erase` it. Return the matrix's column that holds the row."""
    if not len(batch.starts):
        return row
    for place in range(batch.starts[row], batch.starts[row + 1]):
        column = batch.columns[place]
        batch.matrix[column, 0] = 0.0 if erase else batch.matrix[column, 0] + batch.values[place]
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
    """Move dense rows from the nodes in `reached` down to a leaf or a missing value. `moving` is scratch space.

    The rows take turns at one step each, so that the processor need not wait for a row's last step.
    """
    n_moving = len(rows)
    for position in range(n_moving):
        moving[position] = position

    while n_moving:
        n_turns = n_moving
        n_moving = 0
        for turn in span(0, n_turns):
            at = np.uint64(moving[turn])
            node = nodes[np.uint64(reached[at])]
            value = matrix[np.uint64(max(node.column, 0)), np.uint64(rows[at])]
            # Branch-free: a row that goes on moves to the child, and stays in the list.
            goes_on = (node.column != LEAF) & (not np.isnan(value))
            child = node.yes + 1 - _passes_test(node, subsets, value)
            reached[at] += goes_on * (child - reached[at])
            moving[np.uint64(n_moving)] = at
            n_moving += goes_on


@lean_kernel
def descend(
    nodes: np.ndarray,
    subsets: np.ndarray,
    slots: np.ndarray,
    values: np.ndarray,
    batch: RowBatch,
    rows: np.ndarray,
    predictions: np.ndarray,
    leaves: np.ndarray,
    stack: np.ndarray,
    shares: np.ndarray,
) -> None:
    """Take `rows` down a tree, and add its predictions to `predictions`.

    `leaves` comes with the node at which each row starts, and is left with the leaf that gets the row's largest share.
    `stack` and `shares` are scratch space, for the branches that a row with missing values has yet to take.
    """
    if not len(batch.starts) and nodes[0].column != LEAF:
        _descend_together(nodes, subsets, batch.matrix, rows, leaves, stack)

    for position, row in enumerate(rows):
        in_matrix = np.uint64(_unpack_row(batch, row, False))
        stack[0] = leaves[position]
        shares[0] = 1.0
        n_waiting = 1
        largest_share = -1.0
        while n_waiting:
            n_waiting -= 1
            index = stack[n_waiting]
            share = shares[n_waiting]
            node = nodes[index]
            while node.column != LEAF:
                value = batch.matrix[np.uint64(node.column), in_matrix]
                if np.isnan(value):
                    stack[n_waiting] = node.yes + 1
                    shares[n_waiting] = share * (1 - node.share)
                    n_waiting += 1
                    index = node.yes
                    share *= node.share
                else:
                    index = node.yes + 1 - _passes_test(node, subsets, value)  # branch-free
                node = nodes[np.uint64(index)]

            if share > largest_share:
                leaves[position] = index
                largest_share = share
            if predictions.shape[1]:
                for place in span(node.start, node.stop):
                    predictions[row, slots[place]] += share * values[place]
        _unpack_row(batch, row, True)
