"""Numbers: the scale on which they are learnt, and intervals whose width follows the row."""

import math

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.ensemble import ExtraTreesRegressor

from fewlabel.automatic.calibration import CalibratedPredictions
from fewlabel.automatic.novelty import FAR
from fewlabel.automatic.out_of_fold import MIN_GROUPS, OutOfFoldScores

LEVELS = (0.5, 0.6, 0.7, 0.8, 0.9, 0.95)
SKEWED = 1
# Fewer errors say too little about where they are large.
MIN_ERRORS = 30
MAX_ERRORS = 5000
MAX_COLUMNS = 200
# This share of a row's width is the same for all rows.
EVEN = 0.2


class TargetScale:
    """Standardises each target, after taking its logarithm if it is not negative, and that removes most of its skew.

    Where there are zeros, the least positive label is added first. What was never negative never becomes so.
    """

    def __init__(self, labels: np.ndarray) -> None:
        least, is_known = np.nanmin(labels, axis=0), (~np.isnan(labels)).sum(axis=0) >= MIN_GROUPS
        self.range = least, np.nanmax(labels, axis=0)
        self.floor = np.where((least >= 0) & is_known, 0, -np.inf)
        self.is_positive = (least > 0) & is_known
        self.shift = np.where(least == 0, np.where(labels > 0, labels, np.inf).min(axis=0), 0)
        columns = zip(labels.T, self.shift, self.floor == 0, strict=True)
        self.is_log = np.array([may and _is_skewed(own[~np.isnan(own)] + shift) for own, shift, may in columns])
        bent = self._bent(labels)
        self.centre = np.nanmean(bent, axis=0)
        self.unit = np.where(self.range[1] > least, np.nanstd(bent, axis=0), 1)

    def _bent(self, numbers: np.ndarray) -> np.ndarray:
        bent, logged = numbers.copy(), self.is_log
        bent[:, logged] = np.log(np.maximum(numbers[:, logged] + self.shift[logged], np.finfo(float).tiny))
        return bent

    def transform(self, numbers: np.ndarray) -> np.ndarray:
        """Numbers as they are learnt."""
        return (self._bent(numbers) - self.centre) / self.unit

    def inverse(self, scores: np.ndarray) -> np.ndarray:
        """Scores in the targets' units."""
        numbers, logged = self.centre + self.unit * scores, self.is_log
        numbers[:, logged] = np.exp(numbers[:, logged]) - self.shift[logged]
        return np.maximum(numbers, self.floor)

    def predictions(self, scores: np.ndarray) -> np.ndarray:
        """The same, but above zero if all labels are."""
        numbers = self.inverse(scores)
        return np.where(self.is_positive & ~self.is_log, np.maximum(numbers, self.range[0] / 2), numbers)


def _is_skewed(numbers: np.ndarray) -> bool:
    if numbers.min() == numbers.max() or np.mean(numbers == numbers.min()) > 0.25:
        return False
    skew = stats.skew(numbers / numbers.max())
    return bool(skew > SKEWED and abs(stats.skew(np.log(numbers))) < skew / 2)


class Intervals:
    """Cross-conformal intervals: a prediction ± a quantile of the out-of-fold errors, in units of a row's spread.

    A forest learns the spread from those errors, by the rows' `points` and predictions. The labelled rows get theirs
    out of bag.
    """

    def __init__(self, validated: OutOfFoldScores, points: np.ndarray, scale: TargetScale, coverage: float) -> None:
        self.names, self.scale, self.forest = validated.outputs.names, scale, None
        misses = np.where(validated.learnable, np.abs(validated.blended["cautious"] - validated.truth), np.nan)
        self.typical = pd.DataFrame(misses).mean().fillna(0).to_numpy() + 1e-9
        self.spreads = np.ones(misses.shape)
        if validated.n_groups >= MIN_ERRORS:
            # One row of a group, or its replicates would give its error away.
            rows = np.sort(np.unique(validated.groups, return_index=True)[1])[:MAX_ERRORS]
            inputs = self._inputs(points, scale.transform(self(validated.blended["cautious"])))
            relative, leaf = np.nan_to_num(misses[rows] / self.typical, nan=1), round(math.sqrt(len(rows)) * 0.7)
            self.forest = ExtraTreesRegressor(
                50, min_samples_leaf=leaf, max_features=0.5, bootstrap=True, oob_score=True, random_state=0
            ).fit(inputs[rows], relative.squeeze())
            self.spreads = self._spreads(self.forest.predict(inputs))
            self.spreads[rows] = self._spreads(self.forest.oob_prediction_)
        self.misses = misses / self.spreads
        self.margin = np.array([_margin(own, validated.groups, coverage) for own in self.misses.T])

    def __call__(self, scores: np.ndarray) -> np.ndarray:
        """Standardised scores as predictions."""
        return self.scale.predictions(scores)

    def answers(
        self, predicted: np.ndarray, out_of_fold: np.ndarray, novelty: np.ndarray, spreads: np.ndarray
    ) -> CalibratedPredictions:
        """The answers for predictions. A novel row's margin is doubled; a far one's spans all labels."""
        scores, margins = self.scale.transform(predicted), self.margin * spreads * (1 + (novelty > 0))[:, None]
        is_far = novelty == FAR
        low, high = self.scale.inverse(scores - margins), self.scale.inverse(scores + margins)
        low[is_far] = np.minimum(low[is_far], self.scale.range[0])
        high[is_far] = np.maximum(high[is_far], self.scale.range[1])
        middle, lows, highs = (pd.DataFrame(own, columns=self.names) for own in (predicted, low, high))
        return CalibratedPredictions(middle, out_of_fold, novelty > 0, low=lows, high=highs)

    def spreads_of(self, points: np.ndarray, predicted: np.ndarray) -> np.ndarray:
        """How large these rows' errors are apt to be, where 1 is usual."""
        if self.forest is None:
            return np.ones(predicted.shape)
        return self._spreads(self.forest.predict(self._inputs(points, self.scale.transform(predicted))))

    def _spreads(self, learnt: np.ndarray) -> np.ndarray:
        return EVEN + (1 - EVEN) * learnt.reshape(len(learnt), -1)

    def _inputs(self, points: np.ndarray, scores: np.ndarray) -> np.ndarray:
        """The predictions are repeated, so that every node tries one."""
        points = points[:, :MAX_COLUMNS]
        return np.hstack([points, np.tile(scores.clip(-1e6, 1e6), 1 + points.shape[1] // (4 * scores.shape[1]))])

    def check(self, validated: OutOfFoldScores) -> pd.DataFrame:
        """For some levels: the share of each fold's rows that the margin of the other folds covers, and the rows."""
        misses, groups, found = self.misses, validated.groups, []
        for level in LEVELS:
            margins = np.empty(misses.shape)
            for fold in np.unique(validated.folds):
                rest = validated.folds != fold
                margins[~rest] = [_margin(own, groups[rest], level) for own in misses[rest].T]
            if (usable := np.isfinite(margins) & ~np.isnan(misses)).any():
                found.append((level, np.mean((misses <= margins)[usable]), usable.sum()))
        return pd.DataFrame(found, columns=["stated", "observed", "rows"])


def _margin(misses: np.ndarray, groups: np.ndarray, coverage: float) -> float:
    """The quantile at coverage·(n + 1)/n, for n independent rows. It is infinite if that passes 1."""
    known = ~np.isnan(misses)
    n = len(np.unique(groups[known]))
    if coverage * (n + 1) > n + 1e-9:
        return np.inf
    return float(np.sort(misses[known])[math.ceil(coverage * (n + 1) / n * known.sum() - 1e-6) - 1])
