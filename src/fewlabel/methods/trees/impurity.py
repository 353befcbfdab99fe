"""From the totals of a node and of its yes side to impurities, which are sums of variances."""

from typing import Any, NamedTuple

import numpy as np

from fewlabel._numba.compiling import inlined
from fewlabel.methods.trees.sums import NODE, Sums, negligible


class Node(NamedTuple):
    """A node's totals, in a form that stays in registers."""

    weight: float
    squares: float
    norm: float
    gappy: float
    impurity: float


@inlined
def node_of(sums: Sums) -> Node:
    """The current node. One without rows has no impurity."""
    node = sums.totals[NODE]
    norm = node.dense_norm + node.sparse_norm
    impurity = _variance(node.weight, node.squares, norm) + node.gappy if node.weight > negligible(0.0) else 0.0
    return Node(node.weight, node.squares, norm, node.gappy, impurity)


@inlined
def _variance(weight: float, squares: float, norm: float) -> float:
    return (squares * weight - norm) / (weight * weight)


@inlined
def _norms(node: Node, yes: Any) -> tuple[float, float]:
    norm = yes.dense_norm + yes.sparse_norm
    return norm, node.norm - 2 * (yes.dense_overlap + yes.sparse_overlap) + norm


@inlined
def side_impurities(node: Node, yes: Any, weight: float, squares: float) -> tuple[float, float]:
    """The impurities of a yes side with these totals, and of the no side. An empty side takes the node's."""
    if min(weight, node.weight - weight) <= negligible(node.weight):
        return node.impurity, node.impurity
    yes_norm, no_norm = _norms(node, yes)
    on_no = _variance(node.weight - weight, node.squares - squares, no_norm)
    return _variance(weight, squares, yes_norm) + yes.gappy, on_no + yes.gappy_rest


@inlined
def reduction(node: Node, yes: Any, weight: float) -> float:
    """The node's weight × impurity, less that of its two sides. The squares cancel out of it."""
    (yes_norm, no_norm), rest = _norms(node, yes), node.weight - weight
    whole = node.weight * node.gappy - node.norm / node.weight
    return whole + (yes_norm * rest + no_norm * weight) / (weight * rest) - weight * yes.gappy - rest * yes.gappy_rest


@inlined
def largest_reduction(node: Node, weight: float, squares: float) -> float:
    """A ceiling on `reduction`, for any yes side among rows with this weight and these squares.

    Without gaps the reduction is weight · |mean of the side − mean of the node|² · node weight / other side's weight.
    """
    distance = np.sqrt(squares) + np.sqrt(weight * max(node.norm, 0.0)) / node.weight
    return node.weight * min(distance * distance / (node.weight - weight) + node.gappy, node.impurity)
