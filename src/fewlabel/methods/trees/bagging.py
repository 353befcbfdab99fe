"""Many trees on bootstrap samples, and what they say out of bag."""

import math
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np
from joblib import effective_n_jobs
from scipy import sparse

from fewlabel._numba.compiling import lean_kernel
from fewlabel.methods.trees.nodes import LEAF, Tree, as_rows
from fewlabel.methods.trees.rng import draw_below
from fewlabel.methods.trees.training import TrainingSet

_WEIGHTING_TREES = 50
_COUNTS_AT_ONCE = 2**18


def bootstrap(seeds: Sequence[int], n_labeled: int, n_unlabeled: int, n_draws: int) -> np.ndarray:
    """Seeds × rows of weights: the labelled rows drawn to their own number, and `n_draws` for all the others."""
    counts = np.zeros((len(seeds), n_labeled + n_unlabeled))
    _draw_rows(np.array(seeds, np.int64), n_labeled, n_draws, counts)
    return counts


@lean_kernel
def _draw_rows(seeds: np.ndarray, n_labeled: int, n_draws: int, counts: np.ndarray) -> None:
    n_unlabeled = counts.shape[1] - n_labeled
    for sample, seed in enumerate(seeds):
        for index in range(n_labeled):
            counts[sample, draw_below(~seed, index, n_labeled)] += 1
        for index in range(n_labeled, n_labeled + n_draws):
            counts[sample, n_labeled + draw_below(~seed, index, n_unlabeled)] += n_unlabeled / n_draws


def grow_forest(
    training: TrainingSet,
    supervision: float,
    seeds: Sequence[int],
    n_jobs: int | None = None,
    max_unlabeled: int | None = None,
    **options: Any,
) -> list[Tree]:
    """Grow a tree for each seed. `options` go to `TrainingSet.grow_many`."""
    n_unlabeled = len(training.rows) - training.n_labeled
    n_draws = int(min(n_unlabeled, max_unlabeled or n_unlabeled))

    def grow(some: Sequence[int]) -> list[Tree]:
        counts = bootstrap(some, training.n_labeled, n_unlabeled, n_draws)
        return training.grow_many(supervision, some, counts, split_pure=False, measure_leaves=False, **options)

    # Threads take turns at each call from Python, so a call grows many trees.
    n_threads = effective_n_jobs(n_jobs)
    size = max(1, min(math.ceil(len(seeds) / n_threads), _COUNTS_AT_ONCE // len(training.rows)))
    batches = [seeds[start : start + size] for start in range(0, len(seeds), size)]
    if n_threads == 1:
        return list(chain.from_iterable(map(grow, batches)))
    with ThreadPoolExecutor(n_threads) as threads:
        return list(chain.from_iterable(threads.map(grow, batches)))


def left_out(seed: int, n_labeled: int) -> np.ndarray:
    """Which labelled rows the tree of this seed did not draw."""
    return np.flatnonzero(bootstrap([seed], n_labeled, 0, 0) == 0)


def out_of_bag_scores(training: TrainingSet, trees: Sequence[Tree], seeds: Sequence[int]) -> np.ndarray:
    """For each labelled row, the mean prediction of the trees that did not draw it, or NaN if all did."""
    X, scores, counts = as_rows(training.X_labeled), np.zeros(training.scores.shape), np.zeros((training.n_labeled, 1))
    for tree, seed in zip(trees, seeds, strict=True):
        rows = left_out(seed, training.n_labeled)
        tree.add_predictions(X, rows, scores)
        counts[rows] += 1
    return scores / np.where(counts > 0, counts, np.nan)


def permutation_importances(training: TrainingSet, seed: int) -> np.ndarray:
    """The σ of feature weighting: how much a supervised forest's out-of-bag loss rises when a column is shuffled.

    They are scaled to a largest value of 1. A fall counts as 0, and if no column matters all count as 1.
    """
    rng, rises = np.random.default_rng(seed), np.zeros(training.X_labeled.shape[1])
    seeds = rng.integers(2**62, size=_WEIGHTING_TREES).tolist()
    trees = grow_forest(training, 1, seeds, max_features=np.ceil(np.sqrt(len(rises))))
    for tree, its_seed in zip(trees, seeds, strict=True):
        rows = left_out(its_seed, training.n_labeled)
        rows = rng.permutation(rows[training.weights[rows] > 0])
        used = np.setdiff1d(tree.nodes["column"], LEAF)
        rises[used] += _rises(training, tree, rows, used)
    return np.maximum(rises, 0) / rises.max() if rises.max() > 0 else np.ones(len(rises))


def _rises(training: TrainingSet, tree: Tree, rows: np.ndarray, used: np.ndarray) -> np.ndarray:
    """The rise in a tree's loss for each column that it uses, when shuffled rows take their neighbour's value."""
    nodes, X = tree.nodes.copy(), training.X_labeled[rows][:, used]
    nodes["column"] = np.where(nodes["column"] == LEAF, LEAF, used.searchsorted(nodes["column"]))
    tree, X = replace(tree, nodes=nodes), np.array(X.toarray() if sparse.issparse(X) else X, order="F")
    leaves, losses, rises = tree.apply(X), training.losses(tree.predict(X), rows), np.zeros(len(used))
    for j, column in enumerate(X.T.copy()):
        X[:, j] = np.roll(column, 1)
        moved = np.flatnonzero(tree.apply(X) != leaves)
        changes = training.losses(tree.predict(X[moved]), rows[moved]) - losses[moved]
        rises[j] = changes @ training.weights[rows[moved]]
        X[:, j] = column
    return rises
