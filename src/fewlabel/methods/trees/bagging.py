"""Many trees on bootstrap samples, and what they say out of bag."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from joblib import effective_n_jobs

from fewlabel.methods.trees.chance import bootstrap
from fewlabel.methods.trees.nodes import LEAF, Tree
from fewlabel.methods.trees.training import TrainingSet

_WEIGHTING_TREES = 50


def grow_forest(
    training: TrainingSet, supervision: float, seeds: Sequence[int], n_jobs: int | None = None, **limits: Any
) -> list[Tree]:
    """Grow a tree for each seed. `limits` go to `TrainingSet.grow`."""

    def grow(seed: int) -> Tree:
        counts = bootstrap(seed, training.n_labeled, len(training.rows))
        return training.grow(supervision, counts=counts, seed=seed, split_pure=False, **limits)

    if effective_n_jobs(n_jobs) == 1:
        return list(map(grow, seeds))
    with ThreadPoolExecutor(effective_n_jobs(n_jobs)) as threads:
        return list(threads.map(grow, seeds))


def left_out(seed: int, n_labeled: int) -> np.ndarray:
    """Which labelled rows the tree of this seed did not draw."""
    return np.flatnonzero(bootstrap(seed, n_labeled, n_labeled) == 0)


def out_of_bag_scores(training: TrainingSet, trees: Sequence[Tree], seeds: Sequence[int]) -> np.ndarray:
    """For each labelled row, the mean prediction of the trees that did not draw it, or NaN if all did."""
    scores, counts = np.zeros(training.scores.shape), np.zeros((training.n_labeled, 1))
    for tree, seed in zip(trees, seeds, strict=True):
        rows = left_out(seed, training.n_labeled)
        tree.add_predictions(training.X_labeled, rows, scores)
        counts[rows] += 1
    return scores / np.where(counts > 0, counts, np.nan)


def permutation_importances(training: TrainingSet, seed: int) -> np.ndarray:
    """The σ of feature weighting: how much a supervised forest's out-of-bag loss rises when a column is shuffled.

    They are scaled to a largest value of 1. A fall counts as 0, and if no column matters all count as 1.
    """
    random, rises = np.random.default_rng(seed), np.zeros(training.X_labeled.shape[1])
    seeds = random.integers(2**62, size=_WEIGHTING_TREES).tolist()
    trees = grow_forest(training, 1, seeds, max_features=np.ceil(np.sqrt(len(rises))))
    for tree, its_seed in zip(trees, seeds, strict=True):
        rows = left_out(its_seed, training.n_labeled)
        rows = rows[training.weights[rows] > 0]
        X, order = training.X_labeled[rows], random.permutation(len(rows))
        leaves, losses = tree.apply(X), training.losses(tree.predict(X), rows)
        for j in np.setdiff1d(tree.nodes["column"], LEAF):
            X[:, j] = X[order, j]
            moved = np.flatnonzero(tree.apply(X) != leaves)
            change = training.losses(tree.predict(X[moved]), rows[moved]) - losses[moved]
            rises[j] += change @ training.weights[rows[moved]]
            X[order, j] = X[:, j].copy()
    return np.maximum(rises, 0) / rises.max() if rises.max() > 0 else np.ones(len(rises))
