"""The scale on which numeric targets are learnt."""

import numpy as np
from scipy import stats

from fewlabel.automatic import defaults


class TargetScale:
    """Standardises each target, after taking its logarithm if it is not negative, and that removes most of its skew.

    Where there are zeros, the least positive label is added first, as the `shift`. With enough labels to tell, what
    was never negative never becomes so.
    """

    def __init__(self, labels: np.ndarray) -> None:
        self.least = np.nanmin(labels, axis=0)
        has_enough = (~np.isnan(labels)).sum(axis=0) >= defaults.MIN_SCORED
        is_never_negative = (self.least >= 0) & has_enough
        self.floor = np.where(is_never_negative, 0, -np.inf)
        self.is_positive = (self.least > 0) & has_enough

        self.shift = np.where(self.least == 0, np.where(labels > 0, labels, np.inf).min(axis=0), 0)
        self.is_log = np.zeros(labels.shape[1], bool)
        for target in np.flatnonzero(is_never_negative):
            known = labels[~np.isnan(labels[:, target]), target]
            self.is_log[target] = _is_skewed(known + self.shift[target])

        logged = self._take_logarithms(labels)
        self.centre = np.nanmean(logged, axis=0)
        self.unit = np.where(np.nanmax(labels, axis=0) > self.least, np.nanstd(logged, axis=0), 1)

    def transform(self, numbers: np.ndarray) -> np.ndarray:
        """Numbers as they are learnt."""
        return (self._take_logarithms(numbers) - self.centre) / self.unit

    def inverse(self, standardised: np.ndarray) -> np.ndarray:
        """Standardised values in the targets' own units."""
        numbers = self.centre + self.unit * standardised
        numbers[:, self.is_log] = np.exp(numbers[:, self.is_log]) - self.shift[self.is_log]
        return np.maximum(numbers, self.floor)

    def predictions(self, standardised: np.ndarray) -> np.ndarray:
        """Like `inverse`, but a target whose labels are all positive is at least half its smallest label."""
        numbers = self.inverse(standardised)
        return np.where(self.is_positive & ~self.is_log, np.maximum(numbers, self.least / 2), numbers)

    def _take_logarithms(self, numbers: np.ndarray) -> np.ndarray:
        """Replace the targets that are learnt as logarithms by those of their shifted values."""
        logged = numbers.copy()
        shifted = numbers[:, self.is_log] + self.shift[self.is_log]
        logged[:, self.is_log] = np.log(np.maximum(shifted, np.finfo(float).tiny))
        return logged


def _is_skewed(numbers: np.ndarray) -> bool:
    """Whether positive numbers are highly skewed, and their logarithms less than half as much."""
    if np.mean(numbers == numbers.min()) > defaults.MAX_AT_MINIMUM:
        return False
    skewness = stats.skew(numbers / numbers.max())
    return bool(skewness > defaults.MIN_SKEWNESS and abs(stats.skew(np.log(numbers))) < skewness / 2)
