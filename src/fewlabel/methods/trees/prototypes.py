"""What a node predicts: the mean of each target's known values, or its parent's if none is known."""

from typing import NamedTuple

import numpy as np

from fewlabel.methods.trees.compiling import inlined

TALLY = np.dtype([("sum", "f8"), ("unknown", "f8"), ("is_listed", "i8")])


class Labels(NamedTuple):
    """The labelled rows' scores without the zeros: row i has `values[starts[i]:starts[i + 1]]` in those `slots`."""

    starts: np.ndarray
    slots: np.ndarray
    values: np.ndarray  # NaN where unknown
    prior: np.ndarray  # stands in for the root's parent


def make_labels(scores: np.ndarray, weights: np.ndarray) -> Labels:
    """List a rows × outputs array. The prior of an output that no row knows is 0."""
    rows, slots = np.divmod(np.flatnonzero(scores != 0), scores.shape[1])
    values = scores[rows, slots]
    unknown = np.isnan(values)
    sums = np.bincount(slots, np.where(unknown, 0, values * weights[rows]), scores.shape[1])
    known = weights.sum() - np.bincount(slots, unknown * weights[rows], scores.shape[1])
    starts = np.searchsorted(rows, np.arange(len(scores) + 1))
    return Labels(starts, slots.astype(np.uint32), values, sums / np.maximum(known, 1e-12))


@inlined
def write_prototype(
    labels: Labels,
    rows: np.ndarray,
    weights: np.ndarray,
    tallies: np.ndarray,
    slots: np.ndarray,
    values: np.ndarray,
    parent: tuple[int, int],
    stop: int,
) -> int:
    """Append the prototype of some labelled rows to `slots` and `values` at `stop`, and return the new stop.

    Only outputs in the parent's range can be other than 0, so a leaf of a large hierarchy costs only its own classes.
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
    for place in range(parent[0], parent[1]):
        tally = tallies[slots[place]]
        slots[stop] = slots[place]
        values[stop] = tally.sum / (weight - tally.unknown) if tally.unknown < weight else values[place]
        stop += tally.is_listed
        tally.sum, tally.unknown, tally.is_listed = 0.0, 0.0, False
    return stop
