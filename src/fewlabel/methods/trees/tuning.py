"""The choice of w on the labelled rows."""

from collections.abc import Iterator

import numpy as np

from fewlabel.core.folds import SemiSupervisedKFold
from fewlabel.methods.trees.training import TrainingSet

DEFAULT_GRID = tuple(step / 10 for step in range(11))
N_FOLDS = 3


def trial_rows(training: TrainingSet, seed: int) -> TrainingSet:
    """The rows on which the values of w are tried. Past these numbers, more rows add time and change little."""
    n_labeled = min(training.n_labeled, 2000)
    return training.sampled(n_labeled, max(500, 2 * n_labeled), seed)


def held_out_rows(training: TrainingSet, seed: int) -> Iterator[np.ndarray]:
    """The labelled rows of each fold. One target's classes are spread evenly."""
    values = training.targets.values
    strata = values[:, 0] if values.shape[1] == 1 else np.zeros(len(values))
    return (rows for _, rows in SemiSupervisedKFold(N_FOLDS, random_state=seed).split(strata, strata))


def choose_supervision(grid: np.ndarray, losses: np.ndarray, weights: np.ndarray) -> float:
    """Choose from a rising `grid`, given each value's held-out loss on each labelled row."""
    scored = ~np.isnan(losses).any(axis=0)
    return float(grid[::-1][np.argmin((losses[:, scored] @ weights[scored])[::-1])])
