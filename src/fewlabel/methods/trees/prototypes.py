"""What a node predicts: the mean of each target's known values, or its parent's if none is known."""

from typing import Any, NamedTuple

import numpy as np

from fewlabel._numba.compiling import inlined

TALLY = np.dtype([("sum", "f8"), ("unknown", "f8"), ("is_listed", "i8")])


class Labels(NamedTuple):
    """The labelled rows' scores without the zeros: row i has `values[starts[i]:starts[i + 1]]` in those `slots`."""

    starts: np.ndarray
    slots: np.ndarray
    values: np.ndarray  # NaN where unknown
    prior: np.ndarray  # for an output that a tree's rows do not know


def list_labels(scores: np.ndarray) -> Labels:
    """List a rows × outputs array, with a prior of 0."""
    rows, slots = np.divmod(np.flatnonzero(scores != 0), scores.shape[1])
    starts = np.searchsorted(rows, np.arange(len(scores) + 1))
    return Labels(starts, slots.astype(np.uint32), scores[rows, slots], np.zeros(scores.shape[1]))


def with_prior(labels: Labels, weights: np.ndarray) -> Labels:
    """Set the prior to the weighted mean of each output's known values, or 0 if it has none."""
    unknown, each = np.isnan(labels.values), weights.repeat(labels.starts[1:] - labels.starts[:-1])
    sums = np.bincount(labels.slots, np.where(unknown, 0, labels.values * each), len(labels.prior))
    known = weights.sum() - np.bincount(labels.slots, unknown * each, len(labels.prior))
    return labels._replace(prior=sums / np.maximum(known, 1e-12))


@inlined
def write_prototype(
    node: Any,
    labels: Labels,
    rows: np.ndarray,
    weights: np.ndarray,
    tallies: np.ndarray,
    slots: np.ndarray,
    values: np.ndarray,
    stop: int,
) -> int:
    """Append the prototype of a node's labelled rows to `slots` and `values` at `stop`, and return the new stop.

    The node comes with its parent's range. Only outputs in it can be other than 0, so a leaf of a large hierarchy costs
    only its own classes.
    """
    weight = 0.0
    for position, row in enumerate(rows):
        weight += weights[position]
        for place in range(labels.starts[row], labels.starts[row + 1]):
            tally = tallies[labels.slots[place]]
            tally.is_listed = True
            if np.isnan(labels.values[place]):
                tally.unknown += weights[position]
            else:
                tally.sum += weights[position] * labels.values[place]
    inherited, node.start = range(node.start, node.stop), stop
    for place in inherited:
        tally = tallies[slots[place]]
        slots[stop] = slots[place]
        values[stop] = tally.sum / (weight - tally.unknown) if tally.unknown < weight else values[place]
        stop += tally.is_listed
        tally.sum, tally.unknown, tally.is_listed = 0.0, 0.0, False
    node.stop = stop
    return stop
