"""Tests across datasets. Each takes one mean score a dataset, oriented so that higher is better."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd
from scipy import stats

ALPHA = 0.05
MIN_DATASETS = 6  # With five, not even a clean sweep reaches p < 0.05.
DECIMALS = 10  # Scores that agree this far differ by rounding alone, and tie.


@dataclass(frozen=True)
class PairedTest:
    """A method against another. `effect` is the rank-biserial correlation: 1 if it always wins, −1 if never."""

    wins: int
    ties: int
    losses: int
    mean_gain: float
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
    return PairedTest(
        wins=int((gains > 0).sum()),
        ties=int((gains == 0).sum()),
        losses=int((gains < 0).sum()),
        mean_gain=float(gains.mean()) if len(gains) else np.nan,
        effect=float((2 * won - total) / total) if total else 0.0,
        p=float(p) if len(gains) >= MIN_DATASETS else np.nan,
    )


def holm(p_values: np.ndarray) -> np.ndarray:
    """Holm's step-down correction. NaN stays NaN and does not count as a test."""
    p_values = np.asarray(p_values, float)
    order = np.argsort(p_values)[: np.count_nonzero(~np.isnan(p_values))]
    corrected = np.full(len(p_values), np.nan)
    corrected[order] = np.minimum(1, np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1)))
    return corrected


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


def cliques(scores: pd.DataFrame) -> list[list[str]]:
    """The bars of a critical-difference diagram: the longest runs of methods, by mean rank, of which no two differ.

    Two methods differ when their Wilcoxon test is significant after Holm's correction over all pairs.
    """
    methods = list(ranks(scores).mean().sort_values(kind="stable").index)
    pairs = list(combinations(methods, 2))
    corrected = holm(np.array([wilcoxon((scores[a] - scores[b]).to_numpy()).p for a, b in pairs]))
    differ = {pair for pair, p in zip(pairs, corrected, strict=True) if p < ALPHA}
    runs, reach = [], 0
    for start in range(len(methods)):
        end = start + 1
        while end < len(methods) and not any((other, methods[end]) in differ for other in methods[start:end]):
            end += 1
        if end > max(reach, start + 1):
            runs.append(methods[start:end])
            reach = end
    return runs
