"""The kinds of gap in a time × nodes table. To judge estimates for a kind, known cells are hidden in its shape."""

from dataclasses import dataclass

import numpy as np

from fewlabel.methods.series.kriging import known_before_and_after

# A run of unknown cells is an outage if scattered gaps would make one so long in fewer tables than this.
CHANCE = 0.01


@dataclass(frozen=True)
class Gaps:
    """The unknown cells that `mask` marks lie in holes `length` steps long, at one node or `everywhere` at once."""

    mask: np.ndarray
    length: int = 1
    everywhere: bool = False

    def holes(self, times: np.ndarray, nodes: np.ndarray) -> np.ndarray:
        """Cut the table into holes of this shape, and number those of these cells from 0."""
        codes = times // self.length * self.mask.shape[1] + (0 if self.everywhere else nodes)
        return np.unique(codes, return_inverse=True)[1]


def find_gaps(Z: np.ndarray, wanted: np.ndarray) -> dict[str, Gaps]:
    """Sort the `wanted` cells by the kind of their gap. A kind that does not occur is left out."""
    known = ~np.isnan(Z)
    seen, is_empty = known.any(axis=0), ~known.any(axis=1, keepdims=True)
    runs, empty_runs = _runs(Z), _runs(np.where(is_empty, np.nan, 0))
    # The rate of scattered gaps. Outages raise the share of unknown cells, but hardly that right after a known one.
    missing = min((~known[:, seen]).mean(), (known[:-1] & ~known[1:]).sum() / max(known[:-1].sum(), 1))
    unseen = wanted & ~seen
    blackout = wanted & seen & is_empty & (len(Z) * missing ** (empty_runs * seen.sum()) < CHANCE)
    outage = wanted & seen & ~blackout & (known.sum() * missing**runs < CHANCE) & (runs > 2)
    kinds = {
        "scattered cells": Gaps(wanted & seen & ~blackout & ~outage),
        "outages": Gaps(outage, _typical(runs, outage)),
        "empty time steps": Gaps(blackout, _typical(empty_runs, blackout), everywhere=True),
        "unobserved nodes": Gaps(unseen, len(Z)),
    }
    return {name: gaps for name, gaps in kinds.items() if gaps.mask.any()}


def _runs(Z: np.ndarray) -> np.ndarray:
    before, after = known_before_and_after(Z)
    return after - before - 1


def _typical(runs: np.ndarray, mask: np.ndarray) -> int:
    return int(np.median(np.broadcast_to(runs, mask.shape)[mask])) if mask.any() else 1
