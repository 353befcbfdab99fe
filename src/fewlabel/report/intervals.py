"""95% intervals across datasets. Each takes one value a dataset."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from scipy import stats

from fewlabel.core.protocol.significance import ALPHA, DECIMALS, MIN_DATASETS
from fewlabel.report.tables import Bold
from fewlabel.report.words import listed, signed

N_RESAMPLES = 4000
CAVEAT = "They are not corrected for their number, and one that holds zero does not show that there is no effect."


class Interval(NamedTuple):
    """An estimate and its bounds, which are NaN with too few datasets."""

    value: float
    low: float = np.nan
    high: float = np.nan

    @property
    def sign(self) -> int:
        """1 if it lies wholly above zero, −1 if wholly below, and else 0."""
        return int(self.low > 0) - int(self.high < 0)

    def text(self, decimals: int = 3) -> str:
        """For a sentence or a cell, where it is bold if it leaves out zero.

        >>> Interval(0.25, -0.1, 0.5).text(2)
        '+0.25 (−0.10 to +0.50)'
        """
        if np.isnan(self.value):
            return "not defined"
        value, low, high = (signed(number, decimals) for number in self)
        text = value if np.isnan(self.low) else f"{value} ({low} to {high})"
        return Bold(text) if self.sign else text

    def columns(self, name: str) -> dict[str, float]:
        """For a table's CSV file."""
        return {name: self.value, f"{name}_low": self.low, f"{name}_high": self.high}


def verdicts(intervals: Mapping[str, Interval], above: str, below: str, across: str) -> str:
    """The names, grouped by whether their intervals lie above zero, below it or across it.

    >>> verdicts({"a": Interval(2, 1, 3), "b": Interval(1, -1, 3)}, "up for", "down for", "unclear for")
    'up for a; unclear for b'
    """
    sides = {1: above, -1: below, 0: across}
    groups = {words: [name for name, own in intervals.items() if own.sign == sign] for sign, words in sides.items()}
    return "; ".join(f"{words} {listed(names)}" for words, names in groups.items() if names)


def mean_interval(values: Any) -> Interval:
    """The mean, with Student's t interval."""
    values = np.round(np.asarray(values, float), DECIMALS)
    mean = float(values.mean())
    if len(values) < MIN_DATASETS:
        return Interval(mean)
    margin = float(stats.t.ppf(1 - ALPHA / 2, len(values) - 1) * stats.sem(values))
    return Interval(mean, mean - margin, mean + margin)


def rank_correlation(x: Any, y: Any, given: Any = None) -> Interval:
    """Spearman's correlation, with a percentile bootstrap interval. With `given`, it is the partial correlation."""
    columns = np.round(np.array([x, y] if given is None else [x, y, given], float), DECIMALS)
    n, value = columns.shape[1], float(_spearman(columns))
    if n < MIN_DATASETS or np.isnan(value):
        return Interval(value)
    resampled = _spearman(columns[:, np.random.default_rng(0).integers(n, size=(N_RESAMPLES, n))])
    # A resample in which nothing varies allows any correlation, so it counts against both bounds.
    low = np.quantile(np.nan_to_num(resampled, nan=-1), ALPHA / 2)
    high = np.quantile(np.nan_to_num(resampled, nan=1), 1 - ALPHA / 2)
    return Interval(value, float(low), float(high))


def _spearman(columns: np.ndarray) -> np.ndarray:
    """Along the last axis, the correlation of the first two columns' ranks, less what a third's explain."""
    ranks = stats.rankdata(columns, axis=-1)
    x, y, *given = ranks - ranks.mean(axis=-1, keepdims=True)
    with np.errstate(invalid="ignore"):
        for z in given:
            slopes = (np.nan_to_num(np.sum(v * z, axis=-1) / np.sum(z * z, axis=-1)) for v in (x, y))
            x, y = ((v - slope[..., None] * z).round(DECIMALS) for v, slope in zip((x, y), slopes, strict=True))
        return np.sum(x * y, axis=-1) / np.sqrt(np.sum(x * x, axis=-1) * np.sum(y * y, axis=-1))
