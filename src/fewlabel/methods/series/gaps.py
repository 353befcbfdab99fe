"""The shapes of gap in a time × nodes table. To judge estimates for a shape, known cells are hidden in that shape."""

from dataclasses import dataclass

import numpy as np

from fewlabel.methods.series.kriging import known_before_and_after

# A run of unknown cells is an outage if scattered gaps would make one so long in fewer tables than this.
CHANCE = 0.01
# An outage also lasts at least this many steps.
MIN_OUTAGE = 3


@dataclass(frozen=True)
class Gaps:
    """The gaps of one shape.

    The unknown cells that `mask` marks lie in holes `length` steps long, at one node or `everywhere` at once.
    """

    mask: np.ndarray
    length: int = 1
    everywhere: bool = False

    def holes(self, times: np.ndarray, nodes: np.ndarray) -> np.ndarray:
        """Cut the table into holes of this shape, and return each cell's hole, numbered from 0."""
        codes = times // self.length
        if not self.everywhere:
            codes = codes * self.mask.shape[1] + nodes
        return np.unique(codes, return_inverse=True)[1]


def find_gaps(Z: np.ndarray, wanted: np.ndarray) -> dict[str, Gaps]:
    """Sort the `wanted` cells by the shape of their gap. A shape that does not occur is left out."""
    is_known = ~np.isnan(Z)
    node_is_observed = is_known.any(axis=0)
    step_is_empty = ~is_known.any(axis=1, keepdims=True)
    run_lengths = _run_lengths(Z)
    empty_run_lengths = _run_lengths(np.where(step_is_empty, np.nan, 0))

    # The rate of scattered gaps. Outages raise the share of unknown cells, but hardly that right after a known one.
    unknown_share = (~is_known[:, node_is_observed]).mean()
    unknown_share_after_known = (is_known[:-1] & ~is_known[1:]).sum() / max(is_known[:-1].sum(), 1)
    rate = min(unknown_share, unknown_share_after_known)

    # How many runs as long as each cell's a table would have, if gaps were only scattered at that rate.
    expected_empty_runs = len(Z) * rate ** (empty_run_lengths * node_is_observed.sum())
    expected_runs = is_known.sum() * rate**run_lengths

    at_observed_node = wanted & node_is_observed
    in_empty_steps = at_observed_node & step_is_empty & (expected_empty_runs < CHANCE)
    in_outage = at_observed_node & ~in_empty_steps & (expected_runs < CHANCE) & (run_lengths >= MIN_OUTAGE)
    by_shape = {
        "scattered cells": Gaps(at_observed_node & ~in_empty_steps & ~in_outage),
        "outages": Gaps(in_outage, _median_length(run_lengths, in_outage)),
        "empty time steps": Gaps(in_empty_steps, _median_length(empty_run_lengths, in_empty_steps), everywhere=True),
        "unobserved nodes": Gaps(wanted & ~node_is_observed, len(Z)),
    }
    return {name: gaps for name, gaps in by_shape.items() if gaps.mask.any()}


def _run_lengths(Z: np.ndarray) -> np.ndarray:
    """For each unknown cell, the length of the run of unknown cells that it lies in, at its node."""
    before, after = known_before_and_after(Z)
    return after - before - 1


def _median_length(run_lengths: np.ndarray, mask: np.ndarray) -> int:
    """The median run length over the marked cells, or 1 if there is none."""
    if not mask.any():
        return 1
    return int(np.median(np.broadcast_to(run_lengths, mask.shape)[mask]))
