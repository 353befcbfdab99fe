"""Shrinkage: a tree's nodes are pulled towards their ancestors, and a forest's predictions towards the mean.

A tree is grown in full. With m a node's mean and N its parent's labelled weight, the node predicts

    v(root)  = m(root)
    v(child) = v(parent) + (m(child) − m(parent)) · N / (N + λ)

This is hierarchical shrinkage (Agarwal and others, 2022). Each v is a weighted mean of the m on its path, so
probabilities stay between 0 and 1, and no class of a hierarchy rises above its parent.

A forest predicts p̄ + α · (p − p̄), where p is its trees' mean and p̄ the labelled rows' mean. The rule for α is ours.
"""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from fewlabel._numba.compiling import inlined, kernel, lean_kernel, span
from fewlabel.methods.trees.nodes import LEAF, RowBatch, Tree
from fewlabel.methods.trees.training import TrainingSet

# The values of λ that a tree tries, in labelled rows. They rise about threefold, from no shrinkage to nearly the root.
STRENGTHS = np.array([0, 2, 6, 20, 60, 200, 1000.0])
# A forest keeps at least this α, so that its predictions still rank the rows.
MIN_FACTOR = 0.1


def shrink(tree: Tree, strength: float) -> Tree:
    """The tree with v in place of each node's mean, for λ = `strength`."""
    outputs, means = tree.dense_prototypes()
    shrunk = np.empty_like(means)
    _shrink_once(tree.nodes, means, float(strength), shrunk)

    nodes = tree.nodes.copy()
    nodes["start"] = np.arange(len(nodes)) * len(outputs)
    nodes["stop"] = nodes["start"] + len(outputs)

    # A step that is taken by a share s removes s · (2 − s) of the squared error that the whole step would.
    is_test = nodes["column"] != LEAF
    step_shares = nodes["labeled"][is_test] / (nodes["labeled"][is_test] + strength)
    nodes["gain"][is_test] *= step_shares * (2 - step_shares)
    return replace(tree, nodes=nodes, slots=np.tile(outputs, len(nodes)), values=shrunk.ravel())


def losses_by_strength(tree: Tree, batch: RowBatch, truth: np.ndarray, units: np.ndarray) -> np.ndarray:
    """Compute the squared error of the shrunk tree on each row's known outputs, in `units`, as `STRENGTHS` × rows.

    Outputs that are 0 in all of the tree's rows are left out, since every tree on those rows has the same error there.
    """
    outputs, means = tree.dense_prototypes()
    means /= units[outputs]
    truth = truth.take(outputs, axis=1) / units[outputs]

    leaf_shares = tree.leaf_shares(batch)
    rows, leaves = leaf_shares.nonzero()
    row_starts = rows.searchsorted(np.arange(batch.n_rows + 1))

    losses = np.empty((len(STRENGTHS), batch.n_rows))
    reached = _ReachedLeaves(row_starts, leaves.copy(), leaf_shares[rows, leaves])
    _fill_losses(tree.nodes, means, reached, truth, STRENGTHS, np.empty_like(means), np.empty(len(outputs)), losses)
    return losses


class _ReachedLeaves(NamedTuple):
    """Where rows end: row i is in `leaves[starts[i]:starts[i + 1]]`, with those `shares`."""

    starts: np.ndarray
    leaves: np.ndarray
    shares: np.ndarray


@inlined
def _shrink_means(nodes: np.ndarray, means: np.ndarray, strength: float, shrunk: np.ndarray) -> None:
    """Fill `shrunk` with each node's v. Children follow their parent, so this order is top-down."""
    for j in span(0, means.shape[1]):
        shrunk[0, j] = means[0, j]
    for parent in span(0, len(nodes)):
        node = nodes[parent]
        if node.column == LEAF:
            continue
        step_share = node.labeled / (node.labeled + strength)
        for child in span(node.yes, node.yes + 2):
            for j in span(0, means.shape[1]):
                shrunk[child, j] = shrunk[parent, j] + (means[child, j] - means[parent, j]) * step_share


@lean_kernel
def _shrink_once(nodes: np.ndarray, means: np.ndarray, strength: float, shrunk: np.ndarray) -> None:
    """Call `_shrink_means` from Python, which cannot call an inlined function."""
    _shrink_means(nodes, means, strength, shrunk)


# The sum over the outputs may be reordered, so that it runs on vectors.
@partial(kernel, fastmath={"reassoc"})
def _fill_losses(
    nodes: np.ndarray,
    means: np.ndarray,
    reached: _ReachedLeaves,
    truth: np.ndarray,
    strengths: np.ndarray,
    shrunk: np.ndarray,
    errors: np.ndarray,
    losses: np.ndarray,
) -> None:
    """Fill `losses` with each strength's squared error on each row. `shrunk` and `errors` are scratch space."""
    for index in range(len(strengths)):
        _shrink_means(nodes, means, strengths[index], shrunk)
        for row in span(0, len(truth)):
            for j in span(0, len(errors)):
                errors[j] = truth[row, j]
            for place in span(reached.starts[row], reached.starts[row + np.uint64(1)]):
                leaf = np.uint64(reached.leaves[place])
                for j in span(0, len(errors)):
                    errors[j] -= reached.shares[place] * shrunk[leaf, j]

            loss = 0.0
            for j in span(0, len(errors)):
                loss += 0.0 if np.isnan(errors[j]) else errors[j] * errors[j]
            losses[index, row] = loss


def means_of_others(training: TrainingSet) -> np.ndarray:
    """For each labelled row, the weighted mean of the other rows' outputs, or NaN where no other row knows one."""
    is_known = ~np.isnan(training.target_matrix)
    weights = is_known * training.weights[: training.n_labeled, None]
    deviations = np.where(is_known, training.target_matrix - training.target_mean, 0)

    # The weighted deviations from the mean add up to 0, so the others have the opposite of the row's.
    other_weights = weights.sum(axis=0) - weights
    return training.target_mean - weights * deviations / np.where(other_weights > 0, other_weights, np.nan)


def forest_factor(training: TrainingSet, out_of_bag: np.ndarray, others: np.ndarray) -> float:
    """The α of a forest, from the labelled rows' `out_of_bag` predictions and their `means_of_others`.

    Measured from the others' mean, a row has the prediction d and the truth e. α is the slope of e on d plus its
    standard error, so that a forest shrinks only as far as the labels show that it should:

        a = Σ d·e / Σ d·d        s = √Σ (d·e − a · d·d)² / Σ d·d        α = a + s, kept within [0.1, 1]
    """
    predicted = (out_of_bag - others) / training.target_units
    true = (training.target_matrix - others) / training.target_units
    is_unknown = np.isnan(predicted) | np.isnan(true)
    predicted[is_unknown] = 0
    true[is_unknown] = 0

    weights = training.weights[: training.n_labeled]
    products = weights * np.einsum("ij,ij->i", predicted, true)
    squares = weights * np.einsum("ij,ij->i", predicted, predicted)
    if not squares.any():
        return 1.0

    slope = products.sum() / squares.sum()
    standard_error = np.linalg.norm(products - slope * squares) / squares.sum()
    return float(np.clip(slope + standard_error, MIN_FACTOR, 1))
