"""Rows that are unlike any labelled one, such as those of a class that has no label yet."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import sparse, stats
from sklearn.metrics.pairwise import euclidean_distances

from fewlabel.columns.features import Columns, bounds_of

MAX_LABELED = 2000
MAX_UNLABELED = 2000
UNLABELED_PER_LABEL = 10
ALPHA = 0.03
# A cell is wild if it lies this many ranges outside the labelled rows' range.
WILD = 2
# Of rows like the labelled ones, about half of this share are marked.
USUAL_SHARE = 0.025
BATCH_ROWS = 1024
LONELY, FAR = 1, 2


class Novelty:
    """Marks a row for any of three reasons, each measured against the `labeled` rows when their group is hidden.

    - It lies farther from every label than nine in ten of those, in a crowd of `unlabeled` rows that random labelling
      would have missed with a chance under 3%. If r of them are nearer than any label, that chance is their share^r.
    - It lies 1.5 times as far as 99 in 100 of those.
    - One of its numbers is wilder than those of 99 in 100, and at least two ranges outside the labelled rows' range.
    """

    def __init__(
        self, points: Callable[[Any], np.ndarray], columns: Columns, labeled: Any, unlabeled: Any, groups: np.ndarray
    ) -> None:
        self.points, self.numeric = points, np.flatnonzero(columns.n_categories[: columns.n_plain] == 0)
        numbers, folds = self._numbers(labeled), groups % 10
        self.bounds, wildness = bounds_of(numbers), np.zeros(len(groups))
        for fold in np.unique(folds) if folds.any() else ():
            wildness[folds == fold] = _wildness(numbers[folds == fold], bounds_of(numbers[folds != fold]))
        self.wild = max(WILD, np.quantile(wildness, 0.99, method="higher"))
        groups = groups[:MAX_LABELED]
        self.known = self.points(labeled[:MAX_LABELED])
        crowd = unlabeled[: min(UNLABELED_PER_LABEL * len(groups), MAX_UNLABELED)]
        self.crowd = self.points(crowd) if crowd.shape[0] else self.known[:0]
        self.usual = np.where(groups[:, None] == groups, np.inf, euclidean_distances(self.known)).min(axis=1)
        self.unusual, self.far = np.quantile(self.usual, [0.9, 0.99], method="higher") * [1, 1.5]

    def __call__(self, values: Any) -> np.ndarray:
        """For each row 0, or `LONELY` for the first reason, or `FAR` for the others."""
        starts = range(0, values.shape[0], BATCH_ROWS)
        return np.concatenate([np.zeros(0, int), *(self._mark(values[at : at + BATCH_ROWS]) for at in starts)])

    def distances(self, values: Any) -> np.ndarray:
        """Each row's distance to the nearest labelled one. `usual` holds those of the labelled rows themselves."""
        return _nearest(self.points(values), self.known)

    def _mark(self, values: Any) -> np.ndarray:
        points, grades = self.points(values), np.zeros(values.shape[0], int)
        distances = _nearest(points, self.known)
        if len(self.crowd) and (rows := np.flatnonzero(distances > self.unusual + 1e-3)).size:
            # One is taken off, for the row itself may be of the crowd.
            n_nearer = (euclidean_distances(points[rows], self.crowd) < distances[rows, None]).sum(axis=1) - 1
            grades[rows[(len(self.crowd) / (len(self.crowd) + len(self.known))) ** n_nearer < ALPHA]] = LONELY
        grades[(distances > self.far + 1e-3) | (_wildness(self._numbers(values), self.bounds) > self.wild)] = FAR
        return grades

    def _numbers(self, values: Any) -> np.ndarray:
        return np.empty((values.shape[0], 0)) if sparse.issparse(values) else values[:, self.numeric]


def _nearest(points: np.ndarray, known: np.ndarray) -> np.ndarray:
    return np.sqrt(euclidean_distances(points, known, squared=True).min(axis=1))


def _wildness(numbers: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    return np.fmax.reduce(ranges_outside(numbers, bounds), axis=1, initial=0)


def ranges_outside(numbers: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    """How far each number lies outside its column's `bounds`, in units of their range."""
    low, high = bounds / 4  # So that the widest range does not overflow.
    with np.errstate(over="ignore"):
        return np.fmax(low - numbers / 4, numbers / 4 - high) / np.where(high > low, high - low, np.inf)


def are_many(is_novel: np.ndarray) -> bool:
    """Whether clearly more rows are novel than of those like the labelled ones."""
    n_novel, n = is_novel.sum(), len(is_novel)
    is_clear = n_novel == n or stats.binom.sf(n_novel - 1, n, USUAL_SHARE) < 0.001
    return bool(n_novel > 2 * USUAL_SHARE * n and is_clear)
