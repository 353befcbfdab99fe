"""Pruning, bottom-up: a node becomes a leaf if that is expected to do no worse than its subtree."""

from dataclasses import replace

import numpy as np
from scipy.special import betaincinv

from fewlabel._numba.compiling import inlined, lean_kernel
from fewlabel.core.learning.targets import Outputs
from fewlabel.methods.trees.nodes import LEAF, Tree

_CONFIDENCE = 0.25
# Fitting a leaf to noise gains 1 and loses 1 on new rows, which makes Mallows's 2. The choice of its test doubles that.
_LEAF_COST = 4


def prune(tree: Tree, outputs: Outputs, by_m5: bool) -> Tree:
    """Prune by M5 on the mixed impurity, or else classes and label sets by their labelled rows' error.

    M5 asks a test to lower the impurity of n rows by about 12/n of itself. One test among many classes or labels
    cannot, however clear its effect, so M5 would leave only the root.
    """
    nodes = tree.nodes
    if by_m5:
        errors = nodes["weight"] * nodes["impurity"]
    else:
        errors = _pessimistic_errors(tree, outputs) if outputs.kind == "classes" else _penalized_squared_errors(tree)
    sizes, kept = np.empty(len(nodes), np.int64), np.empty_like(nodes)
    _cut(nodes, errors, by_m5, sizes, kept, np.zeros(len(nodes), np.int64))
    return replace(tree, nodes=kept[: sizes[0]])


def _penalized_squared_errors(tree: Tree) -> np.ndarray:
    """For label sets: each node's squared error, in units of a row's at the root, and the cost of a leaf."""
    sums = np.concatenate([[0], np.cumsum(tree.values * (1 - tree.values))])
    variances = sums[tree.nodes["stop"]] - sums[tree.nodes["start"]]
    return tree.nodes["labeled"] * variances / max(variances[0], 1e-12) + _LEAF_COST


def _pessimistic_errors(tree: Tree, outputs: Outputs) -> np.ndarray:
    """Each node's labelled weight times the binomial upper limit of its error rate, averaged over the targets."""
    sizes, labeled = tree.nodes["stop"] - tree.nodes["start"], tree.nodes["labeled"][:, None]
    places = np.arange(sizes.sum()) + np.repeat(tree.nodes["stop"] - sizes.cumsum(), sizes)
    shares = np.zeros((len(sizes), tree.n_outputs))
    shares[np.repeat(np.arange(len(sizes)), sizes), tree.slots[places]] = tree.values[places]
    right = labeled * np.maximum.reduceat(shares, [block.start for block in outputs.blocks], axis=1)
    rates = np.where(right > 0, betaincinv(labeled - right + 1, right, 1 - _CONFIDENCE), 1)
    return (labeled * rates).mean(axis=1)


@inlined
def _m5_error(error: float, weight: float, n_nodes: float) -> float:
    return np.sqrt(error / weight) * ((weight + 2 * n_nodes) / (weight - n_nodes) if weight > n_nodes else 10.0)


@lean_kernel
def _cut(
    nodes: np.ndarray, errors: np.ndarray, by_m5: bool, sizes: np.ndarray, kept: np.ndarray, sources: np.ndarray
) -> None:
    """Write the size of each pruned subtree, the nodes that are kept, and their `sources` in `nodes`.

    `errors` has each node's error as a leaf, and is overwritten with its subtree's.
    """
    for index in range(len(nodes) - 1, -1, -1):
        node, sizes[index] = nodes[index], 1
        if node.column == LEAF:
            continue
        size, error = 1 + sizes[node.yes] + sizes[node.yes + 1], errors[node.yes] + errors[node.yes + 1]
        if by_m5:
            as_leaf, least = _m5_error(errors[index], node.weight, 1.0), 1e-5 * np.sqrt(nodes[0].impurity)
            is_kept = as_leaf > _m5_error(error, node.weight, float(size)) and as_leaf >= least
        else:
            is_kept = errors[index] > error + 0.1
        if is_kept:
            sizes[index], errors[index] = size, error

    n_kept = 1
    for index in range(sizes[0]):
        kept[index] = nodes[sources[index]]
        node = kept[index]
        if sizes[sources[index]] == 1:
            node.column, node.gain = LEAF, 0.0
        else:
            sources[n_kept], sources[n_kept + 1], node.yes = node.yes, node.yes + 1, n_kept
            n_kept += 2
