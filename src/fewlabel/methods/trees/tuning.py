"""The choice of w on the labelled rows."""

from collections.abc import Iterator
from typing import Literal, get_args

import numpy as np

from fewlabel.core.learning.folds import fold_ids
from fewlabel.methods.trees.training import TrainingSet

Rule = Literal["clear_gain", "lowest_loss"]
RULES: tuple[Rule, ...] = get_args(Rule)

DEFAULT_GRID = tuple(step / 10 for step in range(11))
N_FOLDS = 3
_NEIGHBOURHOOD = 0.15  # the SD of the Gaussian that averages over w


def enough_unlabeled(n_labeled: int) -> int:
    """A tree has fewer leaves than labels, so this many unlabelled rows give each leaf several."""
    return max(500, 2 * n_labeled)


def trial_rows(training: TrainingSet, seed: int) -> TrainingSet:
    """The rows on which the values of w are tried: a sample, if there are many."""
    n_labeled = min(training.n_labeled, 2000)
    return training.sampled(n_labeled, enough_unlabeled(n_labeled), seed)


def held_out_rows(training: TrainingSet, seed: int) -> Iterator[np.ndarray]:
    """The labelled rows of each fold. One target's classes are spread evenly."""
    folds = fold_ids(training.targets.values, n_folds=N_FOLDS, random_state=seed)
    return (np.flatnonzero(folds == fold) for fold in range(folds.max() + 1))


def choose_supervision(grid: np.ndarray, losses: np.ndarray, weights: np.ndarray, rule: Rule = "clear_gain") -> float:
    """Choose from a rising `grid`, given each value's held-out loss on each labelled row, or NaN where it has none.

    "lowest_loss" takes the lowest mean, and of equal ones the largest value. But the lowest of many noisy losses is
    mostly luck. So for "clear_gain" the values below the largest are averaged with their neighbours, and the best of
    them is taken only if it beats the largest by more than one standard error.
    """
    scored = ~np.isnan(losses).any(axis=0)
    if scored.sum() < 2:
        return float(grid[-1])
    losses, weights = losses[:, scored], weights[scored]
    if rule == "lowest_loss":
        return float(grid[_last_largest(-losses @ weights)])
    nearness = np.exp(-0.5 * (np.subtract.outer(grid[:-1], grid[:-1]) / _NEIGHBOURHOOD) ** 2)
    best = clear_winner(nearness / nearness.sum(axis=1, keepdims=True) @ (losses[-1] - losses[:-1]), weights)
    return float(grid[-1 if best is None else best])


def clear_winner(gains: np.ndarray, weights: np.ndarray) -> int | None:
    """Of candidates × rows gains, the candidate with the largest mean, if that is more than its standard error."""
    shares = weights / weights.sum()
    means = gains @ shares
    best = _last_largest(means)
    return best if means[best] > np.linalg.norm(shares * (gains[best] - means[best])) + 1e-12 else None


def _last_largest(values: np.ndarray) -> int:
    return np.flatnonzero(values >= values.max() - 1e-9 * abs(values.max()))[-1]
