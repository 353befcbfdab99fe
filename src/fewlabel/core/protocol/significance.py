"""Tests and intervals across datasets. Each takes one mean score a dataset, oriented so that higher is better."""

import math
from dataclasses import dataclass
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import special, stats

ALPHA = 0.05
MIN_DATASETS = 6  # With five, not even a clean sweep reaches p < 0.05.
DECIMALS = 10  # Scores that agree this far differ by rounding alone, and tie.
N_RESAMPLES = 4000


class Interval(NamedTuple):
    """An estimate and its 95% bounds, which are NaN with too few datasets."""

    value: float
    low: float = np.nan
    high: float = np.nan

    @property
    def sign(self) -> int:
        """1 if it lies wholly above zero, −1 if wholly below, and else 0."""
        return int(self.low > 0) - int(self.high < 0)

    def within(self, margin: float) -> bool:
        """Whether it rules out a gain and a loss of `margin`."""
        return bool(-margin < self.low and self.high < margin)

    def columns(self, name: str) -> dict[str, float]:
        """For a table's CSV file."""
        return {name: self.value, f"{name}_low": self.low, f"{name}_high": self.high}


@dataclass(frozen=True)
class PairedTest:
    """A method against another. `effect` is the rank-biserial correlation: 1 if it always wins, −1 if never."""

    wins: int
    ties: int
    losses: int
    mean_gain: float
    gain_low: float
    gain_high: float
    effect: float
    p: float

    @property
    def n(self) -> int:
        """The number of datasets."""
        return self.wins + self.ties + self.losses


def wilcoxon(gains: np.ndarray) -> PairedTest:
    """The exact two-sided signed-rank test. Zero gains are left out, and equal ones share their mean rank.

    `p` is NaN for fewer than six datasets, and 1 if all tie.
    """
    gains = np.round(np.asarray(gains, float), DECIMALS)
    decided = gains[gains != 0]
    doubled_ranks = np.round(2 * stats.rankdata(np.abs(decided))).astype(int)  # So that mean ranks are whole.
    won, total = doubled_ranks[decided > 0].sum(), doubled_ranks.sum()
    # SciPy approximates when ranks tie; the distribution of the rank sum is a short convolution.
    chances = np.zeros(total + 1)
    chances[0] = 1
    for rank in doubled_ranks:
        chances = (chances + np.roll(chances, rank)) / 2
    p = min(1.0, 2 * chances[: min(won, total - won) + 1].sum())
    mean = mean_interval(gains)
    return PairedTest(
        wins=int((gains > 0).sum()),
        ties=int((gains == 0).sum()),
        losses=int((gains < 0).sum()),
        mean_gain=mean.value,
        gain_low=mean.low,
        gain_high=mean.high,
        effect=float((2 * won - total) / total) if total else 0.0,
        p=float(p) if len(gains) >= MIN_DATASETS else np.nan,
    )


def holm(p_values: Any) -> np.ndarray:
    """Holm's step-down correction. NaN stays NaN and does not count as a test."""
    p_values = np.asarray(p_values, float)
    order = np.argsort(p_values)[: np.count_nonzero(~np.isnan(p_values))]
    corrected = np.full(len(p_values), np.nan)
    corrected[order] = np.minimum(1, np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1)))
    return corrected


def datasets_needed(n_tests: int = 1) -> int:
    """The fewest datasets on which a clean sweep (p = 2 / 2ⁿ) survives Holm's correction over so many tests.

    >>> datasets_needed(), datasets_needed(10)
    (6, 9)
    """
    return math.floor(math.log2(2 * n_tests / ALPHA)) + 1


def ranks(scores: pd.DataFrame) -> pd.DataFrame:
    """Rank the methods (columns) on each dataset (row): 1 is best, and ties share their mean rank."""
    return scores.round(DECIMALS).rank(axis=1, ascending=False)


def friedman(scores: pd.DataFrame) -> float:
    """The p-value that three or more methods (columns) rank alike on the datasets (rows)."""
    if len(scores) < MIN_DATASETS:
        return np.nan
    ranked = ranks(scores)
    if (ranked.nunique(axis=1) == 1).all():
        return 1.0
    return float(stats.friedmanchisquare(*ranked.to_numpy().T).pvalue)


def differing_pairs(scores: pd.DataFrame) -> set[tuple[str, str]]:
    """The pairs, better mean rank first, whose Wilcoxon test is significant after Holm's correction over all pairs."""
    pairs = list(combinations(ranks(scores).mean().sort_values(kind="stable").index, 2))
    corrected = holm(np.array([wilcoxon((scores[a] - scores[b]).to_numpy()).p for a, b in pairs]))
    return {pair for pair, p in zip(pairs, corrected, strict=True) if p < ALPHA}


def cliques(scores: pd.DataFrame) -> list[list[str]]:
    """The bars of a critical-difference diagram: the longest runs of methods, by mean rank, of which no two differ."""
    methods, differ = list(ranks(scores).mean().sort_values(kind="stable").index), differing_pairs(scores)
    runs, reach = [], 0
    for start in range(len(methods)):
        end = start + 1
        while end < len(methods) and not any((other, methods[end]) in differ for other in methods[start:end]):
            end += 1
        if end > max(reach, start + 1):
            runs.append(methods[start:end])
            reach = end
    return runs


def mean_interval(values: Any) -> Interval:
    """The mean, with Student's t interval."""
    values = np.round(np.asarray(values, float), DECIMALS)
    mean = float(values.mean()) if len(values) else np.nan
    if len(values) < MIN_DATASETS:
        return Interval(mean)
    margin = float(special.stdtrit(len(values) - 1, 1 - ALPHA / 2) * values.std(ddof=1) / math.sqrt(len(values)))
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
