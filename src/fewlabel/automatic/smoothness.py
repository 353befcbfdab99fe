"""How alike the labels of neighbouring rows are, which is what the graph methods count on."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import dijkstra

from fewlabel.core.errors import InputError
from fewlabel.core.learning.targets import Targets
from fewlabel.methods.networks.autocorrelation import homophily, morans_i

ALPHA = 0.05
N_PERMUTATIONS = 199
MAX_TARGETS = 5
MAX_LABELS = 1000


@dataclass(frozen=True)
class Smoothness:
    """`value` is 0 if neighbours agree by chance alone and 1 if they always do. `p_value` tests it against chance."""

    value: float = np.nan
    p_value: float = np.nan

    def sentences(self) -> list[str]:
        """The finding in plain words."""
        if np.isnan(self.value):
            return ["Too few labelled rows are linked, or differ, to tell whether similar rows have similar labels."]
        finding = (
            "Similar rows mostly have similar labels" if self.value >= 0.5 else "Similar rows' labels agree a little"
        )
        if self.p_value > ALPHA:
            finding = "Similar rows' labels agree no more than chance could explain"
        return [f"{finding}: the smoothness is {self.value:.2f}, where 0 is chance and 1 is perfect."]


def measure_smoothness(weights: sparse.csr_array, targets: Targets, groups: np.ndarray, seed: int) -> Smoothness:
    """Homophily for classes and Moran's I for numbers, on a graph whose first rows have these `targets` and `groups`.

    Few labelled rows are linked directly. So each row joins the labelled row that is nearest along the graph, and two
    labelled rows are linked by all the links between their followers. A group counts once. The value is the mean over
    at most five targets, those that vary most.
    """
    seeds = np.sort(np.unique(groups[: weights.shape[0]], return_index=True)[1])[:MAX_LABELS]
    lengths = weights.copy()
    lengths.data = 1 / np.sqrt(lengths.data)
    nearest = dijkstra(lengths, indices=seeds, min_only=True, return_predecessors=True)[2]
    reached = np.flatnonzero(nearest >= 0)
    shape = (len(seeds), weights.shape[0])
    followers = sparse.csr_array((np.ones(len(reached)), (seeds.searchsorted(nearest[reached]), reached)), shape=shape)
    links = followers @ weights @ followers.T
    test = morans_i if targets.outputs.kind == "numbers" else homophily
    found = []
    for t in np.argsort(-np.nanvar(targets.values, axis=0).round(9), kind="stable")[:MAX_TARGETS]:
        with suppress(InputError, ZeroDivisionError):  # Too few values, or all the same.
            labels = targets.values[seeds, t]
            found.append(test(labels, links, permutations=N_PERMUTATIONS, alternative="greater", random_state=seed))
    if not found:
        return Smoothness()
    p_value = min(1.0, len(found) * min(result.p_value for result in found))
    return Smoothness(float(np.mean([result.adjusted for result in found])), p_value)
