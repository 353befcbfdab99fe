"""Pruning, bottom-up: a node becomes a leaf if that is expected to do no worse than its subtree.

M5, as in CLUS+, expects the error √(mean impurity of the leaves) · (n + 2p)/(n − p) of a subtree of p nodes on n rows.
Classes use C4.5's pessimistic error (Quinlan, 1993), without its subtree raising. The rule for label sets is ours.
"""

from dataclasses import replace

import numpy as np
from scipy.special import betaincinv

from fewlabel._numba.compiling import inlined, lean_kernel
from fewlabel.core.learning.targets import Outputs
from fewlabel.methods.trees.nodes import LEAF, Tree

# C4.5's confidence level.
_CONFIDENCE = 0.25
# Except under M5, a subtree stays only if it saves more than this many errors.
_MIN_ERRORS_SAVED = 0.1
# Fitting a leaf to noise gains 1 and loses 1 on new rows, which makes Mallows's 2. The choice of its test doubles that.
_LEAF_COST = 4
# As in CLUS+: M5's factor where a subtree has no more rows than nodes,
_M5_MAX_FACTOR = 10.0
# and the share of the root's error below which a node is always a leaf.
_M5_MIN_ERROR = 1e-5


def prune(tree: Tree, outputs: Outputs, by_m5: bool) -> Tree:
    """Prune by M5 on the mixed impurity, or else classes and label sets by their labelled rows' error.

    M5 asks a test to lower the impurity of n rows by about 12/n of itself. One test among many classes or labels
    cannot, however clear its effect, so M5 would leave only the root.
    """
    nodes = tree.nodes
    if by_m5:
        errors = nodes["weight"] * nodes["impurity"]
    elif outputs.target_type == "classes":
        errors = _pessimistic_errors(tree, outputs)
    else:
        errors = _penalized_squared_errors(tree)

    sizes = np.empty(len(nodes), np.int64)
    kept = np.empty_like(nodes)
    _prune_nodes(nodes, errors, by_m5, sizes, kept, np.zeros(len(nodes), np.int64))
    return replace(tree, nodes=kept[: sizes[0]])


def _penalized_squared_errors(tree: Tree) -> np.ndarray:
    """For label sets: each node's squared error, in units of a row's at the root, plus the cost of a leaf."""
    cumulative = np.concatenate([[0], np.cumsum(tree.values * (1 - tree.values))])
    variances = cumulative[tree.nodes["stop"]] - cumulative[tree.nodes["start"]]
    return tree.nodes["labeled"] * variances / max(variances[0], 1e-12) + _LEAF_COST


def _pessimistic_errors(tree: Tree, outputs: Outputs) -> np.ndarray:
    """Each node's labelled weight times the binomial upper limit of its error rate, averaged over the targets."""
    frequencies = tree.prototypes()
    labeled = tree.nodes["labeled"][:, None]
    correct = labeled * np.maximum.reduceat(frequencies, [block.start for block in outputs.blocks], axis=1)
    error_rates = np.where(correct > 0, betaincinv(labeled - correct + 1, correct, 1 - _CONFIDENCE), 1)
    return (labeled * error_rates).mean(axis=1)


@inlined
def _m5_error(squared_error: float, weight: float, n_nodes: float) -> float:
    """The error that M5 expects on new rows, of a subtree with `n_nodes` nodes."""
    factor = (weight + 2 * n_nodes) / (weight - n_nodes) if weight > n_nodes else _M5_MAX_FACTOR
    return np.sqrt(squared_error / weight) * factor


@lean_kernel
def _prune_nodes(
    nodes: np.ndarray, errors: np.ndarray, by_m5: bool, sizes: np.ndarray, kept: np.ndarray, sources: np.ndarray
) -> None:
    """Fill `sizes` with the size of each pruned subtree, and `kept` with the nodes that stay.

    `errors` comes with each node's error as a leaf, and is left with that of its pruned subtree. `sources` comes as
    zeros, and is left with each kept node's number in `nodes`.
    """
    # Children follow their parent, so this order is bottom-up.
    for index in range(len(nodes) - 1, -1, -1):
        node = nodes[index]
        sizes[index] = 1
        if node.column == LEAF:
            continue

        subtree_size = 1 + sizes[node.yes] + sizes[node.yes + 1]
        subtree_error = errors[node.yes] + errors[node.yes + 1]
        if by_m5:
            leaf_error = _m5_error(errors[index], node.weight, 1.0)
            min_error = _M5_MIN_ERROR * np.sqrt(nodes[0].impurity)
            stays = leaf_error > _m5_error(subtree_error, node.weight, float(subtree_size)) and leaf_error >= min_error
        else:
            stays = errors[index] > subtree_error + _MIN_ERRORS_SAVED
        if stays:
            sizes[index] = subtree_size
            errors[index] = subtree_error

    # Copy the nodes that stay, breadth first.
    n_kept = 1
    for index in range(sizes[0]):
        kept[index] = nodes[sources[index]]
        node = kept[index]
        if sizes[sources[index]] == 1:
            node.column = LEAF
            node.gain = 0.0
        else:
            sources[n_kept] = node.yes
            sources[n_kept + 1] = node.yes + 1
            node.yes = n_kept
            n_kept += 2
