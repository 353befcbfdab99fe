"""Prediction intervals whose width follows the row."""

import math

import numpy as np
import pandas as pd
from sklearn.ensemble import ExtraTreesRegressor

from fewlabel.automatic import defaults, limits
from fewlabel.automatic.folds import one_of_each
from fewlabel.automatic.out_of_fold import OutOfFold
from fewlabel.core.learning.conformal import conformal_quantile

# The forest only has to tell large errors from small ones, so it is small, and its leaves hold about √n rows.
N_TREES = 50
LEAF_FACTOR = 0.7
# Trees work in single precision.
MAX_INPUT = 1e6


class ConformalIntervals:
    """Cross-conformal intervals: a prediction ± a quantile of the out-of-fold errors, in units of a row's spread.

    A forest learns the spread from those errors, by the rows' `points` and predictions. The rows of `out_of_fold` get
    theirs out of bag, as `labeled_spreads`. All is on the scale on which the targets are learnt.
    """

    def __init__(self, out_of_fold: OutOfFold, points: np.ndarray, coverage: float) -> None:
        errors = np.where(out_of_fold.learnable, np.abs(out_of_fold.predictions - out_of_fold.truth), np.nan)
        self.groups = out_of_fold.groups
        self.folds = out_of_fold.folds

        self.forest = None
        self.labeled_spreads = np.ones(errors.shape)
        if out_of_fold.n_groups >= defaults.MIN_ERRORS:
            self._fit_spreads(errors, points, out_of_fold.predictions)

        self.scaled_errors = errors / self.labeled_spreads
        self.margins = self._margins(np.ones(len(errors), bool), coverage)

    def spreads(self, points: np.ndarray, predictions: np.ndarray) -> np.ndarray:
        """How large these rows' errors are apt to be, where 1 is usual. Times `margins`, that is half the width."""
        if self.forest is None:
            return np.ones(predictions.shape)
        return _mix_with_constant(self.forest.predict(_inputs(points, predictions)))

    def check(self) -> pd.DataFrame:
        """Cross-validate the intervals: for some levels, the share of rows that the other folds' margins cover."""
        lines = []
        for coverage in defaults.CHECKED_COVERAGES:
            margins = np.empty(self.scaled_errors.shape)
            for fold in np.unique(self.folds):
                margins[self.folds == fold] = self._margins(self.folds != fold, coverage)
            usable = np.isfinite(margins) & ~np.isnan(self.scaled_errors)
            if usable.any():
                lines.append((coverage, np.mean((self.scaled_errors <= margins)[usable]), usable.sum()))
        return pd.DataFrame(lines, columns=["stated", "observed", "rows"])

    def _fit_spreads(self, errors: np.ndarray, points: np.ndarray, predictions: np.ndarray) -> None:
        """Fit the forest that predicts the relative size of a row's error, and set `labeled_spreads` out of bag."""
        rows = one_of_each(self.groups)[: limits.MAX_SPREAD_ROWS]  # A replicate would give a row's error away.
        typical = pd.DataFrame(errors).mean().fillna(0).to_numpy() + 1e-9
        relative = np.nan_to_num(errors[rows] / typical, nan=1)
        inputs = _inputs(points, predictions)

        leaf = round(LEAF_FACTOR * math.sqrt(len(rows)))
        forest = ExtraTreesRegressor(
            N_TREES, min_samples_leaf=leaf, max_features=0.5, bootstrap=True, oob_score=True, random_state=0
        )
        self.forest = forest.fit(inputs[rows], relative.squeeze())
        if len(rows) < len(inputs):
            self.labeled_spreads = _mix_with_constant(forest.predict(inputs))
        self.labeled_spreads[rows] = _mix_with_constant(forest.oob_prediction_)

    def _margins(self, is_used: np.ndarray, coverage: float) -> np.ndarray:
        """Each target's conformal quantile of some rows' scaled errors."""
        margins = []
        for errors in self.scaled_errors.T:
            known = is_used & ~np.isnan(errors)
            margins.append(conformal_quantile(errors[known], coverage, len(np.unique(self.groups[known]))))
        return np.array(margins)


def _mix_with_constant(learnt: np.ndarray) -> np.ndarray:
    """Mix the forest's spreads with a constant share, so that no interval shrinks to nothing."""
    return defaults.EVEN_WIDTH + (1 - defaults.EVEN_WIDTH) * learnt.reshape(len(learnt), -1)


def _inputs(points: np.ndarray, predictions: np.ndarray) -> np.ndarray:
    """The points beside the predictions, which are repeated to a fifth of the columns, so that every node tries one."""
    points = points[:, : limits.MAX_SPREAD_FEATURES]
    n_repeats = 1 + points.shape[1] // (4 * predictions.shape[1])
    return np.hstack([points, np.tile(predictions.clip(-MAX_INPUT, MAX_INPUT), n_repeats)])
