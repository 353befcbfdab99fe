"""Trees on bootstrap samples, and their out-of-bag predictions.

As in CLUS+, the labelled and the unlabelled rows are drawn separately. A tree's sample follows from its seed, so it is
drawn again when needed, and never stored.
"""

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
from fewlabel.methods.trees.rng import random_below
from fewlabel.methods.trees.training import TrainingSet

# A tree's seed is below this.
SEED_LIMIT = 2**62
# The size of the supervised forest that weighs the features.
_N_WEIGHTING_TREES = 50
# The maximum number of trees × rows of bootstrap counts that one call of the grower holds.
_MAX_COUNTS_PER_CALL = 2**18


def bootstrap(seeds: Sequence[int], n_labeled: int, n_unlabeled: int, n_draws: int) -> np.ndarray:
    """Seeds × rows bootstrap counts. `n_draws` unlabelled rows are drawn, and weighted to stand for all of them."""
    counts = np.zeros((len(seeds), n_labeled + n_unlabeled))
    _draw_rows(np.array(seeds, np.int64), n_labeled, n_draws, counts)
    return counts


@lean_kernel
def _draw_rows(seeds: np.ndarray, n_labeled: int, n_draws: int, counts: np.ndarray) -> None:
    """Fill the `counts` of `bootstrap`. The seed is inverted, since the tree draws its columns with the seed itself."""
    n_unlabeled = counts.shape[1] - n_labeled
    for sample, seed in enumerate(seeds):
        for draw in range(n_labeled):
            counts[sample, random_below(~seed, draw, n_labeled)] += 1
        for draw in range(n_labeled, n_labeled + n_draws):
            counts[sample, n_labeled + random_below(~seed, draw, n_unlabeled)] += n_unlabeled / n_draws


def grow_forest(
    training: TrainingSet,
    supervision: float,
    seeds: Sequence[int],
    n_jobs: int | None = None,
    max_unlabeled: int | None = None,
    **options: Any,
) -> list[Tree]:
    """Grow a tree on a bootstrap sample for each seed. `options` go to `TrainingSet.grow_many`."""
    n_unlabeled = len(training.rows) - training.n_labeled
    n_draws = n_unlabeled if max_unlabeled is None else int(min(n_unlabeled, max_unlabeled))

    def grow_batch(batch: Sequence[int]) -> list[Tree]:
        counts = bootstrap(batch, training.n_labeled, n_unlabeled, n_draws)
        return training.grow_many(supervision, batch, counts, split_pure=False, measure_leaves=False, **options)

    # Threads take turns at each call from Python, so a call grows many trees.
    n_threads = effective_n_jobs(n_jobs)
    batch_size = max(1, min(math.ceil(len(seeds) / n_threads), _MAX_COUNTS_PER_CALL // len(training.rows)))
    batches = [seeds[start : start + batch_size] for start in range(0, len(seeds), batch_size)]
    if n_threads == 1:
        return list(chain.from_iterable(map(grow_batch, batches)))
    with ThreadPoolExecutor(n_threads) as threads:
        return list(chain.from_iterable(threads.map(grow_batch, batches)))


def out_of_bag_rows(seed: int, n_labeled: int) -> np.ndarray:
    """The positions of the labelled rows that the tree of this seed did not draw."""
    return np.flatnonzero(bootstrap([seed], n_labeled, 0, 0) == 0)


def out_of_bag_predictions(training: TrainingSet, trees: Sequence[Tree], seeds: Sequence[int]) -> np.ndarray:
    """For each labelled row, the mean prediction of the trees that did not draw it, or NaN if all did."""
    batch = as_rows(training.X_labeled)
    sums = np.zeros(training.target_matrix.shape)
    n_trees = np.zeros((training.n_labeled, 1))
    for tree, seed in zip(trees, seeds, strict=True):
        rows = out_of_bag_rows(seed, training.n_labeled)
        tree.add_predictions(batch, rows, sums)
        n_trees[rows] += 1
    return sums / np.where(n_trees > 0, n_trees, np.nan)


def permutation_importances(training: TrainingSet, seed: int) -> np.ndarray:
    """The σ of feature weighting: how much a supervised forest's out-of-bag loss rises when a column is shuffled.

    They are scaled to a largest value of 1. A fall counts as 0, and if no column matters all count as 1.
    """
    rng = np.random.default_rng(seed)
    n_columns = training.X_labeled.shape[1]
    tree_seeds = rng.integers(SEED_LIMIT, size=_N_WEIGHTING_TREES).tolist()
    trees = grow_forest(training, 1, tree_seeds, max_features=np.ceil(np.sqrt(n_columns)))

    rises = np.zeros(n_columns)
    for tree, tree_seed in zip(trees, tree_seeds, strict=True):
        rows = out_of_bag_rows(tree_seed, training.n_labeled)
        rows = rng.permutation(rows[training.weights[rows] > 0])
        tested_columns = np.setdiff1d(tree.nodes["column"], LEAF)
        rises[tested_columns] += _loss_rises(training, tree, rows, tested_columns)

    if rises.max() > 0:
        return np.maximum(rises, 0) / rises.max()
    return np.ones(n_columns)


def _loss_rises(training: TrainingSet, tree: Tree, rows: np.ndarray, tested_columns: np.ndarray) -> np.ndarray:
    """The rise in a tree's loss for each tested column, when each of the shuffled rows takes its neighbour's value."""
    # Only the tested columns are made dense, and the tree is renumbered to match.
    X = training.X_labeled[rows][:, tested_columns]
    X = np.array(X.toarray() if sparse.issparse(X) else X, order="F")
    nodes = tree.nodes.copy()
    nodes["column"] = np.where(nodes["column"] == LEAF, LEAF, tested_columns.searchsorted(nodes["column"]))
    tree = replace(tree, nodes=nodes)

    leaves = tree.apply(X)
    losses = training.losses(tree.predict(X), rows)
    rises = np.zeros(len(tested_columns))
    for j, column in enumerate(X.T.copy()):
        X[:, j] = np.roll(column, 1)
        moved = np.flatnonzero(tree.apply(X) != leaves)
        changes = training.losses(tree.predict(X[moved]), rows[moved]) - losses[moved]
        rises[j] = changes @ training.weights[rows[moved]]
        X[:, j] = column
    return rises
