"""The choice of w by the held-out loss of the labelled rows.

The papers take the w with the lowest loss. The rule "clear_gain", and the sampling of rows for the trials, are ours.
"""

from collections.abc import Callable, Iterator
from typing import Literal, get_args

import numpy as np

from fewlabel.core.learning.folds import fold_ids
from fewlabel.methods.trees.nodes import Tree
from fewlabel.methods.trees.training import TrainingSet

Rule = Literal["clear_gain", "lowest_loss"]
RULES: tuple[Rule, ...] = get_args(Rule)

# The values of w that CLUS+ tries.
DEFAULT_GRID = tuple(step / 10 for step in range(11))
# A tree that shrinks tries fewer, since it tries each on twice as many folds.
COARSE_GRID = (0, 0.25, 0.5, 0.75, 1.0)
# Each value is tried on this many folds of the labelled rows,
N_FOLDS = 3
# and on at most this many of those rows, to bound the time.
_MAX_TRIAL_LABELS = 2000
# However few the labels, a tree may draw this many unlabelled rows.
_MIN_UNLABELED = 500
# The standard deviation of the Gaussian that averages the gains over w. It was chosen on 37 sets of the catalogue.
_SMOOTHING_WIDTH = 0.15


def enough_unlabeled(n_labeled: int) -> int:
    """How many unlabelled rows a tree needs. It has fewer leaves than labels, so each leaf gets several."""
    return max(_MIN_UNLABELED, 2 * n_labeled)


def trial_rows(training: TrainingSet, seed: int, unlabeled_share: float = 1.0) -> TrainingSet:
    """The rows on which the values of w are tried: a sample, with at most this share of `enough_unlabeled`."""
    n_labeled = min(training.n_labeled, _MAX_TRIAL_LABELS)
    return training.subsample(n_labeled, int(unlabeled_share * enough_unlabeled(n_labeled)), seed)


def held_out_rows(training: TrainingSet, seed: int, n_repeats: int = 1) -> Iterator[np.ndarray]:
    """The labelled rows of each fold, dealt anew in each repeat. One target's classes are spread evenly."""
    random_state = np.random.RandomState(seed)
    for _ in range(n_repeats):
        folds = fold_ids(training.targets.values, n_folds=N_FOLDS, random_state=random_state)
        for fold in range(folds.max() + 1):
            yield np.flatnonzero(folds == fold)


def trees_along_grid(grid: np.ndarray, grow: Callable[[float], Tree]) -> list[Tree]:
    """Return a tree with the tests of `grow(w)` for each w of a rising grid, growing as few trees as possible.

    A numeric test's gain is linear in w. So if two values give the same tests, so do all between them. That does not
    reach to w = 1, which drops the unlabelled rows, nor to nominal tests, whose search is greedy.
    """
    last = len(grid) - 2 if grid[-1] == 1 else len(grid) - 1
    trees = {index: grow(grid[index]) for index in {0, max(last, 0), len(grid) - 1}}

    gaps = [(0, last)]
    while gaps:
        low, high = gaps.pop()
        if high - low < 2:
            continue
        if trees[low].has_same_tests(trees[high]):
            trees.update(dict.fromkeys(range(low + 1, high), trees[low]))
        else:
            between = low + max(1, (high - low) // 3)  # Trees change most at small w.
            trees[between] = grow(grid[between])
            gaps += [(low, between), (between, high)]
    return [trees[index] for index in range(len(grid))]


def choose_supervision(
    grid: np.ndarray, losses: np.ndarray, weights: np.ndarray, rule: Rule = "clear_gain", margin: float = 1.0
) -> float:
    """Choose w from a rising `grid`, given each value's held-out loss on each labelled row, or NaN where it has none.

    "lowest_loss" takes the lowest mean, and of equal ones the largest value. But the lowest of many noisy losses is
    mostly luck. So for "clear_gain" the values below the largest are averaged with their neighbours, and the best of
    them is taken only if it beats the largest by more than `margin` standard errors.
    """
    has_losses = ~np.isnan(losses).any(axis=0)
    if len(grid) == 1 or has_losses.sum() < 2:
        return float(grid[-1])
    losses = losses[:, has_losses]
    weights = weights[has_losses]
    if rule == "lowest_loss":
        return float(grid[_last_argmax(-losses @ weights)])

    gains = losses[-1] - losses[:-1]
    smoother = np.exp(-0.5 * (np.subtract.outer(grid[:-1], grid[:-1]) / _SMOOTHING_WIDTH) ** 2)
    smoother /= smoother.sum(axis=1, keepdims=True)
    winner = clear_winner(smoother @ gains, weights, margin)
    return float(grid[-1 if winner is None else winner])


def clear_winner(gains: np.ndarray, weights: np.ndarray, margin: float = 1.0) -> int | None:
    """Of candidates × rows gains, the candidate with the largest mean, if that is over `margin` standard errors."""
    shares = weights / weights.sum()
    means = gains @ shares
    best = _last_argmax(means)
    standard_error = np.linalg.norm(shares * (gains[best] - means[best]))
    return best if means[best] > margin * standard_error + 1e-12 else None


def _last_argmax(values: np.ndarray) -> int:
    """The position of the last value that equals the largest, but for rounding."""
    return np.flatnonzero(values >= values.max() - 1e-9 * abs(values.max()))[-1]
