"""Do the labelled and the unlabelled rows look like one population? Three permutation tests share one level."""

from dataclasses import dataclass

import numpy as np
from scipy import stats
from sklearn.metrics.pairwise import euclidean_distances

from fewlabel.core.targets import Outputs

ALPHA = 0.05
N_PERMUTATIONS = 999
MIN_ROWS = 5
# The rows of each side that are compared.
MAX_ROWS = 500


@dataclass(frozen=True)
class Population:
    """`p_value` is the chance of so large a difference if rows were labelled at random. `sign` names the clearest."""

    p_value: float = np.nan
    sign: str = ""

    @property
    def differs(self) -> bool | None:
        """None if one side has too few rows to compare."""
        return None if np.isnan(self.p_value) else self.p_value <= ALPHA

    def sentences(self) -> list[str]:
        """The finding in plain words."""
        if self.differs is None:
            return ["There are too few labelled or unlabelled rows to compare them."]
        if self.differs:
            return [f"The labelled rows do not look like a random sample: {self.sign} (p = {self.p_value:.3f})."]
        return [f"The labelled rows look like a random sample of the table (p = {self.p_value:.2f})."]


def compare_populations(
    points: np.ndarray, names: list[str], scores: np.ndarray, outputs: Outputs, n_labeled: int, seed: int
) -> Population:
    """Compare the first `n_labeled` rows with the rest.

    `points` are their encoded features, in columns with these `names`, and `scores` come from models that saw none of
    their labels. Ranks make each test blind to units and outliers.
    """
    n = len(points)
    if min(n_labeled, n - n_labeled) < MIN_ROWS:
        return Population()
    # The first split is the true one. Multiplying by a split gives the difference between the sides' means.
    split = np.where(np.arange(n) < n_labeled, 1 / n_labeled, -1 / (n - n_labeled))
    splits = np.vstack([split, np.random.default_rng(seed).permuted(np.tile(split, (N_PERMUTATIONS, 1)), axis=1)])
    ranks = _ranks(points)
    tests = [_by_predictions(splits, scores, outputs), _by_columns(splits, ranks, names), _by_layout(splits, ranks)]
    p_value, sign = min(tests, key=lambda test: test[0])
    return Population(min(1.0, len(tests) * p_value), sign)


def _by_predictions(splits: np.ndarray, scores: np.ndarray, outputs: Outputs) -> tuple[float, str]:
    """Rows that were asked for by uncertainty show here, though no single column may tell them apart."""
    if outputs.kind == "numbers":
        gaps = splits @ _ranks(np.square(scores).sum(axis=1, keepdims=True))
        return _p_value(np.abs(gaps[:, 0])), f"their predictions are {'more' if gaps[0, 0] > 0 else 'less'} extreme"
    gaps = splits @ _ranks((scores * (1 - scores)).sum(axis=1, keepdims=True))
    return _p_value(np.abs(gaps[:, 0])), f"the model is {'less' if gaps[0, 0] > 0 else 'more'} sure of them"


def _by_columns(splits: np.ndarray, ranks: np.ndarray, names: list[str]) -> tuple[float, str]:
    """The largest difference in any column's level or spread."""
    gaps = np.abs(splits @ np.hstack([ranks, _ranks(np.abs(ranks - 0.5))]))
    return _p_value(gaps.max(axis=1)), f"they differ in the column {names[gaps[0].argmax() % len(names)]!r}"


def _by_layout(splits: np.ndarray, ranks: np.ndarray) -> tuple[float, str]:
    """The maximum mean discrepancy. It is too small for rows that were picked to cover the table evenly."""
    distances = euclidean_distances(ranks, squared=True)
    kernel = np.exp(-4 * distances / (distances.mean() or 1))
    discrepancy = np.einsum("ij,ij->i", splits @ kernel, splits)
    apart, even = _p_value(discrepancy), _p_value(-discrepancy)
    sign = "they lie in other regions" if apart < even else "they are spread more evenly than chance would have it"
    return 2 * min(apart, even), sign


def _ranks(columns: np.ndarray) -> np.ndarray:
    return (stats.rankdata(columns.round(9), axis=0) - 0.5) / len(columns)


def _p_value(statistics: np.ndarray) -> float:
    return float(np.mean(statistics >= statistics[0] - 1e-12))
