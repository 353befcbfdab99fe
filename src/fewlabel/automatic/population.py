"""Do the labelled and the unlabelled rows look like one population? One permutation test weighs several signs."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import stats
from sklearn.metrics.pairwise import euclidean_distances

from fewlabel.automatic.out_of_fold import OutOfFoldScores
from fewlabel.automatic.views import Scaling
from fewlabel.columns.features import Columns
from fewlabel.core.learning.targets import Outputs

ALPHA = 0.05
N_PERMUTATIONS = 499
MIN_ROWS = 5
# The rows of each side that are compared.
MAX_ROWS = 500
MAX_SPACED = 150
N_NEIGHBORS = 10
EVEN = "they are spread more evenly than chance would have it"

# A statistic for each draw of the labelled rows, and what it means if it is low, and if it is high.
Sign = tuple[np.ndarray, str, str]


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
        return [f"A test cannot tell the labelled rows from a random sample (p = {self.p_value:.2f})."]


def one_of_each(groups: np.ndarray) -> np.ndarray:
    """The position of one row of each group, for as many groups as a side may have."""
    return np.sort(np.unique(groups, return_index=True)[1])[:MAX_ROWS]


def check_population(
    values: Any, columns: Columns, groups: np.ndarray, validated: OutOfFoldScores, seed: int
) -> Population:
    """Compare the labelled rows with the probes that follow them in `values` and `groups`.

    If rows know only some targets, those that know the rarest are also compared with the other labelled rows.
    """
    known, scores = ~np.isnan(validated.targets.values), np.concatenate([validated.members, validated.probes], 1)
    has_rarest, found = known[:, known.sum(axis=0).argmin()], []
    for chosen in (np.arange(len(groups)) < len(known), has_rarest):
        first, second = (rows[one_of_each(groups[rows])] for rows in map(np.flatnonzero, (chosen, ~chosen)))
        if min(len(first), len(second)) >= MIN_ROWS:
            rows = np.concatenate([first, second])
            scaling = Scaling(values[rows], columns)  # Over both sides, so that it favours neither.
            names, points = [columns.names[j] for j in scaling.origins], scaling(values[rows]).ranged
            found.append(compare_populations(points, names, scores[:, rows], validated.outputs, len(first), seed))
    if not found:
        return Population()
    clearest = min(found, key=lambda own: own.p_value)
    return Population(min(1.0, len(found) * clearest.p_value), clearest.sign)


def compare_populations(
    points: np.ndarray, names: list[str], scores: np.ndarray, outputs: Outputs, n_labeled: int, seed: int
) -> Population:
    """Compare the first `n_labeled` rows with the rest, by the sum of the squared z-scores of several signs.

    `points` are their encoded features, in columns with these `names`. `scores` is candidates × rows × columns, from
    models that saw none of their labels.
    """
    draws, splits = draw_splits(len(points), n_labeled, seed)
    signs = [
        _by_columns(splits, points, names),
        *_by_scores(splits, scores, outputs),
        *_by_layout(splits, draws, points),
    ]
    z = np.array([(own - own.mean()) / (own.std() + 1e-9) for own, _, _ in signs])
    total, clearest = np.square(z).sum(axis=0), np.abs(z[:, 0]).argmax()
    _, if_low, if_high = signs[clearest]
    return Population(float(np.mean(total >= total[0] - 1e-9)), if_high if z[clearest, 0] > 0 else if_low)


def draw_splits(n: int, n_first: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Draws of the first side's rows, the true one first, and for each the weights that subtract the sides' means."""
    draws = np.random.default_rng(seed).permuted(np.tile(np.arange(n), (N_PERMUTATIONS + 1, 1)), axis=1)[:, :n_first]
    draws[0] = np.arange(n_first)
    splits = np.full((len(draws), n), -1 / (n - n_first))
    np.put_along_axis(splits, draws, 1 / n_first, axis=1)
    return draws, splits


def column_gaps(splits: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Draws × columns: how far the sides differ in level or in spread."""
    ranks = _ranks(points)
    return np.maximum(np.abs(splits @ ranks), np.abs(splits @ _ranks(np.abs(ranks - 0.5))))


def _by_columns(splits: np.ndarray, points: np.ndarray, names: list[str]) -> Sign:
    """The largest difference in any column."""
    gaps = column_gaps(splits, points)
    return gaps.max(axis=1), EVEN, f"they differ in the column {names[gaps[0].argmax()]!r}"


def _by_scores(splits: np.ndarray, scores: np.ndarray, outputs: Outputs) -> Iterator[Sign]:
    """Rows that were asked for by uncertainty show here, though no single column may tell them apart."""
    mean, dissent = scores.mean(axis=0), scores.var(axis=0).sum(axis=1)
    yield splits @ _ranks(dissent), "the learners agree more on them", "the learners agree less on them"
    if outputs.kind == "numbers":
        yield (
            splits @ _ranks(np.square(mean).sum(axis=1)),
            "their predictions are milder",
            "their predictions are extreme",
        )
    else:
        yield (
            splits @ _ranks((mean * (1 - mean)).sum(axis=1)),
            "they are easier to predict",
            "they are harder to predict",
        )


def _by_layout(splits: np.ndarray, draws: np.ndarray, points: np.ndarray) -> Iterator[Sign]:
    """Rows that were picked to be typical, unusual or diverse show here."""
    distances = euclidean_distances(points)
    kernel = np.exp(-4 * (distances / (distances.mean() or 1)) ** 2)
    discrepancy = np.einsum("ij,ij->i", splits @ kernel, splits)  # The maximum mean discrepancy, squared.
    yield np.log(np.abs(discrepancy) + 1e-9), EVEN, "they lie in other regions"
    isolation = np.sort(distances, axis=1)[:, : N_NEIGHBORS + 1].sum(axis=1)
    yield splits @ _ranks(isolation), "they are more typical than the rest", "they are more unusual than the rest"
    np.fill_diagonal(distances, np.inf)
    spacing = [distances[np.ix_(own, own)].min(axis=1).mean() for own in draws[:, :MAX_SPACED]]
    yield np.array(spacing), "they lie close together", EVEN


def _ranks(columns: np.ndarray) -> np.ndarray:
    return (stats.rankdata(columns.round(9), axis=0) - 0.5) / len(columns)
