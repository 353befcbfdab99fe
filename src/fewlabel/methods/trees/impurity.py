"""One term of the impurity, that of the targets or that of the features, from its running sums.

Scaling has made a term the plain sum of its columns' variances. With the totals of `sums`, a set of rows has

    impurity = (squares · weight − norm) / weight²  +  the variances of the incomplete columns
"""

from typing import NamedTuple

import numpy as np

from fewlabel._numba.compiling import inlined
from fewlabel.methods.trees.nodes import Record
from fewlabel.methods.trees.sums import NODE, Sums, negligible_weight


class NodeTotals(NamedTuple):
    """A node's totals and impurity in one term, in a form that stays in registers."""

    weight: float
    squares: float
    norm: float
    incomplete_variance: float
    impurity: float


@inlined
def node_totals(sums: Sums) -> NodeTotals:
    """The totals of the current node. A node without rows has an impurity of 0."""
    node = sums.totals[NODE]
    norm = node.dense_norm + node.sparse_norm
    impurity = 0.0
    if node.weight > negligible_weight(0.0):
        impurity = _summed_variance(node.weight, node.squares, norm) + node.incomplete_variance
    return NodeTotals(node.weight, node.squares, norm, node.incomplete_variance, impurity)


@inlined
def _summed_variance(weight: float, squares: float, norm: float) -> float:
    """The sum of the complete columns' variances."""
    return (squares * weight - norm) / (weight * weight)


@inlined
def _side_norms(node: NodeTotals, yes: Record) -> tuple[float, float]:
    """The norms of the yes side and of the no side, by |node − yes|² = |node|² − 2·node·yes + |yes|²."""
    yes_norm = yes.dense_norm + yes.sparse_norm
    no_norm = node.norm - 2 * (yes.dense_dot + yes.sparse_dot) + yes_norm
    return yes_norm, no_norm


@inlined
def side_impurities(node: NodeTotals, yes: Record, yes_weight: float, yes_squares: float) -> tuple[float, float]:
    """The impurities of a yes side with these totals, and of the no side. If one is empty, both take the node's."""
    no_weight = node.weight - yes_weight
    if min(yes_weight, no_weight) <= negligible_weight(node.weight):
        return node.impurity, node.impurity

    yes_norm, no_norm = _side_norms(node, yes)
    yes_impurity = _summed_variance(yes_weight, yes_squares, yes_norm) + yes.incomplete_variance
    no_impurity = _summed_variance(no_weight, node.squares - yes_squares, no_norm) + yes.incomplete_variance_of_rest
    return yes_impurity, no_impurity


@inlined
def reduction(node: NodeTotals, yes: Record, yes_weight: float) -> float:
    """|E| · h in this term: the node's weight × impurity, less that of its two sides. The squares cancel out of it."""
    yes_norm, no_norm = _side_norms(node, yes)
    no_weight = node.weight - yes_weight

    of_node = node.weight * node.incomplete_variance - node.norm / node.weight
    of_side_norms = (yes_norm * no_weight + no_norm * yes_weight) / (yes_weight * no_weight)
    return of_node + of_side_norms - yes_weight * yes.incomplete_variance - no_weight * yes.incomplete_variance_of_rest


@inlined
def reduction_bound(node: NodeTotals, weight: float, squares: float) -> float:
    """An upper bound on `reduction`, for any yes side that is drawn from rows with this weight and these squares.

    In complete columns, the reduction is yes weight · |yes mean − node mean|² · node weight / no weight.
    """
    distance = np.sqrt(squares) + np.sqrt(weight * max(node.norm, 0.0)) / node.weight
    return node.weight * min(distance * distance / (node.weight - weight) + node.incomplete_variance, node.impurity)
