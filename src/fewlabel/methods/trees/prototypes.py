"""A node's *prototype*, which is what it predicts: each output's mean known value, or its parent's if none is known."""

from typing import NamedTuple

import numpy as np

from fewlabel._numba.compiling import inlined
from fewlabel.methods.trees.nodes import Record

# What a node's rows add up to in one output.
TALLY_DTYPE = np.dtype([("weighted_sum", "f8"), ("unknown_weight", "f8"), ("is_nonzero", "i8")])


class SparseTargets(NamedTuple):
    """The labelled rows' outputs without the zeros: row i has `values[starts[i]:starts[i + 1]]` in those `slots`."""

    starts: np.ndarray
    slots: np.ndarray
    values: np.ndarray  # NaN where unknown
    prior: np.ndarray  # the prediction for an output that none of a tree's rows knows


def sparse_targets(target_matrix: np.ndarray) -> SparseTargets:
    """List the non-zeros of a rows × outputs array. The prior is 0."""
    n_rows, n_outputs = target_matrix.shape
    rows, slots = np.divmod(np.flatnonzero(target_matrix != 0), n_outputs)
    starts = np.searchsorted(rows, np.arange(n_rows + 1))
    return SparseTargets(starts, slots.astype(np.uint32), target_matrix[rows, slots], np.zeros(n_outputs))


def with_prior(targets: SparseTargets, weights: np.ndarray) -> SparseTargets:
    """Set the prior to the weighted mean of each output's known values, or 0 if it has none."""
    n_outputs = len(targets.prior)
    is_unknown = np.isnan(targets.values)
    value_weights = weights.repeat(targets.starts[1:] - targets.starts[:-1])

    sums = np.bincount(targets.slots, np.where(is_unknown, 0, targets.values * value_weights), n_outputs)
    known_weights = weights.sum() - np.bincount(targets.slots, np.where(is_unknown, value_weights, 0), n_outputs)
    return targets._replace(prior=sums / np.maximum(known_weights, 1e-12))


@inlined
def write_prototype(
    node: Record,
    targets: SparseTargets,
    rows: np.ndarray,
    weights: np.ndarray,
    tallies: np.ndarray,
    slots: np.ndarray,
    values: np.ndarray,
    n_values: int,
) -> int:
    """Append the prototype of a node's labelled `rows` to a tree's `slots` and `values`. Return their new length.

    The node comes with its parent's prototype. Only the outputs in that can be other than 0, so a leaf of a large
    hierarchy costs only its own classes. The `tallies` come as zeros, and are left so.
    """
    weight = 0.0
    for position, row in enumerate(rows):
        weight += weights[position]
        for place in range(targets.starts[row], targets.starts[row + 1]):
            tally = tallies[targets.slots[place]]
            tally.is_nonzero = True
            if np.isnan(targets.values[place]):
                tally.unknown_weight += weights[position]
            else:
                tally.weighted_sum += weights[position] * targets.values[place]

    parent_places = range(node.start, node.stop)
    node.start = n_values
    for place in parent_places:
        tally = tallies[slots[place]]
        slots[n_values] = slots[place]
        if tally.unknown_weight < weight:
            values[n_values] = tally.weighted_sum / (weight - tally.unknown_weight)
        else:
            values[n_values] = values[place]
        n_values += tally.is_nonzero  # branch-free
        tally.weighted_sum = tally.unknown_weight = 0.0
        tally.is_nonzero = False
    node.stop = n_values
    return n_values
