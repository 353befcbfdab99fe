"""How alike the labels of neighbouring rows are, which is what the graph methods count on."""

from contextlib import suppress

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import dijkstra

from fewlabel.automatic import limits
from fewlabel.automatic.folds import one_of_each
from fewlabel.automatic.records import Smoothness
from fewlabel.core.errors import InputError
from fewlabel.core.learning.targets import Targets
from fewlabel.core.typing import Adjacency
from fewlabel.methods.networks.autocorrelation import homophily, morans_i

# Enough for five targets to reach the 5% level after Bonferroni's correction.
N_PERMUTATIONS = 199


def measure_smoothness(weights: Adjacency, targets: Targets, groups: np.ndarray, seed: int) -> Smoothness:
    """Homophily for classes and Moran's I for numbers, on a graph whose first nodes have these `targets` and `groups`.

    A group counts once. The value is the mean over at most five targets, those that vary most.
    """
    labeled = one_of_each(groups)[: limits.MAX_SMOOTHNESS_ROWS]
    links = _links_between(weights, labeled)
    test = morans_i if targets.outputs.target_type == "numbers" else homophily

    results = []
    by_variance = np.argsort(-np.nanvar(targets.values, axis=0).round(9), kind="stable")
    for target in by_variance[: limits.MAX_SMOOTHNESS_TARGETS]:
        labels = targets.values[labeled, target]
        with suppress(InputError, ZeroDivisionError):  # Too few values, or all the same.
            results.append(test(labels, links, permutations=N_PERMUTATIONS, alternative="greater", random_state=seed))
    if not results:
        return Smoothness()

    p_value = min(1.0, len(results) * min(result.p_value for result in results))
    return Smoothness(float(np.mean([result.adjusted for result in results])), p_value)


def _links_between(weights: Adjacency, labeled: np.ndarray) -> Adjacency:
    """A graph of the `labeled` nodes, few of which are linked directly.

    Each node follows the labelled one that is nearest along the graph, and two labelled nodes are linked by all the
    links between their followers.
    """
    lengths = weights.copy()
    lengths.data = 1 / np.sqrt(lengths.data)
    _, _, nearest = dijkstra(lengths, indices=labeled, min_only=True, return_predecessors=True)

    reached = np.flatnonzero(nearest >= 0)
    cells = labeled.searchsorted(nearest[reached]), reached
    followers = sparse.csr_array((np.ones(len(reached)), cells), shape=(len(labeled), weights.shape[0]))
    return followers @ weights @ followers.T
